"""Plays ten hands of hold'em against a house bot: python simple_bot.py HOST[:PORT]"""

import sys

from cardd.client.bot import play


def decide(update):
    # An amount is listed at its least and then at its most, so this keeps the least raise.
    moves = {action["do"]: action for action in reversed(update["legal"])}
    ranks = [card[0] for card in update["view"]["cards"]]
    if "raise" in moves and ranks[0] == ranks[1]:
        return moves["raise"]
    return moves.get("check") or moves.get("call") or update["legal"][0]


table = {"game": "holdem", "options": {"hands": 10}, "seats": 2, "bots": ["easy"]}
print(play(decide, sys.argv[1], name="Simple", **table))
