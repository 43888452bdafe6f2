/* A layer's sums and gradients, for GCC or Clang. Most inputs are zero and are skipped, and the two
 * examples of a pair, which are much alike, share each row of weights that is fetched.
 * The last row of weights is the bias. A layer has 16 or 64 outputs, or a multiple of 128. */
#include <string.h>

#define LANES 16
#define BLOCK 8
#define MOST_INPUTS 1024
/* The loss counts this much of each unit's value, since the engine skips those that are zero. */
#define UNIT_COST 2e-6f
#define INLINE static inline __attribute__((always_inline))
#define EACH_VECTOR _Pragma("GCC unroll 8") for (int j = 0; j < block; j++)

#if defined(__x86_64__) && defined(__linux__)
#define CLONED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define CLONED
#endif
#pragma GCC optimize("fp-contract=fast")

typedef float vector __attribute__((vector_size(4 * LANES), aligned(4)));
typedef float half __attribute__((vector_size(2 * LANES)));
typedef float quarter __attribute__((vector_size(LANES)));
typedef int mask __attribute__((vector_size(4 * LANES)));

/* Lists the inputs that either example has, and returns how many. */
INLINE int list_live(const float *one, const float *other, int ins, int *live) {
    unsigned char flags[MOST_INPUTS];
    int count = 0;
    for (int i = 0; i < ins; i++) flags[i] = (one[i] != 0) | (other[i] != 0);
    memset(flags + ins, 0, 8);
    for (int first = 0; first < ins; first += 8) {
        _Pragma("GCC unroll 8") for (int i = first; i < first + 8; i++) {
            live[count] = i;
            count += flags[i];
        }
    }
    return count;
}

INLINE float total(const vector *lanes) {
    union { vector whole; half parts[2]; } first = {*lanes};
    union { half whole; quarter parts[2]; } second = {first.parts[0] + first.parts[1]};
    const quarter last = second.parts[0] + second.parts[1];
    return (last[0] + last[2]) + (last[1] + last[3]);
}

INLINE void forward_pair(const float *in, int ins, const float *weights, int outs, int rectify,
                         float *out, int block) {
    int live[MOST_INPUTS];
    const int count = list_live(in, in + ins, ins, live);
    for (int first = 0; first < outs; first += block * LANES) {
        vector one[BLOCK], other[BLOCK];
        EACH_VECTOR one[j] = other[j] = ((const vector *)(weights + ins * outs + first))[j];
        for (int k = 0; k < count; k++) {
            const vector *row = (const vector *)(weights + live[k] * outs + first);
            const float x = in[live[k]], y = in[ins + live[k]];
            EACH_VECTOR one[j] += x * row[j], other[j] += y * row[j];
        }
        EACH_VECTOR {
            /* A sign bit that is spread over its lane clears a negative sum. */
            const mask a = (mask)one[j], b = (mask)other[j];
            ((vector *)(out + first))[j] = (vector)(a & ~(a >> 31 & -rectify));
            ((vector *)(out + outs + first))[j] = (vector)(b & ~(b >> 31 & -rectify));
        }
    }
}

INLINE void backward_pair(const float *in, int ins, const float *weights, int outs,
                          const float *slope, float *gradient, float *back, int block) {
    int live[MOST_INPUTS];
    const int count = list_live(in, in + ins, ins, live);
    if (back) memset(back, 0, 2 * ins * sizeof *back);
    for (int first = 0; first < outs; first += block * LANES) {
        vector one[BLOCK], other[BLOCK];
        EACH_VECTOR {
            one[j] = ((const vector *)(slope + first))[j];
            other[j] = ((const vector *)(slope + outs + first))[j];
            ((vector *)(gradient + ins * outs + first))[j] += one[j] + other[j];
        }
        for (int k = 0; k < count; k++) {
            const int i = live[k];
            const float x = in[i], y = in[ins + i];
            vector *sums = (vector *)(gradient + i * outs + first);
            EACH_VECTOR sums[j] = sums[j] + x * one[j] + y * other[j];
            if (!back) continue;
            const vector *row = (const vector *)(weights + i * outs + first);
            vector ones = {0}, others = {0};
            EACH_VECTOR ones += row[j] * one[j], others += row[j] * other[j];
            back[i] += total(&ones);
            back[ins + i] += total(&others);
        }
    }
    if (back)
        for (int i = 0; i < 2 * ins; i++) back[i] = in[i] != 0 ? back[i] + UNIT_COST : 0;
}

CLONED void forward(const float *in, int examples, int ins, const float *weights, int outs,
                    int rectify, float *out) {
    for (; examples; examples -= 2, in += 2 * ins, out += 2 * outs) {
        if (outs == 16) forward_pair(in, ins, weights, outs, rectify, out, 1);
        else if (outs == 64) forward_pair(in, ins, weights, outs, rectify, out, 4);
        else forward_pair(in, ins, weights, outs, rectify, out, BLOCK);
    }
}

/* From the loss's `slope` over the outputs, adds up its `gradient` over the weights. Unless `back`
 * is NULL, writes there its slope over the sums that were rectified to make the inputs. */
CLONED void backward(const float *in, int examples, int ins, const float *weights, int outs,
                     const float *slope, float *gradient, float *back) {
    for (; examples; examples -= 2, in += 2 * ins, slope += 2 * outs) {
        if (outs == 16) backward_pair(in, ins, weights, outs, slope, gradient, back, 1);
        else if (outs == 64) backward_pair(in, ins, weights, outs, slope, gradient, back, 4);
        else backward_pair(in, ins, weights, outs, slope, gradient, back, BLOCK);
        if (back) back += 2 * ins;
    }
}
