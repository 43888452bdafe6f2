"""Reading the field: stats under the auras, targets, conditions, costs, and the sum of a hit."""

from collections.abc import Iterator

from msgspec import Struct

from cardd.core.chance import Chance
from cardd.core.games.pikcards.cards.language import (
    MAX_NUMBER,
    PLAYERS,
    Aura,
    Compare,
    Condition,
    Conditions,
    Count,
    During,
    Exists,
    Filter,
    Modifier,
    Tag,
    Target,
    fold,
)
from cardd.core.games.pikcards.cards.library import Card, Library
from cardd.core.games.pikcards.rules.events import Cause, Part, Reason
from cardd.core.games.pikcards.rules.state import Held, Piece, State

ANY_MINION = Filter()
_NO_BONUS = (0, 0, 0)


def clamp(number: int) -> int:
    return 0 if number < 0 else number if number < MAX_NUMBER else MAX_NUMBER


class Scope(Struct):
    """What the words of an ability on the card `source` stand for. `subject` is its `self`."""

    source: Piece
    subject: Piece
    opposing: Piece | None
    other: Piece | None = None
    chosen: Piece | None = None
    that_player: int | None = None
    damage: int = 0
    may_counter: bool = False


class Board:
    """A state, read with its cards. Auras are worked out on first use, and again once `stale`."""

    def __init__(self, state: State, library: Library) -> None:
        self.state, self.library, self.cards = state, library, library.cards
        self.stale = True
        self._tags: dict[int, frozenset[Tag]] = {}
        self._bonus: dict[int, tuple[int, int, int]] = {}

    # Places

    def occupant(self, seat: int, lane: int) -> Piece | None:
        """The minion in a place, even if it is face down."""
        for piece in self.state.field.values():
            if piece.lane == lane and piece.seat == seat and piece.kind == "minion":
                return piece
        return None

    def minion(self, seat: int, lane: int) -> Piece | None:
        piece = self.occupant(seat, lane)
        return None if piece is None or piece.paid else piece

    def minions(self) -> list[Piece]:
        return [p for p in self.state.field.values() if p.kind == "minion" and not p.paid]

    def area(self, lane: int) -> Piece | None:
        for piece in self.state.field.values():
            if piece.lane == lane and piece.kind == "area":
                return piece
        return None

    def items(self, carrier: Piece) -> list[Piece]:
        return [piece for piece in self.state.field.values() if piece.carrier == carrier.id]

    def scope(self, source: Piece) -> Scope:
        subject = self.state.field.get(source.carrier or 0, source)
        return Scope(source, subject, self.minion(1 - subject.seat, subject.lane))

    # Present stats

    def tags(self, piece: Piece) -> frozenset[Tag]:
        if self.stale:
            self._work_out_auras()
        if piece.id in self._tags:
            return self._tags[piece.id]
        tags = self.cards[piece.name].tags
        return (
            tags.union(piece.given).difference(piece.taken) if piece.given or piece.taken else tags
        )

    def attack(self, piece: Piece) -> int:
        return clamp(piece.attack + self._bonus_of(piece)[0])

    def max_health(self, piece: Piece) -> int:
        return clamp(piece.max_health + self._bonus_of(piece)[1])

    def health(self, piece: Piece) -> int:
        return clamp(self.max_health(piece) - piece.wounds)

    def defense(self, piece: Piece) -> int:
        return clamp(piece.defense + self._bonus_of(piece)[2])

    def may_raise_attack(self, piece: Piece, source: Piece) -> bool:
        tags = self.tags(piece)
        return "wall" not in tags and ("passive" not in tags or source is piece)

    def _bonus_of(self, piece: Piece) -> tuple[int, int, int]:
        if self.stale:
            self._work_out_auras()
        return self._bonus.get(piece.id, _NO_BONUS)

    def _work_out_auras(self) -> None:
        """Applies the auras in layers. Each reads only those before it, so none waits on itself."""
        self.stale, self._tags, self._bonus = False, {}, {}
        auras = [
            (aura, self.scope(piece))
            for piece in self.state.field.values()
            if not piece.paid
            for aura in self.cards[piece.name].auras
        ]
        if not auras:
            return
        on_tags = [(aura, scope) for aura, scope in auras if aura.gives or aura.takes]
        self._lay_tags([pair for pair in on_tags if "pikmin" in pair[0].gives + pair[0].takes])
        self._lay_tags([pair for pair in on_tags if {*pair[0].gives, *pair[0].takes} - {"pikmin"}])
        bonus: dict[int, tuple[int, int, int]] = {}
        for aura, scope in auras:
            if aura.attack or aura.health or aura.defense:
                shifts = [self.number(n, scope) for n in (aura.attack, aura.health, aura.defense)]
                for piece in self.reached(aura, scope):
                    attack, health, defense = bonus.get(piece.id, _NO_BONUS)
                    if shifts[0] < 0 or self.may_raise_attack(piece, scope.source):
                        attack += shifts[0]
                    bonus[piece.id] = attack, health + shifts[1], defense + shifts[2]
        self._bonus = bonus

    def _lay_tags(self, auras: list[tuple[Aura, Scope]]) -> None:
        reached = [(aura, piece) for aura, scope in auras for piece in self.reached(aura, scope)]
        for aura, piece in reached:
            self._tags[piece.id] = self.tags(piece).union(aura.gives).difference(aura.takes)

    def reached(self, lasting: Aura | Modifier, scope: Scope) -> list[Piece]:
        """The minions that a lasting effect is on now."""
        if not self.all_hold(lasting.conditions, scope):
            return []
        return [piece for piece in self.select(lasting.target, scope) if piece.kind == "minion"]

    # The words of abilities

    def matches(self, piece: Piece, wanted: Filter, scope: Scope) -> bool:
        source = scope.source
        if piece.paid or wanted.kind not in (piece.kind, "any"):
            return False
        if wanted.side != "any" and (piece.seat == source.seat) != (wanted.side == "friendly"):
            return False
        if wanted.where != "anywhere":
            apart = abs(piece.lane - source.lane)
            if not {"this_lane": apart == 0, "next_lanes": apart == 1}.get(wanted.where, apart > 0):
                return False
        return not (
            (wanted.another and (piece is source or piece is scope.subject))
            or (wanted.has and self.tags(piece).isdisjoint(wanted.has))
            or (wanted.lacks and not self.tags(piece).isdisjoint(wanted.lacks))
            or (wanted.name and fold(wanted.name) != fold(piece.name))
            or (wanted.buried is not None and wanted.buried != piece.buried)
            or (wanted.wounded is not None and wanted.wounded != (piece.wounds > 0))
            or (wanted.in_area is not None and wanted.in_area == (self.area(piece.lane) is None))
            or (wanted.attack_at_least and self.attack(piece) < wanted.attack_at_least)
            or (wanted.attack_at_most is not None and self.attack(piece) > wanted.attack_at_most)
            or (wanted.health_at_least and self.health(piece) < wanted.health_at_least)
            or (wanted.health_at_most is not None and self.health(piece) > wanted.health_at_most)
        )

    def select(self, target: Target, scope: Scope, chance: Chance | None = None) -> list[Piece]:
        """The target's cards. One that the scope names is given even if it has left the field."""
        match = target.match
        if target.who != "cards":
            named = {
                "self": scope.subject,
                "opposing": scope.opposing,
                "other": scope.other,
                "chosen": scope.chosen,
            }.get(target.who)
            return [named] if named and (not match or self.matches(named, match, scope)) else []
        found = [
            p for p in self.state.field.values() if self.matches(p, match or ANY_MINION, scope)
        ]
        if target.pick == "all" or not found:
            return found
        if target.pick == "random":
            return [chance.choice(found) if chance else found[0]]
        if target.pick == "weakest":
            return [min(found, key=self.health)]
        if target.pick == "strongest":
            return [max(found, key=self.attack)]
        return [(min if target.pick == "first" else max)(found, key=lambda piece: piece.lane)]

    def seat(self, who: str, scope: Scope) -> int | None:
        if who == "that_player":
            return scope.that_player
        return scope.source.seat if who == "me" else 1 - scope.source.seat

    def number(self, amount: int | Count, scope: Scope) -> int:
        if isinstance(amount, int):
            return amount
        total = sum(self._counted(amount, scope)) * amount.times + amount.plus
        return max(-MAX_NUMBER, min(MAX_NUMBER, total))

    def _counted(self, count: Count, scope: Scope) -> Iterator[int]:
        state, what = self.state, count.count
        if what in ("damage", "time", "round"):
            yield {"damage": scope.damage, "time": state.time, "round": state.round}[what]
        elif count.of.who in PLAYERS:
            seat = self.seat(count.of.who, scope)
            yield 0 if seat is None else self._of_player(what, seat)
        else:
            stats = {"attack": self.attack, "defense": self.defense, "health": self.health}
            for piece in self.select(count.of, scope):
                if what in ("cards", "wounds"):
                    yield 1 if what == "cards" else piece.wounds
                else:
                    yield stats[what](piece) if what in stats else self._of_player(what, piece.seat)

    def _of_player(self, what: str, seat: int) -> int:
        player = self.state.players[seat]
        return {
            "health": player.health,
            "wounds": player.max_health - player.health,
            "hand": len(player.hand),
            "deck": len(player.deck),
            "energy": player.energy,
        }.get(what, 0)

    def all_hold(self, conditions: Conditions, scope: Scope) -> bool:
        return not conditions or all(self._holds(condition, scope) for condition in conditions)

    def _holds(self, condition: Condition, scope: Scope) -> bool:
        if isinstance(condition, During):
            return self.state.phase.endswith(condition.part)
        if isinstance(condition, Compare):
            value, low, high = (
                self.number(condition.value, scope),
                condition.at_least,
                condition.at_most,
            )
            return (low is None or value >= self.number(low, scope)) and (
                high is None or value <= self.number(high, scope)
            )
        return bool(self.select(condition.target, scope)) == isinstance(condition, Exists)


