"""Twin games that differ in one secret of seat 0 must look the same to seat 1 and to spectators."""

import msgspec
import pytest

from cardd.core.chance import derive_key
from cardd.core.game import RefusalError
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.library import CardSet, Deck, Library
from cardd.core.games.pikcards.rules.actions import END_TURN, Bury, Play, Return, Swap
from cardd.core.games.pikcards.rules.options import Options, Setup
from cardd.core.match import Match, Tally
from support.pikcards_position import Position, card, on

NAMES = ("Ana", "Ben")
OUTSIDERS = (1, None)
PROBES = [
    *(
        Play(place, lane, target)
        for place in range(4)
        for lane in (None, 0, 1)
        for target in (None, *range(6))
    ),
    *(kind(lane) for kind in (Bury, Return) for lane in range(3)),
    Swap(),
    Swap((0, 7)),
]
ALL = {"match": {"kind": "any"}}
TICK = {"do": "gain", "energy": 1}
COST = {"energy": 1, "time": 1, "mystery": True}
PLAIN = card("Plain", **COST)
LOUD = card(
    "Loud",
    attack=5,
    health=7,
    defense=2,
    carry=2,
    elements=["fire"],
    traits=["pikmin", "burrowing", "passive"],
    onion="Pikmin",
    auras=[{"target": {}, "attack": 1, "gives": ["swarm"]}],
    modifiers=[{"when": "taking", "target": {}, "add": 1}],
    abilities=[
        on(trigger, TICK)
        for trigger in ("played", "card_enters", "card_leaves", "player_draws", "player_conjures")
    ],
    **COST,
)
SCOUT = card("Scout", traits=["explorer", "wall"], **COST)
PROBING = (
    card("Pikmin", health=9, traits=["pikmin"], abilities=[on("card_enters", TICK)]),
    card("Hat", "item", time=2, choose={}),
    card("Meadow", "area"),
    card("Zap", "exploration", choose={"has": ["fire"]}),
    card(
        "Scan",
        "exploration",
        abilities=[
            on(
                "played",
                {"do": "gain", "energy": {"count": "attack", "of": ALL}},
                {"do": "gain", "time": {"count": "cards", "of": {"match": {"has": ["pikmin"]}}}},
                {"do": "damage", "target": ALL, "amount": 1},
                {"do": "conjure", "copy_of": {"pick": "strongest"}},
                {"do": "draw", "player": "opponent"},
                {"do": "shuffle_in", "card": "Hat", "player": "opponent"},
            )
        ],
    ),
    card("Spy", abilities=[on("played", {"do": "conjure", "copy_of": {"who": "opposing"}})]),
)


def table():
    return Position(PLAIN, LOUD, SCOUT, *PROBING, lanes=3, round=5)


def match_at(table):
    game, state = Pikcards(table.library), table.state
    tally = Tally(0, 0, (1, 1), (0, 0, 0))
    return Match(game, derive_key(0), state, tally, game.deciding(state), (), {})


def answer(match, action):
    try:
        match.play(1, action)
    except RefusalError as refusal:
        return refusal.code, refusal.message
    return None


def sent(match, seat, before=None):
    """All that the seat can be sent now, as bytes."""
    game, events = match.game, match.events(seat)
    earlier = before and game.view(before.state, seat)
    stage = match.stage(seat, NAMES, fresh=events, before=earlier)
    return msgspec.json.encode(
        {
            "stage": stage,
            "counters": (match.seq(seat), match.turn(seat), list(match.deciding)),
            "scene": game.scene(stage),
            "log": [game.narrate(event, NAMES, seat) for event in events],
            "motions": [game.motions(stage, index) for index in range(len(events))],
            "refusals": [answer(match, action) for action in PROBES if seat == 1],
        }
    )


