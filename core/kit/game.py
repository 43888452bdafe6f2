"""`CardGame`: runs a card game's phases, and derives all the rest of a `Game`."""

from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import msgspec

from cardd.core import game
from cardd.core.cards import HIDDEN, SUIT_NAMES, card_widget
from cardd.core.game import EVERYONE, Chance, Standing, Step, Told
from cardd.core.kit import bots
from cardd.core.kit import table as kit
from cardd.core.kit.encoding import CardEncoding
from cardd.core.kit.table import Choice, Choose, Chose
from cardd.core.kit.ui import CardScreens, TableT
from cardd.protocol.scene import AnyWidget, Line
from cardd.protocol.text import shorten


class CardGame(CardScreens[TableT], game.Game[Any, TableT, TableT, Choose]):
    """A card game whose state is the `CardTable` in brackets: `class Whist(CardGame[State])`.

    A phase `x` is up to three methods. `enter_x(table)` runs when it begins, `legal_x(table, seat)`
    gives a seat's choices, and `on_x(table, seat, choice)` makes one. `enter_x` and `on_x` may
    return the next phase. `deal` begins with a shuffled stock, and `over` ends the game.
    """

    calls: Sequence[int | str] = ()
    """Every number and word that is ever a choice. Only a learning environment needs them."""
    lowest_wins = False

    cover: Sequence[AnyWidget] = (card_widget(HIDDEN), card_widget("As"))
    hidden_information = True
    action_types = (Choose,)
    event_types = (kit.DealStarted, Chose, kit.Moved, kit.Said, kit.Changed, kit.Scored)
    encoding: Any = CardEncoding

    def __init__(self) -> None:
        self.state_type = self.view_type = get_args(self.__orig_bases__[0])[0]  # type: ignore[attr-defined]
        if not isinstance(self.state_type, type):
            raise TypeError(f"Name the state: class {type(self).__name__}(CardGame[State]).")
        self.options_type = type(self.state_type().options)
        levels = {level: partial(bots.search, self, steps) for level, steps in bots.STEPS.items()}
        self.bots = {**levels, **self.bots}

    # What a game may replace, beside the methods of `CardScreens`

    def refusal(self, view: TableT, seat: int, choice: Choice) -> str:
        """Why a choice is not legal."""
        if choice in self.deck and choice not in view.hand[seat]:
            return f"You do not hold {self.label(choice)}."
        trick = isinstance(view, kit.TrickTable) and view
        if trick and choice in self.deck and choice not in trick.following(seat):
            return f"You must follow suit with one of your {SUIT_NAMES[trick.led]}."
        legal = ", ".join(map(self.label, self.choices(view, seat)))
        return f"That is not allowed now. Choose from {shorten(legal, 42)}."

    def guess(self, table: TableT, seat: int, choices: Sequence[Any]) -> Any:
        """A quick choice among several, by rule of thumb, with which the bots play deals out."""
        return table.chance.choice(choices)

    def worth(self, table: TableT, seat: int) -> float:
        """What the bots strive for at the end of a deal: the lead over the other sides' mean."""
        others = [score for at, score in enumerate(table.scores) if at not in self.side_of(seat)]
        lead = table.scores[seat] - sum(others) / max(len(others), 1)
        return -lead if self.lowest_wins else lead

    def narrate(self, event: Any, names: Sequence[str], seat: int | None) -> list[Line]:
        match event:
            case kit.DealStarted(values):
                return [Line(f"Deal {values['deals']}. {names[values['dealer']]} deals.", "strong")]
            case Chose(player, verb, choice):
                is_word = isinstance(choice, str) and choice not in (*self.deck, HIDDEN)
                verb += "es" if verb.endswith(("s", "sh", "ch", "x")) else "s"
                who = f"{names[player]}:" if is_word else f"{names[player]} {verb}"
                return [Line(f"{who} {self.label(choice)}.")]
            case kit.Moved(cards, _, target) if target == f"hand-{seat}":
                return [Line(f"You get {self.label(self.state_type().arranged(cards))}.", "quiet")]
            case kit.Said(text, player):
                return [Line(text if player is None else f"{names[player]} {text}", "notice")]
            case kit.Scored(scores):
                sides = {s[0]: " and ".join(names[at] for at in s) for s in self.sides(len(scores))}
                totals = ", ".join(f"{name}: {scores[at]}" for at, name in sides.items())
                return [Line(f"Scores. {totals}.", "strong")]
        return []

    # The phases

    def choices(self, table: TableT, seat: int) -> list[Choice]:
        return list(getattr(self, "legal_" + table.phase)(table, seat))

    def choose(self, table: TableT, seat: int, choice: Choice) -> None:
        """Makes a legal choice in place, and enters the phases that follow within the deal."""
        if table.waiting:
            table.waiting.remove(seat)
        else:
            table.turn = (seat + 1) % table.seats
        if phase := getattr(self, "on_" + table.phase)(table, seat, choice):
            self._enter(table, phase)

    def _enter(self, table: TableT, phase: str, dealing: bool = False) -> None:
        table.phase = phase
        if phase in ("deal", "over") and not dealing:
            return
        if following := getattr(self, "enter_" + phase, lambda _: None)(table):
            self._enter(table, following)
        elif dealing or not (hasattr(self, "legal_" + phase) and hasattr(self, "on_" + phase)):
            cure = "" if dealing else f", or else `legal_{phase}` and `on_{phase}`"
            raise TypeError(f"{self.title} needs an `enter_{phase}` that returns a phase{cure}.")

    def _settle(self, view: TableT, table: TableT, told: list[Told]) -> Step[TableT]:
        """Tells what else has changed since a spectator's `view`, and begins a deal that is due."""
        if table.deals:
            for one in told:
                view = view.after(one.event, None) if one.reaches(None) else view
            old, new = msgspec.to_builtins(view), msgspec.to_builtins(table.seen_by(None))
            changes = {name: value for name, value in new.items() if value != old[name]}
            if zones := [place.name for place in table.places() if place.name in changes]:
                raise ValueError(f"The zone `{zones[0]}` was changed, but not by `table.move`.")
            told += [Told(kit.Changed(changes), EVERYONE)] * bool(changes)
            if table.phase in ("deal", "over"):
                told.append(Told(kit.Scored(tuple(table.scores)), EVERYONE))
        if table.phase != "deal":
            return table.copy(), told
        table.reset()
        table.deals, table.dealer = table.deals + 1, (table.dealer + 1) % table.seats
        table.turn = (table.dealer + 1) % table.seats
        table.stock = table.chance.sample(self.deck, len(self.deck))
        table.told = [Told(kit.DealStarted(msgspec.to_builtins(table.seen_by(None))), EVERYONE)]
        self._enter(table, "deal", dealing=True)
        table, later = self._settle(view, table, table.told)
        return table, [*told, *later]

    # The rules, as a `Game` has them

    def start(self, options: Any, setups: Sequence[Any], chance: Chance) -> Step[TableT]:
        table = self.state_type(options, len(setups), dealer=chance.below(len(setups)))
        table.chance = chance
        return self._settle(table, table, [])

    def deciding(self, state: TableT) -> Sequence[int]:
        return state.to_act()

    def legal(self, state: TableT, seat: int) -> list[Choose]:
        return [Choose(_in_order(state, choice)) for choice in self.choices(state, seat)]

    def apply(self, state: TableT, seat: int, action: Choose, chance: Chance) -> Step[TableT]:
        choice = _in_order(state, action.choice)
        if Choose(choice) not in self.legal(state, seat):
            raise game.RefusalError(self.refusal(state.seen_by(seat), seat, choice))
        table, view, told = state.copy(), state.seen_by(None), list[Told]()
        table.chance, table.told = chance, told
        self.choose(table, seat, choice)
        # The others hear of a chosen card only if it lay open or was moved openly.
        moves = [t.event.cards for t in told if t.reaches(None) and isinstance(t.event, kit.Moved)]
        secret = set(self.deck).difference(*moves, *(place.cards for place in view.places()))
        heard = [Told(Chose(seat, state.phase, choice), EVERYONE)]
        if secret.intersection(cards := kit.cards_in(choice)):
            masked = Chose(seat, state.phase, tuple(HIDDEN if c in secret else c for c in cards))
            heard = [Told(heard[0].event, game.only(seat)), Told(masked, game.all_but(seat))]
        return self._settle(view, table, heard + told)

    def is_over(self, state: TableT) -> bool:
        return state.phase == "over"

    def result(self, state: TableT) -> Standing:
        signed = [-score if self.lowest_wins else score for score in state.scores]
        return Standing(game.rank_by_score(signed).ranks, list(state.scores))

    def view(self, state: TableT, seat: int | None) -> TableT:
        return state.seen_by(seat)

    def disguise(self, state: TableT, seat: int | None, chance: Chance) -> TableT:
        twin = state.copy()
        hidden = [place.cards for place in twin.places() if not place.shows(seat)]
        pool = chance.sample([card for cards in hidden for card in cards], sum(map(len, hidden)))
        for cards in hidden:
            cards[:] = [pool.pop() for _ in cards]
        return twin


def _in_order(table: kit.CardTable, choice: Choice) -> Choice:
    return table.arranged(choice) if isinstance(choice, tuple | list) else choice
