/* Turns chances into equities with the cube, as in Janowski's model.
 *
 * With a perfectly live cube, the chance of winning drifts smoothly and each double comes just at
 * the take point, so the equity is a few straight lines over that chance. With a dead cube it is
 * one line. Real games lie between. */
#include <math.h>

#include "bgeval.h"

/* Doublings beyond so many move a take point by less than 0.001. */
#define MOST_DOUBLINGS 6

typedef struct {
    double winning, equity;
} corner;

/* The corners at one value of the cube. A side that has no use for it has its end as its `cash`. */
typedef struct {
    corner lost, their_cash, our_cash, won;
} curve;

static double along(corner low, corner high, double winning) {
    if (winning <= low.winning) return low.equity;
    if (winning >= high.winning) return high.equity;
    const double share = (winning - low.winning) / (high.winning - low.winning);
    return low.equity + share * (high.equity - low.equity);
}

static corner reaching(corner low, corner high, double equity) {
    const corner from = {low.equity, low.winning}, to = {high.equity, high.winning};
    return (corner){along(from, to, equity), equity};
}

static double with_cube(const curve *line, int ours, int theirs, double winning) {
    const corner low = theirs ? line->their_cash : line->lost;
    const corner high = ours ? line->our_cash : line->won;
    if (winning < low.winning) return along(line->lost, low, winning);
    return winning > high.winning ? along(high, line->won, winning) : along(low, high, winning);
}

void bg_weigh(const bg_stakes *stakes, double liveliness, bg_outlook *outlook) {
    const double *chances = outlook->chances;
    const double losses = chances[0] + chances[1] + chances[2];
    const double wins = chances[3] + chances[4] + chances[5];
    const double per_loss = losses > 1e-30 ? 1 / losses : 0, per_win = wins > 1e-30 ? 1 / wins : 0;
    const double winning = wins / (wins + losses);
    int top = stakes->doublings[stakes->doublings[1] > stakes->doublings[0]];
    top = top < MOST_DOUBLINGS ? top : MOST_DOUBLINGS;
    for (int level = top + 1; level < BG_LEVELS; level++)
        outlook->equities[level][0] = outlook->equities[level][1] = 0;

    curve doubled = {0};
    for (int level = top; level >= 0; level--) {
        const double *worth = stakes->worth[level];
        const double loss = worth[BG_LOSE_SINGLE], win = worth[BG_WIN_SINGLE];
        const double worse = chances[1] * (worth[1] - loss) + chances[0] * (worth[0] - loss);
        const double better = chances[4] * (worth[4] - win) + chances[5] * (worth[5] - win);
        curve line;
        line.their_cash = line.lost = (corner){0, loss + worse * per_loss};
        line.our_cash = line.won = (corner){1, win + better * per_win};
        const int we_can = level < top && level < stakes->doublings[0];
        const int they_can = level < top && level < stakes->doublings[1];
        if (we_can) line.our_cash = reaching(doubled.their_cash, doubled.won, win);
        if (they_can) line.their_cash = reaching(doubled.lost, doubled.our_cash, loss);
        doubled = line;
        if (level >= BG_LEVELS) continue;

        const double dead = along(line.lost, line.won, winning);
        for (int owner = 0; owner < 2; owner++) {
            const int ours = bg_may_double(stakes, 0, level, owner);
            const int theirs = bg_may_double(stakes, 1, level, owner);
            const double live = liveliness ? with_cube(&line, ours, theirs, winning) : dead;
            double equity = dead + liveliness * (live - dead);
            /* A double that risks nothing never comes too late. */
            if (ours && !they_can) equity = fmax(equity, fmin(live, win));
            if (theirs && !we_can) equity = fmin(equity, fmax(live, loss));
            outlook->equities[level][owner] = equity;
        }
    }
}

void bg_allow_double(const bg_stakes *stakes, int side, bg_outlook *outlook) {
    const double sign = side ? -1 : 1;
    for (int level = 0; level + 1 < BG_LEVELS && level < stakes->doublings[side]; level++) {
        const double taken = outlook->equities[level + 1][!side];
        const double dropped = stakes->worth[level][side ? BG_LOSE_SINGLE : BG_WIN_SINGLE];
        const double doubled = sign * taken < sign * dropped ? taken : dropped;
        for (int owner = 0; owner < 2; owner++) {
            double *kept = &outlook->equities[level][owner];
            if (bg_may_double(stakes, side, level, owner) && sign * doubled > sign * *kept)
                *kept = doubled;
        }
    }
}
