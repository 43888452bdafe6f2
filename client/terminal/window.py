"""The terminal itself: all that touches curses."""

import curses
import os
import signal
from contextlib import suppress
from typing import Self

from cardd.client.terminal.drawing import Drawing
from cardd.client.terminal.keys import REPORTING_OFF, REPORTING_ON
from cardd.client.terminal.palette import Palette, look
from cardd.protocol.cells.canvas import Span, Style
from cardd.protocol.cells.glyphs import to_ascii
from cardd.protocol.text import width

_OUTPUT = 1
_MOST_PAIRS = 256  # As many as fit in an attribute.


class Window:
    """Takes over the terminal within a `with` block, and gives it back as it was."""

    def __init__(self, ascii_only: bool, four_colours: bool) -> None:
        self._screen = curses.initscr()
        self.encoding = self._screen.encoding
        self._ascii = ascii_only or self.encoding.lower().replace("-", "") != "utf8"
        self._four_colours = four_colours
        self._palette = _choose_palette()
        self._attributes: dict[Style, int] = {}
        self._pairs: dict[tuple[int, int], int] = {}
        self._rows: dict[int, list[Span]] = {}

    def __enter__(self) -> Self:
        curses.noecho()
        curses.raw()
        curses.typeahead(-1)
        _write(REPORTING_ON)
        return self

    def __exit__(self, *_: object) -> None:
        _write(REPORTING_OFF)
        # A terminal that has hung up takes nothing more.
        with suppress(curses.error):
            curses.endwin()

    def suspend(self) -> None:
        """Ctrl-Z, which a raw terminal leaves to us."""
        self.__exit__()
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        self._screen.refresh()
        self.__enter__()

    def start_afresh(self) -> tuple[int, int]:
        """Forgets what is on the screen, and gives its columns and rows."""
        with suppress(OSError, curses.error):
            columns, rows = os.get_terminal_size(_OUTPUT)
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
                shown = to_ascii(text) if self._ascii else text
                self._screen.addstr(y, x, shown, self._attributes[style])
            x += width(text)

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
    if curses.COLORS == 256:
        return Palette.RICH
    return Palette.BASIC if curses.COLORS >= 8 else None


def _write(sequence: str) -> None:
    with suppress(OSError):
        os.write(_OUTPUT, sequence.encode())
