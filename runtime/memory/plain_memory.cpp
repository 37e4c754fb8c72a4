#include "memory/plain_memory.hpp"

namespace pcc::runtime {

void plain_memory::cover(range bytes, std::int64_t anchor, device& target) {
  if (find(bytes) != nullptr) return;
  bool has_data = false;
  for (const auto& each : active_)
    if (each->bytes().overlaps(bytes)) {
      bytes = bytes.joined(each->bytes());
      has_data = has_data || each->last_launch != 0;
    }

  if (spare_.empty()) spare_.push_back(std::make_unique<storage>());
  std::unique_ptr<storage> larger = std::move(spare_.back());
  spare_.pop_back();
  larger->reset(ownership::plain, bytes, anchor);
  replica* copy = has_data ? larger->place_on(target) : nullptr;
  for (const auto& each : active_) {
    if (!each->bytes().overlaps(bytes)) continue;
    if (copy != nullptr) larger->absorb(*copy, *each);
    else each->fetch(each->bytes());
  }
  for (std::size_t k = active_.size(); k-- > 0;)
    if (active_[k]->bytes().overlaps(bytes)) retire(k);
  active_.push_back(std::move(larger));
  spare_.reserve(spare_.size() + active_.size());
}

storage* plain_memory::find(range bytes) const {
  for (const auto& each : active_)
    if (each->bytes().contains(bytes)) return each.get();
  return nullptr;
}

void plain_memory::use_on_host(const use& wanted) {
  for (const auto& each : active_) {
    if (!each->bytes().overlaps(wanted.where.hull())) continue;
    const range_set here = wanted.where.rows() & each->bytes();
    if (wanted.reads) each->fetch(here);
    if (wanted.writes) each->host_wrote(here);
  }
}

void plain_memory::fetch_all() {
  for (const auto& each : active_) each->fetch(each->bytes());
}

void plain_memory::release() {
  try {
    fetch_all();
  } catch (...) {
    discard();
    throw;
  }
  discard();
}

void plain_memory::discard() noexcept {
  while (!active_.empty()) retire(active_.size() - 1);
}

void plain_memory::discard(range bytes) noexcept {
  for (std::size_t k = active_.size(); k-- > 0;)
    if (bytes.contains(active_[k]->bytes())) retire(k);
}

void plain_memory::retire(std::size_t index) noexcept {
  active_[index]->drop_replicas();
  active_[index]->reset(ownership::plain, {}, 0);
  spare_.push_back(std::move(active_[index]));
  active_.erase(active_.begin() + index);
}

} // namespace pcc::runtime
