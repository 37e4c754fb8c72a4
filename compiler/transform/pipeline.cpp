#include "transform/pipeline.hpp"

#include "analysis/scratch.hpp"
#include "ir/print.hpp"
#include "transform/inspector_kernel.hpp"
#include "transform/lay_out_grid.hpp"
#include "transform/passes.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::transform {
namespace {

using namespace ir;

/// The passes that repeat only simplify, so stopping them early gives a slower kernel and never a wrong one.
constexpr int most_rounds = 300;
constexpr std::size_t most_joined_loops = 4;

bool traced(const char* pass, const region& r, bool changed = true) {
  static const bool prints = std::getenv("PCC_DEBUG_PASSES") != nullptr; // NOLINT(concurrency-mt-unsafe)
  if (prints && changed) fmt::print(stderr, "--- after {}\n{}", pass, to_string(r.body));
  return changed;
}

bool remove_dead(region& r) {
  return traced("remove_dead_code", r, remove_dead_code(r.body, r.live_out(), {r.loop_label, r.index}));
}

void normalise(region& r) {
  int rounds = 0;
  do {
    for (bool changed = true; changed && ++rounds < most_rounds;) {
      changed = traced("split_objects", r, split_objects(r));
      changed |= traced("simplify_control", r, simplify_control(r));
      changed |= traced("propagate", r, propagate(r));
      changed |= remove_dead(r);
      changed = changed || traced("inline_values", r, inline_values(r, false));
    }
  } while (traced("promote_cells", r, promote_cells(r, false)) || traced("count_loops", r, count_loops(r)) ||
           (rounds < most_rounds && traced("unroll_short_loops", r, unroll_short_loops(r))) ||
           traced("promote_cells", r, promote_cells(r, true)));
  if (!r.index) throw explain_uncounted(r);
}

void tidy(region& r) {
  for (int round = 0; round < most_rounds; ++round) {
    bool changed = remove_dead(r);
    changed |= traced("inline_values", r, inline_values(r, true));
    changed |= traced("simplify_control", r, simplify_control(r));
    if (!changed) break;
  }
}

void tidy_effects(region& r) {
  remove_dead(r);
  relax_atomics(r);
  walk(r.body, [](const stmt& s) {
    for (const expr* e : exprs_of(s))
      if (any_of(*e, [](const expr& part) { return part->op == op::call && part->function == "printed"; }))
        throw refusal({s.where, "a device cannot use the result of a call that prints, since the host makes it later"});
  });
}

/// Takes the statements before and after the marked loop out of the body, and returns the values that those before
/// it give to variables.
std::map<const variable*, expr> isolate_loop(region& r, block& afterwards) {
  std::map<const variable*, expr> starts;
  const auto refuse = [&] {
    throw refusal({r.where, "a device cannot prepare this parallel loop"},
                  {{r.where, "compute its range, or its first value, in a statement before the loop"}})
        .of_devices();
  };
  auto s = r.body.begin();
  for (; s != r.body.end() && !(s->as<counted_loop>() && s->as<counted_loop>()->index == r.index); ++s) {
    const auto* a = s->as<assign>();
    if (!a) refuse();
    const expr value =
        rewrite(a->value, [&](const expr& e) { return starts.contains(e->variable) ? starts[e->variable] : e; });
    if (!r.is_invariant(value)) refuse();
    starts[a->target] = value;
  }
  if (s == r.body.end()) refuse();
  afterwards.assign(std::next(s), r.body.end());
  if (!touches_of(afterwards).empty()) refuse();
  r.body = {std::move(*s)};

  counted_loop& loop = r.loop();
  std::set<const variable*> changing;
  walk(loop.body, [&](const stmt& inner) {
    if (const auto* a = inner.as<assign>()) changing.insert(a->target);
  });
  const auto at_start = [&](const expr& e) { return starts.contains(e->variable) ? starts[e->variable] : e; };
  loop.count = rewrite(loop.count, at_start);
  rewrite(loop.body, [&](const expr& e) { return changing.contains(e->variable) ? e : at_start(e); });
  rewrite(afterwards, [&](const expr& e) {
    return changing.contains(e->variable) || assigns(afterwards, e->variable) ? e : at_start(e);
  });
  if (!r.is_invariant(loop.count)) throw explain_uncounted(r);
  return starts;
}

/// The perfectly nested loops whose iterations share no private state, with their greatest counts.
analysis::domain find_nest(region& r, const std::vector<accumulator>& accumulators) {
  counted_loop* loop = &r.loop();
  analysis::domain nest{{{loop->index, loop->count}}};
  while (nest.loops.size() < most_joined_loops && loop->body.size() == 1 && loop->body[0].as<counted_loop>()) {
    const int site = loop->body[0].where.site;
    loop = loop->body[0].as<counted_loop>();
    // A loop whose count is data is in no access's domain, so nothing shows that its iterations are independent.
    const expr bound = analysis::is_closed(loop->count, nest, r) ? analysis::greatest(loop->count, nest, r) : nullptr;
    const auto is_shared = [&](const variable* v) {
      return assigns(loop->body, v) && std::ranges::count(accumulators, v, &accumulator::value) == 0;
    };
    const auto is_outer_object = [&](const touch& t) {
      return t.array->space == space::thread && t.array->site <= site;
    };
    if (!bound || std::ranges::any_of(analysis::read_before_written(loop->body), is_shared) ||
        std::ranges::any_of(touches_of(loop->body), is_outer_object))
      break;
    nest.loops.push_back({loop->index, bound});
  }
  return nest;
}

void join_loops(region& r, const analysis::domain& nest, std::size_t levels) {
  counted_loop* loop = &r.loop();
  expr position = use(loop->index);
  for (std::size_t level = 1; level < levels; ++level) {
    loop = loop->body[0].as<counted_loop>();
    loop->bound = nest.loops[level].count;
    position = position * loop->bound + use(loop->index);
  }
  rewrite(r.body, [&](const expr& e) { return e->variable == r.position ? position : e; });
}

void make_inspectors(region& r, compiled_loop& out) {
  const std::vector<analysis::access>& list = out.accesses.list;
  for (std::size_t k = 0; k < list.size(); ++k) {
    const analysis::access& a = list[k];
    const variable* address = std::ranges::find(r.globals, a.array, &region::global::array)->address;
    const bool is_box =
        a.domain.exact && a.domain.guards.empty() && analysis::is_affine(a, r) &&
        std::ranges::all_of(a.domain.loops, [&](const auto& loop) { return r.is_invariant(loop.count); });
    if (address && (is_box || r.find_host(address)->extent)) continue;
    if (auto body = analysis::inspect(r, r.loop(), a, list, out.kernel.accumulators))
      out.inspectors[k] = std::move(*body);
    else if (!address)
      throw refusal({a.where, fmt::format("the part of '{}' that this loop reaches cannot be found before it runs",
                                          a.name.empty() ? a.array->name : a.name)},
                    {{r.where, "its address depends on what the loop computes; keep the data in one flat container"}})
          .of_devices();
    if (!address) out.rows = a.array;
  }
  // An irregular loop that is too large for a device is split where an inspector says. Nothing else runs these.
  constexpr std::size_t most_accesses = 32;
  const bool may_split = out.inspectors.empty() && !r.launch && list.size() <= most_accesses;
  for (std::size_t k = 0; may_split && k < list.size(); ++k)
    if (const analysis::access& a = list[k]; !a.atomic && !analysis::is_affine(a, r))
      if (auto body = analysis::inspect(r, r.loop(), a, list, out.kernel.accumulators))
        out.inspectors[k] = std::move(*body);

  // Gathering shows where iterations meet in rows.
  if (out.rows) out.dependences.suspects.erase(out.rows);
  for (const auto& [suspect, found] : out.dependences.suspects) {
    out.surveys[suspect] = analysis::make_survey(r, r.loop(), found.accesses, list, out.kernel.accumulators);
    if (!out.winners.decides(list[*found.accesses.begin()]))
      out.explanation.push_back(
          fmt::format("iterations may share an element of '{}' that they change, so the host looks "
                      "for that before a launch; [[parallel(\"independent\")]] says that none do",
                      suspect->name));
  }
  if (!out.rows) return;
  std::vector<const block*> slices;
  slices.reserve(out.inspectors.size() + (2 * out.surveys.size()));
  for (const auto& entry : out.inspectors) slices.push_back(&entry.second);
  for (const auto& entry : out.surveys) slices.insert(slices.end(), {&entry.second.quick, &entry.second.exact});
  out.steering_reads = analysis::find_steering_reads(r, r.loop(), list, out.rows, slices);
}

void assemble(region& r, compiled_loop& out) {
  kernel& k = out.kernel;
  out.count = r.loop().count;
  k.scalars = {r.symbols->new_variable("first", type::i64), r.symbols->new_variable("end", type::i64)};
  r.loop().count = r.loop().bound = use(k.scalars[1]);
  hoist_invariants(r, r.body);
  hoist_invariants(r, k.combine);
  analysis::variable_set used;
  const auto see = [&](const expr& e) {
    if (e->variable && r.find_host(e->variable)) used.insert(e->variable);
  };
  for (accumulator& a : k.accumulators) {
    if (a.identity->op != op::constant) a.identity = use(r.on_host(a.identity, a.value->name));
    see(a.identity);
  }
  visit(r.body, see);
  visit(k.combine, see);
  for (const touch& t : touches_of(r.body))
    if (t.array->run_time_bytes) used.insert(t.array->run_time_bytes);
  if (k.counter.first) visit(k.counter.first, see);
  for (const expr& e : grid_values(k)) visit(e, see);
  k.scalars.insert(k.scalars.end(), used.begin(), used.end());
  for (const region::global& g : r.globals)
    if (g.array != out.rows && std::ranges::count(out.accesses.list, g.array, &analysis::access::array) != 0)
      k.arrays.push_back(g.array);
  for (const region::global& g : r.globals)
    if (r.output && g.address == r.output && std::ranges::count(k.arrays, g.array) != 0) k.output = g.array;
  if (!r.failure.empty() && assigns(r.body, r.failure[0])) k.failure = r.failure[0];
  k.loop = r.loop();
  if (out.rows) translate_addresses(k, out.rows);
}

} // namespace

