"""Backgammon's moves by brute force, sharing nothing with the real generator.

A board is (mover, opponent), each 25 counts in its own numbering. A step is (start, end, die).
"""


def single_steps(board, die):
    """Each step of one die, heedless of the other dice, with the board that it leaves."""
    mover, opponent = board
    held = [point for point in range(1, 26) if mover[point - 1]]
    for start in [25] if 25 in held else held:
        end = start - die
        mine, theirs = list(mover), list(opponent)
        mine[start - 1] -= 1
        if end >= 1:
            if theirs[24 - end] >= 2:
                continue
            if theirs[24 - end] == 1:
                theirs[24 - end] = 0
                theirs[24] += 1
            mine[end - 1] += 1
        elif max(held) > 6 or (end < 0 and start != max(held)):
            continue
        yield (start, max(end, 0), die), (tuple(mine), tuple(theirs))


def ends(board, dice, known):
    """Each (dice used, pips on them, board) at which play can go no further."""
    if (board, dice) not in known:
        known[board, dice] = {
            (used + 1, pips + die, last)
            for die in set(dice)
            for _, following in single_steps(board, die)
            for used, pips, last in ends(following, without(dice, die), known)
        } or {(0, 0, board)}
    return known[board, dice]


def results(board, dice):
    """The boards left by using the most dice, and then the larger."""
    found = ends(board, dice, {})
    best = max(end[:2] for end in found)
    return {last for used, pips, last in found if used and (used, pips) == best}


def allowed_steps(board, dice):
    """The first steps after which a legal result can still be reached."""
    known = {}
    found = ends(board, dice, known)
    best, legal = max(end[:2] for end in found), results(board, dice)
    return {
        (step, following)
        for die in set(dice)
        for step, following in single_steps(board, die)
        for used, pips, last in ends(following, without(dice, die), known)
        if (used + 1, pips + die) == best or (last in legal and not any(last[0]))
    }


def without(dice, die):
    index = dice.index(die)
    return dice[:index] + dice[index + 1 :]


def random_board(rng):
    """Leans towards the hard cases: the bar, blocks, blots, and the last few checkers."""
    mover, opponent = [0] * 25, [0] * 25
    reach = rng.choice([3, 6, 6, 7, 9, 12, 24, 25])
    places = rng.sample(range(reach), rng.randint(1, min(reach, 7)))
    for _ in range(rng.choice([1, 2, 3, 4, 6, 15])):
        mover[rng.choice(places)] += 1
    mover[24] += sum(mover) < 15 and rng.random() < 0.15
    free = [index for index in range(24) if not mover[23 - index]] + [24]
    free = rng.choice([free, free[-8:], free[:8]])
    for index in rng.sample(free, rng.randint(0, 7)):
        opponent[index] = rng.choice([1, 2, 2])
    return tuple(mover), tuple(opponent)
