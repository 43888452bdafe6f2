"""Resolving one move: the queue of triggered abilities, and what each effect does to the state."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple, NoReturn, assert_never

from msgspec import Struct
from msgspec.structs import replace

from cardd.core.game import EVERYONE, Chance, Event, Told, all_but, only
from cardd.core.games.pikcards.cards import language
from cardd.core.games.pikcards.cards.language import (
    MAX_NUMBER,
    PLAYERS,
    Ability,
    Count,
    CounterAttack,
    Effect,
    How,
    Lanes,
    On,
    Tag,
    Target,
    Trigger,
    fold,
)
from cardd.core.games.pikcards.cards.library import MAX_HAND, Card, Library
from cardd.core.games.pikcards.rules import events
from cardd.core.games.pikcards.rules.state import Held, Piece, State, Temporary
from cardd.core.games.pikcards.rules.stats_and_targets import (
    ANY_MINION,
    Board,
    Hit,
    Scope,
    clamp,
    sum_up_hit,
)

MAX_TRIGGERS = 200


class Occurrence(Struct, frozen=True):
    """Something that cards may answer. `seat` is `that_player`, if not the other card's."""

    on: On
    other: Piece | None = None
    seat: int | None = None
    how: How | None = None
    hit: Hit | None = None
    damage: int = 0
    chosen: Piece | None = None


class QueuedAbility(NamedTuple):
    """An ability that was set off. `number` is its index on its card."""

    number: int
    ability: Ability
    scope: Scope


class Triggers:
    """The abilities queued by one move. Those set off between two `join`s are simultaneous."""

    def __init__(self) -> None:
        self.queue: deque[QueuedAbility] = deque()
        self._together: list[QueuedAbility] = []
        self._count = 0

    def set_off(self, board: Board, listeners: Iterable[Piece], occurrence: Occurrence) -> None:
        if self._count > MAX_TRIGGERS:
            return
        for piece in listeners:
            card = board.cards[piece.name]
            if occurrence.on in card.triggers and not piece.paid:
                scope = _scope(board, piece, occurrence)
                self._together += [
                    QueuedAbility(number, ability, scope)
                    for number, ability in enumerate(card.abilities)
                    if _hears(board, ability.trigger, occurrence, scope)
                    and (scope.may_counter or not _only_counters(ability))
                    and board.all_hold(ability.conditions, scope)
                ]

    def join(self) -> bool:
        """Queues those set off together, oldest card first. True when the cap first drops one."""
        if not self._together:
            return False
        together, self._together = self._together, []
        together.sort(key=lambda waiting: waiting.scope.source.id)
        room = MAX_TRIGGERS - self._count
        self.queue += together[:room]
        self._count += len(together)
        return len(together) > room


def _scope(board: Board, piece: Piece, occurrence: Occurrence) -> Scope:
    scope, other, hit = board.scope(piece), occurrence.other, occurrence.hit
    scope.other, scope.chosen, scope.damage = other, occurrence.chosen, occurrence.damage
    scope.that_player = other.seat if other else occurrence.seat
    scope.may_counter = hit is not None and hit.cause == "attack" and hit.is_direct
    return scope


def _only_counters(ability: Ability) -> bool:
    return all(isinstance(effect, CounterAttack) for effect in ability.effects)


def _hears(board: Board, trigger: Trigger, occurrence: Occurrence, scope: Scope) -> bool:
    if (
        trigger.on != occurrence.on
        or trigger.how not in (None, occurrence.how)
        or (trigger.direct and not (occurrence.hit and occurrence.hit.is_direct))
        or (trigger.player != "any" and board.seat(trigger.player, scope) != scope.that_player)
    ):
        return False
    wanted, other = trigger.other, occurrence.other
    if trigger.on in ("card_enters", "card_leaves"):
        wanted = wanted or ANY_MINION
        stays_on_field = (
            occurrence.how == "moved" and not trigger.how and wanted.where == "anywhere"
        )
        if stays_on_field or other is scope.source or other is scope.subject:
            return False
    return wanted is None or (other is not None and board.matches(other, wanted, scope))


EXPLORER_HEALTH = 2


