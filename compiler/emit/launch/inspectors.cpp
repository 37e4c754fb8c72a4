#include "emit/launch/inspectors.hpp"

#include "analysis/conflicts.hpp"
#include "emit/printer.hpp"
#include "ir/memory.hpp"
#include "parallelise/inspect/steering_loads.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <span>
#include <utility>

namespace pcc::emit {
namespace {

using namespace ir;

/// One function, which is a series of loops over the iterations from `first` up to `end`.
class inspector_function {
public:
  inspector_function(const region& r, const parallelise::parallel_loop& loop, inspectors& all)
      : region_(r), loop_(loop), all_(all), index_(printer_.declare(loop.kernel.loop.index)) {}

  /// Adds a loop that reports each touch. Returns the arrays that it reads.
  std::set<const array*> add_touches(const block& body, const char* kind) {
    return add(body, "pcc_note_touch", fmt::format("touches, {}, {}", index_, kind));
  }

  /// The bounds of each touch go to the function `note`, after `first_arguments`. Returns the arrays that it reads.
  std::set<const array*> add(block body, const char* note, const std::string& first_arguments) {
    visit(body, [&](const expr& e) { declare(e); });
    std::set<const array*> read;
    rewrite(body, [&](const expr& e) {
      if (e->callee == intrinsic::note)
        return call_external(e->type, note, {printer_.verbatim(first_arguments), e->operands[1], e->operands[2]});
      if (e->op != op::load || e->array->space != space::global) return e;
      read.insert(e->array);
      // Gathered memory is current on the host, and its offsets are addresses.
      return e->array == loop_.rows ? call_external(e->type, fmt::format("pcc_read_{}", name_of(e->type)), e->operands)
                                    : e;
    });
    loops_ += fmt::format("  for ({0} = first; {0} < end; ++{0}) {{\n{1}  }}\n", index_, printer_.print(body, 2));
    return read;
  }

  void stop_if(const char* condition) { loops_ += fmt::format("  if ({}) return;\n", condition); }

  /// Adds a loop that widens `ranges[number]`. Returns the arrays that it reads.
  std::set<const array*> add_range(const block& body, std::size_t number) {
    loops_ += "  {\n  pcc_range seen = {PCC_NO_LIMIT, -PCC_NO_LIMIT};\n";
    std::set<const array*> read = add(body, "pcc_note_range", "&seen");
    loops_ += fmt::format("  if (seen.low < seen.high) pcc_widen(ranges + {}, seen.low, seen.high);\n  }}\n", number);
    return read;
  }

  /// Adds a loop that reports neighbouring reads as one, whichever iterations make them. Returns the same.
  std::set<const array*> add_joined_reads(const block& body) {
    loops_ += "  {\n  pcc_range pending = {0, 0};\n";
    std::set<const array*> read = add(body, "pcc_note_read", "touches, &pending");
    loops_ += "  pcc_report_reads(touches, &pending);\n  }\n";
    return read;
  }

  void finish(const char* name, const char* parameters) const {
    if (loops_.empty()) return;
    all_.functions.insert(name);
    all_.text += fmt::format(
        "static void {}(const pcc_frame* frame, pcc_i64 first, pcc_i64 end, {}) {{\n  pcc_i64 {};\n{}{}}}\n",
        own_name(name), parameters, index_, head_, loops_);
  }

private:
  void declare(const expr& e) {
    if (e->variable && region_.find_host(e->variable) && known_.insert(e->variable).second) {
      const std::size_t k = std::ranges::find(all_.scalars, e->variable) - all_.scalars.begin();
      if (k == all_.scalars.size()) all_.scalars.push_back(e->variable);
      head_ +=
          fmt::format("  const {} {} = {};\n", printer_.type(e->type), printer_.declare(e->variable),
                      printer::from_slot(e->type, fmt::format("frame->scalars[{}]", loop_.kernel.scalars.size() + k)));
    }
    if (e->array && e->array->space == space::global && known_.insert(e->array).second)
      head_ += fmt::format("  void* const {} = frame->arrays[{}];\n", printer_.declare(e->array),
                           number_of(e->array, loop_));
  }

