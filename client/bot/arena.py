"""Runs a bot as the arena's child process, playing wherever it is seated.

A contest starts many and asks each very often, so this is a blocking socket with no event loop.
"""

import contextlib
import os
import random
import select
import socket
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from cardd.client.bot.decider import OVERTAKEN, Decider, Decisions
from cardd.client.bot.loader import load
from cardd.client.errors import LinkError, RefusedError
from cardd.client.net.address import Address
from cardd.protocol import frames
from cardd.protocol.messages import PROTOCOL, Act, Hello, Pong, request_id
from cardd.protocol.text import clean

_DIAL_SECONDS = 10
_GRACE_SECONDS = 1


def play_in_arena(bot: str, address: Address, name: str | None) -> None:
    """Plays until the server says `bye` or hangs up. It says hello once the bot has loaded."""
    try:
        link = socket.create_connection(address, _DIAL_SECONDS)
    except OSError as error:
        raise LinkError(f"Cannot reach {address}: {error.strerror or error}.") from None
    link.settimeout(None)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(select, "poll"):
        threading.Thread(target=_exit_after_server, args=[link], daemon=True).start()
    source = load(bot)
    _send(link, Hello(protocol=PROTOCOL, name=name or source.name))
    _play(link, Decider(source.decide))


def _play(link: socket.socket, decider: Decider) -> None:
    decisions, greeted, action = Decisions(), False, {}
    for message in _messages(link):
        match message["type"]:
            case "update" if decisions.take(message):
                room, turn = message["room"], message["turn"]
                action = decider.ask(message)
                _send(link, Act(room=room, turn=turn, action=action))
            case "joined":
                decisions = Decisions()
                if type(seed := message.get("seed")) is int:
                    _seed(seed)
            case "welcome":
                greeted = True
            case "ping":
                _send(link, Pong(id=request_id(message)))
            case "error" if not greeted:
                raise RefusedError(str(message.get("message")), str(message.get("code")))
            case "error" if message.get("code") not in OVERTAKEN:
                print(clean(f"{action!r} was refused: {message.get('message')}"), file=sys.stderr)
            case "bye":
                return


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)


def _send(link: socket.socket, message: object) -> None:
    # The next read finds that the link has closed.
    with contextlib.suppress(OSError):
        link.sendall(frames.pack(message))


def _messages(link: socket.socket) -> Iterator[dict[str, Any]]:
    reader = frames.FrameReader(frames.MAX_SERVER_FRAME)
    try:
        while data := link.recv(2**16):
            reader.feed(data)
            while (body := reader.next_body()) is not None:
                yield frames.unpack_from_server(body)
    except OSError:
        return
    except (frames.BadFrameError, frames.FrameTooLargeError):
        raise LinkError("The server sent something that is not a cardd message.") from None


def _exit_after_server(link: socket.socket) -> None:
    """Ends even a bot that hangs, or that has left threads of its own running."""
    hang_up = select.poll()
    hang_up.register(link, getattr(select, "POLLRDHUP", select.POLLHUP))
    hang_up.poll()
    time.sleep(_GRACE_SECONDS)
    os._exit(0)
