// Some of a loop's iterations, with just the data that they touch.
#pragma once

#include "execute/device_run.hpp"
#include "execute/packed_columns.hpp"

namespace pcc::runtime {

struct loop_part : kept_loop {
  /// Takes all memory as untracked.
  loop_part(const loop& whole, std::int64_t first, std::int64_t end);
  /// Uses the resident copies after all.
  void use_storages_of(const loop& whole);

  /// Plans copies of its packable arrays, which `bytes` then counts instead. False if they overlap other arrays.
  bool plan_packing();
  /// Makes those copies, and turns to them.
  void pack();
  /// Brings what it wrote there back to the arrays.
  void unpack() const;

  [[nodiscard]] std::int64_t bytes() const;
  /// Whether it may write bytes that `other`, which is not packed yet, moves.
  [[nodiscard]] bool disturbs(const loop_part& other) const;

private:
  std::vector<packed_columns> copies_;
  std::vector<access_region> writes_; ///< In the program's own memory.
};

} // namespace pcc::runtime
