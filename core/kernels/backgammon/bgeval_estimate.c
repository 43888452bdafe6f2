/* Judges a position with no search: by the bear-off table if it can, and otherwise by a net. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bgeval.h"

#define CACHE_LINE 64

bg_engine *bg_open(int widest) {
    char *allocation = calloc(1, sizeof(bg_engine) + CACHE_LINE);
    if (!allocation) return NULL;
    bg_engine *engine = (bg_engine *)(allocation + -(uintptr_t)allocation % CACHE_LINE);
    engine->allocation = allocation;
    engine->path = bg_choose_path(widest);
    bg_count_escapes(&engine->escapes);
    if (bg_fill_bearoff(&engine->bearoff)) return engine;
    free(allocation);
    return NULL;
}

void bg_close(bg_engine *engine) { free(engine->allocation); }

int bg_is_tabled(const bg_board *board) {
    static const uint8_t none[BG_BAR - BG_HOME];
    return !memcmp(board->mover + BG_HOME, none, sizeof none) &&
           !memcmp(board->opponent + BG_HOME, none, sizeof none);
}

/* e to a power of at most 0. The C library's last digit would differ between machines. */
static double exponential(double power) {
    const double x = (power > -40 ? power : -40) / 64;
    double result = 1 + x * (1 + x * (1. / 2 + x * (1. / 6 + x * (1. / 24))));
    for (int squarings = 0; squarings < 6; squarings++) result *= result;
    return result;
}

static void from_table(const bg_bearoff *table, const bg_board *board, double chances[BG_ENDINGS]) {
    const double wins = bg_bearoff_wins(table, board);
    const bg_board passed = bg_flipped(board);
    chances[BG_WIN_BACKGAMMON] = chances[BG_LOSE_BACKGAMMON] = 0;
    chances[BG_WIN_GAMMON] = fmin(bg_bearoff_gammons(table, board, 1), wins);
    chances[BG_LOSE_GAMMON] = fmin(bg_bearoff_gammons(table, &passed, 0), 1 - wins);
    chances[BG_WIN_SINGLE] = wins - chances[BG_WIN_GAMMON];
    chances[BG_LOSE_SINGLE] = 1 - wins - chances[BG_LOSE_GAMMON];
}

static void from_logits(int32_t *logits, const uint8_t *possible, double chances[BG_ENDINGS]) {
    int32_t most = INT32_MIN;
    for (int ending = 0; ending < BG_ENDINGS; ending++) {
        logits[ending] = possible[ending] ? logits[ending] : INT32_MIN;
        most = logits[ending] > most ? logits[ending] : most;
    }
    double total = 0;
    for (int ending = 0; ending < BG_ENDINGS; ending++) {
        const double power = ((double)logits[ending] - most) / BG_OUTPUT_ONE;
        chances[ending] = exponential(power) * possible[ending];
    }
    for (int ending = 0; ending < BG_ENDINGS; ending++) total += chances[ending];
    for (int ending = 0; ending < BG_ENDINGS; ending++) chances[ending] /= total;
}

void bg_estimate(const bg_engine *engine, const bg_board *boards, int count,
                 double chances[][BG_ENDINGS]) {
    for (int done = 0; done < count;) {
        if (bg_is_tabled(&boards[done])) {
            from_table(&engine->bearoff, &boards[done], chances[done]);
            done++;
            continue;
        }
        bg_inputs inputs[2];
        int32_t logits[2][BG_OUTPUTS];
        int taken = done + 1 < count && !bg_is_tabled(&boards[done + 1]) ? 2 : 1;
        for (int n = 0; n < taken; n++)
            engine->path->describe(&engine->escapes, &boards[done + n], &inputs[n]);
        if (inputs[taken - 1].stage != inputs[0].stage) taken = 1;
        engine->path->run(&engine->weights.nets[inputs[0].stage], inputs, taken, logits);
        for (int n = 0; n < taken; n++) from_logits(logits[n], inputs[n].possible, chances[done++]);
    }
}
