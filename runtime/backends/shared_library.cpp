#include "backends/shared_library.hpp"

#include "support/messages.hpp"

#include <dlfcn.h>

namespace pcc::runtime {

shared_library::shared_library(const std::vector<std::string>& names) {
  std::string first_reason;
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_reason.empty()) first_reason = dlerror();
  }
  throw error(first_reason);
}

shared_library::symbol shared_library::operator[](const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw error(concat("the driver is too old: ", dlerror()));
  return {address};
}

} // namespace pcc::runtime
