import pytest

from cardd.core.game import Picked, RefusalError
from cardd.core.games.tricks.rules import PASS, Exchange, Play
from cardd.core.games.tricks.ui import Shown
from cardd.protocol.scene import walk
from support.rigged_tricks import GAME, NAMES, act, random_game, rigged


def widgets(root):
    return {widget.id: widget for widget in walk(root)}


def replayed(before, move, after, seat):
    fresh = [item.event for item in move.told if item.reaches(seat)]
    stage = after.stage(seat, NAMES, fresh=fresh, before=before and before.sight(seat).view)
    return stage, [motion for index in range(len(fresh)) for motion in GAME.motions(stage, index)]


@pytest.mark.parametrize(
    "entry",
    ["ts", "10S", "10♠", "10 of spades", " Play  the ten of Spades", "lead ts", Picked("Ts")],
)
def test_a_card_is_picked_or_typed(entry):
    assert GAME.parse(rigged("Qh Ts", "7s 8s").stage(0, NAMES), entry) == Play("Ts")


def test_in_the_exchange_a_card_is_exchanged():
    stage = rigged("Qh Ts", "7s 8s", "Ac Kc", exchange=True).stage(0, NAMES)
    entries = "qh", "swap qh", Picked("Qh"), "Pass", Picked("pass"), "hello"
    assert [GAME.parse(stage, entry) for entry in entries] == [Exchange("Qh")] * 3 + [
        PASS,
        PASS,
        None,
    ]


@pytest.mark.parametrize("entry", ["play", "play q", "play 11h"])
def test_half_a_card_gets_advice(entry):
    with pytest.raises(RefusalError, match='as in "play Ts"'):
        GAME.parse(rigged("Qh Ts", "7s 8s").stage(0, NAMES), entry)


def test_a_card_that_does_not_follow_is_dimmed_and_futile():
    match, _ = act(rigged("Qh Ts", "7s Ah"), "Qh")
    shown = widgets(GAME.scene(match.stage(1, NAMES)).body)
    spade, heart = shown["7s"], shown["Ah"]
    assert (spade.mark, spade.pick.futile, heart.mark, heart.pick.futile) == (
        "dim",
        True,
        None,
        False,
    )
    assert heart.pick.hint == "Play A♥, and take the trick"
    assert shown["hand-1"].words == "Hand: 7 of spades, ace of hearts"


def test_a_trick_is_held_before_it_slides_to_its_winner():
    before, _ = act(rigged("Qh Ts", "7s Ah", "Ac Kc"), "Qh")
    after, move = act(before, "Ah")
    _, motions = replayed(before, move, after, 0)
    assert [(motion.source, motion.target) for motion in motions] == [
        ("seat-1", "trick-1"),
        ("", ""),
        ("Qh", "seat-1"),
        ("Ah", "seat-1"),
        ("deck", "seat-1"),
        ("deck", "hand-0"),
    ]
    held = widgets(motions[1].stand_ins[0])
    assert motions[1].seconds >= 1
    assert [held[f"trick-{seat}"].words for seat in (0, 1)] == [
        "Trick: queen of hearts",
        "Trick: ace of hearts",
    ]


@pytest.mark.parametrize("seat", [0, 1, None])
def test_the_events_of_each_move_lead_to_the_scene(seat):
    options = {"hands": 2, "hand_size": 7, "trumps": True, "exchange": True}
    for before, move, after in random_game(3, **options):
        table = Shown.of(before.sight(seat).view)
        for event in (item.event for item in move.told if item.reaches(seat)):
            table = table.after(event, seat)
        assert cards(table) == cards(Shown.of(after.sight(seat).view))


def cards(table):
    return {place.id: sorted(place.cards) for place in table.places() if place.look != "none"}