class GameOver(Exception):  # noqa: N818
    """The game has ended. It breaks off whatever was under way, since a player loses at once."""


class Resolver(Board):
    """One move in progress: the changes that rules and cards are made of, and their events.

    It changes the state that it is given. Triggers are only queued here: `resolve` runs them.
    """

    def __init__(self, state: State, library: Library, chance: Chance) -> None:
        super().__init__(state, library)
        self.chance = chance
        self.told: list[Told] = []
        self.triggers = Triggers()
        self.damaged: set[int] = set()

    def tell(self, event: Event, to: int = EVERYONE) -> None:
        """Records an event. One follows every change, which is why the auras go stale here."""
        self.told.append(Told(event, to))
        self.stale = True

    def set_off(self, occurrence: Occurrence, listeners: Iterable[Piece] | None = None) -> None:
        heard_by = self.state.field.values() if listeners is None else listeners
        self.triggers.set_off(self, heard_by, occurrence)

    def before_step(self, card: Piece, on: On | None) -> None:
        """Where the debugger may stop: before a card's ability on a trigger, or else its attack."""

    def queue_triggers(self) -> None:
        if self.triggers.join():
            self.tell(events.TriggersDropped(MAX_TRIGGERS))

    def settle(self) -> None:
        """What follows each effect: its triggers queue, the dead leave, and the game may end."""
        self.queue_triggers()
        while dead := [piece for piece in self.minions() if not self.health(piece)]:
            self.discard(dead, "died")
            self.queue_triggers()
        if not (self.state.players[0].health and self.state.players[1].health):
            self.end_game("health")

    def end_game(self, why: Literal["health", "last_round"]) -> NoReturn:
        state = self.state
        state.phase = "over"
        first, second = state.players
        self.tell(events.GameEnded(state.winner, why, (first.health, second.health)))
        raise GameOver

    # Hands and decks

    def draw(self, seat: int, count: int = 1) -> None:
        player = self.state.players[seat]
        while count and player.deck and len(player.hand) < MAX_HAND:
            self.take_from_deck(seat, 0)
            self.set_off(Occurrence("player_draws", seat=seat))
            self.queue_triggers()
            count -= 1
        if count and player.deck:
            self.tell(events.HandWasFull(seat, "draw"))
        elif count:
            self.land([Hit("empty_deck", None, seat, None, count)])

    def take_from_deck(self, seat: int, place: int) -> None:
        player = self.state.players[seat]
        name = player.deck[place]
        player.deck = player.deck[:place] + player.deck[place + 1 :]
        player.hand += (Held(name, self.cards[name].time),)
        self.tell(events.Drew(seat, name), only(seat))
        self.tell(events.Drew(seat, None), all_but(seat))

    def take_from_hand(self, seat: int, place: int) -> Held:
        player = self.state.players[seat]
        held = player.hand[place]
        player.hand = player.hand[:place] + player.hand[place + 1 :]
        return held

    def conjure(self, seat: int, card: Card, count: int = 1) -> None:
        player = self.state.players[seat]
        for _ in range(count):
            if len(player.hand) >= MAX_HAND:
                self.tell(events.HandWasFull(seat, "conjure"))
                return
            player.hand += (Held(card.name, card.time),)
            player.show(card.name)
            self.tell(events.Conjured(seat, card.name))
            self.set_off(Occurrence("player_conjures", seat=seat))
            self.queue_triggers()

    def put_in_deck(self, seat: int, names: Iterable[str], below: int = 0) -> None:
        player = self.state.players[seat]
        deck = list(player.deck)
        for name in names:
            deck.insert(self.chance.between(min(below, len(deck)), len(deck)), name)
        player.deck = tuple(deck)

    # Coming and going

    def new_piece(self, card: Card, seat: int, lane: int) -> Piece:
        state = self.state
        state.next_id += 1
        return Piece.printed(card, state.next_id - 1, seat, lane, state.round)

    def arrive(self, pieces: Sequence[Piece], chosen: Piece | None = None) -> None:
        """Makes these cards, now face up on the field, count as played."""
        for piece in pieces:
            self.state.players[piece.seat].show(piece.name)
            in_area = piece.kind != "item" and self.area(piece.lane)
            for minion in self.minions() if in_area else ():
                explores = minion is piece or (piece.kind == "area" and minion.lane == piece.lane)
                if explores and "explorer" in self.tags(minion):
                    self.heal(minion, EXPLORER_HEALTH, over=True)
        self.set_off(Occurrence("played", chosen=chosen), pieces)
        self.queue_triggers()
        for piece in pieces:
            self._enter_lane(piece, "played")
        self.queue_triggers()

    def _enter_lane(self, piece: Piece, how: How) -> None:
        self.set_off(Occurrence("enters_lane", how=how), self._with_items(piece))
        self.set_off(Occurrence("card_enters", piece, how=how))

    def _with_items(self, piece: Piece) -> list[Piece]:
        return [piece, *self.items(piece)]

    def summon(self, card: Card, seat: int, lane: int) -> None:
        piece = self.new_piece(card, seat, lane)
        self.state.field[piece.id] = piece
        self.tell(events.Summoned(piece.ref()))
        self.arrive([piece])

    def move(self, minion: Piece, lane: int) -> None:
        self.set_off(Occurrence("card_leaves", minion, how="moved"))
        moved = events.Moved(minion.ref(), lane)
        for piece in self._with_items(minion):
            piece.lane = lane
        self.tell(moved)
        self._enter_lane(minion, "moved")

    def discard(self, pieces: Sequence[Piece], why: events.Loss) -> None:
        """Discards these cards together, and with them their Items."""
        self._leave([(piece, why) for piece in pieces], [])

    def return_to_hands(
        self, returns: Sequence[tuple[Piece, int]], paid: int | None = None
    ) -> None:
        """Each card goes to that seat's hand, or is discarded if the hand is full."""
        returned: list[tuple[Piece, events.Returned]] = []
        lost: list[tuple[Piece, events.Loss]] = []
        pikmin: list[Piece] = []
        for piece, seat in returns:
            player, time = self.state.players[seat], self.cards[piece.name].time
            if len(player.hand) >= MAX_HAND:
                lost.append((piece, "hand_full"))
                continue
            if "pikmin" in self.tags(piece):
                pikmin.append(piece)
                time = piece.time
            player.hand += (Held(piece.name, time),)
            player.show(piece.name)
            returned.append((piece, events.Returned(piece.ref(), seat, paid)))
        self._leave(lost, returned)
        self.queue_triggers()
        for piece in pikmin:
            onions = [self.cards[m.name].onion for m in self.minions() if m.seat == piece.seat]
            if any(onion and fold(onion) == fold(piece.name) for onion in onions):
                self.conjure(piece.seat, self.cards[piece.name])

    def _leave(
        self,
        lost: list[tuple[Piece, events.Loss]],
        returned: list[tuple[Piece, events.Returned]],
    ) -> None:
        field = self.state.field
        named = {piece.id for piece, _ in (*lost, *returned)}
        items = [item for item in field.values() if item.carrier in named and item.id not in named]
        lost = lost + [(item, "carrier_left") for item in items]
        leaving = [piece for piece, _ in (*lost, *returned)]
        # Abilities that are still to come read a card as it was when it left.
        last = [
            (self.attack(p), self.max_health(p), self.defense(p), self.tags(p)) for p in leaving
        ]
        for piece, (attack, max_health, defense, tags) in zip(leaving, last, strict=True):
            piece.attack, piece.max_health, piece.defense = attack, max_health, defense
            piece.given, piece.taken = tuple(tags), tuple(self.cards[piece.name].tags - tags)
            del field[piece.id]
        for _, event in returned:
            self.tell(event)
        for piece, why in lost:
            self.state.players[piece.seat].discard(piece.name)
            self.tell(events.Discarded(piece.ref(), why))
        for piece, _ in returned:
            carried = [item for item in items if item.carrier == piece.id]
            self.set_off(Occurrence("returned"), [piece, *carried])
            self.set_off(Occurrence("card_leaves", piece, how="returned"))
        for piece, _ in lost:
            self.set_off(Occurrence("discarded"), [piece])
            self.set_off(Occurrence("card_leaves", piece, how="discarded"))

    # Health

    def heal(self, minion: Piece, amount: int, over: bool = False) -> None:
        before = self.health(minion)
        if over:
            room = MAX_NUMBER - minion.max_health
            minion.max_health += min(amount, room)
            amount = max(0, amount - room)
        minion.wounds = max(0, minion.wounds - amount)
        self.stale = True
        if (after := self.health(minion)) != before:
            self.tell(events.Healed(minion.seat, minion.ref(), before, after, over))

    def heal_player(self, seat: int, amount: int, over: bool) -> None:
        player = self.state.players[seat]
        before = player.health
        if over:
            player.max_health = clamp(player.max_health + amount)
        player.health = min(player.max_health, before + amount)
        if player.health != before:
            self.tell(events.Healed(seat, None, before, player.health, over))

    def land(self, hits: Sequence[Hit]) -> None:
        """Deals hits at the same moment: each is worked out before any does harm."""
        sums = [sum_up_hit(self, hit) for hit in hits]
        for number, (hit, damage) in enumerate(zip(hits, sums, strict=True)):
            target, player, amount = hit.target, self.state.players[hit.seat], damage.total
            before = self.health(target) if target else player.health
            after = max(int(self.state.simulating and target is None), before - amount)
            if target is None:
                player.health = after
            elif amount:
                target.wounds = clamp(target.wounds + amount)
                self.damaged.add(target.id)
            source, hurt = (piece.ref() if piece else None for piece in (hit.source, target))
            outcome = amount, before, after, tuple(damage.parts), number > 0
            self.tell(events.Damaged(hit.cause, source, hit.seat, hurt, *outcome))
        for hit, damage in zip(hits, sums, strict=True):
            weak = any(part.why in ("weakness", "lethal") for part in damage.parts)
            self._answer(hit, damage.total, weak)

    def _answer(self, hit: Hit, damage: int, weak: bool) -> None:
        source, target = hit.source, hit.target
        if source is None:
            return
        if damage and source.id in self.state.field:
            dealt = Occurrence("deals_damage", target, hit.seat, hit=hit, damage=damage)
            self.set_off(dealt, self._with_items(source))
        if target is None:
            return
        hurt = self._with_items(target)
        if damage:
            self.set_off(Occurrence("takes_damage", source, hit=hit, damage=damage), hurt)
        if weak:
            self.set_off(Occurrence("weakness_hit", source, hit=hit, damage=damage), hurt)
        if hit.cause == "attack":
            field = self.state.field
            beside = [
                piece
                for piece in field.values()
                if abs(piece.lane - target.lane) == 1
                and field.get(piece.carrier or 0, piece).seat == target.seat
            ]
            self.set_off(Occurrence("neighbor_attacked", source, hit=hit, damage=damage), beside)


