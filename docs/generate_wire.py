"""Makes the JSON Schemas and the example frames that `generate.py` writes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from cardd.core.chance import commitment_to, derive_key
from cardd.core.codec import union
from cardd.core.match import AnyGame, Match
from cardd.protocol import messages
from cardd.protocol.frames import HEADER_BYTES, pack
from cardd.protocol.scene import Scene
from cardd.server.catalog import HostedGame

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_ROOM = "KQ7F"
_SECRET = derive_key("example")
_COMMITMENT = commitment_to(_SECRET)

_INTRODUCTION = """\
<!-- Written by `make docs` from docs/generate_wire.py. Edit it there. -->

# Schemas and example frames

These are for testing a client in another language against [the protocol](protocol.md).

| file | holds |
|---|---|
| [`client.schema.json`](../schemas/client.schema.json) | Every request. |
| [`server.schema.json`](../schemas/server.schema.json) | Every server message but the scene. |
| [`scene.schema.json`](../schemas/scene.schema.json) | The scene, with its widgets and motions. |
| {games} | A game's `update`, with its view, events and actions. `$defs` also has `AnyAction`, \
`AnyEvent`, `TableOptions` and `PlayerSetup`. |
| [`frames.json`](../schemas/frames.json) | Frames as `{{from, message, hex}}`: a conversation, \
and an `update` and an `act` of each game. |

The schemas are JSON Schema 2020-12, and describe a frame's map as if it were JSON, with a delta's
`bin` as base64. They allow unknown fields, as the protocol does.

Each frame is exact to the byte, and begins with its 4-byte length. Your decoder must give the
message from the bytes. Your encoder may order the keys differently, or use wider integers. Text
must be msgpack's `str`, and whole numbers must not be floats."""


def files(games: Sequence[AnyGame]) -> dict[str, str]:
    answers = [*_kinds_of(messages.ServerMessage)]
    schemas = {
        "client": _schema(union(messages.REQUESTS.values())),
        "server": _schema(union([messages.Ping, messages.Pong, *answers])),
        "scene": _schema(Scene),
        **{game.name: _game_schema(game) for game in games},
    }
    memory = next(game for game in games if game.name == "memory")
    talk = list(_conversation(HostedGame(memory)))
    moves = [frame for game in games for frame in _first_move(HostedGame(game), {})]
    examples = [
        {"from": _sender(frame), "message": message, "hex": pack(message).hex()}
        for frame in (*talk, *moves)
        for message in [msgspec.to_builtins(frame)]
    ]
    links = ", ".join(f"[`{game.name}`](../schemas/{game.name}.schema.json)" for game in games)
    page = [_INTRODUCTION.format(games=links), *_shown(talk[0])]
    return {
        **{f"schemas/{name}.schema.json": _json(schema) for name, schema in schemas.items()},
        "schemas/frames.json": "[\n" + ",\n".join(map(json.dumps, examples)) + "\n]\n",
        "bots/frames.md": "\n\n".join(page) + "\n",
    }


def _kinds_of(base: type) -> Iterator[type]:
    for kind in vars(messages).values():
        if isinstance(kind, type) and issubclass(kind, base) and not kind.__subclasses__():
            yield kind


def _schema(top: Any, **named: Any) -> dict[str, Any]:
    (schema, *others), definitions = msgspec.json.schema_components([top, *named.values()])
    assert not named.keys() & definitions.keys()
    definitions |= dict(zip(named, others, strict=True))
    return {"$schema": _DIALECT, **schema, "$defs": definitions}


def _game_schema(game: AnyGame) -> dict[str, Any]:
    named = {
        "AnyView": game.view_type | None,
        "AnyAction": union(game.action_types),
        "AnyEvent": union(game.event_types),
        "TableOptions": game.options_type,
        "PlayerSetup": game.setup_type,
    }
    schema = _schema(messages.Update, **named)
    schema["$defs"]["Update"]["properties"] |= {
        "game": {"const": game.name},
        "view": schema["$defs"].pop("AnyView"),
        "events": {"type": "array", "items": {"$ref": "#/$defs/AnyEvent"}},
        "legal": {"type": "array", "items": {"$ref": "#/$defs/AnyAction"}},
    }
    return schema


def _conversation(hosted: HostedGame) -> Iterator[Any]:
    options = {"pairs": 2}
    yield messages.Hello(protocol=messages.PROTOCOL, name="Zoë")
    yield messages.Welcome(
        protocol=messages.PROTOCOL,
        name="Zoë",
        token="an-example-token-of-32-characters",
        games=[hosted.info],
        rooms=[],
        next_commitment=_COMMITMENT,
    )
    yield messages.Create(id=1, game=hosted.game.name, options=options, seats=2, bots=["easy"])
    yield messages.Joined(
        id=1, room=_ROOM, game=hosted.game.name, seat=0, next_commitment=commitment_to(b"next")
    )
    yield from _first_move(hosted, options)
    yield messages.Ok(id=2)
    yield messages.Join(id=3, room="ZZZZ")
    yield messages.Error(id=3, code="no_room", message="There is no table with that code.")
    yield messages.Ping(id=4)
    yield messages.Pong(id=4)


def _first_move(hosted: HostedGame, given: dict[str, Any]) -> tuple[messages.Update, messages.Act]:
    """An update and the act that answers it, from a seeded game in which seat 0 begins."""
    seats = max(2, hosted.game.min_seats)
    options = hosted.read_options(given, seats)
    setups = [hosted.read_setup(options, None)] * seats
    starts = (Match.start(hosted.game, options, setups, derive_key(_SECRET, n)) for n in range(99))
    match = next(match for match, _ in starts if 0 in match.deciding)
    sight = match.sight(0)
    update = messages.Update(
        room=_ROOM,
        game=hosted.game.name,
        seq=match.seq(0),
        status="playing",
        seat=0,
        host="Zoë",
        seats=[
            messages.SeatInfo("Zoë", bot=False, connected=True),
            *(
                messages.SeatInfo(f"Easy bot{number}", bot=True, connected=True, level="easy")
                for number in ("", " 2", " 3")[: seats - 1]
            ),
        ],
        clock=None,
        view=sight.view,
        events=sight.events,
        result=None,
        turn=match.turn(0),
        legal=sight.legal,
        ranges=sight.ranges,
        plans=[],
        plan=None,
        invited=[],
        rematch=None,
        fairness=messages.Fairness(_COMMITMENT, hosted.game.is_verifiable(options), None),
    )
    action = msgspec.to_builtins(sight.legal[0])
    return update, messages.Act(id=2, room=_ROOM, turn=update.turn, action=action)


def _sender(message: Any) -> str:
    is_request = isinstance(message, messages.Request) and not isinstance(message, messages.Pong)
    return "client" if is_request else "server"


def _shown(message: Any) -> Iterator[str]:
    frame, plain = pack(message), msgspec.to_builtins(message)
    yield f"## `{plain['type']}`, from the {_sender(message)}"
    yield f"```json\n{json.dumps(plain, ensure_ascii=False)}\n```"
    yield f"```\n{frame[:HEADER_BYTES].hex(' ')}\n{frame[HEADER_BYTES:].hex(' ')}\n```"


def _json(schema: dict[str, Any]) -> str:
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"
