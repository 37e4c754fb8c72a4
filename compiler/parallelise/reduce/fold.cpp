#include "parallelise/reduce/fold.hpp"

#include "analysis/liveness.hpp"
#include "parallelise/reduce/reductions.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {

using namespace analysis;
using namespace ir;

bool fold::applies(op o) { return operation.value_or(o) == o && (operation = o).has_value(); }

bool fold::one_carries(const expr& a, const expr& b) {
  return is_tainted(a) ? !is_tainted(b) && carries(a) : carries(b);
}

bool fold::carries(const expr& e) {
  types_.push_back(e->type);
  if (is_running_(e)) return true;
  const auto& x = e->operands;
  const bool on_booleans = type_ == type::boolean;
  switch (e->op) {
  case op::constant: return on_booleans && applies(e->integer != 0 ? op::logical_or : op::logical_and);
  case op::convert: return carries(x[0]);
  case op::add:
  case op::multiply:
  case op::minimum:
  case op::maximum:
  case op::logical_and:
  case op::logical_or: return applies(e->op) && one_carries(x[0], x[1]);
  case op::subtract: return applies(op::add) && !is_tainted(x[1]) && carries(x[0]);
  case op::divide: return is_float(e->type) && applies(op::multiply) && !is_tainted(x[1]) && carries(x[0]);
  case op::bit_and: return applies(on_booleans ? op::logical_and : e->op) && one_carries(x[0], x[1]);
  case op::bit_or: return applies(on_booleans ? op::logical_or : e->op) && one_carries(x[0], x[1]);
  case op::logical_not: return on_booleans && applies(op::not_equal) && carries(x[0]);
  case op::not_equal:
    if (constant_of(x[1]) == 0) return (tested_ = true) && carries(x[0]);
    if (!on_booleans) return false;
    [[fallthrough]];
  case op::bit_xor: {
    const auto is_bit = [](const expr& a) {
      return constant_of(a) == 1 || (a->op == op::convert && a->operands[0]->type == type::boolean);
    };
    return (!on_booleans || (is_bit(x[0]) && is_bit(x[1]))) && applies(on_booleans ? op::not_equal : e->op) &&
           one_carries(x[0], x[1]);
  }
  case op::select:
    if (!is_tainted(x[0])) return carries(x[1]) && carries(x[2]);
    return is_tainted(x[1]) ? carries(negation(x[0]), x[2], x[1]) : carries(x[0], x[1], x[2]);
  case op::call:
    if (e->callee == intrinsic::fma) return applies(op::add) && !is_tainted(x[0]) && !is_tainted(x[1]) && carries(x[2]);
    skips_nan = true;
    return (e->callee == intrinsic::fmin || e->callee == intrinsic::fmax) &&
           applies(e->callee == intrinsic::fmin ? op::minimum : op::maximum) && one_carries(x[0], x[1]);
  default: return false;
  }
}

bool fold::carries(const expr& condition, const expr& value, const expr& kept) {
  if (is_tainted(value)) return false;
  if (type_ == type::boolean) {
    // `if (ok && c) ok = x` can only clear it, and `if (!found && c) found = x` can only set it.
    if (condition->op == op::logical_and) {
      const expr &a = condition->operands[0], &b = condition->operands[1];
      return is_tainted(a) != is_tainted(b) && carries(is_tainted(a) ? a : b, value, kept);
    }
    return same(condition, kept) ? applies(op::logical_and)
                                 : same(negation(condition), kept) && applies(op::logical_or);
  }
  const auto c = contest_in(condition, [&](const expr& e) { return is_tainted(e); });
  compared_ = true;
  expr bare = kept;
  while (c && bare->op == op::convert && !same(bare, c->best)) bare = bare->operands[0];
  takes_nan |= c && c->on_nan;
  return c && (may_take_nan || !c->on_nan) && same(bare, c->best) && is_candidate(*c, value, *body_) &&
         applies(c->least ? op::minimum : op::maximum) && carries(kept);
}

bool fold::is_sound() const {
  if (!operation) return true;
  const bool logical = operation == op::logical_and || operation == op::logical_or || operation == op::not_equal;
  if (logical) return std::ranges::none_of(types_, is_float);
  if (tested_ || type_ == type::boolean || (skips_nan && compared_)) return false;
  const bool orders = operation == op::minimum || operation == op::maximum;
  return std::ranges::all_of(types_, [&](type t) {
    if (is_float(type_)) return is_float(t) && size_of(t) >= size_of(type_);
    return is_integer(t) && size_of(t) >= size_of(type_) &&
           (!orders || t == type_ || (t == type::i32 && size_of(type_) < 4));
  });
}

