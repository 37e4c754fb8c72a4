#include "schedule/loops/interior.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/taps.hpp"

#include <bit>

namespace pcc::schedule {
namespace {

using ir::polynomial;

/// A constant beyond this is taken for the size of an axis, and not for the width of its edge.
constexpr std::int64_t widest_edge = 16;
constexpr int most_stencil_operations = 200;

/// Guesses how each comparison of an axis goes in the middle of the nest, and shrinks a box to where it does go so. A
/// wrong guess only makes the box small.
class interior_box {
public:
  interior_box(context& c, const nest& n) : c_(c), axes_(n.axes) {
    walk(n.body, [&](const stmt& s) {
      const auto* loop = s.as<ir::counted_loop>();
      if (!loop) return;
      // Copies of a loop may share an index.
      expr& count = counts_.try_emplace(loop->index, loop->count).first->second;
      if (count && !(same(count, loop->count) && c.is_launch_constant(count))) count = nullptr;
    });
  }

  /// `e` as it is in the box, given that its operands are so already.
  expr simplified(const expr& e) {
    const auto& x = e->operands;
    if (!has_exact_operands(e)) return e;
    switch (e->op) {
    case op::less:
    case op::less_equal:
    case op::equal:
    case op::not_equal:
    case op::minimum:
    case op::maximum: return compared(e);
    case op::remainder: return unwrapped(e, x[1]);
    case op::bit_and: {
      const std::int64_t mask = constant_of(x[1]).value_or(0);
      const bool is_modulus = mask > 0 && mask < INT32_MAX && std::has_single_bit(std::uint64_t(mask) + 1);
      return is_modulus ? unwrapped(e, integer(mask + 1, e->type)) : e;
    }
    default: return e;
    }
  }

  /// Shrinks the box until `test` is `wanted` in it. Returns whether it could.
  bool assume(const expr& test, bool wanted) {
    const auto& x = test->operands;
    if (test->op == op::logical_not) return assume(x[0], !wanted);
    if (test->op == (wanted ? op::logical_and : op::logical_or)) return assume(x[0], wanted) && assume(x[1], wanted);
    return (test->op == op::less || test->op == op::less_equal) && has_exact_operands(test) && order(test, wanted);
  }

  bool is_whole() const { return limits_.empty(); }

  /// The box may be trusted only if this holds.
  expr condition() const {
    expr all = ir::boolean(true);
    for (const expr& each : conditions_) all = both(all, each);
    return all;
  }

  /// For the axes that it does not cover.
  std::vector<border::span> spans() const {
    std::vector<border::span> all;
    for (const axis& a : axes_) {
      expr first = integer(0), end = a.extent;
      for (const limit& each : limits_) {
        if (each.index != a.index) continue;
        const expr rest = each.rest.to_expr();
        const expr size = maximum((each.stride * polynomial(sign_of(each.stride))).to_expr(), integer(1));
        if (sign_of(each.stride) > 0) first = maximum(first, divide_up(maximum(integer(0) - rest, integer(0)), size));
        else end = minimum(end, (maximum(rest, integer(-1)) + size) / size);
      }
      if (constant_of(first) != 0 || end != a.extent)
        all.push_back({a, c_.derive(a.index->name + "_inside", minimum(first, a.extent)),
                       c_.derive(a.index->name + "_outside", end)});
    }
    return all;
  }

private:
  /// Says that `stride * index + rest` is not negative. Without an index, `rest` is not.
  struct limit {
    variable* index = nullptr;
    polynomial stride, rest;
    std::vector<polynomial> signed_by_guess, large_terms;
  };

  static bool has_exact_operands(const expr& e) {
    const type t = e->operands.size() == 2 ? e->operands[0]->type : type::boolean;
    return t == type::i32 || t == type::i64 || t == type::u64;
  }

  /// Of a single term, if its unknowns are positive.
  static int sign_of(const polynomial& term) { return term.terms().begin()->second > 0 ? 1 : -1; }

