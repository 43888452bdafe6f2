"""Where keys, clicks and pastes come from: a Unix terminal's bytes, or the Windows console."""

import codecs
import curses
import math
import os
import select
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import trio

from cardd.client.terminal.keys import Click, Event, KeyReader, Paste, Wheel, key_named

_INPUT = 0
_ESCAPE_SECONDS = 0.025


class Keyboard(Protocol):
    """A source of events. Both methods raise `EOFError` once the terminal is gone."""

    def waiting(self) -> list[Event]:
        """The events that have already come."""

    async def next_events(self) -> list[Event]:
        """Waits a while for events, and may give none."""


class UnixKeyboard:
    """Reads standard input itself, past curses."""

    def __init__(self, encoding: str) -> None:
        self._reader = KeyReader()
        self._decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")

    def waiting(self) -> list[Event]:
        if not select.select([_INPUT], [], [], 0)[0]:
            return []
        with suppress(OSError):
            if data := os.read(_INPUT, 65536):
                return self._reader.feed(self._decoder.decode(data))
        raise EOFError

    async def next_events(self) -> list[Event]:
        with trio.move_on_after(_ESCAPE_SECONDS if self._reader.unsure else math.inf):
            await trio.lowlevel.wait_readable(_INPUT)
            return self.waiting()
        return self._reader.time_out()


_POLL_SECONDS = 0.015
# The console does not mark a paste, but nobody types so many different letters between two polls.
_LETTERS_IN_A_PASTE = 3
# By PDCurses's names. Some terminals send their arrows as the keypad's.
_SPECIAL_KEYS = {
    "KEY_UP": "up",
    "KEY_DOWN": "down",
    "KEY_LEFT": "left",
    "KEY_RIGHT": "right",
    "KEY_A2": "up",
    "KEY_C2": "down",
    "KEY_B1": "left",
    "KEY_B3": "right",
    "KEY_HOME": "home",
    "KEY_END": "end",
    "KEY_PPAGE": "pageup",
    "KEY_NPAGE": "pagedown",
    "KEY_A1": "home",
    "KEY_C1": "end",
    "KEY_A3": "pageup",
    "KEY_C3": "pagedown",
    "KEY_DC": "delete",
    "KEY_BTAB": "backtab",
    "PADENTER": "enter",
    "PADSLASH": "/",
    "PADSTAR": "*",
    "PADPLUS": "+",
    "PADMINUS": "-",
}


class WindowsKeyboard:
    """Polls curses, since the console cannot be waited for and sends no signal when resized."""

    def __init__(self, screen: "curses.window", on_resize: Callable[[], None]) -> None:
        self._screen, self._on_resize = screen, on_resize
        self._pasting = False
        screen.keypad(True)
        screen.nodelay(True)
        curses.mousemask(curses.BUTTON1_PRESSED | curses.BUTTON4_PRESSED | curses.BUTTON5_PRESSED)
        curses.mouseinterval(0)

    def waiting(self) -> list[Event]:
        events: list[Event] = []
        text = ""
        while (key := self._next_key()) is not None:
            if isinstance(key, str):
                text += key
                events.append(key_named(key))
            elif event := self._special(key):
                events.append(event)
        # A long paste takes several polls.
        self._pasting = len(set(text)) >= _LETTERS_IN_A_PASTE or (self._pasting and bool(text))
        return [Paste(text)] if self._pasting else events

    async def next_events(self) -> list[Event]:
        await trio.sleep(_POLL_SECONDS)
        return self.waiting()

    def _next_key(self) -> str | int | None:
        try:
            key = self._screen.get_wch()
            if isinstance(key, str) and "\ud800" <= key <= "\udfff":
                # The first half of an emoji, in UTF-16.
                halves = f"{key}{self._screen.get_wch()}".encode("utf-16", "surrogatepass")
                return halves.decode("utf-16", "replace")[0]
        except curses.error:
            return None
        return key

    def _special(self, key: int) -> Event | None:
        if key == curses.KEY_RESIZE:
            self._on_resize()
        elif key == curses.KEY_MOUSE:
            with suppress(curses.error):
                _, x, y, _, buttons = curses.getmouse()
                if buttons & (curses.BUTTON4_PRESSED | curses.BUTTON5_PRESSED):
                    return Wheel(x, y, 1 if buttons & curses.BUTTON5_PRESSED else -1)
                return Click(x, y) if buttons & curses.BUTTON1_PRESSED else None
        return _SPECIAL_KEYS.get(curses.keyname(key).decode())
