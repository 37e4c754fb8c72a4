// The executable and the shared libraries of this process, as the dynamic linker has mapped them.
#pragma once

#include "support/ranges.hpp"

#include <link.h>

#include <functional>
#include <string_view>

namespace pcc::runtime {

using elf_symbol = ElfW(Sym);

class loaded_object {
public:
  /// A word that the dynamic linker fills with the address of a function.
  struct reference {
    std::string_view name;
    void** word;
    bool is_for_calls; ///< It may not be filled yet.
  };

  loaded_object(const dl_phdr_info& mapped, bool is_executable);

  [[nodiscard]] const char* path() const { return is_executable_ ? "/proc/self/exe" : path_; }
  /// Its soname, or else the last part of its path.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::int64_t base() const { return base_; }
  [[nodiscard]] bool is_executable() const { return is_executable_; }
  /// Whether this code is in it.
  [[nodiscard]] bool is_runtime() const;
  /// Whether it is the executable or links libpcc, and so is no driver.
  [[nodiscard]] bool is_program() const;
  [[nodiscard]] bool needs(const loaded_object& other) const { return needs(other.name()); }
  /// Whether its constant data holds one of these names, each of which starts with "lib".
  [[nodiscard]] bool mentions(std::span<const std::string_view> libraries) const;

  /// The protection of the page that holds an address, or 0 if it is not in this object.
  [[nodiscard]] int protection_at(std::int64_t address) const;
  [[nodiscard]] range_set code() const;
  /// What cannot be written, and the part of that which may hold addresses.
  [[nodiscard]] range_set constants() const;
  [[nodiscard]] range_set relocated_constants() const;
  /// The versions of a function that it exports, the default one first.
  [[nodiscard]] std::vector<elf_symbol*> definitions(std::string_view function) const;
  [[nodiscard]] std::vector<reference> references() const;

private:
  template <class T> [[nodiscard]] T* table(int tag) const;
  [[nodiscard]] std::uint64_t value_of(int tag) const;
  [[nodiscard]] bool needs(std::string_view library) const;
  [[nodiscard]] range bytes_of(const ElfW(Phdr) & segment) const;

  const char* path_;
  std::int64_t base_;
  std::span<const ElfW(Phdr)> segments_;
  std::span<const ElfW(Dyn)> dynamic_;
  bool is_executable_;
};

using object_list = std::vector<loaded_object>;

/// The objects come in the order in which symbols are looked up. None is unloaded during the call.
void with_loaded_objects(const std::function<void(const object_list&)>& visit);
/// It grows whenever a library is loaded.
std::uint64_t count_of_loads();

} // namespace pcc::runtime
