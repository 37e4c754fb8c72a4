#include "check/access_checker.hpp"

#include <cstring>

using pcc::runtime::address_of;
using pcc::runtime::pointer_to;
using pcc::runtime::range;

pcc_checker::pcc_checker(const pcc_call& call, std::span<const range> bounds, bool may_overlap, bool finds_races)
    : call_(call), may_overlap_(may_overlap), finds_races_(finds_races) {
  for (int k = 0; k < call.array_count; ++k) arrays_.push_back({address_of(call.arrays[k].base), bounds[k]});
  if ((call.grid.flags & PCC_GRID_COOPERATES) != 0)
    arrived_.resize(call.grid.local[0] * call.grid.local[1] * call.grid.local[2]);
}

void pcc_checker::name_iterations(const std::string& counter, pcc_i64 first, pcc_i64 step) {
  counter_ = counter;
  counter_first_ = first;
  counter_step_ = step;
}

const pcc_window* pcc_checker::start(std::span<const site_facts> sites) {
  sites_ = sites;
  for (const site_facts& site : sites)
    while (site.array >= std::ssize(arrays_)) arrays_.push_back({.is_local = true});

  give_records();

  routes_.resize(sites.size());
  windows_.resize(sites.size());
  for (int k = 0; k < std::ssize(sites); ++k) {
    const site_facts& site = sites[k];
    if (site.array < 0) continue;
    route& way = routes_[k] = {this, k, site.size, arrays_[site.array], {0, k, (site.flags & site_facts::atomic) != 0}};
    const range direct{way.target.bounds.low, way.target.bounds.high - site.size + 1};
    windows_[k] = {pointer_to(way.target.base),
                   direct.low,
                   way.target.record != nullptr ? 0 : static_cast<pcc_u64>(direct.size()),
                   site.size,
                   &way,
                   toucher_for<false>(way),
                   toucher_for<true>(way)};
  }
  return windows_.data();
}

void pcc_checker::give_records() {
  const auto share_record = [&](int a, int b) {
    return b >= 0 && (a == b || (may_overlap_ && !arrays_[a].is_local && !arrays_[b].is_local));
  };
  for (int k = 0; k < std::ssize(arrays_); ++k) {
    bool written = arrays_[k].is_local;
    std::int64_t alignments = sizeof(pcc_slot);
    for (const site_facts& site : sites_) {
      if (!share_record(k, site.array)) continue;
      written |= (site.flags & site_facts::writes) != 0;
      alignments |= site.alignment | arrays_[site.array].base;
    }
    if (!written) continue;
    const auto granule = static_cast<int>(alignments & -alignments);
    arrays_[k].record = k > 0 && share_record(k, 0) ? arrays_[0].record : &shadows_.emplace_back(granule);
  }
}

void pcc_checker::size_local_array(int number, pcc_i64 bytes) {
  for (route& way : routes_)
    if (way.checker != nullptr && sites_[way.site].array == number) way.target.bounds = {0, bytes};
}

[[gnu::always_inline]] inline bool pcc_checker::is_concurrent(shadow::mark earlier, shadow::mark now) const {
  const std::uint64_t ticket = earlier.ticket();
  return ticket != 0 && ticket != now.ticket() && (ticket >= phase_start_ || ticket < group_start_);
}

// Two accesses are concurrent, and one of them changes the value.
void pcc_checker::judge(shadow::mark earlier, shadow::mark now, pcc_i64 offset) {
  const site_facts& site = sites_[now.site()];
  const std::uint64_t owner = group_start_ != 0 ? group_start_ : now.ticket();
  const int kind = site.kind, earlier_kind = sites_[earlier.site()].kind;
  if (earlier.is_atomic() && now.is_atomic() && (kind == earlier_kind || kind == 0 || earlier_kind == 0)) {
    // What else it has taken over is not tracked, so from here on it is trusted.
    if ((site.flags & site_facts::orders) != 0) ordered_ = owner;
    return;
  }
  if (finds_races_ && ordered_ != owner) report_race(earlier, now, offset);
}

// A cell has room for one observer. It keeps the one that is likeliest to race with a later change.
[[gnu::always_inline]] inline void pcc_checker::observe(shadow::cell cell, shadow::mark now) const {
  const shadow::mark kept = cell.observer();
  if (!is_concurrent(kept, now)) {
    if (kept.ticket() != now.ticket() || kept.is_atomic()) cell.set_observer(now);
  } else if (!now.is_atomic()) {
    if (kept.is_atomic()) cell.set_observer(now);
    else if (phase_start_ != 0 && kept.ticket() >= phase_start_) cell.set_observer(kept.with_company());
  }
}

