/* Ranks Omaha hands: exactly two of four hole cards, with exactly three of the board.
 *
 * Flushes aside, only ranks matter. Each multiset of five ranks has a row with the best hand that
 * each pair of ranks makes with it, so a hand is the best of six entries. A single hand would wait
 * longer for that row to come from memory than it takes to read the rows of the board's triples,
 * which stay in cache. Flushes are rare, and are tried apart.
 */
#ifndef CARDD_OMAHA_H
#define CARDD_OMAHA_H

#include <string.h>

#include "handtables.h"

/* A row has 91 pairs, and is padded to three whole lines of cache. */
enum { RANK_PAIRS = 96, RANK_TRIPLES = 455, RANK_FIVES = 6175 };

typedef struct {
    CACHE_ALIGNED uint16_t best[RANK_FIVES][RANK_PAIRS];
    int16_t with_three[RANK_TRIPLES][13][16]; /* By the ranks of the two cards. */
    uint16_t triple[13][16][16]; /* By three ranks in any order, their row of `with_three`. */
    uint16_t row[FEWER_SLOTS]; /* By the slot of five ranks' hash. */
    uint8_t pair[52][64];      /* By two cards, their ranks' place in a row. */
} OmahaTables;

static inline int higher(int a, int b) { return a > b ? a : b; }

/* Compilers make this one or two vector instructions, as long as they do not unroll it first. */
INLINE void keep_higher(int16_t *best, const int16_t *ranks) {
#pragma GCC unroll 1
    for (int i = 0; i < 16; i++)
        best[i] = ranks[i] > best[i] ? ranks[i] : best[i];
}

static inline uint32_t hash_of(const HandTables *t, int card) { return t->card_key[card] >> 32; }

static inline Hand hand_of_cards(const HandTables *t, const uint8_t *cards, int count) {
    Hand hand = hand_empty();
    for (int i = 0; i < count; i++)
        hand = hand_add(t, hand, cards[i]);
    return hand;
}

static inline const uint16_t *omaha_row(const HandTables *t, const OmahaTables *o, uint32_t hash) {
    return o->best[o->row[fewer_slot(t, hash)]];
}

/* A hand's rank in a board's row, as if there were no flushes. */
INLINE int omaha_plain(const OmahaTables *o, const uint16_t *row, const uint8_t *hole) {
    const uint8_t *a = o->pair[hole[0]], *b = o->pair[hole[1]], *c = o->pair[hole[2]];
    int with_first = higher(row[a[hole[1]]], higher(row[a[hole[2]]], row[a[hole[3]]]));
    return higher(with_first, higher(row[b[hole[2]]], higher(row[b[hole[3]]], row[c[hole[3]]])));
}

/* The best flush from the ranks that a hand and the board have in one suit, or 0. */
static inline int omaha_flush(const HandTables *t, uint32_t held, uint32_t shared) {
    int best = 0;
#define EACH_BIT(bits, from) for (uint32_t bits = (from); bits; bits &= bits - 1)
#define LOWEST(bits) (bits & (0 - bits))
    EACH_BIT(a, held) EACH_BIT(b, a & (a - 1))
        EACH_BIT(x, shared) EACH_BIT(y, x & (x - 1)) EACH_BIT(z, y & (y - 1))
            best = higher(best,
                          t->flush_rank[LOWEST(a) | LOWEST(b) | LOWEST(x) | LOWEST(y) | LOWEST(z)]);
#undef EACH_BIT
#undef LOWEST
    return best;
}

/* The better of a hand's `plain` rank and its flush, if it has one. */
static inline int omaha_with_flush(const HandTables *t, int plain, Hand hole, Hand board) {
    /* Two more of a suit would make five on the board, and three more in the hand. */
    uint32_t flag = (hole.key + 0x3333) & (board.key + 0x2222) & KEY_FLUSH;
    if (!flag)
        return plain;
    int shift = 16 * ((flag > 0x8) + (flag > 0x80) + (flag > 0x800));
    return higher(plain, omaha_flush(t, hole.mask >> shift & 0x1fff, board.mask >> shift & 0x1fff));
}

