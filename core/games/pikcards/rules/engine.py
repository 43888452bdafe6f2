"""The course of a game: its start, a move, the round, and the night's fight."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from cardd.core.chance import derive_key
from cardd.core.game import Bot, Chance, RefusalError, Sight, Step, all_but, only
from cardd.core.games.pikcards.cards.language import On
from cardd.core.games.pikcards.cards.library import (
    LAST_ROUND,
    MAX_HAND,
    Arrangement,
    Library,
    Opening,
    SeatOpening,
)
from cardd.core.games.pikcards.rules import events
from cardd.core.games.pikcards.rules.actions import (
    Bury,
    EndTurn,
    PikcardsAction,
    Play,
    Return,
    Swap,
    legal,
    why_not,
)
from cardd.core.games.pikcards.rules.effects import (
    GameOver,
    Occurrence,
    Resolver,
    resolve,
    wear_off,
)
from cardd.core.games.pikcards.rules.state import NO_LANE, Held, Piece, Player, State
from cardd.core.games.pikcards.rules.stats_and_targets import (
    HURT_BY_PASSIVES,
    REACH_THE_BURIED,
    Hit,
    clamp,
    energy_cost,
    return_cost,
    time_cost,
)
from cardd.core.games.pikcards.rules.view import View, view_of

MAX_ACTIONS = 100
_FIRST_DRAW = 4
_SWAPPED_BELOW = 10
_NOT_ARRANGED = None, Arrangement(), Arrangement()


def start(
    opening: Opening, library: Library, chance: Chance, bot: Bot[View, PikcardsAction]
) -> Step[State]:
    """The first state. `bot` plays both seats through any rounds that are simulated."""
    state = State(opening.lanes, (Player(), Player()), scenario=opening.scenario)
    resolver = Resolver(state, library, chance)
    resolver.tell(events.GameStarted(opening.lanes, opening.round, opening.scenario))
    for seat, cards in enumerate(opening.seats):
        _deal(resolver, seat, cards)
    if not opening.scenario:
        return state, resolver.told
    state.simulating = opening.simulate
    with suppress(GameOver):
        first = chance.below(2) if opening.first is None else opening.first
        start_round(resolver, 1 if opening.simulate else opening.round, first)
    told = resolver.told
    bot_chance = Chance(derive_key(*(chance.below(1 << 32) for _ in range(4))))
    while state.round < opening.round and (mover := state.to_move) is not None:
        sight = Sight(mover, view_of(state, mover, library), legal(state, mover, library), (), ())
        state, more = apply(state, mover, bot(sight, bot_chance), library, chance)
        told += more
    state.simulating = False
    resolver = Resolver(state, library, chance)
    if state.phase != "over" and (opening.time, *opening.arrangements) != _NOT_ARRANGED:
        with suppress(GameOver):
            _arrange(resolver, opening)
    return state, [*told, *resolver.told]


def _arrange(resolver: Resolver, opening: Opening) -> None:
    state, first_id = resolver.state, resolver.state.next_id
    state.time = state.time if opening.time is None else opening.time
    for seat, (player, given) in enumerate(zip(state.players, opening.arrangements, strict=True)):
        player.energy = player.energy if given.energy is None else given.energy
        player.health = given.health or player.health
        player.max_health = max(player.max_health, player.health)
        for area in given.areas:
            _place(resolver, area.card, seat, area.lane - 1)
        for placed in given.minions:
            minion = _place(resolver, placed.card, seat, placed.lane - 1)
            minion.attack = minion.attack if placed.attack is None else placed.attack
            minion.buried = placed.buried
            if placed.health:
                minion.max_health = max(minion.max_health, placed.health)
                minion.wounds = minion.max_health - placed.health
            for item in placed.items:
                _place(resolver, item, seat, minion.lane).carrier = minion.id
    new = tuple(piece.ref() for piece in state.field.values() if piece.id >= first_id)
    resolver.tell(events.Arranged(new))
    resolve(resolver)


def _place(resolver: Resolver, name: str, seat: int, lane: int) -> Piece:
    """Puts a card on the field, in place of what simulated rounds have left there."""
    card, field = resolver.library[name], resolver.state.field
    old = {"minion": resolver.occupant(seat, lane), "area": resolver.area(lane)}.get(card.kind)
    for piece in (old, *resolver.items(old)) if old else ():
        del field[piece.id]
    piece = resolver.new_piece(card, seat, lane)
    field[piece.id] = piece
    resolver.state.players[seat].show(card.name)
    return piece


def _deal(resolver: Resolver, seat: int, cards: SeatOpening) -> None:
    library, player = resolver.library, resolver.state.players[seat]
    deck = [library[name].name for name in cards.deck]
    if cards.shuffle:
        resolver.chance.shuffle(deck)
    player.deck, player.ready = tuple(deck), resolver.state.scenario
    player.deck_name = cards.deck_name
    player.hand = tuple(Held(library[name].name, library[name].time) for name in cards.hand)
    size = _FIRST_DRAW if cards.draw_to is None else min(cards.draw_to, MAX_HAND)
    while player.deck and len(player.hand) < size:
        resolver.take_from_deck(seat, 0)
    if player.ready and cards.draw_to is None and len(player.hand) == _FIRST_DRAW:
        _take_the_fifth(resolver, seat)


def _take_the_fifth(resolver: Resolver, seat: int) -> None:
    if deck := resolver.state.players[seat].deck:
        marked = (place for place, name in enumerate(deck) if resolver.cards[name].fifth)
        resolver.take_from_deck(seat, next(marked, 0))


def apply(
    state: State, seat: int, action: PikcardsAction, library: Library, chance: Chance
) -> Step[State]:
    """The next state and its events, or a `RefusalError`. The given state stays as it is."""
    resolver = Resolver(state.copy(), library, chance)
    if refusal := why_not(resolver, seat, action):
        raise RefusalError(refusal)
    with suppress(GameOver):
        _act(resolver, seat, action)
    return resolver.state, resolver.told


def _act(resolver: Resolver, seat: int, action: PikcardsAction) -> None:
    state = resolver.state
    if isinstance(action, Swap):
        _swap(resolver, seat, sorted(action.cards))
        return
    if isinstance(action, EndTurn):
        end_turn(resolver, seat, forced=False)
        return
    state.actions += 1
    if isinstance(action, Play):
        _play(resolver, seat, action)
    elif isinstance(action, Bury | Return):
        minion = resolver.minion(seat, action.lane)
        assert minion
        if isinstance(action, Bury):
            minion.buried = True
            resolver.tell(events.Buried(minion.ref()))
        else:
            minion.time = return_cost(minion)
            state.time -= minion.time
            resolver.return_to_hands([(minion, seat)], paid=minion.time)
    resolve(resolver)
    if state.actions >= MAX_ACTIONS:
        end_turn(resolver, seat, forced=True)


def _swap(resolver: Resolver, seat: int, places: list[int]) -> None:
    player = resolver.state.players[seat]
    gave = tuple(player.hand[place].name for place in places)
    got, player.deck = player.deck[: len(places)], player.deck[len(places) :]
    new = {
        place: Held(name, resolver.cards[name].time)
        for place, name in zip(places, got, strict=True)
    }
    player.hand = tuple(new.get(place, held) for place, held in enumerate(player.hand))
    resolver.put_in_deck(seat, gave, below=_SWAPPED_BELOW)
    player.ready = True
    resolver.tell(events.Swapped(seat, gave, got), only(seat))
    resolver.tell(events.Ready(seat))
    if resolver.state.players[1 - seat].ready:
        _take_the_fifth(resolver, 0)
        _take_the_fifth(resolver, 1)
        start_round(resolver, 1, resolver.chance.below(2))


def _play(resolver: Resolver, seat: int, play: Play) -> None:
    state, player = resolver.state, resolver.state.players[seat]
    held = player.hand[play.card]
    card = resolver.cards[held.name]
    energy, time = energy_cost(resolver, card, play.lane), time_cost(resolver, seat, held)
    change = clamp(state.time + (time if state.phase == "morning" else -time)) - state.time
    resolver.take_from_hand(seat, play.card)
    player.energy -= energy
    state.time += change

    chosen = None if play.target is None else state.field[play.target]
    lane = play.lane if play.lane is not None else chosen.lane if chosen else NO_LANE
    piece = resolver.new_piece(card, seat, lane)
    piece.time = held.time
    if card.mystery:
        piece.paid = energy, time
        state.field[piece.id] = piece
        for name, audience in ((card.name, only(seat)), (None, all_but(seat))):
            resolver.tell(
                events.PlayedFaceDown(seat, piece.id, lane, energy, change, name), audience
            )
        return
    resolver.tell(events.Played(piece.ref(), energy, change, chosen.ref() if chosen else None))
    if card.kind == "exploration":
        player.discard(card.name)
        resolver.set_off(Occurrence("played", chosen=chosen), [piece])
        return
    if card.kind == "item":
        piece.carrier = play.target
    elif card.kind == "area" and (old := resolver.area(lane)):
        resolver.discard([old], "replaced")
        resolver.queue_triggers()
    state.field[piece.id] = piece
    resolver.stale = True
    resolver.arrive([piece], chosen)


WALL_ROUNDS = 3


def start_round(resolver: Resolver, number: int, morning: int) -> None:
    state = resolver.state
    state.phase, state.round, state.morning, state.time = "start_of_round", number, morning, number
    for player in state.players:
        player.energy = number
    resolver.tell(events.RoundStarted(number, morning))
    old = [minion for minion in resolver.minions() if number >= minion.since + WALL_ROUNDS]
    if walls := [minion for minion in old if "wall" in resolver.tags(minion)]:
        resolver.discard(walls, "wall")
        resolver.settle()
    for minion in resolver.minions():
        if minion.buried:
            minion.buried, minion.surfaced = False, True
            resolver.tell(events.Surfaced(minion.ref()))
    if number > 1:
        # Nothing settles in between, so two empty decks can end the game in a draw.
        resolver.draw(morning)
        resolver.draw(1 - morning)
    _then_the_triggers(resolver, "start_of_round")
    _start_turn(resolver, morning, "morning")


def end_turn(resolver: Resolver, seat: int, forced: bool) -> None:
    resolver.tell(events.TurnEnded(seat, forced))
    if resolver.state.phase == "morning":
        _start_turn(resolver, 1 - seat, "afternoon")
    else:
        _pass_the_night(resolver)
        _end_round(resolver)


def _start_turn(resolver: Resolver, seat: int, part: Literal["morning", "afternoon"]) -> None:
    resolver.state.phase, resolver.state.actions = part, 0
    resolver.tell(events.TurnStarted(seat, part))
    resolve(resolver)  # An aura that kept a minion alive may have ended with the part of the day.


def _pass_the_night(resolver: Resolver) -> None:
    state = resolver.state
    state.phase = "start_of_night"
    resolver.damaged.clear()
    resolver.tell(events.NightFell(state.round))
    hidden = [piece for piece in state.field.values() if piece.paid]
    for piece in hidden:
        piece.paid = None
        resolver.tell(events.Revealed(piece.ref()))
    resolver.arrive(hidden)
    _then_the_triggers(resolver, "start_of_night")

    state.phase = "night"
    fight(resolver)

    state.phase = "end_of_night"
    resolver.tell(events.NightEnded(state.round))
    decay(resolver)
    _then_the_triggers(resolver, "end_of_night")


def _end_round(resolver: Resolver) -> None:
    state = resolver.state
    state.phase = "end_of_round"
    resolver.tell(events.RoundEnded(state.round))
    resolver.settle()
    for minion in resolver.minions():
        minion.surfaced = False
        if minion.buried:
            resolver.heal(minion, 1)
    _then_the_triggers(resolver, "end_of_round")
    wear_off(resolver)
    if state.round >= LAST_ROUND:
        resolver.end_game("last_round")
    start_round(resolver, state.round + 1, 1 - state.morning)


def _then_the_triggers(resolver: Resolver, on: On) -> None:
    resolver.settle()
    resolver.set_off(Occurrence(on))
    resolve(resolver)


def fight(resolver: Resolver) -> None:
    # By id, and fixed when a minion first fights, so that no move or new trait adds an attack.
    attacks_left: dict[int, int] = {}
    for lane in range(resolver.state.lanes):
        fighters = [minion for minion in resolver.minions() if minion.lane == lane]
        for minion in fighters:
            attacks_left.setdefault(minion.id, 2 if "multi_attack" in resolver.tags(minion) else 1)
        first = [minion for minion in fighters if "first_strike" in resolver.tags(minion)]
        for group in (first, [minion for minion in fighters if minion not in first]):
            while ready := [m for m in group if attacks_left[m.id] and _is_in(resolver, m, lane)]:
                for minion in ready:
                    attacks_left[minion.id] -= 1
                _strike(resolver, ready)


def _is_in(resolver: Resolver, minion: Piece, lane: int) -> bool:
    return minion.lane == lane and minion.id in resolver.state.field


def _strike(resolver: Resolver, attackers: Sequence[Piece]) -> None:
    if hits := [hit for minion in attackers if (hit := _attack(resolver, minion))]:
        resolver.before_step(hits[0].source or attackers[0], None)
        resolver.land(hits)
        resolve(resolver)


def _attack(resolver: Resolver, minion: Piece) -> Hit | None:
    if minion.buried:
        return None
    tags, power = resolver.tags(minion), resolver.attack(minion)
    target = resolver.minion(1 - minion.seat, minion.lane)
    if target and target.buried and tags.isdisjoint(REACH_THE_BURIED):
        target = None
    if power or ("passive" in tags and target and resolver.tags(target) & HURT_BY_PASSIVES):
        return Hit("attack", minion, 1 - minion.seat, target, power, tags)
    return None


def decay(resolver: Resolver) -> None:
    idle = [m for m in resolver.minions() if not m.buried and m.id not in resolver.damaged]
    lanes = [minion.lane for minion in idle]
    stuck = sorted((m for m in idle if lanes.count(m.lane) == 2), key=lambda minion: minion.lane)
    resolver.land([Hit("decay", None, minion.seat, minion, 1) for minion in stuck])
