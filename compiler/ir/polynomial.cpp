#include "ir/polynomial.hpp"

#include <algorithm>

namespace pcc::ir {
namespace {

/// Products of sums grow exponentially, so larger ones stay unexpanded.
constexpr std::size_t most_terms = 64;

std::int64_t wrapping_product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

} // namespace

bool polynomial::monomial_order::operator()(const monomial& a, const monomial& b) const {
  if (a.size() != b.size()) return a.size() > b.size();
  return std::ranges::lexicographical_compare(a, b, expr_order());
}

polynomial::polynomial(std::int64_t constant) { add({}, constant); }

polynomial polynomial::unknown(const expr& e) {
  polynomial p;
  p.add({convert(type::i64, e)}, 1);
  return p;
}

polynomial polynomial::of(const expr& e) {
  if (const auto value = constant_of(e)) return polynomial(*value);
  if (e->op == op::convert && e->sure) return of(e->operands[0]);
  if (e->type != type::i64 && e->type != type::u64 && e->type != type::i32) return unknown(e);
  const auto& operands = e->operands;
  switch (e->op) {
  case op::add: return of(operands[0]) + of(operands[1]);
  case op::subtract: return of(operands[0]) - of(operands[1]);
  case op::negate: return polynomial() - of(operands[0]);
  case op::multiply: {
    const polynomial a = of(operands[0]), b = of(operands[1]);
    if (a.terms_.size() * b.terms_.size() <= most_terms) return a * b;
    break;
  }
  case op::shift_left:
    // C++20 lets a 32-bit shift overflow, so only wide ones are products.
    if (const auto count = constant_of(operands[1]); count && *count >= 0 && *count < 62 && size_of(e->type) == 8)
      return of(operands[0]) * polynomial(std::int64_t{1} << *count);
    break;
  case op::convert:
    if (size_of(e->type) == 8 && is_integer(operands[0]->type)) return of(operands[0]);
    break;
  default: break;
  }
  return unknown(e);
}

void polynomial::add(const monomial& unknowns, std::int64_t coefficient) {
  std::int64_t& sum = terms_[unknowns];
  __builtin_add_overflow(sum, coefficient, &sum);
  if (sum == 0) terms_.erase(unknowns);
}

std::int64_t polynomial::constant_term() const {
  const auto found = terms_.find({});
  return found == terms_.end() ? 0 : found->second;
}

std::optional<std::int64_t> polynomial::constant() const {
  if (terms_.size() != terms_.count({})) return std::nullopt;
  return constant_term();
}

bool polynomial::mentions(const variable* v) const {
  return std::ranges::any_of(terms_, [&](const auto& term) {
    return std::ranges::any_of(term.first, [&](const expr& e) { return ir::mentions(e, v); });
  });
}

std::optional<polynomial> polynomial::stride_of(variable* v) const {
  const expr wanted = convert(type::i64, use(v));
  polynomial stride;
  for (const auto& [unknowns, coefficient] : terms_) {
    monomial rest = unknowns;
    const auto found = std::ranges::find_if(rest, [&](const expr& e) { return same(e, wanted); });
    const bool has_factor = found != rest.end();
    if (has_factor) rest.erase(found);
    if (std::ranges::any_of(rest, [&](const expr& e) { return ir::mentions(e, v); })) return std::nullopt;
    if (has_factor) stride.add(rest, coefficient);
  }
  return stride;
}

std::optional<polynomial::linear> polynomial::as_linear(const std::function<bool(const expr&)>& is_invariant) const {
  linear form;
  for (const auto& [unknowns, coefficient] : terms_) {
    monomial invariants, varying;
    for (const expr& factor : unknowns) (is_invariant(factor) ? invariants : varying).push_back(factor);
    if (varying.size() > 1) return std::nullopt;
    (varying.empty() ? form.constant : form.strides[varying[0]]).add(invariants, coefficient);
  }
  return form;
}

std::optional<polynomial> polynomial::divided_by(std::int64_t divisor) const {
  polynomial quotient;
  for (const auto& [unknowns, coefficient] : terms_) {
    if (coefficient % divisor != 0) return std::nullopt;
    quotient.add(unknowns, coefficient / divisor);
  }
  return quotient;
}

expr polynomial::to_expr() const {
  expr sum = integer(0);
  for (const bool subtracting : {false, true})
    for (const auto& [unknowns, coefficient] : terms_) {
      if ((coefficient < 0) != subtracting) continue;
      expr product = integer(wrapping_product(coefficient, subtracting ? -1 : 1));
      for (const expr& e : unknowns) product = product * e;
      sum = subtracting ? sum - product : sum + product;
    }
  return sum;
}

polynomial operator+(polynomial a, const polynomial& b) {
  for (const auto& [unknowns, coefficient] : b.terms_) a.add(unknowns, coefficient);
  return a;
}

polynomial operator-(polynomial a, const polynomial& b) { return std::move(a) + b * polynomial(-1); }

polynomial operator*(const polynomial& a, const polynomial& b) {
  polynomial product;
  for (const auto& [left, x] : a.terms_)
    for (const auto& [right, y] : b.terms_) {
      polynomial::monomial unknowns;
      std::ranges::merge(left, right, std::back_inserter(unknowns), expr_order());
      product.add(unknowns, wrapping_product(x, y));
    }
  return product;
}

} // namespace pcc::ir
