"""Who meets whom: a knockout's bracket, and the pairings of the other formats."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

Pair = tuple[int, int]

_BYE = -1


def bracket(seeds: Sequence[int]) -> list[int | None]:
    """A knockout's first round, with the best seed first. The best get the byes, which are None."""
    places = [0]
    while len(places) < len(seeds):
        places = [place for top in places for place in (top, 2 * len(places) - 1 - top)]
    return [seeds[place] if place < len(seeds) else None for place in places]


def round_robin(
    free: Sequence[int], met: Mapping[int, Collection[int]], field: int
) -> Iterator[Pair]:
    """Pairs those who are free with someone whom they have yet to meet, in seat order.

    Entrants are numbered from 0. Each takes the first seat in half of their games.
    """
    rounds = field - 1 + field % 2

    def round_of(one: int, other: int) -> int:
        # The circle method, so that games of one length keep everyone playing.
        return (2 * min(one, other) if rounds in (one, other) else one + other) % rounds

    waiting = dict.fromkeys(free)
    for one in free:
        unmet = [other for other in waiting if other != one and other not in met[one]]
        if one in waiting and unmet:
            other = min(unmet, key=lambda other: round_of(one, other))
            del waiting[one], waiting[other]
            low, high = sorted((one, other))
            yield (low, high) if (low + high) % 2 else (high, low)


def swiss(
    ranked: Sequence[int], met: Mapping[int, Collection[int]], had_bye: Collection[int]
) -> tuple[list[Pair], int | None]:
    """A round's pairs and its bye, for entrants in order of their scores.

    Neighbours meet, and the lowest has the bye, but no pairing or bye is repeated if any round
    without a repeat exists.
    """

    def allowed(one: int, other: int) -> bool:
        if _BYE in (one, other):
            return max(one, other) not in had_bye
        return other not in met[one]

    players = [*ranked, _BYE] if len(ranked) % 2 else list(ranked)
    order = [len(players) - 1, *range(len(ranked))] if len(ranked) % 2 else range(len(ranked))
    mates = _matching(order, lambda i, j: allowed(players[i], players[j]))
    repeats = [players[index] for index in range(len(players)) if index not in mates]
    pairs = [(players[i], players[j]) for i, j in sorted(mates.items()) if i < j]
    pairs += zip(repeats[::2], repeats[1::2], strict=True)
    bye = next((one for one, other in pairs if other == _BYE), None)
    return [pair for pair in pairs if _BYE not in pair], bye


def _matching(order: Sequence[int], allowed: Callable[[int, int], bool]) -> dict[int, int]:
    """A largest matching of the numbers in `order`, in which each in turn prefers the nearest."""

    def neighbours(vertex: int) -> Iterator[int]:
        for distance in range(1, len(order)):
            for other in (vertex + distance, vertex - distance):
                if 0 <= other < len(order) and allowed(vertex, other):
                    yield other

    mates: dict[int, int] = {}
    for vertex in order:
        if vertex not in mates:
            other = next((other for other in neighbours(vertex) if other not in mates), None)
            if other is not None:
                mates[vertex], mates[other] = other, vertex
    for vertex in order:
        if vertex not in mates:
            _augment(vertex, mates, neighbours, len(order))
    return mates


def _augment(
    root: int, mates: dict[int, int], neighbours: Callable[[int], Iterator[int]], size: int
) -> None:
    """Matches `root` along an augmenting path, if there is one, by Edmonds' blossom algorithm."""
    parent: dict[int, int] = {}
    base, outer, queue = list(range(size)), {root}, deque([root])

    def bases_to_root(vertex: int) -> Iterator[int]:
        while (vertex := base[vertex]) in mates:
            yield vertex
            vertex = parent[mates[vertex]]
        yield vertex

    def mark_path(vertex: int, child: int, top: int, blossom: set[int]) -> None:
        while base[vertex] != top:
            blossom |= {base[vertex], base[mates[vertex]]}
            parent[vertex], child = child, mates[vertex]
            vertex = parent[child]

    while queue:
        vertex = queue.popleft()
        for other in neighbours(vertex):
            if base[vertex] == base[other] or mates.get(vertex) == other:
                continue
            if other in outer:
                above = set(bases_to_root(vertex))
                top, blossom = next(b for b in bases_to_root(other) if b in above), set[int]()
                mark_path(vertex, other, top, blossom)
                mark_path(other, vertex, top, blossom)
                for inside in [one for one in range(size) if base[one] in blossom]:
                    base[inside] = top
                    queue += {inside} - outer
                    outer.add(inside)
            elif other not in parent:
                parent[other] = vertex
                if other not in mates:
                    end: int | None = other
                    while end is not None:
                        start = parent[end]
                        mates[end], mates[start], end = start, end, mates.get(start)
                    return
                outer.add(mates[other])
                queue.append(mates[other])


def ladder(
    free: Sequence[int],
    size: int,
    ratings: Mapping[int, float],
    recent: Mapping[int, Sequence[int]],
    impatient: Collection[int],
) -> Iterator[list[int]]:
    """Groups of `size` with close ratings, for the longest waiting first.

    Only the `impatient` are given their `recent` opponents, which are listed latest last.
    """
    waiting = dict.fromkeys(free)
    for one in free:
        if one not in waiting:
            continue
        lately = {other: place for place, other in enumerate(recent[one], 1)}
        others = [o for o in waiting if o != one and (one in impatient or o not in lately)]
        others.sort(key=lambda other: (lately.get(other, 0), abs(ratings[other] - ratings[one])))
        if len(others) >= size - 1:
            group = [one, *others[: size - 1]]
            for player in group:
                del waiting[player]
            yield group
