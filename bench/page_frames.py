"""The time that the page takes to draw a frame, in Chromium with its CPU slowed 4×.

Real games are played against bots at a phone's size. A frame's time is that of its callback, and
includes laying the table out anew where a motion begins. It leaves out filling in the pixels, which
is a phone's GPU's work.
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import quantiles

import rich

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.browser import Phone, chromium, lan_url
from support.cardd_process import CarddProcess

SLOWDOWN, FRAMES = 4, 400
GAMES = {"holdem": {"table:seats": 9}, "backgammon": {}, "pikcards": {}, "memory": {}}
TIME_FRAMES = """window.frameTimes = [];
const request = requestAnimationFrame, now = performance.now.bind(performance);
window.requestAnimationFrame = (draw) => request((time) => {
    const start = now();
    painted = false;
    draw(time);
    if (painted) frameTimes.push(now() - start);
});
const clear = CanvasRenderingContext2D.prototype.clearRect;
CanvasRenderingContext2D.prototype.clearRect = function (...rect) {
    window.painted = true;
    clear.apply(this, rect);
};"""


def frame_times(phone: Phone, game: str) -> list[float]:
    """In milliseconds, of the frames that paint anything."""
    chance = random.Random(0)
    phone.new_table(game, {"table:bot_level": "easy", **GAMES[game]})
    phone.press("room:fill")
    phone.context.new_cdp_session(phone.page).send(
        "Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN}
    )
    while len(times := phone.page.evaluate("frameTimes")) < FRAMES:
        states, targets = phone.look()
        moves = {each.id: each for each in targets if each.is_a_move}
        for detour in "raise", "back", "undo":
            moves.pop(detour, None)
        if states["over"] == "true":
            break
        if moves and states["moving"] == "false":
            phone.touch(moves.get("confirm") or chance.choice(list(moves.values())))
        phone.page.wait_for_timeout(200)
    return times


def run() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        CarddProcess(Path(folder)) as server,
        chromium() as browser,
    ):
        for game in GAMES:
            phone = Phone(browser, motions=True)
            with phone.context:
                phone.page.add_init_script(TIME_FRAMES)
                phone.enter(lan_url(server), game)
                times = frame_times(phone, game)
            parts = quantiles(times, n=20)
            rich.print(
                f"{game}: a frame takes [bold]{parts[9]:.1f} ms[/] at the median, and "
                f"{parts[18]:.1f} at the 95th percentile ({len(times)} frames)."
            )
