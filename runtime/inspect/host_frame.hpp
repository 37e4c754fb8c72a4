// A call's arguments as host code sees them.
#pragma once

#include <pcc/detail/call.h>

#include <vector>

namespace pcc::runtime {

class host_frame {
public:
  /// It is valid until the next call.
  pcc_frame of(const pcc_call& call) {
    bases_.resize(call.array_count);
    for (int k = 0; k < call.array_count; ++k) bases_[k] = call.arrays[k].base;
    return {call.scalars, bases_.data()};
  }

private:
  std::vector<void*> bases_;
};

} // namespace pcc::runtime
