#include "parallelise/scan/slopes.hpp"

#include <utility>

namespace pcc::parallelise {

using namespace ir;

slopes::slopes(const region& r, const block& body, variable* counter)
    : region_(&r), moving_(derived_from({counter}, body)), known_{{counter, polynomial(1)}} {
  walk(body, [&](const stmt& s) {
    const auto* a = s.as<assign>();
    if (const auto slope = a && moves(a->value) ? of(a->value) : std::nullopt) known_.try_emplace(a->target, *slope);
  });
  for (std::size_t before = 0; std::exchange(before, known_.size()) != known_.size();)
    walk(body, [&](const stmt& s) {
      const auto* a = s.as<assign>();
      if (a && known_.contains(a->target) && of(a->value) != known_.at(a->target)) known_.erase(a->target);
    });
}

std::optional<polynomial> slopes::of(const expr& e) const {
  if (!moves(e)) return polynomial();
  if (!is_integer(e->type) || size_of(e->type) < 4) return std::nullopt;
  if (e->variable) return known_.contains(e->variable) ? std::optional(known_.at(e->variable)) : std::nullopt;
  const auto& x = e->operands;
  if (e->op == op::convert) return of(x[0]);
  if (e->op == op::select) return !moves(x[0]) && of(x[1]) == of(x[2]) ? of(x[1]) : std::nullopt;
  const auto a = of(x[0]), b = x.size() == 2 ? of(x[1]) : std::nullopt;
  if (!a || !b) return std::nullopt;
  const auto factor = [](const expr& part) { return polynomial::of(convert(type::i64, part)); };
  switch (e->op) {
  case op::add: return *a + *b;
  case op::subtract: return *a - *b;
  case op::multiply:
    if (region_->is_invariant(x[0])) return *b * factor(x[0]);
    return region_->is_invariant(x[1]) ? std::optional(*a * factor(x[1])) : std::nullopt;
  case op::shift_left:
    if (const auto bits = constant_of(x[1]); bits && *bits >= 0 && *bits < 31) return *a * polynomial(1 << *bits);
    return std::nullopt;
  default: return std::nullopt;
  }
}

variable_set slopes::linear() const {
  variable_set all;
  for (const auto& entry : known_) all.insert(entry.first);
  return all;
}

} // namespace pcc::parallelise
