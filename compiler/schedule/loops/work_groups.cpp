#include "schedule/loops/work_groups.hpp"

namespace pcc::schedule {

work_groups groups_of(context& c, const nest& collapsed) {
  const ir::grid& g = c.kernel.grid.value();
  work_groups w{.axes = {collapsed.axes.begin(), collapsed.axes.begin() + g.rank},
                .local_id = g.local_id,
                .local_size = g.local_size,
                .items = c.derive("group_size", g.local_size[0] * g.local_size[1] * g.local_size[2]),
                .body = collapsed.body};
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

} // namespace pcc::schedule
