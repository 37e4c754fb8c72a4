// Nests that read along one axis and write along another. A tile of what they read goes through fast memory.
#pragma once

#include "schedule/loops/nest.hpp"
#include "schedule/loops/option.hpp"

namespace pcc::schedule {

struct crossing {
  axis along, across; ///< the nest runs best along the first, but `loads` along the second
  std::vector<axis> others;
  std::set<expr, ir::expr_order> loads;
  int bytes = 0;
};

std::optional<crossing> as_crossing(const context& c, const nest& n);

/// The parts of a schedule in square tiles, for the point (`x`, `y`) of one: along and across.
struct square_tiles {
  std::vector<axis> grid;
  variable *x, *y, *x_first, *y_first;
  block corner, fill, use_tile;
  option made;

  square_tiles(context& c, const nest& n, const crossing& cross, int side, ir::space where);
};

} // namespace pcc::schedule
