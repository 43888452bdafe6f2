"""A bot's seat at one table, kept over as many connections as it takes."""

import itertools
import logging
import secrets
from typing import Any

import trio
from msgspec.structs import replace

from cardd.client.address import Address
from cardd.client.errors import LinkError, RefusedError
from cardd.client.identities import identity_for
from cardd.client.link import PASSING_ERRORS, Link, Message, connect, refusal, retry_pauses
from cardd.protocol.errors import Code
from cardd.protocol.messages import Act, Create, Join

_log = logging.getLogger("cardd.client.bot")

# The game went on without the move, which is no fault of the bot's.
_OVERTAKEN = (Code.STALE, Code.NOT_YOUR_TURN)


class BotSeat:
    """`sit_down` and `act` each give the next update with a new decision, or the last of all."""

    def __init__(
        self, address: Address, name: str, password: str | None, request: Create | Join
    ) -> None:
        self._address = address
        self._name, self._password = name, password
        self._ids = itertools.count(1)
        self._link: Link | None = None
        if isinstance(request, Create):
            request = replace(request, key=secrets.token_hex(16))
        self._entry = replace(request, id=next(self._ids))
        self._room = ""
        self._turn: int | None = None
        self._move: Act | None = None
        self._events: list[Any] = []
        self._pauses = retry_pauses()

    async def sit_down(self) -> Message:
        self._identity = identity_for(self._address.key, self._name, self._password)
        await self._connect()
        return await self._next_decision()

    async def act(self, action: dict[str, Any]) -> Message:
        assert self._link and self._turn is not None
        self._move = Act(id=next(self._ids), room=self._room, turn=self._turn, action=action)
        await self._link.send(self._move)
        return await self._next_decision()

    async def aclose(self) -> None:
        if self._link:
            await self._link.aclose()

    async def _connect(self) -> None:
        self._link = await connect(self._address, self._identity, scenes=False)
        await self._link.send(self._entry)
        if self._move:
            await self._link.send(self._move)

    async def _next_decision(self) -> Message:
        while True:
            assert self._link
            try:
                if update := self._handle(await self._link.receive()):
                    return update
            except LinkError as error:
                _log.warning("%s: %s Reconnecting.", self._name, error)
                await self._reconnect()

    async def _reconnect(self) -> None:
        await self.aclose()
        while True:
            await trio.sleep(next(self._pauses))
            try:
                return await self._connect()
            except LinkError:
                continue

    def _handle(self, message: Message) -> Message | None:
        answers_move = self._move is not None and message.get("id") == self._move.id
        # The first update may come before `joined` does.
        if message["type"] in ("joined", "update") and not self._room:
            self._room = message["room"]
            entry = self._entry
            self._entry = Join(
                id=entry.id, room=self._room, setup=entry.setup, password=entry.password
            )
            _log.info("%s sits at the table %s.", self._name, self._room)
        match message["type"]:
            case "update" if message["room"] == self._room:
                return self._take(message)
            case "ok" if answers_move:
                self._move, self._pauses = None, retry_pauses()
            case "error":
                self._judge(message, answers_move)
        return None

    def _take(self, update: Message) -> Message | None:
        self._entry = replace(self._entry, since=update["seq"])
        self._events += update["events"]
        if update["status"] != "over" and (not update["legal"] or update["turn"] == self._turn):
            return None
        self._turn = update["turn"]
        update["events"], self._events = self._events, []
        return update

    def _judge(self, message: Message, answers_move: bool) -> None:
        error = refusal(message)
        if error.code == Code.STORAGE and message.get("id") is None:
            # News for everyone, and no answer to anything of ours.
            _log.warning("%s: %s", self._name, error)
            return
        if error.code in PASSING_ERRORS:
            # Coming back after a pause repeats whatever is still unanswered.
            raise LinkError(str(error))
        if self._move and answers_move:
            if error.code not in _OVERTAKEN:
                raise RefusedError(f"{self._move.action!r} was refused: {error}", error.code)
            self._move = None
        elif message.get("id") in (None, self._entry.id):
            raise error
