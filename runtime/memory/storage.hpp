// One range of host addresses, and the record of which of its bytes are current where.
//
// This is the one coherence protocol. The host's side of it has three cases:
//
// - Nobody has the address, as in a buffer that only loops and views have used. The host asks before it looks.
// - The pages are guarded: closed where only a device has the data, and read-only where something relies on the host's
//   copy not changing. A fault asks on the program's behalf.
// - The bytes are unwatched: outside whole pages, lent to a view or a system call, or in a process without tracking.
//   A launch copies what it reads of them, and brings back what it writes before it returns.
#pragma once

#include "memory/access_region.hpp"
#include "memory/faults.hpp"
#include "memory/job_ledger.hpp"
#include "memory/page_guard.hpp"
#include "memory/prefetcher.hpp"
#include "memory/ready_pages.hpp"
#include "memory/transfer.hpp"
#include "support/critical_section.hpp"
#include "support/profile.hpp"

namespace pcc::runtime {

enum class ownership {
  buffer,
  wrapped,  ///< By pcc::wrap, in memory that is no block of the program's.
  program,  ///< A large heap block or a static array.
  transient ///< Any other memory, for the time of one launch.
};

/// A device's copy of a part of a storage. If the device shares the host's memory, it may be the host's copy itself:
/// then `valid` stays empty, what the device writes counts as current on the host, and the host waits for the device
/// before it looks.
struct replica : mirror {
  [[nodiscard]] bool is_in_place() const { return memory->is_shared; }

  range extent;
  range_set valid;
};

/// Values that a device alone had, in another block of its memory.
struct snapshot : mirror {
  range_set bytes;
};

/// What placement has learnt about some data.
struct placement_history {
  double lean = 0;     ///< Seconds that a device has saved or would have saved, less those that moving has cost.
  double patience = 1; ///< It grows each time that moving did not pay.
  std::int64_t charged_bytes = 0;
  bool has_left = false; ///< Its loops went back to the host.
};

/// The loop that wrote some data last.
struct writer {
  const std::string* place = nullptr; ///< As `location` gives it.
  loop_profile* profile = nullptr;
};

/// Every byte is current on the host, or on at least one device. Callers hold `mutex`, except where a comment says
/// otherwise and for transient memory, which belongs to one thread. Functions that take regions skip those of other
/// owners.
class storage : public std::enable_shared_from_this<storage> {
public:
  /// Covers `bytes`, all current on the host. On a device, `anchor` will be as well aligned as it can be.
  void reset(ownership kind, range bytes, std::int64_t anchor);
  /// The storage has these pages to itself, and may guard them.
  void own_pages(range pages) { own_pages_ = pages; }
  /// The program has had the address all along.
  void start_exposed();
  /// The host's copy holds nothing that a device needs: zeros, or values that the program may not rely on.
  void start_blank(bool is_zeros);

  [[nodiscard]] range bytes() const { return bytes_; }   ///< Needs no lock.
  [[nodiscard]] ownership kind() const { return kind_; } ///< Needs no lock.
  /// Whether the program has the address, and may use it without asking. Needs no lock.
  [[nodiscard]] bool is_exposed() const { return is_exposed_; }
  /// Whether the host has the only copy and may do with it as it likes. Needs no lock.
  [[nodiscard]] bool is_at_home() const { return is_at_home_; }

  // ---- The host (storage_host.cpp)

  void expose();
  void acquire_on_host(std::span<const access_region> regions);
  /// Returns false if the page is not guarded.
  bool resolve_fault(std::int64_t address, access_kind kind, bool is_repeat);
  /// Makes an element readable, and gives a range around it that is.
  range fetch_around(range element);
  /// The bytes are unwatched until the loan ends.
  void lend(const access_region& loan);
  void end_loan(const access_region& loan);
  /// Brings everything back. If the storage is exposed, all of it is unwatched from now on.
  void stop_guarding();
  /// Brings everything back, and frees the devices' copies.
  void bring_home();
  /// Its contents end. Returns whether its pages stay closed, ready for a device to use again.
  bool discard(bool may_keep_closed);

  /// A number that changes whenever these bytes may have, apart from unwatched ones. Zero if that cannot be told.
  [[nodiscard]] std::uint64_t watch(range bytes);
  [[nodiscard]] std::uint64_t stamp() const { return stamp_; }
  /// The bytes that the host may write unnoticed.
  [[nodiscard]] const range_set& unwatched() const { return open_to_write_; }

  // ---- Devices (storage_device.cpp)