_ForPlayer = language.Draw | language.Conjure | language.Summon | language.ShuffleIn | language.Gain


def resolve(resolver: Resolver) -> None:
    """Settles what has just been done, and runs the queue until it is empty."""
    resolver.settle()
    queue = resolver.triggers.queue
    while queue:
        number, ability, scope = queue.popleft()
        resolver.before_step(scope.source, ability.trigger.on)
        resolver.tell(events.Triggered(scope.source.ref(), number, ability.trigger.on))
        for effect in ability.effects:
            _perform(resolver, effect, scope)
            resolver.settle()


def _perform(resolver: Resolver, effect: Effect, scope: Scope) -> None:
    if isinstance(effect, _ForPlayer):
        if (seat := resolver.seat(effect.player, scope)) is not None:
            _for_player(resolver, effect, scope, seat)
        return
    if isinstance(effect, language.CounterAttack):
        _counter_attack(resolver, _amount(resolver, effect.amount, scope), scope)
        return
    pieces, seats = _targets(resolver, effect.target, scope)
    minions = [piece for piece in pieces if piece.kind == "minion"]
    match effect:
        case language.Damage():
            if power := _amount(resolver, effect.amount, scope):
                hit = partial(Hit, "effect", scope.source, power=power, tags=frozenset(effect.tags))
                resolver.land(
                    [hit(m.seat, m) for m in minions] + [hit(seat, None) for seat in seats]
                )
        case language.Heal() | language.OverHeal():
            amount = _amount(resolver, effect.amount, scope)
            over = isinstance(effect, language.OverHeal)
            for minion in minions:
                resolver.heal(minion, amount, over)
            for seat in seats:
                resolver.heal_player(seat, amount, over)
        case language.Discard():
            resolver.discard(pieces, "effect")
            for seat in seats:
                _discard_from_hand(resolver, seat, _amount(resolver, effect.amount, scope))
        case language.ReturnToHand():
            hands = [(piece, _receiver(resolver, effect.to, piece, scope)) for piece in pieces]
            resolver.return_to_hands([(piece, to) for piece, to in hands if to is not None])
        case language.Move():
            for minion in minions:
                for lane in _free_lanes(resolver, effect.to, minion.seat, minion.lane, scope)[:1]:
                    resolver.move(minion, lane)
        case language.ChangeStats():
            shifts = [
                resolver.number(n, scope) for n in (effect.attack, effect.health, effect.defense)
            ]
            for minion in minions:
                _change_stats(resolver, minion, scope.source, shifts, bool(effect.until))
        case language.Give() | language.Take():
            for minion in minions:
                _change_tags(resolver, minion, effect)
        case _:
            assert_never(effect)


