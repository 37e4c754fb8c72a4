#include "emit/launch/call_table.hpp"

#include "analysis/aborts.hpp"
#include "analysis/work.hpp"
#include "emit/launch/footprint.hpp"
#include "emit/launch/host_values.hpp"

#include <pcc/detail/call.h>
#include <pcc/detail/encoding.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace pcc::emit {
namespace {

using namespace ir;
using analysis::access;
using tested_array = parallelise::dependence_test::tested_array;

/// Roughly how much arithmetic a block does. Loops of unknown length count as short ones.
expr operations_in(const block& body, const region& r) {
  const auto trips = [&](const counted_loop& loop) {
    return loop.bound || !r.is_invariant(loop.count) ? loop.bound : loop.count;
  };
  return analysis::work_of(body, {.per_statement = 1, .trips = trips});
}

/// Adds an entry unless `seen` shows that the list has the same.
template <class Entry> void add_once(std::vector<Entry>& list, std::set<std::string>& seen, Entry entry) {
  table::encoder key;
  key(entry);
  if (seen.insert(std::move(key.bytes)).second) list.push_back(std::move(entry));
}

class call_writer {
public:
  call_writer(const region& r, const parallelise::parallel_loop& loop, const access_table& listed,
              const inspectors& on_host)
      : region_(r), loop_(loop), kernel_(loop.kernel), listed_(listed), inspectors_(on_host), values_(r) {}

  table::loop write() {
    describe_arguments();
    describe_arrays();
    if (!region_.only_checks_rows) describe_accesses();
    describe_counts();
    describe_dependences();
    if (kernel_.grid) describe_grid();
    if (!region_.only_checks_rows) describe_effects();
    out_.root_count = static_cast<int>(region_.roots.size());
    out_.uniform_elements = std::move(values_.elements);
    out_.program = values_.code.finish();
    return std::move(out_);
  }

private:
  reg constant(std::int64_t value) { return values_.code.constant(value); }
  int place_of(std::size_t access) const { return static_cast<int>(listed_.place_of(access)); }
  int number_of(const array* a) const { return static_cast<int>(emit::number_of(a, loop_)); }
  std::string line_of(const location& at) const {
    return fmt::format("line {}{}", at.line, at.file && at.file != region_.where.file ? " of " + *at.file : "");
  }

  void describe_arguments() {
    // A loop without iterations may have pointers that lead nowhere.
    assembler& code = values_.code;
    out_.count = values_(loop_.count);
    code.when(code.pure(opcode::less_equal, {out_.count, constant(0)}), [&] { code.emit({opcode::stop}); });
    out_.scalars = {constant(0), out_.count};
    for (variable* v : std::span(kernel_.scalars).subspan(2)) out_.scalars.push_back(values_.slot_of(use(v)));
    for (variable* v : inspectors_.scalars) out_.scalars.push_back(values_.slot_of(use(v)));
    for (const expr& start : loop_.starts) out_.starts.push_back(values_.slot_of(start));
  }

  std::span<const tested_array> tested_arrays() const {
    return loop_.dependence_test ? std::span(loop_.dependence_test->arrays) : std::span<const tested_array>();
  }

  int test_flags_of(const array* a) const {
    const auto found = std::ranges::find(tested_arrays(), a, &tested_array::array);
    if (found == tested_arrays().end()) return 0;
    return (found->is_source ? PCC_ARRAY_TESTED : 0) | (found->is_exact_source ? PCC_ARRAY_TESTED_EXACTLY : 0);
  }

  expr flags_of(const array* a) const {
    const auto steers = inspectors_.steering.find(a);
    const bool is_steering = steers != inspectors_.steering.end();
    const int fixed =
        (is_steering ? PCC_ARRAY_STEERS : 0) | (inspectors_.inspected.contains(a) ? PCC_ARRAY_INSPECTED : 0) |
        (inspectors_.gathering.contains(a) ? PCC_ARRAY_GATHERING : 0) | test_flags_of(a) |
        (a == kernel_.output ? PCC_ARRAY_OUTPUT : 0) | (std::ranges::count(loop_.apart, a) != 0 ? PCC_ARRAY_APART : 0);
    const auto suspect = loop_.dependences.suspects.find(a);
    if (suspect == loop_.dependences.suspects.end()) return integer(fixed);
    const int misleads = is_steering && constant_of(steers->second) != 0 ? PCC_ARRAY_MAY_MISLEAD : 0;
    return select(suspect->second.condition, integer(fixed | PCC_ARRAY_SUSPECT | misleads), integer(fixed));
  }

