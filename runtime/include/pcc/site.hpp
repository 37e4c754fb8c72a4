// What the site of a marked loop needs in C++. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include <pcc/generated.hpp>
#include <pcc/site.h>

PCC_GENERATED_BEGIN
namespace pcc::detail {

PCC_INLINE pcc_i64 to_integer(const void* pointer) { return reinterpret_cast<pcc_i64>(pointer); }

/// Gives a number an address, until the end of the full expression.
PCC_INLINE const pcc_u64& temporary(const pcc_u64& value) { return value; } // NOLINT(*-return-const-ref-from-parameter)

/// The first byte of an element of a parameter pack. Another instantiation's pack may be shorter.
template <class... Type> PCC_INLINE const char& pack_element(unsigned place, const Type&... all) {
  const void* const addresses[] = {__builtin_addressof(all)..., ""};
  return *static_cast<const char*>(addresses[minimum<unsigned>(place, sizeof...(Type))]);
}

/// What a loop's site falls back on if the translator did not meet it with these types.
template <pcc_u64... Numbers> struct unknown_site {
  static_assert(sizeof...(Numbers) == 0, "pcc and the host compiler disagree about the types that this parallel loop "
                                         "uses: give both the same macros and flags");
};

} // namespace pcc::detail
PCC_GENERATED_END