def _for_player(resolver: Resolver, effect: _ForPlayer, scope: Scope, seat: int) -> None:
    state, library = resolver.state, resolver.library
    player = state.players[seat]
    if isinstance(effect, language.Gain):
        energy = clamp(player.energy + resolver.number(effect.energy, scope)) - player.energy
        time = clamp(state.time + resolver.number(effect.time, scope)) - state.time
        player.energy += energy
        state.time += time
        if energy or time:
            resolver.tell(events.Gained(seat, energy, time))
        return
    amount = _amount(resolver, effect.amount, scope)
    match effect:
        case language.Draw():
            resolver.draw(seat, amount)
        case language.Conjure():
            copied = (
                resolver.select(effect.copy_of, scope, resolver.chance) if effect.copy_of else []
            )
            for name in [effect.card] if effect.card else [piece.name for piece in copied]:
                resolver.conjure(seat, library[name], amount)
        case language.Summon():
            card = library[effect.card]
            for lane in _free_lanes(resolver, effect.lanes, seat, scope.source.lane, scope)[
                :amount
            ]:
                resolver.summon(card, seat, lane)
        case language.ShuffleIn():
            name = library[effect.card].name
            if (count := min(amount, MAX_NUMBER - len(player.deck))) > 0:
                resolver.put_in_deck(seat, [name] * count)
                player.show(name)
                resolver.tell(events.ShuffledIn(seat, name, count))


