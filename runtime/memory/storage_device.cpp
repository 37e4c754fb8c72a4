// The devices' side of a storage.
#include "memory/storage.hpp"

#include "device/devices.hpp"
#include "memory/tracking.hpp"

#include <sys/mman.h>

namespace pcc::runtime {

replica* storage::replica_on(const device& holder) {
  const auto found = std::ranges::find(replicas_, &holder, &replica::home);
  return found == replicas_.end() ? nullptr : &*found;
}

range storage::roomy_extent(const device& holder, range needed) {
  constexpr std::int64_t always_whole = 64 << 20;
  if (const replica* old = replica_on(holder)) {
    if (old->extent.contains(needed)) return old->extent;
    needed = needed.joined(old->extent);
  }
  if (bytes_.size() <= std::max(4 * needed.size(), std::min(always_whole, holder.memory.capacity() / 16)))
    return bytes_;
  return bytes_.clipped({needed.low - needed.size() / 2, needed.high + needed.size() / 2});
}

replica* storage::place_on(device& holder, range needed, bool generous) {
  constexpr std::int64_t device_alignment = 256, vector_bytes = 16;
  replica* old = replica_on(holder);
  const range extent = generous ? roomy_extent(holder, needed) : needed;
  if (old != nullptr && (old->extent == extent || old->is_in_place())) return old;
  if (old != nullptr && pins > 0) return old->extent.contains(needed) ? old : nullptr;
  if (is_exposed_ && !is_guarded() && bytes_.size() >= smallest_tracked) explain_lack_of_tracking();

  replica made{{.home = &holder, .guard = &guard_}, bytes_};
  if (old == nullptr && may_share_with(holder)) {
    stop_guarding();
    made.memory = holder.memory.share(bytes_);
  }
  if (made.memory) {
    made.origin = address_of(made.memory->allocation->host);
  } else {
    made.extent = extent;
    made.origin = extent.low - ((extent.low - (anchor_ & -vector_bytes)) & (device_alignment - 1));
    const auto take = [&] {
      made.memory = holder.memory.take((extent.high - made.origin + vector_bytes - 1) & -vector_bytes, extent.size());
    };
    if (old == nullptr || generous) take();
    if (old != nullptr && !made.memory) evict(holder), old = nullptr, take();
    if (!made.memory) return nullptr;
  }
  if (old != nullptr) {
    copy_on_device(made, *old, old->valid.hull());
    made.valid = old->valid;
    made.pages = std::move(old->pages);
    return &(*old = std::move(made));
  }
  if (!own_pages_.empty() && kind_ != ownership::wrapped && bytes_.size() >= page_lock::smallest && !made.is_in_place())
    made.pages = std::make_unique<page_lock>(*holder.backend, bytes_);
  last_launch = 1;
  is_at_home_ = false;
  return &replicas_.emplace_back(std::move(made));
}

// Mapping takes longer than copying, for memory that comes and goes with each loop.
bool storage::may_share_with(const device& holder) const {
  const driver& backend = *holder.backend;
  return bytes_.size() >= backend.smallest_shared && bytes_.size() < backend.largest_allocation &&
         kind_ != ownership::transient && std::ranges::none_of(replicas_, &replica::is_in_place);
}

bool storage::is_settled(const replica& copy, std::span<const access_region> regions) const {
  return std::ranges::all_of(regions, [&](const access_region& each) {
    const range bytes = each.where.hull();
    if (each.owner != this) return true;
    if (!copy.valid.contains(bytes) || open_to_write_.overlaps(bytes)) return false;
    const auto has_some = [&](const replica& other) { return &other != &copy && other.valid.overlaps(bytes); };
    return !each.writes || (!host_valid_.overlaps(bytes) && std::ranges::none_of(replicas_, has_some));
  });
}

void storage::prepare(replica& copy, std::span<const access_region> regions, int queue) {
  if (is_settled(copy, regions)) return;
  constexpr std::int64_t most_rows = 16384;
  moves_gaps_ = moves_gaps_ || copy.valid.count() > most_rows;
  const demand needs = demand_of(regions);
  if (copy.is_in_place()) {
    ready.recall(bytes_);
    if (const range_set missing = needs.read - host_valid_; !missing.empty()) fetch(missing);
    return;
  }
  if (copy.pages && guard_.is_all_open()) copy.pages->lock_if_worthwhile();
  // From here on, a thread that writes what the device gets has to wait.
  guard_against_writes(needs.read - copy.valid);
  // Another thread's launch may not have brought these back yet, while their owner has written some of them.
  if (const range_set open = (needs.read | needs.written) & open_to_write_; !open.empty())
    fetch(open), claim_for_host(open);

  if (const range_set shared = needs.uncertain & open_to_write_; !shared.empty()) {
    // Another thread may be changing its own bytes, so the device must start from this very snapshot.
    remember(shared);
    upload(copy, shared, queue, twin_shift());
    copy.valid |= shared;
  }

  if (replicas_.size() > 1) take_from_peers(copy, needs.read);
  const range_set missing = needs.read - copy.valid, blank = missing & blank_, data = missing - blank;
  fetch(data);
  if (blank_is_zeros_) fill_with_zeros(copy, blank, queue);
  const std::int64_t moved = upload(copy, data, queue);
  uploaded_ += moved;
  traffic_ += std::min(moved, (data - open_to_write_).bytes());
  copy.valid |= missing;
  if (!data.empty()) writes_ahead_.restart();
}

void storage::push(range bytes) {
  const range_set current = host_valid_ & bytes;
  claim_for_host(current);
  for (replica& copy : replicas_)
    for (const range& each : (current - open_to_write_) & copy.extent) {
      const access_region read = region_of(each, PCC_READS, this);
      prepare(copy, {&read, 1}, upload_queue);
    }
}

bool storage::hand_over(replica& copy, range bytes) {
  if (!is_guarded() || copy.is_in_place() || !open_to_read_.empty()) return false;
  copy.pages = nullptr;
  const access_region read = region_of(bytes, PCC_READS, this);
  prepare(copy, {&read, 1}, upload_queue);
  copy.home->queues.wait(copy.memory->history);
  const range pages = inner_pages(bytes);
  host_valid_ -= pages;
  guard_against_reads(pages);
  return !host_valid_.overlaps(pages) && madvise(pointer_to(pages.low), pages.size(), MADV_DONTNEED) == 0;
}

void storage::commit(replica& copy, std::span<const access_region> regions, writer loop) {
  for (const access_region& each : regions) {
    if (each.owner != this || !each.writes) continue;
    writer_ = loop;
    note_change(each.where.hull());
  }
  if (is_settled(copy, regions)) return;
  const demand needs = demand_of(regions);
  if (copy.is_in_place()) return claim_for_host(needs.written);
  if (needs.written.empty()) return;
  merged_ |= needs.uncertain & open_to_write_ & host_valid_;
  merged_ -= needs.written - needs.uncertain;
  invalidate_replicas(needs.written, &copy);
  copy.valid |= needs.written;
  host_valid_ -= needs.written;
  blank_ -= needs.written;
  ready.recall(needs.written.hull());
  reads_ahead_.restart();
  writes_ahead_.restart();
  guard_against_reads(needs.written);
  // Pages that are lent for reading stay readable.
  if (!open_to_read_.empty()) guard_against_writes(needs.written & open_to_read_);
}

void storage::abandon(replica& copy, std::span<const access_region> regions) {
  const range_set written = demand_of(regions).written, doubtful = written & host_valid_;
  note_change(written);
  copy.valid -= doubtful;
  if (!copy.is_in_place()) return;
  claim_for_host(doubtful);
  refresh();
}

void storage::refresh() try {
  if (!open_to_read_.empty()) fetch(open_to_read_);
} catch (const error&) {
  // The program may write there next, and no later copy may undo that.
  claim_for_host(open_to_write_);
  throw;
}

std::int64_t storage::missing_bytes(const device* target, const access_region& wanted) {
  const replica* copy = target == nullptr ? nullptr : replica_on(*target);
  const bool on_host = target == nullptr || (copy == nullptr ? may_share_with(*target) : copy->is_in_place());
  const range_set none, &present = on_host ? host_valid_ : copy != nullptr ? copy->valid : none;
  if (!wanted.reads || present.contains(wanted.where.hull())) return 0;
  return std::min((wanted.where.hull() - present - blank_ - open_to_write_).bytes(),
                  wanted.where.bytes() + wanted.where.inner.count * wanted.where.outer.count * 2 * page_size);
}

device* storage::sole_holder(range wanted) const {
  const range_set missing = wanted - host_valid_;
  for (const replica& copy : replicas_)
    if (!(missing & copy.valid).empty()) return copy.home;
  return nullptr;
}

std::vector<snapshot> storage::take_snapshots(range_set wanted) {
  std::vector<snapshot> taken;
  wanted = wanted - host_valid_ - open_to_write_;
  for (const replica& copy : replicas_) {
    const range_set there = wanted & copy.valid;
    if (there.empty()) continue;
    const range hull = there.hull();
    snapshot made{{copy.home, &guard_, copy.home->memory.take(hull.size(), 0), hull.low}, there};
    if (!made.memory) continue;
    copy_on_device(made, copy, hull);
    wanted -= there;
    taken.push_back(std::move(made));
  }
  return taken;
}

void storage::roll_back(const snapshot& saved) {
  const access_region all = region_of(saved.bytes.hull(), PCC_READS | PCC_WRITES, this);
  acquire_on_host({&all, 1});
  download(saved, saved.bytes);
}

bool storage::evict(const device& holder) {
  replica* copy = replica_on(holder);
  if (copy == nullptr || pins > 0) return false;
  fetch(copy->valid);
  copy->valid = {};
  drop_if_empty(*copy);
  return true;
}

void storage::drop_if_empty(const replica& copy) {
  if (!copy.valid.empty()) return;
  replicas_.erase(replicas_.begin() + (&copy - replicas_.data()));
  if (replicas_.empty()) drop_replicas();
}

void storage::drop_replicas() {
  replicas_.clear();
  host_valid_ = bytes_;
  merged_ = {};
  moves_gaps_ = false;
  last_launch = 0;
  update_at_home();
}

void storage::take_from_peers(replica& copy, const range_set& wanted) {
  constexpr std::int64_t few_copies = 16;
  for (const replica& other : replicas_) {
    const range_set there = (wanted & other.valid) - copy.valid - host_valid_;
    if (there.empty() || there.count() > few_copies || !copy.home->backend->reaches(*other.home->backend)) continue;
    copy_between_devices(copy, other, there);
    copy.valid |= there;
  }
}

// Only the parts that are used take physical memory.
void storage::remember(const range_set& values) {
  if (!twin_) twin_ = std::make_unique_for_overwrite<char[]>(twin_size_ = bytes_.size());
  for (const range& each : values) copy_on_host(pointer_to(each.low + twin_shift()), pointer_to(each.low), each.size());
}

void storage::invalidate_replicas(const range_set& stale, const replica* except) {
  for (replica& copy : replicas_)
    if (&copy != except) copy.valid -= stale;
}

} // namespace pcc::runtime
