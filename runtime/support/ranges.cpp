#include "support/ranges.hpp"

namespace pcc::runtime {

void range_set::append(range next) {
  if (next.empty()) return;
  if (!empty() && next.low <= hull().high) {
    range& last = many_.empty() ? few_[count_ - 1] : many_.back();
    last.high = std::max(last.high, next.high);
  } else if (many_.empty() && count_ < few_.size()) {
    few_[count_++] = next;
  } else {
    if (many_.empty()) many_.assign(few_.begin(), few_.end());
    many_.push_back(next);
  }
}

std::int64_t range_set::bytes() const {
  std::int64_t total = 0;
  for (const range& each : *this) total += each.size();
  return total;
}

const range* range_set::seek(std::int64_t address) const {
  return std::partition_point(begin(), end(), [&](const range& each) { return each.high <= address; });
}

bool range_set::contains(range other) const {
  const range* found = seek(other.low);
  return other.empty() || (found != end() && found->contains(other));
}

bool range_set::overlaps(range other) const {
  const range* found = seek(other.low);
  return found != end() && found->overlaps(other);
}

void range_set::replace(const range* first, const range* last, const range_set& parts) {
  count_ = 0;
  many_.insert(many_.erase(many_.begin() + (first - begin()), many_.begin() + (last - begin())), parts.begin(),
               parts.end());
}

void range_set::operator|=(const range_set& other) {
  const range added = other.hull();
  if (contains(added)) return;
  if (many_.empty() || other.count() > 1) return void(*this = *this | other);
  const range *first = seek(added.low - 1), *last = first;
  while (last != end() && last->low <= added.high) ++last;
  replace(first, last, first == last ? added : added.joined(*first).joined(last[-1]));
}

void range_set::operator-=(const range_set& other) {
  const range taken = other.hull();
  if (!overlaps(taken)) return;
  if (many_.empty() || other.count() > 1) return void(*this = *this - other);
  const range *first = seek(taken.low), *last = first;
  while (last != end() && last->low < taken.high) ++last;
  replace(first, last, range_set(first->joined(last[-1])) - other);
}

range_set operator|(const range_set& a, const range_set& b) {
  range_set result;
  const range* other = b.begin();
  for (const range& each : a) {
    for (; other != b.end() && other->low < each.low; ++other) result.append(*other);
    result.append(each);
  }
  for (; other != b.end(); ++other) result.append(*other);
  return result;
}

range_set operator&(const range_set& a, const range_set& b) {
  if (a.count() > b.count()) return b & a;
  range_set result;
  for (const range& each : a)
    for (const range* other = b.seek(each.low); other != b.end() && other->low < each.high; ++other)
      result.append(each.clipped(*other));
  return result;
}

range_set operator-(const range_set& a, const range_set& b) {
  range_set result;
  for (range rest : a) {
    for (const range* other = b.seek(rest.low); other != b.end() && other->low < rest.high; ++other) {
      result.append({rest.low, other->low});
      rest.low = other->high;
    }
    result.append(rest);
  }
  return result;
}

} // namespace pcc::runtime
