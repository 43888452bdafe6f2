"""The curses screen: its colours, its window, and the loop that ties a session to them."""

import curses
import os
import re
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple, Self

import trio

from cardd.client.session.countdown import Countdown
from cardd.client.session.session import Saved, SceneSource, Unsent
from cardd.client.terminal.drawing import Drawing, draw
from cardd.client.terminal.keyboard import Keyboard, UnixKeyboard, WindowsKeyboard
from cardd.client.terminal.keys import REPORTING_OFF, REPORTING_ON, Event
from cardd.client.terminal.keys_and_clicks import Inputs, Send
from cardd.client.terminal.motions import PACE
from cardd.client.terminal.view import View
from cardd.protocol.cells.canvas import OWNER_GROUNDS, Ground, Ink, Span, Style
from cardd.protocol.cells.glyphs import to_ascii
from cardd.protocol.scene import Scene
from cardd.protocol.text import width

_WINDOWS = sys.platform == "win32"

# Windows numbers them in another order.
BLACK, RED, GREEN = curses.COLOR_BLACK, curses.COLOR_RED, curses.COLOR_GREEN
YELLOW, BLUE, MAGENTA = curses.COLOR_YELLOW, curses.COLOR_BLUE, curses.COLOR_MAGENTA
CYAN, WHITE = curses.COLOR_CYAN, curses.COLOR_WHITE


class Palette(IntEnum):
    """Which of a colour's two numbers to use: xterm's among 256, or the one among 8."""

    RICH = 0
    BASIC = 1


_Colour = tuple[int, int]

_GROUNDS: dict[Ground, _Colour] = {
    "page": (233, BLACK),
    "bar": (237, BLUE),
    "felt": (22, GREEN),
    "plate": (235, BLACK),
    "active": (220, YELLOW),
    "face": (231, WHITE),
    "back": (25, BLUE),
    "button": (24, BLUE),
    "entry": (238, CYAN),
    "wood": (94, BLUE),
    "well": (58, CYAN),
    "point": (137, YELLOW),
    "other_point": (88, RED),
    "open": (77, MAGENTA),
    "dark": (16, BLACK),
    "light": (230, WHITE),
    "ebony": (239, BLUE),
    "ivory": (230, WHITE),
    "place": (22, GREEN),
    "first": (25, BLUE),
    "second": (124, RED),
    "third": (91, MAGENTA),
    "fourth": (94, CYAN),
    "ally": (24, BLUE),
    "foe": (52, RED),
}
_INKS: dict[Ink, _Colour] = {
    "normal": (253, WHITE),
    "quiet": (246, WHITE),
    "strong": (231, WHITE),
    "good": (120, GREEN),
    "bad": (210, RED),
    "notice": (222, YELLOW),
    "key": (220, YELLOW),
    "trace": (240, WHITE),
    "rail": (71, BLACK),
    "pattern": (153, WHITE),
    "fire": (216, YELLOW),
    "water": (87, WHITE),
    "earth": (191, YELLOW),
    "ice": (225, WHITE),
    "c": (16, BLACK),
    "d": (160, RED),
    "h": (160, RED),
    "s": (16, BLACK),
}
_FOUR_COLOURS: dict[Ink, _Colour] = {"c": (28, GREEN), "d": (26, BLUE)}
# Inks that would be lost on a ground.
_INKS_ON: dict[Ground, dict[Ink, _Colour]] = {
    "felt": {
        "normal": (253, BLACK),
        "quiet": (151, BLACK),
        "good": (120, BLACK),
        "bad": (217, BLACK),
        "notice": (222, BLACK),
        "trace": (28, BLACK),
    },
    "button": {"quiet": (250, WHITE), "bad": (217, WHITE)},
    "entry": {"strong": (231, BLACK), "key": (220, BLACK)},
    "bar": {"quiet": (249, WHITE)},
    "face": {"trace": (172, MAGENTA)},
    "active": {"strong": (16, BLACK), "notice": (16, BLACK)},
    "wood": {"quiet": (180, WHITE)},
    "open": {"strong": (16, WHITE)},
    "dark": {"trace": (248, WHITE)},
    "light": {"strong": (16, BLACK), "trace": (180, YELLOW)},
    "ivory": {"strong": (16, BLACK)},
    "place": {"quiet": (151, BLACK), "trace": (28, BLACK)},
    "first": {"trace": (75, CYAN)},
    "second": {"trace": (203, WHITE)},
    "third": {"trace": (141, WHITE)},
    "fourth": {"trace": (179, BLUE), "strong": (231, BLACK)},
    "well": {"quiet": (187, BLACK)},
    "ally": {"trace": (74, CYAN), "quiet": (152, WHITE), "bad": (217, MAGENTA)},
    "foe": {"trace": (131, WHITE), "quiet": (181, WHITE), "bad": (210, MAGENTA)},
}
_MARKED_GROUNDS: dict[str | None, dict[Ground, _Colour]] = {
    "highlight": {"face": (230, WHITE), "plate": (94, MAGENTA)},
    "chosen": {"face": (159, CYAN), "back": (31, CYAN), "page": (24, BLUE), "felt": (24, BLUE)},
    "target": {"face": (194, WHITE), "page": (236, BLACK), "felt": (29, GREEN)},
    "dim": {"face": (248, WHITE), "back": (239, BLACK), "ally": (236, BLACK), "foe": (236, BLACK)},
}
_MARKED_GROUNDS["chosen"] |= {"ally": (31, CYAN), "foe": (124, MAGENTA)}
_MARKED_GROUNDS["target"] |= dict.fromkeys(("ally", "foe", "well", "plate"), (54, MAGENTA))
_CURSOR_INK, _CURSOR_GROUND = (16, BLACK), (222, YELLOW)