  printer printer_{host_dialect()};
  const region& region_;
  const parallelise::parallel_loop& loop_;
  inspectors& all_;
  std::string index_, head_, loops_;
  std::set<const void*> known_;
};

int slot_of(const variable* v, const parallelise::parallel_loop& loop, const inspectors& on_host) {
  const auto place = std::ranges::find(on_host.scalars, v) - on_host.scalars.begin();
  return static_cast<int>(std::ssize(loop.kernel.scalars) + place);
}

} // namespace

inspectors write_inspectors(const region& r, const parallelise::parallel_loop& loop, const access_table& listed) {
  inspectors all;
  inspector_function inspect(r, loop, all), gather(r, loop, all);
  const std::vector<analysis::access>& list = loop.accesses.list;
  const bool writes_rows =
      std::ranges::any_of(list, [&](const analysis::access& a) { return a.array == loop.rows && a.writes; });
  // What needs fewer rows comes first, so that no index is followed that the loop is known to change.
  std::multimap<std::ptrdiff_t, std::size_t> by_depth;
  for (const auto& [k, body] : loop.inspectors)
    by_depth.emplace(loop.steering_reads.empty() ? 0 : std::ranges::count(touches_of(body), loop.rows, &touch::array),
                     k);
  for (std::ptrdiff_t reached = 0; const auto& [depth, k] : by_depth) {
    const analysis::access& a = list[k];
    const block& body = loop.inspectors.at(k);
    if (a.array == loop.rows && std::exchange(reached, depth) != depth) gather.stop_if("pcc_moves_addresses(touches)");
    const auto commutes = [&](const analysis::access& other) {
      return other.array != a.array || !other.atomic || shared_operation(r, other) == shared_operation(r, a) ||
             other.type != a.type || analysis::are_different_members(a, other);
    };
    const bool updates = shared_operation(r, a) && std::ranges::all_of(list, commutes);
    const char* read = loop.steering_reads.contains(k) ? "PCC_STEERS" : "PCC_READS";
    if (a.array != loop.rows) all.inspected.merge(inspect.add_range(body, listed.place_of(k)));
    else if (!writes_rows) all.gathering.merge(gather.add_joined_reads(body));
    else all.gathering.merge(gather.add_touches(body, updates ? "PCC_UPDATES" : a.writes ? "PCC_WRITES" : read));
  }
  for (const auto& [k, body] : loop.inspectors) {
    if (list[k].array == loop.rows) continue;
    for (const expr& read : parallelise::steering_loads(body))
      if (expr& known = all.steering[read->array]; !known || constant_of(known) == 0)
        known = parallelise::is_suspect(read, loop.dependences, list);
  }
  if (loop.dependence_test)
    for (variable* v : loop.dependence_test->inputs)
      if (std::ranges::count(all.scalars, v) == 0) all.scalars.push_back(v);
  inspect.finish("inspect", "pcc_range* ranges");
  gather.finish("gather", "pcc_touches* touches");
  return all;
}

table::inspector describe_device_inspector(const parallelise::parallel_loop& loop, const access_table& listed,
                                           const inspectors& on_host) {
  const auto& [k, targets] = loop.device_inspector.value();
  table::inspector made{.slots = {0, 1, 0}};
  for (const auto& [place, sources] : targets) {
    std::uint64_t mask = 0;
    for (const std::size_t read : sources) mask |= std::uint64_t{1} << listed.place_of(read);
    made.targets.push_back({static_cast<int>(place), mask});
  }
  for (const variable* v : std::span(k.scalars).subspan(made.slots.size()))
    made.slots.push_back(slot_of(v, loop, on_host));
  return made;
}

table::dependence_test describe_dependence_test(const parallelise::parallel_loop& loop, const inspectors& on_host) {
  const parallelise::dependence_test& test = loop.dependence_test.value();
  table::dependence_test made{.class_bits = test.class_bits, .has_quick_form = test.has_quick_form};
  for (const auto& each : test.arrays)
    made.arrays.push_back({static_cast<int>(number_of(each.array, loop)), each.mark_bits, each.is_buffered,
                           each.keeps_last, each.array == loop.rows});
  for (const variable* v : test.inputs) made.slots.push_back(slot_of(v, loop, on_host));
  return made;
}

std::size_t number_of(const array* a, const parallelise::parallel_loop& loop) {
  return std::ranges::find(loop.kernel.arrays, a) - loop.kernel.arrays.begin();
}

} // namespace pcc::emit
