"""What a person sees and enters: the log, the scene, picks and typed cards, and the motions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any, Self

from msgspec.structs import replace

from cardd.core.cards import SUIT_NAMES, SUIT_SYMBOLS, card_label, card_name, card_widget
from cardd.core.game import Code, Event, Picked, Picture, RefusalError, Stage
from cardd.core.games.tricks import rules
from cardd.core.games.tricks.rules import (
    PASS,
    RANK_SPELLINGS,
    SEATS,
    Exchange,
    HandScored,
    Phase,
    Play,
    TricksAction,
    TrickWon,
    View,
    must_follow,
    read_card,
    tidy,
)
from cardd.protocol.scene import (
    AnyWidget,
    Button,
    Card,
    Column,
    Line,
    Motion,
    Pickable,
    Ring,
    Row,
    Seat,
    Text,
)
from cardd.protocol.text import quote, shorten

BACK = "back"
GAP = ""


@dataclass
class Layout:
    """Where the cards lie at one moment: what a scene draws, and what motions change.

    Pairs are by seat. A place holds a card, a `BACK` or a `GAP`.
    """

    hand_number: int
    hands: list[list[str]]
    deck: int
    trump: str | None
    hands_won: list[int]
    trick: list[str] = field(default_factory=lambda: [GAP, GAP])
    tricks: list[int] = field(default_factory=lambda: [0, 0])
    last_trick: TrickWon | None = None
    taker: int | None = None
    score: HandScored | None = None

    @classmethod
    def of(cls, view: View) -> Self:
        hands = [list(view.cards) if s == view.seat else [BACK] * view.held[s] for s in SEATS]
        layout = cls(view.hand_number, hands, view.deck, view.trump, list(view.hands_won))
        layout.tricks = list(view.tricks)
        layout.trick[view.leader] = view.led or GAP
        layout.last_trick = view.last_trick if any(view.tricks) else None
        if view.phase is Phase.GAME_OVER:
            layout.score = HandScored.of(view.tricks)
        return layout


# The log


def narrate(event: rules.TricksEvent, names: Sequence[str], seat: int | None) -> list[Line]:
    match event:
        case rules.HandStarted():
            return _tell_start(event, names)
        case rules.Dealt(_, cards):
            return [Line(f"You are dealt {' '.join(map(card_label, cards))}.", "quiet")]
        case rules.Passed(player):
            return [Line(f"{names[player]} passes.")]
        case rules.Exchanged(player, card):
            return [
                Line(
                    f"{names[player]} puts {card_label(card) if card else 'a card'} under the deck."
                )
            ]
        case rules.Drew(player, str(card)):
            return [Line(f"{names[player]} draws {card_label(card)}.", "quiet")]
        case rules.Played(player, card, lead):
            return [Line(f"{names[player]} {'leads' if lead else 'plays'} {card_label(card)}.")]
        case rules.TrickWon(player, cards, tricks):
            high, low = card_label(cards[player]), card_label(cards[1 - player])
            text = f"{names[player]} takes {low} with {high}, and has {counted(tricks, 'trick')}."
            return [Line(text, "good" if player == seat else "normal")]
        case rules.HandScored(winner):
            won = winner is not None and winner == seat
            return [Line(tell_score(event, names), "good" if won else "strong")]
    return []  # Another's hidden draw follows every trick, and is no news.


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def tell_score(event: rules.HandScored, names: Sequence[str]) -> str:
    low, high = sorted(event.tricks)
    if event.winner is None:
        return f"The hand is drawn, with {counted(high, 'trick')} each."
    return f"{names[event.winner]} wins the hand by {counted(high, 'trick')} to {low}."


def _tell_start(event: rules.HandStarted, names: Sequence[str]) -> list[Line]:
    hand = f"Hand {event.number} of {event.hands}. " if event.hands > 1 else ""
    toss = " wins the toss, and" if event.number == 1 else ""
    lines = [Line(f"{hand}{names[event.leader]}{toss} has the lead.", "strong")]
    if event.trump:
        suit = SUIT_NAMES[event.trump[1]]
        lines.append(Line(f"{card_label(event.trump)} is shown: {suit} are trumps.", "notice"))
    return lines


# The scene

TricksStage = Stage[View, TricksAction]

# One for each place of the largest hand.
KEYS = "123456789abcdefghijklmnors"
PASS_BUTTON = Button("Pass", id="pass", pick=Pickable("p", "Keep your hand as it is"))

_CARDS_IN_A_ROW = 13
_NAME_CELLS = 16


def scene(stage: TricksStage) -> Picture:
    return Picture(Ring([], _table(stage, Layout.of(stage.view))), _prompt(stage))


def _table(stage: TricksStage, layout: Layout) -> Column:
    """The hands and the middle. A ring's own seats would be too narrow for a hand."""
    near = stage.seat or 0
    gap = Text(" ", wrap=False, words="")
    middle = Row([_deck(layout), gap, _trick(stage, layout, near), gap, _last_trick(layout, near)])
    middle.words = " ".join(part.words for part in middle.children if part.words)
    far_seat, near_seat = _seat(stage, layout, 1 - near), _seat(stage, layout, near)
    return Column([_heading(stage, layout), far_seat, middle, near_seat], id="table")


