"""The stored record of a room: its game, and who sits where. Each change gives a new record."""

import math
import re
import secrets
from bisect import bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardd.core.chance import commitment_to, game_key
from cardd.core.match import AnyGame, Match
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Clock, Fairness, Result, Status
from cardd.protocol.text import MAX_NAME, name_key, same_name, tidy_name

# Seat numbers are never used again in a game, and an audience is 64 bits.
MAX_EVER_SEATED = 60
# No vowels, so that no code is a word, and nothing that reads as another letter or digit.
CODE_ALPHABET = "BCDFGHJKMNPQRSTVWXZ23456789"
TOURNAMENT_LETTER = "T"
_HOUSE_BOT_NAME = re.compile(r"(random|easy|medium|hard) bot( \d+)?")


def new_secret() -> bytes:
    return secrets.token_bytes(32)


def new_code(length: int) -> str:
    """A table's code, which never begins as a tournament's does."""
    first = secrets.choice(CODE_ALPHABET.replace(TOURNAMENT_LETTER, ""))
    return first + "".join(secrets.choice(CODE_ALPHABET) for _ in range(length - 1))


def bot_name(level: str, taken: Collection[str]) -> str:
    name = f"{level.capitalize()} bot"
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 2))
    return next(one for one in (name, *numbered) if one not in taken)


def new_tournament_code(extra_length: int) -> str:
    return TOURNAMENT_LETTER + new_code(3 + extra_length)


def stand_in_name(person: str) -> str:
    return f"bot for {person}"


def read_name(given: str) -> str:
    name = tidy_name(given[: 10 * MAX_NAME])
    if len(name) > MAX_NAME or len(given) > 10 * MAX_NAME:
        raise RefusalError(f"A name is at most {MAX_NAME} characters.", Code.BAD_NAME)
    if not name:
        raise RefusalError("A name needs at least one visible character.", Code.BAD_NAME)
    if _HOUSE_BOT_NAME.fullmatch(name_key(name)):
        raise RefusalError(f"{name} is a house bot's name. Choose another.", Code.NAME_TAKEN)
    return name


class Sitter(Struct, frozen=True, omit_defaults=True):
    """A player, or with `house` a house bot. `level` is the bot that makes this seat's moves."""

    name: str
    house: bool = False
    level: str | None = None
    setup: dict[str, Any] = {}
    entropy: str = ""
    left: bool = False
    away: bool = False
    """Their time ran out too often in a row, and they are not waited for."""
    timeouts: int = 0
    bank_used: float = 0
    handovers: tuple[int, ...] = ()
    """The numbers of the moves at which a stand-in took the seat and gave it back, in turn."""

    def has_stand_in(self, move: float = math.inf) -> bool:
        """Whether a stand-in plays for this person, or did at the move with that number."""
        return bisect_right(self.handovers, move) % 2 == 1

    @property
    def awaits_stand_in(self) -> bool:
        """Whether a stand-in is due to play for this person, but has yet to begin."""
        return bool(self.level) and not self.house and not self.has_stand_in()

    def handed_over(self, move: int) -> Self:
        return replace(self, handovers=(*self.handovers, move))

    def returned(self, move: int) -> Self:
        """The person back in their seat, from that move on."""
        back = self.handed_over(move) if self.has_stand_in() else self
        return replace(back, left=False, away=False, level=None, timeouts=0)


