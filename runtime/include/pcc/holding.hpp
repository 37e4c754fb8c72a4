// What host code tells the runtime while plain memory is held on a device. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "interval.hpp"

PCC_GENERATED_BEGIN
namespace pcc {
namespace detail {

struct host_bytes {
  pcc_u64 address, size;
};

// One piece of source serves all the instantiations of a template, so each of these takes any type.

template <class Type> host_bytes bytes_of(Type& object) {
  return {reinterpret_cast<pcc_u64>(__builtin_addressof(object)), sizeof object};
}

template <class Type>
auto elements_of(const Type& all, int) -> decltype(sizeof *all.data() * all.size(), host_bytes()) {
  return {reinterpret_cast<pcc_u64>(all.data()), sizeof *all.data() * all.size()};
}
template <class Type> host_bytes elements_of(const Type&, long) { return {}; }

template <class Type> auto first_of(const Type& all, int) -> decltype(sizeof *all.data(), host_bytes()) {
  return {reinterpret_cast<pcc_u64>(all.data()), sizeof *all.data()};
}
template <class Type>
auto first_of(const Type& owner, long) -> decltype(sizeof *owner.get(), owner.get_deleter(), host_bytes()) {
  return {reinterpret_cast<pcc_u64>(owner.get()), sizeof *owner.get()};
}
template <class Type> host_bytes first_at(Type* pointer) { return {reinterpret_cast<pcc_u64>(pointer), sizeof(Type)}; }
template <class Type> auto first_of(const Type& pointer, long) -> decltype(first_at(pointer)) {
  return first_at(pointer);
}

/// Lasts as long as a statement, and says what its own code touches.
class host_use {
public:
  host_use() = default;
  host_use(const host_use&) = delete;
  host_use& operator=(const host_use&) = delete;
  ~host_use() noexcept(false) { end(); }

  host_use& nothing() { return was_holding_ = pcc_hold_plain_memory(1), *this; }
  host_use& anything() { return was_holding_ = pcc_hold_plain_memory(0), *this; }

  template <class Type> host_use& object(Type&& whole, bool writes) { return claim(bytes_of(whole), writes); }
  template <class Type> host_use& elements(const Type& all, bool writes) { return claim(elements_of(all, 0), writes); }
  template <class Type> host_use& element(const Type& all, interval indices, bool writes) {
    return claim(element_of(all, indices, 0), writes);
  }

  void end() {
    const int holding = was_holding_, claims = claims_;
    was_holding_ = -1;
    claims_ = 0;
    if (claims > 0) pcc_drop_claims(claims);
    if (holding >= 0) pcc_hold_plain_memory(holding);
  }

private:
  template <class Type>
  static auto element_of(const Type& all, const interval& indices, int) -> decltype(first_of(all, 0)) {
    constexpr double all_memory = 1e18;
    const host_bytes first = first_of(all, 0);
    const interval bytes = (indices + interval{0, 1}).times(static_cast<double>(first.size));
    const auto low = static_cast<pcc_i64>(maximum(minimum(bytes.low, all_memory), -all_memory));
    const auto high = static_cast<pcc_i64>(maximum(minimum(bytes.high, all_memory), -all_memory));
    return {first.address + static_cast<pcc_u64>(low), static_cast<pcc_u64>(high - low)};
  }
  template <class Type> static host_bytes element_of(const Type&, const interval&, long) { return {}; }

  host_use& claim(host_bytes bytes, bool writes) {
    claims_ += pcc_claim(bytes.address, bytes.size, writes ? PCC_READS | PCC_WRITES : PCC_READS);
    return *this;
  }

  int was_holding_ = -1, claims_ = 0;
};

/// Declared just after a variable, so that its memory is no longer held when it ends.
class end_of_life {
public:
  /// For a variable that may own any memory. Nothing more is held until holding is next turned on.
  end_of_life() = default;

  /// Unless it is `unwanted`, as it is not when it is returned, its contents come back.
  template <class Type>
  end_of_life(Type& variable, bool unwanted)
      : variable_(bytes_of(variable)), elements_(owned_by<Type>), unwanted_(unwanted) {}

  end_of_life(const end_of_life&) = delete;
  end_of_life& operator=(const end_of_life&) = delete;

  ~end_of_life() noexcept(false) {
    if (!elements_) {
      pcc_hold_plain_memory(0);
      return;
    }
    const host_bytes elements = elements_(variable_.address);
    pcc_forget(elements.address, elements.size, unwanted_);
    pcc_forget(variable_.address, variable_.size, unwanted_);
  }

private:
  template <class Type> static auto owned(const Type& all, int) -> decltype(all.capacity(), host_bytes()) {
    return elements_of(all, 0);
  }
  template <class Type> static host_bytes owned(const Type&, long) { return {}; }
  template <class Type> static host_bytes owned_by(pcc_u64 address) {
    return owned(*reinterpret_cast<const Type*>(address), 0);
  }

  host_bytes variable_{};
  host_bytes (*elements_)(pcc_u64) = nullptr;
  bool unwanted_ = false;
};

} // namespace detail
} // namespace pcc
PCC_GENERATED_END