def place_id(seat: int, index: int) -> str:
    return f"hand-{seat}-{index}"


def card_at(place: str, **fields: Any) -> Card:
    if place == GAP:
        return Card("empty", **fields)
    return card_widget(None if place == BACK else place, **fields)


def _heading(stage: TricksStage, layout: Layout) -> Text:
    view = stage.view
    if layout.score:
        names = [shorten(name, _NAME_CELLS) for name in stage.names]
        return Text(tell_score(layout.score, names), "notice", wrap=False, words="")
    total = len(view.pack.cards) // 2
    facts = [f"Hand {layout.hand_number} of {view.hands}"] if view.hands > 1 else []
    facts += [f"Trick {sum(layout.tricks) + 1} of {total}", f"{total // 2 + 1} to win"]
    return Text(" · ".join(facts), wrap=False, words=", ".join(facts) + ".")


# The scene: the seats


def _seat(stage: TricksStage, layout: Layout, seat: int) -> Seat:
    view, tricks = stage.view, layout.tricks[seat]
    places = layout.hands[seat] + [GAP] * (view.hand_size - len(layout.hands[seat]))
    cards = [_held_card(stage, seat, index, place) for index, place in enumerate(places)]
    across = ceil(len(cards) / ceil(len(cards) / _CARDS_IN_A_ROW))
    rows = [
        Row(cards[at : at + across], tight=True, fan=True) for at in range(0, len(cards), across)
    ]
    won = card_at(BACK if tricks else GAP, id=f"won-{seat}", minor=True)
    count = Column([Text("Tricks", wrap=False), Text(str(tricks), "notice", wrap=False)])
    return Seat(
        [Column(rows, "start", id=f"hand-{seat}"), count, won],
        name=stage.names[seat],
        badges=[f"Hands {layout.hands_won[seat]}"] if view.hands > 1 else [],
        active=seat == view.to_move and not stage.over,
        own=seat == stage.seat,
        id=f"seat-{seat}",
        words=_seat_words(stage, layout, seat),
    )


def _held_card(stage: TricksStage, seat: int, index: int, place: str) -> Card:
    card = card_at(place, id=place_id(seat, index), minor=seat != stage.seat)
    if card.face != "up" or not stage.legal:
        return card
    view, label = stage.view, card_label(place)
    if Exchange(place) in stage.legal:
        card.pick = Pickable(KEYS[index], f"Put {label} under the deck, and draw a card")
    elif view.led is None:
        card.pick = Pickable(KEYS[index], f"Lead {label}")
    elif Play(place) in stage.legal:
        outcome = "take" if view.pack.beats(place, view.led, view.trump) else "lose"
        card.pick = Pickable(KEYS[index], f"Play {label}, and {outcome} the trick")
    else:
        card.pick, card.mark = Pickable(KEYS[index], must_follow(view.led), futile=True), "dim"
    return card


def _seat_words(stage: TricksStage, layout: Layout, seat: int) -> str:
    hand, own = layout.hands[seat], seat == stage.seat
    facts = [counted(layout.tricks[seat], "trick")]
    if stage.view.hands > 1:
        facts.append(counted(layout.hands_won[seat], "hand") + " won")
    if hand:
        facts.append(f"holding {_named(hand) if own else counted(len(hand), 'card')}")
    return f"{stage.names[seat]}{' (you)' * own}: {', '.join(facts)}."


