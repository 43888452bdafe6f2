"""How events are replayed on the way to a scene: the night blow by blow, and each card played.

A client draws the first waiting stand-in for each id. So a motion need only carry the widgets that
will have changed by the next one, and a long night stays small on the wire.
"""

from functools import reduce
from typing import Any, TypeVar

from msgspec.structs import replace

from cardd.core.game import Event
from cardd.core.games.pikcards.cards.library import Card, Library
from cardd.core.games.pikcards.rules import events
from cardd.core.games.pikcards.rules.events import Ref
from cardd.core.games.pikcards.rules.view import (
    Base,
    FaceDown,
    HandCard,
    Lane,
    Minion,
    Placed,
    View,
)
from cardd.core.games.pikcards.ui import scene, unfinished_move
from cardd.core.games.pikcards.ui.unfinished_move import PikcardsStage, Spot, player_id
from cardd.protocol.scene import AnyWidget, Figure, Motion, Row, Spread, Text

_Shown = TypeVar("_Shown", bound=AnyWidget)

_FLIGHT_SECONDS = 0.4
_BLOW_SECONDS = 0.9
_GLANCE_SECONDS = 0.5
_READING_SECONDS = 2.0
_MOST_EVENTS = 250
_HELD = (
    events.NightFell,
    events.RoundStarted,
    events.Discarded,
    events.Summoned,
    events.Healed,
    events.StatsChanged,
    events.Buried,
    events.Surfaced,
)


def motions(stage: PikcardsStage, index: int, library: Library) -> list[Motion]:
    start = stage.before
    if start is None or start.phase == "swap" or len(stage.fresh) > _MOST_EVENTS:
        return []
    if any(isinstance(event, events.Undone | events.Reloaded) for event in stage.fresh):
        return []
    event = stage.fresh[index]
    before = reduce(lambda view, past: view_after(view, past, library), stage.fresh[:index], start)
    after = view_after(before, event, library)
    was, now = _still(stage, before), _still(stage, after)
    changed = _changed(was, now, library)
    steps = _steps(was, now, event, library)
    # The event changes the table after a flight or a flip, and otherwise as soon as it is told.
    if steps and steps[0].kind != "hold":
        steps[0].stand_ins = [*changed, *steps[0].stand_ins]
    elif changed:
        steps.insert(0, Motion("hold", stand_ins=changed))
    if steps:
        no_buttons = [Row([], id=name) for name in (scene.CONTROLS_ID, scene.ENDING_ID)]
        steps[-1].stand_ins = [*steps[-1].stand_ins, *no_buttons]
    return steps


def _still(stage: PikcardsStage, view: View) -> PikcardsStage:
    return replace(stage, view=view, legal=(), draft=None, over=False)


def _changed(was: PikcardsStage, now: PikcardsStage, library: Library) -> list[AnyWidget]:
    """The widgets that an event changes, as they were before it."""
    old, new = was.view, now.view
    widgets: list[AnyWidget] = [
        _figure(was, spot, library)
        for spot in unfinished_move.spots(old)
        if _contents(old, spot) != _contents(new, spot)
    ]
    for seat in (0, 1):
        if (old.sides[seat], old.to_move) != (new.sides[seat], new.to_move):
            widgets.append(_bare(scene.banner(was, seat)))
    # What a new round makes affordable must not light up in the night.
    if old.seat is not None and (old.hand, old.round) != (new.hand, new.round):
        cards = scene.hand(was, library).children
        widgets.append(Spread([_bare(card) for card in cards], id=scene.HAND_ID))
    return [*widgets, scene.clock(old)] if scene.clock(old) != scene.clock(new) else widgets


def _contents(view: View, spot: Spot) -> object:
    lane = view.lanes[spot.lane]
    return lane.area if spot.seat is None else (lane.minions[spot.seat], lane.face_down[spot.seat])


