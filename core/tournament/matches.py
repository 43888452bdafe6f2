"""The formats that are made of whole games: knockout, round robin, Swiss and ladder."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Sequence

from msgspec.structs import replace

from cardd.core.game import share_beaten
from cardd.core.ratings import Skill, rate
from cardd.core.tournament import pairing
from cardd.core.tournament.state import Entrant, Pairing, Tournament

LADDER_GAMES_KEPT = 200
_NO_SHOWS_BEFORE_WITHDRAWAL = 2
_OPPONENTS_AVOIDED = 5
_SECONDS_BEFORE_A_REPEAT = 30


def swiss_rounds(t: Tournament) -> int:
    return t.terms.rounds or max(1, (len(t.entrants) - 1).bit_length())


def advance(t: Tournament, online: Container[str]) -> float:
    """Starts every game that can start. Returns the time at which there may be more."""
    match t.terms.format:
        case "knockout":
            finished = _advance_knockout(t)
        case "round_robin":
            finished = _advance_round_robin(t, online)
        case "swiss":
            finished = _advance_swiss(t)
        case _:
            finished = _advance_ladder(t, online)
    if finished:
        t.update(status="over")
    now = t.progress.now
    return min((e.free_at for e in t.entrants.values() if e.free_at > now), default=math.inf)


def finish_game(
    t: Tournament, game: Pairing, ranks: Sequence[int], no_shows: Iterable[int], rest: float
) -> None:
    """Takes a game's outcome: `ranks` by seat, and the seats of those who did not appear."""
    absent = set(no_shows)
    points = [0 if seat in absent else share_beaten(rank, ranks) for seat, rank in enumerate(ranks)]
    _release(t, game, rest)
    set_points(t, game, points)
    for number in (game.players[seat] for seat in absent):
        t.update_entrant(number, no_shows=t.entrants[number].no_shows + 1)
        if t.entrants[number].no_shows >= _NO_SHOWS_BEFORE_WITHDRAWAL:
            t.update_entrant(number, withdrawn=True)
            t.note(f"{t.entrants[number].name} did not appear twice, and is withdrawn.")


def set_points(t: Tournament, game: Pairing, points: Sequence[float]) -> None:
    """Records a result, or replaces one. On a ladder the ratings move by the difference."""
    _release(t, game, 0)
    if t.terms.format == "ladder":
        before = game.skills_before or tuple(t.entrants[one].skill for one in game.players)
        old, new = _rated(before, game.points), _rated(before, points)
        for seat, number in enumerate(game.players):
            entrant = t.entrants[number]
            mu, sigma = (
                x + b - a for x, a, b in zip(entrant.skill, old[seat], new[seat], strict=True)
            )
            gain = points[seat] - (game.points[seat] if game.points else 0)
            games = entrant.games + (game.points is None)
            t.update_entrant(
                number, skill=Skill(mu, sigma), points=entrant.points + gain, games=games
            )
        game = replace(game, skills_before=before)
    t.put(replace(game, points=tuple(points)))


def _rated(skills: Sequence[Skill], points: Sequence[float] | None) -> Sequence[Skill]:
    """The skills after a game. One for which nobody appeared changes none."""
    return rate(skills, [-own for own in points]) if points and any(points) else skills


def make_void(t: Tournament, game: Pairing) -> None:
    _release(t, game, 0)
    t.put(replace(game, void=True))


def _release(t: Tournament, game: Pairing, rest: float) -> None:
    for number in game.players:
        if t.entrants[number].table == game.number:
            t.update_entrant(number, table=None, free_at=t.progress.now + rest)


def _is_free(t: Tournament, entrant: Entrant) -> bool:
    return entrant.table is None and entrant.free_at <= t.progress.now


def _begin(t: Tournament, players: Sequence[int], round: int = 0, slot: int = 0) -> Pairing:
    """Starts a game. A bye, or a game against one who has withdrawn, is over at once."""
    game = Pairing(t.new_table_number(), tuple(players), round, slot)
    there = [not t.entrants[number].withdrawn for number in players]
    if len(players) == 1 or not all(there):
        game = replace(game, points=tuple(map(float, there)), closed=True)
    else:
        for number in players:
            t.update_entrant(number, table=game.number)
    t.put(game)
    return game


def _counted(t: Tournament) -> list[Pairing]:
    return [game for game in t.pairings.values() if not game.void]


def _seeds(t: Tournament) -> list[int]:
    """The best rated first. A draw settles equal ratings."""
    return sorted(t.drawn(t.entrants, "seeds"), key=lambda number: -t.entrants[number].seed)


# The formats. Each says whether the tournament is over.


def _advance_knockout(t: Tournament) -> bool:
    """Walks the whole bracket, so that a corrected result voids all that followed from it."""
    by_slot: dict[tuple[int, int], list[Pairing]] = {}
    for game in _counted(t):
        by_slot.setdefault((game.round, game.slot), []).append(game)
    line, round = pairing.bracket(_seeds(t)), 0
    while len(line) > 1:
        round += 1
        pairs = zip(line[::2], line[1::2], strict=True)
        line = [
            _winner(t, pair, by_slot.get((round, slot), []), round, slot)
            for slot, pair in enumerate(pairs)
        ]
    return line[0] is not None


