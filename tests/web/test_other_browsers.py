"""A short game in WebKit and in Firefox, which are driven by WebDriver."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

import pytest

from support.browser import LOOK, Target, seeding_script
from support.needs import need

PATIENCE = 120
NO_LOOKUPS = {"network.dns.disabled": True}
# The programs that each needs, its driver's command, and what the driver is asked for.
ENGINES = {
    "webkit": (["WebKitWebDriver", "xvfb-run"], ["xvfb-run", "-a", "WebKitWebDriver"], {}),
    "firefox": (
        ["geckodriver", "firefox-esr"],
        ["geckodriver"],
        {
            "moz:firefoxOptions": {
                "binary": shutil.which("firefox-esr"),
                "args": ["-headless"],
                "prefs": NO_LOOKUPS,
            }
        },
    ),
}
COLOURS = """const {data} = table.getContext("2d").getImageData(0, 0, table.width, table.height);
return new Set(new Uint32Array(data.buffer)).size"""


def eventually(read):
    deadline = time.monotonic() + PATIENCE
    while not (found := read()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Session:
    """A window of a browser whose driver listens on that port."""

    def __init__(self, port, capabilities):
        self.port, self.path = port, ""
        eventually(self._is_up)
        made = self.send("/session", capabilities={"alwaysMatch": capabilities})
        self.path = f"/session/{made['sessionId']}"

    def _is_up(self):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def send(self, path, method="POST", **body):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as http:
            sent = json.dumps(body) if method == "POST" else None
            http.request(method, self.path + path, sent, {"Content-Type": "application/json"})
            answer = http.getresponse()
            value = json.load(answer)["value"]
        assert answer.status == 200, value
        return value

    def run(self, script):
        return self.send("/execute/sync", script=script, args=[])

    def look(self):
        states, targets = self.run(f"return ({LOOK})()")
        return states, {target[0]: Target(*target) for target in targets}

    def click(self, target):
        x, y = map(round, target.middle)
        steps = [{"type": "pointerMove", "x": x, "y": y}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.send("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def close(self):
        self.send("", "DELETE")


@contextmanager
def driver(command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*command, f"--port={port}"], start_new_session=True) as process:
        try:
            yield port
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@pytest.fixture(params=ENGINES)
def browser(request):
    programs, command, capabilities = ENGINES[request.param]
    for program in programs:
        need(shutil.which(program), f"{program} is not installed")
    with driver(command) as port, closing(Session(port, capabilities)) as session:
        yield session


@pytest.mark.timeout(4 * PATIENCE)
def test_a_game_is_played_against_a_bot(cardd, browser):
    browser.send("/url", url=f"http://{cardd.address}/")
    eventually(lambda: browser.run("return !login.hidden"))
    browser.run(seeding_script())
    browser.run("""window.errors = [];
        addEventListener("error", (event) => errors.push(event.message));
        document.getElementById("name").value = "Ana";
        enter.click();""")
    clicked, colours = [], 0

    def play():
        """Makes one click, which the page ignores if it comes too soon. True at the game's end."""
        nonlocal colours
        states, targets = browser.look()
        if states["moving"] == "true":
            browser.click(Target("the table's edge", True, 2, 200, 0, 0))
        elif states["turn"] == "true":
            colours = colours or browser.run(COLOURS)
            moves = [each for each in targets.values() if each.is_a_move and each.id != "back"]
            clicked.append(moves[-1].id)
            browser.click(moves[-1])
        elif widget := next(filter(targets.get, ("new/triad", "submit", "room:fill")), None):
            browser.run(f"""document.querySelector('[data-widget="{widget}"]')?.click()""")
        return states["over"] == "true" and states["moving"] == "false"

    eventually(play)
    assert "Final standings" in browser.run("return log.textContent")
    assert len(set(clicked)) > 4 and colours > 100
    assert browser.run("return errors") == []
