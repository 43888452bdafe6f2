"""What a person sees of a table of cards, and enters: the scene, its motions, and choices."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_letters
from typing import Generic, TypeVar

from msgspec.structs import replace

from cardd.core.cards import DECK, HIDDEN, card_label, card_name, card_widget, read_cards, tidy
from cardd.core.game import Code, Draft, Picked, Picture, RefusalError, Stage
from cardd.core.kit.table import CardTable, Choice, Choose, Place, cards_in, declared
from cardd.protocol import scene as kinds
from cardd.protocol.scene import AnyWidget, Button, Card, Column, Motion, Pickable, Row, Text, walk

TableT = TypeVar("TableT", bound=CardTable)
CardStage = Stage[TableT, Choose]

_CARDS_IN_A_ROW = 13


class CardScreens(Generic[TableT]):
    """The screens of a `CardTable`. A widget whose id is a card or another choice picks it."""

    deck: Sequence[str] = DECK
    """Each card once. Twins have a third character, as in `Qs1` and `Qs2`."""
    teams: Sequence[Sequence[int]] = ()

    def caption(self, view: TableT) -> str:
        """A short line in the middle of the table, such as the trump suit."""
        return f"Deal {view.deals}"

    def facts(self, view: TableT, seat: int) -> list[str]:
        """Up to three short lines at a seat: its count of cards, and its `per_seat` values."""
        names = [name for name, f in declared(type(view)).items() if f.per_seat and not f.visible]
        values = {name: getattr(view, name)[seat] for name in names if name != "scores"}
        facts = [f"{_title(name)} {'-' if v is None else v}" for name, v in values.items()]
        return [f"Cards {len(view.hand[seat])}", *facts]

    def prompt(self, view: TableT, seat: int) -> str:
        """What a deciding seat is asked."""
        return f"Your turn to {view.phase}."

    def tip(self, view: TableT, card: str) -> str:
        """What is shown while the cursor is on a card that can be chosen."""
        return f"{_title(view.phase)} {card_label(card)}"

    def label(self, choice: Choice) -> str:
        """A choice, as the log and the buttons give it."""
        cards = cards_in(choice)
        if HIDDEN in cards:
            return f"{len(cards)} cards" if len(cards) > 1 else "a card"
        return " ".join(card_label(card) if card in self.deck else card for card in cards)

    def scene(self, stage: CardStage[TableT]) -> Picture:
        """The seats around the shared zones and the buttons, and one's own hand below."""
        view, near, places = stage.view, stage.seat or 0, stage.view.places()
        seats = [self._seat(stage, (near + step) % view.seats) for step in range(view.seats)]
        shared = [_labelled(p) for p in places if p.owner is None and p.look != "none"]
        rows = [Row(shared)] if shared else []
        middle = Column([Text(self.caption(view)), *rows, self._buttons(stage)], id="middle")
        hand = [_cards(p, view) for p in places if p.id == f"hand-{stage.seat}"]
        table = Column([kinds.Ring(seats, middle), *hand], id="table")
        self._offer_cards(stage, list(walk(table)))
        waiting = f"Waiting for {', '.join(stage.names[seat] for seat in view.to_act())}."
        prompt = self.prompt(view, near) if stage.legal else waiting
        return Picture(table, "" if stage.over else prompt)

    def _seat(self, stage: CardStage[TableT], seat: int) -> kinds.Seat:
        view, own, facts = stage.view, seat == stage.seat, self.facts(stage.view, seat)
        places = [p for p in view.places() if p.owner == seat and p.look != "none"]
        zones = [_cards(p) for p in places if p.name != "hand" or (len(places) == 1 and not own)]
        partner = ["partner" for team in self.teams if {seat, stage.seat} <= {*team} and not own]
        said = [*partner, f"score {view.scores[seat]}", *facts, *(zone.words for zone in zones)]
        return kinds.Seat(
            [*zones, Column([Text(fact, wrap=False) for fact in facts], "start", steady=True)],
            stage.names[seat],
            [*partner, *["D"] * (seat == view.dealer), str(view.scores[seat])],
            active=not stage.over and seat in view.to_act(),
            own=own,
            id=f"seat-{seat}",
            words=f"{stage.names[seat]}{' (you)' * own}: {', '.join(filter(None, said)).lower()}.",
        )

    def _buttons(self, stage: CardStage[TableT]) -> Row:
        """One for each number and word, and one that confirms several cards."""
        buttons: list[Button] = []
        for choice in (action.choice for action in stage.legal):
            if choice == stage.draft:
                label = f"{_title(stage.view.phase)} {self.label(choice)}"
                buttons.append(Button(label, "good", id="confirm", pick=Pickable("enter")))
            elif not isinstance(choice, tuple) and choice not in self.deck:
                wanted = [str(choice)] if isinstance(choice, int) else choice.lower()
                pick = Pickable(_free_key(buttons, [*wanted, *ascii_letters]))
                buttons.append(Button(_title(self.label(choice)), id=str(choice), pick=pick))
        return Row(buttons)

    def _offer_cards(self, stage: CardStage[TableT], widgets: list[AnyWidget]) -> None:
        """Makes the cards of legal choices pickable, and dims the rest of the hand."""
        usable = {card for action in stage.legal for card in cards_in(action.choice)}
        offered = {*usable, *stage.view.hand[stage.seat or 0]} if usable & {*self.deck} else ()
        for card in (one for one in widgets if isinstance(one, Card) and one.id in offered):
            key = _free_key(widgets, "123456789" + ascii_letters)
            card.pick, card.mark = Pickable(key, futile=True), "dim"
            if card.id in usable:
                card.pick = Pickable(key, self.tip(stage.view, card.id))
                card.mark = "chosen" if card.id in (stage.draft or ()) else None
                card.words = card_name(card.id) + ", chosen" * bool(card.mark)

    def parse(self, stage: CardStage[TableT], entry: Picked | str) -> Choose | Draft | None:
        """One card of a choice of several is added to the draft, or taken out again."""
        view, legal = stage.view, [action.choice for action in stage.legal]
        typed = entry.widget if isinstance(entry, Picked) else tidy(entry)
        if stage.draft and typed in ("confirm", view.phase):
            return Choose(stage.draft)
        text = typed.removeprefix(view.phase).strip() or typed
        for call in (c for c in legal if not isinstance(c, tuple) and c not in self.deck):
            if {text.lower(), typed.lower()} & {str(call).lower(), self.label(call).lower()}:
                return Choose(call)
        known = [*view.hand[stage.seat or 0], *self.deck]
        named = [text] if text in self.deck else read_cards(text)
        cards = [next((card for card in known if card.startswith(n)), n) for n in named]
        if not cards and typed.startswith(view.phase):
            example = cards_in(legal[0])[0]
            raise RefusalError(f'Name a choice, as in "{view.phase} {example}".', Code.UNREADABLE)
        sets = [{*choice} for choice in legal if isinstance(choice, tuple)]
        if len(cards) == 1 and any(cards[0] in one for one in sets):
            chosen = {*(stage.draft or ())} ^ {*cards}
            if not any(chosen <= one for one in sets):
                raise RefusalError("Put one of the chosen cards back first.")
            return Draft(view.arranged(chosen) or None)
        return Choose(cards[0] if len(cards) == 1 else tuple(cards)) if cards else None

    def motions(self, stage: CardStage[TableT], index: int) -> list[Motion]:
        """The event's pause, and a flight for the cards that it puts in other places."""
        event, view = stage.fresh[index], stage.view if stage.fresh[0].opens_deal else stage.before
        if view is None or event.opens_deal:
            return []
        for earlier in stage.fresh[:index]:
            view = view.after(earlier, stage.seat)
        ways, pause = _ways(view, view.after(event, stage.seat)), getattr(event, "pause", 0)
        if not (ways or pause):
            return []
        table = self.scene(replace(stage, view=view, legal=(), draft=None, over=True)).body
        ids = {widget.id for widget in walk(table)}
        motions = [Motion("hold", seconds=pause, stand_ins=[table])] if pause else []
        for card, source, target in ways:
            lifted = [Card("empty", id=card)] if card in ids else []
            start, end = (next(i for i in one if i in ids) for one in ([card, *source], target))
            motions.append(Motion("move", start, end, card_widget(card), 0, [table, *lifted]))
        return motions


