"""A real `cardd` on loopback, as a child process."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(sys.executable).parent


class CarddProcess:
    """`stop()` and `start()` again restart it on the same port and data."""

    host = "127.0.0.1"

    def __init__(self, folder, *flags):
        self.data = folder / "cardd-data"
        self.log = folder / "cardd.log"
        self.flags = flags
        self.port = 0
        self.process = None

    @property
    def address(self):
        return f"{self.host}:{self.port}"

    def start(self):
        command = [SCRIPTS / "cardd", "--host", self.host, "--port", str(self.port)]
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
        self.process.communicate(timeout=30)
        return self.process.returncode

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()
