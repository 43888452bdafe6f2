"""Bids its aces and kings, and plays high unless its partner is winning. It counts no cards."""

GAME = "spades"


def power(card):
    return card[1] == "s", "23456789TJQKA".index(card[0])


def decide(update):
    view, choices = update["view"], [action["choice"] for action in update["legal"]]
    if view["phase"] == "bid":
        high = sum(card[0] in "AK" for card in view["hand"][update["seat"]])
        return {"do": "choose", "choice": min(high + 1, max(choices))}
    partner_wins = view["led"] and view["taker"] == (update["seat"] + 2) % 4
    return {"do": "choose", "choice": (min if partner_wins else max)(choices, key=power)}
