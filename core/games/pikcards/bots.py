"""The house bots. They read cards from their data, so they play with any set.

`easy` and `medium` judge a move by a rough forecast of the night, which runs no triggers. `hard`
plays its likeliest moves out through the night, in states sampled from its view.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Bot
from cardd.core.games.pikcards.cards import language as does
from cardd.core.games.pikcards.cards.language import PLAYERS, SELF, Filter, Shift, Tag, Target
from cardd.core.games.pikcards.cards.library import Card, Library
from cardd.core.games.pikcards.rules.actions import (
    END_TURN,
    Bury,
    EndTurn,
    PikcardsAction,
    Play,
    Return,
    Swap,
    legal,
)
from cardd.core.games.pikcards.rules.engine import apply
from cardd.core.games.pikcards.rules.stats_and_targets import ANY_MINION
from cardd.core.games.pikcards.rules.view import FaceDown, Lane, View, sample_state, view_of

_Policy = Callable[[Library, View, Sequence[PikcardsAction], Chance], PikcardsAction]


def levels(library: Library) -> Mapping[str, Bot[View, PikcardsAction]]:
    def bot(policy: _Policy) -> Bot[View, PikcardsAction]:
        return lambda sight, chance: policy(
            library.with_cards(sight.view.reloaded), sight.view, sight.legal, chance
        )

    return {"easy": bot(careless_move), "medium": bot(greedy_move), "hard": bot(searched_move)}


_DEAREST_TO_KEEP = 3
_TRIES = 6


def careless_move(
    library: Library, view: View, legal: Sequence[PikcardsAction], chance: Chance
) -> PikcardsAction:
    """Any card, played anywhere that it seems to do some good. It never buries or returns.

    It plays a scenario's simulated rounds, so stored games replay only if its choices never change.
    """
    if view.phase == "swap":
        return Swap()
    plays = [action for action in legal if isinstance(action, Play)]
    if plays:
        evaluator = MoveEvaluator(library, view, careful=False)
        for play in chance.sample(plays, min(_TRIES, len(plays))):
            if evaluator.gain(play) > 0:
                return play
    return END_TURN


def greedy_move(
    library: Library, view: View, legal: Sequence[PikcardsAction], chance: Chance
) -> PikcardsAction:
    """The move that gains most at a glance, of those that make the most of the turn together."""
    if view.phase == "swap":
        return _swap_dear_cards(view)
    if len(legal) == 1:
        return legal[0]
    gains = move_gains(library, view, legal)
    good = [move for move, gain in gains.items() if gain > 0]
    if not good:
        return END_TURN
    by_gain = sorted(chance.sample(good, len(good)), key=lambda move: -gains[move])
    by_price = sorted(by_gain, key=lambda move: -gains[move] / max(_cost(view, move)[0], 0.5))
    plans = _plan(view, by_gain), _plan(view, by_price)
    best = max(plans, key=lambda plan: sum(gains[move] for move in plan))
    return max(best, key=gains.__getitem__)


def _plan(view: View, moves: list[PikcardsAction]) -> list[PikcardsAction]:
    """The first move, and each later one that the Energy, Time, cards and places left allow."""
    assert view.seat is not None
    energy, time, hand = view.sides[view.seat].energy, view.time, [*view.hand]
    plan: dict[object, PikcardsAction] = {}
    for move in moves:
        place = getattr(move, "lane", None), getattr(move, "target", None)
        cost = _cost(view, move)
        if plan and (cost[0] > energy or cost[1] > time or place in plan):
            continue
        if isinstance(move, Play):
            if view.hand[move.card] not in hand:
                continue
            hand.remove(view.hand[move.card])
        energy, time, plan[place] = energy - cost[0], time - cost[1], move
    return [*plan.values()]


def _cost(view: View, move: PikcardsAction) -> tuple[int, int]:
    """Energy, and Time from the pool. A return is charged 1 Energy, for the play that follows."""
    assert view.seat is not None
    if isinstance(move, Play):
        card = view.hand[move.card]
        return card.energy, card.time * (view.phase == "afternoon")
    if isinstance(move, Return) and (minion := view.lanes[move.lane].minions[view.seat]):
        return 1, 2 * minion.time
    return 0, 0


def move_gains(
    library: Library, view: View, legal: Sequence[PikcardsAction]
) -> dict[PikcardsAction, float]:
    """The gain of each move but ending the turn. Of equal cards in the hand, one stands for all."""
    evaluator = MoveEvaluator(library, view)
    firsts = {view.hand.index(card) for card in view.hand}
    return {
        action: round(evaluator.gain(action), 6)
        for action in legal
        if (action.card in firsts if isinstance(action, Play) else not isinstance(action, EndTurn))
    }


def _swap_dear_cards(view: View) -> Swap:
    return Swap(tuple(at for at, card in enumerate(view.hand) if card.energy > _DEAREST_TO_KEEP))


# A step is one move in an imagined game. No new game is imagined once `_STEPS` are made.
_STEPS, _LONGEST_LINE = 100, 20
_CANDIDATES, _WAYS_PER_CARD = 6, 2
_NEXT_NIGHT = 0.4
_PLACED = 1.5


def searched_move(
    library: Library, view: View, moves: Sequence[PikcardsAction], chance: Chance
) -> PikcardsAction:
    if view.phase == "swap" or len(moves) == 1:
        return greedy_move(library, view, moves, chance)
    totals = dict.fromkeys(_candidates(library, view, moves, chance), 0.0)
    steps = 0
    while steps < _STEPS:
        # Every candidate meets the same hidden cards and the same luck.
        key = derive_key(chance.below(1 << 32))
        for move in totals:
            outcome, length = _play_out(library, view, move, Chance(key))
            totals[move] += _standing(library, outcome)
            steps += length
        if not _awaits_a_surprise(view):
            break
    return max(totals, key=totals.__getitem__)


def _awaits_a_surprise(view: View) -> bool:
    hidden = any(one and not one.name for lane in view.lanes for one in lane.face_down)
    return hidden or view.phase == "morning"


def _candidates(
    library: Library, view: View, moves: Sequence[PikcardsAction], chance: Chance
) -> list[PikcardsAction]:
    """The moves that look best, with few for any one card, and ending the turn."""
    gains = move_gains(library, view, moves)
    ways: Counter[int] = Counter()
    ranked = []
    for move in sorted(chance.sample([*gains], len(gains)), key=lambda move: -gains[move]):
        earlier = 0
        if isinstance(move, Play):
            earlier = ways[move.card]
            ways[move.card] += 1
        if earlier < _WAYS_PER_CARD:
            ranked.append(move)
    return [*ranked[:_CANDIDATES], END_TURN]


def _play_out(
    library: Library, view: View, move: PikcardsAction, chance: Chance
) -> tuple[View, int]:
    """Our view of the next morning, if both seats go on greedily, and the steps that it took."""
    assert view.seat is not None
    state, _ = apply(sample_state(view, library, chance), view.seat, move, library, chance)
    steps = 1
    while state.round == view.round and (seat := state.to_move) is not None:
        moves = legal(state, seat, library)
        move = END_TURN
        if len(moves) > 1 and steps < _LONGEST_LINE:
            move = greedy_move(library, view_of(state, seat, library), moves, chance)
        state, _ = apply(state, seat, move, library, chance)
        steps += 1
    return view_of(state, view.seat, library), steps


def _standing(library: Library, view: View) -> float:
    """How far ahead the seat is, with some weight on what the next night would bring."""
    assert view.seat is not None
    seat, us, them = view.seat, view.sides[view.seat], view.sides[1 - view.seat]
    if view.phase == "over":
        return 0 if view.winner is None else DEFEAT if view.winner == seat else -DEFEAT
    now = life_worth(us.health) - life_worth(them.health)
    later, our_health, their_health = 0.0, us.health, them.health
    rest = CARD_IN_HAND * (us.hand - them.hand)
    for lane in view.lanes:
        ours, theirs = fighter_in(lane, seat, library), fighter_in(lane, 1 - seat, library)
        lead, to_us, to_them = forecast_night(ours, theirs)
        now += worth(ours) - worth(theirs)
        later += lead
        our_health, their_health = our_health - to_us, their_health - to_them
        if lane.area:
            rest += _PLACED if lane.area.seat == seat else -_PLACED
    later += life_worth(max(our_health, 1)) - life_worth(max(their_health, 1))
    return rest + now + _NEXT_NIGHT * (later - now)


# Every worth is in points, of which a card's Energy buys about two.
CARD_IN_HAND = 1.5
DEFEAT = 100.0
_BODY, _ATTACK, _HEALTH, _DEFENSE, _ABILITY = 1.0, 1.0, 0.7, 1.2, 1.0
_UNKNOWN = Card("Mystery", health=1)


class Fighter(NamedTuple):
    """A minion as a bot reckons with it. `id` is None if it is face down or not yet played."""

    card: Card
    id: int | None
    attack: int
    health: int
    defense: int
    tags: frozenset[Tag]
    wounds: int = 0
    buried: bool = False


def fresh_fighter(card: Card) -> Fighter:
    return Fighter(card, None, card.attack, card.health, card.defense, card.tags)


def fighter_in(lane: Lane, seat: int, library: Library) -> Fighter | None:
    minion = lane.minions[seat]
    if minion is None:
        face_down = lane.face_down[seat]
        return _guess(face_down, library) if face_down else None
    return Fighter(
        library[minion.name],
        minion.id,
        minion.attack,
        minion.health,
        minion.defense,
        frozenset((*minion.elements, *minion.traits)),
        minion.max_health - minion.health,
        minion.buried,
    )


def _guess(face_down: FaceDown, library: Library) -> Fighter:
    if face_down.name:
        return fresh_fighter(library[face_down.name])
    return Fighter(_UNKNOWN, None, face_down.energy, face_down.energy + 1, 0, frozenset())


def worth(fighter: Fighter | None) -> float:
    if fighter is None or fighter.health <= 0:
        return 0.0
    card, tags = fighter.card, fighter.tags
    blows = 1 + 0.7 * ("multi_attack" in tags) + 0.3 * ("first_strike" in tags)
    lasting = len(card.auras) + len(card.modifiers) + len(card.triggers - {"played"})
    return (
        _BODY
        + _ATTACK * fighter.attack * blows
        + _HEALTH * fighter.health * (0.5 if "wall" in tags else 1)
        + _DEFENSE * fighter.defense
        + _ABILITY * lasting
    )


def life_worth(health: int) -> float:
    """What a player's Health is worth. Each point counts for more, the fewer are left."""
    return 0.3 * health + 3 * health**0.5 if health > 0 else -DEFEAT


