"""A study's results as JSON, as tables in a terminal, and as one HTML page with plots."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from cardd.core.games.pikcards.cards.wording import listed
from cardd.protocol.text import counted
from cardd.server import html
from cardd.server.arena import plots
from cardd.server.arena.report import plain_table
from cardd.server.arena.standings import Estimate
from cardd.server.tools.balance.study import EARLY, CardResult, Results

_DECK_HEADINGS = ("deck", "wins", "95% interval", "games")
_CARD_HEADINGS = ("card", "drawn", "then played", "effect", "95% interval", "stands out")
_MATCH_UPS = "Each row's wins against each column, in per cent, with the 95% interval."
_EFFECTS = (
    f"The effect is what one copy among a deck's first {EARLY} cards adds to its chance of winning,"
    " in percentage points, in place of that deck's median card."
)
_STYLES = {1: "green", 0: "", -1: "red"}


def summary(results: Results) -> dict[str, Any]:
    """What `--json` prints."""
    study, cards = results.study, results.cards()
    return {
        "games": study.games,
        "seed": study.seed,
        "bot": study.bot,
        "lanes": study.lanes,
        "mean_rounds": results.mean_rounds,
        "first_player": results.first_player._asdict(),
        "decks": [
            {
                "name": study.decks[deck].name,
                **results.score(deck)._asdict(),
                "games": results.games(deck),
                "against": [
                    {"name": study.decks[other].name, **score._asdict()}
                    for other, score in results.against(deck).items()
                ],
            }
            for deck in _ranking(results)
        ],
        "cards": [
            card._asdict()
            | {"effect": card.effect and card.effect.mean, "ci95": card.effect and card.effect.ci95}
            for card in cards
        ],
        "strong": [card.name for card in cards if card.verdict == "strong"],
        "weak": [card.name for card in reversed(cards) if card.verdict == "weak"],
    }


def _ranking(results: Results) -> list[int]:
    """The judged decks from best to worst, and then their opponents."""
    study = results.study
    return sorted(
        range(len(study.decks)),
        key=lambda deck: (deck not in study.judged, -results.score(deck).mean),
    )


def _scope(results: Results) -> str:
    study = results.study
    return (
        f"{counted(study.games, 'game')} between {study.bot} bots on"
        f" {counted(study.lanes, 'lane')}, seed {study.seed}"
    )


def _findings(results: Results) -> list[str]:
    study, first, cards = results.study, results.first_player, results.cards()
    pairs = [(deck, *met) for deck in _ranking(results) for met in results.against(deck).items()]
    winner, loser, score = max(pairs, key=lambda pair: pair[2].mean)
    lines = [
        f"A game lasts {results.mean_rounds:.1f} rounds on average, and the first player wins"
        f" {first.mean:.1%} ({_interval(first)}).",
        f"The most one-sided pairing is {study.decks[winner].name} over {study.decks[loser].name},"
        f" at {score.mean:.1%} ({_interval(score)}).",
    ]
    for verdict, ordered in ("strong", cards), ("weak", cards[::-1]):
        named = [f"{one.name} ({_effect(one)[0]})" for one in ordered if one.verdict == verdict]
        lines += [f"Too {verdict} beside their decks' other cards: {listed(named)}."] * bool(named)
    return lines if any(card.verdict for card in cards) else [*lines, "No card stands out."]


def _interval(estimate: Estimate, form: str = ".1f") -> str:
    return " to ".join(f"{100 * end:{form}}" for end in estimate.ci95 or ())


def _effect(card: CardResult) -> tuple[str, str]:
    if card.effect is None:
        return "", "starts in hand"
    return f"{100 * card.effect.mean:+.1f}", _interval(card.effect, "+.1f")


def _deck_rows(results: Results) -> list[Sequence[str]]:
    return [
        (
            f"{number} {results.study.decks[deck].name}",
            f"{results.score(deck).mean:.1%}",
            _interval(results.score(deck)),
            f"{results.games(deck):,}",
        )
        for number, deck in enumerate(_ranking(results), 1)
    ]


def _card_rows(results: Results) -> list[Sequence[str]]:
    return [
        (card.name, f"{card.drawn:.0%}", f"{card.played:.0%}", *_effect(card), card.verdict or "")
        for card in results.cards()
    ]


def _match_ups(results: Results) -> list[tuple[str, list[Estimate | None]]]:
    """A row for each judged deck, with a column for every deck."""
    ranking = _ranking(results)
    return [
        (f"{number} {results.study.decks[deck].name}", [*map(results.against(deck).get, ranking)])
        for number, deck in enumerate(ranking, 1)
        if deck in results.study.judged
    ]


def _side(score: Estimate) -> int:
    """1 or −1 if the interval is wholly above or below an even score, and otherwise 0."""
    return (score.ci95[0] > 0.5) - (score.ci95[1] < 0.5) if score.ci95 else 0


def _numbers(results: Results) -> list[str]:
    return [str(number + 1) for number in range(len(results.study.decks))]


# In a terminal. Names are `Text`, so that they are never read as markup.


def print_results(console: Console, results: Results) -> None:
    console.print(Text.assemble(("Pikcards", "bold"), f", {_scope(results)}"), "", sep="\n")
    console.print(_table(_DECK_HEADINGS, _deck_rows(results)), "", sep="\n")
    match_ups = _table(["", *_numbers(results)], [])
    for name, scores in _match_ups(results):
        match_ups.add_row(Text(name), *(_cell(score) if score else "" for score in scores))
    wide = console.measure(match_ups, options=console.options.update_width(10_000)).maximum
    if wide <= console.width:
        console.print(_MATCH_UPS, match_ups, "", sep="\n")
    else:
        console.print("The match-ups are too wide for this window. They are in the report.\n")
    console.print(_EFFECTS, _table(_CARD_HEADINGS, _card_rows(results)), "", sep="\n")
    for line in _findings(results):
        console.print(Text(line), soft_wrap=True)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    table = plain_table(headings[0], *(Column(one, justify="right") for one in headings[1:]))
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _cell(score: Estimate) -> Text:
    interval = _interval(score, ".0f").replace(" to ", "–")
    mean = f"{100 * score.mean:.0f}", _STYLES[_side(score)]
    return Text.assemble(mean, (f"\n{interval}", "dim"))


# As a page


def html_report(results: Results) -> str:
    decks = [(results.study.decks[one].name, results.score(one)) for one in _ranking(results)]
    cards = [(card.name, card.effect) for card in results.cards() if card.effect]
    colours = [{"strong": 2, "weak": 6, None: 7}[card.verdict] for card in results.cards()]
    match_ups = [
        (name, [_html_cell(score) for score in scores]) for name, scores in _match_ups(results)
    ]
    parts = [
        html.tag("h1", "Pikcards: balance"),
        html.tag("p", _scope(results), "note"),
        *(html.tag("p", line) for line in _findings(results)),
        html.tag("h2", "Decks"),
        html.text_table(_DECK_HEADINGS, _deck_rows(results)),
        plots.intervals_plot(_in_per_cent(decks), 50, "wins, in per cent"),
        html.tag("h2", "Match-ups"),
        html.tag("p", _MATCH_UPS, "note"),
        html.table(["", *_numbers(results)], match_ups),
        html.tag("h2", "Cards"),
        html.tag("p", _EFFECTS, "note"),
        plots.intervals_plot(_in_per_cent(cards), 0, "effect, in percentage points", colours),
        html.text_table(_CARD_HEADINGS, _card_rows(results)),
    ]
    return html.page("Pikcards: balance", parts, plots.STYLE)


def _html_cell(score: Estimate | None) -> str:
    if score is None:
        return "<td></td>"
    return html.verdict_cell(_side(score), f"{100 * score.mean:.0f}", _interval(score, ".0f"))


def _in_per_cent(rows: Sequence[tuple[str, Estimate]]) -> list[tuple[str, Estimate]]:
    return [
        (name, Estimate(100 * mean, ends and (100 * ends[0], 100 * ends[1])))
        for name, (mean, ends) in rows
    ]
