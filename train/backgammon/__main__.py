"""Trains the backgammon nets by self-play, as docs/contributors/backgammon-engine.md says."""

import argparse
import pickle
import time
from pathlib import Path

from train.backgammon.self_play import PAIRS_PER_ROUND, SelfPlay
from train.backgammon.trainer import Trainer

_ROUGH_ROUNDS = 125
_SHARED_PART = 0.25
_FIRST_RATE = 0.002
_FIRST_LAMBDA, _LAST_LAMBDA = 0.85, 0.5
_SECONDS_PER_CHECKPOINT = 60


def train(folder: Path, minutes: float, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pickle"
    trainer = pickle.loads(checkpoint.read_bytes()) if checkpoint.exists() else Trainer(seed)
    games = SelfPlay(seed + trainer.rounds)
    start = time.process_time() - trainer.seconds
    while trainer.seconds < 60 * minutes:
        pause = min(trainer.seconds + _SECONDS_PER_CHECKPOINT, 60 * minutes)
        while trainer.seconds < pause:
            left = 1 - trainer.seconds / (60 * minutes)
            if left < 1 - _SHARED_PART:
                trainer.specialise()
            lambda_ = _LAST_LAMBDA + (_FIRST_LAMBDA - _LAST_LAMBDA) * left
            pairs = games.play(trainer.weights(), lambda_, roughly=trainer.rounds < _ROUGH_ROUNDS)
            trainer.learn(games, pairs, _FIRST_RATE * left)
            trainer.seconds = time.process_time() - start
        _save(checkpoint, pickle.dumps(trainer))
        _save(folder / "bgeval_weights.bin", trainer.weights().astype("<i2").tobytes())
        turns = trainer.rounds * PAIRS_PER_ROUND
        print(f"{trainer.seconds:.0f} s, {turns:,} turns", flush=True)


def _save(path: Path, data: bytes) -> None:
    draft = path.with_suffix(".part")
    draft.write_bytes(data)
    draft.replace(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m train.backgammon", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the weights, and a checkpoint to resume")
    parser.add_argument("--minutes", type=float, default=60, help="of CPU time, over every sitting")
    parser.add_argument("--seed", type=int, default=0)
    train(**vars(parser.parse_args()))
