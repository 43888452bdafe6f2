"""The table as a scene: the far player, the lanes, the near player, the hand and the buttons."""

from collections.abc import Sequence

from msgspec.structs import replace

from cardd.core.game import Picture
from cardd.core.games.pikcards.cards.library import Card, Library
from cardd.core.games.pikcards.cards.wording import card_text, listed, signed, title
from cardd.core.games.pikcards.rules.actions import Bury, Play, Return
from cardd.core.games.pikcards.rules.engine import WALL_ROUNDS
from cardd.core.games.pikcards.rules.view import FaceDown, HandCard, Minion, View
from cardd.core.games.pikcards.ui import debugging, unfinished_move
from cardd.core.games.pikcards.ui.narration import tell_next_step
from cardd.core.games.pikcards.ui.unfinished_move import (
    HAND_KEYS,
    Choice,
    PikcardsStage,
    Spot,
    player_id,
)
from cardd.protocol.scene import (
    AnyWidget,
    Banner,
    Button,
    Column,
    Emblem,
    Field,
    Figure,
    Line,
    Pickable,
    Row,
    Spread,
    Stat,
    Text,
    Tone,
)

CLOCK_ID, HAND_ID, CONTROLS_ID, ENDING_ID = "clock", "hand", "controls", "ending"

_TIME_RULES = {"morning": "Morning cards add Time.", "afternoon": "Afternoon cards use up Time."}
_PHASES = {"swap": "Opening", "over": "The end"}
_BACK = Button(
    "Back", id=unfinished_move.BACK, pick=Pickable("backspace", "Take back your last choice.")
)
_PLAY = Button("Play", "strong", id=unfinished_move.CONFIRM, pick=Pickable("enter"))
_END = Button(
    "End turn", id=unfinished_move.END, pick=Pickable("z", "Play nothing more in this round.")
)


def picture(stage: PikcardsStage, library: Library) -> Picture:
    view, near, deciding = stage.view, stage.seat or 0, bool(stage.legal)
    paused = view.debug and view.debug.paused
    if paused:
        stage = replace(stage, legal=())
    field = {spot: on_the_field(stage, spot, library) for spot in unfinished_move.spots(view)}
    lanes = [
        [field[Spot(lane, seat)] for seat in (1 - near, None, near)]
        for lane in range(len(view.lanes))
    ]
    words = [_lane_words(number, figures) for number, figures in enumerate(lanes, 1)]
    extras = _offer(stage, field, library) if stage.legal and view.phase != "swap" else []
    parts: list[AnyWidget] = [
        banner(stage, 1 - near),
        Spread([Column(figures) for figures in lanes], words="\n".join(filter(None, words))),
        banner(stage, near),
    ]
    if stage.seat is not None:
        parts.append(hand(stage, library))
    buttons: Sequence[Button | Field] = _buttons(stage, extras)
    if view.debug and deciding and unfinished_move.choice_of(stage) == Choice():
        buttons = [*debugging.tools(view.debug, stage.seat), debugging.NEXT if paused else _END]
    steps, end = Row(buttons[:-1], id=CONTROLS_ID), Row(buttons[-1:], id=ENDING_ID)
    crowded = extras or len(buttons) > 3 or view.debug
    parts += [steps, Row([clock(view), end])] if crowded else [Row([steps, clock(view), end])]
    return Picture(Column(parts), _prompt(stage))


def clock(view: View) -> Text:
    parts = [f"Round {view.round}", _PHASES.get(view.phase) or title(view.phase)]
    parts = parts[1:] if view.phase == "swap" else [*parts, f"Time {view.time}"]
    parts += ["scenario"] * view.scenario
    return Text(" · ".join(parts), "notice", False, id=CLOCK_ID, words=", ".join(parts) + ".")


