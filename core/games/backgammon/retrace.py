"""The view after each event, for going through a game without its states."""

from msgspec.structs import replace

from cardd.core.game import Event
from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.board import BLACK, CHECKERS, Checkers, by_seat, pips
from cardd.core.games.backgammon.rules import Phase, Turn, View
from cardd.core.movegen import Position

_UNROLLED = (0, 0)


def begin(view: View) -> Turn:
    """The roll in a view, before its first step."""
    return Turn.begin(view.on_roll, Position.from_id(view.position), view.dice)


def with_checkers(view: View, checkers: Checkers) -> View:
    black, white = checkers
    off = CHECKERS - sum(black), CHECKERS - sum(white)
    return replace(view, checkers=checkers, off=off, pips=(pips(black), pips(white)))


def view_after(view: View, event: Event) -> View:
    match event:
        case rules.GameStarted(number, _, score, crawford, position):
            view = replace(view, cube=view.cube and 1, cube_owner=None, beavered=False)
            view = replace(view, phase=Phase.OPENING, dice=_UNROLLED, refused=0)
            view = replace(view, game=number, score=score, crawford=crawford)
            return _with_position(view, Position.from_id(position), BLACK)
        case rules.OpeningRolled(seat, die):
            return replace(view, dice=(die, view.dice[1]) if seat == BLACK else (view.dice[0], die))
        case rules.Tied():
            return replace(view, dice=_UNROLLED)
        case rules.Rolled(seat, dice):
            board = Position.from_id(view.position)
            view = _with_position(view, board if seat == view.on_roll else board.flipped(), seat)
            return replace(view, phase=Phase.PLAY, dice=dice)
        case rules.Played() | rules.Skipped():
            steps = event.steps if isinstance(event, rules.Played) else ()
            view = _with_position(view, begin(view).take(steps).position.flipped(), 1 - event.seat)
            return replace(view, phase=Phase.ROLL, dice=_UNROLLED, refused=0)
        case rules.Doubled():
            return replace(view, phase=Phase.DOUBLED)
        case rules.Beavered(seat, to):
            return replace(view, cube=to // 2, beavered=seat != view.on_roll)
        case rules.Took(_, cube) | rules.BeaverTaken(_, cube):
            owner = 1 - view.on_roll
            return replace(view, phase=Phase.ROLL, cube=cube, cube_owner=owner, beavered=False)
        case rules.ResignationOffered(_, size):
            return replace(view, offer=size)
        case rules.ResignationRefused():
            return replace(view, offer=0, refused=view.offer)
        case rules.GameWon(score=score):
            return replace(view, phase=Phase.OVER, dice=_UNROLLED, score=score, offer=0)
    return view


def _with_position(view: View, position: Position, on_roll: int) -> View:
    view = replace(view, position=position.id, on_roll=on_roll)
    return with_checkers(view, by_seat(position, on_roll))
