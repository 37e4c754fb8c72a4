// A copy of all that a loop may write, so that its launch can be undone.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/call.h>

#include <vector>

namespace pcc::runtime {

class checkpoint {
public:
  /// Returns false if nothing shows where the loop may write.
  bool save(pcc_call& call);
  void restore() const;

private:
  range_set places_;
  std::vector<char> bytes_;
};

} // namespace pcc::runtime
