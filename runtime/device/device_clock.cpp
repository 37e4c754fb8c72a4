#include "device/device_clock.hpp"

#include "support/messages.hpp"

namespace pcc::runtime {

std::shared_ptr<event> device_clock::begin(int queue) {
  constexpr std::size_t most_pending = 1024;
  if (!origin_) {
    origin_ = backend_.record(queue);
    origin_->wait();
    origin_seconds_ = seconds_now();
  }
  collect(most_pending);
  return backend_.record(queue);
}

void device_clock::collect(std::size_t keep) {
  while (pending_.size() > keep) {
    measurement oldest = std::move(pending_.front());
    pending_.pop_front();
    oldest.end->wait();
    oldest.known.track = concat(backend_.properties.id, " queue ", oldest.queue);
    oldest.known.start = origin_seconds_ + oldest.start->seconds_since(*origin_);
    oldest.known.seconds = oldest.end->seconds_since(*oldest.start);
    add_interval(std::move(oldest.known));
  }
}

} // namespace pcc::runtime