  void describe_arrays() {
    for (const array* a : kernel_.arrays) {
      const host_value* base = values_.base_of(a);
      const int unknown_extent = base || !region_.only_checks_rows ? -1 : PCC_ANYWHERE;
      const auto first = std::ranges::find(loop_.accesses.list, a, &access::array);
      const int accessed_size = first == loop_.accesses.list.end() ? 1 : size_of(first->type);
      out_.arrays.push_back({.name = a->name,
                             .base = base ? values_(use(base->target)) : constant(0),
                             .extent = base && base->extent ? values_(base->extent) : constant(unknown_extent),
                             .flags = values_(flags_of(a)),
                             .element = a->element != 0 ? a->element : accessed_size});
    }
  }

  table::shape shape_of(const footprint& f, int width) {
    table::shape made{
        .flags = f.exact ? 0 : PCC_GUARDED, .width = width, .offset = values_(f.offset.constant.to_expr())};
    for (std::size_t d = 0; d < f.counts.size(); ++d)
      made.dimensions.push_back(
          {values_(f.offset.strides[d].to_expr()), f.counts[d] ? values_(f.counts[d]) : constant(PCC_NO_LIMIT + 1)});
    for (const auto& [value, excludes_zero] : f.constraints) {
      auto& constraint = made.constraints.emplace_back(excludes_zero, values_(value.constant.to_expr()));
      for (const polynomial& stride : value.strides) constraint.factors.push_back(values_(stride.to_expr()));
    }
    return made;
  }

  void describe_cases(const hull& h, int width, table::access& out) {
    std::set<std::string> cases, assumptions;
    for (const footprint& part : h.parts) add_once(out.cases, cases, shape_of(part, width));
    for (const auto& [value, least, most] : h.assumptions)
      add_once(out.assumptions, assumptions, {shape_of(value, 1), least, most});
    out.shape = shape_of({h.parts[0].offset, std::vector(h.parts[0].counts.size(), integer(0))}, width);
  }

  void describe_accesses() {
    out_.kernel.flags = (region_.is_fused ? PCC_FUSED : region_.is_race_free ? PCC_RACE_FREE : 0);
    for (const auto& [k, also_reads] : listed_.entries) {
      const access& a = loop_.accesses.list[k];
      const int width = size_of(a.type);
      const auto f = footprint_of(polynomial::of(a.offset), a.domain, region_);
      const auto picked = loop_.alternatives.find(k);
      const auto h = picked == loop_.alternatives.end() ? std::nullopt : hull_of(picked->second, region_);
      table::access& made = out_.accesses.emplace_back(
          number_of(a.array), a.where.file == region_.where.file ? a.where.line : region_.where.line);
      if (f) made.shape = shape_of(*f, width);
      else if (h) describe_cases(*h, width, made);
      else made.shape = {.width = width, .offset = constant(0)};

      // The host writes it afterwards, which matters if it overlaps another.
      const bool is_tracked = std::ranges::count(region_.tracked, a.array, &region::tracked_array::array) != 0;
      const int use = a.atomic || is_tracked || also_reads ? PCC_READS | PCC_WRITES : a.writes ? PCC_WRITES : PCC_READS;
      const int form = h ? PCC_STRIDED : !f ? PCC_UNBOUNDED : PCC_STRIDED | (f->exact ? PCC_DENSE : PCC_GUARDED);
      made.shape.flags = use | form | (loop_.inspectors.contains(k) ? PCC_INSPECTABLE : 0);
      if (const auto placed = loop_.placed.find(a.array); placed != loop_.placed.end()) {
        const auto& [low, high] = placed->second;
        made.cases.clear();
        made.shape = {use | PCC_STRIDED | PCC_GUARDED,
                      1,
                      values_(low),
                      {{constant(0), out_.count}, {constant(1), values_(maximum(high - low, integer(0)))}}};
      }
    }
    if (is_proven()) out_.kernel.flags |= PCC_PROVEN;
    if (!region_.is_vouched_for() && !region_.launch) out_.kernel.flags |= PCC_ASSERTS_NOTHING;
    // It reaches nothing until the dependence test has marks for it.
    if (std::ranges::any_of(tested_arrays(), &tested_array::keeps_last))
      out_.accesses.push_back({.array = number_of(kernel_.arrays.back()),
                               .shape = {.flags = PCC_READS | PCC_UNBOUNDED, .offset = constant(0)}});
    // Gathering fills these in.
    if (loop_.rows)
      out_.accesses.insert(out_.accesses.end(), 2, {.shape = {.flags = PCC_UNBOUNDED, .offset = constant(0)}});
    out_.gathers = loop_.rows != nullptr;
    out_.tests_rows = region_.attribute != attribute::independent;
  }

