#include "schedule/grid.hpp"

#include "ir/updates.hpp"
#include "schedule/converge.hpp"
#include "schedule/device.hpp"
#include "schedule/host.hpp"
#include "schedule/private_arrays.hpp"

namespace pcc::schedule {
namespace {

block locate_in_group(context& c, const work_groups& w, const expr& item) {
  std::vector<axis> axes;
  for (int d = 3; d-- > 0;)
    if (constant_of(w.local_size[d]) != 1) axes.push_back({w.local_id[d], w.local_size[d]});
  if (axes.size() == 1) return locate(c, axes, item);
  // Most groups are one row, and need no division.
  const block in_row{set(w.local_id[0], item), set(w.local_id[1], integer(0)), set(w.local_id[2], integer(0))};
  return when(equal(w.items, w.local_size[0]), in_row, locate(c, axes, item));
}

step serial_groups(context& c, const work_groups& w, bool vectorise) {
  serial_group group = split_at_barriers(c, w, vectorise);
  replace_statements(group.body, [](stmt& s, block& out) {
    const auto* update = s.as<ir::atomic_update>();
    const auto* wait = s.as<ir::barrier>();
    if (update && update->target->space == ir::space::local) append(out, without_atomicity(s));
    else if (!wait || wait->role == ir::barrier::role::fence) out.push_back(std::move(s));
  });
  step s{.name = "groups"};
  s.body = share_out(c, w.axes, [&](const stretch& part) {
    return block{range(part.index, part.first, part.end, nullptr, group.body)};
  });
  std::ranges::copy(sized_local_arrays(c), std::back_inserter(group.arrays));
  s.scratch_bytes = pack_arrays(c, s.body, group.arrays, c.scratch, built_in("group_x"));
  return s;
}

} // namespace

work_groups groups_of(context& c, const nest& joined) {
  const ir::grid& g = c.kernel.grid.value();
  work_groups w{.axes = {joined.axes.begin(), joined.axes.begin() + g.rank},
                .local_id = g.local_id,
                .local_size = g.local_size,
                .items = c.derive("group_size", g.local_size[0] * g.local_size[1] * g.local_size[2]),
                .body = joined.body};
  for (int d = 0; d < 3; ++d)
    if (!w.local_id[d]) w.local_id[d] = c.new_index("local_id" + std::to_string(d));
  for (int d = 0; d < g.rank && !g.has_groups; ++d) {
    axis& a = w.axes[g.rank - 1 - d];
    variable* group = c.new_index("group_id" + std::to_string(d));
    w.body = sequence(set(a.index, use(group) * g.local_size[d] + use(w.local_id[d])),
                      when(less(use(a.index), a.extent), std::move(w.body)));
    a = {group, d + 1 < g.rank ? g.group_count[d] : divide_up(a.extent, g.local_size[d])};
  }
  return w;
}

expr number_in_group(const work_groups& w) {
  return (use(w.local_id[2]) * w.local_size[1] + use(w.local_id[1])) * w.local_size[0] + use(w.local_id[0]);
}

sized_arrays sized_local_arrays(const context& c) {
  sized_arrays sized = c.kernel.grid.value().local_arrays;
  std::erase_if(sized, [](const ir::grid::local_array& each) { return constant_of(each.bytes).has_value(); });
  return sized;
}

expr pack_arrays(context& c, block& body, const sized_arrays& arrays, array* whole, const expr& worker) {
  // On the host, no two tasks should share a cache line.
  const std::int64_t alignment = whole->space == ir::space::local ? 16 : 64;
  std::vector<expr> starts{integer(0)};
  for (const auto& each : arrays) starts.push_back(starts.back() + divide_up(each.bytes, alignment) * alignment);
  block head;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    variable* start = c.new_variable(arrays[k].array->name + "_start", type::i64);
    head.push_back(set(start, worker * starts.back() + starts[k]));
    redirect(body, arrays[k].array, whole, [&](const expr& offset) { return use(start) + offset; });
  }
  body = sequence(std::move(head), std::move(body));
  return starts.back();
}

option as_placed(context& c, const work_groups& w) {
  const bool cooperates = c.kernel.grid.value().cooperates;
  variable *item = c.new_index("item"), *group = c.new_index("group");
  step s{.name = "placed", .groups = volume(w.axes), .group_items = w.items};
  block body = sequence(locate(c, w.axes, use(group)), cooperates ? converge(c, w, use(item), false).body : w.body);
  if (const sized_arrays sized = sized_local_arrays(c); !sized.empty()) {
    s.sized_local = c.new_array("local", ir::space::local, type::u8, 0);
    s.sized_local_bytes = maximum(pack_arrays(c, body, sized, s.sized_local, integer(0)), integer(16));
  }

  // With private arrays in scratch memory, fewer groups take turns.
  variable *self = c.new_index("self"), *workers = c.new_index("workers");
  block in_turns{set(self, built_in("group_x") * w.items + use(item)), set(workers, built_in("groups_x") * w.items),
                 range(group, built_in("group_x"), s.groups, built_in("groups_x"),
                       sequence(body, when(ir::boolean(cooperates), {{ir::barrier{}}})))};
  const expr bytes = move_to_scratch(c, in_turns, most_private_bytes, use(self), use(workers));
  const bool takes_turns = constant_of(bytes) != 0;
  if (takes_turns) {
    s.groups = clamp(s.groups, 1,
                     minimum(context::capacity(), integer(most_scratch_bytes) / maximum(bytes, integer(1))) / w.items);
    s.scratch_bytes = s.groups * w.items * bytes;
  }
  s.body = sequence(set(item, built_in("local_id")), locate_in_group(c, w, use(item)),
                    takes_turns ? in_turns : sequence(set(group, built_in("group_x")), body));
  return {.summary = "a work-group for each of the grid's", .outclasses = true, .step = std::move(s)};
}

option group_tasks(context& c, const nest& joined, const work_groups& w, instructions level) {
  step s = serial_groups(c, w, level != instructions::baseline);
  s.groups = task_count(c, joined, volume(w.axes), writes_thread_arrays(w.body) ? 1 : 8);
  s.scratch_bytes = s.scratch_bytes * s.groups;
  s.instructions = level;
  return {.summary = "tasks of work-groups, each cut at its barriers into vector loops over its work-items",
          .step = std::move(s)};
}

option one_group_after_another(context& c, const work_groups& w) {
  step s = serial_groups(c, w, false);
  s.groups = integer(1);
  return {.step = std::move(s)};
}

} // namespace pcc::schedule
