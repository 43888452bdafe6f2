/* What the nets are shown: every checker, and the things that a player would count.
 * Whoever changes any of it must train the nets again. bgeval_net.c builds it into each path, where
 * the loops over rolls, which have no branch, become vector code. */

/* A set of points in one side's numbering: bit p stands for point p, 1 to 25. */
typedef uint32_t points;

#define POINT(p) ((points)1 << (p))
#define UP_TO(p) (POINT((p) + 1) - 2)
#define ONE (1 << BG_VALUE_BITS)

#ifdef _MSC_VER
#include <intrin.h>
static inline int highest(points set) { unsigned long p; _BitScanReverse(&p, set | 1); return p; }
#else
static inline int highest(points set) { return 31 - __builtin_clz(set | 1); }
#endif

/* The same as `highest` for a set with gaps, in a form that every kind of vector has. */
INLINE int highest_in_lane(points set) {
    const float number = (float)(int32_t)(set | 1);
    int32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (bits >> 23) - 127;
}

INLINE int size_of(points set) {
    set -= set >> 1 & 0x55555555;
    set = (set & 0x33333333) + (set >> 2 & 0x33333333);
    return (int)(((set + (set >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

INLINE int several(points set) { return (set & (set - 1)) != 0; }

/* The set if the condition holds, and otherwise none of it. */
INLINE points only_if(int condition, points set) { return set & -(points)condition; }

/* The same points as the other side numbers them. Its bar becomes bit 0. */
INLINE points mirrored(points set) {
    set = (set & 0x55555555) << 1 | (set >> 1 & 0x55555555);
    set = (set & 0x33333333) << 2 | (set >> 2 & 0x33333333);
    set = (set & 0x0f0f0f0f) << 4 | (set >> 4 & 0x0f0f0f0f);
    return (set << 24 | (set & 0xff00) << 8 | (set >> 8 & 0xff00) | set >> 24) >> 6;
}

typedef struct {
    points held, made, three, four; /* with at least one checker, two, three and four */
    int barred, rearmost, checkers, pips;
    int below[BG_BAR + 2]; /* the checkers below each point, plus 16 times their pips */
} side;

INLINE points with_at_least(const uint8_t counts[BG_BAR], int least) {
    const uint64_t each = UINT64_C(0x0101010101010101);
    points set = 0;
    for (int first = 0; first < 24; first += 8) {
        const uint8_t *c = counts + first;
        const uint64_t eight = (uint64_t)c[0] | (uint64_t)c[1] << 8 | (uint64_t)c[2] << 16 |
                               (uint64_t)c[3] << 24 | (uint64_t)c[4] << 32 | (uint64_t)c[5] << 40 |
                               (uint64_t)c[6] << 48 | (uint64_t)c[7] << 56;
        const uint64_t flags = (eight + each * (128 - least)) >> 7 & each;
        set |= (points)(flags * UINT64_C(0x0102040810204080) >> 56) << (first + 1);
    }
    return set;
}

INLINE void survey(const uint8_t counts[BG_BAR], side *us) {
    int sum = us->below[0] = us->below[1] = 0;
    UNROLLED
    for (int point = 1; point <= BG_BAR; point++)
        us->below[point + 1] = sum += counts[point - 1] * (1 + 16 * point);
    us->checkers = sum % 16;
    us->pips = sum / 16;
    us->barred = counts[BG_BAR - 1];
    us->held = with_at_least(counts, 1) | only_if(us->barred > 0, POINT(BG_BAR));
    us->made = with_at_least(counts, 2);
    us->three = with_at_least(counts, 3);
    us->four = with_at_least(counts, 4);
    us->rearmost = highest(us->held);
}

INLINE int checkers_below(const side *us, int point) { return us->below[point] & 15; }

/* The pips that bring our checkers from above `goal`, up to `last`, down to `goal`. */
INLINE int pips_down_to(const side *us, int goal, int last) {
    const int between = us->below[last + 1] - us->below[goal + 1];
    return (between >> 4) - goal * (between & 15);
}

/* Save for a play that ends contact, all plays of a roll lead to the same stage. So one net
 * compares them, and most of its error cancels. */
INLINE int stage_of(const side *on_roll, const side *moved) {
    if (on_roll->rearmost + moved->rearmost <= BG_BAR) return BG_RACE;
    if (on_roll->checkers < BG_CHECKERS) return BG_COMING_HOME;
    if (several(on_roll->made & ~UP_TO(18)) || moved->pips < 90) return BG_WAITING;
    return on_roll->made > UP_TO(9) ? BG_MIDDLE_GAME : BG_COMING_HOME;
}

int bg_stage(const bg_board *board) {
    side on_roll, moved;
    survey(board->mover, &on_roll);
    survey(board->opponent, &moved);
    return stage_of(&on_roll, &moved);
}

void bg_count_escapes(bg_escapes *escapes) {
    for (points closed = 0; closed < sizeof escapes->past; closed++) {
        /* The checker stands on bit 12 and moves down. */
        int rolls = 0;
        for (int first = 1; first <= 6; first++) {
            for (int second = 1; second <= 6; second++) {
                const int stuck = closed >> (12 - first) & closed >> (12 - second) & 1;
                const points beyond = (POINT(13 - first - second) - 1) & ~UP_TO(2) & ~POINT(0);
                rolls += !stuck && !(closed & (beyond | POINT(12 - first - second)));
            }
        }
        escapes->past[closed] = (uint8_t)rolls;
    }
}

INLINE int escapes_from(const bg_escapes *escapes, points closed, int point) {
    return escapes->past[(uint64_t)closed << 12 >> point & 0xfff];
}

/* The 15 rolls of two numbers and the 6 doubles, padded with dice of 0 to fill vectors. */
static const points HIGH[16] = {2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6};
static const points LOW[16] = {1, 1, 2, 1, 2, 3, 1, 2, 3, 4, 1, 2, 3, 4, 5};
static const points DOUBLE[8] = {1, 2, 3, 4, 5, 6};

/* Of the 36 rolls, those that hit and that hit twice, and the sum of the highest points hit. */
typedef struct {
    int rolls, twice, pips;
} shots;

INLINE int tally(points hit, int twice) {
    return (hit != 0) | twice << 8 | highest_in_lane(hit) << 16;
}

INLINE shots count_shots(const side *us, points open, points blots) {
    const points field = us->held & UP_TO(24), starts = us->barred ? POINT(BG_BAR) : field;
    const int barred = us->barred;
    int sum = 0;
    ROLLED
    for (int roll = 0; roll < 16; roll++) {
        const points high = starts >> HIGH[roll] & open, low = starts >> LOW[roll] & open;
        const points by_high = high | only_if((barred < 2) & (low != 0), low | field) >> HIGH[roll];
        const points by_low = low | only_if((barred < 2) & (high != 0), high | field) >> LOW[roll];
        const points hit = (by_high | by_low) & blots;
        const int twice = (((high | low) & blots) != 0) & ((by_high & blots) != 0) &
                          ((by_low & blots) != 0) & several(hit);
        sum += 2 * tally(hit, twice);
    }
    ROLLED
    for (int roll = 0; roll < 8; roll++) {
        points reached = starts >> DOUBLE[roll] & open;
        const points joining = only_if(reached != 0, field);
        reached |= (reached | joining) >> DOUBLE[roll] & only_if(barred < 2, open);
        reached |= (reached | joining) >> DOUBLE[roll] & only_if(barred < 3, open);
        reached |= (reached | joining) >> DOUBLE[roll] & only_if(barred < 4, open);
        sum += tally(reached & blots, several(reached & blots));
    }
    return (shots){sum & 255, sum >> 8 & 255, sum >> 16};
}

/* Of the 15 rolls of two numbers, roughly those that must open a new blot, that make a point of
 * a prime, and that make a point on a blot. */
typedef struct {
    int awkward, building, pointing;
} prospects;

INLINE prospects count_prospects(const side *us, points open, points blots, points passed) {
    if (us->barred) return (prospects){0, 0, 0};
    const points held = us->held, pairs = us->made & ~us->three, four = us->four;
    const points safe = held | (passed & open), spare = held & (~pairs | passed);
    const points builders = held & ~(pairs & UP_TO(7)), wanted = open & ~us->made & ~passed;
    const points home = only_if(us->rearmost <= 6, UP_TO(6)), last = POINT(us->rearmost) & home;
    int sum = 0;
    ROLLED
    for (int roll = 0; roll < 16; roll++) {
        const points high = HIGH[roll], low = LOW[roll];
        const points high_off = (POINT(high) & home) | (last & UP_TO(high));
        const points low_off = (POINT(low) & home) | (last & UP_TO(low));
        const points high_safe = safe << high | high_off, low_safe = safe << low | low_off;
        const points high_legal = held & (open << high | high_off);
        const points low_legal = held & (open << low | low_off);
        const points by_high = spare & high_safe, by_low = spare & low_safe;
        const int apart = (by_high != 0) & (by_low != 0) &
                          (several(by_high | by_low) | ((by_high & four) != 0));
        const points running = (open << high | open << low) & (high_safe << low | low_safe << high);
        const points together = (pairs & high_safe & low_safe) | (spare & running) |
                                (spare >> high & spare >> low & open);
        const int blocked = ((high_legal == 0) & ((by_low != 0) | (low_legal == 0))) |
                            ((low_legal == 0) & (by_high != 0));
        const points both = builders >> high & builders >> low;
        const points either = builders >> high | builders >> low | builders >> (high + low);
        const int counts = ((apart | (together != 0) | blocked) ^ 1) |
                           (((both | (either & held)) & wanted & UP_TO(8)) != 0) << 8 |
                           ((both & blots) != 0) << 16;
        sum += (int)only_if(high != 0, counts);
    }
    return (prospects){sum & 255, sum >> 8 & 255, sum >> 16};
}

INLINE int longest_run(points set) {
    int length = 0;
    for (int tries = 0; tries < 6; tries++, set &= set >> 1) length += set != 0;
    return length;
}

/* The most of these points that lie within six in a row, up to the 13-point. */
INLINE int best_six(points set) {
    int most = 0;
    ROLLED
    for (int first = 1; first <= 8; first++) {
        points six = set >> first & 63;
        six -= six >> 1 & 21;
        const int size = (int)((six & 3) + (six >> 2 & 3) + (six >> 4));
        most = size > most ? size : most;
    }
    return most;
}

INLINE void describe_race(const side *us, int16_t *out) {
    int crossings = 0;
    for (int edge = 6; edge < 24; edge += 6)
        crossings += us->checkers - checkers_below(us, edge + 1);
    *out++ = pips_down_to(us, 6, BG_BAR) * (ONE / 32);
    *out++ = crossings * (ONE / 8);
    *out++ = size_of(us->held & UP_TO(6)) * (ONE / 4);
    *out++ = us->checkers % 2 * (ONE / 2);
}

INLINE void describe_contact(const bg_escapes *escapes, const side *us, const side *them,
                             int16_t *out) {
    const int their_last = BG_BAR - them->rearmost;
    const points closed = mirrored(them->made), open = UP_TO(24) & ~closed;
    const points blots = mirrored(them->held) & open, passed = UP_TO(their_last);
    const points anchors = us->made & ~UP_TO(17), lone = us->held & ~us->made & UP_TO(24);
    const shots found = count_shots(us, open, blots);
    const prospects next = count_prospects(us, open, blots, passed);
    const int shut = size_of(them->made & UP_TO(6)), our_shut = size_of(us->made & UP_TO(6));
    int fewest_escapes = 36, free_dice = 0;
    for (int point = 16; point <= BG_BAR; point++) {
        const int rolls = escapes_from(escapes, closed, point);
        if (rolls < fewest_escapes) fewest_escapes = rolls;
    }
    for (int die = 1; die <= 6; die++) free_dice += ((us->held & ~UP_TO(12)) >> die & open) != 0;

    *out++ = found.rolls * (ONE / 16);
    *out++ = found.twice * (ONE / 8);
    *out++ = found.pips * (ONE / 256);
    *out++ = found.rolls * our_shut * our_shut * ONE / 512;
    *out++ = escapes_from(escapes, closed, us->rearmost) * (ONE / 32);
    *out++ = fewest_escapes * (ONE / 32);
    *out++ = shut * shut * (ONE / 16);
    *out++ = us->barred * shut * shut * (ONE / 32);
    *out++ = longest_run(us->made) * (ONE / 4);
    *out++ = pips_down_to(us, their_last, BG_BAR) * (ONE / 64);
    *out++ = pips_down_to(us, 6, 18) * (ONE / 32); /* what can be played before the board breaks */
    *out++ = highest(us->made) * (ONE / 16);
    *out++ = free_dice * (ONE / 4);

    /* Timing: the pips that can be played while the two rearmost anchors are kept. */
    const int anchor = highest(anchors), second = highest(anchors & ~POINT(anchor));
    const int kept = (anchor ? 2 * (anchor - 6) : 0) + (second ? 2 * (second - 6) : 0);
    const int lead = (them->pips - us->pips) * 8 * ONE / (them->pips + us->pips + 40);
    *out++ = (pips_down_to(us, 6, BG_BAR) - kept) * (ONE / 64);
    *out++ = pips_down_to(us, 6, BG_BAR) * (ONE / 64);
    *out++ = lead < 0 ? 0 : lead < 2 * ONE ? lead : 2 * ONE;
    *out++ = (us->checkers - checkers_below(us, 19)) * (ONE / 4);
    *out++ = highest(mirrored(anchors)) * (ONE / 4);
    *out++ = checkers_below(us, 3) * (ONE / 4);
    *out++ = best_six(us->made & ~passed) * (ONE / 4);
    *out++ = escapes_from(escapes, closed | blots, us->rearmost) * (ONE / 32);
    *out++ = size_of(us->made & ~passed) * (ONE / 4);
    *out++ = size_of(lone & ~passed) * (ONE / 2);
    *out++ = checkers_below(us, their_last) * (ONE / 8);
    *out++ = size_of(lone & UP_TO(6)) * (ONE / 2);
    *out++ = next.awkward * (ONE / 4);
    *out++ = next.building * (ONE / 8);
    *out++ = next.pointing * (ONE / 4);
    *out++ = us->checkers < BG_CHECKERS ? us->checkers % 2 * (ONE / 2) : 0;
}

INLINE void list_places(const bg_board *board, bg_inputs *inputs) {
    static const uint8_t HEIGHTS[16] = {0, 1, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4};
    uint64_t stack[2];
    memcpy(stack, HEIGHTS, sizeof stack);
    uint8_t *out = inputs->places;
    /* Writing a whole stack, and keeping as much of it as is there, needs no branch. */
    for (int turn = 0; turn < 2; turn++) {
        const uint8_t *counts = turn ? board->opponent : board->mover;
        for (int index = 0; index < BG_BAR; index++) {
            memcpy(out, stack, sizeof stack);
            out += counts[index];
            for (int half = 0; half < 2; half++)
                stack[half] += BG_HEIGHTS * UINT64_C(0x0101010101010101);
        }
    }
    inputs->checkers = (int)(out - inputs->places);
}

INLINE void describe(const bg_escapes *escapes, const bg_board *board, bg_inputs *inputs) {
    side sides[2];
    survey(board->mover, &sides[0]);
    survey(board->opponent, &sides[1]);
    inputs->stage = stage_of(&sides[0], &sides[1]);
    list_places(board, inputs);
    memset(inputs->features, 0, sizeof inputs->features);
    for (int turn = 0; turn < 2; turn++) {
        const side *us = &sides[turn];
        const int contact = inputs->stage != BG_RACE, none_off = us->checkers == BG_CHECKERS;
        int16_t *out = inputs->features + turn * BG_FEATURES / 2;
        *out++ = us->pips * (ONE / 64);
        *out++ = (BG_CHECKERS - us->checkers) * (ONE / 8);
        *out++ = us->rearmost * (ONE / 16);
        if (contact) describe_contact(escapes, us, &sides[!turn], out);
        else describe_race(us, out);
        inputs->possible[turn ? BG_WIN_SINGLE : BG_LOSE_SINGLE] = 1;
        inputs->possible[turn ? BG_WIN_GAMMON : BG_LOSE_GAMMON] = none_off;
        inputs->possible[turn ? BG_WIN_BACKGAMMON : BG_LOSE_BACKGAMMON] =
            none_off && (contact || us->held > UP_TO(18));
    }
}
