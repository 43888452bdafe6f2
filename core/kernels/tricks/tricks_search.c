/* Plays out a hand of tricks: by rule of thumb, and its ending by search. */
#include "tricks_search.h"

#include <limits.h>
#include <stdbool.h>

#define SUITS 4
#define BIT(card) ((uint64_t)1 << (card))
#define SUIT_OF(card) ((card) >> 4)
#define RANK_OF(card) ((card) & 15)
#define SUIT_CARDS(suit) ((uint64_t)0xffff << 16 * (suit))

static inline int count(uint64_t set) {
    set -= set >> 1 & 0x5555555555555555;
    set = (set & 0x3333333333333333) + (set >> 2 & 0x3333333333333333);
    return (int)(((set + (set >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

static inline int lowest(uint64_t set) { return count(~set & (set - 1)); }

/* The bits below the highest one of a 16-bit number. */
static inline unsigned below_top(unsigned bits) {
    bits |= bits >> 1;
    bits |= bits >> 2;
    bits |= bits >> 4;
    return (bits | bits >> 8) >> 1;
}

static inline bool beats(int card, int led, int trumps) {
    return SUIT_OF(card) == SUIT_OF(led) ? card > led : SUIT_OF(card) == trumps;
}

/* The solver.
 *
 * With the deck empty only the order of the remaining cards matters. So an ending has 16 bits for
 * each suit: one for each card from the lowest up, set if the leader holds it, and then a 1 to mark
 * the end. Neighbours in one hand are equals, and only the lowest of each such run is tried. */

static inline unsigned suit_of(uint64_t ending, int suit) { return ending >> 16 * suit & 0xffff; }

static inline uint64_t without(uint64_t ending, int card) {
    uint64_t moving = SUIT_CARDS(SUIT_OF(card)) & ~(BIT(card) - 1);
    return (ending & ~moving) | ((ending & moving) >> 1 & moving);
}

static inline uint64_t cards_of(uint64_t ending) {
    uint64_t cards = 0;
    for (int suit = 0; suit < SUITS; suit++)
        cards |= (uint64_t)below_top(suit_of(ending, suit)) << 16 * suit;
    return cards;
}

static uint64_t ending_of(uint64_t leader, uint64_t other) {
    uint64_t ending = 0;
    for (int suit = 0; suit < SUITS; suit++) {
        int place = 16 * suit;
        for (uint64_t left = (leader | other) & SUIT_CARDS(suit); left; left &= left - 1)
            ending |= (leader >> lowest(left) & 1) << place++;
        ending |= BIT(place);
    }
    return ending;
}

/* Plain suits are interchangeable, so sorting them lets endings share a memo. */
static uint64_t canonical(uint64_t ending, int trumps) {
    unsigned sorted[SUITS];
    int plain = 0;
    for (int suit = 0; suit < SUITS; suit++) {
        if (suit == trumps) continue;
        unsigned bits = suit_of(ending, suit);
        int at = plain++;
        for (; at && sorted[at - 1] > bits; at--) sorted[at] = sorted[at - 1];
        sorted[at] = bits;
    }
    uint64_t key = trumps < 0 ? 0 : suit_of(ending, trumps);
    for (int at = 0; at < plain; at++) key = key << 16 | sorted[at];
    return key;
}

/* How many of `own` are above all of `rival`, in one suit. */
static inline int masters(unsigned own, unsigned rival) {
    return count(own & ~(rival | below_top(rival)));
}

/* What is plain without a search: the leader can cash its masters, and top trumps never lose. */
static tricks_bounds first_bounds(uint64_t own, uint64_t rival, int trumps) {
    bool may_be_trumped = trumps >= 0 && suit_of(rival, trumps);
    int least = 0, most = count(own);
    for (int suit = 0; suit < SUITS; suit++) {
        unsigned ours = suit_of(own, suit), theirs = suit_of(rival, suit);
        int top = masters(ours, theirs), guards = count(theirs);
        least += top < guards ? top : may_be_trumped && suit != trumps ? guards : count(ours);
    }
    if (may_be_trumped) most -= masters(suit_of(rival, trumps), suit_of(own, trumps));
    return (tricks_bounds){0, (int8_t)least, (int8_t)most};
}

static bool can_take(tricks_search *search, uint64_t ending, int need);

/* Whether the leader takes `need` tricks, whichever of `answers` meets its lead. */
static bool lead_holds(tricks_search *search, uint64_t ending, int led, uint64_t answers,
                       int tricks, int need) {
    for (; answers; answers &= answers - 1) {
        int card = lowest(answers);
        uint64_t next = card > led ? without(without(ending, card), led)
                                   : without(without(ending, led), card);
        bool lost = beats(card, led, search->trumps);
        if (lost ? can_take(search, next ^ cards_of(next), tricks - need)
                 : !can_take(search, next, need - 1))
            return false;
    }
    return true;
}

/* Whether the leader can take `need` of the remaining tricks. */
static bool can_take(tricks_search *search, uint64_t ending, int need) {
    uint64_t cards = cards_of(ending), own = ending & cards, rival = ~ending & cards;
    int trumps = search->trumps, tricks = count(own);
    tricks_bounds known = first_bounds(own, rival, trumps);
    if (need <= known.least) return true;
    if (need > known.most || --search->steps < 0) return false;

    known.ending = canonical(ending, trumps);
    uint64_t hash = known.ending * 0x9e3779b97f4a7c15;
    tricks_bounds *memo = &search->memo[hash >> (64 - TRICKS_MEMO_BITS)];
    if (memo->ending == known.ending) known = *memo;
    if (need <= known.least) return true;
    if (need > known.most) return false;

    uint64_t rival_runs = rival & ~(rival << 1);
    bool can = false;
    for (uint64_t leads = own & ~(own << 1); leads && !can; leads &= leads - 1) {
        int led = lowest(leads);
        uint64_t answers = rival_runs & SUIT_CARDS(SUIT_OF(led));
        uint64_t winners = answers ? answers & ~(BIT(led) - 1)
                           : trumps < 0 ? 0
                                        : rival_runs & SUIT_CARDS(trumps);
        if (!answers) answers = rival_runs;
        can = lead_holds(search, ending, led, winners, tricks, need) &&
              lead_holds(search, ending, led, answers & ~winners, tricks, need);
    }
    if (search->steps < 0) return false;
    if (can)
        known.least = (int8_t)need;
    else
        known.most = (int8_t)(need - 1);
    *memo = known;
    return can;
}

/* The leader's tricks, with perfect play on both sides. */
static int solve(tricks_search *search, uint64_t leader, uint64_t other) {
    uint64_t ending = ending_of(leader, other);
    int least = 0, most = count(leader);
    while (least < most) {
        int need = (least + most + 1) / 2;
        if (can_take(search, ending, need))
            least = need;
        else
            most = need - 1;
    }
    return least;
}

/* Playing out */

static inline uint64_t playable(uint64_t hand, int led) {
    uint64_t following = led < 0 ? 0 : hand & SUIT_CARDS(SUIT_OF(led));
    return following ? following : hand;
}

int tricks_rule_of_thumb(uint64_t hand, uint64_t unseen, int led, int trumps) {
    int best = -1, least = INT_MAX;
    for (uint64_t left = playable(hand, led); left; left &= left - 1) {
        int card = lowest(left), is_trump = SUIT_OF(card) == trumps;
        int above = count(unseen & SUIT_CARDS(SUIT_OF(card)) & ~(BIT(card) - 1));
        /* Lead what is hardest to beat. Answer with a winner, and part with the weakest card. */
        int cost = led < 0 ? above + 3 * is_trump
                           : 32 * !beats(card, led, trumps) + 16 * is_trump - above;
        cost = 16 * cost + RANK_OF(card);
        if (cost < least) least = cost, best = card;
    }
    return best;
}

int tricks_play_out(tricks_search *search, uint64_t mover, uint64_t other, const void *deck,
                    int deck_size, int led, int card) {
    const uint8_t *next = deck, *end = next + deck_size;
    int trumps = search->trumps;
    uint64_t unseen = 0;
    for (int at = 0; at < deck_size; at++) unseen |= BIT(next[at]);

    uint64_t hands[2] = {mover, other};
    int side = 0, taken = 0;
    for (; hands[side]; card = -1) {
        int size = count(hands[side]);
        if (card < 0 && next == end && size <= search->solve_from) {
            int most = 0;
            if (led < 0) most = solve(search, hands[side], hands[!side]);
            for (uint64_t left = led < 0 ? 0 : playable(hands[side], led); left; left &= left - 1) {
                int tricks =
                    tricks_play_out(search, hands[side], hands[!side], end, 0, led, lowest(left));
                if (tricks > most) most = tricks;
            }
            return taken + (side ? size - most : most);
        }
        if (card < 0) card = tricks_rule_of_thumb(hands[side], unseen | hands[!side], led, trumps);
        hands[side] &= ~BIT(card);
        if (led < 0) {
            led = card;
            side = !side;
            continue;
        }
        if (!beats(card, led, trumps)) side = !side;
        taken += !side;
        led = -1;
        if (next < end) {
            hands[side] |= BIT(*next++);
            hands[!side] |= BIT(*next++);
            unseen &= ~(hands[0] | hands[1]);
        }
    }
    return taken;
}
