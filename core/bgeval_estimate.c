/* The evaluator that the search is linked with. */
#include "bgeval_model.h"

static const bg_weights WEIGHTS =
#include "bgeval_weights.h"
    ;

void bg_estimate(const bg_board *board, double chances[BG_ENDINGS]) {
    bg_predict(&WEIGHTS, board, chances);
}