def play_alike(first, second, moves):
    """Each move is a seat and its action, or its action in each twin."""
    for seat, *actions in moves:
        before = first, second
        first, second = first.play(seat, actions[0])[0], second.play(seat, actions[-1])[0]
        for outsider in OUTSIDERS:
            assert sent(first, outsider, before[0]) == sent(second, outsider, before[1])
    return first, second


def test_a_hand_and_the_place_that_a_card_is_played_from_are_secret():
    first = match_at(table().give(0, "Meadow", "Loud", "Hat").give(1, "Scan"))
    second = match_at(table().give(0, "Zap", "Pikmin", "Meadow").give(1, "Scan"))
    moves = [(0, Play(0, 1), Play(2, 1)), (0, END_TURN), (1, Play(0)), (1, END_TURN)]
    first, second = play_alike(first, second, moves)
    assert sent(first, 0) != sent(second, 0)


def test_a_deck_and_the_cards_drawn_from_it_are_secret():
    first = match_at(table().stack(0, "Loud", "Hat", "Hat", "Zap").give(1, "Scan"))
    second = match_at(table().stack(0, "Meadow", "Spy", "Plain", "Scan").give(1, "Scan"))
    moves = [(0, END_TURN), (1, Play(0)), (1, END_TURN), (1, END_TURN), (0, END_TURN)]
    first, second = play_alike(first, second, moves)
    assert sent(first, 0) != sent(second, 0)


def test_a_decks_order_is_secret_even_from_its_owner():
    deck = "Loud", "Hat", "Zap", "Meadow"
    first, second = (match_at(table().stack(0, *names)) for names in (deck, deck[::-1]))
    for seat in (0, *OUTSIDERS):
        assert sent(first, seat) == sent(second, seat)


@pytest.mark.parametrize("other", ["Loud", "Scout"])
def test_which_mystery_lies_face_down_is_secret_until_the_night(other):
    def twin(name):
        hidden = table().put(0, 2, "Pikmin").put(1, 2, "Pikmin").give(0, name, "Hat")
        return match_at(hidden.give(1, "Meadow", "Scan", "Spy", "Hat", "Zap"))

    moves = [(0, Play(0, 0)), (0, Play(0, target=1)), (0, Return(2)), (0, END_TURN)]
    moves += [(1, Play(0, 0)), (1, Play(0)), (1, Play(0, 0))]
    first, second = play_alike(twin("Plain"), twin(other), moves)
    assert b"Plain" in sent(first, 0)
    assert b"Plain" not in sent(first, 1)
    assert b"Plain" in sent(first.play(1, END_TURN)[0], 1)
    assert other.encode() in sent(second.play(1, END_TURN)[0], None)


def started(deck):
    cards = [card(f"Card {number}") for number in range(20)] + [card("Fifth", fifth=True)]
    names = tuple(one.name for one in cards)
    decks = Deck("Low", names[:10] * 4), Deck("High", names[11:] * 4)
    game = Pikcards(Library(CardSet(tuple(cards), decks)))
    return Match.start(game, Options(), [Setup(deck), Setup("Low")], derive_key(0))[0]


def with_chance_of(match, other):
    """A swap draws on the chance stream, which nobody can see, and that would turn the coin."""
    tally = msgspec.structs.replace(match.tally, chance_used=other.tally.chance_used)
    return msgspec.structs.replace(match, tally=tally)


@pytest.mark.parametrize("swap", [(2,), (0, 1, 2, 3)])
def test_which_cards_were_swapped_and_how_many_is_secret(swap):
    first, second = play_alike(started("Low"), started("Low"), [(0, Swap(), Swap(swap))])
    first, second = play_alike(first, with_chance_of(second, first), [(1, Swap((1,)))])
    assert sent(first, 0) != sent(second, 0)


def test_the_choice_of_deck_and_the_taking_of_a_fifth_card_are_secret():
    first, second = play_alike(started("Low"), started("High"), [(1, Swap()), (0, Swap())])
    assert second.sight(0).view.hand[4].name == "Fifth"
    assert first.sight(0).view.hand[4].name != "Fifth"