def _steps(was: PikcardsStage, now: PikcardsStage, event: Event, library: Library) -> list[Motion]:
    steps = []
    match event:
        case events.Damaged():
            steps = _blow(was, now, event, library)
        case events.Played(card, target=target):
            piece = _bare(scene.printed(library[card.name]))
            landing = target if target and card.kind in ("item", "exploration") else card
            steps = [_flight(_hand(was, card.seat), _place(landing), piece)]
            if card.seat != was.seat:
                steps = _with_reading(steps[0], was, library[card.name])
        case events.PlayedFaceDown(seat=seat, lane=lane):
            piece = _figure(now, Spot(lane, seat), library)
            steps = [_flight(_hand(was, seat), piece.id, piece)]
        case events.Revealed(card):
            steps = _with_reading(Motion("flip", target=_place(card)), was, library[card.name])
        case events.Moved(card, to):
            piece = _figure(now, Spot(to, card.seat), library)
            steps = [_flight(_place(card), piece.id, piece)]
        case events.Returned(card, to):
            steps = [
                _flight(_place(card), _hand(was, to), _bare(scene.printed(library[card.name])))
            ]
        case _ if isinstance(event, _HELD):
            steps = [Motion("hold", seconds=_GLANCE_SECONDS)]
    return steps


def _with_reading(arrival: Motion, was: PikcardsStage, card: Card) -> list[Motion]:
    """A card's arrival, and then time to read it: on the clock's line, since it may not stay."""
    clock = scene.clock(was.view)
    shown = replace(clock, text=card.name, mark="chosen", detail=scene.printed(card).detail)
    hold = Motion("hold", seconds=_READING_SECONDS, stand_ins=[shown])
    return [replace(arrival, stand_ins=[clock]), hold]


def _blow(
    was: PikcardsStage, now: PikcardsStage, hit: events.Damaged, library: Library
) -> list[Motion]:
    """A hit's motions: the number flies from the attacker, and then stands on its target."""
    loss = f"−{hit.amount}" if hit.amount else "no harm"
    unhurt: AnyWidget
    hurt: AnyWidget
    if hit.target and hit.target.lane is not None:
        spot = Spot(hit.target.lane, hit.seat)
        unhurt = _figure(was, spot, library)
        hurt = replace(_figure(now, spot, library), notes=[loss], mark="target")
    else:
        unhurt = _bare(scene.banner(was, hit.seat))
        hurt = replace(_bare(scene.banner(now, hit.seat)), note=loss, mark="target")
    first = Motion("hold")
    if hit.source:
        number = Text(f" ▸ {hit.amount} ◂ ", "strong", mark="chosen")
        first = _flight(_place(hit.source), hurt.id, number)
    first.stand_ins = [unhurt]
    return [first, Motion("hold", seconds=_BLOW_SECONDS, stand_ins=[hurt])]


def _flight(source: str, target: str, piece: AnyWidget) -> Motion:
    return Motion("move", source, target, piece, _FLIGHT_SECONDS)


def _place(card: Ref) -> str:
    if card.lane is None:
        return player_id(card.seat)
    return Spot(card.lane, card.seat if card.kind in ("minion", "item") else None).id


def _hand(stage: PikcardsStage, seat: int) -> str:
    return scene.HAND_ID if seat == stage.seat else player_id(seat)


def _figure(stage: PikcardsStage, spot: Spot, library: Library) -> Figure:
    return _bare(scene.on_the_field(stage, spot, library))


def _bare(widget: _Shown) -> _Shown:
    """The widget without words or detail, since nothing is read during a motion."""
    return replace(widget, detail=(), words="")


def view_after(view: View, event: Event, library: Library) -> View:
    return _field(_hands(_day(view, event), event, library), event, library)


def _day(view: View, event: Event) -> View:
    match event:
        case events.RoundStarted(number):
            view = _side(_side(view, 0, energy=number), 1, energy=number)
            return replace(view, phase="start_of_round", round=number, time=number, to_move=None)
        case events.TurnStarted(seat, part):
            return replace(view, phase=part, to_move=seat)
        case events.NightFell():
            return replace(view, phase="night", to_move=None)
        case events.NightEnded():
            return replace(view, phase="end_of_night")
        case events.RoundEnded():
            return replace(view, phase="end_of_round")
    return view


def _hands(view: View, event: Event, library: Library) -> View:
    match event:
        case events.Drew(seat, name):
            view = _into_hand(
                _side(view, seat, deck=view.sides[seat].deck - 1), seat, name, library
            )
        case events.Conjured(seat, name) | events.Returned(Ref(name=name), to=seat):
            view = _into_hand(view, seat, name, library)
        case events.DiscardedFromHand(seat, name):
            view = _out_of_hand(view, seat, name)
        case (
            events.Played(Ref(seat=seat, name=name), energy, time)
            | events.PlayedFaceDown(seat=seat, name=name, energy=energy, time=time)
        ):
            view = _side(
                _out_of_hand(view, seat, name), seat, energy=view.sides[seat].energy - energy
            )
            view = replace(view, time=view.time + time)
    return view


