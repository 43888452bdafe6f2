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

    int holding_of(int low, int high)
    int starting_class(int low, int high)
    int is_good_start(int low, int high)
    void outlook_add(Outlook *outlook, float against_any, float against_good)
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


def starting_bucket(bytes hole not None):
    """Which of the 169 kinds of starting hand this is."""
    cdef int own = holding(hole)
    return starting_class(LOW[own], HIGH[own])


cdef void show_down(Outlook *outlook, Hand board, int own, uint64_t used) noexcept nogil:
    """Cards of one rank are alike but for one that can make a flush, so one stands for the rest."""
    cdef int card, rank, low, high, theirs, ways, good_ways, halves, alike, kinds = 0
    cdef int any_halves = 0, good_halves = 0, any_count = 0, good_count = 0, flush_suit = -1
    cdef int mine = rank_of(board, own)
    cdef int[4] suits = [0, 0, 0, 0]
    cdef int[26] sizes
    cdef uint8_t[26][4] cards
    cdef Hand with_high
    cdef uint8_t other
    for card in range(52):
        suits[card % 4] += (used ^ bits_of(own)) >> card & 1
        if suits[card % 4] == 3:
            flush_suit = card % 4
    for rank in range(13):
        for alike in range(2):
            sizes[kinds] = 0
            for card in range(4 * rank, 4 * rank + 4):
                if not used & bit(card) and alike == (card % 4 != flush_suit):
                    cards[kinds][sizes[kinds]] = card
                    sizes[kinds] += 1
            kinds += sizes[kinds] > 0
    for high in range(kinds):
        with_high = hand_add(t, board, cards[high][0])
        for low in range(high + (sizes[high] > 1)):
            ways = sizes[low] * sizes[high] if low < high else sizes[low] * (sizes[low] - 1) // 2
            other = cards[low][low == high]
            theirs = hand_rank(t, hand_add(t, with_high, other), 7)
            halves = (mine > theirs) + (mine >= theirs)
            good_ways = ways * is_good_start(other, cards[high][0])
            any_halves += ways * halves
            any_count += ways
            good_halves += good_ways * halves
            good_count += good_ways
    outlook_add(outlook, <float>any_halves / (2 * any_count), <float>good_halves / (2 * good_count))


cdef void look_ahead(Outlook *outlook, Hand board, int own, uint64_t used, int left,
                     int below) noexcept nogil:
    cdef int card
    if not left:
        show_down(outlook, board, own, used)
        return
    for card in range(below):
        if not used & bit(card):
            look_ahead(outlook, hand_add(t, board, card), own, used | bit(card), left - 1, card)


def traits(bytes hole not None, bytes board not None):
    """What decides a hand's bucket, from the flop on, over every way to complete the board."""
    cdef int own = holding(hole), left = 5 - len(board)
    cdef uint64_t used = bits_of(own)
    cdef Hand table = hand_of(board, &used)
    cdef Outlook outlook = Outlook(0, 0, 0, 0)
    cdef float[TRAITS] found
    if left > 2:
        raise ValueError("there is no flop")
    with nogil:
        look_ahead(&outlook, table, own, used, left, 52)
    outlook_traits(&outlook, found)
    return tuple(found)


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