def energy_cost(board: Board, card: Card, lane: int | None) -> int:
    explores = card.kind == "minion" and "explorer" in card.tags
    return max(0, card.energy - (explores and lane is not None and board.area(lane) is not None))


def time_cost(board: Board, seat: int, held: Held) -> int:
    if board.cards[held.name].kind != "item":
        return held.time
    helpers = sum(m.seat == seat and "pikmin" in board.tags(m) for m in board.minions())
    return max(0, held.time - helpers)


def return_cost(pikmin: Piece) -> int:
    return clamp(2 * pikmin.time)


DIGGING_BONUS = 2
REACH_THE_BURIED: frozenset[Tag] = frozenset({"gloom", "digging"})
HURT_BY_PASSIVES: frozenset[Tag] = frozenset({"passive", "wall"})


class Hit(Struct, frozen=True):
    """Damage on its way to the minion `target` of `seat`, or without one to that player."""

    cause: Cause
    source: Piece | None
    seat: int
    target: Piece | None
    power: int
    tags: frozenset[Tag] = frozenset()

    @property
    def is_blow(self) -> bool:
        return self.cause in ("attack", "counter_attack")

    @property
    def is_direct(self) -> bool:
        return self.is_blow and "indirect" not in self.tags


class Sum:
    """A running total that keeps the reason for each step."""

    def __init__(self) -> None:
        self.total = 0
        self.parts: list[Part] = []

    def add(
        self, why: Reason, amount: int, tag: Tag | None = None, card: str | None = None
    ) -> None:
        amount = max(amount, -self.total)
        self.total += amount
        self.parts.append(Part(why, amount, tag, card))

    def become(self, why: Reason, total: int, card: str | None = None) -> None:
        if total != self.total:
            self.add(why, total - self.total, card=card)


