"""`cardd arena`: a contest between bots."""

import json
import math
import secrets
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec.structs import replace
from rich.console import Console

from cardd.core.cores import usable_cores
from cardd.core.options import form_options, read_setup, read_typed, show_value
from cardd.protocol.errors import RefusalError
from cardd.protocol.text import clean, quote
from cardd.server.arena.contest import (
    MAX_BOTS,
    MAX_GAMES,
    MAX_LINEUPS,
    Contest,
    Limits,
    default_stint,
)
from cardd.server.arena.entrants import Entrant, read_entrants
from cardd.server.arena.html_report import html_report
from cardd.server.arena.report import print_result, progress_bar, summary
from cardd.server.arena.results import ArenaError, Folder, claim
from cardd.server.arena.standings import Standings, final_standings
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.files import add_host_files, failure, read_json
from cardd.server.flags import name_variables

_LIMITS = Limits()
_OPTION, _FILE, _SETUP, _BROUGHT = "option_", "file_", "setup_", "brought_"


class _Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        return self.fail("nan is no time.", param, ctx) if math.isnan(seconds) else seconds


class _Seed(click.types.IntParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seed = super().convert(value, param, ctx)
        return seed if -(2**63) <= seed < 2**63 else self.fail("a seed has 64 bits.", param, ctx)


class _Arena(click.Command):
    """The command, which also takes `replay` and the flags of the game that is named."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any
    ) -> click.Context:
        if args[:1] == ["replay"]:
            name_variables(_replay, "CARDD_ARENA_REPLAY")
            return _replay.make_context(f"{info_name} replay", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The game that is named adds its options as flags."""
        ctx.obj = catalog = Catalog.installed()
        valued = {
            flag
            for each in self.params
            if isinstance(each, click.Option) and not each.is_flag
            for flag in each.opts
        }
        for before, word in zip(["", *args], args, strict=False):
            if word.lower() in catalog and before not in valued:
                ctx.meta["game flags"] = list(_game_flags(catalog[word], self.params))
                break
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("game flags", ())]


def _game_flags(hosted: HostedGame, own: list[click.Parameter]) -> Iterator[click.Option]:
    taken = {flag for each in own for flag in each.opts} | {"--help"}
    for name, option in form_options(hosted.game.options_type).items():
        flag = name.replace("_", "-")
        if f"--{flag}" in taken:
            continue
        shared: dict[str, Any] = {"default": None, "envvar": f"CARDD_ARENA_{name.upper()}"}
        shared["hidden"] = name in hosted.game.contest_options
        if isinstance(option.default, bool):
            yield click.Option(
                [f"--{flag}/--no-{flag}", _OPTION + name], help=option.help, **shared
            )
        else:
            usual = show_value(option.default)
            line = option.help + (f"  [default: {usual}]" if usual else "")
            yield click.Option([f"--{flag}", _OPTION + name], metavar="VALUE", help=line, **shared)
    for flag, line in hosted.game.host_files.items():
        names = [f"--{flag}", _FILE + flag.replace("-", "_")]
        yield click.Option(names, multiple=True, type=Path, metavar="FILE", help=line)
    for name, option in form_options(hosted.game.setup_type).items():
        if (flag := f"--{name.replace('_', '-')}") not in taken:
            line = f"{option.help} Give one for all bots, or one for each in their order."
            yield click.Option([flag, _SETUP + name], multiple=True, metavar="VALUE", help=line)
    for file in hosted.game.local_files:
        if not file.only_with and (flag := f"--{file.field.replace('_', '-')}") not in taken:
            names = [flag, _BROUGHT + file.field]
            yield click.Option(names, type=Path, metavar="FILE", help=file.help)


@contextmanager
def _one_line_failures() -> Iterator[None]:
    try:
        yield
    except (ArenaError, RefusalError) as error:
        raise click.ClickException(clean(str(error))) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise failure(error.filename or "The contest stopped", str(error.strerror)) from None


@click.command("replay")
@click.argument("folder", metavar="DIR", type=Path)
@click.argument("number", metavar="[N]", type=int, required=False)
@click.option("--player", "name", metavar="NAME",
              help="The bot whose seat you take, if not the first outside bot.")  # fmt: skip
@click.option("--plain", is_flag=True, help="Lines of text, for screen readers and pipes.")
@click.option("--format", metavar="FORMAT",
              help="Print the game instead, with nothing hidden: jsonl, phhs or mat.")  # fmt: skip
def _replay(
    folder: Path, number: int | None, name: str | None, plain: bool, format: str | None
) -> None:
    """Open game N of the contest in DIR in the replay viewer, or list its games."""
    from cardd.server.arena.replay import StoredGame, listing

    if number is None and (name or format):
        raise click.UsageError(
            "Give a game's number. Without --player and --format they are listed."
        )
    with _one_line_failures():
        if number is None:
            for line in listing(Folder(folder)):
                click.echo(line)
            return
        game = StoredGame(Folder(folder), number)
        for fault in game.faults:
            click.echo(clean(fault), err=True)
        if not format:
            sys.exit(game.view(name, plain))
        click.echo(game.export(format).encode(), nl=False)


