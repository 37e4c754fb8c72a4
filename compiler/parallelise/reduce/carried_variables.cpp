#include "parallelise/reduce/carried_variables.hpp"

#include "analysis/liveness.hpp"

namespace pcc::parallelise {

using namespace analysis;
using namespace ir;

variable_set carried_by(const region& r, const block& body, const variable_set& started) {
  const auto exposed = read_before_written(body);
  variable_set carried = assigned_in(body);
  std::erase_if(carried, [&](variable* v) {
    return !exposed.contains(v) || !started.contains(v) || std::ranges::count(r.failure, v) != 0;
  });
  return carried;
}

variable_set carried_variables(region& r) {
  const auto marked = std::ranges::find(r.body, &r.loop(), [](stmt& s) { return s.as<counted_loop>(); });
  return carried_by(r, r.loop().body, assigned_in(block(r.body.begin(), marked)));
}

} // namespace pcc::parallelise
