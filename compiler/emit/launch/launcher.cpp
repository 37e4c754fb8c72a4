#include "emit/launch/launcher.hpp"

#include "analysis/work.hpp"
#include "emit/launch/footprint.hpp"
#include "emit/launch/host_code.hpp"
#include "emit/launch/inspectors.hpp"
#include "emit/launch/kernel_record.hpp"

#include <algorithm>
#include <fmt/ranges.h>

namespace pcc::emit {
namespace {

using namespace ir;
using analysis::access;
using strings = std::vector<std::string>;

/// Roughly how much arithmetic a block does. Loops of unknown length count as short ones.
expr operations_in(const block& body, const region& r) {
  const auto trips = [&](const counted_loop& loop) {
    return loop.bound || !r.is_invariant(loop.count) ? loop.bound : loop.count;
  };
  return analysis::work_of(body, {.per_statement = 1, .trips = trips});
}

const host_value* address_of(const array* a, const region& r) {
  const auto found = std::ranges::find(r.globals, a, &region::global::array);
  return found == r.globals.end() || !found->address ? nullptr : r.find_host(found->address);
}

std::optional<hull> hull_of(std::size_t access, const parallelise::parallel_loop& loop, const region& r) {
  const auto found = loop.alternatives.find(access);
  return found == loop.alternatives.end() ? std::nullopt : emit::hull_of(found->second, r);
}

class writer {
public:
  writer(const region& r, const parallelise::parallel_loop& loop)
      : region_(r), loop_(loop), kernel_(loop.kernel), code_(r), listed_(loop),
        inspectors_(write_inspectors(r, loop, listed_)) {}

  std::string write(const std::string& id) {
    const bool has_passes = !loop_.winners.contested.empty();
    if (has_passes) start_passes();
    describe_arguments();
    describe_accesses();
    describe_dependences();
    if (kernel_.grid) describe_grid();
    code_.line("call.operations = {};",
               code_(convert(type::f64, loop_.count) * operations_in(kernel_.loop.body, region_)));
    code_(loop_.afterwards);
    describe_uniforms();
    if (has_passes) code_.line("if (!pcc_begin_pass(&passes, &call)) goto next_pass;");
    code_.line("const int launched = {};", launch_call());
    if (has_passes) code_.line("if (!pcc_end_pass(&passes, launched)) goto next_pass;");
    code_.line("if (!launched) return 0;");
    std::string declarations;
    store_results(declarations);
    return inspectors_.text + describe_kernel(id) + declarations + launch_function();
  }

  std::string write_row_check() {
    describe_arguments();
    describe_dependences();
    if (kernel_.grid) describe_grid();
    code_.line("if (call.independent_loops == 0) return 0;");
    code_.line(
        "pcc_kernel checked = kernel;\n  checked.check = check;\n  call.kernel = &checked;\n  pcc_check_rows(&call);");
    return fmt::format("const pcc_kernel kernel = {{PCC_ABI_VERSION, 0, 0, {}, {}, {}}};\n", quote(kernel_.name),
                       quote(*kernel_.where.file), kernel_.where.line) +
           launch_function();
  }

private:
  std::string launch_function() const {
    strings roots;
    for (std::size_t k = 0; k < region_.roots.size(); ++k) roots.push_back(fmt::format("pcc_i64 root{}", k));
    return fmt::format("int launch({}) {{\n{}  return 1;\n}}\n", fmt::join(roots, ", "), code_.text);
  }

  std::size_t slot_count() const { return kernel_.scalars.size() + inspectors_.scalars.size(); }

  std::string launch_call() const {
    return loop_.rows ? fmt::format("pcc_launch_gathered(&call, gather, {}, {})", slot_count(),
                                    region_.attribute != attribute::independent)
                      : "pcc_launch(&call)";
  }

