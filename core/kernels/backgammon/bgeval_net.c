/* Builds the nets' arithmetic for each kind of processor. */
#include <string.h>

#include "bgeval.h"

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#define UNROLLED _Pragma("GCC unroll 32")
#define ROLLED _Pragma("GCC unroll 1") /* A loop that is unrolled first is not made into vectors. */
#else
#define INLINE static inline
#define ALIGNED
#define UNROLLED
#define ROLLED
#endif

#include "bgeval_inputs.h"

#define NAMED(name) name##_portable
#define TARGET
#include "bgeval_layers.h"

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>

#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2")))
#define VECTOR __m256i
#define REGISTERS 8
#define X86(name) _mm256_##name
#define ADD_PRODUCTS(sum, a, b) _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
#define NOT_ZERO(a) (255 ^ _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(a, (__m256i){0})))
#include "bgeval_layers.h"

#define NAMED(name) name##_avx512
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni,bmi,bmi2")))
#define VECTOR __m512i
#define REGISTERS 24
#define X86(name) _mm512_##name
#define ADD_PRODUCTS _mm512_dpwssd_epi32
#define NOT_ZERO(a) _mm512_test_epi32_mask(a, a)
#include "bgeval_layers.h"

const bg_path *bg_choose_path(int widest) {
    /* Every processor with VNNI has the rest that its path needs. */
    if (widest >= 512 && __builtin_cpu_supports("avx512vnni")) return &path_avx512;
    return widest >= 256 && __builtin_cpu_supports("avx2") ? &path_avx2 : &path_portable;
}
#elif defined(__ARM_NEON)
#include <arm_neon.h>

#define NAMED(name) name##_neon
#define TARGET
#define NEON
#include "bgeval_layers.h"

const bg_path *bg_choose_path(int widest) { return widest >= 128 ? &path_neon : &path_portable; }
#else
const bg_path *bg_choose_path(int widest) {
    (void)widest;
    return &path_portable;
}
#endif
