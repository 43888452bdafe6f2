/* Self-play for the trainer. */
#include <math.h>
#include <string.h>

#include "bgeval.h"

typedef struct {
    bg_board board;
    uint8_t stage;
    float chances[BG_ENDINGS];
} example;

/* Positions that whole games seldom reach are kept, and played from again and again. */
enum { BACK_GAME, DEEP_BACK_GAME, LATE_HIT, RARE_KINDS };
#define KEPT 1024

typedef struct {
    uint64_t random;
    bg_board board;
    int wild_turns; /* for so many more turns, some plays are made at random, as a beginner's are */
    int plays_race; /* whether this game goes on once it is a race */
    /* Where looking ahead changed the equity most in this game, and by how much. */
    bg_board hardest;
    double surprise;
    bg_board rare[RARE_KINDS][KEPT];
    int found[RARE_KINDS], met[RARE_KINDS]; /* how many in all, and whether in this game */
} game;

static const bg_stakes CUBELESS = {.worth = {{-3, -2, -1, 1, 2, 3}}};

static int below(game *state, int limit) {
    state->random = state->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((state->random >> 32) * limit >> 32);
}

static int is_over(const bg_board *board) {
    static const uint8_t none[BG_BAR];
    return !memcmp(board->opponent, none, BG_BAR);
}

static double equity(const double chances[BG_ENDINGS]) {
    double sum = 0;
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        sum += CUBELESS.worth[0][ending] * chances[ending];
    return sum;
}

/* The chances with no search, in games that may be over. */
static void estimate(const bg_engine *engine, const bg_board *boards, int count,
                     double chances[][BG_ENDINGS]) {
    int first = 0;
    for (int n = 0; n < count; n++) {
        if (!is_over(&boards[n])) continue;
        bg_outlook outlook;
        bg_judge(engine, &boards[n], 0, &CUBELESS, &outlook);
        memcpy(chances[n], outlook.chances, sizeof outlook.chances);
        bg_estimate(engine, boards + first, n - first, chances + first);
        first = n + 1;
    }
    bg_estimate(engine, boards + first, count - first, chances + first);
}

static bg_board after(const bg_board *board, bg_play play) {
    bg_board played;
    bg_apply(board, play, &played);
    return bg_flipped(&played);
}

/* Most of training's time goes into looking ahead, so it sifts harder than the engine's search. */
#define SIFTED 4
#define SIFTED_BEHIND 0.045

/* The chances one roll ahead. */
static void look_ahead(const bg_engine *engine, const bg_board *board, double mean[BG_ENDINGS]) {
    /* The sieve passes every play of a bear-off's last rolls, which are never this many. */
    bg_board results[BG_MAX_PLAYS];
    double chances[BG_MAX_PLAYS][BG_ENDINGS];
    int ends[BG_ROLLS], total = 0;
    for (int roll = 0, die1 = 1; die1 <= 6; die1++) {
        for (int die2 = 1; die2 <= die1; die2++) {
            bg_play plays[BG_MAX_PLAYS];
            int count = bg_legal_plays(board, die1, die2, plays);
            count = bg_sift(engine, board, plays, count, SIFTED, SIFTED_BEHIND);
            if (!count) plays[count++] = 0;
            while (count--) results[total++] = after(board, plays[count]);
            ends[roll++] = total;
        }
    }
    estimate(engine, results, total, chances);
    memset(mean, 0, BG_ENDINGS * sizeof *mean);
    for (int n = 0, roll = 0, die1 = 1; die1 <= 6; die1++) {
        for (int die2 = 1; die2 <= die1; die2++, roll++) {
            const double *best = chances[n];
            while (++n < ends[roll]) best = equity(chances[n]) < equity(best) ? chances[n] : best;
            for (int ending = 0; ending < BG_ENDINGS; ending++)
                mean[ending] += best[BG_ENDINGS - 1 - ending] * (die1 == die2 ? 1. / 36 : 2. / 36);
        }
    }
}

static int count_from(const uint8_t side[BG_BAR], int point) {
    int count = 0;
    for (; point <= BG_BAR; point++) count += side[point - 1];
    return count;
}

/* Keeps the board if it is this game's first of a rare kind. */
static void keep_if_rare(game *state) {
    const uint8_t *ours = state->board.mover, *theirs = state->board.opponent;
    int anchors = 0, behind = 0;
    for (int point = 1; point <= BG_BAR; point++) {
        anchors += point > 18 && point < BG_BAR && ours[point - 1] > 1;
        behind += point * (ours[point - 1] - theirs[point - 1]);
    }
    const int is[RARE_KINDS] = {[BACK_GAME] = anchors > 1 && behind >= 45,
                                [DEEP_BACK_GAME] = count_from(ours, 19) >= 7,
                                [LATE_HIT] = ours[BG_BAR - 1] && count_from(ours, 1) < BG_CHECKERS};
    for (int kind = 0; kind < RARE_KINDS; kind++) {
        if (!is[kind] || state->met[kind]) continue;
        state->met[kind] = 1;
        state->rare[kind][state->found[kind]++ % KEPT] = state->board;
    }
}

