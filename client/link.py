"""One TCP connection to a server: dialling, the hello, frames, pings and what went wrong."""

import errno
import os
import random
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import trio

from cardd.client.address import Address
from cardd.client.errors import LinkError, RefusedError, first_leaf
from cardd.client.identities import Identity
from cardd.protocol import frames
from cardd.protocol.errors import ByeCode, Code
from cardd.protocol.messages import PROTOCOL, GameInfo, Hello, Ping, Pong, request_id
from cardd.protocol.text import clean, shorten

Message = dict[str, Any]

DIAL_SECONDS = 5.0
GREETING_SECONDS = 4.0
QUIET_SECONDS = 8.0
"""After this much silence we ping, and after as much again the link counts as lost."""

_PASSING_BYES = (ByeCode.SHUTDOWN, ByeCode.TIMEOUT, ByeCode.LIMIT)
PASSING_ERRORS = (Code.RATE_LIMITED, Code.STORAGE)
_OTHER_PROTOCOLS = {b"HTTP": "a web server", b"<!DO": "a web server", b"SSH-": "an SSH server"}


class Link:
    """Every failure is a `LinkError`, if trying again may help, or else a `RefusedError`."""

    def __init__(self, stream: trio.abc.Stream, address: Address) -> None:
        self._stream = stream
        self._address = address
        self._reader = frames.FrameReader(frames.MAX_SERVER_FRAME)
        self._sending = trio.StrictFIFOLock()
        self._first_bytes = b""
        self._greeted = False
        self.games: list[GameInfo] = []

    async def aclose(self) -> None:
        await trio.aclose_forcefully(self._stream)

    async def send(self, message: object) -> None:
        """A failure to send is left for `receive` to report, after the server's last words."""
        frame = _frame(message)
        async with self._sending:
            try:
                with trio.fail_after(2 * QUIET_SECONDS):
                    await self._stream.send_all(frame)
            except trio.TooSlowError:
                await self.aclose()
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                pass

    async def receive(self) -> Message:
        """The next message but for pings, pongs and `bye`, which are dealt with here."""
        while True:
            message = await self._next_message()
            match message["type"]:
                case "ping":
                    await self.send(Pong(id=request_id(message)))
                case "pong":
                    pass
                case "bye" if message.get("code") in _PASSING_BYES:
                    raise LinkError(str(refusal(message)))
                case "bye":
                    raise refusal(message)
                case _:
                    return message

    async def greet(self, identity: Identity, *, scenes: bool) -> None:
        hello = Hello(protocol=PROTOCOL, name=identity.name, token=identity.token, scenes=scenes)
        with trio.move_on_after(GREETING_SECONDS):
            await self.send(hello)
            while (answer := await self.receive())["type"] not in ("welcome", "error"):
                pass
            if answer["type"] == "welcome":
                self._greeted = True
                with suppress(msgspec.ValidationError):
                    self.games = msgspec.convert(answer.get("games"), list[GameInfo])
                return
            if answer.get("code") in PASSING_ERRORS:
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
            return frames.unpack_from_server(body)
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


async def dial(address: Address) -> Link:
    try:
        with trio.fail_after(DIAL_SECONDS):
            stream = await trio.open_tcp_stream(address.host, address.port)
    except trio.TooSlowError:
        raise LinkError(
            f"Cannot reach {address}: no answer in {DIAL_SECONDS:g} seconds. "
            "Check the address, the network and any firewall."
        ) from None
    except (socket.gaierror, UnicodeError):
        raise LinkError(f"Cannot find a host named {address.host}.") from None
    except OSError as error:
        raise LinkError(_why_unreachable(address, error)) from None
    return Link(stream, address)


async def connect(address: Address, identity: Identity, *, scenes: bool) -> Link:
    """A link on which the server has said `welcome`."""
    link = await dial(address)
    try:
        await link.greet(identity, scenes=scenes)
    except BaseException:
        await link.aclose()
        raise
    return link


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


def _why_unreachable(address: Address, error: OSError) -> str:
    cause = first_leaf(error.__cause__ or error)
    number = cause.errno if isinstance(cause, OSError) else None
    if number == errno.ECONNREFUSED:
        return f"{address} refused the connection. Is cardd running there, on that port?"
    return f"Cannot reach {address}: {os.strerror(number) if number else error}."
