"""The lines of the log, with the reason for each number. People count lanes from 1."""

from collections.abc import Sequence

from cardd.core.games.pikcards.cards.wording import (
    TIMES_OF_DAY,
    listed,
    signed,
    so_many,
    title,
    titles,
)
from cardd.core.games.pikcards.rules import events
from cardd.core.games.pikcards.rules.events import Part, Ref
from cardd.protocol.scene import Line, Tone

_REASONS = {
    "immune": "immune to {tag}",
    "buried": "buried",
    "bonus": "from {card}",
    "digging": "Digging",
    "weakness": "weak to {tag}",
    "lethal": "lethal weakness to {tag}",
    "defense": "Defense",
    "halved": "halved by {card}",
    "doubled": "doubled by {card}",
    "capped": "capped by {card}",
    "passive": "Passive",
}
_LOSSES = {
    "died": "dies",
    "effect": "is discarded",
    "wall": "has stood its three rounds, and is discarded",
    "replaced": "is replaced",
    "carrier_left": "goes with its carrier",
    "hand_full": "is discarded, since the hand is full",
}
_CAUSES = {
    "deals_damage": "it dealt damage",
    "takes_damage": "it took damage",
    "weakness_hit": "its weakness was hit",
    "played": "it was played",
    "enters_lane": "it entered a lane",
    "discarded": "it was discarded",
    "returned": "it was returned",
    "card_enters": "a card entered",
    "card_leaves": "a card left",
    "neighbor_attacked": "its neighbour was attacked",
    "player_draws": "a card was drawn",
    "player_conjures": "a card was conjured",
    **{on: f"it is the {name}" for on, name in TIMES_OF_DAY.items()},
}


def narrate(event: events.PikcardsEvent, names: Sequence[str], seat: int | None) -> list[Line]:
    teller = _Narrator(names, seat)
    line = teller.day(event) or teller.hands(event) or teller.field(event) or teller.numbers(event)
    line = line or teller.debugging(event)
    return [line] if line else []


def tell_next_step(step: events.Paused, names: Sequence[str]) -> str:
    card = f"{_Narrator(names, None).card(step.card)}{_in_lane(step.card)}"
    return f"Next: {card} {f'acts, as {_CAUSES[step.on]}' if step.on else 'attacks'}."


def tell_sum(parts: Sequence[Part]) -> str:
    """A hit's sum in words, such as "3 + 2 weak to Water − 1 Defense"."""
    words = [str(parts[0].amount)]
    for part in parts[1:]:
        tag = title(part.tag or "")
        reason = _REASONS[part.why].format(tag=tag, card=part.card or "the limit")
        if part.why == "defense" and part.tag:
            reason += f" ({tag} ignores {'it' if part.tag == 'gloom' else 1})"
        minus = part.amount < 0 or part.why in ("defense", "immune")
        words.append(f"{'−' if minus else '+'} {abs(part.amount)} {reason}")
    return " ".join(words)


