// Integer expressions as sums of products, which is how offsets are compared and taken apart.
#pragma once

#include "ir/expr.hpp"

#include <map>

namespace pcc::ir {

/// A polynomial over i64 whose unknowns are expressions that are not sums, products or constants.
class polynomial {
public:
  /// Sorted unknowns; empty for the constant term.
  using monomial = std::vector<expr>;
  struct monomial_order {
    bool operator()(const monomial& a, const monomial& b) const;
  };
  using term_map = std::map<monomial, std::int64_t, monomial_order>;

  polynomial() = default;
  explicit polynomial(std::int64_t constant);

  /// Expands 64-bit arithmetic, and signed 32-bit arithmetic under a widening. Both are exact.
  static polynomial of(const expr& e);
  static polynomial unknown(const expr& e);

  const term_map& terms() const { return terms_; }
  std::optional<std::int64_t> constant() const;
  std::int64_t constant_term() const;
  bool mentions(const variable* v) const;

  /// `stride` such that this is `stride * v + rest` and neither mentions `v`.
  std::optional<polynomial> stride_of(variable* v) const;

  /// Nothing if a term has more than one factor that is not invariant.
  struct linear;
  std::optional<linear> as_linear(const std::function<bool(const expr&)>& is_invariant) const;

  /// The quotient, if every coefficient is a multiple of `divisor`.
  std::optional<polynomial> divided_by(std::int64_t divisor) const;

  expr to_expr() const;

  void add(const monomial& unknowns, std::int64_t coefficient);
  friend polynomial operator+(polynomial a, const polynomial& b);
  friend polynomial operator-(polynomial a, const polynomial& b);
  friend polynomial operator*(const polynomial& a, const polynomial& b);
  friend bool operator==(const polynomial& a, const polynomial& b) { return (a - b).terms_.empty(); }

private:
  term_map terms_;
};

/// An invariant, and a sum of invariant multiples of unknowns that vary.
struct polynomial::linear {
  std::map<expr, polynomial, expr_order> strides;
  polynomial constant;
};

} // namespace pcc::ir
