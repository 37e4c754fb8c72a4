// Some of a loop's iterations, with just the data that they touch.
#pragma once

#include "core/device_run.hpp"
#include "core/packed_columns.hpp"

namespace pcc::runtime {

struct loop_part : kept_loop {
  /// Takes all memory as plain.
  loop_part(const loop& whole, std::int64_t first, std::int64_t end);
  /// Uses the resident copies of buffers after all.
  void use_buffers_of(const loop& whole);

  /// If the loop is `packed`, makes the copies and turns to them.
  void pack();
  /// Brings what it wrote there back to the arrays.
  void unpack() const;

  [[nodiscard]] std::int64_t bytes() const;
  /// Whether it may write bytes that `other` moves.
  [[nodiscard]] bool disturbs(const loop_part& other) const;

private:
  std::vector<packed_columns> columns_;
};

/// A part, and what it needs to be under way beside others.
struct running_part {
  running_part(const loop& whole, std::int64_t first, std::int64_t end, device& target)
      : work(whole, first, end), run(work, target, *space) {
    work.pack();
  }
  void finish() { run.finish(), work.unpack(); }

  loop_part work;
  borrowed_workspace space;
  device_run run;
};

} // namespace pcc::runtime
