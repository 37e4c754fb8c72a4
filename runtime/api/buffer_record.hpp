// What the handles of one pcc::buffer share.
#pragma once

#include "memory/storage.hpp"

namespace pcc::runtime {

struct buffer_record : detail::storage_head {
  /// `count` elements of zeros.
  static buffer_record* allocate(std::size_t count, std::size_t element, std::size_t alignment);
  static buffer_record* wrap(const void* first, std::size_t count, std::size_t element);

  /// Gives wrapped memory back to the program.
  void unwrap() noexcept;
  /// The last one ends the record. Launches and jobs have their own shares of the storage.
  void release() noexcept;

  range bytes;
  std::shared_ptr<storage> data; ///< Wrapped memory in a tracked allocation has the storage of that.
  std::atomic<int> handles = 1;
};

inline buffer_record& record_of(detail::storage_head* head) { return *static_cast<buffer_record*>(head); }

inline access_region region_of(const detail::part& bytes) {
  return region_of(range_at(bytes.first, static_cast<std::int64_t>(bytes.bytes)), static_cast<int>(bytes.how),
                   record_of(bytes.storage).data.get());
}

} // namespace pcc::runtime
