/* Samples independent deals, a batch at a time, with each deal in one lane of plain arrays.
 *
 * No deck is shuffled. A card is drawn as its place among those left (a Lehmer code), and turned
 * into a card by comparisons, which compilers vectorise. Both paths see the very same deals.
 */
#ifndef CARDD_EQUITY_SAMPLE_H
#define CARDD_EQUITY_SAMPLE_H

#include <string.h>

#include "equity_deal.h"
#include "handvector.h"

enum { LANES = 256, STREAMS = 8, COPIES = 4 };

typedef struct {
    /* A row for each card that is dealt: the given ones, those from ranges, then the drawn. */
    int8_t cards[52][LANES], places[52][LANES];
    uint16_t ranks[MOST_PLAYERS][LANES];
    uint16_t valid[LANES]; /* All ones, or 0 where a lane is not to be counted. */
    uint64_t a[STREAMS], b[STREAMS], c[STREAMS], counter;
    uint64_t tally[COPIES][OUTCOMES + 8]; /* Copies, so that one count need not wait for the last. */
    const Deal *deal;
    int given, picked, dealt;         /* Where each kind of row ends. */
    int board[5], hole[MOST_PLAYERS]; /* Rows. A player's second card is in the next. */
} Batch;

/* Several streams of the generator SFC64, side by side. */
INLINE void fill_noise(Batch *s, uint16_t *noise) {
    uint64_t words[LANES / 4];
    for (int at = 0; at < LANES / 4; at += STREAMS) {
        uint64_t counter = s->counter++;
#pragma GCC unroll 1
        for (int i = 0; i < STREAMS; i++) {
            uint64_t b = s->b[i], c = s->c[i], word = s->a[i] + b + counter;
            s->a[i] = b ^ b >> 11;
            s->b[i] = c + (c << 3);
            s->c[i] = (c << 24 | c >> 40) + word;
            words[at + i] = word;
        }
    }
    memcpy(noise, words, sizeof words);
}

/* A number below `bound` for each lane, by Lemire's method. The rare noise that would bias one
 * spoils its lane instead. */
INLINE void draw_below(Batch *s, uint16_t bound, uint16_t *drawn, uint16_t *valid) {
    uint16_t noise[LANES], unfair = (uint16_t)(65536 % bound);
    fill_noise(s, noise);
    for (int lane = 0; lane < LANES; lane++) {
        valid[lane] &= (uint16_t)(noise[lane] * bound) >= unfair ? 0xffff : 0;
        drawn[lane] = (uint16_t)((uint32_t)noise[lane] * bound >> 16);
    }
}

static void draw_by_weight(Batch *s, const Range *range, uint16_t *picks) {
    uint16_t high[LANES], low[LANES];
    fill_noise(s, high);
    fill_noise(s, low);
    for (int lane = 0; lane < LANES; lane++)
        picks[lane] = find_by_sum(range->sums, range->size, high[lane] / 0x1p16 + low[lane] / 0x1p32);
}

/* Adds to the `filled` lanes, up to `lanes`. A clash discards all of a deal's picks, since drawing
 * one hand again would favour the earlier players'. */
INLINE int pick_from_ranges(Batch *s, int filled, int lanes) {
    const Deal *deal = s->deal;
    uint16_t picks[MOST_PLAYERS][LANES], valid[LANES], kept[LANES];
    uint64_t used[LANES] = {0}, clash[LANES] = {0};
    int count = 0;
    memset(valid, 0xff, sizeof valid);
    for (int p = 0; p < deal->players; p++)
        if (deal->ranges[p].kind == RANGED) {
            const Holding *holdings = deal->ranges[p].holdings;
            if (deal->ranges[p].sums)
                draw_by_weight(s, &deal->ranges[p], picks[p]);
            else
                draw_below(s, (uint16_t)deal->ranges[p].size, picks[p], valid);
            for (int lane = 0; lane < LANES; lane++) {
                uint64_t mask = holdings[picks[p][lane]].mask;
                clash[lane] |= used[lane] & mask;
                used[lane] |= mask;
            }
        }
    for (int lane = 0; lane < LANES; lane++) {
        kept[count] = (uint16_t)lane;
        count += valid[lane] & !clash[lane];
    }
    count = count < lanes - filled ? count : lanes - filled;
    for (int p = 0; p < deal->players; p++)
        if (deal->ranges[p].kind == RANGED) {
            const Holding *holdings = deal->ranges[p].holdings;
            int8_t *high = s->cards[s->hole[p]] + filled, *low = s->cards[s->hole[p] + 1] + filled;
            for (int i = 0; i < count; i++) {
                Holding held = holdings[picks[p][kept[i]]];
                high[i] = held.high, low[i] = held.low;
            }
        }
    return filled + count;
}