def _amount(resolver: Resolver, amount: int | Count, scope: Scope) -> int:
    return max(0, resolver.number(amount, scope))


def _targets(resolver: Resolver, target: Target, scope: Scope) -> tuple[list[Piece], list[int]]:
    """The cards that are still on the field, or else the player."""
    if target.who in PLAYERS:
        seat = resolver.seat(target.who, scope)
        return [], [] if seat is None else [seat]
    return [
        p for p in resolver.select(target, scope, resolver.chance) if p.id in resolver.state.field
    ], []


def _receiver(resolver: Resolver, to: str, piece: Piece, scope: Scope) -> int | None:
    if to in ("owner", "other_player"):
        return piece.seat if to == "owner" else 1 - piece.seat
    return resolver.seat(to, scope)


def _free_lanes(resolver: Resolver, lanes: Lanes, seat: int, here: int, scope: Scope) -> list[int]:
    every = range(resolver.state.lanes)
    wanted = {
        "this_lane": [scope.source.lane],
        "that_lane": [scope.other.lane] if scope.other else [],
        "left": [here - 1],
        "right": [here + 1],
        "next_lanes": [here - 1, here + 1],
    }.get(lanes, every)
    free = [lane for lane in wanted if lane in every and not resolver.occupant(seat, lane)]
    if lanes == "random":
        resolver.chance.shuffle(free)
    return free


