#include "schedule/loops/nest.hpp"

#include "analysis/work.hpp"
#include "schedule/loops/offsets.hpp"

namespace pcc::schedule {

axis axis_of(context& c, variable* index, const expr& count, const expr& bound) {
  const expr extent = c.derive(index->name + "_count", maximum(bound, integer(0)));
  c.set_count(index, extent);
  return {index, extent, same(count, bound) ? nullptr : count};
}

nest nest_of(context& c, const ir::counted_loop& marked, int depth) {
  const ir::kernel& k = c.kernel;
  const expr first = use(k.scalars[0]), trips = use(k.scalars[1]) - first;
  nest n{{axis_of(c, marked.index, trips, trips)}, substitute(marked.body, marked.index, use(marked.index) + first)};
  spell_out_offsets(n.body);
  for (int level = 1; level < depth; ++level) {
    ir::counted_loop loop = *n.body.front().as<ir::counted_loop>();
    const bool steady = !reads_memory(loop.count) && std::ranges::none_of(n.axes, [&](const axis& outer) {
      return mentions(loop.count, outer.index);
    });
    const expr bound = steady ? loop.count : loop.bound;
    if (!bound) break;
    n.axes.push_back(axis_of(c, loop.index, loop.count, bound));
    n.body = std::move(loop.body);
  }
  walk(n.body, [&](const stmt& s) {
    if (const auto* loop = s.as<ir::counted_loop>()) c.set_count(loop->index, loop->count);
  });
  return n;
}

expr in_nest(const std::vector<axis>& axes) {
  expr inside = ir::boolean(true);
  for (const axis& a : axes)
    if (a.count) inside = both(inside, less(use(a.index), a.count));
  return inside;
}

bool is_rectangular(const nest& n) { return constant_of(in_nest(n.axes)).has_value(); }

expr volume(const std::vector<axis>& axes) {
  expr product = integer(1);
  for (const axis& a : axes) product = product * a.extent;
  return product;
}

expr rough_volume(const std::vector<axis>& axes) {
  expr product = ir::real(1, type::f64);
  for (const axis& a : axes) product = product * convert(type::f64, a.extent);
  return product;
}

expr has_narrow_volume(const std::vector<axis>& axes) {
  return less_equal(rough_volume(axes), ir::real(0x1p30, type::f64));
}

block locate(context& c, const std::vector<axis>& axes, expr position) {
  block out;
  for (std::size_t k = axes.size(); k-- > 1;) {
    variable* rest = k == 1 ? axes[0].index : c.new_index("rest");
    // An empty axis is never reached, but a compiler would object to the constant.
    const expr extent = constant_of(axes[k].extent) == 0 ? integer(1) : axes[k].extent;
    out.push_back(set(rest, position / extent));
    out.push_back(set(axes[k].index, position - use(rest) * extent));
    position = use(rest);
  }
  if (axes.size() == 1) out.push_back(set(axes[0].index, position));
  return out;
}

std::vector<axis> without(std::vector<axis> axes, std::size_t position) {
  axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(position));
  return axes;
}

bool reduces(const context& c, const nest& n) {
  // The interior lacks what only the edges do.
  return intersects(c.accumulators(), assigned_in(n.border ? n.border->body : n.body));
}

ir::order order_of(const context& c, const nest& n) { return reduces(c, n) ? c.kernel.order : ir::order::any; }

bool has_only_steady_loops(const context& c, const block& body) {
  return std::ranges::all_of(body, [&](const stmt& s) {
    const auto* loop = s.as<ir::counted_loop>();
    return loop ? c.estimate(loop->count) && has_only_steady_loops(c, loop->body) : !has_loop({s});
  });
}

expr work_of(const context& c, const block& body) {
  const auto trips = [&](const ir::counted_loop& loop) { return c.estimate(loop.count); };
  return analysis::work_of(body, {.per_block = 1, .per_integer_load = 1, .trips = trips});
}

std::string names_of(const std::vector<axis>& axes) {
  std::string text;
  for (std::size_t k = 0; k < axes.size(); ++k)
    text += (k == 0 ? "'" : k + 1 == axes.size() ? " and '" : ", '") + axes[k].index->name + "'";
  return text;
}

} // namespace pcc::schedule
