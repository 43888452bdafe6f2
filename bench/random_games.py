"""Whole games of random legal moves, in process, against PokerKit and OpenSpiel."""

import random
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean, median
from typing import Any

import click
import pokerkit
import pyspiel  # type: ignore[import-not-found]

from bench._compare import compare
from cardd.core.chance import Chance
from cardd.core.games.backgammon import Backgammon
from cardd.core.games.poker import Holdem
from cardd.core.match import AnyGame, Match

Choice = Callable[[Sequence[Any]], Any]
Player = Callable[[Choice, int], int]
"""Plays the game with that seed, and gives the number of actions in it."""

_ROUNDS = 15
_BY_ITSELF = tuple(pokerkit.Automation)


def _by_the_rules(game: AnyGame, options: Any, seats: int, choice: Choice, seed: int) -> int:
    chance, actions = Chance(seed.to_bytes(32)), 0
    state, _ = game.start(options, [None] * seats, chance)
    while deciding := game.deciding(state):
        seat = deciding[0]
        state, _ = game.apply(state, seat, choice(game.legal(state, seat)), chance)
        actions += 1
    return actions


def _as_a_match(game: AnyGame, options: Any, seats: int, choice: Choice, seed: int) -> int:
    match, _ = Match.start(game, options, [None] * seats, seed.to_bytes(32))
    while match.deciding:
        seat = match.deciding[0]
        match, _ = match.play(seat, choice(game.legal(match.state, seat)))
    return match.tally.moves - 1


def _pokerkit(table: Any, seats: int, choice: Choice, seed: int) -> int:
    """With our list of actions: fold, check or call, and the least and the most raise."""
    actions = 0
    state = table(1000, seats)
    while state.status:
        legal = [state.fold, state.check_or_call]
        if (least := state.min_completion_betting_or_raising_to_amount) is not None:
            amounts = {least, state.max_completion_betting_or_raising_to_amount}
            legal += [partial(state.complete_bet_or_raise_to, to) for to in amounts]
        choice(legal)()
        actions += 1
    return actions


def _openspiel(game: Any, choice: Choice, seed: int) -> int:
    """All the outcomes of a roll are equally likely, so they are chosen as its plays are."""
    actions = 0
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(choice(state.legal_actions()))
        actions += 1
    return actions


def _race(title: str, ours: Player, theirs: Player, peer: str, games: int, target: float) -> None:
    seconds: dict[Player, list[float]] = {ours: [], theirs: []}

    def play(player: Player) -> float:
        start = time.process_time()
        length = fmean(map(partial(player, random.Random(0).choice), range(games)))
        seconds[player].append(time.process_time() - start)
        return length

    our_length, their_length = play(ours), play(theirs)
    if not 0.75 < our_length / their_length < 1.25:
        raise click.ClickException(f"cardd and {peer} play games of different lengths")
    work = partial(play, ours), partial(play, theirs)
    compare(title, *work, peer=peer, count=games, target=target, rounds=_ROUNDS)
    our_rate, their_rate = (games / median(times) for times in seconds.values())
    click.echo(
        f"{our_rate:,.0f} a second against {their_rate:,.0f}, "
        f"of {our_length:.1f} actions against {their_length:.1f}\n"
    )


def run() -> None:
    holdem, backgammon = Holdem(), Backgammon()
    table = pokerkit.NoLimitTexasHoldem(
        _BY_ITSELF, True, 0, (5, 10), 10, mode=pokerkit.Mode.CASH_GAME
    )
    warnings.filterwarnings("ignore", "There is no reason for this player to fold")
    spiel = pyspiel.load_game("backgammon")
    for way, play in ("Game", _by_the_rules), ("Match", _as_a_match):
        for seats, hands in (2, 400), (6, 100):
            options = holdem.options_type(hands=1, stack=1000, blinds=(5, 10))
            ours, theirs = partial(play, holdem, options, seats), partial(_pokerkit, table, seats)
            title = f"A random hand of hold'em for {seats}, through {way}"
            _race(title, ours, theirs, "pokerkit", hands, 10)
        ours = partial(play, backgammon, backgammon.options_type(), 2)
        title = f"A random game of backgammon, through {way}"
        _race(title, ours, partial(_openspiel, spiel), "open_spiel", 100, 1)
