"""Poker as PHH: what we write, PokerKit and our own reader replay to the table's stacks."""

import importlib.util
import random
import re
import tomllib
import warnings
from collections import Counter

import pytest

from cardd.core.game import RefusalError
from cardd.core.games.poker import Omaha
from cardd.core.games.poker.formats import phh_reader
from cardd.core.games.poker.formats.phh_writer import write_phhs
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import Straddle
from support.holdem_table import GAME, Sitting
from support.needs import need

NAMES = ['A "n" \\n', "[2]", "# Cy", "李'''", "e\n\x1b[2J\u202e", "F"]


class Game(Sitting):
    """Keeps the stacks that each hand left."""

    def __init__(self, stacks, **options):
        super().__init__(stacks, **options)
        self.after = {}
        self._note()

    def _step(self, step):
        super()._step(step)
        self._note()

    def _note(self):
        if self.state.hand.actor is None and self.state.wins:
            stacks = [self.state.players[seat].stack for seat in self.state.deal.seats]
            self.after.setdefault(self.state.hand_number, stacks)

    def phhs(self, seat=None):
        told = [told.event for told in self.history if told.reaches(seat)]
        return "".join(write_phhs(self.state.variant, NAMES, self.state.options, told))


def random_game(seed, leaving, sitting_out=0, **options):
    dice = random.Random(seed)
    stacks = [
        dice.choice([dice.randint(1, 40), dice.randint(40, 400)]) for _ in range(2 + seed % 5)
    ]
    ante, dead = dice.choice([(0, False), (2, False), (10, True)])
    game = Game(
        stacks, seed=seed, ante=ante, big_blind_ante=dead, rebuy=True, hands=5, stack=150, **options
    )
    while not GAME.is_over(game.state):
        for seat, player in enumerate(game.state.players if options.get("straddle") else ()):
            if not player.straddles and player.presence != "left" and dice.random() < 0.1:
                game.act(seat, Straddle())
        if sitting_out and game.state.hand.actor is None:
            seat = dice.randrange(len(stacks))
            if game.state.players[seat].presence == "sitting_out":
                game.request(seat, "sit_in")
            elif game.state.players[seat].presence != "left" and dice.random() < sitting_out:
                game.request(seat, "sit_out")
            if not game.deciding:
                continue
        gone = [s for s, player in enumerate(game.state.players) if player.presence == "left"]
        if gone and game.state.hand.actor is None:
            game.request(gone[0], "join")
        elif dice.random() < leaving and (seat := dice.randrange(len(stacks))) not in gone:
            game.request(seat, "leave")
        else:
            legal = game.legal
            game.play(dice.choices(legal, [1, 6, 2, 1][: len(legal)])[0])
    return game


def hands(text):
    return [(s, phh_reader.read_hand(s)) for s in phh_reader.sections([text]) if s.name]


