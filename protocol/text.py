"""Users' text: made safe to show, and measured in terminal cells."""

import re
import unicodedata

from wcwidth import wcwidth

MAX_NAME = 24
MAX_CHAT = 500

# Controls, format marks (direction overrides, joiners), surrogates, private use and line breaks.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Cn", "Zl", "Zp"})
_MAX_MARKS_ON_A_LETTER = 3
# A flag, a keycap, or pictures with their skin tones and joiners, or a joiner within a word.
_PICTURE = "[\u2190-\u2bff\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]?"
_SEQUENCE = re.compile(
    "([\U0001f1e6-\U0001f1ff]{2}|\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f|[0-9#*]\ufe0f\u20e3"
    f"|{_PICTURE}(?:\u200d{_PICTURE}){{0,4}}|(?<=[\u0600-\u0dff])[\u200c\u200d](?=[\u0600-\u0dff]))"
)


def clean(text: str) -> str:
    """`text` as one line that no terminal obeys and every terminal measures alike."""
    if text.isascii() and text.isprintable():
        return text
    kept: list[str] = []
    marks = _MAX_MARKS_ON_A_LETTER
    for char in unicodedata.normalize("NFC", text):
        if char.isspace():
            char = " "
        elif unicodedata.category(char) in _UNSAFE_CATEGORIES or _changes_width(char):
            continue
        marks = marks + 1 if wcwidth(char) == 0 else 0
        if marks <= _MAX_MARKS_ON_A_LETTER:
            kept.append(char)
    return "".join(kept)


def clean_chat(text: str) -> str:
    """As `clean`, but with emoji and joined letters whole. A terminal's client cleans it again."""
    parts = _SEQUENCE.split(text)
    return "".join(part if at % 2 else clean(part) for at, part in enumerate(parts))


def _changes_width(char: str) -> bool:
    """Variation selectors, skin tones and flag halves, on whose width terminals disagree."""
    return (
        "\ufe00" <= char <= "\ufe0f"
        or "\U0001f3fb" <= char <= "\U0001f3ff"
        or "\U0001f1e6" <= char <= "\U0001f1ff"
    )


def tidy_name(name: str) -> str:
    """A name as it is stored and shown. Both ends must agree on it: a token belongs to a name."""
    return " ".join(clean(name).split())


def room_code(typed: str) -> str:
    return typed.strip().upper()


def name_key(name: str) -> str:
    """What two names share when they differ only in case or in how Unicode spells them.

    It is stored, and tells one player from another, so it must never change.
    """
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


def same_name(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def width(text: str) -> int:
    """The cells that clean text takes."""
    return len(text) if text.isascii() else sum(max(0, wcwidth(char)) for char in text)


def shorten(text: str, cells: int) -> str:
    """Clean text cut to at most `cells`, with an ellipsis where it was cut."""
    if width(text) <= cells:
        return text
    used = 0
    for index, char in enumerate(text):
        used += width(char)
        if used >= cells:
            return text[:index] + "…" if cells > 0 else ""
    return text


def quote(text: str) -> str:
    """What someone typed, fit to stand in an error message."""
    return f'"{shorten(clean(text[:200]), 40)}"'


def counted(number: int, one: str, many: str = "") -> str:
    """Such as "1 pip" and "1,200 pips"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def for_spreadsheet(name: str) -> str:
    """A name that no spreadsheet will take for a formula, a number or a date."""
    name = clean(name)
    return name if name[:1].isalpha() else f"'{name}"
