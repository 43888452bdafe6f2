# cython: language_level=3, cdivision=True, boundscheck=False, wraparound=False
"""Hold'em's solvers: a round of betting on the turn or the river, and push-or-fold."""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from handtables cimport HandTables

from array import array

from cardd.core.handeval import _TABLES


cdef extern from "solver.h" nogil:
    enum: HOLDINGS
    enum: MOST_NODES
    enum: MOST_MOVES
    enum: SHOWDOWN

    ctypedef struct BetNode:
        int32_t first_child, moves, seat
        float stake

    int starting_class(int low, int high)
    bint solve_round(
        const HandTables *t, const uint8_t *board, int size, const BetNode *nodes, int count,
        float all_in, const float **ranges, int iterations, bint portable, float *odds,
        float *values, double *responses,
    )


cdef const HandTables *t = <HandTables *>PyCapsule_GetPointer(_TABLES, "HandTables")


def solve(bytes board not None, nodes, float all_in, const float[::1] first not None,
          const float[::1] second not None, int iterations, bint portable=False):
    """An equilibrium of a round of betting between two ranges, of which `first` opens the river.

    A node is its first child, its count of moves, its seat and its stake, and the children of all
    the nodes follow the root in order. With no moves, the seat is who folded, or 2, and the stake
    is what the loser pays. `all_in` is the highest stake that the river could come to.

    Returns two tables by node and holding, of the move that leads to the node: how often it is
    made, and what it wins. Then what each seat's best response to the other would win.
    """
    cdef BetNode[MOST_NODES] tree
    cdef const float *ranges[2]
    cdef double[2] responses
    cdef int count = len(nodes), size = len(board), listed = 1, number
    cdef const uint8_t *cards = board
    cdef bint is_done
    if size not in (4, 5) or len(set(board)) != size or max(board) >= 52:
        raise ValueError("the board must be four or five different cards")
    if first.shape[0] != HOLDINGS or second.shape[0] != HOLDINGS:
        raise ValueError("a range has a weight for each holding")
    if not 0 < count <= MOST_NODES or iterations < 1:
        raise ValueError(f"give a tree of 1 to {MOST_NODES} nodes, and at least one iteration")
    for number in range(count):
        child, moves, seat, stake = nodes[number]
        if number >= listed or not 0 <= moves <= MOST_MOVES or (moves and child != listed):
            raise ValueError(f"node {number} is out of place in the tree")
        if not 0 <= seat <= (1 if moves else SHOWDOWN):
            raise ValueError(f"node {number} of the tree has no seat")
        tree[number] = BetNode(listed, moves, seat, stake)
        listed += moves
    if listed != count:
        raise ValueError("the tree lacks some nodes")
    odds = array("f", [0]) * (count * HOLDINGS)
    values = odds[:]
    cdef float[::1] odds_view = odds, values_view = values
    ranges[0], ranges[1] = &first[0], &second[0]
    with nogil:
        is_done = solve_round(
            t, cards, size, tree, count, all_in, ranges, iterations, portable,
            &odds_view[0], &values_view[0], responses,
        )
    if not is_done:
        raise MemoryError
    return odds, values, (responses[0], responses[1])


cdef enum:
    STARTS = 169
    MOST_CALLERS = 8

# How likely a player is to have each start, by the start that another is known to have.
cdef float[STARTS][STARTS] MEETS
cdef float[STARTS] WAYS


cdef void count_starts() noexcept:
    cdef int a, b, c, d
    for b in range(52):
        for a in range(b):
            WAYS[starting_class(a, b)] += 1
    for b in range(52):
        for a in range(b):
            # Each start once: a club with a club or a diamond.
            if a % 4 or b % 4 > 1:
                continue
            for d in range(52):
                for c in range(d):
                    if c != a and c != b and d != a and d != b:
                        MEETS[starting_class(c, d)][starting_class(a, b)] += 1.0 / 1225


count_starts()


cdef struct Choice:
    # By start: the regrets for folding and for going all in, and the odds of the latter.
    float[STARTS] fold, play, odds, average


