#include "simplify/passes.hpp"
#include "simplify/trip_count.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>
#include <utility>

namespace pcc::simplify {
namespace {

using namespace ir;

/// The variables whose values may come from memory.
std::set<const variable*> data_variables(const block& body) {
  std::set<const variable*> found;
  const auto is_data = [&](const expr& e) { return e->op == op::dereference || found.contains(e->variable); };
  for (std::size_t before = SIZE_MAX; std::exchange(before, found.size()) != found.size();)
    walk(body, [&](const stmt& s) {
      if (const auto* a = s.as<assign>(); a && any_of(a->value, is_data)) found.insert(a->target);
      if (const variable* result = result_of(s)) found.insert(result);
    });
  return found;
}

/// `e` with the values that the statements before a loop, the last block first, are sure to leave in its variables.
expr at_entry(const expr& e, std::initializer_list<std::span<const stmt>> before) {
  return rewrite(e, [&](const expr& part) {
    if (!part->variable) return part;
    for (const std::span<const stmt> each : before)
      for (const stmt& s : each | std::views::reverse) {
        const auto* a = s.as<assign>();
        if (a ? a->target == part->variable : assigns({s}, part->variable)) return a ? a->value : part;
      }
    return part;
  });
}

class counter {
public:
  explicit counter(region& r) : region_(r), data_(data_variables(r.body)) {
    visit(r.body, [&](const expr& e) { ++reads_[e->variable]; });
  }

  void add(stmt& s, block& out) {
    if (auto* loop = s.as<counted_loop>(); loop && loop->index != region_.index) {
      const inductions facts(region_, loop->body, loop->index, false);
      return add_counted(std::move(*loop), facts, boolean(true), false, s.where, out);
    }
    auto* outer = s.as<scope>();
    if (outer && !outer->body.empty() && outer->body.back().as<endless_loop>()) count(*outer, out);
    out.push_back(std::move(s));
  }

  bool changed = false;

private:
  /// `loop { head; if (!test) leave; rest }` becomes `for (count) { head; rest } head`.
  void count(scope& outer, const block& before) {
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
    const inductions facts(region_, body, nullptr, marked);
    const std::span prefix(outer.body.begin(), std::prev(outer.body.end()));
    const auto trips =
        count_trips(test, facts,
                    {.may_break = may_break,
                     .may_fail = marked && (!region_.error_paths.empty() || region_.exits),
                     .reads_data = any_of(
                         test, [&](const expr& e) { return e->op == op::dereference || data_.contains(e->variable); }),
                     .at_entry = [&](const expr& e) { return at_entry(e, {prefix, before}); }});
    if (!trips) return;
    if (constant_of(trips->assumed) != 1)
      region_.host.push_back({.target = region_.symbols->new_variable("is_counted", type::boolean),
                              .value = trips->assumed,
                              .assumed = true,
                              .where = where});

    counted_loop loop{.index = region_.symbols->new_variable(marked ? region_.counter : "k", type::i64, true)};
    body.erase(exit);
    loop.body = std::move(body);
    outer.body.pop_back();
    loop.count =
        rewrite(trips->count, [&](const expr& e) { return e->op == op::dereference ? kept(e, where, outer.body) : e; });
    if (marked) region_.index = loop.index;
    // The program's own loop goes on from the iteration that exits, and starts with the test.
    const bool resumes = marked && region_.exits;
    if (resumes)
      loop.count = minimum(loop.count, use(region_.on_host(call_external(type::i64, "iteration_limit"), "limit")));
    add_counted(std::move(loop), facts, test, trips->may_wrap, where, outer.body);
    if (!resumes) append(outer.body, head);
    changed = true;
  }

  expr kept(const expr& value, const location& where, block& out) {
    variable* v = region_.symbols->new_variable("t", value->type, true);
    out.push_back({assign{v, value}, where});
    return use(v);
  }

  void add_counted(counted_loop loop, const inductions& facts, const expr& test, bool may_wrap, const location& where,
                   block& out) {
    block starts, ends;
    expr count;
    for (const auto& [v, step] : facts.steps) {
      // What only counts is better left as a sum, which the loops around can reduce.
      int own_reads = 0;
      for (const stmt& s : loop.body) own_reads += s.as<assign>() && s.as<assign>()->target == v ? 1 : 0;
      if (loop.index != region_.index && reads_[v] <= own_reads) continue;
      if (!count) count = loop.count = kept(loop.count, where, out);
      const bool tested = mentions(test, v), fits = tested && !may_wrap;
      const expr first = kept(use(v), where, out);
      const auto after = [&, v = v, step = step](const expr& iterations) {
        if (v->type == type::pointer) return advance(first, step * iterations);
        if (!fits && facts.wrapping.contains(v))
          return convert(v->type,
                         convert(type::u64, first) + convert(type::u64, step) * convert(type::u64, iterations));
        const expr value = convert(type::i64, first) + step * iterations;
        return fits || v->type == type::i32 ? narrow(v->type, value) : convert(v->type, value);
      };
      starts.push_back({assign{v, after(use(loop.index))}, where});
      ends.push_back({assign{v, after(maximum(count, integer(0)))}, where});
      if (tested && !v->temporary) loop.index->name = v->name;
      if (fits && loop.index == region_.index && is_integer(v->type)) {
        region_.counter_step = constant_of(step).value_or(0);
        region_.counter_start = region_.symbols->new_variable(region_.counter + "_first", type::i64);
        out.push_back({assign{region_.counter_start, convert(type::i64, first)}, where});
      }
      changed = true;
    }
    loop.body.insert(loop.body.begin(), starts.begin(), starts.end());
    out.push_back({std::move(loop), where});
    append(out, std::move(ends));
  }

  region& region_;
  const std::set<const variable*> data_;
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
