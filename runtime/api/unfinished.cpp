#include "support/messages.hpp"
#include "support/statistics.hpp"

#include <pcc/unfinished.h>

int pcc_decline_unfinished(const char* file, int line) {
  using namespace pcc::runtime;
  count_serial_launch();
  if (is_first_warning(topic::in_order, std::hash<std::string_view>()(file) + line))
    warn(concat(file, ":", line,
                ": this loop runs on the host as it is written: it calls into other files, and its object was not "
                "finished; link that as it was compiled, with pcc-c++ or pcc-cc"));
  return 0;
}