INLINE void find_places(Batch *s, int from, int to) {
    for (int row = from; row < to; row++) {
        int8_t place[LANES];
        memcpy(place, s->cards[row], LANES);
        for (int earlier = 0; earlier < row; earlier++)
            for (int lane = 0; lane < LANES; lane++)
                place[lane] -= place[lane] > s->places[earlier][lane];
        memcpy(s->places[row], place, LANES);
    }
}

INLINE void draw_card(Batch *s, int row) {
    uint16_t place[LANES];
    int8_t card[LANES];
    draw_below(s, (uint16_t)(52 - row), place, s->valid);
    for (int lane = 0; lane < LANES; lane++)
        s->places[row][lane] = card[lane] = (int8_t)place[lane];
    for (int earlier = row - 1; earlier >= 0; earlier--)
        for (int lane = 0; lane < LANES; lane++)
            card[lane] += card[lane] >= s->places[earlier][lane];
    memcpy(s->cards[row], card, LANES);
}

/* Deals into `lanes` lanes at most. Returns 0 if the work was stopped. */
INLINE int deal_batch(Batch *s, int lanes) {
    int filled = s->picked > s->given ? 0 : lanes;
    while (2 * filled < lanes && !s->deal->stopped)
        filled = pick_from_ranges(s, filled, lanes);
    if (s->deal->stopped)
        return 0;
    for (int row = s->given; row < s->picked; row++) /* Idle lanes need sound cards too. */
        memset(s->cards[row] + filled, s->cards[row][0], LANES - filled);
    for (int lane = 0; lane < LANES; lane++)
        s->valid[lane] = (int16_t)lane < (int16_t)filled ? 0xffff : 0;
    find_places(s, s->given, s->picked);
    for (int row = s->picked; row < s->dealt; row++)
        draw_card(s, row);
    return 1;
}

INLINE void tally_batch(Batch *s) {
    int players = s->deal->players;
    int16_t best[LANES] = {0};
    uint16_t set[LANES] = {0};
    for (int p = 0; p < players; p++)
        for (int lane = 0; lane < LANES; lane++) {
            int16_t rank = (int16_t)s->ranks[p][lane];
            best[lane] = rank > best[lane] ? rank : best[lane];
        }
    for (int p = players - 1; p >= 0; p--)
        for (int lane = 0; lane < LANES; lane++)
            set[lane] = (2 * set[lane] + ((int16_t)s->ranks[p][lane] == best[lane])) & s->valid[lane];
    for (int lane = 0; lane < LANES; lane += COPIES)
        for (int copy = 0; copy < COPIES; copy++)
            s->tally[copy][set[lane + copy]]++;
}

static void play_batch(Batch *s, int lanes) {
    const HandTables *t = s->deal->tables;
    if (!deal_batch(s, lanes))
        return;
    for (int lane = 0; lane < lanes; lane++) {
        Hand board = hand_empty();
        for (int i = 0; i < 5; i++)
            board = hand_add(t, board, s->cards[s->board[i]][lane]);
        for (int p = 0; p < s->deal->players; p++) {
            Hand hand = hand_add(t, board, s->cards[s->hole[p]][lane]);
            hand = hand_add(t, hand, s->cards[s->hole[p] + 1][lane]);
            s->ranks[p][lane] = (uint16_t)hand_rank(t, hand, 7);
        }
    }
    tally_batch(s);
}

#ifdef HAND_VECTORS
AVX2_INLINE Keys keys_add_row(Keys keys, const Batch *s, int row, int first) {
    return keys_add(keys, _mm256_loadu_si256((const __m256i *)(s->cards[row] + first)));
}

