/* Fits the model's weights by self-play, from zero. A program of its own, not part of the package:
 *
 *   cc -O3 core/bgeval_fit.c core/bgeval_model.c core/bgeval_search.c core/movegen.c -lm -o fit
 *   ./fit > core/bgeval_weights.h
 *
 * Each round plays a batch of games, and takes one Newton step towards their TD(lambda) returns. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bgeval_model.h"

#define ROUNDS 60
#define LAMBDA 0.6
/* Holds still the weights about which a batch says little. */
#define DAMPING 1.0
#define MOST_TURNS 1000

static const double POINTS[BG_ENDINGS] = {-3, -2, -1, 1, 2, 3};
static bg_weights weights;
/* For each curve, the Hessian's upper half with the gradient as a last column. */
static double systems[BG_STAGES][BG_QUESTIONS][BG_FEATURES][BG_FEATURES + 1];

void bg_estimate(const bg_board *board, double chances[BG_ENDINGS]) {
    bg_predict(&weights, board, chances);
}

static int below(int bound) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % bound;
}

static void learn(const bg_board *board, const double target[BG_ENDINGS]) {
    double gammons = target[BG_WIN_GAMMON] + target[BG_WIN_BACKGAMMON];
    double gammoned = target[BG_LOSE_GAMMON] + target[BG_LOSE_BACKGAMMON];
    double wins = gammons + target[BG_WIN_SINGLE];
    double asked[] = {1, wins, gammons, 1 - wins, gammoned};
    double yes[] = {wins, gammons, target[BG_WIN_BACKGAMMON], gammoned, target[BG_LOSE_BACKGAMMON]};
    bg_features features;
    bg_describe(board, &features);
    const float *values = features.values;
    for (int question = 0; question < BG_QUESTIONS; question++) {
        if (!features.possible[question]) continue;
        double answer = bg_answer(&weights, &features, question);
        /* The floor keeps a step short where the curve is flat. */
        double slope = asked[question] * fmax(answer * (1 - answer), 0.002);
        for (int row = 0; row < BG_FEATURES; row++) {
            if (!values[row]) continue;
            double *sums = systems[features.stage][question][row], factor = slope * values[row];
            for (int column = row; column < BG_FEATURES; column++)
                sums[column] += factor * values[column];
            sums[BG_FEATURES] += (yes[question] - asked[question] * answer) * values[row];
        }
    }
}

static void play_and_learn(void) {
    static bg_board boards[MOST_TURNS + 1];
    static int strayed[MOST_TURNS];
    static bg_ranked ranking[BG_MAX_PLAYS];
    static const uint8_t none[BG_BAR];
    bg_read_id("4HPwATDgc/ABMA", &boards[0]);
    int turns = 0;
    for (; turns < MOST_TURNS && memcmp(boards[turns].opponent, none, BG_BAR); turns++) {
        bg_board board = boards[turns];
        bg_play plays[BG_MAX_PLAYS];
        int die1 = 1 + below(6), die2 = 1 + below(6);
        int count = bg_rank(&board, die1, die2, 0, POINTS, ranking);
        /* Now and then any play, or the model would never see why the bad ones are bad. */
        int place = count && !below(20) ? below(count) : 0;
        strayed[turns] = place > 0;
        if (bg_legal_plays(&board, die1, die2, plays))
            bg_apply(&board, plays[ranking[place].play], &board);
        boards[turns + 1] = bg_flipped(&board);
    }
    double later[BG_ENDINGS], target[BG_ENDINGS], now[BG_ENDINGS];
    bg_chances(&boards[turns], 0, POINTS, later);
    while (turns--) {
        for (int ending = 0; ending < BG_ENDINGS; ending++)
            target[ending] = later[BG_ENDINGS - 1 - ending];
        if (strayed[turns]) bg_chances(&boards[turns], 1, POINTS, target);
        learn(&boards[turns], target);
        bg_estimate(&boards[turns], now);
        for (int ending = 0; ending < BG_ENDINGS; ending++)
            later[ending] = LAMBDA * target[ending] + (1 - LAMBDA) * now[ending];
    }
}

/* Gaussian elimination, which needs no pivoting since the matrix is positive definite. */
static void step(double system[BG_FEATURES][BG_FEATURES + 1], float *fitted, double length) {
    for (int pivot = 0; pivot < BG_FEATURES; pivot++) {
        system[pivot][pivot] += DAMPING;
        for (int row = pivot + 1; row < BG_FEATURES; row++) {
            double factor = system[pivot][row] / system[pivot][pivot];
            for (int column = row; column <= BG_FEATURES; column++)
                system[row][column] -= factor * system[pivot][column];
        }
    }
    double change[BG_FEATURES];
    for (int row = BG_FEATURES - 1; row >= 0; row--) {
        double rest = system[row][BG_FEATURES];
        for (int column = row + 1; column < BG_FEATURES; column++)
            rest -= system[row][column] * change[column];
        change[row] = rest / system[row][row];
        fitted[row] += length * change[row];
    }
}

static void print_weights(void) {
    puts("/* Written by bgeval_fit.c: by stage, question and feature. */\n{{");
    for (int stage = 0; stage < BG_STAGES; stage++) {
        puts("{");
        for (int question = 0; question < BG_QUESTIONS; question++) {
            printf("{");
            for (int index = 0; index < BG_FEATURES; index++)
                printf("%s%.4g,", index % 8 ? " " : "\n", weights.of[stage][question][index]);
            puts("\n},");
        }
        puts("},");
    }
    puts("}}");
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        int settling = round >= ROUNDS - 4;
        memset(systems, 0, sizeof systems);
        for (int game = 0; game < (settling ? 4000 : 600); game++) play_and_learn();
        for (int stage = 0; stage < BG_STAGES; stage++)
            for (int question = 0; question < BG_QUESTIONS; question++)
                step(systems[stage][question], weights.of[stage][question], settling ? 0.7 : 1);
    }
    print_weights();
}
