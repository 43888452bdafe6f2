"""The server's side of the wire protocol, without I/O. Sessions and the arena both speak by it."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Raw

from cardd.core.game import Action, Event
from cardd.core.match import Match
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.frames import BadFrameError, id_in_bad_frame, unpack_from_client
from cardd.protocol.messages import (
    PROTOCOL,
    ClockInfo,
    Error,
    Hello,
    Ping,
    Pong,
    Range,
    Request,
    RequestId,
    SeatInfo,
    Update,
    read_request,
    request_id,
)
from cardd.server.table import Table

# Its fields may be `Raw`.
_update: Callable[..., Update] = Update


class Responder:
    """Reads one connection's frames as requests, answers pings, and sends the errors.

    For each frame call `unpack` and then `request`. Pass to `refuse` any `RefusalError` that comes
    from them or from carrying the request out. Set `greeted` once a hello has been accepted.
    With `challenges`, a ping that holds a challenge is left to the caller.
    """

    __slots__ = ("_challenges", "_id", "_message", "_send", "greeted")

    def __init__(self, send: Callable[[Any], None], challenges: bool = False) -> None:
        self.greeted = False
        self._send, self._challenges = send, challenges
        self._id: RequestId = None
        self._message: dict[str, Any] = {}

    def unpack(self, body: bytes) -> str:
        """Takes the next frame, and returns its type."""
        try:
            self._message = unpack_from_client(body)
        except BadFrameError as error:
            self._id = id_in_bad_frame(body)
            raise RefusalError(str(error), Code.BAD_FRAME) from None
        self._id = request_id(self._message)
        kind: str = self._message["type"]
        return kind

    def request(self) -> Request | None:
        """The frame's request, or None if it is dealt with. Most are refused until `greeted`."""
        # Dropped here, or every idle connection would hold its last frame.
        message, self._message = self._message, {}
        request = read_request(message)
        if isinstance(request, Ping):
            if request.challenge and self._challenges:
                return request
            self._send(Pong(id=request.id))
            return None
        if isinstance(request, Pong):
            return None
        if not isinstance(request, Hello):
            if not self.greeted:
                raise RefusalError("Say `hello` first.", Code.NOT_ALLOWED)
        elif self.greeted:
            raise RefusalError("You have already said hello.", Code.NOT_ALLOWED)
        elif request.protocol != PROTOCOL:
            raise RefusalError(
                f"This server speaks protocol {PROTOCOL}, not {request.protocol}.", Code.UNSUPPORTED
            )
        return request

    def refuse(self, refusal: RefusalError) -> None:
        """Answers the latest frame with an error."""
        self._message = {}
        self._send(Error(id=self._id, code=refusal.code, message=refusal.message))


def build_update(
    table: Table,
    match: Match | None,
    seat: int | None,
    seats: Sequence[SeatInfo] | Raw,
    clock: ClockInfo | Raw | None,
    events: Sequence[Event],
    plan: str | None = None,
    adjourned: bool = False,
    offer_plans: bool = True,
    fairness: Raw | None = None,
) -> Update:
    """The `update` for a seat, or for a spectator.

    This runs for every seat at every move, so it asks the game and not a `Sight`. What seldom
    changes may be given as it is encoded.
    """
    view, seq, turn = None, 0, 0
    legal: Sequence[Action] = ()
    ranges: Sequence[Range] = ()
    plans: Sequence[str] = ()
    if match:
        game, state, tally = match.game, match.state, match.tally
        view = game.view(state, seat)
        if seat is None:
            seq = tally.seqs[-1]
        else:
            seq, turn = tally.seqs[seat], tally.turns[seat]
            if seat in match.deciding:
                legal, ranges = match.legal(seat), game.ranges(state, seat)
            elif offer_plans and table.status == "playing" and (offered := game.plans(view)):
                plans = [each.name for each in offered]
    return _update(
        table.code, table.game, seq, table.status, seat, table.host, seats, clock,
        view, events, table.result, turn, legal, ranges, plans, plan,
        table.awaited, table.rematch or None,
        table.fairness if fairness is None else fairness, adjourned,
    )  # fmt: skip
