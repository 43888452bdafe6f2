/* Counts every deal without visiting each.
 *
 * Flushes aside, the winners depend on ranks alone, so the boards are walked as multisets of ranks
 * with weights, once for each choice of the players' ranks. A board allows a flush in one suit at
 * most, and what that changes depends only on which cards are of that suit. So each such pattern
 * is corrected once, for all the deals and suits that share it.
 *
 * Deals are tallied by their ladder: a digit for each player after the first, 0, 1 or 2 as they
 * lose to, tie with or beat the best of those before. So one walk also settles every side pot.
 *
 * Holdings of other weights count as other ranks, so each choice has one weight for all its deals.
 */
#ifndef CARDD_EQUITY_EXACT_H
#define CARDD_EQUITY_EXACT_H

#include <stdlib.h>
#include <string.h>

#include "equity_deal.h"

enum { FIVE_RANKS = 6175, SUIT_BITS = 0x1fff, MOST_LADDERS = 6561 };

/* Some cards for the board: the hash of their ranks, and the ways to give them suits. */
typedef struct {
    uint32_t hash, ways;
} Draw;

typedef struct {
    const Deal *deal;
    uint64_t *tally;
    uint32_t rank_hash[13];
    int suits, suit[4], twin[4]; /* Those that can make a flush, and the first that is just alike. */
    int shift[MOST_PLAYERS];     /* Where a player's two bits lie in a pattern. Its suit is lowest. */
    uint64_t turn, piece, pieces;

    /* For the present choice of ranks: */
    const Holding *from[MOST_PLAYERS], *to[MOST_PLAYERS];
    uint32_t hash[MOST_PLAYERS]; /* Of a player's cards and the given board. */
    int left[13];                /* Cards of each rank that the board can draw. */
    uint64_t deals, *weight;     /* In all, and by pattern. */
    uint32_t *patterns, pattern_count;

    /* For the present pattern: */
    uint32_t suited[MOST_PLAYERS]; /* A player's ranks in the suit, with the given board's. */
    Draw draws[FIVE_RANKS];

    /* If there are weights, `tally` is `part`, which is emptied into these after each choice: */
    double *weighted;
    uint64_t *total, part[MOST_LADDERS];
} Walk;

