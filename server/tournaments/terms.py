"""Reads the request for a new tournament, and refuses settings that cannot work."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import msgspec
from msgspec.structs import replace

from cardd.core.match import AnyGame
from cardd.core.options import form_options
from cardd.core.tournament.state import Terms
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Clock, CreateTournament, Format, Level
from cardd.protocol.text import tidy_name
from cardd.server.catalog import HostedGame
from cardd.server.settings import Settings
from cardd.server.table import new_secret

FORMAT_NAMES: dict[Format, str] = {
    "freezeout": "freezeout",
    "knockout": "knockout",
    "round_robin": "round robin",
    "swiss": "Swiss",
    "ladder": "ladder",
}
_HIGHEST_STAKE = 10**12
_LONGEST_LEVEL = 86_400
_SHORTEST_LEVEL = 0.001


def can_play(game: AnyGame, format: Format) -> bool:
    if format == "freezeout":
        return bool(game.freezeout_options)
    two_sides = game.min_seats <= 2 <= game.max_seats or len(game.teams) == 2
    return two_sides or (format == "ladder" and game.max_seats > 1)


def usual_clock(settings: Settings) -> Clock:
    """The server's, unless it has none."""
    return Clock(settings.move_time or Clock().move, settings.time_bank)


def read_terms(
    hosted: HostedGame, settings: Settings, host: str, request: CreateTournament, password: bytes
) -> Terms:
    game, format = hosted.game, request.format
    if not can_play(game, format):
        needs = "a game of chips" if format == "freezeout" else "a game for two sides"
        _refuse(f"A {FORMAT_NAMES[format]} needs {needs}, and {game.title} is none.")
    size = _table_size(game, request)
    options = hosted.read_options(request.options, game.min_seats if game.teams else size)
    if format != "freezeout":
        _check_whole_games(game, options, request)
    else:
        _check_freezeout(game, options, request)
    if request.reentries and not request.late_levels:
        _refuse("Re-entry needs late entry: say up to which level it is open.")
    if request.rounds and format != "swiss":
        _refuse("Only a Swiss has a number of rounds.")
    if request.payouts is not None:
        _check_payouts(request.payouts)
    clock = request.clock or usual_clock(settings)
    if not clock.move:
        _refuse("A tournament needs a clock, or one player could hold everyone up.")
    return Terms(
        game=game.name,
        format=format,
        host=host,
        options=msgspec.to_builtins(options),
        secret=new_secret(),
        title=tidy_name(request.title) or f"{game.title} {FORMAT_NAMES[format]}",
        season=tidy_name(request.season),
        password=password,
        clock=clock,
        table_size=size,
        rounds=request.rounds or 0,
        buy_in=request.buy_in,
        payouts=tuple(request.payouts or ()),
        stack=game.starting_stack(options) if format == "freezeout" else 0,
        levels=tuple(request.levels or ()),
        minutes=request.minutes,
        late_levels=request.late_levels,
        reentries=request.reentries,
    )


def _table_size(game: AnyGame, request: CreateTournament) -> int:
    """The entrants at one table. In a game of teams, each of them has a side."""
    least, most = max(2, game.min_seats), game.max_seats
    if game.teams:
        least = most = len(game.teams)
    elif request.format not in ("freezeout", "ladder"):
        most = least
    size = request.table_size
    if size is not None and not least <= size <= most:
        sizes = " to ".join(map(str, sorted({least, most})))
        _refuse(f"A table of this tournament takes {sizes} entrants, not {size}.")
    return size or (most if request.format == "freezeout" else least)


def _check_whole_games(game: AnyGame, options: Any, request: CreateTournament) -> None:
    if not game.ends_by_itself(options):
        endless = [
            option.label
            for name, option in form_options(game.options_type).items()
            if game.ends_by_itself(replace(options, **{name: option.default}))
        ]
        cause = " and ".join(endless) or "these options"
        _refuse(f"With {cause} a game has no end of its own, which a tournament needs.")
    if any((request.options or {}).get(file.field) is not None for file in game.local_files):
        _refuse("A game that is set up from a file cannot be played in a tournament.")
    if request.levels is not None or request.late_levels or request.reentries:
        _refuse("Only a freezeout has levels, late entry and re-entry.")


def _check_freezeout(game: AnyGame, options: Any, request: CreateTournament) -> None:
    for name, option in form_options(game.options_type).items():
        if name not in game.freezeout_options and getattr(options, name) != option.default:
            kept = ", ".join(game.freezeout_options)
            _refuse(f"A freezeout cannot have the option {name}. It takes {kept} and its levels.")
    if request.levels is not None:
        _check_levels(request.levels)


def _check_levels(levels: Sequence[Level]) -> None:
    for number, level in enumerate(levels, 1):
        small, big = level.blinds or (1, 1)
        if not _SHORTEST_LEVEL <= level.seconds <= _LONGEST_LEVEL:
            _refuse(f"Level {number} needs a length: more than 0 seconds, and at most a day.")
        if not 0 < small <= big <= _HIGHEST_STAKE or not 0 <= level.ante <= _HIGHEST_STAKE:
            _refuse(
                f"Level {number} needs a small blind from 1 up to the big one, and no negative "
                f"ante. No stake may pass {_HIGHEST_STAKE:,}."
            )
    if not levels or levels[-1].blinds is None:
        _refuse("The last level needs blinds, since it goes on doubling.")


def _check_payouts(payouts: Sequence[float]) -> None:
    if not all(0 < share <= 100 for share in payouts):
        _refuse("Each payout is a per cent of the pool, above 0.")
    if not math.isclose(total := math.fsum(payouts), 100):
        _refuse(f"The payouts add up to {total:g} per cent, not 100.")
    if list(payouts) != sorted(payouts, reverse=True):
        _refuse(
            "The payouts go from first place down, and no place may get more than a better one."
        )


def _refuse(reason: str) -> NoReturn:
    raise RefusalError(reason, Code.BAD_OPTIONS)
