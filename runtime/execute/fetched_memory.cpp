#include "execute/fetched_memory.hpp"

#include "memory/host_access.hpp"
#include "memory/mappings.hpp"
#include "memory/pages.hpp"
#include "memory/registry.hpp"

#include <pcc/detail/aborts.hpp>

#include <cstring>

namespace pcc::runtime {
namespace {

constexpr std::int64_t words_of_a_segment = sizeof(table::fetched_segment) / sizeof(std::int64_t);

range_set readable_parts(range bytes) {
  if (!has_hole(bytes)) return bytes;
  const std::int64_t middle = (bytes.low + bytes.size() / 2) & -page_size;
  if (outer_pages(bytes).size() <= page_size) return {};
  const std::int64_t cut = middle > bytes.low ? middle : middle + page_size;
  return readable_parts({bytes.low, cut}) | readable_parts({cut, bytes.high});
}

const void* origin_of(const storage& data) {
  const std::optional<allocation> found = allocation_at(data.bytes().low);
  return found ? found->requested_by : nullptr;
}

} // namespace

range_set fetched_memory::blocks_in(range bytes) const {
  range_set all;
  for_each_storage(bytes, [&](const std::shared_ptr<storage>& data, range /*inside*/) { all.append(data->bytes()); });
  return all;
}

bool fetched_memory::fetch(std::int64_t address, int round) {
  constexpr std::int64_t first_window = 32 << 10, last_address = std::int64_t{1} << 55;
  constexpr int last_growth = 13, first_with_neighbours = 6;
  const range missed{address, address + 1};
  if (address <= 0 || address >= last_address || written_.overlaps(missed)) return false;
  const std::int64_t reach = first_window << std::min(round, last_growth);
  const range window = outer_pages({std::max(address - reach, page_size), address + reach});
  const range_set tracked = blocks_in(window), before = wanted_;
  const range own = range_at(words_.data(), std::ssize(words_) * 8);
  const auto add = [&](const std::shared_ptr<storage>& data, range /*inside*/) {
    const range bytes = data->bytes();
    if (bytes.overlaps(own) || std::ranges::count(blocks_, bytes, &block::bytes) != 0) return;
    // Blocks get guarded, which one from elsewhere may not bear: if a driver's thread faults, it waits for itself.
    const void* origin = origin_of(*data);
    if (bytes.overlaps(missed) || std::ranges::count(blocks_, origin, &block::origin) != 0)
      blocks_.push_back({bytes, origin});
  };
  for_each_storage(missed, add);
  // A large array nearby is seldom part of the structure, and may be newer on a device.
  if (round >= first_with_neighbours) for_each_storage(window, add);
  for (const block& each : blocks_) wanted_ |= each.bytes;
  for (const range& part : range_set(window) - tracked - wanted_) wanted_ |= readable_parts(part);
  wanted_ -= written_;
  // An object that is in the copy in part lies against what cannot be there.
  constexpr std::int64_t largest_object = 512;
  const range object{address, address + largest_object};
  return wanted_.contains(missed) && (wanted_ & object).bytes() > (before & object).bytes();
}

void fetched_memory::lay_out() {
  constexpr std::int64_t alignment = 64;
  std::vector<std::int64_t> head{wanted_.count()};
  std::int64_t size = 8 * (1 + words_of_a_segment * std::max<std::int64_t>(wanted_.count(), 1));
  for (const range& each : wanted_) {
    size += (each.low - size) & (alignment - 1);
    head.insert(head.end(), {each.low, each.size(), size});
    size += each.size();
  }
  words_ = std::vector<std::int64_t>(size / 8 + 1);
  std::ranges::copy(head, words_.begin());
  laid_out_ = wanted_;
  for (block& each : blocks_) each.sources.reset();
}

// Pages of the copy that nobody writes stay on the device.
bool fetched_memory::update(range bytes) {
  const range* segment = std::ranges::upper_bound(laid_out_, bytes.low, {}, &range::high);
  char* const copy = reinterpret_cast<char*>(words_.data()) +
                     words_[words_of_a_segment * (segment - laid_out_.begin() + 1)] + (bytes.low - segment->low);
  constexpr std::int64_t step = 256 << 10;
  std::vector<char> now(std::min(step, bytes.size()));
  for (std::int64_t done = 0; done < bytes.size(); done += step) {
    const std::int64_t size = std::min(step, bytes.size() - done);
    if (!try_to_read(now.data(), pointer_to(bytes.low + done), size)) return false;
    for (std::int64_t at = 0; at < size; at += page_size) {
      char* const place = copy + done + at;
      const std::int64_t part = std::min(page_size, size - at);
      if (std::memcmp(place, &now[at], part) == 0) continue;
      acquire_bytes_on_host(range_at(place, part), PCC_READS | PCC_WRITES);
      std::memcpy(place, &now[at], part);
    }
  }
  return true;
}

bool fetched_memory::refresh(const range_set& written) {
  written_ = written;
  await_jobs_on_exposed_memory();
  // Since the last launch, blocks may have been freed, and others allocated.
  std::erase_if(blocks_, [&](const block& each) {
    const std::shared_ptr<storage> data = find_storage(each.bytes);
    const bool is_gone = !data || data->bytes() != each.bytes || origin_of(*data) != each.origin;
    if (is_gone) wanted_ -= each.bytes;
    return is_gone;
  });
  range_set tracked;
  for (const block& each : blocks_) tracked |= each.bytes;
  wanted_ -= written;
  for (const range& part : wanted_ - tracked) wanted_ -= blocks_in(part) - tracked;

  const std::span<const std::int64_t> before = words_;
  for (range_set lost = range{0, 1}; !lost.empty(); wanted_ -= lost) {
    lost = {};
    if (!std::ranges::equal(wanted_, laid_out_)) lay_out();
    for (const range& part : wanted_ - tracked)
      if (!update(part)) lost |= part;
    for (block& each : blocks_) {
      if (each.sources && each.sources->is_unchanged()) continue;
      const range_set parts = wanted_ & each.bytes;
      for (const range& part : parts) acquire_bytes_on_host(part, PCC_READS);
      constexpr std::int64_t most_copied = 1 << 20;
      if (parts.empty() || !each.sources.emplace(most_copied).add(parts)) each.sources.reset();
      for (const range& part : parts)
        if (!update(part)) lost |= part;
    }
  }
  return before.data() == words_.data() && before.size() == words_.size();
}

} // namespace pcc::runtime
