// Where the value of an expression comes from, and how it changes from one iteration to the next.
#pragma once

#include "frontend/source/clang.hpp"

namespace pcc::frontend {

/// How a number, or the choice of an element, depends on the iteration.
enum class variation : std::uint8_t { none, somehow, one_to_one };

/// What is known of an expression: the outer variable that it is part of or points into, and how it varies.
struct origin {
  const clang::ValueDecl* root = nullptr;
  const clang::FieldDecl* field = nullptr;
  frontend::variation variation = variation::none;
  bool is_outer_self = false; ///< it is the `this` of the function around the loop, whose members are roots

  bool is_scaled = false; ///< the counter has been multiplied, which leaves room for what is added to it
  bool steps = false;     ///< it takes many values within one iteration
  bool is_holder = false; ///< it is an object of the iteration's own, of which only some members lead to the root

  origin with(frontend::variation more) const {
    return {root, field, std::max(variation, more), is_outer_self, is_scaled, steps, is_holder};
  }
  origin blurred() const { return {root, field, std::min(variation, variation::somehow), false, false, steps}; }
};

/// A number that was loaded from an element varies as the data does.
inline variation number(const origin& o) { return (o.root ? o.blurred() : o).variation; }

/// `start + by`. Iterations meet in `i + j`, and not in `i * n + j`.
inline origin moved(const origin& start, const origin& by) {
  const auto spreads = [](const origin& o, variation v) { return o.steps || v == variation::somehow; };
  const bool first_leads = start.variation == variation::one_to_one;
  origin sum = start.with(number(by));
  sum.is_scaled = first_leads ? start.is_scaled : by.is_scaled;
  sum.steps |= by.steps;
  const bool meets = !sum.is_scaled && (first_leads ? spreads(by, number(by)) : spreads(start, start.variation));
  return meets ? sum.blurred() : sum;
}

} // namespace pcc::frontend
