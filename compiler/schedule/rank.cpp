#include "schedule/rank.hpp"

#include "schedule/cpu/schedules.hpp"
#include "schedule/gpu/schedules.hpp"
#include "schedule/loops/contraction.hpp"
#include "schedule/loops/diagonals.hpp"
#include "schedule/loops/expansion.hpp"
#include "schedule/loops/histograms.hpp"
#include "schedule/loops/interior.hpp"
#include "schedule/loops/scalar_replacement.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

constexpr const char* edges_remark = ", with the edges apart from the interior";

choice outclassing(choice options) {
  for (option& o : options) o.outclasses = true;
  return options;
}

/// The options that need no more than one step and no more than the nest.
choice on_grid(context& c, const nest& n, bool with_teams, bool with_bundles) {
  choice options;
  if (with_teams) offer(options, if_any(team_for_each(c, n)));
  if (with_bundles) offer(options, several_iterations_each(c, n));
  offer(options, {one_iteration_each(c, n, c.gpu.group_size)});
  return options;
}

std::optional<option> in_chunks(const split_nest& split, const expr& few, std::vector<choice> stages) {
  for (option& o : stages.front()) o.step->scratch_bytes = split.scratch_bytes;
  return option{.condition = both(at_least(split.chunk_count, 4), few),
                .summary = "for few iterations, the inner reduction in chunks, and a second step that combines them",
                .stages = std::move(stages)};
}

std::optional<option> chunks_on_device(context& c, const nest& n) {
  // A column needs a work-item for each chunk, and anything else a whole group.
  const auto split = split_reduction(c, n, {1 << 20, 32}, {1 << 11, 4096});
  if (!split) return std::nullopt;
  return in_chunks(
      *split, less(volume(n.axes), c.capacity()),
      {on_grid(c, split->chunks, !split->by_columns, split->by_columns), on_grid(c, split->totals, true, false)});
}

std::optional<option> chunks_on_host(context& c, const nest& n) {
  const auto split = split_reduction(c, n, {1 << 17, 512}, {1 << 10, 1 << 13});
  if (!split) return std::nullopt;
  // A thread wants whole pages of each row.
  const expr few =
      less(volume(n.axes), context::target(intrinsic::target_compute_units) * (split->by_columns ? 256 : 2));
  choice chunks = vector_tasks(c, split->chunks, false);
  offer(chunks, {serial_tasks(c, split->chunks)});
  return in_chunks(*split, few, {chunks, {serial_tasks(c, split->totals)}});
}

} // namespace

void offer(choice& options, choice more, const expr& condition, const std::string& remark) {
  for (option& o : more) {
    o.condition = both(condition, o.condition);
    if (!o.summary.empty()) o.summary += remark;
    const bool settled = !options.empty() && constant_of(options.back().condition) == 1;
    if (!settled && constant_of(o.condition) != 0) options.push_back(std::move(o));
  }
}

bool has_ordered_atomics(const block& body) {
  bool found = false;
  walk(body, [&](const stmt& s) {
    const auto* u = s.as<ir::atomic_update>();
    found = found || s.as<ir::barrier>() || (u && (u->result || u->operation == op::exchange));
  });
  return found;
}

bool is_long_sequence(const block& body) {
  constexpr std::size_t most_accesses = 256;
  return !has_loop(body) && touches_of(body).size() > most_accesses;
}

phases with_registers(const context& c, phases all) {
  for (nest& n : all.nests) {
    if (is_long_sequence(n.body)) continue;
    all.condition = both(all.condition, replace_scalars(c, n));
    all.condition = both(all.condition, open_diagonals(c, n));
  }
  return all;
}

