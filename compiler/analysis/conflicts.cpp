#include "analysis/conflicts.hpp"

#include "analysis/subscripts.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>
#include <numeric>

namespace pcc::analysis {
namespace {

using namespace ir;

/// isl gives up on a pair after this many steps, and the launch tests the pair instead.
constexpr unsigned long most_operations = 300'000;
/// A dependence counts as proven if it is there whenever the loops have this many iterations.
constexpr int long_loop = 16;

template <class T, auto Free> using owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;
using set = owned<isl_set, isl_set_free>;
using ast = owned<isl_ast_expr, isl_ast_expr_free>;

isl_ctx* context() {
  static const owned<isl_ctx, isl_ctx_free> shared = [] {
    owned<isl_ctx, isl_ctx_free> made(isl_ctx_alloc());
    isl_options_set_on_error(made.get(), ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(made.get(), most_operations);
    return made;
  }();
  return shared.get();
}

struct not_affine {};

/// Writes constraints on two iterations, `a` and `b`, in isl's notation.
class problem {
public:
  explicit problem(const region& r) : region_(r) {}

  std::string sum(const polynomial& p, char side) {
    std::string text = "0";
    for (const auto& [unknowns, coefficient] : p.terms()) {
      polynomial product;
      product.add(unknowns, 1);
      const expr term = product.to_expr();
      if (unknowns.size() > 1 && !region_.is_invariant(term)) throw not_affine();
      text += fmt::format(" {} {}", coefficient < 0 ? '-' : '+', std::abs(coefficient));
      if (!unknowns.empty()) text += "*" + unknown(term, side);
    }
    return "(" + text + ")";
  }

  /// What it cannot express is left out.
  void add_domain(const domain& in, char side) {
    for (const domain::loop& loop : in.loops) {
      constraints_.push_back(unknown(use(loop.index), side) + " >= 0");
      add_limit(loop, loop.count, side);
    }
    for (const expr& guard : in.guards) attempt([&] { return test(guard, side); });
  }

  std::string unknown(const expr& e, char side) {
    if (region_.is_invariant(e)) {
      const auto found = std::ranges::find_if(parameters_, [&](const expr& known) { return same(known, e); });
      const auto number = found - parameters_.begin();
      if (found == parameters_.end()) parameters_.push_back(e);
      return fmt::format("p{}", number);
    }
    auto& names = names_[side];
    if (const auto found = names.find(e); found != names.end()) return found->second;
    const std::string name = fmt::format("{}{}", side, variables_.size());
    variables_.push_back(name);
    if (e->op != op::variable) constraints_.push_back(definition(name, e, side));
    return names[e] = name;
  }

  /// The host values for which some pair of iterations satisfies `extra`, and `kept` as a function of that pair.
  set solve(const std::string& extra, const std::string& kept = "") const {
    std::vector<std::string> parameters;
    for (std::size_t k = 0; k < parameters_.size(); ++k) parameters.push_back(fmt::format("p{}", k));
    const std::string text = fmt::format(
        "[{}] -> {{ {} : exists ({} : ({}) and ({}){}) }}", fmt::join(parameters, ","), kept.empty() ? "" : "[d]",
        fmt::join(variables_, ","), fmt::join(constraints_, ") and ("), extra, kept.empty() ? "" : " and d = " + kept);
    return set(isl_set_read_from_str(context(), text.c_str()));
  }

  /// Null if isl gave up.
  expr condition(const set& values) const {
    if (isl_set_is_empty(values.get()) == isl_bool_true) return boolean(false);
    const owned<isl_ast_build, isl_ast_build_free> build(
        isl_ast_build_from_context(isl_set_universe(isl_set_get_space(values.get()))));
    const ast tree(isl_ast_build_expr_from_set(build.get(), isl_set_coalesce(isl_set_copy(values.get()))));
    return tree ? convert(type::boolean, translate(tree)) : nullptr;
  }

  bool approximate = false;
  bool incomplete = false; ///< it leaves out iterations, so it can prove a conflict but not rule one out

private:
  void attempt(const std::function<std::string()>& constraint) {
    try {
      constraints_.push_back(constraint());
    } catch (const not_affine&) {
      approximate = true;
    }
  }

  void add_limit(const domain::loop& loop, const expr& count, char side) {
    if (count->op != op::minimum) return attempt([&] { return test(less(use(loop.index), count), side); });
    for (const expr& part : count->operands) add_limit(loop, part, side);
  }

  std::string test(const expr& e, char side) {
    static const std::map<op, std::string_view> signs{{op::equal, "="},         {op::not_equal, "!="},
                                                      {op::less, "<"},          {op::less_equal, "<="},
                                                      {op::logical_and, "and"}, {op::logical_or, "or"}};
    if (const auto known = constant_of(e)) return *known != 0 ? "0 = 0" : "0 = 1";
    if (!signs.contains(e->op)) throw not_affine();
    const auto part = [&](const expr& x) {
      if (x->type != type::boolean && x->type != type::i64) throw not_affine();
      return x->type == type::boolean ? "(" + test(x, side) + ")" : sum(polynomial::of(x), side);
    };
    const std::string first = part(e->operands[0]);
    return fmt::format("{} {} {}", first, signs.at(e->op), part(e->operands[1]));
  }

  std::string definition(const std::string& name, const expr& e, char side) {
    const auto operand = [&](std::size_t k) { return sum(polynomial::of(e->operands[k]), side); };
    if (e->op == op::select) {
      const std::string condition = test(e->operands[0], side), first = operand(1), second = operand(2);
      return fmt::format("(({0}) and {1} = {2}) or (not ({0}) and {1} = {3})", condition, name, first, second);
    }
    if (e->op != op::minimum && e->op != op::maximum && e->op != op::divide && e->op != op::remainder)
      throw not_affine();
    const std::string x = operand(0), y = operand(1);
    if (e->op == op::minimum || e->op == op::maximum)
      return fmt::format("({1} {3} {2} and {0} = {1}) or (not ({1} {3} {2}) and {0} = {2})", name, x, y,
                         e->op == op::minimum ? "<=" : ">=");
    const std::int64_t divisor = constant_of(e->operands[1]).value_or(0);
    if (divisor > 0) {
      const std::string_view form =
          e->op == op::divide
              ? "({1} >= 0 and {0} = floor({1}/{2})) or ({1} < 0 and {0} = ceil({1}/{2}))"
              : "({1} >= 0 and {0} = {1} - {2}*floor({1}/{2})) or ({1} < 0 and {0} = {1} - {2}*ceil({1}/{2}))";
      return fmt::format(fmt::runtime(form), name, x, divisor);
    }
    if (e->op == op::divide) throw not_affine();
    // `(i + 1) % n`, for the iterations in which it wraps at most once.
    incomplete = true;
    return fmt::format("0 <= {0} < {2} and ({0} = {1} or {0} = {1} - {2})", name, x, y);
  }

  expr translate(const ast& tree) const {
    if (isl_ast_expr_get_type(tree.get()) == isl_ast_expr_int)
      return integer(isl_val_get_num_si(owned<isl_val, isl_val_free>(isl_ast_expr_get_val(tree.get())).get()));
    if (isl_ast_expr_get_type(tree.get()) == isl_ast_expr_id) {
      const owned<isl_id, isl_id_free> id(isl_ast_expr_get_id(tree.get()));
      return parameters_.at(std::stoul(isl_id_get_name(id.get()) + 1));
    }
    std::vector<expr> x;
    for (int k = 0; k < isl_ast_expr_op_get_n_arg(tree.get()); ++k)
      x.push_back(translate(ast(isl_ast_expr_op_get_arg(tree.get(), k))));
    static const std::map<isl_ast_expr_op_type, op> plain{
        {isl_ast_expr_op_and, op::logical_and},  {isl_ast_expr_op_and_then, op::logical_and},
        {isl_ast_expr_op_or, op::logical_or},    {isl_ast_expr_op_or_else, op::logical_or},
        {isl_ast_expr_op_max, op::maximum},      {isl_ast_expr_op_min, op::minimum},
        {isl_ast_expr_op_add, op::add},          {isl_ast_expr_op_sub, op::subtract},
        {isl_ast_expr_op_mul, op::multiply},     {isl_ast_expr_op_div, op::divide},
        {isl_ast_expr_op_pdiv_q, op::divide},    {isl_ast_expr_op_pdiv_r, op::remainder},
        {isl_ast_expr_op_zdiv_r, op::remainder}, {isl_ast_expr_op_eq, op::equal},
        {isl_ast_expr_op_le, op::less_equal},    {isl_ast_expr_op_lt, op::less}};
    const isl_ast_expr_op_type kind = isl_ast_expr_op_get_type(tree.get());
    switch (kind) {
    case isl_ast_expr_op_minus: return integer(0) - x[0];
    case isl_ast_expr_op_ge: return less_equal(x[1], x[0]);
    case isl_ast_expr_op_gt: return less(x[1], x[0]);
    case isl_ast_expr_op_fdiv_q: return select(less(x[0], integer(0)), x[0] - x[1] + integer(1), x[0]) / x[1];
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select: return select(convert(type::boolean, x[0]), x[1], x[2]);
    default: break;
    }
    const op o = plain.at(kind);
    const type t = o == op::logical_and || o == op::logical_or ? type::boolean : type::i64;
    for (std::size_t k = 1; k < x.size(); ++k) x[0] = binary(o, convert(t, x[0]), convert(t, x[k]));
    return x[0];
  }

  const region& region_;
  std::vector<expr> parameters_;
  std::map<char, std::map<expr, std::string, expr_order>> names_;
  std::vector<std::string> variables_, constraints_;
};

conflict solve(const access& a, const access& b, std::size_t levels, const subscripts& parts, const region& r) {
  problem p(r);
  p.add_domain(a.domain, 'a');
  p.add_domain(b.domain, 'b');
  const auto apart = [&](const subscript_pair& pair) {
    const std::string first = p.sum(pair.first, 'a');
    return fmt::format("{} - {}", first, p.sum(pair.second, 'b'));
  };
  std::string meet = "0 = 0", overflow = "0 = 1", is_long = "0 = 0";
  for (const subscript_pair& pair : parts.pairs)
    meet += fmt::format(" and -{} < {} < {}", pair.widths[0], apart(pair), pair.widths[1]);
  for (const auto& [within, pitch] : parts.rows) {
    const std::string difference = apart(within);
    overflow += fmt::format(" or {0} + {1} > {3} or {0} - {2} < -{3}", difference, within.widths[0], within.widths[1],
                            p.sum(pitch, 'a'));
  }
  for (const auto& [side, each] : {std::pair{'a', &a}, {'b', &b}})
    for (const domain::loop& loop : each->domain.loops)
      if (!constant_of(loop.count))
        is_long += fmt::format(" and {} >= {}", p.unknown(use(loop.index), side), long_loop - 1);

  conflict result{.analysed = !p.incomplete, .approximate = p.approximate};
  if (!parts.rows.empty()) result.undecided = p.condition(p.solve(overflow));
  for (std::size_t level = 0; level < levels; ++level) {
    const expr index = use(a.domain.loops[level].index);
    const std::string first = p.unknown(index, 'a'), second = p.unknown(index, 'b');
    const std::string different = fmt::format("{} and {} != {}", meet, first, second);
    const set found = p.solve(different);
    result.at_level.push_back(p.condition(found));
    bool always = false;
    if (result.at_level.back() && constant_of(result.at_level.back()) != 0 && !p.approximate) {
      const set usual = p.solve(is_long);
      always = isl_set_is_empty(usual.get()) == isl_bool_false &&
               isl_set_is_subset(usual.get(), found.get()) == isl_bool_true;
    }
    result.always_at_level.push_back(always);
    if (always && level == 0) {
      const set distances(isl_set_detect_equalities(p.solve(different, second + " - " + first).release()));
      const owned<isl_val, isl_val_free> only(isl_set_plain_get_val_if_fixed(distances.get(), isl_dim_set, 0));
      if (isl_val_is_int(only.get()) == isl_bool_true) result.distance = isl_val_get_num_si(only.get());
    }
    meet += fmt::format(" and {} = {}", first, second);
  }
  // What isl gave up on is left to the launch.
  if (!result.undecided || std::ranges::count(result.at_level, nullptr) != 0) {
    result.undecided = boolean(true);
    result.at_level.assign(levels, boolean(false));
  }
  return result;
}

} // namespace

bool are_different_members(const access& a, const access& b) {
  const polynomial x = polynomial::of(a.offset), y = polynomial::of(b.offset);
  std::int64_t period = 0;
  for (const polynomial* p : {&x, &y})
    for (const auto& [unknowns, coefficient] : p->terms())
      if (!unknowns.empty()) period = std::gcd(period, coefficient);
  if (period == 0) return false;
  const std::int64_t gap = (((y.constant_term() - x.constant_term()) % period) + period) % period;
  return gap >= size_of(a.type) && period - gap >= size_of(b.type);
}

conflict find_conflict(const access& a, const access& b, std::size_t levels, const region& r, bool worth_solving) {
  conflict none{.at_level = std::vector<expr>(levels, boolean(false)), .always_at_level = std::vector<bool>(levels)};
  none.analysed = are_different_members(a, b);
  if (none.analysed) return none;
  try {
    isl_ctx_reset_operations(context());
    isl_ctx_reset_error(context());
    if (const auto parts = worth_solving ? split_offsets(a, b, r) : std::nullopt) return solve(a, b, levels, *parts, r);
  } catch (const not_affine&) {
    return none;
  }
  const auto is_affine = [&](const access& each) {
    return affine_of(polynomial::of(each.offset), each.domain, r).has_value();
  };
  none.analysed = is_affine(a) && is_affine(b);
  none.undecided = boolean(true);
  return none;
}

} // namespace pcc::analysis
