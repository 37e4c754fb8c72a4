#include "simplify/inductions.hpp"

#include "analysis/effects.hpp"

#include <algorithm>

namespace pcc::simplify {

using namespace ir;

namespace {

/// Whether a store of one type can change a value of another, by the language's rules on aliasing.
bool may_alias(type stored, type loaded) {
  return size_of(stored) == 1 || size_of(loaded) == 1 ||
         (size_of(stored) == size_of(loaded) && is_float(stored) == is_float(loaded));
}

} // namespace

inductions::inductions(const region& r, const block& body, const variable* index, bool marked) : region_(&r) {
  assignments_ = analysis::count_assignments(body);
  if (index) ++assignments_[index];
  walk(body, [&](const stmt& s) {
    if (const auto* write = s.as<store>()) stores_.push_back(*write);
    if (const auto* update = s.as<atomic_update>()) stores_.push_back({nullptr, update->offset, update->value});
  });
  std::map<const variable*, int> explained;
  for (const stmt& s : body) {
    const auto* a = s.as<assign>();
    const expr step = a ? step_of(a->value, a->target) : nullptr;
    if (!step || (marked && r.is_in_body(s.where))) continue;
    expr& total = steps[a->target];
    total = total ? total + step : step;
    ++explained[a->target];
    if (a->value->op == op::convert || a->value->type == type::u64) wrapping.insert(a->target);
  }
  std::erase_if(steps, [&](const auto& entry) { return explained[entry.first] != assignments_[entry.first]; });
}

bool inductions::is_invariant(const expr& e) const {
  return !any_of(e, [&](const expr& part) {
    if (part->op != op::dereference) return assignments_.contains(part->variable);
    return std::ranges::any_of(stores_, [&](const store& write) {
      const array *a = base_of(write.offset)->array, *b = base_of(part->operands[0])->array;
      const auto is_known = [&](const expr& p) {
        return base_of(p)->array || region_->find_host(base_of(p)->variable);
      };
      const bool distinct = a != b && is_known(write.offset) && is_known(part->operands[0]);
      return !distinct && (!region_->strict_aliasing || may_alias(write.value->type, part->type));
    });
  });
}

expr inductions::slope(const expr& e) const {
  if (is_invariant(e)) return integer(0);
  if (e->op == op::variable) return steps.contains(e->variable) ? steps.at(e->variable) : nullptr;
  if (is_float(e->type) || e->operands.empty()) return nullptr;
  const expr a = slope(e->operands[0]);
  if (!a || e->op == op::convert) return size_of(e->type) >= size_of(e->operands[0]->type) ? a : nullptr;
  const expr b = e->operands.size() == 2 ? slope(e->operands[1]) : nullptr;
  if (!b) return nullptr;
  if (e->op == op::add || e->op == op::advance) return a + b;
  if (e->op == op::subtract) return a - b;
  if (e->op == op::multiply && constant_of(e->operands[1])) return a * convert(type::i64, e->operands[1]);
  if (e->op == op::multiply && constant_of(e->operands[0])) return b * convert(type::i64, e->operands[0]);
  return nullptr;
}

expr inductions::step_of(const expr& value, const variable* v) const {
  const auto is_v = [&](expr e) {
    while (e->op == op::convert && is_integer(e->type) && size_of(e->type) >= size_of(v->type)) e = e->operands[0];
    return e->variable == v;
  };
  const auto amount = [&](const expr& e) {
    if (!is_invariant(e) || reads_memory(e)) return expr();
    // Adding a large unsigned constant is a way to count down.
    const bool was_signed = e->op == op::convert && is_signed(e->operands[0]->type);
    return convert(type::i64, e->type == type::u32 && (constant_of(e) || was_signed) ? convert(type::i32, e) : e);
  };
  if (!is_integer(v->type) && v->type != type::pointer) return nullptr;
  const expr sum = value->op == op::convert ? value->operands[0] : value;
  if (is_float(sum->type) || size_of(sum->type) < size_of(v->type)) return nullptr;
  const bool adds = sum->op == op::add || sum->op == op::advance;
  if (adds && is_v(sum->operands[1])) return amount(sum->operands[0]);
  const expr step = (adds || sum->op == op::subtract) && is_v(sum->operands[0]) ? amount(sum->operands[1]) : nullptr;
  return step && !adds ? integer(0) - step : step;
}

std::vector<expr> inductions::wrapping_parts(const expr& e) const {
  std::vector<expr> parts;
  visit(e, [&](const expr& part) {
    if (!is_integer(part->type) || part->sure || is_invariant(part)) return;
    bool wraps = !is_signed(part->type) || wrapping.contains(part->variable);
    if (part->op == op::convert)
      wraps = part->operands[0]->type != type::pointer && !holds_all_of(part->type, part->operands[0]->type);
    if (wraps) parts.push_back(part);
  });
  return parts;
}

} // namespace pcc::simplify
