// What generated host code needs beyond the interface to the runtime. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "abi.h"
#include "vector_math.h"

// Generated code goes between these. It may compare a value with itself or keep a dead branch, as the user's code
// does after inlining, and the user's warning flags are not meant for it.
#if defined(__clang__)
#define PCC_GENERATED_BEGIN _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#define PCC_GENERATED_END _Pragma("clang diagnostic pop")
#define PCC_UNROLL _Pragma("unroll")
#define PCC_KEEP_ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
// Clang's own pragma is a demand, and warns where the loop has no vector form.
#define PCC_VECTORISE
#else
#define PCC_PRAGMA(text) _Pragma(#text)
#define PCC_IGNORE(warning) PCC_PRAGMA(GCC diagnostic ignored warning)
#define PCC_GENERATED_BEGIN                                                                                            \
  _Pragma("GCC diagnostic push") PCC_IGNORE("-Wunused-parameter") PCC_IGNORE("-Wunused-variable")                      \
      PCC_IGNORE("-Wunused-but-set-variable") PCC_IGNORE("-Wunused-but-set-parameter") PCC_IGNORE("-Wuninitialized")   \
          PCC_IGNORE("-Wmaybe-uninitialized") PCC_IGNORE("-Wtype-limits") PCC_IGNORE("-Wtautological-compare")         \
              PCC_IGNORE("-Wbool-compare") PCC_IGNORE("-Wdiv-by-zero") PCC_IGNORE("-Wshift-count-overflow")            \
                  PCC_IGNORE("-Wshift-count-negative") PCC_IGNORE("-Warray-bounds") PCC_IGNORE("-Wstringop-overflow")  \
                      PCC_IGNORE("-Waggressive-loop-optimizations") PCC_IGNORE("-Woverflow")                           \
                          PCC_IGNORE("-Wold-style-cast") PCC_IGNORE("-Wcast-qual") PCC_IGNORE("-Wcast-align")          \
                              PCC_IGNORE("-Wuseless-cast") PCC_IGNORE("-Wfloat-equal") PCC_IGNORE("-Wconversion")      \
                                  PCC_IGNORE("-Wsign-conversion") PCC_IGNORE("-Wshadow")                               \
                                      PCC_IGNORE("-Woverlength-strings") PCC_IGNORE("-Wmissing-field-initializers")    \
                                          PCC_IGNORE("-Wduplicated-branches")
#define PCC_GENERATED_END _Pragma("GCC diagnostic pop")
#define PCC_UNROLL _Pragma("GCC unroll 64")
#define PCC_KEEP_ROLLED _Pragma("GCC unroll 1")
#define PCC_VECTORISE _Pragma("GCC ivdep")
#endif

// Generated code is C++11, but for two later forms that both compilers take in any standard: a switch with an
// initialiser, and a capture with one. They stand among the user's own lines.
#if __cplusplus < 201703L
#pragma GCC diagnostic ignored "-Wc++14-extensions"
#pragma GCC diagnostic ignored "-Wc++17-extensions"
#endif

// Under a name of its own, since the program may or may not include <omp.h>.
extern "C" int pcc_team_size() __asm__("omp_get_num_threads");

// What comes before a task. GCC optimises it whatever the user's flags are; Clang has no way to. `fusing` is a value of
// -ffp-contract. A short loop that crosses a cache line of code runs a third slower.
#if defined(__clang__)
#define PCC_OPTIMISE(level, fusing)
#define PCC_NO_FUSING _Pragma("clang fp contract(off)")
#define PCC_PREFER_WIDE
#else
#define PCC_OPTIMISE(level, fusing)                                                                                    \
  __attribute__((optimize(level, "no-trapping-math", "align-loops=32", "fp-contract=" fusing)))
#define PCC_NO_FUSING
#define PCC_PREFER_WIDE ",prefer-vector-width=512"
#endif
#if defined(__x86_64__)
#define PCC_TARGET(features) __attribute__((target(features)))
#else
#define PCC_TARGET(features)
#endif
#define PCC_RARELY_RUN(fusing) PCC_OPTIMISE("O1", fusing)
#define PCC_BASELINE(fusing) PCC_OPTIMISE("O2", fusing)
#define PCC_VECTORS(fusing) PCC_OPTIMISE("O3", fusing) PCC_TARGET("avx2,fma")
#define PCC_WIDE_VECTORS(fusing)                                                                                       \
  PCC_OPTIMISE("O3", fusing) PCC_TARGET("avx512f,avx512dq,avx512bw,avx512vl,fma" PCC_PREFER_WIDE)

// See pcc_loop.
#define PCC_WORK_SCALE 1

#define PCC_INLINE __attribute__((always_inline)) inline

PCC_GENERATED_BEGIN
namespace pcc::detail {

// Types through which any memory may be read and written.
using any_i8 [[gnu::may_alias]] = signed char;
using any_u8 [[gnu::may_alias]] = unsigned char;
using any_i16 [[gnu::may_alias]] = short;
using any_u16 [[gnu::may_alias]] = unsigned short;
using any_i32 [[gnu::may_alias]] = int;
using any_u32 [[gnu::may_alias]] = unsigned;
using any_i64 [[gnu::may_alias]] = long long;
using any_u64 [[gnu::may_alias]] = unsigned long long;
using any_f16 [[gnu::may_alias]] = unsigned short;
using any_f32 [[gnu::may_alias]] = float;
using any_f64 [[gnu::may_alias]] = double;

template <class Scalar> PCC_INLINE Scalar from_slot(pcc_slot slot) {
  Scalar value;
  __builtin_memcpy(&value, &slot, sizeof value);
  return value;
}

template <class Scalar> PCC_INLINE pcc_slot to_slot(Scalar value) {
  pcc_slot slot = 0;
  __builtin_memcpy(&slot, &value, sizeof value);
  return slot;
}

template <class Scalar> PCC_INLINE Scalar minimum(Scalar a, Scalar b) { return b < a ? b : a; }
template <class Scalar> PCC_INLINE Scalar maximum(Scalar a, Scalar b) { return a < b ? b : a; }

// fmin and fmax, in a form that needs no call and has vector instructions.
template <class Scalar> PCC_INLINE Scalar least_number(Scalar a, Scalar b) {
  return __builtin_isnan(a) ? b : minimum(a, b);
}
template <class Scalar> PCC_INLINE Scalar greatest_number(Scalar a, Scalar b) {
  return __builtin_isnan(a) ? b : maximum(a, b);
}

PCC_INLINE int leading_zeros(unsigned x) { return x == 0 ? 32 : __builtin_clz(x); }
PCC_INLINE int leading_zeros(unsigned long long x) { return x == 0 ? 64 : __builtin_clzll(x); }

#ifdef __FLT16_MAX__
PCC_INLINE float from_half(unsigned short bits) { return static_cast<float>(__builtin_bit_cast(_Float16, bits)); }
template <class Scalar> PCC_INLINE unsigned short to_half(Scalar x) {
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(x));
}
#endif

} // namespace pcc::detail
PCC_GENERATED_END
