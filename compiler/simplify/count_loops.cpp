#include "ir/memory.hpp"
#include "ir/polynomial.hpp"
#include "simplify/passes.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::simplify {
namespace {

using namespace ir;

expr wide(const expr& e) { return convert(type::i64, e); }
expr tidy(const expr& e) { return polynomial::of(e).to_expr(); }

/// Whether a store of one type can change a value of another, by the language's rules on aliasing.
bool may_alias(type stored, type loaded) {
  return size_of(stored) == 1 || size_of(loaded) == 1 ||
         (size_of(stored) == size_of(loaded) && is_float(stored) == is_float(loaded));
}

/// What changes in the body of one loop.
class loop_facts {
public:
  /// The body of the `marked` loop cannot step a variable: only its condition and its increment can.
  loop_facts(const region& r, const block& body, const variable* index, bool marked) : region_(&r) {
    assignments_ = analysis::count_assignments(body);
    if (index) ++assignments_[index];
    walk(body, [&](const stmt& s) {
      if (const auto* write = s.as<store>()) stores_.push_back(*write);
      if (const auto* update = s.as<atomic_update>()) stores_.push_back({nullptr, update->offset, update->value});
    });
    std::map<const variable*, int> explained;
    for (const stmt& s : body) {
      const auto* a = s.as<assign>();
      const expr step = a ? step_of(a->value, a->target) : nullptr;
      if (!step || (marked && r.is_in_body(s.where))) continue;
      expr& total = steps[a->target];
      total = total ? total + step : step;
      ++explained[a->target];
      if (a->value->op == op::convert || a->value->type == type::u64) wrapping.insert(a->target);
    }
    std::erase_if(steps, [&](const auto& entry) { return explained[entry.first] != assignments_[entry.first]; });
  }

  bool is_invariant(const expr& e) const {
    return !any_of(e, [&](const expr& part) {
      if (part->op != op::dereference) return assignments_.contains(part->variable);
      return std::ranges::any_of(stores_, [&](const store& write) {
        const array *a = base_of(write.offset)->array, *b = base_of(part->operands[0])->array;
        const auto is_known = [&](const expr& p) {
          return base_of(p)->array || region_->find_host(base_of(p)->variable);
        };
        const bool distinct = a != b && is_known(write.offset) && is_known(part->operands[0]);
        return !distinct && may_alias(write.value->type, part->type);
      });
    });
  }

  /// How much `e` grows in an iteration, or null.
  expr slope(const expr& e) const {
    if (is_invariant(e)) return integer(0);
    if (e->op == op::variable) return steps.contains(e->variable) ? steps.at(e->variable) : nullptr;
    if (is_float(e->type) || e->operands.empty()) return nullptr;
    const expr a = slope(e->operands[0]);
    if (!a || e->op == op::convert) return size_of(e->type) >= size_of(e->operands[0]->type) ? a : nullptr;
    const expr b = e->operands.size() == 2 ? slope(e->operands[1]) : nullptr;
    if (!b) return nullptr;
    if (e->op == op::add || e->op == op::advance) return a + b;
    if (e->op == op::subtract) return a - b;
    if (e->op == op::multiply && constant_of(e->operands[1])) return a * wide(e->operands[1]);
    if (e->op == op::multiply && constant_of(e->operands[0])) return b * wide(e->operands[0]);
    return nullptr;
  }

  bool has_small_counter(const expr& test) const {
    return any_of(test,
                  [&](const expr& e) { return e->variable && steps.contains(e->variable) && size_of(e->type) < 4; });
  }

  std::map<variable*, expr, by_id> steps; ///< of the variables that grow by the same amount in each iteration
  std::set<const variable*> wrapping;     ///< those whose steps may overflow, even if their type is signed or wide

private:
  /// `value - v`, if that is invariant.
  expr step_of(const expr& value, const variable* v) const {
    const auto is_v = [&](expr e) {
      while (e->op == op::convert && is_integer(e->type) && size_of(e->type) >= size_of(v->type)) e = e->operands[0];
      return e->variable == v;
    };
    const auto amount = [&](const expr& e) {
      if (!is_invariant(e) || reads_memory(e)) return expr();
      // Adding a large unsigned constant is a way to count down.
      const bool was_signed = e->op == op::convert && is_signed(e->operands[0]->type);
      return wide(e->type == type::u32 && (constant_of(e) || was_signed) ? convert(type::i32, e) : e);
    };
    if (!is_integer(v->type) && v->type != type::pointer) return nullptr;
    const expr sum = value->op == op::convert ? value->operands[0] : value;
    if (is_float(sum->type) || size_of(sum->type) < size_of(v->type)) return nullptr;
    const bool adds = sum->op == op::add || sum->op == op::advance;
    if (adds && is_v(sum->operands[1])) return amount(sum->operands[0]);
    const expr step = (adds || sum->op == op::subtract) && is_v(sum->operands[0]) ? amount(sum->operands[1]) : nullptr;
    return step && !adds ? integer(0) - step : step;
  }

