"""What the client's commands share: their flags, and how a session's end becomes an exit."""

import sys
from collections.abc import Awaitable, Callable
from typing import Any, NoReturn

import click

from cardd.client.errors import ClientError, OutputClosedError, RefusedError, UsageError, first_leaf
from cardd.protocol.errors import Code

INTERRUPTED = 130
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
    import trio

    try:
        trio.run(session, *arguments)
    except BaseException as raised:
        exit_after(raised)


def exit_after(raised: BaseException) -> None:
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