static inline int count_bits(uint32_t bits) {
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static inline uint32_t suit_of(uint64_t mask, int suit) { return mask >> 16 * suit & SUIT_BITS; }

/* Lists the multisets of `size` more ranks below `top`, and returns the list's end. */
static Draw *list_draws(const uint32_t *rank_hash, const int *left, int size, int top, Draw so_far,
                        Draw *out) {
    static const uint8_t choose[5][5] = {{1}, {1, 1}, {1, 2, 1}, {1, 3, 3, 1}, {1, 4, 6, 4, 1}};
    if (size == 0) {
        *out = so_far;
        return out + 1;
    }
    for (int rank = 0; rank < top; rank++)
        for (int n = 1; n <= left[rank] && n <= size; n++) {
            Draw draw = {so_far.hash + n * rank_hash[rank], so_far.ways * choose[left[rank]][n]};
            if (n == size)
                *out++ = draw;
            else
                out = list_draws(rank_hash, left, size - n, rank, draw, out);
        }
    return out;
}

INLINE unsigned ladder(const int *ranks, int players) {
    int best = ranks[0];
    unsigned code = 0;
    for (int p = 1; p < players; p++) {
        code = 3 * code + (ranks[p] >= best) + (ranks[p] > best);
        best = ranks[p] > best ? ranks[p] : best;
    }
    return code;
}

static inline unsigned count_ladders(int players) {
    return players > 1 ? 3 * count_ladders(players - 1) : 1;
}

/* The winners, as bits, if only the first `among` players can win. */
static inline unsigned ladder_winners(unsigned code, int players, int among) {
    unsigned set = 0;
    for (int p = players - 1; p > 0; p--, code /= 3)
        if (p < among && code % 3) {
            set |= 1u << p;
            if (code % 3 == 2)
                return set;
        }
    return set | 1;
}

INLINE void tally_draws(Walk *w, const Draw *end, int players) {
    const HandTables *t = w->deal->tables;
    int ranks[MOST_PLAYERS] = {0};
    for (const Draw *draw = w->draws; draw < end; draw++) {
        for (int p = 0; p < players; p++)
            ranks[p] = t->seven_rank[seven_slot(t, w->hash[p] + draw->hash)];
        w->tally[ladder(ranks, players)] += w->deals * draw->ways;
    }
}

static void tally_without_flushes(Walk *w) {
    Draw none = {0, 1};
    Draw *end = list_draws(w->rank_hash, w->left, w->deal->missing, 13, none, w->draws);
    if (w->deal->players == 2) /* A constant lets the compiler unroll the loops over players. */
        tally_draws(w, end, 2);
    else
        tally_draws(w, end, w->deal->players);
}

/* The boards that draw some of the ranks `open` in the suit, and one of `others` besides. */
typedef struct {
    int open_count, open[13];
    const Draw *others, *others_end;
    uint64_t weight;
} Flushes;

/* Moves the boards whose last card of the suit is one of the first `top` to their true winners. */
INLINE void correct_boards(Walk *w, const Flushes *f, int top, uint32_t bits, uint32_t hash,
                           int draws_one, int players) {
    const HandTables *t = w->deal->tables;
    const Draw *end = f->others_end;
    uint64_t *tally = w->tally, weight = f->weight;
    for (int i = 0; i < (draws_one ? top : 1); i++) {
        int plain[MOST_PLAYERS], flush[MOST_PLAYERS], best[MOST_PLAYERS];
        uint32_t hashes[MOST_PLAYERS];
        for (int p = 0; p < players; p++) {
            flush[p] = t->flush_rank[w->suited[p] | bits | (draws_one ? 1u << f->open[i] : 0)];
            hashes[p] = w->hash[p] + hash + (draws_one ? w->rank_hash[f->open[i]] : 0);
        }
        for (const Draw *other = f->others; other < end; other++) {
            uint64_t boards = weight * other->ways;
            for (int p = 0; p < players; p++) {
                plain[p] = t->seven_rank[seven_slot(t, hashes[p] + other->hash)];
                best[p] = flush[p] > plain[p] ? flush[p] : plain[p];
            }
            tally[ladder(plain, players)] -= boards;
            tally[ladder(best, players)] += boards;
        }
    }
}

static void draw_suited(Walk *w, const Flushes *f, int size, int top, uint32_t bits, uint32_t hash) {
    int players = w->deal->players;
    if (size > 1)
        for (int i = size - 1; i < top; i++)
            draw_suited(w, f, size - 1, i, bits | 1u << f->open[i], hash + w->rank_hash[f->open[i]]);
    else if (players == 2)
        correct_boards(w, f, top, bits, hash, size, 2);
    else if (players == 3)
        correct_boards(w, f, top, bits, hash, size, 3);
    else
        correct_boards(w, f, top, bits, hash, size, players);
}

static void correct_pattern(Walk *w, uint32_t pattern) {
    const Deal *deal = w->deal;
    int suit = pattern & 3, longest = 0, off_suit[13];
    uint32_t taken = suit_of(deal->gone, suit);
    for (int p = 0; p < deal->players; p++) {
        const Holding *held = w->from[p];
        uint32_t two = pattern >> w->shift[p];
        uint32_t own = deal->ranges[p].kind == KNOWN
                           ? suit_of(held->mask, suit)
                           : (two & 1) << held->high / 4 | (two >> 1 & 1) << held->low / 4;
        taken |= own;
        w->suited[p] = own | suit_of(deal->board.mask, suit);
        int length = count_bits(w->suited[p]);
        longest = length > longest ? length : longest;
    }
    Flushes f = {0, {0}, w->draws, NULL, w->weight[pattern]};
    for (int rank = 0; rank < 13; rank++) {
        int open = !(taken >> rank & 1);
        off_suit[rank] = w->left[rank] - open;
        if (open)
            f.open[f.open_count++] = rank;
    }
    for (int size = longest < 5 ? 5 - longest : 0; size <= deal->missing; size++) {
        Draw none = {0, 1};
        f.others_end = list_draws(w->rank_hash, off_suit, deal->missing - size, 13, none, w->draws);
        draw_suited(w, &f, size, f.open_count, 0, 0);
    }
}

/* Counts the deals of the chosen ranks by their pattern in each suit. */
static void choose_suits(Walk *w, int p, uint64_t used, const uint32_t *so_far) {
    if (p == w->deal->players) {
        w->deals++;
        for (int i = 0; i < w->suits; i++) {
            uint32_t pattern = so_far[w->suit[i]] | w->twin[i];
            if (!w->weight[pattern]++)
                w->patterns[w->pattern_count++] = pattern;
        }
        return;
    }
    for (const Holding *held = w->from[p]; held < w->to[p] && !w->deal->stopped; held++) {
        if (held->mask & used)
            continue;
        uint32_t next[4];
        memcpy(next, so_far, sizeof next);
        if (w->deal->ranges[p].kind != KNOWN) {
            next[held->high % 4] |= 1u << w->shift[p];
            next[held->low % 4] |= (held->high / 4 == held->low / 4 ? 1u : 2u) << w->shift[p];
        }
        choose_suits(w, p + 1, used | held->mask, next);
    }
}

static void tally_ranks(Walk *w) {
    const uint32_t blank[4] = {0};
    w->deals = w->pattern_count = 0;
    choose_suits(w, 0, 0, blank);
    if (w->deals)
        tally_without_flushes(w);
    for (uint32_t i = 0; i < w->pattern_count && !w->deal->stopped; i++) {
        correct_pattern(w, w->patterns[i]);
        w->weight[w->patterns[i]] = 0;
    }
}

/* Moves the tally of the present choice of ranks into the totals, by its weight too. */
static void weigh_tally(Walk *w) {
    unsigned ladders = count_ladders(w->deal->players);
    double weight = 1;
    for (int p = 0; p < w->deal->players; p++)
        weight *= w->from[p]->weight / 1e9;
    for (unsigned code = 0; code < ladders; code++) {
        w->total[code] += w->part[code];
        w->weighted[code] += weight * w->part[code];
        w->part[code] = 0;
    }
}

/* `choices` counts the ways that led here. The pieces take turns once there are enough. */
static void choose_ranks(Walk *w, int p, uint64_t choices) {
    const Deal *deal = w->deal;
    if (choices && (p == deal->players || choices > 64 * w->pieces)) {
        if (w->turn++ % w->pieces != w->piece)
            return;
        choices = 0;
    }
    if (p == deal->players) {
        tally_ranks(w);
        if (w->weighted && w->deals)
            weigh_tally(w);
        return;
    }
    const Range *range = &deal->ranges[p];
    const Holding *from = range->holdings, *to = from, *end = from + range->size;
    int takes = range->kind != KNOWN;
    for (; from < end && !deal->stopped; from = to) {
        int high = from->high / 4, low = from->low / 4;
        while (to < end && to->high / 4 == high && to->low / 4 == low && to->weight == from->weight)
            to++;
        w->from[p] = from, w->to[p] = to;
        w->hash[p] = (uint32_t)(deal->board.key >> 32) + w->rank_hash[high] + w->rank_hash[low];
        w->left[high] -= takes, w->left[low] -= takes;
        if (w->left[high] >= 0 && w->left[low] >= 0)
            choose_ranks(w, p + 1, choices * range->classes);
        w->left[high] += takes, w->left[low] += takes;
    }
}

static int suits_alike(const Deal *deal, int a, int b) {
    int alike = suit_of(deal->gone, a) == suit_of(deal->gone, b) &&
                suit_of(deal->board.mask, a) == suit_of(deal->board.mask, b);
    for (const Range *range = deal->ranges; range < deal->ranges + deal->players; range++)
        if (range->kind == KNOWN)
            alike &= suit_of(range->holdings->mask, a) == suit_of(range->holdings->mask, b);
    return alike;
}

/* Adds one of `pieces` parts of all the deals to a tally by ladder, and their weights to
 * `weighted` unless that is NULL. Returns 0 if memory ran out. */
static int walk_deals(const Deal *deal, uint64_t piece, uint64_t pieces, uint64_t *tally,
                      double *weighted) {
    Walk *w = malloc(sizeof *w);
    if (!w)
        return 0;
    w->deal = deal, w->tally = w->total = tally, w->piece = piece, w->pieces = pieces;
    if ((w->weighted = weighted))
        w->tally = memset(w->part, 0, sizeof w->part);
    w->turn = w->suits = 0;
    for (int rank = 0; rank < 13; rank++) {
        w->rank_hash[rank] = (uint32_t)(deal->tables->card_key[4 * rank] >> 32);
        w->left[rank] = 4;
        for (int suit = 0; suit < 4; suit++)
            w->left[rank] -= suit_of(deal->gone, suit) >> rank & 1;
    }
    for (int suit = 0; suit < 4; suit++)
        if (count_bits(suit_of(deal->board.mask, suit)) + deal->missing >= 3) {
            int twin = 0;
            while (!suits_alike(deal, twin, suit))
                twin++;
            w->suit[w->suits] = suit, w->twin[w->suits++] = twin;
        }
    int bits = 2;
    for (int p = 0; p < deal->players; p++) {
        w->shift[p] = bits;
        bits += deal->ranges[p].kind == KNOWN ? 0 : 2;
    }
    w->weight = calloc((size_t)1 << bits, sizeof *w->weight);
    w->patterns = malloc(sizeof *w->patterns << bits);
    int allocated = w->weight && w->patterns;
    if (allocated)
        choose_ranks(w, 0, 1);
    free(w->weight);
    free(w->patterns);
    free(w);
    return allocated;
}

#endif
