/* What generated host code needs beyond the interface to the runtime. Programs do not use it directly.
 *
 * That code is both C, from GNU C89 on, and C++. This comes first in a translated file, ahead of the user's feature
 * macros, so it includes no library header.
 */
#ifndef PCC_GENERATED_H
#define PCC_GENERATED_H

/* NOLINTBEGIN(modernize-*,bugprone-macro-parentheses): this header is C. */

/* Generated code goes between these. It may compare a value with itself or keep a dead branch, as the user's code
 * does after inlining, and the user's warning flags are not meant for it. */
#if defined(__clang__)
#define PCC_GENERATED_BEGIN _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#define PCC_GENERATED_END _Pragma("clang diagnostic pop")
#define PCC_UNROLL _Pragma("unroll")
#define PCC_KEEP_ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
/* Clang's own pragma is a demand, and warns where the loop has no vector form. */
#define PCC_VECTORISE
#else
#define PCC_PRAGMA(text) _Pragma(#text)
#define PCC_IGNORE(warning) PCC_PRAGMA(GCC diagnostic ignored warning)
/* clang-format off */
#ifdef __cplusplus
#define PCC_IGNORE_FOR_LANGUAGE \
  PCC_IGNORE("-Wold-style-cast") PCC_IGNORE("-Wuseless-cast") PCC_IGNORE("-Wzero-as-null-pointer-constant")
#else
#define PCC_IGNORE_FOR_LANGUAGE \
  PCC_IGNORE("-Wpedantic") PCC_IGNORE("-Wlong-long") PCC_IGNORE("-Wdeclaration-after-statement") \
  PCC_IGNORE("-Wc90-c99-compat") PCC_IGNORE("-Wc99-c11-compat") PCC_IGNORE("-Wbad-function-cast") \
  PCC_IGNORE("-Wunsuffixed-float-constants")
#endif
#define PCC_GENERATED_BEGIN \
  _Pragma("GCC diagnostic push") PCC_IGNORE_FOR_LANGUAGE PCC_IGNORE("-Wunused-parameter") \
  PCC_IGNORE("-Wunused-variable") PCC_IGNORE("-Wunused-but-set-variable") PCC_IGNORE("-Wunused-but-set-parameter") \
  PCC_IGNORE("-Wuninitialized") PCC_IGNORE("-Wmaybe-uninitialized") PCC_IGNORE("-Wtype-limits") \
  PCC_IGNORE("-Wtautological-compare") PCC_IGNORE("-Wbool-compare") PCC_IGNORE("-Wdiv-by-zero") \
  PCC_IGNORE("-Wshift-count-overflow") PCC_IGNORE("-Wshift-count-negative") PCC_IGNORE("-Warray-bounds") \
  PCC_IGNORE("-Wstringop-overflow") PCC_IGNORE("-Waggressive-loop-optimizations") PCC_IGNORE("-Woverflow") \
  PCC_IGNORE("-Wcast-qual") PCC_IGNORE("-Wcast-align") PCC_IGNORE("-Wfloat-equal") PCC_IGNORE("-Wconversion") \
  PCC_IGNORE("-Wsign-conversion") PCC_IGNORE("-Wshadow") PCC_IGNORE("-Woverlength-strings") \
  PCC_IGNORE("-Wmissing-field-initializers") PCC_IGNORE("-Wduplicated-branches") PCC_IGNORE("-Wredundant-decls")
/* clang-format on */
#define PCC_GENERATED_END _Pragma("GCC diagnostic pop")
#define PCC_UNROLL _Pragma("GCC unroll 64")
#define PCC_KEEP_ROLLED _Pragma("GCC unroll 1")
#define PCC_VECTORISE _Pragma("GCC ivdep")
#endif

/* What comes before a task. GCC optimises it whatever the user's flags are; Clang has no way to. `fusing` is a value of
 * -ffp-contract. A short loop that crosses a cache line of code runs a third slower. */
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

/* See pcc_loop. */
#define PCC_WORK_SCALE 1

/* C has no namespaces, so a kernel's functions and tables have its name, PCC_KERNEL, in theirs. */
#define PCC_PASTE_NAME(kernel, name) pcc_##kernel##_##name
#define PCC_NAME_IN(kernel, name) PCC_PASTE_NAME(kernel, name)
#define PCC_OWN(name) PCC_NAME_IN(PCC_KERNEL, name)

