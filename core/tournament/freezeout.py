"""A freezeout: seating, balancing and breaking tables, each hand's lineup, places and deals."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from cardd.core.game import Lineup
from cardd.core.tournament import prizes
from cardd.core.tournament.levels import level_at
from cardd.core.tournament.state import Entrant, FreezeoutTable, Tournament
from cardd.protocol.errors import Code, RefusalError

SECONDS_TO_AGREE = 60
# A room's moves cost more with each seat that it ever had, so its players move to a new one.
_MOST_SEATS_EVER = 30
_SHORT_ENOUGH_TO_WAIT = 3


def start(t: Tournament) -> None:
    _draw_seats(t, list(t.entrants))


def seat_late(t: Tournament, number: int) -> None:
    """Seats a late entry or a re-entry, at a new table if all are full."""
    if all(len(table.ring) >= t.terms.table_size for table in t.tables.values()):
        _open_table(t, [number])
    else:
        _seat(t, number, _emptiest(t), 0)


def entry_is_open(t: Tournament) -> bool:
    level = level_at(t.terms.levels, t.progress.now)
    return max(level.number, 1) <= t.terms.late_levels


def remaining(t: Tournament) -> list[int]:
    return [number for table in t.tables.values() for number in table.ring]


def finish_hand(
    t: Tournament, table: FreezeoutTable, hand: int, stacks: Sequence[int], rest: float
) -> None:
    """Takes a hand's outcome, as `stacks` by seat, unless it has been taken before."""
    if table.lineup is None or hand != table.hand:
        return
    seats, before = table.lineup.seats, table.lineup.stacks
    if sum(stacks[seat] for seat in seats) != sum(before):
        raise ValueError(f"a hand began with {before} and ended with {stacks}")
    t.update(round=t.progress.round + 1, agreed=())
    moment = table.together or t.progress.round
    for seat, had in zip(seats, before, strict=True):
        if not stacks[seat]:
            t.update_entrant(table.players[seat], stack=0, table=None, out=(moment, had))
        elif stacks[seat] != had:
            t.update_entrant(table.players[seat], stack=stacks[seat])
    busted = {table.players[seat] for seat in seats if not stacks[seat]}
    ring = tuple(number for number in table.ring if number not in busted)
    t.put(replace(table, ring=ring, lineup=None, together=0, free_at=t.progress.now + rest))


def move_to_new_room(t: Tournament, table: FreezeoutTable) -> None:
    """Goes on in a new room, with the seats and chips as they were before any unfinished hand."""
    t.put(replace(table, ring=(), lineup=None))
    _open_table(t, table.ring, table.last_big_blind)


def advance(t: Tournament) -> float:
    """Does all that is due between hands. Returns the time at which there may be more."""
    now, left = t.progress.now, sum(len(table.ring) for table in t.tables.values())
    if left < 2:
        t.update(status="over")
        return math.inf
    idle = [table for table in t.tables.values() if not table.lineup and table.free_at <= now]
    resting = [table.free_at for table in t.tables.values() if table.free_at > now]
    due = min(resting, default=math.inf)
    all_idle = len(idle) == len(t.tables)
    if all(t.entrants[number].withdrawn for table in t.tables.values() for number in table.ring):
        pay_by_chips(t)
        t.note("All who remained have withdrawn.")
        return math.inf
    if len(t.tables) > 1 and left <= t.terms.table_size:
        if all_idle:
            _draw_seats(t, remaining(t))
            return advance(t)
        return due
    if _break_or_balance(t, idle, left):
        return advance(t)

    level = level_at(t.terms.levels, now)
    if level.level.blinds is None or now < t.progress.deal_until:
        return min(due, t.progress.deal_until if level.level.blinds else level.ends_at)
    t.update(agreed=())
    together = 0
    if len(t.tables) > 1 and left == len(t.payouts) + 1:
        if not all_idle:
            return due
        t.update(round=(together := t.progress.round + 1))
    fullest = max(len(table.ring) for table in t.tables.values())
    for table in idle:
        if len(table.ring) > max(1, fullest - _SHORT_ENOUGH_TO_WAIT):
            _deal(t, table, level.level.blinds, level.level.ante, together)
    return due


def _break_or_balance(t: Tournament, idle: list[FreezeoutTable], left: int) -> bool:
    """Makes one change of seats among the tables that are between hands, if one is needed."""
    if idle and left <= (len(t.tables) - 1) * t.terms.table_size:
        broken = min(idle, key=lambda table: len(table.ring))
        t.put(replace(broken, ring=()))
        for hands_to_blind, number in enumerate(broken.ring):
            _seat(t, number, _emptiest(t), hands_to_blind)
        return True
    fullest, emptiest = max(len(table.ring) for table in t.tables.values()), _emptiest(t)
    for table in idle:
        if len(table.ring) == fullest > len(emptiest.ring) + 1:
            t.put(replace(table, ring=table.ring[1:]))
            _seat(t, table.ring[0], emptiest, 0)
            return True
        if len({*table.players, *table.ring}) > _MOST_SEATS_EVER:
            move_to_new_room(t, table)
            return True
    return False


