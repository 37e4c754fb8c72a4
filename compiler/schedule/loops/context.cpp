#include "schedule/loops/context.hpp"

#include "schedule/loops/packable_arrays.hpp"

#include <ranges>

namespace pcc::schedule {

context::context(const ir::kernel& k, const schedule::target& facts)
    : kernel(k), gpu(facts), scratch(k.symbols->new_array("scratch", ir::space::scratch)),
      partials(k.symbols->new_array("partials", ir::space::partials)), packable(packable_arrays(k)),
      constants_(k.scalars.begin(), k.scalars.end()) {}

variable* context::new_variable(std::string name, type t) const {
  return kernel.symbols->new_variable(std::move(name), t, true);
}

array* context::new_array(std::string name, ir::space where, type t, std::int64_t elements) const {
  return kernel.symbols->new_array(std::move(name), where, elements * size_of(t));
}

array* context::slots(type word, std::int64_t count) {
  array*& known = slots_[word];
  if (!known) known = new_array("slots", ir::space::local, word, 0);
  known->bytes = std::max(known->bytes, count * size_of(word));
  return known;
}

variable* context::new_index(std::string name) {
  return *indices_.insert(new_variable(std::move(name), type::i64)).first;
}

expr context::estimate(const expr& count) const {
  // A remainder may stay far below its divisor.
  const auto wraps = [&](const expr& e) { return e->op == op::remainder && !is_launch_constant(e); };
  return any_of(count, wraps) ? nullptr : bounds_.greatest(count);
}

expr context::derive(const std::string& name, const expr& value) {
  if (constant_of(value) || is_derived(value->variable)) return value;
  for (const stmt& s : derived_)
    if (const auto* known = s.as<ir::assign>(); same(known->value, value)) return use(known->target);
  variable* v = new_variable(name, type::i64);
  constants_.insert(v);
  derived_variables_.insert(v);
  derived_.push_back(set(v, value));
  return use(v);
}

block context::with_derived(block body) const {
  std::unordered_set<const variable*> needed;
  const std::function<void(const expr&)> note = [&](const expr& e) {
    if (e->variable && is_derived(e->variable)) needed.insert(e->variable);
  };
  ir::visit(body, note);
  block before;
  for (const stmt& s : std::views::reverse(derived_))
    if (const auto* a = s.as<ir::assign>(); needed.contains(a->target)) {
      ir::visit(a->value, note);
      before.push_back(s);
    }
  body.insert(body.begin(), before.rbegin(), before.rend());
  return body;
}

expr context::written_out(expr e) const {
  for (const stmt& s : std::views::reverse(derived_))
    e = ir::substitute(e, s.as<ir::assign>()->target, s.as<ir::assign>()->value);
  return e;
}

bool context::is_launch_constant(const expr& e) const {
  return !any_of(e, [&](const expr& part) {
    if (part->op == op::variable) return !constants_.contains(part->variable);
    if (part->op == op::divide || part->op == op::remainder) return constant_of(part->operands[1]).value_or(0) <= 0;
    return part->op == op::load || part->op == op::call;
  });
}

variable_set context::accumulators() const {
  variable_set all;
  for (const ir::accumulator& a : kernel.accumulators) all.insert(a.value);
  return all;
}

} // namespace pcc::schedule