class Table(Struct, frozen=True, kw_only=True, dict=True):
    """`seats` has a None for each empty seat until play begins, and from then on only grows.

    `size` is how many may sit at once. A table that is over without a `result` was closed: it
    never began, or its game failed.
    """

    code: str
    game: str
    version: int
    options: dict[str, Any]
    material: bytes = b""
    """The hash of the definitions that its game runs on, if it has any."""
    secret: bytes
    host: str
    size: int
    seats: tuple[Sitter | None, ...]
    seats_at_start: int = 0
    begins_with: int = 0
    """In a rematch, how many are enough to begin once all who are invited have sat down."""
    status: Status = "waiting"
    result: Result | None = None
    rated: bool = False
    verifiable: bool = True
    clock: Clock = Clock()
    timed_alone: bool = False
    """Whether the clock also runs for one person against bots."""
    match_clock: bool = False
    """Whether `clock` is the game's own, on which running out forfeits."""
    password: bytes = b""
    admitted: tuple[str, ...] = ()
    """Those who need not give the password again."""
    invited: tuple[str, ...] = ()
    barred: tuple[str, ...] = ()
    rematch: str = ""
    old_seats: dict[str, int] = {}
    """In a rematch of teams, where each person sat before, so that partners stay together."""
    tournament: str = ""
    """The code of the tournament whose table of that `number` this is. It then has no `host`."""
    number: int = 0
    season: str = ""
    nets: tuple[float, ...] = ()
    """What each seat won or lost, once a season's cash game is over."""
    forfeits: tuple[int, ...] = ()
    """The seats that rank last for spoiling the game, or because another claimed the win."""
    reseeds: tuple[tuple[int, str], ...] = ()
    """After each restore from a backup: the number of the next move, and a new secret in hex."""

    def sitter(self, seat: int) -> Sitter:
        sitter = self.seats[seat]
        assert sitter
        return sitter

    @property
    def is_timed(self) -> bool:
        return self.clock.move > 0 and (self.timed_alone or len(self.people) > 1)

    @cached_property
    def has_bots(self) -> bool:
        """Whether a bot makes the moves of any seat."""
        return any(sitter.level for sitter in self.sitters)

    @property
    def stand_ins(self) -> list[int]:
        """The seats in which a bot plays for a person."""
        return [seat for seat, one in enumerate(self.seats) if one and one.level and not one.house]

    @property
    def house_bots(self) -> int:
        return sum(sitter.house for sitter in self.sitters)

    @cached_property
    def awaited(self) -> list[str]:
        """The invited, for as long as they have no seat."""
        taken = (
            {name_key(s.name) for s in self.sitters if not s.left or s.level}
            if self.invited
            else ()
        )
        return [name for name in self.invited if name_key(name) not in taken]

    @cached_property
    def fairness(self) -> Fairness:
        revealed = self.secret.hex() if self.verifiable and self.result else None
        return Fairness(commitment_to(self.secret), self.verifiable, revealed)

    def is_locked_to(self, player: str) -> bool:
        known = (self.host, *self.admitted, *self.invited, *(s.name for s in self.sitters))
        return bool(self.password) and not any(same_name(player, name) for name in known)

    def check_open_to(self, player: str) -> None:
        self.check_not_closed()
        if player in self.barred:
            raise RefusalError(self.removal("The host"), Code.KICKED)

    def removal(self, who: str) -> str:
        """What someone who is barred is told."""
        if self.tournament:
            return f"You are withdrawn from tournament {self.tournament}."
        return f"{who} removed you from table {self.code}."

    @property
    def sitters(self) -> list[Sitter]:
        return [sitter for sitter in self.seats if sitter]

    @property
    def people(self) -> list[str]:
        """The players who have a seat and have not left it."""
        return [sitter.name for sitter in self.sitters if not sitter.house and not sitter.left]

    @property
    def members(self) -> set[str]:
        """Those for whom this is one of their tables."""
        return {*self.people, self.host} - {""}

    @property
    def is_closed(self) -> bool:
        return self.status == "over" and self.result is None

    def check_not_closed(self) -> None:
        if self.is_closed:
            raise RefusalError(f"Table {self.code} has closed.", Code.NO_ROOM)

    @property
    def free_seats(self) -> int:
        taken = sum(not sitter.left or sitter.level is not None for sitter in self.sitters)
        return min(self.size - taken, MAX_EVER_SEATED - len(self.sitters))

    @property
    def open_seats(self) -> list[int]:
        """Those that a seated person may move to before play: the empty ones and the bots'."""
        return [seat for seat, sitter in enumerate(self.seats) if sitter is None or sitter.house]

    def seat_of(self, player: str) -> int | None:
        """The seat that is or was theirs."""
        return self._seat_numbers.get(player)

    def find_seat(self, typed: str) -> int | None:
        """The taken seat, a bot's too, that a person means by a name. An exact one comes first."""
        name = tidy_name(typed)
        taken = [(seat, one.name) for seat, one in enumerate(self.seats) if one and not one.left]
        exact = [seat for seat, other in taken if other == name]
        return next(iter(exact or [seat for seat, other in taken if same_name(other, name)]), None)

    @cached_property
    def seated(self) -> dict[str, int]:
        """The seat of each person who has not left theirs."""
        return {name: at for name, at in self._seat_numbers.items() if not self.sitter(at).left}

    @cached_property
    def _seat_numbers(self) -> dict[str, int]:
        numbered = reversed(list(enumerate(self.seats)))
        return {sitter.name: seat for seat, sitter in numbered if sitter and not sitter.house}

    def typed_options(self, game: AnyGame) -> Any:
        return msgspec.convert(self.options, game.options_type)

    def shown_names(self, game: AnyGame, move: float = math.inf) -> Sequence[str]:
        """The seats' names in scenes and the log: now, or at the move with that number."""
        names = [stand_in_name(s.name) if s.has_stand_in(move) else s.name for s in self.sitters]
        return game.shown_names(self.typed_options(game), names)

    def chance_key(self, move: int = 0) -> bytes:
        """The key of the chance that the move with this number draws on."""
        entropies = [sitter.entropy for sitter in self.sitters[: self.seats_at_start]]
        return game_key(self.secret, entropies, self.reseeds, move)

    def counts_for(self, seat: int, match: Match) -> bool:
        """Whether it would cost that seat's rating to give the game up now."""
        return self.rated and seat < self.seats_at_start and match.is_under_way(self.seats_at_start)

    def unrated(self) -> Self:
        return replace(self, rated=False)

    def with_forfeit(self, seat: int) -> Self:
        return replace(self, forfeits=tuple(dict.fromkeys((*self.forfeits, seat))))

    def with_seat(self, seat: int, sitter: Sitter | None) -> Self:
        return replace(self, seats=(*self.seats[:seat], sitter, *self.seats[seat + 1 :]))

    def with_waiting(self, sitter: Sitter) -> Self:
        """Before play, people fill the seats from the first and bots from the last."""
        empty = [seat for seat, other in enumerate(self.seats) if other is None]
        if self.old_seats.get(sitter.name) in empty:
            return self.with_seat(self.old_seats[sitter.name], sitter)
        return self.with_seat(empty[-1] if sitter.house else empty[0], sitter)

    def new_bot(self, level: str) -> Sitter:
        return Sitter(bot_name(level, {sitter.name for sitter in self.sitters}), True, level)
