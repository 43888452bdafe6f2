/* Backgammon's legal plays. Nothing here allocates or keeps state, so any thread may call it.
 *
 * Points are numbered for the side that moves: 24 down to 1, with 25 the bar and 0 off. Boards
 * must pass bg_check and dice must be 1 to 6: only the functions that return a bg_fault check. */
#ifndef CARDD_MOVEGEN_H
#define CARDD_MOVEGEN_H

#include <stddef.h>
#include <stdint.h>

#define BG_CHECKERS 15
#define BG_BAR 25
#define BG_ID_LENGTH 14
/* The ways to share four steps among 15 checkers. */
#define BG_MAX_PLAYS 3060
#define BG_MAX_STEPS (2 * BG_CHECKERS)

/* Each side counts in its own numbering: index 0 is its 1-point, and index 24 its bar. */
typedef struct {
    uint8_t mover[BG_BAR];
    uint8_t opponent[BG_BAR];
} bg_board;

/* Up to four steps of a byte each, the first lowest. A step is its start plus 32 times its die. */
typedef uint32_t bg_play;

typedef enum { BG_OK, BG_TOO_MANY, BG_SHARED_POINT, BG_NOT_BASE64, BG_STRAY_BITS } bg_fault;

/* The first step of a play; `play >> 8` is the rest, and 0 when there is none. */
static inline int bg_start(bg_play play) { return play & 31; }
static inline int bg_die(bg_play play) { return play >> 5 & 7; }
static inline int bg_end(bg_play play) {
    int end = bg_start(play) - bg_die(play);
    return end > 0 ? end : 0;
}

bg_fault bg_check(const bg_board *board);

/* Writes one play for each distinct result and returns how many: 0 if no step is legal. */
int bg_legal_plays(const bg_board *board, int die1, int die2, bg_play plays[BG_MAX_PLAYS]);

/* Writes the steps that may be taken now, each as a play of one step, and returns how many.
 * The dice are equal when only one number is left to play, however many times. */
int bg_legal_steps(const bg_board *board, int die1, int die2, bg_play steps[BG_MAX_STEPS]);

/* The board after a legal play, with the same side on roll. `result` may be `board`. */
void bg_apply(const bg_board *board, bg_play play, bg_board *result);

/* Puts the other side on roll. */
static inline bg_board bg_flipped(const bg_board *board) {
    bg_board flipped;
    for (int index = 0; index < BG_BAR; index++) {
        flipped.mover[index] = board->opponent[index];
        flipped.opponent[index] = board->mover[index];
    }
    return flipped;
}

/* Goes on from row `row` until the rows end or `plays`, which holds `room`, might overflow, and
 * returns the next row. Sets each offsets[r + 1] to offsets[r] plus the count of row r. */
size_t bg_legal_plays_many(const bg_board *boards, const uint8_t *dice1, const uint8_t *dice2,
                           size_t row, size_t rows, uint64_t *offsets, bg_play *plays, size_t room);

/* Write the result of every play: of one board, and of every row. */
void bg_apply_each(const bg_board *board, const bg_play *plays, size_t count, bg_board *results);
void bg_apply_many(const bg_board *boards, size_t rows, const uint64_t *offsets,
                   const bg_play *plays, bg_board *results);

/* GNU Backgammon's Position ID, with no terminator. */
void bg_write_id(const bg_board *board, char id[BG_ID_LENGTH]);
bg_fault bg_read_id(const char id[BG_ID_LENGTH], bg_board *board);

#endif
