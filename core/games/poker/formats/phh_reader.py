"""Reads hand histories in the PHH format, which is TOML, and replays them by the game's rules."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from math import inf
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from cardd.core.game import RefusalError
from cardd.core.games.poker.rules.betting import Hand
from cardd.core.games.poker.rules.options import HOLDEM, OMAHA, Variant
from cardd.core.games.poker.rules.strength import CARD_NUMBERS, strength
from cardd.protocol.text import clean, quote, shorten

_MOST_PLAYERS = 23  # as many as one deck can serve
_MOST_CHARACTERS = 1 << 20
_MOST_KEY_PARTS = 8  # `tomllib` takes time and memory as the square of a key's parts.
_MOST_CHIPS = 10**15
_MOST_DECIMALS = 8
_UNKNOWN_STACK = _MOST_CHIPS
_VARIANTS = {variant.code: variant for variant in (HOLDEM, OMAHA)}
_AMOUNTS = ("antes", "blinds_or_straddles", "min_bet", "starting_stacks")
_BET = re.compile(r"(?i)\bcbr\s+([0-9]{0,18}\.[0-9]{1,30})")

_STRING_OR_COMMENT = (
    r'''"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:"{3,5})?|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''[\s\S]*?(?:'{3,5}|\Z)|'[^'\n]*+'?|\#.*"""
)
# Strings and comments are matched only so that nothing inside them is taken for a heading.
_HEADING = re.compile(
    r"""^[ \t]*\[[ \t]*(?P<name>[^\W_][\w-]*|"[^"\n]*"|'[^'\n]*')[ \t]*\][ \t]*(?=\#|$)|"""
    + _STRING_OR_COMMENT,
    re.MULTILINE,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_MOST_KEY_PARTS}}}")

_Chips = Annotated[int, Meta(ge=0, le=_MOST_CHIPS)]
_Blind = Annotated[int, Meta(ge=-_MOST_CHIPS, le=_MOST_CHIPS)]
_Stack = Annotated[int, Meta(ge=1, le=_MOST_CHIPS)]
_Fraction = Annotated[float, Meta(ge=0)]


class HistoryError(Exception):
    """A history that cannot be read, or that breaks the rules."""


class HandRecord(Struct, frozen=True):
    """The fields of a hand that matter to the rules. Lists are by position, as in `Hand`.

    A negative blind is a post, such as that for a missed blind. The amounts that the hand starts
    with are whole chips, each the last of the record's `decimals`, such as a cent.
    """

    variant: str
    decimals: int
    antes: list[_Chips]
    blinds_or_straddles: list[_Blind]
    min_bet: _Stack
    starting_stacks: Annotated[list[_Stack], Meta(min_length=2, max_length=_MOST_PLAYERS)]
    actions: list[str]
    ante_trimming_status: bool = False
    players: list[str] | None = None
    finishing_stacks: list[_Chips | _Fraction] | None = None
    second_board: str = msgspec.field(default="", name="_second_board")

    def amount(self, chips: int) -> int | float:
        """Chips as the record writes them."""
        unit: int = 10**self.decimals
        return chips / unit if chips % unit else chips // unit

    def stacks(self, chips: Sequence[int]) -> list[int | float | None]:
        """Each position's chips as the record writes them, or None if its stack is unknown."""
        known = [stack != _UNKNOWN_STACK for stack in self.starting_stacks]
        return [
            self.amount(own) if is_known else None
            for own, is_known in zip(chips, known, strict=True)
        ]


def begin_recorded(
    variant: Variant,
    stacks: Sequence[int],
    antes: Sequence[int],
    blinds: Sequence[int],
    min_bet: int,
    dead: bool,
) -> Hand:
    """`Hand.begin` for blinds as PHH has them, where a negative one is a post."""
    posts = [(position, -blind) for position, blind in enumerate(blinds) if blind < 0]
    return Hand.begin(
        stacks, antes, [max(0, blind) for blind in blinds], min_bet, dead, posts, variant.pot_limit
    )


class Section(NamedTuple):
    """The text of one hand, its heading's name if it has one, and the line on which it starts."""

    name: str | None
    line: int
    text: str


