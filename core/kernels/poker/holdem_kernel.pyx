# cython: language_level=3, cdivision=True, boundscheck=False, wraparound=False
"""The counting behind hold'em's hard bot. A range is a weight for each of the 1,326 holdings."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint8_t, uint16_t, uint64_t, uintptr_t
from libc.string cimport memset

from handtables cimport Hand, HandTables, hand_add, hand_empty, hand_rank

from array import array

from cardd.core.handeval import _TABLES


cdef extern from "holdem_profile.h" nogil:
    enum: HOLDINGS
    enum: TRAITS

    ctypedef struct Outlook:
        float boards, against_any, squared, against_good

    ctypedef struct Split:
        int trait
        float at

    int holding_of(int low, int high)
    int starting_class(int low, int high)
    int bucket_of(const float *traits, const Split *splits, int buckets)
    void outlook_traits(const Outlook *outlook, float *traits)
    float random_fraction(uint64_t *state)
    uint8_t draw_card(uint64_t *state, uint64_t *used)


cdef extern from "holdem_showdown.h" nogil:
    void add_showdown(const HandTables *t, const uint8_t *board, Outlook **lists, int count)


cdef enum:
    MOST_RIVALS = 8
    # A range may hold nothing but cards that are already out.
    MOST_REDRAWS = 50

cdef const HandTables *t = <HandTables *>PyCapsule_GetPointer(_TABLES, "HandTables")
TABLES_ADDRESS = <uintptr_t>t

cdef uint8_t[HOLDINGS] LOW, HIGH
for _high in range(52):
    for _low in range(_high):
        LOW[holding_of(_low, _high)], HIGH[holding_of(_low, _high)] = _low, _high


cdef inline uint64_t bit(int card) noexcept nogil:
    return <uint64_t>1 << card


cdef inline uint64_t bits_of(int holding) noexcept nogil:
    return bit(LOW[holding]) | bit(HIGH[holding])


cdef inline int rank_of(Hand board, int holding) noexcept nogil:
    return hand_rank(t, hand_add(t, hand_add(t, board, LOW[holding]), HIGH[holding]), 7)


cdef Hand hand_of(bytes board, uint64_t *used) except *:
    cdef Hand hand = hand_empty()
    cdef uint8_t card
    if len(board) > 5:
        raise ValueError("a board has at most five cards")
    for card in board:
        if card >= 52 or used[0] & bit(card):
            raise ValueError(f"{card} is no card, or is there twice")
        used[0] |= bit(card)
        hand = hand_add(t, hand, card)
    return hand


cpdef int holding(bytes hole) except -1:
    """The place of two cards in a range."""
    cdef uint64_t used = 0
    if len(hole) != 2:
        raise ValueError("a holding is two cards")
    hand_of(hole, &used)
    return holding_of(min(hole), max(hole))


STARTING_BUCKETS = bytes([starting_class(LOW[each], HIGH[each]) for each in range(HOLDINGS)])


def buckets(bytes board not None, splits):
    """Each holding's bucket from the flop on, by its traits over every way to complete the board."""
    cdef Outlook[HOLDINGS] outlooks
    cdef Outlook *lists = outlooks
    cdef Split[255] forks
    cdef float[TRAITS] traits
    cdef uint8_t[HOLDINGS] found
    cdef uint8_t[5] full
    cdef uint64_t used = 0
    cdef int each, turn, river, size = len(board), count = len(splits)
    hand_of(board, &used)
    if size < 3:
        raise ValueError("there is no flop")
    if count > 255 or count & (count + 1) or not all([0 <= split[0] < TRAITS for split in splits]):
        raise ValueError("the splits are no tree of buckets")
    for each in range(count):
        forks[each].trait, forks[each].at = splits[each]
    for each in range(size):
        full[each] = board[each]
    memset(outlooks, 0, sizeof(outlooks))
    with nogil:
        if size == 5:
            add_showdown(t, full, &lists, 1)
        for river in range(52 if size < 5 else 0):
            full[4] = river
            if size == 4 and not used & bit(river):
                add_showdown(t, full, &lists, 1)
            for turn in range(river if size == 3 else 0):
                full[3] = turn
                if not used & (bit(turn) | bit(river)):
                    add_showdown(t, full, &lists, 1)
        for each in range(HOLDINGS):
            found[each] = 0
            if outlooks[each].boards:
                outlook_traits(&outlooks[each], traits)
                found[each] = bucket_of(traits, forks, count + 1)
    return found[:HOLDINGS]