  void start_passes() {
    strings entries;
    for (const auto& [bins, period] : loop_.winners.contested)
      entries.push_back(fmt::format("{{{}, {}}}", number_of(bins, loop_), period));
    code_.line("pcc_bins bins[] = {{{}}};\n  bin_passes passes(bins, {}, {}, {});\nnext_pass:",
               fmt::join(entries, ", "), entries.size(), loop_.winners.needs_first_pass, loop_.winners.may_be_spoilt);
  }

  void describe_arguments() {
    code_.line("const pcc_i64 count = {};\n  if (count <= 0) return 0;", code_(loop_.count));
    if (!region_.tracked.empty()) code_.line("record last[{}];", region_.tracked.size());
    strings scalars{"0", "to_slot(count)"}, starts;
    for (std::size_t k = 2; k < kernel_.scalars.size(); ++k) scalars.push_back(slot(use(kernel_.scalars[k])));
    for (variable* v : inspectors_.scalars) scalars.push_back(slot(use(v)));
    for (const expr& start : loop_.starts) starts.push_back(slot(start));
    code_.line("pcc_call call = {{&kernel}};");
    table("pcc_slot", "scalars", scalars, nullptr);
    table("pcc_slot", "results", starts, nullptr);
    describe_arrays();
  }

  std::string slot(const expr& value) {
    return fmt::format("to_slot<{}>({})", code_.printer.type(value->type), code_(value));
  }

  void table(const char* type, const char* name, const strings& entries, const char* count) {
    if (entries.empty()) return;
    code_.line("{} {}[] = {{\n      {}}};\n  call.{} = {};", type, name, fmt::join(entries, ",\n      "), name, name);
    if (count) code_.line("call.{} = {};", count, entries.size());
  }

  /// Whether the translator or the launch has an exact answer to every question of bounds and of dependence.
  bool is_proven() const {
    const auto is_exact = [&](const access& a) {
      const auto f = footprint_of(polynomial::of(a.offset), a.domain, region_);
      return f && f->exact;
    };
    return !region_.launch && region_.attribute != attribute::independent && loop_.dependence_tests.empty() &&
           std::ranges::all_of(loop_.accesses.list, is_exact) &&
           std::ranges::all_of(touches_of(kernel_.loop.body),
                               [](const touch& t) { return t.array->space == space::global; });
  }

  std::string describe_kernel(const std::string& id) const {
    const std::string flags = fmt::format("{}{}{}{}", kernel_.host_only ? " | PCC_HOST_ONLY" : "",
                                          region_.is_race_free && !region_.is_fused ? " | PCC_RACE_FREE" : "",
                                          region_.is_fused ? " | PCC_FUSED" : "", is_proven() ? " | PCC_PROVEN" : "");
    const std::string rest = fmt::format(
        ", {}, check, packable, {}, {}, {}", inspectors_.text.starts_with("void inspect") ? "inspect" : "nullptr",
        loop_.dependence_tests.empty() ? "nullptr" : "test_dependences", loop_.rows ? 0 : slot_count(),
        loop_.device_inspector ? "&on_device::inspector" : "nullptr");
    return describe_device_inspector(loop_, listed_, inspectors_, id) + kernel_record(kernel_, id, flags, rest);
  }

  std::string flags_of(const array* a) {
    const auto suspect = loop_.dependences.suspects.find(a);
    return fmt::format("0{}{}{}{}{}", inspectors_.inspected.contains(a) ? " | PCC_ARRAY_INSPECTED" : "",
                       inspectors_.gathering.contains(a) ? " | PCC_ARRAY_GATHERING" : "",
                       inspectors_.tested.contains(a) ? " | PCC_ARRAY_TESTED" : "",
                       suspect == loop_.dependences.suspects.end()
                           ? ""
                           : fmt::format(" | (({}) ? PCC_ARRAY_SUSPECT : 0)", code_(suspect->second.condition)),
                       a == kernel_.output ? " | PCC_ARRAY_OUTPUT" : "");
  }