/* The rank of four bytes with `count` more, 3 to 5, or 0 if one is no card or is repeated. */
INLINE int checked_omaha(const HandTables *t, const OmahaTables *o, const uint8_t *hole,
                         const uint8_t *board, int count) {
    Hand held = hand_empty(), shared = hand_empty();
    uint64_t seen = 0;
    for (int i = 0; i < 4; i++)
        held = hand_add(t, held, hole[i]), seen |= t->card_mask[hole[i]];
    for (int i = 0; i < count; i++)
        shared = hand_add(t, shared, board[i]), seen |= t->card_mask[board[i]];
    if (((held.mask + shared.mask) ^ seen) | ((held.key | shared.key) & KEY_BAD))
        return 0;
    /* The triples of three cards come first, and then those of four. */
    static const uint8_t triples[10][3] = {{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 4},
                                           {0, 2, 4}, {0, 3, 4}, {1, 2, 4}, {1, 3, 4}, {2, 3, 4}};
    /* For each of three hole cards, the best with any second rank. */
    int16_t best[3][16] = {{0}};
#pragma GCC unroll 10
    for (int i = 0; i < count * (count - 1) * (count - 2) / 6; i++) {
        const uint8_t *at = triples[i];
        int three = o->triple[board[at[0]] / 4][board[at[1]] / 4][board[at[2]] / 4];
        for (int first = 0; first < 3; first++)
            keep_higher(best[first], o->with_three[three][hole[first] / 4]);
    }
    int plain = 0;
    for (int second = 1; second < 4; second++)
        for (int first = 0; first < second; first++)
            plain = higher(plain, best[first][hole[second] / 4]);
    return omaha_with_flush(t, plain, held, shared);
}

/* The place of two ranks in a row, the lower given first. */
static inline int pair_place(int low, int high) { return high * (high + 1) / 2 + low; }

/* Entries that would need a fifth card of a rank hold nonsense, and no real hand reads them. */
static inline void build_omaha_tables(const HandTables *t, OmahaTables *o) {
#define EACH_RANK(rank, from) for (int rank = (from); rank < 13; rank++)
    uint32_t h[13];
    int16_t packed[RANK_TRIPLES][RANK_PAIRS] = {{0}};
    int triples = 0, rows = 0;
    EACH_RANK(a, 0) h[a] = hash_of(t, 4 * a);
    for (int high = 0; high < 52; high++)
        for (int low = 0; low <= high; low++)
            o->pair[high][low] = o->pair[low][high] = pair_place(low / 4, high / 4);
    EACH_RANK(a, 0) EACH_RANK(b, a) EACH_RANK(c, b) {
        EACH_RANK(x, 0) EACH_RANK(y, x)
            packed[triples][pair_place(x, y)] = o->with_three[triples][x][y] =
                o->with_three[triples][y][x] =
                    t->fewer_rank[fewer_slot(t, h[a] + h[b] + h[c] + h[x] + h[y])];
        o->triple[a][b][c] = o->triple[a][c][b] = o->triple[b][a][c] = o->triple[b][c][a] =
            o->triple[c][a][b] = o->triple[c][b][a] = triples++;
    }
    EACH_RANK(a, 0) EACH_RANK(b, a) EACH_RANK(c, b) EACH_RANK(d, c) EACH_RANK(e, d + (a == d)) {
        const int five[5] = {a, b, c, d, e};
        int16_t best[RANK_PAIRS] = {0};
        for (int i = 0; i < 5; i++)
            for (int j = i + 1; j < 5; j++)
                for (int k = j + 1; k < 5; k++) {
                    int three = o->triple[five[i]][five[j]][five[k]];
                    for (int at = 0; at < RANK_PAIRS; at += 16)
                        keep_higher(best + at, packed[three] + at);
                }
        memcpy(o->best[rows], best, sizeof best);
        o->row[fewer_slot(t, h[a] + h[b] + h[c] + h[d] + h[e])] = rows++;
    }
#undef EACH_RANK
}

#endif
