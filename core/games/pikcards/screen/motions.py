"""How events are replayed on the way to a scene: the night blow by blow, and each card played.

A client draws the first waiting stand-in for each id. So a motion need only carry the widgets that
will have changed by the next one, and a long night stays small on the wire.
"""

from functools import reduce
from typing import TypeVar

from msgspec.structs import replace

from cardd.core.game import Event
from cardd.core.games.pikcards import events
from cardd.core.games.pikcards.cards import Library
from cardd.core.games.pikcards.events import Ref
from cardd.core.games.pikcards.screen import drafts, faces, replay, scene
from cardd.core.games.pikcards.screen.drafts import PikcardsStage, Spot, player_id
from cardd.core.games.pikcards.view import View
from cardd.protocol.scene import AnyWidget, Figure, Motion, Row, Spread, Text

_Shown = TypeVar("_Shown", bound=AnyWidget)

_FLIGHT_SECONDS = 0.3
_BLOW_SECONDS = 0.8
_GLANCE_SECONDS = 0.4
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
    event = stage.fresh[index]
    before = reduce(
        lambda view, past: replay.after(view, past, library), stage.fresh[:index], start
    )
    after = replay.after(before, event, library)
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
        for spot in drafts.spots(old)
        if _contents(old, spot) != _contents(new, spot)
    ]
    for seat in (0, 1):
        if (old.sides[seat], old.to_move) != (new.sides[seat], new.to_move):
            widgets.append(_bare(faces.banner(was, seat)))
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
            piece = _bare(faces.printed(library[card.name]))
            landing = target if target and card.kind in ("item", "exploration") else card
            steps = [_flight(_hand(was, card.seat), _place(landing), piece)]
            steps += [Motion("hold", seconds=_BLOW_SECONDS)] * (card.seat != was.seat)
        case events.PlayedFaceDown(seat=seat, lane=lane):
            piece = _figure(now, Spot(lane, seat), library)
            steps = [_flight(_hand(was, seat), piece.id, piece)]
        case events.Revealed(card):
            steps = [Motion("flip", target=_place(card)), Motion("hold", seconds=_BLOW_SECONDS)]
        case events.Moved(card, to):
            piece = _figure(now, Spot(to, card.seat), library)
            steps = [_flight(_place(card), piece.id, piece)]
        case events.Returned(card, to):
            steps = [
                _flight(_place(card), _hand(was, to), _bare(faces.printed(library[card.name])))
            ]
        case _ if isinstance(event, _HELD):
            steps = [Motion("hold", seconds=_GLANCE_SECONDS)]
    return steps


def _blow(
    was: PikcardsStage, now: PikcardsStage, hit: events.Damaged, library: Library
) -> list[Motion]:
    """The number flies from the attacker, and then stands on whoever took it."""
    loss = f"−{hit.amount}" if hit.amount else "no harm"
    unhurt: AnyWidget
    hurt: AnyWidget
    if hit.target and hit.target.lane is not None:
        spot = Spot(hit.target.lane, hit.seat)
        unhurt = _figure(was, spot, library)
        hurt = replace(_figure(now, spot, library), notes=[loss], mark="target")
    else:
        unhurt = _bare(faces.banner(was, hit.seat))
        hurt = replace(_bare(faces.banner(now, hit.seat)), note=loss, mark="target")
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
    return _bare(faces.on_the_field(stage, spot, library))


def _bare(widget: _Shown) -> _Shown:
    """Nothing is read or heard during a motion."""
    return replace(widget, detail=(), words="")
