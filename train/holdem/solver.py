"""The tables that training fills, and the strategy that they come to."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cardd.core.games.poker.bots.heads_up import NODE, Node, Strategy
from cardd.core.games.poker.bots.subgame import TURN
from train.holdem.cards import BUCKETS, Cards
from train.holdem.kernel import Kernel

# The shares of opponents who ignore their cards, and mostly call, raise small or go all in.
HABITS, WILD_HABITS = (0.005, 0.005, 0.004), (0.005, 0.005, 0.05)
DEALS_PER_ROUND = 1_000_000

# Odds are kept in so many parts. A move made more rarely than `_RARE` is mostly noise.
_PARTS, _RARE = 32, 0.04
# With fewer visits than this, as discounted, a bucket's odds mean nothing.
_LEAST_VISITS = 2.0
# An all-in is wild if it multiplies the stake by this much.
_WILD = 15


class Solver:
    """Trains a strategy. Round n counts n times in the regrets, and n² in the average."""

    def __init__(
        self, kernel: Kernel, cards: Cards, nodes: list[Node], habits: Sequence[float] = HABITS
    ) -> None:
        self._kernel, self._cards, self._nodes = kernel, cards, nodes
        self._packed = np.frombuffer(b"".join(NODE.pack(*node) for node in nodes), np.uint8)
        self._cells = np.zeros((nodes[-1].row, 2), np.float32)
        self.rounds = 0
        self._training = kernel.ffi.new(
            "Training *",
            {
                "tables": kernel.tables,
                "nodes": kernel.pointer(self._packed, "Node"),
                "flops": kernel.pointer(cards.flops, "uint8_t"),
                "flop_kinds": kernel.pointer(cards.flop_kinds, "uint16_t"),
                "buckets": kernel.pointer(cards.buckets, "uint8_t"),
                "river_splits": kernel.pointer(cards.river_splits),
                "river_buckets": BUCKETS[-1],
                "cells": kernel.pointer(self._cells, "Cell"),
                "habits": list(habits),
            },
        )

    def train_round(self, deals: int = DEALS_PER_ROUND) -> None:
        fading = self.rounds / (self.rounds + 1)
        self._cells[:, 0] *= fading
        self._cells[:, 1] *= fading**2
        self.rounds += 1
        self._training.random = self.rounds
        self._kernel.lib.train(self._training, deals)

    def save(self, checkpoint: Path) -> None:
        partial = checkpoint.with_suffix(".partial.npz")
        np.savez(partial, tables=self._cells, rounds=self.rounds, nodes=self._packed)
        partial.replace(checkpoint)

    def resume(self, checkpoint: Path) -> None:
        with np.load(checkpoint) as saved:
            if not np.array_equal(saved["nodes"], self._packed):
                raise ValueError(f"{checkpoint} was trained on other bet sizes or buckets")
            self._cells[:], self.rounds = saved["tables"], int(saved["rounds"])

    def odds(self, node: Node) -> NDArray[np.uint8]:
        """By bucket and move, in parts. There are none for the rounds that are solved in play."""
        end = node.row + BUCKETS[node.street] * node.moves
        visits = self._cells[node.row : end, 1].reshape(-1, node.moves) * (node.street < TURN)
        total = visits.sum(axis=1, keepdims=True)
        kept = visits * (visits >= _RARE * total) * (total >= _LEAST_VISITS)
        odds = kept / np.maximum(kept.sum(axis=1, keepdims=True), 1)
        return np.asarray(np.rint(_PARTS * odds), np.uint8)

    def strategy(self, wary: "Solver | None" = None) -> Strategy:
        """The average strategy, but for wild all-ins before the flop, which `wary` answers."""
        rows = []
        for node in filter(lambda node: node.moves, self._nodes):
            odds, folded = self.odds(node), self._nodes[node.first_child]
            if wary and not node.street and node.stake >= _WILD * folded.stake:
                answers = wary.odds(node)
                odds = np.where(answers.any(axis=1, keepdims=True), answers, odds)
            rows.append(odds.tobytes())
        cards = self._cards
        splits = [
            tuple(s.tolist()) for s in (cards.flop_splits, cards.turn_splits, cards.river_splits)
        ]
        return Strategy(self._packed.tobytes(), b"".join(rows), splits)
