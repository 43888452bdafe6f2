/* A question of equity, as the exact walk and the sampler both take it. */
#ifndef CARDD_EQUITY_DEAL_H
#define CARDD_EQUITY_DEAL_H

#include "handtables.h"

enum { MOST_PLAYERS = 9, OUTCOMES = 1 << MOST_PLAYERS, HOLDINGS = 1326 };

/* A player holds one given hand, one of a range, or any two of the cards that are left. */
typedef enum { KNOWN, RANGED, RANDOM } Kind;

typedef struct {
    uint64_t mask;
    uint8_t high, low;
    uint32_t weight; /* In billionths. */
} Holding;

typedef struct {
    Kind kind;
    int size, classes; /* Holdings, and distinct pairs of ranks with their weight among them. */
    Holding *holdings; /* Those of one class lie together. None clashes with a known card. */
    double *sums;      /* The running sums of their weights, or NULL if all weigh the same. */
} Range;

typedef struct {
    const HandTables *tables;
    int players, missing;
    Range ranges[MOST_PLAYERS];
    Hand board;
    uint64_t gone;        /* The board, the dead cards and the known hands, as a Hand's mask. */
    volatile int stopped; /* Another thread sets it to end the work early. */
} Deal;

/* SplitMix64. */
static inline uint64_t next_word(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

/* The first of `count` running sums that is above this fraction of the last. */
static inline int find_by_sum(const double *sums, int count, double fraction) {
    double lot = fraction * sums[count - 1];
    int found = 0;
    for (; count > 1; count -= count / 2)
        found += (sums[found + count / 2 - 1] <= lot) * (count / 2);
    return found;
}

/* Picks by weight a holding that fits. Returns the share of the range's weight that did. */
static double pick_weighted(const Range *range, uint64_t *state, uint64_t *used) {
    double sums[HOLDINGS], sum = 0;
    for (int i = 0; i < range->size; i++)
        sums[i] = sum += range->holdings[i].mask & *used ? 0 : range->holdings[i].weight;
    if (sum)
        *used |= range->holdings[find_by_sum(sums, range->size, (next_word(state) >> 32) / 0x1p32)].mask;
    return sum / range->sums[range->size - 1];
}

/* Deals each RANGED player in turn a hand that still fits. Returns the product of the shares of
 * their ranges that did, and counts the hands looked at in `steps`. */
static double probe(const Deal *deal, uint64_t *state, long *steps) {
    uint64_t used = 0, fitting[HOLDINGS];
    double share = 1;
    for (const Range *range = deal->ranges; range < deal->ranges + deal->players; range++) {
        if (range->kind != RANGED)
            continue;
        *steps += range->size + 4;
        if (range->sums) {
            share *= pick_weighted(range, state, &used);
            continue;
        }
        int count = 0;
        for (int i = 0; i < range->size; i++) {
            fitting[count] = range->holdings[i].mask;
            count += !(range->holdings[i].mask & used);
        }
        if (!count)
            return 0;
        share *= (double)count / range->size;
        used |= fitting[next_word(state) % count];
    }
    return share;
}

/* About how often hands picked freely from the RANGED players share no card (Knuth's estimate of
 * a search tree), or 0 if a bounded search finds no such deal. The same on every call. */
static double estimate_fit(const Deal *deal) {
    uint64_t state = 0;
    long steps = 0, probes = 0, found = 0;
    double sum = 0;
    for (; found < 64 && steps < 100000000; probes++) {
        double share = probe(deal, &state, &steps);
        sum += share;
        found += share > 0;
    }
    return sum / probes;
}

#endif