def hand(stage: PikcardsStage, library: Library) -> Spread:
    cards = [_held(stage, place, library) for place in range(len(stage.view.hand))]
    # The choices name the others.
    told = [
        card for card in cards if card.pick is None or (card.pick.futile and card.mark == "dim")
    ]
    heading = "You cannot play" if stage.legal else "Your hand"
    words = f"{heading}: {'; '.join(str(card.words) for card in told)}." if told else ""
    return Spread(cards or [Figure(face="empty", place="hand", words="")], id=HAND_ID, words=words)


def _held(stage: PikcardsStage, place: int, library: Library) -> Figure:
    view, choice, key = stage.view, unfinished_move.choice_of(stage), HAND_KEYS[place]
    held = view.hand[place]
    card = replace(printed(library[held.name], held), id=unfinished_move.hand_id(place))
    if not stage.legal:
        return card
    if view.phase == "swap":
        marked = place in choice.swaps
        card.pick = Pickable(key, "Keep this card after all." if marked else "Swap this card.")
        card.mark, card.words = (
            "dim" if marked else "highlight",
            "to swap: " * marked + f"{card.words}",
        )
        card.name = f"SWAP {card.name}" if marked else card.name
    elif unfinished_move.plays(stage, Choice(place)):
        card.pick = Pickable(key, f"Play {held.name}.", futile=choice.card is not None)
        card.mark = (
            "chosen" if choice.card == place else "highlight" if choice.card is None else None
        )
    else:
        lacking = {
            "energy": held.energy > view.sides[stage.seat or 0].energy,
            "time": view.phase == "afternoon" and held.time > view.time,
        }
        card.costs = [replace(c, tone="bad") if lacking[c.kind] else c for c in card.costs]
        lacks = [title(kind) for kind, short in lacking.items() if short]
        hint = f"Not enough {' or '.join(lacks)}." if lacks else "It has no free place or target."
        card.pick, card.mark = Pickable(key, hint, futile=True), "dim"
    return card


def _lane_words(number: int, figures: list[Figure]) -> str:
    there = [figure.words for figure in figures if figure.words]
    return f"Lane {number}: {'; '.join(there)}." if there else ""


def _offer(stage: PikcardsStage, field: dict[Spot, Figure], library: Library) -> list[Button]:
    """Marks what can be picked on the field. Items lie under their carriers, so get buttons."""
    choice, own = unfinished_move.choice_of(stage), stage.seat or 0
    if choice.card is None:
        for action in stage.legal:
            if isinstance(action, Bury | Return):
                minion = field[Spot(action.lane, own)]
                minion.pick = Pickable(str(action.lane + 1), "Bury or return this minion.")
                minion.words = f"bury or return {minion.name}"
                minion.mark = "chosen" if choice.minion == action.lane else minion.mark
        return []
    name, ways = stage.view.hand[choice.card].name, unfinished_move.plays(stage, choice)
    if unfinished_move.wants_a_lane(stage, choice):
        seat = own if library[name].kind == "minion" else None
        for lane in range(len(stage.view.lanes)):
            figure = field[Spot(lane, seat)]
            figure.pick = Pickable(futile=True)
            if any(play.lane == lane for play in ways):
                figure.pick = Pickable(str(lane + 1), f"Play {name} in lane {lane + 1}.")
                figure.mark, figure.words = "target", f"lane {lane + 1}"
        return []
    return _offer_targets(stage, field, name) if ways[0].target is not None else []


def _offer_targets(stage: PikcardsStage, field: dict[Spot, Figure], name: str) -> list[Button]:
    buttons = []
    for figure in field.values():
        figure.pick = Pickable(futile=True) if figure.words else None
    for play, target, spot, key in unfinished_move.targets(stage, unfinished_move.choice_of(stage)):
        pick, figure = Pickable(key, f"Play {name} on {target}."), field[spot]
        if figure.mark != "target":
            whose = "" if spot.seat is None else "enemy " if figure.far else "your "
            figure.pick, figure.mark = pick, "target"
            figure.words = f"{whose}{target} in lane {spot.lane + 1}"
        elif play.target is not None:
            buttons.append(Button(target, id=unfinished_move.target_id(play.target), pick=pick))
    return buttons