class Look(NamedTuple):
    """A style's colours and attributes. A colour of None is the terminal's own."""

    ink: int | None = None
    ground: int | None = None
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False


def look(style: Style, palette: Palette | None, four_colours: bool = False) -> Look:
    ink, ground, mark = style.ink, style.ground or "page", style.mark
    on_card = ground in ("face", "back", "place", *OWNER_GROUNDS)
    bold = (style.bold or mark in ("highlight", "chosen")) and mark != "dim"
    on_figure = ground in ("ally", "foe", "well", "plate")
    underline = (
        mark in ("target", "chosen") and not on_card and not (on_figure and palette is not None)
    )
    if palette is None:
        reverse = mark == "cursor" or ground == "active"
        return Look(None, None, bold, mark == "dim" or ink == "quiet", underline, reverse)
    back = _MARKED_GROUNDS.get(mark, {}).get(ground, _GROUNDS[ground])
    if mark == "cursor":
        back = _CURSOR_GROUND
    if ink == "edge":
        return Look(back[palette], back[palette])
    if mark == "dim" and not on_card:
        ink = "quiet"
    fore = _INKS_ON.get(ground, {}).get(ink, _INKS[ink])
    if style.tint:
        fore = _GROUNDS[style.tint]
    if four_colours:
        fore = _FOUR_COLOURS.get(ink, fore)
    if mark == "cursor" and ground != "face":
        fore = _CURSOR_INK
    # Among 8 colours, bold black is grey.
    return Look(fore[palette], back[palette], bold and fore[palette] != BLACK, underline=underline)


_OUTPUT = 1
_PAST_16_BITS = re.compile("[\U00010000-\U0010ffff]")
_MOST_PAIRS = 256  # As many as fit in an attribute.


