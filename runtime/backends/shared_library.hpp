#pragma once

#include <string>
#include <vector>

namespace pcc::runtime {

/// A driver's library. It stays loaded for good, since drivers start threads and register exit handlers.
class shared_library {
public:
  /// Loads the first of `names` that loads. Throws pcc::error if none does.
  explicit shared_library(const std::vector<std::string>& names);

  /// Converts to any function pointer.
  struct symbol {
    void* address;
    template <class Function> operator Function*() const { return reinterpret_cast<Function*>(address); }
  };
  /// Throws pcc::error if the library lacks it.
  symbol operator[](const char* name) const;

  /// Loads the file of that name in this library's folder, if there is one.
  void load_neighbour(const std::string& name) const;

private:
  void* handle_ = nullptr;
};

} // namespace pcc::runtime
