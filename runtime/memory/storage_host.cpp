// The host's side of a storage.
#include "memory/storage.hpp"

#include "device/devices.hpp"
#include "memory/tracking.hpp"
#include "support/cancellation.hpp"

#include <sys/mman.h>

namespace pcc::runtime {
namespace {

/// A fault takes as long as moving this much.
constexpr std::int64_t fault_bytes = 256 << 10;

} // namespace

void storage::expose() {
  if (is_exposed_) return;
  const bool guards = !own_pages_.empty() && is_tracking() && std::ranges::none_of(replicas_, &replica::is_in_place);
  // What will be unwatched comes first, so that a failure changes nothing.
  range_set open = guards ? range_set(bytes_) - own_pages_ : bytes_;
  for (const access_region& loan : loans_) open |= outer_pages(loan.where.hull());
  fetch(open);
  if (guards) guard_.cover(own_pages_);
  is_exposed_ = true;
  blank_ = {};
  find_unwatched();
  guard_against_reads(range_set(bytes_) - host_valid_);
  for (const replica& copy : replicas_) guard_against_writes(copy.valid);
  guard_against_writes(range_set(stamped_));
  note_change(open_to_write_);
  update_at_home();
}

void storage::fetch(const range_set& wanted) {
  await_work_in_place();
  if (host_valid_.contains(wanted.hull().clipped(bytes_))) return;
  const uncancellable copying;
  const working_for payer(writer_.profile != nullptr ? writer_.profile : profiled_loop());
  range_set missing = wanted - host_valid_;
  for (const replica& copy : replicas_) {
    const range_set here = missing & copy.valid;
    if (here.empty()) continue;
    has_host_pages_ = true;
    download(copy, here - merged_);
    download_changes(copy, here & merged_, twin_shift());
    traffic_ += (here - open_to_read_).bytes();
    merged_ -= here;
    host_valid_ |= here;
    missing -= here;
  }
}

void storage::claim_for_host(const range_set& written) {
  if (written.empty()) return;
  note_change(written);
  invalidate_replicas(written);
  has_host_pages_ = true;
  host_valid_ |= written & bytes_;
  blank_ -= written;
  merged_ -= written;
}

// If the process is short of mappings, all pages get one protection.
void storage::open_to_host(const range_set& read, const range_set& written) {
  fetch(read);
  claim_for_host(written);
  if (!guard_.allow_writes(written)) {
    fetch(bytes_);
    claim_for_host(bytes_);
    if (!guard_.allow_writes(guard_.pages())) give_up_guard();
  } else if (!guard_.allow_reads(read)) {
    fetch(bytes_);
    if (!guard_.allow_reads(guard_.pages())) give_up_guard();
  }
  update_at_home();
}

void storage::acquire_on_host(std::span<const access_region> regions) {
  if (is_at_home_) return;
  const auto is_ready = [&](const access_region& each) {
    const range bytes = each.where.hull();
    return each.owner != this || (each.writes ? guard_.is_writable(bytes) : guard_.is_readable(bytes));
  };
  if (is_guarded() && open_to_read_.empty() && std::ranges::all_of(regions, is_ready)) return;
  const demand needs = demand_of(regions, is_guarded());
  open_to_host(needs.read, needs.written);
}

bool storage::resolve_fault(std::int64_t address, access_kind kind, bool is_repeat) try {
  const range byte{address, address + 1};
  if (!guard_.pages().contains(byte)) return false;
  // Not every system says which kind of access it was.
  const bool writes = kind != access_kind::read || (is_repeat && guard_.is_readable(byte));
  // A lock beside an array: the kernel must be able to read it at any time.
  if (kind == access_kind::atomic && !stamped_.contains(byte) && !guard_.is_writable(byte) && !replicas_.empty() &&
      std::ranges::none_of(replicas_, [&](const replica& copy) { return copy.valid.contains(byte); }))
    lend(region_of(byte, PCC_READS | PCC_WRITES, this));
  if (writes ? guard_.is_writable(byte) : guard_.is_readable(byte)) return true;
  traffic_ += fault_bytes;
  if (!writes) return fetch_around(byte), true;
  const range_set pages = writes_ahead_.around(address, bytes_);
  open_to_host(pages, pages);
  return true;
} catch (const error& cause) {
  throw error((writer_.place != nullptr ? *writer_.place + "the results of this loop are lost: " : "") + cause.what());
}

range storage::fetch_around(range element) {
  // A device has written only some columns. They come in one copy.
  constexpr std::int64_t many_rows = 16, sparse = 32;
  if (is_at_home_) return bytes_;
  range_set pages = outer_pages(element);
  if (!host_valid_.contains(pages.hull().clipped(bytes_)) || !guard_.is_readable(element)) {
    pages |= reads_ahead_.around(element.low, bytes_);
    if (host_valid_.count() > many_rows && (bytes_.size() - host_valid_.bytes()) * sparse < bytes_.size())
      pages = outer_pages(bytes_);
  }
  open_to_host(pages, {});
  return *std::ranges::find_if(pages, [&](range each) { return each.contains(element); });
}

void storage::lend(const access_region& loan) {
  acquire_on_host({&loan, 1});
  loans_.push_back(loan);
  find_unwatched();
}

void storage::end_loan(const access_region& loan) {
  const auto found = std::ranges::find(loans_, loan);
  if (found == loans_.end()) return;
  const range_set before = open_to_write_;
  // Another thread's launch may not have brought these back yet.
  std::exception_ptr failed;
  try {
    refresh();
  } catch (const error&) {
    failed = std::current_exception();
  }
  loans_.erase(found);
  find_unwatched();
  claim_for_host(before - open_to_write_);
  if (failed) std::rethrow_exception(failed);
}

void storage::await_work_in_place() const {
  for (const replica& copy : replicas_)
    if (copy.is_in_place()) copy.home->queues.wait(copy.memory->history);
}

void storage::bring_home() {
  const range all = outer_pages(bytes_);
  open_to_host(all, all);
  drop_replicas();
}

// Closing pages takes time, and so do the host's faults on them. It pays where devices make the data.
bool storage::discard(bool may_keep_closed) {
  bool keeps_closed = may_keep_closed && is_guarded() && loans_.empty() && !replicas_.empty() &&
                      std::exchange(uploaded_, 0) < bytes_.size() / 2 && guard_.forbid_access(bytes_, {});
  drop_replicas();
  note_change(bytes_);
  loans_.clear();
  writer_ = {};
  // From then on they are zeros. Locked pages refuse.
  if (keeps_closed && std::exchange(has_host_pages_, false))
    keeps_closed = madvise(pointer_to(bytes_.low), bytes_.size(), MADV_DONTNEED) == 0;
  if (!keeps_closed) guard_.release();
  return keeps_closed;
}

} // namespace pcc::runtime
