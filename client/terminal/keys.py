"""Turns what a terminal sends into keys, clicks and pastes.

curses knows only the sequences in its terminfo entry. It would hand over a paste, a modified arrow
or a click far to the right as Esc and some letters, and here letters are moves.
"""

import re
from typing import NamedTuple


class Click(NamedTuple):
    x: int
    y: int


class Wheel(NamedTuple):
    """A notch of the mouse wheel. `down` is 1 towards the person, and -1 away."""

    x: int
    y: int
    down: int


class Paste(NamedTuple):
    text: str


# A key is one character, or a name such as `enter`, `up` or `ctrl-c`.
Event = str | Click | Wheel | Paste

REPORTING_ON = "\x1b[?1000h\x1b[?1006h\x1b[?2004h"
REPORTING_OFF = "\x1b[?2004l\x1b[?1006l\x1b[?1000l"

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_MOUSE = re.compile(r"\x1b\[<(\d{1,5});(\d{1,5});(\d{1,5})M")
# A byte that is no text, as "surrogateescape" gives it. An old mouse sends those past column 95.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_OLD_MOUSE = re.compile(r"\x1b\[M(.)(.)(.)", re.DOTALL)
_SEQUENCE = re.compile(r"\x1b(?:\[\[.|\[([0-?]*)[ -/]*([@-~])|O[0-9;]*(.)|[ -~])")
_UNFINISHED = re.compile(r"\x1b(?:\[M.{0,2}|\[\[|\[[0-?]*[ -/]*|O[0-9;]*)?", re.DOTALL)
# No key sends these alone, so the rest is on its way, however slow the link.
_SURE_TO_GO_ON = re.compile(r"\x1b\[(?:200~.*|[0-?]+)", re.DOTALL)

_CONTROLS = {"\r": "enter", "\n": "enter", "\t": "tab", "\x7f": "backspace", "\b": "backspace"}
_CONTROLS |= {"\x1b": "esc"}
_BY_LETTER = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end"}
_BY_LETTER |= {"Z": "backtab", "M": "enter"}
_BY_NUMBER = {"1": "home", "7": "home", "4": "end", "8": "end", "3": "delete"}
_BY_NUMBER |= {"5": "pageup", "6": "pagedown"}
_MODIFIER_BITS = 0b11100
_LEFT_BUTTON, _WHEEL_UP, _WHEEL_DOWN = 0, 64, 65


class KeyReader:
    """Turns text from the terminal into events, however it is cut into pieces."""

    def __init__(self) -> None:
        self._unread = ""

    @property
    def unsure(self) -> bool:
        """Whether only time can tell Esc from the start of a sequence."""
        return bool(self._unread) and not _SURE_TO_GO_ON.fullmatch(self._unread)

    def feed(self, text: str) -> list[Event]:
        text, at = self._unread + text, 0
        events: list[Event] = []
        while at < len(text) and (found := _read(text, at)):
            event, at = found
            if event is not None:
                events.append(event)
        self._unread = text[at:]
        return events

    def time_out(self) -> list[Event]:
        unread, self._unread = self._unread, ""
        return ["esc"] if unread == "\x1b" else []


def key_named(char: str) -> str:
    """The key that sends this one character."""
    return _CONTROLS.get(char) or (f"ctrl-{chr(ord(char) + 96)}" if char < " " else char)


def _read(text: str, at: int) -> tuple[Event | None, int] | None:
    """The event at `at`, if it is one that we know, and where it ends. None until it is whole."""
    char = text[at]
    if char != "\x1b":
        if _STRAY_BYTE.match(char):
            return None, at + 1
        return key_named(char), at + 1 + text.startswith("\r\n", at)
    if text.startswith(_PASTE_START, at):
        end = text.find(_PASTE_END, at)
        pasted = Paste(_STRAY_BYTE.sub("", text[at + len(_PASTE_START) : end]))
        return None if end < 0 else (pasted, end + len(_PASTE_END))
    if _UNFINISHED.fullmatch(text, at):
        return None
    if match := _MOUSE.match(text, at):
        return _mouse(*map(int, match.groups())), match.end()
    if match := _OLD_MOUSE.match(text, at):
        return _mouse(*(ord(part) % 256 - 32 for part in match.groups())), match.end()
    if match := _SEQUENCE.match(text, at):
        numbers, final, keypad = match.groups()
        if final == "~":
            return _BY_NUMBER.get(numbers.partition(";")[0]), match.end()
        return _BY_LETTER.get(final or keypad), match.end()
    return "esc", at + 1


def _mouse(code: int, column: int, row: int) -> Click | Wheel | None:
    button = code & ~_MODIFIER_BITS
    if button in (_WHEEL_UP, _WHEEL_DOWN):
        return Wheel(column - 1, row - 1, 1 if button == _WHEEL_DOWN else -1)
    return Click(column - 1, row - 1) if button == _LEFT_BUTTON else None
