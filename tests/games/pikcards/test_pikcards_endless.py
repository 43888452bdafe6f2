"""What a move that sets off endless triggers costs to store."""

import msgspec
import pytest

from cardd.core.codec import Codec
from cardd.core.games.pikcards import Pikcards
from cardd.core.match import Move
from support.pikcards_position import Position, card, on


def test_it_is_stored_in_a_twentieth_of_its_size_and_read_back_whole():
    everyone = {"target": {}, "amount": 1}
    loop = on("takes_damage", {"do": "damage", **everyone}, {"do": "heal", **everyone})
    table = Position(card("Echo", attack=1, health=99, abilities=[loop]))
    for lane in range(5):
        table.put(0, lane, "Echo").put(1, lane, "Echo")
    move, codec = Move(1, None, table.night().told), Codec(Pikcards())
    stored = codec.encode_move(move)
    assert 20 * len(stored) < len(msgspec.msgpack.encode(move))
    assert codec.decode_move(stored) == move
    with pytest.raises(msgspec.DecodeError):
        codec.decode_move(stored[:-9])
