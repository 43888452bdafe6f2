/* Expectimax over the 21 rolls. Replies are chosen with no search, and only the likely best plays
 * are followed. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bgeval.h"

/* Which plays are searched to each depth: so many, no further than this behind the best. */
static const struct {
    int count;
    double behind;
} FOLLOWED[BG_MAX_PLIES + 1] = {[1] = {24, 0.4}, [2] = {10, 0.2}};

/* No further play is followed after so many estimates. It bounds the time on wide-open boards. */
#define MOST_ESTIMATES 150000

typedef struct {
    double worth[2][BG_ENDINGS]; /* to the side that began the search, and to the other */
    long estimates;
} search;

static void turn_round(double endings[BG_ENDINGS]) {
    for (int low = 0, high = BG_ENDINGS - 1; low < high; low++, high--) {
        double kept = endings[low];
        endings[low] = endings[high];
        endings[high] = kept;
    }
}

static search begin(const double worth[BG_ENDINGS]) {
    search state = {.estimates = 0};
    for (int ending = 0; ending < BG_ENDINGS; ending++) {
        state.worth[0][ending] = worth[ending];
        state.worth[1][ending] = -worth[BG_ENDINGS - 1 - ending];
    }
    return state;
}

static double equity(const double worth[BG_ENDINGS], const double chances[BG_ENDINGS]) {
    double sum = 0;
    for (int ending = 0; ending < BG_ENDINGS; ending++) sum += worth[ending] * chances[ending];
    return sum;
}

static int checkers_from(const uint8_t side[BG_BAR], int point) {
    int count = 0;
    for (; point <= BG_BAR; point++) count += side[point - 1];
    return count;
}

static int is_off(const uint8_t side[BG_BAR]) {
    static const uint8_t none[BG_BAR];
    return !memcmp(side, none, BG_BAR);
}

/* 0 for a single loss, 1 for a gammon and 2 for a backgammon. */
static int extra_loss(const uint8_t loser[BG_BAR]) {
    if (checkers_from(loser, 1) < BG_CHECKERS) return 0;
    return checkers_from(loser, 19) ? 2 : 1;
}

static void before_roll(search *state, int side, const bg_board *board, int plies, double *chances);

/* The chances of `side`, which has just moved to `played`. */
static void after_play(search *state, int side, const bg_board *played, int plies,
                       double *chances) {
    bg_board passed = bg_flipped(played);
    before_roll(state, !side, &passed, plies, chances);
    turn_round(chances);
}

/* The chances after the play that looks best at once, searched `plies` further. */
static void after_roll(search *state, int side, const bg_board *board, int die1, int die2,
                       int plies, double *chances) {
    bg_play plays[BG_MAX_PLAYS];
    int count = bg_legal_plays(board, die1, die2, plays);
    bg_board best = *board;
    double most = -INFINITY;
    for (int index = 0; index < count; index++) {
        bg_board played;
        double its[BG_ENDINGS];
        bg_apply(board, plays[index], &played);
        after_play(state, side, &played, 0, its);
        double value = equity(state->worth[side], its);
        if (value > most) {
            most = value;
            best = played;
            memcpy(chances, its, sizeof its);
        }
    }
    if (plies || most == -INFINITY) after_play(state, side, &best, plies, chances);
}

static void before_roll(search *state, int side, const bg_board *board, int plies,
                        double *chances) {
    memset(chances, 0, BG_ENDINGS * sizeof *chances);
    if (is_off(board->opponent)) {
        chances[BG_LOSE_SINGLE - extra_loss(board->mover)] = 1;
    } else if (is_off(board->mover)) {
        chances[BG_WIN_SINGLE + extra_loss(board->opponent)] = 1;
    } else if (!plies) {
        state->estimates++;
        bg_estimate(board, chances);
    } else {
        for (int die1 = 1; die1 <= 6; die1++) {
            for (int die2 = 1; die2 <= die1; die2++) {
                double its[BG_ENDINGS];
                after_roll(state, side, board, die1, die2, plies - 1, its);
                for (int ending = 0; ending < BG_ENDINGS; ending++)
                    chances[ending] += its[ending] * (die1 == die2 ? 1 : 2);
            }
        }
        for (int ending = 0; ending < BG_ENDINGS; ending++) chances[ending] /= 36;
    }
}

void bg_chances(const bg_board *board, int plies, const double worth[BG_ENDINGS],
                double chances[BG_ENDINGS]) {
    search state = begin(worth);
    before_roll(&state, 0, board, plies, chances);
}

static int better_first(const void *left, const void *right) {
    const bg_ranked *one = left, *other = right;
    if (one->equity != other->equity) return one->equity > other->equity ? -1 : 1;
    return one->tie_break - other->tie_break;
}

/* Equals keep their order, so a game that is decided is still played sensibly. */
static void sort(bg_ranked *ranking, int count) {
    for (int place = 0; place < count; place++) ranking[place].tie_break = place;
    qsort(ranking, count, sizeof *ranking, better_first);
}

static double value_of(search *state, const bg_board *played, int plies) {
    double chances[BG_ENDINGS];
    after_play(state, 0, played, plies, chances);
    return equity(state->worth[0], chances);
}

static void deepen(search *state, const bg_board *board, const bg_play *plays, int plies,
                   bg_ranked *ranking, int count) {
    double leader = ranking[0].equity, best = -INFINITY, worst = INFINITY;
    for (int place = 0; place < count; place++) {
        bg_ranked *entry = &ranking[place];
        bg_board played;
        bg_apply(board, plays[entry->play], &played);
        double behind = leader - entry->equity;
        int promising = place < FOLLOWED[plies].count && behind <= FOLLOWED[plies].behind;
        if (!place || is_off(played.mover) || (promising && state->estimates < MOST_ESTIMATES)) {
            entry->equity = value_of(state, &played, plies);
            best = fmax(best, entry->equity);
            worst = fmin(worst, entry->equity);
        } else {
            /* A pruned play keeps its distance from the best, and passes none that was searched. */
            entry->equity = fmax(fmin(best - behind, worst), state->worth[0][BG_LOSE_BACKGAMMON]);
        }
    }
    sort(ranking, count);
}

int bg_rank(const bg_board *board, int die1, int die2, int plies, const double worth[BG_ENDINGS],
            bg_ranked *ranking) {
    search state = begin(worth);
    bg_play plays[BG_MAX_PLAYS];
    int count = bg_legal_plays(board, die1, die2, plays);
    for (int index = 0; index < count; index++) {
        bg_board played;
        bg_apply(board, plays[index], &played);
        ranking[index] = (bg_ranked){.equity = value_of(&state, &played, 0), .play = index};
    }
    sort(ranking, count);
    for (int depth = 1; count && depth <= plies; depth++)
        deepen(&state, board, plays, depth, ranking, count);
    return count;
}
