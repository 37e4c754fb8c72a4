#include "memory/wrap_checker.hpp"

#include <cstring>

namespace pcc::runtime {

wrap_checker::wrap_checker(range bytes)
    : values_(std::make_unique_for_overwrite<char[]>(bytes.size())), shift_(address_of(values_.get()) - bytes.low) {}

std::optional<std::int64_t> wrap_checker::find_change(const range_set& bytes) const {
  for (const range& each : bytes& expected_) {
    const char *first = pointer_to(each.low), *end = pointer_to(each.high), *before = pointer_to(each.low + shift_);
    if (std::memcmp(first, before, each.size()) != 0) return address_of(std::mismatch(first, end, before).first);
  }
  return {};
}

void wrap_checker::expect(const range_set& bytes) {
  for (const range& each : bytes) std::memcpy(pointer_to(each.low + shift_), pointer_to(each.low), each.size());
  expected_ |= bytes;
}

} // namespace pcc::runtime
