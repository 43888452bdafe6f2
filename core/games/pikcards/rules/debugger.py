"""The moves of a debug game, which is one with a scenario: undo, stepping, conjuring, reloading.

Each is an ordinary move, so it is stored and replayed. The engine knows nothing of them.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from cardd.core.chance import derive_key
from cardd.core.game import EVERYONE, Chance, Event, RefusalError, Step, Told
from cardd.core.games.pikcards.cards.language import On
from cardd.core.games.pikcards.cards.library import MAX_HAND, Card, Library
from cardd.core.games.pikcards.formats.reader import FileReader
from cardd.core.games.pikcards.rules import actions, engine, events
from cardd.core.games.pikcards.rules.actions import (
    END_TURN,
    Conjure,
    EndTurn,
    NextStep,
    PikcardsAction,
    Reload,
    StepNights,
    Undo,
)
from cardd.core.games.pikcards.rules.effects import GameOver, Resolver, resolve
from cardd.core.games.pikcards.rules.state import Debugger, Held, Pause, Piece, State
from cardd.protocol.file_decoding import MAX_BROUGHT, BadFileError, decode_json
from cardd.protocol.text import quote

MOVES_KEPT = 40
# The history is stored after each move, so it is shorter for a scenario with huge decks.
_DECK_CARDS_KEPT = 100 * MOVES_KEPT


def deciding(state: State) -> Sequence[int]:
    debugger = state.debugger
    if debugger.pause and debugger.stepper is not None:
        return [debugger.stepper]
    return actions.deciding(state)


def legal(state: State, seat: int, library: Library) -> list[PikcardsAction]:
    """The debugger's own moves are not listed, so that no bot makes them."""
    return [END_TURN] if state.debugger.pause else actions.legal(state, seat, library)


def apply(
    state: State, seat: int, action: PikcardsAction, library: Library, chance: Chance
) -> Step[State]:
    """Any move of a debug game. `library` has the cards that were reloaded."""
    debugger = state.debugger
    if seat not in deciding(state):
        raise RefusalError("It is not your turn.")
    if isinstance(action, Undo):
        return _undo(state, seat)
    if pause := debugger.pause:
        if not isinstance(action, NextStep | EndTurn):
            raise RefusalError("The night is paused. Take its next step, finish it, or undo.")
        steps = pause.steps + 1 if isinstance(action, NextStep) else None
        return _play_night(debugger, pause.key, steps, pause.told, library)
    match action:
        case NextStep():
            raise RefusalError("No night is paused.")
        case StepNights(on):
            after = replace(state, debugger=replace(debugger, stepper=seat if on else None))
            return after, _told(events.SteppingSet(seat, on))
        case Reload(cards):
            return _reload(state, seat, cards, library, chance)
    debugger = _remember(state, seat)
    if isinstance(action, Conjure):
        after, told = _conjure(state, seat, action.name, library, chance)
    elif action == END_TURN and state.phase == "afternoon" and debugger.stepper is not None:
        key = derive_key(*(chance.below(1 << 32) for _ in range(4)))
        return _play_night(debugger, key, 0, 0, library)
    else:
        after, told = engine.apply(state, seat, action, library, chance)
    after.debugger = debugger
    return after, told


def _told(event: Event) -> list[Told]:
    return [Told(event, EVERYONE)]


