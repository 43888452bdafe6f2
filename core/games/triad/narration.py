"""The game in words: the log, the preview of a move, and cards for those who cannot see them."""

from collections.abc import Iterable, Sequence

from cardd.core.games.triad import events
from cardd.core.games.triad.captures import Cause, Flip, Outcome
from cardd.core.games.triad.cards import Card, signs
from cardd.core.games.triad.options import Options, Rules
from cardd.core.games.triad.phases import MOST_REPLAYS
from cardd.protocol.scene import OWNER_SYMBOLS, Line, Tone

_SIDES = ("top", "right", "bottom", "left")
_BY: dict[Cause, str] = {"same": " by Same", "plus": " by Plus", "combo": " by Combo"}


def narrate(event: events.TriadEvent, names: Sequence[str], viewer: int | None) -> list[Line]:
    match event:
        case events.RoundStarted(round=1):
            players = ", ".join(
                f"{names[seat]} is {OWNER_SYMBOLS[seat]} ({difficulty} cards)"
                for seat, difficulty in enumerate(event.difficulties)
            )
            return [Line(f"{tell_rules(event.options)}. {players}.", "strong")]
        case events.RoundStarted():
            return [Line(f"{tell_replay(event.round)}, with the cards each side owned.", "strong")]
        case events.Tossed(seat):
            toss = "the coin toss" if len(names) == 2 else "the draw"
            return [Line(f"{names[seat]} wins {toss}, and starts.", "notice")]
        case events.Placed():
            card = "-".join(signs(event.card, event.rules))
            deed = f"{names[event.seat]} puts {card} on {event.cell}"
            return [Line(f"{deed}: {tell_outcome(event, names)}.", _tone(event.flips, viewer))]
        case events.Counted(again=True):
            return [Line(f"A draw, at {event.scores[0]} cards each.", "notice")]
    return []  # The room gives the final standings.


def tell_rules(options: Options) -> str:
    extras = ", ".join(name.replace("_", " ").title() for name in options.extras())
    return f"{options.rules.capitalize()} rules" + (f" with {extras}" if extras else "")


def tell_replay(round_number: int) -> str:
    return f"Sudden death {round_number - 1} of {MOST_REPLAYS}"


def tell_outcome(move: Outcome | events.Placed, names: Sequence[str]) -> str:
    """The verdict, the sum, and the cards that change owner."""
    parts: list[str] = [move.verdict]
    if move.sum is not None:
        parts.append(f"sum {move.sum:+}" if move.sum else "sum 0")
    if move.verdict == "losing":
        parts.append(f"goes to {names[move.flips[0].winner]}")
    elif move.flips:
        takings = [
            _listed(flip.cell for flip in move.flips if flip.cause == cause) + _BY.get(cause, "")
            for cause in dict.fromkeys(flip.cause for flip in move.flips)
        ]
        parts.append("takes " + ", ".join(takings))
    else:
        parts.append("takes nothing")
    return ", ".join(parts)


def tell_card(card: Card, rules: Rules) -> str:
    edges = " ".join(f"{s} {sign}" for s, sign in zip(_SIDES, signs(card, rules), strict=True))
    return f"{edges} {card.element}" if card.element else edges


def _listed(cells: Iterable[int]) -> str:
    *most, last = map(str, sorted(cells))
    return f"{', '.join(most)} and {last}" if most else last


def _tone(flips: Sequence[Flip], viewer: int | None) -> Tone:
    if any(flip.winner == viewer for flip in flips):
        return "good"
    return "bad" if any(flip.loser == viewer for flip in flips) else "normal"