class Window:
    """Takes over the terminal within a `with` block, and gives it back as it was."""

    def __init__(self, ascii_only: bool, four_colours: bool) -> None:
        self._screen = curses.initscr()
        # The Windows console takes Unicode, whatever its code page.
        has_unicode = _WINDOWS or self._screen.encoding.lower().replace("-", "") == "utf8"
        self._ascii = ascii_only or not has_unicode
        self._four_colours = four_colours
        self._palette = _choose_palette()
        self._attributes: dict[Style, int] = {}
        self._pairs: dict[tuple[int, int], int] = {}
        self._rows: dict[int, list[Span]] = {}

    def __enter__(self) -> Self:
        curses.noecho()
        curses.raw()
        curses.typeahead(-1)
        _set_reporting(REPORTING_ON)
        return self

    def __exit__(self, *_: object) -> None:
        _set_reporting(REPORTING_OFF)
        # A terminal that has hung up takes nothing more.
        with suppress(curses.error):
            curses.endwin()

    def keyboard(self, on_resize: Callable[[], None]) -> Keyboard:
        if _WINDOWS:
            return WindowsKeyboard(self._screen, on_resize)
        return UnixKeyboard(self._screen.encoding)

    def suspend(self) -> None:
        """Stops the process as Ctrl-Z would, which a raw terminal leaves to us."""
        if sys.platform != "win32":
            self.__exit__()
            os.killpg(os.getpgrp(), signal.SIGTSTP)
            self._screen.refresh()
            self.__enter__()

    def start_afresh(self) -> tuple[int, int]:
        """Forgets what is on the screen, and gives its columns and rows."""
        with suppress(OSError, curses.error):
            # On Windows zeros adopt the console's size, and any other would change it.
            columns, rows = (0, 0) if _WINDOWS else os.get_terminal_size(_OUTPUT)
            curses.resize_term(rows, columns)
        self._rows.clear()
        self._screen.clear()
        rows, columns = self._screen.getmaxyx()
        return columns, rows

    def show(self, drawing: Drawing) -> None:
        for y in range(drawing.canvas.area.height):
            runs = drawing.canvas.runs(y, plain=self._ascii or self._palette is None)
            if runs != self._rows.get(y):
                self._rows[y] = runs
                self._write_row(y, runs)
        with suppress(curses.error):  # Not every terminal can hide its caret.
            curses.curs_set(int(drawing.caret is not None))
        if drawing.caret:
            self._screen.move(drawing.caret[1], drawing.caret[0])
        self._screen.refresh()

    def ring(self) -> None:
        curses.beep()

    def _write_row(self, y: int, runs: list[Span]) -> None:
        x = 0
        for text, style in runs:
            if style not in self._attributes:
                self._attributes[style] = self._attribute(style)
            # The last cell is written, but raises as the caret cannot pass it.
            with suppress(curses.error):
                self._screen.addstr(y, x, self._showable(text), self._attributes[style])
            x += width(text)

    def _showable(self, text: str) -> str:
        if self._ascii:
            return to_ascii(text)
        # A cell of the Windows console holds 16 bits, which most emoji exceed.
        return _PAST_16_BITS.sub(lambda found: to_ascii(found[0]), text) if _WINDOWS else text

    def _attribute(self, style: Style) -> int:
        ink, ground, *wanted = look(style, self._palette, self._four_colours)
        flags = (curses.A_BOLD, curses.A_DIM, curses.A_UNDERLINE, curses.A_REVERSE)
        attribute = sum(flag for flag, on in zip(flags, wanted, strict=True) if on)
        if ink is None or ground is None:
            return attribute
        pair = len(self._pairs) + 1
        if (ink, ground) not in self._pairs and pair < min(curses.COLOR_PAIRS, _MOST_PAIRS):
            curses.init_pair(pair, ink, ground)
            self._pairs[ink, ground] = pair
        return attribute | curses.color_pair(self._pairs.get((ink, ground), 0))