  const region* region_;
  std::map<const variable*, int> assignments_;
  std::vector<store> stores_;
};

/// `i < x` and its like, for an invariant double `x`, as a test of integers. Otherwise null.
expr on_integers(const expr& test, const loop_facts& facts) {
  for (const int side : {0, 1}) {
    const expr &counter = test->operands[side], &limit = test->operands[1 - side];
    if (test->op == op::not_equal || counter->op != op::convert || counter->type != type::f64 ||
        !is_integer(counter->operands[0]->type) || !facts.is_invariant(limit))
      continue;
    // Clamping in this order makes a NaN the limit that nothing passes.
    const expr far = real(side == 0 ? 0x1p53 : -0x1p53, type::f64);
    const expr near = call(type::f64, side == 0 ? intrinsic::fmax : intrinsic::fmin, {limit, unary(op::negate, far)});
    const expr clamped = call(type::f64, side == 0 ? intrinsic::fmin : intrinsic::fmax, {near, far});
    const expr bound =
        wide(call(type::f64, (side == 0) == (test->op == op::less) ? intrinsic::ceil : intrinsic::floor, {clamped}));
    return side == 0 ? binary(test->op, wide(counter->operands[0]), bound)
                     : binary(test->op, bound, wide(counter->operands[0]));
  }
  return nullptr;
}

/// How many iterations pass `test`, in terms of the values before the first, or null. Unless the loop `may_break`, a
/// test that would never fail means that the serial program is wrong, and needs no care.
expr count_of(const expr& test, const loop_facts& facts, bool may_break) {
  if (test->op == op::logical_and) {
    const expr a = count_of(test->operands[0], facts, true), b = count_of(test->operands[1], facts, true);
    return a && b && !reads_memory(b) ? minimum(a, b) : nullptr;
  }
  if (test->op != op::less && test->op != op::less_equal && test->op != op::not_equal) return nullptr;
  const expr &low = test->operands[0], &high = test->operands[1];
  if (const expr whole = on_integers(test, facts)) return count_of(whole, facts, may_break);
  const expr rise = facts.slope(low), fall = facts.slope(high);
  if (!rise || !fall || is_float(low->type)) return nullptr;
  const expr step = tidy(rise - fall);
  const auto known = constant_of(step);
  const bool wraps = !is_signed(low->type), unit = known && std::abs(*known) == 1;
  const bool small_counter = facts.has_small_counter(test);
  if (known == 0 || (may_break && (!known || small_counter || (wraps && (!unit || test->op == op::less_equal)))))
    return nullptr;

  if (test->op == op::not_equal) {
    // A short counter may wrap on its way to the limit.
    if (const expr& moving = constant_of(fall) == 0 ? low : high;
        small_counter && unit && moving->op == op::convert && moving->operands[0]->variable)
      return wide(convert(unsigned_of(moving->operands[0]->type), known == 1 ? high - low : low - high));
    if (small_counter || (may_break && !(unit && low->type == type::u32) &&
                          !any_of(test, [](const expr& e) { return e->type == type::pointer; })))
      return nullptr;
    if (low->type == type::u32) return unit ? wide(known == 1 ? high - low : low - high) : nullptr;
    const expr distance = tidy(wide(high) - wide(low));
    expr count = distance / (known ? step : select(equal(step, integer(0)), integer(1), step));
    if (!may_break) return count;
    // A pointer that steps over its limit, or away from it, goes on until the break.
    const expr arrives = both(equal(distance % step, integer(0)), less_equal(integer(0), count));
    return select(arrives, count, integer(std::int64_t{1} << 40));
  }
  if (known && *known < 0) return nullptr;
  // No loop lives to see 2^62 iterations, so a larger limit can only mean that it ends by a break.
  const bool capped = may_break && size_of(high->type) == 8;
  const expr top = wide(capped ? minimum(high, integer(std::int64_t{1} << 62, high->type)) : high);
  const expr distance = top - wide(low) + integer(test->op == op::less ? 0 : 1);
  const expr stride = known ? step : maximum(step, integer(1));
  const expr count = tidy(distance + stride - integer(1)) / stride;
  return low->type == type::u64 ? select(test, count, integer(0)) : count;
}

class counter {
public:
  explicit counter(region& r) : region_(r) {
    visit(r.body, [&](const expr& e) { ++reads_[e->variable]; });
  }

  void add(stmt& s, block& out) {
    if (auto* loop = s.as<counted_loop>(); loop && loop->index != region_.index) {
      const loop_facts facts(region_, loop->body, loop->index, false);
      return add_counted(std::move(*loop), facts, boolean(true), s.where, out);
    }
    auto* outer = s.as<scope>();
    if (outer && !outer->body.empty() && outer->body.back().as<endless_loop>()) count(*outer);
    out.push_back(std::move(s));
  }

