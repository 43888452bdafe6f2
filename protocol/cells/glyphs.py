"""Stand-ins for terminals that show only ASCII."""

import unicodedata
from functools import lru_cache

from cardd.protocol.text import width

_LOOKALIKES = {
    "+": "╭╮╰╯┏┓┗┛╔╗╚╝",
    "-": "─╌–—−",
    "=": "━═╍",
    "|": "│┃║╎╏",
    "#": "▒░▚█",
    " ": "▄▀▗▖▝▘▐▌",
    "*": "•●★✓",
    "@": "■",
    "%": "◆",
    ".": "·",
    "~": "…",
    "<": "◂‹←",
    ">": "▸›→",
    "^": "▲↑",
    "v": "▼↓",
    "x": "×",
    "'": "‘’",
    '"': "“”",
    "c": "♣",
    "d": "♦",
    "h": "♥",
    "s": "♠",
    "K": "♚",
    "Q": "♛",
    "J": "♞",
    "=>": "🟢",
    " $": "💰",
}
_ASCII = {glyph: plain for plain, glyphs in _LOOKALIKES.items() for glyph in glyphs}


def to_ascii(text: str) -> str:
    """Clean text in ASCII, taking just as many cells."""
    return text if text.isascii() else "".join(map(_stand_in, text))


@lru_cache(maxsize=1024)
def _stand_in(char: str) -> str:
    plain = (
        _ASCII.get(char) or unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode()
    )
    cells = width(char)
    return (plain or "??")[:cells].ljust(cells)