  /// Whether the translator or the launch has an exact answer to every question of bounds and of dependence.
  bool is_proven() const {
    const auto is_exact = [&](const access& a) {
      const auto f = footprint_of(polynomial::of(a.offset), a.domain, region_);
      return f && f->exact;
    };
    return !region_.launch && region_.attribute != attribute::independent && !loop_.dependences.rests_on_word &&
           std::ranges::all_of(loop_.accesses.list, is_exact) &&
           std::ranges::all_of(touches_of(kernel_.loop.body),
                               [](const touch& t) { return t.array->space == space::global; });
  }

  void describe_counts() {
    for (const host_value& each : region_.host)
      if (each.assumed)
        out_.assumptions.push_back(
            {{.width = 1, .offset = values_(convert(type::i64, use(each.target)))},
             1,
             1,
             fmt::format("a counter on {} wraps around, or moves away from its limit", line_of(each.where))});
  }

  void describe_dependences() {
    std::set<std::string> assumptions, pairs;
    for (const analysis::assumption& assumed : loop_.accesses.assumptions) {
      const auto f = footprint_within(assumed.value, assumed.domain, region_);
      if (!f) {
        // No launch can test it, so it counts as failed.
        out_.assumptions.push_back(
            {.value = {.width = 1, .offset = constant(1)},
             .obstacle =
                 fmt::format("an index on {} may wrap around; use a signed or 64-bit type", line_of(assumed.where))});
        continue;
      }
      const std::size_t known = out_.assumptions.size();
      add_once(out_.assumptions, assumptions, {shape_of(*f, 1), assumed.least, assumed.most});
      if (out_.assumptions.size() > known)
        out_.assumptions.back().obstacle = fmt::format("an index on {} wraps around", line_of(assumed.where));
    }
    for (const auto& [condition, loops, reason, voids_kernel] : loop_.dependences.limits) {
      if (voids_kernel)
        out_.assumptions.push_back({{.width = 1, .offset = values_(convert(type::i64, condition))}, 0, 0, reason});
      else out_.limits.push_back({values_(condition), static_cast<int>(loops), reason});
    }
    for (const auto& [condition, first, second] : loop_.dependences.pairs)
      add_once(out_.pairs, pairs, {values_(condition), place_of(first), place_of(second)});
    for (const std::size_t k : loop_.dependences.unsolved) out_.accesses[place_of(k)].shape.flags |= PCC_UNSOLVED;
    if (!loop_.dependences.unsolved.empty()) out_.kernel.flags |= PCC_HAS_UNSOLVED;
  }

  void describe_grid() {
    const grid& g = kernel_.grid.value();
    table::grid& made = out_.grid.emplace_back(values_(loop_.repeats), (g.cooperates ? PCC_GRID_COOPERATES : 0) |
                                                                           (g.sub_group_slots ? PCC_GRID_SHUFFLES : 0));
    for (const grid::local_array& each : g.local_arrays) made.local_array_bytes.push_back(values_(each.bytes));
    for (const std::size_t k : loop_.plain_updates)
      if (const access& a = loop_.accesses.list[k]; a.array != loop_.rows)
        made.plain_updates.push_back(
            {place_of(k), region_.is_invariant(a.offset),
             fmt::format("several work-items update one element of '{}' on {}; use std::atomic_ref", a.array->name,
                         line_of(a.where))});
  }

