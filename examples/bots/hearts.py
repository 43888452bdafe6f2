"""Passes and discards its highest cards, and otherwise plays its lowest. It counts no cards."""

GAME = "hearts"


def danger(card):
    return 20 if card == "Qs" else "23456789TJQKA".index(card[0])


def decide(update):
    view, choices = update["view"], [action["choice"] for action in update["legal"]]
    if view["phase"] == "pass":
        choice = max(choices, key=lambda cards: sum(map(danger, cards)))
    elif view["led"] and choices[0][1] != view["led"]:
        choice = max(choices, key=danger)
    else:
        choice = min(choices, key=danger)
    return {"do": "choose", "choice": choice}