  /// What keeps `value` from being negative in any iteration of the inner loops.
  std::optional<limit> limit_for(const polynomial& value) const {
    const auto form = value.as_linear([&](const expr& e) { return c_.is_launch_constant(e); });
    if (!form) return std::nullopt;
    limit found{.rest = form->constant};
    for (const auto& [factor, stride] : form->strides) {
      if (!factor->variable || stride.terms().size() != 1) return std::nullopt;
      if (!stride.constant()) found.signed_by_guess.push_back(stride);
      const auto along = std::ranges::find(axes_, factor->variable, &axis::index);
      const auto inner = counts_.find(factor->variable);
      const expr count = along != axes_.end() ? along->extent : inner != counts_.end() ? inner->second : nullptr;
      if (!count || (along != axes_.end() && found.index)) return std::nullopt;
      if (along != axes_.end()) found.index = factor->variable, found.stride = stride;
      else if (sign_of(stride) < 0) found.rest = found.rest + stride * polynomial::of(count - 1);
      if (stride.constant() != sign_of(stride)) found.large_terms.push_back(stride * polynomial::unknown(count));
    }
    return found;
  }

  /// Whether `place`, a value of the axis, looks like its far end: it has a size in it that is no inner loop's.
  bool is_far_end(const polynomial& place, const variable* index) const {
    const auto is_size = [&](const expr& e) {
      const bool is_radius = any_of(e, [&](const expr& part) {
        return part->variable && std::ranges::any_of(counts_, [&](const auto& loop) {
                 return loop.second && mentions(loop.second, part->variable);
               });
      });
      return !is_radius && !mentions(e, c_.kernel.scalars[0]);
    };
    for (const auto& [unknowns, coefficient] : place.terms())
      if (coefficient > 0 && !unknowns.empty() && std::ranges::all_of(unknowns, is_size)) return true;
    const expr& extent = std::ranges::find(axes_, index, &axis::index)->extent;
    return place.constant_term() > std::min(widest_edge, constant_of(extent).value_or(INT64_MAX) / 2);
  }

  /// All or nothing.
  bool require(const std::vector<polynomial>& values) {
    std::vector<limit> all;
    for (const polynomial& value : values) {
      const std::optional<limit> found = limit_for(value);
      if (!found || !is_moderate(*found)) return false;
      all.push_back(*found);
    }
    for (const limit& each : all) add(each);
    return true;
  }

  void add(const limit& more) {
    for (const polynomial& stride : more.signed_by_guess)
      conditions_.insert(at_least((stride * polynomial(sign_of(stride))).to_expr(), 1));
    keep_from_overflow(more);
    if (!more.index) return void(conditions_.insert(at_least(more.rest.to_expr(), 0)));
    for (limit& known : limits_)
      if (const auto gap = (known.rest - more.rest).constant();
          gap && known.index == more.index && known.stride == more.stride) {
        if (*gap > 0) known.rest = more.rest;
        return;
      }
    limits_.push_back(more);
  }

  static bool is_moderate(const limit& value) { return std::abs(double(value.rest.constant_term())) < greatest_term; }

  void keep_from_overflow(const limit& value) {
    keep_from_overflow(value.rest);
    for (const polynomial& term : value.large_terms) keep_from_overflow(term);
  }

  void keep_from_overflow(const polynomial& value) {
    for (const auto& [unknowns, coefficient] : value.terms()) {
      const bool is_short = unknowns.size() == 1 && std::abs(double(coefficient)) <= widest_edge &&
                            unknowns[0]->op == op::convert && size_of(unknowns[0]->operands[0]->type) <= 4;
      if (unknowns.empty() || is_short) continue;
      expr size = ir::real(std::abs(double(coefficient)), type::f64);
      for (const expr& e : unknowns) size = size * convert(type::f64, e);
      conditions_.insert(less(ir::call(type::f64, intrinsic::fabs, {size}), ir::real(greatest_term, type::f64)));
    }
  }

