// Sharing iterations out among tasks.
#include "schedule/cpu/schedules.hpp"

#include "schedule/loops/exchange.hpp"
#include "schedule/loops/private_arrays.hpp"
#include "schedule/loops/strides.hpp"

#include <span>

namespace pcc::schedule {
namespace {

/// In simple operations: handing out a shorter task is not worth its cost.
constexpr double least_task_work = 50'000;
constexpr std::int64_t most_stack_bytes = 192 << 10;
/// GCC vectorises no loop that needs more.
constexpr std::size_t most_overlap_tests = 10;

/// An access that takes a new cache line in each iteration costs as much as many operations.
double work_of_misses(const nest& n) {
  constexpr double work_of_a_miss = 16;
  const auto misses = [&](const ir::touch& t) {
    return t.array->space == ir::space::global && pace_of(t, n.axes.back().index) == pace::far;
  };
  return n.axes.empty() ? 0 : work_of_a_miss * double(std::ranges::count_if(touches_of(n.body), misses));
}

} // namespace

block share_out(context& c, const std::vector<axis>& axes, const std::function<block(const stretch&)>& run) {
  const axis& last = axes.back();
  const std::vector<axis> outer = without(axes, axes.size() - 1);
  variable *share = c.new_index("share"), *begin = c.new_index("begin"), *end = c.new_index("end");
  // Where tasks are long they start on whole cache lines.
  const expr exact = divide_up(volume(axes), built_in(intrinsic::groups_x));
  block out{
      set(share, exact), set(share, select(at_least(use(share), 256), divide_up(use(share), 64) * 64, use(share))),
      set(begin, use(share) * built_in(intrinsic::group_x)), set(end, minimum(use(begin) + use(share), volume(axes)))};
  if (outer.empty()) return sequence(out, run({last.index, use(begin), use(end)}));

  variable *row = c.new_index("row"), *from = c.new_index("from"), *to = c.new_index("to");
  const expr start = use(row) * last.extent, width = maximum(last.extent, integer(1));
  const block in_row = sequence(set(from, maximum(use(begin) - start, integer(0))),
                                set(to, minimum(use(end) - start, last.count ? last.count : last.extent)),
                                run({last.index, use(from), use(to)}));
  const stmt rows = range(row, use(begin) / width, divide_up(use(end), width), nullptr,
                          sequence(locate(c, outer, use(row)), when(in_nest(outer), in_row)));
  return sequence(out, rows);
}

expr task_count(const context& c, const nest& n, const expr& most, int for_each_thread) {
  const expr work = (work_of(c, n.body) + ir::real(work_of_misses(n), type::f64)) * rough_volume(n.axes);
  const expr threads = context::target(intrinsic::target_compute_units);
  // A team costs the same however many of its threads have a task. Bins of its own make each task cost more.
  return ir::call_external(type::i64, "task_count",
                           {work / ir::real(least_task_work, type::f64), minimum(most, threads * for_each_thread),
                            n.after.empty() ? threads : integer(1)});
}

step host_step(context& c, const nest& n, std::string name, block body, expr tasks, instructions level) {
  body = sequence(n.before, std::move(body), n.after);
  const expr bytes = move_to_scratch(c, body, most_stack_bytes, built_in(intrinsic::group_x));
  if (constant_of(bytes) != 0) tasks = minimum(tasks, context::target(intrinsic::target_compute_units));
  if (reduces(c, n))
    body = sequence(start_accumulators(c), std::move(body), store_partial(c, built_in(intrinsic::group_x)));
  return {.name = std::move(name),
          .body = std::move(body),
          .groups = tasks,
          .scratch_bytes = tasks * bytes,
          .writes_partials = reduces(c, n),
          .instructions = level};
}

option serial_tasks(context& c, const nest& n) {
  block body =
      share_out(c, n.axes, [&](const stretch& s) { return block{range(s.index, s.first, s.end, nullptr, n.body)}; });
  // Nothing is known of how long the user's own code takes.
  const expr tasks = c.kernel.host_only
                         ? clamp(volume(n.axes), 1, context::target(intrinsic::target_compute_units) * 16)
                         : task_count(c, n, volume(n.axes), n.after.empty() ? 8 : 2);
  return {.summary = "tasks of consecutive iterations of " + names_of(n.axes),
          .step = host_step(c, n, "serial", std::move(body), tasks, instructions::baseline)};
}

std::optional<option> in_place_tasks(context& c, const nest& n) {
  std::vector<ir::touch> all = touches_of(n.body);
  std::erase_if(all, [](const ir::touch& t) { return t.array->space != ir::space::global || t.atomic; });
  const auto has_twin = [&](const ir::touch& write) {
    return write.writes && std::ranges::any_of(all, [&](const ir::touch& other) {
             return other.array != write.array && other.type == write.type && same(other.offset, write.offset);
           });
  };
  std::set<std::pair<const array*, const array*>> tests;
  for (const ir::touch& write : all)
    for (const ir::touch& other : write.writes ? std::span(all) : std::span<ir::touch>())
      if (other.array != write.array) tests.insert(std::minmax(write.array, other.array));
  if (tests.empty() || tests.size() > most_overlap_tests || std::ranges::none_of(all, has_twin)) return std::nullopt;
  option made = serial_tasks(c, n);
  made.step.value().instructions = instructions::vectors;
  return made;
}

} // namespace pcc::schedule
