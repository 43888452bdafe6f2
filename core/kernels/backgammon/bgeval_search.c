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
#define SIFTED_BEHIND 0.09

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

/* The outlook for these chances of `side`, which is on roll. */
static void weigh(const search *state, int side, const bg_board *board, const double *own,
                  bg_outlook *outlook) {
    const int has_cube = state->stakes->doublings[0] || state->stakes->doublings[1];
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        outlook->chances[ending] = own[side ? BG_ENDINGS - 1 - ending : ending];
    bg_weigh(state->stakes, has_cube && !is_over(board) ? liveliness(board) : 0, outlook);
}

/* Gives the outlook of a finished game or a solved bear-off, where `side` is on roll. */
static int is_known(const search *state, int side, const bg_board *board, bg_outlook *outlook) {
    if (!is_over(board)) return bg_look_up(state->engine, state->stakes, side, board, outlook);
    double own[BG_ENDINGS] = {0};
    if (is_off(board->opponent)) own[BG_LOSE_SINGLE - extra_loss(board->mover)] = 1;
    else own[BG_WIN_SINGLE + extra_loss(board->opponent)] = 1;
    weigh(state, side, board, own, outlook);
    return 1;
}

/* The outlooks of up to SIFTED boards with no search, where `side` is on roll. */
static void estimate(search *state, int side, const bg_board *boards, int count,
                     bg_outlook *outlooks) {
    bg_board open[SIFTED];
    double own[SIFTED][BG_ENDINGS];
    int places[SIFTED], opened = 0;
    for (int n = 0; n < count; n++) {
        open[opened] = boards[n];
        places[opened] = n;
        opened += !is_known(state, side, &boards[n], &outlooks[n]);
    }
    if (opened) bg_estimate(state->engine, open, opened, own);
    state->estimates += opened;
    for (int n = 0; n < opened; n++) weigh(state, side, &open[n], own[n], &outlooks[places[n]]);
}

static void each_roll(search *state, int side, const bg_board *board, int plies, bg_reply *replies,
                      bg_outlook *mean);

/* The outlook when `side` is about to roll, and will not double first. */
static void before_roll(search *state, int side, const bg_board *board, int plies,
                        bg_outlook *outlook) {
    bg_reply replies[BG_ROLLS];
    if (plies && !is_over(board)) each_roll(state, side, board, plies - 1, replies, outlook);
    else estimate(state, side, board, 1, outlook);
}

/* The outlook when the turn has just passed to `side`. */
static void before_turn(search *state, int side, const bg_board *board, int plies,
                        bg_outlook *outlook) {
    before_roll(state, side, board, plies, outlook);
    if (!is_over(board)) bg_allow_double(state->stakes, side, outlook);
}

int bg_sift(const bg_engine *engine, const bg_board *board, bg_play *plays, int count, int most,
            double behind) {
    /* The sieve knows nothing of a game's end, and the table is as quick. */
    if (count < 2 || checkers_from(board->mover, 1) <= 4 || bg_is_tabled(board)) return count;
    int32_t left[BG_MAX_PLAYS], least = INT32_MAX;
    const int32_t margin = (int32_t)(behind * BG_OUTPUT_ONE);
    const bg_board passed = bg_flipped(board);
    engine->path->sift(&engine->weights.sieves[bg_stage(&passed)], board, plays, count, left);
    for (int index = 0; index < count; index++) least = left[index] < least ? left[index] : least;
    int close = 0;
    for (int index = 0; index < count; index++) {
        const int32_t its = left[index];
        plays[close] = plays[index];
        left[close] = its;
        close += (int64_t)its - least <= margin;
    }
    if (close <= most) return close;
    for (int place = 0; place < most; place++) {
        int best = place;
        for (int index = place + 1; index < close; index++)
            best = left[index] < left[best] ? index : best;
        const bg_play play = plays[best];
        plays[best] = plays[place];
        left[best] = left[place];
        plays[place] = play;
    }
    return most;
}

/* The play that looks best at once, searched `plies` further. */
static void after_roll(search *state, int side, const bg_board *board, int die1, int die2,
                       int plies, bg_reply *best) {
    bg_play plays[BG_MAX_PLAYS];
    int count = bg_legal_plays(board, die1, die2, plays);
    count = bg_sift(state->engine, board, plays, count, SIFTED, SIFTED_BEHIND);
    if (!count) plays[count++] = 0;
    double most = -INFINITY;
    for (int first = 0; first < count; first += SIFTED) {
        const int taken = count - first < SIFTED ? count - first : SIFTED;
        bg_board played, results[SIFTED];
        bg_outlook outlooks[SIFTED];
        for (int n = 0; n < taken; n++) {
            bg_apply(board, plays[first + n], &played);
            results[n] = bg_flipped(&played);
        }
        estimate(state, !side, results, taken, outlooks);
        for (int n = 0; n < taken; n++) {
            if (!is_over(&results[n])) bg_allow_double(state->stakes, !side, &outlooks[n]);
            double value = outlooks[n].equities[0][0];
            value += CUBELESS_SHARE * cubeless(state, outlooks[n].chances);
            if (side) value = -value;
            if (value > most) {
                most = value;
                *best = (bg_reply){results[n], outlooks[n]};
            }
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
