/* The nets' arithmetic. bgeval_net.c includes this once for each path, having defined NAMED and
 * TARGET, and for a vector path also AVX2 or NEON. */

#ifdef AVX2
INLINE TARGET void NAMED(multiply)(const int16_t *in, int ins, const int16_t *factors, int outs,
                                   int32_t *out) {
    enum { LANES = sizeof(__m256i) / sizeof *out };
    const int block = outs < 8 * LANES ? outs : 8 * LANES;
    for (int first = 0; first < outs; first += block) {
        __m256i sums[8];
        for (int j = 0; j < block / LANES; j++) sums[j] = _mm256_setzero_si256();
        for (int base = 0; base < ins; base += 128) {
            /* Most inputs are zero, so only the pairs that are not get a turn. */
            uint64_t live = 0;
            for (int i = 0; i < 64 && base + 2 * i < ins; i += LANES) {
                __m256i pairs;
                memcpy(&pairs, in + base + 2 * i, sizeof pairs);
                const __m256i zero = _mm256_cmpeq_epi32(pairs, _mm256_setzero_si256());
                live |= (uint64_t)(255 ^ _mm256_movemask_ps(_mm256_castsi256_ps(zero))) << i;
            }
            for (; live; live &= live - 1) {
                const size_t i = base + 2 * (size_t)__builtin_ctzll(live);
                int32_t pair;
                memcpy(&pair, in + i, sizeof pair);
                const __m256i *row = (const __m256i *)(factors + i * outs + 2 * first);
                const __m256i both = _mm256_set1_epi32(pair);
                for (int j = 0; j < block / LANES; j++)
                    sums[j] = _mm256_add_epi32(sums[j], _mm256_madd_epi16(both, row[j]));
            }
        }
        for (int j = 0; j < block / LANES; j++) ((__m256i *)(out + first))[j] = sums[j];
    }
}
#elif defined(NEON)
INLINE void NAMED(multiply)(const int16_t *in, int ins, const int16_t *factors, int outs,
                            int32_t *out) {
    enum { LANES = sizeof(int32x4_t) / sizeof *out };
    /* Listing the pairs that are not zero takes no branch, which would be hard to predict. */
    int live[BG_WIDE / 2], count = 0;
    for (int i = 0; i < ins; i += 2) {
        live[count] = i;
        count += (in[i] | in[i + 1]) != 0;
    }
    const int block = outs < 16 * LANES ? outs : 16 * LANES;
    for (int first = 0; first < outs; first += block) {
        int32x4_t sums[16];
        for (int j = 0; j < block / LANES; j++) sums[j] = vdupq_n_s32(0);
        for (int k = 0; k < count; k++) {
            const int16_t *row = factors + live[k] * outs + 2 * first;
            const int16_t even = in[live[k]], odd = in[live[k] + 1];
            for (int j = 0; j < block / LANES; j += 2) {
                const int16x8x2_t pairs = vld2q_s16(row + 2 * LANES * j);
                sums[j] = vmlal_n_s16(sums[j], vget_low_s16(pairs.val[0]), even);
                sums[j] = vmlal_n_s16(sums[j], vget_low_s16(pairs.val[1]), odd);
                sums[j + 1] = vmlal_n_s16(sums[j + 1], vget_high_s16(pairs.val[0]), even);
                sums[j + 1] = vmlal_n_s16(sums[j + 1], vget_high_s16(pairs.val[1]), odd);
            }
        }
        for (int j = 0; j < block / LANES; j++) vst1q_s32(out + first + LANES * j, sums[j]);
    }
}
#else
INLINE void NAMED(multiply)(const int16_t *in, int ins, const int16_t *factors, int outs,
                            int32_t *out) {
    memset(out, 0, outs * sizeof *out);
    for (int i = 0; i < ins; i += 2) {
        const int16_t *row = factors + i * outs;
        if (!(in[i] | in[i + 1])) continue;
        for (int j = 0; j < outs; j++) out[j] += in[i] * row[2 * j] + in[i + 1] * row[2 * j + 1];
    }
}
#endif

INLINE TARGET void NAMED(layer)(const int16_t *in, int ins, const int16_t *factors,
                                const int16_t *bias, int outs, int16_t *out) {
    ALIGNED int32_t sums[BG_WIDE];
    NAMED(multiply)(in, ins, factors, outs, sums);
    for (int j = 0; j < outs; j++) {
        const int32_t value = (sums[j] >> BG_FACTOR_BITS) + bias[j];
        const int32_t positive = value > 0 ? value : 0;
        out[j] = (int16_t)(positive < INT16_MAX ? positive : INT16_MAX);
    }
}

