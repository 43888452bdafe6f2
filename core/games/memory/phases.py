"""The rules: one function for each phase."""

from msgspec.structs import replace

from cardd.core.cards import RANKS
from cardd.core.game import Chance, RefusalError
from cardd.core.games.memory.events import Dealt, Flipped, Matched, MemoryEvent, Missed, Scored
from cardd.core.games.memory.state import Phase, Shown, State, View, kind, view_of

MOST_IDLE_TURNS = 20

_PAIRS = [(rank + one, rank + other) for rank in RANKS for one, other in ("cs", "dh")]

Outcome = tuple[State, list[MemoryEvent]]


def deal(state: State, pairs: int, chance: Chance) -> Outcome:
    faces = [face for pair in chance.sample(_PAIRS, pairs) for face in pair]
    chance.shuffle(faces)
    starter = chance.below(len(state.pairs))
    state = replace(state, phase=Phase.FIRST_PICK, faces=tuple(faces), to_move=starter)
    return state, [Dealt(len(faces), starter)]


def first_pick(state: State, place: int) -> Outcome:
    return _turn_up(state, place, Phase.SECOND_PICK)


def second_pick(state: State, place: int) -> Outcome:
    return _turn_up(state, place, Phase.COMPARE)


def compare(state: State) -> Outcome:
    seat, seats = state.to_move, len(state.pairs)
    first, second = (Shown(place, state.face(place)) for place in state.up)
    seen = tuple(sorted({*state.seen, *state.up}))
    after = replace(state, up=(), seen=seen, turns=state.turns + 1, idle_turns=0)
    event: MemoryEvent
    if kind(first.face) == kind(second.face):
        faces = (None if place in state.up else face for place, face in enumerate(state.faces, 1))
        pairs = (count + (owner == seat) for owner, count in enumerate(state.pairs))
        after = replace(after, faces=tuple(faces), pairs=tuple(pairs))
        event = Matched(seat, (first, second))
    else:
        idle_turns = state.idle_turns + 1 if seen == state.seen else 0
        after = replace(after, to_move=(seat + 1) % seats, idle_turns=idle_turns)
        event = Missed(seat, (first, second))
    ended = not any(after.faces) or (seats > 1 and after.idle_turns >= MOST_IDLE_TURNS)
    return replace(after, phase=Phase.SCORE if ended else Phase.FIRST_PICK), [event]


def score(state: State) -> Outcome:
    return state, [Scored(state.turns, stalled=any(state.faces))]


def flip(state: State, place: int) -> Outcome:
    """A pick, and then the phases that need no decision."""
    pick = first_pick if state.phase is Phase.FIRST_PICK else second_pick
    state, events = pick(state, place)
    for phase, run in ((Phase.COMPARE, compare), (Phase.SCORE, score)):
        if state.phase is phase:
            state, more = run(state)
            events += more
    return state, events


def check_face_down(view: View, place: int) -> None:
    if not 1 <= place <= view.cards:
        raise RefusalError(f"There is no card {place}: they run from 1 to {view.cards}.")
    if view.up and place == view.up.card:
        raise RefusalError(f"Card {place} is already face up. Pick another.")
    if place not in view.face_down:
        raise RefusalError(f"Card {place} has been taken.")


def _turn_up(state: State, place: int, then: Phase) -> Outcome:
    check_face_down(view_of(state), place)
    event = Flipped(state.to_move, place, state.face(place))
    return replace(state, phase=then, up=(*state.up, place)), [event]
