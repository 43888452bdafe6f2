/* Backgammon's move generator. movegen.h documents it, and movegen.py calls it. */
#include "movegen.h"

#include <string.h>

/* A set of points: bit p stands for point p, 1 to 25. */
typedef uint32_t points;

#define POINT(p) ((points)1 << (p))
#define UP_TO(p) (POINT((p) + 1) - 2)
#define STEP(start, die) ((bg_play)((start) | (die) << 5))

#ifdef _MSC_VER
#include <intrin.h>
static inline int highest(points set) { unsigned long p; _BitScanReverse(&p, set); return p; }
static inline int lowest(points set) { unsigned long p; _BitScanForward(&p, set); return p; }
#else
static inline int highest(points set) { return 31 - __builtin_clz(set); }
static inline int lowest(points set) { return __builtin_ctz(set); }
#endif

#define EACH_BYTE UINT64_C(0x0101010101010101)

static inline uint64_t eight_counts(const uint8_t *c) {
    return (uint64_t)c[0] | (uint64_t)c[1] << 8 | (uint64_t)c[2] << 16 | (uint64_t)c[3] << 24 |
           (uint64_t)c[4] << 32 | (uint64_t)c[5] << 40 | (uint64_t)c[6] << 48 |
           (uint64_t)c[7] << 56;
}

/* 1 in each byte whose count is at least `least`. */
static inline uint64_t flags(const uint8_t *counts, int least) {
    return (eight_counts(counts) + EACH_BYTE * (128 - least)) >> 7 & EACH_BYTE;
}

/* Where the mover has at least `least` checkers. The product's top byte gathers eight flags. */
static inline points mover_has(const bg_board *board, int least) {
    points set = (points)(board->mover[BG_BAR - 1] >= least) << BG_BAR;
    for (int i = 0; i < 24; i += 8)
        set |= (points)(flags(board->mover + i, least) * 0x0102040810204080 >> 56) << (i + 1);
    return set;
}

/* The same for the opponent, gathered backwards into the mover's numbering. */
static inline points opponent_has(const bg_board *board, int least) {
    points set = 0;
    for (int i = 0; i < 24; i += 8)
        set |= (points)(flags(board->opponent + i, least) * 0x8040201008040201 >> 56) << (17 - i);
    return set;
}

static inline points open_points(const bg_board *board) {
    return UP_TO(24) & ~opponent_has(board, 2);
}

/* Where a step of `die` may start, whatever the other dice are. */
static inline points starts(points held, points open, int die) {
    points set = held & open << die;
    if (held > UP_TO(6)) return held & POINT(BG_BAR) ? set & POINT(BG_BAR) : set;
    if (held >= POINT(die)) return set | (held & POINT(die));
    return held ? POINT(highest(held)) : 0;
}

/* The points held after a step. `lone` holds `start` if the step empties it. */
static inline points after(points held, points lone, int start, int die) {
    return (held & ~(lone & POINT(start))) | (POINT(start) >> die & ~POINT(0));
}

/* Writes `play` once for each start in `set`, with that step as its step number `index`. */
static inline bg_play *finish(bg_play *out, bg_play play, int index, points set, int die) {
    for (; set; set &= set - 1) *out++ = play | STEP(lowest(set), die) << 8 * index;
    return out;
}

/* A result fixes how many steps of a double leave each point, and they can always be played from
 * the back forwards. So plays whose starts never rise reach every result exactly once. */
