#include "memory/interpose/redirect.hpp"

#include "memory/pages.hpp"
#include "memory/system_call.hpp"

#include <sys/mman.h>

#include <unordered_map>

namespace pcc::runtime {
namespace {

/// Other threads may be reading it.
template <class T> bool overwrite(const loaded_object& holder, T& place, T value) {
  const int protection = holder.protection_at(address_of(&place));
  const std::int64_t page = address_of(&place) & -page_size;
  const bool is_writable = (protection & PROT_WRITE) != 0;
  if (!is_writable && system_call(SYS_mprotect, page, page_size, protection | PROT_WRITE) != 0) return false;
  __atomic_store_n(&place, value, __ATOMIC_RELEASE);
  return is_writable || system_call(SYS_mprotect, page, page_size, protection) == 0;
}

/// Finds the original. For all callers, it also makes the dynamic linker find the replacement from now on.
bool redefine(const loaded_object& definer, const hook& wanted) {
  const std::vector<elf_symbol*> versions = definer.definitions(wanted.function);
  const elf_symbol found = *versions.front();
  char* const function = pointer_to(definer.base() + std::int64_t(found.st_value));
  const bool is_indirect = ELF64_ST_TYPE(found.st_info) == STT_GNU_IFUNC;
  *wanted.original = is_indirect ? reinterpret_cast<void* (*)()>(function)() : function;
  if (wanted.scope == callers::program) return true;
  // The executable's own calls do not pass through any table.
  if (is_indirect || definer.is_executable()) return false;
  return std::ranges::all_of(versions, [&](elf_symbol* each) {
    return each->st_value != found.st_value ||
           overwrite(definer, each->st_value, ElfW(Addr)(address_of(wanted.replacement) - definer.base()));
  });
}

} // namespace

const loaded_object* definer_of(const object_list& objects, std::string_view function) {
  const auto found =
      std::ranges::find_if(objects, [&](const loaded_object& each) { return !each.definitions(function).empty(); });
  return found == objects.end() ? nullptr : &*found;
}

bool redirect(const object_list& objects, std::span<const hook> hooks) {
  bool is_complete = true, is_for_all = false;
  std::unordered_map<std::string_view, const hook*> by_name;
  for (const hook& each : hooks) {
    const loaded_object* definer = *each.original == nullptr ? definer_of(objects, each.function) : nullptr;
    if (definer != nullptr && !redefine(*definer, each)) is_complete = false;
    else if (each.scope == callers::all ? definer != nullptr : *each.original != nullptr)
      by_name[each.function] = &each;
    is_for_all = is_for_all || (definer != nullptr && each.scope == callers::all);
  }
  for (const loaded_object& caller : objects) {
    const bool is_program = caller.is_program();
    if (by_name.empty() || (!is_for_all && !is_program)) continue;
    for (const auto& [name, word, is_for_calls] : caller.references()) {
      const auto found = by_name.find(name);
      if (found == by_name.end() || address_of(word) % sizeof *word != 0) continue;
      const hook& wanted = *found->second;
      const bool is_bound = *word == *wanted.original;
      if (wanted.scope == callers::all ? is_bound : is_program && (is_bound || is_for_calls))
        is_complete = overwrite(caller, *word, wanted.replacement) && is_complete;
    }
  }
  return is_complete;
}

} // namespace pcc::runtime