def sections(parts: Iterable[str]) -> Iterator[Section]:
    """Cuts a file, which comes in parts, at its headings. So a long one is never held whole."""
    name, line, text = None, 1, ""
    for part in chain(parts, [None]):
        text += (part or "").replace("\N{NO-BREAK SPACE}", " ")  # as when pasted from a web page
        # What is near a part's end may be in a string that the next part closes.
        start, end = 0, len(text) - (0 if part is None else _MOST_CHARACTERS)
        for match in _HEADING.finditer(text):
            if match.start() > end or match.end() - start > 2 * _MOST_CHARACTERS:
                break
            if match["name"]:
                yield Section(name, line, text[start : match.start()])
                line += text.count("\n", start, match.start())
                name, start = match["name"].strip("\"'"), match.end()
        text = text[start:]
        if len(text) > 3 * _MOST_CHARACTERS:
            break  # `read_hand` refuses what is left.
    yield Section(name, line, text)


def read_hand(section: Section) -> HandRecord | None:
    """A section's hand, or None for the comments and blank lines before the first heading."""
    fields = {key.lower(): _whole(value) for key, value in _parse_toml(section).items()}
    if not fields and section.name is None:
        return None
    variant = fields.get("variant")
    if not isinstance(variant, str):
        raise HistoryError("it has no variant, so it is not a PHH hand")
    fields["variant"] = variant.strip().upper()
    if fields["variant"] not in _VARIANTS:
        raise HistoryError(
            f"its variant is {quote(variant)}, and only no-limit Texas hold'em "
            '("NT") and pot-limit Omaha ("PO") can be replayed'
        )
    try:
        record = msgspec.convert(_in_chips(fields), HandRecord)
    except msgspec.ValidationError as error:
        raise HistoryError(_plainly(error)) from None
    size = len(record.starting_stacks)
    for field in ("antes", "blinds_or_straddles", "players", "finishing_stacks"):
        values = getattr(record, field)
        if values is not None and len(values) != size:
            raise HistoryError(f"{field} has {len(values)} entries, but there are {size} players")
    if -min(record.blinds_or_straddles) > max(record.blinds_or_straddles):
        raise HistoryError("blinds_or_straddles has a post that is larger than every blind")
    return record


def _parse_toml(section: Section) -> dict[str, Any]:
    if len(section.text) > _MOST_CHARACTERS:
        raise HistoryError(
            f"it is longer than {_MOST_CHARACTERS:,} characters, the limit of a hand"
        )
    if _LONG_KEY.search(re.sub(_STRING_OR_COMMENT, "_", section.text)):
        raise HistoryError(f"it has a key of more than {_MOST_KEY_PARTS} dotted parts")
    try:
        return tomllib.loads(section.text)
    except RecursionError:
        raise HistoryError("its lists are nested too deeply") from None
    except ValueError as error:
        reason = re.sub(
            r"(?<=at line )\d+", lambda n: str(int(n[0]) + section.line - 1), str(error)
        )
        raise HistoryError(f"it is not valid TOML: {reason}") from None


