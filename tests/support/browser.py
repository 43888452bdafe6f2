"""The real page in a real Chromium that acts as a phone, and a scripted server for it."""

import secrets
import shutil
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import msgpack
import msgspec
from playwright.sync_api import expect, sync_playwright

from cardd.server.net.site import Site
from support.needs import need

# A real phone, less its browser's bars.
WIDTH, HEIGHT = 390, 664
# Browsers trust 127.0.0.1 as they do HTTPS. Under a name, the page is as it is on a LAN.
LAN_NAME = "cardd.test"
_PATIENCE_MS = 40_000
# The shell is the same engine, and builds no window of a browser around each page.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser"
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--no-proxy-server",
    "--disable-gpu",
    f"--host-resolver-rules=MAP {LAN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) => {
    console.error(`CSP: ${event.violatedDirective} refused ${event.blockedURI}`);
})"""
# The page ignores input that follows a change at once. So its clock jumps before each input.
_TAKE_A_SECOND = """for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => {
    const now = performance.now.bind(performance);
    if (!window.hasty) performance.now = () => now() + 1000;
}, true)"""
# The page's entropy goes into every deal. The window's name keeps the generator through a reload.
_SEEDED = """crypto.getRandomValues = (bytes) => {
    const next = () => (window.name = (Number(window.name || SEED) * 48271) % 2147483647);
    bytes.set(bytes.map(() => next() >> 8));
    return bytes;
};"""
LOOK = """() => [{...document.body.dataset}, [...document.querySelectorAll("[data-widget]")].map(
    (target) => {
        const {x, y, width, height} = target.getBoundingClientRect();
        return [target.dataset.widget, "futile" in target.dataset, x, y, width, height];
    },
)]"""


@contextmanager
def chromium():
    """A browser. While it is open Playwright's event loop is running, and trio must not be used."""
    found = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    need(found, "Chromium is not installed")
    expect.set_options(timeout=_PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=found, args=_FLAGS) as browser,
    ):
        yield browser


def seeding_script():
    """A script after which the page's tokens and entropy follow from the test's seed."""
    return _SEEDED.replace("SEED", str(1 + secrets.randbits(30)))


def lan_url(server, scheme="http"):
    return f"{scheme}://{LAN_NAME}:{server.port}/"


class Target(NamedTuple):
    """A widget that can be picked, and where it is in the window."""

    id: str
    futile: bool
    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self):
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def is_a_move(self):
        return not self.futile and not self.id.startswith("room:")


class Phone:
    """One tab with its own storage. It notes its `errors`, `requests` and `picks`."""

    def __init__(self, browser, motions=False, desktop=False, density=1):
        self.context = browser.new_context(
            viewport={"width": 1280, "height": 720}
            if desktop
            else {"width": WIDTH, "height": HEIGHT},
            device_scale_factor=density,
            is_mobile=not desktop,
            has_touch=not desktop,
            reduced_motion="no-preference" if motions else "reduce",
            ignore_https_errors=True,
        )
        self.context.set_default_timeout(_PATIENCE_MS)
        self.errors, self.requests, self.picks = [], [], []
        self.page = self.context.new_page()
        self.page.add_init_script(_REPORT_VIOLATIONS)
        self.page.add_init_script(_TAKE_A_SECOND)
        self.page.add_init_script(seeding_script())
        self.page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", self._note_socket)

    def _note_socket(self, socket):
        self.requests.append(socket.url)
        socket.on("framesent", self._note_frame)

    def _note_frame(self, frame):
        if (message := msgpack.unpackb(frame))["type"] == "pick":
            self.picks.append(message["widget"])

    def stop_the_clock(self):
        """From now on, the page's time passes only by `after`."""
        self.page.clock.pause_at(self.page.evaluate("Date.now() / 1000") + 3600)
        self.page.evaluate("window.hasty = true")

    def after(self, milliseconds):
        self.page.clock.run_for(milliseconds)
        return self

    def foreign_requests(self):
        home = urlsplit(self.page.url).netloc
        return [url for url in self.requests if urlsplit(url).netloc != home]

    def enter(self, url, name):
        self.page.goto(url)
        self.page.fill("#name", name)
        with self.next_scene():
            self.page.click("#enter")

    def state(self, name):
        return self.page.evaluate("(name) => document.body.dataset[name]", name)

    def wait(self, **states):
        """Waits until the body has these `data-` attributes."""
        self._wait_for("body" + "".join(f'[data-{k}="{v}"]' for k, v in states.items()))

    def _wait_for(self, selector):
        self.page.locator(selector).wait_for(state="attached")

    @contextmanager
    def next_scene(self, after=None):
        after = after or self.state("scenes")
        yield
        self._wait_for(f'body:not([data-scenes="{after}"])')

    def look(self):
        """The body's `data-` attributes and the targets, at one instant."""
        states, targets = self.page.evaluate(LOOK)
        return states, [Target(*target) for target in targets]

    def target(self, widget):
        return next(target for target in self.look()[1] if target.id == widget)

    def moves(self):
        return [target for target in self.look()[1] if target.is_a_move]

    def touch(self, target):
        self.page.touchscreen.tap(*target.middle)

    def control(self, widget):
        return self.page.locator(f'[data-widget="{widget}"]')

    def press(self, widget):
        """Taps a button that is not on the canvas, and waits for the answer."""
        with self.next_scene():
            self.control(widget).tap()

    def turn_sideways(self):
        self.page.set_viewport_size({"width": 844, "height": 390})

    def fill(self, widget, value):
        if self.page.locator(f'details:not([open]) [data-widget="{widget}"]').count():
            self.page.tap("summary")
        with self.next_scene():
            if self.control(widget).evaluate("(control) => control.matches('select')"):
                self.control(widget).select_option(str(value))
            else:
                self.control(widget).tap()
                self.page.fill("#entry", str(value))
                self.page.tap("#send")

    def new_table(self, game, fields):
        """Makes a table from the lobby, through the form."""
        self.press(f"new/{game}")
        for widget, value in fields.items():
            self.fill(widget, value)
        self.press("submit")
        self._wait_for('body[data-page^="table/"]')

    def skip_motions(self):
        """Taps the table's edge. Near a corner, the browser would give the tap to the log."""
        table = self.page.locator("main").bounding_box()
        self.page.touchscreen.tap(table["x"] + 1, table["y"] + table["height"] / 2)

    def decisions(self):
        """Yields the targets whenever a move is due, until the game ends. Touch one each time."""
        while True:
            states, targets = self.look()
            if states["moving"] == "true":
                self.skip_motions()
            elif states["over"] == "true":
                return
            else:
                with self.next_scene(after=states["scenes"]):
                    if states["turn"] == "true":
                        yield targets


