#include "parallelise/reduce/complex_product.hpp"

#include "ir/polynomial.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Follows the parts through a block as polynomials, in which each other value is an unknown.
class product_follower {
public:
  product_follower(symbols& names, variable* x, variable* y, const variable_set& group)
      : names_(names), x_(x), y_(y), group_(group) {}

  bool only_multiplies(const block& body) {
    restart();
    return std::ranges::all_of(body, [&](const stmt& s) { return follow(s); }) && is_product();
  }

private:
  bool is_tainted(const expr& e) const {
    return any_of(e, [&](const expr& part) { return part->variable && group_.contains(part->variable); });
  }

  void restart() { values_ = {{x_, polynomial::unknown(use(old_x_))}, {y_, polynomial::unknown(use(old_y_))}}; }

  bool is_product() const {
    const auto p = values_.at(x_).stride_of(old_x_), q = values_.at(y_).stride_of(old_x_);
    const polynomial x = polynomial::unknown(use(old_x_)), y = polynomial::unknown(use(old_y_));
    return p && q && !p->mentions(old_y_) && !q->mentions(old_y_) && values_.at(x_) == *p * x - *q * y &&
           values_.at(y_) == *q * x + *p * y;
  }

  bool follow(const stmt& s) {
    const auto* a = s.as<assign>();
    if (a && group_.contains(a->target)) {
      const auto value = value_of(a->value);
      return value && (values_[a->target] = *value, true);
    }
    if (is_recovery(s)) return true;
    if (std::ranges::any_of(exprs_of(s), [&](const expr* e) { return is_tainted(*e); })) return false;
    std::erase_if(unknowns_, [&](const auto& entry) { return !a || mentions(entry.first, a->target); });
    const auto is_involved = [&](const variable* v) { return assigns({s}, v) || mentions(block{s}, v); };
    if (a || std::ranges::none_of(group_, is_involved)) return !escapes(s) || is_product();
    const bool holds =
        is_product() && std::ranges::all_of(blocks_of(s), [&](const block* inner) { return only_multiplies(*inner); });
    restart();
    return holds;
  }

  /// What the library does when both parts of a product are NaN.
  bool is_recovery(const stmt& s) const {
    const auto* choice = s.as<branch>();
    if (!choice || !choice->otherwise.empty() || choice->condition->op != op::logical_and) return false;
    const auto tests_part = [&](const expr& e) { return e->callee == intrinsic::isnan && is_tainted(e); };
    bool is_own = true;
    walk(choice->then, [&](const stmt& inner) {
      const auto* a = inner.as<assign>();
      is_own &= inner.where.site == s.where.site && (a || inner.as<branch>());
    });
    return is_own && std::ranges::all_of(choice->condition->operands, tests_part);
  }

  polynomial unknown(const expr& e) {
    const auto [known, is_new] = unknowns_.try_emplace(e);
    if (is_new) known->second = polynomial::unknown(use(names_.new_variable("factor", type::i64)));
    return known->second;
  }

  std::optional<polynomial> value_of(const expr& e) {
    const auto& x = e->operands;
    if (e->op == op::negate) {
      const auto a = value_of(x[0]);
      return a ? std::optional(polynomial() - *a) : std::nullopt;
    }
    if (!is_tainted(e)) return e->op == op::constant && e->real == 0 ? polynomial() : unknown(e);
    if (e->variable) return values_.contains(e->variable) ? std::optional(values_.at(e->variable)) : std::nullopt;
    if (!is_float(e->type) || size_of(e->type) < size_of(x_->type)) return std::nullopt;
    if (e->op == op::convert) return value_of(x[0]);
    if (x.size() < 2 || (e->op == op::select && is_tainted(x[0]))) return std::nullopt;
    const auto a = value_of(x[x.size() - 2]), b = value_of(x.back());
    if (!a || !b || a->terms().size() * b->terms().size() > most_terms) return std::nullopt;
    switch (e->op) {
    case op::add: return *a + *b;
    case op::subtract: return *a - *b;
    case op::multiply: return *a * *b;
    case op::divide:
      return is_tainted(x[1]) ? std::nullopt : std::optional(*a * unknown(call(e->type, intrinsic::opaque, {x[1]})));
    case op::select: return *b + unknown(x[0]) * (*a - *b);
    default: return std::nullopt;
    }
  }

  static constexpr std::size_t most_terms = 4096;
  symbols& names_;
  variable *x_, *y_;
  const variable_set& group_;
  variable *old_x_ = names_.new_variable("x", type::i64), *old_y_ = names_.new_variable("y", type::i64);
  std::map<const variable*, polynomial> values_;
  std::map<expr, polynomial, expr_order> unknowns_;
};

} // namespace

bool add_complex_product(reducing_loop& loop, variable* v) {
  const variable_set running = derived_from({v}, loop.body);
  std::vector<variable*> parts;
  std::ranges::copy_if(running, std::back_inserter(parts), [&](variable* each) { return loop.outlive.contains(each); });
  if (parts.size() != 2 || parts[0]->type != parts[1]->type || !is_float(v->type) || v->type == type::f16) return false;
  variable* w = parts[parts[0] == v ? 1 : 0];
  scalar_reductions& found = loop.found;
  if (found.has(w) || !product_follower(*found.names, v, w, running).only_multiplies(loop.body)) return false;

  const expr one = real(1, v->type), none = zero(v->type);
  found.add(v, loop.start_of(v), one);
  found.add(w, loop.start_of(w), none);
  const expr p = found.other(use(v)), q = found.other(use(w));
  variable* first = found.names->new_variable(v->name, v->type);
  // An infinite part would not survive the zero of a copy that has seen nothing.
  const expr is_factor = either(not_equal(p, one), not_equal(q, none));
  append(found.combine, {{assign{first, select(is_factor, use(v) * p - use(w) * q, use(v))}},
                         {assign{w, select(is_factor, use(v) * q + use(w) * p, use(w))}},
                         {assign{v, use(first)}}});
  loop.real_products.push_back({v, w});
  found.explanation.push_back(fmt::format("'{}' is reduced as a complex product", v->name));
  return true;
}

} // namespace pcc::parallelise
