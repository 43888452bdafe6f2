import pytest

from cardd.protocol.cells import to_text
from cardd.protocol.scene import Chart, Scene, Series


def drawn(*series):
    chart = Chart(series, "Hand", 1, words="")
    scene = Scene(page="p", stamp=0, title="", body=chart, scrolls=True)
    return [row.strip() for row in to_text(scene, 40, 20).split("\n") if row.strip()]


def test_lines_run_between_the_least_value_and_the_greatest_and_leave_gaps():
    top, *_, bottom, axis, legend = drawn(Series("Ana", [0, 750, 1500]), Series("Bo", [None, 0, 0]))
    assert top.startswith("1,500│ ") and top.endswith("●")
    assert bottom.startswith("0│●") and bottom.endswith(" " + "▲" * 15)
    assert axis.startswith("Hand 1 ─") and axis.endswith("─ 3")
    assert legend == "● Ana ▲ Bo"


@pytest.mark.parametrize("values", [[], [5], [None], [2, 2]])
def test_a_chart_with_next_to_nothing_in_it_is_drawn(values):
    assert drawn(Series("Ana", values))[-1] == "● Ana"
