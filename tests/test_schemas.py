"""The published schemas and frames, against what a server really sends and takes."""

import json
import random
from functools import cache
from itertools import pairwise
from pathlib import Path

import msgpack
import msgspec
import pytest
from jsonschema import Draft202012Validator

from cardd.server.catalog import Catalog
from support.wire import serving

SCHEMAS = Path(__file__).resolve().parents[1] / "docs" / "schemas"
FRAMES = json.loads((SCHEMAS / "frames.json").read_text("utf-8"))
TABLES = {
    "backgammon": {"cube": True},
    "hearts": {"goal": 1},
    "holdem": {"hands": 6, "rebuy": True},
    "memory": {"pairs": 3},
    "omaha": {"hands": 4, "buy_in": [20, 100], "muck": True},
    "pikcards": {},
    "spades": {"goal": 1},
    "triad": {"rules": "classic", "elemental": True},
    "tricks": {"trumps": True, "exchange": True},
}


@cache
def validator(name, part=None):
    """Stricter than the file: a field that the schema does not list is a fault."""
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_text("utf-8"))
    for record in schema["$defs"].values():
        if "properties" in record:
            record["additionalProperties"] = False
    return Draft202012Validator(schema | ({"$ref": f"#/$defs/{part}"} if part else {}))


def check(message):
    validator(message["game"] if message["type"] == "update" else "server").validate(message)


@pytest.mark.parametrize("name", ["client", "server", *TABLES])
def test_a_schema_is_one(name):
    Draft202012Validator.check_schema(validator(name).schema)


@pytest.mark.parametrize("game", TABLES)
async def test_a_whole_game_fits_its_schema(tmp_path, game):
    dice, rules = random.Random(0), Catalog.installed()[game].game
    seats = max(2, rules.min_seats)
    validator(game, "TableOptions").validate(TABLES[game])
    async with serving(tmp_path, *([] if game == "holdem" else [rules])) as server:
        ana, eve = await server.player("ana"), await server.player("eve")
        room = (await ana.do("create", game=game, options=TABLES[game], seats=seats))["room"]
        await eve.do("join", room=room, watch=True)
        for _ in range(seats - 1):
            await ana.do("add_bot", room=room, level="random")
        while (update := await ana.my_turn())["status"] != "over":
            await ana.act(**dice.choice(update["legal"]))
        await eve.sync()
    updates = ana.take("update")
    assert (updates[0]["status"], updates[-1]["status"]) == ("waiting", "over")
    # Validation is slow, so a long game gives a spread of its updates and an event of each shape.
    events = [event for update in updates for event in update["events"]]
    shapes = {(event["type"], *map(type, event.values())): event for event in events}
    for event in shapes.values():
        validator(game, "AnyEvent").validate(event)
    for update in (*updates[:: len(updates) // 8 + 1], updates[-1], eve.update):
        check(update | {"legal": update["legal"][:20]})


async def test_every_other_message_fits_the_servers_schema(tmp_path):
    async with serving(tmp_path) as server:
        ana = await server.player("ana")
        table = {"game": "holdem", "options": {"hands": 1}, "bots": ["easy"], "clock": True}
        room = (await ana.do("create", **table))["room"]
        await ana.do("list")
        await ana.do("chat", room=room, text="Hello")
        while (update := await ana.my_turn())["status"] != "over":
            await ana.act(**update["legal"][0])
        await ana.do("history")
        await ana.do("leaderboard", game="holdem")
        await ana.do("export", room=room)
        await ana.do("pair")
        await ana.do("create_tournament", game="holdem", format="freezeout")
        await ana.refused("join", room="ZZZZ")
        eve = await server.player("eve", deltas=True)
        for _ in range(2):
            await eve.do("join", room=room, watch=True)
        await server.player("ana")
        await ana.next(type="bye")
    kinds, unread = set(), ana.received + eve.received
    while unread:
        end = 4 + int.from_bytes(unread[:4], "big")
        message, unread = msgpack.unpackb(unread[4:end]), unread[end:]
        check(msgspec.to_builtins(message))
        kinds.add(message["type"])
    assert kinds | {"ping"} == set(validator("server").schema["discriminator"]["mapping"])


@pytest.mark.parametrize(
    "change", [{"view": {"wings": 2}}, {"legal": [{"do": "fly"}]}, {"events": [{}]}]
)
def test_an_update_that_is_wrong_does_not_fit(change):
    for update in (frame["message"] for frame in FRAMES if frame["message"]["type"] == "update"):
        assert not validator(update["game"]).is_valid(update | change)


def test_the_example_frames_are_what_another_encoder_makes_and_fit_the_schemas():
    for frame in FRAMES:
        message, body = frame["message"], msgpack.packb(frame["message"])
        assert frame["hex"] == f"{len(body):08x}{body.hex()}"
        check(message) if frame["from"] == "server" else validator("client").validate(message)


async def test_a_server_answers_the_example_requests_as_shown(tmp_path):
    async with serving(tmp_path, Catalog.installed()["memory"].game) as server:
        client = server.connect()
        for request, answer in pairwise(FRAMES):
            if request["from"] == "client" and request["message"]["type"] != "act":
                await client.stream.send_all(bytes.fromhex(request["hex"]))
                heard = await client.next(type=answer["message"]["type"])
                assert list(heard) == list(answer["message"])
    assert bytes.fromhex(FRAMES[10]["hex"]) in client.received
