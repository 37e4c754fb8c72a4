// Storages for memory that is not tracked. They last for one launch.
#pragma once

#include "memory/storage.hpp"

namespace pcc::runtime {

class plain_memory {
public:
  [[nodiscard]] bool empty() const { return active_.empty(); }

  /// Makes one storage hold all of `bytes`. None has data on a device yet.
  void cover(range bytes, std::int64_t anchor);
  /// The storage that holds all of `bytes`, if any.
  [[nodiscard]] storage* find(range bytes) const;
  /// Frees the devices' copies without bringing them back.
  void discard() noexcept;

private:
  void retire(std::size_t index) noexcept;

  std::vector<std::unique_ptr<storage>> active_, spare_;
};

} // namespace pcc::runtime
