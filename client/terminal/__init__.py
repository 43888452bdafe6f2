"""The full-screen client. It draws whatever scene it is sent, and knows no game."""

import os
import sys

from cardd.client.session.session import SceneSource

__all__ = ["run_terminal", "terminal_works"]


def terminal_works() -> bool:
    """Whether there is a terminal that curses can draw on."""
    if not (os.isatty(0) and os.isatty(1)):
        return False
    try:
        import curses
    except ImportError:
        return False
    if sys.platform == "win32":
        return True
    if os.environ.get("TERM", "dumb") in ("", "dumb"):
        return False
    try:
        curses.setupterm(fd=sys.stdout.fileno())
    except curses.error:
        return False
    return curses.tigetstr("cup") is not None


async def run_terminal(
    session: SceneSource,
    *,
    ascii_only: bool = False,
    four_colours: bool = False,
    motion: bool = True,
) -> None:
    """Shows the session until the person quits, or a signal asks us to end."""
    # Not every Python has curses, and the plain mode must start without it.
    from cardd.client.terminal.screen import run_screen

    await run_screen(session, ascii_only=ascii_only, four_colours=four_colours, motion=motion)
