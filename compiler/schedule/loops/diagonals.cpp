#include "schedule/loops/diagonals.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/inner_loops.hpp"
#include "schedule/loops/operands.hpp"

namespace pcc::schedule {
namespace {

/// Whether the two sides of a comparison move apart with each step of `index`.
bool moves_apart(const expr& test, variable* index) {
  const auto side = [&](int k) { return ir::polynomial::of(convert(type::i64, test->operands[k])); };
  const auto stride = (side(0) - side(1)).stride_of(index);
  return stride && stride->constant().value_or(0) != 0;
}

/// `body` under `test` without a branch. Only the variables in `kept` matter where the test fails.
block without_branch(const context& c, const expr& test, const block& body, const variable_set& kept) {
  if (!is_harmless(body) || !std::ranges::all_of(body, [](const stmt& s) { return s.as<ir::assign>() != nullptr; }))
    return when(test, body);
  block out;
  for (stmt s : body) {
    auto& [target, value] = *s.as<ir::assign>();
    if (kept.contains(target)) {
      const expr after_calls = rewrite(value, [&](const expr& e) {
        if (e->op != op::call || mentions_any(e, kept)) return e;
        out.push_back(set(c.new_variable(std::string(facts_of(e->callee).name), e->type), e));
        return use(out.back().as<ir::assign>()->target);
      });
      value = select(test, after_calls, use(target));
    }
    out.push_back(std::move(s));
  }
  return out;
}

} // namespace

std::optional<off_diagonal> off_diagonal_of(const ir::counted_loop& loop, variable_set changing) {
  const auto* guard = loop.body.size() == 1 ? loop.body.front().as<ir::branch>() : nullptr;
  if (!guard) return std::nullopt;
  const expr& test = guard->condition;
  const bool skips = test->op == op::equal;
  changing.erase(loop.index);
  if ((!skips && test->op != op::not_equal) || !(skips ? guard->then : guard->otherwise).empty() ||
      !is_integer(test->operands[0]->type) || mentions_any(test, changing) || reads_memory(test) ||
      !moves_apart(test, loop.index))
    return std::nullopt;
  return off_diagonal{skips ? &guard->otherwise : &guard->then, not_equal(test->operands[0], test->operands[1])};
}

expr open_diagonals(const context& c, nest& n) {
  expr condition = ir::boolean(true);
  variable_set own = assigned_in(n.body);
  for (std::size_t k = 0; k < n.body.size() && is_rectangular(n) && !escapes(n.body); ++k) {
    auto* loop = n.body[k].as<ir::counted_loop>();
    const auto found = loop && c.is_launch_constant(loop->count) ? off_diagonal_of(*loop, own) : std::nullopt;
    if (!found) continue;
    const auto across = std::ranges::find_if(n.axes, [&](const axis& a) { return moves_apart(found->test, a.index); });
    if (across == n.axes.end()) continue;

    // With two outer and two inner iterations, each inner one passes the test somewhere, and so does each iteration.
    variable_set of_outer = own, of_inner = assigned_in({n.body[k]});
    for (const axis& a : n.axes) of_outer.insert(a.index);
    of_outer.erase(loop->index);
    const array_set written = written_in(loop->body);
    const auto is_shared = [&](const expr& e) {
      return !reads_any(e, written) && (!mentions_any(e, of_outer) || !mentions_any(e, of_inner));
    };
    block guarded = *found->body, opened;
    for (const operand& o : extract_operands(c, guarded, "pair", is_shared, is_shared))
      opened.push_back(set(o.name, o.value));
    variable_set kept = live_after_each(n.body, c.accumulators())[k];
    kept.merge(inputs_of(loop->body));
    std::erase_if(kept, [&](variable* v) { return v == loop->index || !of_inner.contains(v); });
    loop->body = sequence(std::move(opened), without_branch(c, found->test, guarded, kept));
    condition = both(condition, both(at_least(across->extent, 2), at_least(loop->count, 2)));
  }
  return condition;
}

} // namespace pcc::schedule
