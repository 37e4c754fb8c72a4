// What a loop's inspector finds, for each of some equal blocks of its iterations.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/call.h>

namespace pcc::runtime {

class inspection {
public:
  /// The host has current copies of what the inspector reads.
  inspection(const pcc_call& call, std::int64_t most_blocks);

  /// The offsets that an inspectable access touches in the blocks that hold iterations [first, end).
  [[nodiscard]] range offsets(int access, std::int64_t first, std::int64_t end) const;
  /// The same for all accesses. Less than a block of iterations is inspected anew.
  [[nodiscard]] std::vector<range> offsets(std::int64_t first, std::int64_t end) const;

private:
  [[nodiscard]] std::vector<pcc_range> inspect(std::int64_t first, std::int64_t end) const;

  const pcc_call& call_;
  std::vector<void*> bases_;
  std::int64_t first_, step_;
  std::vector<std::vector<pcc_range>> blocks_;
};

} // namespace pcc::runtime
