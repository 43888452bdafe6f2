"""The fighting, lane by lane, and the decay of those who could not hurt each other."""

from collections.abc import Sequence

from cardd.core.games.pikcards.effects import resolve
from cardd.core.games.pikcards.hits import HURT_BY_PASSIVES, REACH_THE_BURIED, Hit
from cardd.core.games.pikcards.state import Piece
from cardd.core.games.pikcards.table import Table


def fight(table: Table) -> None:
    # By id, and fixed when a minion first fights, so that no move or new trait adds an attack.
    attacks_left: dict[int, int] = {}
    for lane in range(table.state.lanes):
        fighters = [minion for minion in table.minions() if minion.lane == lane]
        for minion in fighters:
            attacks_left.setdefault(minion.id, 2 if "multi_attack" in table.tags(minion) else 1)
        first = [minion for minion in fighters if "first_strike" in table.tags(minion)]
        for group in (first, [minion for minion in fighters if minion not in first]):
            while ready := [m for m in group if attacks_left[m.id] and _is_in(table, m, lane)]:
                for minion in ready:
                    attacks_left[minion.id] -= 1
                _strike(table, ready)


def _is_in(table: Table, minion: Piece, lane: int) -> bool:
    return minion.lane == lane and minion.id in table.state.field


def _strike(table: Table, attackers: Sequence[Piece]) -> None:
    if hits := [hit for minion in attackers if (hit := _attack(table, minion))]:
        table.land(hits)
        resolve(table)


def _attack(table: Table, minion: Piece) -> Hit | None:
    if minion.buried:
        return None
    tags, power = table.tags(minion), table.attack(minion)
    target = table.minion(1 - minion.seat, minion.lane)
    if target and target.buried and tags.isdisjoint(REACH_THE_BURIED):
        target = None
    if power or ("passive" in tags and target and table.tags(target) & HURT_BY_PASSIVES):
        return Hit("attack", minion, 1 - minion.seat, target, power, tags)
    return None


def decay(table: Table) -> None:
    idle = [m for m in table.minions() if not m.buried and m.id not in table.damaged]
    lanes = [minion.lane for minion in idle]
    stuck = sorted((m for m in idle if lanes.count(m.lane) == 2), key=lambda minion: minion.lane)
    table.land([Hit("decay", None, minion.seat, minion, 1) for minion in stuck])
