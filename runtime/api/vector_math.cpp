// Math functions over arrays, from glibc's libmvec where it has them.
#include "support/float_state.hpp"
#include "support/instruction_sets.hpp"

#include <pcc/vector_math.h>

#include <algorithm>
#include <cmath>
#include <cstring>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define PCC_ARGUMENTS_v(T) static_cast<const T*>(x)[k]
#define PCC_ARGUMENTS_vv(T) static_cast<const T*>(x)[k], static_cast<const T*>(y)[k]
#define PCC_ONE_BY_ONE(name, T, shape)                                                                                 \
  for (pcc_i64 k = 0; k < count; ++k) static_cast<T*>(results)[k] = ::name(PCC_ARGUMENTS_##shape(T))

#if defined(__x86_64__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235

namespace {

using double4 [[gnu::vector_size(32)]] = double;
using double8 [[gnu::vector_size(64)]] = double;
using float8 [[gnu::vector_size(32)]] = float;
using float16 [[gnu::vector_size(64)]] = float;

} // namespace

// Each width needs functions of its own, because the target decides how a vector is passed.
#define PCC_DEFINE_LOOP(loop, features)                                                                                \
  template <class T, class Vector, class... More>                                                                      \
  [[gnu::target(features)]] static void loop(Vector (*f)(Vector, More...), pcc_i64 count, T* results, const T* x,      \
                                             const T* y) {                                                             \
    constexpr pcc_i64 width = sizeof(Vector) / sizeof(T);                                                              \
    for (pcc_i64 k = 0; k < count; k += width) {                                                                       \
      /* Spare lanes get a value that is in every function's domain. */                                                \
      Vector a = Vector{} + 1, b = a;                                                                                  \
      const bool whole = k + width <= count;                                                                           \
      const std::size_t part = (count - k) * sizeof(T);                                                                \
      whole ? std::memcpy(&a, x + k, sizeof a) : std::memcpy(&a, x + k, part);                                         \
      if constexpr (sizeof...(More) == 0) {                                                                            \
        a = f(a);                                                                                                      \
      } else {                                                                                                         \
        whole ? std::memcpy(&b, y + k, sizeof b) : std::memcpy(&b, y + k, part);                                       \
        a = f(a, b);                                                                                                   \
      }                                                                                                                \
      whole ? std::memcpy(results + k, &a, sizeof a) : std::memcpy(results + k, &a, part);                             \
    }                                                                                                                  \
  }
PCC_DEFINE_LOOP(with_avx2, "avx2")
PCC_DEFINE_LOOP(with_avx512, "avx512f")

#define PCC_PARAMETERS_v(type) type
#define PCC_PARAMETERS_vv(type) type, type

// Only tasks that need AVX2 call these. libmvec is right only when it rounds to nearest.
#define PCC_DEFINE(name, T, half, full, shape, second, ...)                                                            \
  extern "C" T##half _ZGVdN##half##shape##_##name(PCC_PARAMETERS_##shape(T##half));                                    \
  extern "C" T##full _ZGVeN##full##shape##_##name(PCC_PARAMETERS_##shape(T##full));                                    \
  int pcc_vector_##name(pcc_i64 count, void* results, __VA_ARGS__) {                                                   \
    const T *first = static_cast<const T*>(x), *other = static_cast<const T*>(second);                                 \
    if (!pcc::runtime::float_state::rounds_to_nearest()) PCC_ONE_BY_ONE(name, T, shape);                               \
    else if (pcc::runtime::can_use_wide_vectors())                                                                     \
      with_avx512(_ZGVeN##full##shape##_##name, count, static_cast<T*>(results), first, other);                        \
    else with_avx2(_ZGVdN##half##shape##_##name, count, static_cast<T*>(results), first, other);                       \
    return 0;                                                                                                          \
  }

#else

#define PCC_DEFINE(name, T, half, full, shape, second, ...)                                                            \
  int pcc_vector_##name(pcc_i64 count, void* results, __VA_ARGS__) {                                                   \
    PCC_ONE_BY_ONE(name, T, shape);                                                                                    \
    return 0;                                                                                                          \
  }

#endif
// NOLINTEND(bugprone-macro-parentheses)

#define PCC_DEFINE_UNARY(name)                                                                                         \
  PCC_DEFINE(name, double, 4, 8, v, x, const void* x) PCC_DEFINE(name##f, float, 8, 16, v, x, const void* x)
#define PCC_DEFINE_BINARY(name)                                                                                        \
  PCC_DEFINE(name, double, 4, 8, vv, y, const void* x, const void* y)                                                  \
  PCC_DEFINE(name##f, float, 8, 16, vv, y, const void* x, const void* y)
PCC_VECTOR_FUNCTIONS(PCC_DEFINE_UNARY, PCC_DEFINE_BINARY)

// This file is built with -fno-math-errno, so these loops have vector forms.
#if defined(__x86_64__)
#define PCC_WITH_VECTORS [[gnu::target("avx2")]]
#else
#define PCC_WITH_VECTORS
#endif

template <class T> PCC_WITH_VECTORS static int square_roots(pcc_i64 count, T* results, const T* x) {
#pragma omp simd
  for (pcc_i64 k = 0; k < count; ++k) results[k] = std::sqrt(x[k]);
  return 0;
}

int pcc_vector_sqrt(pcc_i64 count, void* results, const void* x) {
  return square_roots(count, static_cast<double*>(results), static_cast<const double*>(x));
}

int pcc_vector_sqrtf(pcc_i64 count, void* results, const void* x) {
  return square_roots(count, static_cast<float*>(results), static_cast<const float*>(x));
}
