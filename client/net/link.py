"""One connection to a server: dialling, the hello, frames, pings and what went wrong."""

import dataclasses
import random
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec
import trio

from cardd.client.errors import LinkError, RefusedError
from cardd.client.net import transport
from cardd.client.net.address import Address
from cardd.client.net.identities import Identity, identity_for, require_proof, saved_tokens
from cardd.client.net.transport import open_tcp, open_tls
from cardd.protocol import frames
from cardd.protocol.deltas import DeltaReader
from cardd.protocol.errors import ByeCode, Code
from cardd.protocol.messages import (
    MAX_PROOFS,
    PROTOCOL,
    Challenge,
    GameInfo,
    Hello,
    Ping,
    Pong,
    request_id,
)
from cardd.protocol.text import clean, shorten
from cardd.protocol.token_proof import proof, token_hash

Message = dict[str, Any]

GREETING_SECONDS = 4.0
QUIET_SECONDS = 8.0
"""After this much silence we ping, and after as much again the link counts as lost."""

_WANTS_TLS = ByeCode.TLS
_TEMPORARY_BYES = (ByeCode.SHUTDOWN, ByeCode.TIMEOUT, ByeCode.LIMIT)
TEMPORARY_ERRORS = (Code.RATE_LIMITED, Code.STORAGE)
_OTHER_PROTOCOLS = {b"HTTP": "a web server", b"<!DO": "a web server", b"SSH-": "an SSH server"}


class Link:
    """One connection to a server, as messages in and out.

    Every failure is a `LinkError`, if trying again may help, or else a `RefusedError`.
    """

    def __init__(self, stream: trio.abc.Stream, address: Address) -> None:
        self._stream = stream
        self._address = address
        self._reader = frames.FrameReader(frames.MAX_SERVER_FRAME)
        self._deltas = DeltaReader()
        self._sending = trio.StrictFIFOLock()
        self._first_bytes = b""
        self._greeted = False
        self.player = ""
        self.games: list[GameInfo] = []
        self.rooms: list[str] = []

    async def aclose(self) -> None:
        await trio.aclose_forcefully(self._stream)

    async def send(self, message: object) -> None:
        """Sends a message.

        A failure to send is left for `receive` to report, after the server's last words.
        """
        frame = _frame(message)
        async with self._sending:
            try:
                with trio.fail_after(2 * QUIET_SECONDS):
                    await self._stream.send_all(frame)
            except trio.TooSlowError:
                await self.aclose()
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                pass

    async def receive(self, *, pongs: bool = False) -> Message:
        """The next message but for pings, `bye` and unwanted pongs, which are dealt with here."""
        while True:
            message = await self._next_message()
            match message["type"]:
                case "ping":
                    await self.send(Pong(id=request_id(message)))
                case "pong" if not pongs:
                    pass
                case "bye" if message.get("code") in _TEMPORARY_BYES:
                    raise LinkError(str(refusal(message)))
                case "bye":
                    raise refusal(message)
                case _:
                    return message

    async def catch_up(self) -> list[Message]:
        """All that comes until every request so far is answered, which happens in order."""
        await self.send(Ping())
        messages = []
        while (message := await self.receive(pongs=True))["type"] != "pong":
            messages.append(message)
        return messages

    async def wants_tls(self) -> bool:
        """Whether the server requires TLS. It is asked with a ping, which holds no secret."""
        try:
            await self._ping()
        except RefusedError as error:
            if error.code != _WANTS_TLS:
                raise
            return True
        return False

    async def challenge(self, name: str, tokens: list[str]) -> tuple[str | None, bool]:
        """The token that the server proves it knows, and whether it can give proofs on this link.

        It cannot if it is of version 0.1.0, or behind a proxy without TLS.
        """
        nonce, endpoint = secrets.token_hex(16), transport.endpoint(self._stream)
        hashes = {token: token_hash(token) for token in tokens[:MAX_PROOFS]}
        ours = [proof("client", hashed, nonce, endpoint) for hashed in hashes.values()]
        pong = await self._ping(Challenge(name, nonce, endpoint, ours))
        for token, hashed in hashes.items():
            if pong.get("proof") == proof("server", hashed, nonce, endpoint):
                return token, True
        return None, pong.get("direct") is True

    async def _ping(self, challenge: Challenge | None = None) -> Message:
        pong = await self._exchange(Ping(challenge=challenge), "pong")
        # What goes wrong with the hello is judged by its own answer.
        self._first_bytes = b""
        return pong

    async def greet(self, identity: Identity, *, scenes: bool) -> None:
        hello = Hello(
            protocol=PROTOCOL,
            name=identity.name,
            token=identity.token,
            password=identity.password,
            claim=identity.claim,
            scenes=scenes,
            deltas=True,
        )
        welcome = await self._exchange(hello, "welcome")
        self._greeted = True
        self.player = str(welcome.get("name") or identity.name)
        with suppress(msgspec.ValidationError):
            self.games = msgspec.convert(welcome.get("games"), list[GameInfo])
            self.rooms = msgspec.convert(welcome.get("rooms"), list[str])

    async def _exchange(self, request: Hello | Ping, wanted: str) -> Message:
        with trio.move_on_after(GREETING_SECONDS):
            await self.send(request)
            while (answer := await self.receive(pongs=True))["type"] not in (wanted, "error"):
                pass
            if answer["type"] == wanted:
                return answer
            if answer.get("code") in TEMPORARY_ERRORS:
                raise LinkError(str(refusal(answer)))
            raise refusal(answer)
        if self._first_bytes:
            raise self._unreadable()
        raise LinkError(
            f"{self._address} took the connection but said nothing for {GREETING_SECONDS:g} "
            "seconds. Is it a cardd server?"
        )

    async def _next_message(self) -> Message:
        try:
            while (body := self._reader.next_body()) is None:
                self._reader.feed(await self._next_bytes())
            return self._deltas.read(body)
        except (frames.BadFrameError, frames.FrameTooLargeError):
            raise self._unreadable() from None

    async def _next_bytes(self) -> bytes | bytearray:
        data = await self._bytes_before_silence()
        if data is None:
            await self.send(Ping())
            data = await self._bytes_before_silence()
        if data is None:
            raise LinkError(f"{self._address} stopped answering.")
        if data:
            self._first_bytes = (self._first_bytes + data[:4])[:4]
            return data
        if self._greeted:
            raise LinkError(f"{self._address} closed the connection.")
        if self._first_bytes:
            raise self._unreadable()
        raise LinkError(f"{self._address} hung up without a word. Is it a cardd server?")

    async def _bytes_before_silence(self) -> bytes | bytearray | None:
        with trio.move_on_after(QUIET_SECONDS):
            try:
                return await self._stream.receive_some()
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                return b""
        return None

    def _unreadable(self) -> LinkError:
        if self._greeted:
            return LinkError(f"{self._address} sent something that is not a cardd message.")
        if other := _OTHER_PROTOCOLS.get(self._first_bytes):
            return LinkError(f"{self._address} is {other}, not a cardd server. Check the port.")
        return LinkError(f"{self._address} does not speak the cardd protocol. Check the port.")