  /// Requires that the first operand is the lesser, or the greater. They may be equal where that gives the same result.
  bool order(const expr& e, bool is_less) {
    const polynomial low = polynomial::of(e->operands[is_less ? 0 : 1]),
                     high = polynomial::of(e->operands[is_less ? 1 : 0]);
    const bool may_tie = e->op == op::minimum || e->op == op::maximum || e->op == (is_less ? op::less_equal : op::less);
    std::vector<polynomial> needed{high - low - polynomial(may_tie ? 0 : 1)};
    if (!is_signed(e->operands[0]->type)) needed.push_back(low);
    // A sum of 64 bits may wrap, which the difference would hide.
    const std::optional<limit> own = limit_for(low);
    if (!own || !is_moderate(*own) || !require(needed)) return false;
    keep_from_overflow(*own);
    return true;
  }

  expr compared(const expr& e) {
    const std::optional<limit> tie = limit_for(polynomial::of(e->operands[1]) - polynomial::of(e->operands[0]));
    if (!tie || !tie->index) return e;
    const int sign = sign_of(tie->stride);
    const bool is_less = is_far_end(tie->rest * polynomial(-sign), tie->index) == (sign < 0);
    if (!order(e, is_less)) return e;
    if (e->op == op::minimum || e->op == op::maximum) return e->operands[is_less == (e->op == op::minimum) ? 0 : 1];
    return ir::boolean(e->op == op::not_equal || (e->op != op::equal && is_less));
  }

  expr unwrapped(const expr& e, const expr& modulus) {
    const polynomial whole = polynomial::of(e->operands[0]);
    const std::optional<limit> start = limit_for(whole);
    if (!start || !start->index || start->stride.constant() != 1 || !c_.is_launch_constant(modulus) ||
        constant_of(modulus).value_or(INT64_MAX) <= widest_edge)
      return e;
    // An index that is not shifted wraps all along its axis, or nowhere.
    const polynomial own = polynomial::unknown(use(start->index));
    if (whole == own || whole == own + polynomial::unknown(use(c_.kernel.scalars[0]))) return e;
    const expr plain = is_far_end(start->rest, start->index) ? e->operands[0] - modulus : e->operands[0];
    const polynomial value = polynomial::of(plain);
    return require({value, polynomial::of(modulus) - value - polynomial(1)}) ? plain : e;
  }

  static constexpr double greatest_term = 0x1p50;

  context& c_;
  std::vector<axis> axes_;
  std::map<variable*, expr, ir::by_id> counts_; ///< of the inner loops; null where it is not known
  std::vector<limit> limits_;
  std::set<expr, ir::expr_order> conditions_;
};

/// Whether it reads some array in several places.
bool is_stencil(const nest& n) {
  std::map<const array*, expr> places;
  return std::ranges::any_of(touches_of(n.body), [&](const ir::touch& t) {
    return !t.writes && (!same(places.try_emplace(t.array, t.offset).first->second, t.offset) || has_loop(n.body));
  });
}

} // namespace

std::optional<nest> with_border_apart(context& c, const nest& n) {
  if (!is_rectangular(n) || has_atomics(n.body) || writes_thread_arrays(n.body) ||
      operations_in(n.body) > 2 * most_stencil_operations)
    return std::nullopt;
  interior_box box(c, n);
  nest inside = n;
  rewrite(inside.body, [&](const expr& e) { return box.simplified(e); });
  if (box.is_whole()) return std::nullopt;
  replace_statements(inside.body, [](stmt& s, block& out) {
    const auto* b = s.as<ir::branch>();
    append(out, b ? when(b->condition, b->then, b->otherwise) : block{s});
  });
  unroll_taps(inside);
  if (!is_stencil(inside) || operations_in(inside.body) > most_stencil_operations) return std::nullopt;

  border edges{box.spans(), n.body, box.condition()};
  for (const auto& [along, first, end] : edges.inside)
    edges.is_thin = both(edges.is_thin, less(along.extent, (end - first) * 2));
  inside.border = std::move(edges);
  return inside;
}

expr holds_somewhere(context& c, const nest& n, const expr& test) {
  interior_box box(c, n);
  if (!box.assume(test, true)) return nullptr;
  expr holds = box.condition();
  for (const border::span& each : box.spans()) holds = both(holds, less(each.first, each.end));
  return holds;
}

} // namespace pcc::schedule
