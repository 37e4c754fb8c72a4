#include "ir/kernel.hpp"

namespace pcc::ir {

variable* symbols::new_variable(std::string name, type t, bool temporary) {
  return &variables_.emplace_back(variable{.name = std::move(name), .type = t, .id = ++count_, .temporary = temporary});
}

array* symbols::new_array(std::string name, space where, std::int64_t bytes) {
  return &arrays_.emplace_back(array{.name = std::move(name), .space = where, .id = ++count_, .bytes = bytes});
}

std::vector<const counted_loop*> collapsed_nest(const kernel& k) {
  std::vector<const counted_loop*> nest{&k.loop};
  for (int level = 1; level < k.collapsed_loops; ++level) nest.push_back(nest.back()->body.front().as<counted_loop>());
  return nest;
}

std::vector<expr> grid_values(const kernel& k) {
  if (!k.grid) return {};
  const grid& g = *k.grid;
  std::vector<expr> values(g.local_size.begin(), g.local_size.end());
  // The outermost count is the launch's own.
  values.insert(values.end(), g.group_count.begin(), g.group_count.begin() + g.rank - 1);
  for (const grid::local_array& each : g.local_arrays) values.push_back(each.bytes);
  if (!g.cooperates) values.insert(values.end(), {g.placed, k.identity});
  return values;
}

} // namespace pcc::ir