@click.command("arena", cls=_Arena, short_help="Play a fair contest between bots.")
@click.argument("game")
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@click.option("--games", type=click.IntRange(1, MAX_GAMES), default=200, metavar="N",
              help="Games at each table, rounded up to whole groups of duplicates.")  # fmt: skip
@click.option("--seed", type=_Seed(), metavar="S",
              help="Decides the deals. Left out, it is drawn and shown.")  # fmt: skip
@click.option("--seats", type=int, metavar="N",
              help="Seats at a table, if not 2. The last bot fills any that are left.")  # fmt: skip
@click.option("--option", "-o", "pairs", multiple=True, metavar="KEY=VALUE",
              help="A game's option, as `cardc play` takes it.")  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Where the report, games and logs go, if not in the usual folder.")  # fmt: skip
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N",
              help="Games played at once, if not one for each core.")  # fmt: skip
@click.option("--move-time", type=_Seconds(0.001, 86_400), default=_LIMITS.move, metavar="SECONDS",
              help="An outside bot's time for each move.")  # fmt: skip
@click.option("--time-bank", type=_Seconds(0, 86_400), default=_LIMITS.bank,
              metavar="SECONDS", help="Its time beyond that, for a whole game.")  # fmt: skip
@click.option("--start-timeout", type=_Seconds(0.001, 86_400), default=_LIMITS.startup,
              metavar="SECONDS", help="Its time to start and say hello.")  # fmt: skip
@click.option("--stint", type=click.IntRange(1, 100_000), metavar="N",
              help="Games that a bot's process plays before it is started afresh.")  # fmt: skip
@click.option("--max-moves", type=click.IntRange(1, 10**6), default=_LIMITS.moves, metavar="N",
              help="A game this long is scored as it stands.")  # fmt: skip
@click.pass_obj
def command(
    catalog: Catalog, /, as_json: bool, out: Path | None, jobs: int | None, **asked: Any
) -> None:
    """Play a contest between bots, with each deal played from every seat.

    A BOT is a house level (random, easy, medium, hard), FILE.py, FILE.py:FUNCTION,
    MODULE:FUNCTION, or 'cmd:COMMAND' for a program that is given an address to connect to.
    NAME=BOT names it. More bots than seats play a round robin. Bots run with all your rights:
    this is no sandbox.

    The game's options are flags too: see `cardd arena GAME --help`. The same command again resumes
    a contest that was interrupted. `cardd arena replay DIR N` opens one of its games.
    """
    if sys.platform == "win32":
        raise click.ClickException("The arena needs Linux or macOS.")
    try:
        hosted = _hosted(catalog, asked)
        contest = _contest(hosted, asked)
    except RefusalError as refusal:
        raise click.UsageError(clean(refusal.message)) from None
    notes = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if (games := contest.deals * contest.seats) != asked["games"]:
        notes.print(f"Each deal is played from {contest.seats} seats, so --games is {games:,}.")
    any_seed = asked["seed"] is None
    with _one_line_failures(), claim(out, contest, any_seed) as folder:
        contest = folder.begin(contest, any_seed)
        notes.print(f"Results go to {clean(str(folder.path))}")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            standings = _run(contest, hosted, folder, jobs or usable_cores(), notes)
        except KeyboardInterrupt:
            raise click.Abort("The same command resumes the contest.") from None
    if as_json:
        click.echo(json.dumps(summary(standings)))
    else:
        print_result(Console(markup=False, highlight=False), hosted.game.title, standings)
    notes.print(f"Report: {clean(str(folder.report))}")
    if any(entrant.kind != "house" for entrant in contest.entrants):
        notes.print(f"To see a game: cardd arena replay {clean(shlex.quote(str(folder.path)))} 1")


def _run(
    contest: Contest, hosted: HostedGame, folder: Folder, jobs: int, notes: Console
) -> Standings:
    """Plays a contest to its end, from wherever its folder left off, and writes the reports."""
    # Not at the top, since it needs a Unix.
    from cardd.server.arena.workers import Pool

    standings = Standings(contest, hosted)
    for result in folder.stints(contest, repair=True):
        standings.add(result)
    if standings.games == contest.games:
        notes.print("This contest was finished before, so nothing is played.")
    elif standings.games:
        notes.print(f"Resuming after {standings.games:,} of {contest.games:,} games.")
    with (
        closing(Pool(contest, standings.retirements, jobs)) as pool,
        progress_bar(notes, contest.games, standings.games) as show,
    ):
        for result in pool.results(standings.stints, lambda ahead: show(standings.games + ahead)):
            folder.add(contest, result)
            retired = standings.retirements.retired
            standings.add(result)
            for entrant in sorted(standings.retirements.retired - retired):
                notes.print(f"{contest.entrants[entrant].name} keeps failing, and is retired.")
    for bot in contest.entrants:
        if bot.current_digest() != bot.digest:
            notes.print(f"{bot.name} was edited meanwhile, so its result may mix versions.")
    standings = final_standings(standings, hosted, folder.stints(contest))
    folder.write(folder.report, html_report(hosted.game.title, standings).encode())
    # Last, since it marks the contest as finished.
    folder.write(folder.summary, json.dumps(summary(standings), indent=2).encode() + b"\n")
    return standings


