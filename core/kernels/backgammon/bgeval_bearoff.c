/* Works out the bear-off table, and looks positions up in it. */
#include "bgeval_bearoff.h"

#include <stdlib.h>
#include <string.h>

/* Ranks a home by how many checkers stand on or above each point. No step raises any of those
 * counts, so a step always leads to a lower index. */
int bg_home_index(const bg_bearoff *table, const uint8_t home[BG_HOME]) {
    int index = 0, checkers = 0;
    for (int point = 0; point < BG_HOME; point++) {
        checkers += home[BG_HOME - 1 - point];
        index += table->ways[point][checkers];
    }
    return index;
}

static void count_ways(bg_bearoff *table) {
    for (int point = 0; point < BG_HOME; point++) {
        table->ways[point][0] = 0;
        for (int checkers = 1; checkers <= BG_CHECKERS; checkers++)
            table->ways[point][checkers] =
                table->ways[point][checkers - 1] + (point ? table->ways[point - 1][checkers] : 1);
    }
}

void bg_home_at(const bg_bearoff *table, int index, uint8_t home[BG_HOME]) {
    int checkers = BG_CHECKERS;
    for (int point = BG_HOME - 1; point >= 0; point--) {
        while (table->ways[point][checkers] > index) checkers--;
        index -= table->ways[point][checkers];
        home[BG_HOME - 1 - point] = (uint8_t)checkers;
    }
    for (int point = 0; point < BG_HOME - 1; point++) home[point] -= home[point + 1];
}

typedef struct {
    double mean;
    uint16_t best[6][4]; /* the best home after one to four steps of each die */
} solved;

/* Writes the homes that one step of `die` can leave, and returns how many. */
static int steps(const bg_bearoff *table, const uint8_t home[BG_HOME], int die, int *results) {
    int count = 0;
    for (int start = BG_HOME; start && (start >= die || !count); start--) {
        if (!home[start - 1]) continue;
        uint8_t after[BG_HOME];
        memcpy(after, home, BG_HOME);
        after[start - 1]--;
        if (start > die) after[start - die - 1]++;
        results[count++] = bg_home_index(table, after);
    }
    return count;
}

static int better(const solved *homes, int one, int other) {
    return one < 0 || homes[other].mean < homes[one].mean ? other : one;
}

static void solve(bg_bearoff *table, solved *homes, int index) {
    uint8_t home[BG_HOME];
    int next[6][BG_HOME], counts[6];
    double sums[BG_MOST_ROLLS] = {0}, mean = 0;
    bg_home_at(table, index, home);
    for (int die = 0; die < 6; die++) {
        counts[die] = steps(table, home, die + 1, next[die]);
        for (int more = 0; more < 4; more++) {
            int best = -1;
            for (int i = 0; i < counts[die]; i++) {
                const int step = next[die][i];
                best = better(homes, best, more ? homes[step].best[die][more - 1] : step);
            }
            homes[index].best[die][more] = (uint16_t)best;
        }
        for (int other = 0; other <= die; other++) {
            int best = homes[index].best[die][3];
            if (other != die) {
                best = -1;
                for (int i = 0; i < counts[die]; i++)
                    best = better(homes, best, homes[next[die][i]].best[other][0]);
                for (int i = 0; i < counts[other]; i++)
                    best = better(homes, best, homes[next[other][i]].best[die][0]);
            }
            const double ways = other == die ? 1 : 2;
            mean += ways * homes[best].mean;
            for (int rolls = 0; rolls < BG_MOST_ROLLS; rolls++)
                sums[rolls] += ways * table->rolls[best][rolls];
        }
    }
    homes[index].mean = 1 + mean / 36;
    table->rolls[index][0] = 0;
    /* Chances too small for a float's full precision would slow every sum that they enter. */
    for (int rolls = 1; rolls < BG_MOST_ROLLS; rolls++)
        table->rolls[index][rolls] = sums[rolls - 1] > 1e-30 ? (float)(sums[rolls - 1] / 36) : 0;
}

int bg_fill_bearoff(bg_bearoff *table) {
    solved *homes = calloc(BG_HOMES, sizeof *homes);
    if (!homes) return 0;
    count_ways(table);
    for (int rolls = 0; rolls < BG_MOST_ROLLS; rolls++) table->rolls[0][rolls] = !rolls;
    for (int index = 1; index < BG_HOMES; index++) solve(table, homes, index);
    free(homes);
    return 1;
}

double bg_bearoff_wins(const bg_bearoff *table, const bg_board *board) {
    const float *ours = table->rolls[bg_home_index(table, board->mover)];
    const float *theirs = table->rolls[bg_home_index(table, board->opponent)];
    double wins = 0, losses = 0, we_are_off = 0, they_are_off = 0;
    for (int rolls = 1; rolls < BG_MOST_ROLLS; rolls++) {
        we_are_off += ours[rolls];
        wins += we_are_off * theirs[rolls];
        losses += they_are_off * ours[rolls];
        they_are_off += theirs[rolls];
    }
    /* Dividing undoes the table's rounding where the result is certain. */
    return wins / (wins + losses);
}

static int checkers_in(const uint8_t home[BG_HOME]) {
    int checkers = 0;
    for (int point = 0; point < BG_HOME; point++) checkers += home[point];
    return checkers;
}

/* The chance that the side on roll can take no checker off. With two rolls it always can. */
static double misses(const bg_board *board) {
    bg_play plays[BG_MAX_PLAYS];
    int rolls = 0;
    for (int die1 = 1; die1 <= 6; die1++) {
        for (int die2 = 1; die2 <= die1; die2++) {
            int off = board->mover[die1 - 1] || board->mover[die2 - 1];
            for (int left = off ? 0 : bg_legal_plays(board, die1, die2, plays); left--;)
                for (bg_play play = plays[left]; play; play >>= 8) off |= !bg_end(play);
            rolls += off ? 0 : die1 == die2 ? 1 : 2;
        }
    }
    return rolls / 36.;
}

double bg_bearoff_gammons(const bg_bearoff *table, const bg_board *board, int first) {
    if (checkers_in(board->opponent) < BG_CHECKERS) return 0;
    const float *ours = table->rolls[bg_home_index(table, board->mover)];
    const double at_once = first ? ours[1] : 0, after_a_miss = ours[1 + first];
    const bg_board passed = bg_flipped(board);
    return at_once + (after_a_miss ? after_a_miss * misses(&passed) : 0);
}
