// The host's use of memory that may be tracked, where the runtime knows of it beforehand.
#pragma once

#include "memory/storage.hpp"

namespace pcc::runtime {

/// Makes the host's copy current for regions that have an owner. Jobs that conflict with them are already over.
void acquire_on_host(std::span<const access_region> regions);

/// The same for any memory, after waiting for jobs. `flags` holds PCC_READS, PCC_WRITES or both. Returns whether
/// one storage holds all of the bytes.
bool acquire_bytes_on_host(range bytes, int flags);

/// Comes before code that may reach any memory whose address the program has.
void await_jobs_on_exposed_memory();

/// Keeps memory open and current for something that cannot fault, such as the kernel or a network card.
class loan {
public:
  loan() = default;
  loan(loan&&) noexcept = default;
  loan& operator=(loan&&) = delete;
  ~loan();

  /// Throws pcc::error if the data is lost.
  void add(const access_region& lent);
  /// Lends what is tracked of these bytes, and ends the program if it cannot.
  void add(range bytes, bool writes) noexcept;
  /// The same for all of the allocation that holds an address.
  void add_allocation_at(std::int64_t address, bool writes) noexcept;

  [[nodiscard]] bool empty() const { return parts_.empty(); }

private:
  std::vector<std::pair<std::shared_ptr<storage>, access_region>> parts_;
};

/// Launches copy the allocations that overlap these bytes from now on, and their pages stay open.
void stop_tracking(range bytes) noexcept;

} // namespace pcc::runtime
