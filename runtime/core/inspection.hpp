// What a loop's inspector finds, for each of some equal blocks of its iterations.
#pragma once

#include "core/ranges.hpp"

#include <pcc/abi.h>

namespace pcc::runtime {

class inspection {
public:
  /// The host has current copies of what the inspector reads.
  inspection(const pcc_call& call, std::int64_t most_blocks);

  /// The offsets that an inspectable access touches in the blocks that hold iterations [first, end).
  [[nodiscard]] range offsets(int access, std::int64_t first, std::int64_t end) const;

private:
  std::int64_t first_, step_;
  std::vector<std::vector<pcc_range>> blocks_;
};

} // namespace pcc::runtime
