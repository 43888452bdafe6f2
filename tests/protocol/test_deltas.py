"""The server's deltas, applied as a client applies them, give back every byte."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardd.protocol.deltas import DeltaReader, apply_delta
from cardd.protocol.frames import MAX_SERVER_FRAME, BadFrameError, encode
from cardd.protocol.messages import Delta
from support.delta_streams import parts_of


@st.composite
def related_bodies(draw):
    """Two texts made of the same few pieces, so that they repeat each other and themselves."""
    pieces = st.sampled_from(draw(st.lists(st.binary(max_size=40), min_size=1, max_size=6)))
    return [b"".join(draw(st.lists(pieces, max_size=40))) for _ in range(2)]


@given(related_bodies())
def test_a_delta_gives_back_the_body(bodies):
    base, body = bodies
    assert apply_delta(base, parts_of(body, base)) == body


def test_a_long_text_with_a_few_edits_takes_a_few_bytes():
    chance = random.Random(1)
    base = chance.randbytes(100_000)
    body = base[50_000:] + b"new" + base[:20_000] + base[20_500:50_000]
    parts = parts_of(body, base)
    assert apply_delta(base, parts) == body and len(encode(parts)) < 50


def test_what_a_body_repeats_of_itself_is_sent_once():
    piece = random.Random(1).randbytes(300)
    parts = parts_of(piece * 10, b"")
    assert apply_delta(b"", parts) == piece * 10 and len(encode(parts)) < 400


def test_other_messages_leave_the_base_and_each_message_is_the_callers_own():
    first, second = ({"type": "update", "view": {"cards": ["Ah"] * 9, "pot": n}} for n in (1, 2))
    reader = DeltaReader()
    reader.read(encode(first))["view"]["cards"].clear()
    assert reader.read(encode({"type": "ok"})) == {"type": "ok"}
    assert reader.read(encode(Delta(parts_of(encode(second), encode(first))))) == second
    assert reader.read(encode(Delta([(0, len(encode(second)))]))) == second


DOUBLING = [[0, 4 << power] for power in range(MAX_SERVER_FRAME.bit_length())]


@pytest.mark.parametrize(
    "parts", [None, [[0, 5]], [[-1, 1]], [[2, -1]], [[0]], ["text"], [[0.0, 1]], DOUBLING]
)
def test_a_delta_that_does_not_fit_is_a_bad_frame(parts):
    with pytest.raises(BadFrameError):
        apply_delta(b"base", parts)