def _choose_palette() -> Palette | None:
    if os.environ.get("NO_COLOR") or not curses.has_colors():
        return None
    curses.start_color()
    # With more than 256, the numbers mean red, green and blue, save for the first eight.
    # On Windows every console claims as many, so only Windows Terminal is believed.
    rich = "WT_SESSION" in os.environ if _WINDOWS else curses.COLORS == 256
    if rich and curses.COLORS >= 256:
        return Palette.RICH
    return Palette.BASIC if curses.COLORS >= 8 else None


def _set_reporting(sequence: str) -> None:
    if not _WINDOWS:
        with suppress(OSError):
            os.write(_OUTPUT, sequence.encode())


_RESIZED = getattr(signal, "SIGWINCH", None)
_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGWINCH", "SIGTERM", "SIGHUP", "SIGINT", "SIGBREAK")
    if hasattr(signal, name)
]


async def run_screen(
    session: SceneSource, *, ascii_only: bool, four_colours: bool, motion: bool
) -> None:
    # Signals first, or curses would put in handlers of its own.
    with (
        trio.open_signal_receiver(*_SIGNALS) as signals,
        Window(ascii_only, four_colours) as window,
    ):
        try:
            async with trio.open_nursery() as nursery:
                loop = _Loop(session, window, motion, nursery.cancel_scope)
                nursery.start_soon(loop.receive)
                nursery.start_soon(loop.read_keys)
                nursery.start_soon(loop.take_signals, signals)
                nursery.start_soon(loop.keep_drawing)
        except ExceptionGroup as group:
            # Callers expect the reason that the visit ended, and not a group of one.
            error = group.exceptions[0]
            raise error from error.__cause__


class _Loop:
    """The tasks that tie the session, keys, signals and clocks to the window."""

    def __init__(
        self, session: SceneSource, window: Window, motion: bool, scope: trio.CancelScope
    ) -> None:
        self._session = session
        self._window = window
        self._quit = scope.cancel
        self._view = View(*window.start_afresh(), motion)
        self._inputs = Inputs(self._view, trio.current_time)
        self._keyboard = window.keyboard(self._redraw)
        self._countdown = Countdown()
        self._changed = trio.Event()

    async def receive(self) -> None:
        while True:
            news = await self._session.receive()
            if isinstance(news, Scene):
                # What has been typed so far was meant for the scene that is still shown.
                with suppress(EOFError):
                    self._handle(self._keyboard.waiting())
                self._inputs.show(news)
                self._countdown.follow(news)
            elif isinstance(news, Unsent):
                self._inputs.give_back(news)
            elif isinstance(news, Saved):
                self._view.tell(news.text)
            else:
                self._view.notice = news.text
            self._changed.set()

    async def read_keys(self) -> None:
        with suppress(EOFError):
            while True:
                self._handle(await self._keyboard.next_events())
        self._quit()

    async def take_signals(self, signals: AsyncIterator[int]) -> None:
        async for number in signals:
            if number == _RESIZED:
                self._redraw()
            else:
                self._quit()

    async def keep_drawing(self) -> None:
        view = self._view
        while True:
            self._changed = trio.Event()
            drawn_at = trio.current_time()
            view.timers = self._countdown.read()
            self._window.show(draw(view))
            if view.bell_is_due() | self._countdown.warning_is_due():
                self._window.ring()
            if view.motions:
                await trio.sleep_until(drawn_at + PACE.frame)
                view.motions.advance(trio.current_time() - drawn_at)
            else:
                with trio.move_on_after(self._countdown.until_next_tick()):
                    await self._changed.wait()

    def _handle(self, events: list[Event]) -> None:
        for event in events:
            match self._inputs.handle(event):
                case Send(widget, stamp, text):
                    self._session.pick(widget, stamp, text)
                case "quit":
                    self._quit()
                    return
                case "suspend":
                    self._window.suspend()
                    self._redraw()
                case "redraw":
                    self._redraw()
            self._changed.set()

    def _redraw(self) -> None:
        self._view.resize(*self._window.start_afresh())
        self._changed.set()
