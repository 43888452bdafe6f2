/* Judges backgammon positions. An open engine is only read, so any thread may use it.
 * Boards must pass bg_check, and at least one side must have a checker left. */
#ifndef CARDD_BGEVAL_H
#define CARDD_BGEVAL_H

#include "bgeval_bearoff.h"
#include "bgeval_net.h"

#define BG_MAX_PLIES 3

/* How a game ends for the side on roll. Read backwards, it is the same for the other side. */
enum {
    BG_LOSE_BACKGAMMON,
    BG_LOSE_GAMMON,
    BG_LOSE_SINGLE,
    BG_WIN_SINGLE,
    BG_WIN_GAMMON,
    BG_WIN_BACKGAMMON,
    BG_ENDINGS
};

typedef struct {
    bg_weights weights;
    bg_bearoff bearoff;
    bg_escapes escapes;
    const bg_path *path;
    void *allocation;
} bg_engine;

/* An engine whose weights are still to be filled in, and whose vectors have at most so many bits.
 * NULL if memory ran out. */
bg_engine *bg_open(int widest);
void bg_close(bg_engine *engine);

/* Whether the bear-off table answers for this board, rather than a net. */
int bg_is_tabled(const bg_board *board);

/* The chance of each ending in so many unfinished games, before the roll and with no search.
 * Boards that are much alike are quicker together than apart. */
void bg_estimate(const bg_engine *engine, const bg_board *boards, int count,
                 double chances[][BG_ENDINGS]);

/* The cube. From here on, side 0 is the one on roll when a call begins, and numbers are its own. */

#define BG_CUBES 16
#define BG_CENTRED 2

typedef struct bg_solved bg_solved;

/* What a game is played for. A single loss at the cube's present value is -1, and a win is 1. */
typedef struct {
    double worth[BG_CUBES][BG_ENDINGS]; /* as the cube stands, and after each doubling */
    int doublings[2]; /* after so many, fewer than BG_CUBES, a side has no use for the cube */
    int owner;        /* a side, or BG_CENTRED */
    const bg_solved *solved; /* NULL, or the short bear-offs for these stakes */
    int turned;              /* the doublings since those were solved */
} bg_stakes;

#define BG_LEVELS 4

/* A position's chances, and its equity after each number of doublings with each side as the cube's
 * owner. With no doubling, both entries are for the cube as it lies. */
typedef struct {
    double chances[BG_ENDINGS];
    double equities[BG_LEVELS][2];
} bg_outlook;

/* Works the equities out from the chances. `liveliness` is the share of a perfectly live cube's
 * value that this one has. */
void bg_weigh(const bg_stakes *stakes, double liveliness, bg_outlook *outlook);

/* Changes the equities of a roll that is sure to be made into those before a cube decision. */
void bg_allow_double(const bg_stakes *stakes, int side, bg_outlook *outlook);

/* Whether `side` may double after so many doublings, when `owner` holds the cube. */
static inline int bg_may_double(const bg_stakes *stakes, int side, int level, int owner) {
    return (level ? owner : stakes->owner) != !side && level < stakes->doublings[side];
}

/* Short bear-offs */

#define BG_SHORT 6

/* Solves all those with up to so many checkers a side, at most BG_SHORT. NULL if memory ran out. */
bg_solved *bg_solve(const bg_engine *engine, const bg_stakes *stakes, int checkers);
void bg_free_solved(bg_solved *solved);

/* Gives the exact outlook before the cube decision of `side`, which is on roll, if it is known. */
int bg_look_up(const bg_engine *engine, const bg_stakes *stakes, int side, const bg_board *board,
               bg_outlook *outlook);

/* The search */

/* Moves the plays that the sieve likes to the front, and returns how many they are: at `most` so
 * many, and none further `behind` its best in equity. Plays that it cannot judge all pass. */
int bg_sift(const bg_engine *engine, const bg_board *board, bg_play *plays, int count, int most,
            double behind);

/* The outlook if side 0 rolls without doubling, `plies` rolls ahead. Exact for a finished game. */
void bg_judge(const bg_engine *engine, const bg_board *board, int plies, const bg_stakes *stakes,
              bg_outlook *outlook);

#define BG_ROLLS 21

typedef struct {
    bg_board result; /* with the other side on roll */
    bg_outlook outlook;
} bg_reply;

/* The best play of each roll, 11, 21, 22, 31 and so on, searched `plies` further; and the mean. */
void bg_judge_rolls(const bg_engine *engine, const bg_board *board, int side, int plies,
                    const bg_stakes *stakes, bg_reply replies[BG_ROLLS], bg_outlook *mean);

typedef struct {
    double equity, cubeless;
    double chances[BG_ENDINGS];
    int play;  /* its index in bg_legal_plays */
    int plies; /* how deeply it was searched */
    int tie_break;
} bg_ranked;

/* Writes an entry for each legal play, best first, and returns how many. The play with the index
 * `wanted`, if there is one, is searched in full however bad it looks. */
int bg_rank(const bg_engine *engine, const bg_board *board, int die1, int die2, int plies,
            const bg_stakes *stakes, int wanted, bg_ranked *ranking);

/* Rollouts */

/* What side 0 does about the cube before its first roll. */
enum { BG_FREE_CHOICE, BG_NO_DOUBLE, BG_DOUBLE_TAKE };

typedef struct {
    double equity;
    double chances[BG_ENDINGS];
} bg_trial;

/* Plays `count` games out, and writes each result less its luck. A game's dice depend only on its
 * seed, which is `seed` for the first and one more for each that follows. */
void bg_roll_out(const bg_engine *engine, const bg_board *board, const bg_stakes *stakes,
                 int opening, uint64_t seed, int count, bg_trial *trials);

/* Resignations */

/* Whether a side in a race is sure to bear a checker off within so many turns, whatever the dice.
 * Returns -1 if memory ran out. Adds the number of plays that it looked at to `effort`. */
int bg_saves_gammon(const uint8_t side[BG_BAR], int turns, long *effort);

#endif
