"""What a table's page says of the room: who is there, the clocks, and how it ended."""

from collections.abc import Sequence

from cardd.core.options import form_options, show_value
from cardd.protocol.messages import Result
from cardd.protocol.scene import AnyWidget, Column, Field, Grid, Line, Pickable, Row, Text, Timer
from cardd.server.catalog import HostedGame
from cardd.server.pages import table_menu as menu
from cardd.server.rooms.audience import News


def waiting_room(
    hosted: HostedGame, news: News, player: str, level: str, link: str
) -> tuple[AnyWidget, str]:
    """The body and the prompt before play begins."""
    table = news.table
    parts: list[AnyWidget] = [
        Text(f"Table {table.code}" + f" · {link}" * bool(link), "strong"),
        Text(_options(hosted, news), "quiet"),
        _seats(news, player),
        Text(""),
    ]
    if not news.may_stand_in(player):
        parts += [menu.SIT] if news.seat is None else []
        return Column(parts), f"Waiting for the seats to fill, or for {table.host} to start."
    levels = Field("Bot level", level, list(hosted.bots), id="room:level", pick=Pickable("b"))
    free = bool(hosted.free_seats(table))
    buttons = [menu.ADD_BOT, menu.FILL] * free
    buttons += [menu.START] * (len(table.sitters) >= hosted.game.min_seats)
    buttons += [menu.LINK] * bool(link)
    parts += [*[levels] * free, Row(buttons)]
    if menu.START in buttons:
        return Column(parts), "Choose Start to play now, or wait for the other seats to fill."
    if not free:
        return Column(parts), f"Waiting for {', '.join(table.awaited)} to sit down."
    return Column(parts), "Friends see this table in their lobby. Wait for them, or add bots."


def about(hosted: HostedGame, news: News, player: str) -> Column:
    table, fairness = news.table, news.table.fairness
    clock = f"Each move may take {table.clock.move:g} s, and then a bank of {table.clock.bank:g} s."
    if not fairness.verifiable:
        promise = (
            "The secret behind the deals stays with the server, since it would show folded hands."
        )
    elif fairness.secret is None:
        promise = "The secret behind all chance is shown at the end, and with it every hidden card."
    else:
        promise = "Export this game from its replay, and `cardd verify FILE` checks all its chance."
    entropy = "" if news.seat is None else table.sitter(news.seat).entropy
    facts = {
        "commitment": ("Hash of the secret", fairness.commitment),
        "entropy": ("Your number", entropy),
        "secret": ("The secret", fairness.secret),
    }
    lines: list[AnyWidget] = [
        _seats(news, player),
        Text(""),
        Text(_options(hosted, news)),
        Text(clock if table.is_timed else "There is no clock."),
        Text(""),
        Text(promise),
    ]
    # By these ids a client can find them, and check them.
    for name, (label, value) in facts.items():
        lines += [Text(f"{label}:", "quiet"), Text(value, id=f"fair:{name}")] if value else []
    return Column(lines, "start")


def _seats(news: News, player: str) -> Grid:
    kept = (f"kept for {name}" for name in news.table.awaited)
    cells: list[AnyWidget] = []
    for number, seat in enumerate(news.seats, 1):
        notes = {
            "you": seat.name == player,
            "host": seat.name == news.table.host,
            "left": seat.left,
            "away": seat.away,
            "not here": bool(seat.name) and not seat.connected and not seat.left,
        }
        note = ", ".join(word for word, holds in notes.items() if holds)
        name = f"{seat.name} ({note})" if note else seat.name or next(kept, "free")
        cells += [Text(f"Seat {number}", "quiet"), Text(name, "normal" if seat.name else "quiet")]
    return Grid(cells, 2)


def _options(hosted: HostedGame, news: News) -> str:
    table = news.table
    changed = [
        f"{option.label.lower()} {show_value(table.options[name])}"
        for name, option in form_options(hosted.game.options_type).items()
        if name in table.options and show_value(table.options[name]) != show_value(option.default)
    ]
    changed += ["a password"] * bool(table.password)
    return f"Options: {'; '.join(changed) or 'the usual'}."


def prompt_at_table(news: News, game_prompt: str) -> str:
    table = news.table
    if table.result:
        offered = " A rematch is waiting." if table.rematch and news.seat is not None else ""
        return verdict(table.result, news.seat) + offered
    if table.status == "paused":
        return f"Paused, until {table.host} resumes."
    if news.seat is not None and table.sitter(news.seat).away:
        return "Your time ran out three times. Choose I am back to play on."
    absent = [str(seat.name) for seat in news.seats if not (seat.connected or seat.left)]
    return f"{game_prompt} Not here: {', '.join(absent)}.".strip() if absent else game_prompt


def timers(news: News) -> list[Timer]:
    """Those that run, one's own first."""
    clock = news.clocks.read()
    running = [
        Timer(news.table.sitter(seat).name, times.move, times.bank, own=seat == news.seat)
        for seat, times in enumerate(clock.seats if clock else ())
        if times and times.running
    ]
    return sorted(running, key=lambda timer: not timer.own)


def verdict(result: Result, seat: int | None) -> str:
    winners = [name for name, rank in zip(result.players, result.ranks, strict=True) if rank == 1]
    if len(result.players) == 1:
        return "Game over."
    if len(winners) == len(result.players):
        return "Game over: a draw."
    if len(winners) > 1:
        return f"Game over: {' and '.join(winners)} share first place."
    if seat is not None and result.ranks[seat] == 1:
        return "Game over: you win!"
    return f"Game over: {winners[0]} wins."


def standings(result: Result) -> Sequence[Line]:
    seats = zip(result.ranks, result.players, result.scores, strict=True)
    rows = sorted(seats, key=lambda row: row[0])
    places = "; ".join(f"{rank}. {name} ({score:,})" for rank, name, score in rows)
    return [Line(f"Final standings: {places}", "strong")]
