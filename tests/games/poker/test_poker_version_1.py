"""Games that release 0.1.0 stored, under the rules that they were played by.

Both files are of four-player freezeouts in which Ana sat out across her big blind: one exported
with `cardd export --all`, and the snapshot of one that was stopped in its seventh hand.
"""

import gzip
from pathlib import Path

import msgspec

from cardd.core.codec import Codec
from cardd.core.export.check import RecordCheck
from cardd.core.export.jsonl import Reader
from cardd.core.games.poker.rules.options import Options
from support.holdem_table import GAME

HERE = Path(__file__).parent
RECORD = gzip.decompress((HERE / "version_1.jsonl.gz").read_bytes()).decode()


def check(game):
    reader = Reader([RECORD])
    options = msgspec.convert(reader.header.options, Options)
    return RecordCheck(game, reader, bytes.fromhex(reader.header.secret), options, [None] * 4)


def test_an_export_replays_to_the_same_events_and_ranks():
    replayed = check(GAME.at_version(1))
    assert list(replayed.differences()) == []
    assert replayed.match.standing().ranks == [2, 2, 1, 2]


def test_todays_rules_would_play_it_otherwise():
    assert GAME.at_version(1).version == 1
    assert GAME.at_version(2).version == GAME.version == 2
    assert "hand_started" in next(check(GAME).differences())


def test_a_snapshot_opens_and_is_played_to_its_end_by_its_own_rules():
    snapshot = (HERE / "version_1_snapshot.msgpack").read_bytes()
    match = Codec(GAME.at_version(1)).decode_match(snapshot, b"key")
    assert match.sight(None).view.hand_number == 7
    while not match.over:
        seat = match.deciding[0]
        match, _ = match.play(seat, match.legal(seat)[-1])
    assert sorted(match.standing().ranks) == [1, 2, 2, 2]
