#include "analysis/problem.hpp"

#include <algorithm>
#include <fmt/ranges.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>

namespace pcc::analysis {

using namespace ir;

namespace {

/// isl gives up on a problem after this many steps.
constexpr unsigned long most_operations = 300'000;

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

expr translate(const ast& tree, const std::vector<expr>& parameters) {
  if (isl_ast_expr_get_type(tree.get()) == isl_ast_expr_int)
    return integer(isl_val_get_num_si(owned<isl_val, isl_val_free>(isl_ast_expr_get_val(tree.get())).get()));
  if (isl_ast_expr_get_type(tree.get()) == isl_ast_expr_id) {
    const owned<isl_id, isl_id_free> id(isl_ast_expr_get_id(tree.get()));
    return parameters.at(std::stoul(isl_id_get_name(id.get()) + 1));
  }
  std::vector<expr> x;
  x.reserve(isl_ast_expr_op_get_n_arg(tree.get()));
  for (int k = 0; k < isl_ast_expr_op_get_n_arg(tree.get()); ++k)
    x.push_back(translate(ast(isl_ast_expr_op_get_arg(tree.get(), k)), parameters));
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

} // namespace

problem::problem(const region& r) : region_(r) {
  isl_ctx_reset_operations(context());
  isl_ctx_reset_error(context());
}

std::string problem::is_long(const domain& in, char side, int iterations) {
  std::string text = "0 = 0";
  for (const domain::loop& loop : in.loops)
    if (!constant_of(loop.count)) text += fmt::format(" and {} >= {}", unknown(use(loop.index), side), iterations - 1);
  return text;
}

integer_set problem::solve(const std::string& extra, const std::vector<std::string>& kept) const {
  std::vector<std::string> parameters, coordinates;
  std::string definitions;
  while (parameters.size() < parameters_->size()) parameters.push_back(fmt::format("p{}", parameters.size()));
  for (const std::string& value : kept)
    definitions += fmt::format(" and {} = {}", coordinates.emplace_back(fmt::format("d{}", coordinates.size())), value);
  const std::string text =
      fmt::format("[{}] -> {{ {} : exists ({} : ({}) and ({}){}) }}", fmt::join(parameters, ","),
                  kept.empty() ? "" : fmt::format("[{}]", fmt::join(coordinates, ",")), fmt::join(variables_, ","),
                  fmt::join(constraints_, ") and ("), extra, definitions);
  return integer_set(isl_set_read_from_str(context(), text.c_str()));
}

bool problem::holds_whenever(const integer_set& values, const std::string& extra) const {
  const integer_set usual = solve(extra);
  return isl_set_is_empty(usual.get()) == isl_bool_false &&
         isl_set_is_subset(usual.get(), values.get()) == isl_bool_true;
}

std::string problem::sum(const polynomial& p, char side) {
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

void problem::add_domain(const domain& in, char side) {
  for (const domain::loop& loop : in.loops) {
    constraints_.push_back(unknown(use(loop.index), side) + " >= 0");
    add_limit(loop, loop.count, side);
  }
  for (const expr& guard : in.guards) attempt([&] { return test(guard, side); });
}

std::string problem::unknown(const expr& e, char side) {
  if (region_.is_invariant(e)) {
    const auto found = std::ranges::find_if(*parameters_, [&](const expr& known) { return same(known, e); });
    const auto number = found - parameters_->begin();
    if (found == parameters_->end()) parameters_->push_back(e);
    return fmt::format("p{}", number);
  }
  auto& names = names_[side];
  if (const auto found = names.find(e); found != names.end()) return found->second;
  const std::string name = fmt::format("{}{}", side, variables_.size());
  variables_.push_back(name);
  if (e->op != op::variable) constraints_.push_back(definition(name, e, side));
  return names[e] = name;
}

expr problem::condition(const integer_set& values) const {
  if (isl_set_is_empty(values.get()) == isl_bool_true) return boolean(false);
  const owned<isl_ast_build, isl_ast_build_free> build(
      isl_ast_build_from_context(isl_set_universe(isl_set_get_space(values.get()))));
  const ast tree(isl_ast_build_expr_from_set(build.get(), isl_set_coalesce(isl_set_copy(values.get()))));
  return tree ? convert(type::boolean, translate(tree, *parameters_)) : nullptr;
}

void problem::attempt(const std::function<std::string()>& constraint) {
  try {
    constraints_.push_back(constraint());
  } catch (const not_affine&) {
    approximate = true;
  }
}

void problem::add_limit(const domain::loop& loop, const expr& count, char side) {
  if (count->op != op::minimum) return attempt([&] { return test(less(use(loop.index), count), side); });
  for (const expr& part : count->operands) add_limit(loop, part, side);
}

std::string problem::test(const expr& e, char side) {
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

std::string problem::definition(const std::string& name, const expr& e, char side) {
  const auto operand = [&](std::size_t k) { return sum(polynomial::of(e->operands[k]), side); };
  if (e->op == op::select) {
    const std::string condition = test(e->operands[0], side), first = operand(1), second = operand(2);
    return fmt::format("(({0}) and {1} = {2}) or (not ({0}) and {1} = {3})", condition, name, first, second);
  }
  if (e->op != op::minimum && e->op != op::maximum && e->op != op::divide && e->op != op::remainder) throw not_affine();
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

} // namespace pcc::analysis
