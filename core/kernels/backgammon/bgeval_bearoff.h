/* The bear-off table: for every way to have up to 15 checkers at home, the chance of needing each
 * number of rolls when every play makes their mean least. */
#ifndef CARDD_BGEVAL_BEAROFF_H
#define CARDD_BGEVAL_BEAROFF_H

#include "movegen.h"

#define BG_HOME 6
#define BG_HOMES 54264 /* 21 choose 6 */
#define BG_MOST_ROLLS 32

typedef struct {
    float rolls[BG_HOMES][BG_MOST_ROLLS];
    int ways[BG_HOME][BG_CHECKERS + 1]; /* the terms of a home's index */
} bg_bearoff;

/* Returns 0 if memory ran out. */
int bg_fill_bearoff(bg_bearoff *table);

/* A home's place in the table, and back. Those with fewer checkers come first. */
int bg_home_index(const bg_bearoff *table, const uint8_t home[BG_HOME]);
void bg_home_at(const bg_bearoff *table, int index, uint8_t home[BG_HOME]);

/* The chance that the side on roll is off first. Both sides must be home. */
double bg_bearoff_wins(const bg_bearoff *table, const bg_board *board);

/* The chance that `mover` is off before the other side has a checker off, if it rolls `first`. */
double bg_bearoff_gammons(const bg_bearoff *table, const bg_board *board, int first);

#endif
