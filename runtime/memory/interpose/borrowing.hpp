// Hooks for functions that cannot take a fault on the memory in their arguments.
#pragma once

#include "memory/host_access.hpp"
#include "memory/interpose/word_hooks.hpp"

namespace pcc::runtime {

/// Whatever the program passes.
inline range bytes_at(std::int64_t first, std::uint64_t count) {
  constexpr std::uint64_t address_space = std::uint64_t{1} << 56;
  return std::uint64_t(first) >= address_space ? range{}
                                               : range{first, first + std::int64_t(std::min(count, address_space))};
}

template <std::size_t Count> struct borrowing_function {
  const char* name;
  void (*borrow)(loan& lent, const word_call<Count>& call);
  callers scope = callers::all;

  [[nodiscard]] long run(const word_call<Count>& call) const {
    loan lent;
    if (!is_in_critical_section()) borrow(lent, call);
    return call.proceed();
  }
};

} // namespace pcc::runtime
