"""What `?` shows: a game's rules and options, and the controls."""

import re
from collections.abc import Mapping
from typing import Any

from cardd.core.match import AnyGame
from cardd.core.options import form_options, show_value
from cardd.protocol.scene import Column, Scene, Text
from cardd.server.pages.page import BACK

_CONTROLS = """
# Controls

With keys:
- Press the key that is shown on a choice, or click it. The arrows and Tab move the cursor, and
  Enter picks what is under it.
- PgUp and PgDn scroll a page, or the log at a table. Any key skips an animation.
- At a table, / types a move, ! chats, and Esc opens the menu.
- Ctrl-R redraws the screen. Ctrl-C quits, and your seats are kept.
- In plain mode, type a move, or the key or name of a choice. "look" tells everything again.

By touch:
- Tap a card, a point or a button to pick it. Press and hold a card to read all of it.
- Tap the log to see more of it, and the table to skip an animation.
- Back goes back, and your seat is kept. Where there is a keyboard, each choice shows its key.
"""
_KEYS_ONLY, _TOUCH_ONLY = "With keys:", "By touch:"

_LOBBY = """
# The lobby

Pick a game to make a table of it. House bots can take any seats that are left.

Where someone hosts with cardd, friends who connect see your table here. You can also join a table
that has a free seat, or watch any table.

History lists the games that you have finished, to replay or export. Leaderboard shows each game's
ratings.
"""


def help_scene(
    address: str, game: AnyGame | None, options: Mapping[str, Any] | None = None, prompt: str = ""
) -> Scene:
    """A game's rules, or the lobby's help. It lists a table's `options`, or else the defaults."""
    page = (
        _LOBBY
        if game is None
        else f"{game.rules()}\n\n{_options(game, options or {})}\n\n{_files(game)}"
    )
    return Scene(
        page=address,
        stamp=0,
        title="Help" if game is None else f"Rules · {game.title}",
        body=Column(_paragraphs(f"{page}\n\n{_CONTROLS}"), "start"),
        prompt=prompt,
        menu=[BACK],
        scrolls=True,
    )


def _options(game: AnyGame, values: Mapping[str, Any]) -> str:
    lines = [
        f"- {option.label} ({show_value(values.get(name, option.default)) or '–'}): {option.help}"
        for name, option in form_options(game.options_type).items()
    ]
    return "# Options\n\n" + "\n".join(lines) if lines else ""


def _files(game: AnyGame) -> str:
    flags = [file for file in game.local_files if not file.only_with]
    lines = [f"- cardc … --{file.flag} [FILE]: {file.help}" for file in flags]
    return f"{_KEYS_ONLY} files of your own.\n" + "\n".join(lines) if lines else ""


def _paragraphs(markdown: str) -> list[Text]:
    """Headings, paragraphs and bullets, with a blank line after all but a heading.

    A block that begins "With keys:" is only for terminals, and one with "By touch:" for browsers.
    """
    texts: list[Text] = []
    for block in re.split(r"\n\s*\n", markdown.replace("`", "").replace("**", "").strip()):
        if block.startswith("#"):
            texts.append(Text(block.lstrip("# "), "strong"))
            continue
        rest = block.removeprefix(_KEYS_ONLY).removeprefix(_TOUCH_ONLY).strip()
        rest = rest if rest == block.strip() else rest[:1].upper() + rest[1:]
        items = [re.sub(r"^- ", "• ", " ".join(one.split())) for one in re.split(r"\n(?=- )", rest)]
        if block.startswith(_TOUCH_ONLY):
            # It takes the place of a blank line, so that a terminal shows no gap for it.
            texts = texts[:-1] if texts[-1:] == [Text("")] else texts
            texts.append(Text("", touch="\n".join(items)))
        else:
            touch = "" if block.startswith(_KEYS_ONLY) else None
            texts += [*(Text(item, touch=touch) for item in items), Text("")]
    return texts
