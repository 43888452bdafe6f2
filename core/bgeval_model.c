#include "bgeval_model.h"

#include <math.h>
#include <string.h>

#define HOME 6
#define LANES 8

/* Bit p stands for a side's own point p. */
typedef uint32_t points;
#define SPAN(low, high) ((2u << (high)) - (1u << (low)))

typedef struct {
    uint8_t at[BG_BAR + 1]; /* by point */
    points held, made, stacked;
    points blocked, targets; /* where the other side has a point, and where a blot */
    int checkers, pips, rearmost;
    float board; /* the chance that a checker fails to enter against it */
} side;

static inline int count_of(points set) {
    set -= set >> 1 & 0x55555555;
    set = (set & 0x33333333) + (set >> 2 & 0x33333333);
    return ((set + (set >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static inline int highest(points set) {
    for (int shift = 1; shift < 32; shift *= 2) set |= set >> shift;
    return count_of(set >> 1);
}

static inline int least(int one, int other) { return one < other ? one : other; }

static void survey(const uint8_t *own, const uint8_t *other, side *out) {
    side it = {.checkers = 0};
    memcpy(it.at + 1, own, BG_BAR);
    for (int point = 1; point <= BG_BAR; point++) {
        int count = own[point - 1];
        it.held |= (points)(count > 0) << point;
        it.made |= (points)(count > 1) << point;
        it.stacked |= (points)(count > 2) << point;
        it.checkers += count;
        it.pips += count * point;
    }
    for (int point = 1; point < BG_BAR; point++) {
        it.blocked |= (points)(other[24 - point] > 1) << point;
        it.targets |= (points)(other[24 - point] == 1) << point;
    }
    it.rearmost = highest(it.held);
    int closed = count_of(it.made & SPAN(1, HOME));
    it.board = closed * closed / 36.0f;
    *out = it;
}

static int checkers_on(const side *it, int low, int high) {
    int count = 0;
    for (int point = low; point <= high; point++) count += it->at[point];
    return count;
}

/* The pips that bring every checker to `point` or below. */
static int pips_to(const side *it, int point) {
    int pips = 0;
    for (int from = point + 1; from <= it->rearmost; from++) pips += it->at[from] * (from - point);
    return pips;
}

/* Where checkers on `from` can land with a roll, once those on the bar have entered. */
static inline points reach(points from, int on_bar, points open, int die1, int die2) {
    points bar = 1u << BG_BAR, first = on_bar ? bar : from;
    points by1 = first >> die1 & open, by2 = first >> die2 & open;
    from &= ~bar;
    if (die1 != die2) {
        if (on_bar > 1) return by1 | by2;
        points second = (by1 ? (from | by1) >> die2 : 0) | (by2 ? (from | by2) >> die1 : 0);
        return by1 | by2 | (second & open);
    }
    points landed = by1;
    for (int step = on_bar ? on_bar : 1; landed && step < 4; step++)
        landed |= (from | landed) >> die1 & open;
    return landed;
}

/* Averages over the rolls. */
typedef struct {
    float hit, two_targets, pips_gained, escape;
} shots;

static shots shots_of(const side *it) {
    points open = SPAN(1, 24) & ~it->blocked;
    /* A loose hit deep in one's own board is seldom worth making. */
    points targets = it->targets & ~(SPAN(1, 2) & ~it->held);
    points beyond = it->rearmost > 7 ? SPAN(1, it->rearmost - 6) : 0;
    int hit = 0, two = 0, pips = 0, escape = 0;
    for (int die1 = 1; die1 <= 6; die1++) {
        for (int die2 = 1; die2 <= die1; die2++) {
            int ways = die1 == die2 ? 1 : 2;
            points hits = targets & reach(it->held, it->at[BG_BAR], open, die1, die2);
            if (hits) {
                hit += ways;
                two += ways * ((hits & (hits - 1)) != 0);
                pips += ways * highest(hits);
            }
            points run = reach(1u << it->rearmost, it->at[BG_BAR], open, die1, die2);
            escape += ways * ((run & beyond) != 0);
        }
    }
    return (shots){hit / 36.0f, two / 36.0f, pips / (36.0f * 24), escape / 36.0f};
}

/* The most points within any six in a row that stand before the side's rearmost checker. */
static int wall_before(const side *it) {
    int most = 0;
    for (int top = it->rearmost - 1; top >= HOME && top > it->rearmost - 9; top--) {
        int count = count_of(it->blocked & SPAN(top - 5, top));
        if (count > most) most = count;
    }
    return most;
}

static int longest_prime(points made) {
    int length = 0;
    for (; made; made &= made >> 1) length++;
    return length;
}

static void describe_contact(const side *own, const side *other, float *out) {
    /* Our points from here up have an opposing checker still to pass. */
    int front = BG_BAR + 1 - other->rearmost;
    points exposed = SPAN(front, BG_BAR) & SPAN(1, 24), blots = own->held & ~own->made;
    points anchors = own->made & SPAN(18, 24);
    float lead = (other->pips - own->pips) / sqrtf(2.0f * (own->pips + other->pips));
    float ahead = 0.5f + 0.5f * lead / sqrtf(1 + lead * lead);
    float off = (BG_CHECKERS - own->checkers) / 15.0f;
    float bar = own->at[BG_BAR], back = checkers_on(own, 19, BG_BAR);
    float trapped = least(checkers_on(other, 19, BG_BAR), 3) / 3.0f;
    float wall = wall_before(other) / 6.0f, prime = longest_prime(own->made & SPAN(1, 11)) / 6.0f;
    float to_clear = count_of(own->held & exposed), to_pass = pips_to(own, front - 1) / 100.0f;
    float zone = checkers_on(own, 3, 11) / 15.0f;
    shots threat = shots_of(other);

    /* The race */
    *out++ = 1;
    *out++ = own->pips / 100.0f;
    *out++ = ahead * ahead;
    *out++ = ahead * ahead * ahead;
    *out++ = to_pass;
    *out++ = sqrtf(to_pass) * ahead;
    *out++ = pips_to(own, HOME) / 100.0f;
    /* Blots and shots */
    *out++ = threat.hit;
    *out++ = threat.hit * other->board;
    *out++ = threat.hit * ahead;
    *out++ = threat.hit * own->board;
    *out++ = threat.hit * (back == 0);
    *out++ = threat.hit * off;
    *out++ = threat.two_targets;
    *out++ = threat.pips_gained;
    *out++ = count_of(blots & exposed) / 4.0f;
    *out++ = count_of(blots & exposed) * other->board / 2;
    *out++ = count_of(blots & SPAN(1, HOME)) / 2.0f;
    *out++ = count_of(blots & SPAN(4, 7)) / 2.0f;
    /* The bar */
    *out++ = bar;
    *out++ = bar > 0;
    *out++ = bar * other->board;
    *out++ = (bar > 0) * other->board * other->board;
    /* Points and primes */
    for (int point = 1; point <= 9; point++) *out++ = own->made >> point & 1;
    *out++ = count_of(own->made & exposed & SPAN(10, 12));
    *out++ = count_of(own->made & exposed & SPAN(13, 17));
    *out++ = own->board;
    *out++ = own->board * trapped;
    *out++ = own->board * ahead;
    *out++ = prime * prime;
    *out++ = wall * wall;
    *out++ = wall * wall * wall * trapped;
    *out++ = threat.escape;
    *out++ = threat.escape * (trapped > 0);
    /* Anchors, and checkers left behind */
    *out++ = anchors != 0;
    *out++ = (anchors != 0) * ahead;
    *out++ = count_of(anchors & SPAN(18, 19));
    *out++ = count_of(anchors & SPAN(20, 21));
    *out++ = anchors >> 22 & 1;
    *out++ = count_of(anchors & SPAN(23, 24));
    *out++ = own->at[24] / 2.0f;
    *out++ = sqrtf(back);
    *out++ = back * other->board / 2;
    *out++ = own->rearmost / 24.0f;
    /* Checkers in play, and out of it */
    *out++ = zone;
    *out++ = zone * trapped * !(other->made & SPAN(19, 24));
    *out++ = count_of((blots | own->stacked) & exposed & SPAN(4, 11)) / 4.0f;
    int towers = own->at[6] * own->at[6] + own->at[8] * own->at[8] + own->at[13] * own->at[13];
    *out++ = towers / 50.0f;
    *out++ = own->at[1] / 2.0f;
    *out++ = own->at[2] / 2.0f;
    *out++ = own->at[3] / 2.0f;
    /* Coming home and bearing off */
    *out++ = (back == 0) * to_clear / 4;
    *out++ = (own->rearmost <= 8) * (own->at[own->rearmost] & 1);
    *out++ = off;
    *out++ = off * off;
}

/* The spread of a race grows with the root of its length, so `scale` shrinks every lead by that. */
static void describe_race(const side *own, float scale, float *out) {
    int crossings = 0;
    for (int point = HOME + 1; point <= own->rearmost; point++)
        crossings += own->at[point] * ((point - 1) / HOME);
    float *start = out;
    *out++ = 1;
    *out++ = own->pips / 4.0f;
    *out++ = own->checkers;
    *out++ = (own->checkers + 1) / 2;
    *out++ = (own->checkers + 1) / 2 * scale * 4;
    *out++ = crossings;
    *out++ = crossings > 0;
    *out++ = (crossings + 2) / 2;
    *out++ = pips_to(own, HOME) / 4.0f;
    *out++ = pips_to(own, 18) / 4.0f;
    *out++ = checkers_on(own, 19, BG_BAR);
    for (int point = 1; point <= HOME; point++) {
        *out++ = own->at[point];
        *out++ = !own->at[point] && point < own->rearmost;
        *out++ = own->at[point] * own->at[point] / 8.0f;
    }
    while (start < out) *start++ *= scale;
}

void bg_describe(const bg_board *board, bg_features *features) {
    side mover, opponent;
    survey(board->mover, board->opponent, &mover);
    survey(board->opponent, board->mover, &opponent);
    int contact = mover.rearmost + opponent.rearmost > BG_BAR;
    int *possible = features->possible;
    possible[BG_WINS] = 1;
    possible[BG_GAMMONS] = opponent.checkers == BG_CHECKERS;
    possible[BG_BACKGAMMONS] = possible[BG_GAMMONS] && (contact || opponent.rearmost > 18);
    possible[BG_IS_GAMMONED] = mover.checkers == BG_CHECKERS;
    possible[BG_IS_BACKGAMMONED] = possible[BG_IS_GAMMONED] && (contact || mover.rearmost > 18);

    features->stage = contact ? BG_CONTACT : BG_RACE;
    float *first = features->values, *second = first + BG_SIDE_FEATURES;
    memset(first, 0, sizeof features->values);
    if (contact) {
        describe_contact(&mover, &opponent, first);
        describe_contact(&opponent, &mover, second);
    } else {
        float scale = 1 / sqrtf(least(mover.pips, opponent.pips) + 4.0f);
        describe_race(&mover, scale, first);
        describe_race(&opponent, scale, second);
    }
}

double bg_answer(const bg_weights *weights, const bg_features *features, int question) {
    if (!features->possible[question]) return 0;
    const float *row = weights->of[features->stage][question];
    /* Separate sums let the compiler use vectors without reordering the additions. */
    float sums[LANES] = {0};
    for (int index = 0; index < BG_FEATURES; index += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += row[index + lane] * features->values[index + lane];
    double logit = 0;
    for (int lane = 0; lane < LANES; lane++) logit += sums[lane];
    /* Rounding to a certainty would make all the plays of a lopsided race look alike. */
    if (fabs(logit) > 15) logit = copysign(15 + log(fabs(logit) - 14), logit);
    return 1 / (1 + exp(-logit));
}

void bg_predict(const bg_weights *weights, const bg_board *board, double chances[BG_ENDINGS]) {
    bg_features features;
    bg_describe(board, &features);
    double wins = bg_answer(weights, &features, BG_WINS);
    double gammons = wins * bg_answer(weights, &features, BG_GAMMONS);
    double gammoned = (1 - wins) * bg_answer(weights, &features, BG_IS_GAMMONED);
    chances[BG_WIN_BACKGAMMON] = gammons * bg_answer(weights, &features, BG_BACKGAMMONS);
    chances[BG_WIN_GAMMON] = gammons - chances[BG_WIN_BACKGAMMON];
    chances[BG_WIN_SINGLE] = wins - gammons;
    chances[BG_LOSE_BACKGAMMON] = gammoned * bg_answer(weights, &features, BG_IS_BACKGAMMONED);
    chances[BG_LOSE_GAMMON] = gammoned - chances[BG_LOSE_BACKGAMMON];
    chances[BG_LOSE_SINGLE] = 1 - wins - gammoned;
}