INLINE TARGET void NAMED(add_places)(const int16_t *rows, const int16_t *bias, int width,
                                     const bg_inputs *inputs, int16_t *out) {
#ifdef AVX2
    enum { LANES = sizeof(__m256i) / sizeof *out, BLOCK = BG_SIEVE_WIDTH / LANES };
    for (int first = 0; first < width; first += BG_SIEVE_WIDTH) {
        __m256i sums[BLOCK];
        for (int j = 0; j < BLOCK; j++) sums[j] = ((const __m256i *)(bias + first))[j];
        for (int i = 0; i < inputs->checkers; i++) {
            const __m256i *row = (const __m256i *)(rows + inputs->places[i] * width + first);
            for (int j = 0; j < BLOCK; j++) sums[j] = _mm256_add_epi16(sums[j], row[j]);
        }
        for (int j = 0; j < BLOCK; j++) ((__m256i *)(out + first))[j] = sums[j];
    }
#elif defined(NEON)
    enum { LANES = sizeof(int16x8_t) / sizeof *out, BLOCK = BG_SIEVE_WIDTH / LANES };
    for (int first = 0; first < width; first += BG_SIEVE_WIDTH) {
        int16x8_t sums[BLOCK];
        for (int j = 0; j < BLOCK; j++) sums[j] = vld1q_s16(bias + first + LANES * j);
        for (int i = 0; i < inputs->checkers; i++) {
            const int16_t *row = rows + inputs->places[i] * width + first;
            for (int j = 0; j < BLOCK; j++) sums[j] = vaddq_s16(sums[j], vld1q_s16(row + LANES * j));
        }
        for (int j = 0; j < BLOCK; j++) vst1q_s16(out + first + LANES * j, sums[j]);
    }
#else
    memcpy(out, bias, width * sizeof *out);
    for (int i = 0; i < inputs->checkers; i++)
        for (int j = 0; j < width; j++) out[j] += rows[inputs->places[i] * width + j];
#endif
}

static TARGET void NAMED(run)(const bg_net *net, const bg_inputs *inputs, int32_t *logits) {
    ALIGNED int16_t placed[BG_WIDE], first[BG_WIDE], second[BG_NARROW], third[BG_NARROW];
    NAMED(add_places)((const int16_t *)net->places, net->bias1, BG_WIDE, inputs, placed);
    NAMED(layer)(inputs->features, BG_FEATURES, net->factors1, placed, BG_WIDE, first);
    NAMED(layer)(first, BG_WIDE, net->factors2, net->bias2, BG_NARROW, second);
    NAMED(layer)(second, BG_NARROW, net->factors3, net->bias3, BG_NARROW, third);
    ALIGNED int32_t sums[BG_OUTPUTS];
    NAMED(multiply)(third, BG_NARROW, net->factors4, BG_OUTPUTS, sums);
    for (int j = 0; j < BG_OUTPUTS; j++)
        logits[j] = sums[j] + net->bias4[j] * (1 << BG_FACTOR_BITS);
}

/* A step changes two inputs and a hit two more, so each play starts from the sums before it. */
static TARGET void NAMED(sift)(const bg_sieve *sieve, const bg_board *board, const bg_play *plays,
                               int count, int32_t *left) {
    ALIGNED int16_t before[BG_SIEVE_WIDTH], sums[BG_SIEVE_WIDTH];
    const bg_board passed = bg_flipped(board);
    bg_inputs inputs;
    bg_list_places(&passed, &inputs);
    NAMED(add_places)((const int16_t *)sieve->places, sieve->bias, BG_SIEVE_WIDTH, &inputs, before);
    for (int index = 0; index < count; index++) {
        bg_board now = *board;
        for (int j = 0; j < BG_SIEVE_WIDTH; j++) sums[j] = before[j];
        for (bg_play play = plays[index]; play; play >>= 8) {
            const int start = bg_start(play) - 1, end = bg_end(play) - 1;
            const int16_t *from = sieve->places[bg_place(1, start, --now.mover[start])];
            for (int j = 0; j < BG_SIEVE_WIDTH; j++) sums[j] -= from[j];
            if (end < 0) continue;
            const int16_t *to = sieve->places[bg_place(1, end, now.mover[end]++)];
            for (int j = 0; j < BG_SIEVE_WIDTH; j++) sums[j] += to[j];
            if (!now.opponent[23 - end]) continue;
            from = sieve->places[bg_place(0, 23 - end, --now.opponent[23 - end])];
            to = sieve->places[bg_place(0, BG_BAR - 1, now.opponent[BG_BAR - 1]++)];
            for (int j = 0; j < BG_SIEVE_WIDTH; j++) sums[j] += to[j] - from[j];
        }
        int32_t total = 0;
        for (int j = 0; j < BG_SIEVE_WIDTH; j++) {
            const int16_t positive = sums[j] > 0 ? sums[j] : 0;
            total += positive * sieve->factors[j];
        }
        left[index] = total;
    }
}

#undef NAMED
#undef TARGET
#undef AVX2
#undef NEON
