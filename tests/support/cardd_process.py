"""A real `cardd` on loopback, as a child process."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(sys.executable).parent


class CarddProcess:
    """A server process. `stop()` and `start()` restart it on the same port and data.

    `launcher` is a command that ends by executing its arguments. `banner` is what was printed, once
    it has stopped.
    """

    host = "127.0.0.1"

    def __init__(self, folder, *flags, launcher=()):
        self.data = folder / "cardd-data"
        self.log = folder / "cardd.log"
        self.flags = flags
        self.launcher = launcher
        self.banner = ""
        self.port = 0
        self.process = None

    @property
    def address(self):
        return f"{self.host}:{self.port}"

    def start(self):
        command = [*self.launcher, SCRIPTS / "cardd", "--host", self.host, "--port", str(self.port)]
        command += ["--data", self.data, "--bot-pause", "0", *self.flags]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        first_line = self.process.stdout.readline()
        assert first_line.startswith(f"cardd listening on {self.host}:"), self.log.read_text()
        self.port = int(first_line.rsplit(":", 1)[1])
        return self

    def stop(self, kill=False):
        """Ends it by SIGTERM, or by SIGKILL, and gives its exit status."""
        self.process.kill() if kill else self.process.terminate()
        self.process.wait(timeout=30)
        with self.process.stdout as rest:
            self.banner = rest.read()
        return self.process.returncode

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()