class ScriptedServer:
    """Serves the real page to a phone whose clock is stopped, and sends the scenes that it is told.

    It notes the pages that are `opened` and the `picks`, and answers a pick only when told to.
    """

    URL = f"http://{LAN_NAME}/"

    def __init__(self, phone, scene):
        self.phone, self.scene = phone, scene
        self.opened, self.picks = [], []
        site = Site(self.URL)
        headers = dict(site.headers(LAN_NAME))
        phone.page.route(self.URL, lambda route: route.fulfill(body=site.page, headers=headers))
        phone.page.route_web_socket("**/ws", self._accept)
        phone.page.clock.pause_at(0)
        phone.enter(self.URL, "Ana")
        phone.page.evaluate("window.hasty = true")
        phone.after(1000)

    def show(self, scene):
        self.scene = scene
        with self.phone.next_scene():
            self._send(scene)

    def answer(self, scene, refusal=None):
        """Answers the latest pick: first the scene, as the protocol says."""
        self.picked()
        self.show(scene)
        outcome = {"type": "error", "code": "stale", "message": refusal} if refusal else {}
        self._send({"type": "ok", "id": self.picks[-1]["id"]} | outcome)
        self.picked()

    def picked(self):
        """The widgets of all picks so far. A ping makes sure that none is still on its way."""
        self._pong = False
        self._send({"type": "ping"})
        while not self._pong:
            self.phone.page.evaluate("0")
        return [pick["widget"] for pick in self.picks]

    def cut(self):
        """Ends the connection. The page tries again only once its time passes."""
        self._socket.close()
        expect(self.phone.page.locator("#connection")).to_contain_text("Reconnecting")

    def reconnect(self):
        with self.phone.next_scene():
            self.phone.after(400)

    def _accept(self, socket):
        self._socket = socket
        socket.on_message(self._receive)

    def _send(self, message):
        self._socket.send(msgpack.packb(msgspec.to_builtins(message)))

    def _receive(self, frame):
        match message := msgpack.unpackb(frame):
            case {"type": "hello", "id": id, "name": name, "token": token}:
                self._send({"type": "welcome", "id": id, "name": name, "token": token})
                self.token = token
            case {"type": "open", "id": id, "page": page}:
                self.opened.append(page)
                self._send({"type": "ok", "id": id})
                self._send(self.scene)
            case {"type": "pick"}:
                self.picks.append(message)
            case {"type": "ping"}:
                self._send({"type": "pong"})
            case {"type": "pong"}:
                self._pong = True
