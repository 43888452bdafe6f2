"""Simple hold'em players for the arena, each a function from an update to an action."""

from typing import Any

from cardd.core.cards import RANKS

Update = Action = dict[str, Any]


def always_call(update: Update) -> Action:
    return {"do": "call" if update["view"]["to_call"] else "check"}


def always_min_raise(update: Update) -> Action:
    return _raise_to(update, 0)


def always_all_in(update: Update) -> Action:
    return _raise_to(update, float("inf"))


def beginner(update: Update) -> Action:
    """A first evening's advice: play good cards, bet top pair, call with a pair, never bluff."""
    view = update["view"]
    low, high = sorted(RANKS.index(card[0]) for card in view["cards"])
    board = [RANKS.index(card[0]) for card in view["board"]]
    if board:
        pairs = [rank for rank in (low, high) if low == high or rank in board]
        made = view["best_hand"].startswith(("Straight", "Flush", "Full"))
        strong = made or any(
            rank >= max(board) or [low, high, *board].count(rank) > 2 for rank in pairs
        )
        playable = strong or bool(pairs)
    else:
        strong = low == high or low >= RANKS.index("T") or high == RANKS.index("A")
        playable = strong or view["to_call"] < view["blinds"][1]
    if strong and view["price"] <= (0 if board else view["blinds"][1]):
        return _raise_to(update, view["price"] + view["pot"])
    return always_call(update) if playable or not view["to_call"] else {"do": "fold"}


def _raise_to(update: Update, amount: float) -> Action:
    """A raise to that amount, or as near as the rules allow."""
    if not update["ranges"]:
        return always_call(update)
    limits = update["ranges"][0]
    return {"do": "raise", "to": max(limits["min"], min(amount, limits["max"]))}