  void describe_arrays() {
    strings entries;
    for (const array* a : kernel_.arrays) {
      const host_value* base = address_of(a, region_);
      const auto first = std::ranges::find(loop_.accesses.list, a, &access::array);
      entries.push_back(fmt::format("{{{}, to_pointer({}), {}, {}, {}}}", quote(a->name),
                                    base ? code_(use(base->target)) : "0",
                                    base && base->extent                ? code_(base->extent)
                                    : base || !region_.only_checks_rows ? "-1"
                                                                        : "PCC_ANYWHERE",
                                    a->element != 0                      ? a->element
                                    : first == loop_.accesses.list.end() ? 1
                                                                         : size_of(first->type),
                                    flags_of(a)));
    }
    table("const pcc_array", "arrays", entries, "array_count");
  }

  std::string text_of(const polynomial& p) { return code_(p.to_expr()); }

  /// The members of a pcc_access from `rank` on, and the call that completes it.
  std::pair<std::string, std::string> describe(const footprint& f, int width, const std::string& name) {
    strings dimensions, constraints;
    for (std::size_t d = 0; d < f.counts.size(); ++d)
      dimensions.push_back(fmt::format("{{{}, 0, {}}}", text_of(f.offset.strides[d]),
                                       f.counts[d] ? code_(f.counts[d] - integer(1)) : "PCC_NO_LIMIT"));
    for (const auto& [value, excludes_zero] : f.constraints) {
      strings factors;
      for (const polynomial& stride : value.strides) factors.push_back(text_of(stride));
      constraints.push_back(
          fmt::format("{{{}, {}, {{{}}}}}", excludes_zero ? 1 : 0, text_of(value.constant), fmt::join(factors, ", ")));
    }
    return {fmt::format("{}, 0, 0, {}, {}, {{{}}}", dimensions.size(), text_of(f.offset.constant), width,
                        fmt::join(dimensions, ", ")),
            constraints.empty() ? fmt::format("measure_box({});", name)
                                : fmt::format("measure({}, {{{}}});", name, fmt::join(constraints, ", "))};
  }

  /// The same for a hull.
  std::pair<std::string, std::string> describe(const hull& h, int width, const std::string& name) {
    strings steps;
    const auto add = [&](const footprint& f, int bytes, const std::string& use) {
      const auto [shape, measurement] = describe(f, bytes, "part");
      std::string step = fmt::format("{{ pcc_access part = {{0, {}, 0, {}}}; {} {} }}", f.exact ? "0" : "PCC_GUARDED",
                                     shape, measurement, use);
      if (std::ranges::count(steps, step) == 0) steps.push_back(std::move(step));
    };
    for (const footprint& part : h.parts) add(part, width, fmt::format("join({}, part);", name));
    for (const auto& [value, least, most] : h.assumptions)
      add(value, 1, fmt::format("unbound_if_outside({}, part, {}LL, {}LL);", name, least, most));
    footprint nothing = h.parts[0];
    std::ranges::fill(nothing.counts, integer(0));
    return {describe(nothing, width, name).first, fmt::format("{}", fmt::join(steps, "\n  "))};
  }

  void describe_accesses() {
    strings entries, measurements;
    for (const auto& [k, also_reads] : listed_.entries) {
      const access& a = loop_.accesses.list[k];
      const auto f = footprint_of(polynomial::of(a.offset), a.domain, region_);
      std::string shape = fmt::format("0, 0, 0, 0, {}", size_of(a.type));
      const auto h = hull_of(k, loop_, region_);
      const std::string name = fmt::format("accesses[{}]", entries.size());
      if (f || h)
        std::tie(shape, measurements.emplace_back()) =
            f ? describe(*f, size_of(a.type), name) : describe(*h, size_of(a.type), name);
      // The host writes it afterwards, which matters if it overlaps another.
      const bool is_tracked = std::ranges::count(region_.tracked, a.array, &region::tracked_array::array) != 0;
      entries.push_back(fmt::format("{{{}, {} | {}{}, {}, {}}}", number_of(a.array, loop_),
                                    a.atomic || is_tracked || also_reads ? "PCC_READS | PCC_WRITES"
                                    : a.writes                           ? "PCC_WRITES"
                                                                         : "PCC_READS",
                                    h          ? "PCC_STRIDED"
                                    : !f       ? "PCC_UNBOUNDED"
                                    : f->exact ? "PCC_STRIDED | PCC_DENSE"
                                               : "PCC_STRIDED | PCC_GUARDED",
                                    loop_.inspectors.contains(k) ? " | PCC_INSPECTABLE" : "", a.where.line, shape));
    }
    if (loop_.rows) entries.insert(entries.end(), 2, "{}");
    table("pcc_access", "accesses", entries, "access_count");
    for (const std::string& call : measurements) code_.line("{}", call);
  }

