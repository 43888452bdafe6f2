/* The evaluation's model: five logistic curves over what a player would notice about each side. */
#ifndef CARDD_BGEVAL_MODEL_H
#define CARDD_BGEVAL_MODEL_H

#include "bgeval.h"

/* Room for one side's features. Whoever changes them must fit the weights again. */
#define BG_SIDE_FEATURES 64
#define BG_FEATURES (2 * BG_SIDE_FEATURES)

enum { BG_CONTACT, BG_RACE, BG_STAGES };

/* What the curves answer, for the side on roll. A gammon is asked given the win or the loss, and a
 * backgammon given the gammon. */
enum { BG_WINS, BG_GAMMONS, BG_BACKGAMMONS, BG_IS_GAMMONED, BG_IS_BACKGAMMONED, BG_QUESTIONS };

typedef struct {
    int stage;
    int possible[BG_QUESTIONS];
    float values[BG_FEATURES]; /* the side on roll's, then the other's */
} bg_features;

typedef struct {
    float of[BG_STAGES][BG_QUESTIONS][BG_FEATURES];
} bg_weights;

void bg_describe(const bg_board *board, bg_features *features);
double bg_answer(const bg_weights *weights, const bg_features *features, int question);
void bg_predict(const bg_weights *weights, const bg_board *board, double chances[BG_ENDINGS]);

#endif
