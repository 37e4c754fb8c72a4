// `free` comes here, so nothing is freed while the lock is held.
#include "memory/registry.hpp"

#include "support/process.hpp"

#include <limits>
#include <map>

namespace pcc::runtime {
namespace {

struct registry {
  using table = std::map<std::int64_t, allocation>;

  /// Other libraries' handlers may allocate during a fork, which holds the lock already.
  [[nodiscard]] auto lock() {
    return is_forking() ? std::unique_lock(mutex, std::defer_lock) : std::unique_lock(mutex);
  }
  [[nodiscard]] table::iterator find(range bytes) {
    const auto found = by_end.upper_bound(bytes.low);
    return found != by_end.end() && found->second.bytes.overlaps(bytes) ? found : by_end.end();
  }
  [[nodiscard]] table::iterator starting_at(std::int64_t first) {
    const auto found = find({first, first + 1});
    return found != by_end.end() && found->second.bytes.low == first ? found : by_end.end();
  }

  critical<process_mutex> mutex;
  table by_end;
};

// No allocation has ever lain outside these. Most scalars do, and need no lock.
constinit std::atomic<std::int64_t> lowest = std::numeric_limits<std::int64_t>::max(), highest = 0;

std::shared_ptr<storage> storage_for(const allocation& memory) {
  auto made = std::make_shared<storage>();
  made->reset(memory.kind, memory.bytes, memory.bytes.low);
  made->starts_at_an_end = memory.starts_at_an_end;
  if (memory.is_constant) return made;
  made->own_pages(memory.own_pages);
  made->start_exposed();
  return made;
}

} // namespace

bool add_allocation(const allocation& added) {
  auto& known = immortal<registry>();
  const auto lock = known.lock();
  if (known.find(added.bytes) != known.by_end.end()) return false;
  known.by_end.emplace(added.bytes.high, added);
  if (added.bytes.low < lowest) lowest = added.bytes.low;
  if (added.bytes.high > highest) highest = added.bytes.high;
  return true;
}

std::optional<allocation> remove_allocation(std::int64_t first, bool is_heap_block) {
  auto& known = immortal<registry>();
  registry::table::node_type removed;
  const auto lock = known.lock();
  const auto found = known.starting_at(first);
  if (found == known.by_end.end() || (found->second.from_malloc != nullptr) != is_heap_block) return std::nullopt;
  removed = known.by_end.extract(found);
  return std::move(removed.mapped());
}

std::optional<allocation> allocation_at(std::int64_t first) {
  auto& known = immortal<registry>();
  const auto lock = known.lock();
  const auto found = known.starting_at(first);
  return found == known.by_end.end() ? std::nullopt : std::optional(found->second);
}

bool may_be_tracked(range bytes) {
  return bytes.overlaps({lowest.load(std::memory_order_relaxed), highest.load(std::memory_order_relaxed)});
}

std::shared_ptr<storage> find_storage(range bytes) {
  if (!may_be_tracked(bytes)) return {};
  auto& known = immortal<registry>();
  const auto lock = known.lock();
  const auto found = known.find(bytes);
  if (found == known.by_end.end()) return {};
  allocation& memory = found->second;
  if (!memory.data) memory.data = storage_for(memory);
  return memory.data;
}

std::shared_ptr<storage> allocation_around(std::int64_t pointer) {
  std::shared_ptr<storage> data = find_storage({pointer, pointer + 1});
  return data && data->starts_at_an_end && pointer == data->bytes().low ? nullptr : data;
}

std::vector<std::shared_ptr<storage>> all_storages() {
  auto& known = immortal<registry>();
  std::vector<std::shared_ptr<storage>> all;
  const auto lock = known.lock();
  all.reserve(known.by_end.size());
  for (const auto& entry : known.by_end)
    if (entry.second.data) all.push_back(entry.second.data);
  return all;
}

} // namespace pcc::runtime
