"""What a table's page says of the room: who is there, the clocks, and how it ended."""

from collections.abc import Sequence
from string import ascii_uppercase

from cardd.core.options import form_options, show_value
from cardd.protocol.messages import Result
from cardd.protocol.scene import AnyWidget, Column, Grid, Line, Row, Text, Timer
from cardd.server.catalog import HostedGame
from cardd.server.pages import table_menu as menu
from cardd.server.pages.page import button
from cardd.server.rooms.audience import SeatUpdate
from cardd.server.table import stand_in_name


def waiting_room(
    hosted: HostedGame, update: SeatUpdate, player: str, level: str, link: str
) -> tuple[AnyWidget, str]:
    """The body and the prompt before play begins."""
    table = update.table
    parts: list[AnyWidget] = [
        Text(
            f"Table {table.code}" + f" · {link}" * bool(link), "strong", touch=f"Table {table.code}"
        ),
        Text(_options(hosted, update), "quiet"),
        _seats(hosted, update, player),
        Text(""),
    ]
    if hosted.game.teams and update.seat is not None:
        seats = [
            button(f"room:seat:{seat}", f"Sit in seat {seat + 1}", str(seat + 1) * (seat < 9))
            for seat in table.open_seats
        ]
        parts.append(Row(seats))
    if not update.attendance.may_start(table, player):
        parts += [menu.SIT] if update.seat is None else []
        return Column(parts), f"Waiting for the seats to fill, or for {table.host} to start."
    levels = menu.bot_levels(hosted, level, "b")
    free = bool(hosted.free_seats(table))
    buttons = [menu.ADD_BOT, menu.FILL] * free
    buttons += [menu.START] * (len(table.sitters) >= hosted.game.min_seats)
    buttons += [menu.LINK] * bool(link)
    parts += [*[levels] * free, Row(buttons)]
    if menu.START in buttons:
        return Column(parts), "Choose Start to play now, or wait for the other seats to fill."
    if not free or (table.begins_with and table.awaited):
        return Column(parts), f"Waiting for {', '.join(table.awaited)} to sit down."
    return Column(parts), "Friends see this table in their lobby. Wait for them, or add bots."


def about(hosted: HostedGame, update: SeatUpdate, player: str) -> Column:
    table, fairness = update.table, update.table.fairness
    clock = f"Each move may take {table.clock.move:g} s, and then a bank of {table.clock.bank:g} s."
    if not fairness.verifiable:
        promise = (
            "The secret behind the deals stays with the server, since it would show folded hands."
        )
    elif fairness.secret is None:
        promise = "The secret behind all chance is shown at the end, and with it every hidden card."
    else:
        promise = "Export this game from its replay, and `cardd verify FILE` checks all its chance."
    entropy = "" if update.seat is None else table.sitter(update.seat).entropy
    facts = {
        "commitment": ("Hash of the secret", fairness.commitment),
        "entropy": ("Your number", entropy),
        "secret": ("The secret", fairness.secret),
    }
    lines: list[AnyWidget] = [
        _seats(hosted, update, player),
        Text(""),
        Text(_options(hosted, update)),
        Text(clock if table.is_timed else "There is no clock."),
        Text(""),
        Text(promise),
    ]
    # By these ids a client can find them, and check them.
    for name, (label, value) in facts.items():
        lines += [Text(f"{label}:", "quiet"), Text(value, id=f"fair:{name}")] if value else []
    return Column(lines, "start")


def _seats(hosted: HostedGame, update: SeatUpdate, player: str) -> Grid:
    kept = (f"kept for {name}" for name in update.table.awaited)
    teams = {
        seat: f", team {at}"
        for at, team in zip(ascii_uppercase, hosted.game.teams, strict=False)
        for seat in team
    }
    cells: list[AnyWidget] = []
    for number, seat in enumerate(update.seats, 1):
        notes = {
            "you": seat.name == player,
            "host": seat.name == update.table.host,
            "left": seat.left,
            "away": seat.away,
            "not here": bool(seat.name) and not seat.connected and not seat.left,
        }
        sitter = update.table.seats[number - 1]
        shown = stand_in_name(sitter.name) if sitter and sitter.has_stand_in() else seat.name
        note = ", ".join(word for word, holds in notes.items() if holds)
        name = f"{shown} ({note})" if note else shown or next(kept, "free")
        label = f"Seat {number}{teams.get(number - 1, '')}"
        cells += [Text(label, "quiet"), Text(name, "normal" if seat.name else "quiet")]
    return Grid(cells, 2)


