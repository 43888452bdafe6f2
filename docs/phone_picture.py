"""Writes the lobby and three real tables, as Chromium draws them, to docs/phones.webp.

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

# Each game's form, and how many taps into it its picture is taken.
GAMES = {"holdem": ({"table:seats": 8}, 0), "backgammon": ({}, 12), "pikcards": ({}, 14)}
DENSITY = 2
SIZE, GAP, CORNER = (WIDTH * DENSITY, HEIGHT * DENSITY), 20 * DENSITY, 18 * DENSITY


def photograph(phone: Phone) -> Image.Image:
    return Image.open(io.BytesIO(phone.page.screenshot(animations="disabled")))


def play(phone: Phone, game: str) -> Image.Image:
    fields, wanted = GAMES[game]
    phone.new_table(game, {"table:bot_level": "easy", **fields})
    phone.press("room:fill")
    for taps, targets in enumerate(phone.decisions()):
        if taps == wanted:
            return photograph(phone)
        moves = {each.id: each for each in targets if each.is_a_move and each.id != "back"}
        phone.touch(moves.get("confirm") or next(iter(moves.values())))
    sys.exit(f"The game of {game} ended too soon. Run this again.")


def side_by_side(pictures: list[Image.Image]) -> Image.Image:
    sheet = Image.new("RGBA", (len(pictures) * (SIZE[0] + GAP) - GAP, SIZE[1]))
    rounded = Image.new("L", SIZE)
    ImageDraw.Draw(rounded).rounded_rectangle((0, 0, SIZE[0] - 1, SIZE[1] - 1), CORNER, fill=255)
    for place, picture in enumerate(pictures):
        sheet.paste(picture, (place * (SIZE[0] + GAP), 0), rounded)
    return sheet


def main() -> None:
    with (
        chromium() as browser,
        tempfile.TemporaryDirectory() as folder,
        CarddProcess(Path(folder)) as server,
    ):
        phone = Phone(browser, density=DENSITY)
        phone.enter(lan_url(server), "Ana")
        pictures = [photograph(phone)]
        for game in GAMES:
            pictures.append(play(phone, game))
            phone.press("room:menu")
            phone.press("room:lobby")
    side_by_side(pictures).save(DOCS / "phones.webp", quality=80)


if __name__ == "__main__":
    main()
