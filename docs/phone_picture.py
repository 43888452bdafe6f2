"""Plays three real tables in Chromium, and writes them side by side to docs/phones.webp.

With the extras `test` and `pictures`: `.venv/bin/python docs/phone_picture.py`.
"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from support.browser import HEIGHT, WIDTH, Phone, chromium, lan_url  # noqa: E402
from support.cardd_process import CarddProcess  # noqa: E402

# How many taps into each game its picture is taken.
TAPS = {"holdem": 2, "backgammon": 2, "triad": 5}
GAP, CORNER = 20, 18


def play(phone: Phone, game: str) -> Image.Image:
    phone.new_table(game, {})
    phone.press("room:fill")
    for taps, targets in enumerate(phone.decisions()):
        if taps == TAPS[game]:
            return Image.open(io.BytesIO(phone.page.screenshot()))
        phone.touch(next(each for each in targets if each.is_a_move and each.id != "back"))
    sys.exit(f"The game of {game} ended too soon. Run this again.")


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    sheet = Image.new("RGBA", (len(pictures) * (WIDTH + GAP) - GAP, HEIGHT))
    rounded = Image.new("L", (WIDTH, HEIGHT))
    ImageDraw.Draw(rounded).rounded_rectangle((0, 0, WIDTH - 1, HEIGHT - 1), CORNER, fill=255)
    for place, picture in enumerate(pictures):
        sheet.paste(picture, (place * (WIDTH + GAP), 0), rounded)
    return sheet


def main() -> None:
    pictures = []
    with chromium() as browser:
        for game in TAPS:
            with tempfile.TemporaryDirectory() as folder, CarddProcess(Path(folder)) as server:
                phone = Phone(browser)
                phone.enter(lan_url(server), "Ana")
                pictures.append(play(phone, game))
                phone.context.close()
    side_by_side(pictures).save(DOCS / "phones.webp", quality=92)


if __name__ == "__main__":
    main()