def _buttons(stage: PikcardsStage, targets: list[Button]) -> list[Button]:
    """Back, what completes the move, and End turn.

    Each keeps its place while it is off, so that a second tap cannot land on End turn.
    """
    if not stage.legal:
        return []
    choice, swapping = unfinished_move.choice_of(stage), stage.view.phase == "swap"
    completing = list(targets)
    if swapping or (choice.card is not None and Play(choice.card) in stage.legal):
        completing.append(replace(_PLAY, label=_swap_label(choice)) if swapping else _PLAY)
    if choice.minion is not None and Bury(choice.minion) in stage.legal:
        completing.append(Button("Bury", id=unfinished_move.BURY, pick=Pickable("u")))
    if choice.minion is not None and Return(choice.minion) in stage.legal:
        completing.append(Button("Return", id=unfinished_move.RETURN, pick=Pickable("r")))
    has_begun = choice != Choice()
    return [
        _BACK if has_begun and not swapping else _off(_BACK),
        *(completing or [_off(_PLAY)]),
        _off(_END) if has_begun or swapping else _END,
    ]


def _off(button: Button) -> Button:
    return Button(button.label, "quiet", words="")


def _swap_label(choice: Choice) -> str:
    return f"Swap {len(choice.swaps)}" if choice.swaps else "Keep all"


def _prompt(stage: PikcardsStage) -> str:
    view, choice = stage.view, unfinished_move.choice_of(stage)
    if stage.over:
        return ""
    if view.debug and view.debug.paused:
        return tell_next_step(view.debug.paused, stage.names)
    if not stage.legal:
        swapping = [seat for seat, side in enumerate(view.sides) if not side.ready]
        awaited = swapping if view.to_move is None else [view.to_move]
        return f"Waiting for {' and '.join(stage.names[seat] for seat in awaited)}."
    if view.phase == "swap":
        if choice.swaps:
            return f"Mark more cards, or choose {_swap_label(choice)}."
        return "Mark the cards that you want to swap, or choose Keep all."
    if choice.minion is not None:
        return f"What shall your minion in lane {choice.minion + 1} do?"
    if choice.card is None:
        return _first_step(stage)
    name = view.hand[choice.card].name
    if unfinished_move.wants_a_lane(stage, choice):
        return f"Pick a lane for {name}."
    return f"Play {name}?" if Play(choice.card) in stage.legal else f"Pick a target for {name}."


def _first_step(stage: PikcardsStage) -> str:
    can_play = any(isinstance(action, Play) for action in stage.legal)
    can_order = any(isinstance(action, Bury | Return) for action in stage.legal)
    if can_play:
        what = "a card or a minion" if can_order else "a card"
        return f"Pick {what}. {_TIME_RULES[stage.view.phase]}"
    rest = "Pick a minion, or end" if can_order else "End"
    return f"No card can be played. {rest} your turn."


_TRAITS = {
    "first_strike": "strikes first",
    "burrowing": "can be buried",
    "digging": "hits the buried for 2 more",
    "explorer": "cheaper and tougher in an Area",
    "multi_attack": "strikes twice",
    "indirect": "draws no counter-attack",
    "pikmin": "can be returned",
    "wall": "lasts 3 rounds",
    "passive": "its Attack cannot be raised",
    "explosive": "ignores 1 Defense",
    "gloom": "ignores Defense, hits the buried",
}
_EMBLEMS: dict[str, Emblem] = {
    "fire": "fire",
    "water": "water",
    "electricity": "lightning",
    "crush": "rock",
    "explosive": "blast",
    "poison": "poison",
    "ice": "ice",
    "gloom": "moon",
    "mushroom": "mushroom",
    "piercing": "arrow",
    "pikmin": "leaf",
    "wall": "wall",
    "up_high": "wing",
    "burrowing": "spade",
    "digging": "spade",
    "swarm": "swarm",
    "debt_treasure": "gem",
    "dolphin_part": "gear",
    "item": "gear",
    "area": "flag",
    "exploration": "star",
}