@pytest.mark.parametrize(
    ("leaving", "sitting_out", "options"),
    [
        (0, 0, {}),
        (0.1, 0, {}),
        (0, 0.5, {}),
        (0.1, 0.5, {}),
        (0, 0, {"straddle": True, "muck": True}),
        (0.1, 0.5, {"game": Omaha(), "straddle": True, "muck": True}),
    ],
)
@pytest.mark.parametrize("games", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_random_games_replay_to_the_tables_stacks(games, leaving, sitting_out, options):
    need(importlib.util.find_spec("pokerkit"), "PokerKit is not installed")
    from pokerkit import HandHistory

    seen = Counter()
    for seed in range(games):
        game = random_game(seed, leaving, sitting_out, **options)
        text = game.phhs(seed % 2 or None)
        seen["left out"] += text.count("is left out")
        for section, hand in hands(text):
            stacks = hand.finishing_stacks
            assert stacks == game.after.get(int(section.name), stacks)
            assert phh_reader.replay(hand) == stacks, section.text
            if is_known_difference(game, section):
                continue
            with warnings.catch_warnings(action="ignore"):
                *_, state = HandHistory.loads(section.text)
            assert not state.status, section.text
            slack = odd_chips(game, int(section.name))
            gaps = [abs(a - b) for a, b in zip(state.stacks, stacks, strict=True)]
            assert max(gaps) <= slack, section.text
            seen["same"] += not max(gaps)
            seen["posts"] += min(hand.blinds_or_straddles) < 0
            seen["straddles"] += max(hand.blinds_or_straddles) == 20
    assert seen["straddles"] > games / 2 or "straddle" not in options
    assert seen["same"] > 4 * games
    assert seen["posts"] > games / 5 or not sitting_out
    assert seen["left out"] == 0


@pytest.mark.parametrize("variant", [GAME, Omaha()])
def test_a_hand_run_twice_is_the_mean_of_pokerkits_two_boards(variant):
    need(importlib.util.find_spec("pokerkit"), "PokerKit is not installed")
    from pokerkit import HandHistory

    games = [random_game(seed, 0, game=variant, run_twice=True) for seed in range(8)]
    twice = [(game, *one) for game in games for one in hands(game.phhs()) if one[1].second_board]
    assert len(twice) > 5
    for game, section, hand in twice:
        assert phh_reader.replay(hand) == hand.finishing_stacks
        if is_known_difference(game, section):
            continue
        first, board = section.text, hand.second_board
        streets = iter((board[:6], board[6:8], board[8:]))
        second = re.sub(r"d db \w+", lambda _, streets=streets: f"d db {next(streets)}", first)
        with warnings.catch_warnings(action="ignore"):
            one, other = (list(HandHistory.loads(text))[-1].stacks for text in (first, second))
        means = [(a + b) / 2 for a, b in zip(one, other, strict=True)]
        assert hand.finishing_stacks == pytest.approx(means, abs=len(means))


def events_of(game, number):
    now = 0
    for event, _ in game.history:
        now = event.number if isinstance(event, events.HandStarted) else now
        if now == number:
            yield event


def is_known_difference(game, section):
    """A short big blind, or a player who left with no turn to fold at, in a hand with no showdown.

    That is one who was all in, or in Omaha any: PokerKit has no hand for the unseen winner.
    """
    told = list(events_of(game, int(section.name)))
    all_in = {event.seat for event in told if getattr(event, "all_in", False)}
    folded = {event.seat for event in told if isinstance(event, events.Folded)}
    mucks = 'sm"' in section.text and game.state.variant.hole_cards == 4
    if (all_in & folded or mucks) and not any(isinstance(event, events.Showed) for event in told):
        return True
    paid = [e for e in told if getattr(e, "kind", None) == "big_blind"]
    return not paid or paid[0].amount < 10


def odd_chips(game, number):
    """PokerKit merges pots that the same players win, and gives one winner all the odd chips."""
    wins = [event for event in events_of(game, number) if isinstance(event, events.Won)]
    return sum(sum(won.shares) % len(won.seats) for won in wins)


def test_only_the_readers_own_cards_are_written():
    game = Game([100, 100, 100], cards="Ah Kh 2c 7d 9s 9d 3c 4c 5h Js Qd").fold_around()
    assert hands(game.phhs(1))[0][1].actions[:3] == ["d dh p1 ????", "d dh p2 2c7d", "d dh p3 ????"]
    assert game.phhs().count("????") == 3


def test_names_stay_text():
    fields = tomllib.loads(Game([100] * 6).fold_around().phhs())
    assert fields["1"]["players"] == [*NAMES[:4], "e [2J", "F"]


def test_a_raise_that_nobody_can_cover_is_written_as_a_call():
    game = Game([500, 30, 100]).play("raise to 100", "raise to 300", "call")
    assert hands(game.phhs())[0][1].actions[3:6] == ["p3 cbr 100", "p1 cc", "p2 cc"]


def test_a_hand_that_was_called_off_is_not_written():
    with pytest.raises(RefusalError, match="No hand"):
        Game([100, 100]).request(0, "end").phhs()
