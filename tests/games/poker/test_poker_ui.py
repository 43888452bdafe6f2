"""What a person sees, hears, picks and types, from the first deal to the closing sheet."""

import pytest

from cardd.core.game import Draft, Picked, RefusalError
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD, READY, Raise
from cardd.core.games.poker.rules.options import Options
from cardd.protocol.cells import fits, to_text
from cardd.protocol.scene import Card, Seat, pickables, walk
from support.holdem_table import GAME, Sitting

CARDS = "As Ah Ks Kh Qs Qh 2c 7d 9h 3d 4s"


def widgets(scene):
    return {widget.id: widget for widget in walk(scene.body)}


def keys(scene):
    return {widget.pick.key: widget.label for widget in pickables(scene)}


@pytest.mark.parametrize(
    ("entry", "action"),
    [
        ("fold", FOLD),
        (" Check ", CHECK),
        ("CALL", CALL),
        ("call 10", CALL),
        ("ready", READY),
        ("raise 50", Raise(60)),
        ("raise  by 50", Raise(60)),
        ("r 50", Raise(60)),
        ("Raise to 60", Raise(60)),
        ("raise to 1,500", Raise(1500)),
        ("all in", Raise(2000)),
        ("All-in", Raise(2000)),
        (Picked("raise", "50"), Raise(60)),
        (Picked("raise", "to 60"), Raise(60)),
        (Picked("raise", "all in"), Raise(2000)),
        (Picked("all-in"), Draft(Raise(2000))),
        (Picked("fold"), FOLD),
        ("rules", None),
        ("better luck", None),
        ("r", None),
        ("", None),
    ],
)
def test_picks_and_typed_words(entry, action):
    assert GAME.parse(Sitting([2000] * 3).stage(2), entry) == action


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("raise", 'Say how much: try "raise 10", "raise to 20"'),
        (Picked("raise", ""), "Say how much"),
        ("raise lots", '"lots" is not a whole number'),
        ("raise 1,5", "not a whole number"),
        ("bet 2.5", "not a whole number"),
        ("raise -5", "not a whole number"),
        ("raise " + "9" * 5000, "not a whole number"),
        ("call 50", "A call costs 10"),
    ],
)
def test_unreadable_amounts_are_explained(entry, reason):
    with pytest.raises(RefusalError, match=reason):
        GAME.parse(Sitting([2000] * 3).stage(2), entry)


def test_a_bet_is_a_raise_from_nothing_and_all_in_may_be_a_call():
    table = Sitting([99, 30]).play("call", "check", "bet 40")
    assert table.events[0].to == 40
    assert GAME.parse(table.stage(1), "all in") == CALL


def facing(bet):
    """Seat 0 has 495 chips behind its small blind, and is to answer a raise to `bet`."""
    return Sitting([500, 2000, 2000]).play(Raise(bet))


ALL_IN_PICKS = [
    (20, Picked("all-in"), Raise(500)),
    (20, Picked("raise", "480"), Raise(500)),
    (20, Picked("raise", "to 500"), Raise(500)),
    (400, Picked("all-in"), Raise(500)),
    (500, Picked("call"), CALL),
    (900, Picked("call"), CALL),
]


@pytest.mark.parametrize(("bet", "pick", "action"), ALL_IN_PICKS)
def test_a_pick_that_stakes_everything_asks_once(bet, pick, action):
    table = facing(bet)
    assert GAME.parse(table.stage(0), pick) == Draft(action)
    asked, scene = table.stage(0, action), table.scene(0, action)
    assert (scene.prompt, set(keys(scene))) == ("Go all in, for 495?", {"y", "n"})
    assert GAME.parse(asked, pick) == Draft(action)
    assert GAME.parse(asked, Picked("yes")) == GAME.parse(asked, "Yes") == action
    assert GAME.parse(asked, Picked("no")) == Draft(None)
    assert GAME.parse(asked, "fold") == FOLD
    assert GAME.parse(table.stage(0), Picked("yes")) is None


@pytest.mark.parametrize(("bet", "pick", "action"), ALL_IN_PICKS)
def test_yes_is_not_where_all_in_or_call_was(bet, pick, action):
    def columns(scene, label):
        line = next(row for row in to_text(scene, 80, 24).splitlines() if f"{label}]" in row)
        end = line.index(f"{label}]") + len(label)
        return set(range(line.rindex("[", 0, end), end + 1))

    table = facing(bet)
    before = columns(table.scene(0), "Call 495, all in" if action == CALL else "All in")
    assert not before & columns(table.scene(0, action), "Yes, all in")


def test_typed_words_and_smaller_bets_are_not_asked_about():
    assert GAME.parse(facing(20).stage(0), "raise to 500") == Raise(500)
    assert GAME.parse(facing(20).stage(0), Picked("raise", "479")) == Raise(499)
    assert GAME.parse(facing(499).stage(0), Picked("call")) == CALL
    assert GAME.parse(facing(900).stage(0), "call") == CALL