def _counter_attack(resolver: Resolver, power: int, scope: Scope) -> None:
    source, attacker = scope.subject, scope.other
    may_strike = scope.may_counter and power and not source.buried
    if may_strike and attacker and attacker.id in resolver.state.field:
        tags = resolver.tags(source)
        resolver.land([Hit("counter_attack", source, attacker.seat, attacker, power, tags)])


def _discard_from_hand(resolver: Resolver, seat: int, count: int) -> None:
    player = resolver.state.players[seat]
    for _ in range(min(count, len(player.hand))):
        name = resolver.take_from_hand(seat, resolver.chance.below(len(player.hand))).name
        player.discard(name)
        resolver.tell(events.DiscardedFromHand(seat, name))


def _change_stats(
    resolver: Resolver, minion: Piece, source: Piece, shifts: Sequence[int], temporary: bool
) -> None:
    attack, health, defense = shifts
    if attack > 0 and not resolver.may_raise_attack(minion, source):
        attack = 0
    before = minion.attack, minion.max_health, minion.defense
    _shift_stats(resolver, minion, attack, health, defense)
    if temporary:
        so_far = _temporary(minion)
        minion.temporary = replace(
            so_far,
            attack=so_far.attack + minion.attack - before[0],
            max_health=so_far.max_health + minion.max_health - before[1],
            defense=so_far.defense + minion.defense - before[2],
        )


def _temporary(minion: Piece) -> Temporary:
    return minion.temporary or Temporary(0, 0, 0, minion.given, minion.taken)


def _shift_stats(resolver: Resolver, minion: Piece, attack: int, health: int, defense: int) -> None:
    stats = resolver.attack, resolver.health, resolver.defense
    before = [stat(minion) for stat in stats]
    minion.attack = _shifted(minion.attack, attack, resolver.attack(minion))
    minion.max_health = _shifted(minion.max_health, health, resolver.max_health(minion))
    minion.defense = _shifted(minion.defense, defense, resolver.defense(minion))
    resolver.stale = True
    after = [stat(minion) for stat in stats]
    if after != before:
        resolver.tell(events.StatsChanged(minion.ref(), *zip(before, after, strict=True)))


def _shifted(base: int, shift: int, present: int) -> int:
    """A loss also takes what auras add, so the base goes below 0 by up to that much."""
    return max(min(0, base - present), min(base + shift, MAX_NUMBER))


_GivenAndTaken = tuple[tuple[Tag, ...], tuple[Tag, ...]]


def _change_tags(resolver: Resolver, minion: Piece, effect: language.Give | language.Take) -> None:
    if effect.until:
        minion.temporary = _temporary(minion)
    elif minion.temporary:
        given, taken = _changed_tags(minion.temporary, effect)
        minion.temporary = replace(minion.temporary, given=given, taken=taken)
    _set_tags(resolver, minion, _changed_tags(minion, effect))


def _changed_tags(of: Piece | Temporary, effect: language.Give | language.Take) -> _GivenAndTaken:
    named = set(effect.tags)
    given, taken = set(of.given) - named, set(of.taken) - named
    (given if isinstance(effect, language.Give) else taken).update(named)
    return tuple(sorted(given)), tuple(sorted(taken))


def _set_tags(resolver: Resolver, minion: Piece, tags: _GivenAndTaken) -> None:
    before = resolver.tags(minion)
    minion.given, minion.taken = tags
    resolver.stale = True
    after = resolver.tags(minion)
    if "wall" in after - before:
        minion.since = resolver.state.round
    if after != before:
        gained, lost = tuple(sorted(after - before)), tuple(sorted(before - after))
        resolver.tell(events.TraitsChanged(minion.ref(), gained, lost))


def wear_off(resolver: Resolver) -> None:
    """Ends what lasted until the end of the round. What that sets off lasts through the next."""
    if minions := [(one, one.temporary) for one in resolver.minions() if one.temporary]:
        for minion, gained in minions:
            minion.temporary = None
            resolver.tell(events.WoreOff(minion.ref()))
            _shift_stats(resolver, minion, -gained.attack, -gained.max_health, -gained.defense)
            _set_tags(resolver, minion, (gained.given, gained.taken))
        resolve(resolver)