def forecast_hit(power: int, tags: frozenset[Tag], target: Fighter) -> int:
    card = target.card
    if not tags.isdisjoint(card.immunities) or not _reaches(tags, target):
        return 0
    if target.buried and "digging" in tags:
        power += 2
    for weakness in card.weaknesses:
        if weakness.to in tags:
            if weakness.lethal:
                return target.health
            power += weakness.amount
    if target.defense and "gloom" not in tags:
        power -= target.defense - ("explosive" in tags)
    for modifier in card.modifiers:
        if modifier.when == "taking" and modifier.scale == "half":
            power = (power + 1) // 2
    return max(power, 0)


def _reaches(tags: frozenset[Tag], target: Fighter) -> bool:
    return not target.buried or "digging" in tags or "gloom" in tags


def _has_tags(fighter: Fighter, wanted: Filter) -> bool:
    tags = fighter.tags
    return tags.isdisjoint(wanted.lacks) and not (wanted.has and tags.isdisjoint(wanted.has))


def _strike(attacker: Fighter | None, target: Fighter | None, careful: bool) -> tuple[int, int]:
    """A night's damage to the opposing minion, and to its player."""
    if attacker is None or attacker.buried or attacker.attack <= 0:
        return 0, 0
    blows = 1 + ("multi_attack" in attacker.tags)
    if target is None or not _reaches(attacker.tags, target):
        return 0, attacker.attack * blows
    power = attacker.attack
    for bonus in attacker.card.modifiers if careful else ():
        if bonus.when == "dealing" and isinstance(bonus.add, int):
            power += bonus.add * _has_tags(target, bonus.other or ANY_MINION)
    damage = forecast_hit(power, attacker.tags, target)
    if blows == 2 and damage >= target.health:
        return damage, attacker.attack
    return damage * blows, 0


