// What the headers for translated C++ share. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include <pcc/generated.h>

// Generated code is C++11, but for two later forms that both compilers take in any standard: a switch with an
// initialiser, and a capture with one. They stand among the user's own lines.
#if __cplusplus < 201703L
#pragma GCC diagnostic ignored "-Wc++14-extensions"
#pragma GCC diagnostic ignored "-Wc++17-extensions"
#endif

#define PCC_INLINE __attribute__((always_inline)) inline

PCC_GENERATED_BEGIN
namespace pcc::detail {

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

} // namespace pcc::detail
PCC_GENERATED_END
