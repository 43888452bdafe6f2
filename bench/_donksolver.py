"""PyPI's donksolver as a heads-up bot for the arena, and its training.

Of its two players the small blind acts first on every street, where by our rules the big blind
does from the flop on. So its core is built from source, with that one line changed.
"""

import importlib
import os
import random
import subprocess
import sys
import tarfile
import time
from functools import cache
from typing import Any

from platformdirs import user_cache_path

from cardd.core.handeval import parse_cards

VERSION = "0.1.0"
FOLDER = user_cache_path("cardd-bench") / f"donksolver-{VERSION}"
BUNDLE, _CORE = FOLDER / "bundle.json", FOLDER / "core.so"
_TRAINING_SECONDS = 600
_THEIR_OPENER, _OUR_OPENER = "begin_betting(0);", "begin_betting(n == 2 ? 1 : 0);"

_told: list[dict[str, Any]] = []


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


def play(update: dict[str, Any]) -> dict[str, Any]:
    """donksolver's move. Its seat 0 is the button, which we list last."""
    for event in update["events"]:
        if event["type"] == "hand_started":
            _told.clear()
        _told.append(event)
    start, view = _told[0], update["view"]
    history = [
        (1 - start["seats"].index(event["seat"]), False, event.get("amount", 0))
        for event in _told
        if event["type"] in ("checked", "called", "raised")
    ]
    hole, board = (list(parse_cards("".join(view[key]))) for key in ("cards", "board"))
    answer = _bundle().act(
        [start["stacks"][::-1]], [start["blinds"]], [hole], [board], [history], [random.random()]
    )
    names = _peer().policy
    kind, status = names.KINDS[answer["kind"][0]], names.STATUS[answer["status"][0]]
    if status == "no_node":
        # Its tree has ended before the real hand has, and it leaves the move to its caller.
        kind = "call"
    elif status not in ("ok", "offtree"):
        raise RuntimeError(f"donksolver has no move: {status}")
    if kind in ("raise", "allin") and update["ranges"]:
        limits = update["ranges"][0]
        to = view["players"][view["seat"]]["bet"] + int(answer["chips"][0])
        to = limits["max"] if kind == "allin" else max(limits["min"], min(to, limits["max"]))
        return {"do": "raise", "to": to}
    if not view["to_call"]:
        return {"do": "check"}
    return {"do": "fold" if kind == "fold" else "call"}
