/* Solves the turn or the river for two players, by Brown and Sandholm's discounted CFR.
 *
 * The river is exact. The turn has every hand and its own betting, but looks ahead to a coarser
 * river: there hands are graded by strength, block none of the rival's, and have one size of bet.
 */
#ifndef CARDD_SOLVER_H
#define CARDD_SOLVER_H

#include <stdlib.h>
#include <string.h>

#include "solver_types.h"

#define NAMED(name) name##_portable
#define TARGET
#include "solver_walk.h"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
#include <immintrin.h>
#define SOLVER_AVX2
#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2")))
#include "solver_walk.h"
#endif

typedef struct {
    void (*descend)(const Tree *, const float **, Pass);
    void (*evaluate)(const Solver *, Pass);
} SolverPath;

static SolverPath choose_path(int portable) {
    SolverPath path = {descend_portable, evaluate_portable};
#ifdef SOLVER_AVX2
    if (!portable && __builtin_cpu_supports("avx2"))
        path.descend = descend_avx2, path.evaluate = evaluate_avx2;
#endif
    (void)portable;
    return path;
}

/* Sorts entries by their upper 16 bits, which hold a rank. */
static void sort_by_rank(uint32_t *entries, int count) {
    uint32_t spare[MOST_HANDS], *from = entries, *to = spare;
    for (int shift = 16; shift < 30; shift += 7, from = spare, to = entries) {
        int start[129] = {0};
        for (int i = 0; i < count; i++)
            start[(from[i] >> shift & 127) + 1]++;
        for (int digit = 0; digit < 128; digit++)
            start[digit + 1] += start[digit];
        for (int i = 0; i < count; i++)
            to[start[from[i] >> shift & 127]++] = from[i];
    }
}

static void list_hands(Solver *s, const HandTables *t, Hand table, uint64_t used, int is_river) {
    uint32_t entries[MOST_HANDS];
    for (int high = 1; high < 52; high++)
        for (int low = 0; low < high; low++)
            if (!((used >> high | used >> low) & 1)) {
                Hand hand = hand_add(t, hand_add(t, table, high), low);
                entries[s->hands++] = (is_river ? hand_rank(t, hand, 7) : 0) << 16 | high << 8 | low;
            }
    sort_by_rank(entries, s->hands);
    for (int i = 0; i < s->hands; i++) {
        s->low[i] = entries[i] & 255, s->high[i] = entries[i] >> 8 & 255;
        s->rank[i] = entries[i] >> 16;
    }
}

/* Grades hold like shares of the two ranges, but smaller ones among the best hands. */
static void grade_hands(uint32_t *entries, int count, const float *weights, uint8_t *grades) {
    float total = 1e-30f, passed = 0;
    sort_by_rank(entries, count);
    for (int i = 0; i < count; i++)
        total += weights[entries[i] & 0xffff];
    for (int from = 0, to = 0; from < count; from = to) {
        float before = passed;
        for (; to < count && entries[to] >> 16 == entries[from] >> 16; to++)
            passed += weights[entries[to] & 0xffff];
        float place = (before + passed) / (2 * total), cube = place * place * place;
        int grade = (int)(GRADES * (0.6f * place + 0.4f * cube * cube));
        for (int i = from; i < to; i++)
            grades[entries[i] & 0xffff] = grade < GRADES ? grade : GRADES - 1;
    }
}

