// A step of a loop on the CPU, laid out for the threads that read it.
#pragma once

#include "backends/cpu/cpu.hpp"

#include <pcc/detail/call.h>

#include <array>
#include <memory>

namespace pcc::runtime {

struct host_task {
  void operator()(std::int64_t number) const { body(&frame, number, count); }

  decltype(pcc_step::task) body = nullptr;
  pcc_frame frame{};
  std::int64_t count = 0;
};

/// Handing a cache line to other cores can take as long as a short loop. So each loop keeps its arguments in lines of
/// its own, and stores only those that differ from its last launch's.
class host_task_table {
public:
  /// Gives a task that does the same, and that lasts until the next call.
  const host_task& share(const host_task& task, const pcc_call& call);

private:
  struct alignas(cpu::cache_line) entry {
    host_task task;
    std::array<void*, 10> arrays{};
    std::array<pcc_slot, 16> scalars{};
  };

  std::unique_ptr<std::array<entry, 64>> entries_;
};

} // namespace pcc::runtime