def _named(places: Iterable[str]) -> str:
    return ", ".join(card_name(place) for place in places if place not in (BACK, GAP))


# The scene: the middle of the table


def _labelled(cards: list[Card], label: AnyWidget, words: str) -> Column:
    return Column([label, Row(cards, tight=True)], words=words)


def _deck(layout: Layout) -> Row:
    """The deck and the shown trump, which counts as its last card."""
    back = card_at(BACK if layout.deck > bool(layout.trump) else GAP, id="deck")
    words = f"Deck: {counted(layout.deck, 'card')}." if layout.deck else "The deck is empty."
    parts = [_labelled([back], Text(f"Deck {layout.deck:<2}", wrap=False), words)]
    if layout.trump:
        suit, shown = layout.trump[1], card_at(layout.trump if layout.deck else GAP, id="trump")
        words = f"Trumps: {SUIT_NAMES[suit]}."
        if layout.deck:
            words += f" The {card_name(layout.trump)} is drawn last."
        label = Text(f"Trumps {SUIT_SYMBOLS[suit]}", "notice", wrap=False)
        parts.append(_labelled([shown], label, words))
    return Row(parts, words=" ".join(part.words or "" for part in parts))


def _trick(stage: TricksStage, layout: Layout, near: int) -> Column:
    cards = [
        card_at(
            layout.trick[seat],
            id=f"trick-{seat}",
            mark="highlight" if seat == layout.taker else None,
        )
        for seat in (1 - near, near)
    ]
    label = PASS_BUTTON if PASS in stage.legal else Text("This trick", wrap=False)
    led = _named(layout.trick)
    return _labelled(cards, label, f"Led: {led}." if led else "")


def _last_trick(layout: Layout, near: int) -> Column:
    last = layout.last_trick
    places = last.cards if last else (GAP, GAP)
    cards = [card_at(places[seat], minor=True) for seat in (1 - near, near)]
    # The log has just told it.
    return _labelled(cards, Text("Last trick", "quiet", wrap=False), "")


def _prompt(stage: TricksStage) -> str:
    view = stage.view
    if stage.over or view.to_move is None:
        return ""
    if not stage.legal:
        return f"Waiting for {stage.names[view.to_move]}."
    if view.phase is Phase.EXCHANGE:
        return "Pick a card to exchange for the top of the deck, or pass."
    if view.led is None:
        return "Your lead: play any card."
    suit = view.led[1]
    if any(card[1] == suit for card in view.cards):
        return f"Answer {card_label(view.led)}: you must play one of your {SUIT_NAMES[suit]}."
    return f"Answer {card_label(view.led)}: you have no {SUIT_NAMES[suit]}, so play any card."


# Picks and typed words

_VERBS: dict[str, type[Play | Exchange]] = {
    "play": Play,
    "lead": Play,
    "exchange": Exchange,
    "swap": Exchange,
}


def parse(stage: TricksStage, entry: Picked | str) -> TricksAction | None:
    view, action = stage.view, _read(stage.view, entry)
    dimmed = isinstance(action, Play) and action.card in view.cards and action not in stage.legal
    if dimmed and view.led:
        raise RefusalError(must_follow(view.led))
    return action


def _read(view: View, entry: Picked | str) -> TricksAction | None:
    assert view.seat is not None
    usual = Exchange if view.phase is Phase.EXCHANGE else Play
    if isinstance(entry, Picked):
        held = {place_id(view.seat, at): card for at, card in enumerate(view.cards)}
        if entry.widget in held:
            return usual(held[entry.widget])
        return PASS if entry.widget == PASS_BUTTON.id else None

    words = tidy(entry)
    if words == "pass":
        return PASS
    verb, _, rest = words.partition(" ")
    kind, name = (_VERBS[verb], rest) if verb in _VERBS else (usual, words)
    keyed = dict(zip(KEYS, view.cards, strict=False))
    if card := keyed.get(name) or read_card(name.removeprefix("the ")):
        return kind(card)
    if verb in _VERBS or name in RANK_SPELLINGS:
        fault = f"{quote(name)} is not a card" if name else "Say which card"
        example = view.cards[0]
        advice = f'For {card_label(example)}, use the key {KEYS[0]} or the move "{example}".'
        raise RefusalError(f"{fault}. {advice}", Code.UNREADABLE)
    return None