class _Narrator:
    """Words events for one seat. Each method knows some kinds, and gives None for the rest."""

    def __init__(self, names: Sequence[str], viewer: int | None) -> None:
        self._names, self._viewer = names, viewer

    def card(self, card: Ref) -> str:
        return card.name if card.kind == "area" else f"{self._names[card.seat]}'s {card.name}"

    def _whom(self, seat: int, card: Ref | None) -> str:
        return self.card(card) if card else self._names[seat]

    def _harm(self, seat: int) -> Tone:
        return "normal" if self._viewer is None else "bad" if seat == self._viewer else "good"

    def day(self, event: events.PikcardsEvent) -> Line | None:
        names, line = self._names, None
        match event:
            case events.GameStarted(lanes, number, scenario=True):
                where = so_many(str(lanes), "lane")
                line = Line(f"A scenario, unrated: {where}, from round {number}.", "notice")
            case events.Ready(seat):
                line = Line(f"{names[seat]} is ready.", "quiet")
            case events.RoundStarted(number):
                line = Line(f"Round {number}: Energy and Time are set to {number}.", "strong")
            case events.TurnStarted(seat, part):
                line = Line(f"{title(part)}: {names[seat]} plays.", "notice")
            case events.TurnEnded(seat, forced=True):
                line = Line(f"{names[seat]} has made all the moves that one turn allows.", "notice")
            case events.NightFell():
                line = Line("Night falls.", "notice")
            case events.TriggersDropped(limit):
                line = Line(f"That set off {limit} abilities; the rest are dropped.", "notice")
            case events.GameEnded(winner, why, health):
                cause = "The last round is over" if why == "last_round" else "The fight is over"
                score = ", ".join(f"{names[seat]} {left}" for seat, left in enumerate(health))
                verdict = "It is a draw" if winner is None else f"{names[winner]} wins"
                line = Line(f"{cause}. Health: {score}. {verdict}.", "strong")
        return line

    def hands(self, event: events.PikcardsEvent) -> Line | None:
        names, line = self._names, None
        match event:
            case events.Swapped(seat, gave, got) if gave:
                line = Line(f"{names[seat]} swaps {listed(gave)} for {listed(got)}.")
            case events.Drew(seat, name):
                line = Line(f"{names[seat]} draws {name or 'a card'}.", "quiet")
            case events.HandWasFull(seat, missed):
                line = Line(f"{names[seat]} cannot {missed}: the hand is full.", "quiet")
            case events.Conjured(seat, name):
                line = Line(f"{names[seat]} conjures {name}.")
            case events.ShuffledIn(seat, name, count):
                line = Line(f"{names[seat]}'s deck gains {so_many(str(count), name)}.")
            case events.DiscardedFromHand(seat, name):
                line = Line(f"{names[seat]} discards {name} from the hand.", self._harm(seat))
            case events.Played(card, energy, time, target):
                where = _in_lane(card)
                if target:
                    link = " on " if card.kind in ("item", "exploration") else ", choosing "
                    where += link + self.card(target)
                line = Line(f"{names[card.seat]} plays {card.name}{where}{_paid(energy, time)}.")
            case events.PlayedFaceDown(seat, _, lane, energy, time, name):
                what = f"{name or 'a minion'} face down in lane {lane + 1}"
                line = Line(f"{names[seat]} plays {what}{_paid(energy, time)}.")
            case events.Returned(card, to, time):
                paid = "" if time is None else f" for {time} Time"
                line = Line(f"{self.card(card)} returns to {names[to]}'s hand{paid}.")
        return line

    def field(self, event: events.PikcardsEvent) -> Line | None:
        line = None
        match event:
            case events.Revealed(card):
                line = Line(f"{_lane(card)}{self.card(card)} is revealed.", "notice")
            case events.Summoned(card):
                line = Line(f"{_lane(card)}{self.card(card)} is summoned.")
            case events.Moved(card, to):
                line = Line(f"{_lane(card)}{self.card(card)} moves to lane {to + 1}.")
            case events.Buried(card):
                line = Line(f"{_lane(card)}{self.card(card)} is buried.")
            case events.Surfaced(card):
                line = Line(f"{_lane(card)}{self.card(card)} surfaces.")
            case events.Discarded(card, why) if card.kind != "exploration":
                tone = "normal" if card.kind == "area" else self._harm(card.seat)
                line = Line(f"{_lane(card)}{self.card(card)} {_LOSSES[why]}.", tone)
            case events.Triggered(card, _, on) if card.kind != "exploration":
                line = Line(f"{_lane(card)}{self.card(card)} acts, as {_CAUSES[on]}.", "quiet")
            case events.WoreOff(card):
                line = Line(f"{_lane(card)}{self.card(card)} loses this round's effects.", "quiet")
            case events.TraitsChanged(card, gained, lost) if gained or lost:
                deeds = [f"{v} {titles(t)}" for v, t in (("gains", gained), ("loses", lost)) if t]
                line = Line(f"{_lane(card)}{self.card(card)} {listed(deeds)}.")
        return line

    def numbers(self, event: events.PikcardsEvent) -> Line | None:
        line = None
        match event:
            case events.Damaged():
                line = self._damage(event)
            case events.Healed(seat, card, before, after, over):
                deed = f"is {'OverHealed' if over else 'healed'} by {after - before}"
                whom = self._whom(seat, card)
                line = Line(f"{_lane(card)}{whom} {deed}. Health {before} → {after}.")
            case events.StatsChanged(card, attack, health, defense):
                stats = {"Attack": attack, "Health": health, "Defense": defense}
                changed = [f"{name} {a} → {b}" for name, (a, b) in stats.items() if a != b]
                what = listed(changed) or "no change"
                line = Line(f"{_lane(card)}{self.card(card)}: {what}.")
            case events.Gained(seat, energy, time) if energy or time:
                parts = [f"{self._names[seat]} gets {signed(energy)} Energy."] if energy else []
                parts += [f"The pool gets {signed(time)} Time."] if time else []
                line = Line(" ".join(parts))
        return line

    def debugging(self, event: events.PikcardsEvent) -> Line | None:
        names, words = self._names, ""
        match event:
            case events.Arranged(cards):
                placed = listed(self.card(card) + _in_lane(card) for card in cards)
                words = f"The scenario sets the table{': ' * bool(cards)}{placed}."
            case events.Undone(seat, number):
                words = f"{names[seat]} undoes a move of round {number}, and all that followed."
            case events.SteppingSet(seat, on):
                words = f"Nights now {f'wait for {names[seat]} at each step' if on else 'run on'}."
            case events.Reloaded(seat, cards):
                words = f"{names[seat]} reloads {listed(cards) or 'no card'}."
        return Line(words, "notice") if words else None

    def _damage(self, hit: events.Damaged) -> Line:
        whom = self._whom(hit.seat, hit.target)
        if hit.source is None:
            cause = "the stalemate" if hit.cause == "decay" else "an empty deck"
            deed = f"{whom} loses {hit.amount} to {cause}"
        else:
            verb = {"attack": "attacks", "counter_attack": "counter-attacks"}.get(hit.cause, "hits")
            # A blow between the two sides needs only one of them named.
            source = self.card(hit.source) if hit.source.seat == hit.seat else hit.source.name
            deed = f"{source} {verb} {whom} for {hit.amount}"
        why = f" ({tell_sum(hit.parts)})" if len(hit.parts) > 1 else ""
        words = f"{_lane(hit.target or hit.source)}{deed}{why}."
        if not hit.amount:
            return Line(words)
        return Line(f"{words} Health {hit.before} → {hit.after}.", self._harm(hit.seat))


def _lane(card: Ref | None) -> str:
    return "" if card is None or card.lane is None else f"Lane {card.lane + 1}: "


def _in_lane(card: Ref) -> str:
    return "" if card.lane is None else f" in lane {card.lane + 1}"


def _paid(energy: int, time: int) -> str:
    return f" ({energy} Energy, {signed(time)} Time)" if time else f" ({energy} Energy)"
