#include "schedule/loops/inner_loops.hpp"

#include "ir/polynomial.hpp"
#include "ir/updates.hpp"
#include "schedule/loops/inner_winners.hpp"

namespace pcc::schedule {
namespace {

using ir::polynomial;

expr absolute(const expr& e) { return maximum(e, integer(0) - e); }

bool only_commuting_updates(const context& c, const array* a, const std::vector<ir::touch>& touches,
                            const block& body) {
  std::set<std::pair<op, type>> kinds;
  walk(body, [&](const stmt& s) {
    if (const auto* u = s.as<ir::atomic_update>(); u && u->target == a) kinds.emplace(u->operation, u->value->type);
  });
  return kinds.size() == 1 && !(c.kernel.strict_fp && is_float(kinds.begin()->second)) &&
         std::ranges::all_of(touches, &ir::touch::atomic);
}

/// Each value of `index` must keep to a span of addresses that is no wider than the stride.
expr spans_apart(const context& c, variable* index, const std::vector<ir::touch>& touches, const block& body) {
  const polynomial first = polynomial::of(touches.front().offset);
  std::int64_t low = 0, high = 0;
  for (const ir::touch& t : touches) {
    const auto distance = (polynomial::of(t.offset) - first).constant();
    if (!distance) return nullptr;
    low = std::min(low, *distance);
    high = std::max(high, *distance + size_of(t.type));
  }
  expr span = integer(high - low);
  variable_set changing = assigned_in(body);
  bool regular = true;
  walk(body, [&](const stmt& s) {
    const auto* loop = s.as<ir::counted_loop>();
    if (!loop || !first.mentions(loop->index)) return;
    const auto stride = first.stride_of(loop->index);
    regular = regular && stride && c.is_launch_constant(stride->to_expr()) && c.is_launch_constant(loop->count);
    if (regular) span = span + absolute(stride->to_expr()) * maximum(loop->count - 1, integer(0));
    changing.erase(loop->index);
  });
  const auto stride = first.stride_of(index);
  if (!regular || !stride || !c.is_launch_constant(stride->to_expr()) || mentions_any(first.to_expr(), changing) ||
      reads_any(first.to_expr(), written_in(body)))
    return nullptr;
  const expr apart = less_equal(span, absolute(stride->to_expr()));
  return stride->constant() && constant_of(apart) != 1 ? nullptr : apart;
}

/// How an assignment folds a value into a variable.
struct fold {
  op operation = op::add;
  bool by_comparison = false; ///< a floating-point minimum or maximum that keeps a NaN that it starts with
  bool operator==(const fold&) const = default;
};

/// `if (v < x) v = x` and its mirror images. Forms that take a NaN from `x` depend on the order.
std::optional<fold> comparison_fold(const expr& condition, const expr& if_true, const expr& if_false, variable* v) {
  if (condition->op != op::less && condition->op != op::less_equal) return std::nullopt;
  const bool keeps_if_true = if_true->variable == v;
  const expr &kept = keeps_if_true ? if_true : if_false, &x = keeps_if_true ? if_false : if_true;
  if (kept->variable != v || mentions(x, v) || (keeps_if_true && is_float(v->type))) return std::nullopt;
  const auto& sides = condition->operands;
  const bool v_first = sides[0]->variable == v;
  if (sides[v_first ? 0 : 1]->variable != v || !same(sides[v_first ? 1 : 0], x)) return std::nullopt;
  return fold{v_first != keeps_if_true ? op::maximum : op::minimum, is_float(v->type)};
}

/// A change of signedness or of precision, which at most rounds any fold but a minimum or a maximum.
bool keeps_kind(const expr& e) {
  if (e->op != op::convert) return false;
  const type from = e->operands[0]->type;
  if (is_float(e->type)) return is_float(from) && e->type != type::f16 && from != type::f16;
  return is_integer(e->type) && is_integer(from) && size_of(e->type) == size_of(from);
}

bool is_extremum(const fold& how) { return how.operation == op::minimum || how.operation == op::maximum; }

std::optional<fold> fold_of(const expr& e, variable* v) {
  const auto& operands = e->operands;
  if (keeps_kind(e)) {
    const std::optional<fold> inner = fold_of(operands[0], v);
    return inner && !is_extremum(*inner) ? inner : std::nullopt;
  }
  if (e->op == op::select) {
    if (mentions(operands[0], v)) return comparison_fold(operands[0], operands[1], operands[2], v);
    if (operands[1]->variable == v) return fold_of(operands[2], v);
    return operands[2]->variable == v ? fold_of(operands[1], v) : std::nullopt;
  }
  const auto holds_v = [&](const expr& operand) { return mentions(operand, v); };
  if (std::ranges::count_if(operands, holds_v) != 1) return std::nullopt;
  const auto place = std::ranges::find_if(operands, holds_v) - operands.begin();
  fold own{e->op};
  if (e->op == op::subtract && place == 0) own.operation = op::add;
  if (e->callee == intrinsic::fma && place == 2) own.operation = op::add;
  if (e->callee == intrinsic::fmin) own.operation = op::minimum;
  if (e->callee == intrinsic::fmax) own.operation = op::maximum;
  const bool commutes = own.operation == op::add || own.operation == op::multiply ||
                        (own.operation >= op::bit_and && own.operation <= op::maximum);
  const expr& running =
      keeps_kind(operands[place]) && !is_extremum(own) ? operands[place]->operands[0] : operands[place];
  return commutes && (running->variable == v || fold_of(running, v) == own) ? std::optional(own) : std::nullopt;
}

/// False if `body` does anything with `v` but fold values into it, always in the same way.
bool find_fold(const block& body, variable* v, std::optional<fold>& found) {
  const auto agree = [&](std::optional<fold> next) { return next && found.emplace(found.value_or(*next)) == *next; };
  return std::ranges::all_of(body, [&](const stmt& s) {
    if (const auto* a = s.as<ir::assign>(); a && a->target == v) return agree(fold_of(a->value, v));
    if (const auto* b = s.as<ir::branch>(); b && mentions(b->condition, v)) {
      const auto* a = b->then.size() == 1 && b->otherwise.empty() ? b->then[0].as<ir::assign>() : nullptr;
      return a && a->target == v && agree(comparison_fold(b->condition, a->value, use(v), v));
    }
    return std::ranges::none_of(exprs_of(s), [&](const expr* e) { return mentions(*e, v); }) &&
           std::ranges::all_of(blocks_of(s), [&](const block* inner) { return find_fold(*inner, v, found); });
  });
}

} // namespace

expr touches_apart(const context& c, variable* index, const block& body) {
  expr all = ir::boolean(true);
  for (const array* a : written_in(body)) {
    std::vector<ir::touch> touches = touches_of(body);
    std::erase_if(touches, [&](const ir::touch& t) { return t.array != a; });
    if (a->space == ir::space::thread) return nullptr;
    if (only_commuting_updates(c, a, touches, body)) continue;
    const expr apart = spans_apart(c, index, touches, body);
    if (!apart) return nullptr;
    all = both(all, apart);
  }
  return all;
}

std::optional<inner_reduction> as_spreadable(const context& c, const ir::counted_loop& loop,
                                             const variable_set& live_after) {
  const expr apart = touches_apart(c, loop.index, loop.body);
  if (!apart || constant_of(apart) != 1 || escapes(loop.body)) return std::nullopt;
  inner_reduction result;
  block rest = loop.body;
  take_winners(c, loop.index, rest, result);
  const variable_set inputs = inputs_of(rest), accumulators = c.accumulators();
  for (variable* v : assigned_in(rest)) {
    if (!inputs.contains(v) && !live_after.contains(v) && !accumulators.contains(v)) continue;
    std::optional<fold> how;
    if (!find_fold(rest, v, how) || !how || size_of(v->type) < 4) return std::nullopt;
    if (c.kernel.strict_fp && is_float(v->type)) return std::nullopt;
    variable* other = c.new_variable(v->name + "_other", v->type);
    result.state.push_back({v, is_extremum(*how) ? use(v) : identity_of(how->operation, v->type), other});
    const expr beats = how->operation == op::maximum ? less(use(v), use(other)) : less(use(other), use(v));
    result.combine.push_back(
        set(v, how->by_comparison ? select(beats, use(other), use(v)) : operate(how->operation, use(v), use(other))));
  }
  return result;
}

bool compare_as_numbers(block& body, variable* v) {
  std::optional<fold> how;
  if (!find_fold(body, v, how) || !how || !how->by_comparison) return false;
  rewrite(body, [&](const expr& e) {
    const bool compares = e->op == op::select && mentions(e->operands[0], v);
    return compares ? operate(how->operation, use(v), e->operands[1]) : e;
  });
  walk(body, [&](stmt& s) {
    if (const auto* b = s.as<ir::branch>(); b && mentions(b->condition, v))
      s.kind = ir::assign{v, operate(how->operation, use(v), b->then[0].as<ir::assign>()->value)};
  });
  return true;
}

variable_set live_after(const block& body, std::size_t position, const variable_set& at_end) {
  return inputs_of({body.begin() + static_cast<std::ptrdiff_t>(position) + 1, body.end()}, at_end);
}

} // namespace pcc::schedule
