// Getting several storages onto a device at once, evicting others if need be.
#pragma once

#include "memory/storage.hpp"

namespace pcc::runtime {

/// Holds the locks of the storages that some regions lie in. An object may be used again after `end`.
class reservation {
public:
  reservation() = default;
  reservation(const reservation&) = delete;
  reservation& operator=(const reservation&) = delete;
  ~reservation() { end(); }

  /// Gives each owner a replica. Returns false, holding no lock, if they do not fit. With `insist`, it first evicts
  /// idle data and waits for other threads' launches, so the caller must have no launch of its own under way.
  bool acquire(device& target, std::span<const access_region> regions, bool insist);
  /// Takes the locks again after `release`. The replicas must be pinned meanwhile.
  void lock();
  void release() noexcept;
  /// Tells threads that wait for room that this launch has given back all that it will.
  void end() noexcept;

  /// Brings the data to the device, and gives the queue for the work. `more` is other memory that the work writes.
  int prepare(bool batched, std::span<block* const> more = {});
  [[nodiscard]] std::span<const touch> touches() const { return touches_; }
  void commit(ticket work, const std::string* place);
  /// Follows `release`. Brings back what the host may read unnoticed.
  void refresh();
  void abandon();

  [[nodiscard]] std::span<storage* const> owners() const { return owners_; }
  /// The least that the owners take on a device.
  [[nodiscard]] std::int64_t bytes() const;

private:
  [[nodiscard]] range needed_of(const storage* owner) const;
  bool try_to_place(bool generous);

  device* target_ = nullptr;
  std::span<const access_region> regions_;
  std::vector<storage*> owners_; ///< In the order of their addresses, which is the order of locking.
  std::vector<touch> touches_;
  bool locked_ = false, staying_ = false;
};

/// Frees the device's copy of the data that has been idle longest. Returns false if there is none.
bool evict_idle_data(device& target, std::span<storage* const> spared);

} // namespace pcc::runtime
