// Why an iteration of a kernel may be unable to go on. Programs do not use it directly.
//
// Such an iteration aborts: it takes an error path whose number is the negated reason. The runtime then undoes the
// launch, and repeats it with what was missing or has the loop run in order.
#pragma once

#include <cstdint>
#include <string_view>

namespace pcc::table {

enum class abort_reason : std::uint8_t {
  unknown_class = 1,
  unknown_function,
  stack_overflow, ///< its argument is the size of a frame
  arena_overflow, ///< its argument is the number of bytes that it needs
  lasting_memory,
  lasting_owner,
  not_fetched, ///< its argument is the address
  throws,
};

/// What the warning says if the loop then runs in order.
constexpr const char* text_of(abort_reason reason) {
  using enum abort_reason;
  switch (reason) {
  case unknown_class:
    return "it uses an object of a class that its kernel does not have; --explain lists the targets of its calls";
  case unknown_function:
    return "it calls a function that its kernel does not have; --explain lists the targets of its calls";
  case stack_overflow: return "its recursion is too deep for the stack of a kernel's thread";
  case arena_overflow: return "an iteration allocates more than the arena of a kernel's thread holds";
  case lasting_memory: return "an iteration keeps memory that it allocates, or frees memory that it has not allocated";
  case lasting_owner: return "it changes a shared_ptr that outlives the iteration";
  case not_fetched: return "a pointer that it loads leads into data that it writes, or to memory that cannot be read";
  case throws: return "an iteration throws";
  }
  return "";
}

/// Stands for a class in the service `vtable_address`. `name` is that of its std::type_info.
constexpr std::int64_t class_key(std::string_view name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char each : name) hash = (hash ^ static_cast<unsigned char>(each)) * 0x100000001b3;
  return static_cast<std::int64_t>(hash >> 2);
}

/// A copy of fetched memory starts with a pcc_i64, the number of its segments. These follow, in order of address.
struct fetched_segment {
  std::int64_t address = 0, bytes = 0, offset = 0;
};

} // namespace pcc::table
