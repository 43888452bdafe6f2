# cython: language_level=3, binding=False, auto_pickle=False, autotestdict=False
"""Counts who wins deals of hold'em or Omaha. `cardd.core.equity` checks the input."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from handtables cimport Hand, HandTables, OmahaTables, hand_add, hand_empty

from cardd.core.handeval import _OMAHA_TABLES, _TABLES, _VECTORS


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
        uint32_t weight

    ctypedef struct Range:
        Kind kind
        int size, classes
        Holding *holdings
        double *sums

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
    bint walk_deals(
        const Deal *deal, uint64_t piece, uint64_t pieces, uint64_t *tally, double *weighted
    )


cdef extern from "equity_sample.h" nogil:
    void sample_deals(
        const Deal *deal, uint64_t seed, uint64_t piece, uint64_t trials, bint vectors,
        uint64_t *tally,
    )


cdef extern from "equity_omaha.h" nogil:
    ctypedef struct OmahaDeal:
        const HandTables *tables
        const OmahaTables *omaha
        int players, missing
        uint8_t holes[MOST_PLAYERS][4]
        uint8_t is_random[MOST_PLAYERS]
        Hand board
        uint64_t gone
        int stopped

    bint walk_omaha(const OmahaDeal *deal, uint64_t piece, uint64_t pieces, uint64_t *tally)
    void sample_omaha(
        const OmahaDeal *deal, uint64_t seed, uint64_t piece, uint64_t trials, uint64_t *tally
    )


cdef const OmahaTables *omaha = <OmahaTables *>PyCapsule_GetPointer(_OMAHA_TABLES, "OmahaTables")
cdef const HandTables *tables = <HandTables *>PyCapsule_GetPointer(_TABLES, "HandTables")
cdef bint vectors = _VECTORS


cdef class Dealer:
    """Deals and tallies the winners, in any number of threads. Each game has a subclass.

    A tally maps each set of winners, with a bit for each player, to its number of deals.
    """

    cdef int players
    cdef bint weighted

    cdef bint count(
        self, uint64_t piece, uint64_t pieces, uint64_t *ladders, double *weights
    ) noexcept nogil:
        return False

    cdef void draw(
        self, uint64_t seed, uint64_t piece, uint64_t trials, uint64_t *tally
    ) noexcept nogil:
        pass

    def walk(self, uint64_t piece, uint64_t pieces):
        """The tally of one part of all the deals. If they have weights, it sums those instead,
        and holds the number of deals for the empty set."""
        cdef uint64_t[MOST_LADDERS] ladders
        cdef double[MOST_LADDERS] weights
        cdef uint64_t[OUTCOMES] deals
        cdef unsigned code, winners
        cdef dict by_weight = {}
        self.count_by_ladder(piece, pieces, ladders, &weights[0] if self.weighted else NULL)
        memset(deals, 0, sizeof(deals))
        for code in range(count_ladders(self.players)):
            if ladders[code]:
                winners = ladder_winners(code, self.players, self.players)
                deals[0 if self.weighted else winners] += ladders[code]
                if self.weighted:
                    by_weight[winners] = by_weight.get(winners, 0) + weights[code]
        return as_dict(deals, self.players) | by_weight

    def pot_shares(self, list pots not None):
        """For each number in `pots`, the exact shares if only the first so many players can win."""
        cdef uint64_t[MOST_LADDERS] ladders
        self.count_by_ladder(0, 1, ladders, NULL)
        return [shares_among(ladders, self.players, among) for among in pots]

    cdef int count_by_ladder(
        self, uint64_t piece, uint64_t pieces, uint64_t *ladders, double *weights
    ) except -1:
        memset(ladders, 0, count_ladders(self.players) * sizeof(uint64_t))
        if weights:
            memset(weights, 0, count_ladders(self.players) * sizeof(double))
        with nogil:
            if not self.count(piece, pieces, ladders, weights):
                with gil:
                    raise MemoryError
        return 0

    def sample(self, uint64_t seed, uint64_t piece, uint64_t trials):
        """The tally of so many random deals. It runs until stopped if there is no deal."""
        cdef uint64_t[OUTCOMES] tally
        memset(tally, 0, sizeof(tally))
        with nogil:
            self.draw(seed, piece, trials, tally)
        return as_dict(tally, self.players)


cdef class HoldemDealer(Dealer):
    """Deals ranges, none of which may be empty. Each has its `weights`, or none if even."""

    cdef Deal deal

    def __cinit__(
        self, list ranges not None, bytes board not None, bytes dead not None, weights=()
    ):
        cdef int player, left = 52 - len(board) - len(dead)
        cdef Range *held
        self.players, self.weighted = len(ranges), any(weights)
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
                fill_range(held, cards, weights[player] if weights else (), self.deal.gone)
                if known:
                    held.kind = KNOWN
                    self.deal.gone |= hand_of(cards).mask
                    left -= 2
                elif 2 * held.size == left * (left - 1) and not held.sums:
                    held.kind = RANDOM
                else:
                    held.kind = RANGED

    def __dealloc__(self):
        for player in range(self.deal.players):
            PyMem_Free(self.deal.ranges[player].holdings)
            PyMem_Free(self.deal.ranges[player].sums)

    @property
    def sizes(self):
        """For each player, the holdings that the known cards leave."""
        return [self.deal.ranges[player].size for player in range(self.deal.players)]

    @property
    def classes(self):
        """For each player, the distinct pairs of ranks and weights among those holdings."""
        return [self.deal.ranges[player].classes for player in range(self.deal.players)]

    def fit(self):
        """About how often free picks from the ranges, `random` aside, share no card."""
        cdef double fit
        with nogil:
            fit = estimate_fit(&self.deal)
        return fit

    cdef bint count(
        self, uint64_t piece, uint64_t pieces, uint64_t *ladders, double *weights
    ) noexcept nogil:
        return walk_deals(&self.deal, piece, pieces, ladders, weights)

    cdef void draw(
        self, uint64_t seed, uint64_t piece, uint64_t trials, uint64_t *tally
    ) noexcept nogil:
        sample_deals(&self.deal, seed, piece, trials, vectors, tally)

    def stop(self):
        """Ends all counting, now and later, with tallies that mean nothing."""
        self.deal.stopped = True


cdef class OmahaDealer(Dealer):
    """Deals hands of four cards. An empty one is random."""

    cdef OmahaDeal deal

    def __cinit__(self, list hands not None, bytes board not None, bytes dead not None):
        cdef int player, place
        self.deal.tables, self.deal.omaha = tables, omaha
        self.players = self.deal.players = len(hands)
        self.deal.missing = 5 - len(board)
        self.deal.board = hand_of(board)
        self.deal.gone = hand_of(b"".join([board, dead, *hands])).mask
        for player, cards in enumerate(hands):
            self.deal.is_random[player] = not cards
            for place in range(4 if cards else 0):
                self.deal.holes[player][place] = cards[place]

    cdef bint count(
        self, uint64_t piece, uint64_t pieces, uint64_t *ladders, double *weights
    ) noexcept nogil:
        return walk_omaha(&self.deal, piece, pieces, ladders)

    cdef void draw(
        self, uint64_t seed, uint64_t piece, uint64_t trials, uint64_t *tally
    ) noexcept nogil:
        sample_omaha(&self.deal, seed, piece, trials, tally)

    def stop(self):
        self.deal.stopped = True


cdef Hand hand_of(bytes cards):
    cdef Hand hand = hand_empty()
    cdef uint8_t card
    for card in cards:
        hand = hand_add(tables, hand, card)
    return hand


cdef int fill_range(Range *held, bytes cards, tuple weights, uint64_t gone) except -1:
    cdef const uint8_t *card = cards
    cdef Holding holding
    cdef uint64_t kind, last_kind = 0
    cdef double total = 0
    cdef int i
    held.holdings = <Holding *>PyMem_Malloc(len(cards) // 2 * sizeof(Holding))
    if weights:
        held.sums = <double *>PyMem_Malloc(len(cards) // 2 * sizeof(double))
    if not held.holdings or (weights and not held.sums):
        raise MemoryError
    holding.weight = 1_000_000_000
    for i in range(0, len(cards), 2):
        holding.high, holding.low = card[i], card[i + 1]
        holding.mask = hand_add(tables, hand_add(tables, hand_empty(), card[i]), card[i + 1]).mask
        if not holding.mask & gone:
            if held.sums:
                holding.weight = weights[i // 2]
                total += holding.weight
                held.sums[held.size] = total
            held.holdings[held.size] = holding
            held.size += 1
            kind = <uint64_t>holding.weight << 8 | (13 * (holding.high >> 2) + (holding.low >> 2))
            held.classes += kind != last_kind
            last_kind = kind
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
