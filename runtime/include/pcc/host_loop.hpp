// Runs a [[parallel("cpu")]] loop whose body stays C++. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "generated.hpp"

PCC_GENERATED_BEGIN
namespace pcc {
namespace detail {

/// One thread's way through the loop.
class worker {
public:
  bool takes_next() {
    const pcc_i64 iteration = position_++;
    if (iteration >= taken_.high) taken_ = pcc_take_iterations();
    return took_last_ = iteration >= taken_.low;
  }

  bool took_last() const { return took_last_; }

  /// From here on no other thread runs what follows its own call of this.
  void finish() { pcc_finish_iterations(); }

private:
  pcc_i64 position_ = 0;
  pcc_range taken_{};
  bool took_last_ = false;
};

template <class T> T zero_like(const T&) { return T(); }

template <class Loop> void run_on_threads(pcc_host_loop site, const Loop& loop) {
  const auto run = [](const void* original) {
    Loop own = *static_cast<const Loop*>(original);
    worker self;
    own(self);
  };
  pcc_run_on_threads(&site, run, &loop);
}

} // namespace detail
} // namespace pcc
PCC_GENERATED_END
