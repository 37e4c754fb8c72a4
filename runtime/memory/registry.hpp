// Finding the storage that an address belongs to.
#pragma once

#include "memory/storage.hpp"

#include <optional>

namespace pcc::runtime {

/// A buffer, wrapped memory, a large heap block or a large static array.
struct allocation {
  ownership kind = ownership::program;
  range bytes;
  range own_pages;          ///< They hold nothing else, and may be guarded.
  bool is_constant = false; ///< Nobody can write it, so it needs no guard.
  bool starts_at_an_end = false;
  void* from_malloc = nullptr;
  const void* requested_by = nullptr; ///< The code that asked for a heap block.
  std::shared_ptr<storage> data;      ///< Null until somebody needs it.
};

/// Returns false, and changes nothing, if it overlaps another.
bool add_allocation(const allocation& added);
/// Takes out the one that starts at `first`, if there is one and it is a heap block or not, as asked.
std::optional<allocation> remove_allocation(std::int64_t first, bool is_heap_block);
/// The one that starts at `first`, if any.
std::optional<allocation> allocation_at(std::int64_t first);

/// False if `find_storage` is sure to find none. It takes no lock.
bool may_be_tracked(range bytes);
/// That of the lowest allocation that overlaps `bytes`, if any.
std::shared_ptr<storage> find_storage(range bytes);
/// That of the array which a pointer with this value points into. Null also if it may be the end of another.
std::shared_ptr<storage> allocation_around(std::int64_t pointer);
/// Programs move a pointer out of its array to change the array's first index. It may then lie inside another.
inline bool is_sure_of(const storage& data, std::int64_t pointer) {
  return data.kind() != ownership::program || pointer == data.bytes().low;
}
/// Those that somebody has needed.
std::vector<std::shared_ptr<storage>> all_storages();

/// Calls `visit(storage, the part of bytes in it)` for each storage that overlaps `bytes`.
template <class Visit> void for_each_storage(range bytes, const Visit& visit) {
  while (const std::shared_ptr<storage> data = bytes.empty() ? nullptr : find_storage(bytes)) {
    visit(data, bytes.clipped(data->bytes()));
    bytes.low = data->bytes().high;
  }
}

} // namespace pcc::runtime
