import pytest
from msgspec.structs import replace

from cardd.core.game import Picked, RefusalError
from cardd.core.games.tricks.rules import PASS, Exchange, Play
from cardd.protocol.scene import Card, walk
from support.rigged_tricks import GAME, NAMES, act, random_game, rigged, start


def widgets(root):
    return {widget.id: widget for widget in walk(root)}


def replayed(before, move, after, seat):
    fresh = [item.event for item in move.told if item.reaches(seat)]
    stage = after.stage(seat, NAMES, fresh=fresh, before=before and before.sight(seat).view)
    return stage, [motion for index in range(len(fresh)) for motion in GAME.motions(stage, index)]


@pytest.mark.parametrize(
    "entry",
    ["ts", "10S", "10♠", "10 of spades", " Play  the ten of Spades", "1", Picked("hand-0-0")],
)
def test_a_card_is_picked_or_typed(entry):
    assert GAME.parse(rigged("Qh Ts", "7s 8s").stage(0, NAMES), entry) == Play("Ts")


def test_in_the_exchange_a_card_is_exchanged():
    stage = rigged("Qh Ts", "7s 8s", "Ac Kc", exchange=True).stage(0, NAMES)
    entries = "qh", "swap qh", Picked("hand-0-1"), "Pass", Picked("pass"), "hello"
    assert [GAME.parse(stage, entry) for entry in entries] == [Exchange("Qh")] * 3 + [
        PASS,
        PASS,
        None,
    ]


@pytest.mark.parametrize("entry", ["q", "play", "play 11h"])
def test_half_a_card_gets_advice(entry):
    with pytest.raises(RefusalError, match='For 10♠, use the key 1 or the move "Ts"'):
        GAME.parse(rigged("Qh Ts", "7s 8s").stage(0, NAMES), entry)


def test_a_card_that_does_not_follow_is_dimmed_and_futile():
    match, _ = act(rigged("Qh Ts", "7s Ah"), "Qh")
    shown = widgets(GAME.scene(match.stage(1, NAMES)).body)
    spade, heart = shown["hand-1-0"], shown["hand-1-1"]
    assert (spade.mark, spade.pick.futile, heart.mark, heart.pick.futile) == (
        "dim",
        True,
        None,
        False,
    )
    assert shown["seat-1"].words == "Ben (you): 0 tricks, holding 7 of spades, ace of hearts."


def test_a_trick_is_held_with_its_winner_marked_before_it_slides_away():
    before, _ = act(rigged("Qh Ts", "7s Ah", "Ac Kc"), "Qh")
    after, move = act(before, "Ah")
    _, motions = replayed(before, move, after, 0)
    assert [(motion.source, motion.target) for motion in motions] == [
        ("hand-1-1", "trick-1"),
        ("", ""),
        ("trick-0", "won-1"),
        ("trick-1", "won-1"),
        ("deck", "hand-1-1"),
        ("deck", "hand-0-1"),
    ]
    held = widgets(motions[1].stand_ins[0])
    assert motions[1].seconds >= 1
    assert [(held[n].rank, held[n].mark) for n in ("trick-0", "trick-1")] == [
        ("Q", None),
        ("A", "highlight"),
    ]
    assert held["won-1"].face == held["hand-0-1"].face == "empty"


@pytest.mark.parametrize("seat", [0, 1, None])
def test_the_last_motion_of_each_move_leads_to_the_scene(seat):
    options = {"hands": 2, "hand_size": 7, "trumps": True, "exchange": True}
    first, dealt = start(3, **options)
    compared = 0
    for step in [(None, dealt, first), *random_game(3, **options)]:
        stage, motions = replayed(*step, seat)
        if motions and motions[-1].target.startswith(("hand", "trick")):
            last, body = motions[-1], GAME.scene(replace(stage, legal=())).body
            assert sum(faces(last.stand_ins[0]).values()) == sum(faces(body).values()) - (
                last.kind == "move"
            )
            compared += 1
    assert compared > 40


def faces(root):
    """Which places in the hands and the trick hold a card. The deal's last packet is one card."""
    cards = [w for w in walk(root) if isinstance(w, Card) and w.id.startswith(("hand", "trick"))]
    return {card.id: card.face != "empty" for card in cards}
