"""Nets of rectified layers in NumPy, and the optimiser that trains them."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_MOMENTUM = 0.95
_MEMORY = 0.99
_DECAY = 0.03
_AVERAGING = 0.02
_STEPS_PER_BASIS = 64
# The engine's whole numbers reach no further.
_LARGEST_WEIGHT = 7.9


class Layer:
    """A matrix whose last row is the bias, trained by SOAP (Vyas and others, 2024).

    That is Adam, run in the bases that decorrelate the gradient's rows and its columns.
    """

    def __init__(self, ins: int, outs: int, rng: np.random.Generator) -> None:
        self.weights: Floats = rng.standard_normal((ins + 1, outs), np.float32) * ins**-0.5
        self.average = self.weights.copy()
        self._mean = np.zeros_like(self.weights)
        self._square = np.zeros_like(self.weights)
        self._spreads = [np.zeros((size, size), np.float32) for size in self.weights.shape]
        self._bases = [np.eye(size, dtype=np.float32) for size in self.weights.shape]
        self._steps = 0

    def step(self, gradient: Floats, rate: float) -> None:
        if self._steps % 4 == 0:
            for spread, side in zip(self._spreads, (gradient, gradient.T), strict=True):
                spread += 0.03 * (side @ side.T - spread)
        if self._steps % _STEPS_PER_BASIS == 0:
            self._renew_bases()
        self._steps += 1
        left, right = self._bases
        turned = left.T @ gradient @ right
        self._mean += (1 - _MOMENTUM) * (turned - self._mean)
        self._square += (1 - _MEMORY) * (turned * turned + 1e-20 - self._square)
        change = left @ (self._mean / np.sqrt(self._square)) @ right.T
        self.weights -= rate * min(1, self._steps / 200) * (change + _DECAY * self.weights)
        np.clip(self.weights, -_LARGEST_WEIGHT, _LARGEST_WEIGHT, out=self.weights)
        self.average += _AVERAGING * (self.weights - self.average)

    def _renew_bases(self) -> None:
        mean = self._bases[0] @ self._mean @ self._bases[1].T
        for spread in self._spreads:
            spread[abs(spread) < 1e-25] = 0  # A dead unit's row would fade into slow denormals.
        self._bases = [np.linalg.eigh(spread)[1] for spread in self._spreads]
        for basis in self._bases:
            basis[abs(basis) < 1e-10] = 0
        self._mean = self._bases[0].T @ mean @ self._bases[1]


class Net:
    def __init__(self, widths: list[int], rng: np.random.Generator) -> None:
        self.layers = [Layer(ins, outs, rng) for ins, outs in pairwise(widths)]

    def forward(self, inputs: Floats) -> list[Floats]:
        """What each layer is given, and then the outputs."""
        values = [inputs]
        for layer in self.layers:
            sums = values[-1] @ layer.weights[:-1]
            sums += layer.weights[-1]
            values.append(sums if layer is self.layers[-1] else np.maximum(sums, 0, out=sums))
        return values

    def learn(self, values: list[Floats], slope: Floats, rate: float) -> None:
        """`values` come from `forward`, and `slope` is that of the loss over the outputs."""
        ones = np.ones(len(slope), np.float32)
        for layer, given in zip(self.layers[::-1], values[-2::-1], strict=True):
            gradient = np.vstack([given.T @ slope, ones @ slope])
            if layer is not self.layers[0]:
                slope = slope @ layer.weights[:-1].T
                slope *= given > 0
            layer.step(gradient, rate)
