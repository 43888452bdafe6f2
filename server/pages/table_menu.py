"""The room's own choices at a table, and the requests that they stand for."""

from cardd.core.game import RoomRequest
from cardd.protocol import messages
from cardd.protocol.errors import RefusalError
from cardd.protocol.scene import Button, Field, Pickable
from cardd.server.catalog import HostedGame
from cardd.server.pages.page import QUIT, button
from cardd.server.rooms.audience import News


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
PAUSE = button("room:pause", "Pause", "p", "Stop the game and its clocks.")
RESUME = button("room:resume", "Resume", "p", "Go on with the game.", "good")
ADD_BOT = button("room:add_bot", "Add a bot", "a")
FILL = button("room:fill", "Fill with bots", "f", "Bots take all the free seats.")
START = button("room:start", "Start", "s", "Begin with those who are here.", "good")
INVITE = _field("invite", "Invite", "v", "Keep a seat for someone.", "a name")
REMOVE = _field("remove", "Remove", "m", "Take a bot, a person or an invitation away.", "a name")
LOCK = _field("lock", "Password", "w", "Newcomers must give it. Empty takes it off.", secret=True)
REMATCH = button(
    "room:rematch", "Rematch", "r", "The same game again, with the same players.", "good"
)
REPLAY = button("room:replay", "Replay", "v", "Step through this game, or export it.")
AGAIN = button("room:again", "New table", "n", "Make another table of this game.")
LINK = button("room:link", "Link and QR code", "k", "Let a phone join this table.")
ABOUT = button("room:about", "About this table", "b", "Who is here, the clock, and fair dealing.")

_PLAIN_REQUESTS: dict[str, type[messages.ToRoom]] = {
    "leave": messages.Leave,
    "resign": messages.Resign,
    "end": messages.End,
    "start": messages.Start,
    "pause": messages.Pause,
    "resume": messages.Resume,
    "sit_out": messages.SitOut,
    "sit_in": messages.SitIn,
}


def request_for(command: str, text: str, news: News) -> messages.ToRoom | None:
    code = news.table.code
    match command.split(":"):
        case ["chat"]:
            return messages.Chat(room=code, text=text)
        case ["invite"]:
            return messages.Invite(room=code, name=text)
        case ["remove"]:
            return messages.Remove(room=code, name=text)
        case ["lock"]:
            return messages.Lock(room=code, password=text)
        case ["plan", name]:
            return messages.PlanAhead(room=code, plan=None if name == news.plan else name)
    return _PLAIN_REQUESTS[command](room=code) if command in _PLAIN_REQUESTS else None


def bottom_line(news: News, player: str, hints: bool) -> list[Button | Field]:
    if news.table.status == "over":
        return [*_afterwards(news), LOBBY, RULES, CHAT, MENU, QUIT]
    urgent = [RESUME] if _may_resume(news, player) else [I_AM_BACK] if _is_away(news) else []
    if urgent and news.deciding:
        urgent = []
    plans = [
        button(
            f"room:plan:{plan.name}",
            "✓ " * (plan.name == news.plan) + plan.label,
            plan.key,
            _PLAN_HINT,
        )
        for plan in news.plans
    ]
    at_own_turn: list[Button | Field] = [TYPE, *[HINT] * hints] if news.deciding else []
    return [*(urgent or plans), RULES, CHAT, *at_own_turn, MENU]


_PLAN_HINT = "Choose it now for when your turn comes, or take it back."


def menu_choices(
    hosted: HostedGame, news: News, player: str, has_link: bool
) -> list[Button | Field]:
    table = news.table
    running = table.status != "over"
    hosting = running and player == table.host
    free = hosted.free_seats(table) > 0
    offered: list[tuple[Button | Field, bool]] = [
        *((choice, True) for choice in ([] if running else _afterwards(news))),
        (SIT, news.seat is None and hosted.free_seats(table, player) > 0),
        (I_AM_BACK, _is_away(news)),
        (SIT_OUT, _is_granted(news, "sit_out")),
        (SIT_IN, _is_granted(news, "sit_in") and not _is_away(news)),
        (PAUSE, hosting and table.status == "playing"),
        (RESUME, _may_resume(news, player)),
        (ADD_BOT, free and news.may_stand_in(player)),
        (INVITE, hosting and (free or bool(table.barred))),
        (REMOVE, hosting),
        (LOCK, hosting),
        (LINK, running and has_link),
        (ABOUT, True),
        (RULES, True),
        (LOBBY, True),
        (RESIGN, _is_granted(news, "resign")),
        (LEAVE, running and player in table.members),
        (END, hosting),
        (QUIT, True),
    ]
    return [choice for choice, applies in offered if applies]


def _afterwards(news: News) -> list[Button]:
    return [REMATCH, REPLAY, AGAIN] if news.seat is not None and news.table.result else [AGAIN]


def _is_away(news: News) -> bool:
    return (
        news.seat is not None and news.table.status != "over" and news.table.sitter(news.seat).away
    )


def _may_resume(news: News, player: str) -> bool:
    return news.table.status == "paused" and news.may_stand_in(player)


def _is_granted(news: News, request: RoomRequest) -> bool:
    if news.match is None or news.seat is None:
        return False
    try:
        news.match.play(news.seat, request)
    except RefusalError:
        return False
    return True
