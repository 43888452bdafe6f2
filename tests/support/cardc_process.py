"""The real `cardc`, on pipes."""

import os
import subprocess
import threading

import pytest

from support.cardd_process import SCRIPTS

_PATIENCE = 60


def first_is_quick(cases):
    """Parameters that each start a command, with all but the first marked `slow`."""
    rows = [case if isinstance(case, tuple) else (case,) for case in cases]
    return [cases[0], *(pytest.param(*row, marks=pytest.mark.slow) for row in rows[1:])]


def cardc(*arguments, typed=b"", **variables):
    """Runs it to its end on the given input."""
    done = subprocess.run(
        [SCRIPTS / "cardc", *map(str, arguments)],
        input=typed if isinstance(typed, bytes) else typed.encode(),
        capture_output=True,
        env=os.environ | variables,
        timeout=_PATIENCE,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


class CardcProcess(subprocess.Popen):
    """One that a test talks with. It is killed at the end of the `with`, or if it hangs."""

    def __init__(self, *arguments, **settings):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [SCRIPTS / "cardc", *map(str, arguments)]
        super().__init__(command, encoding="utf-8", **pipes | settings)
        self.heard = []
        self._watchdog = threading.Timer(_PATIENCE, self.kill)
        self._watchdog.start()

    def type(self, *lines):
        self.stdin.write("".join(line + "\n" for line in lines))
        self.stdin.flush()

    def read_until(self, *texts):
        """The next line that holds one of the texts."""
        for line in self.stdout:
            self.heard.append(line.rstrip("\n"))
            if any(text in line for text in texts):
                return self.heard[-1]
        raise AssertionError(f"no {texts} in:\n" + "\n".join(self.heard) + self.stderr.read())

    def __exit__(self, *details):
        self._watchdog.cancel()
        self.kill()
        super().__exit__(*details)
