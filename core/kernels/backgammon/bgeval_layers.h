/* The nets' arithmetic. bgeval_net.c includes this once for each path, having defined NAMED and
 * TARGET, and for a vector path also NEON, or X86 and what goes with it. */

#ifdef X86
/* Fetching the factors takes longer than the sums, so the boards share each row. */
INLINE TARGET void NAMED(multiply)(int boards, const int16_t *in, int ins, const int16_t *factors,
                                   int outs, int32_t *out) {
    enum { LANES = sizeof(VECTOR) / sizeof *out };
    const int block = outs / LANES < REGISTERS / boards ? outs / LANES : REGISTERS / boards;
    /* Most inputs are zero, so only the pairs that are not get a turn. */
    uint64_t live[BG_WIDE / 128] = {0};
    UNROLLED
    for (int pair = 0; pair < ins / 2; pair += LANES) {
        const VECTOR *pairs = (const VECTOR *)(in + 2 * pair);
        const VECTOR either = pairs[0] | pairs[(boards - 1) * ins / 2 / LANES];
        live[pair / 64] |= (uint64_t)NOT_ZERO(either) << pair % 64;
    }
    for (int first = 0; first < outs; first += block * LANES) {
        VECTOR sums[REGISTERS];
        UNROLLED
        for (int j = 0; j < boards * block; j++) sums[j] = (VECTOR){0};
        UNROLLED
        for (int base = 0; base < ins; base += 128) {
            for (uint64_t left = live[base / 128]; left; left &= left - 1) {
                const size_t i = base + 2 * (size_t)__builtin_ctzll(left);
                const VECTOR *row = (const VECTOR *)(factors + i * outs + 2 * first);
                UNROLLED
                for (int j = 0; j < boards * block; j++) {
                    int32_t pair;
                    memcpy(&pair, in + j % boards * ins + i, sizeof pair);
                    sums[j] = ADD_PRODUCTS(sums[j], X86(set1_epi32)(pair), row[j / boards]);
                }
            }
        }
        UNROLLED
        for (int j = 0; j < boards * block; j++)
            ((VECTOR *)(out + j % boards * outs + first))[j / boards] = sums[j];
    }
}
#elif defined(NEON)
INLINE void NAMED(multiply_one)(const int16_t *in, int ins, const int16_t *factors, int outs,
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
INLINE void NAMED(multiply_one)(const int16_t *in, int ins, const int16_t *factors, int outs,
                                int32_t *out) {
    memset(out, 0, outs * sizeof *out);
    for (int i = 0; i < ins; i += 2) {
        const int16_t *row = factors + i * outs;
        if (!(in[i] | in[i + 1])) continue;
        for (int j = 0; j < outs; j++) out[j] += in[i] * row[2 * j] + in[i + 1] * row[2 * j + 1];
    }
}
#endif

#ifndef X86
INLINE void NAMED(multiply)(int boards, const int16_t *in, int ins, const int16_t *factors,
                            int outs, int32_t *out) {
    for (int n = 0; n < boards; n++)
        NAMED(multiply_one)(in + n * ins, ins, factors, outs, out + n * outs);
}
#endif

INLINE TARGET void NAMED(rectify)(const int32_t *sums, const int16_t *bias, int outs,
                                  int16_t *out) {
    for (int j = 0; j < outs; j++) {
        const int32_t value = (sums[j] >> BG_FACTOR_BITS) + bias[j];
        const int32_t positive = value > 0 ? value : 0;
        out[j] = (int16_t)(positive < INT16_MAX ? positive : INT16_MAX);
    }
}

INLINE TARGET void NAMED(add_places)(const int16_t *rows, const int16_t *bias, int width,
                                     const bg_inputs *inputs, int16_t *out) {
#ifdef X86
    enum { LANES = sizeof(VECTOR) / sizeof *out };
    const int block = width < REGISTERS * LANES ? width / LANES : REGISTERS;
    for (int first = 0; first < width; first += block * LANES) {
        VECTOR sums[REGISTERS];
        UNROLLED
        for (int j = 0; j < block; j++) sums[j] = ((const VECTOR *)(bias + first))[j];
        for (int i = 0; i < inputs->checkers; i++) {
            const VECTOR *row = (const VECTOR *)(rows + inputs->places[i] * width + first);
            UNROLLED
            for (int j = 0; j < block; j++) sums[j] = X86(add_epi16)(sums[j], row[j]);
        }
        UNROLLED
        for (int j = 0; j < block; j++) ((VECTOR *)(out + first))[j] = sums[j];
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

static TARGET void NAMED(describe)(const bg_escapes *escapes, const bg_board *board,
                                   bg_inputs *inputs) {
    describe(escapes, board, inputs);
}

INLINE TARGET void NAMED(run_layers)(int boards, const bg_net *net, const bg_inputs *inputs,
                                     int32_t logits[][BG_OUTPUTS]) {
    ALIGNED int16_t placed[BG_WIDE], values[2 * BG_WIDE];
    ALIGNED int32_t sums[2 * BG_WIDE];
    for (int n = 0; n < boards; n++)
        memcpy(values + n * BG_FEATURES, inputs[n].features, sizeof inputs[n].features);
    NAMED(multiply)(boards, values, BG_FEATURES, net->factors1, BG_WIDE, sums);
    for (int n = 0; n < boards; n++) {
        NAMED(add_places)((const int16_t *)net->places, net->bias1, BG_WIDE, &inputs[n], placed);
        NAMED(rectify)(sums + n * BG_WIDE, placed, BG_WIDE, values + n * BG_WIDE);
    }
    NAMED(multiply)(boards, values, BG_WIDE, net->factors2, BG_MIDDLE, sums);
    for (int n = 0; n < boards; n++)
        NAMED(rectify)(sums + n * BG_MIDDLE, net->bias2, BG_MIDDLE, values + n * BG_MIDDLE);
    NAMED(multiply)(boards, values, BG_MIDDLE, net->factors3, BG_NARROW, sums);
    for (int n = 0; n < boards; n++)
        NAMED(rectify)(sums + n * BG_NARROW, net->bias3, BG_NARROW, values + n * BG_NARROW);
    NAMED(multiply)(boards, values, BG_NARROW, net->factors4, BG_OUTPUTS, sums);
    for (int n = 0; n < boards; n++)
        for (int j = 0; j < BG_OUTPUTS; j++)
            logits[n][j] = sums[n * BG_OUTPUTS + j] + net->bias4[j] * (1 << BG_FACTOR_BITS);
}

static TARGET void NAMED(run)(const bg_net *net, const bg_inputs *inputs, int boards,
                              int32_t logits[][BG_OUTPUTS]) {
    if (boards == 2) NAMED(run_layers)(2, net, inputs, logits);
    else NAMED(run_layers)(1, net, inputs, logits);
}

/* A step changes two inputs and a hit two more, so each play starts from the sums before it. */
static TARGET void NAMED(sift)(const bg_sieve *sieve, const bg_board *board, const bg_play *plays,
                               int count, int32_t *left) {
    ALIGNED int16_t before[BG_SIEVE_WIDTH], sums[BG_SIEVE_WIDTH];
    const bg_board passed = bg_flipped(board);
    bg_inputs inputs;
    list_places(&passed, &inputs);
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

static const bg_path NAMED(path) = {NAMED(describe), NAMED(run), NAMED(sift)};

#undef NAMED
#undef TARGET
#undef VECTOR
#undef REGISTERS
#undef X86
#undef ADD_PRODUCTS
#undef NOT_ZERO
#undef NEON
