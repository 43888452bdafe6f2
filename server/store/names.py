"""Which names a new player may take: none that is blank, reserved, or looks like another's.

Only new names are judged, so twins that are already stored keep working. The libraries are imported
at first use, since most commands never need them.
"""

import re
import unicodedata
from functools import cache

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import name_key

_IGNORABLE = r"\p{Default_Ignorable_Code_Point}"
# Unicode counts these as symbols and letters, but fonts draw nothing for them.
_BLANKS = r"\u2800\ufffc\U0001d159\U00013441\U00013442"
# Variation selectors choose a letter's shape in Japanese and Mongolian names.
_INVISIBLE = rf"(?!\p{{Variation_Selector}})[{_IGNORABLE}{_BLANKS}]"
_HOUSE_BOT = re.compile(r"(random|easy|medium|hard) bot( \d+)?|bot for .*")


def check_new_name(name: str) -> None:
    """Raises `RefusalError` for a tidy name that nobody may take."""
    import regex  # type: ignore[import-untyped]

    if not regex.search(rf"(?!{_INVISIBLE})[^\p{{M}} ]", name):
        raise RefusalError("A name needs at least one visible character.", Code.BAD_NAME)
    if found := regex.search(_INVISIBLE, name):
        raise RefusalError(
            f"That name has an invisible character, U+{ord(found[0]):04X}. Type it anew.",
            Code.BAD_NAME,
        )
    if _HOUSE_BOT.fullmatch(name_key(_to_prototypes(_visible(name), keep_ascii=True))):
        raise RefusalError(f"{name} looks like a bot's name. Choose another.", Code.NAME_TAKEN)


def skeletons(name: str) -> tuple[str, str]:
    """Two keys, either of which a name shares with its look-alikes (Unicode's UTS #39).

    The first keeps case, to join `Al` and `AI`. The second drops it, to join `ana` and a Cyrillic
    `Ana`. A single key for both would also join `Ian` and `Lan`.
    """
    name = _visible(name)
    caseless = name_key(_to_prototypes(name, keep_ascii=True))
    return f"={_to_prototypes(name)}", f"~{_to_prototypes(caseless)}"


def _visible(name: str) -> str:
    import regex

    return " ".join(regex.sub(f"[{_IGNORABLE}{_BLANKS}]", "", name).split())


def _to_prototypes(text: str, keep_ascii: bool = False) -> str:
    table = _prototypes()
    chars = unicodedata.normalize("NFD", text)
    mapped = (char if keep_ascii and char.isascii() else table.get(char, char) for char in chars)
    return unicodedata.normalize("NFD", "".join(mapped))


@cache
def _prototypes() -> dict[str, str]:
    """For each confusable character, the text that stands for all that look like it."""
    from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]

    # The library lists each pair both ways, with direction marks around right-to-left text.
    table = {}
    for char, (first, *others) in confusables_data.items():
        twin = first["c"]
        if not others and (len(confusables_data[twin]) > 1 or (-len(twin), twin) < (-1, char)):
            # Unicode reads m as rn, but Arnie and Amie are plainly two people.
            table[char.strip("\u200e")] = twin.strip("\u200e").replace("rn", "m")
    return table