def test_only_the_controls_that_apply_are_offered():
    table = Sitting([99, 99, 99], CARDS)
    assert keys(table.scene(2)) == {
        "c": "Call 10",
        "r": "Raise by",
        "h": "Half",
        "p": "Pot",
        "a": "All in",
        "f": "Fold",
    }
    assert widgets(table.scene(2))["raise"].note == "10–89"
    assert keys(table.scene(0)) == keys(table.scene(None)) == {}
    assert keys(table.play(CALL, CALL).scene(1))["c"] == "Check"
    assert keys(table.play("all in").scene(2)) == {"c": "Call 89, all in", "f": "Fold"}
    assert keys(table.fold_around().scene(2)) == {"enter": "Ready"}


def test_seats_run_clockwise_from_the_viewer_and_can_be_spoken():
    scene = Sitting([99, 99, 99], CARDS).play("raise 50", FOLD).scene(1)
    assert [widget.words for widget in walk(scene.body) if isinstance(widget, Seat)] == [
        "Ben (you, big blind): 89 chips, bet 10, holding king of spades and king of hearts, "
        "to act.",
        "Cy (button): 39 chips, bet 60, raised.",
        "Ana (small blind): 94 chips, bet 5, folded.",
    ]
    assert [widgets(scene)[f"hole-{seat}-0"].face for seat in range(3)] == ["empty", "up", "down"]
    screen = to_text(scene, 80, 24)
    for text in ("🟢 Ben", "💰 Pot 75", "Your hand: One pair, kings", "Cy raised by 50 to 60."):
        assert text in screen


def test_after_a_hand_the_outcome_and_those_awaited_are_shown():
    table = Sitting([99, 99, 99], CARDS).call_down().play(READY)
    shown = widgets(table.scene(2))
    assert shown["status"].text == "Ana won 30 with one pair, aces."
    assert shown["awaited"].text == "Waiting for you and Ben"
    marked = {w.rank + w.suit for w in shown.values() if isinstance(w, Card) and w.mark}
    assert marked == {"As", "Ah", "9h", "7d", "4s"}
    table.request(1, "sit_out").request(2, "sit_out")
    assert "a hand needs two" in widgets(table.scene(0))["awaited"].text


@pytest.mark.parametrize("unit", [110, 100_000_000])
def test_nine_long_names_with_every_side_pot_fit_the_smallest_window(unit):
    names = [f"{n} Wolfeschlegelsteinhaus" for n in range(9)]
    table = Sitting([unit * n for n in range(1, 10)], names=names, ante=5, hands=100)
    scene = table.play(*["all in"] * 6).call_down().scene(8)
    assert len(table.view().wins) == 8
    assert fits(scene, 80, 24)
    assert "from side pot 7" in to_text(scene, 80, 24)


def test_an_all_in_is_replayed_without_giving_away_the_end():
    scene = Sitting([50, 50, 50], CARDS, rebuy=True).play("all in", CALL, CALL).scene(1)
    ids = widgets(scene)
    flips = [motion.target for motion in scene.motions if motion.kind == "flip"]
    assert flips == ["hole-0-0", "hole-0-1", "hole-2-0", "hole-2-1"] + [
        f"board-{n}" for n in range(5)
    ]
    assert (scene.motions[-1].source, scene.motions[-1].target) == ("pots", "seat-0")
    for motion in scene.motions:
        assert {motion.source, motion.target, *(w.id for w in motion.stand_ins)} <= {"", *ids}

    river = next(n for n, motion in enumerate(scene.motions) if motion.target == "board-4")
    drawn = ids | {w.id: w for motion in scene.motions[river:][::-1] for w in motion.stand_ins}
    assert [drawn[f"board-{n}"].face for n in range(5)] == ["up"] * 4 + ["down"]
    assert [text.text for text in drawn["figures-0"].children] == ["0", "90%", "all in"]
    assert drawn["status"].text == "Your hand: One pair, kings"
    assert not any(widget.mark for widget in drawn.values())
    assert not any(widget.pick for widget in walk(drawn["controls"]))


def test_cards_are_dealt_from_the_center_and_ones_own_are_turned():
    steps = [(m.kind, m.source, m.target) for m in Sitting([99, 99]).scene(1).motions]
    dealing = [("move", "center", f"hole-{seat}-{n}") for n in (0, 1) for seat in (0, 1)]
    assert steps == [*dealing, ("flip", "", "hole-1-0"), ("flip", "", "hole-1-1")]


def test_the_rules_page_is_found():
    assert GAME.rules().startswith("# No-limit Texas hold'em")


def test_someone_who_is_not_playing_is_told_what_they_can_do():
    table = Sitting([99, 50, 99], CARDS).play(FOLD, "all in", CALL)
    assert table.scene(1).prompt.startswith("You are out of chips")
    assert "choose Sit in" in table.request(2, "sit_out").scene(2).prompt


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
        "Ben pays 1,000 chips to Ana.",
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
