/* Self-play for the trainer. */
#include <math.h>
#include <string.h>

#include "bgeval.h"

typedef struct {
    uint8_t places[BG_PLACES];
    uint8_t possible[BG_ENDINGS];
    int16_t features[BG_FEATURES];
    float chances[BG_ENDINGS];
    int32_t stage;
} example;

typedef struct {
    uint64_t random;
    bg_board board;
    int wild_turns; /* turns still to be played at random, which lead to odd games */
    /* Where looking ahead changed the equity most in this game, and by how much. */
    bg_board hardest;
    double surprise;
} game;

static const bg_stakes CUBELESS = {.worth = {{-3, -2, -1, 1, 2, 3}}};

static void find_chances(const bg_engine *engine, const bg_board *board, int plies, double *out) {
    bg_outlook outlook;
    bg_judge(engine, board, plies, &CUBELESS, &outlook);
    memcpy(out, outlook.chances, sizeof outlook.chances);
}

static int below(game *state, int limit) {
    state->random = state->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((state->random >> 32) * limit >> 32);
}

static int is_over(const bg_board *board) {
    static const uint8_t none[BG_BAR];
    return !memcmp(board->opponent, none, BG_BAR);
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
    const int surprised = state->surprise > 0.05;
    state->surprise = 0;
    state->wild_turns = 0;
    if (surprised && below(state, 5) < 3) {
        state->board = state->hardest;
    } else if (!below(state, 4)) {
        /* Good play seldom leads to a lopsided race, but a beginner's does. */
        const int ours = 2 + below(state, 21);
        scatter(state, state->board.mover, ours);
        scatter(state, state->board.opponent, 24 - ours);
    } else {
        state->board = START;
        if (!below(state, 16)) state->wild_turns = below(state, 40);
    }
}

static void label(const bg_engine *engine, const bg_board *board, int plies, example *out) {
    bg_inputs inputs;
    double chances[BG_ENDINGS];
    bg_describe(&engine->escapes, board, &inputs);
    find_chances(engine, board, bg_is_tabled(board) ? 0 : plies, chances);
    memset(out->places, 0, sizeof out->places);
    for (int i = 0; i < inputs.checkers; i++) out->places[inputs.places[i]]++;
    memcpy(out->possible, inputs.possible, sizeof out->possible);
    memcpy(out->features, inputs.features, sizeof out->features);
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        out->chances[ending] = chances[ending] > 1e-12 ? (float)chances[ending] : 0;
    out->stage = inputs.stage;
}

/* Mostly a close rival, since those are the plays to tell apart, but sometimes any. */
static int pick_rival(game *state, int count) {
    if (count < 2) return 0;
    if (!below(state, 5)) return 1 + below(state, count - 1);
    int place = 1;
    while (place + 1 < count && below(state, 5) < 3) place++;
    return place;
}

/* Rolls, and writes the boards after the best play and a rival. Returns whether they differ. */
static int take_turn(const bg_engine *engine, game *state, int wild, bg_board results[2]) {
    bg_play plays[BG_MAX_PLAYS];
    bg_ranked ranking[BG_MAX_PLAYS];
    const int die1 = 1 + below(state, 6), die2 = 1 + below(state, 6);
    const int count = bg_legal_plays(&state->board, die1, die2, plays);
    bg_rank(engine, &state->board, die1, die2, 0, &CUBELESS, -1, ranking);
    const int places[2] = {0, wild ? below(state, count) : pick_rival(state, count)};
    for (int i = 0; i < 2; i++) {
        bg_apply(&state->board, count ? plays[ranking[places[i]].play] : 0, &results[i]);
        results[i] = bg_flipped(&results[i]);
    }
    return places[1] != 0;
}

/* Labels each position by how its game went on, as in TD(lambda). That is rough, but carries the
 * results back to the opening far sooner than one roll at a time. */
void play_roughly(const bg_engine *engine, game *state, example *out, int pairs, double lambda) {
    for (example *const end = out + 2 * pairs; out < end;) {
        example *const first = out;
        for (restart(state); out < end && !is_over(&state->board); out++) {
            bg_board results[2];
            label(engine, &state->board, 0, out);
            take_turn(engine, state, 0, results);
            state->board = results[0];
        }
        double later[BG_ENDINGS];
        find_chances(engine, &state->board, 0, later);
        for (example *one = out; one-- > first;) {
            float *own = one->chances;
            for (int ending = 0; ending < BG_ENDINGS; ending++)
                own[ending] += lambda * (later[BG_ENDINGS - 1 - ending] - own[ending]);
            for (int ending = 0; ending < BG_ENDINGS; ending++) later[ending] = own[ending];
        }
    }
}

/* Adds what looking ahead taught about `board` to the labels of the turns that led to it, less at
 * each turn back. That is TD(lambda) without the luck of the dice. The two plays of a turn get the
 * same, so the gap between them takes on no noise. Returns the lesson in equity. */
static double pass_back(const bg_engine *engine, const bg_board *board, example *latest, int turns,
                        double lambda) {
    double guess[BG_ENDINGS], share = 1, change = 0;
    bg_estimate(engine, board, guess);
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        change += CUBELESS.worth[0][ending] * (latest->chances[ending] - guess[ending]);
    for (int back = 1; back <= turns && (share *= lambda) > 0.01; back++) {
        for (int ending = 0; ending < BG_ENDINGS; ending++) {
            const double lesson = share * (latest->chances[ending] - guess[ending]);
            const int theirs = back % 2 ? BG_ENDINGS - 1 - ending : ending;
            if (lesson * lesson < 1e-24) continue;
            latest[-2 * back].chances[theirs] += lesson;
            latest[-2 * back + 1].chances[theirs] += lesson;
        }
    }
    return change;
}

/* Each turn yields the best play and a rival, judged one roll ahead. */
void play_pairs(const bg_engine *engine, game *state, example *out, int pairs, double lambda) {
    for (int turns = 0; pairs;) {
        if (is_over(&state->board)) restart(state);
        const bg_board before = state->board;
        bg_board results[2];
        const int wild = state->wild_turns > 0 && state->wild_turns--;
        const int rivalled = take_turn(engine, state, wild, results);
        const int strays = rivalled && (wild || !below(state, 16));
        state->board = results[strays];
        if (is_over(&results[0]) || is_over(&results[1])) {
            turns = 0;
            continue;
        }
        label(engine, &results[0], 1, &out[0]);
        if (rivalled) label(engine, &results[1], 1, &out[1]);
        else out[1] = out[0];
        const double surprise = fabs(pass_back(engine, &results[0], out, turns, lambda));
        if (!wild && surprise > state->surprise) {
            state->surprise = surprise;
            state->hardest = before;
        }
        turns = strays ? 0 : turns + 1;
        out += 2;
        pairs--;
    }
}
