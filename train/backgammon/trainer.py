"""What the nets are taught from the games, and how they are written for the engine."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial

import numpy as np
from numpy.typing import NDArray

from train.backgammon.compiled import compiled
from train.backgammon.net import Floats, Loss, Net
from train.backgammon.self_play import EXAMPLE, POINTS, Examples, SelfPlay

_PAIRS_PER_BATCH = 512
_BATCHES_PER_STEP = 4
_NEW_PAIRS_PER_STEP = 300
_STEPS_PER_SIEVE_STEP = 4
_MOST_PAIRS_KEPT = 300_000
# How much an error in the gap between two plays counts, beside the errors in their chances.
_GAP_WEIGHT = 6
# A gap this wide counts half, since the better play is then plain.
_WIDE_GAP = 0.25
_LARGEST_ERROR = 0.1


class ReplayBuffer:
    """The latest pairs. Old labels hold learning back, so early on few are drawn from."""

    def __init__(self) -> None:
        self._pairs = np.zeros((_MOST_PAIRS_KEPT, 2), EXAMPLE)
        self.added = 0

    def add(self, pairs: Examples) -> None:
        self._pairs[(self.added + np.arange(len(pairs))) % _MOST_PAIRS_KEPT] = pairs
        self.added += len(pairs)

    def draw(self, count: int, rng: np.random.Generator) -> Examples:
        span = min(self.added, _MOST_PAIRS_KEPT, 20_000 + self.added // 12)
        places = (self.added - 1 - rng.integers(span, size=count)) % _MOST_PAIRS_KEPT
        return self._pairs.take(places, axis=0)


class Trainer:
    """The nets in training and their recent examples: all that a checkpoint holds.

    The stages with contact share one net, and learn from each other, until `specialise`.
    """

    def __init__(self, seed: int) -> None:
        lib = compiled().lib
        self._rng = np.random.default_rng(seed)
        self._value_scale, self._factor_scale = 2**lib.BG_VALUE_BITS, 2**lib.BG_FACTOR_BITS
        self._places, self._outputs = lib.BG_PLACES, lib.BG_OUTPUTS
        widths = [lib.BG_PLACES + lib.BG_FEATURES, lib.BG_WIDE, lib.BG_MIDDLE, lib.BG_NARROW]
        contact, race = (Net([*widths, lib.BG_OUTPUTS], self._rng) for _ in range(2))
        self._nets = [race if stage == lib.BG_RACE else contact for stage in range(lib.BG_STAGES)]
        sieve = [lib.BG_PLACES, lib.BG_SIEVE_WIDTH, lib.BG_OUTPUTS]
        self._sieves = [Net(sieve, self._rng) for _ in self._nets]
        self._recent = [ReplayBuffer() for _ in self._nets]
        self._steps = [0 for _ in self._nets]
        self.rounds = 0
        self.seconds = 0.0

    def specialise(self) -> None:
        """Gives each stage a net of its own, unless it has one."""
        for stage, net in enumerate(self._nets):
            if net in self._nets[:stage]:
                self._nets[stage] = deepcopy(net)

    def learn(self, games: SelfPlay, pairs: Examples, rate: float) -> None:
        # The race is the last stage, so a pair in which one play ends contact is kept with contact.
        stages = pairs["stage"].min(axis=1)
        for stage, recent in enumerate(self._recent):
            recent.add(pairs[stages == stage])
            while self._steps[stage] < recent.added // _NEW_PAIRS_PER_STEP:
                self._steps[stage] += 1
                self._nets[stage].learn(self._for_net(games, self._nets[stage]), rate)
                if self._steps[stage] % _STEPS_PER_SIEVE_STEP == 0:
                    self._sieves[stage].learn(self._for_sieve(games, recent), rate)
        self.rounds += 1

    def _for_net(self, games: SelfPlay, net: Net) -> Iterator[tuple[Floats, Loss]]:
        served = np.array([its is net for its in self._nets])
        shares = served * [recent.added for recent in self._recent]
        counts = self._rng.multinomial(_PAIRS_PER_BATCH, shares / shares.sum())
        sources = [source for source in zip(self._recent, counts, strict=True) if source[1]]
        for _ in range(_BATCHES_PER_STEP):
            drawn = [recent.draw(count, self._rng) for recent, count in sources]
            batch = np.concatenate(drawn, dtype=EXAMPLE).reshape(-1)
            inputs, possible = games.show(batch)
            yield inputs, partial(_net_slope, batch["chances"], possible, served[batch["stage"]])

    def _for_sieve(self, games: SelfPlay, recent: ReplayBuffer) -> Iterator[tuple[Floats, Loss]]:
        for _ in range(_BATCHES_PER_STEP):
            batch = recent.draw(_PAIRS_PER_BATCH, self._rng).reshape(-1)
            places = games.show(batch)[0][:, : self._places].copy()
            yield places, partial(_sieve_slope, batch["chances"] @ POINTS)

    def weights(self) -> NDArray[np.int16]:
        """The averaged weights, laid out as `bg_weights` in bgeval_net.h."""
        parts = []
        for net in self._nets:
            first, second, third, last = (layer.average for layer in net.layers)
            parts.append(first[: self._places] * self._value_scale)
            for matrix in first[self._places :], second, third, last:
                paired = matrix[:-1].reshape(-1, 2, matrix.shape[1]).transpose(0, 2, 1)
                # The half makes up for the engine's rounding down.
                parts += [paired * self._factor_scale, matrix[-1] * self._value_scale + 0.5]
            parts.append(np.zeros(self._outputs, np.float32))
        for sieve in self._sieves:
            first, last = (layer.average for layer in sieve.layers)
            parts += [first * self._value_scale, last[:-1, 0] * self._factor_scale]
        return np.concatenate([part.ravel() for part in parts]).round().astype(np.int16)


def _net_slope(
    labels: Floats, possible: NDArray[np.bool_], served: NDArray[np.bool_], outputs: Floats
) -> Floats:
    """Of the cross-entropy and the error in each pair's gap, for the examples that a net serves."""
    logits = np.where(possible.T, outputs.T[: len(POINTS)], -np.inf).copy()
    odds = np.exp(np.maximum(logits - logits.max(axis=0), -25))
    chances = odds / odds.sum(axis=0)
    errors = (chances - labels.T) * served
    weights = served * (_GAP_WEIGHT / (1 + (_gaps(labels @ POINTS) / _WIDE_GAP) ** 2))
    pull = weights * _gaps(POINTS @ errors).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
    slope = np.zeros_like(outputs)
    slope.T[: len(POINTS)] = errors + pull * chances * (POINTS[:, None] - POINTS @ chances)
    return slope


def _sieve_slope(equities: Floats, outputs: Floats) -> Floats:
    errors = outputs[:, 0] - equities
    slope = np.zeros_like(outputs)
    slope[:, 0] = 0.01 * errors + _gaps(errors).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
    return slope


def _gaps(numbers: Floats) -> Floats:
    """Each example's number less its partner's."""
    return numbers - numbers.reshape(-1, 2)[:, ::-1].ravel()