static void list_rivers(Solver *s, const HandTables *t, Hand table, uint64_t used) {
    Rivers *r = s->rivers;
    int suits[4] = {0}, river_of[52], numbered[13][5] = {{0}}, example[MOST_KINDS];
    uint8_t cards[MOST_RIVERS][4];
    uint16_t kinds[MOST_KINDS] = {0};
    float weights[MOST_KINDS] = {0};
    for (int card = 0; card < 52; card++)
        suits[card % 4] += used >> card & 1;
    for (int card = 0; card < 52; card++)
        if (!(used >> card & 1)) {
            int *number = &numbered[card / 4][suits[card % 4] >= 2 ? card % 4 : 4];
            if (!*number)
                *number = ++r->rivers;
            int river = river_of[card] = *number - 1;
            cards[river][(int)r->cards[river]++] = card;
        }
    for (int hand = 0; hand < s->hands; hand++) {
        int a = river_of[s->low[hand]], b = river_of[s->high[hand]];
        uint16_t *number = &kinds[a < b ? holding_of(a, b + 1) : holding_of(b, a + 1)];
        if (!*number)
            example[r->kinds] = hand, *number = ++r->kinds;
        r->kind_of[hand] = *number - 1;
        weights[*number - 1] += s->ranges[0][hand] + s->ranges[1][hand];
    }
    for (int river = 0; river < r->rivers; river++) {
        uint32_t entries[MOST_KINDS];
        int count = 0;
        for (int kind = 0; kind < r->kinds; kind++) {
            int low = s->low[example[kind]], high = s->high[example[kind]], card = 0;
            for (int i = 0; i < r->cards[river]; i++)
                if (cards[river][i] != low && cards[river][i] != high)
                    card = cards[river][i], r->cards_left[river][kind]++;
            if (r->cards_left[river][kind]) {
                Hand hand = hand_add(t, hand_add(t, hand_add(t, table, card), low), high);
                entries[count++] = hand_rank(t, hand, 7) << 16 | kind;
            }
        }
        grade_hands(entries, count, weights, r->grade[river]);
    }
}

/* For each hand, the part of the rival's reach that shares no card with it. */
static void meet(const Solver *s, const float *reach, double *met) {
    double sums[53] = {0};
    for (int i = 0; i < s->hands; i++)
        sums[52] += reach[i], sums[s->low[i]] += reach[i], sums[s->high[i]] += reach[i];
    for (int i = 0; i < s->hands; i++)
        met[i] = sums[52] - sums[s->low[i]] - sums[s->high[i]] + reach[i];
}

/* Writes the odds and values of the player's moves, and returns what their best response wins. */
static double respond(Solver *s, SolverPath path, int player, float *odds, float *values) {
    const Tree *tree = &s->tree;
    const int row = tree->width * LANES;
    /* The tremble gives a value even to the answers to a move that the rival never makes. */
    Pass pass = {player, 0, 0, 0, 1e-6f};
    double met[MOST_HANDS], won = 0, deals = 0;
    int places[MOST_HANDS];
    for (int i = 0; i < s->hands; i++)
        places[i] = holding_of(s->low[i], s->high[i]);
    s->reach[0] = s->ranges[!player];
    path.descend(tree, s->reach, pass);
    for (int n = 0; n < tree->count; n++) {
        int first = tree->nodes[n].first_child, last = first + tree->nodes[n].moves;
        if (first == last || tree->nodes[n].seat != player)
            continue;
        meet(s, s->reach[n], met);
        for (int i = 0; i < s->hands; i++) {
            float total = 0, scale = met[i] > 1e-30 ? 1 / (float)met[i] : 0;
            for (int child = first; child < last; child++)
                total += tree->average[child * row + i];
            for (int child = first; child < last; child++) {
                odds[child * HOLDINGS + places[i]] = tree->average[child * row + i] / total;
                values[child * HOLDINGS + places[i]] = scale;
            }
        }
    }
    path.evaluate(s, pass);
    for (int n = 0; n < tree->count; n++)
        for (int move = 0; move < tree->nodes[n].moves && tree->nodes[n].seat == player; move++)
            for (int i = 0, child = tree->nodes[n].first_child + move; i < s->hands; i++)
                values[child * HOLDINGS + places[i]] *= tree->work[child * row + i];
    meet(s, s->reach[0], met);
    for (int i = 0; i < s->hands; i++)
        won += s->ranges[player][i] * tree->work[i], deals += s->ranges[player][i] * met[i];
    return deals > 0 ? won / deals : 0;
}

