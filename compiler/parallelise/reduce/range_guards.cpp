#include "parallelise/reduce/range_guards.hpp"

#include "analysis/definitions.hpp"
#include "ir/updates.hpp"

#include <algorithm>
#include <cfloat>
#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// No loop has so many terms that their sum overflows after this.
constexpr double shrinking = 0x1p-40;

expr greatest_finite(type t) { return real(t == type::f64 ? DBL_MAX : FLT_MAX, t); }
expr magnitude(variable* v) { return call(widened(v->type), intrinsic::fabs, {convert(widened(v->type), use(v))}); }
expr is_finite(variable* v) { return less_equal(magnitude(v), greatest_finite(widened(v->type))); }

/// True of NaN too.
bool is_never_negative(const expr& e) {
  const auto& x = e->operands;
  if (e->op == op::constant) return e->real >= 0 && e->integer >= 0;
  if (!is_float(e->type)) return !is_signed(e->type);
  switch (e->op) {
  case op::multiply:
    if (same(x[0], x[1])) return true;
    [[fallthrough]];
  case op::add:
  case op::convert: return std::ranges::all_of(x, is_never_negative);
  case op::select: return is_never_negative(x[1]) && is_never_negative(x[2]);
  default: return e->callee == intrinsic::fabs || e->callee == intrinsic::sqrt || e->callee == intrinsic::exp;
  }
}

class sum_guard {
public:
  sum_guard(reducing_loop& loop, variable* sum) : loop_(loop), sum_(sum), running_(derived_from({sum}, loop.body)) {}

  bool only_grows() const {
    const auto known = definitions::exact(loop_.body, [](const expr& part) { return part->op != op::load; });
    bool grows = true;
    walk(loop_.body, [&](const stmt& s) {
      if (const auto* a = s.as<assign>(); a && running_.contains(a->target)) grows &= only_grows(a->value, known);
    });
    return grows;
  }

  /// Adds up the shrunken terms as well, and takes that sum if the plain one is not finite.
  void add_shrunken_sum() {
    scalar_reductions& found = loop_.found;
    for (variable* v : running_) shrunken_[v] = use(found.names->new_variable(v->name + "_shrunken", v->type));
    replace_statements(loop_.body, [&](stmt& s, block& out) {
      if (auto* a = s.as<assign>(); a && running_.contains(a->target)) {
        a->value = with_named_terms(a->value, s.where, out);
        out.push_back({assign{shrunken_.at(a->target)->variable, shrink(a->value)}, s.where});
      }
      out.push_back(std::move(s));
    });
    const expr spare = shrunken_.at(sum_);
    found.add(spare->variable, shrink(loop_.start_of(sum_)), neutral(op::add, sum_->type));
    found.combine.push_back({assign{spare->variable, spare + found.other(spare)}});
    found.finish.push_back({assign{sum_, select(is_finite(sum_), use(sum_), spare * real(1 / shrinking, sum_->type))}});
  }

private:
  bool is_term(const expr& e) const { return !mentions_any(e, running_); }

  bool only_grows(const expr& e, const definitions& known) const {
    if (is_term(e)) return is_never_negative(known.expanded(e));
    const auto grows = [&](const expr& part) { return only_grows(part, known); };
    if (e->op == op::select) return grows(e->operands[1]) && grows(e->operands[2]);
    return e->op != op::subtract && std::ranges::all_of(e->operands, grows);
  }

  /// So that the two sums compute each term once.
  expr with_named_terms(const expr& e, const location& where, block& out) const {
    if (e->operands.empty() || (e->op == op::select && !is_term(e))) return e;
    if (is_term(e)) {
      variable* term = loop_.found.names->new_variable("term", e->type, true);
      out.push_back({assign{term, e}, where});
      return use(term);
    }
    std::vector<expr> operands;
    for (const expr& each : e->operands) operands.push_back(with_named_terms(each, where, out));
    return with_operands(e, std::move(operands));
  }

  expr shrink(const expr& e) const {
    if (is_term(e)) return e * real(shrinking, e->type);
    if (e->variable) return shrunken_.at(e->variable);
    std::vector<expr> operands = e->operands;
    // The first operand of these is a condition, or one factor of a term.
    const bool keeps_first = e->op == op::select || e->callee == intrinsic::fma;
    for (expr& each : std::span(operands).subspan(keeps_first ? 1 : 0)) each = shrink(each);
    return with_operands(e, std::move(operands));
  }

  reducing_loop& loop_;
  variable* sum_;
  const variable_set running_;
  value_map shrunken_;
};

} // namespace

void guard_sum(reducing_loop& loop, variable* sum) {
  const auto is_global = [](const array* a) { return a->space == space::global; };
  if (sum->type == type::f16 || std::ranges::none_of(written_in(loop.body), is_global)) {
    loop.found.add_retry(negation(is_finite(sum)),
                         fmt::format("the sum '{}' is not finite, which may depend on the order", sum->name));
    return;
  }
  // Saving the arrays for a second run would cost more than a second sum.
  if (sum_guard guard(loop, sum); !guard.only_grows()) return guard.add_shrunken_sum();
  // It overflows in any order or in none, unless its start makes up for the excess.
  const expr lowest = real(sum->type == type::f64 ? -DBL_MAX * DBL_EPSILON : -FLT_MAX * FLT_EPSILON, sum->type);
  if (const expr is_low = less(loop.start_of(sum), lowest); constant_of(is_low) != 0)
    loop.found.obstacles.emplace_back(
        is_low, fmt::format("the sum '{}' starts so low that its terms alone may overflow", sum->name));
}

void guard_product(reducing_loop& loop, const variable_set& parts) {
  expr all_finite = boolean(true), any_normal = boolean(false);
  for (variable* v : parts) {
    const double least = v->type == type::f64 ? DBL_MIN : v->type == type::f32 ? FLT_MIN : 0x1p-14;
    all_finite = both(all_finite, is_finite(v));
    any_normal = either(any_normal, less_equal(real(least, widened(v->type)), magnitude(v)));
  }
  // A subnormal partial result has lost digits, which the final one does not show.
  const std::string& name = (*parts.begin())->name;
  variable* flag = loop.found.add_flag(name + "_left_range");
  const assign test{flag, either(use(flag), negation(both(all_finite, any_normal)))};
  const auto test_after_updates = [&](block& body) {
    const auto last = std::find_if(body.rbegin(), body.rend(), [&](const stmt& s) {
      return s.as<assign>() && parts.contains(s.as<assign>()->target);
    });
    if (last != body.rend()) body.insert(last.base(), {test, last->where});
  };
  walk(loop.body, [&](stmt& s) {
    for (block* inner : blocks_of(s)) test_after_updates(*inner);
  });
  test_after_updates(loop.body);
  loop.found.combine.push_back({test});
  loop.found.add_retry(use(flag),
                       fmt::format("a part of the product '{}' is zero or out of range, so the order matters", name));
}

} // namespace pcc::parallelise
