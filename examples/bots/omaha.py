"""Bets the pot with two pair or better, calls cheaply with a pair, and gives up the rest."""

GAME = "omaha"
OPTIONS = {"hands": 20}


def decide(update):
    view = update["view"]
    moves = {action["do"]: action for action in update["legal"]}
    if "fold" not in moves:
        return update["legal"][0]  # Nothing is bet: ready, a buy-in, or running it once.
    kind = view["best_hand"].split(",")[0]
    good = kind not in ("High card", "One pair")
    if good and "raise" in moves:
        return moves["raise"]  # The last one listed is the most: the pot.
    if "check" in moves:
        return moves["check"]
    cheap = view["to_call"] <= view["pot"] / 2 and kind != "High card"
    return moves["call"] if good or cheap or not view["board"] else moves["fold"]
