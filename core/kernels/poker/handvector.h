/* The look-ups of handtables.h and omaha.h on 32 hands at once, with AVX2.
 *
 * Byte shuffles sum the keys. The tables are then read one hand at a time with no branch, which
 * beats a gather, and the few flushes are put right afterwards.
 */
#ifndef CARDD_HANDVECTOR_H
#define CARDD_HANDVECTOR_H

#include <stddef.h>

#include "omaha.h"

enum { OMAHA_BLOCK = 128 };

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_MSC_VER)
#define HAND_VECTORS 1
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX2_INLINE static inline __attribute__((target("avx2"), always_inline))
#define SIXTEEN(...) _mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__)

static inline int has_hand_vectors(void) { return __builtin_cpu_supports("avx2") != 0; }

/* A byte for each hand. `digits` count three ranks each in base 5, and `suits` two in nibbles. */
typedef struct {
    __m256i digits[5], suits[2];
} Keys;

AVX2_INLINE Keys keys_empty(void) {
    __m256i zero = _mm256_setzero_si256(), three = _mm256_set1_epi8(KEY_EMPTY & 0xff);
    Keys keys = {{zero, zero, zero, zero, zero}, {three, three}};
    return keys;
}

AVX2_INLINE Keys keys_add(Keys keys, __m256i cards) {
    const __m256i digit[5] = {
        SIXTEEN(1, 5, 25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
        SIXTEEN(0, 0, 0, 1, 5, 25, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
        SIXTEEN(0, 0, 0, 0, 0, 0, 1, 5, 25, 0, 0, 0, 0, 0, 0, 0),
        SIXTEEN(0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 5, 25, 0, 0, 0, 0),
        SIXTEEN(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0),
    };
    const __m256i suit[2] = {_mm256_set1_epi32(0x1001), _mm256_set1_epi32(0x10010000)};
    __m256i ranks = _mm256_and_si256(_mm256_srli_epi16(cards, 2), _mm256_set1_epi8(15));
    for (int i = 0; i < 5; i++)
        keys.digits[i] = _mm256_add_epi8(keys.digits[i], _mm256_shuffle_epi8(digit[i], ranks));
    for (int i = 0; i < 2; i++)
        keys.suits[i] = _mm256_add_epi8(keys.suits[i], _mm256_shuffle_epi8(suit[i], cards));
    return keys;
}

/* A bit for each hand that holds a flush. */
AVX2_INLINE uint32_t keys_flushes(Keys keys) {
    __m256i either = _mm256_or_si256(keys.suits[0], keys.suits[1]);
    return (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(either, _mm256_slli_epi16(either, 4)));
}

AVX2_INLINE __m256i interleave(__m256i a, __m256i b, int upper) {
    return upper ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
}

/* Writes the 32 hashes of the ranks. */
AVX2_INLINE void keys_hash(const HandTables *t, Keys keys, uint32_t *hashes) {
    const __m256i deuce = _mm256_set1_epi32((int)(t->card_key[0] >> 32));
    const __m256i by_125 = _mm256_set1_epi16(125 << 8 | 1);
    const __m256i by_15625 = _mm256_set1_epi32(15625 << 16 | 1);
    const __m256i aces = _mm256_setr_epi32(0, 244140625, 488281250, 732421875, 976562500, 0, 0, 0);
    for (int upper = 0; upper < 2; upper++) {
        const __m256i *d = keys.digits, zero = _mm256_setzero_si256();
        __m256i low = _mm256_maddubs_epi16(interleave(d[0], d[1], upper), by_125);
        __m256i high = _mm256_maddubs_epi16(interleave(d[2], d[3], upper), by_125);
        __m256i top = interleave(d[4], zero, upper);
        __m256i rest[2] = {_mm256_unpacklo_epi16(low, high), _mm256_unpackhi_epi16(low, high)};
        __m256i ace[2] = {_mm256_unpacklo_epi16(top, zero), _mm256_unpackhi_epi16(top, zero)};
        for (int i = 0; i < 2; i++) {
            __m256i counts = _mm256_add_epi32(_mm256_madd_epi16(rest[i], by_15625),
                                              _mm256_permutevar8x32_epi32(aces, ace[i]));
            __m256i hash = _mm256_mullo_epi32(counts, deuce);
            uint32_t *out = hashes + 8 * upper + 4 * i;
            _mm_storeu_si128((__m128i *)out, _mm256_castsi256_si128(hash));
            _mm_storeu_si128((__m128i *)(out + 16), _mm256_extracti128_si256(hash, 1));
        }
    }
}

/* The ranks of `count` hands of seven cards, as if none held a flush. */
AVX2_INLINE void rank_hashes(const HandTables *t, const uint32_t *hashes, int count,
                             uint16_t *ranks) {
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        uint32_t rank = t->seven_rank[seven_slot(t, hashes[i])];
        __asm__("" : "+r"(rank)); /* Keeps the compiler from packing these into slower vectors. */
        ranks[i] = (uint16_t)rank;
    }
}

/* The rank of a flush, from the mask of its seven cards. The other suits hold two at most. */
AVX2_INLINE uint16_t rank_flush(const HandTables *t, uint64_t mask) {
    return t->flush_rank[(uint16_t)mask] | t->flush_rank[(uint16_t)(mask >> 16)] |
           t->flush_rank[(uint16_t)(mask >> 32)] | t->flush_rank[mask >> 48];
}

/* Appends the set bits' places, from `first`. Four at a time, so that the loop is predictable;
 * `places` needs room for four more. */
AVX2_INLINE int list_bits(uint64_t bits, int first, uint16_t *places, int listed) {
    int total = listed + __builtin_popcountll(bits);
    do
        for (int i = 0; i < 4; i++, bits &= bits - 1)
            places[listed++] = (uint16_t)(first + __builtin_ctzll(bits | 1ull << 63));
    while (bits);
    return total;
}

/* Turns seven bytes of 32 rows into columns. Reads 16 bytes from the last row but one. */
AVX2_INLINE void load_columns(const uint8_t *rows, int width, __m256i columns[8]) {
    const __m256i paired = _mm256_add_epi8(SIXTEEN(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 0, 0),
                                           _mm256_set1_epi16(width << 8));
    __m256i a[8], b[8];
    for (int i = 0; i < 8; i++) {
        __m128i near = _mm_loadu_si128((const __m128i *)(rows + 2 * width * i));
        __m128i far = _mm_loadu_si128((const __m128i *)(rows + 2 * width * (i + 8)));
        a[i] = _mm256_shuffle_epi8(_mm256_set_m128i(far, near), paired);
    }
    for (int i = 0; i < 4; i++) {
        b[i] = _mm256_unpacklo_epi16(a[2 * i], a[2 * i + 1]);
        b[i + 4] = _mm256_unpackhi_epi16(a[2 * i], a[2 * i + 1]);
    }
    for (int i = 0; i < 4; i++) {
        a[i / 2 * 4 + i % 2] = _mm256_unpacklo_epi32(b[2 * i], b[2 * i + 1]);
        a[i / 2 * 4 + i % 2 + 2] = _mm256_unpackhi_epi32(b[2 * i], b[2 * i + 1]);
    }
    for (int i = 0; i < 4; i++) {
        columns[2 * i] = _mm256_unpacklo_epi64(a[2 * i], a[2 * i + 1]);
        columns[2 * i + 1] = _mm256_unpackhi_epi64(a[2 * i], a[2 * i + 1]);
    }
}

/* Nonzero bytes where a hand has a byte that is no card, or one card twice. */
AVX2_INLINE __m256i find_faults(const __m256i *columns, int count) {
    __m256i most = columns[0], faults = _mm256_setzero_si256();
    for (int i = 1; i < count; i++) {
        most = _mm256_max_epu8(most, columns[i]);
        for (int j = 0; j < i; j++)
            faults = _mm256_or_si256(faults, _mm256_cmpeq_epi8(columns[i], columns[j]));
    }
    return _mm256_or_si256(faults, _mm256_subs_epu8(most, _mm256_set1_epi8(51)));
}

/* Ranks packed rows in batches, and returns how many. It leaves the last few, and stops before a
 * batch with a bad row. */
AVX2 static inline ptrdiff_t rank_batches(const HandTables *t, const uint8_t *rows, ptrdiff_t count,
                                          uint16_t *ranks) {
    enum { BATCH = 256 };
    ptrdiff_t done = 0;
    for (; done + BATCH < count; done += BATCH, rows += 7 * BATCH, ranks += BATCH) {
        uint32_t hashes[BATCH];
        uint16_t flushes[BATCH + 4];
        int listed = 0;
        __m256i faults = _mm256_setzero_si256();
        for (int first = 0; first < BATCH; first += 32) {
            __m256i columns[8];
            Keys keys = keys_empty();
            if (done + 2 * BATCH < count) {
                for (int line = 0; line < 4; line++)
                    __builtin_prefetch(rows + 7 * (BATCH + first) + 56 * line);
                __builtin_prefetch(ranks + BATCH + first);
            }
            load_columns(rows + 7 * first, 7, columns);
            faults = _mm256_or_si256(faults, find_faults(columns, 7));
            for (int i = 0; i < 7; i++)
                keys = keys_add(keys, columns[i]);
            keys_hash(t, keys, hashes + first);
            listed = list_bits(keys_flushes(keys), first, flushes, listed);
        }
        if (!_mm256_testz_si256(faults, faults))
            break;
        rank_hashes(t, hashes, BATCH, ranks);
        for (int i = 0; i < listed; i++) {
            uint64_t mask = 0;
            for (int card = 0; card < 7; card++)
                mask |= t->card_mask[rows[7 * flushes[i] + card]];
            ranks[flushes[i]] = rank_flush(t, mask);
        }
    }
    return done;
}

/* Ranks a block of Omaha's packed rows of nine. Returns 0 if one of them is bad. */
AVX2 static inline int rank_omaha_block(const HandTables *t, const OmahaTables *o,
                                        const uint8_t *rows, uint16_t *ranks) {
    const __m256i triangle = SIXTEEN(0, 1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 66, 78, 0, 0, 0);
    uint32_t hashes[OMAHA_BLOCK];
    uint8_t pairs[6][OMAHA_BLOCK];
    const uint16_t *best[OMAHA_BLOCK];
    uint16_t flushes[OMAHA_BLOCK + 4];
    int listed = 0;
    for (int first = 0; first < OMAHA_BLOCK; first += 32) {
        __m256i columns[10], held[4];
        Keys hole = keys_empty(), board = keys_empty();
        load_columns(rows + 9 * first + 2, 9, columns + 2);
        __m256i eighth = columns[7];
        load_columns(rows + 9 * first, 9, columns);
        columns[7] = eighth;
        __m256i faults = find_faults(columns, 9);
        if (!_mm256_testz_si256(faults, faults))
            return 0;
        for (int i = 4; i < 9; i++)
            board = keys_add(board, columns[i]);
        for (int i = 0, pair = 0; i < 4; i++) {
            hole = keys_add(hole, columns[i]);
            held[i] = _mm256_and_si256(_mm256_srli_epi16(columns[i], 2), _mm256_set1_epi8(15));
            for (int j = 0; j < i; j++) {
                __m256i high = _mm256_shuffle_epi8(triangle, _mm256_max_epu8(held[i], held[j]));
                _mm256_storeu_si256((__m256i *)(pairs[pair++] + first),
                                    _mm256_add_epi8(high, _mm256_min_epu8(held[i], held[j])));
            }
        }
        keys_hash(t, board, hashes + first);
        for (int i = 0; i < 2; i++)
            board.suits[i] =
                _mm256_and_si256(_mm256_add_epi8(hole.suits[i], _mm256_set1_epi8(0x33)),
                                 _mm256_add_epi8(board.suits[i], _mm256_set1_epi8(0x22)));
        listed = list_bits(keys_flushes(board), first, flushes, listed);
    }
    for (int i = 0; i < OMAHA_BLOCK; i++) {
        best[i] = omaha_row(t, o, hashes[i]);
        for (int line = 0; line < 3; line++)
            __builtin_prefetch(best[i] + 32 * line);
    }
    for (int i = 0; i < OMAHA_BLOCK; i++) {
        int rank = 0;
        for (int pair = 0; pair < 6; pair++)
            rank = higher(rank, best[i][pairs[pair][i]]);
        __asm__("" : "+r"(rank));
        ranks[i] = (uint16_t)rank;
    }
    for (int i = 0; i < listed; i++) {
        const uint8_t *row = rows + 9 * flushes[i];
        ranks[flushes[i]] = omaha_with_flush(t, ranks[flushes[i]], hand_of_cards(t, row, 4),
                                             hand_of_cards(t, row + 4, 5));
    }
    return 1;
}

#else
#define rank_omaha_block(tables, omaha, rows, ranks) 0
#define has_hand_vectors() 0
#define rank_batches(tables, rows, count, ranks) 0
#endif

#endif
