// Guessing from the host's faults in one array what it will touch next.
#pragma once

#include "memory/pages.hpp"

namespace pcc::runtime {

/// A lone access gets its page. Scans, in either direction and by any number of threads, get as much again as they
/// have had. Accesses at a steady pitch get the rows to come.
class prefetcher {
public:
  /// Holds the page of `address`. Rows are evenly spaced, so that one command copies them.
  [[nodiscard]] range_set around(std::int64_t address, range array);
  /// The data has gone back to a device. Only the pitch of the host's columns is remembered.
  void restart();

private:
  range_set rows_from(std::int64_t address, range array);

  static constexpr std::int64_t first_rows = 64;

  std::vector<range> scans_; ///< The latest pages that each was given.
  std::int64_t scanned_ = 0;
  std::int64_t last_ = 0, pitch_ = 0, rows_ = first_rows;
  bool is_in_column_ = false;
};

} // namespace pcc::runtime