/* Up to 15 checkers on the lowest points, in a few stacks or many. */
static void scatter(game *state, uint8_t side[BG_BAR], int points) {
    const int checkers = below(state, 2) ? BG_CHECKERS : 1 + below(state, BG_CHECKERS);
    const int stacking = below(state, 8);
    memset(side, 0, BG_BAR);
    for (int placed = 0, index = 0; placed < checkers; placed++) {
        if (!placed || below(state, 8) >= stacking)
            index = below(state, below(state, 3) || points < BG_HOME ? points : BG_HOME);
        side[index]++;
    }
}

static void restart(game *state) {
    static const bg_board START = {{[5] = 5, [7] = 3, [12] = 5, [23] = 2},
                                   {[5] = 5, [7] = 3, [12] = 5, [23] = 2}};
    const int surprised = state->surprise > 0.05, lot = below(state, 100);
    const int kind = lot < 19 ? BACK_GAME : lot < 31 ? DEEP_BACK_GAME : LATE_HIT;
    const int found = state->found[kind];
    state->surprise = 0;
    state->wild_turns = 0;
    state->plays_race = !below(state, 6);
    if (surprised && !below(state, 5)) {
        state->board = state->hardest;
        return;
    }
    memset(state->met, 0, sizeof state->met);
    if (lot < 43 && found) {
        state->board = state->rare[kind][below(state, found < KEPT ? found : KEPT)];
        state->met[BACK_GAME] = state->met[kind] = 1;
    } else if (lot >= 94) {
        /* Good play seldom leads to a lopsided race, but a beginner's does. */
        const int ours = 2 + below(state, 21);
        scatter(state, state->board.mover, ours);
        scatter(state, state->board.opponent, 24 - ours);
        state->plays_race = 1;
    } else {
        state->board = START;
        if (!below(state, 4)) state->wild_turns = below(state, 40);
    }
}

static void label(const bg_engine *engine, const bg_board *board, int plies, example *out) {
    double chances[BG_ENDINGS];
    if (plies && !bg_is_tabled(board)) look_ahead(engine, board, chances);
    else estimate(engine, board, 1, &chances);
    out->board = *board;
    out->stage = (uint8_t)bg_stage(board);
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        out->chances[ending] = chances[ending] > 1e-12 ? (float)chances[ending] : 0;
}

/* Mostly a close rival, since those are the plays to tell apart, but sometimes any. */
static int pick_rival(game *state, int count) {
    if (count < 2) return 0;
    if (!below(state, 6)) return 1 + below(state, count - 1);
    int place = 1;
    while (place + 1 < count && below(state, 2)) place++;
    return place;
}

typedef struct {
    bg_board results[2]; /* after the best play and a rival */
    int rivalled;        /* whether they differ */
    double missed[BG_ENDINGS]; /* the best play's chances, less those of the best that was sifted */
} turn;

static turn take_turn(const bg_engine *engine, game *state, int wild) {
    bg_play plays[BG_MAX_PLAYS], sifted[BG_MAX_PLAYS];
    bg_board all[BG_MAX_PLAYS];
    double left[BG_MAX_PLAYS], chances[BG_MAX_PLAYS][BG_ENDINGS];
    const int die1 = 1 + below(state, 6), die2 = 1 + below(state, 6);
    int count = bg_legal_plays(&state->board, die1, die2, plays);
    if (!count) plays[count++] = 0;
    for (int index = 0; index < count; index++) all[index] = after(&state->board, plays[index]);
    estimate(engine, all, count, chances);
    memcpy(sifted, plays, count * sizeof *plays);
    const int passed = bg_sift(engine, &state->board, sifted, count, SIFTED, SIFTED_BEHIND);
    int found = -1;
    for (int index = 0; index < count; index++) {
        left[index] = equity(chances[index]);
        for (int n = 0; n < passed; n++)
            if (sifted[n] == plays[index] && (found < 0 || left[index] < left[found]))
                found = index;
    }

    const int rival = wild ? below(state, count) : pick_rival(state, count);
    turn taken = {.rivalled = rival != 0};
    for (int place = 0; place <= rival; place++) {
        int best = 0;
        for (int index = 1; index < count; index++) best = left[index] < left[best] ? index : best;
        left[best] = INFINITY;
        taken.results[1] = all[best];
        if (place) continue;
        taken.results[0] = all[best];
        for (int ending = 0; ending < BG_ENDINGS; ending++)
            taken.missed[ending] = chances[best][ending] - chances[found][ending];
    }
    return taken;
}