compiled_loop compile(region& r) {
  compiled_loop out{.kernel = {r.symbols, r.name, r.where, r.strict_fp, r.attribute == attribute::cpu}};
  traced("lowering", r);
  normalise(r);
  move_tables(r);
  resolve_pointers(r);
  traced("resolve_pointers", r);
  if (std::ranges::none_of(
          r.body, [&](const stmt& s) { return s.as<counted_loop>() && s.as<counted_loop>()->index == r.index; }))
    throw explain_uncounted(r);
  tidy_effects(r);
  const bool as_written = r.launch || r.only_checks_rows;
  const auto scratch = as_written ? analysis::scratch_arrays() : analysis::privatise_scratch(r, r.loop());
  for (const std::string& name : as_written ? std::set<std::string>() : analysis::find_histograms(r, r.loop()))
    out.explanation.push_back(fmt::format("'{}' is a histogram, since iterations may update the same element", name));
  tidy(r);
  if (r.only_checks_rows) keep_index_checks(r);
  if (!as_written) out.winners = analysis::find_bin_winners(r, r.loop());
  traced("find_bin_winners", r, !out.winners.contested.empty());

  const auto starts = isolate_loop(r, out.afterwards);
  if (starts.contains(r.counter_start)) out.kernel.counter = {r.counter, starts.at(r.counter_start), r.counter_step};
  const auto live_out = analysis::find_liveness(out.afterwards, r.live_out()).at_start;
  analysis::reductions reduced = analysis::find_reductions(r, r.loop().body, starts, live_out);
  out.afterwards.insert(out.afterwards.begin(), reduced.finish.begin(), reduced.finish.end());
  out.faults = std::move(reduced.faults);
  for (const host_value& cell : r.host)
    if (live_out.contains(cell.current) && !assigns(r.body, cell.current)) {
      // It has no start if the loop was sure to set it, before it was cut down to its checks.
      const expr start = starts.contains(cell.current) ? starts.at(cell.current) : use(cell.target);
      out.afterwards.insert(out.afterwards.begin(), {assign{cell.current, start}});
    }
  out.kernel.accumulators = std::move(reduced.accumulators);
  out.kernel.combine = std::move(reduced.combine);
  out.kernel.order = reduced.order;
  out.starts = std::move(reduced.starts);
  traced("find_reductions", r);

  analysis::domain nest = r.launch ? lay_out_grid(r, out) : analysis::domain();
  out.accesses = analysis::find_accesses(r, r.loop());
  if (r.launch) {
    // That work-items do not race is the program's word.
    out.dependences.joined_loops = nest.loops.size();
    if (!r.only_checks_rows) out.plain_updates = find_plain_updates(r, out.accesses.list);
  } else if (!r.only_checks_rows) {
    nest = find_nest(r, out.kernel.accumulators);
    out.dependences = analysis::find_dependences(r, r.loop(), out.accesses.list, nest.loops.size());
  }
  out.winners.spare_surveys(out.dependences, out.accesses.list);
  out.dependences.limits.insert(out.dependences.limits.end(), scratch.limits.begin(), scratch.limits.end());
  for (const auto& [condition, reason] : reduced.obstacles) out.dependences.limits.push_back({condition, 0, reason});
  out.kernel.joined_loops = static_cast<int>(out.dependences.joined_loops);
  if (!r.only_checks_rows) {
    out.alternatives = analysis::find_alternatives(r, r.loop(), out.accesses.list);
    make_inspectors(r, out);
  }
  join_loops(r, nest, out.dependences.joined_loops);
  assemble(r, out);
  out.device_inspector = make_inspector_kernel(r, out);
  for (const auto& more :
       {scratch.explanation, out.winners.explanation, reduced.explanation, out.dependences.explanation})
    out.explanation.insert(out.explanation.end(), more.begin(), more.end());
  return out;
}

} // namespace pcc::transform
