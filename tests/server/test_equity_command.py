"""`cardd equity`."""

import json
import os
import signal
import subprocess

import pytest
from click.testing import CliRunner

from cardd.core.cards import DECK
from cardd.server.tools.equity import command
from support.cardd_process import SCRIPTS


def run(*arguments):
    return CliRunner().invoke(command, arguments)


def test_json():
    answer = json.loads(run("AsAh", "KsKh", "--board", "2c7d9h3d", "--dead", "Kd", "--json").output)
    assert answer == {
        "equity": [42 / 43, 1 / 43],
        "wins": [42 / 43, 1 / 43],
        "ties": [0, 0],
        "stderr": [0, 0],
        "count": 43,
        "exact": True,
    }


@pytest.mark.parametrize("second", ["QQ+, AKs", "QQ+ ,AKs", "QQ+ , AKs", "QQ, KK, AA, AKs,"])
def test_a_range_that_the_shell_split_at_its_commas_is_one_player(second):
    answer = json.loads(run("AhKh", *second.split(), "--board", "2c7d9h", "--json").output)
    assert answer["equity"] == pytest.approx([0.25747, 0.74253], abs=5e-6)


def test_what_is_too_long_to_count_is_sampled():
    answer = json.loads(run("AA", *["random"] * 3, "--json").output)
    assert (answer["exact"], answer["count"]) == (False, 10_000_000)


@pytest.mark.parametrize(
    ("arguments", "status", "fault"),
    [
        (["AA"], 2, "give 2 to 9 ranges"),
        (["AA,", "KK"], 2, "commas join these into one range"),
        (["AA", "KK", "--dead", "2c3c,", "4c5c"], 2, "no spaces, or in quotes"),
        (["AA", "KK", "--board", "2c", "7d,", "9h"], 2, '"7d" is not a range'),
        (["AA", "A5s", "-", "A2s"], 2, "is not a range"),
        (["AA", "AA", "AA"], 2, "they need the same cards"),
        (["AA", "K\x1b[2J"], 2, "is not a range"),
        (["AA", "KK", "--exact", "--trials", "5"], 2, "not both"),
        ([*["random"] * 6, "--exact"], 1, "would take years"),
        ([f"As{',As'.join(DECK[:48])},{r}2o,{r}3o,{r}4o" for r in "56789TJQK"], 0, "Sampled"),
    ],
)
def test_hard_questions_end_in_one_clear_line(arguments, status, fault):
    outcome = run(*arguments)
    assert outcome.exit_code == status
    assert fault in outcome.output.splitlines()[-1]
    assert "\x1b" not in outcome.output


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_ends_the_job():
    master, slave = os.openpty()
    arguments = [SCRIPTS / "cardd", "equity", *["random"] * 9, "--trials", str(10**11)]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=slave, env=env) as process:
        try:
            drawn = b""
            while drawn.count(b"Sampling") < 3:
                drawn += os.read(master, 4096)
            process.send_signal(signal.SIGINT)
            while b"cardd: Interrupted." not in drawn:
                drawn += os.read(master, 4096)
            assert (process.wait(30), process.stdout.read()) == (130, b"")
            assert b"Traceback" not in drawn
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


@pytest.mark.parametrize(
    ("arguments", "share"),
    [
        (["AA", "QQ:0.5,22"], 0.81994),
        (["AhKh: 1", "{ QQ+, AKs }"], 0.37669),
        (["AhKh", "QQ+,AKs", "--board", "[2c 7d 9h]"], 0.25747),
        (["AA", "100%"], 0.85204),
    ],
)
def test_ranges_as_other_programs_write_them(arguments, share):
    assert json.loads(run(*arguments, "--json").output)["equity"][0] == pytest.approx(
        share, abs=5e-6
    )


def test_hands_of_four_cards_are_omahas():
    assert "Exact, over 1,086,008 deals." in run("AhKhQsJs", "9c9d8c7d").output
    assert "Omaha hands have none" in run("AhKhQsJs", "random", "--chart").output


def test_a_chart_has_each_kind_of_hand_that_can_be_dealt():
    spot = "KK+,AKs,AhKh:0.1,72o", "AcAd", "--board", "As7h9h"
    chart = json.loads(run(*spot, "--chart", "--json").output)["chart"]
    for kind, hands in {"KK": "KK", "AKs": "AhKh", "72o": "72o"}.items():
        alone = json.loads(run(hands, *spot[1:], "--json").output)["equity"][0]
        assert chart.pop(kind) == pytest.approx(alone)
    assert not chart
    rows = [line.split() for line in run(*spot, "--chart").output.splitlines()[-14:-1]]
    filled = {(row[0], at) for row in rows for at, cell in enumerate(row[1:]) if cell != "."}
    assert filled == {("A", 1), ("K", 1), ("2", 7)}
