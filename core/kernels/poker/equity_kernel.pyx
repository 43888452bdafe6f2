# cython: language_level=3, binding=False, auto_pickle=False, autotestdict=False
"""Counts who wins the deals of some ranges. `cardd.core.equity` checks the input."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from handtables cimport Hand, HandTables, hand_add, hand_empty

from cardd.core.handeval import _TABLES, _VECTORS


cdef extern from "equity_deal.h" nogil:
    enum:
        MOST_PLAYERS
        OUTCOMES

    ctypedef enum Kind:
        KNOWN
        RANGED
        RANDOM

    ctypedef struct Holding:
        uint64_t mask
        uint8_t high, low

    ctypedef struct Range:
        Kind kind
        int size, classes
        Holding *holdings

    ctypedef struct Deal:
        const HandTables *tables
        int players, missing
        Range ranges[MOST_PLAYERS]
        Hand board
        uint64_t gone
        int stopped

    double estimate_fit(const Deal *deal)


cdef extern from "equity_exact.h" nogil:
    enum:
        MOST_LADDERS

    int count_bits(unsigned bits)
    unsigned count_ladders(int players)
    unsigned ladder_winners(unsigned code, int players, int among)
    bint walk_deals(const Deal *deal, uint64_t piece, uint64_t pieces, uint64_t *tally)


cdef extern from "equity_sample.h" nogil:
    void sample_deals(
        const Deal *deal, uint64_t seed, uint64_t piece, uint64_t trials, bint vectors,
        uint64_t *tally,
    )


cdef const HandTables *tables = <HandTables *>PyCapsule_GetPointer(_TABLES, "HandTables")
cdef bint vectors = _VECTORS


cdef class Dealer:
    """Deals some ranges and tallies the winners, in any number of threads. No range may be empty.

    A tally maps each set of winners, with a bit for each player, to its number of deals.
    """

    cdef Deal deal

    def __cinit__(self, list ranges not None, bytes board not None, bytes dead not None):
        cdef int player, left = 52 - len(board) - len(dead)
        cdef Range *held
        self.deal.tables = tables
        self.deal.players = len(ranges)
        self.deal.missing = 5 - len(board)
        self.deal.board = hand_of(board)
        self.deal.gone = hand_of(board + dead).mask
        # The known hands go first, to take their cards out of the other ranges.
        for known in (True, False):
            for player, cards in enumerate(ranges):
                if (len(cards) == 2) != known:
                    continue
                held = &self.deal.ranges[player]
                fill_range(held, cards, self.deal.gone)
                if known:
                    held.kind = KNOWN
                    self.deal.gone |= hand_of(cards).mask
                    left -= 2
                else:
                    held.kind = RANDOM if 2 * held.size == left * (left - 1) else RANGED

    def __dealloc__(self):
        for player in range(self.deal.players):
            PyMem_Free(self.deal.ranges[player].holdings)

    @property
    def sizes(self):
        """For each player, the holdings that the known cards leave."""
        return [self.deal.ranges[player].size for player in range(self.deal.players)]

    @property
    def classes(self):
        """For each player, the distinct pairs of ranks among those holdings."""
        return [self.deal.ranges[player].classes for player in range(self.deal.players)]

    def fit(self):
        """About how often free picks from the ranges, `random` aside, share no card."""
        cdef double fit
        with nogil:
            fit = estimate_fit(&self.deal)
        return fit

    def walk(self, uint64_t piece, uint64_t pieces):
        """The tally of one part of all the deals."""
        cdef uint64_t[MOST_LADDERS] ladders
        cdef uint64_t[OUTCOMES] tally
        cdef unsigned code
        cdef int players = self.deal.players
        self.count_by_ladder(piece, pieces, ladders)
        memset(tally, 0, sizeof(tally))
        for code in range(count_ladders(players)):
            if ladders[code]:
                tally[ladder_winners(code, players, players)] += ladders[code]
        return as_dict(tally, players)

    def pot_shares(self, list pots not None):
        """For each number in `pots`, the exact shares if only the first so many players can win."""
        cdef uint64_t[MOST_LADDERS] ladders
        self.count_by_ladder(0, 1, ladders)
        return [shares_among(ladders, self.deal.players, among) for among in pots]

    cdef int count_by_ladder(self, uint64_t piece, uint64_t pieces, uint64_t *ladders) except -1:
        memset(ladders, 0, count_ladders(self.deal.players) * sizeof(uint64_t))
        with nogil:
            if not walk_deals(&self.deal, piece, pieces, ladders):
                with gil:
                    raise MemoryError
        return 0

    def sample(self, uint64_t seed, uint64_t piece, uint64_t trials):
        """The tally of so many random deals. It runs until stopped if there is no deal."""
        cdef uint64_t[OUTCOMES] tally
        memset(tally, 0, sizeof(tally))
        with nogil:
            sample_deals(&self.deal, seed, piece, trials, vectors, tally)
        return as_dict(tally, self.deal.players)

    def stop(self):
        """Ends all counting, now and later, with tallies that mean nothing."""
        self.deal.stopped = True


cdef Hand hand_of(bytes cards):
    cdef Hand hand = hand_empty()
    cdef uint8_t card
    for card in cards:
        hand = hand_add(tables, hand, card)
    return hand


cdef int fill_range(Range *held, bytes cards, uint64_t gone) except -1:
    cdef const uint8_t *card = cards
    cdef Holding holding
    cdef int i, ranks, last_ranks = -1
    held.holdings = <Holding *>PyMem_Malloc(len(cards) // 2 * sizeof(Holding))
    if not held.holdings:
        raise MemoryError
    for i in range(0, len(cards), 2):
        holding.high, holding.low = card[i], card[i + 1]
        holding.mask = hand_add(tables, hand_add(tables, hand_empty(), card[i]), card[i + 1]).mask
        if not holding.mask & gone:
            held.holdings[held.size] = holding
            held.size += 1
            ranks = 13 * (holding.high >> 2) + (holding.low >> 2)
            held.classes += ranks != last_ranks
            last_ranks = ranks
    return 0


cdef list shares_among(const uint64_t *ladders, int players, int among):
    cdef double[MOST_PLAYERS] shares
    cdef double deals = 0
    cdef unsigned code, winners
    cdef int player
    memset(shares, 0, sizeof(shares))
    for code in range(count_ladders(players)):
        if ladders[code]:
            winners = ladder_winners(code, players, among)
            deals += ladders[code]
            for player in range(players):
                if winners >> player & 1:
                    shares[player] += <double>ladders[code] / count_bits(winners)
    return [shares[player] / deals for player in range(min(among, players))]


cdef dict as_dict(const uint64_t *tally, int players):
    cdef int winners
    return {winners: tally[winners] for winners in range(1 << players) if tally[winners]}
