#include "backends/cpu/cpu.hpp"

#include "support/process.hpp"

#include <omp.h>
#include <unistd.h>

#include <exception>
#include <fstream>
#include <mutex>
#include <string>

namespace pcc::runtime::cpu {
namespace {

std::string model_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("model name") && line.find(": ") != std::string::npos) return line.substr(line.find(": ") + 2);
  return "CPU";
}

class first_exception {
public:
  void offer(std::int64_t number) {
    const std::lock_guard lock(mutex_);
    if (exception_ && number_ < number) return;
    exception_ = std::current_exception();
    number_ = number;
  }
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

private:
  std::mutex mutex_;
  std::exception_ptr exception_;
  std::int64_t number_ = 0;
};

} // namespace

pcc::device properties() {
  return {.id = "cpu",
          .name = model_name(),
          .driver = "OpenMP",
          .memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .local_memory = local_memory,
          .compute_units = threads(),
          .max_group_size = max_group_size};
}

// OpenMP's threads do not survive a fork, and the child would wait for them for ever.
int threads() { return fork_generation() > 0 ? 1 : omp_get_max_threads(); }

void run_tasks(std::int64_t count, void (*task)(const void*, std::int64_t), const void* state) {
  if (count <= 1 || threads() == 1) {
    for (std::int64_t number = 0; number < count; ++number) task(state, number);
    return;
  }
  first_exception failure;
  const auto run = [&](std::int64_t number) {
    try {
      task(state, number);
    } catch (...) {
      failure.offer(number);
    }
  };
  // A static schedule gives a thread the same part in every launch, which is then still in its cache.
  if (count <= threads()) {
#pragma omp parallel for schedule(static, 1)
    for (std::int64_t number = 0; number < count; ++number) run(number);
  } else {
#pragma omp parallel for schedule(dynamic)
    for (std::int64_t number = 0; number < count; ++number) run(number);
  }
  failure.rethrow();
}

} // namespace pcc::runtime::cpu
