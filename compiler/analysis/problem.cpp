#include "analysis/problem.hpp"

#include <algorithm>
#include <isl/constraint.h>
#include <isl/options.h>
#include <stdexcept>

namespace pcc::analysis {

using namespace ir;

namespace {

template <auto Free, class T> using owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

/// Thrown for an answer that a launch could not test, or only with pages of code.
struct too_large {};

isl_ctx* context() {
  constexpr unsigned long most_operations = 300'000;
  static const auto shared = [] {
    owned<isl_ctx_free, isl_ctx> made(isl_ctx_alloc());
    isl_options_set_on_error(made.get(), ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(made.get(), most_operations);
    return made;
  }();
  return shared.get();
}

expr integer_of(const isl::val& number) {
  if (number.abs().gt(INT64_MAX)) throw too_large();
  return integer(number.num_si());
}

/// `form`, rounded down.
expr floor_of(const isl::aff& form, const std::function<expr(const isl::id&)>& value_of) {
  const isl::val denominator = isl::manage(isl_aff_get_denominator_val(form.get()));
  const isl::aff whole = form.scale(denominator);
  expr sum = integer(0);
  for (const isl_dim_type kind : {isl_dim_param, isl_dim_div})
    for (int k = 0; k < isl_aff_dim(whole.get(), kind); ++k) {
      const isl::val coefficient = isl::manage(isl_aff_get_coefficient_val(whole.get(), kind, k));
      if (coefficient.is_zero()) continue;
      const expr factor = kind == isl_dim_div
                              ? floor_of(isl::manage(isl_aff_get_div(whole.get(), k)), value_of)
                              : value_of(isl::manage(isl_space_get_dim_id(whole.space().get(), kind, k)));
      sum = binary(coefficient.is_neg() ? op::subtract : op::add, sum, integer_of(coefficient.abs()) * factor);
    }
  sum = sum + integer_of(whole.constant_val());
  const expr divisor = integer_of(denominator);
  return select(less(sum, integer(0)), sum - (divisor - integer(1)), sum) / divisor;
}

} // namespace

bool within_quota(const std::function<void()>& ask) {
  isl_ctx_reset_operations(context());
  isl_ctx_reset_error(context());
  try {
    ask();
    if (isl_ctx_last_error(context()) != isl_error_none) isl::exception::throw_last_error(context());
    return true;
  } catch (const too_large&) {
    return false;
  } catch (const isl::exception& error) {
    // Running out may show as whatever error follows from it, but then isl refuses to allocate.
    isl_val* probe = isl_val_zero(context());
    if (!probe) return false;
    isl_val_free(probe);
    throw std::logic_error(std::string("isl failed: ") + error.what());
  }
}

problem::problem(const region& r) : region_(r), constraints_(truth(true)) {}

isl::set problem::truth(bool value) const {
  const isl::space none = isl::space::unit(context());
  return value ? isl::set::universe(none) : isl::set::empty(none);
}

isl::pw_aff problem::value(const polynomial& p, side of) {
  isl::pw_aff sum = isl::aff::zero_on_domain(isl::space::unit(context())).add_constant(p.constant_term());
  for (const auto& [unknowns, coefficient] : p.terms()) {
    if (unknowns.empty()) continue;
    polynomial product;
    product.add(unknowns, 1);
    sum = sum.add(unknown(product.to_expr(), of).scale(coefficient));
  }
  return sum;
}

isl::pw_aff problem::parameter(const expr& e, std::optional<side> of) {
  auto found = std::ranges::find_if(*names_, [&](const auto& known) { return known.of == of && same(known.value, e); });
  if (found == names_->end())
    found = names_->insert(found, {e, of, isl::id(context(), "p" + std::to_string(names_->size()))});
  return isl::pw_aff::param_on_domain(truth(true), found->name);
}

isl::pw_aff problem::unknown(const expr& e, side of) {
  if (region_.is_invariant(e)) return parameter(e, std::nullopt);
  const auto operand = [&](std::size_t k) { return value(polynomial::of(e->operands[k]), of); };
  const bool divides_by_constant = e->operands.size() == 2 && constant_of(e->operands[1]) > 0;
  switch (e->op) {
  case op::variable: return parameter(e, of);
  case op::select: return test(e->operands[0], of).indicator_function().cond(operand(1), operand(2));
  case op::minimum: return operand(0).min(operand(1));
  case op::maximum: return operand(0).max(operand(1));
  case op::divide:
    if (!divides_by_constant) throw not_affine();
    return operand(0).tdiv_q(operand(1));
  case op::remainder: {
    const isl::pw_aff x = operand(0), y = operand(1);
    if (divides_by_constant) return x.tdiv_r(y);
    // `(i + 1) % n`, for the iterations in which it wraps at most once.
    incomplete = true;
    constraints_ = constraints_.intersect(x.ge_set(value({}, of))).intersect(x.lt_set(y.scale(2)));
    return x.lt_set(y).indicator_function().cond(x, x.sub(y));
  }
  default: throw not_affine();
  }
}

isl::set problem::test(const expr& e, side of) {
  if (const auto known = constant_of(e)) return truth(*known != 0);
  const auto& x = e->operands;
  if (e->op == op::logical_and || e->op == op::logical_or) {
    const isl::set a = test(x[0], of), b = test(x[1], of);
    return e->op == op::logical_and ? a.intersect(b) : a.unite(b);
  }
  if (e->op < op::equal || e->op > op::less_equal || x[0]->type != type::i64) throw not_affine();
  const isl::pw_aff a = value(polynomial::of(x[0]), of), b = value(polynomial::of(x[1]), of);
  if (e->op == op::equal || e->op == op::not_equal) return e->op == op::equal ? a.eq_set(b) : a.ne_set(b);
  return e->op == op::less ? a.lt_set(b) : a.le_set(b);
}

void problem::add_domain(const domain& in, side of) {
  for (const domain::loop& loop : in.loops) {
    add_guard(less_equal(integer(0), use(loop.index)), of);
    add_limit(loop, loop.count, of);
  }
  for (const expr& guard : in.guards) add_guard(guard, of);
}

void problem::add_guard(const expr& guard, side of) {
  try {
    const isl::set holds = test(guard, of);
    constraints_ = constraints_.intersect(holds);
  } catch (const not_affine&) {
    approximate = true;
  }
}

void problem::add_limit(const domain::loop& loop, const expr& count, side of) {
  if (count->op != op::minimum) return add_guard(less(use(loop.index), count), of);
  for (const expr& part : count->operands) add_limit(loop, part, of);
}

isl::set problem::is_long(const domain& in, side of, int iterations) {
  expr all = boolean(true);
  for (const domain::loop& loop : in.loops)
    if (!constant_of(loop.count)) all = both(all, less_equal(integer(iterations - 1), use(loop.index)));
  return test(all, of);
}

isl::set problem::without(side of, const isl::set& pairs) const {
  isl::set rest = pairs;
  for (const named_value& each : *names_)
    if (each.of == of) rest = rest.project_out_param(each.name);
  return rest;
}

bool problem::holds_whenever(const isl::set& values, const isl::set& extra) const {
  const isl::set usual = host_values(solve(extra));
  return !usual.is_empty() && usual.is_subset(values);
}

// Not through isl's AST builder, which frees memory twice if the quota runs out inside it.
expr problem::condition(const isl::set& values) const {
  if (values.is_empty()) return boolean(false);
  if (truth(true).is_subset(values)) return boolean(true);
  const auto value_of = [&](const isl::id& name) {
    return std::ranges::find(*names_, name.get(), [](const named_value& each) { return each.name.get(); })->value;
  };
  expr any = boolean(false);
  const isl::set plain = isl::manage(isl_set_remove_redundancies(values.coalesce().release()));
  isl::manage(isl_set_compute_divs(plain.copy())).foreach_basic_set([&](const isl::basic_set& part) {
    const owned<isl_constraint_list_free, isl_constraint_list> list(isl_basic_set_get_constraint_list(part.get()));
    expr all = boolean(true);
    for (int k = 0; k < isl_constraint_list_size(list.get()); ++k) {
      const owned<isl_constraint_free, isl_constraint> each(isl_constraint_list_get_at(list.get(), k));
      const expr sum = floor_of(isl::manage(isl_constraint_get_aff(each.get())), value_of);
      const bool is_equality = isl_constraint_is_equality(each.get()) == isl_bool_true;
      all = both(all, binary(is_equality ? op::equal : op::less_equal, integer(0), sum));
    }
    any = either(any, all);
  });
  constexpr int most_nodes = 2000;
  if (node_count(any) > most_nodes) throw too_large();
  return any;
}

} // namespace pcc::analysis
