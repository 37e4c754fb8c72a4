// Early exits. No iteration before the first that exits takes one, and no other iteration runs in the kernel.
#include "parallelise/scan/passes.hpp"
#include "parallelise/scan/prepass.hpp"
#include "parallelise/scan/scans.hpp"

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

bool is_exit(const stmt& s, const region& r) { return s.as<assign>() && s.as<assign>()->target == r.exits; }

/// Unless it is told to look `in_loops`, an exit still ends an inner loop, whose count may be only a bound.
void flatten(block& body, const region& r, bool in_loops) {
  const auto ends_in_exit = [&](const block& side) { return !side.empty() && is_exit(side.back(), r); };
  const auto exits = [&](const block& side) { return ends_in_exit(side) && !escapes(side); };
  block out;
  for (stmt& s : body) {
    if (s.as<leave>() && ends_in_exit(out)) continue;
    if (in_loops || s.as<branch>() || s.as<scope>())
      for (block* inner : blocks_of(s)) flatten(*inner, r, in_loops);
    auto* choice = s.as<branch>();
    if (choice && exits(choice->otherwise) && !exits(choice->then))
      *choice = {negation(choice->condition), std::move(choice->otherwise), std::move(choice->then)};
    block rest = choice && exits(choice->then) ? std::exchange(choice->otherwise, {}) : block();
    if (choice && exits(choice->then)) choice->then = {choice->then.back()};
    out.push_back(std::move(s));
    append(out, std::move(rest));
  }
  body = std::move(out);
}

/// An iteration after the first exit may never end. One that takes too long calls `give_up`.
void bound_inner_loops(region& search, const stmt& give_up) {
  constexpr std::int64_t most_steps = 1 << 20, greatest_count = 1 << 24;
  block& body = search.loop().body;
  variable* steps = search.symbols->new_variable("steps", type::i64);
  const int iteration = search.symbols->new_label();
  const auto give_up_if = [&](const expr& condition) {
    return stmt{branch{condition, {give_up, {leave{iteration}, search.where}}}, search.where};
  };
  replace_statements(body, [&](stmt& s, block& out) {
    if (auto* loop = s.as<endless_loop>())
      loop->body.insert(loop->body.begin(), {{assign{steps, use(steps) + integer(1)}, s.where},
                                             give_up_if(less(integer(most_steps), use(steps)))});
    if (const auto* loop = s.as<counted_loop>(); loop && !search.is_invariant(loop->count) && !escapes(loop->body))
      out.push_back(give_up_if(less(integer(greatest_count), loop->count)));
    out.push_back(std::move(s));
  });
  if (escapes(body)) body = {{assign{steps, integer(0)}, search.where}, {scope{iteration, body}, search.where}};
}

/// The program's own loop evaluates its range again.
void check_range_has_no_effect(region& r, const value_map& starts) {
  for (const host_value& each : r.host)
    if (each.current && starts.contains(each.current) && starts.at(each.current)->variable != each.target)
      throw refusal({r.where, "a parallel loop that may end early cannot change variables as it finds its range"},
                    {{r.where, "compute the range in a statement before the loop"}});
}

region make_search(region& r, parallel_loop& out) {
  const value_map starts = values_before_loop(r);
  check_range_has_no_effect(r, starts);
  variable* first_exit = r.symbols->new_variable("first_exit", type::i64);
  const auto note = [&](int gives_up, const location& where) {
    return stmt{assign{first_exit, minimum(use(first_exit), use(r.index) * integer(2) + integer(gives_up))}, where};
  };
  block noted = r.loop().body;
  location place = r.where;
  walk(noted, [&](stmt& s) {
    if (is_exit(s, r)) s = note(0, place = s.where);
  });
  const auto slice = slice_without_stores(*r.symbols, noted, {first_exit});
  if (!slice)
    throw refusal({place, "whether the parallel loop ends here depends on what an inner loop or an atomic operation "
                          "has stored"},
                  {{r.where, "keep the value that is tested in a variable, or test it in a second loop"}});
  region search = new_prepass(r, out, *slice, "exit");
  make_safe(search);
  bound_inner_loops(search, note(1, r.where));

  // The launcher runs it in growing chunks, each of which takes over the state of the one before.
  const expr first = read_slot(search, table::prepass::first);
  for (variable* v : carried_variables(search)) {
    const int slot = keep_in_slot(search, out, use(v));
    before_loop(search, v, select(equal(first, integer(0)), starts.at(v), read_slot(search, slot, v->type)));
  }
  bind_to_slot(search, first_exit, table::prepass::exit);
  counted_loop& loop = search.loop();
  loop.count = loop.count - first;
  rewrite(loop.body, [&](const expr& e) { return e->variable == r.index ? e + first : e; });
  if (search.counter_start)
    before_loop(search, search.counter_start, use(search.counter_start) + first * integer(search.counter_step));
  return search;
}

/// Whether an iteration changes anything that the test of a later one might read under another name.
bool may_change_tests(region& r) {
  bool found = false;
  walk(r.loop().body, [&](const stmt& s) {
    found |= changes_memory(s) && (!array_of(s) || array_of(s)->space == space::global);
    const auto* a = s.as<assign>();
    if (!a || !r.is_in_body(s.where)) return;
    const auto uniform = std::ranges::find(r.host, a->target, &host_value::current);
    found |= uniform != r.host.end() && (uniform->root < 0 || r.roots[uniform->root].may_alias);
  });
  return found;
}

} // namespace

bool flatten_exits(region& r) {
  if (r.exits) flatten(r.loop().body, r, false);
  return r.exits != nullptr;
}

bool search_for_exit(region& r, parallel_loop& out) {
  if (!r.exits) return false;
  out.prepasses.push_back(make_search(r, out));
  out.role.resumes = true;
  out.explain({"a search in growing chunks finds the first iteration that ends the loop, and the host runs that one"});

  // The search has read the data as they were before the loop. While the kernel keeps its tests, the launch shows that
  // no iteration changes them for another.
  flatten(r.loop().body, r, true);
  variable* taken = may_change_tests(r) ? r.symbols->new_variable("exits", type::u32) : nullptr;
  if (taken) bind_to_slot(r, taken, new_slot(out));
  replace_statements(r.loop().body, [&](stmt& s, block& kept) {
    if (!is_exit(s, r)) kept.push_back(std::move(s));
    else if (taken) kept.push_back({assign{taken, use(taken) + integer(1, type::u32)}, s.where});
  });
  r.exits = nullptr;
  return true;
}

} // namespace pcc::parallelise
