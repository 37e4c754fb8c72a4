// Distribution and interchange: one imperfect nest becomes several, each with as many axes as it can have.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

struct phases {
  std::vector<nest> nests;            ///< run one after another
  expr condition = ir::boolean(true); ///< a launch constant, which must hold. Arrays must not overlap, either
};

phases distribute(context& c, const nest& n);

} // namespace pcc::schedule