void evaluate_eagerly(block& body, const variable* v, const carried_state& state) {
  const auto is_local = [&](const block& part, const assign* except) {
    bool local = !escapes(part);
    walk(part, [&](const stmt& s) {
      const auto* a = s.as<assign>();
      local &= !s.as<store>() &&
               (!a || a == except || (!state.starts.contains(a->target) && !state.results.contains(a->target)));
    });
    return local;
  };
  std::set<const variable*> running{v};
  const auto is_running = [&](const expr& e) {
    return any_of(e, [&](const expr& part) { return running.contains(part->variable); });
  };
  replace_statements(body, [&](stmt& s, block& out) {
    auto* choice = s.as<branch>();
    if (choice && is_running(choice->condition) && choice->then.size() < choice->otherwise.size())
      *choice = {negation(choice->condition), std::move(choice->otherwise), std::move(choice->then)};
    const auto* last = choice && choice->then.size() > 1 ? choice->then.back().as<assign>() : nullptr;
    const auto* other = last && choice->otherwise.size() == 1 ? choice->otherwise[0].as<assign>() : nullptr;
    if (last && is_running(choice->condition) && last->target->type == type::boolean && is_local(choice->then, last) &&
        (other ? other->target == last->target : choice->otherwise.empty())) {
      const assign merged{last->target,
                          select(choice->condition, last->value, other ? other->value : use(last->target))};
      const block before(choice->then.begin(), std::prev(choice->then.end()));
      // What the statements assign must mean nothing outside them.
      std::map<const variable*, int> outside;
      visit(state.body, [&](const expr& e) { ++outside[e->variable]; });
      visit(choice->then, [&](const expr& e) { --outside[e->variable]; });
      if (std::ranges::none_of(outside,
                               [&](const auto& entry) { return entry.second > 0 && assigns(before, entry.first); })) {
        append(out, before);
        s.kind = merged;
      }
    }
    if (const auto* a = s.as<assign>(); a && a->target->type == type::boolean && is_running(a->value))
      running.insert(a->target);
    out.push_back(std::move(s));
  });
}

std::set<const variable*> derived_from(const variable* v, const block& body) {
  std::set<const variable*> group{v};
  for (std::size_t before = 0; before != group.size();) {
    before = group.size();
    walk(body, [&](const stmt& s) {
      const auto* a = s.as<assign>();
      if (a && any_of(a->value, [&](const expr& e) { return group.contains(e->variable); })) group.insert(a->target);
    });
  }
  return group;
}

bool fold::only_carries(block& body, const std::set<const variable*>& group) {
  return std::ranges::all_of(body, [&](stmt& s) {
    if (const auto* a = s.as<assign>()) return !group.contains(a->target) || carries(a->value);
    if (const auto* choice = s.as<branch>(); choice && is_tainted(choice->condition)) {
      const auto* a = choice->then.size() == 1 && choice->otherwise.empty() ? choice->then[0].as<assign>() : nullptr;
      if (!a || !carries(choice->condition, a->value, use(a->target))) return false;
      // Without the branch, it has a vector form.
      s.kind = assign{a->target, select(choice->condition, a->value, use(a->target))};
      return true;
    }
    return std::ranges::none_of(exprs_of(s), [&](const expr* e) { return is_tainted(*e); }) &&
           std::ranges::all_of(blocks_of(s), [&](block* inner) { return only_carries(*inner, group); });
  });
}

expr fold::apply(op o, const expr& a, const expr& b) const {
  const type t = a->type;
  if (o == op::minimum || o == op::maximum) {
    if (skips_nan) return call(t, o == op::minimum ? intrinsic::fmin : intrinsic::fmax, {a, b});
    if (is_float(t)) return select(o == op::minimum ? less(b, a) : less(a, b), b, a);
  }
  return binary(o, a, b);
}

bool match_fold(carried_state& state, variable* v, reductions& found) {
  block body = state.body;
  evaluate_eagerly(body, v, state);
  const std::set<const variable*> group = derived_from(v, body);
  for (const variable_set* others : {&state.carried, &state.results})
    if (std::ranges::any_of(*others, [&](const variable* other) { return other != v && group.contains(other); }))
      return false;
  fold running(v->type, [&](const expr& e) { return group.contains(e->variable); }, state.body);
  if (!running.only_carries(body, group) || !running.is_sound()) return false;
  state.body = std::move(body);

  const type t = v->type;
  const op o = running.operation.value_or(op::minimum);
  const expr start = state.starts.at(v);
  expr identity = start;
  if (o == op::add || o == op::bit_xor || o == op::not_equal)
    identity = is_float(t) ? convert(t, real(-0.0, type::f32)) : zero(t);
  if (o == op::multiply) identity = convert(t, integer(1));
  const expr other = found.add(*state.region.symbols, v, start, identity);
  const bool logical = o == op::logical_and || o == op::logical_or;
  const type wide = logical ? type::boolean : t == type::f16 ? type::f32 : size_of(t) < 4 ? type::i32 : t;
  expr merged = convert(t, running.apply(o, convert(wide, use(v)), convert(wide, other)));
  // An integer that is used as a truth value becomes 0 or 1 only once an iteration updates it.
  if (logical && t != type::boolean)
    merged = select(equal(other, start), use(v), select(equal(use(v), start), other, merged));
  found.combine.push_back({assign{v, merged}, state.region.where});

  static const std::map<op, std::string_view> names{{op::add, "a sum"},
                                                    {op::multiply, "a product"},
                                                    {op::minimum, "a minimum"},
                                                    {op::maximum, "a maximum"},
                                                    {op::bit_and, "a bitwise and"},
                                                    {op::bit_or, "a bitwise or"},
                                                    {op::bit_xor, "an exclusive or"},
                                                    {op::not_equal, "an exclusive or"},
                                                    {op::logical_and, "a logical and"},
                                                    {op::logical_or, "a logical or"}};
  found.explanation.push_back(fmt::format("'{}' is reduced as {}", v->name, names.at(o)));
  return true;
}

} // namespace pcc::parallelise