AVX2 static void play_vector_batch(Batch *s, int lanes) {
    const HandTables *t = s->deal->tables;
    int players = s->deal->players, listed = 0;
    uint32_t hashes[MOST_PLAYERS * LANES];
    uint16_t flushes[MOST_PLAYERS * LANES + 4];
    if (!deal_batch(s, lanes))
        return;
    for (int first = 0; first < LANES; first += 32) {
        Keys board = keys_empty();
        for (int i = 0; i < 5; i++)
            board = keys_add_row(board, s, s->board[i], first);
        for (int p = 0; p < players; p++) {
            Keys keys = keys_add_row(board, s, s->hole[p], first);
            keys = keys_add_row(keys, s, s->hole[p] + 1, first);
            keys_hash(t, keys, hashes + p * LANES + first);
            listed = list_bits(keys_flushes(keys), p * LANES + first, flushes, listed);
        }
    }
    for (int p = 0; p < players; p++)
        rank_hashes(t, hashes + p * LANES, LANES, s->ranks[p]);
    for (int i = 0; i < listed; i++) {
        int p = flushes[i] / LANES, lane = flushes[i] % LANES, hole = s->hole[p];
        uint64_t mask = t->card_mask[s->cards[hole][lane]] | t->card_mask[s->cards[hole + 1][lane]];
        for (int card = 0; card < 5; card++)
            mask |= t->card_mask[s->cards[s->board[card]][lane]];
        s->ranks[p][lane] = rank_flush(t, mask);
    }
    tally_batch(s);
}
#else
#define play_vector_batch play_batch
#endif

static void lay_out(Batch *s) {
    const Deal *deal = s->deal;
    uint64_t unheld = deal->gone;
    int rows = 0, on_board = 0;
    for (int p = 0; p < deal->players; p++)
        if (deal->ranges[p].kind == KNOWN) {
            const Holding *held = deal->ranges[p].holdings;
            unheld ^= held->mask;
            s->hole[p] = rows;
            memset(s->cards[rows++], held->high, LANES);
            memset(s->cards[rows++], held->low, LANES);
        }
    for (int card = 0; card < 52; card++) {
        if (deal->board.mask & deal->tables->card_mask[card])
            s->board[on_board++] = rows;
        if (unheld & deal->tables->card_mask[card])
            memset(s->cards[rows++], card, LANES);
    }
    s->given = rows;
    for (int p = 0; p < deal->players; p++)
        if (deal->ranges[p].kind == RANGED)
            s->hole[p] = rows, rows += 2;
    s->picked = rows;
    for (int p = 0; p < deal->players; p++)
        if (deal->ranges[p].kind == RANDOM)
            s->hole[p] = rows, rows += 2;
    while (on_board < 5)
        s->board[on_board++] = rows++;
    s->dealt = rows;
    find_places(s, 0, s->given);
}

/* Adds `trials` deals to a tally by set of winners. The seed and the piece decide the stream. */
static void sample_deals(const Deal *deal, uint64_t seed, uint64_t piece, uint64_t trials,
                         int vectors, uint64_t *tally) {
    CACHE_ALIGNED Batch s;
    memset(s.tally, 0, sizeof s.tally);
    s.deal = deal;
    s.counter = 0;
    uint64_t mixed = next_word(&seed) + piece, state = next_word(&mixed);
    for (int i = 0; i < STREAMS; i++)
        s.a[i] = next_word(&state), s.b[i] = next_word(&state), s.c[i] = next_word(&state);
    lay_out(&s);
    for (uint64_t played = 0, done = 0; done < trials && !deal->stopped;) {
        int lanes = trials - done < LANES ? (int)(trials - done) : LANES;
        (vectors ? play_vector_batch : play_batch)(&s, lanes);
        done = played += LANES;
        for (int copy = 0; copy < COPIES; copy++)
            done -= s.tally[copy][0];
    }
    for (int copy = 0; copy < COPIES; copy++)
        for (int set = 1; set < 1 << deal->players; set++)
            tally[set] += s.tally[copy][set];
}

#endif