def sum_up_hit(board: Board, hit: Hit) -> Sum:
    damage, target = Sum(), hit.target
    damage.add("attack" if hit.cause == "attack" else "power", hit.power)
    if hit.cause == "decay":
        return damage
    if target:
        for tag in board.cards[target.name].immunities:
            if tag in hit.tags:
                damage.add("immune", -damage.total, tag)
                return damage
        if target.buried and hit.tags.isdisjoint(REACH_THE_BURIED):
            damage.become("buried", 0)
            return damage
    if hit.is_blow and hit.source:
        _modify(board, damage, hit, "dealing", hit.source, target)
    if target:
        _against_minion(board, damage, hit, target)
    damage.become("capped", min(damage.total, MAX_NUMBER))
    return damage


def _against_minion(board: Board, damage: Sum, hit: Hit, target: Piece) -> None:
    if target.buried and "digging" in hit.tags:
        damage.add("digging", DIGGING_BONUS)
    weaknesses = [one for one in board.cards[target.name].weaknesses if one.to in hit.tags]
    weakness = max(weaknesses, key=lambda one: (one.lethal, one.amount), default=None)
    if weakness and weakness.lethal:
        damage.add("lethal", max(0, board.health(target) - damage.total), weakness.to)
    else:
        if weakness:
            damage.add("weakness", weakness.amount, weakness.to)
        if defense := board.defense(target):
            if "gloom" in hit.tags:
                damage.add("defense", 0, "gloom")
            elif "explosive" in hit.tags:
                damage.add("defense", 1 - defense, "explosive")
            else:
                damage.add("defense", -defense)
        _modify(board, damage, hit, "taking", target, hit.source)
    if hit.is_blow and "passive" in hit.tags and board.tags(target) & HURT_BY_PASSIVES:
        damage.become("passive", 1)


def _modify(
    board: Board, damage: Sum, hit: Hit, when: str, minion: Piece, other: Piece | None
) -> None:
    for source in _with_modifiers(board):
        scope, name = board.scope(source), source.name
        for modifier in board.cards[name].modifiers:
            if (
                modifier.when != when
                or (modifier.tags and hit.tags.isdisjoint(modifier.tags))
                or (modifier.other and not (other and board.matches(other, modifier.other, scope)))
                or minion not in board.reached(modifier, scope)
            ):
                continue
            may_rise = when == "taking" or board.may_raise_attack(minion, source)
            bonus = board.number(modifier.add, scope)
            if bonus < 0 or (bonus and may_rise):
                damage.add("bonus", bonus, card=name)
            if modifier.scale == "half":
                damage.become("halved", (damage.total + 1) // 2, name)
            elif modifier.scale and may_rise:
                damage.become("doubled", min(2 * damage.total, MAX_NUMBER), name)
            if modifier.at_most is not None:
                damage.become("capped", min(damage.total, modifier.at_most), name)


def _with_modifiers(board: Board) -> Iterator[Piece]:
    field = board.state.field.values()
    return (piece for piece in field if board.cards[piece.name].modifiers and not piece.paid)