static bg_play *plays_of_double(const bg_board *board, int die, bg_play *out) {
    const bg_play *first = out;
    const points open = open_points(board);
    const points held = mover_has(board, 1), two = mover_has(board, 2), three = mover_has(board, 3);
    const points set1 = starts(held, open, die);

    /* The order of the steps never changes how many can be played, so one length gives all. */
    for (int length = 4; length > 1 && set1; length--) {
        for (points rest1 = set1; rest1; rest1 &= rest1 - 1) {
            const int p1 = lowest(rest1);
            const points from1 = POINT(p1), to1 = from1 >> die;
            const points held1 = after(held, ~two, p1, die);
            const points two1 = (two & (three | ~from1)) | (held & to1);
            const points three1 = (three & ~from1) | (two & to1) |
                                  (board->mover[p1 - 1] > 3 ? from1 : 0);
            const points set2 = starts(held1, open, die) & UP_TO(p1);
            if (length == 2) {
                out = finish(out, STEP(p1, die), 1, set2, die);
                continue;
            }
            for (points rest2 = set2; rest2; rest2 &= rest2 - 1) {
                const int p2 = lowest(rest2);
                const points from2 = POINT(p2);
                const points held2 = after(held1, ~two1, p2, die);
                const points two2 = (two1 & (three1 | ~from2)) | (held1 & from2 >> die);
                const points set3 = starts(held2, open, die) & UP_TO(p2);
                const bg_play play = STEP(p1, die) | STEP(p2, die) << 8;
                if (length == 3) {
                    out = finish(out, play, 2, set3, die);
                    continue;
                }
                for (points rest3 = set3; rest3; rest3 &= rest3 - 1) {
                    const int p3 = lowest(rest3);
                    const points set4 = starts(after(held2, ~two2, p3, die), open, die) & UP_TO(p3);
                    out = finish(out, play | STEP(p3, die) << 16, 3, set4, die);
                }
            }
        }
        if (out != first) return out;
    }
    return finish(out, 0, 0, set1, die);
}

/* Takes the plays that begin with the larger die, then those of the other order that are new. */
static bg_play *plays_of_two_dice(const bg_board *board, int large, int small, bg_play *out) {
    const bg_play *first = out;
    const points open = open_points(board), blots = open & opponent_has(board, 1);
    const points held = mover_has(board, 1), lone = ~mover_has(board, 2);
    const points by_large = starts(held, open, large), by_small = starts(held, open, small);
    const points hitless = ~(blots << large | blots << small);
    /* One checker has run both dice from these, and the other way round would end the same. */
    points run = 0;

    for (points rest = by_large; rest;) {
        const int start = highest(rest);
        rest ^= POINT(start);
        const points next = starts(after(held, lone, start, large), open, small);
        run |= POINT(start) & next << large & hitless;
        out = finish(out, STEP(start, large), 1, next & ~(run & POINT(start) << small), small);
    }
    for (points rest = by_small; rest; rest &= rest - 1) {
        const int start = lowest(rest);
        points next = starts(after(held, lone, start, small), open, large);
        next &= ~by_large & ~((run & POINT(start)) >> small);
        /* Two checkers that either die bears off have already gone off the other way round. */
        if (start <= small) next &= ~UP_TO(small);
        out = finish(out, STEP(start, small), 1, next, large);
    }
    if (out != first) return out;
    return by_large ? finish(out, 0, 0, by_large, large) : finish(out, 0, 0, by_small, small);
}

int bg_legal_plays(const bg_board *board, int die1, int die2, bg_play plays[BG_MAX_PLAYS]) {
    if (die1 == die2) return (int)(plays_of_double(board, die1, plays) - plays);
    const int large = die1 > die2 ? die1 : die2, small = die1 + die2 - large;
    return (int)(plays_of_two_dice(board, large, small, plays) - plays);
}

/* The starts of `die` that leave a step for `other`, or that win with the same result. */
static points full_starts(const bg_board *board, int die, int other) {
    const points open = open_points(board), blots = open & opponent_has(board, 1);
    const points held = mover_has(board, 1), lone = ~mover_has(board, 2);
    points set = 0;
    for (points rest = starts(held, open, die); rest; rest &= rest - 1) {
        const int start = lowest(rest);
        const points left = after(held, lone, start, die);
        if (left ? starts(left, open, other) : !(POINT(start) >> other & blots))
            set |= POINT(start);
    }
    return set;
}

int bg_legal_steps(const bg_board *board, int die1, int die2, bg_play steps[BG_MAX_STEPS]) {
    const int large = die1 > die2 ? die1 : die2, small = die1 + die2 - large;
    points by_large = 0, by_small = 0;
    if (large != small) {
        by_large = full_starts(board, large, small);
        by_small = full_starts(board, small, large);
    }
    if (!(by_large | by_small)) {
        const points held = mover_has(board, 1), open = open_points(board);
        by_large = starts(held, open, large);
        if (!by_large) by_small = starts(held, open, small);
    }
    return (int)(finish(finish(steps, 0, 0, by_large, large), 0, 0, by_small, small) - steps);
}

