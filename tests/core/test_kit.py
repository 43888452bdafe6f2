"""The card-game kit: what it derives from a game's zones and phases."""

import runpy
from collections import Counter
from itertools import combinations, islice
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from cardd.core.cards import DECK, HIDDEN
from cardd.core.chance import Chance, derive_key
from cardd.core.codec import Codec
from cardd.core.conformance import check_game
from cardd.core.game import Draft, Picked, RefusalError
from cardd.core.games.hearts import Hearts
from cardd.core.games.spades import Spades
from cardd.core.kit import CardGame, Cards, CardTable, TrickTable, zone
from cardd.core.kit.bots import sample_worlds
from cardd.core.kit.table import Choose, Chose, Moved
from cardd.core.match import Match
from cardd.protocol.cells import to_text
from cardd.protocol.scene import Line, Log, Scene, walk
from support.playthrough import NAMES

ROOT = Path(__file__).parents[2]
EIGHTS = ROOT / "examples" / "eights" / "cardd_eights.py"
Eights = runpy.run_path(str(EIGHTS))["Eights"]


class Twins(CardGame[TrickTable]):
    """Two packs of eight cards."""

    name, title, summary = "twins", "Twins", "Take tricks."
    deck = tuple(rank + suit + pack for rank in "JQKA" for suit in "hs" for pack in "12")

    def enter_deal(self, table):
        table.deal(4)
        return "play"

    def legal_play(self, table, seat):
        return table.following(seat)

    def on_play(self, table, seat, card):
        table.play(seat, card)
        table.scores = list(table.tricks)
        return None if any(table.hand) else "over"


def start(game, seed=0, seats=None, **options):
    seats = seats or game.default_seats
    return Match.start(game, game.options_type(**options), [None] * seats, derive_key(seed))


def moves(game, seed=0, **options):
    """A random game, as the match before each move, the move, and the match after it."""
    match, _ = start(game, seed, **options)
    while not match.over:
        seat = match.deciding[-1]
        after, move = match.play(seat, match.bot_chance(seat).choice(match.legal(seat)))
        yield match, move, after
        match = after


def heard(move, seat):
    return [told.event for told in move.told if told.reaches(seat)]


def widgets(root):
    return {widget.id: widget for widget in walk(root)}


def rigged(game, hands, **fields):
    match, _ = start(game)
    state = match.state.copy(hand=[hand.split() for hand in hands], waiting=[], turn=0, **fields)
    return replace(match, state=state, deciding=[0])


@pytest.mark.parametrize(
    ("game", "table"),
    [
        (Twins(), {"bots": ["easy"]}),
        *(
            pytest.param(
                game, {"options": {"goal": 1}, "bots": ["easy", "random"]}, marks=pytest.mark.slow
            )
            for game in (Hearts(), Spades(), Eights())
        ),
    ],
)
def test_a_game_conforms(game, table):
    check_game(game, games=1, **table)


def test_the_guide_shows_the_example_whole():
    assert EIGHTS.read_text("utf-8") in (ROOT / "docs/authors/card-games.md").read_text("utf-8")


# Views and events


@pytest.mark.parametrize("game", [Hearts(), Eights()])
def test_events_lead_from_each_view_to_the_next(game):
    for before, move, after in moves(game, goal=30):
        for seat in (None, 1):
            view = before.sight(seat).view
            for event in heard(move, seat):
                view = view.after(event, seat)
            assert view == after.sight(seat).view


def test_events_come_back_from_the_store_exactly_so_that_an_export_verifies():
    codec = Codec(Spades())
    for _, move, _ in moves(Spades(), goal=1):
        assert codec.encode_move(codec.decode_move(codec.encode_move(move))) == codec.encode_move(
            move
        )


def test_a_pass_is_told_only_to_those_who_give_and_get_it():
    match, move = start(Hearts())
    dealt, record = match.state.hand, [move]
    for seat in (2, 0, 3, 1):
        match, move = match.play(seat, Choose(tuple(dealt[seat][:3])))
        record.append(move)
    for seat in (None, 0, 1, 2, 3):
        sent = [match.sight(seat).view, *(heard(move, seat) for move in record)]
        named = {card for card in DECK if f'"{card}"' in msgspec.json.encode(sent).decode()}
        assert named == (set() if seat is None else {*dealt[seat], *dealt[seat - 1][:3]})
    assert heard(record[1], 0)[0] == Chose(2, "pass", (HIDDEN,) * 3)


