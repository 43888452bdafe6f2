"""Frames in both directions, and users' text."""

import contextlib
import unicodedata
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from cardd.client.errors import RefusedError
from cardd.client.plain.describe import choice, describe
from cardd.client.session.session import _read as read_received_scene
from cardd.core.kernels.delta_kernel import delta_frame
from cardd.protocol import frames, messages
from cardd.protocol.cells import to_text
from cardd.protocol.deltas import DeltaReader, apply_delta
from cardd.protocol.errors import RefusalError
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Field,
    Mark,
    Pickable,
    Scene,
    Timer,
    pickables,
    walk,
)
from cardd.protocol.text import clean, name_key, quote, shorten, width
from fuzz.play import load_game, scene_after, usual_play
from fuzz.targets import GAMES, Target

_WINDOWS = ((80, 24), (80, 24), (140, 50), (40, 16), (1, 1))
_encode = msgspec.msgpack.encode


def requests() -> Target:
    def answer(body: bytes) -> None:
        frames.pack(messages.Ok(id=frames.id_in_bad_frame(body)))
        with contextlib.suppress(frames.BadFrameError):
            message = frames.unpack_from_client(body)
            try:
                frames.pack(messages.read_request(message))
            except RefusalError as refusal:
                asked = messages.request_id(message)
                frames.pack(messages.Error(id=asked, code=refusal.code, message=refusal.message))

    def run(data: bytes) -> None:
        answer(data)
        stream, cut = len(data).to_bytes(4, "big") + data + data, len(data) // 2
        reader = frames.FrameReader(frames.MAX_CLIENT_FRAME)
        with contextlib.suppress(frames.FrameTooLargeError):
            for piece in (stream[:cut], stream[cut:]):
                reader.feed(piece)
                while (body := reader.next_body()) is not None:
                    answer(body)

    fields: dict[str, object] = {
        "id": 1,
        "protocol": 1,
        "turn": 1,
        "stamp": 1,
        "since": 0,
        "seats": 2,
    }
    fields |= dict.fromkeys(("name", "room", "game", "text", "page", "widget", "entropy"), "ana")
    fields |= {"action": {"do": "fold"}, "clock": {"move": 5, "bank": 1.5}, "bots": ["easy"]}
    fields |= {"format": "swiss", "tournament": "T7QK", "payouts": [60, 40], "seat": 1}
    fields |= {"levels": [{"blinds": [10, 20], "ante": 0, "seconds": 600}]}
    seeds = [
        _encode({"type": tag} | {name: fields.get(name) for name in kind.__struct_fields__})
        for tag, kind in messages.REQUESTS.items()
    ]
    return Target(run, seeds, "msgpack")


def scenes() -> Target:
    def run(data: bytes) -> None:
        try:
            scene = read_received_scene(frames.unpack_from_server(data))
        except (frames.BadFrameError, RefusedError):
            return
        _require_harmless(to_text(scene, *_WINDOWS[scene.stamp % len(_WINDOWS)]).replace("\n", ""))
        describe(scene.body)
        for widget in pickables(scene):
            choice(widget)

    menu: list[Button | Field] = [
        Button("Quit", id="quit", pick=Pickable("q")),
        Field("Say", "hi", ["hi", "bye"], id="say", pick=Pickable("/")),
    ]
    extras: dict[str, Any] = {"menu": menu, "timers": [Timer("ana", 5.0, 9.0)], "alert": "No."}
    tables = [scene_after(*step) for name in GAMES for step in usual_play(load_game(name), 14)[::7]]
    seeds = [
        replace(table, stamp=at, motions=table.motions[:1], **extras)
        for at, table in enumerate(tables)
    ]
    # A scene of one widget runs far faster than a table, and its mutations all hit that widget.
    kinds = {type(widget): widget for table in tables for widget in walk(table.body)}
    bodies: list[AnyWidget] = [*kinds.values(), *menu]
    seeds += [Scene(page="", stamp=0, title="", body=body) for body in bodies]
    hints = {"scrolls": True, "mark": set(get_args(Mark)), "columns": 2}
    return Target(run, list(map(_encode, seeds)), "msgpack", hints)


def deltas() -> Target:
    """Any bytes as a delta, and the delta between any two bodies."""
    base = frames.pack(scene_after(*usual_play(load_game("holdem"), 3)[-1]))[frames.HEADER_BYTES :]

    def parts_of(new: bytes, old: bytes) -> object:
        return frames.unpack_from_server(delta_frame(new, old)[frames.HEADER_BYTES :])["parts"]

    def run(data: bytes) -> None:
        reader, half = DeltaReader(), len(data) // 2
        reader.read(base)
        with contextlib.suppress(frames.BadFrameError):
            reader.read(data)
        for old, new in (data[:half], data[half:]), (base, data + base[half:] + data):
            assert apply_delta(old, parts_of(new, old)) == new

    changed = base.replace(b"ana", b"anabel")
    return Target(run, [_encode({"type": "delta", "parts": parts_of(changed, base)})], "msgpack")


def text() -> Target:
    def run(data: bytes) -> None:
        given = data.decode(errors="surrogateescape")
        cleaned, cells = clean(given), len(data) % 30
        _require_harmless(cleaned + quote(given))
        assert width(shorten(cleaned, cells)) <= cells, "shortened text is too wide"
        name_key(cleaned).encode()

    seeds = ("ana", "\x1b[2J\u202eana\r\n", "界e\u0301\u0301 \U0001f1e6\U0001f3fb\ufe0f\u200d한")
    return Target(run, [seed.encode() for seed in seeds], most_bytes=100)


def _require_harmless(shown: str) -> None:
    kinds = set(map(unicodedata.category, set(shown)))
    assert not kinds & {"Cc", "Cf", "Cs", "Zl", "Zp"}, "a terminal would obey this text"
