/* Expectimax over the 21 rolls, with a cube decision before each. Replies are chosen with no search
 * and for the cube as it lies, and only the likely best plays are followed. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bgeval.h"

/* Which plays are searched to each depth: so many, no further than this behind the best. On
 * wide-open boards, no further one is taken up after so many estimates. */
static const struct {
    int count;
    double behind;
    long estimates;
} FOLLOWED[BG_MAX_PLIES + 1] = {
    [1] = {16, 0.32, 150000}, [2] = {8, 0.16, 150000}, [3] = {4, 0.06, 600000}};

/* Which replies the sieve passes on to the nets: so many, no further than this behind its best. */
#define SIFTED 5
#define SIFTED_BEHIND ((int32_t)(0.09 * BG_OUTPUT_ONE))

/* A race whose equity is this near to an ending's worth is decided. */
#define DECIDED 0.001

/* Where every reply loses to a double, this much of the cubeless equity tells them apart. */
#define CUBELESS_SHARE 0.001

typedef struct {
    const bg_engine *engine;
    const bg_stakes *stakes;
    long estimates;
} search;

static double cubeless(const search *state, const double chances[BG_ENDINGS]) {
    double sum = 0;
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        sum += state->stakes->worth[0][ending] * chances[ending];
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

static int rearmost(const uint8_t side[BG_BAR]) {
    int point = BG_BAR;
    while (point && !side[point - 1]) point--;
    return point;
}

static int is_race(const bg_board *board) {
    return rearmost(board->mover) + rearmost(board->opponent) <= BG_BAR;
}

/* The shorter a race, the more often one roll carries it past the moment to double. */
static double liveliness(const bg_board *board) {
    if (!is_race(board)) return 0.68;
    int pips = 0;
    for (int point = 1; point <= BG_BAR; point++) pips += point * board->mover[point - 1];
    return pips < 40 ? 0.6 : pips > 120 ? 0.7 : 0.55 + pips / 800.;
}

static int is_over(const bg_board *board) {
    return is_off(board->opponent) || is_off(board->mover);
}

/* The outlook with no search, where `side` is on roll. */
static void estimate(search *state, int side, const bg_board *board, bg_outlook *outlook) {
    double own[BG_ENDINGS] = {0}, live = 0;
    if (is_off(board->opponent)) {
        own[BG_LOSE_SINGLE - extra_loss(board->mover)] = 1;
    } else if (is_off(board->mover)) {
        own[BG_WIN_SINGLE + extra_loss(board->opponent)] = 1;
    } else if (bg_look_up(state->engine, state->stakes, side, board, outlook)) {
        return;
    } else {
        state->estimates++;
        bg_estimate(state->engine, board, own);
        if (state->stakes->doublings[0] || state->stakes->doublings[1]) live = liveliness(board);
    }
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        outlook->chances[ending] = own[side ? BG_ENDINGS - 1 - ending : ending];
    bg_weigh(state->stakes, live, outlook);
}

static void each_roll(search *state, int side, const bg_board *board, int plies, bg_reply *replies,
                      bg_outlook *mean);

/* The outlook when `side` is about to roll, and will not double first. */
static void before_roll(search *state, int side, const bg_board *board, int plies,
                        bg_outlook *outlook) {
    bg_reply replies[BG_ROLLS];
    if (plies && !is_over(board)) each_roll(state, side, board, plies - 1, replies, outlook);
    else estimate(state, side, board, outlook);
}

/* The outlook when the turn has just passed to `side`. */
static void before_turn(search *state, int side, const bg_board *board, int plies,
                        bg_outlook *outlook) {
    before_roll(state, side, board, plies, outlook);
    if (!is_over(board)) bg_allow_double(state->stakes, side, outlook);
}

/* Moves the plays that the sieve likes to the front, and returns how many they are. */
static int sift(const bg_engine *engine, const bg_board *board, bg_play *plays, int count) {
    /* The sieve knows nothing of a game's end, and the table is as quick. */
    if (count < 3 || checkers_from(board->mover, 1) <= 4 || bg_is_tabled(board)) return count;
    int32_t left[BG_MAX_PLAYS], least = INT32_MAX;
    engine->path->sift(&engine->weights.sieve, board, plays, count, left);
    for (int index = 0; index < count; index++) least = left[index] < least ? left[index] : least;
    int close = 0;
    for (int index = 0; index < count; index++) {
        const int32_t its = left[index];
        plays[close] = plays[index];
        left[close] = its;
        close += (int64_t)its - least <= SIFTED_BEHIND;
    }
    if (close <= SIFTED) return close;
    for (int place = 0; place < SIFTED; place++) {
        int best = place;
        for (int index = place + 1; index < close; index++)
            best = left[index] < left[best] ? index : best;
        const bg_play play = plays[best];
        plays[best] = plays[place];
        left[best] = left[place];
        plays[place] = play;
    }
    return SIFTED;
}

/* The play that looks best at once, searched `plies` further. */
static void after_roll(search *state, int side, const bg_board *board, int die1, int die2,
                       int plies, bg_reply *best) {
    bg_play plays[BG_MAX_PLAYS];
    int count = sift(state->engine, board, plays, bg_legal_plays(board, die1, die2, plays));
    if (!count) plays[count++] = 0;
    double most = -INFINITY;
    for (int index = 0; index < count; index++) {
        bg_board played;
        bg_reply reply;
        bg_apply(board, plays[index], &played);
        reply.result = bg_flipped(&played);
        before_turn(state, !side, &reply.result, 0, &reply.outlook);
        double value = reply.outlook.equities[0][0];
        value += CUBELESS_SHARE * cubeless(state, reply.outlook.chances);
        if (side) value = -value;
        if (value > most) {
            most = value;
            *best = reply;
        }
    }
    if (plies) before_turn(state, !side, &best->result, plies, &best->outlook);
}

static void each_roll(search *state, int side, const bg_board *board, int plies, bg_reply *replies,
                      bg_outlook *mean) {
    enum { NUMBERS = sizeof(bg_outlook) / sizeof(double) };
    double sums[NUMBERS] = {0}, its[NUMBERS];
    for (int die1 = 1; die1 <= 6; die1++) {
        for (int die2 = 1; die2 <= die1; die2++, replies++) {
            after_roll(state, side, board, die1, die2, plies, replies);
            memcpy(its, &replies->outlook, sizeof its);
            for (int i = 0; i < NUMBERS; i++) sums[i] += its[i] * (die1 == die2 ? 1 : 2);
        }
    }
    for (int i = 0; i < NUMBERS; i++) sums[i] /= 36;
    memcpy(mean, sums, sizeof sums);
}

void bg_judge(const bg_engine *engine, const bg_board *board, int plies, const bg_stakes *stakes,
              bg_outlook *outlook) {
    before_roll(&(search){engine, stakes, 0}, 0, board, plies, outlook);
}

void bg_judge_rolls(const bg_engine *engine, const bg_board *board, int side, int plies,
                    const bg_stakes *stakes, bg_reply replies[BG_ROLLS], bg_outlook *mean) {
    each_roll(&(search){engine, stakes, 0}, side, board, plies, replies, mean);
}

static int better_first(const void *left, const void *right) {
    const bg_ranked *one = left, *other = right;
    if (one->equity != other->equity) return one->equity > other->equity ? -1 : 1;
    if (one->plies != other->plies) return other->plies - one->plies;
    if (one->cubeless != other->cubeless) return one->cubeless > other->cubeless ? -1 : 1;
    return one->tie_break - other->tie_break;
}

/* The quarters of the board that a side's checkers have yet to leave. */
static int crossings(const uint8_t side[BG_BAR]) {
    int count = 0;
    for (int index = 0; index < BG_BAR; index++) count += side[index] * (1 + index / BG_HOME);
    return count;
}

static double without_noise(const search *state, double equity) {
    const double *worth = state->stakes->worth[0];
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        if (fabs(equity - worth[ending]) < DECIDED) return worth[ending];
    return equity;
}

/* In a decided race, plays differ only by the nets' noise. They are made equal, and of equals the
 * one that gets on with bearing off comes first. */
static void judge(search *state, const bg_board *played, int plies, int place, bg_ranked *entry) {
    const bg_board passed = bg_flipped(played);
    bg_outlook outlook;
    before_turn(state, 1, &passed, plies, &outlook);
    memcpy(entry->chances, outlook.chances, sizeof entry->chances);
    entry->equity = outlook.equities[0][0];
    entry->cubeless = cubeless(state, outlook.chances);
    if (is_race(played)) {
        entry->equity = without_noise(state, entry->equity);
        entry->cubeless = without_noise(state, entry->cubeless);
    }
    entry->plies = plies;
    entry->tie_break = crossings(played->mover) * BG_MAX_PLAYS + place;
}

static void deepen(search *state, const bg_board *board, const bg_play *plays, int plies,
                   int wanted, bg_ranked *ranking, int count) {
    double leader = ranking[0].equity, best = -INFINITY, worst = INFINITY;
    for (int place = 0; place < count; place++) {
        bg_ranked *entry = &ranking[place];
        bg_board played;
        bg_apply(board, plays[entry->play], &played);
        const double behind = leader - entry->equity;
        const int promising = place < FOLLOWED[plies].count && behind <= FOLLOWED[plies].behind &&
                              state->estimates < FOLLOWED[plies].estimates;
        if (!place || promising || is_off(played.mover) || entry->play == wanted) {
            judge(state, &played, plies, place, entry);
            best = fmax(best, entry->equity);
            worst = fmin(worst, entry->equity);
        } else {
            /* A pruned play keeps its distance from the best, and passes none that was searched. */
            const double least = state->stakes->worth[0][BG_LOSE_BACKGAMMON];
            entry->equity = fmin(fmax(best - behind, least), worst);
        }
    }
    qsort(ranking, count, sizeof *ranking, better_first);
}

int bg_rank(const bg_engine *engine, const bg_board *board, int die1, int die2, int plies,
            const bg_stakes *stakes, int wanted, bg_ranked *ranking) {
    search state = {engine, stakes, 0};
    bg_play plays[BG_MAX_PLAYS];
    int count = bg_legal_plays(board, die1, die2, plays);
    for (int index = 0; index < count; index++) {
        bg_board played;
        bg_apply(board, plays[index], &played);
        ranking[index].play = index;
        judge(&state, &played, 0, index, &ranking[index]);
    }
    qsort(ranking, count, sizeof *ranking, better_first);
    for (int depth = 1; count && depth <= plies; depth++)
        deepen(&state, board, plays, depth, wanted, ranking, count);
    return count;
}