/* Labels each position by how its game went on, as in TD(lambda). That is rough, but carries the
 * results back to the opening far sooner than one roll at a time. */
void play_roughly(const bg_engine *engine, game *state, example *out, int pairs, double lambda) {
    for (example *const end = out + 2 * pairs; out < end;) {
        example *const first = out;
        for (restart(state); out < end && !is_over(&state->board); out++) {
            label(engine, &state->board, 0, out);
            state->board = take_turn(engine, state, 0).results[0];
        }
        double later[BG_ENDINGS];
        estimate(engine, &state->board, 1, &later);
        for (example *one = out; one-- > first;) {
            float *own = one->chances;
            for (int ending = 0; ending < BG_ENDINGS; ending++)
                own[ending] += lambda * (later[BG_ENDINGS - 1 - ending] - own[ending]);
            for (int ending = 0; ending < BG_ENDINGS; ending++) later[ending] = own[ending];
        }
    }
}

/* Adds what looking ahead taught about the latest turn to the labels of those that led to it, less
 * at each turn back. That is TD(lambda) without the luck of the dice. What the sieve missed goes
 * back too, or the side with the harder plays would be underrated a little for each of its turns.
 * The two plays of a turn get the same, so the gap between them takes on no noise.
 * Returns the lesson in equity. */
static double pass_back(const bg_engine *engine, const turn *taken, example *latest, int turns,
                        double lambda) {
    double lesson[BG_ENDINGS], share = 1;
    bg_estimate(engine, &latest->board, 1, &lesson);
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        lesson[ending] = latest->chances[ending] - lesson[ending];
    for (int back = 1; back <= turns && share > 0.01; back++, share *= lambda) {
        for (int ending = 0; ending < BG_ENDINGS; ending++) {
            const double change = share * (lambda * lesson[ending] + taken->missed[ending]);
            const int theirs = back % 2 ? BG_ENDINGS - 1 - ending : ending;
            if (change * change < 1e-24) continue;
            latest[-2 * back].chances[theirs] += change;
            latest[-2 * back + 1].chances[theirs] += change;
        }
    }
    return equity(lesson);
}

/* Each turn yields the best play and a rival, judged one roll ahead. */
void play_pairs(const bg_engine *engine, game *state, example *out, int pairs, double lambda) {
    for (int turns = 0; pairs;) {
        if (is_over(&state->board) || bg_is_tabled(&state->board) ||
            (!state->plays_race && bg_stage(&state->board) == BG_RACE)) {
            restart(state);
            turns = 0;
        }
        keep_if_rare(state);
        const bg_board before = state->board;
        const int wild = state->wild_turns > 0 && state->wild_turns-- && !below(state, 3);
        const turn taken = take_turn(engine, state, wild);
        const bg_board *results = taken.results;
        const int strays = taken.rivalled && (wild || !below(state, 24));
        state->board = results[strays];
        if (is_over(&results[0]) || is_over(&results[1])) {
            turns = 0;
            continue;
        }
        label(engine, &results[0], 1, &out[0]);
        if (taken.rivalled) label(engine, &results[1], 1, &out[1]);
        else out[1] = out[0];
        const double surprise = fabs(pass_back(engine, &taken, out, turns, lambda));
        if (!wild && surprise > state->surprise) {
            state->surprise = surprise;
            state->hardest = before;
        }
        turns = strays ? 0 : turns + 1;
        out += 2;
        pairs--;
    }
}

/* Writes what the nets are shown of each example, and which endings it can still come to. */
void show(const bg_engine *engine, const example *examples, int count,
          float rows[][BG_PLACES + BG_FEATURES], uint8_t possible[][BG_ENDINGS]) {
    for (int n = 0; n < count; n++) {
        bg_inputs inputs;
        engine->path->describe(&engine->escapes, &examples[n].board, &inputs);
        memset(rows[n], 0, sizeof rows[n]);
        for (int i = 0; i < inputs.checkers; i++) rows[n][inputs.places[i]]++;
        for (int i = 0; i < BG_FEATURES; i++)
            rows[n][BG_PLACES + i] = inputs.features[i] * (1.f / (1 << BG_VALUE_BITS));
        memcpy(possible[n], inputs.possible, sizeof possible[n]);
    }
}
