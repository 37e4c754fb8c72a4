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
#define PCC_BASELINE(fusing) PCC_OPTIMISE("O2", fusing)
#define PCC_VECTORS(fusing) PCC_OPTIMISE("O3", fusing) PCC_TARGET("avx2,fma")
#define PCC_WIDE_VECTORS(fusing)                                                                                       \
  PCC_OPTIMISE("O3", fusing) PCC_TARGET("avx512f,avx512dq,avx512bw,avx512vl,fma" PCC_PREFER_WIDE)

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

// The rest is for plans.

#if defined(__x86_64__)
inline bool has_vectors() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
inline bool has_wide_vectors() { return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"); }
#else
inline bool has_vectors() { return true; }
inline bool has_wide_vectors() { return false; }
#endif

inline pcc_i64 low_bits(const void* address) { return static_cast<pcc_i64>(reinterpret_cast<pcc_u64>(address) % 16); }
template <class Scalar> PCC_INLINE double magnitude(Scalar x) {
  return maximum(__builtin_fabs(static_cast<double>(x)), 1.0);
}

/// One task for little work. Otherwise a multiple of `threads`, unless `most` forbids it.
inline pcc_i64 task_count(double worthwhile, pcc_i64 most, pcc_i64 threads = 1) {
  constexpr double worth_a_team = 0.4;
  if (worthwhile < worth_a_team || most <= 1) return 1;
  // A second task for each thread makes threads look at each other's shares.
  if (threads > 1) worthwhile /= 8;
  if (worthwhile >= static_cast<double>(most)) return most;
  return minimum(maximum<pcc_i64>(static_cast<pcc_i64>(worthwhile) / threads, 1) * threads, most);
}

/// The place of option number `candidate` among those that rank with the first that can run. Rank 0 cannot.
template <class... Ranks> int choose(int candidate, bool& found, Ranks... each) {
  const int ranks[] = {each...};
  int first = -1;
  for (int k = 0; k < static_cast<int>(sizeof...(each)); ++k) {
    if (ranks[k] < (first < 0 ? 1 : ranks[first])) continue;
    if (first < 0) first = k;
    if (candidate-- != 0) continue;
    found = found || k != first;
    return k;
  }
  return first;
}

inline void add_step(pcc_plan* plan, const char* entry, decltype(pcc_step::task) task, pcc_i64 groups, int group_size,
                     pcc_i64 scratch_bytes, bool writes_partials) {
  plan->steps[plan->step_count++] = {entry, task, {groups, 1, 1}, {group_size, 1, 1}};
  plan->scratch_bytes = maximum(plan->scratch_bytes, scratch_bytes);
  if (writes_partials) plan->partial_count = groups;
}

/// For the last step. CUDA's compiler must know of a large group, to keep the registers of each work-item few.
inline void size_groups(pcc_plan* plan, const pcc_target* target, pcc_i64 items, pcc_i64 local_bytes) {
  pcc_step& step = plan->steps[plan->step_count - 1];
  step.local[0] = static_cast<int>(items);
  step.local_bytes = static_cast<int>(local_bytes);
  if (target->language == PCC_LANGUAGE_CUDA && items > 256)
    plan->defines[plan->define_count++] = {"PCC_GROUP_LIMIT", items > 512 ? 1024 : 512};
}

} // namespace pcc::detail
PCC_GENERATED_END