  [[nodiscard]] replica* replica_on(const device& holder);
  /// What `place_on` takes if it is `generous`: room for the loops to come as well.
  [[nodiscard]] range roomy_extent(const device& holder, range needed);
  /// Gives the device a replica that holds `needed`. Null if it has no room.
  replica* place_on(device& holder, range needed, bool generous);
  /// Brings what the regions need to the device.
  void prepare(replica& copy, std::span<const access_region> regions, int queue);
  /// Takes the host's current bytes of a range as changed, and sends them to the devices that have a copy.
  void push(range bytes);
  /// Sends a range to the device, and frees the host's pages of it. Returns false if the host has to keep them.
  bool hand_over(replica& copy, range bytes);
  /// Records that work on these regions is queued.
  void commit(replica& copy, std::span<const access_region> regions, writer loop);
  /// Records that such work stopped at some point.
  void abandon(replica& copy, std::span<const access_region> regions);
  /// Whether `refresh` may have to wait. Needs no lock.
  [[nodiscard]] bool has_unwatched_bytes() const { return has_unwatched_bytes_; }
  /// Follows work on a device: brings back what the host may read unnoticed.
  void refresh();
  /// The bytes that would have to move before such an access, apart from unwatched ones. A null `target` is the host.
  [[nodiscard]] std::int64_t missing_bytes(const device* target, const access_region& wanted);
  /// A device that has some of these bytes which the host lacks, or null.
  [[nodiscard]] device* sole_holder(range wanted) const;
  /// All that has moved between the host and devices, apart from unwatched bytes, plus a charge for each fault.
  [[nodiscard]] std::int64_t traffic() const { return traffic_; }

  /// Copies aside the bytes that the host lacks, on the devices that have them and have room.
  [[nodiscard]] std::vector<snapshot> take_snapshots(range_set wanted);
  /// Gives those bytes their old values again, on the host.
  void roll_back(const snapshot& saved);

  /// Saves what only that device has, and frees its copy. Returns whether there was a copy.
  bool evict(const device& holder);
  void drop_if_empty(const replica& copy);
  /// Frees every device's copy, without saving it.
  void drop_replicas();

  critical<std::mutex> mutex;
  std::atomic<std::uint64_t> last_launch = 0; ///< Zero unless a device has a copy.
  std::atomic<int> pins = 0;                  ///< Stream tasks that have the device's address.
  std::atomic<int> views = 0;                 ///< Open pcc::views.
  std::atomic<bool> wants_huge_pages = true;
  bool starts_at_an_end = false; ///< Its address is also the one past the end of another variable.
  placement_history history;
  ready_pages ready;
  job_ledger ledger; ///< Under the scheduler's lock.

private:
  struct demand {
    range_set read, written, uncertain; ///< The last holds what may or may not be written.
  };
  /// With `in_pages`, for the host, what is touched grows to fill whole pages.
  [[nodiscard]] demand demand_of(std::span<const access_region> regions, bool in_pages = false) const;
  [[nodiscard]] range_set rows_to_move(const access_region& one) const;
  /// Whether work on the regions would change nothing in the record.
  [[nodiscard]] bool is_settled(const replica& copy, std::span<const access_region> regions) const;
  [[nodiscard]] bool is_guarded() const { return !guard_.pages().empty(); }
  [[nodiscard]] bool may_share_with(const device& holder) const;

  void fetch(const range_set& wanted);
  void open_to_host(const range_set& read, const range_set& written);
  /// Records that the host's copy of these bytes is the only one, without waiting for anything.
  void claim_for_host(const range_set& written);
  /// Waits for work in place on any of the bytes, since drivers need not let the host use one part of an allocation
  /// while a kernel uses another.
  void await_work_in_place() const;
  void guard_against_writes(const range_set& bytes);
  void guard_against_reads(const range_set& bytes);
  void give_up_guard();
  void find_unwatched();
  void note_change(const range_set& written);
  void update_at_home();

  /// Takes what the host lacks straight from other devices, where the driver can.
  void take_from_peers(replica& copy, const range_set& wanted);
  void remember(const range_set& values);
  void invalidate_replicas(const range_set& stale, const replica* except = nullptr);
  [[nodiscard]] std::int64_t twin_shift() const { return address_of(twin_.get()) - bytes_.low; }

  ownership kind_ = ownership::transient;
  range bytes_, own_pages_;
  std::int64_t anchor_ = 0;
  std::atomic<bool> is_exposed_ = false, is_at_home_ = true, has_unwatched_bytes_ = false;
  std::vector<replica> replicas_;
  range_set host_valid_, blank_;
  bool blank_is_zeros_ = false;
  bool moves_gaps_ = false; ///< The record has too many rows to add more.
  writer writer_;
  std::int64_t traffic_ = 0, uploaded_ = 0;

  page_guard guard_;
  prefetcher reads_ahead_, writes_ahead_;
  bool has_host_pages_ = true; ///< Some may take physical memory.
  std::vector<access_region> loans_;
  range_set open_to_read_, open_to_write_; ///< The unwatched bytes. The first holds the second.

  range_set stamped_;
  std::uint64_t stamp_ = 0;

  // A device may have written the bytes of `merged_`, and another thread may own those that it did not. The twin holds
  // their earlier values, and comparing with it shows which is which.
  range_set merged_;
  std::unique_ptr<char[]> twin_;
  std::int64_t twin_size_ = 0;
};

} // namespace pcc::runtime
