#include "ir/kernel.hpp"

namespace pcc::ir {

variable* symbols::new_variable(std::string name, type t, bool temporary) {
  return &variables_.emplace_back(variable{.name = std::move(name), .type = t, .id = ++count_, .temporary = temporary});
}

array* symbols::new_array(std::string name, space where, std::int64_t bytes) {
  return &arrays_.emplace_back(array{.name = std::move(name), .space = where, .id = ++count_, .bytes = bytes});
}

std::vector<const counted_loop*> joined_nest(const kernel& k) {
  std::vector<const counted_loop*> nest{&k.loop};
  for (int level = 1; level < k.joined_loops; ++level) nest.push_back(nest.back()->body.front().as<counted_loop>());
  return nest;
}

} // namespace pcc::ir
