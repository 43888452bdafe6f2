"""A whole server in memory, with two bots and two screens that take steps in any order.

A step is a request, or one of our own: `tap` the nth pickable, make the nth legal `move`, `wait`
n seconds, or `reconnect`. `by` says whose it is. Whatever the server logs as an error is a finding.
"""

import logging
import random
import secrets
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import msgpack
import msgspec
import trio
import trio.testing

from cardd.protocol import frames, messages
from cardd.protocol.scene import Scene, pickables
from fuzz.play import load_game
from fuzz.targets import GAMES, Target
from support.wire import frame, serving, settle

_MOST_STEPS = 40
_NAMES = "ana", "bo", "cy", "di"
_FORMATS = "freezeout", "knockout", "round_robin", "swiss", "ladder"
_TEXTS = "", "3", "bo", "1,500", "easy"


def sessions() -> Target:
    games = [load_game(name) for name in GAMES if name != "holdem"]

    def run(data):
        try:
            steps = frames.unpack_from_client(data).get("steps")
        except frames.BadFrameError:
            return
        errors, chance = BufferingHandler(1000), random.Random(0)
        errors.setLevel(logging.ERROR)
        logging.getLogger("cardd").addHandler(errors)
        try:
            with (
                TemporaryDirectory() as folder,
                patch.multiple(secrets, token_bytes=chance.randbytes, choice=chance.choice),
            ):
                if isinstance(steps, list):
                    trio.run(_play, Path(folder), games, steps, clock=trio.testing.MockClock())
        finally:
            logging.getLogger("cardd").removeHandler(errors)
        for record in errors.buffer:
            raise record.exc_info[1] if record.exc_info else AssertionError(record.getMessage())

    seeds = [msgpack.packb({"type": "steps", "steps": steps}) for steps in _seeds()]
    hints = {"type": set(messages.REQUESTS), "text": set(_TEXTS), "name": set(_NAMES)}
    return Target(run, seeds, "msgpack", hints)


def _seeds():
    chance = random.Random(0)

    def then(*steps):
        kinds = chance.choices(["tap", "move", "wait", "reconnect"], [20, 6, 2, 1], k=30)
        return [*steps] + [
            {"type": kind, "by": chance.randrange(2) + 2 * (kind != "move")}
            | {"n": chance.randrange(200), "text": chance.choice(_TEXTS)}
            for kind in kinds
        ]

    joins = [{"type": "open", "by": by, "page": "join/CODE"} for by in (2, 3)]
    for game in GAMES:
        yield then({"type": "create", "game": game, "seats": load_game(game).default_seats}, *joins)
        yield then({"type": "open", "by": 2, "page": f"play/{game}"})
    for page in ("lobby", "tournaments", "edit/pikcards", "host/freezeout/holdem", "history"):
        yield then(*({"type": "open", "by": by, "page": page} for by in (2, 3)))
    for format in _FORMATS:
        terms = {"game": "holdem" if format == "freezeout" else "tricks", "format": format}
        extras = {"bots": ["random"], "buy_in": 10, "payouts": [70, 30]}
        start = {"type": "start_tournament"}
        yield then({"type": "create_tournament"} | terms | extras, *joins, start)


async def _play(folder, games, steps):
    async with serving(folder, *games, bot_pause=1) as server:

        async def connect(by):
            return await server.player(_NAMES[by], scenes=by > 1)

        clients, codes = [await connect(by) for by in range(len(_NAMES))], {}
        for step in filter(lambda step: isinstance(step, dict), steps[:_MOST_STEPS]):
            by, n = (x if type(x := step.get(key)) is int else 0 for key in ("by", "n"))
            client = clients[by := by % len(clients)]
            if step.get("type") == "wait":
                trio.lowlevel.current_clock().jump(n % 200)
            elif request := _request(client, codes | step, n):
                await client.stream.send_all(frame(request))
            await settle()
            for at, each in enumerate(clients):
                if not await _read_all(each, codes) or (at, step.get("type")) == (by, "reconnect"):
                    clients[at] = await connect(at)


def _request(client, step, n):
    match step.get("type"):
        case "tap" if client.scene:
            scene = msgspec.convert(client.scene, Scene)
            widgets = list(pickables(scene))
            picked = {"widget": widgets[n % len(widgets)].id} if widgets else {}
            return step | picked | {"type": "pick", "stamp": scene.stamp}
        case "move" if (update := client.update) and update["legal"]:
            action = update["legal"][n % len(update["legal"])]
            return {"type": "act", "room": update["room"], "turn": update["turn"], "action": action}
        case "open" if isinstance(page := step.get("page"), str):
            code = step.get("tournament") or step.get("room")
            return step | {"page": page.replace("CODE", str(code))}
    return step


async def _read_all(client, codes):
    """Notes the latest codes and answers pings. False if the server has hung up."""
    with trio.CancelScope() as reading:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_cancel_when_still, reading)
            while await client.read():
                message = client.inbox.pop()
                if message["type"] == "joined":
                    codes["room"] = message["room"]
                elif message["type"] == "tournament":
                    codes["tournament"] = message["code"]
                elif message["type"] == "ping":
                    await client.send("pong")
            nursery.cancel_scope.cancel()
    return reading.cancelled_caught


async def _cancel_when_still(scope):
    await settle()
    scope.cancel()