def _worth_after(fighter: Fighter | None, damage: int) -> float:
    return worth(fighter) - _HEALTH * damage if fighter and damage < fighter.health else 0.0


def forecast_night(
    ours: Fighter | None, theirs: Fighter | None, careful: bool = True
) -> tuple[float, int, int]:
    """Our lead in the worth of what survives, and the damage to our player and to theirs."""
    dealt, to_them = _strike(ours, theirs, careful)
    taken, to_us = _strike(theirs, ours, careful)
    if ours and theirs:
        edge = ("first_strike" in ours.tags) - ("first_strike" in theirs.tags)
        if edge > 0 and dealt >= theirs.health:
            taken = to_us = 0
        elif edge < 0 and taken >= ours.health:
            dealt = to_them = 0
    return _worth_after(ours, taken) - _worth_after(theirs, dealt), to_us, to_them


Place = tuple[int, int]
"""A lane and a seat."""
_Field = dict[Place, Fighter | None]

_UNREAD_COUNT = 2
_LASTING_ABILITY = 1.5
# The share of a change's worth that is lost if it lasts for one round.
_WEARS_OFF = 0.7


class MoveEvaluator:
    """Compares the forecast for the night with that after a move of the seat whose view it is.

    Only a `careful` one reads a new minion's auras, and the bonuses that minions deal.
    """

    def __init__(self, library: Library, view: View, careful: bool = True) -> None:
        assert view.seat is not None
        self.library, self.view, self.seat, self.careful = library, view, view.seat, careful
        self.board: _Field = {
            (index, seat): fighter_in(lane, seat, library)
            for index, lane in enumerate(view.lanes)
            for seat in (0, 1)
        }
        self.places = {one.id: at for at, one in self.board.items() if one and one.id is not None}
        self._nights = [self._night(self.board, lane) for lane in range(len(view.lanes))]
        self._before = self._outlook(self.board, [side.health for side in view.sides])

    def gain(self, action: PikcardsAction) -> float:
        if isinstance(action, Return):
            return max(map(self._gain_in, self._after_return(action.lane)))
        position = _RoughPosition(self)
        match action:
            case Play():
                position.play(self.library[self.view.hand[action.card].name], action)
            case Bury(lane):
                fighter = self.board[lane, self.seat]
                position.board[lane, self.seat] = fighter and fighter._replace(buried=True)
            case _:
                return 0.0
        return self._gain_in(position)

    def _gain_in(self, position: "_RoughPosition") -> float:
        return self._outlook(position.board, position.health) + position.extra - self._before

    def _after_return(self, lane: int) -> Iterator["_RoughPosition"]:
        """The Pikmin in the hand, and if it can be paid for again, in each free lane."""
        view, seat = self.view, self.seat
        minion = view.lanes[lane].minions[seat]
        assert minion
        card = self.library[minion.name]
        # Returning takes twice its Time, and so does playing it again.
        has_time = view.phase == "morning" or 4 * minion.time <= view.time
        free = [at for at in range(len(view.lanes)) if at == lane or not self.board[at, seat]]
        for again in None, *free * (has_time and card.energy <= view.sides[seat].energy):
            position = _RoughPosition(self)
            position.take_back((lane, seat))
            if again is not None:
                position.play(card, Play(0, again))
            yield position

    def _night(self, board: _Field, lane: int) -> tuple[float, int, int]:
        return forecast_night(board[lane, self.seat], board[lane, 1 - self.seat], self.careful)

    def _outlook(self, board: _Field, health: list[int]) -> float:
        lead, ours, theirs, before = 0.0, health[self.seat], health[1 - self.seat], self.board
        for lane, forecast in enumerate(self._nights):
            if board[lane, 0] is not before[lane, 0] or board[lane, 1] is not before[lane, 1]:
                forecast = self._night(board, lane)
            lead += forecast[0]
            ours -= forecast[1]
            theirs -= forecast[2]
        # Below 0 each point still counts, so that the first of two blocks that are needed is made.
        return lead + life_worth(ours) + 2 * min(ours, 0) - life_worth(theirs)