def _remember(state: State, seat: int) -> Debugger:
    deck_cards = 1 + sum(len(player.deck) for player in state.players)
    kept = min(MOVES_KEPT, _DECK_CARDS_KEPT // deck_cards)
    past = *state.debugger.past, (seat, replace(state, debugger=Debugger()))
    return replace(state.debugger, past=past[-kept:])


def _undo(state: State, seat: int) -> Step[State]:
    past = state.debugger.past
    own = [index for index, (mover, _) in enumerate(past) if mover == seat]
    if not own:
        raise RefusalError("You have no move left to undo.")
    debugger = replace(state.debugger, past=past[: own[-1]], pause=None)
    earlier = past[own[-1]][1]
    return replace(earlier, debugger=debugger), _told(events.Undone(seat, earlier.round))


def _conjure(state: State, seat: int, name: str, library: Library, chance: Chance) -> Step[State]:
    card = library.find(name)
    if card is None:
        raise RefusalError(f"There is no card {quote(name)}.")
    if len(state.players[seat].hand) >= MAX_HAND:
        raise RefusalError("Your hand is full.")
    resolver = Resolver(state.copy(), library, chance)
    with suppress(GameOver):
        resolver.conjure(seat, card)
        resolve(resolver)
    return resolver.state, resolver.told


# Stepping. A night cannot be stored half resolved, so each step plays it again from its start,
# with the same chance, and stops one step later.


class _Paused(Exception):  # noqa: N818
    pass


class _Stepper(Resolver):
    """Stops a night after so many `steps`, or never if that is None."""

    steps: int | None
    upcoming: events.Paused

    def before_step(self, card: Piece, on: On | None) -> None:
        if self.steps is None or self.state.to_move is not None:
            return
        if not self.steps:
            self.upcoming = events.Paused(card.ref(), on)
            raise _Paused
        self.steps -= 1


def _play_night(
    debugger: Debugger, key: bytes, steps: int | None, told_before: int, library: Library
) -> Step[State]:
    seat, dusk = debugger.past[-1]
    resolver, pause = _Stepper(dusk.copy(), library, Chance(key)), None
    resolver.steps = steps
    try:
        with suppress(GameOver):
            engine.end_turn(resolver, seat, forced=False)
    except _Paused:
        pause = Pause(key, steps or 0, len(resolver.told), resolver.upcoming)
        resolver.tell(resolver.upcoming)
    resolver.state.debugger = replace(debugger, pause=pause)
    return resolver.state, resolver.told[told_before:]


# Reloading


def changed_cards(library: Library, fresh: Library) -> Reload:
    """The move that brings a game's cards up to `fresh`."""
    cards = [card for name, card in fresh.cards.items() if card != library.cards.get(name)]
    if not cards:
        raise RefusalError("No card has changed in the files that the server was started with.")
    return Reload(_as_text(cards))


def _as_text(cards: Iterable[Card]) -> str:
    return msgspec.json.encode(list(cards)).decode()


def _check_size(text: str) -> str:
    if len(text) > MAX_BROUGHT:
        raise RefusalError(f"One game reloads at most {MAX_BROUGHT // 1024} KiB of cards.")
    return text


def _reload(state: State, seat: int, text: str, old: Library, chance: Chance) -> Step[State]:
    """Undo goes back to earlier positions but keeps the new cards, so those change as well."""
    try:
        cards = FileReader(old).revisions(decode_json(_check_size(text)))
    except BadFileError as error:
        raise RefusalError(f"Bad cards: {error}.") from None
    earlier = msgspec.json.decode(state.debugger.cards or "[]", type=list[Card])
    every = _check_size(_as_text({card.name: card for card in (*earlier, *cards)}.values()))
    new = old.with_cards(every)
    past = tuple((mover, _with_new_cards(each, old, new)) for mover, each in state.debugger.past)
    resolver = Resolver(_with_new_cards(state, old, new), new, chance)
    resolver.state.debugger = replace(state.debugger, past=past, cards=every)
    resolver.tell(events.Reloaded(seat, tuple(card.name for card in cards)))
    with suppress(GameOver):
        resolve(resolver)
    return resolver.state, resolver.told


def _with_new_cards(state: State, old: Library, new: Library) -> State:
    """Stats move by as much as the printed ones did. Wounds stay, but leave 1 Health."""
    state = state.copy()
    for piece in state.field.values():
        was, now = (Piece.printed(each[piece.name], 0, 0, 0, 0) for each in (old, new))
        for stat in ("attack", "max_health", "wounds", "defense", "time"):
            if shift := getattr(now, stat) - getattr(was, stat):
                setattr(piece, stat, max(0, getattr(piece, stat) + shift))
        if now.max_health < was.max_health:
            piece.max_health = max(1, piece.max_health)
            piece.wounds = min(piece.wounds, piece.max_health - 1)
    for player in state.players:
        player.hand = tuple(
            Held(held.name, new[held.name].time) if held.time == old[held.name].time else held
            for held in player.hand
        )
    return state