  void describe_effects() {
    out_.operations = values_(convert(type::f64, loop_.count) * operations_in(kernel_.loop.body, region_));
    for (const auto& [bins, period] : loop_.arg_reduction.arrays) out_.passes.bins.push_back({number_of(bins), period});
    out_.prepass = loop_.role;
    out_.prepass.is_idle = loop_.role.resumes && kernel_.accumulators.empty() && loop_.accesses.list.empty();
    out_.passes.needs_first = loop_.arg_reduction.needs_first_pass;
    out_.passes.may_be_spoilt = loop_.arg_reduction.may_be_spoilt;
    // What follows the launch needs the values from before it.
    const block afterwards = values_.prepare(loop_.afterwards);
    describe_uniforms();
    describe_results();
    store_results(afterwards);
  }

  void describe_uniforms() {
    for (const host_value& uniform : region_.host)
      if (region_.is_result(uniform)) values_(use(uniform.target));
    for (const host_value& uniform : region_.host) {
      const bool is_private = uniform.root >= 0 && !region_.roots[uniform.root].may_alias;
      if (uniform.kind != host_value::kind::loaded || is_private || uniform.before_loop ||
          (!uniform.current && !values_.has_used(uniform.target)))
        continue;
      out_.uniforms.push_back(
          {uniform.target->name, values_(uniform.value), size_of(uniform.target->type), uniform.current != nullptr});
    }
  }

  /// The register in which the runtime leaves an accumulator's slot. Any other variable is zero.
  reg result_for(const variable* v) {
    const auto found = std::ranges::find(kernel_.accumulators, v, &accumulator::value);
    return found == kernel_.accumulators.end() ? constant(0)
                                               : out_.epilogue.results[found - kernel_.accumulators.begin()];
  }

  void describe_results() {
    table::epilogue& after = out_.epilogue;
    after.results.resize(kernel_.accumulators.size());
    for (reg& each : after.results) each = values_.code.new_register();
    const bool writes = std::ranges::any_of(loop_.accesses.list, &access::writes);
    after.needs_checkpoint = writes && loop_.needs_undo;
    after.can_start_again = !writes || loop_.needs_undo;
    const std::set<table::abort_reason> aborts = analysis::abort_reasons(region_, kernel_.loop.body);
    after.may_abort = may_fail(region_, kernel_) && !aborts.empty();
    // What the loop then meets in order may read anything that the launch has written.
    after.needs_checkpoint |=
        writes && after.may_abort && (loop_.rows || std::ranges::any_of(aborts, analysis::meets_unknown));
    // The answer decides whether the launch saves its arrays, so it is needed before the faults that use it.
    for (const host_value& each : region_.host)
      if (each.value && each.value->name == "may_be_caught") values_(use(each.target));
    if (may_fail(region_, kernel_))
      for (const variable* v : region_.failure) after.failure.push_back(result_for(v));
    for (const auto& [shared, start, word] : region_.tracked)
      after.last_privates.push_back({shared->name, values_(start), word});
  }

  void store_results(const block& afterwards) {
    assembler& code = values_.code;
    out_.epilogue.entry = out_.epilogue.faults_entry = code.end_entry();
    for (const host_value& uniform : region_.host)
      if (region_.is_result(uniform)) code.assign(uniform.current, values_(use(uniform.target)));
    for (const accumulator& a : kernel_.accumulators)
      code.assign(a.value, code.from_slot(a.value->type, result_for(a.value)));
    for (const auto& [happened, message] : loop_.faults) out_.epilogue.faults.push_back({values_(happened), message});
    if (!loop_.faults.empty()) out_.epilogue.entry = code.end_entry();
    code.add(afterwards);
    for (const host_value& uniform : region_.host)
      if (region_.is_result(uniform))
        out_.epilogue.stores.push_back({values_(uniform.value), values_(use(uniform.current)),
                                        values_(use(uniform.target)), size_of(uniform.target->type)});
  }

  const region& region_;
  const parallelise::parallel_loop& loop_;
  const kernel& kernel_;
  const access_table& listed_;
  const inspectors& inspectors_;
  host_values values_;
  table::loop out_;
};

} // namespace

table::loop describe_call(const region& r, const parallelise::parallel_loop& loop, const access_table& listed,
                          const inspectors& on_host) {
  return call_writer(r, loop, listed, on_host).write();
}

bool may_fail(const region& r, const kernel& k) {
  return !r.failure.empty() && std::ranges::count(k.accumulators, r.failure[0], &accumulator::value) != 0;
}

} // namespace pcc::emit
