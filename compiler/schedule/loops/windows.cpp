#include "schedule/loops/windows.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/interior.hpp"

#include <ranges>

namespace pcc::schedule {
namespace {

/// A smaller window is a stencil.
constexpr std::int64_t smallest_window = 32;

struct window {
  std::vector<axis> loops;
  expr guard = ir::boolean(true);
  block body;
};

window window_of(const context& c, const ir::counted_loop& outer) {
  window found{.body = {{outer}}};
  while (found.body.size() == 1) {
    const stmt only = found.body.front();
    const auto* loop = only.as<ir::counted_loop>();
    const auto* test = only.as<ir::branch>();
    if (loop && c.is_launch_constant(loop->count) && constant_of(loop->count).value_or(1) > 0) {
      found.loops.push_back({loop->index, loop->count});
      found.body = loop->body;
    } else if (test && test->otherwise.empty()) {
      found.guard = both(found.guard, test->condition);
      found.body = test->then;
    } else {
      break;
    }
  }
  return found;
}

/// 1 where `test` holds. It evaluates all its comparisons, so that a load behind it needs no branch.
expr as_bit(const expr& test) {
  const auto& x = test->operands;
  if (test->op == op::logical_not) return binary(op::bit_xor, as_bit(x[0]), integer(1, type::u32));
  if (test->op != op::logical_and && test->op != op::logical_or) return convert(type::u32, test);
  return binary(test->op == op::logical_and ? op::bit_and : op::bit_or, as_bit(x[0]), as_bit(x[1]));
}

/// In `sum += a * b`, makes zero of a factor where the guard fails. The other is then read for every point of the
/// window, so it must share no axis with the guard. Returns the sum, or null.
variable* zero_a_factor(window& w, const std::vector<axis>& axes) {
  auto* update = w.body.size() == 1 ? w.body.front().as<ir::assign>() : nullptr;
  if (!update || (update->value->op != op::add && update->value->op != op::subtract)) return nullptr;
  const expr sum = update->value->operands[0], term = update->value->operands[1];
  if (sum->variable != update->target || term->op != op::multiply || mentions(term, update->target)) return nullptr;
  for (const std::size_t k : {0, 1}) {
    std::vector<expr> factors = term->operands;
    const auto is_shared = [&](const axis& a) {
      return mentions(w.guard, a.index) && mentions(factors[1 - k], a.index);
    };
    if (std::ranges::any_of(axes, is_shared)) continue;
    factors[k] = select(is_zero(as_bit(w.guard)), ir::zero(term->type), factors[k]);
    update->value = with_operands(update->value, {sum, with_operands(term, factors)});
    return update->target;
  }
  return nullptr;
}

/// Zero times infinity is NaN, and adding zero to -0.0 changes its sign. There the loop runs again as it was written.
block repair_of(const context& c, const single_loop& parts, variable* sum) {
  variable* found = c.new_variable(sum->name + "_found", sum->type);
  const type word = unsigned_of(sum->type);
  const expr is_spoilt = either(ir::call(type::boolean, intrinsic::isnan, {use(found)}),
                                equal(bits_of(use(sum), word), bits_of(ir::real(-0.0, sum->type), word)));
  block again{{parts.loop}};
  walk(again, [](stmt& s) {
    if (auto* loop = s.as<ir::counted_loop>()) loop->hint = loop_hint::keep_rolled;
  });
  return sequence(set(found, use(sum)), parts.before, when(is_spoilt, again, {set(sum, use(found))}));
}

} // namespace

std::vector<expr> spell_out_axes(block& body, const std::vector<axis>& axes, const expr& position) {
  std::vector<expr> quotients;
  expr rest = position;
  for (const axis& a : std::views::reverse(axes)) {
    const expr next = &a == &axes.front() ? integer(0) : rest / a.extent;
    body = substitute(std::move(body), a.index, rest - next * a.extent);
    if (next->op == op::divide) quotients.push_back(next);
    rest = next;
  }
  // Where the array has the same order as the axes, the divisions cancel.
  for (array* a : touched_in(body))
    redirect(body, a, a, [&](const expr& offset) {
      const expr plain = ir::polynomial::of(offset).to_expr();
      return any_of(plain, [](const expr& e) { return e->op == op::divide; }) ? offset : plain;
    });
  return quotients;
}

std::optional<flat_window> flatten_window(context& c, const nest& n) {
  const auto parts = as_single_loop(c, n);
  if (!parts) return std::nullopt;
  window w = window_of(c, parts->loop);
  const bool is_guarded = constant_of(w.guard) != 1;
  if (w.loops.size() < (is_guarded ? 1 : 2) || has_loop(w.body) ||
      constant_of(volume(w.loops)).value_or(smallest_window) < smallest_window)
    return std::nullopt;

  flat_window result{.condition = has_narrow_volume(w.loops)};
  for (const axis& a : w.loops) result.condition = both(result.condition, at_least(a.extent, 1));
  if (is_guarded) {
    const expr reads_all = holds_somewhere(c, n, w.guard);
    variable* sum = reads_all ? zero_a_factor(w, n.axes) : nullptr;
    if (!sum) return std::nullopt;
    result.condition = both(result.condition, reads_all);
    if (is_float(sum->type)) result.repair = repair_of(c, *parts, sum);
  }
  variable* k = c.new_index(parts->loop.index->name);
  result.quotients = spell_out_axes(w.body, w.loops, use(k));
  const expr count = c.derive("window", volume(w.loops));
  result.flat = {n.axes, sequence(parts->before, repeat(k, count, w.body), parts->after)};
  return result;
}

} // namespace pcc::schedule