[[gnu::always_inline]] inline void pcc_checker::change(shadow::cell cell, shadow::mark now, pcc_i64 offset) {
  const shadow::mark changer = cell.changer(), observer = cell.observer();
  const bool concurrent = is_concurrent(changer, now);
  if (concurrent) judge(changer, now, offset);
  if (is_concurrent(observer, now) || (observer.has_company() && observer.ticket() == now.ticket()))
    judge(observer, now, offset);
  if (!concurrent || !now.is_atomic() || !changer.is_atomic()) cell.set_changer(now);
}

template <class Word, bool Stores>
[[gnu::always_inline]] inline Word pcc_checker::touch_granule(const array& target, pcc_i64 offset, shadow::mark now,
                                                              Word wanted) {
  const shadow::cell cell = target.record->at(target.base + offset, sizeof(Word));
  const shadow::mark changer = cell.changer();
  auto present = cell.value<Word>();
  if (target.is_local && changer.ticket() < group_start_) {
    if (!Stores) report_unwritten(now, offset);
    cell.set_changer(now), cell.set_observer({}), cell.set_value(wanted);
    return wanted;
  }
  if (changer.ticket() == 0) std::memcpy(&present, pointer_to(target.base + offset), sizeof(Word));

  if (!Stores) {
    if (is_concurrent(changer, now)) judge(changer, now, offset);
    observe(cell, now);
  } else if (present != wanted) {
    change(cell, now, offset);
    cell.set_value(wanted);
  } else if (!now.is_atomic() && is_concurrent(changer, now)) {
    // Both have stored this value, so each may read it.
    cell.set_changer(now);
    observe(cell, changer);
  } else {
    observe(cell, now);
  }
  return present;
}

[[gnu::always_inline]] inline void pcc_checker::check_bounds(const route& way, pcc_i64 offset, pcc_i64 who) const {
  const range& bounds = way.target.bounds;
  if (offset < bounds.low || offset > bounds.high - way.size) report_outside(way.site, offset, bounds, who);
}

template <class Word, bool Stores, bool Spans>
pcc_slot pcc_checker::touch(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot value) {
  const route& way = *static_cast<const route*>(state);
  pcc_checker& self = *way.checker;
  self.check_bounds(way, offset, who);
  const shadow::mark now = way.first.later_by(self.first_ticket_ + who);
  pcc_slot loaded = 0;
  for (int part = 0; part < (Spans ? way.size : 1); part += sizeof(Word)) {
    const auto wanted = static_cast<Word>(value >> (8 * part));
    loaded |= pcc_slot{self.touch_granule<Word, Stores>(way.target, offset + part, now, wanted)} << (8 * part);
  }
  return loaded;
}

pcc_slot pcc_checker::load_unwritten(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot /*unused*/) {
  // The window covers all that lies within the bounds.
  const route& way = *static_cast<const route*>(state);
  way.checker->report_outside(way.site, offset, way.target.bounds, who);
}

template <bool Stores> pcc_checker::toucher pcc_checker::toucher_for(const route& way) {
  const int granule = way.target.record != nullptr ? way.target.record->granule() : 0;
  switch (granule) {
  case 1: return touch<std::uint8_t, Stores, true>;
  case 2: return touch<std::uint16_t, Stores, true>;
  case 4: return way.size == granule ? touch<std::uint32_t, Stores, false> : touch<std::uint32_t, Stores, true>;
  case 8: return touch<std::uint64_t, Stores, false>;
  default: return load_unwritten;
  }
}

pcc::runtime::range_set pcc_checker::changes(int number, range bytes) {
  pcc::runtime::range_set changed;
  shadow* record = arrays_[number].record;
  if (record == nullptr) return changed;
  const int granule = record->granule();
  for (std::int64_t address = bytes.low & -granule; address < bytes.high; address += granule)
    if (record->at(address, granule).changer().ticket() != 0) changed.append({address, address + granule});
  return changed;
}

void pcc_checker::pass_barrier(int site) {
  const bool shuffles = (sites_[site].flags & site_facts::shuffles) != 0;
  const std::int64_t team = shuffles ? std::int64_t{PCC_SUB_GROUP_SIZE} : std::ssize(arrived_);
  for (auto first = arrived_.begin(); first != arrived_.end(); first += team)
    if (const std::int64_t count = std::count(first, first + team, 1); count != 0 && count != team)
      report_absent(site, count, team, std::find(first, first + team, 0) - arrived_.begin());
  if (!shuffles && arrived_.front() != 0) phase_start_ = first_ticket_ += arrived_.size();
  std::ranges::fill(arrived_, 0);
}

void pcc_checker::start_group() {
  if (!group_starts_.empty()) first_ticket_ += arrived_.size();
  group_starts_.push_back(group_start_ = phase_start_ = first_ticket_);
}
