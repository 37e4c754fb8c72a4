#include "backends/shared_library.hpp"

#include "support/messages.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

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

void shared_library::load_neighbour(const std::string& name) const {
  const link_map* self = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&self)) == 0)
    dlopen(std::filesystem::path(self->l_name).replace_filename(name).c_str(), RTLD_NOW | RTLD_LOCAL);
}

shared_library::symbol shared_library::operator[](const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw error(concat("the driver is too old: ", dlerror()));
  return {address};
}

} // namespace pcc::runtime
