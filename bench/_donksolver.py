"""PyPI's donksolver as a heads-up bot, and its training.

Of its two players the small blind acts first on every street, where by our rules the big blind
does from the flop on. So its core is built from source, with that one line changed.
"""

import importlib
import os
import subprocess
import sys
import tarfile
import time
from functools import cache
from typing import Any

from platformdirs import user_cache_path

from cardd.core.game import Chance
from cardd.core.games.poker.bots.analysis import PokerSight, call_if
from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.moves import PokerAction, Raise
from cardd.core.games.poker.rules.strength import card_numbers

VERSION = "0.1.0"
FOLDER = user_cache_path("cardd-bench") / f"donksolver-{VERSION}"
BUNDLE, _CORE = FOLDER / "bundle.json", FOLDER / "core.so"
_TRAINING_SECONDS = 600
_THEIR_OPENER, _OUR_OPENER = "begin_betting(0);", "begin_betting(n == 2 ? 1 : 0);"


def _build() -> None:
    download = ["download", "--quiet", "--no-deps", "--no-binary", "donksolver", "--dest", FOLDER]
    subprocess.run([sys.executable, "-m", "pip", *download, f"donksolver=={VERSION}"], check=True)
    with tarfile.open(FOLDER / f"donksolver-{VERSION}.tar.gz") as archive:
        archive.extractall(FOLDER, filter="data")
    native = FOLDER / f"donksolver-{VERSION}" / "native"
    rules = native / "include" / "donk" / "betting.hpp"
    before, after = rules.read_text().split(_THEIR_OPENER)
    rules.write_text(before + _OUR_OPENER + after)
    # The flags of its own CMakeLists.txt.
    flags = ["-std=c++17", "-O3", "-DNDEBUG", "-fPIC", "-fvisibility=hidden", "-shared", "-pthread"]
    sources = ["-I", native / "include", native / "src" / "capi.cpp"]
    subprocess.run(["c++", *flags, *sources, "-o", _CORE], check=True)


@cache
def _peer() -> Any:
    os.environ["DONKSOLVER_LIB"] = str(_CORE)
    return importlib.import_module("donksolver")


def train() -> None:
    """Trains its heads-up preset with no rake, for ten minutes of CPU after its buckets."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not _CORE.exists():
        _build()
    peer, buckets, policy = _peer(), FOLDER / "buckets.dab", str(FOLDER / "policy.dpol")
    if not buckets.exists():
        peer.Abstraction.build(threads=1).save(str(buckets))
    game = peer.preset("hu", stack_bb=100)
    game.rake_pct = 0.0
    solver = peer.Solver.nlhe(game, str(buckets))
    end = time.process_time() + _TRAINING_SECONDS
    while time.process_time() < end:
        solver.run(100_000)
    solver.save_policy(policy)
    peer.policy.write_manifest(str(BUNDLE), str(buckets), [policy])
    print(f"Trained donksolver for {solver.iterations:,} iterations, into {FOLDER}")


@cache
def _bundle() -> Any:
    return _peer().Bundle(str(BUNDLE), verify=False)


def play(sight: PokerSight, chance: Chance) -> PokerAction:
    """donksolver's move. Its seat 0 is the button, which we list last."""
    view = sight.view
    start = next(event for event in sight.events if isinstance(event, events.HandStarted))
    history = [
        (1 - start.seats.index(event.seat), False, getattr(event, "amount", 0))
        for event in sight.events
        if isinstance(event, events.Checked | events.Called | events.Raised)
    ]
    hole, board = list(card_numbers(view.cards)), list(card_numbers(view.board))
    stacks, blinds = list(start.stacks[::-1]), list(start.blinds)
    answer = _bundle().act([stacks], [blinds], [hole], [board], [history], [chance.fraction()])
    names = _peer().policy
    kind, status = names.KINDS[answer["kind"][0]], names.STATUS[answer["status"][0]]
    if status == "no_node":
        # Its tree has ended before the real hand has, and it leaves the move to its caller.
        kind = "call"
    elif status not in ("ok", "offtree"):
        raise RuntimeError(f"donksolver has no move: {status}")
    if kind in ("raise", "allin") and sight.ranges:
        limits, to = sight.ranges[0], view.me.bet + int(answer["chips"][0])
        return Raise(limits.max if kind == "allin" else max(limits.min, min(to, limits.max)))
    return call_if(sight, kind != "fold")
