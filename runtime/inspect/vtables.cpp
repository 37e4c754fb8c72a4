// C++ cannot name a vtable, and symbols may be stripped. So they are found by their form in the Itanium ABI: the offset
// to the top of the object, the address of a std::type_info, and then the functions.
#include "inspect/vtables.hpp"

#include "memory/loaded_object.hpp"
#include "support/process.hpp"

#include <pcc/detail/aborts.hpp>

#include <cstring>
#include <map>
#include <optional>

namespace pcc::runtime {
namespace {

constexpr std::int64_t word_bytes = 8;

/// Sanitizers put guards between constants.
[[gnu::no_sanitize_address]] std::int64_t word_at(std::int64_t address) {
  return *reinterpret_cast<const volatile std::int64_t*>(pointer_to(address));
}

class vtable_index {
public:
  std::int64_t find(std::int64_t key, std::int64_t offset, bool is_internal) {
    const std::uint64_t loads = count_of_loads();
    std::unique_lock<std::mutex> lock(mutex_);
    if (loads_ != loads) {
      lock.unlock();
      classes scanned;
      with_loaded_objects([&](const object_list& objects) { scanned = scan(objects); });
      lock.lock();
      classes_.swap(scanned), loads_ = loads;
    }
    const auto found = classes_.find({key, offset});
    const bool is_known = found != classes_.end() && !(is_internal && found->second.has_namesake);
    return is_known ? found->second.address : -1 - (key ^ offset);
  }

private:
  struct vtable {
    std::int64_t address = 0;
    bool has_namesake = false;
  };
  using classes = std::map<std::pair<std::int64_t, std::int64_t>, vtable>;

  /// The first object to have a vtable is the one whose symbol the dynamic linker picks.
  static classes scan(const object_list& objects) {
    range_set constants, code;
    for (const loaded_object& each : objects) constants |= each.constants(), code |= each.code();
    classes found;
    for (const loaded_object& each : objects) {
      const auto uses_it = [&](const loaded_object& other) { return other.is_program() && other.needs(each); };
      if (each.is_runtime() || (!each.is_program() && std::ranges::none_of(objects, uses_it))) continue;
      for (const range& part : each.relocated_constants())
        for (std::int64_t at = (part.low + 3 * word_bytes - 1) & -word_bytes; at + word_bytes <= part.high;
             at += word_bytes) {
          constexpr std::int64_t largest_object = 1 << 24;
          const std::int64_t to_top = word_at(at - 2 * word_bytes), first = word_at(at);
          if (to_top > 0 || to_top < -largest_object || !code.contains({first, first + 1})) continue;
          if (const auto key = key_of(word_at(at - word_bytes), constants)) {
            const auto [known, is_new] = found.try_emplace({*key, -to_top}, vtable{at});
            known->second.has_namesake |= !is_new;
          }
        }
    }
    return found;
  }

  [[gnu::no_sanitize_address]] static std::optional<std::int64_t> key_of(std::int64_t type_info,
                                                                         const range_set& constants) {
    if (type_info <= 0 || type_info % word_bytes != 0 || type_info > INT64_MAX / 2 ||
        !constants.contains({type_info, type_info + 2 * word_bytes}))
      return std::nullopt;
    std::string name;
    for (std::int64_t at = word_at(type_info + word_bytes);
         at > 0 && at < INT64_MAX && constants.contains({at, at + 1}); ++at) {
      const char next = *pointer_to(at);
      if (next == 0) return table::class_key(name);
      // GCC marks the names of internal classes.
      if (next != '*') name += next;
    }
    return std::nullopt;
  }

  process_mutex mutex_;
  classes classes_;
  std::optional<std::uint64_t> loads_;
};

} // namespace

std::int64_t vtable_address(std::int64_t key, std::int64_t offset, bool is_internal) {
  return immortal<vtable_index>().find(key, offset, is_internal);
}

} // namespace pcc::runtime
