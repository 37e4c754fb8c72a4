// Telling later whether some memory has been written.
#pragma once

#include "support/ranges.hpp"

namespace pcc::runtime {

class storage;

/// Tracked memory is watched. Of other memory it keeps a copy.
class witness {
public:
  explicit witness(std::int64_t most_copied) : most_copied_(most_copied) {}

  /// Returns false if it cannot tell for these bytes.
  [[nodiscard]] bool add(const range_set& bytes);
  [[nodiscard]] bool is_unchanged() const;
  [[nodiscard]] std::int64_t copied_bytes() const { return std::ssize(copy_); }

private:
  bool add_part(range hull, const range_set& bytes, storage* data);

  struct watched {
    range bytes;
    std::uint64_t stamp; ///< Zero for memory that is not tracked.
    range_set copied;
  };

  std::int64_t most_copied_;
  std::vector<watched> parts_;
  std::vector<char> copy_;
};

} // namespace pcc::runtime
