"""Trains the backgammon nets by self-play, as docs/contributors/backgammon-engine.md says."""

import argparse
import pickle
import time
from pathlib import Path
from statistics import fmean

from train.backgammon.self_play import PAIRS_PER_ROUND, SelfPlay
from train.backgammon.trainer import Trainer

_ROUGH_ROUNDS = 250
_FIRST_RATE = 0.0015
_FIRST_LAMBDA, _LAST_LAMBDA = 0.95, 0.5
_SECONDS_PER_CHECKPOINT = 30


def train(folder: Path, minutes: float, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pickle"
    trainer = pickle.loads(checkpoint.read_bytes()) if checkpoint.exists() else None
    games = SelfPlay(folder, seed + (trainer.rounds if trainer else 0))
    trainer = trainer or Trainer(games, seed)
    start = time.process_time() - trainer.seconds
    while trainer.seconds < 60 * minutes:
        errors, pause = [], min(trainer.seconds + _SECONDS_PER_CHECKPOINT, 60 * minutes)
        while trainer.seconds < pause:
            left = 1 - trainer.seconds / (60 * minutes)
            lambda_ = _LAST_LAMBDA + (_FIRST_LAMBDA - _LAST_LAMBDA) * left
            pairs = games.play(trainer.weights(), lambda_, roughly=trainer.rounds < _ROUGH_ROUNDS)
            errors.append(trainer.learn(pairs, _FIRST_RATE * left))
            trainer.seconds = time.process_time() - start
        _save(checkpoint, pickle.dumps(trainer))
        _save(folder / "bgeval_weights.bin", trainer.weights().astype("<i2").tobytes())
        turns = trainer.rounds * PAIRS_PER_ROUND
        print(f"{trainer.seconds:.0f} s, {turns:,} turns, error {fmean(errors):.4f}", flush=True)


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