def _hosted(catalog: Catalog, asked: dict[str, Any]) -> HostedGame:
    for flag in catalog[asked["game"]].game.host_files:
        add_host_files(catalog.add_host_file, flag, asked.get(_FILE + flag.replace("-", "_"), ()))
    return catalog[asked["game"]]


def _contest(hosted: HostedGame, asked: dict[str, Any]) -> Contest:
    bots, seats = len(asked["bots"]), asked["seats"]
    if not 2 <= bots <= MAX_BOTS:
        raise RefusalError(f"A contest takes 2 to {MAX_BOTS} bots, not {bots}.")
    seats = max(2, hosted.game.min_seats) if seats is None else seats
    given = _given_options(asked)
    files = _brought(hosted, given, asked)
    options = _options(hosted, seats, given | files["options"])
    if seats < 2:
        raise RefusalError("A contest needs at least 2 seats.")
    tables, deals = max(1, math.comb(bots, seats)), math.ceil(asked["games"] / seats)
    if tables > MAX_LINEUPS or tables * deals * seats > MAX_GAMES:
        raise RefusalError(
            f"That is {tables * deals * seats:,} games at {tables:,} tables; the limits are "
            f"{MAX_GAMES:,} and {MAX_LINEUPS:,}."
        )
    return Contest(
        version=metadata.version("cardd"),
        game=hosted.game.name,
        rules_version=hosted.game.version,
        material=hosted.material,
        options=options,
        entrants=_entrants(hosted, hosted.read_options(options, seats), files["setup"], asked),
        seats=seats,
        deals=deals,
        stint=min(deals, asked["stint"] or default_stint(deals, tables * seats)),
        limits=Limits(
            asked["start_timeout"], asked["move_time"], asked["time_bank"], asked["max_moves"]
        ),
        seed=secrets.randbits(53) if asked["seed"] is None else asked["seed"],
    )


def _flags(asked: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The game's flags of one kind that were given."""
    return {
        name.removeprefix(prefix): value
        for name, value in asked.items()
        if name.startswith(prefix) and value not in (None, ())
    }


def _given_options(asked: dict[str, Any]) -> dict[str, Any]:
    given = _flags(asked, _OPTION)
    for pair in asked["pairs"]:
        name, equals, value = pair.partition("=")
        if not equals:
            raise RefusalError(f"Give an option as KEY=VALUE, not {quote(pair)}.")
        given[name.strip().lower().replace("-", "_")] = value
    return given


def _brought(
    hosted: HostedGame, options: dict[str, Any], asked: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    """What a player's files hold for the options and for the setup. An option may name its file."""
    paths, by_flag = options | _flags(asked, _BROUGHT), dict[str, Any]()
    values: dict[str, dict[str, Any]] = {"options": {}, "setup": {}}
    for file in sorted(hosted.game.local_files, key=lambda file: bool(file.only_with)):
        if file.field in paths:
            values[file.into][file.field] = by_flag[file.flag] = read_json(Path(paths[file.field]))
        elif file.flag in by_flag and file.only_with in by_flag:
            values[file.into][file.field] = by_flag[file.flag]
    return values


def _entrants(
    hosted: HostedGame, options: Any, brought: dict[str, Any], asked: dict[str, Any]
) -> tuple[Entrant, ...]:
    """The bots, each with its setup."""
    game, specs, flags = hosted.game, asked["bots"], _flags(asked, _SETUP)
    for name, values in flags.items():
        if len(values) not in (1, len(specs)):
            raise RefusalError(f"Give --{name} once, or once for each of the {len(specs)} bots.")
    chosen = [
        {name: values[number % len(values)] for name, values in flags.items()}
        for number in range(len(specs))
    ]
    entrants = read_entrants(specs, hosted.bots, [" ".join(one.values()) for one in chosen])
    if not (brought or flags):
        return entrants
    setups = [read_setup(game, options, brought | read_typed(game.setup_type, c)) for c in chosen]
    return tuple(
        replace(entrant, setup=msgspec.to_builtins(game.trim_setup(setup)))
        for entrant, setup in zip(entrants, setups, strict=True)
    )


def _options(hosted: HostedGame, seats: int, given: dict[str, Any]) -> dict[str, Any]:
    typed, fixed = read_typed(hosted.game.options_type, given), hosted.game.contest_options
    for name, value in fixed.items():
        if typed.get(name, value) != value:
            raise RefusalError(
                f"In a contest, {name.replace('_', '-')} is always {show_value(value)}. "
                "Its length is set by --games."
            )
    options = hosted.read_options({**typed, **fixed}, seats)
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(options))
    return plain
