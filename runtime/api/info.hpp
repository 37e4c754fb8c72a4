// What pcc-info needs from libpcc. It is no part of the public interface.
#pragma once

#include <pcc/abi.h>

#include <string>

namespace pcc::detail {

PCC_API std::string describe_devices();
PCC_API std::string describe_cache(bool with_entries);
PCC_API void clear_cache();

} // namespace pcc::detail
