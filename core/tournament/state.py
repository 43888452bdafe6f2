"""A tournament's state, as parts that are stored apart: a change costs only what it touches."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.game import Lineup
from cardd.core.ratings import Skill
from cardd.core.tournament.prizes import prizes_by_place, usual_payouts
from cardd.protocol.messages import Clock, Format, Level, TournamentStatus

_NOTES_KEPT = 20


class Terms(Struct, frozen=True, kw_only=True):
    """What the host chose. It never changes, but for levels that are filled in at the start."""

    game: str
    format: Format
    host: str
    options: dict[str, Any]
    secret: bytes
    title: str = ""
    season: str = ""
    password: bytes = b""
    clock: Clock = Clock()
    table_size: int = 2
    rounds: int = 0
    buy_in: int = 0
    payouts: tuple[float, ...] = ()
    stack: int = 0
    levels: tuple[Level, ...] = ()
    minutes: float = 120
    late_levels: int = 0
    reentries: int = 0


class Progress(Struct, frozen=True):
    """How far a tournament has come. `now` is its own time, which stops whenever play does."""

    status: TournamentStatus = "registering"
    paused: bool = False
    no_pause_until: float = 0
    ended_by_host: bool = False
    now: float = 0
    round: int = 0
    """The Swiss round, or in a freezeout a count that orders the eliminations."""
    tables_made: int = 0
    first_kept: int = 0
    """The number of a ladder's oldest game that is kept in memory."""
    removals: int = 0
    notes: tuple[str, ...] = ()
    """What everyone is told of the host's decisions."""
    deal_until: float = 0
    """No hand begins before this, since a deal is on offer."""
    agreed: tuple[int, ...] = ()


class Entrant(Struct, frozen=True, omit_defaults=True):
    """A person or a bot client, or with `level` a house bot.

    `table` is the number of the table that they are at, and `free_at` when they may next be seated.
    `out` orders those who have lost all their chips: by when, and by their stack before that hand.
    """

    number: int
    name: str
    level: str | None = None
    setup: dict[str, Any] = {}
    entropy: str = ""
    seed: int = 0
    """Their rating on this server when they entered."""
    table: int | None = None
    free_at: float = 0
    withdrawn: bool = False
    barred: bool = False
    no_shows: int = 0
    # In a freezeout
    entries: int = 1
    stack: int = 0
    out: tuple[int, int] | None = None
    deal_share: int | None = None
    offered_deal_in: int = 0
    # On a ladder
    skill: Skill = Skill()
    games: int = 0
    points: float = 0
    last_opponents: tuple[int, ...] = ()


class Pairing(Struct, frozen=True, omit_defaults=True):
    """One game between entrants, who are in seat order. One of them alone has a bye.

    `points` are theirs once it is over. A `void` game does not count, and `room` is empty if it
    was never played. `slot` is its place in a knockout's round.
    """

    number: int
    players: tuple[int, ...]
    round: int = 0
    slot: int = 0
    room: str = ""
    points: tuple[float, ...] | None = None
    void: bool = False
    corrected: bool = False
    skills_before: tuple[Skill, ...] = ()
    closed: bool = False
    """Its room is known to be over, or it has none."""


class FreezeoutTable(Struct, frozen=True, omit_defaults=True):
    """A table of a freezeout. The chips are the entrants': a room only plays a `lineup` at a time.

    `players` has all who were ever dealt in, by their seat in the room. `ring` has those who sit
    there now, in the order in which they will pay the big blind. `hand` counts the lineups, and
    `together` marks a hand that all tables began at once.
    """

    number: int
    ring: tuple[int, ...]
    players: tuple[int, ...] = ()
    last_big_blind: int | None = None
    room: str = ""
    hand: int = 0
    lineup: Lineup | None = None
    together: int = 0
    free_at: float = 0
    closed: bool = False


AnyTable = Pairing | FreezeoutTable
Part = Terms | Entrant | AnyTable


class Tournament:
    """All the parts of one tournament. `put` replaces one, and notes it in `changed`."""

    def __init__(self, progress: Progress, parts: Iterable[Part]) -> None:
        self.progress = progress
        self.terms: Terms
        self.entrants: dict[int, Entrant] = {}
        self.by_name: dict[str, int] = {}
        self.pairings: dict[int, Pairing] = {}
        self.tables: dict[int, FreezeoutTable] = {}
        """Those that have players."""
        self.unclosed: dict[int, AnyTable] = {}
        self.opponents: dict[int, set[int]] = {}
        self.changed: dict[tuple[type, int], Part] = {}
        for part in parts:
            self.put(part)

    def put(self, part: Part) -> None:
        self.changed[type(part), 0 if isinstance(part, Terms) else part.number] = part
        if isinstance(part, Terms):
            self.terms = part
        elif isinstance(part, Entrant):
            self.entrants[part.number], self.by_name[part.name] = part, part.number
            self.opponents.setdefault(part.number, set())
        else:
            self._put_table(part)

    def _put_table(self, table: AnyTable) -> None:
        if table.closed:
            self.unclosed.pop(table.number, None)
        else:
            self.unclosed[table.number] = table
        if isinstance(table, Pairing):
            self.pairings[table.number] = table
            for player in table.players:
                met = self.opponents.setdefault(player, set())
                others = set(table.players) - {player}
                met.difference_update(others) if table.void else met.update(others)
        elif table.ring:
            self.tables[table.number] = table
        else:
            self.tables.pop(table.number, None)

    def remove_entrant(self, number: int) -> None:
        """Takes someone out before the start. The last entrant takes their number."""
        del self.by_name[self.entrants[number].name]
        last = self.entrants.pop(len(self.entrants) - 1)
        self.changed.pop((Entrant, last.number), None)
        self.update(removals=self.progress.removals + 1)
        if last.number != number:
            self.put(replace(last, number=number))

    def update(self, **fields: Any) -> None:
        self.progress = replace(self.progress, **fields)

    def update_entrant(self, number: int, **fields: Any) -> None:
        self.put(replace(self.entrants[number], **fields))

    def note(self, text: str) -> None:
        self.update(notes=(*self.progress.notes, text)[-_NOTES_KEPT:])

    def new_table_number(self) -> int:
        self.update(tables_made=self.progress.tables_made + 1)
        return self.progress.tables_made

    def entrant(self, name: str) -> Entrant | None:
        return self.entrants[self.by_name[name]] if name in self.by_name else None

    def drawn(self, numbers: Iterable[int], occasion: str | int) -> list[int]:
        """These entrants in a random order, which follows from the secret and the occasion."""
        order = sorted(numbers)
        Chance(derive_key(self.terms.secret, "draw", occasion)).shuffle(order)
        return order

    @property
    def entries(self) -> int:
        return sum(entrant.entries for entrant in self.entrants.values())

    @property
    def payouts(self) -> Sequence[float]:
        return self.terms.payouts or usual_payouts(len(self.entrants))

    def prize_list(self) -> list[int]:
        """The prize of each place, as the field stands."""
        return prizes_by_place(self.terms.buy_in * self.entries, self.payouts, len(self.entrants))