def _options(hosted: HostedGame, update: SeatUpdate) -> str:
    table = update.table
    changed = [
        f"{option.label.lower()} {show_value(table.options[name])}"
        for name, option in form_options(hosted.game.options_type).items()
        if name in table.options and show_value(table.options[name]) != show_value(option.default)
    ]
    changed += ["a password"] * bool(table.password)
    return f"Options: {'; '.join(changed) or 'the usual'}."


def prompt_at_table(update: SeatUpdate, player: str, game_prompt: str) -> str:
    if update.all_is_well:
        return game_prompt
    table, attendance = update.table, update.attendance
    if table.result:
        offered = " A rematch is waiting." if table.rematch and update.seat is not None else ""
        return verdict(table.result, update.seat) + offered
    if table.status == "paused":
        may_resume = attendance.may_resume(table, player)
        return "Paused. Choose Resume." if may_resume else f"Paused, until {table.host} resumes."
    if update.seat is not None and table.sitter(update.seat).away:
        return "Your time ran out, and you are away. Choose I am back to play on."
    if attendance.adjourned:
        return f"Adjourned, until someone plays on. {game_prompt}".strip()
    if player in attendance.agreed:
        return f"The others are asked whether to end the game. {game_prompt}".strip()
    other = menu.absent_opponent(update, player)
    if other and not other.has_stand_in() and not update.deciding:
        state = "has left" if other.left else "is away" if other.away else "sits out"
        bot = ", play on against a bot," * other.awaits_stand_in
        return f"{other.name} {state}. Claim the win{bot} or wait."
    absent = menu.absentees(update)
    return f"{game_prompt} Not here: {', '.join(absent)}.".strip() if absent else game_prompt


def timers(update: SeatUpdate) -> list[Timer]:
    """Those that run, one's own first."""
    clocks = update.clocks
    running: list[Timer] = []
    if clocks and (reading := clocks.read()):
        clock = reading.info
        unasked = clocks.interval.unasked if clocks.interval else ()
        for seat, times in enumerate(clock.seats):
            if times and times.running and seat not in unasked:
                name, own = update.seats[seat].name or "", seat == update.seat
                timer = Timer(name, times.move, times.bank, own, clock.move)
                running.insert(0 if own else len(running), timer)
    return running


def verdict(result: Result, seat: int | None) -> str:
    names = _names(result)
    winners = [name for name, rank in zip(names, result.ranks, strict=True) if rank == 1]
    if len(names) == 1:
        return "Game over."
    if len(winners) == len(names):
        return "Game over: a draw."
    if team := next((t for t in result.teams if [names[at] for at in t] == winners), None):
        return (
            f"Game over: {'your team wins!' if seat in team else ' and '.join(winners) + ' win.'}"
        )
    if len(winners) > 1:
        return f"Game over: {' and '.join(winners)} share first place."
    wins = "you win" if seat is not None and result.ranks[seat] == 1 else f"{winners[0]} wins"
    if len(names) == 2 and (loser := result.ranks.index(2)) in result.forfeits + result.stand_ins:
        return f"Game over: {wins}, since {result.players[loser]} forfeited."
    return f"Game over: {wins}{'!' if wins == 'you win' else '.'}"


def standings(result: Result) -> Sequence[Line]:
    names = [
        name + ", by forfeit" * (at in result.forfeits) for at, name in enumerate(_names(result))
    ]
    rows = sorted(zip(result.ranks, names, result.scores, strict=True), key=lambda row: row[0])
    places = "; ".join(f"{rank}. {name} ({score:,})" for rank, name, score in rows)
    return [Line(f"Final standings: {places}", "strong")]


def _names(result: Result) -> list[str]:
    named = enumerate(result.players)
    return [stand_in_name(name) if seat in result.stand_ins else name for seat, name in named]
