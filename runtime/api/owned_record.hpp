#pragma once

#include <pcc/detail/call.h>

#include <memory>

namespace pcc::runtime {

struct record_closer {
  void operator()(void* start) const { pcc_close_record(start); }
};

/// What pcc_open_record gives.
using owned_record = std::unique_ptr<void, record_closer>;

} // namespace pcc::runtime
