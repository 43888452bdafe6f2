"""Standard input and output as lines of text, whatever is at the other end."""

import os
import sys
import unicodedata
from contextlib import suppress

import trio

from cardd.client.errors import ClientError, OutputClosedError
from cardd.protocol.frames import MAX_CLIENT_FRAME
from cardd.protocol.text import clean

_READ_BYTES = 16 * 1024
_IN_ASCII = str.maketrans(
    {"…": "...", "–": "-", "—": "-", "−": "-", "·": "-", "•": "*", "×": "x", "→": "->", "½": "1/2"}
    | {"‘": "'", "’": "'", "“": '"', "”": '"', "♣": "c", "♦": "d", "♥": "h", "♠": "s"}
    | {"»": ">"}
)


class Console:
    """Reads and prints lines, respelling what the output's encoding lacks."""

    def __init__(self, *, ascii_only: bool = False) -> None:
        self.interactive = sys.stdin is not None and _is_terminal()
        self._encoding = "ascii" if ascii_only or not sys.stdout else sys.stdout.encoding
        self._unread = b""
        self._ended = sys.stdin is None
        self._hidden = False

    def say(self, *lines: str) -> None:
        self._write("".join(clean(line).rstrip() + "\n" for line in lines))

    def hide_typing(self, hidden: bool) -> None:
        """Switches the terminal's echo off or on. Whoever hides typing must show it again."""
        if self.interactive and hidden != self._hidden:
            self._hidden = hidden
            _set_echo(not hidden)

    async def ask(self, question: str) -> str | None:
        self._write(question + (" " if self.interactive else "\n"))
        return await self.read_line()

    async def read_line(self) -> str | None:
        """The next line, cleaned and stripped, or None at the end of the input."""
        while b"\n" not in self._unread and not self._ended:
            if self.interactive:
                await _until_typing_begins()
            data = await trio.to_thread.run_sync(_read_input, abandon_on_cancel=True)
            self._ended = not data
            # What is kept of an endless line is still too long to send, and is refused as such.
            self._unread = self._unread[: MAX_CLIENT_FRAME + 1] + data
        if not self._unread:
            return None
        line, _, self._unread = self._unread.partition(b"\n")
        return clean(line.decode(sys.stdin.encoding, "replace")).strip()

    def _write(self, text: str) -> None:
        if sys.stdout is None:
            raise OutputClosedError
        try:
            sys.stdout.write(_spelled_in(self._encoding, text))
            sys.stdout.flush()
        except OSError as error:
            # Or Python would try the same bytes again on its way out, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                raise OutputClosedError from None
            raise ClientError(f"Cannot write the output: {error.strerror}.") from None


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _ENABLE_ECHO_INPUT = 4
    _POLL_SECONDS = 0.02

    def _handle() -> wintypes.HANDLE:
        return wintypes.HANDLE(msvcrt.get_osfhandle(sys.stdin.fileno()))

    def _console_mode() -> int | None:
        mode = wintypes.DWORD()
        found = ctypes.windll.kernel32.GetConsoleMode(_handle(), ctypes.byref(mode))
        return mode.value if found else None

    def _is_terminal() -> bool:
        # `isatty` would also say so of NUL.
        return _console_mode() is not None

    def _set_echo(on: bool) -> None:
        mode = (_console_mode() or 0) & ~_ENABLE_ECHO_INPUT
        ctypes.windll.kernel32.SetConsoleMode(_handle(), mode | on * _ENABLE_ECHO_INPUT)

    async def _until_typing_begins() -> None:
        """A read keeps the echo that it began with, so it must not begin before the first key."""
        while not msvcrt.kbhit():
            await trio.sleep(_POLL_SECONDS)

else:
    import termios

    def _is_terminal() -> bool:
        return sys.stdin.isatty()

    def _set_echo(on: bool) -> None:
        with suppress(termios.error):
            modes = termios.tcgetattr(sys.stdin)
            local = modes[3] & ~(termios.ECHO | termios.ECHONL)
            modes[3] = local | (termios.ECHO if on else termios.ECHONL)
            termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)

    async def _until_typing_begins() -> None:
        """A terminal's echo can be switched during a read, so there is nothing to wait for."""


def _read_input() -> bytes:
    """Reads past `sys.stdin`, whose lock a waiting thread would hold when Python exits."""
    try:
        # Unlike `os.read`, this gives UTF-8 from the Windows console, and not its code page.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw:
            return raw.read(_READ_BYTES) or b""
    except OSError:
        return b""


def _spelled_in(encoding: str, text: str) -> str:
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        letters = unicodedata.normalize("NFKD", text.translate(_IN_ASCII))
        unaccented = "".join(char for char in letters if not unicodedata.combining(char))
        return unaccented.encode(encoding, "replace").decode(encoding)
    return text
