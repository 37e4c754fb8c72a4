// Drivers and the runtime's own waits have cancellation points, where the serial program has none.
#pragma once

#include <pthread.h>

namespace pcc::runtime {

/// While it lives, a pthread_cancel of the calling thread stays pending.
class uncancellable {
public:
  uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  uncancellable(const uncancellable&) = delete;
  uncancellable& operator=(const uncancellable&) = delete;
  ~uncancellable() { pthread_setcancelstate(before_, nullptr); }

private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

} // namespace pcc::runtime