  bool changed = false;

private:
  /// `loop { head; if (!test) leave; rest }` becomes `for (count) { head; rest } head`.
  void count(scope& outer) {
    const location where = outer.body.back().where;
    block& body = outer.body.back().as<endless_loop>()->body;
    const auto exit = std::ranges::find_if(body, [](const stmt& s) { return !s.as<assign>(); });
    const auto* choice = exit == body.end() ? nullptr : exit->as<branch>();
    const auto* jump =
        choice && choice->then.size() == 1 && choice->otherwise.empty() ? choice->then[0].as<leave>() : nullptr;
    if (!jump || jump->label != outer.label) return;
    const block head(body.begin(), exit);
    expr test = negation(choice->condition);
    for (auto s = head.rbegin(); s != head.rend() && node_count(test) < 200; ++s)
      test = substitute(test, s->as<assign>()->target, s->as<assign>()->value);
    if (node_count(test) >= 200) return;

    const bool marked = outer.label == region_.loop_label;
    const bool may_break = std::any_of(std::next(exit), body.end(), [](const stmt& s) { return escapes(s); });
    const loop_facts facts(region_, body, nullptr, marked);
    expr count = count_of(test, facts, may_break);
    if (!count) return;

    counted_loop loop{.index = region_.symbols->new_variable(marked ? region_.counter : "k", type::i64, true)};
    body.erase(exit);
    loop.body = std::move(body);
    outer.body.pop_back();
    loop.count =
        rewrite(count, [&](const expr& e) { return e->op == op::dereference ? kept(e, where, outer.body) : e; });
    if (marked) region_.index = loop.index;
    // A 32-bit unsigned variable that runs up to a value may wrap on the way, as may a shorter one.
    const bool may_wrap =
        test->op == op::not_equal && (test->operands[0]->type == type::u32 || facts.has_small_counter(test));
    add_counted(std::move(loop), facts, may_wrap ? boolean(true) : test, where, outer.body);
    append(outer.body, head);
    changed = true;
  }

  expr kept(const expr& value, const location& where, block& out) {
    variable* v = region_.symbols->new_variable("t", value->type, true);
    out.push_back({assign{v, value}, where});
    return use(v);
  }

  void add_counted(counted_loop loop, const loop_facts& facts, const expr& test, const location& where, block& out) {
    block starts, ends;
    expr count;
    for (const auto& [v, step] : facts.steps) {
      // What only counts is better left as a sum, which the loops around can reduce.
      int own_reads = 0;
      for (const stmt& s : loop.body) own_reads += s.as<assign>() && s.as<assign>()->target == v ? 1 : 0;
      if (loop.index != region_.index && reads_[v] <= own_reads) continue;
      if (!count) count = loop.count = kept(loop.count, where, out);
      const bool tested = mentions(test, v);
      const expr first = kept(use(v), where, out);
      const auto after = [&, v = v, step = step](const expr& iterations) {
        if (v->type == type::pointer) return advance(first, step * iterations);
        if (!tested && facts.wrapping.contains(v))
          return convert(v->type,
                         convert(type::u64, first) + convert(type::u64, step) * convert(type::u64, iterations));
        const expr value = wide(first) + step * iterations;
        return tested || v->type == type::i32 ? narrow(v->type, value) : convert(v->type, value);
      };
      starts.push_back({assign{v, after(use(loop.index))}, where});
      ends.push_back({assign{v, after(maximum(count, integer(0)))}, where});
      if (tested && !v->temporary) loop.index->name = v->name;
      if (tested && loop.index == region_.index && is_integer(v->type)) {
        region_.counter_step = constant_of(step).value_or(0);
        region_.counter_start = region_.symbols->new_variable(region_.counter + "_first", type::i64);
        out.push_back({assign{region_.counter_start, wide(first)}, where});
      }
      changed = true;
    }
    loop.body.insert(loop.body.begin(), starts.begin(), starts.end());
    out.push_back({std::move(loop), where});
    append(out, std::move(ends));
  }

  region& region_;
  std::map<const variable*, int> reads_;
};

} // namespace

bool count_loops(region& r) {
  counter pass(r);
  replace_statements(r.body, [&](stmt& s, block& out) { pass.add(s, out); });
  return pass.changed;
}

refusal explain_uncounted(const region& r) {
  const block* body = nullptr;
  walk(r.body, [&](const stmt& s) {
    if (const auto* outer = s.as<scope>();
        outer && outer->label == r.loop_label && outer->body.back().as<endless_loop>())
      body = &outer->body.back().as<endless_loop>()->body;
  });
  const remark fix{r.where,
                   "a parallel loop steps an integer, a pointer or an iterator by a fixed amount to a fixed limit"};
  std::optional<remark> found;
  if (body) {
    const auto exit = std::ranges::find_if(*body, [](const stmt& s) { return s.as<branch>(); });
    walk(*body, [&](const stmt& s) {
      const auto* a = s.as<assign>();
      if (!found && a && r.is_in_body(s.where) && exit != body->end() &&
          mentions(exit->as<branch>()->condition, a->target))
        found = {s.where,
                 fmt::format("the body changes '{}', on which the parallel loop's condition depends", a->target->name)};
    });
  }
  return {found.value_or(remark{r.where, "the number of iterations of this parallel loop is not known when it starts"}),
          {fix}};
}

void check_counted(const region& r) {
  const auto is_marked = [&](const stmt& s) { return s.as<counted_loop>() && s.as<counted_loop>()->index == r.index; };
  if (std::ranges::none_of(r.body, is_marked)) throw explain_uncounted(r);
}

} // namespace pcc::simplify
