"""The language that cards are written in: filters, targets, amounts, conditions and abilities."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

MAX_NUMBER, MAX_NAME, MAX_PROSE = 999, 40, 200

Element = Literal[
    "fire",
    "water",
    "electricity",
    "crush",
    "explosive",
    "poison",
    "ice",
    "gloom",
    "mushroom",
    "piercing",
]
Trait = Literal[
    "first_strike",
    "burrowing",
    "digging",
    "explorer",
    "multi_attack",
    "up_high",
    "indirect",
    "swarm",
    "dolphin_part",
    "debt_treasure",
    "pikmin",
    "wall",
    "passive",
]
Tag = Literal[Element, Trait]
ELEMENTS: tuple[Element, ...] = get_args(Element)
TRAITS: tuple[Trait, ...] = get_args(Trait)

Kind = Literal["minion", "item", "area", "exploration"]
Phase = Literal[
    "swap",
    "start_of_round",
    "morning",
    "afternoon",
    "start_of_night",
    "night",
    "end_of_night",
    "end_of_round",
    "over",
]

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Prose = Annotated[str, Meta(max_length=MAX_PROSE)]
Number = Annotated[int, Meta(ge=0, le=MAX_NUMBER)]
Change = Annotated[int, Meta(ge=-MAX_NUMBER, le=MAX_NUMBER)]
Tags = Annotated[tuple[Tag, ...], Meta(max_length=len(ELEMENTS) + len(TRAITS))]


def fold(name: str) -> str:
    """Names match whatever their letter case and outer spaces."""
    return name.strip().casefold()


class Data(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A record in a card set."""


class Filter(Data, frozen=True):
    """What a card must be like, seen from the card that asks. Every key that is given must hold.

    `side` is that of whoever played it. `next_lanes` are the two beside this one. It has at least
    one of `has` and none of `lacks`. With `another`, it is neither the card that asks nor that
    card's carrier. A face-down minion matches nothing.
    """

    kind: Literal["minion", "item", "area", "any"] = "minion"
    side: Literal["any", "friendly", "enemy"] = "any"
    where: Literal["anywhere", "this_lane", "next_lanes", "other_lanes"] = "anywhere"
    has: Tags = ()
    lacks: Tags = ()
    name: Name | None = None
    another: bool = False
    buried: bool | None = None
    wounded: bool | None = None
    in_area: bool | None = None
    attack_at_least: Number | None = None
    attack_at_most: Number | None = None
    health_at_least: Number | None = None
    health_at_most: Number | None = None


Who = Literal["self", "opposing", "other", "chosen", "cards", "me", "opponent", "that_player"]
PLAYERS: frozenset[Who] = frozenset({"me", "opponent", "that_player"})


class Target(Data, frozen=True):
    """Which cards, or which player.

    `self` is this card, or for an Item its carrier. `opposing` is the enemy minion in this lane.
    `other` is the other card in the trigger: the attacker, the one hit, the one that entered or
    left. `chosen` is the card picked on playing this one. `cards` are all on the field that
    `match`, which is any minion if left out. `me` is this card's player. `that_player` drew,
    conjured, was hit or has the `other` card.

    `match` narrows any of these but the players. `pick` keeps one card: by lane, by least Health,
    by most Attack or by chance. Ties go to the card that entered first.
    """

    who: Who = "cards"
    match: Filter | None = None
    pick: Literal["all", "first", "last", "weakest", "strongest", "random"] = "all"

    def __post_init__(self) -> None:
        if self.who in PLAYERS and (self.match or self.pick != "all"):
            raise ValueError(f"`{self.who}` is a player, and takes neither `match` nor `pick`")


SELF = Target("self")


class Count(Data, frozen=True):
    """A number read from the game: `count` × `times` + `plus`.

    `cards` is how many are in `of`. `attack`, `defense`, `health` and `wounds` are summed over
    `of`; a player has only the last two. `hand`, `deck` and `energy` are those of the player in
    `of`, or of the player of each card there. `damage` is that of the hit which set this off.
    """

    count: Literal[
        "cards",
        "attack",
        "defense",
        "health",
        "wounds",
        "hand",
        "deck",
        "energy",
        "damage",
        "time",
        "round",
    ]
    of: Target = SELF
    times: Change = 1
    plus: Change = 0


Amount = Number | Count
Shift = Change | Count


class _Condition(Data, frozen=True, tag_field="if"):
    pass


