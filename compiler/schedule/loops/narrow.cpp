#include "schedule/loops/narrow.hpp"

#include "ir/polynomial.hpp"

#include <cmath>

namespace pcc::schedule {
namespace {

/// Leaves room for the other bytes of an element that is loaded byte by byte.
constexpr double greatest_offset = 0x1p31 - 8;
/// Leaves room to round a count up to whole tiles, and to step past it by a whole grid.
constexpr double greatest_count = 0x1p30;
constexpr std::int64_t small_constant = 1 << 20;

bool is_arithmetic(op o) { return (o >= op::add && o <= op::remainder) || o == op::minimum || o == op::maximum; }
bool is_word(type t) { return t == type::i32 || t == type::i64; }
bool keeps_value(const expr& e) { return e->op == op::convert && is_word(e->type) && is_word(e->operands[0]->type); }

/// A bound on a value and on all that is computed on the way to it: a polynomial in the sizes of launch constants.
using magnitude = std::map<ir::polynomial::monomial, double, ir::polynomial::monomial_order>;

magnitude sum(magnitude a, const magnitude& b) {
  for (const auto& [factors, coefficient] : b) a[factors] += coefficient;
  return a;
}

magnitude product(const magnitude& a, const magnitude& b) {
  magnitude result;
  for (const auto& [left, x] : a)
    for (const auto& [right, y] : b) {
      ir::polynomial::monomial factors;
      std::ranges::merge(left, right, std::back_inserter(factors), ir::expr_order());
      result[factors] += x * y;
    }
  return result;
}

/// The absolute value, or 1 if that is more.
expr at_least_one(const expr& e) {
  const expr size = ir::call(type::f64, intrinsic::fabs, {convert(type::f64, e)}), one = ir::real(1, type::f64);
  return select(less(size, one), one, size);
}

class limits {
public:
  explicit limits(const context& c) : context_(&c) {}

  void add(const nest& n) {
    magnitude points{{{}, 1}};
    for (const axis& a : n.axes) {
      const magnitude extent = constant_of(a.extent) ? *of(a.extent) : magnitude{{{a.extent}, 1}};
      points = product(points, extent);
      bounds_[a.index] = extent;
      indices_.insert(a.index);
    }
    require(points, greatest_count);
    walk(n.body, [&](const stmt& s) {
      const auto* loop = s.as<ir::counted_loop>();
      if (!loop) return;
      // Copies of a loop may share an index.
      if (const auto count = of(loop->count)) {
        bounds_[loop->index] = *count;
        indices_.insert(loop->index);
        require(*count, greatest_count);
      } else {
        unbounded_.insert(loop->index);
      }
    });
    for (const ir::touch& t : touches_of(n.body))
      if (const auto offset = of(t.offset)) require(*offset, greatest_offset);
  }

  narrowing result() const {
    narrowing all{ir::boolean(true), indices_};
    std::erase_if(all.indices, [&](variable* v) { return unbounded_.contains(v); });
    for (const auto& [bound, limit] : required_) {
      expr total;
      for (const auto& [factors, coefficient] : bound) {
        expr term = ir::real(coefficient, type::f64);
        for (const expr& e : factors) term = term * at_least_one(e);
        total = total ? total + term : term;
      }
      all.is_safe = both(all.is_safe, less_equal(total, ir::real(limit, type::f64)));
    }
    return all;
  }

private:
  std::optional<magnitude> of(const expr& e) const {
    if (const auto value = constant_of(e)) return magnitude{{{}, std::max(1.0, std::abs(static_cast<double>(*value)))}};
    if (keeps_value(e)) return of(e->operands[0]);
    if (is_arithmetic(e->op) && is_word(e->type)) {
      const auto a = of(e->operands[0]), b = of(e->operands[1]);
      if (!a || !b) return std::nullopt;
      return e->op == op::multiply ? product(*a, *b) : sum(*a, *b);
    }
    if (context_->is_launch_constant(e)) return magnitude{{{e}, 1}};
    const auto found = e->variable ? bounds_.find(e->variable) : bounds_.end();
    return found == bounds_.end() ? std::nullopt : std::optional(found->second);
  }

  /// Bounds that differ only in their coefficients become one.
  void require(const magnitude& bound, double limit) {
    for (auto& [known, its_limit] : required_)
      if (its_limit == limit && std::ranges::all_of(bound, [&](const auto& term) {
            return term.first.empty() || known.contains(term.first);
          })) {
        for (const auto& [factors, coefficient] : bound) known[factors] = std::max(known[factors], coefficient);
        return;
      }
    required_.emplace_back(bound, limit);
  }

  const context* context_;
  std::map<variable*, magnitude, ir::by_id> bounds_;
  variable_set indices_, unbounded_;
  std::vector<std::pair<magnitude, double>> required_;
};

} // namespace

narrowing find_narrowing(const context& c, const std::vector<nest>& nests) {
  limits found(c);
  for (const nest& n : nests) found.add(n);
  return found.result();
}

index_arithmetic::index_arithmetic(const context& c, const variable_set& bounded)
    : context_(&c), indices_(bounded.begin(), bounded.end()) {
  indices_.insert(c.indices().begin(), c.indices().end());
}

bool index_arithmetic::is_index(const variable* v) const {
  return v && (indices_.contains(v) || context_->is_derived(v));
}

bool index_arithmetic::is_operation(const expr& e) {
  return keeps_value(e) || (is_arithmetic(e->op) && is_word(e->type));
}

bool index_arithmetic::covers(const expr& e) const {
  if (is_operation(e)) return std::ranges::all_of(e->operands, [&](const expr& part) { return covers(part); });
  const bool built_in = e->op == op::call && e->operands.empty();
  return built_in || is_index(e->variable) || context_->is_launch_constant(e);
}

bool index_arithmetic::covers_definition(const variable* v, const expr& value) const {
  // Only the result of a derived variable's formula is known to fit.
  return !context_->is_derived(v) && covers(value);
}

bool index_arithmetic::covers_comparison(const expr& e) const {
  const bool compares = e->op >= op::equal && e->op <= op::less_equal && e->operands[0]->type == type::i64;
  return compares && is_small(e->operands[0]) && is_small(e->operands[1]);
}

bool index_arithmetic::is_small(const expr& e) const {
  if (const auto known = constant_of(e)) return *known > -small_constant && *known < small_constant;
  if (e->op == op::add || e->op == op::subtract)
    return constant_of(e->operands[1]) && is_small(e->operands[0]) && is_small(e->operands[1]);
  return is_index(e->variable);
}

} // namespace pcc::schedule
