#include "core/access_checker.hpp"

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

const pcc_window* pcc_checker::start(std::span<const pcc_site> sites, const char* counter, pcc_i64 first,
                                     pcc_i64 step) {
  sites_ = sites;
  counter_ = counter;
  counter_first_ = first;
  counter_step_ = step;
  for (const pcc_site& site : sites)
    while (site.array >= std::ssize(arrays_)) arrays_.push_back({.is_local = true});

  const auto share_record = [&](int a, int b) {
    return b >= 0 && (a == b || (may_overlap_ && !arrays_[a].is_local && !arrays_[b].is_local));
  };
  for (int k = 0; k < std::ssize(arrays_); ++k) {
    array& each = arrays_[k];
    bool written = each.is_local;
    std::int64_t alignments = sizeof(pcc_slot);
    for (const pcc_site& site : sites) {
      if (!share_record(k, site.array)) continue;
      written |= (site.flags & PCC_SITE_WRITES) != 0;
      alignments |= site.alignment | arrays_[site.array].base;
    }
    if (written)
      each.record =
          k > 0 && share_record(k, 0) ? arrays_[0].record : &shadows_.emplace_back(int(alignments & -alignments));
    const range direct{each.bounds.low, each.bounds.high - std::int64_t{sizeof(pcc_slot)} + 1};
    windows_.push_back({pointer_to(each.base), direct.low, written ? 0 : static_cast<pcc_u64>(direct.size())});
  }
  return windows_.data();
}

void pcc_checker::size_local_array(int number, pcc_i64 bytes) {
  if (number < std::ssize(arrays_)) arrays_[number].bounds = {0, bytes};
}

void* pcc_checker::scratch(pcc_i64 bytes) {
  scratch_.resize((bytes / sizeof(std::max_align_t)) + 1);
  return scratch_.data();
}

inline bool pcc_checker::is_concurrent(shadow::mark earlier, shadow::mark now) const {
  return earlier.ticket != 0 && earlier.ticket != now.ticket &&
         (earlier.ticket < group_start_ || earlier.ticket >= phase_start_);
}

inline bool pcc_checker::races(shadow::mark earlier, shadow::mark now) {
  if (!is_concurrent(earlier, now)) return false;
  const std::uint64_t owner = group_start_ != 0 ? group_start_ : now.ticket;
  const int number = sites_[now.site].array;
  if (number < call_.array_count && (call_.arrays[number].flags & PCC_ARRAY_SCRATCH) != 0) return false;
  if (!earlier.atomic || !now.atomic) return finds_races_ && ordered_ != owner;
  // What else it has taken over is not tracked, so from here on it is trusted.
  if ((sites_[now.site].flags & PCC_SITE_ORDERS) != 0) ordered_ = owner;
  return false;
}

// A cell has room for one observer. It keeps the one that is likeliest to race with a later change.
inline void pcc_checker::observe(shadow::cell& cell, shadow::mark now) const {
  shadow::mark& kept = cell.observer;
  if (!is_concurrent(kept, now)) {
    if (kept.ticket != now.ticket || kept.atomic) kept = now;
  } else if (kept.atomic && !now.atomic) {
    kept = now;
  } else if (!now.atomic && phase_start_ != 0 && kept.ticket >= phase_start_) {
    kept.among_others = 1;
  }
}

inline void pcc_checker::change(shadow::cell& cell, shadow::mark now, pcc_i64 offset) {
  for (const shadow::mark earlier : {cell.changer, cell.observer})
    if (races(earlier, now)) report_race(earlier, now, offset);
  if (cell.observer.ticket == now.ticket && cell.observer.among_others && finds_races_ && ordered_ != group_start_)
    report_race(cell.observer, now, offset);
  if (!now.atomic || !cell.changer.atomic || !is_concurrent(cell.changer, now)) cell.changer = now;
}

