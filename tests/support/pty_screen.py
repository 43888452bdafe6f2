"""A command on a pseudo-terminal, seen through a terminal emulator."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time

import psutil
import pyte

from cardd.client.session.slips import SLIP_SECONDS
from support.cardd_process import SCRIPTS

KEYS = {
    "enter": "\r",
    "tab": "\t",
    "backspace": "\x7f",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "pageup": "\x1b[5~",
    "pagedown": "\x1b[6~",
    "esc": "\x1b",
    "ctrl-c": "\x03",
    "ctrl-r": "\x12",
}
_CLICK = "\x1b[<0;"
_PATIENCE = 30
# A command that plays motions on a busy machine may never rest.
_LONGEST_DRAWING = 0.2
# Makes the pty the controlling terminal, so that the command hears of resizes and hang-ups.
_LOGIN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class _Screen(pyte.Screen):
    bells = 0

    def bell(self, *_):
        self.bells += 1

    def scroll_up(self, count=1):
        self._scroll(count, self.index, (self.margins or (0, self.lines - 1))[1])

    def scroll_down(self, count=1):
        self._scroll(count, self.reverse_index, (self.margins or (0, 0))[0])

    def _scroll(self, count, step, edge):
        y, self.cursor.y = self.cursor.y, edge
        for _ in range(count or 1):
            step()
        self.cursor.y = y


class _Stream(pyte.ByteStream):
    """With the two scrolling sequences that curses uses and pyte lacks."""

    csi = pyte.ByteStream.csi | {"S": "scroll_up", "T": "scroll_down"}
    events = pyte.ByteStream.events | {"scroll_up", "scroll_down"}


class PtyScreen:
    """`cardc` with these arguments. `output` is all that it has written."""

    def __init__(self, *arguments, columns=80, rows=24, env=None):
        self.screen = _Screen(columns, rows)
        self.output = b""
        self._last_key, self._drawn_at = "", 0.0
        self._stream = _Stream(self.screen)
        self._master, self._slave = os.openpty()
        self.resize(columns, rows)
        self.first_modes = self.modes()
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "LINES", "COLUMNS")
        }
        self.process = subprocess.Popen(
            [sys.executable, "-Sc", _LOGIN, SCRIPTS / "cardc", *arguments],
            stdin=self._slave,
            env=inherited | {"TERM": "tmux-256color", "LC_ALL": "C.UTF-8"} | (env or {}),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.wait_for_exit()
        finally:
            self.process.kill()
            self.process.wait()
            os.close(self._master)
            os.close(self._slave)

    @property
    def lines(self):
        return ["".join(cell.data for cell in self.cells(y)) for y in range(self.screen.lines)]

    @property
    def text(self):
        return "\n".join(self.lines)

    def cells(self, y):
        return [self.screen.buffer[y][x] for x in range(self.screen.columns)]

    def modes(self):
        return termios.tcgetattr(self._master)

    def read(self, seconds=0.0):
        """Takes in what comes within this time, to the end of that drawing. True if any did."""
        if not self._take_in(seconds):
            return False
        # Curses writes a drawing in many pieces, and may lose the processor between two of them.
        deadline = time.monotonic() + _LONGEST_DRAWING
        while True:
            drawing = time.monotonic() < deadline and self._is_running()
            if not self._take_in(0.005) and not drawing:
                return True

    def _take_in(self, seconds):
        if not select.select([self._master], [], [], seconds)[0]:
            return False
        data = os.read(self._master, 65536)
        self.output += data
        self._drawn_at = time.monotonic()
        self._stream.feed(data)
        return True

    def _is_running(self):
        return (
            self.process.poll() is None
            and psutil.Process(self.process.pid).status() == psutil.STATUS_RUNNING
        )

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline, f"Waited in vain. The screen:\n{self.text}"
            self.read(0.05)
        return found

    def wait_for(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.text))

    def wait_for_exit(self):
        self.wait_until(lambda: self.process.poll() is not None)
        self.read()
        return self.process.returncode

    def find(self, text):
        """The column and row where this text last stands, or None."""
        for y in reversed(range(self.screen.lines)):
            chars = [cell.data for cell in self.cells(y)]
            for x, char in enumerate(chars):
                if char and text.startswith(char) and "".join(chars[x:]).startswith(text):
                    return x, y
        return None

    def press(self, *keys):
        """Named keys, or text to type. It first waits where haste would be taken for a slip."""
        first = keys[0] if keys else ""
        if first == "enter" or first.startswith(_CLICK) or first == self._last_key not in KEYS:
            time.sleep(max(0, self._drawn_at + SLIP_SECONDS - time.monotonic()))
        self._last_key = keys[-1] if keys else ""
        os.write(self._master, "".join(KEYS.get(key, key) for key in keys).encode())

    def click(self, text):
        x, y = self.wait_until(lambda: self.find(text))
        self.press(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