  void describe_dependences() {
    code_.line("call.independent_loops = {};", kernel_.collapsed_loops);
    std::set<std::string> tested;
    for (const analysis::assumption& assumed : loop_.accesses.assumptions) {
      const auto f = footprint_of(assumed.value, assumed.domain, region_);
      if (!f) continue;
      const auto [shape, measurement] = describe(*f, 1, "range");
      const std::string test =
          fmt::format("pcc_access range = {{0, {}, 0, {}}};\n    {}\n    if (is_outside(range, {}LL, {}LL))",
                      f->exact ? "0" : "PCC_GUARDED", shape, measurement, assumed.least, assumed.most);
      if (tested.insert(test).second)
        code_.line("{{\n    {} distrust(call, {});\n  }}", test,
                   quote(fmt::format("an index on line {} wraps around", assumed.where.line)));
    }
    for (const auto& [condition, loops, reason] : loop_.dependences.limits)
      code_.line("if ({}) limit(call, {}, {});", code_(condition), loops, quote(reason));
    if (!loop_.dependences.pairs.empty())
      code_.line("pcc_pair pairs[{}];\n  call.pairs = pairs;", loop_.dependences.pairs.size());
    for (const auto& [condition, first, second] : loop_.dependences.pairs)
      code_.line("if ({}) pairs[call.pair_count++] = {{{}, {}}};", code_(condition), listed_.place_of(first),
                 listed_.place_of(second));
  }

  void describe_grid() {
    const grid& g = *kernel_.grid;
    code_.line("pcc_grid& grid = *static_cast<pcc_grid*>(to_pointer(root0));\n  grid.repeats = {};",
               code_(loop_.repeats));
    code_.line("call.grid = grid;\n  call.grid.flags |= {} | {};", g.cooperates ? "PCC_GRID_COOPERATES" : "0",
               g.sub_group_slots ? "PCC_GRID_SHUFFLES" : "0");
    for (const grid::local_array& each : g.local_arrays)
      code_.line("add_local_array(call.grid, {});", code_(each.bytes));
    for (const std::size_t k : loop_.plain_updates)
      if (const access& a = loop_.accesses.list[k]; a.array != loop_.rows)
        code_.line("if (is_shared(accesses[{}], {}, {})) limit(call, 0, {});", listed_.place_of(k),
                   kernel_.collapsed_loops, region_.is_invariant(a.offset),
                   quote(fmt::format("several work-items update one element of '{}' on line {}; use std::atomic_ref",
                                     a.array->name, a.where.line)));
  }

  void describe_uniforms() {
    for (const host_value& uniform : region_.host)
      if (region_.is_result(uniform)) code_(use(uniform.target));
    strings entries;
    for (const host_value& uniform : region_.host) {
      const bool is_private = uniform.root >= 0 && !region_.roots[uniform.root].may_alias;
      if (uniform.kind != host_value::kind::loaded || is_private || uniform.before_loop ||
          (!uniform.current && !code_.has_used(uniform.target)))
        continue;
      entries.push_back(fmt::format("{{{}, to_pointer({}), {}, {}}}", quote(uniform.target->name), code_(uniform.value),
                                    size_of(uniform.target->type), uniform.current ? 1 : 0));
    }
    table("const pcc_uniform", "uniforms", entries, "uniform_count");
  }

