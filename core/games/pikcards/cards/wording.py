"""A card's English text, made from its data. "You" is the card's player."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from cardd.core.games.pikcards.cards import language as does
from cardd.core.games.pikcards.cards.language import (
    HITS_TAKEN,
    PLAYERS,
    SELF,
    Ability,
    Aura,
    Compare,
    Condition,
    Count,
    During,
    Exists,
    Filter,
    Modifier,
    Shift,
    Target,
    Trigger,
)
from cardd.core.games.pikcards.cards.library import Card, Weakness

_NOUN_TRAITS = frozenset({"pikmin", "wall", "dolphin_part", "debt_treasure"})
_KINDS = {"minion": "minion", "item": "Item", "area": "Area", "any": "card"}
_WHERE = {
    "anywhere": "",
    "this_lane": "in this lane",
    "next_lanes": "in a next lane",
    "other_lanes": "in another lane",
}
_PICKS = {
    "first": "the leftmost {}",
    "last": "the rightmost {}",
    "weakest": "the weakest {}",
    "strongest": "the strongest {}",
    "random": "a random {}",
}
PLAYER_NAMES = {"me": "you", "opponent": "your opponent", "that_player": "that player"}
_PARTS_OF_THE_DAY = {"morning": "Morning", "afternoon": "Afternoon", "night": "Night"}


def title(tag: str) -> str:
    return "Multi-Attack" if tag == "multi_attack" else tag.replace("_", " ").title()


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *most, last = [*words] or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def titles(tags: Iterable[str], conjunction: str = "and") -> str:
    return listed(map(title, tags), conjunction)


def signed(number: int) -> str:
    return f"{number:+}".replace("-", "−")


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def one(noun: str) -> str:
    if noun.startswith("other "):
        return "an" + noun
    return f"an {noun}" if noun[0].lower() in "aeiou" else f"a {noun}"


def plural(noun: str) -> str:
    if noun.endswith("Pikmin"):
        return noun
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def so_many(amount: str, noun: str) -> str:
    return one(noun) if amount == "1" else f"{amount} {plural(noun)}"


def possessive(noun: str) -> str:
    return {"you": "your", "it": "its"}.get(noun, noun + "'s")


def noun(match: Filter, many: bool = False) -> str:
    """A filter in words, without an article: "other friendly Pikmin in this lane"."""
    kind, tags = match.name or _KINDS[match.kind], [title(tag) for tag in match.has]
    if kind == "minion" and match.has and _NOUN_TRAITS.issuperset(match.has):
        head = listed(map(plural, tags) if many else tags, "or")
    else:
        head = f"{listed(tags, 'or')} {plural(kind) if many else kind}".lstrip()
    words = [
        "other" * match.another,
        _either(match.buried, "buried", "unburied"),
        _either(match.wounded, "wounded", "unhurt"),
        "" if match.side == "any" else match.side,
        ", ".join(f"non-{title(tag)}" for tag in match.lacks),
        head,
        "in the next lanes" if many and match.where == "next_lanes" else _WHERE[match.where],
        _either(match.in_area, "in an Area", "outside any Area"),
    ]
    limits = [
        f"{bounds(least, most)} {stat}"
        for stat, least, most in (
            ("Attack", match.attack_at_least, match.attack_at_most),
            ("Health", match.health_at_least, match.health_at_most),
        )
        if (least, most) != (None, None)
    ]
    return " ".join(filter(None, [*words, f"with {listed(limits)}" if limits else ""]))


def bounds(least: int | str | None, most: int | str | None) -> str:
    if least is None or most is None:
        return f"{most} or less" if least is None else f"{least} or more"
    return f"exactly {least}" if least == most else f"{least} to {most}"


def _either(flag: bool | None, yes: str, no: str) -> str:
    return "" if flag is None else yes if flag else no


class Speaker:
    """Words one sentence of a card, and remembers enough to say "it" and to explain each X.

    `other` is what the sentence calls the other card of its trigger.
    """

    def __init__(self, card: Card, other: str = "that card") -> None:
        self.card, self.other = card, other
        self._last: Target | None = None
        self._unknowns: list[str] = []

    @property
    def itself(self) -> str:
        return f"this {title(self.card.kind) if self.card.kind != 'minion' else 'minion'}"

    def forget(self) -> None:
        """Stops saying "it", since something else was named."""
        self._last = None

    def target(self, target: Target) -> str:
        if target.who in PLAYERS:
            return PLAYER_NAMES[target.who]
        again, self._last = target == self._last, target
        if target.who == "cards":
            return _cards(target)
        name = "it" if again else self._single(target)
        return f"{name} (if it {_is(target.match)})" if target.match else name

    def _single(self, target: Target) -> str:
        if target.who == "self" or (target.who == "chosen" and self.card.kind == "item"):
            return "the carrier" if self.card.kind == "item" else self.itself
        if target.who == "chosen":
            return f"the chosen {_KINDS[(self.card.choose or Filter()).kind]}"
        return "the opposing minion" if target.who == "opposing" else self.other

    def amount(self, amount: int | Count) -> str:
        """The number, or a letter that `unknowns` then explains."""
        if isinstance(amount, int):
            return str(amount).replace("-", "−")
        meaning = self._count(amount)
        if meaning not in self._unknowns:
            self._unknowns.append(meaning)
        return _letter(self._unknowns.index(meaning))

    def change(self, amount: int | Count) -> str:
        return signed(amount) if isinstance(amount, int) else "+" + self.amount(amount)

    def unknowns(self) -> str:
        meanings = [f"{_letter(index)} is {each}" for index, each in enumerate(self._unknowns)]
        self._unknowns = []
        return f", where {listed(meanings)}" if meanings else ""

    def _count(self, count: Count) -> str:
        words = self._counted(count)
        if count.times < 0 < count.plus:
            times = "" if count.times == -1 else f"{-count.times} times "
            return f"{count.plus} minus {times}{words}"
        times = {1: "", 2: "twice ", -1: "minus "}.get(
            count.times, f"{self.amount(count.times)} times "
        )
        plus = f" {'plus' if count.plus > 0 else 'minus'} {abs(count.plus)}" if count.plus else ""
        return times + words + plus

    def _counted(self, count: Count) -> str:
        fixed = {"damage": "the damage", "time": "the Time left", "round": "the round's number"}
        if count.count in fixed:
            return fixed[count.count]
        of, stat = count.of, title(count.count).replace("Wounds", "lost Health")
        several = of.who == "cards" and of.pick == "all"
        name = noun(of.match or Filter(), many=True) if several else self._plainly(of)
        if count.count == "cards":
            return f"the number of {name}" if several else f"1 for {name}, if there is one"
        if count.count in ("hand", "deck", "energy"):
            holder = name if of.who in PLAYERS else f"{possessive(self._plainly(of))} player"
            whose = possessive("you" if of == Target("self") else holder)
            if count.count == "energy":
                return f"{whose} Energy"
            return f"the number of cards in {whose} {count.count}"
        if several:
            return f"the total {stat} of all {name}"
        return f"the {stat} of {name}" if of.match else f"{possessive(name)} {stat}"

    def _plainly(self, target: Target) -> str:
        """Never "it", for a phrase that stands elsewhere in the sentence than it was made."""
        return Speaker(self.card, self.other).target(target)

    def conditions(self, conditions: Iterable[Condition]) -> str:
        return listed(map(self._condition, conditions))

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, During):
            return f"it is {_PARTS_OF_THE_DAY[condition.part]}"
        if isinstance(condition, Compare):
            least, most = (
                None if limit is None else self.amount(limit)
                for limit in (condition.at_least, condition.at_most)
            )
            return f"{self._count(condition.value)} is {bounds(least, most)}"
        target, holds = condition.target, isinstance(condition, Exists)
        if target.who in PLAYERS:
            return f"{PLAYER_NAMES[target.who]} {'can' if holds else 'cannot'} be named"
        if target.who == "cards" or (target.who == "opposing" and not target.match):
            self.forget()
            name = noun(target.match or Filter()) if target.who == "cards" else "opposing minion"
            return f"there is {one(name)}" if holds else f"there is no {name}"
        return f"{self.target(Target(target.who))} {_is(target.match or Filter(), holds)}"


def _is(match: Filter, holds: bool = True) -> str:
    """What a card that is already named is like: "is buried", "has 2 or less Health"."""
    words, verb = noun(match), "is" if holds else "is not"
    if words.startswith("minion with "):
        return ("has" if holds else "does not have") + words.removeprefix("minion with")
    if words.startswith("minion "):
        return verb + words.removeprefix("minion")
    if re.fullmatch(r"(buried|unburied|wounded|unhurt|friendly) minion", words):
        return f"{verb} {words.removesuffix(' minion')}"
    return f"{verb} {'on the field' if words == 'minion' else one(words)}"


def _cards(target: Target) -> str:
    match = target.match or Filter()
    if target.pick != "all":
        return _PICKS[target.pick].format(noun(match))
    alone = match.kind == "area" or (match.kind == "minion" and match.side != "any")
    return f"{'the' if alone and match.where == 'this_lane' else 'each'} {noun(match)}"


def _letter(index: int) -> str:
    return chr(ord("A") + (ord("X") - ord("A") + index) % 26)


_LANES = {
    "this_lane": "this lane",
    "that_lane": "that lane",
    "left": "the lane to the left",
    "right": "the lane to the right",
    "next_lanes": "a free next lane",
    "any": "the first free lane",
    "random": "a random free lane",
}
_SEVERAL_LANES = {
    "next_lanes": "the next lanes",
    "any": "the first free lanes",
    "random": "random free lanes",
}
_HANDS = {"owner": "its owner", "other_player": "its owner's opponent", **PLAYER_NAMES}


def effect_words(say: Speaker, effect: does.Effect) -> str:
    return (_on_the_field(say, effect) or _for_a_player(say, effect)) + say.unknowns()


def changes(say: Speaker, **amounts: Shift) -> list[str]:
    return [f"{say.change(amount)} {stat.title()}" for stat, amount in amounts.items() if amount]


def unsigned(say: Speaker, shift: Shift) -> tuple[bool, str]:
    """Whether it is a loss, and its size."""
    words = say.amount(shift)
    return words.startswith("−"), words.removeprefix("−")


def _on_the_field(say: Speaker, effect: does.Effect) -> str:
    words = ""
    match effect:
        case does.Move(target, to):
            words = f"move {say.target(target)} to {_LANES[to]}"
        case does.ReturnToHand(target, to):
            words = f"return {say.target(target)} to {possessive(_HANDS[to])} hand"
        case does.Discard(target) if target.who not in PLAYERS:
            words = f"discard {say.target(target)}"
        case does.Damage(target, amount, tags):
            damage = " ".join(filter(None, [say.amount(amount), titles(tags), "damage"]))
            words = f"deal {damage} to {say.target(target)}"
        case does.CounterAttack(amount):
            usual = amount == Count("attack")
            words = "counter-attack" + ("" if usual else f" for {say.amount(amount)}")
        case does.Heal(target, amount) | does.OverHeal(target, amount):
            verb = "heal" if isinstance(effect, does.Heal) else "OverHeal"
            whom = "yourself" if target.who == "me" else say.target(target)
            words = f"{verb} {whom} by {say.amount(amount)}"
        case does.ChangeStats(target, attack, health, defense):
            gifts = changes(say, attack=attack, health=health, defense=defense)
            words = f"give {say.target(target)} {listed(gifts) or 'nothing'}"
        case does.Give(target, tags):
            words = f"give {say.target(target)} {titles(tags) or 'nothing'}"
        case does.Take(target, tags):
            words = f"take {titles(tags) or 'nothing'} from {say.target(target)}"
    return words + " until the end of the round" * bool(getattr(effect, "until", None))


def _for_a_player(say: Speaker, effect: does.Effect) -> str:
    words = ""
    match effect:
        case does.Draw(amount, player):
            words = f"{_has(player, 'draw')} {so_many(say.amount(amount), 'card')}"
        case does.Conjure(card, copy_of, amount, player):
            cards = so_many(say.amount(amount), card or "copy")
            words = f"{_has(player, 'conjure')} {cards}"
            words += f" of {say.target(copy_of)}" if copy_of else ""
        case does.Summon(card, lanes, amount, player):
            where = _LANES[lanes] if amount == 1 else (_LANES | _SEVERAL_LANES)[lanes]
            words = f"{_has(player, 'summon')} {so_many(say.amount(amount), card)} in {where}"
        case does.ShuffleIn(card, amount, player):
            deck = possessive(PLAYER_NAMES[player])
            words = f"shuffle {so_many(say.amount(amount), card)} into {deck} deck"
        case does.Discard(target, amount):
            cards = so_many(say.amount(amount), "card")
            hand = "your" if target.who == "me" else "their"
            words = f"{_has(target.who, 'discard')} {cards} at random from {hand} hand"
        case does.Gain(energy, time, player):
            words = listed(_gains(say, player, energy, time)) or "gain nothing"
    say.forget()
    return words


def _gains(say: Speaker, player: str, energy: Shift, time: Shift) -> Iterator[str]:
    if energy:
        lost, amount = unsigned(say, energy)
        yield f"{_has(player, 'lose' if lost else 'gain')} {amount} Energy"
    if time:
        lost, amount = unsigned(say, time)
        yield f"take {amount} Time from the pool" if lost else f"add {amount} Time to the pool"


def _has(player: str, verb: str) -> str:
    return verb if player == "me" else f"{PLAYER_NAMES[player]} {verb}s"


TIMES_OF_DAY = {
    "start_of_round": "Start of Round",
    "start_of_night": "Start of Night",
    "end_of_night": "End of Night",
    "end_of_round": "End of Round",
}
_PLACES = {
    "anywhere": "the field",
    "this_lane": "this lane",
    "next_lanes": "a next lane",
    "other_lanes": "another lane",
}
_COMINGS_AND_GOINGS = {
    ("card_enters", None): "enters",
    ("card_enters", "played"): "is played into",
    ("card_enters", "moved"): "moves into",
    ("card_leaves", None): "leaves",
    ("card_leaves", "discarded"): "is discarded from",
    ("card_leaves", "returned"): "is returned from",
    ("card_leaves", "moved"): "moves out of",
}
_ON_THE_FIELD = {
    "played": "is played",
    "moved": "moves",
    "discarded": "is discarded",
    "returned": "is returned",
}
_USUAL_WEAKNESS = Weakness("fire").amount


@lru_cache(maxsize=1024)
def card_text(card: Card) -> tuple[str, ...]:
    """All that the card does, as sentences, but for its costs, stats, elements and traits."""
    return (
        *_choices(card),
        *(_aura(card, aura) for aura in card.auras),
        *(_modifier(card, modifier) for modifier in card.modifiers),
        *(_ability(card, ability) for ability in card.abilities),
        *_small_print(card),
    )


def _choices(card: Card) -> Iterator[str]:
    if card.choose_lane:
        yield "Choose a lane."
    if card.choose and card.kind == "item":
        yield f"Attach to {one(noun(card.choose))}."
    elif card.choose:
        verb = "Choose" if card.kind == "exploration" else "As you play this, choose"
        yield f"{verb} {one(noun(card.choose))}."


def _small_print(card: Card) -> Iterator[str]:
    if card.onion:
        yield f"Onion: when you return {one(card.onion)}, conjure another."
    if card.mystery:
        yield "Mystery: face down until the Night."
    if card.immunities:
        yield f"Immune to {titles(card.immunities)}."
    if card.weaknesses:
        yield f"Weak to {listed(map(_weakness, card.weaknesses))}."
    if card.kind == "minion" and card.carry != 1:
        yield f"Carries {so_many(str(card.carry or 'no'), 'Item')}."
    if card.fifth:
        yield "Starts in your hand."


def _weakness(weakness: Weakness) -> str:
    if weakness.lethal:
        return f"{title(weakness.to)} (lethal)"
    return title(weakness.to) + f" (+{weakness.amount})" * (weakness.amount != _USUAL_WEAKNESS)


def _ability(card: Card, ability: Ability) -> str:
    trigger = ability.trigger
    say = Speaker(card, _name_for_the_other(trigger))
    when = _when(say, trigger)
    condition = f"if {say.conditions(ability.conditions)}{say.unknowns()}, "
    deeds = [effect_words(say, effect) for effect in ability.effects]
    words = (condition if ability.conditions else "") + ", then ".join(deeds)
    if card.kind == "exploration":
        return sentence(words)
    if trigger.on in TIMES_OF_DAY:
        return f"{TIMES_OF_DAY[trigger.on]}: {sentence(words)}"
    return sentence(f"when {when}, {words}")


def _name_for_the_other(trigger: Trigger) -> str:
    if trigger.on in HITS_TAKEN:
        return "the attacker"
    if trigger.on == "deals_damage":
        return "the minion hit"
    return f"that {noun(Filter(kind=(trigger.other or Filter()).kind))}"


def _when(say: Speaker, trigger: Trigger) -> str:
    on = trigger.on
    if on in TIMES_OF_DAY:
        return ""
    if on in ("player_draws", "player_conjures"):
        verb = on.removeprefix("player_")
        whom = {"any": f"a player {verb}", "opponent": f"your opponent {verb}"}
        return f"{whom.get(trigger.player, 'you ' + verb[:-1])} a card"
    if on in ("card_enters", "card_leaves"):
        return _coming_or_going(say.card, trigger)
    if on in ("played", "discarded"):
        if say.card.kind != "item":
            say.target(SELF)
        return on
    if on in ("enters_lane", "returned"):
        deed = "enters a lane" if on == "enters_lane" else _ON_THE_FIELD[on]
        return f"{say.target(SELF)} {_ON_THE_FIELD.get(trigger.how or '', deed)}"
    return _hit(say, trigger)


def _coming_or_going(card: Card, trigger: Trigger) -> str:
    other = trigger.other or Filter()
    side = {"any": other.side, "me": "friendly", "opponent": "enemy"}[trigger.player]
    another = side != "enemy" and other.kind in ("any", card.kind)
    name = one(noun(replace(other, where="anywhere", side=side, another=another)))
    if other.where == "anywhere" and trigger.how:
        return f"{name} {_ON_THE_FIELD[trigger.how]}"
    return f"{name} {_COMINGS_AND_GOINGS[trigger.on, trigger.how]} {_PLACES[other.where]}"


def _hit(say: Speaker, trigger: Trigger) -> str:
    direct, other = "direct " * trigger.direct, one(noun(trigger.other)) if trigger.other else ""
    if trigger.on == "neighbor_attacked":
        manner = " directly" * trigger.direct
        words, link = f"a friendly minion in a next lane is attacked{manner}", "by"
    elif trigger.on == "weakness_hit":
        words, link = f"{say.target(SELF)} takes a {direct}hit that it is weak to", "from"
    elif trigger.on == "takes_damage":
        words, link = f"{say.target(SELF)} takes {direct}damage", "from"
    else:
        words, link = f"{say.target(SELF)} deals {direct}damage", "to"
    if not other and trigger.player == "any":
        return words
    say.forget()
    side = {"any": "", "me": "your side", "opponent": "your opponent's side"}[trigger.player]
    return f"{words} {link} {' on '.join(filter(None, [other, side]))}"


def _aura(card: Card, aura: Aura) -> str:
    say = Speaker(card)
    condition = _while(say, aura)
    subject = say.target(aura.target)
    gifts = changes(say, attack=aura.attack, health=aura.health, defense=aura.defense)
    gifts += [title(tag) for tag in aura.gives if tag != "pikmin"]
    parts = [
        f"has {listed(gifts)}" if gifts else "",
        "counts as a Pikmin" if "pikmin" in aura.gives else "",
        f"loses {titles(aura.takes)}" if aura.takes else "",
    ]
    state = listed(filter(None, parts)) or "is unchanged"
    return sentence(f"{condition}{subject} {state}{say.unknowns()}")


def _modifier(card: Card, modifier: Modifier) -> str:
    say = Speaker(card)
    condition = _while(say, modifier)
    subject, add = say.target(modifier.target), modifier.add
    verb, link = ("deals", "to") if modifier.when == "dealing" else ("takes", "from")
    steps = []
    if add:
        less, amount = unsigned(say, add)
        steps.append(f"{amount} {'less' if less else 'more'}")
    if modifier.scale:
        steps.append(modifier.scale)
    if modifier.at_most is not None:
        steps.append(f"at most {modifier.at_most}" if modifier.at_most else "no")
    first, *rest = steps or ["the usual"]
    words = [
        f"{condition}{subject} {verb} {first}",
        titles(modifier.tags, "or"),
        "damage",
        f"{link} {noun(modifier.other, many=True)}" if modifier.other else "",
    ]
    afterwards = "".join(f", then {'none' if step == 'no' else step}" for step in rest)
    rounding = " (rounded up)" * (modifier.scale == "half")
    return sentence(" ".join(filter(None, words)) + afterwards + rounding + say.unknowns())


def _while(say: Speaker, lasting: Aura | Modifier) -> str:
    return f"while {say.conditions(lasting.conditions)}, " if lasting.conditions else ""
