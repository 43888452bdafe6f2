"""Nets of rectified layers, and the optimiser that trains them."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from train.backgammon.compiled import compiled, pointer, zeros

Floats = NDArray[np.float32]
Loss = Callable[[Floats], Floats]
"""Given a net's outputs, the slope of the loss over them."""

_MOMENTUM = 0.9
_MEMORY = 0.99
_DECAY = 0.03
_AVERAGING = 0.01
_STEPS_PER_BASIS = 100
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
        # A new basis can bring a mean to where the squares were nil, so the ratio needs a limit.
        change = left @ (self._mean / np.sqrt(self._square)).clip(-1, 1) @ right.T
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
    """Layers that learn from examples in pairs."""

    def __init__(self, widths: list[int], rng: np.random.Generator) -> None:
        self.layers = [Layer(ins, outs, rng) for ins, outs in pairwise(widths)]

    def learn(self, batches: Iterable[tuple[Floats, Loss]], rate: float) -> None:
        """Takes one step. Its examples come in batches that are small enough for the cache."""
        lib, null = compiled().lib, compiled().ffi.NULL
        weights = [zeros(*layer.weights.shape) for layer in self.layers]
        gradients = [zeros(*layer.weights.shape) for layer in self.layers]
        for matrix, layer in zip(weights, self.layers, strict=True):
            matrix[:] = layer.weights
        for inputs, loss in batches:
            values = [inputs]
            for matrix in weights:
                given, outs = values[-1], matrix.shape[1]
                values.append(np.empty((len(given), outs), np.float32))
                layer_at = pointer(given), *given.shape, pointer(matrix), outs
                lib.forward(*layer_at, matrix is not weights[-1], pointer(values[-1]))
            slope = loss(values.pop())
            for matrix, gradient in zip(weights[::-1], gradients[::-1], strict=True):
                given = values.pop()
                back = np.empty_like(given) if values else given
                layer_at = pointer(given), *given.shape, pointer(matrix), matrix.shape[1]
                lib.backward(
                    *layer_at, pointer(slope), pointer(gradient), pointer(back) if values else null
                )
                slope = back
        for layer, gradient in zip(self.layers, gradients, strict=True):
            layer.step(gradient, rate)
