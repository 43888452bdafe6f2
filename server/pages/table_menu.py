"""A table's menu: its choices, the requests that they stand for, and the questions before some."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from cardd.core.game import Extra, Record, RoomRequest
from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import Button, Column, Field, Pickable, Row, Text
from cardd.server.catalog import HostedGame
from cardd.server.pages.page import QUIT, button
from cardd.server.rooms.audience import SeatUpdate
from cardd.server.rooms.hosting import removal_spoils
from cardd.server.table import Sitter


def _field(
    name: str, label: str, key: str, hint: str, note: str = "", secret: bool = False
) -> Field:
    return Field(label, note=note, secret=secret, id=f"room:{name}", pick=Pickable(key, hint))


RULES = button("room:rules", "Rules", "?")
CHAT = _field("chat", "Chat", "!", "Say something to the table.", "your words")
TYPE = Field(
    "Type a move", id="room:type", pick=Pickable("/", "As the rules write it.", spare_keys=True)
)
HINT = button("room:hint", "Hint", "*", "Ask for the best move.")
MENU = button("room:menu", "Menu", "esc")
LOBBY = button("room:lobby", "Lobby", "l", "Look at the lobby. Your seat is kept.")
LEAVE = button("room:leave", "Leave table", "x", "Give up your seat.", "bad")
RESIGN = button("room:resign", "Resign", "g", "Give up this game as lost.", "bad")
END = button("room:end", "End game", "e", "End it for everyone, as it stands.", "bad")
SIT = button("room:sit", "Take a seat", "t", tone="good")
SIT_OUT = button("room:sit_out", "Sit out", "o", "Keep your seat, but miss the next deals.")
SIT_IN = button("room:sit_in", "Sit in", "i", "Play again from the next deal.", "good")
I_AM_BACK = button("room:sit_in", "I am back", "i", "Play your own seat again.", "good")
CLAIM = button("room:claim_win", "Claim the win", "c", "The other player forfeits.", "good")
PLAY_ON = button("room:play_on", "Play on", "y", "A bot takes their place. You risk no rating.")
PAUSE = button("room:pause", "Pause", "p", "Stop the game and its clocks.")
RESUME = button("room:resume", "Resume", "p", "Go on with the game.", "good")
ADD_BOT = button("room:add_bot", "Add a bot", "a")
FILL = button("room:fill", "Fill with bots", "f", "Bots take all the free seats.")
START = button("room:start", "Start", "s", "Begin with those who are here.", "good")
INVITE = _field("invite", "Invite", "v", "Keep a seat for someone.", "a name")
REMOVE = button("room:remove", "Remove", "m", "Take a bot, a person or an invitation away.")
REMOVE_BY_NAME = _field("remove", "Remove", "", "")
"""It is never shown, and lets "remove Bo" be typed."""
RECLAIM = button("room:reclaim", "Give a name back", hint="For a player whose device forgot them.")
LOCK = _field("lock", "Password", "w", "Newcomers must give it.", "none", secret=True)
UNLOCK = button("room:unlock", "Take the password off", "u")
FOLLOW = button("room:follow", "Watch the rematch", "r", tone="good")
REMATCH = button(
    "room:rematch", "Rematch", "r", "The same game again, with the same players.", "good"
)
REPLAY = button("room:replay", "Replay", "v", "Step through this game, or export it.")
AGAIN = button("room:again", "New table", "n", "Make another table of this game.")
LINK = button("room:link", "Link and QR code", "k", "Let a phone join this table.")
PREFERENCES = button("room:preferences", "Preferences", "f", "They are remembered for you.")
ABOUT = button("room:about", "About this table", "b", "Who is here, the clock, and fair dealing.")

_NO, _YES = button("room:no", "No", "n"), button("room:yes", "Yes", "y", tone="bad")
_ASK = button("room:agree", "Ask the others", "a", "If all who are here agree, nobody loses.")
_AGREE, _REFUSE = button("room:agree", "Agree", "a"), button("room:play_on", "Play on", "n")
_PLAN_HINT = "Choose it now for when your turn comes, or take it back."
_A_LOSS = "This counts as a loss."

_PLAIN_REQUESTS: dict[str, type[messages.ToRoom]] = {
    "leave": messages.Leave,
    "resign": messages.Resign,
    "end": messages.End,
    "start": messages.Start,
    "pause": messages.Pause,
    "resume": messages.Resume,
    "sit_out": messages.SitOut,
    "sit_in": messages.SitIn,
    "claim_win": messages.ClaimWin,
    "play_on": messages.PlayOn,
}


def request_for(command: str, text: str, update: SeatUpdate) -> messages.ToRoom | None:
    code = update.table.code
    match command.split(":"):
        case ["agree"]:
            return messages.End(room=code, ask=True)
        case ["chat"]:
            return messages.Chat(room=code, text=text)
        case ["invite"]:
            return messages.Invite(room=code, name=text)
        case ["remove"]:
            return messages.Remove(room=code, name=text)
        case ["lock"] if text.strip():
            return messages.Lock(room=code, password=text)
        case ["seat", number] if number.isdecimal():
            return messages.TakeSeat(room=code, seat=int(number))
        case ["lock"]:
            raise RefusalError("No password was typed, so nothing has changed.", Code.UNREADABLE)
        case ["unlock"]:
            return messages.Lock(room=code)
        case ["plan", name]:
            return messages.PlanAhead(room=code, plan=None if name == update.plan else name)
    return _PLAIN_REQUESTS[command](room=code) if command in _PLAIN_REQUESTS else None


def _control(extra: Extra) -> Button | Field:
    return replace(extra.control, id=f"room:extra:{extra.control.id}")


def extras_at_hand(update: SeatUpdate) -> list[Button | Field]:
    return [_control(extra) for extra in update.extras if extra.at_hand]


def bottom_line(update: SeatUpdate, player: str, hints: bool) -> list[Button | Field]:
    if update.table.status == "over":
        return [*_afterwards(update), LOBBY, RULES, CHAT, MENU, QUIT]
    if update.deciding:
        return [*extras_at_hand(update), RULES, CHAT, TYPE, *[HINT] * hints, MENU]
    first = [] if update.all_is_well else _urgent(update, player)
    for plan in () if first else update.plans:
        first.append(_plan_button(plan.name, plan.label, plan.key, plan.name == update.plan))
    return [*first, *extras_at_hand(update), RULES, CHAT, MENU]


@lru_cache(64)
def _plan_button(name: str, label: str, key: str, chosen: bool) -> Button:
    return button(f"room:plan:{name}", "✓ " * chosen + label, key, _PLAN_HINT)


def _urgent(update: SeatUpdate, player: str) -> list[Button]:
    """What it takes for the game to go on, if that is up to this player."""
    if _may_resume(update, player):
        return [RESUME]
    if is_away(update):
        return [I_AM_BACK]
    other = absent_opponent(update, player)
    if other and not other.has_stand_in():
        return [CLAIM, *[PLAY_ON] * other.awaits_stand_in]
    return []


def absent_opponent(update: SeatUpdate, player: str) -> Sitter | None:
    """The one from whom this player could claim the win."""
    seat = update.attendance.claimable_seat(update.table, update.match, player)
    return None if seat is None else update.table.sitter(seat)


def menu_choices(
    hosted: HostedGame, update: SeatUpdate, player: str, has_link: bool, level: str
) -> list[Button | Field]:
    table, attendance = update.table, update.attendance
    running = table.status != "over"
    hosting = running and attendance.may_host(table, player)
    opponent = absent_opponent(update, player)
    free = hosted.free_seats(table) > 0
    in_freezeout = bool(update.match and update.match.tally.lineups)
    offered: list[tuple[Button | Field, bool]] = [
        *((choice, True) for choice in ([] if running else _afterwards(update))),
        (SIT, update.seat is None and hosted.free_seats(table, player) > 0),
        (CLAIM, opponent is not None),
        (PLAY_ON, opponent is not None and opponent.awaits_stand_in),
        (I_AM_BACK, is_away(update)),
        *((_control(extra), True) for extra in update.extras),
        (SIT_OUT, _is_granted(update, "sit_out")),
        (SIT_IN, _is_granted(update, "sit_in") and not is_away(update)),
        (PAUSE, hosting and table.status == "playing"),
        (RESUME, _may_resume(update, player)),
        (bot_levels(hosted, level), free and attendance.may_start(table, player)),
        (ADD_BOT, free and attendance.may_start(table, player)),
        (INVITE, hosting and (free or bool(table.barred))),
        (REMOVE, hosting),
        (RECLAIM, running and player in table.members and bool(absentees(update))),
        (replace(LOCK, value="••••••", note="") if table.password else LOCK, hosting),
        (UNLOCK, hosting and bool(table.password)),
        (LINK, running and has_link and not table.tournament),
        (PREFERENCES, update.seat is not None and hosted.game.preferences_type is not Record),
        (ABOUT, True),
        (RULES, True),
        (LOBBY, True),
        (RESIGN, _is_granted(update, "resign")),
        (LEAVE, running and player in table.members and not in_freezeout),
        (END, hosting and opponent is None),
        (QUIT, True),
    ]
    return [choice for choice, applies in offered if applies]


def bot_levels(hosted: HostedGame, level: str, key: str = "") -> Field:
    return Field("Bot level", level, list(hosted.bots), id="room:level", pick=Pickable(key))


def absentees(update: SeatUpdate) -> list[str]:
    """The people who have a seat, but no connection to the table."""
    return [seat.name for seat in update.seats if seat.name and not (seat.connected or seat.left)]


def names_to_pick(heading: str, command: str, names: Iterable[str]) -> Column:
    """A button for each name, whose id is `room:COMMAND:NAME`."""
    buttons = [
        button(f"room:{command}:{name}", name, str(place) if place < 10 else "")
        for place, name in enumerate(dict.fromkeys(names), 1)
    ]
    return Column(
        [Text(heading if buttons else "Nobody else is here.", "strong"), *buttons], "start"
    )


def _afterwards(update: SeatUpdate) -> list[Button]:
    if update.table.tournament:
        return [REPLAY]
    if update.seat is not None and update.table.result:
        return [REMATCH, REPLAY, AGAIN]
    return [FOLLOW, AGAIN] if update.table.rematch else [AGAIN]


def is_away(update: SeatUpdate) -> bool:
    return (
        update.seat is not None
        and update.table.status != "over"
        and update.table.sitter(update.seat).away
    )


def _may_resume(update: SeatUpdate, player: str) -> bool:
    return update.table.status == "paused" and update.attendance.may_resume(update.table, player)


def _is_granted(update: SeatUpdate, request: RoomRequest) -> bool:
    match, seat = update.match, update.seat
    return match is not None and seat is not None and match.grants(seat, request)


# The questions before a costly request. The cursor starts on the first button, the harmless one.


def question(text: str, cost: str, buttons: Sequence[Button] = (_NO, _YES)) -> Column:
    return Column([Text(text, "strong"), Text(cost), Text(""), Row(list(buttons))])


def question_to_resign(cost: str, offers: Iterable[str]) -> Column:
    lesser = [button(f"room:offer:{label}", label, str(n)) for n, label in enumerate(offers, 1)]
    return question("Give up this game as lost?", cost, [_NO, *lesser, _YES])


def question_to_leave(update: SeatUpdate, player: str) -> Column:
    table, match, seat = update.table, update.match, update.seat
    assert match
    ends_it = player == table.host and not set(table.people) - {player}
    if absent_opponent(update, player):
        cost = "This gives up the win that you could claim."
    elif ends_it:
        alone = table.house_bots == len(table.seats) - 1
        cost = "This ends the game." + f" {_A_LOSS}" * (alone and _counts(update))
    elif seat is None:
        cost = "The others play on."
    elif not table.rated or seat >= table.seats_at_start:
        cost = "This costs no rating."
    elif "leave" in match.game.room_requests:
        cost = "You will rank after all who play on."
    else:
        cost = _A_LOSS
    return question("Give up your seat at this table?", cost)


def question_to_end(update: SeatUpdate, player: str) -> Column:
    costs = _counts(update)
    cost = "This ends the game for everyone" + (
        ", and counts as a loss." if costs else ", unrated."
    )
    may_ask = update.attendance.may_ask_to_end(update.table, player)
    return question("End the game?", cost, [_NO, *[_ASK] * may_ask, _YES])


def question_to_agree(update: SeatUpdate) -> Column:
    asked = f"{update.attendance.agreed[0]} asks to end the game."
    return question(asked, "If all agree, it is unrated and nobody loses.", [_REFUSE, _AGREE])


def question_to_remove(update: SeatUpdate, name: str) -> Column | None:
    """None if it costs nothing."""
    table, seat = update.table, update.table.find_seat(name)
    if seat is None or seat == update.seat or not (_counts(update) and removal_spoils(table, seat)):
        return None
    return question(f"Remove {table.sitter(seat).name} from the game?", _A_LOSS)


def _counts(update: SeatUpdate) -> bool:
    match, seat = update.match, update.seat
    return match is not None and seat is not None and update.table.counts_for(seat, match)
