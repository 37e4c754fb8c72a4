/* Functions of <math.h> over arrays, for generated code. Programs do not use them directly.
 *
 * pcc_vector_sin(count, results, x) works on doubles and pcc_vector_sinf on floats. All return 0.
 */
#ifndef PCC_VECTOR_MATH_H
#define PCC_VECTOR_MATH_H

#include <pcc/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
#define PCC_VECTOR_FUNCTIONS(unary, binary) \
  unary(acos) unary(acosh) unary(asin) unary(asinh) unary(atan) unary(atanh) unary(cbrt) unary(cos) unary(cosh) \
  unary(erf) unary(erfc) unary(exp) unary(exp2) unary(exp10) unary(expm1) unary(log) unary(log10) unary(log1p) \
  unary(log2) unary(sin) unary(sinh) unary(tan) unary(tanh) binary(atan2) binary(hypot) binary(pow)
/* clang-format on */

#define PCC_DECLARE_UNARY(name)                                                                                        \
  PCC_API int pcc_vector_##name(pcc_i64, void*, const void*);                                                          \
  PCC_API int pcc_vector_##name##f(pcc_i64, void*, const void*);
#define PCC_DECLARE_BINARY(name)                                                                                       \
  PCC_API int pcc_vector_##name(pcc_i64, void*, const void*, const void*);                                             \
  PCC_API int pcc_vector_##name##f(pcc_i64, void*, const void*, const void*);
PCC_VECTOR_FUNCTIONS(PCC_DECLARE_UNARY, PCC_DECLARE_BINARY)
/* Compilers keep this one scalar, to set errno. */
PCC_DECLARE_UNARY(sqrt)
#undef PCC_DECLARE_UNARY
#undef PCC_DECLARE_BINARY

#ifdef __cplusplus
}
#endif

#endif