def _ways(before: CardTable, after: CardTable) -> list[tuple[str, list[str], list[str]]]:
    """A card for each way that cards went, with the ids that could stand for its two ends."""

    def only_in(one: CardTable, other: CardTable) -> list[tuple[str, list[str]]]:
        return [
            (card, [place.id, f"seat-{place.owner}", "middle", "table"])
            for place, same in zip(one.places(), other.places(), strict=True)
            for card in (Counter(place.cards) - Counter(same.cards)).elements()
        ]

    gone, ways = only_in(before, after), {}
    for card, target in only_in(after, before):
        fitting = [one for one in gone if one[0] == card or HIDDEN in (one[0], card)]
        if fitting:
            was, source = min(fitting, key=lambda one: one[0] != card)
            gone.remove((was, source))
            ways[source[0], target[0]] = was if card == HIDDEN else card, source, target
    return list(ways.values())


def _cards(place: Place, held_in: CardTable | None = None) -> Column:
    """A fan shows all its cards, and a pile or a hidden fan its top one."""
    cards = place.cards if place.look == "fan" and HIDDEN not in place.cards else place.cards[-1:]
    cards = list(held_in.arranged(cards)) if held_in else cards
    minor = len(cards) > 1 and not held_in
    faces = [card_widget(c, id=c * (c != HIDDEN), minor=minor) for c in cards] or [Card("empty")]
    starts = range(0, len(faces), _CARDS_IN_A_ROW)
    rows = [Row(faces[at : at + _CARDS_IN_A_ROW], tight=True, fan=True) for at in starts]
    names = ", ".join(card_name(card) for card in cards if card != HIDDEN)
    return Column(rows, id=place.id, words=names and f"{_title(place.name)}: {names}")


def _labelled(place: Place) -> Column:
    count = f" {len(place.cards)}" * (HIDDEN in place.cards)
    label = Text(_title(place.name) + count, "quiet", False, words=None if count else "")
    return Column([_cards(place), label])


def _free_key(widgets: Sequence[AnyWidget], wanted: Sequence[str]) -> str:
    taken = {widget.pick.key for widget in widgets if widget.pick}
    return next((key for key in wanted if len(key) == 1 and key.isalnum() and key not in taken), "")


def _title(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")