def _winner(
    t: Tournament, pair: Sequence[int | None], games: list[Pairing], round: int, slot: int
) -> int | None:
    """Who goes on from one place in the bracket, if that is known. Starts a game if one is due."""
    players = [number for number in pair if number is not None]
    known = round == 1 or len(players) == 2
    winner, playing, draws = None, False, 0
    for game in games:
        if not known or winner is not None or playing or set(game.players) != set(players):
            make_void(t, game)
        elif game.points is None:
            playing = True
        elif max(game.points) == 0.5:
            draws += 1
        else:
            winner = _best(game)
    due = known and winner is None and not playing
    if due and all(_is_free(t, t.entrants[number]) for number in players):
        game = _begin(t, players[::-1] if draws % 2 else players, round, slot)
        winner = _best(game) if game.points else None
    return winner


def _best(game: Pairing) -> int:
    """The winner. If neither appeared, the first goes on."""
    assert game.points
    return game.players[game.points.index(max(game.points))]


def _advance_round_robin(t: Tournament, online: Container[str]) -> bool:
    field = len(t.entrants)
    while True:
        unfinished = [e for e in t.entrants.values() if len(t.opponents[e.number]) < field - 1]
        free = [entrant for entrant in unfinished if _is_free(t, entrant)]
        pairs = []
        # Those who are here meet each other first, so that nobody waits while there is a game.
        for absent_too in (False, True):
            numbers = [e.number for e in free if absent_too or e.level or e.name in online]
            if pairs := list(pairing.round_robin(numbers, t.opponents, field)):
                break
        if not pairs:
            return not unfinished and all(e.table is None for e in t.entrants.values())
        for pair in pairs:
            _begin(t, pair)


def _advance_swiss(t: Tournament) -> bool:
    if not all(_is_free(t, entrant) for entrant in t.entrants.values()):
        return False
    games, round = _counted(t), t.progress.round
    paired = {number for game in games if game.round == round for number in game.players}
    unplayed = [g for g in t.pairings.values() if g.round == round and not paired & {*g.players}]
    for players in {game.players for game in unplayed}:
        _begin(t, players, round)
    ranked = [number for number in _seeds(t) if not t.entrants[number].withdrawn]
    if unplayed or round >= swiss_rounds(t) or len(ranked) < 2:
        return all(entrant.table is None for entrant in t.entrants.values())
    points = scores(t)
    ranked.sort(key=lambda number: -points[number])
    byes = {game.players[0] for game in games if len(game.players) == 1}
    firsts = Counter(game.players[0] for game in games if len(game.players) == 2)
    pairs, bye = pairing.swiss(ranked, t.opponents, byes)
    t.update(round=round + 1)
    for pair in pairs:
        _begin(t, sorted(pair, key=firsts.__getitem__), round + 1)
    if bye is not None:
        _begin(t, [bye], round + 1)
    return False


def _advance_ladder(t: Tournament, online: Container[str]) -> bool:
    first_kept = min([t.progress.tables_made - LADDER_GAMES_KEPT, *t.unclosed])
    if first_kept > t.progress.first_kept and t.changed:
        t.update(first_kept=first_kept)
    for number in [number for number in t.pairings if number < t.progress.first_kept]:
        del t.pairings[number]
    here = [e for e in t.entrants.values() if not e.withdrawn and (e.level or e.name in online)]
    free = sorted((e for e in here if _is_free(t, e)), key=lambda entrant: entrant.free_at)
    avoided = max(0, min(_OPPONENTS_AVOIDED, len(here) - t.terms.table_size))
    recent = {e.number: e.last_opponents[::-1][:avoided][::-1] for e in free}
    ratings = {entrant.number: entrant.skill.mu for entrant in free}
    long_ago = t.progress.now - _SECONDS_BEFORE_A_REPEAT
    impatient = {entrant.number for entrant in free if entrant.free_at <= long_ago}
    groups = list(pairing.ladder(list(ratings), t.terms.table_size, ratings, recent, impatient))
    if not groups and len(free) == len(here):
        groups = list(pairing.ladder(list(ratings), t.terms.table_size, ratings, recent, ratings))
    for group in groups:
        _begin(t, t.drawn(group, t.progress.tables_made))
        for number in group:
            met = (*t.entrants[number].last_opponents, *(one for one in group if one != number))
            t.update_entrant(number, last_opponents=met[-_OPPONENTS_AVOIDED:])
    return False


# Scores and places


def scores(t: Tournament) -> dict[int, float]:
    points = dict.fromkeys(t.entrants, 0.0)
    for game in _counted(t):
        for number, own in zip(game.players, game.points or (), strict=False):
            points[number] += own
    return points


def sort_keys(t: Tournament) -> dict[int, tuple[float, ...]]:
    """What each entrant's place goes by, the greatest first. It begins with their score."""
    if t.terms.format == "ladder":
        return {number: (entrant.skill.rating,) for number, entrant in t.entrants.items()}
    games = [game for game in _counted(t) if game.points]
    if t.terms.format == "knockout":
        wins = Counter(_best(game) for game in games if max(game.points or ()) != 0.5)
        return {number: (wins[number],) for number in t.entrants}
    points = scores(t)
    between, opposition = dict.fromkeys(points, 0.0), dict.fromkeys(points, 0.0)
    for game in games:
        if len(game.players) == 2 and game.points:
            for one, other, own in zip(game.players, game.players[::-1], game.points, strict=True):
                between[one] += own * (points[one] == points[other])
                opposition[one] += points[other]
    return {number: (points[number], between[number], opposition[number]) for number in points}


def knocked_out(t: Tournament) -> set[int]:
    """Those who have lost in a knockout."""
    decided = [game for game in _counted(t) if game.points and max(game.points) != 0.5]
    lost = {number for game in decided for number in game.players if number != _best(game)}
    return lost if t.terms.format == "knockout" else set()
