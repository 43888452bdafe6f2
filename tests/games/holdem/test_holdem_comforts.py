"""Moves in advance, bets by the size of the pot, open deals and the closing sheet."""

import pytest

from cardd.core.games.holdem.actions import CALL, CHECK, FOLD, Raise
from cardd.core.games.holdem.options import Options
from cardd.protocol.cells import fits, to_text
from cardd.protocol.scene import pickables, walk
from support.holdem_table import GAME, Sitting

CARDS = "As Ah Ks Kh Qs Qh 2c 7d 9h 3d 4s"


def plans(table, seat):
    return {plan.label: plan for plan in GAME.plans(table.view(seat))}


def test_a_plan_lasts_until_the_price_or_the_street_changes():
    table = Sitting([1000] * 4)
    chosen = plans(table, 0)
    assert {k: plan.action for k, plan in chosen.items()} == {"Check/fold": FOLD, "Call 5": CALL}
    free = plans(table, 1)["Check/fold"]
    assert free.action == CHECK
    assert plans(table.play(CALL, CALL), 0) == chosen
    assert plans(table.play(CALL), 0) == {}
    on_the_flop = plans(table.play(CHECK), 1)["Check/fold"]
    assert on_the_flop != free
    assert plans(table.play(CHECK), 0) == {}
    later = plans(table, 3)["Check/fold"]
    assert later not in plans(table.play(Raise(20)), 3).values()
    assert plans(table, None) == {}


def test_a_call_of_the_whole_stack_is_no_plan():
    table = Sitting([1000, 100, 1000, 1000])
    assert set(plans(table.play(Raise(99)), 1)) == {"Check/fold", "Call 89"}
    assert set(plans(table.play(Raise(200)), 1)) == {"Check/fold"}


def test_a_late_key_for_a_plan_is_no_move():
    table = Sitting([1000] * 3)
    keys = {plan.key for plan in plans(table, 2).values()}
    assert len(keys) == 2 and not keys & {each.pick.key for each in pickables(table.scene(2))}
    assert all(GAME.parse(table.stage(2), key) is None for key in keys)


@pytest.mark.parametrize(
    ("before", "words", "to"),
    [
        ([], "pot", 35),
        ([], "Half pot", 22),
        ([Raise(35)], "raise pot", 115),
        ([CALL, CALL, CHECK], "bet half", 15),
        ([CALL, CALL, CHECK, Raise(30)], "pot", 120),
        ([Raise(300)], "half", 605),
    ],
)
def test_a_pot_raise_counts_the_call(before, words, to):
    table = Sitting([1000] * 3).play(*before)
    assert GAME.parse(table.stage(table.deciding[0]), words) == Raise(to)


def test_only_the_all_in_key_stakes_everything():
    assert [each.pick.key for each in pickables(Sitting([30] * 3).scene(2))] == list("crhaf")


def test_open_deals_are_off_unless_chosen_and_then_told_to_all():
    assert not GAME.is_verifiable(Options()) and GAME.is_verifiable(Options(verifiable=True))
    for seat in (None, 0, 2):
        assert "go public" in to_text(Sitting([1000] * 9, verifiable=True).scene(seat), 80, 24)
        assert "go public" not in to_text(Sitting([1000] * 9).scene(seat), 80, 24)


def test_the_closing_sheet_counts_rebuys_and_those_who_left():
    table = Sitting([1000] * 3, CARDS, rebuy=True).play(FOLD, "all in", CALL)
    scene = table.request(2, "leave").next_hand().request(0, "end").scene(1)
    assert next(w.words for w in walk(scene.body) if w.id == "sheet").splitlines()[1:] == [
        "Ana bought in for 1,000 and ended with 2,000: net +1,000.",
        "Cy bought in for 1,000 and left with 1,000: net 0.",
        "Ben bought in for 2,000 and ended with 1,000: net -1,000.",
    ]
    rows = [line.split() for line in to_text(scene, 80, 24).splitlines()]
    assert ["Ben", "(you)", "2,000", "1,000", "-1,000"] in rows


def test_the_sheet_of_a_long_evening_fits():
    table = Sitting([1000] * 3, names=[f"Player {n:017}" for n in range(30)])
    for seat in range(3, 30):
        table.request(seat, "join").request(seat, "leave")
    scene = table.request(0, "end").scene(29)
    assert fits(scene, 80, 24) and "The other 16" in to_text(scene, 80, 24)


def test_the_last_hand_is_seen_before_the_sheet():
    scene = Sitting([1000] * 3, CARDS).play("all in", CALL, CALL).scene(0)
    boards = [
        sum(w.id.startswith("board-") and w.face == "up" for w in walk(motion.stand_ins[0]))
        for motion in scene.motions
    ]
    assert boards == [0, 3, 4, 5]


def test_the_sheet_keeps_the_last_showdown():
    scene = Sitting([1000] * 3, CARDS).play("all in", CALL, CALL).scene(0)
    text = to_text(scene, 80, 24)
    assert fits(scene, 80, 24) and "Last board: " in text and "Ana: A♠ A♥" in text
