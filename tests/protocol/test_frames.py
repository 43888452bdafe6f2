import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardd.protocol.errors import RefusalError
from cardd.protocol.frames import (
    BadFrameError,
    FrameReader,
    FrameTooLargeError,
    pack,
    unpack_from_client,
)
from cardd.protocol.messages import REQUESTS, Ok, read_request
from cardd.protocol.scene import Column, Pickable, Text, read_scene


def test_a_frame_is_a_big_endian_length_and_a_map():
    assert pack(Ok(id=2)) == b"\x00\x00\x00\x0d\x82\xa4type\xa2ok\xa2id\x02"


@given(st.lists(st.binary(max_size=40), max_size=5), st.integers(1, 50))
def test_frames_survive_any_splitting(bodies, size):
    stream = b"".join(len(body).to_bytes(4, "big") + body for body in bodies)
    reader, found = FrameReader(40), []
    for at in range(0, len(stream), size):
        reader.feed(stream[at : at + size])
        found += iter(reader.next_body, None)
    assert found == bodies


def test_a_frame_is_judged_by_its_header():
    reader = FrameReader(65536)
    reader.feed((65537).to_bytes(4, "big"))
    with pytest.raises(FrameTooLargeError, match=r"65,537 bytes.*65,536"):
        reader.next_body()


def nested(depth):
    value = 1
    for _ in range(depth - 1):
        value = [value]
    return msgpack.packb({"type": "ping", "x": value})


def test_the_limits_are_inclusive():
    assert unpack_from_client(nested(16))["type"] == "ping"
    assert len(unpack_from_client(msgpack.packb({"type": "ping", "x": [0] * 1024}))["x"]) == 1024


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (nested(17), "limit of 16"),
        (b"\x91" * 60_000 + b"\x00", "limit of 16"),
        (msgpack.packb({"type": "ping", "x": [0] * 1025}), "1,024 items"),
        (msgpack.packb({str(n): n for n in range(1025)}), "1,024 items"),
        (b"\xdd\xff\xff\xff\xff", "1,024 items"),
        (b"", "not one msgpack value"),
        (b"\xc1", "not one msgpack value"),
        (b"\x80\x80", "not one msgpack value"),
        (b"\x81\xa1\xff\x00", "not one msgpack value"),
        (msgpack.packb({1: 2}), "text keys"),
        (msgpack.packb({"type": "ping", b"id": 2}), "text keys"),
        (msgpack.packb(["type"]), "a map with a `type`"),
        (msgpack.packb({"type": 5}), "a map with a `type`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_frame_names_its_fault(body, reason):
    with pytest.raises(BadFrameError, match=reason):
        unpack_from_client(body)


anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(st.data(), st.sampled_from(list(REQUESTS)))
def test_any_request_is_read_or_refused(data, type):
    names = st.sampled_from(REQUESTS[type].__struct_fields__)
    message = data.draw(st.dictionaries(names, anything)) | {"type": type}
    try:
        assert isinstance(read_request(message), REQUESTS[type])
    except RefusalError as refusal:
        assert refusal.code == "bad_request"


def test_a_widget_from_a_newer_server_is_shown_as_its_words():
    spinner = {"kind": "spinner", "id": "s", "words": "a spinner at 4", "pick": {"key": "s"}}
    body = {
        "kind": "carousel",
        "children": [spinner, {"kind": "text", "text": "hi", "tone": "shiny"}],
    }
    scene = read_scene({"type": "scene", "page": "p", "stamp": 0, "title": "t", "body": body})
    words = "a spinner at 4"
    assert scene.body == Column([Text(words, id="s", words=words, pick=Pickable("s")), Text("hi")])