choice for_device(context& c, const nest& n, std::vector<nest>& scheduled) {
  scheduled.push_back(n);
  if (has_ordered_atomics(n.body)) return {one_iteration_each(c, n, c.gpu.group_size)};
  choice options = on_matrix_units(c, n);
  offer(options, contraction_tiles(c, n));
  const bool tiled = !options.empty();
  offer(options, if_any(transposing_groups(c, n)));
  const bool transposed = !tiled && !options.empty();
  if (const auto binned = with_private_bins(c, n, ir::space::local, c.gpu.group_size)) {
    const expr many =
        less_equal(convert(type::f64, c.capacity() * 16), convert(type::f64, volume(n.axes)) * work_of(c, n.body));
    offer(options, outclassing(on_grid(c, *binned, false, true)), many,
          ", and the first bins of a histogram in local memory");
    offer(options, on_grid(c, n, true, false));
    return options;
  }
  if (!tiled) offer(options, if_any(all_pairs_tiles(c, n)));
  offer(options, if_any(chunks_on_device(c, n)));
  const bool by_rows = runs_along_rows(c, n), streams_rows = by_rows && !tiled;
  if (streams_rows) {
    offer(options, if_any(scan_for_each(c, n)));
    // Which way keeps the most loads in flight depends on the device's compiler, so tuning gets two.
    const bool dense = has_only_steady_loops(c, n.body);
    offer(options, if_any(team_for_each(c, n, {.wide = !dense})));
    offer(options, if_any(team_for_each(c, n, {.depth = dense ? 2 : 8})));
  }
  const bool in_bundles = !tiled && !transposed && !by_rows;
  if (const auto inside = in_bundles ? with_border_apart(c, n) : std::nullopt) {
    offer(options, several_iterations_each(c, *inside), inside->border.value().is_thin, edges_remark);
    scheduled.push_back(*inside);
  }
  offer(options, on_grid(c, n, !streams_rows, in_bundles));
  return options;
}

choice for_host(context& c, const nest& n) {
  if (has_ordered_atomics(n.body)) return {serial_tasks(c, n)};
  choice options = packed_tasks(c, n);
  offer(options, if_any(transposing_tasks(c, n)));
  if (const auto binned = with_private_bins(c, n, ir::space::thread)) {
    const expr many = less_equal(ir::real(1 << 17, type::f64), convert(type::f64, volume(n.axes)) * work_of(c, n.body));
    offer(options, outclassing({serial_tasks(c, *binned)}), many,
          ", each with its own copy of the first bins of a histogram");
  } else {
    const bool main = options.empty();
    if (main) offer(options, if_any(chunks_on_host(c, n)));
    const auto inside = main && !reduces(c, n) ? with_border_apart(c, n) : std::nullopt;
    if (inside) offer(options, vector_tasks(c, *inside, true), inside->border.value().is_thin, edges_remark);
    offer(options, vector_tasks(c, n, main && !inside));
  }
  offer(options, {serial_tasks(c, n)});
  return options;
}

std::optional<option> in_expanded_phases(context& c, const nest& n) {
  // Each result of a shallower contraction would cost more to store than to compute.
  constexpr int least_depth = 32;
  const auto found = has_ordered_atomics(n.body) || as_contraction(c, n) ? std::nullopt : expand(c, n);
  if (!found) return std::nullopt;
  const phases parts = with_registers(c, found->parts);
  option made{.summary = "its parts one after another, with a contraction among them, and scratch memory between them"};
  expr pays = ir::boolean(false);
  for (const nest& part : parts.nests) {
    std::vector<nest> bounded_already;
    choice& stage = made.stages.emplace_back(for_device(c, part, bounded_already));
    std::erase_if(stage, [](const option& o) { return !o.step || constant_of(o.step->scratch_bytes) != 0; });
    if (bounded_already.size() > 1 || stage.empty() || constant_of(stage.back().condition) != 1) return std::nullopt;
    const auto product = as_contraction(c, part);
    for (option& o : stage) {
      o.condition = found->placed(o.condition);
      found->place(c, o.step.value().body);
      o.step.value().scratch_bytes = found->scratch_bytes;
      if (product && o.outclasses) pays = either(pays, both(at_least(product->loop.count, least_depth), o.condition));
    }
  }
  made.condition = both(parts.condition, pays);
  return made;
}

} // namespace pcc::schedule
