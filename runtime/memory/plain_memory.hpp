// Storages for memory that no buffer covers. They last for one launch, or for as long as a thread holds them.
#pragma once

#include "memory/storage.hpp"

namespace pcc::runtime {

class plain_memory {
public:
  [[nodiscard]] bool empty() const { return active_.empty(); }
  [[nodiscard]] std::span<const std::unique_ptr<storage>> storages() const { return active_; }

  /// Makes one storage hold all of `bytes`. What smaller ones had on `target` stays there if there is room.
  void cover(range bytes, std::int64_t anchor, device& target);
  /// The storage that holds all of `bytes`, if any.
  [[nodiscard]] storage* find(range bytes) const;

  /// Makes the host's copy current for a use that has no owner.
  void use_on_host(const use& wanted);
  void fetch_all();
  /// Brings everything back, and frees it on the devices.
  void release();
  /// Frees it without bringing it back.
  void discard() noexcept;
  /// Likewise the storages that lie inside `bytes`.
  void discard(range bytes) noexcept;

private:
  void retire(std::size_t index) noexcept;

  std::vector<std::unique_ptr<storage>> active_, spare_;
};

} // namespace pcc::runtime
