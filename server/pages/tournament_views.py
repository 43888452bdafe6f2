"""The parts of a tournament's screens: its clock, standings, games, and a player's own news."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from cardd.core.tournament.prizes import POINTS_FORMULA
from cardd.protocol.messages import Level, LevelInfo, Placing, TournamentGame, TournamentInfo
from cardd.protocol.scene import AnyWidget, Column, Grid, Text, Timer, Tone
from cardd.protocol.text import counted, shorten
from cardd.server.pages.page import button, table_of
from cardd.server.store.tournaments import Listed, SeasonRow
from cardd.server.tournaments.report import show_points, show_result, show_status, standings_rows
from cardd.server.tournaments.terms import FORMAT_NAMES

_ROWS_SHOWN = 50
_LARGEST_CROSS_TABLE = 10
_NAME_CELLS_IN_CROSS_TABLE = 12
_LAST_ROUNDS = {1: "Final", 2: "Semi-finals", 3: "Quarter-finals"}


def list_of_tournaments(listed: Iterable[Listed]) -> Grid | None:
    cells: list[AnyWidget] = []
    for code, terms, progress, place, field in listed:
        state = f"{ordinal(place)} of {field:,}" if place else progress.status
        hint = f"{terms.host}'s {FORMAT_NAMES[terms.format]}."
        cells += [
            button(f"tournament/{code}", f"Open {code}", "", hint),
            Text(terms.title, wrap=False),
            Text(state, "good" if state == "registering" else "quiet", wrap=False),
        ]
    return Grid(cells, 3) if cells else None


def standings(info: TournamentInfo, player: str = "", limit: int = _ROWS_SHOWN) -> AnyWidget:
    """The leaders, and the player's own row wherever it stands."""
    if not info.standings:
        return Text("Nobody has entered yet.", "quiet")
    titles, *rows = standings_rows(info)
    shown = [at for at, row in enumerate(info.standings) if at < limit or row.name == player]
    tones: list[Tone] = [
        "strong" if row.name == player else "quiet" if row.out else "normal"
        for row in map(info.standings.__getitem__, shown)
    ]
    if info.status == "registering":
        return table_of([["Entrants"], *([rows[at][1]] for at in shown)], 0, tones)
    return table_of([titles, *(rows[at] for at in shown)], 1, tones)


def stakes(level: Level) -> str:
    if level.blinds is None:
        return "a break"
    return "{:,}/{:,}".format(*level.blinds) + f", ante {level.ante:,}" * bool(level.ante)


def level_name(level: LevelInfo) -> str:
    return f"Level {level.number}" if level.level.blinds else "Break"


def level_line(level: LevelInfo) -> str:
    now = f": {stakes(level.level)}" * bool(level.level.blinds)
    return f"{level_name(level)}{now}. Next: {stakes(level.next)}."


def level_timer(level: LevelInfo) -> Timer:
    return Timer(level_name(level), level.left, 0, allowed=level.level.seconds)


def structure(levels: Iterable[Level]) -> Grid:
    rows, number = [["Level", "Blinds", "Minutes"]], 0
    for level in levels:
        number += bool(level.blinds)
        rows.append([str(number) * bool(level.blinds), stakes(level), f"{level.seconds / 60:.3g}"])
    return table_of(rows, 1)


def summary(info: TournamentInfo) -> str:
    """How many are in it, and for what."""
    count, left = len(info.standings), sum(_is_in(info, row) for row in info.standings)
    is_thinning = left < count and info.status != "over"
    field = f"{left:,} of {count:,} left" if is_thinning else counted(count, "entrant")
    pool = f" · prize pool {info.pool:,}" * bool(info.pool)
    return f"{show_status(info).capitalize()} · {field}{pool}"


def _is_in(info: TournamentInfo, row: Placing) -> bool:
    """One who withdraws from a freezeout has no place until their chips are gone."""
    return not row.out or (info.format == "freezeout" and row.score > 0)


def heading(info: TournamentInfo, level: LevelInfo | None, before: str = "") -> list[AnyWidget]:
    return [
        Text(before + summary(info), "strong"),
        *([Text(level_line(level))] if level else []),
        *(Text(note, "notice") for note in info.notes[-3:]),
    ]


