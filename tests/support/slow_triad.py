"""Triad's captures, the slow and literal way. It shares nothing with the game's own code.

A grid maps (row, column) to a dict of `edges`, `element` and `owner`, and `marks` to an element.
"""

from itertools import combinations

# Each way, in the order of a tie: its step, our edge, and the edge that faces it.
WAYS = [((-1, 0), 0, 2), ((0, 1), 1, 3), ((1, 0), 2, 0), ((0, -1), 3, 1)]


def contacts(grid, spot):
    for (down, across), ours, theirs in WAYS:
        other = (spot[0] + down, spot[1] + across)
        if other in grid:
            yield other, ours, theirs


def poker(grid, spot):
    """The owners once the card on `spot` has been played, and the sum."""
    owners = {at: card["owner"] for at, card in grid.items()}
    me, total, worst, strongest, rivals = owners[spot], 0, 0, None, []
    for other, ours, theirs in contacts(grid, spot):
        if owners[other] != me:
            difference = grid[spot]["edges"][ours] - grid[other]["edges"][theirs]
            total += difference
            rivals.append(other)
            if difference < worst:
                worst, strongest = difference, other
    if total > 0:
        owners.update(dict.fromkeys(rivals, me))
    if total < 0:
        owners[spot] = owners[strongest]
    return owners, total


def classic(grid, spot, size, marks, same, same_wall, plus):
    """The owners once the card on `spot` has been played."""
    owners = {at: card["owner"] for at, card in grid.items()}
    me, edges = owners[spot], grid[spot]["edges"]

    def strength(at, side):
        change = 0 if at not in marks else 1 if marks[at] == grid[at]["element"] else -1
        return grid[at]["edges"][side] + change

    def beaten_by(at):
        return {
            other
            for other, ours, theirs in contacts(grid, at)
            if owners[other] != me and strength(at, ours) > strength(other, theirs)
        }

    pairs = [(at, edges[a], grid[at]["edges"][b]) for at, a, b in contacts(grid, spot)]
    borders = [spot[0] == 0, spot[1] == size - 1, spot[0] == size - 1, spot[1] == 0]
    walls = [(None, edges[side], 10) for side in range(4) if borders[side] and same_wall]
    special = set()
    for (one, a, b), (two, c, d) in combinations(pairs + walls, 2):
        if (same and a == b and c == d) or (plus and one and two and a + b == c + d):
            special |= {at for at in (one, two) if at and owners[at] != me}
    owners.update(dict.fromkeys(special | beaten_by(spot), me))
    while more := set().union(*map(beaten_by, special)):
        owners.update(dict.fromkeys(more, me))
        special |= more
    return owners