class _RoughPosition:
    """The table after one move, roughly. `extra` is the worth of what the table does not show."""

    def __init__(self, evaluator: MoveEvaluator) -> None:
        self._library, self._view, self._seat = evaluator.library, evaluator.view, evaluator.seat
        self._places, self._careful = evaluator.places, evaluator.careful
        self._chosen: Place | None = None
        self._lane = 0
        self.board = evaluator.board.copy()
        self.health = [side.health for side in self._view.sides]
        self.extra = 0.0

    def take_back(self, place: Place) -> None:
        fighter, self.board[place], self._lane = self.board[place], None, place[0]
        assert fighter
        onion = any(
            one and seat == self._seat and one.card.onion == fighter.card.name
            for (_, seat), one in self.board.items()
        )
        self.extra += CARD_IN_HAND * (1 + onion)
        self._set_off(fighter.card, "returned")

    def play(self, card: Card, play: Play) -> None:
        if play.target is not None:
            self._chosen = self._places.get(play.target)
        if play.lane is not None:
            self._lane = play.lane
        elif self._chosen:
            self._lane = self._chosen[0]
        self.extra -= CARD_IN_HAND
        if card.kind == "minion":
            self._enter(card)
        else:
            self._lay(card)
        for aura in card.auras:
            if card.kind != "minion" or (self._careful and not aura.conditions):
                for place, fighter in self._targets(aura.target):
                    changed = self._changed(fighter, aura)
                    self._put(place, changed._replace(tags=changed.tags.union(aura.gives)))
        self._set_off(card, "played", "enters_lane")

    def _set_off(self, card: Card, *triggers: str) -> None:
        for ability in card.abilities:
            if ability.trigger.on in triggers and ability.trigger.how != "moved":
                for effect in ability.effects:
                    self._apply(effect)

    def _enter(self, card: Card) -> None:
        fighter = fresh_fighter(card)
        if "explorer" in card.tags and self._view.lanes[self._lane].area:
            fighter = fighter._replace(health=card.health + 2)
        self.board[self._lane, self._seat] = fighter

    def _lay(self, card: Card) -> None:
        if card.kind == "area":
            old = self._view.lanes[self._lane].area
            self.extra += _LASTING_ABILITY * (1 if old is None else -(old.seat == self._seat))
        self.extra += _LASTING_ABILITY * (len(card.triggers - {"played"}) + len(card.modifiers))

    def _apply(self, effect: does.Effect) -> None:
        match effect:
            case does.Draw() | does.Conjure():
                cards, whose = self._number(effect.amount), self._player(effect.player)
                if isinstance(effect, does.Draw) and cards > self._view.sides[whose].deck:
                    self.health[whose] -= cards
                else:
                    self.extra += CARD_IN_HAND * cards * self._sign(whose)
            case does.Summon():
                whose = self._player(effect.player)
                free = sum(not one for (_, seat), one in self.board.items() if seat == whose)
                each = worth(fresh_fighter(self._library[effect.card])) * self._sign(whose)
                self.extra += each * min(free, self._number(effect.amount))
            case does.ShuffleIn() | does.Gain() | does.Move() | does.CounterAttack():
                self.extra += 0.5
            case _ if effect.target.who in PLAYERS:
                self._apply_to_player(effect, self._player(effect.target.who))
            case _:
                for place, fighter in self._targets(effect.target):
                    self._put(place, self._affected(effect, fighter, place[1]))
                    if getattr(effect, "until", None) and (changed := self.board[place]):
                        gain = (worth(changed) - worth(fighter)) * self._sign(place[1])
                        self.extra -= _WEARS_OFF * gain

    def _apply_to_player(self, effect: does.Effect, seat: int) -> None:
        match effect:
            case does.Damage():
                self.health[seat] -= self._number(effect.amount)
            case does.Heal() | does.OverHeal():
                self.health[seat] += self._number(effect.amount)
            case does.Discard():
                self.extra -= CARD_IN_HAND * self._number(effect.amount) * self._sign(seat)

    def _affected(self, effect: does.Effect, fighter: Fighter, seat: int) -> Fighter | None:
        match effect:
            case does.Damage():
                damage = forecast_hit(self._number(effect.amount), frozenset(effect.tags), fighter)
                return fighter._replace(health=fighter.health - damage)
            case does.Heal():
                healed = min(fighter.wounds, self._number(effect.amount))
                return fighter._replace(health=fighter.health + healed)
            case does.OverHeal():
                return fighter._replace(health=fighter.health + self._number(effect.amount))
            case does.ChangeStats():
                return self._changed(fighter, effect)
            case does.Give():
                return fighter._replace(tags=fighter.tags.union(effect.tags))
            case does.Take():
                return fighter._replace(tags=fighter.tags.difference(effect.tags))
            case does.ReturnToHand():
                hands = {"owner": seat, "other_player": 1 - seat}
                self.extra += CARD_IN_HAND * self._sign(
                    hands.get(effect.to, self._player(effect.to))
                )
        return None

    def _changed(self, fighter: Fighter, change: does.Aura | does.ChangeStats) -> Fighter:
        attack = self._number(change.attack)
        if "wall" in fighter.tags or "passive" in fighter.tags:
            attack = min(attack, 0)
        return fighter._replace(
            attack=max(fighter.attack + attack, 0),
            health=fighter.health + self._number(change.health),
            defense=max(fighter.defense + self._number(change.defense), 0),
        )

    def _put(self, place: Place, fighter: Fighter | None) -> None:
        self.board[place] = fighter if fighter and fighter.health > 0 else None

    def _targets(self, target: Target) -> list[tuple[Place, Fighter]]:
        places: list[Place] = []
        if target.who == "cards":
            places += self.board
        elif target.who == "opposing":
            places.append((self._lane, 1 - self._seat))
        elif target.who == "self":
            places.append((self._lane, self._seat))
        elif target.who == "chosen" and self._chosen:
            places.append(self._chosen)
        wanted = target.match or ANY_MINION
        found = [
            (place, fighter)
            for place in places
            if (fighter := self.board[place]) and self._matches(wanted, place, fighter)
        ]
        return found if target.pick == "all" else found[:1]

    def _matches(self, wanted: Filter, place: Place, fighter: Fighter) -> bool:
        away = abs(place[0] - self._lane)
        near = {"this_lane": away == 0, "next_lanes": away == 1, "other_lanes": away > 0}
        return (
            wanted.kind in ("minion", "any")
            and wanted.side in ("any", "friendly" if place[1] == self._seat else "enemy")
            and near.get(wanted.where, True)
            and _has_tags(fighter, wanted)
            and wanted.name in (None, fighter.card.name)
            and _within(wanted.attack_at_least, fighter.attack, wanted.attack_at_most)
            and _within(wanted.health_at_least, fighter.health, wanted.health_at_most)
        )

    def _number(self, amount: Shift) -> int:
        if isinstance(amount, int):
            return amount
        counted = amount.count == "cards" and amount.of != SELF
        count = len(self._targets(amount.of)) if counted else _UNREAD_COUNT
        return count * amount.times + amount.plus

    def _player(self, who: str) -> int:
        return self._seat if who == "me" else 1 - self._seat

    def _sign(self, seat: int) -> int:
        return 1 if seat == self._seat else -1


def _within(least: int | None, value: int, most: int | None) -> bool:
    return (least is None or least <= value) and (most is None or value <= most)
