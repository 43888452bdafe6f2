"""`cardd check`: lists the faults of Pikcards card sets, deck lists and scenarios."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import platformdirs

from cardd.core.games.pikcards import DECKS_FILE
from cardd.core.games.pikcards.cards.library import shipped_library
from cardd.core.games.pikcards.formats.lenient_json import FaultsError, name_of, peek
from cardd.core.games.pikcards.formats.reader import (
    NOUNS,
    FileKind,
    FileReader,
    kind_of,
    schema_text,
)
from cardd.core.games.pikcards.ui.scene import printed
from cardd.protocol.text import clean, counted
from cardd.server.files import read_json

_MOST_FAULTS = 500
_NO_KIND = (
    'this is no card set {"cards": […]}, deck list [{"name": …, "cards": […]}]'
    ' or scenario {"player": …}'
)


@click.command("check")
@click.argument("files", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--cards", "sets", multiple=True, type=click.Path(path_type=Path), metavar="SET",
              help="A card set whose cards the files may name. Can be repeated.")  # fmt: skip
@click.option("--schema", type=click.Choice(list(NOUNS), case_sensitive=False),
              help="Print the JSON Schema of this kind of file, for an editor.")  # fmt: skip
@click.pass_context
def command(
    ctx: click.Context, files: tuple[Path, ...], sets: tuple[Path, ...], schema: FileKind | None
) -> None:
    """Check Pikcards card sets, deck lists and scenarios.

    Lists each fault with where it is, and shows the text of each card in a sound set. Sets are
    read first, so that the other files may name their cards.
    """
    if bool(files) == bool(schema):
        raise click.UsageError("Give either a FILE to check, or --schema.")
    if schema:
        click.echo(schema_text(schema), nl=False)
        return
    run = _Run()
    for path, value in run.load(sets):
        run.check(path, value, "cards", quiet=True)
    kinds = [(path, value, kind_of(value)) for path, value in run.load(files)]
    for wanted in (None, *NOUNS):
        for path, value, kind in kinds:
            if kind == wanted:
                run.check(path, value, kind)
    ctx.exit(int(run.failed))


class _Run:
    """One run of the command. Each file is checked against the sets and deck list before it."""

    def __init__(self) -> None:
        self.failed = False
        self._reader = FileReader(shipped_library(), _MOST_FAULTS)
        self._deck_count: int | None = None

    def load(self, paths: tuple[Path, ...]) -> Iterator[tuple[Path, Any]]:
        for path in paths:
            try:
                yield path, read_json(path)
            except click.ClickException as error:
                self._fail(error.message)

    def check(self, path: Path, value: Any, kind: FileKind | None, quiet: bool = False) -> None:
        if kind is None:
            self._fail(f"{path}: {_NO_KIND}")
            return
        read = {"cards": self._set, "decks": self._decks, "scenario": self._scenario}[kind]
        try:
            summary, *details = read(value)
        except FaultsError as error:
            for fault in error.faults:
                self._fail(f"{path}: {fault}")
            more = ", and no more were looked for" if error.cut_short else ""
            self._fail(
                f"{path}: {counted(len(error.faults), 'fault')} in this {NOUNS[kind]}{more}."
            )
        else:
            if not quiet:
                lines = [f"{path}: a sound {NOUNS[kind]}: {summary}.", *details]
                click.echo("\n".join(map(clean, lines)))

    def _fail(self, line: str) -> None:
        self.failed = True
        click.echo(clean(line))

    def _set(self, value: Any) -> list[str]:
        library = self._reader.with_set(value)
        self._reader = FileReader(library, _MOST_FAULTS)
        cards = [library[name_of(entry)] for entry in peek(value, "cards") or ()]
        decks = peek(value, "decks") or ()
        lines = [f"{counted(len(cards), 'card')} and {counted(len(decks), 'deck')}"]
        for card in cards:
            heading, *rules = (line.text for line in printed(card).detail)
            lines += ["", heading]
            for rule in rules:
                lines += textwrap.wrap(rule, 80, initial_indent="  ", subsequent_indent="  ")
        return [*lines, ""] if cards else lines

    def _decks(self, value: Any) -> list[str]:
        entries = self._reader.deck_entries(value)
        self._deck_count = len(entries)
        decks = self._reader.decks(entries)
        return [counted(len(decks), "deck"), *(f"  {i}  {one.name}" for i, one in enumerate(decks))]

    def _scenario(self, value: Any) -> list[str]:
        if self._deck_count is None:
            self._deck_count = 0
            folders = (Path(), platformdirs.user_config_path("cardd", appauthor=False))
            found = [folder / DECKS_FILE for folder in folders if (folder / DECKS_FILE).exists()]
            for path, decks in self.load(tuple(found[:1])):
                self.check(path, decks, "decks", quiet=True)
        scenario = self._reader.scenario(value, self._deck_count)
        lanes = f", on {counted(scenario.num_lanes, 'lane')}" if scenario.num_lanes else ""
        return [f"it starts in round {scenario.current_day}{lanes}"]
