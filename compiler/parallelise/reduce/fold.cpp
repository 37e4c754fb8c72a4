#include "parallelise/reduce/fold.hpp"
#include "analysis/definitions.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/selection.hpp"
#include <algorithm>
#include <limits>

namespace pcc::parallelise {

using namespace analysis;
using namespace ir;

bool fold::applies(op o) { return operation.value_or(o) == o && (operation = o).has_value(); }

bool fold::one_carries(const expr& a, const expr& b) {
  return running_.is_read_by(a) ? !running_.is_read_by(b) && carries(a) : carries(b);
}

bool fold::fits(const expr& candidate) const {
  if (!is_integer(candidate->type) || size_of(candidate->type) <= size_of(type_)) return true;
  const expr value = bare(definitions(*body_, true).expanded(candidate));
  if (value->op == op::constant) return same(convert(value->type, convert(type_, value)), value);
  return bare(convert(type_, value))->type == value->type;
}

bool fold::carries(const expr& e) {
  types_.push_back(e->type);
  if (running_.is_place(e)) return true;
  const auto& x = e->operands;
  const bool on_booleans = type_ == type::boolean;
  switch (e->op) {
  case op::constant: return on_booleans && applies(e->integer != 0 ? op::logical_or : op::logical_and);
  case op::convert: return carries(x[0]);
  case op::minimum:
  case op::maximum:
    if (!fits(x[running_.is_read_by(x[0]) ? 1 : 0])) return false;
    [[fallthrough]];
  case op::add:
  case op::multiply:
  case op::logical_and:
  case op::logical_or: return applies(e->op) && one_carries(x[0], x[1]);
  case op::subtract: return applies(op::add) && !running_.is_read_by(x[1]) && carries(x[0]);
  case op::divide: return is_float(e->type) && applies(op::multiply) && !running_.is_read_by(x[1]) && carries(x[0]);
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
    if (!running_.is_read_by(x[0])) return carries(x[1]) && carries(x[2]);
    return running_.is_read_by(x[1]) ? carries_choice(negation(x[0]), x[2], x[1]) : carries_choice(x[0], x[1], x[2]);
  case op::call:
    if (e->callee == intrinsic::fma)
      return applies(op::add) && !running_.is_read_by(x[0]) && !running_.is_read_by(x[1]) && carries(x[2]);
    skips_nan = true;
    return (e->callee == intrinsic::fmin || e->callee == intrinsic::fmax) &&
           applies(e->callee == intrinsic::fmin ? op::minimum : op::maximum) && one_carries(x[0], x[1]);
  default: return false;
  }
}

bool fold::carries_choice(const expr& condition, const expr& value, const expr& kept) {
  expr place = kept;
  while (place->op == op::convert) place = place->operands[0];
  const auto after = [&](const expr& e) { return same(e, place) ? convert(place->type, value) : nullptr; };
  const auto spelled = [&](const expr& e) {
    return definitions::exact(*body_, [](const expr& part) { return part->op != op::load; }).expanded(e);
  };
  const auto rule = running_.is_read_by(value) ? std::nullopt : match_selection({condition, after, spelled}, running_);
  if (!rule) return false;
  // `if (ok && c) ok = x` can only clear it, and `if (!found && c) found = x` can only set it.
  if (type_ == type::boolean)
    return same(rule->test, kept) ? applies(op::logical_and)
                                  : same(negation(rule->test), kept) && applies(op::logical_or);
  compares = true;
  takes_nan |= rule->on_nan;
  return !rule->is_empty && fits(value) && applies(rule->keys[0].least ? op::minimum : op::maximum) && carries(kept);
}

bool fold::only_carries(const block& body) {
  return std::ranges::all_of(body, [&](const stmt& s) {
    if (const auto* a = s.as<assign>()) return !running_.is_place(use(a->target)) || carries(a->value);
    if (const auto* choice = s.as<branch>(); choice && running_.is_read_by(choice->condition)) {
      const auto* a = choice->then.size() == 1 && choice->otherwise.empty() ? choice->then[0].as<assign>() : nullptr;
      return a && running_.is_place(use(a->target)) && carries_choice(choice->condition, a->value, use(a->target));
    }
    return std::ranges::none_of(exprs_of(s), [&](const expr* e) { return running_.is_read_by(*e); }) &&
           std::ranges::all_of(blocks_of(s), [&](const block* inner) { return only_carries(*inner); });
  });
}

bool fold::is_sound() const {
  if (!operation) return true;
  if (is_logical()) return std::ranges::none_of(types_, is_float);
  if (tested_ || type_ == type::boolean || (skips_nan && compares)) return false;
  const bool orders = operation == op::minimum || operation == op::maximum;
  return std::ranges::all_of(types_, [&](type t) {
    if (is_float(type_)) return is_float(t) && size_of(t) >= size_of(type_);
    return is_integer(t) && size_of(t) >= size_of(type_) &&
           (!orders || t == type_ || (t == type::i32 && size_of(type_) < 4));
  });
}

bool fold::is_logical() const {
  return operation == op::logical_and || operation == op::logical_or || operation == op::not_equal;
}

expr fold::identity() const {
  const op o = operation.value_or(op::minimum);
  return o == op::add || o == op::multiply || o == op::bit_xor || o == op::not_equal
             ? convert(type_, neutral(o, widened(type_)))
             : nullptr;
}

expr fold::apply(const expr& a, const expr& b) const {
  const op o = operation.value_or(op::minimum);
  const type t = o == op::logical_and || o == op::logical_or ? type::boolean : widened(type_);
  const expr x = convert(t, a), y = convert(t, b);
  if (is_logical()) return convert(type_, binary(o, x, y));
  // A comparison keeps a NaN that it starts with.
  if (is_float(t) && !skips_nan && (o == op::minimum || o == op::maximum))
    return convert(type_, select(o == op::minimum ? less(y, x) : less(x, y), y, x));
  return convert(type_, operate(o, x, y));
}

std::string_view fold::name() const {
  switch (operation.value_or(op::minimum)) {
  case op::add: return "a sum";
  case op::multiply: return "a product";
  case op::minimum: return "a minimum";
  case op::maximum: return "a maximum";
  case op::bit_and: return "a bitwise and";
  case op::bit_or: return "a bitwise or";
  case op::logical_and: return "a logical and";
  case op::logical_or: return "a logical or";
  default: return "an exclusive or";
  }
}

std::optional<fold> match_fold(const block& body, variable* v, const variable_set& outlive) {
  const variable_set running = derived_from({v}, body);
  if (std::ranges::any_of(running, [&](variable* each) { return each != v && outlive.contains(each); })) return {};
  fold found(v->type, running_state::of(running), body);
  return found.only_carries(body) && found.is_sound() && !found.takes_nan ? std::optional(found) : std::nullopt;
}

expr neutral(op operation, type t) {
  if (!is_float(t) || (operation != op::minimum && operation != op::maximum)) return identity_of(operation, t);
  const double infinity = std::numeric_limits<double>::infinity();
  return real(operation == op::minimum ? infinity : -infinity, t);
}

} // namespace pcc::parallelise
