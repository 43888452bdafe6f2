"""The colours and attributes for each style, with 256 colours, with 8 and with none."""

from enum import IntEnum
from typing import NamedTuple

from cardd.protocol.cells.canvas import OWNER_GROUNDS, Ground, Ink, Style

BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE = range(8)


class Palette(IntEnum):
    """Each colour below is a pair: xterm's number among 256, and the one among 8."""

    RICH = 0
    BASIC = 1


_Colour = tuple[int, int]

_GROUNDS: dict[Ground, _Colour] = {
    "page": (233, BLACK),
    "bar": (237, BLUE),
    "felt": (22, GREEN),
    "plate": (235, BLACK),
    "active": (220, YELLOW),
    "face": (231, WHITE),
    "back": (25, BLUE),
    "button": (24, BLUE),
    "entry": (238, CYAN),
    "wood": (94, BLUE),
    "well": (58, CYAN),
    "point": (137, YELLOW),
    "other_point": (88, RED),
    "open": (77, MAGENTA),
    "dark": (16, BLACK),
    "light": (230, WHITE),
    "ebony": (239, BLUE),
    "ivory": (230, WHITE),
    "place": (22, GREEN),
    "first": (25, BLUE),
    "second": (124, RED),
    "third": (91, MAGENTA),
    "fourth": (94, CYAN),
    "ally": (24, BLUE),
    "foe": (52, RED),
}
_INKS: dict[Ink, _Colour] = {
    "normal": (253, WHITE),
    "quiet": (246, WHITE),
    "strong": (231, WHITE),
    "good": (120, GREEN),
    "bad": (210, RED),
    "notice": (222, YELLOW),
    "key": (220, YELLOW),
    "trace": (240, WHITE),
    "rail": (71, BLACK),
    "pattern": (153, WHITE),
    "fire": (216, YELLOW),
    "water": (87, WHITE),
    "earth": (191, YELLOW),
    "ice": (225, WHITE),
    "c": (16, BLACK),
    "d": (160, RED),
    "h": (160, RED),
    "s": (16, BLACK),
}
_FOUR_COLOURS: dict[Ink, _Colour] = {"c": (28, GREEN), "d": (26, BLUE)}
# Inks that would be lost on a ground.
_INKS_ON: dict[Ground, dict[Ink, _Colour]] = {
    "felt": {
        "normal": (253, BLACK),
        "quiet": (151, BLACK),
        "good": (120, BLACK),
        "bad": (217, BLACK),
        "notice": (222, BLACK),
        "trace": (28, BLACK),
    },
    "button": {"quiet": (250, WHITE), "bad": (217, WHITE)},
    "entry": {"strong": (231, BLACK), "key": (220, BLACK)},
    "bar": {"quiet": (249, WHITE)},
    "face": {"trace": (172, MAGENTA)},
    "active": {"strong": (16, BLACK), "notice": (16, BLACK)},
    "wood": {"quiet": (180, WHITE)},
    "open": {"strong": (16, WHITE)},
    "dark": {"trace": (248, WHITE)},
    "light": {"strong": (16, BLACK), "trace": (180, YELLOW)},
    "ivory": {"strong": (16, BLACK)},
    "place": {"quiet": (151, BLACK), "trace": (28, BLACK)},
    "first": {"trace": (75, CYAN)},
    "second": {"trace": (203, WHITE)},
    "third": {"trace": (141, WHITE)},
    "fourth": {"trace": (179, BLUE), "strong": (231, BLACK)},
    "well": {"quiet": (187, BLACK)},
    "ally": {"trace": (74, CYAN), "quiet": (152, WHITE), "bad": (217, MAGENTA)},
    "foe": {"trace": (131, WHITE), "quiet": (181, WHITE), "bad": (210, MAGENTA)},
}
_MARKED_GROUNDS: dict[str | None, dict[Ground, _Colour]] = {
    "highlight": {"face": (230, WHITE), "plate": (94, MAGENTA)},
    "chosen": {"face": (159, CYAN), "back": (31, CYAN), "page": (24, BLUE), "felt": (24, BLUE)},
    "target": {"face": (194, WHITE), "page": (236, BLACK), "felt": (29, GREEN)},
    "dim": {"face": (248, WHITE), "back": (239, BLACK), "ally": (236, BLACK), "foe": (236, BLACK)},
}
_MARKED_GROUNDS["chosen"] |= {"ally": (31, CYAN), "foe": (124, MAGENTA)}
_MARKED_GROUNDS["target"] |= dict.fromkeys(("ally", "foe", "well", "plate"), (54, MAGENTA))
_CURSOR_INK, _CURSOR_GROUND = (16, BLACK), (222, YELLOW)


class Look(NamedTuple):
    """A colour of None is the terminal's own."""

    ink: int | None = None
    ground: int | None = None
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False


def look(style: Style, palette: Palette | None, four_colours: bool = False) -> Look:
    ink, ground, mark = style.ink, style.ground or "page", style.mark
    on_card = ground in ("face", "back", "place", *OWNER_GROUNDS)
    bold = (style.bold or mark in ("highlight", "chosen")) and mark != "dim"
    on_figure = ground in ("ally", "foe", "well", "plate")
    underline = (
        mark in ("target", "chosen") and not on_card and not (on_figure and palette is not None)
    )
    if palette is None:
        reverse = mark == "cursor" or ground == "active"
        return Look(None, None, bold, mark == "dim" or ink == "quiet", underline, reverse)
    back = _MARKED_GROUNDS.get(mark, {}).get(ground, _GROUNDS[ground])
    if mark == "cursor":
        back = _CURSOR_GROUND
    if ink == "edge":
        return Look(back[palette], back[palette])
    if mark == "dim" and not on_card:
        ink = "quiet"
    fore = _INKS_ON.get(ground, {}).get(ink, _INKS[ink])
    if style.tint:
        fore = _GROUNDS[style.tint]
    if four_colours:
        fore = _FOUR_COLOURS.get(ink, fore)
    if mark == "cursor" and ground != "face":
        fore = _CURSOR_INK
    # Among 8 colours, bold black is grey.
    return Look(fore[palette], back[palette], bold and fore[palette] != BLACK, underline=underline)