def _emblems(card: Card, tags: Sequence[str]) -> list[Emblem]:
    return [*dict.fromkeys(_EMBLEMS[word] for word in (*tags, card.kind) if word in _EMBLEMS)]


def printed(card: Card, held: HandCard | None = None) -> Figure:
    """A card that is not on the field, with the costs that it has in a hand."""
    energy, time = (held.energy, held.time) if held else (card.energy, card.time)
    costs = [Stat("energy", energy), Stat("time", time)]
    stats = _stats(card.attack, card.health, card.defense) if card.kind == "minion" else []
    tags = (*card.elements, *card.traits)
    kinds = [title(word) for word in (card.kind, *tags) if word != "minion"]
    numbers = ", ".join(_told(stats)) or title(card.kind)
    most = f" of {card.max_health}" if card.max_health not in (None, card.health) else ""
    numbers = numbers.replace(f"Health {card.health}", f"Health {card.health}{most}")
    price = f"{energy} Energy, {time} Time" + f" (printed: {card.time})" * (time != card.time)
    return Figure(
        card.name,
        place="hand",
        costs=costs,
        stats=stats,
        notes=[", ".join(kinds)] if kinds else [],
        text=card_text(card),
        emblems=_emblems(card, tags),
        words=f"{card.name}, {price}, {numbers}",
        detail=[Line(f"{card.name} · {price} · {numbers}", "strong"), *_rules(card, tags)],
    )


def on_the_field(stage: PikcardsStage, spot: Spot, library: Library) -> Figure:
    lane, number = stage.view.lanes[spot.lane], spot.lane + 1
    if spot.seat is None:
        figure = Figure(face="empty", words="")
        if area := lane.area:
            figure = printed(library[area.name])
            heading = f"{area.name} · Area in lane {number} · played by {stage.names[area.seat]}"
            figure.detail = [Line(heading, "strong"), *figure.detail[1:]]
            figure.words = f"Area {area.name}"
        figure.place, figure.label = "ground", str(number)
    elif minion := lane.minions[spot.seat]:
        figure = _minion(minion, library)
    elif hidden := lane.face_down[spot.seat]:
        figure = _face_down(hidden, library)
    else:
        figure = Figure(face="empty", words="")
    if spot.seat is not None and figure.words:
        whose = "your" if spot.seat == stage.seat else f"{stage.names[spot.seat]}'s"
        figure.words, figure.far = f"{whose} {figure.words}", spot.seat != (stage.seat or 0)
    figure.id = spot.id
    return figure


def banner(stage: PikcardsStage, seat: int) -> Banner:
    side, name, own = stage.view.sides[seat], stage.names[seat], seat == stage.seat
    stats = [
        Stat("health", side.health, "bad" if 4 * side.health <= side.max_health else "normal"),
        Stat("energy", side.energy),
        Stat("hand", side.hand),
        Stat("deck", side.deck, "normal" if side.deck else "bad"),
    ]
    deck = side.deck_name
    note = f"(you{', ' * bool(deck)}{deck})" * own
    lost = [card + f" ×{count}" * (count > 1) for card, count in side.discards.items()]
    return Banner(
        name,
        note,
        stats,
        active=seat == stage.view.to_move and not stage.over,
        id=player_id(seat),
        words=f"{name}{' ' * own}{note}: {', '.join(_told(stats))}.",
        detail=[
            Line(f"{name} · Health {side.health} of {side.max_health}", "strong"),
            *[Line(f"Deck: {deck}.")] * bool(deck),
            Line(f"Discarded: {', '.join(lost) or 'nothing yet'}."),
        ],
    )


