"""`cardd new-game`: writes a package with a small card game and its test, to be made one's own."""

import keyword
import re
from importlib import metadata
from pathlib import Path
from string import Template

import click

from cardd.protocol.text import clean, quote

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9 _-]{0,29}")

_GAME = '''"""$title: a card game for cardd. Its guide is docs/authors/card-games.md."""

from typing import Annotated

from msgspec import Meta

from cardd.core.game import Record
from cardd.core.kit import CardGame, TrickTable


class Options(Record, frozen=True):
    deals: Annotated[int, Meta(description="Deals in a game.", ge=1, le=20)] = 3


class State(TrickTable):
    """A `TrickTable` has a stock, hands and tricks. A game without tricks uses `CardTable`."""

    options: Options = Options()


class $cls(CardGame[State]):
    name, title = "$name", "$title"
    summary = "Follow suit, and take the most tricks."
    min_seats, default_seats, max_seats = 2, 4, 6

    def enter_deal(self, table):
        table.deal(7)
        return "play"

    def legal_play(self, table, seat):
        return table.following(seat)

    def on_play(self, table, seat, card):
        table.play(seat, card)
        return None if any(table.hand) else "score"

    def enter_score(self, table):
        for seat, tricks in enumerate(table.tricks):
            table.scores[seat] += tricks
        return "over" if table.deals == table.options.deals else "deal"
'''

_RULES = """# $title

Everyone gets seven cards. Follow suit if you can. The highest card of the suit that was led takes \
the trick, and its player leads to the next. Each trick is worth a point.
"""

_TEST = """import pytest
from $module import $cls

from cardd.core.conformance import check_game


@pytest.mark.parametrize("seats", range($cls.min_seats, $cls.max_seats + 1))
def test_the_game_conforms(seats):
    check_game($cls(), seats=seats, bots=["easy", "random"], games=1)
"""

_PROJECT = """[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "cardd-$name"
version = "0.1"

[project.entry-points."cardd.games"]
$name = "$module:$cls"

[tool.setuptools]
packages = ["$module"]
package-data = { $module = ["rules.md"] }
"""


@click.command("new-game")
@click.argument("name")
def command(name: str) -> None:
    """Write a working card game and its test into the new folder NAME."""
    if not _NAME.fullmatch(name):
        raise click.ClickException(
            f"{clean(quote(name))} cannot name a game. Use up to 30 of a to z, digits, - and _, "
            "with a letter first."
        )
    words = re.findall("[a-z0-9]+", name.lower())
    name, module, title = "-".join(words), "_".join(["cardd", *words]), " ".join(words).title()
    cls = title.replace(" ", "")
    if keyword.iskeyword(cls) or re.search(rf"\b{cls}\b", _GAME):
        cls += "Rules"
    if name in metadata.entry_points(group="cardd.games").names:
        raise click.ClickException(
            f"A game named {name} is installed already. Choose another name."
        )
    files = {
        "pyproject.toml": _PROJECT,
        f"{module}/__init__.py": _GAME,
        f"{module}/rules.md": _RULES,
        f"test_{module}.py": _TEST,
    }
    try:
        Path(name).mkdir()
        Path(name, module).mkdir()
        for path, text in files.items():
            filled = Template(text).substitute(name=name, module=module, title=title, cls=cls)
            Path(name, path).write_text(filled, "utf-8")
    except OSError as error:
        raise click.ClickException(f"Cannot make the folder {name}: {error.strerror}.") from None
    click.echo(f"The rules are in {Path(name, module, '__init__.py')}. To try them:\n")
    click.echo(f"    pip install -e ./{name} pytest\n    pytest {name}\n    cardc play {name}")
    click.echo(f"\nIf pipx installed cardd, begin with: pipx inject cardd -e ./{name}")
