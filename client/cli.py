"""The `cardc` command. All that is slow to import waits until a subcommand runs."""

import gc
import io
import os
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import click
from click.core import ParameterSource

from cardd.client.errors import ClientError, OutputClosedError, RefusedError, UsageError, first_leaf
from cardd.protocol.errors import Code

INTERRUPTED = 130
_GAME_FLAGS = "A game may add flags for files of your own, --FLAG [FILE]. Its rules list them."
# More than the imports make, so that no collection delays the first screen.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# The server judges the game, options and name of a command line.
_USAGE_REFUSALS = (Code.NO_GAME, Code.BAD_OPTIONS, Code.BAD_NAME)


def flag(*names: str, **settings: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """An option that can also be given as a CARDC_* variable."""
    variable = "CARDC_" + names[0].removeprefix("--").replace("-", "_").upper()
    return click.option(*names, envvar=variable, **settings)


def screen_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        flag("--name", metavar="NAME", help="Your name. By default, the one you last gave."),
        flag("--plain", is_flag=True, help="Lines of text, for screen readers and pipes."),
        flag("--ascii", "ascii_only", is_flag=True, help="Use ASCII characters only."),
        flag("--four-colours", is_flag=True, help="Give each suit a colour of its own."),
        flag("--no-motion", is_flag=True, help="Show no animations."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def run(session: Callable[..., Awaitable[None]], *arguments: object) -> None:
    """Runs a coroutine function under trio, and exits as its failure calls for."""
    import trio

    try:
        trio.run(session, *arguments)
    except BaseException as raised:
        exit_after(raised)


def exit_after(raised: BaseException) -> None:
    """Exits with the message and the status that fit an exception, or raises it again."""
    match error := first_leaf(raised):
        case OutputClosedError():
            pass
        case KeyboardInterrupt():
            sys.exit(INTERRUPTED)
        case UsageError():
            fail(str(error), 2)
        case RefusedError() if error.code in _USAGE_REFUSALS:
            fail(str(error), 2)
        case ClientError() | OSError():
            fail(str(error), 1)
        case SystemExit():
            raise error from None
        case _:
            raise raised


def fail(message: str, status: int) -> NoReturn:
    from cardd.protocol.text import clean

    click.echo(f"cardc: {clean(message)}", err=True)
    sys.exit(status)


if TYPE_CHECKING:
    from cardd.client.net.address import Address


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cardd", message="cardc %(version)s")
def cardc() -> None:
    """Play card and board games, with friends on a cardd server or alone against bots.

    Each option can also be set as a variable: --name as CARDC_NAME, and so on.
    """


@cardc.command(context_settings={"ignore_unknown_options": True}, epilog=_GAME_FLAGS)
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[HOST[:PORT]]")
@flag("--password", metavar="TEXT", help="The server's. Without it you are asked, if need be.")
@flag("--claim", metavar="CODE", help="Take your name over from another device, or get it back.")
@screen_options
def connect(
    words: tuple[str, ...],
    name: str | None,
    password: str | None,
    claim: str | None,
    **display: bool,
) -> None:
    """Go to the lobby of a server.

    Without HOST, servers are looked for on the local network.

    The port is 7000 unless you give one. With a port, an IPv6 address is written [::1]:7000.
    """
    from cardd.client.connect_and_play import Display, connect_to_server
    from cardd.client.session.player_files import PlayerFiles

    address = _address(words[0]) if words and not words[0].startswith("-") else None
    files = PlayerFiles(words[bool(address) :])
    run(connect_to_server, address, name, password, claim, files, Display(**display))


@cardc.command()
@click.argument("address", metavar="HOST[:PORT]")
def forget(address: str) -> None:
    """Forget a server's pinned TLS certificate. Your names there are kept."""
    from cardd.client.net import transport

    server = _address(address)
    try:
        transport.forget_pin(server.key)
    except ClientError as error:
        fail(str(error), 1)
    click.echo(f"Forgot the certificate of {server}. The next one that it shows will be pinned.")


@cardc.command(context_settings={"ignore_unknown_options": True}, epilog=_GAME_FLAGS)
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[GAME]")
@flag("--option", "-o", "options", metavar="KEY=VALUE", multiple=True, help="A game's option.")
@flag(
    "--setup",
    "-s",
    "setup",
    metavar="KEY=VALUE",
    multiple=True,
    help="A choice for your seat, such as a deck.",
)
@flag("--seats", type=click.IntRange(1, 1000), metavar="N", help="Seats, yours included.")
@flag("--bot", "bots", metavar="LEVEL", multiple=True, help="random, easy, medium or hard.")
@flag("--humans", type=click.IntRange(1, 60), metavar="N", help="People at this keyboard.")
@flag("--guest", "guests", metavar="NAME", multiple=True, help="The name of another of them.")
@screen_options
def play(
    words: tuple[str, ...],
    options: tuple[str, ...],
    setup: tuple[str, ...],
    seats: int | None,
    bots: tuple[str, ...],
    humans: int | None,
    guests: tuple[str, ...],
    name: str | None,
    **display: bool,
) -> None:
    """Play at once against house bots, with no server to start.

    Without GAME you begin in the lobby, which lists the games. Repeat -o for each option, and
    --bot for each bot. For example: cardc play holdem -o hands=20 --bot hard --bot easy
    """
    from cardd.client.connect_and_play import Display, play_locally
    from cardd.client.session.player_files import PlayerFiles
    from cardd.protocol.messages import Open

    game = words[0] if words and not words[0].startswith("-") else None
    files = PlayerFiles(words[bool(game) :], game, dict(map(_key_and_value, setup)))
    humans = humans or 1 + len(guests)
    if len(guests) >= humans:
        raise click.UsageError(f"--humans {humans} leaves no room for so many of --guest.")
    page = None
    source = click.get_current_context().get_parameter_source
    if game:
        chosen = dict(map(_key_and_value, options))
        page = Open(
            page=f"play/{game}",
            options=chosen,
            setup=dict(map(_key_and_value, setup)),
            seats=seats,
            bots=list(bots) or None,
            people=humans,
        )
    elif ParameterSource.COMMANDLINE in map(
        source, ("options", "setup", "seats", "bots", "humans", "guests")
    ):
        raise click.UsageError("-o, -s, --seats, --bot, --humans and --guest need a GAME.")
    run(
        play_locally,
        page,
        name,
        [*guests, *[None] * (humans - 1 - len(guests))],
        files,
        Display(**display),
    )


@cardc.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@screen_options
def replay(file: str, name: str | None, **display: bool) -> None:
    """Step through a backgammon match (.mat or .sgf), with its review."""
    from cardd.client.connect_and_play import Display, play_locally
    from cardd.client.session.player_files import PlayerFiles
    from cardd.protocol.messages import Open

    # The private server inherits it. No message can make a server read a file.
    os.environ["CARDD_MATCH_FILE"] = file
    run(play_locally, Open(page="file"), name, [], PlayerFiles(()), Display(**display))


@cardc.command()
@click.argument("source", metavar="FILE")
@click.argument("address", metavar="HOST[:PORT]")
@click.option(
    "--name", envvar="CARDC_BOT_NAME", metavar="NAME", help="The bot's. By default, its file's."
)
@flag("--game", metavar="GAME", help="The game to play, in place of the file's GAME.")
@flag("--room", "rooms", metavar="CODE", multiple=True, help="Join this table, and make none.")
@flag("--tournament", metavar="CODE", help="Enter this tournament, and play all its games.")
@flag("--bot", "bots", metavar="LEVEL", multiple=True, help="random, easy, medium or hard.")
@flag("--seats", type=click.IntRange(1, 1000), metavar="N", help="Free ones wait for players.")
@flag("--option", "-o", "options", metavar="KEY=VALUE", multiple=True, help="A game's option.")
@flag("--setup", "-s", "setup", metavar="KEY=VALUE", multiple=True, help="The bot's own choice.")
@flag("--games", type=click.IntRange(1, 10**9), metavar="N", help="Games to play in all.")
@flag("--tables", type=click.IntRange(1, 64), metavar="N", help="Games to play at once.")
@flag("--password", metavar="TEXT", help="The server's.")
@flag("--table-password", metavar="TEXT", help="Opens the table, or locks a new one.")
@click.option("--arena", "in_arena", is_flag=True, hidden=True)
def bot(source: str, address: str, in_arena: bool, **flags: Any) -> None:
    """Let a bot of your own play on a server.

    FILE is a Python file with a function decide(update) that returns an action. It can also be
    given as file.py:function or module:function.

    With no flags it plays one game of its file's GAME against the easy house bot. Repeat --bot for
    each opponent, --room for each table, and -o for each option.
    """
    from cardd.client.bot.tracebacks import authors_traceback

    server = _address(address)
    if in_arena:
        from cardd.client.bot.arena import play_in_arena

        session = partial(play_in_arena, source, server, flags["name"])
    else:
        from cardd.client.bot.command import BotFlags, play_live

        given = click.get_current_context().get_parameter_source
        for_new_tables = map(given, ("bots", "seats", "options", "games", "tables"))
        if flags["rooms"] and flags["tournament"]:
            raise click.UsageError("Give --room or --tournament, not both.")
        joined = "--room" if flags["rooms"] else flags["tournament"] and "--tournament"
        if joined and ParameterSource.COMMANDLINE in for_new_tables:
            raise click.UsageError(
                f"--bot, --seats, -o, --games and --tables are not for {joined}."
            )
        flags |= {key: dict(map(_key_and_value, flags[key])) for key in ("options", "setup")}
        session = partial(play_live, source, server, BotFlags(**flags))
    try:
        session()
    except (ClientError, OutputClosedError, KeyboardInterrupt, SystemExit) as error:
        exit_after(error)
    except BaseException as error:
        click.echo(authors_traceback(error), err=True, nl=False)
        sys.exit(1)


def _address(text: str) -> "Address":
    from cardd.client.net.address import parse_address

    try:
        return parse_address(text)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def _key_and_value(option: str) -> tuple[str, str]:
    key, equals, value = option.partition("=")
    if not equals or not key.strip():
        raise click.UsageError(f"An option is written KEY=VALUE, not {option!r}.")
    return key.strip(), value


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        cardc.main(prog_name="cardc", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except UsageError as error:
        fail(str(error), 2)
    except click.ClickException as error:
        fail(error.format_message(), error.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)
