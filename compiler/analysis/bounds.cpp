#include "analysis/bounds.hpp"

#include "ir/polynomial.hpp"

#include <algorithm>

namespace pcc::analysis {

using namespace ir;

void bounds::add_loop(const variable* index, const expr& count) { counts_[index] = greatest(count); }

bool bounds::is_closed(const expr& e) const {
  if (is_invariant_(e) || counts_.contains(e->variable)) return true;
  return !e->variable && !e->array && e->op != op::call &&
         std::ranges::all_of(e->operands, [&](const expr& operand) { return is_closed(operand); });
}

expr bounds::of_sum(const expr& e, op end) const {
  if (is_invariant_(e)) return convert(type::i64, e);
  const auto form = polynomial::of(e).as_linear(is_invariant_);
  if (!form) return nullptr;
  // Bounding each term by itself would put `i - i / 4 * 4` near the count of the loop, instead of at 3.
  for (const auto& loop : counts_)
    if (std::ranges::count_if(form->strides, [&](const auto& term) { return mentions(term.first, loop.first); }) > 1)
      return nullptr;
  expr sum = form->constant.to_expr();
  for (const auto& [factor, stride] : form->strides) {
    const expr low = of_factor(factor, op::minimum), high = of_factor(factor, op::maximum), scale = stride.to_expr();
    const auto known = stride.constant();
    const expr& needed = (known > 0) == (end == op::maximum) ? high : low;
    if (known && !factor->variable && needed) sum = sum + scale * needed;
    else if (low && high) sum = sum + binary(end, scale * high, scale * low);
    else return nullptr;
  }
  return sum;
}

expr bounds::of_factor(const expr& e, op end) const {
  const auto& x = e->operands;
  if (!is_integer(e->type) || e->type == type::u64) return nullptr;
  if (e->variable) {
    const expr& count = counts_.at(e->variable);
    return !count ? nullptr : end == op::maximum ? count - integer(1) : integer(0);
  }
  switch (e->op) {
  case op::convert:
    if (e->type == type::i64) return of_factor(x[0], end);
    // Cutting an unsigned value short never raises it.
    return end == op::maximum && !is_signed(x[0]->type) ? of_factor(x[0], end) : nullptr;
  case op::minimum:
  case op::maximum: {
    const expr a = of_sum(x[0], end), b = of_sum(x[1], end);
    return a && b ? binary(e->op, a, b) : e->op == end ? nullptr : a ? a : b;
  }
  case op::divide: {
    const expr whole = constant_of(x[1]) > 0 ? of_sum(x[0], end) : nullptr;
    return whole ? binary(e->op, whole, convert(type::i64, x[1])) : nullptr;
  }
  case op::remainder: {
    if (!is_invariant_(x[1])) return nullptr;
    const expr divisor = convert(type::i64, x[1]), most = maximum(divisor, integer(0) - divisor) - integer(1);
    return end == op::maximum ? most : integer(0) - most;
  }
  default: return nullptr;
  }
}

} // namespace pcc::analysis
