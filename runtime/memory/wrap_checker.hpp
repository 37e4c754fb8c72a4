// Checking mode's test of the promise that wrapped memory changes only with put().
#pragma once

#include "memory/use.hpp"

#include <memory>
#include <optional>

namespace pcc::runtime {

/// Callers hold the storage's mutex.
class wrap_checker {
public:
  explicit wrap_checker(range bytes);

  /// The first of these bytes that differs from what a loop saw or left there.
  [[nodiscard]] std::optional<std::int64_t> find_change(const range_set& bytes) const;
  /// Expects the host's present values from now on.
  void expect(const range_set& bytes);
  /// The runtime itself has changed these.
  void refresh(const range_set& bytes) { expect(bytes & expected_); }
  /// The program has announced a change, or may make one through a reference.
  void forget(const range_set& bytes) { expected_ -= bytes, poisoned -= bytes; }

  // Of the bytes that a device may or may not have written:
  range_set foreseen; ///< the loop that is about to run will change these;
  range_set poisoned; ///< the host's values of these are only in the storage's twin.

private:
  std::unique_ptr<char[]> values_;
  std::int64_t shift_;
  range_set expected_;
};

} // namespace pcc::runtime