def results(info: TournamentInfo) -> AnyWidget:
    """A knockout's bracket, a small round robin's cross table, or else the games by round."""
    if not info.games:
        return Text("No game has begun.", "quiet")
    if info.format == "round_robin" and len(info.standings) <= _LARGEST_CROSS_TABLE:
        return _cross_table(info)
    rounds = (len(info.standings) - 1).bit_length()
    parts: list[AnyWidget] = []
    latest_first = sorted(info.games, key=lambda game: (game.round, game.number), reverse=True)
    for round, games in groupby(latest_first[:_ROWS_SHOWN], key=lambda game: game.round):
        name = _LAST_ROUNDS.get(rounds + 1 - round) if info.format == "knockout" else None
        parts.append(Text(name or (f"Round {round}" if round else "The latest games"), "strong"))
        parts += [Text(game_line(game)) for game in games]
    return Column(parts, "start")


def game_line(game: TournamentGame) -> str:
    return f"{' – '.join(game.players)}: {show_result(game)}"


def _cross_table(info: TournamentInfo) -> Grid:
    names = [row.name for row in info.standings]
    won = {
        (one, other): show_points(game.points[seat]) if game.points else "…"
        for game in info.games
        for seat, (one, other) in enumerate([game.players, game.players[::-1]])
    }
    rows = [["", *(str(number) for number in range(1, len(names) + 1))]]
    for number, one in enumerate(names, 1):
        cells = ("·" if one == other else won.get((one, other), "") for other in names)
        rows.append([f"{number} {shorten(one, _NAME_CELLS_IN_CROSS_TABLE)}", *cells])
    return table_of(rows, 0)


def deal(info: TournamentInfo) -> Column:
    chips = {row.name: show_points(row.score) for row in info.standings}
    rows = [
        [name, chips[name], f"{share:,}", "yes" * (name in (info.agreed or ()))]
        for name, share in info.deal.items()
    ]
    about = Text("A deal would share the prizes left by the Independent Chip Model.")
    return Column([about, table_of([["Name", "Chips", "Share", "Agrees"], *rows], 0)], "start")


def own_row(info: TournamentInfo, player: str) -> Placing | None:
    return next((row for row in info.standings if row.name == player), None)


def news_for(info: TournamentInfo, player: str) -> str:
    """How the player stands, and what comes next."""
    own, count = own_row(info, player), len(info.standings)
    if info.status == "registering":
        return f"Waiting for {info.host} to start. You will be taken to your table."
    placed = f"You finished {ordinal(own.place)} of {count:,}" if own and own.place else ""
    placed += f", and win {own.prize:,}." if own and own.prize else "." * bool(placed)
    if info.status == "over":
        winners = " and ".join(row.name for row in info.standings[:3] if row.place == 1)
        return f"The tournament is over. {placed or (winners and f'First: {winners}.')}".strip()
    if info.agreed is not None and info.deal:
        return "A deal is on offer." + " Choose Deal to answer." * (player in info.deal)
    if own and own.out and _is_in(info, own):
        return "You have withdrawn. Your place is settled when the blinds have taken your chips."
    if own and own.out:
        return (
            f"{placed if info.format == 'freezeout' else 'You are out.'} You can watch any table."
        )
    if info.paused:
        return f"The tournament is paused, until {info.host} resumes it."
    if info.level and info.level.level.blinds is None:
        return f"A break. Next: {stakes(info.level.next)}."
    if own is None:
        return "Pick a table to watch."
    if info.level:
        return "Your next hand will come by itself."
    return "You will be taken to your next game, if you have one."


def ordinal(place: int) -> str:
    last = 0 if place % 100 in (11, 12, 13) else place % 10
    return f"{place:,}{({1: 'st', 2: 'nd', 3: 'rd'}).get(last, 'th')}"


def season_table(rows: Sequence[SeasonRow]) -> Column:
    places: dict[tuple[int, float], int] = {}
    cells = [
        [
            str(places.setdefault((points, net), at)),
            name,
            f"{points:,}",
            f"{net:+,.10g}",
            str(events),
        ]
        for at, (name, points, net, events) in enumerate(rows, 1)
    ]
    table = table_of([["Place", "Name", "Points", "Net", "Played"], *cells], 1)
    about = f"{POINTS_FORMULA} Net is prizes less buy-ins, with each cash game's net."
    return Column([table, Text(""), Text(about, "quiet")], "start")
