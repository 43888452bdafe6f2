"""The time that the page takes to draw a frame in Chromium, on a CPU 4× as slow as this one.

Real games are played against bots at a phone's size. A frame's time is 4× the CPU time that the
trace gives its callback: Chromium's own throttle goes by the wall clock, and so by the machine's
load. It includes painting the whole table anew where a motion begins, and leaves out filling in the
pixels, which is a phone's GPU's work.
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import quantiles

import rich

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.browser import Phone, chromium, lan_url
from support.cardd_process import CarddProcess

SLOWDOWN, PAINTINGS = 4, 400
GAMES = {"holdem": {"table:seats": 9}, "backgammon": {}, "pikcards": {}, "memory": {}}
MARK_PAINTING = """const clear = CanvasRenderingContext2D.prototype.clearRect;
window.paintings = 0;
CanvasRenderingContext2D.prototype.clearRect = function (...rect) {
    paintings++;
    console.timeStamp("painting");
    clear.apply(this, rect);
};"""


def frame_times(trace: bytes) -> list[float]:
    """In milliseconds, of the frames that paint anything."""
    events = json.loads(trace)["traceEvents"]
    marks = [event["ts"] for event in events if event["name"] == "TimeStamp"]
    return [
        SLOWDOWN * event["tdur"] / 1000
        for event in events
        if event["name"] == "FireAnimationFrame"
        and "tdur" in event
        and any(0 <= mark - event["ts"] <= event["dur"] for mark in marks)
    ]


def play(phone: Phone) -> None:
    chance = random.Random(0)
    phone.press("room:fill")
    while phone.page.evaluate("paintings") < PAINTINGS:
        states, targets = phone.look()
        moves = {each.id: each for each in targets if each.is_a_move}
        for detour in "raise", "back", "undo":
            moves.pop(detour, None)
        if states["over"] == "true":
            break
        if moves and states["moving"] == "false":
            phone.touch(moves.get("confirm") or chance.choice(list(moves.values())))
        phone.page.wait_for_timeout(200)


def run() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        CarddProcess(Path(folder)) as server,
        chromium() as browser,
    ):
        for game in GAMES:
            phone = Phone(browser, motions=True)
            with phone.context:
                phone.page.add_init_script(MARK_PAINTING)
                phone.enter(lan_url(server), game)
                phone.new_table(game, {"table:bot_level": "easy", **GAMES[game]})
                browser.start_tracing(page=phone.page, categories=["devtools.timeline"])
                play(phone)
                times = frame_times(browser.stop_tracing())
            parts, quick = quantiles(times, n=20), sum(time < 8 for time in times) / len(times)
            rich.print(
                f"{game}: a frame takes [bold]{parts[9]:.1f} ms[/] at the median, and "
                f"{parts[18]:.1f} at the 95th percentile. "
                f"Of {len(times)}, {quick:.0%} are under 8 ms."
            )
