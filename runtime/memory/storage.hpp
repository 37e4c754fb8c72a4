// One range of host addresses, and the record of which of its bytes are current where.
#pragma once

#include "memory/transfer.hpp"
#include "memory/use.hpp"
#include "memory/wrap_checker.hpp"
#include "support/profile.hpp"

#include <pcc/detail/storage.hpp>

namespace pcc::runtime {

enum class ownership { owned, wrapped, plain };

/// A device's copy of a storage. If the device shares the host's memory, it may be the host's copy itself: then `valid`
/// stays empty, what the device writes counts as current on the host, and the host waits for the device before it
/// looks.
struct replica : mirror {
  [[nodiscard]] bool is_in_place() const { return memory->is_shared; }

  range_set valid;
  /// Uses that would change nothing in the record, nor would their parts. Repeated launches just find theirs here.
  std::array<use, 12> settled;
  std::size_t settled_count = 0;
};

/// Every byte is current on the host, or on at least one device. Callers hold `mutex`, except where a comment says
/// otherwise and for plain memory, which belongs to one thread. Functions that take uses skip those of other owners.
class storage : public detail::storage_head, public std::enable_shared_from_this<storage> {
public:
  /// Covers `bytes`, all current on the host. On a device, `anchor` will be as well aligned as it can be.
  void reset(ownership kind, range bytes, std::int64_t anchor);
  /// Says that the host has nothing but zeros, which a device can make for itself.
  void start_as_zeros() { zeros_ = bytes_; }

  [[nodiscard]] range bytes() const { return bytes_; }   ///< Needs no lock.
  [[nodiscard]] ownership kind() const { return kind_; } ///< Needs no lock.
  /// Whether the program may change the host's copy without asking first.
  [[nodiscard]] bool is_exposed() const { return kind_ != ownership::owned || address_taken || !views_.empty(); }

  // ---- The host

  void fetch(const range_set& wanted);
  /// Makes the host's copy of these bytes the only one.
  void host_wrote(const range_set& written);
  void use_on_host(std::span<const use> uses);
  /// Waits for work in place on any of the bytes, since drivers need not let the host use one part of an allocation
  /// while a kernel uses another.
  void await_work_in_place() const;

  /// Lets inline code use whole pages through references, until the next `recall`. `pages` is already fetched.
  void lend(range pages, bool to_write);
  [[nodiscard]] bool is_lent(range wanted, bool to_write) const;
  /// The pages to lend along with an element. There are more of them the more often the host has come back.
  range pages_around(range element);
  void recall(range taken);

  void open_view(const use& view);
  void close_view(const use& view);
  /// Follows work on a device, for a program that may use the host's copy without asking.
  void refresh_views();
  [[nodiscard]] bool has_views() const { return !views_.empty(); }

  // ---- Devices

  [[nodiscard]] replica* replica_on(const device& holder);
  /// Null if the device has no room.
  replica* place_on(device& holder);
  /// Brings what the uses need to the device.
  void prepare(replica& copy, std::span<const use> uses, int queue);
  /// Records that work with these uses is queued.
  void commit(replica& copy, std::span<const use> uses);
  /// Records that such work stopped at some point.
  void abandon(replica& copy, std::span<const use> uses);
  /// The bytes that would have to move before such a use. A null `target` is the host.
  [[nodiscard]] std::int64_t missing_bytes(const device* target, const use& wanted);
  /// A device that has some of these bytes which the host lacks, or null.
  [[nodiscard]] device* sole_holder(range wanted) const;

  /// A number that changes whenever the contents may have. Zero unless devices hold all of `wanted`.
  [[nodiscard]] std::uint64_t stamp(range_set wanted);

  /// Saves what only that device has, and frees its copy. Takes the lock itself. Returns whether there was a copy.
  bool evict(device& holder);
  void drop_if_empty(const replica& copy);
  /// Frees every device's copy, without saving it.
  void drop_replicas();
  /// Takes over what `smaller` has on the device of `copy`.
  void absorb(replica& copy, storage& smaller);

  // ---- Checking mode

  void start_checking() { checker_ = std::make_unique<wrap_checker>(bytes_); }
  [[nodiscard]] std::optional<std::int64_t> find_unannounced_change(const range_set& read) const;
  /// Fetches, and returns the bytes that `end_peek` must make stale again, so that checking hides no missing get().
  range_set peek(const range_set& wanted);
  void end_peek(const range_set& stale);
  /// Says which of the bytes that the next loop may write it will change.
  void foresee(const range_set& changed) { checker_->foreseen |= changed; }
  /// Follows a loop that touched these bytes. Those that are stale on the host are poisoned there.
  void expect_no_change(range_set touched);

  std::mutex mutex;
  std::atomic<std::uint64_t> last_launch = 0; ///< Zero unless a device has a copy.
  std::atomic<bool> address_taken = false;
  std::atomic<int> pins = 0; ///< Stream tasks that have the device's address.

private:
  struct demand {
    range_set read, written, uncertain; ///< The last holds what may or may not be written.
  };
  [[nodiscard]] demand demand_of(std::span<const use> uses) const;
  [[nodiscard]] bool is_settled(const replica& copy, std::span<const use> uses) const;
  void unsettle();
  [[nodiscard]] bool may_share_with(const device& holder) const;
  /// Records that the host's copy of these bytes is the only one, without waiting for anything.
  void claim_for_host(const range_set& written);
  void notice_host_changes(const range_set& wanted);
  /// Takes what the host lacks straight from other devices, where the driver can.
  void take_from_peers(replica& copy, const range_set& wanted);
  void remove_poison(const range_set& fetched);
  void make_twin();
  void remember(const range_set& values);
  void invalidate_replicas(const range_set& stale, const replica* except = nullptr);
  void set_lent_flags(range pages, int keep, int add);
  [[nodiscard]] std::int64_t twin_shift() const { return address_of(twin_.get()) - bytes_.low; }

  ownership kind_ = ownership::plain;
  range bytes_;
  std::int64_t anchor_ = 0;
  std::vector<replica> replicas_;
  range_set host_valid_, zeros_;
  std::uint64_t stamp_ = 0; ///< Zero until someone asks.
  /// While profiling, the last loop to write plain memory, which pays for bringing it back.
  loop_profile* writer_ = nullptr;

  // The twin holds earlier values of two sets of bytes, which never meet. Comparing with it shows what was written.
  std::unique_ptr<char[]> twin_;
  std::int64_t twin_size_ = 0;
  range_set watched_; ///< The host may have written these, and a device has a copy.
  range_set merged_;  ///< A device may have written these, and another thread may own the ones that it did not.

  range_set lent_to_read_, lent_to_write_;
  int misses_ = 0;
  std::vector<use> views_;
  std::unique_ptr<wrap_checker> checker_;
};

} // namespace pcc::runtime