def _emptiest(t: Tournament) -> FreezeoutTable:
    return min(t.tables.values(), key=lambda table: len(table.ring))


def _seat(t: Tournament, number: int, table: FreezeoutTable, hands_to_blind: int) -> None:
    """Seats them so many hands before the big blind, but never in or behind the small blind."""
    ring = table.ring
    place = min(hands_to_blind, len(ring) - (ring[-1] == table.last_big_blind))
    t.put(replace(table, ring=(*ring[:place], number, *ring[place:])))
    t.update_entrant(number, table=table.number)


def _draw_seats(t: Tournament, numbers: list[int]) -> None:
    order = t.drawn(numbers, t.progress.tables_made)
    count = math.ceil(len(numbers) / t.terms.table_size)
    for table in list(t.tables.values()):
        t.put(replace(table, ring=()))
    for first in range(count):
        ring = order[first::count]
        _open_table(t, ring, ring[-1])


def _open_table(t: Tournament, ring: Sequence[int], last_big_blind: int | None = None) -> None:
    table = FreezeoutTable(t.new_table_number(), tuple(ring), last_big_blind=last_big_blind)
    t.put(table)
    for number in ring:
        t.update_entrant(number, table=table.number)


def _deal(
    t: Tournament, table: FreezeoutTable, blinds: tuple[int, int], ante: int, together: int
) -> None:
    big, *others = table.ring
    dead = len(others) > 1 and others[-1] != table.last_big_blind
    order = table.ring if dead or len(others) == 1 else (others[-1], big, *others[:-1])
    players = tuple(dict.fromkeys((*table.players, *order)))
    seats = tuple(players.index(number) for number in order)
    stacks = tuple(t.entrants[number].stack for number in order)
    dealt = replace(
        table,
        ring=(*others, big),
        players=players,
        last_big_blind=big,
        hand=table.hand + 1,
        lineup=Lineup(seats, stacks, blinds, ante, dead),
        together=together,
    )
    t.put(dealt)


def sort_key(entrant: Entrant) -> tuple[float, ...]:
    """What places go by, the greatest first: chips, and then the order of elimination."""
    return entrant.out or (math.inf, entrant.stack)


# A deal among those who remain


def deal_shares(t: Tournament) -> dict[int, int]:
    """Each remaining entrant's share of the prizes left, once they all sit at one table."""
    if len(t.tables) != 1 or t.progress.status != "playing" or not t.terms.buy_in:
        return {}
    return _shares_by_chips(t)


def pay_by_chips(t: Tournament) -> None:
    """Ends it early, so that a lead of one chip is worth no more than that."""
    for number, share in _shares_by_chips(t).items():
        t.update_entrant(number, deal_share=share)
    t.update(status="over")


def _shares_by_chips(t: Tournament) -> dict[int, int]:
    left = remaining(t)
    stacks = [t.entrants[number].stack for number in left]
    return dict(zip(left, prizes.share_by_chips(stacks, t.prize_list()), strict=True))


def agree_to_deal(t: Tournament, entrant: Entrant, agree: bool) -> None:
    """Offers a deal, agrees to one or turns it down. The end of a hand voids all consent."""
    shares, now = deal_shares(t), t.progress.now
    if entrant.number not in shares:
        raise RefusalError(
            "A deal is for those at the final table of a tournament with prizes.", Code.NOT_ALLOWED
        )
    on_offer = now < t.progress.deal_until
    if not agree:
        if on_offer:
            t.update(deal_until=0, agreed=())
            t.note(f"{entrant.name} turned the deal down.")
        return
    if not on_offer:
        level = level_at(t.terms.levels, now).number
        if entrant.offered_deal_in == level:
            raise RefusalError("You have offered a deal in this level already.", Code.NOT_ALLOWED)
        t.update_entrant(entrant.number, offered_deal_in=level)
        t.update(deal_until=now + SECONDS_TO_AGREE, agreed=())
        t.note(f"{entrant.name} offers a deal.")
    t.update(agreed=tuple({*t.progress.agreed, entrant.number}))
    asked = (t.entrants[number] for number in shares if number not in t.progress.agreed)
    awaited = not all(one.level or one.withdrawn for one in asked)
    if not awaited and not any(table.lineup for table in t.tables.values()):
        pay_by_chips(t)
        t.note("The remaining players made a deal.")
