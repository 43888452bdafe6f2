/* The hand evaluator's tables and the look-up on them. Nothing here needs Python or the GIL.
 *
 * A hand is two words, each a sum over its cards, so a kernel can add a board once and then each
 * player's two cards. Without a flush only the multiset of ranks matters, and a perfect hash of
 * it gives the rank. A flush is looked up by the 13 bits of its suit.
 */
#ifndef CARDD_HANDTABLES_H
#define CARDD_HANDTABLES_H

#include <stdint.h>

#if defined(_MSC_VER)
#define INLINE static __forceinline
#define CACHE_ALIGNED __declspec(align(64))
#else
#define INLINE static inline __attribute__((always_inline))
#define CACHE_ALIGNED __attribute__((aligned(64)))
#endif

enum {
    HAND_CLASSES = 7462,
    /* Each hash is three quarters full: 49,205 multisets of 7 ranks, 24,570 of 5 or 6. */
    SEVEN_SLOTS = 1 << 16,
    SEVEN_BUCKET_BITS = 13,
    FEWER_SLOTS = 1 << 15,
    FEWER_BUCKET_BITS = 12,
};

/* Each suit's count starts at 3, so that its fifth card sets the top bit of its four. */
#define KEY_EMPTY 0x3333u
#define KEY_FLUSH 0x8888u
#define KEY_NOT_A_CARD 0x10000u
#define KEY_BAD 0xffff0000u

typedef struct {
    uint64_t key;  /* Bits 0-15: cards of each suit. 16-31: bad cards. 32-63: hash of the ranks. */
    uint64_t mask; /* Bit 16 * suit + rank for each card. */
} Hand;

typedef struct {
    /* Every byte has an entry, so unchecked input can index these. */
    uint64_t card_key[256];
    uint64_t card_mask[256];
    uint16_t seven_offset[1 << SEVEN_BUCKET_BITS];
    uint16_t seven_rank[SEVEN_SLOTS];
    uint16_t fewer_offset[1 << FEWER_BUCKET_BITS];
    uint16_t fewer_rank[FEWER_SLOTS];
    uint16_t flush_rank[1 << 13];
    /* By rank, in six nibbles: the category, then the ranks that decide, foremost first. */
    uint32_t pattern[HAND_CLASSES + 1];
} HandTables;

static inline Hand hand_empty(void) {
    Hand hand = {KEY_EMPTY, 0};
    return hand;
}

static inline Hand hand_add(const HandTables *t, Hand hand, uint8_t card) {
    hand.key += t->card_key[card];
    hand.mask += t->card_mask[card];
    return hand;
}

static inline uint32_t seven_slot(const HandTables *t, uint32_t hash) {
    return (hash ^ t->seven_offset[hash >> (32 - SEVEN_BUCKET_BITS)]) % SEVEN_SLOTS;
}

static inline uint32_t fewer_slot(const HandTables *t, uint32_t hash) {
    return (hash ^ t->fewer_offset[hash >> (32 - FEWER_BUCKET_BITS)]) % FEWER_SLOTS;
}

/* The rank of a hand of `count` distinct cards, 5 to 7. */
static inline int hand_rank(const HandTables *t, Hand hand, int count) {
    uint32_t hash = (uint32_t)(hand.key >> 32);
    if (hand.key & KEY_FLUSH) {
        /* Seven cards cannot hold both a flush and a full house or four of a kind. */
        uint32_t flag = hand.key & KEY_FLUSH;
        int suit = (flag > 0x8) + (flag > 0x80) + (flag > 0x800);
        return t->flush_rank[hand.mask >> 16 * suit & 0x1fff];
    }
    return count == 7 ? t->seven_rank[seven_slot(t, hash)] : t->fewer_rank[fewer_slot(t, hash)];
}

/* The rank of 5 to 7 bytes that lie `step` apart, or 0 if one is no card or is repeated. */
static inline int checked_rank(const HandTables *t, const uint8_t *cards, int count, intptr_t step) {
    Hand hand = hand_empty();
    uint64_t seen = 0;
    for (int i = 0; i < count; i++) {
        uint8_t card = cards[i * step];
        hand = hand_add(t, hand, card);
        seen |= t->card_mask[card];
    }
    /* A repeated card makes the sum of the masks differ from their union. */
    if ((hand.mask ^ seen) | (hand.key & KEY_BAD))
        return 0;
    return hand_rank(t, hand, count);
}

#endif
