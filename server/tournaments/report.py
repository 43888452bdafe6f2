"""A tournament as it is told: the message, and its standings as CSV, JSON or a web page."""

import csv
import io
import json
from collections.abc import Sequence
from itertools import islice

import msgspec

from cardd.core.tournament import director, freezeout
from cardd.core.tournament.levels import level_at
from cardd.core.tournament.state import Progress, Terms, Tournament
from cardd.protocol.messages import LevelInfo, Placing, TournamentGame, TournamentInfo
from cardd.protocol.text import for_spreadsheet
from cardd.server import html

GAMES_TOLD = 200
MEDIA_TYPES = {"html": "text/html", "csv": "text/csv", "json": "application/json"}
SCORE_NAMES = {"freezeout": "Chips", "ladder": "Rating", "knockout": "Rounds won"}

_SECONDS_BETWEEN_RELOADS = 10
_STYLE = "tr > :nth-child(2) { text-align: left; white-space: normal; overflow-wrap: anywhere }"


def describe(code: str, t: Tournament, now: float) -> TournamentInfo:
    terms, progress, names = t.terms, t.progress, {n: e.name for n, e in t.entrants.items()}
    counted = (game for game in reversed(t.pairings.values()) if not game.void)
    games = [
        TournamentGame(
            game.number,
            game.round,
            game.room or None,
            [names[number] for number in game.players],
            list(game.points) if game.points else None,
            game.corrected,
        )
        for game in islice(counted, GAMES_TOLD)
    ]
    return TournamentInfo(
        code=code,
        status=progress.status,
        standings=director.standings(t),
        game=terms.game,
        format=terms.format,
        title=terms.title,
        host=terms.host,
        paused=progress.paused,
        open=director.is_open(t),
        pool=terms.buy_in * t.entries,
        games=games[::-1],
        level=level_info(terms, progress, now),
        deal={names[number]: share for number, share in freezeout.deal_shares(t).items()},
        agreed=[names[n] for n in progress.agreed] if now < progress.deal_until else None,
        notes=list(progress.notes),
    )


def level_info(terms: Terms, progress: Progress, now: float) -> LevelInfo | None:
    if terms.format != "freezeout" or progress.status != "playing":
        return None
    number, level, ends_at = level_at(terms.levels, now)
    return LevelInfo(number, level, round(ends_at - now, 1), level_at(terms.levels, ends_at).level)


def score_name(info: TournamentInfo) -> str:
    return SCORE_NAMES.get(info.format, "Points")


def show_points(points: float) -> str:
    """With a half as ½."""
    whole, part = divmod(points, 1)
    return f"{whole:,.0f}".lstrip("0") + "½" if part == 0.5 else f"{round(points, 2):,.10g}"


def show_result(game: TournamentGame) -> str:
    if len(game.players) == 1:
        return "a bye"
    result = "–".join(map(show_points, game.points)) if game.points else "playing"
    return result + " (corrected)" * game.corrected


def standings_rows(info: TournamentInfo) -> list[list[str]]:
    """The table for people, with its heading. It has prizes if there is a pool."""
    rows = [["Place", "Name", score_name(info), "Prize"]]
    for row in info.standings:
        prize = f"{row.prize:,}" if row.prize else ""
        rows.append([str(row.place or ""), row.name, show_points(row.score), prize])
    return rows if info.pool else [row[:-1] for row in rows]


def export(info: TournamentInfo, format: str, live: bool = False) -> str:
    """The standings in one of `MEDIA_TYPES`. A `live` page reloads itself until the end."""
    if format == "json":
        fields = msgspec.to_builtins(info)
        return json.dumps({name: fields[name] for name in fields if name != "type"}) + "\n"
    return _csv(info.standings) if format == "csv" else _html(info, live)


def show_status(info: TournamentInfo) -> str:
    return "paused" if info.paused and info.status == "playing" else info.status


def _csv(standings: Sequence[Placing]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["place", "name", "score", "prize"])
    for row in standings:
        writer.writerow([row.place, for_spreadsheet(row.name), row.score, row.prize])
    return text.getvalue()


def _html(info: TournamentInfo, live: bool) -> str:
    headings, *rows = standings_rows(info)
    games = [[str(g.number), " – ".join(g.players), show_result(g)] for g in info.games[::-1]]
    reload = f'<meta http-equiv="refresh" content="{_SECONDS_BETWEEN_RELOADS}">'
    parts = [
        reload * (live and info.status != "over"),
        html.tag("h1", info.title),
        html.tag("p", f"Tournament {info.code}, {show_status(info)}.", "note"),
        html.text_table(headings, rows),
        *(html.tag("p", note) for note in info.notes),
    ]
    if games:
        parts += [html.tag("h2", "Games"), html.text_table(["Game", "Players", "Result"], games)]
    return html.page(info.title, parts, _STYLE)
