#include "driver/schedules.hpp"

#include "schedule/cpu/schedules.hpp"
#include "schedule/gpu/schedules.hpp"
#include "schedule/gpu/sines.hpp"
#include "schedule/loops/diagonals.hpp"
#include "schedule/loops/distribute.hpp"
#include "schedule/loops/expansion.hpp"
#include "schedule/loops/flat_indices.hpp"
#include "schedule/loops/forward_substitution.hpp"
#include "schedule/loops/histograms.hpp"
#include "schedule/loops/interior.hpp"
#include "schedule/loops/narrow.hpp"
#include "schedule/loops/own_copies.hpp"
#include "schedule/loops/packed_columns.hpp"
#include "schedule/loops/private_arrays.hpp"
#include "schedule/loops/scalar_replacement.hpp"
#include "schedule/loops/split.hpp"
#include "schedule/loops/taps.hpp"
#include "schedule/loops/windows.hpp"
#include "schedule/print.hpp"
#include "schedule/verify.hpp"

namespace pcc::driver {
namespace {

using namespace pcc::schedule;

constexpr std::string_view does_not_apply = "does not apply\n";
constexpr int trial_group_size = 64;

std::string shown(const context& c, const nest& n) {
  verify(c, n);
  return to_string(c, n);
}

std::string shown(const context& c, const choice& options) {
  for (const option& o : options) verify(c, o);
  return options.empty() ? std::string(does_not_apply) : to_string(c, options);
}

std::string shown(const context& c, const option& o) { return shown(c, choice{o}); }

std::string shown(const context& c, const phases& all) {
  std::string text = constant_of(all.condition) == 1 ? "" : "when " + to_string(c, all.condition) + "\n";
  for (const nest& n : all.nests) text += shown(c, n);
  return text;
}

std::string shown(const context& c, const flat_window& window) {
  nest whole = window.flat;
  whole.body.insert(std::ranges::find_if(whole.body, [](const stmt& s) { return has_loop({s}); }) + 1,
                    window.repair.begin(), window.repair.end());
  return shown(c, phases{{whole}, window.condition});
}

std::string shown(const context& c, expansion found) {
  for (nest& n : found.parts.nests) found.place(c, n.body);
  return "scratch " + to_string(c, found.scratch_bytes) + "\n" + shown(c, found.parts);
}

std::string shown(const context& c, const split_nest& split) {
  return "chunks " + to_string(c, split.chunk_count) + (split.by_columns ? " by_columns\n" : "\n") +
         shown(c, phases{{split.chunks, split.totals}});
}

std::string shown(const context& c, const narrowing& found) {
  std::string text = "when " + to_string(c, found.is_safe) + "\n";
  for (variable* index : found.indices) text += "index " + to_string(c, use(index)) + "\n";
  return text;
}

template <class Result> std::string shown(const context& c, const std::optional<Result>& result) {
  return result ? shown(c, *result) : std::string(does_not_apply);
}

template <auto Schedule, auto... Arguments> std::string on_nest(const ir::kernel& k, const target& gpu) {
  context c(k, gpu);
  nest n = nest_of(c, k.loop, k.collapsed_loops);
  return shown(c, Schedule(c, n, Arguments...));
}

/// For a transformation that changes the nest in place, and returns its condition.
template <auto Transform> phases in_place(context& c, nest& n) {
  const expr condition = Transform(c, n);
  return {{n}, condition};
}

template <auto Schedule> std::optional<option> on_groups(context& c, const nest& n) {
  if (!c.kernel.grid) return std::nullopt;
  return Schedule(c, groups_of(c, n));
}

nest without_taps(context&, nest& n) { return unroll_taps(n), n; }
nest with_own_copies(context& c, nest& n) { return copy_accumulators(c, n), n; }
nest with_sincos(context& c, nest& n) { return n.body = with_paired_sines(c, n.body), n; }
narrowing narrow_indices(context& c, const nest& n) { return find_narrowing(c, {n}); }

/// The box is shown as the test of a branch.
std::optional<phases> interior_and_border(context& c, const nest& n) {
  const std::optional<nest> inside = with_border_apart(c, n);
  if (!inside) return std::nullopt;
  const border& edges = inside->border.value();
  expr is_inside = ir::boolean(true);
  for (const border::span& each : edges.inside) is_inside = both(is_inside, each.holds());
  return phases{{{n.axes, when(is_inside, inside->body, edges.body)}}, edges.is_thin};
}

nest with_arrays_in_scratch(context& c, nest& n) {
  constexpr std::int64_t most_bytes = 1024;
  move_to_scratch(c, n.body, most_bytes, built_in(intrinsic::group_x));
  return n;
}

std::optional<option> groups_as_tasks(context& c, const nest& n) {
  if (!c.kernel.grid) return std::nullopt;
  return group_tasks(c, n, groups_of(c, n), instructions::vectors);
}

constexpr chunking trial_chunks{1024, 32};

constexpr std::array schedules{
    named_schedule{"loops/distribute", on_nest<distribute>},
    named_schedule{"loops/replace-scalars", on_nest<in_place<replace_scalars>>},
    named_schedule{"loops/unroll-taps", on_nest<without_taps>},
    named_schedule{"loops/border-apart", on_nest<interior_and_border>},
    named_schedule{"loops/flatten-window", on_nest<flatten_window>},
    named_schedule{"loops/substitute-thread-arrays", on_nest<substitute_thread_arrays>},
    named_schedule{"loops/expand", on_nest<expand>},
    named_schedule{"loops/copy-accumulators", on_nest<with_own_copies>},
    named_schedule{"loops/open-diagonals", on_nest<in_place<open_diagonals>>},
    named_schedule{"loops/split-flat-index", on_nest<in_place<split_flat_index>>},
    named_schedule{"loops/narrow", on_nest<narrow_indices>},
    named_schedule{"loops/split-reduction", on_nest<split_reduction, trial_chunks, trial_chunks>},
    named_schedule{"loops/local-bins", on_nest<with_private_bins, ir::space::local, trial_group_size>},
    named_schedule{"loops/thread-bins", on_nest<with_private_bins, ir::space::thread, 1>},
    named_schedule{"loops/pack-arrays", on_nest<with_packed_arrays>},
    named_schedule{"loops/move-to-scratch", on_nest<with_arrays_in_scratch>},
    named_schedule{"gpu/one-iteration-each", on_nest<one_iteration_each, trial_group_size>},
    named_schedule{"gpu/several-iterations-each", on_nest<several_iterations_each>},
    named_schedule{"gpu/team-for-each", on_nest<team_for_each, team_loads{}>},
    named_schedule{"gpu/wide-team-for-each", on_nest<team_for_each, team_loads{.wide = true}>},
    named_schedule{"gpu/scan-for-each", on_nest<scan_for_each>},
    named_schedule{"gpu/contraction-tiles", on_nest<contraction_tiles>},
    named_schedule{"gpu/matrix-units", on_nest<on_matrix_units>},
    named_schedule{"gpu/all-pairs-tiles", on_nest<all_pairs_tiles>},
    named_schedule{"gpu/transposing-groups", on_nest<transposing_groups>},
    named_schedule{"gpu/as-placed", on_nest<on_groups<as_placed>>},
    named_schedule{"gpu/pair-sines", on_nest<with_sincos>},
    named_schedule{"cpu/serial-tasks", on_nest<serial_tasks>},
    named_schedule{"cpu/in-place-tasks", on_nest<in_place_tasks>},
    named_schedule{"cpu/vector-tasks", on_nest<vector_tasks, true>},
    named_schedule{"cpu/packed-tasks", on_nest<packed_tasks>},
    named_schedule{"cpu/transposing-tasks", on_nest<transposing_tasks>},
    named_schedule{"cpu/group-tasks", on_nest<groups_as_tasks>},
    named_schedule{"cpu/one-group-after-another", on_nest<on_groups<one_group_after_another>>},
};

} // namespace

std::span<const named_schedule> all_schedules() { return schedules; }

} // namespace pcc::driver
