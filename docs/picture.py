"""Plays a real table on a pseudo-terminal, and writes what it shows to docs/table.svg.

Run it from a checkout with the test extras installed: `.venv/bin/python docs/picture.py`.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path

from pyte.screens import Char

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from support.cardd_process import CarddProcess  # noqa: E402
from support.pty_screen import PtyScreen  # noqa: E402

COLUMNS, ROWS = 120, 28
MOST_FOLDED = 2
CELL_WIDTH, CELL_HEIGHT, BASELINE = 9, 18, 14
FONT = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
# Drawn and not typeset, since no font fills exactly one of our cells. From the cell's middle.
LINES = {
    "─": "m-4.5 0h9",
    "│": "m0-9v18",
    "╭": "m0 9v-5q0-4 4.5-4",
    "╮": "m0 9v-5q0-4-4.5-4",
    "╰": "m0-9v5q0 4 4.5 4",
    "╯": "m0-9v5q0 4-4.5 4",
    "▒": "m-4.5-9l9 9l-9 9m9-18l-9 9l9 9",
}


def play_to_a_river(person: PtyScreen) -> None:
    """Plays until it is our turn with all five cards on the board, and a few players still in."""
    person.click("Texas hold'em")
    person.click("Enter Create table")
    person.click("Fill with bots")
    while True:
        person.wait_for("Your turn|Game over")
        while person.read(0.2):
            pass
        if "Game over" in person.text:
            sys.exit("The chips were lost before a river. Run this again.")
        if "Enter Ready" in person.text:
            person.press("enter")
        elif person.text.count("folded ") > MOST_FOLDED:
            person.press("f")
        elif re.search("River:(?!.*You were dealt)", person.text, re.DOTALL):
            return
        else:
            person.press("c")
        person.read(5)


def shapes(y: int, cells: list[Char]) -> Iterator[str]:
    top = y * CELL_HEIGHT
    for ground, same in groupby(enumerate(cells), lambda cell: cell[1].bg):
        columns = [x for x, _ in same]
        yield (
            f'<rect x="{columns[0] * CELL_WIDTH}" y="{top}" width="{len(columns) * CELL_WIDTH}" '
            f'height="{CELL_HEIGHT}" fill="#{ground}" shape-rendering="crispEdges"/>'
        )
    inked = [(x * CELL_WIDTH, c) for x, c in enumerate(cells) if c.data.strip() and c.fg != c.bg]
    for (ink, bold), run in groupby(inked, lambda cell: (cell[1].fg, cell[1].bold)):
        path, places, text = "", [], ""
        for x, cell in run:
            if cell.data in LINES:
                path += f"M{x + CELL_WIDTH / 2} {top + CELL_HEIGHT // 2}{LINES[cell.data]}"
            elif cell.data > "\uffff":  # Renderers differ on how many places an emoji uses up.
                yield f'<text x="{x}" y="{top + BASELINE}" fill="#{ink}">{cell.data}</text>'
            else:
                places.append(str(x))
                text += cell.data
        if path:
            yield f'<path d="{path}" fill="none" stroke="#{ink}"/>'
        if text:
            weight = ' font-weight="bold"' if bold else ""
            where = f'x="{" ".join(places)}" y="{top + BASELINE}"'
            yield f'<text {where} fill="#{ink}"{weight}>{escape(text)}</text>'


def svg(person: PtyScreen) -> str:
    size = f"{COLUMNS * CELL_WIDTH} {ROWS * CELL_HEIGHT}"
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" role="img" '
        f'font-family="{FONT}" font-size="15"><title>A table of hold\'em in cardc</title>'
    )
    rows = ["".join(shapes(y, person.cells(y))) for y in range(ROWS)]
    return "\n".join([head, *rows, "</svg>\n"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, CarddProcess(Path(folder)) as server:
        homes = {f"XDG_{kind}_HOME": folder for kind in ("DATA", "CONFIG", "STATE", "CACHE")}
        arguments = ("connect", server.address, "--name", "Ana", "--no-motion")
        with PtyScreen(*arguments, columns=COLUMNS, rows=ROWS, env=homes) as person:
            play_to_a_river(person)
            (DOCS / "table.svg").write_text(svg(person), encoding="utf-8")


if __name__ == "__main__":
    main()