def test_a_card_played_openly_and_dealt_again_is_no_leak(monkeypatch):
    for kind in (Chose, Moved):
        monkeypatch.setattr(kind, "reveals", False)

    class Again(Twins):
        deck = DECK[:12]

        def on_play(self, table, seat, card):
            return super().on_play(table, seat, card) and ("over" if table.deals > 3 else "deal")

    check_game(Again(), games=1)


# The author's slips


def test_a_slip_in_the_rules_is_named():
    class Misspelt(Twins):
        def enter_deal(self, table):
            return "plya"

    class ByHand(Twins):
        def enter_deal(self, table):
            table.hand[0].append(table.stock.pop())
            return "play"

    with pytest.raises(TypeError, match="`legal_plya` and `on_plya`"):
        start(Misspelt())
    with pytest.raises(ValueError, match=r"`stock` was changed, but not by `table\.move`"):
        start(ByHand())
    with pytest.raises(TypeError, match=r"CardGame\[State\]"):
        type("Bare", (CardGame,), {})()
    with pytest.raises(ValueError, match="if per_seat"):
        zone("owner")


# Picks, typed words and the scene


@pytest.mark.parametrize("entry", ["qs", "Play the queen of spades", "Q♠", Picked("Qs")])
def test_a_card_is_picked_or_typed(entry):
    match = rigged(Spades(), ["Qs 2h"] * 4, phase="play")
    assert match.game.parse(match.stage(0, NAMES), entry) == Choose("Qs")


def test_a_call_is_picked_or_typed():
    match = rigged(Spades(), ["Qs 2h"] * 4)
    entries = "bid 12", "3", "Nil", Picked("10"), "hello"
    found = [match.game.parse(match.stage(0, NAMES), entry) for entry in entries]
    assert found == [Choose(12), Choose(3), Choose(0), Choose(10), None]
    with pytest.raises(RefusalError, match="bid 0"):
        match.game.parse(match.stage(0, NAMES), "bid 14")


def test_several_cards_are_chosen_put_back_and_confirmed():
    match, draft = rigged(Hearts(), ["Qs 2h 3c Ad", "2c", "", ""]), None
    for entry in (Picked("Qs"), "2h", Picked("Ad"), Picked("2h"), "3c"):
        assert "confirm" not in widgets(match.game.scene(match.stage(0, NAMES, draft)).body) or (
            len(draft) == 3
        )
        (draft,) = step = match.game.parse(match.stage(0, NAMES, draft), entry)
        assert isinstance(step, Draft)
    stage = match.stage(0, NAMES, draft)
    shown = widgets(match.game.scene(stage).body)
    assert [shown[card].mark for card in ("Qs", "2h")] == ["chosen", None]
    assert shown["confirm"].label == "Pass 3♣ A♦ Q♠"
    with pytest.raises(RefusalError, match="back first"):
        match.game.parse(stage, Picked("2h"))
    for entry in (Picked("confirm"), "pass", "pass qs, 3c and ad"):
        assert match.play(0, match.game.parse(stage, entry))[0].state.hand[1] == ["2c", *draft]


@pytest.mark.parametrize(
    ("choice", "fields", "reason"),
    [
        ("Kd", {}, "You do not hold K♦."),
        ("2h", {"led": "c", "best": "4c"}, "one of your clubs"),
        ("2h", {"won": [["5c"], [], [], []]}, "not broken"),
        ("2h", {"led": "d", "best": "4d"}, "first trick"),
        ("3c", {}, "2♣ leads"),
        (("2c", "2c"), {}, "Choose from 2♣."),
        (7, {}, "Choose from 2♣."),
        ("", {}, "Choose from 2♣."),
        (("", "x", "2c"), {"phase": "pass"}, "three of your cards"),
    ],
)
def test_a_refusal_says_why(choice, fields, reason):
    match = rigged(Hearts(), ["2c 3c 2h"] * 4, **{"phase": "play"} | fields)
    with pytest.raises(RefusalError, match=reason):
        match.play(0, Choose(choice))