#define PCC_HELPER static __inline__ __attribute__((always_inline, unused))

PCC_GENERATED_BEGIN
#include <pcc/abi.h>
#include <pcc/vector_math.h>

#ifdef __cplusplus
#define PCC_EXTERN extern "C"
#define PCC_BIT_CAST __builtin_bit_cast
typedef bool pcc_bool;
#else
#define PCC_EXTERN extern
#define PCC_BIT_CAST(type, value)                                                                                      \
  __extension__({                                                                                                      \
    __auto_type pcc_from = (value);                                                                                    \
    type pcc_to;                                                                                                       \
    __builtin_memcpy(&pcc_to, &pcc_from, sizeof pcc_to);                                                               \
    pcc_to;                                                                                                            \
  })
typedef _Bool pcc_bool;
#endif

/* Each scalar type, after its name in the IR. An f16 is held as its bits. */
/* clang-format off */
#define PCC_FOR_EACH_SCALAR(apply) \
  apply(bool, pcc_bool) apply(i8, signed char) apply(u8, unsigned char) apply(i16, short) apply(u16, unsigned short) \
  apply(i32, int) apply(u32, unsigned) apply(i64, pcc_i64) apply(u64, pcc_u64) apply(f16, unsigned short) \
  apply(f32, float) apply(f64, double)
/* clang-format on */

/* Any memory may be read and written through pcc_any_T. pcc_read_T is for memory that is current on the host. */
#define PCC_DEFINE_SCALAR(name, type)                                                                                  \
  typedef type __attribute__((may_alias)) pcc_any_##name;                                                              \
  PCC_HELPER type pcc_read_##name(pcc_i64 address) {                                                                   \
    type value;                                                                                                        \
    __builtin_memcpy(&value, (const void*)address, sizeof value);                                                      \
    return value;                                                                                                      \
  }                                                                                                                    \
  PCC_HELPER type pcc_from_slot_##name(pcc_slot slot) {                                                                \
    type value;                                                                                                        \
    __builtin_memcpy(&value, &slot, sizeof value);                                                                     \
    return value;                                                                                                      \
  }                                                                                                                    \
  PCC_HELPER pcc_slot pcc_to_slot_##name(type value) {                                                                 \
    pcc_slot slot = 0;                                                                                                 \
    __builtin_memcpy(&slot, &value, sizeof value);                                                                     \
    return slot;                                                                                                       \
  }                                                                                                                    \
  PCC_HELPER type pcc_minimum_##name(type a, type b) { return b < a ? b : a; }                                         \
  PCC_HELPER type pcc_maximum_##name(type a, type b) { return a < b ? b : a; }
PCC_FOR_EACH_SCALAR(PCC_DEFINE_SCALAR) /* NOLINT(*-int-to-ptr) */

/* fmin and fmax, in a form that needs no call and has vector instructions. */
PCC_HELPER float pcc_fmin_f32(float a, float b) { return __builtin_isnan(a) ? b : pcc_minimum_f32(a, b); }
PCC_HELPER float pcc_fmax_f32(float a, float b) { return __builtin_isnan(a) ? b : pcc_maximum_f32(a, b); }
PCC_HELPER double pcc_fmin_f64(double a, double b) { return __builtin_isnan(a) ? b : pcc_minimum_f64(a, b); }
PCC_HELPER double pcc_fmax_f64(double a, double b) { return __builtin_isnan(a) ? b : pcc_maximum_f64(a, b); }

PCC_HELPER int pcc_leading_zeros_u32(unsigned x) { return x == 0 ? 32 : __builtin_clz(x); }
PCC_HELPER int pcc_leading_zeros_u64(pcc_u64 x) { return x == 0 ? 64 : __builtin_clzll(x); }

#ifdef __FLT16_MAX__
PCC_HELPER float pcc_from_half(unsigned short bits) { return (float)PCC_BIT_CAST(_Float16, bits); }
PCC_HELPER unsigned short pcc_to_half_f32(float x) { return PCC_BIT_CAST(unsigned short, (_Float16)x); }
PCC_HELPER unsigned short pcc_to_half_f64(double x) { return PCC_BIT_CAST(unsigned short, (_Float16)x); }
#endif
PCC_GENERATED_END

/* NOLINTEND(modernize-*,bugprone-macro-parentheses) */

#endif
