#include "memory/plain_memory.hpp"

namespace pcc::runtime {

void plain_memory::cover(range bytes, std::int64_t anchor) {
  if (find(bytes) != nullptr) return;
  for (std::size_t k = active_.size(); k-- > 0;) {
    if (!active_[k]->bytes().overlaps(bytes)) continue;
    bytes = bytes.joined(active_[k]->bytes());
    retire(k);
  }
  if (spare_.empty()) spare_.push_back(std::make_unique<storage>());
  spare_.back()->reset(ownership::transient, bytes, anchor);
  active_.push_back(std::move(spare_.back()));
  spare_.pop_back();
  spare_.reserve(spare_.size() + active_.size());
}

storage* plain_memory::find(range bytes) const {
  for (const auto& each : active_)
    if (each->bytes().contains(bytes)) return each.get();
  return nullptr;
}

void plain_memory::discard() noexcept {
  while (!active_.empty()) retire(active_.size() - 1);
}

void plain_memory::retire(std::size_t index) noexcept {
  active_[index]->reset(ownership::transient, {}, 0);
  spare_.push_back(std::move(active_[index]));
  active_.erase(active_.begin() + index);
}

} // namespace pcc::runtime
