/* The data of the solver for one round of betting between two players. */
#ifndef CARDD_SOLVER_TYPES_H
#define CARDD_SOLVER_TYPES_H

#include "holdem_profile.h"

enum {
    LANES = 8,
    MOST_NODES = 512,
    MOST_MOVES = 8,
    SHOWDOWN = 2,
    MOST_HANDS = 1128,
    /* On the turn: the kinds of river card, the kinds of hand, and a river's grades of strength. */
    MOST_RIVERS = 39,
    MOST_KINDS = MOST_RIVERS * (MOST_RIVERS + 1) / 2,
    GRADES = 24,
    RIVER_NODES = 15,
};

/* A point in the betting, which comes before its children. With no `moves` the round is over:
 * `seat` is then who folded, or SHOWDOWN, and the loser pays `stake`. */
typedef struct {
    int32_t first_child, moves, seat;
    float stake;
} BetNode;

/* Each table has a row of `width` vectors for each node, which in `regrets` and `average` is about
 * the move that leads there. A row of `work` holds the rival's reach, and then the player's values. */
typedef struct {
    const BetNode *nodes;
    int count, width;
    float *regrets, *average, *work;
} Tree;

/* One walk of the tree for `player`, who either learns or makes the best response to the average. */
typedef struct {
    int player, learns;
    float keep_gains, weight, tremble;
} Pass;

/* The river as the turn sees it. Cards of a rank whose suits can make no flush are of one kind. */
typedef struct {
    int rivers, kinds;
    uint16_t kind_of[MOST_HANDS];
    uint8_t grade[MOST_RIVERS][MOST_KINDS];
    float cards[MOST_RIVERS], cards_left[MOST_RIVERS][MOST_KINDS];
    float *regrets, *average, *work;
} Rivers;

/* The hands are those that the board allows, and on the river the weakest come first.
 * `ends` are the nodes with no moves, the showdowns first. */
typedef struct {
    Tree tree;
    int hands, end_count, showdowns;
    float all_in;
    uint8_t low[MOST_HANDS], high[MOST_HANDS];
    uint16_t rank[MOST_HANDS], ends[MOST_NODES];
    const float *reach[MOST_NODES];
    float *ranges[2], *across, *results, *by_kind;
    Rivers *rivers;
} Solver;

/* The betting of such a river: one size of bet and one of raise. A stake here counts the bets. */
static const BetNode RIVER_TREE[RIVER_NODES] = {
    {1, 2, 0, 0},        {3, 2, 1, 0}, {5, 3, 1, 0},        {0, 0, SHOWDOWN, 0},
    {8, 3, 0, 0},        {0, 0, 1, 0}, {0, 0, SHOWDOWN, 1}, {11, 2, 0, 0},
    {0, 0, 0, 0},        {0, 0, SHOWDOWN, 1},               {13, 2, 1, 0},
    {0, 0, 0, 1},        {0, 0, SHOWDOWN, 2},               {0, 0, 1, 1},
    {0, 0, SHOWDOWN, 2},
};

/* The stake after a bet of that share of the pot. One that leaves little behind takes it all. */
static inline float stake_after(float stake, float size, float all_in) {
    float raised = stake + 2 * stake * size;
    return raised > 0.7f * all_in ? all_in : raised;
}

#endif
