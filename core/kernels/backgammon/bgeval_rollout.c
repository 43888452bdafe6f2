/* Plays games out with the cube. Before each roll all 21 are judged. That gives the play, the cube
 * decision and the roll's luck, which is nil on average and so can be taken off the result. */
#include <string.h>

#include "bgeval.h"

/* Only a position in which neither side can move lasts so long. */
#define MOST_TURNS 2000
#define AS_GOOD 1e-9

/* SplitMix64. */
static int roll_die(uint64_t *random) {
    uint64_t bits = *random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int)(((bits ^ bits >> 31) >> 32) * 6 >> 32);
}

/* An index into the replies of bg_judge_rolls. */
static int roll_dice(uint64_t *random) {
    const int one = roll_die(random), other = roll_die(random);
    const int high = one > other ? one : other;
    return high * (high + 1) / 2 + one + other - high;
}

static void take(bg_stakes *stakes, int taker) {
    memmove(stakes->worth[0], stakes->worth[1], sizeof stakes->worth - sizeof stakes->worth[0]);
    for (int side = 0; side < 2; side++) stakes->doublings[side] -= stakes->doublings[side] > 0;
    stakes->owner = taker;
    stakes->turned++;
}

static void add(bg_trial *trial, const bg_outlook *outlook, double times) {
    trial->equity += times * outlook->equities[0][0];
    for (int ending = 0; ending < BG_ENDINGS; ending++)
        trial->chances[ending] += times * outlook->chances[ending];
}

static int is_won(const bg_board *board) {
    static const uint8_t none[BG_BAR];
    return !memcmp(board->opponent, none, BG_BAR);
}

static bg_trial play_out(const bg_engine *engine, bg_board board, bg_stakes stakes, int opening,
                         uint64_t random) {
    /* A bear-off is quick to search deeper, which brings the solved positions into sight. */
    const int plies = bg_is_tabled(&board);
    bg_trial trial = {0};
    bg_outlook latest;
    bg_judge(engine, &board, 0, &stakes, &latest);
    if (opening == BG_DOUBLE_TAKE) take(&stakes, 1);
    for (int turn = 0; turn < MOST_TURNS && !is_won(&board); turn++) {
        const int side = turn % 2;
        bg_reply replies[BG_ROLLS];
        bg_outlook mean;
        bg_judge_rolls(engine, &board, side, plies, &stakes, replies, &mean);
        if ((turn || opening == BG_FREE_CHOICE) && bg_may_double(&stakes, side, 0, 0)) {
            const double sign = side ? -1 : 1, kept = sign * mean.equities[0][0];
            const double taken = sign * mean.equities[1][!side];
            const double cashed = sign * stakes.worth[0][side ? BG_LOSE_SINGLE : BG_WIN_SINGLE];
            if (taken >= cashed && cashed > kept - AS_GOOD) {
                latest = mean;
                latest.equities[0][0] = sign * cashed;
                break;
            }
            if (taken < cashed && taken > kept - AS_GOOD) {
                take(&stakes, !side);
                bg_judge_rolls(engine, &board, side, plies, &stakes, replies, &mean);
            }
        }
        const bg_reply *reply = &replies[roll_dice(&random)];
        add(&trial, &mean, 1);
        add(&trial, &reply->outlook, -1);
        board = reply->result;
        latest = reply->outlook;
    }
    add(&trial, &latest, 1);
    return trial;
}

void bg_roll_out(const bg_engine *engine, const bg_board *board, const bg_stakes *stakes,
                 int opening, uint64_t seed, int count, bg_trial *trials) {
    /* An odd multiplier keeps one game's stream far from the next one's. */
    for (int index = 0; index < count; index++)
        trials[index] = play_out(engine, *board, *stakes, opening,
                                 (seed + index) * UINT64_C(0xd1342543de82ef95));
}
