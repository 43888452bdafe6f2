/* Solves the short bear-offs for given stakes, with the cube. The model of the cube is at its worst
 * in the last few rolls, and would bias a rollout that passes through them. */
#include <stdlib.h>
#include <string.h>

#include "bgeval.h"

#define LEVELS 6
/* The ways to share four steps among six points. */
#define MOST_PLAYS 126

/* The equities of the side whose turn begins, by doublings and then by the cube's owner. With no
 * doubling, the first is for the cube as it lies, and the second for no cube and a stake of 1. */
typedef struct {
    float of[2 * LEVELS];
} equities;

struct bg_solved {
    int homes;
    equities table[]; /* by the side on roll, side 0's home, and side 1's */
};

/* For each home and roll, where its plays' results begin in `results`. */
typedef struct {
    int *first;
    uint16_t *results;
} moves;

static size_t place(const bg_solved *solved, int side, int home0, int home1) {
    return ((size_t)side * solved->homes + home0) * solved->homes + home1;
}

static void list_moves(const bg_bearoff *table, int homes, moves *out) {
    bg_play plays[BG_MAX_PLAYS];
    bg_board board = {0}, played;
    int count = 0, *first = out->first;
    for (int home = 0; home < homes; home++) {
        bg_home_at(table, home, board.mover);
        for (int die1 = 1; die1 <= 6; die1++) {
            for (int die2 = 1; die2 <= die1; die2++) {
                *first++ = count;
                for (int left = bg_legal_plays(&board, die1, die2, plays); left--;) {
                    bg_apply(&board, plays[left], &played);
                    out->results[count++] = (uint16_t)bg_home_index(table, played.mover);
                }
            }
        }
    }
    *first = count;
}

/* The mean over the rolls, where `after[home * stride]` is the other side's turn after a play. */
static equities rolling(const moves *all, int home, const equities *after, size_t stride) {
    equities mean = {{0}};
    const int *first = all->first + home * BG_ROLLS;
    for (int die1 = 1; die1 <= 6; die1++) {
        for (int die2 = 1; die2 <= die1; die2++, first++) {
            equities least = after[all->results[first[0]] * stride];
            for (int play = first[0] + 1; play < first[1]; play++) {
                const float *its = after[all->results[play] * stride].of;
                for (int i = 0; i < 2 * LEVELS; i++)
                    least.of[i] = its[i] < least.of[i] ? its[i] : least.of[i];
            }
            for (int i = 0; i < 2 * LEVELS; i++) mean.of[i] -= least.of[i] * (die1 == die2 ? 1 : 2);
        }
    }
    for (int i = 0; i < 2 * LEVELS; i++) mean.of[i] /= 36;
    return mean;
}

/* What a single game is worth to `side`, if it wins or else if it loses. */
static float single(const bg_stakes *stakes, int level, int side, int wins) {
    const double worth = stakes->worth[level][wins != side ? BG_WIN_SINGLE : BG_LOSE_SINGLE];
    return (float)(side ? -worth : worth);
}

static equities begin_turn(const bg_stakes *stakes, int side, equities turn) {
    for (int level = 0; level + 1 < LEVELS; level++) {
        const float taken = turn.of[2 * level + 2 + !side], cashed = single(stakes, level, side, 1);
        const float doubled = taken < cashed ? taken : cashed;
        float *kept = &turn.of[level ? 2 * level + side : 0];
        if (bg_may_double(stakes, side, level, side) && doubled > *kept) *kept = doubled;
    }
    return turn;
}

bg_solved *bg_solve(const bg_engine *engine, const bg_stakes *stakes, int checkers) {
    const uint8_t largest[BG_HOME] = {[BG_HOME - 1] = (uint8_t)checkers};
    const size_t homes = bg_home_index(&engine->bearoff, largest) + 1;
    bg_solved *solved = calloc(1, sizeof *solved + 2 * homes * homes * sizeof(equities));
    moves all = {malloc((homes * BG_ROLLS + 1) * sizeof(int)),
                 malloc(homes * BG_ROLLS * MOST_PLAYS * sizeof(uint16_t))};
    if (solved && all.first && all.results) {
        equities *table = solved->table, lost[2];
        solved->homes = (int)homes;
        list_moves(&engine->bearoff, solved->homes, &all);
        for (int side = 0; side < 2; side++)
            for (int i = 0; i < 2 * LEVELS; i++) lost[side].of[i] = single(stakes, i / 2, side, 0);
        for (int home = 1; home < solved->homes; home++) {
            table[place(solved, 0, home, 0)] = lost[0];
            table[place(solved, 1, 0, home)] = lost[1];
        }
        for (int ours = 1; ours < solved->homes; ours++) {
            for (int theirs = 1; theirs < solved->homes; theirs++) {
                table[place(solved, 0, ours, theirs)] = begin_turn(
                    stakes, 0, rolling(&all, ours, table + place(solved, 1, 0, theirs), homes));
                table[place(solved, 1, ours, theirs)] = begin_turn(
                    stakes, 1, rolling(&all, theirs, table + place(solved, 0, ours, 0), 1));
            }
        }
    } else {
        free(solved);
        solved = NULL;
    }
    free(all.first);
    free(all.results);
    return solved;
}

void bg_free_solved(bg_solved *solved) { free(solved); }

int bg_look_up(const bg_engine *engine, const bg_stakes *stakes, int side, const bg_board *board,
               bg_outlook *outlook) {
    const bg_solved *solved = stakes->solved;
    if (!solved || stakes->turned + 2 >= LEVELS || !bg_is_tabled(board)) return 0;
    const int homes[2] = {bg_home_index(&engine->bearoff, board->mover),
                          bg_home_index(&engine->bearoff, board->opponent)};
    if (homes[0] >= solved->homes || homes[1] >= solved->homes) return 0;
    const float *found = solved->table[place(solved, side, homes[side], homes[!side])].of;
    const double sign = side ? -1 : 1;
    memset(outlook, 0, sizeof *outlook);
    outlook->chances[BG_WIN_SINGLE] = (1 + sign * found[1]) / 2;
    outlook->chances[BG_LOSE_SINGLE] = (1 - sign * found[1]) / 2;
    for (int level = 0; level < BG_LEVELS && stakes->turned + level < LEVELS; level++) {
        const int doublings = stakes->turned + level;
        for (int owner = 0; owner < 2; owner++) {
            const int holder = level ? owner : doublings ? stakes->owner : 0;
            outlook->equities[level][owner] = sign * found[2 * doublings + holder];
        }
    }
    return 1;
}
