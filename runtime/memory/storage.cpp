#include "memory/storage.hpp"

#include "device/devices.hpp"

#include <cstring>

namespace pcc::runtime {
namespace {

constexpr std::int64_t page = detail::page_bytes;

/// The parts of `bytes`, cut into stretches of at most `step`, that satisfy `test`.
template <class Test> range_set parts_that(const range_set& bytes, std::int64_t step, const Test& test) {
  range_set found;
  for (const range& each : bytes)
    for (std::int64_t low = each.low; low < each.high; low += step)
      if (const range part = each.clipped({low, low + step}); test(part)) found.append(part);
  return found;
}

bool is_all_zero(range bytes) {
  const char* first = pointer_to(bytes.low);
  return *first == 0 && std::memcmp(first, first + 1, bytes.size() - 1) == 0;
}

/// Whether `later` finds all as it would leave it, straight after `earlier` on the same device.
bool covers(const use& earlier, const use& later) {
  if ((later.writes && !earlier.writes) || (later.exact && !earlier.exact)) return false;
  return earlier.where.inner.count == 1 ? earlier.where.hull().contains(later.where.hull())
                                        : earlier.where == later.where;
}

} // namespace

void storage::reset(ownership kind, range bytes, std::int64_t anchor) {
  constexpr std::int64_t largest_kept_twin = 16 << 20;
  kind_ = kind;
  bytes_ = bytes;
  anchor_ = anchor;
  host = pointer_to(bytes.low);
  host_valid_ = bytes;
  merged_ = {};
  stamp_ = 0;
  writer_ = nullptr;
  replicas_.clear();
  if (twin_size_ < bytes.size() || twin_size_ > largest_kept_twin) twin_.reset();
}

// ---- The host

void storage::fetch(const range_set& wanted) {
  await_work_in_place();
  if (host_valid_.contains(wanted.hull())) return;
  const working_for payer(writer_ != nullptr ? writer_ : profiled_loop());
  range_set missing = wanted - host_valid_;
  for (const replica& copy : replicas_) {
    const range_set here = missing & copy.valid;
    if (here.empty()) continue;
    unsettle();
    download(copy, here - merged_);
    if (checker_) remove_poison(here);
    download_changes(copy, here & merged_, twin_shift());
    merged_ -= here;
    host_valid_ |= here;
    if (checker_) checker_->refresh(here);
    missing -= here;
  }
}

void storage::host_wrote(const range_set& written) {
  await_work_in_place();
  claim_for_host(written);
}

void storage::claim_for_host(const range_set& written) {
  unsettle();
  if (!written.empty()) stamp_ = 0;
  invalidate_replicas(written);
  host_valid_ |= written;
  zeros_ -= written;
  watched_ -= written;
  merged_ -= written;
  if (checker_) checker_->forget(written);
}

void storage::use_on_host(std::span<const use> uses) {
  if (replicas_.empty() && zeros_.empty() && !checker_) return;
  const demand needs = demand_of(uses);
  fetch(needs.read);
  host_wrote(needs.written);
}

void storage::await_work_in_place() const {
  for (const replica& copy : replicas_)
    if (copy.is_in_place()) copy.home->queues.wait(copy.memory->history);
}

void storage::lend(range pages, bool to_write) {
  unsettle();
  if (to_write) {
    // Most references to elements are only read. The device's copy stays until a comparison shows a change.
    range_set shared;
    for (const replica& copy : replicas_) shared |= range_set(pages) & copy.valid;
    remember(shared - watched_);
    watched_ |= shared;
    zeros_ -= pages;
    if (checker_) checker_->forget(pages);
  }
  const std::int64_t first = (pages.low - bytes_.low + page - 1) / page * page;
  const std::int64_t end = pages.high == bytes_.high ? bytes_.size() : (pages.high - bytes_.low) / page * page;
  if (first >= end) return;
  const range whole_pages{bytes_.low + first, bytes_.low + end};
  lent_to_read_ |= whole_pages;
  if (to_write) lent_to_write_ |= whole_pages;
  set_lent_flags(whole_pages, ~0, to_write ? PCC_READS | PCC_WRITES : PCC_READS);
}

bool storage::is_lent(range wanted, bool to_write) const {
  return (to_write ? lent_to_write_ : lent_to_read_).contains(wanted);
}

range storage::pages_around(range element) {
  constexpr int misses_per_doubling = 4, most_doublings = 12;
  misses_ = std::min(misses_ + 1, misses_per_doubling * most_doublings);
  const std::int64_t step = page << (misses_ / misses_per_doubling);
  const range offsets{(element.low - bytes_.low) / step * step, (element.high - bytes_.low + step - 1) / step * step};
  return bytes_.clipped({bytes_.low + offsets.low, bytes_.low + offsets.high});
}

void storage::recall(range taken) {
  if (!lent_to_read_.overlaps(taken)) return;
  const range pages{bytes_.low + (taken.low - bytes_.low) / page * page,
                    bytes_.low + (taken.high - bytes_.low + page - 1) / page * page};
  for (const range& each : range_set(pages) & lent_to_read_) set_lent_flags(each, 0, 0);
  lent_to_read_ -= pages;
  lent_to_write_ -= pages;
  misses_ = 0;
}

void storage::set_lent_flags(range pages, int keep, int add) {
  for (std::int64_t k = (pages.low - bytes_.low) / page; k * page < pages.high - bytes_.low; ++k)
    __atomic_store_n(lent + k, (__atomic_load_n(lent + k, __ATOMIC_RELAXED) & keep) | add, __ATOMIC_RELEASE);
}

void storage::open_view(const use& view) {
  use_on_host({&view, 1});
  unsettle();
  views_.push_back(view);
}

void storage::close_view(const use& view) {
  views_.erase(std::ranges::find(views_, view));
  if (view.writes) host_wrote(range_set(view.where.hull()) & host_valid_);
}

void storage::refresh_views() {
  if (is_exposed()) await_work_in_place();
  for (const use& view : views_) fetch(view.where.hull());
}

// ---- Devices

replica* storage::replica_on(const device& holder) {
  const auto found = std::ranges::find(replicas_, &holder, &replica::home);
  return found == replicas_.end() ? nullptr : &*found;
}

replica* storage::place_on(device& holder) {
  if (replica* existing = replica_on(holder)) return existing;
  constexpr std::int64_t device_alignment = 256, vector_bytes = 16;
  const std::int64_t lead = (bytes_.low - (anchor_ & -vector_bytes)) & (device_alignment - 1);
  pooled memory = may_share_with(holder) ? holder.memory.share(bytes_) : nullptr;
  if (!memory) memory = holder.memory.take((lead + bytes_.size() + vector_bytes - 1) & -vector_bytes, bytes_.size());
  if (!memory) return nullptr;
  const std::int64_t origin = memory->is_shared ? address_of(memory->allocation->host) : bytes_.low - lead;
  last_launch = 1;
  replica& made = replicas_.emplace_back();
  static_cast<mirror&>(made) = {&holder, std::move(memory), origin};
  if (kind_ == ownership::owned && bytes_.size() >= page_lock::smallest && !made.is_in_place())
    made.pages = std::make_unique<page_lock>(*holder.backend, bytes_);
  return &made;
}

// Plain memory comes and goes with each loop, and checking mode poisons the host's copy.
bool storage::may_share_with(const device& holder) const {
  const driver& backend = *holder.backend;
  return bytes_.size() >= backend.smallest_shared && bytes_.size() < backend.largest_allocation &&
         kind_ != ownership::plain && !checker_ && std::ranges::none_of(replicas_, &replica::is_in_place);
}

void storage::prepare(replica& copy, std::span<const use> uses, int queue) {
  if (is_settled(copy, uses)) return;
  const demand needs = demand_of(uses);
  if (copy.is_in_place()) {
    recall(bytes_);
    if (const range_set missing = needs.read - host_valid_; !missing.empty()) fetch(missing);
    return;
  }
  const range_set touched = needs.read | needs.written;
  recall(touched.hull());
  notice_host_changes(touched);

  if (!needs.uncertain.empty() && is_exposed()) {
    // What another device wrote goes through the host, and is then a part of the baseline.
    fetch(needs.uncertain - copy.valid);
    const range_set snapshot = needs.uncertain & host_valid_;
    remember(snapshot);
    // Another thread may be changing its bytes of plain memory, so the device must start from this very snapshot.
    const range_set from_twin = kind_ == ownership::plain ? snapshot : snapshot - copy.valid - zeros_;
    upload(copy, from_twin, queue, twin_shift());
    copy.valid |= from_twin;
  }

  if (replicas_.size() > 1) take_from_peers(copy, needs.read);
  const range_set missing = needs.read - copy.valid;
  range_set zeros = missing & zeros_;
  if (address_taken) zeros = parts_that(zeros, 1 << 20, is_all_zero);
  fetch(missing);
  fill_with_zeros(copy, zeros, queue);
  upload(copy, missing - zeros, queue);
  copy.valid |= missing;
}

void storage::commit(replica& copy, std::span<const use> uses) {
  if (kind_ == ownership::plain && profiled_loop() != nullptr && !demand_of(uses).written.empty())
    writer_ = profiled_loop();
  if (stamp_ != 0 && std::ranges::any_of(uses, [&](const use& each) { return each.owner == this && each.writes; }))
    stamp_ = 0;
  if (is_settled(copy, uses)) return;
  const demand needs = demand_of(uses);
  if (copy.is_in_place()) return claim_for_host(needs.written);
  if (!needs.written.empty()) {
    if (replicas_.size() > 1) unsettle();
    if (is_exposed()) merged_ |= needs.uncertain & host_valid_;
    else merged_ -= needs.uncertain;
    merged_ -= needs.written - needs.uncertain;
    invalidate_replicas(needs.written, &copy);
    copy.valid |= needs.written;
    host_valid_ -= needs.written;
    zeros_ -= needs.written;
  }
  if (has_views()) return;
  for (const use& each : uses)
    if (each.owner == this) copy.settled[copy.settled_count++ % copy.settled.size()] = each;
}

void storage::abandon(replica& copy, std::span<const use> uses) {
  unsettle();
  stamp_ = 0;
  const range_set doubtful = demand_of(uses).written & host_valid_;
  copy.valid -= doubtful;
  if (!copy.is_in_place()) return;
  claim_for_host(doubtful);
  refresh_views();
}

std::int64_t storage::missing_bytes(const device* target, const use& wanted) {
  const range needed = wanted.reads ? wanted.where.hull() : range{};
  const replica* copy = target == nullptr ? nullptr : replica_on(*target);
  if (target == nullptr || (copy == nullptr ? may_share_with(*target) : copy->is_in_place()))
    return (needed - host_valid_).bytes();
  return (copy == nullptr ? needed - zeros_ : needed - copy->valid - zeros_).bytes();
}

device* storage::sole_holder(range wanted) const {
  const range_set missing = wanted - host_valid_;
  for (const replica& copy : replicas_)
    if (!(missing & copy.valid).empty()) return copy.home;
  return nullptr;
}

std::uint64_t storage::stamp(range_set wanted) {
  static std::atomic<std::uint64_t> last = 0;
  if (watched_.overlaps(wanted.hull()) || std::ranges::any_of(views_, &use::writes)) return 0;
  for (const replica& copy : replicas_) wanted -= copy.valid;
  if (!wanted.empty()) return 0;
  if (stamp_ == 0) stamp_ = ++last;
  return stamp_;
}

bool storage::evict(device& holder) {
  const std::lock_guard lock(mutex);
  replica* copy = replica_on(holder);
  if (copy == nullptr || pins > 0) return false;
  fetch(copy->valid);
  copy->valid = {};
  drop_if_empty(*copy);
  return true;
}

void storage::drop_if_empty(const replica& copy) {
  if (!copy.valid.empty()) return;
  stamp_ = 0;
  replicas_.erase(replicas_.begin() + (&copy - replicas_.data()));
  if (replicas_.empty()) drop_replicas();
}

void storage::drop_replicas() {
  replicas_.clear();
  host_valid_ = bytes_;
  watched_ = merged_ = {};
  stamp_ = 0;
  last_launch = 0;
}

void storage::absorb(replica& copy, storage& smaller) {
  const replica* old = smaller.replica_on(*copy.home);
  smaller.fetch(old == nullptr ? range_set(smaller.bytes_) : range_set(smaller.bytes_) - old->valid);
  if (old == nullptr) return;
  copy_on_device(copy, *old, old->valid.hull());
  copy.valid |= old->valid;
  if (smaller.writer_ != nullptr) writer_ = smaller.writer_;
  host_valid_ -= old->valid - smaller.host_valid_;
  if (!smaller.merged_.empty()) make_twin();
  for (const range& each : smaller.merged_)
    copy_on_host(pointer_to(each.low + twin_shift()), pointer_to(each.low + smaller.twin_shift()), each.size());
  merged_ |= smaller.merged_;
}

// ---- Checking mode

std::optional<std::int64_t> storage::find_unannounced_change(const range_set& read) const {
  return checker_ ? checker_->find_change(read) : std::nullopt;
}

range_set storage::peek(const range_set& wanted) {
  range_set stale = checker_ && !has_views() ? wanted - host_valid_ - merged_ : range_set();
  fetch(wanted);
  return stale;
}

void storage::end_peek(const range_set& stale) {
  // Another thread may have taken some of them over since.
  range_set elsewhere;
  for (const replica& copy : replicas_) elsewhere |= stale & copy.valid;
  if (elsewhere.empty() || has_views() || lent_to_read_.overlaps(elsewhere.hull())) return;
  unsettle();
  host_valid_ -= elsewhere;
  expect_no_change(elsewhere);
}

void storage::expect_no_change(range_set touched) {
  if (!checker_) return;
  recall(touched.hull());
  for (const use& view : views_) touched -= view.where.hull();
  // All ones are a NaN, or -1. Bytes that the device may have left alone keep their values.
  const range_set changed = touched & merged_ & checker_->foreseen;
  checker_->foreseen -= touched;
  checker_->poisoned |= changed;
  for (const range& stale : (touched - host_valid_ - merged_) | changed)
    std::memset(pointer_to(stale.low), 0xff, stale.size());
  checker_->expect(touched);
}

void storage::remove_poison(const range_set& fetched) {
  for (const range& each : fetched & merged_ & checker_->poisoned)
    std::memcpy(pointer_to(each.low), pointer_to(each.low + twin_shift()), each.size());
  checker_->poisoned -= fetched;
}

storage::demand storage::demand_of(std::span<const use> uses) const {
  demand needs;
  range_set certain;
  for (const use& each : uses) {
    if (each.owner != this) continue;
    const range_set rows = each.where.rows();
    if (each.reads) needs.read |= rows;
    if (each.writes) needs.written |= rows;
    if (each.exact) certain |= rows;
  }
  needs.uncertain = needs.written - certain;
  return needs;
}

bool storage::is_settled(const replica& copy, std::span<const use> uses) const {
  const std::size_t known = std::min(copy.settled_count, copy.settled.size());
  return std::ranges::all_of(uses, [&](const use& each) {
    // The latest is the likeliest.
    for (std::size_t age = 1; age <= known && each.owner == this; ++age)
      if (covers(copy.settled[(copy.settled_count - age) % copy.settled.size()], each)) return true;
    return each.owner != this;
  });
}

void storage::unsettle() {
  for (replica& copy : replicas_) copy.settled_count = 0;
}

void storage::notice_host_changes(const range_set& wanted) {
  for (const use& view : views_)
    if (view.writes) host_wrote(wanted & view.where.hull() & host_valid_);
  if (watched_.empty()) return;
  const range_set compared = wanted & watched_;
  const range_set changed = parts_that(compared, page, [&](range part) {
    return std::memcmp(pointer_to(part.low), pointer_to(part.low + twin_shift()), part.size()) != 0;
  });
  watched_ -= compared;
  host_wrote(changed);
}

void storage::take_from_peers(replica& copy, const range_set& wanted) {
  constexpr std::ptrdiff_t few_copies = 16;
  for (const replica& other : replicas_) {
    const range_set there = (wanted & other.valid) - copy.valid - host_valid_;
    if (there.empty() || there.end() - there.begin() > few_copies || !copy.home->backend->reaches(*other.home->backend))
      continue;
    copy_between_devices(copy, other, there);
    copy.valid |= there;
    unsettle();
  }
}

void storage::make_twin() {
  if (!twin_) twin_ = std::make_unique_for_overwrite<char[]>(twin_size_ = bytes_.size());
}

void storage::remember(const range_set& values) {
  if (!values.empty()) make_twin();
  for (const range& each : values) copy_on_host(pointer_to(each.low + twin_shift()), pointer_to(each.low), each.size());
}

void storage::invalidate_replicas(const range_set& stale, const replica* except) {
  for (replica& copy : replicas_)
    if (&copy != except) copy.valid -= stale;
}

} // namespace pcc::runtime