def _field(view: View, event: Event, library: Library) -> View:
    match event:
        case events.Played(card) | events.Summoned(card) | events.Revealed(card):
            view = _entered(view, card, library)
        case events.PlayedFaceDown(seat, number, lane, energy, time, name):
            hidden = _pair(
                view.lanes[lane].face_down, seat, FaceDown(number, energy, abs(time), name)
            )
            view = _lane(view, lane, face_down=hidden)
        case events.Moved(card, to):
            minion = _minion(view, card)
            view = _put(view_without(view, card), to, card.seat, minion)
        case events.Discarded(card) | events.Returned(card):
            view = view_without(view, card)
        case events.Buried(card) | events.Surfaced(card):
            view = _with_stats(view, card, buried=isinstance(event, events.Buried))
        case events.StatsChanged(card, attack, health, defense):
            view = _with_stats(view, card, attack=attack[1], health=health[1], defense=defense[1])
        case events.Damaged() | events.Healed() if event.target:
            view = _with_stats(view, event.target, health=event.after)
        case events.Damaged() | events.Healed():
            view = _side(view, event.seat, health=event.after)
    return view


def view_without(view: View, card: Ref) -> View:
    """The view without this card."""
    if card.lane is None:
        return view
    lane = view.lanes[card.lane]
    if lane.area and lane.area.id == card.id:
        return _lane(view, card.lane, area=None)
    for seat, minion in enumerate(lane.minions):
        if minion:
            items = tuple(item for item in minion.items if item.id != card.id)
            stays = None if minion.id == card.id else replace(minion, items=items)
            view = _put(view, card.lane, seat, stays)
    return view


def _entered(view: View, ref: Ref, library: Library) -> View:
    if ref.lane is None or ref.kind not in ("minion", "area"):
        return view
    if ref.kind == "area":
        return _lane(view, ref.lane, area=Placed(ref.id, ref.name, ref.seat))
    card = library[ref.name]
    most = card.max_health or card.health
    base = Base(card.attack, most, most - card.health, card.defense, (), ())
    stats = card.attack, card.health, most, card.defense, card.elements, card.traits
    minion = Minion(ref.id, ref.name, *stats, (), False, False, card.time, view.round, base)
    view = _lane(view, ref.lane, face_down=_pair(view.lanes[ref.lane].face_down, ref.seat, None))
    return _put(view, ref.lane, ref.seat, minion)


def _into_hand(view: View, seat: int, name: str | None, library: Library) -> View:
    if seat == view.seat and name:
        card = library[name]
        view = replace(view, hand=(*view.hand, HandCard(name, card.energy, card.time, card.time)))
    return _side(view, seat, hand=view.sides[seat].hand + 1)


def _out_of_hand(view: View, seat: int, name: str | None) -> View:
    names = [held.name for held in view.hand]
    if seat == view.seat and name in names:
        place = names.index(name)
        view = replace(view, hand=view.hand[:place] + view.hand[place + 1 :])
    return _side(view, seat, hand=view.sides[seat].hand - 1)


def _minion(view: View, card: Ref) -> Minion | None:
    minion = None if card.lane is None else view.lanes[card.lane].minions[card.seat]
    return minion if minion and minion.id == card.id else None


def _with_stats(view: View, card: Ref, **changes: Any) -> View:
    minion = _minion(view, card)
    if minion is None or card.lane is None:
        return view
    minion = replace(minion, **changes)
    minion = replace(minion, max_health=max(minion.max_health, minion.health))
    return _put(view, card.lane, card.seat, minion)


def _put(view: View, lane: int, seat: int, minion: Minion | None) -> View:
    return _lane(view, lane, minions=_pair(view.lanes[lane].minions, seat, minion))


def _lane(view: View, number: int, **changes: Any) -> View:
    lanes: list[Lane] = list(view.lanes)
    lanes[number] = replace(lanes[number], **changes)
    return replace(view, lanes=tuple(lanes))


def _side(view: View, seat: int, **changes: int) -> View:
    return replace(view, sides=_pair(view.sides, seat, replace(view.sides[seat], **changes)))


def _pair(pair: tuple[Any, Any], seat: int, value: Any) -> tuple[Any, Any]:
    return (pair[0], value) if seat else (value, pair[1])