template <class Word, bool Stores> pcc_slot pcc_checker::touch(int site, pcc_i64 offset, pcc_slot value, pcc_i64 who) {
  const pcc_site& access = sites_[site];
  const array& target = arrays_[access.array];
  const shadow::mark now{first_ticket_ + who, static_cast<unsigned>(site), (access.flags & PCC_SITE_ATOMIC) != 0, 0};
  pcc_slot loaded = 0;
  for (int part = 0; part < access.size; part += sizeof(Word)) {
    const std::int64_t address = target.base + offset + part;
    const auto [cell, copy] = target.record->at(address);
    if (target.is_local && cell->changer.ticket < group_start_) {
      if (!Stores) report_unwritten(now, offset);
      *cell = {};
    }
    const auto wanted = static_cast<Word>(value >> (8 * part));
    Word present = ~wanted;
    if (cell->changer.ticket != 0) std::memcpy(&present, copy, sizeof(Word));
    else if (!target.is_local) std::memcpy(&present, pointer_to(address), sizeof(Word));

    if (!Stores) {
      if (races(cell->changer, now)) report_race(cell->changer, now, offset);
      observe(*cell, now);
      loaded |= pcc_slot{present} << (8 * part);
    } else if (present != wanted) {
      change(*cell, now, offset);
      std::memcpy(copy, &wanted, sizeof(Word));
    } else if (!now.atomic && is_concurrent(cell->changer, now)) {
      // Both have stored this value, so each may read it.
      observe(*cell, std::exchange(cell->changer, now));
    } else {
      observe(*cell, now);
    }
  }
  return loaded;
}

template <bool Stores> pcc_slot pcc_checker::touch(int site, pcc_i64 offset, pcc_slot value, pcc_i64 who) {
  const array& target = arrays_[sites_[site].array];
  const int size = sites_[site].size;
  if (offset < target.bounds.low || offset > target.bounds.high - size)
    report_outside(site, offset, target.bounds, who);
  switch (target.record != nullptr ? target.record->granule() : 0) {
  case 1: return touch<std::uint8_t, Stores>(site, offset, value, who);
  case 2: return touch<std::uint16_t, Stores>(site, offset, value, who);
  case 4: return touch<std::uint32_t, Stores>(site, offset, value, who);
  case 8: return touch<std::uint64_t, Stores>(site, offset, value, who);
  default: std::memcpy(&value, pointer_to(target.base + offset), size); return value;
  }
}

void pcc_checker::pass_barrier(int site) {
  const bool shuffles = (sites_[site].flags & PCC_SITE_SHUFFLES) != 0;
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

const pcc_window* pcc_check_start(pcc_checker* checker, const pcc_site* sites, int count, const char* counter,
                                  pcc_i64 first, pcc_i64 step) {
  return checker->start({sites, static_cast<std::size_t>(count)}, counter, first, step);
}

int pcc_check_local_array(pcc_checker* checker, int array, pcc_i64 bytes) {
  checker->size_local_array(array, bytes);
  return 0;
}

void* pcc_check_scratch(pcc_checker* checker, pcc_i64 bytes) { return checker->scratch(bytes); }

pcc_slot pcc_check_load(pcc_checker* checker, int site, pcc_i64 offset, pcc_i64 who) {
  return checker->touch<false>(site, offset, 0, who);
}

int pcc_check_store(pcc_checker* checker, int site, pcc_i64 offset, pcc_slot value, pcc_i64 who) {
  checker->touch<true>(site, offset, value, who);
  return 0;
}

void pcc_check_outside(pcc_checker* checker, int site, pcc_i64 offset, pcc_i64 bytes, pcc_i64 who) {
  checker->report_outside(site, offset, {0, bytes}, who);
}

int pcc_check_group(pcc_checker* checker) {
  checker->start_group();
  return 0;
}

int pcc_check_arrival(pcc_checker* checker, pcc_i64 who) {
  checker->arrive(who);
  return 0;
}

int pcc_check_barrier(pcc_checker* checker, int site) {
  checker->pass_barrier(site);
  return 0;
}
