"""`cardd balance`: how well Pikcards decks do, and which of their cards stand out."""

import json
import multiprocessing
import os
import secrets
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import chain, combinations
from pathlib import Path
from typing import Any

import click
import msgspec
from rich.console import Console

from cardd.core.cores import usable_cores
from cardd.core.games.pikcards.cards.library import (
    DECK_SIZE,
    MAX_COPIES,
    MAX_LANES,
    Deck,
    Library,
    shipped_library,
)
from cardd.core.games.pikcards.formats.lenient_json import FaultsError, title_key, unknown
from cardd.core.games.pikcards.formats.reader import FileReader
from cardd.protocol.text import clean
from cardd.server.arena.report import progress_bar
from cardd.server.files import failure, new_file, read_json, server_folder
from cardd.server.tools.balance.report import html_report, print_results, summary
from cardd.server.tools.balance.study import Outcome, Results, Study, play_games

_MAX_GAMES, _MAX_DECKS = 1_000_000, 60
_GAMES_AT_A_TIME = {"easy": 25, "medium": 25, "hard": 1}
_NEW_CARDS_A_DECK = 3


@click.command("balance", short_help="Measure Pikcards decks and cards.")
@click.option("--cards", "sets", multiple=True, type=Path, metavar="FILE",
              help="A card set of your own. Can be repeated.")  # fmt: skip
@click.option("--decks", "lists", multiple=True, type=Path, metavar="FILE",
              help="A deck list of your own. Can be repeated.")  # fmt: skip
@click.option("--deck", "names", multiple=True, metavar="NAME",
              help="Try only this deck. Several play only each other.")  # fmt: skip
@click.option("--games", type=click.IntRange(1, _MAX_GAMES), default=5000, metavar="N",
              help="Games in all.")  # fmt: skip
@click.option("--seed", type=click.IntRange(-(2**63), 2**63 - 1), metavar="S",
              help="Decides the games. Left out, it is drawn and shown.")  # fmt: skip
@click.option("--bot", type=click.Choice(list(_GAMES_AT_A_TIME), case_sensitive=False),
              default="medium", help="The level that plays both sides.")  # fmt: skip
@click.option("--lanes", type=click.IntRange(1, MAX_LANES), default=5, metavar="N",
              help="Lanes on the board.")  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.html",
              help="Where the report goes, if not in the usual folder.")  # fmt: skip
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N",
              help="Games played at once, if not one for each core.")  # fmt: skip
def command(as_json: bool, report: Path | None, jobs: int | None, **asked: Any) -> None:
    """Measure Pikcards decks and cards, by games between bots.

    Your decks play the shipped ones and each other. Cards that come without a deck are tried in
    the shipped decks. With no files, the shipped decks play each other.
    """
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("The name of the report must end in .html.")
    notes = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    study = _study(notes, **asked)
    results = Results(study)
    with progress_bar(notes, study.games) as show:
        for played, outcome in enumerate(_outcomes(study, jobs or usable_cores()), 1):
            results.add(outcome)
            show(played)
    if as_json:
        click.echo(json.dumps(summary(results)))
    else:
        print_results(Console(markup=False, highlight=False, emoji=False), results)
    notes.print(f"Report: {clean(str(_write(html_report(results), report)))}")


def _study(
    notes: Console,
    sets: Sequence[Path],
    lists: Sequence[Path],
    names: Sequence[str],
    games: int,
    seed: int | None,
    **terms: Any,
) -> Study:
    library, own = _read(sets, lists)
    shipped = shipped_library()
    used = {name for deck in own for name in deck.cards}
    if unused := [name for name in library.cards if name not in shipped.cards and name not in used]:
        if own:
            notes.print(f"In no deck, so not judged: {', '.join(unused)}.")
        own = own or _trial_decks(unused)
    # A deck of one's own takes the place of an earlier one of its name.
    by_key = {title_key(deck.name): deck for deck in (*shipped.decks, *own)}
    judged = {title_key(deck.name) for deck in own} or set(by_key)
    if names:
        judged = {_key_of(name, by_key) for name in names}
        by_key = {key: deck for key, deck in by_key.items() if key in judged or len(judged) == 1}
    if len(by_key) > _MAX_DECKS:
        raise click.ClickException(
            f"That is {len(by_key):,} decks, and the limit is {_MAX_DECKS}. Name some with --deck."
        )
    indexes = [index for index, key in enumerate(by_key) if key in judged]
    pairings = [pair for pair in combinations(range(len(by_key)), 2) if {*pair} & {*indexes}]
    if games < 2 * len(pairings):
        games = 2 * len(pairings)
        notes.print(f"Each pairing needs two games, so --games is {games:,}.")
    material = msgspec.json.encode(library.as_set())
    seed = secrets.randbits(32) if seed is None else seed
    return Study(material, [*by_key.values()], pairings, indexes, games, seed=seed, **terms)


def _read(sets: Sequence[Path], lists: Sequence[Path]) -> tuple[Library, list[Deck]]:
    """All the cards, and the decks that are not shipped."""
    library, decks = shipped_library(), list[Deck]()
    try:
        for path in sets:
            library = FileReader(library).with_set(read_json(path))
        for path in lists:
            reader = FileReader(library)
            if not (entries := reader.deck_entries(read_json(path))):
                raise failure(path, "holds no deck.")
            decks += reader.decks(entries)
    except FaultsError as error:
        faults = [clean(f"{path}: {fault}") for fault in error.faults]
        more = ["`cardd check` lists every fault."] * error.cut_short
        raise click.ClickException("\n".join(faults + more)) from None
    return library, [*library.decks[len(shipped_library().decks) :], *decks]


def _trial_decks(cards: Sequence[str]) -> list[Deck]:
    """The shipped decks, each with a few of these cards in place of some of all its own."""
    shipped, size = shipped_library().decks, _NEW_CARDS_A_DECK
    groups = [cards[start : start + size] for start in range(0, len(cards), size)]
    decks = []
    for number in range(max(len(shipped), len(groups))):
        deck, added = shipped[number % len(shipped)], [*groups[number % len(groups)]] * MAX_COPIES
        room = DECK_SIZE - len(added)
        kept = [deck.cards[place * DECK_SIZE // room] for place in range(room)]
        decks.append(Deck(f"{deck.name} (trial {number + 1})", (*kept, *added)))
    return decks


def _key_of(name: str, decks: dict[str, Deck]) -> str:
    if title_key(name) not in decks:
        known = {key: deck.name for key, deck in decks.items()}
        raise click.UsageError(clean(unknown("deck", name, title_key(name), known)))
    return title_key(name)


def _outcomes(study: Study, jobs: int) -> Iterator[Outcome]:
    """The study's games in order, so that the number of jobs changes nothing."""
    size, every = _GAMES_AT_A_TIME[study.bot], range(study.games)
    batches = [every[start : start + size] for start in every[::size]]
    play = partial(play_games, study)
    if jobs == 1 or len(batches) == 1:
        yield from chain.from_iterable(map(play, batches))
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from chain.from_iterable(pool.map(play, batches))
    except BrokenProcessPool:
        raise click.ClickException("A worker process was killed.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leaves Ctrl-C to the parent, and ends with it however it ends."""

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _write(page: str, path: Path | None) -> Path:
    if path is None:
        path = server_folder().with_name("balance.html")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise failure(path, f"cannot be written: {error.strerror}.") from None
    with new_file(path, force=True, data_folders=()) as draft:
        draft.write_text(page, "utf-8")
    return path
