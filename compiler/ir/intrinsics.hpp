// The functions that the IR knows, and the facts about each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pcc::ir {

enum class intrinsic : std::uint8_t {
  none, ///< of a node that is no call
#define PCC_INTRINSIC(name, kind, signature, cost) name,
#include "ir/intrinsics.def"
};

enum class intrinsic_kind : std::uint8_t { math, spelling, work_item, target, placeholder, host };

struct intrinsic_facts {
  std::string_view name;
  intrinsic_kind kind = intrinsic_kind::placeholder;
  /// The result and then the parameters, one letter each: `f` is the call's floating-point type (f32 or f64), `i` is
  /// i32, `l` is i64, `b` is boolean, `u` is the call's u32 or u64, `p` is a pointer and `?` is any type. Empty where
  /// nothing is fixed.
  std::string_view signature;
  int cost = 0; ///< in simple operations, roughly
};

inline constexpr std::array intrinsics{
    intrinsic_facts{},
#define PCC_INTRINSIC(name, kind, signature, cost) intrinsic_facts{#name, intrinsic_kind::kind, signature, cost},
#include "ir/intrinsics.def"
};

constexpr const intrinsic_facts& facts_of(intrinsic f) { return intrinsics.at(static_cast<std::size_t>(f)); }
constexpr bool is_math(intrinsic f) { return facts_of(f).kind == intrinsic_kind::math; }

constexpr std::optional<intrinsic> find_intrinsic(std::string_view name) {
  for (std::size_t k = 1; k < intrinsics.size(); ++k)
    if (intrinsics.at(k).name == name) return static_cast<intrinsic>(k);
  return std::nullopt;
}

} // namespace pcc::ir
