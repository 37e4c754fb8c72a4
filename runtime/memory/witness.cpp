#include "memory/witness.hpp"

#include "memory/jobs.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"

#include <cstring>

namespace pcc::runtime {
namespace {

/// The memory may have been freed since.
bool still_holds(range bytes, const char* before) {
  constexpr std::int64_t step = 16 << 10;
  std::array<char, step> now; // NOLINT(cppcoreguidelines-pro-type-member-init): it is filled before each use
  for (std::int64_t done = 0; done < bytes.size(); done += step) {
    const std::int64_t size = std::min(step, bytes.size() - done);
    if (!try_to_read(now.data(), pointer_to(bytes.low + done), size) ||
        std::memcmp(now.data(), before + done, size) != 0)
      return false;
  }
  return true;
}

bool is_settled_in(storage& data, range bytes) {
  return data.bytes().contains(bytes) && !has_conflict(region_of(bytes, PCC_READS, &data));
}

} // namespace

bool witness::add(const range_set& bytes) {
  for (const range* next = bytes.begin(); next != bytes.end();) {
    const auto data = find_storage(*next);
    const range_set part = data ? bytes & data->bytes() : range_set(*next);
    if ((data && !data->bytes().contains(*next)) || !add_part(part.hull(), part, data.get())) return false;
    next = std::ranges::find_if(next + 1, bytes.end(), [&](range each) { return each.high > part.hull().high; });
  }
  return true;
}

bool witness::add_part(range hull, const range_set& bytes, storage* data) {
  watched part{hull, 0, bytes};
  if (data != nullptr) {
    if (!is_settled_in(*data, hull)) return false;
    const std::lock_guard lock(data->mutex);
    part = {hull, data->watch(hull), data->unwatched() & bytes};
  }
  // Each part takes a call to compare.
  constexpr std::int64_t bytes_of_a_call = 4096;
  if (!part.copied.empty() && !parts_.empty()) most_copied_ -= part.copied.count() * bytes_of_a_call;
  if (!part.copied.empty() && copied_bytes() + part.copied.bytes() > most_copied_) return false;
  for (const range& each : part.copied) {
    copy_.resize(copy_.size() + each.size());
    if (!try_to_read(&*(copy_.end() - each.size()), pointer_to(each.low), each.size())) return false;
  }
  parts_.push_back(std::move(part));
  return true;
}

bool witness::is_unchanged() const {
  const char* before = copy_.data();
  for (const watched& part : parts_) {
    const auto data = find_storage(part.bytes);
    if ((data != nullptr) != (part.stamp != 0) || (data && !is_settled_in(*data, part.bytes))) return false;
    if (data) {
      const std::lock_guard lock(data->mutex);
      if (data->stamp() != part.stamp || !(part.copied - data->unwatched()).empty()) return false;
    }
    for (const range& each : part.copied)
      if (!still_holds(each, std::exchange(before, before + each.size()))) return false;
  }
  return true;
}

} // namespace pcc::runtime
