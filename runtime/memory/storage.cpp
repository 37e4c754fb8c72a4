// What the host's side and the devices' side of a storage share.
#include "memory/storage.hpp"

#include "memory/tracking.hpp"

namespace pcc::runtime {
namespace {

/// Rows grow evenly, so that one command still copies them.
range_set filling_pages(const range_set& bytes) {
  constexpr std::int64_t few_rows = 4;
  if (bytes.count() <= few_rows) return outer_pages(bytes);
  range_set grown;
  for (const range& each : bytes) grown.append({each.low - page_size, each.high + page_size});
  return grown;
}

} // namespace

void storage::reset(ownership kind, range bytes, std::int64_t anchor) {
  constexpr std::int64_t largest_kept_twin = 16 << 20;
  kind_ = kind;
  bytes_ = bytes;
  anchor_ = anchor;
  writer_ = {};
  drop_replicas();
  if (twin_size_ < bytes.size() || twin_size_ > largest_kept_twin) twin_.reset();
  if (kind == ownership::transient) is_exposed_ = true, find_unwatched();
}

void storage::start_exposed() {
  if (is_tracking()) guard_.cover(own_pages_);
  is_exposed_ = true;
  find_unwatched();
}

void storage::start_blank(bool is_zeros) {
  blank_ = bytes_;
  blank_is_zeros_ = is_zeros;
  update_at_home();
}

// Skipping narrow gaps saves little, since the host's side works in pages, and thousands of rows would make every
// launch slow. Unwatched gaps may belong to another thread.
range_set storage::rows_to_move(const access_region& one) const {
  const pattern& rows = one.where;
  const auto is_narrow = [&](std::int64_t gap) { return gap < 2 * page_size || moves_gaps_; };
  if (rows.inner.count == 1 || !is_narrow(rows.inner.pitch - rows.width) ||
      (range_set(rows.hull()) & open_to_read_).bytes() > rows.hull().size() / 4)
    return rows.rows();
  const pattern planes{rows.first, rows.width + rows.inner.reach(), rows.outer};
  return is_narrow(planes.inner.pitch - planes.width) ? planes.hull() : planes.rows();
}

storage::demand storage::demand_of(std::span<const access_region> regions, bool in_pages) const {
  demand needs;
  range_set certain;
  for (const access_region& each : regions) {
    if (each.owner != this) continue;
    const range_set rows = rows_to_move(each), touched = in_pages ? filling_pages(rows) : rows;
    const bool is_exact = each.exact && rows.bytes() == each.where.bytes();
    needs.read |= each.reads || !is_exact ? touched : touched - rows;
    if (each.writes) needs.written |= touched;
    if (is_exact) certain |= rows;
  }
  needs.uncertain = needs.written - certain;
  return needs;
}

void storage::find_unwatched() {
  open_to_read_ = open_to_write_ = is_exposed_ ? range_set(bytes_) - guard_.pages() : range_set();
  for (const access_region& loan : loans_) {
    const range bytes = is_guarded() ? outer_pages(loan.where.hull()).clipped(bytes_) : loan.where.hull();
    open_to_read_ |= bytes;
    if (loan.writes) open_to_write_ |= bytes;
  }
  has_unwatched_bytes_ = !open_to_read_.empty();
}

void storage::guard_against_writes(const range_set& bytes) {
  if (is_guarded() && !guard_.forbid_writes(bytes, open_to_write_)) give_up_guard();
}

void storage::guard_against_reads(const range_set& bytes) {
  if (is_guarded() && !guard_.forbid_access(bytes, open_to_read_)) give_up_guard();
}

void storage::give_up_guard() {
  warn_of_untracked_array();
  stop_guarding();
}

void storage::stop_guarding() {
  fetch(bytes_);
  note_change(bytes_);
  guard_.release();
  own_pages_ = {};
  find_unwatched();
}

std::uint64_t storage::watch(range bytes) {
  static std::atomic<std::uint64_t> last = 0;
  is_at_home_ = false;
  guard_against_writes(bytes);
  stamped_ |= range_set(bytes) - open_to_write_;
  if (stamp_ == 0) stamp_ = ++last;
  return stamp_;
}

void storage::note_change(const range_set& written) {
  if (stamp_ == 0 || (written & stamped_).empty()) return;
  stamp_ = 0;
  stamped_ = {};
}

void storage::update_at_home() {
  is_at_home_ = replicas_.empty() && blank_.empty() && stamp_ == 0 && guard_.is_all_open();
}

} // namespace pcc::runtime