void bg_apply(const bg_board *board, bg_play play, bg_board *result) {
    int barred = board->opponent[BG_BAR - 1];
    *result = *board;
    for (; play; play >>= 8) {
        const int end = bg_end(play);
        result->mover[bg_start(play) - 1]--;
        if (!end) continue;
        result->mover[end - 1]++;
        barred += result->opponent[24 - end];
        result->opponent[24 - end] = 0;
    }
    result->opponent[BG_BAR - 1] = (uint8_t)barred;
}

size_t bg_legal_plays_many(const bg_board *boards, const uint8_t *dice1, const uint8_t *dice2,
                           size_t row, size_t rows, uint64_t *offsets, bg_play *plays,
                           size_t room) {
    for (size_t used = 0; row < rows && used + BG_MAX_PLAYS <= room; row++) {
        const int count = bg_legal_plays(boards + row, dice1[row], dice2[row], plays + used);
        offsets[row + 1] = offsets[row] + count;
        used += count;
    }
    return row;
}

void bg_apply_each(const bg_board *board, const bg_play *plays, size_t count, bg_board *results) {
    for (size_t i = 0; i < count; i++) bg_apply(board, plays[i], results + i);
}

void bg_apply_many(const bg_board *boards, size_t rows, const uint64_t *offsets,
                   const bg_play *plays, bg_board *results) {
    for (size_t row = 0; row < rows; row++) {
        const uint64_t first = offsets[row];
        bg_apply_each(boards + row, plays + first, offsets[row + 1] - first, results + first);
    }
}

bg_fault bg_check(const bg_board *board) {
    int mover = 0, opponent = 0;
    for (int i = 0; i < BG_BAR; i++) {
        mover += board->mover[i];
        opponent += board->opponent[i];
    }
    if (mover > BG_CHECKERS || opponent > BG_CHECKERS) return BG_TOO_MANY;
    return mover_has(board, 1) & opponent_has(board, 1) ? BG_SHARED_POINT : BG_OK;
}

static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* An ID is ten bytes of bits: the opponent and then the mover, each place as a one for each
 * checker and a zero. The eleventh byte of `key` is base64's padding. */
void bg_write_id(const bg_board *board, char id[BG_ID_LENGTH]) {
    uint64_t sides[2] = {0, 0};
    int lengths[2] = {0, 0};
    for (int side = 0; side < 2; side++) {
        const uint8_t *counts = side ? board->mover : board->opponent;
        for (int i = 0; i < BG_BAR; i++) {
            sides[side] |= ((UINT64_C(1) << counts[i]) - 1) << lengths[side];
            lengths[side] += counts[i] + 1;
        }
    }
    const uint64_t low = sides[0] | sides[1] << lengths[0], high = sides[1] >> (64 - lengths[0]);
    uint8_t key[11];
    for (int i = 0; i < 11; i++) key[i] = (uint8_t)((i < 8 ? low : high) >> i % 8 * 8);
    for (int i = 0; i < BG_ID_LENGTH; i++) {
        const int byte = i * 6 / 8;
        id[i] = BASE64[(key[byte] << 8 | key[byte + 1]) >> (10 - i * 6 % 8) & 63];
    }
}

bg_fault bg_read_id(const char id[BG_ID_LENGTH], bg_board *board) {
    uint8_t key[11] = {0};
    for (int i = 0; i < BG_ID_LENGTH; i++) {
        const char *digit = memchr(BASE64, id[i], 64);
        if (!digit) return BG_NOT_BASE64;
        const int byte = i * 6 / 8, bits = (int)(digit - BASE64) << (10 - i * 6 % 8);
        key[byte] |= bits >> 8;
        key[byte + 1] |= bits & 255;
    }
    uint64_t low = eight_counts(key), high = key[8] | key[9] << 8;
    for (int side = 0; side < 2; side++) {
        uint8_t *counts = side ? board->mover : board->opponent;
        for (int i = 0; i < BG_BAR; i++) {
            const int count = lowest(~(points)low | POINT(BG_CHECKERS + 1));
            counts[i] = (uint8_t)count;
            low = low >> (count + 1) | high << (63 - count);
            high >>= count + 1;
        }
    }
    const bg_fault fault = bg_check(board);
    return fault ? fault : low || key[10] ? BG_STRAY_BITS : BG_OK;
}
