#include "support/messages.hpp"

#include "support/process.hpp"

#include <cstdio>
#include <set>

namespace pcc::runtime {

std::string location(const pcc_kernel& kernel, int line) {
  return concat(kernel.file, ":", line > 0 ? line : kernel.line, ": ");
}

void warn(const std::string& text) { std::fprintf(stderr, "pcc: warning: %s\n", text.c_str()); }

bool is_first_warning(topic about, pcc_u64 subject) {
  struct history {
    process_mutex mutex;
    std::set<std::pair<topic, pcc_u64>> given;
  };
  auto& warnings = immortal<history>();
  const std::lock_guard lock(warnings.mutex);
  return warnings.given.insert({about, subject}).second;
}

} // namespace pcc::runtime