def with_suits(bytes by_holding not None, bytes suits not None):
    """For each holding, the entry of the one that it becomes when suit n is renamed `suits[n]`."""
    cdef uint8_t[HOLDINGS] found
    cdef const uint8_t *entries = by_holding
    cdef const uint8_t *names = suits
    cdef int each, one, other
    if len(by_holding) != HOLDINGS or sorted(suits) != [0, 1, 2, 3]:
        raise ValueError("give an entry for each holding, and each suit once")
    for each in range(HOLDINGS):
        one, other = LOW[each] & ~3 | names[LOW[each] & 3], HIGH[each] & ~3 | names[HIGH[each] & 3]
        found[each] = entries[holding_of(min(one, other), max(one, other))]
    return found[:HOLDINGS]


def spread(bytes buckets not None, by_bucket):
    """A number for each holding, from one for each bucket."""
    cdef const float[::1] numbers = array("f", by_bucket)
    cdef const uint8_t *bucket = buckets
    cdef int each
    if len(buckets) != HOLDINGS:
        raise ValueError("give a bucket for each holding")
    result = array("f", [0]) * HOLDINGS
    cdef float[::1] found = result
    for each in range(HOLDINGS):
        if bucket[each] >= numbers.shape[0]:
            raise ValueError("a holding's bucket has no number")
        found[each] = numbers[bucket[each]]
    return result


def weigh(const float[::1] weights not None, const float[::1] odds not None, double doubt):
    """A range after a move that each holding makes with these odds, by Bayes' rule.

    `doubt` is about the share of the result that is left as it was, and more after a rare move.
    """
    if weights.shape[0] != HOLDINGS or odds.shape[0] != HOLDINGS:
        raise ValueError("a range has a weight for each holding")
    result = array("f", [0]) * HOLDINGS
    cdef float[::1] after = result
    cdef double total = 1e-30, made = 0, floor
    cdef int each
    for each in range(HOLDINGS):
        total += weights[each]
        made += weights[each] * odds[each]
    floor = doubt * (made / total + 0.02)
    for each in range(HOLDINGS):
        after[each] = weights[each] * (odds[each] + floor) / (made + floor * total + 1e-30)
    return result


def equities(bytes hole not None, bytes board not None):
    """From the flop on, a hand's exact share of the pot against each holding, or -1 if it is out."""
    cdef int own = holding(hole), left = 5 - len(board), each, turn, river, mine, theirs, live = 0
    cdef uint64_t known = bits_of(own), drawn
    cdef Hand table = hand_of(board, &known), full
    cdef Hand[HOLDINGS] pairs
    cdef uint64_t[HOLDINGS] bits
    cdef int[HOLDINGS] places, halves
    if left > 2:
        raise ValueError("there is no flop")
    result = array("f", [-1]) * HOLDINGS
    cdef float[::1] found = result
    with nogil:
        for each in range(HOLDINGS):
            if not known & bits_of(each):
                pairs[live] = hand_add(t, hand_add(t, Hand(0, 0), LOW[each]), HIGH[each])
                places[live], bits[live], halves[live] = each, bits_of(each), 0
                live += 1
        for river in range(52 if left else 1):
            for turn in range(river if left == 2 else 1):
                drawn = (bit(river) if left else 0) | (bit(turn) if left == 2 else 0)
                if known & drawn:
                    continue
                full = hand_add(t, table, river) if left else table
                full = hand_add(t, full, turn) if left == 2 else full
                mine = rank_of(full, own)
                for each in range(live):
                    if not drawn & bits[each]:
                        theirs = hand_rank(
                            t, Hand(full.key + pairs[each].key, full.mask + pairs[each].mask), 7
                        )
                        halves[each] += (mine > theirs) + (mine >= theirs)
        for each in range(live):
            found[places[each]] = halves[each] / (2.0 * (990 if left == 2 else 44 if left else 1))
    return result