class Exists(_Condition, frozen=True, tag="exists"):
    """The target is at least one card."""

    target: Target


class Missing(_Condition, frozen=True, tag="missing"):
    """The target is no card."""

    target: Target


class Compare(_Condition, frozen=True, tag="compare"):
    """A number lies within these bounds."""

    value: Count
    at_least: Shift | None = None
    at_most: Shift | None = None

    def __post_init__(self) -> None:
        if self.at_least is None and self.at_most is None:
            raise ValueError("a comparison needs `at_least` or `at_most`")


class During(_Condition, frozen=True, tag="during"):
    """It is this part of the day. `night` runs from the Start of Night to the End of Night."""

    part: Literal["morning", "afternoon", "night"]


Condition = Exists | Missing | Compare | During
Conditions = Annotated[tuple[Condition, ...], Meta(max_length=8)]


On = Literal[
    "deals_damage",
    "takes_damage",
    "weakness_hit",
    "played",
    "enters_lane",
    "discarded",
    "returned",
    "card_enters",
    "card_leaves",
    "neighbor_attacked",
    "player_draws",
    "player_conjures",
    "start_of_round",
    "start_of_night",
    "end_of_night",
    "end_of_round",
]
How = Literal["played", "moved", "discarded", "returned"]
Player = Literal["me", "opponent", "that_player"]
Lanes = Literal["this_lane", "that_lane", "left", "right", "next_lanes", "any", "random"]

HITS_TAKEN: frozenset[On] = frozenset({"takes_damage", "weakness_hit", "neighbor_attacked"})
_HOWS: dict[On, tuple[How, ...]] = {
    "enters_lane": ("played", "moved"),
    "card_enters": ("played", "moved"),
    "card_leaves": ("discarded", "returned", "moved"),
}


class Trigger(Data, frozen=True):
    """What sets an ability off. An Item also hears its carrier's hits, moves and return.

    `weakness_hit` is this minion's own weakness. `neighbor_attacked` is an attack on a friendly
    minion in a next lane, and its `other` is the attacker.

    `other` is what the other card must be like. For `card_enters` and `card_leaves` it is any
    minion if left out, and its `where` says what is watched: `anywhere` is the field, which a move
    neither enters nor leaves unless `how` asks for moves. `how` narrows those two and
    `enters_lane`. `player` is who draws, conjures or is `that_player`. `direct` asks for an attack
    or counter-attack without Indirect.
    """

    on: On
    other: Filter | None = None
    how: How | None = None
    player: Literal["any", "me", "opponent"] = "any"
    direct: bool = False

    def __post_init__(self) -> None:
        if self.how and self.how not in _HOWS.get(self.on, ()):
            raise ValueError(f"`how` cannot be `{self.how}` for `{self.on}`")
        if self.direct and self.on not in HITS_TAKEN and self.on != "deals_damage":
            raise ValueError(f"`direct` is for hits, not for `{self.on}`")


class _Effect(Data, frozen=True, tag_field="do"):
    pass


class _OnCards(_Effect, frozen=True):
    target: Target

    def __post_init__(self) -> None:
        if self.target.who in PLAYERS:
            raise ValueError(f"`{self.__struct_config__.tag}` works on cards, not on a player")


class Draw(_Effect, frozen=True, tag="draw"):
    """A player draws."""

    amount: Amount = 1
    player: Player = "me"


class Conjure(_Effect, frozen=True, tag="conjure"):
    """New cards into a hand: those named `card`, or a fresh copy of each card in `copy_of`."""

    card: Name | None = None
    copy_of: Target | None = None
    amount: Amount = 1
    player: Player = "me"

    def __post_init__(self) -> None:
        if (self.card is None) == (self.copy_of is None):
            raise ValueError("`conjure` needs one of `card` and `copy_of`")


class Summon(_Effect, frozen=True, tag="summon"):
    """Up to `amount` new minions, face up, on a player's free places among `lanes`.

    `that_lane` is the lane of the trigger's other card. Lanes fill from the first, unless `random`.
    """

    card: Name
    lanes: Lanes = "any"
    amount: Amount = 1
    player: Player = "me"


class ShuffleIn(_Effect, frozen=True, tag="shuffle_in"):
    """New cards at random places in a deck."""

    card: Name
    amount: Amount = 1
    player: Player = "me"


class Move(_OnCards, frozen=True, tag="move"):
    """Minions go to the first free place of their side in `to`.

    `left`, `right` and `next_lanes` are seen from the minion that moves.
    """

    to: Lanes


