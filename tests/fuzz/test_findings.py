"""The fuzzers' targets work, and what they have found has the outcome that is right."""

import msgpack
import pytest

from cardd.core.games.poker import Holdem
from cardd.protocol.errors import RefusalError
from cardd.protocol.frames import unpack_from_client
from cardd.server.catalog import HostedGame
from fuzz.targets import TARGETS


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
def test_a_target_takes_its_own_seeds(name):
    target = TARGETS[name]()
    assert target.seeds
    for seed in target.seeds:
        target.run(seed)


def test_a_timestamp_among_the_options_is_refused_as_a_wrong_value():
    body = msgpack.packb({"type": "create", "options": {"hands": msgpack.Timestamp(2**40)}})
    with pytest.raises(RefusalError, match=r"Bad option.*hands"):
        HostedGame(Holdem()).read_options(unpack_from_client(body)["options"], 2)
