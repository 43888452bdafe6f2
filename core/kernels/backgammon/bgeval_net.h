/* The nets: what they are shown, the shape of their weights, and how they are run.
 * All sums are of whole numbers, so every path and every machine gives the same answers. */
#ifndef CARDD_BGEVAL_NET_H
#define CARDD_BGEVAL_NET_H

#include "movegen.h"

/* Each checker sets off one input, by its side, its point and its height in the stack. */
#define BG_HEIGHTS 5
#define BG_PLACES (2 * BG_BAR * BG_HEIGHTS)
#define BG_FEATURES 64

#define BG_WIDE 384
#define BG_MIDDLE 128
#define BG_NARROW 64
#define BG_OUTPUTS 16 /* the six endings, and padding to fill a vector */
#define BG_SIEVE_WIDTH 128

/* Where the binary point lies: in weights that multiply, and in all other numbers. */
#define BG_FACTOR_BITS 12
#define BG_VALUE_BITS 10
#define BG_OUTPUT_ONE (1 << (BG_FACTOR_BITS + BG_VALUE_BITS))

/* Each stage has a net. With contact, the side on roll may be coming home, even if it has been hit
 * on the way, or waiting for a shot, as in a back game. */
enum { BG_MIDDLE_GAME, BG_COMING_HOME, BG_WAITING, BG_RACE, BG_STAGES };

/* A layer's factors are ordered by pair of inputs, then by output, then within the pair. */
typedef struct {
    int16_t places[BG_PLACES][BG_WIDE];
    int16_t factors1[BG_FEATURES * BG_WIDE], bias1[BG_WIDE];
    int16_t factors2[BG_WIDE * BG_MIDDLE], bias2[BG_MIDDLE];
    int16_t factors3[BG_MIDDLE * BG_NARROW], bias3[BG_NARROW];
    int16_t factors4[BG_NARROW * BG_OUTPUTS], bias4[2 * BG_OUTPUTS]; /* padded to a cache line */
} bg_net;

/* A small net that guesses at equity from the checkers alone, to sift out hopeless plays. */
typedef struct {
    int16_t places[BG_PLACES][BG_SIEVE_WIDTH], bias[BG_SIEVE_WIDTH], factors[BG_SIEVE_WIDTH];
} bg_sieve;

/* The file of weights is this, in little-endian order. */
typedef struct {
    bg_net nets[BG_STAGES];
    bg_sieve sieves[BG_STAGES];
} bg_weights;

typedef struct {
    int stage;
    int checkers;
    uint8_t places[3 * BG_CHECKERS + 1]; /* one for each checker, and room to write past them */
    int16_t features[BG_FEATURES];
    uint8_t possible[6]; /* whether each ending can still come about */
} bg_inputs;

/* For each set of closed points among the next twelve, the rolls in 36 that pass them all. */
typedef struct {
    uint8_t past[1 << 12];
} bg_escapes;

static inline int bg_place(int side, int index, int height) {
    return (side * BG_BAR + index) * BG_HEIGHTS + (height < BG_HEIGHTS ? height : BG_HEIGHTS - 1);
}

void bg_count_escapes(bg_escapes *escapes);

int bg_stage(const bg_board *board);

typedef struct {
    /* Both sides must have a checker left. */
    void (*describe)(const bg_escapes *escapes, const bg_board *board, bg_inputs *inputs);
    /* The logarithm of each ending's odds, times BG_OUTPUT_ONE, for one board or two. */
    void (*run)(const bg_net *net, const bg_inputs *inputs, int boards,
                int32_t logits[][BG_OUTPUTS]);
    /* The equity that each play leaves the other side, on that scale and but for a constant. */
    void (*sift)(const bg_sieve *sieve, const bg_board *board, const bg_play *plays, int count,
                 int32_t *left);
} bg_path;

/* The fastest that this machine can run with vectors of at most so many bits. */
const bg_path *bg_choose_path(int widest);

#endif
