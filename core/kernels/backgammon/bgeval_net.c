/* Builds the nets' arithmetic for each kind of processor. */
#include "bgeval_net.h"

#include <string.h>

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#else
#define INLINE static inline
#define ALIGNED
#endif

#define NAMED(name) name##_portable
#define TARGET
#include "bgeval_layers.h"

#define NAMED(name) name##_vectors
#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define HAS_VECTORS __builtin_cpu_supports("avx2")
#define TARGET __attribute__((target("avx2")))
#define AVX2
#include "bgeval_layers.h"
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#define HAS_VECTORS 1
#define TARGET
#define NEON
#include "bgeval_layers.h"
#endif

const bg_path *bg_choose_path(int portable) {
    static const bg_path PORTABLE = {run_portable, sift_portable};
#ifdef HAS_VECTORS
    static const bg_path VECTORS = {run_vectors, sift_vectors};
    if (!portable && HAS_VECTORS) return &VECTORS;
#endif
    (void)portable;
    return &PORTABLE;
}