static float *take(float **next, size_t vectors) {
    float *taken = *next;
    *next += vectors * LANES;
    return taken;
}

static float *aligned(void *memory) { return (float *)(((uintptr_t)memory + 63) & ~(uintptr_t)63); }

/* Copies a range in the order of the hands, with a mean weight of 1. */
static void read_range(const Solver *s, const float *range, float *weights) {
    double total = 0;
    for (int i = 0; i < s->hands; i++)
        total += weights[i] = range[holding_of(s->low[i], s->high[i])];
    for (int i = 0; i < s->hands; i++)
        weights[i] = total > 0 ? (float)(weights[i] / total * s->hands) : 1;
}

/* Fills `odds` and `values`, which are zeros by node and holding, and `responses` by player.
 * Returns 0 if there is no memory. */
static int solve_round(const HandTables *t, const uint8_t *board, int size, const BetNode *nodes,
                       int count, float all_in, const float *const *ranges, int iterations,
                       int portable, float *odds, float *values, double *responses) {
    Solver solver = {.all_in = all_in}, *s = &solver;
    SolverPath path = choose_path(portable);
    Hand table = hand_empty();
    uint64_t used = 0;
    for (int i = 0; i < size; i++)
        table = hand_add(t, table, board[i]), used |= (uint64_t)1 << board[i];
    list_hands(s, t, table, used, size == 5);
    for (int folds = 0; folds < 2; folds++) {
        s->showdowns = s->end_count;
        for (int n = 0; n < count; n++)
            if (!nodes[n].moves && folds == (nodes[n].seat != SHOWDOWN))
                s->ends[s->end_count++] = n;
    }

    size_t width = (s->hands + LANES - 1) / LANES, rows = count * width;
    size_t graded = RIVER_NODES * GRADES, batches = (s->showdowns + LANES - 1) / LANES;
    size_t vectors = 3 * rows + 2 * width * (1 + LANES) + 2 * MOST_KINDS + graded;
    void *memory = calloc(vectors + 2, LANES * sizeof(float)), *more = NULL;
    int is_ready = memory && (size == 5 || (s->rivers = calloc(1, sizeof(Rivers))));
    float *next = aligned(memory);
    if (is_ready) {
        s->tree.nodes = nodes, s->tree.count = count, s->tree.width = (int)width;
        s->tree.regrets = take(&next, rows), s->tree.average = take(&next, rows);
        s->tree.work = take(&next, rows), s->by_kind = take(&next, 2 * MOST_KINDS);
        s->across = take(&next, width * LANES), s->results = take(&next, width * LANES);
        for (int player = 0; player < 2; player++)
            read_range(s, ranges[player], s->ranges[player] = take(&next, width));
    }
    if (is_ready && s->rivers) {
        list_rivers(s, t, table, used);
        s->rivers->work = take(&next, graded);
        vectors = batches * s->rivers->rivers * graded;
        is_ready = (more = calloc(2 * vectors + 2, LANES * sizeof(float))) != NULL;
        if (is_ready) {
            s->rivers->regrets = aligned(more);
            s->rivers->average = s->rivers->regrets + vectors * LANES;
        }
    }
    for (int step = 1; is_ready && step <= iterations; step++)
        for (int player = 0; player < 2; player++) {
            float power = step * sqrtf((float)step), cube = (float)step * step * step;
            Pass pass = {player, 1, power / (power + 1), cube, 0};
            s->reach[0] = s->ranges[!player];
            path.descend(&s->tree, s->reach, pass);
            path.evaluate(s, pass);
        }
    for (int player = 0; is_ready && player < 2; player++)
        responses[player] = respond(s, path, player, odds, values);
    free(memory), free(more), free(s->rivers);
    return is_ready;
}

#endif