async def dial(address: Address, server: str) -> Link:
    """A link that is fit for secrets: plain only if the server is, and never had TLS.

    `server` is the key that its pin is saved under.
    """
    if not transport.pinned(server):
        async with _closed_on_failure(Link(await open_tcp(address), address)) as plain:
            if not await plain.wants_tls():
                return plain
        await plain.aclose()
    return Link(await open_tls(address, server), address)


async def connect(address: Address, identity: Identity, *, scenes: bool) -> Link:
    """A link on which the server has said `welcome`."""
    async with _closed_on_failure(await dial(address, identity.server)) as link:
        # The private server has no lasting address, and a claim's token is new.
        if identity.server == address.key and not identity.claim:
            await _greet_with_its_own_token(link, identity, scenes)
        else:
            await link.greet(identity, scenes=scenes)
    return link


async def _greet_with_its_own_token(link: Link, identity: Identity, scenes: bool) -> None:
    """Says hello with the token that the server knows, whichever address it was saved under.

    If it knows none, it gets this address's token, unless that is known to be another server's.
    """
    saved = saved_tokens(identity)
    tokens = [identity.token, *saved.everywhere]
    known, gives_proofs = await link.challenge(identity.name, tokens)
    if known:
        identity = dataclasses.replace(identity, token=known)
    elif identity.token in saved.needing_proof:
        identity = identity_for(
            identity.server, identity.name, identity.password, saved.needing_proof
        )
    await link.greet(identity, scenes=scenes)
    if gives_proofs and identity.token not in saved.needing_proof:
        require_proof(identity)


@asynccontextmanager
async def _closed_on_failure(link: Link) -> AsyncIterator[Link]:
    try:
        yield link
    except BaseException:
        await link.aclose()
        raise


def retry_pauses() -> Iterator[float]:
    """Seconds to wait before each new try, uneven so that a server's clients spread out."""
    pause = 0.1
    while True:
        yield pause * random.uniform(0.7, 1.0)
        pause = min(2 * pause, 3.0)


def refusal(message: Message) -> RefusedError:
    """An `error` or a `bye` as an exception."""
    sentence = str(message.get("message") or "The server refused, and gave no reason.")
    return RefusedError(shorten(clean(sentence[:2000]), 500), str(message.get("code", "")))


def _frame(message: object) -> bytes:
    try:
        frame = frames.pack(message)
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise RefusedError(f"That cannot be sent: {error}.", Code.BAD_REQUEST) from None
    if len(frame) - frames.HEADER_BYTES > frames.MAX_CLIENT_FRAME:
        limit = frames.MAX_CLIENT_FRAME // 1024
        raise RefusedError(f"That is too long to send; the limit is {limit} KiB.", Code.LIMIT)
    return frame