@pytest.mark.parametrize("game", [Hearts(), Spades()])
def test_thirteen_cards_are_drawn_as_cards_in_80_by_24(game):
    match, _ = start(game)
    body, prompt = game.scene(match.stage(match.deciding[0], NAMES))
    scene = Scene(page="", stamp=0, title="", body=body, prompt=prompt, log=Log([Line("")] * 9))
    assert max(line.count("╮") for line in to_text(scene, 80, 24).splitlines()) == 13


def test_the_last_card_of_a_trick_flies_rests_and_is_gathered():
    before, move, after = next(step for step in moves(Spades()) if any(step[2].state.tricks))
    seat, taker, card = move.seat, after.state.taker, move.action.choice
    stage = after.stage(seat, NAMES, fresh=heard(move, seat), before=before.sight(seat).view)
    flight, rest, *gathered = [
        motion for index in range(len(stage.fresh)) for motion in after.game.motions(stage, index)
    ]
    assert (flight.source, flight.target, flight.piece.rank) == (card, f"trick-{seat}", card[0])
    assert rest.seconds == 1 and set(after.state.won[taker]) <= set(widgets(rest.stand_ins[0]))
    assert [(m.source, m.target) for m in gathered] == [
        (card, f"seat-{taker}") for card in after.state.won[taker]
    ]


# The bots


def worlds(match, seat, count):
    sampled = sample_worlds(match.game, match.sight(seat), Chance(b"worlds"))
    return [world.copy() for world in islice(sampled, count)]


def test_worlds_keep_the_voids_and_the_passed_cards_that_the_seat_has_seen():
    voids, passed, checked = set(), (), 0
    for before, move, after in islice(moves(Hearts(), 3), 50):
        choice, led = move.action.choice, before.state.led
        if before.state.phase == "pass":
            passed = choice if move.seat == 0 else passed
            continue
        if led and choice[1] != led:
            voids.add((move.seat, led))
        for world in worlds(after, 0, 3):
            assert world.seen_by(0) == after.sight(0).view
            assert sorted(card for place in world.places() for card in place.cards) == sorted(DECK)
            assert not voids & {(s, card[1]) for s, hand in enumerate(world.hand) for card in hand}
            assert set(passed) & set(world.hand[1]) == set(passed) & set(after.state.hand[1])
            checked += len(voids)
    assert checked > 100


def test_worlds_are_all_that_fit_and_equally_likely():
    """Against every hand with which the other seat's moves could have been made."""

    class Small(Twins):
        deck = [rank + suit for rank in "QKA" for suit in "chs"] + ["2d"]

    match = next(
        after
        for seed in range(99)
        for before, move, after in islice(moves(Small(), seed), 2)
        if move.seat == 1 and before.state.led not in ("", move.action.choice[1])
        if sum(card[1] == before.state.led for card in before.state.stock) == 1
    )
    led = next(e.choice[1] for e in match.events(0) if isinstance(e, Chose))
    unseen = [card for card in (*match.state.stock, *match.state.hand[1]) if card[1] != led]
    counts = Counter(frozenset(world.hand[1]) for world in worlds(match, 0, 1000))
    assert set(counts) == set(map(frozenset, combinations(unseen, 3)))
    assert max(counts.values()) < 1.35 * min(counts.values())


def test_a_draw_rules_out_what_was_playable_but_not_the_card_drawn():
    before, move, after = next(
        step for step in moves(Eights(), seats=2) if step[1].action == Choose("draw")
    )
    top = before.state.discards[-1]
    playable = [
        sum(card[0] in (top[0], "8") or card[1] == before.state.suit for card in w.hand[move.seat])
        for w in worlds(after, 1 - move.seat, 60)
    ]
    assert set(playable) == {0, 1}


def test_a_bot_with_no_rule_of_thumb_finds_the_one_winning_choice():
    class Table(CardTable):
        shown: Cards = zone("all")

    class Highest(CardGame[Table]):
        lowest_wins = True

        def enter_deal(self, table):
            table.deal(5)
            return "show"

        def legal_show(self, table, seat):
            return table.hand[seat]

        def on_show(self, table, seat, card):
            table.move(card, table.hand[seat], table.shown)
            table.scores[seat] = -DECK.index(card)
            return "over" if len(table.shown) == 2 else None

    match, _ = start(Highest())
    seat = match.deciding[0]
    best = max(match.state.hand[seat], key=DECK.index)
    assert match.game.bots["easy"](match.sight(seat), Chance(b"")) == Choose(best)
