// The storage behind a pcc::buffer.
#pragma once

#include "memory/jobs.hpp"
#include "memory/storage.hpp"

namespace pcc::runtime {

struct buffer_storage : storage {
  /// `count` elements of zeros.
  static std::shared_ptr<buffer_storage> allocate(std::size_t count, std::size_t element, std::size_t alignment);
  static std::shared_ptr<buffer_storage> wrap(const void* host, std::size_t count, std::size_t element);

  /// Pages are unlocked before they are freed.
  ~buffer_storage() { drop_replicas(); }

  /// Buffers, slices and views hold `self` between them. Launches and jobs have their own shares.
  std::atomic<int> handles = 1;
  std::shared_ptr<buffer_storage> self;

  job_ledger ledger;

private:
  static std::shared_ptr<buffer_storage> make(ownership kind, range bytes);

  struct free_memory {
    std::size_t mapped_bytes; ///< Zero if it came from the heap.
    void operator()(void* memory) const;
  };
  using host_memory = std::unique_ptr<void, free_memory>;
  static host_memory zeros(std::size_t bytes);

  host_memory elements_, flags_;
};

inline buffer_storage& buffer_of(detail::storage_head* head) { return *static_cast<buffer_storage*>(head); }

/// Null for a use of plain memory.
inline buffer_storage* buffer_of(const use& one) {
  return one.owner != nullptr && one.owner->kind() != ownership::plain ? static_cast<buffer_storage*>(one.owner)
                                                                       : nullptr;
}

inline use use_of(const detail::part& bytes) {
  return use_of(range_at(bytes.first, static_cast<std::int64_t>(bytes.bytes)), static_cast<int>(bytes.how),
                &buffer_of(bytes.storage));
}

/// Makes the host's copy current for uses that have an owner. Jobs that conflict with them are already over.
void use_on_host(std::span<const use> uses);

} // namespace pcc::runtime