  void store_results(std::string& declarations) {
    std::set<const variable*> defined;
    for (const accumulator& a : kernel_.accumulators) {
      code_.define(a.value,
                   fmt::format("from_slot<{}>(results[{}])", code_.printer.type(a.value->type), defined.size()));
      defined.insert(a.value);
    }
    // A loop that has stored nothing can start again, in order.
    const bool has_stored = std::ranges::any_of(loop_.accesses.list, &access::writes);
    for (const auto& [happened, message] : loop_.faults)
      if (has_stored) code_.line("if ({}) pcc_throw(&kernel, {});", code_(use(happened)), quote(message));
      else code_.line("if ({}) return limit(call, 0, {}), {};", code_(use(happened)), quote(message), launch_call());
    const bool may_fail = !region_.failure.empty() && defined.contains(region_.failure[0]);
    if (kernel_.output) {
      const expr never = integer(INT64_MAX);
      declarations += replay_function(region_);
      code_.line(
          "pcc_replay_output(&kernel, output::replay, {});",
          code_(may_fail ? select(equal(use(region_.failure[0]), integer(0)), never, use(region_.failure[1])) : never));
    }
    if (may_fail) take_error_path(region_, region_.error_paths, code_, declarations);
    for (std::size_t k = 0; k < region_.tracked.size(); ++k) {
      const auto& [shared, start, word] = region_.tracked[k];
      code_.line("pcc_copy_out_last_private(last[{0}].start, last[{0}].bytes, {1}, to_pointer({2}), {3}, &kernel);", k,
                 word, code_(start), quote(shared->name));
    }
    for (const host_value& uniform : region_.host)
      if (region_.is_result(uniform) && !defined.contains(uniform.current))
        code_.define(uniform.current, code_(use(uniform.target)));
    code_.text += code_(loop_.afterwards);
    for (const host_value& uniform : region_.host)
      if (region_.is_result(uniform))
        code_.line("write_uniform({}, {}, {});", code_(uniform.value), code_(use(uniform.current)),
                   code_(use(uniform.target)));
  }

  const region& region_;
  const parallelise::parallel_loop& loop_;
  const kernel& kernel_;
  host_code code_;
  access_table listed_;
  inspectors inspectors_;
};

} // namespace

std::string generate_launcher(const region& r, const parallelise::parallel_loop& loop, const std::string& id) {
  return r.only_checks_rows ? writer(r, loop).write_row_check() : writer(r, loop).write(id);
}

strings explain_transfers(const region& r, const parallelise::parallel_loop& loop) {
  strings sentences;
  for (const array* each : loop.kernel.arrays) {
    bool reads = false, writes = false, bounded = true, inspectable = true;
    for (std::size_t k = 0; k < loop.accesses.list.size(); ++k) {
      const access& a = loop.accesses.list[k];
      if (a.array != each) continue;
      reads |= !a.writes || a.atomic;
      writes |= a.writes;
      const bool has_range = footprint_of(polynomial::of(a.offset), a.domain, r) || hull_of(k, loop, r);
      bounded &= has_range;
      inspectable &= has_range || loop.inspectors.contains(k);
    }
    if (!reads && !writes) continue;
    const host_value* base = address_of(each, r);
    const char* range = !base     ? "what it reaches through loaded pointers is gathered on the host, at each launch "
                                    "unless it is only read and lies in large blocks; a flat array avoids that"
                        : bounded ? "its range comes from the index expressions"
                        : base->extent ? "its index is irregular, so its range is the whole container"
                        : inspectable  ? "its index is irregular, so its range is the large heap block or static array "
                                         "that it is in; in other memory an inspector finds it"
                                       : "its index is irregular, so its range is the large heap block or static array "
                                         "that it is in; other memory needs std::span or pcc::wrap";
    const char* use = !writes ? "read" : reads ? "read and written" : "written";
    sentences.push_back(fmt::format("'{}' is {}: {}", each->name, use, range));
  }
  return sentences;
}

} // namespace pcc::emit
