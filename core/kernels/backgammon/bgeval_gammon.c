/* Settles exactly whether a gammon is saved in a race against the worst dice.
 *
 * 2-1 is not always the worst roll, since a larger one can fall on a gap in the home. So between a
 * lower and an upper bound on the turns, every roll is tried. */
#include <stdlib.h>

#include "bgeval.h"

/* What is known of a position: it can need so many turns, and never needs more than so many. */
typedef struct {
    uint64_t key : 48, least : 8, most : 8;
} known;

#define MEMORY_BITS 18
/* Clearing the memory takes as long as so many plays. */
#define PLAYS_TO_BEGIN 1000

typedef struct {
    known *memory;
    uint64_t mask;
    long plays;
} search;

/* The turns that 2-1 every time would need. No roll covers distances more slowly. */
static int turns_for(int pips, int steps) {
    return (pips + 2) / 3 > (steps + 1) / 2 ? (pips + 2) / 3 : (steps + 1) / 2;
}

/* How long the first checker can take to come off from a home that holds at least these points,
 * where bit p stands for point p. */
static int most_turns_at_home(unsigned held) {
    int missed = 0;
    for (int high = 1; high <= 6; high++) {
        missed |= !(held & (1u << high | 1u << 2 * high | 1u << 3 * high | 1u << 4 * high));
        for (int low = 1; low < high; low++)
            missed |= !(held & (1u << low | 1u << high | 1u << (low + high)));
    }
    /* Only 2-1 misses the three highest points, and only once. A gap can be missed many times. */
    return !missed ? 1 : held >> 4 == 7 ? 2 : 10;
}

/* The position's entry in the memory, with its bounds worked out if it is new there. Sets `burden`,
 * which is small for a position that looks quick. */
static known *recall(search *state, const uint8_t side[BG_BAR], int *burden) {
    uint64_t key = 0;
    unsigned held = 0;
    int checkers = 0, pips = 0, steps = 0, foremost = BG_HOME;
    for (int point = BG_BAR; point; point--) {
        const int count = side[point - 1];
        key = ((key << 1 | 1) << count);
        checkers += count;
        if (point > BG_HOME) {
            pips += count * (point - BG_HOME);
            steps += count * ((point - BG_HOME + 1) / 2);
        } else if (count) {
            held |= 1u << point;
            foremost = point;
        }
    }
    known *entry = &state->memory[key * UINT64_C(0x9e3779b97f4a7c15) >> 40 & state->mask];
    if (entry->key != key && checkers < BG_CHECKERS) {
        *entry = (known){key, 0, 0};
    } else if (entry->key != key) {
        const int least = turns_for(pips + foremost, steps + (foremost + 1) / 2);
        *entry = (known){key, least, turns_for(pips, steps) + most_turns_at_home(held)};
    }
    *burden = 3 * entry->most + pips + (held & 48 ? 0 : 6);
    return entry;
}

static int saves(search *state, const bg_board *board, int turns);

static int saves_with(search *state, const bg_board *board, int die1, int die2, int turns) {
    bg_play plays[BG_MAX_PLAYS];
    int burdens[BG_MAX_PLAYS], open = 0;
    bg_board played;
    for (int index = 0, count = bg_legal_plays(board, die1, die2, plays); index < count; index++) {
        state->plays++;
        bg_apply(board, plays[index], &played);
        const known *entry = recall(state, played.mover, &burdens[open]);
        if ((int)entry->most <= turns) return 1;
        if ((int)entry->least <= turns) plays[open++] = plays[index];
    }
    while (open--) {
        int best = open;
        for (int index = 0; index < open; index++)
            best = burdens[index] < burdens[best] ? index : best;
        bg_apply(board, plays[best], &played);
        if (saves(state, &played, turns)) return 1;
        plays[best] = plays[open];
        burdens[best] = burdens[open];
    }
    return 0;
}

static int saves(search *state, const bg_board *board, int turns) {
    /* The slowest first, since it most often settles the question. */
    static const uint8_t ROLLS[BG_ROLLS] = {21, 31, 32, 41, 11, 42, 51, 43, 52, 61, 53,
                                            62, 22, 54, 63, 64, 65, 33, 44, 55, 66};
    int burden, saved = 1;
    known *entry = recall(state, board->mover, &burden);
    if ((int)entry->most <= turns || (int)entry->least > turns) return (int)entry->most <= turns;
    for (int roll = 0; saved && roll < BG_ROLLS; roll++)
        saved = saves_with(state, board, ROLLS[roll] / 10, ROLLS[roll] % 10, turns - 1);
    entry = recall(state, board->mover, &burden);
    if (saved) entry->most = turns;
    else entry->least = turns + 1;
    return saved;
}

int bg_saves_gammon(const uint8_t side[BG_BAR], int turns, long *effort) {
    known bounds = {0};
    int burden;
    recall(&(search){&bounds, 0, 0}, side, &burden);
    if ((int)bounds.most <= turns || (int)bounds.least > turns) return (int)bounds.most <= turns;

    search state = {calloc(1 << MEMORY_BITS, sizeof(known)), (1 << MEMORY_BITS) - 1, 0};
    if (!state.memory) return -1;
    bg_board board = {0};
    for (int index = 0; index < BG_BAR; index++) board.mover[index] = side[index];
    const int saved = saves(&state, &board, turns);
    free(state.memory);
    *effort += state.plays + PLAYS_TO_BEGIN;
    return saved;
}
