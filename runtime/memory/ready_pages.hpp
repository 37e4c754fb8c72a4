// The pages of a buffer that inline code may use without calling the runtime.
#pragma once

#include "memory/pages.hpp"

#include <vector>

namespace pcc::runtime {

/// It counts pages from the buffer's first byte, which need not start one of the system's.
class ready_pages {
public:
  /// Gives the flags for `detail::storage_head`, one byte a page.
  unsigned char* cover(range bytes);

  /// Marks the pages that lie within `bytes`.
  void mark(range bytes, bool to_write);
  /// Clears the pages around `taken`.
  void recall(range taken);

private:
  void set_flags(range pages, int keep, int add);

  range bytes_;
  std::vector<unsigned char> flags_;
  range_set marked_;
};

} // namespace pcc::runtime