def _whole(value: Any) -> Any:
    """The value with whole floats as ints, since some programs write 100 chips as 100.0."""
    if isinstance(value, list):
        return [int(v) if isinstance(v, float) and v.is_integer() else v for v in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _in_chips(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields with their amounts in whole chips: cents, if any amount has a fraction."""

    def listed(key: str) -> list[Any]:
        return value if isinstance(value := fields.get(key), list) else [value]

    def is_amount(value: object) -> bool:
        return type(value) in (int, float) and abs(value) <= _MOST_CHIPS  # type: ignore[arg-type]

    bets = [
        bet
        for text in listed("actions")
        if type(text) is str
        for bet in _BET.findall(text.partition("#")[0])
    ]
    amounts = [*map(float, bets), *(value for key in _AMOUNTS for value in listed(key))]
    fractions = [
        f"{_exactly(str(value)):f}".partition(".")[2]
        for value in amounts
        if type(value) is float and is_amount(value)
    ]
    decimals = max(2, *map(len, fractions)) if any(fractions) else 0

    def in_chips(value: Any) -> Any:
        if isinstance(value, list):
            return [v if isinstance(v, list) else in_chips(v) for v in value]
        return int(_exactly(str(value)).scaleb(decimals)) if is_amount(value) else value

    scaled = {key: in_chips(fields[key]) for key in _AMOUNTS if key in fields}
    if isinstance(stacks := scaled.get("starting_stacks"), list):
        scaled["starting_stacks"] = [_UNKNOWN_STACK if stack == inf else stack for stack in stacks]
    return fields | scaled | {"decimals": decimals}


def _exactly(number: str) -> Decimal:
    """A number without the noise that floating point leaves in its last digits."""
    return round(Decimal(number), _MOST_DECIMALS).normalize()


def _plainly(error: msgspec.ValidationError) -> str:
    reason, _, where = str(error).replace("`", "").partition(" - at $.")
    if not where:
        return reason.replace("Object missing required field", "it lacks the field")
    if reason == "Expected int, got float":
        return f"{where} is not an amount of chips"
    return f"{where}: {reason[0].lower()}{reason[1:]}"


_UNKNOWN = "??"
_PLAYER = re.compile(r"p([0-9]{1,2})")
_CHIPS = re.compile(r"[0-9]{1,18}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}")
_LONGEST_QUOTE = 200


def replay(record: HandRecord) -> list[int] | None:
    """Plays a hand to its finishing chips, or None if it stops before the winners are known."""
    playback = _Playback(record)
    for number, action in enumerate(record.actions, 1):
        try:
            playback.play(action.partition("#")[0].lower().split())
        except RefusalError as refusal:
            written = shorten(clean(action[: 2 * _LONGEST_QUOTE]), _LONGEST_QUOTE)
            scaled = record.decimals and "cbr" in action.lower()
            unit = f" (A chip is {record.amount(1):.{record.decimals}f}.)" if scaled else ""
            raise HistoryError(
                f"action {number}, '{written}', is illegal. {refusal.message}{unit}"
            ) from None
    try:
        return playback.finish(record.second_board.lower().split())
    except RefusalError as refusal:
        raise HistoryError(f"_second_board is illegal. {refusal.message}") from None


class _Playback:
    """A recorded hand, played one action at a time through the `Hand` that games use."""

    def __init__(self, record: HandRecord) -> None:
        stacks, antes, blinds = record.starting_stacks, record.antes, record.blinds_or_straddles
        if len(stacks) == 2:
            antes, blinds = antes[::-1], blinds[::-1]
        dead_antes = not record.ante_trimming_status or len(set(antes)) > 1
        variant, self.decimals = _VARIANTS[record.variant], record.decimals
        self.hole_cards = variant.hole_cards
        self.hand = begin_recorded(variant, stacks, antes, blinds, record.min_bet, dead_antes)
        self.holes: list[list[str]] = [[] for _ in stacks]
        self.board: list[str] = []
        self.seen: set[str] = set()
        self.mucked: list[int] = []
        self.any_shown = False
        self.all_dealt = False
        self.spare_check = True

    def play(self, words: list[str]) -> None:
        match words:
            case []:
                pass
            case ["d", "dh", player, *cards] if cards:
                self._deal_hole(self._position(player), _cards(cards))
            case ["d", "db", *cards] if cards:
                self._deal_board(_cards(cards))
            case [player, "sm", *cards]:
                self._show_or_muck(self._position(player), cards)
            case [player, "f"]:
                self.hand.fold(self._in_turn(player))
            case [player, "cc"]:
                self._check_or_call(player)
            case [player, "cbr", amount]:
                self.hand.raise_to(self._in_turn(player), _chips(amount, self.decimals))
            case _:
                raise RefusalError("The actions are only d dh, d db, f, cc, cbr AMOUNT and sm.")

    def finish(self, second_board: list[str]) -> list[int] | None:
        hand, boards = self.hand, [self.board]
        if hand.actor is not None:
            return None
        hand.close_round()
        if second := _cards(second_board):
            if len(second) != 5 or len(set(second)) < 5:
                raise RefusalError("A board is five cards.")
            self._take_from_deck([card for card in second if card not in self.board])
            boards.append(second)
        runs = [run for board in boards if (run := self._strengths(board))]
        if len(runs) < len(boards):
            return None
        hand.settle(*runs)
        return hand.stacks

    def _strengths(self, board: list[str]) -> dict[int, int]:
        """Each live hand's strength, or nothing if the record does not tell who wins."""
        # Whoever mucks loses to all who show, and to all who muck later.
        strengths = {player: n - len(self.mucked) for n, player in enumerate(self.mucked)}
        claimants = [player for player in self.hand.live if player not in self.mucked]
        if len(claimants) < 2:
            return strengths | dict.fromkeys(claimants, 0)
        # A hand that is still unknown loses to one that was shown, but not to another like it.
        unknown = {player for player in claimants if _UNKNOWN in self.holes[player]}
        rivals = [set(pot.contenders) - set(self.mucked) for pot in self.hand.pots()]
        undecided = any(len(among) > 1 and among <= unknown for among in rivals)
        if len(board) < 5 or _UNKNOWN in board or undecided or (unknown and not self.any_shown):
            return {}
        for player in claimants:
            hole = tuple(self.holes[player])
            strengths[player] = 0 if player in unknown else strength(hole, tuple(board))
        return strengths

    def _position(self, word: str) -> int:
        match = _PLAYER.fullmatch(word)
        if not match or not 1 <= int(match[1]) <= len(self.holes):
            raise RefusalError(f"The players are p1 to p{len(self.holes)}.")
        return int(match[1]) - 1

    def _in_turn(self, word: str) -> int:
        player, hand = self._position(word), self.hand
        self._need_hole_cards()
        if player == hand.actor:
            return player
        if player not in hand.live:
            raise RefusalError(f"p{player + 1} has folded.")
        if hand.actor is not None:
            raise RefusalError(f"It is p{hand.actor + 1}'s turn.")
        if self._betting_is_over():
            raise RefusalError("The betting of this hand is over.")
        raise RefusalError("This round of betting is over: the board's cards come next.")

    def _check_or_call(self, word: str) -> None:
        player, hand = self._position(word), self.hand
        has_chips = player in hand.live and hand.stacks[player]
        if self.spare_check and hand.actor is None and has_chips and not hand.has_acted(player):
            # Some programs give the last player with chips a turn, though it can change nothing.
            self.spare_check = False
        elif hand.to_call(self._in_turn(word)):
            hand.call(player)
        else:
            hand.check(player)

    def _need_hole_cards(self) -> None:
        if not self.all_dealt:
            for player, hole in enumerate(self.holes):
                if len(hole) < self.hole_cards:
                    raise RefusalError(f"p{player + 1} has not been dealt all their cards yet.")
            self.all_dealt = True

    def _betting_is_over(self) -> bool:
        return self.hand.actor is None and (len(self.board) == 5 or not self.hand.can_bet_on())

    def _take_from_deck(self, cards: list[str]) -> None:
        for card in cards:
            if card in self.seen:
                raise RefusalError(f"{card} has been dealt already.")
            if card != _UNKNOWN:
                self.seen.add(card)

    def _deal_hole(self, player: int, cards: list[str]) -> None:
        if len(self.holes[player]) + len(cards) > self.hole_cards:
            raise RefusalError(f"A player gets {self.hole_cards} cards.")
        self._take_from_deck(cards)
        self.holes[player] += cards

    def _deal_board(self, cards: list[str]) -> None:
        hand = self.hand
        self._need_hole_cards()
        if hand.actor is not None:
            raise RefusalError(f"The betting is not over: it is p{hand.actor + 1}'s turn.")
        if len(hand.live) == 1:
            raise RefusalError("The hand is over: all but one have folded.")
        if len(self.board) == 5:
            raise RefusalError("The board has its five cards already.")
        if len(cards) != (1 if self.board else 3):
            raise RefusalError("The flop is three cards, and the turn and the river one each.")
        self._take_from_deck(cards)
        self.board += cards
        hand.close_round()
        if hand.can_bet_on():
            hand.open_round()

    def _show_or_muck(self, player: int, words: list[str]) -> None:
        self._need_hole_cards()
        if player not in self.hand.live or player in self.mucked:
            raise RefusalError(f"p{player + 1} has given up their cards.")
        if not self._betting_is_over():
            raise RefusalError("No hand is shown or mucked until the betting is over.")
        if not words:
            self.mucked.append(player)
            return
        if words != ["-"]:
            self._show(player, _cards(words))
        self.any_shown |= _UNKNOWN not in self.holes[player]

    def _show(self, player: int, cards: list[str]) -> None:
        known = [card for card in self.holes[player] if card != _UNKNOWN]
        new = [card for card in cards if card not in (*known, _UNKNOWN)]
        faces, size = [card for card in cards if card != _UNKNOWN], self.hole_cards
        if len(cards) != size or len(set(faces)) < len(faces) or len(known + new) > size:
            raise RefusalError(f"p{player + 1} was dealt {''.join(self.holes[player])}.")
        self._take_from_deck(new)
        self.holes[player] = [*known, *new, *[_UNKNOWN] * size][:size]


def _cards(words: list[str]) -> list[str]:
    text = "".join(words).replace("10", "t")
    cards = [text[at : at + 2].capitalize() for at in range(0, len(text), 2)]
    for card in cards:
        if card not in CARD_NUMBERS and card != _UNKNOWN:
            raise RefusalError(f"{quote(card)} is not a card, such as Ah or Td.")
    return cards


def _chips(word: str, decimals: int) -> int:
    if _CHIPS.fullmatch(word):
        return int(_exactly(word).scaleb(decimals))
    raise RefusalError(f"{quote(word)} is not an amount of chips.")