def _minion(minion: Minion, library: Library) -> Figure:
    card, tags = library[minion.name], (*minion.elements, *minion.traits)
    stats = _stats(minion.attack, minion.health, minion.defense)
    numbers = _told(stats)
    numbers[1] += f" of {minion.max_health}" * (minion.health != minion.max_health)
    stats[0] = Stat("attack", minion.attack, _against(minion.attack, card.attack))
    stats[1] = Stat("health", minion.health, _against(minion.health, minion.max_health))
    items = [item.name for item in minion.items]
    heading = f"{card.name} · {', '.join(numbers)}"
    if (minion.attack, minion.max_health) != (card.attack, card.max_health or card.health):
        heading += f" (printed: {card.attack} and {card.max_health or card.health})"
    states = {
        "Buried: attacks pass to its player.": minion.buried,
        "It surfaced, and cannot be buried in this round.": minion.surfaced,
        f"Returning it takes {2 * minion.time} Time.": "pikmin" in minion.traits,
        f"It goes as round {minion.since + WALL_ROUNDS} starts.": "wall" in minion.traits,
    }
    state = " ".join(words for words, holds in states.items() if holds)
    carried = [" ".join([f"Item {name}:", *card_text(library[name])]) for name in items]
    notes = ["Buried"] * minion.buried + [f"+{name}" for name in items]
    words = [card.name, *numbers, *["buried"] * minion.buried, *map(title, tags)]
    return Figure(
        card.name,
        stats=stats,
        notes=[*notes, *map(title, tags)],
        text=card_text(card),
        emblems=_emblems(card, tags),
        mark="dim" if minion.buried else None,
        words=", ".join(words) + f", carrying {listed(items)}" * bool(items),
        detail=[
            Line(heading, "strong"),
            *_rules(card, tags),
            *(Line(each, "notice") for each in (*carried, state, _temporary(minion)) if each),
        ],
    )


def _temporary(minion: Minion) -> str:
    base, gained = minion.base, minion.base.temporary
    if gained is None:
        return ""
    stats = {"Attack": gained.attack, "Health": gained.max_health, "Defense": gained.defense}
    changes = [f"{signed(amount)} {stat}" for stat, amount in stats.items() if amount]
    changes += [title(tag) for tag in base.given if tag not in gained.given]
    changes += [f"no {title(tag)}" for tag in base.taken if tag not in gained.taken]
    return f"Until the end of the round: {listed(changes)}." if changes else ""


def _face_down(hidden: FaceDown, library: Library) -> Figure:
    paid = f"{hidden.energy} Energy and {hidden.time} Time"
    heading = Line(f"Mystery · played for {paid}", "strong")
    known = printed(library[hidden.name]).detail if hidden.name else [heading]
    return Figure(
        hidden.name or "Mystery",
        "down",
        costs=[Stat("energy", hidden.energy), Stat("time", hidden.time)],
        words=f"{hidden.name or 'minion'}, face down, played for {paid}",
        detail=[*known, Line("Face down until the Night. It cannot be targeted.", "notice")],
    )


def _stats(attack: int, health: int, defense: int) -> list[Stat]:
    stats = [Stat("attack", attack), Stat("health", health)]
    return [*stats, Stat("defense", defense)] if defense else stats


def _told(stats: Sequence[Stat]) -> list[str]:
    return [f"{stat.kind.title()} {stat.value}" for stat in stats]


def _against(value: int, usual: int) -> Tone:
    return "normal" if value == usual else "good" if value > usual else "bad"


def _rules(card: Card, tags: Sequence[str]) -> list[Line]:
    named = [f"{title(tag)} ({_TRAITS[tag]})" if tag in _TRAITS else title(tag) for tag in tags]
    lines = [Line(", ".join(named), "good"), Line(" ".join(card_text(card)))]
    lines += [Line(f"“{card.flavour}”", "quiet")] * bool(card.flavour)
    return [line for line in lines if line.text]
