"""What the nets are taught from the games, and how they are written for the engine."""

import numpy as np
from numpy.typing import NDArray

from train.backgammon.net import Floats, Net
from train.backgammon.self_play import POINTS, Examples, SelfPlay

_PAIRS_PER_BATCH = 768
_CONTACT_STEPS_PER_ROUND = 10
_RACE_STEPS_PER_ROUND = 2
_MOST_PAIRS_KEPT = 100_000
# How much an error in the gap between two plays counts, beside the errors in their chances.
_GAP_WEIGHT = 1.5


class ReplayBuffer:
    """The latest pairs. Old labels hold learning back, so early on few are drawn from."""

    def __init__(self, example: np.dtype[np.void]) -> None:
        self._pairs = np.zeros((_MOST_PAIRS_KEPT, 2), example)
        self._added = 0

    def add(self, pairs: Examples) -> None:
        self._pairs[(self._added + np.arange(len(pairs))) % _MOST_PAIRS_KEPT] = pairs
        self._added += len(pairs)

    def __len__(self) -> int:
        return min(self._added, _MOST_PAIRS_KEPT)

    def draw(self, rng: np.random.Generator) -> Examples:
        span = min(len(self), 8000 + self._added // 80)
        places = (self._added - 1 - rng.integers(span, size=_PAIRS_PER_BATCH)) % _MOST_PAIRS_KEPT
        return self._pairs.take(places, axis=0).reshape(-1)


class Trainer:
    """The nets in training and their recent examples: all that a checkpoint holds."""

    def __init__(self, games: SelfPlay, seed: int) -> None:
        lib = games.lib
        self._rng = np.random.default_rng(seed)
        self._value_scale, self._factor_scale = 2**lib.BG_VALUE_BITS, 2**lib.BG_FACTOR_BITS
        self._places, self._outputs = lib.BG_PLACES, lib.BG_OUTPUTS
        widths = [lib.BG_PLACES + lib.BG_FEATURES, lib.BG_WIDE, lib.BG_NARROW, lib.BG_NARROW]
        self._nets = [Net([*widths, len(POINTS)], self._rng) for _ in ("contact", "race")]
        self._sieve = Net([lib.BG_PLACES, lib.BG_SIEVE_WIDTH, 1], self._rng)
        self._recent = [ReplayBuffer(games.example) for _ in self._nets]
        self.rounds = 0
        self.seconds = 0.0

    def learn(self, pairs: Examples, rate: float) -> float:
        """Returns the contact net's error in equity on the new pairs, before it has seen them."""
        # A pair whose plays fall to different nets becomes two pairs, each of one play twice.
        split = pairs["stage"][:, 0] != pairs["stage"][:, 1]
        pairs = np.concatenate([pairs[~split], pairs[split].reshape(-1, 1).repeat(2, axis=1)])
        for stage, recent in enumerate(self._recent):
            recent.add(pairs[pairs["stage"][:, 0] == stage])
        fresh = pairs[pairs["stage"] == 0][:256]
        errors = (self._predict(self._nets[0], fresh)[1] - fresh["chances"]) @ POINTS
        for stage, steps in enumerate((_CONTACT_STEPS_PER_ROUND, _RACE_STEPS_PER_ROUND)):
            for step in range(steps if self._recent[stage] else 0):
                batch = self._recent[stage].draw(self._rng)
                self._teach_net(self._nets[stage], batch, rate)
                if step % 3 == 0:
                    self._teach_sieve(batch, rate)
        self.rounds += 1
        return float(abs(errors).mean())

    def _predict(self, net: Net, batch: Examples) -> tuple[list[Floats], Floats]:
        inputs = np.concatenate([batch["places"], batch["features"]], axis=1, dtype=np.float32)
        inputs[:, self._places :] /= self._value_scale
        values = net.forward(inputs)
        logits = np.where(batch["possible"], values[-1], -np.inf)
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -25))
        return values, odds / odds.sum(axis=1, keepdims=True)

    def _teach_net(self, net: Net, batch: Examples, rate: float) -> None:
        values, chances = self._predict(net, batch)
        slope = chances - batch["chances"]  # That of the cross-entropy.
        equity_slope = chances * (POINTS - (chances @ POINTS)[:, None])
        net.learn(values, slope + _GAP_WEIGHT * _gaps(slope @ POINTS) * equity_slope, rate)

    def _teach_sieve(self, batch: Examples, rate: float) -> None:
        values = self._sieve.forward(batch["places"].astype(np.float32))
        errors = values[-1][:, 0] - batch["chances"] @ POINTS
        self._sieve.learn(values, 0.05 * errors[:, None] + _gaps(errors), rate)

    def weights(self) -> NDArray[np.int16]:
        """The averaged weights, laid out as `bg_weights` in bgeval_net.h."""
        parts = []
        for net in self._nets:
            first, second, third, last = (layer.average for layer in net.layers)
            last = np.pad(last, [(0, 0), (0, self._outputs - len(POINTS))])
            parts.append(first[: self._places] * self._value_scale)
            for matrix in first[self._places :], second, third, last:
                paired = matrix[:-1].reshape(-1, 2, matrix.shape[1]).transpose(0, 2, 1)
                # The half makes up for the engine's rounding down.
                parts += [paired * self._factor_scale, matrix[-1] * self._value_scale + 0.5]
            parts.append(np.zeros(self._outputs, np.float32))
        first, last = (layer.average for layer in self._sieve.layers)
        parts += [first * self._value_scale, last[:-1] * self._factor_scale]
        return np.concatenate([part.ravel() for part in parts]).round().astype(np.int16)


def _gaps(errors: Floats) -> Floats:
    """A column of each example's error less its partner's."""
    return (errors - errors.reshape(-1, 2)[:, ::-1].ravel())[:, None]