def best_first(bytes board not None, int samples):
    """The holdings that the board allows, by their promise over so many ways to complete it."""
    cdef Outlook[HOLDINGS] outlooks
    cdef Outlook *lists = outlooks
    cdef uint8_t[5] full
    cdef uint64_t known = 0, used, state = 0
    cdef int each, place, size = len(board)
    hand_of(board, &known)
    for place in range(size):
        full[place] = board[place]
    memset(outlooks, 0, sizeof(outlooks))
    with nogil:
        for each in range(samples):
            used = known
            for place in range(size, 5):
                full[place] = draw_card(&state, &used)
            add_showdown(t, full, &lists, 1)
    # Before the flop, hands that differ only in their suits pool their samples.
    groups = [each if size else starting_class(LOW[each], HIGH[each]) for each in range(HOLDINGS)]
    promise, boards = [0.0] * HOLDINGS, [1e-9] * HOLDINGS
    for each, group in enumerate(groups):
        # The square favours draws, which end up very good or worthless.
        promise[group] += outlooks[each].squared + (0 if size else outlooks[each].against_good)
        boards[group] += outlooks[each].boards
    keys = [-promise[group] / boards[group] for group in groups]
    allowed = [each for each in range(HOLDINGS) if not known & bits_of(each)]
    return array("H", sorted(allowed, key=keys.__getitem__))


def narrow(const float[::1] weights not None, const uint16_t[::1] order not None, double share,
           double best, double rest):
    """A range after a move, and how likely the move was.

    The best `share` of the range makes it with the chance `best`, and the others with `rest`.
    The edge between them is blurred.
    """
    if weights.shape[0] != HOLDINGS:
        raise ValueError("a range has a weight for each holding")
    result = array("f", bytes(HOLDINGS * sizeof(float)))
    cdef float[::1] after = result
    cdef double total = 0, passed = 0, kept = 0, inside
    cdef Py_ssize_t place
    cdef int each
    for place in range(order.shape[0]):
        if order[place] >= HOLDINGS:
            raise ValueError(f"{order[place]} is no holding")
        total += weights[order[place]]
    for place in range(order.shape[0]):
        each = order[place]
        inside = min(1.0, max(0.0, 0.5 + 1.5 * (1 - passed / (share * total))))
        passed += weights[each]
        after[each] = weights[each] / total * (rest + (best - rest) * inside)
        kept += after[each]
    return result, kept


cdef int draw_holding(const float *sums, float careless, uint64_t *state,
                      uint64_t *used) noexcept nogil:
    cdef int _attempt, found, span, one, other
    cdef float lot
    if random_fraction(state) >= careless:
        for _attempt in range(MOST_REDRAWS):
            lot, found, span = random_fraction(state) * sums[HOLDINGS - 1], 0, HOLDINGS
            while span > 1:
                found += (sums[found + span // 2 - 1] <= lot) * (span // 2)
                span -= span // 2
            if not used[0] & bits_of(found):
                used[0] |= bits_of(found)
                return found
    one = draw_card(state, used)
    other = draw_card(state, used)
    return holding_of(min(one, other), max(one, other))


def share(bytes hole not None, bytes board not None, rivals, int trials, uint64_t seed):
    """A hand's share of the pot. Each rival is a range, and the chance that they hold just anything.

    Rivals are dealt in turn, each from what is left of their range.
    """
    cdef int own = holding(hole), count = len(rivals), left = 5 - len(board)
    cdef int rival, each, _trial, mine, theirs, sharing
    cdef uint64_t known = bits_of(own), used
    cdef Hand table = hand_of(board, &known), full
    cdef float[MOST_RIVALS] careless
    cdef int[MOST_RIVALS] held
    cdef const float[::1] weights
    cdef double total, won = 0
    if not 0 < count <= MOST_RIVALS or trials < 1:
        raise ValueError("give 1 to 8 rivals, and at least one trial")
    cdef float *sums = <float *>PyMem_Malloc(count * HOLDINGS * sizeof(float))
    if not sums:
        raise MemoryError
    try:
        for rival in range(count):
            weights, careless[rival] = rivals[rival]
            if weights is None or weights.shape[0] != HOLDINGS:
                raise ValueError("a range has a weight for each holding")
            total = 0
            for each in range(HOLDINGS):
                total += 0 if known & bits_of(each) else weights[each]
                sums[rival * HOLDINGS + each] = total
        with nogil:
            for _trial in range(trials):
                used, full, sharing = known, table, 1
                for rival in range(count):
                    held[rival] = draw_holding(
                        sums + rival * HOLDINGS, careless[rival], &seed, &used
                    )
                for each in range(left):
                    full = hand_add(t, full, draw_card(&seed, &used))
                mine = rank_of(full, own)
                for rival in range(count):
                    theirs = rank_of(full, held[rival])
                    if theirs > mine:
                        break
                    sharing += theirs == mine
                else:
                    won += 1.0 / sharing
    finally:
        PyMem_Free(sums)
    return won / trials
