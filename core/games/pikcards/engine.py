"""Starting a game, and making a move."""

from contextlib import suppress

from cardd.core.chance import derive_key
from cardd.core.game import Bot, Chance, RefusalError, Sight, Step, all_but, only
from cardd.core.games.pikcards import day, events
from cardd.core.games.pikcards.actions import Bury, EndTurn, PikcardsAction, Play, Swap
from cardd.core.games.pikcards.board import clamp
from cardd.core.games.pikcards.cards import MAX_HAND, Library, Opening, SeatOpening
from cardd.core.games.pikcards.costs import energy_cost, return_cost, time_cost
from cardd.core.games.pikcards.effects import resolve
from cardd.core.games.pikcards.knowledge import view_of
from cardd.core.games.pikcards.legality import legal, why_not
from cardd.core.games.pikcards.state import NO_LANE, Held, Player, State
from cardd.core.games.pikcards.table import GameOver, Table
from cardd.core.games.pikcards.triggers import Happening
from cardd.core.games.pikcards.view import View

MAX_ACTIONS = 100
_FIRST_DRAW = 4
_SWAPPED_BELOW = 10


def start(
    opening: Opening, library: Library, chance: Chance, bot: Bot[View, PikcardsAction]
) -> Step[State]:
    """`bot` plays both seats through any rounds that are simulated."""
    state = State(opening.lanes, (Player(), Player()), scenario=opening.scenario)
    table = Table(state, library, chance)
    table.tell(events.GameStarted(opening.lanes, opening.round, opening.scenario))
    for seat, cards in enumerate(opening.seats):
        _deal(table, seat, cards)
    if not opening.scenario:
        return state, table.told
    state.simulating = opening.simulate
    with suppress(GameOver):
        first = chance.below(2) if opening.first is None else opening.first
        day.start_round(table, 1 if opening.simulate else opening.round, first)
    told = table.told
    bot_chance = Chance(derive_key(*(chance.below(1 << 32) for _ in range(4))))
    while state.round < opening.round and (mover := state.to_move) is not None:
        sight = Sight(mover, view_of(state, mover, library), legal(state, mover, library), (), ())
        state, more = apply(state, mover, bot(sight, bot_chance), library, chance)
        told += more
    state.simulating = False
    return state, told


def _deal(table: Table, seat: int, cards: SeatOpening) -> None:
    library, player = table.library, table.state.players[seat]
    deck = [library[name].name for name in cards.deck]
    if cards.shuffle:
        table.chance.shuffle(deck)
    player.deck, player.ready = tuple(deck), table.state.scenario
    player.hand = tuple(Held(library[name].name, library[name].time) for name in cards.hand)
    size = _FIRST_DRAW if cards.draw_to is None else min(cards.draw_to, MAX_HAND)
    while player.deck and len(player.hand) < size:
        table.take_from_deck(seat, 0)
    if player.ready and cards.draw_to is None and len(player.hand) == _FIRST_DRAW:
        _take_the_fifth(table, seat)


def _take_the_fifth(table: Table, seat: int) -> None:
    if deck := table.state.players[seat].deck:
        marked = (place for place, name in enumerate(deck) if table.cards[name].fifth)
        table.take_from_deck(seat, next(marked, 0))


def apply(
    state: State, seat: int, action: PikcardsAction, library: Library, chance: Chance
) -> Step[State]:
    """The next state and its events, or a `RefusalError`. The given state stays as it is."""
    table = Table(state.copy(), library, chance)
    if refusal := why_not(table, seat, action):
        raise RefusalError(refusal)
    with suppress(GameOver):
        _act(table, seat, action)
    return table.state, table.told


def _act(table: Table, seat: int, action: PikcardsAction) -> None:
    state = table.state
    if isinstance(action, Swap):
        _swap(table, seat, sorted(action.cards))
        return
    if isinstance(action, EndTurn):
        day.end_turn(table, seat, forced=False)
        return
    state.actions += 1
    if isinstance(action, Play):
        _play(table, seat, action)
    else:
        minion = table.minion(seat, action.lane)
        assert minion
        if isinstance(action, Bury):
            minion.buried = True
            table.tell(events.Buried(minion.ref()))
        else:
            minion.time = return_cost(minion)
            state.time -= minion.time
            table.return_to_hands([(minion, seat)], paid=minion.time)
    resolve(table)
    if state.actions >= MAX_ACTIONS:
        day.end_turn(table, seat, forced=True)


def _swap(table: Table, seat: int, places: list[int]) -> None:
    player = table.state.players[seat]
    gave = tuple(player.hand[place].name for place in places)
    got, player.deck = player.deck[: len(places)], player.deck[len(places) :]
    new = {
        place: Held(name, table.cards[name].time) for place, name in zip(places, got, strict=True)
    }
    player.hand = tuple(new.get(place, held) for place, held in enumerate(player.hand))
    table.put_in_deck(seat, gave, below=_SWAPPED_BELOW)
    player.ready = True
    table.tell(events.Swapped(seat, gave, got), only(seat))
    table.tell(events.Ready(seat))
    if table.state.players[1 - seat].ready:
        _take_the_fifth(table, 0)
        _take_the_fifth(table, 1)
        day.start_round(table, 1, table.chance.below(2))


def _play(table: Table, seat: int, play: Play) -> None:
    state, player = table.state, table.state.players[seat]
    held = player.hand[play.card]
    card = table.cards[held.name]
    energy, time = energy_cost(table, card, play.lane), time_cost(table, seat, held)
    change = clamp(state.time + (time if state.phase == "morning" else -time)) - state.time
    table.take_from_hand(seat, play.card)
    player.energy -= energy
    state.time += change

    chosen = None if play.target is None else state.field[play.target]
    lane = play.lane if play.lane is not None else chosen.lane if chosen else NO_LANE
    piece = table.new_piece(card, seat, lane)
    piece.time = held.time
    if card.mystery:
        piece.paid = energy, time
        state.field[piece.id] = piece
        for name, audience in ((card.name, only(seat)), (None, all_but(seat))):
            table.tell(events.PlayedFaceDown(seat, piece.id, lane, energy, change, name), audience)
        return
    table.tell(events.Played(piece.ref(), energy, change, chosen.ref() if chosen else None))
    if card.kind == "exploration":
        player.discard(card.name)
        table.set_off(Happening("played", chosen=chosen), [piece])
        return
    if card.kind == "item":
        piece.carrier = play.target
    elif card.kind == "area" and (old := table.area(lane)):
        table.discard([old], "replaced")
        table.queue_triggers()
    state.field[piece.id] = piece
    table.stale = True
    table.arrive([piece], chosen)
