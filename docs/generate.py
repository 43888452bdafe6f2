"""Writes docs/games/, docs/schemas/ and docs/bots/frames.md from the code. `make docs` runs it."""

import runpy
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import inspect

from cardd.core.match import AnyGame
from cardd.core.options import form_options, show_value
from cardd.server.catalog import Catalog

DOCS = Path(__file__).parent

_PLAIN_TYPES = {
    inspect.BoolType: "bool",
    inspect.IntType: "int",
    inspect.FloatType: "float",
    inspect.StrType: "text",
    inspect.NoneType: "nil",
    inspect.AnyType: "any",
}


def pages() -> dict[Path, str]:
    games = sorted((hosted.game for hosted in Catalog.installed()), key=lambda game: game.name)
    ours = [game for game in games if type(game).__module__.startswith("cardd.")]
    files = {f"games/{game.name}.md": "\n\n".join(_page(game)) + "\n" for game in ours}
    files |= runpy.run_path(str(DOCS / "generate_wire.py"))["files"](ours)
    return {DOCS / name: text for name, text in files.items()}


def _page(game: AnyGame) -> Iterator[str]:
    yield "<!-- Written by `make docs` from the game's code. Edit it there. -->"
    yield f"# {game.title} (`{game.name}`)"
    root = DOCS.parent
    found = (root / "core" / "games").rglob("*.md")
    rules = next(page for page in found if game.rules().startswith(page.read_text("utf-8")))
    link = f"../../{rules.relative_to(root).as_posix()}"
    yield f"{game.summary} [Its rules]({link}) are also what `?` shows at a table."
    for heading, record_type in (("Options", game.options_type), ("Setup", game.setup_type)):
        rows = [
            f"| `{name}` | {option.allowed} | {show_value(option.default)} | {option.help} |"
            for name, option in form_options(record_type).items()
        ]
        if rows:
            yield f"## {heading}"
            yield "\n".join(["| name | values | default | meaning |", "|---|---|---|---|", *rows])

    yield "## For bots"
    yield (
        f"[`{game.name}.py`](../../examples/bots/{game.name}.py) is a starter for "
        f"[writing a bot](../bots/writing.md). These types are also a "
        f"[JSON Schema](../schemas/{game.name}.schema.json)."
    )
    listed: set[type] = set()
    named: list[type] = []
    sections = (
        ("Actions, by `do`", game.action_types),
        ("The view", [game.view_type]),
        ("Events, by `type`", game.event_types),
        ("Records within those", named),
    )
    for heading, types in sections:
        if rows := list(_rows(types, listed, named)):
            yield f"### {heading}"
            yield "\n".join(["| name | fields | meaning |", "|---|---|---|", *rows])


def _rows(types: Iterable[type], listed: set[type], named: list[type]) -> Iterator[str]:
    """Records that are met on the way are added to `named`, which may be `types` itself."""
    for record_type in types:
        if record_type not in listed:
            listed.add(record_type)
            record: Any = inspect.type_info(record_type)
            fields = "<br>".join(
                f"`{f.encode_name}`: {_kind(f.type, named)}" for f in record.fields
            )
            meaning = " ".join((record_type.__doc__ or "").split())
            yield f"| `{record.tag or record_type.__name__}` | {fields} | {meaning} |"


def _kind(kind: inspect.Type, named: list[type]) -> str:
    match kind:
        case inspect.Metadata():
            return _kind(kind.type, named)
        case inspect.StructType():
            named.append(kind.cls)
            return f"`{kind.tag or kind.cls.__name__}`"
        case inspect.UnionType():
            return " or ".join(_kind(part, named) for part in kind.types)
        case inspect.LiteralType():
            return " / ".join(f"`{value}`" for value in kind.values)
        case inspect.EnumType():
            return " / ".join(f"`{member.value}`" for member in kind.cls)
        case inspect.TupleType():
            return f"[{', '.join(_kind(part, named) for part in kind.item_types)}]"
        case inspect.CollectionType():
            return f"[{_kind(kind.item_type, named)}, …]"
        case inspect.DictType():
            return f"map of {_kind(kind.key_type, named)} to {_kind(kind.value_type, named)}"
    return _PLAIN_TYPES[type(kind)]


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