# Motions. Each shows the cards as they then lay, and gives nothing away.

_TRICK_SECONDS = 1.0
_SCORE_SECONDS = 2.0
_DEAL_SECONDS = 0.12
# A larger hand is dealt in packets.
_MOST_ROUNDS = 5


def motions(stage: TricksStage, index: int) -> list[Motion]:
    if stage.before is None and not isinstance(stage.fresh[0], rules.HandStarted):
        return []
    animation = _Animation(stage)
    for earlier in stage.fresh[:index]:
        list(animation.steps(earlier))
    view = replace(stage.view, to_move=None)
    still = replace(stage, view=view, legal=())
    return [
        replace(motion, stand_ins=[_table(still, animation.layout)])
        for motion in animation.steps(stage.fresh[index])
    ]


def _slide(source: str, target: str, place: str, *, minor: bool, seconds: float = 0.0) -> Motion:
    return Motion("move", source, target, card_at(place, minor=minor), seconds)


class _Animation:
    """Turns events into motions. As each is yielded, `layout` is what lies still during it."""

    def __init__(self, stage: TricksStage) -> None:
        self._view = stage.view
        self.layout = Layout.of(stage.before or stage.view)

    def steps(self, event: Event) -> Iterator[Motion]:
        layout = self.layout
        match event:
            case rules.HandStarted():
                yield from self._deal(event)
            case rules.Dealt(seat, cards):
                yield Motion("flip", target=f"hand-{seat}")
                layout.hands[seat] = list(cards)
            case rules.Exchanged(seat, card):
                yield from self._give_up_card(seat, card or BACK, "deck")
                layout.deck += 1
            case rules.Played(seat, card):
                yield from self._give_up_card(seat, card, f"trick-{seat}")
                layout.trick[seat] = card
            case rules.Drew(seat, card):
                yield from self._draw(seat, card or BACK)
            case rules.TrickWon():
                yield from self._gather(event)
            case rules.HandScored(winner):
                layout.score = event
                if winner is not None:
                    layout.hands_won[winner] += 1
                if layout.hand_number < self._view.hands:
                    yield Motion("hold", seconds=_SCORE_SECONDS)

    def _deal(self, started: rules.HandStarted) -> Iterator[Motion]:
        size = self._view.hand_size
        deck = started.deck + 2 * size
        layout = self.layout = Layout(
            started.number, [[], []], deck, started.trump, self.layout.hands_won
        )
        packet = ceil(size / _MOST_ROUNDS)
        for first in range(0, size, packet):
            count = min(packet, size - first)
            for seat in (started.leader, 1 - started.leader):
                layout.deck -= count
                yield _slide("deck", place_id(seat, first), BACK, minor=True, seconds=_DEAL_SECONDS)
                layout.hands[seat] += [BACK] * count

    def _give_up_card(self, seat: int, place: str, target: str) -> Iterator[Motion]:
        hand = self.layout.hands[seat]
        index = hand.index(place) if place in hand else len(hand) - 1
        hand[index] = GAP
        yield _slide(place_id(seat, index), target, place, minor=False)
        del hand[index]

    def _draw(self, seat: int, place: str) -> Iterator[Motion]:
        layout, own = self.layout, seat == self._view.seat
        hand = layout.hands[seat]
        index = self._view.pack.arranged([*hand, place]).index(place) if own else len(hand)
        source = "trump" if place == layout.trump else "deck"
        layout.deck -= 1
        hand.insert(index, GAP)
        yield _slide(source, place_id(seat, index), place, minor=not own)
        hand[index] = place if own else BACK

    def _gather(self, won: rules.TrickWon) -> Iterator[Motion]:
        layout = self.layout
        layout.taker = won.seat
        yield Motion("hold", seconds=_TRICK_SECONDS)
        layout.taker = None
        for seat in SEATS:
            layout.trick[seat] = GAP
            yield _slide(f"trick-{seat}", f"won-{won.seat}", won.cards[seat], minor=True)
        layout.tricks[won.seat], layout.last_trick = won.tricks, won
