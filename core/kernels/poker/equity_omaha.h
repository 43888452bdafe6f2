/* Counts or samples who wins the deals of Omaha hands, each of them known or random.
 *
 * The count is made as in equity_exact.h: boards by their ranks, and then each suit's flushes.
 */
#ifndef CARDD_EQUITY_OMAHA_H
#define CARDD_EQUITY_OMAHA_H

#include "equity_exact.h"
#include "omaha.h"

typedef struct {
    const HandTables *tables;
    const OmahaTables *omaha;
    int players, missing;
    uint8_t holes[MOST_PLAYERS][4], is_random[MOST_PLAYERS];
    Hand board;
    uint64_t gone;
    volatile int stopped;
} OmahaDeal;

typedef struct {
    OmahaDeal deal; /* A copy, in which the random hands are dealt. */
    const volatile int *stopped;
    uint64_t *tally, turn, piece, pieces;
    uint32_t rank_hash[13];
    uint32_t held[MOST_PLAYERS]; /* Each player's ranks in the present suit. */
    Draw draws[FIVE_RANKS], *draws_end;
} OmahaWalk;

static inline void rank_plainly(const OmahaDeal *deal, uint32_t board_hash, int *ranks) {
    const uint16_t *row = omaha_row(deal->tables, deal->omaha, board_hash);
    for (int p = 0; p < deal->players; p++)
        ranks[p] = omaha_plain(deal->omaha, row, deal->holes[p]);
}

/* Moves to their true winners the boards with `size` more of the suit's `open` ranks. */
static void correct_omaha(OmahaWalk *w, int size, uint32_t open, uint32_t shared, uint32_t hash) {
    int players = w->deal.players, flush[MOST_PLAYERS], ranks[MOST_PLAYERS] = {0};
    if (size) {
        for (int rank = 0; rank < 13; rank++)
            if (open >> rank & 1)
                correct_omaha(w, size - 1, open & ((1u << rank) - 1), shared | 1u << rank,
                              hash + w->rank_hash[rank]);
        return;
    }
    for (int p = 0; p < players; p++)
        flush[p] = omaha_flush(w->deal.tables, w->held[p], shared);
    for (const Draw *other = w->draws; other < w->draws_end; other++) {
        rank_plainly(&w->deal, hash + other->hash, ranks);
        w->tally[ladder(ranks, players)] -= other->ways;
        for (int p = 0; p < players; p++)
            ranks[p] = higher(ranks[p], flush[p]);
        w->tally[ladder(ranks, players)] += other->ways;
    }
}

static void walk_omaha_boards(OmahaWalk *w, uint64_t gone) {
    const OmahaDeal *deal = &w->deal;
    const Draw none = {0, 1};
    uint32_t hash = deal->board.key >> 32;
    int left[13], off_suit[13], ranks[MOST_PLAYERS] = {0};
    for (int rank = 0; rank < 13; rank++)
        left[rank] = 4 - (int)((gone >> rank & 0x0001000100010001u) % 0xffff);
    const Draw *end = list_draws(w->rank_hash, left, deal->missing, 13, none, w->draws);
    for (const Draw *draw = w->draws; draw < end; draw++) {
        rank_plainly(deal, hash + draw->hash, ranks);
        w->tally[ladder(ranks, deal->players)] += draw->ways;
    }
    for (int suit = 0; suit < 4; suit++) {
        uint32_t shared = suit_of(deal->board.mask, suit), open = suit_of(~gone, suit), suited = 0;
        int least = higher(0, 3 - count_bits(shared));
        for (int p = 0; p < deal->players; p++) {
            w->held[p] = suit_of(hand_of_cards(deal->tables, deal->holes[p], 4).mask, suit);
            suited |= w->held[p] & (w->held[p] - 1);
        }
        for (int rank = 0; rank < 13; rank++)
            off_suit[rank] = left[rank] - (open >> rank & 1);
        for (int size = least; suited && size <= deal->missing; size++) {
            w->draws_end =
                list_draws(w->rank_hash, off_suit, deal->missing - size, 13, none, w->draws);
            correct_omaha(w, size, open, shared, hash);
        }
    }
}

/* Deals every card under `top` as card number `at` of all the hands, and so on to the boards. */
static void deal_omaha_hands(OmahaWalk *w, int at, int top, uint64_t gone) {
    OmahaDeal *deal = &w->deal;
    if (at == 4 * deal->players) {
        if (w->turn++ % w->pieces == w->piece)
            walk_omaha_boards(w, gone);
    } else if (!deal->is_random[at / 4]) {
        deal_omaha_hands(w, at + 4, 52, gone);
    } else {
        for (int card = 0; card < top && !*w->stopped; card++)
            if (!(gone & deal->tables->card_mask[card])) {
                deal->holes[at / 4][at % 4] = card;
                deal_omaha_hands(w, at + 1, at % 4 == 3 ? 52 : card,
                                 gone | deal->tables->card_mask[card]);
            }
    }
}

/* Adds one of `pieces` parts of all the deals to a tally by ladder. Returns 0 if memory ran out. */
static int walk_omaha(const OmahaDeal *deal, uint64_t piece, uint64_t pieces, uint64_t *tally) {
    OmahaWalk *w = malloc(sizeof *w);
    if (!w)
        return 0;
    w->deal = *deal, w->stopped = &deal->stopped, w->tally = tally;
    w->turn = 0, w->piece = piece, w->pieces = pieces;
    for (int rank = 0; rank < 13; rank++)
        w->rank_hash[rank] = hash_of(deal->tables, 4 * rank);
    deal_omaha_hands(w, 0, 52, deal->gone);
    free(w);
    return 1;
}

/* Takes one of the deck's first `left` cards, and moves it behind them. */
static inline uint8_t take_card(uint8_t *deck, int left, uint64_t *state) {
    int at = (int)((next_word(state) >> 8) * left >> 56);
    uint8_t card = deck[at];
    deck[at] = deck[left - 1];
    return deck[left - 1] = card;
}

/* Adds `trials` deals to a tally by set of winners. The seed and the piece decide the stream. */
static void sample_omaha(const OmahaDeal *given, uint64_t seed, uint64_t piece, uint64_t trials,
                         uint64_t *tally) {
    OmahaDeal deal = *given;
    const HandTables *t = deal.tables;
    uint64_t mixed = next_word(&seed) + piece, state = next_word(&mixed);
    uint8_t deck[52];
    int size = 0, ranks[MOST_PLAYERS];
    for (int card = 0; card < 52; card++)
        if (!(deal.gone & t->card_mask[card]))
            deck[size++] = card;
    for (; trials && !given->stopped; trials--) {
        Hand board = deal.board;
        int left = size, best = 0, winners = 0;
        for (int i = 0; i < deal.missing; i++)
            board = hand_add(t, board, take_card(deck, left--, &state));
        for (int p = 0; p < deal.players; p++)
            for (int i = 0; deal.is_random[p] && i < 4; i++)
                deal.holes[p][i] = take_card(deck, left--, &state);
        rank_plainly(&deal, board.key >> 32, ranks);
        for (int p = 0; p < deal.players; p++) {
            ranks[p] = omaha_with_flush(t, ranks[p], hand_of_cards(t, deal.holes[p], 4), board);
            best = higher(best, ranks[p]);
        }
        for (int p = 0; p < deal.players; p++)
            winners |= (ranks[p] == best) << p;
        tally[winners]++;
    }
}

#endif
