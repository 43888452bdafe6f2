"""A person's unfinished move, and the steps by which it is put together, picked or typed."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Draft, RefusalError, Stage
from cardd.core.games.pikcards.cards.library import Library
from cardd.core.games.pikcards.cards.wording import listed
from cardd.core.games.pikcards.rules.actions import (
    Bury,
    PikcardsAction,
    Play,
    Return,
    Swap,
    why_not,
)
from cardd.core.games.pikcards.rules.stats_and_targets import Board
from cardd.core.games.pikcards.rules.view import View, sample_state
from cardd.protocol.text import quote

PikcardsStage = Stage[View, PikcardsAction]

_LONGEST_LINE = 120
HAND_KEYS = "abcdefghij"
BACK, CONFIRM, END, BURY, RETURN = "back", "confirm", "end", "bury", "return"


class Choice(NamedTuple):
    """A draft: a `card` in the hand and perhaps its `lane`, or one's own `minion` by its lane.

    `swaps` are the cards marked for the opening swap.
    """

    card: int | None = None
    lane: int | None = None
    minion: int | None = None
    swaps: frozenset[int] = frozenset()


class Spot(NamedTuple):
    """A seat's place in a lane, or without a seat the lane's Area."""

    lane: int
    seat: int | None = None

    @property
    def id(self) -> str:
        return f"lane-{self.lane}-{'area' if self.seat is None else self.seat}"


def hand_id(place: int) -> str:
    return f"hand-{place}"


def player_id(seat: int) -> str:
    return f"player-{seat}"


def target_id(card: int) -> str:
    return f"target-{card}"


def choice_of(stage: PikcardsStage) -> Choice:
    return stage.draft if stage.draft and stage.legal else Choice()


def spots(view: View) -> list[Spot]:
    return [Spot(lane, seat) for lane in range(len(view.lanes)) for seat in (0, 1, None)]


def cards_at(view: View, spot: Spot) -> list[tuple[int, str]]:
    """The id and name of each card there, a minion before its Items."""
    lane = view.lanes[spot.lane]
    if spot.seat is None:
        return [(lane.area.id, lane.area.name)] if lane.area else []
    if minion := lane.minions[spot.seat]:
        return [(minion.id, minion.name), *((item.id, item.name) for item in minion.items)]
    hidden = lane.face_down[spot.seat]
    return [(hidden.id, hidden.name or "")] if hidden else []


def plays(stage: PikcardsStage, choice: Choice) -> list[Play]:
    """The legal plays that the choice can still become."""
    return [
        play
        for play in stage.legal
        if isinstance(play, Play) and play.card == choice.card and choice.lane in (None, play.lane)
    ]


def wants_a_lane(stage: PikcardsStage, choice: Choice) -> bool:
    return choice.lane is None and any(play.lane is not None for play in plays(stage, choice))


class Target(NamedTuple):
    """A card that may be the target of a play, where it lies, and the key that picks it."""

    play: Play
    name: str
    spot: Spot
    key: str


def targets(stage: PikcardsStage, choice: Choice) -> list[Target]:
    """A lane's number is the key of its only target, or of the enemy's. Others get letters."""
    by_target = {play.target: play for play in plays(stage, choice)}
    letters, found = list("klmnopstvwxy"), []
    for lane in range(len(stage.view.lanes)):
        digit, own = str(lane + 1), stage.seat or 0
        for spot in (Spot(lane, 1 - own), Spot(lane, own), Spot(lane)):
            for card, name in cards_at(stage.view, spot):
                if card in by_target:
                    key, digit = digit or (letters.pop(0) if letters else ""), ""
                    found.append(Target(by_target[card], name, spot, key))
    return found


Meaning = PikcardsAction | Draft


class Steps:
    """The steps of a move. Each gives a legal action or a draft, or refuses as the rules do."""

    def __init__(self, stage: PikcardsStage, library: Library) -> None:
        self.stage, self.view, self.library = stage, stage.view, library
        self.seat = stage.seat or 0
        self.choice = choice_of(stage)

    def checked(self, action: PikcardsAction) -> PikcardsAction:
        if action not in self.stage.legal:
            raise self._refusal(action)
        return action

    def take(self, place: int) -> Draft:
        """Picks a card in the hand."""
        if self.view.phase == "swap":
            return Draft(Choice(swaps=self.choice.swaps ^ {place}))
        if not plays(self.stage, Choice(place)):
            raise self._why_unplayable(place)
        return Draft(Choice(place))

    def point_at(self, spot: Spot) -> Meaning:
        choice = self.choice
        if choice.card is None:
            return self._take_minion(spot)
        if wants_a_lane(self.stage, choice):
            ways = plays(self.stage, Choice(choice.card, spot.lane))
            if ways and ways[0].target is not None:
                return Draft(Choice(choice.card, spot.lane))
            return self.checked(Play(choice.card, spot.lane))
        found = [target for target in targets(self.stage, choice) if target.spot == spot]
        if found:
            return found[0].play
        if plays(self.stage, choice)[0].target is None:
            raise RefusalError(f"{self.view.hand[choice.card].name} needs no lane or target.")
        if there := cards_at(self.view, spot):
            raise self._refusal(Play(choice.card, choice.lane, there[0][0]))
        raise RefusalError(f"There is nothing to target there, in lane {spot.lane + 1}.")

    def order(self, kind: type[Bury | Return], lane: int | None) -> PikcardsAction:
        lane = self.choice.minion if lane is None else lane
        if lane is None:
            raise RefusalError("Pick one of your minions first, by the number of its lane.")
        return self.checked(kind(lane))

    def confirm(self) -> PikcardsAction:
        if self.view.phase == "swap":
            return Swap(tuple(sorted(self.choice.swaps)))
        if self.choice.card is None:
            raise RefusalError("Pick a card first.")
        return self.checked(Play(self.choice.card, self.choice.lane))

    def back(self) -> Draft:
        if self.choice == Choice():
            raise RefusalError("You have picked nothing yet.")
        return Draft(None if self.choice.lane is None else Choice(self.choice.card))

    def _take_minion(self, spot: Spot) -> Draft:
        bury, back_to_hand = Bury(spot.lane), Return(spot.lane)
        if bury in self.stage.legal or back_to_hand in self.stage.legal:
            return Draft(Choice(minion=spot.lane))
        minion = self.view.lanes[spot.lane].minions[self.seat]
        if minion is None:
            raise RefusalError("Pick a card first.")
        if "pikmin" in minion.traits or "burrowing" in minion.traits:
            raise self._refusal(back_to_hand if "pikmin" in minion.traits else bury)
        raise RefusalError(f"{minion.name} can be neither buried nor returned.")

    def _why_unplayable(self, place: int) -> RefusalError:
        held, lanes = self.view.hand[place], range(len(self.view.lanes))
        card = self.library[held.name]
        if card.kind not in ("minion", "area") and not card.choose_lane:
            return self._refusal(Play(place))
        free = [lane for lane in lanes if not cards_at(self.view, Spot(lane, self.seat))]
        if card.kind == "minion" and not free:
            return RefusalError(f"{held.name} needs a free place, and all your lanes are taken.")
        # In an Area an Explorer is cheapest.
        lane = max(free or lanes, key=lambda lane: self.view.lanes[lane].area is not None)
        return self._refusal(Play(place, lane))

    def _refusal(self, action: PikcardsAction) -> RefusalError:
        """Why it is illegal. No secret bears on that, so any state with this view will tell."""
        state = sample_state(self.view, self.library, Chance(derive_key(0)))
        reason = why_not(Board(state, self.library), self.seat, action)
        return RefusalError(reason or "That cannot be done now.")


# Names as they are typed


def tidy(text: str) -> str:
    return " ".join(text[:_LONGEST_LINE].casefold().replace(",", " ").split())


def card_named(text: str, library: Library) -> str:
    """The card with this name, or with this part of one."""
    words = tidy(text)
    name = find_name(words, library.cards)
    if name is None:
        raise RefusalError(f"There is no card {quote(words)}.{suggestion(words, library.cards)}")
    return name


def find_name(words: str, names: Iterable[str]) -> str | None:
    folded = {tidy(name): name for name in names}
    if words in folded or len(words) < 3:
        return folded.get(words)
    found = [name for key, name in folded.items() if f" {words}" in f" {key}"]
    if len(found) > 1:
        some = [*found[:4], "another"] if len(found) > 5 else found
        raise RefusalError(f"{quote(words)} could be {listed(some, 'or')}.")
    return next(iter(found), None)


def suggestion(words: str, names: Iterable[str]) -> str:
    folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(words, folded, 1)
    return f' Did you mean "{folded[nearest[0]]}"?' if nearest else ""
