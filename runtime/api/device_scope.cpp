// The device that a thread chooses, and the one that it used last.
#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"

#include <utility>

namespace pcc {

device last_device() {
  const runtime::device* last = runtime::this_thread().work->last_device;
  return last == nullptr ? runtime::cpu::properties() : last->backend->properties;
}

device_scope::device_scope(const std::string& id)
    : previous_(std::exchange(runtime::this_thread().placement, runtime::find_placement(id))) {}

device_scope::~device_scope() { runtime::this_thread().placement = previous_; }

} // namespace pcc