class ReturnToHand(_OnCards, frozen=True, tag="return"):
    """Cards go to a hand: their `owner`'s, the `other_player`'s, or that of a named player."""

    to: Literal["owner", "other_player", Player] = "owner"


class Discard(_Effect, frozen=True, tag="discard"):
    """Cards leave the field. A player loses `amount` cards from their hand, at random."""

    target: Target
    amount: Amount = 1


class Damage(_Effect, frozen=True, tag="damage"):
    """A hit that carries the elements and traits in `tags`. It is never direct."""

    target: Target
    amount: Amount
    tags: Tags = ()


class CounterAttack(_Effect, frozen=True, tag="counter_attack"):
    """A hit on the attacker, with this minion's elements and traits. Only a direct attack gets one.

    `amount` is this minion's Attack if left out.
    """

    amount: Amount = Count("attack")


class Heal(_Effect, frozen=True, tag="heal"):
    """Minions or a player regain Health, up to their Max Health."""

    target: Target
    amount: Amount


class OverHeal(_Effect, frozen=True, tag="over_heal"):
    """Minions or a player gain both Health and Max Health."""

    target: Target
    amount: Amount


Until = Literal["end_of_round"] | None


class ChangeStats(_OnCards, frozen=True, tag="change_stats"):
    """Adds to minions' stats while they stay on the field. `health` changes Max Health too.

    With `until`, it wears off after the End of Round's triggers.
    """

    attack: Shift = 0
    health: Shift = 0
    defense: Shift = 0
    until: Until = None


class Give(_OnCards, frozen=True, tag="give"):
    """Minions gain traits or elements."""

    tags: Tags
    until: Until = None


class Take(_OnCards, frozen=True, tag="take"):
    """Minions lose traits or elements, but for those that an aura gives."""

    tags: Tags
    until: Until = None


class Gain(_Effect, frozen=True, tag="gain"):
    """Adds to a player's Energy and to the Time pool, for this round."""

    energy: Shift = 0
    time: Shift = 0
    player: Player = "me"


Effect = (
    Draw
    | Conjure
    | Summon
    | ShuffleIn
    | Move
    | ReturnToHand
    | Discard
    | Damage
    | CounterAttack
    | Heal
    | OverHeal
    | ChangeStats
    | Give
    | Take
    | Gain
)


class Ability(Data, frozen=True):
    """When the trigger happens and all conditions hold at that moment, the effects join the queue.

    `self`, `opposing`, `other` and `chosen` are fixed then; `cards` and amounts are read as each
    effect happens.
    """

    trigger: Trigger
    effects: Annotated[tuple[Effect, ...], Meta(min_length=1, max_length=8)]
    conditions: Conditions = ()

    def __post_init__(self) -> None:
        counters = any(isinstance(effect, CounterAttack) for effect in self.effects)
        if counters and self.trigger.on not in HITS_TAKEN:
            raise ValueError(f"a counter-attack answers a hit, not `{self.trigger.on}`")


class _Lasting(Data, frozen=True):
    target: Target = SELF
    conditions: Conditions = ()

    def __post_init__(self) -> None:
        if self.target.who not in ("self", "opposing", "cards") or self.target.pick == "random":
            raise ValueError(
                "a lasting effect is on `self`, `opposing` or `cards`, never at random"
            )


class Aura(_Lasting, frozen=True):
    """A change to minions for as long as this card is on the field and the conditions hold.

    "Counts as a Pikmin" is `gives: ["pikmin"]`. Auras that give or take Pikmin are worked out
    first, then other traits and elements, then numbers; each step reads the one before.
    """

    attack: Shift = 0
    health: Shift = 0
    defense: Shift = 0
    gives: Tags = ()
    takes: Tags = ()


class Modifier(_Lasting, frozen=True, kw_only=True):
    """A lasting change to the hits that the target minions are `dealing` or `taking`.

    It holds if the card at the hit's other end matches `other`, and the hit carries one of `tags`.
    First `add`, then `scale` (a half is rounded up), then `at_most`. `dealing` changes the power
    of an attack or counter-attack, and `taking` what is left after Defense.
    """

    when: Literal["dealing", "taking"]
    other: Filter | None = None
    tags: Tags = ()
    add: Shift = 0
    scale: Literal["half", "double"] | None = None
    at_most: Number | None = None