cdef float *odds_of(Choice *choice, bint on_average) noexcept nogil:
    return &choice.average[0] if on_average else &choice.odds[0]


cdef void learn(Choice *choice, const float *gains, int step) noexcept nogil:
    """A step of discounted CFR, from what going all in gains over a fold."""
    cdef float keep = step * sqrt(step) / (step * sqrt(step) + 1), fold, play
    cdef int start
    for start in range(STARTS):
        fold = choice.fold[start] - choice.odds[start] * gains[start]
        play = choice.play[start] + (1 - choice.odds[start]) * gains[start]
        choice.fold[start], choice.play[start] = max(keep * fold, fold / 2), max(keep * play, play / 2)
        fold, play = max(fold, 0), max(play, 0)
        choice.odds[start] = play / (fold + play) if play else 0
        choice.average[start] += (choice.odds[start] - choice.average[start]) * 4 / (step + 3)


cdef void face(const float *odds, const float *wins, float pot, float cost, float *met,
               float *gains) noexcept nogil:
    """By start: how often a rival plays with these odds, and what a showdown gains in all."""
    cdef int theirs, own
    cdef float weight
    memset(met, 0, STARTS * sizeof(float))
    memset(gains, 0, STARTS * sizeof(float))
    for theirs in range(STARTS):
        weight = odds[theirs]
        if weight:
            for own in range(STARTS):
                met[own] += weight * MEETS[theirs][own]
                gains[own] += weight * MEETS[theirs][own] * wins[theirs * STARTS + own]
    for own in range(STARTS):
        gains[own] = met[own] * (pot - cost) - gains[own] * pot


def push_or_fold(const float[::1] equities not None, float pot, callers, int iterations):
    """An equilibrium in which one player goes all in or folds, and at most one other calls.

    `equities` are by a player's start and then their rival's, and `pot` is what a push wins if all
    fold. Each of `callers`, in turn, is the pot if they call, its cost to the pusher, and its cost
    to them. Returns, for the pusher and then each caller, how often each start plays and what that
    gains over a fold.
    """
    cdef int count = len(callers), step, caller, start
    cdef Choice[1 + MOST_CALLERS] choices
    cdef float[MOST_CALLERS][3] stakes
    cdef float[1 + MOST_CALLERS][STARTS] gains
    cdef float[MOST_CALLERS][STARTS] unopposed
    cdef float[STARTS] met, shown, reach
    cdef const float *odds
    cdef bint is_last
    if equities.shape[0] != STARTS * STARTS or not 0 < count <= MOST_CALLERS or iterations < 1:
        raise ValueError("give every start's equities, 1 to 8 callers, and at least one iteration")
    for caller in range(count):
        stakes[caller][0], stakes[caller][1], stakes[caller][2] = callers[caller]
    memset(choices, 0, sizeof(choices))
    with nogil:
        # One more step, which learns nothing, finds the gains against the average.
        for step in range(1, iterations + 2):
            is_last = step > iterations
            for start in range(STARTS):
                reach[start], gains[0][start] = 1, 0
            for caller in range(count):
                odds = odds_of(&choices[1 + caller], is_last)
                face(odds, &equities[0], stakes[caller][0], stakes[caller][1], met, shown)
                for start in range(STARTS):
                    unopposed[caller][start] = reach[start]
                    gains[0][start] += reach[start] * shown[start]
                    reach[start] *= 1 - met[start]
            for start in range(STARTS):
                gains[0][start] += reach[start] * pot
            if not is_last:
                learn(&choices[0], gains[0], step)
            odds = odds_of(&choices[0], is_last)
            for caller in range(count):
                for start in range(STARTS):
                    reach[start] = odds[start] * unopposed[caller][start]
                face(reach, &equities[0], stakes[caller][0], stakes[caller][2], met, shown)
                if is_last:
                    for start in range(STARTS):
                        gains[1 + caller][start] = shown[start] / met[start] if met[start] else 0
                else:
                    learn(&choices[1 + caller], shown, step)
    return [(choices[caller].average, gains[caller]) for caller in range(1 + count)]
