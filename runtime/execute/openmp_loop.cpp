// The calls of <pcc/openmp.h>.
#include "execute/openmp_loop.hpp"

#include "backends/cpu/cpu.hpp"
#include "backends/cpu/team.hpp"
#include "support/messages.hpp"

#include <omp.h>
#include <pcc/openmp.h>

#include <algorithm>
#include <cstdarg>
#include <cstring>
#include <span>
#include <utility>

// These make `single copyprivate`, in GCC's runtime and in LLVM's. The directive itself would add a second barrier.
extern "C" void* GOMP_single_copy_start();        // NOLINT(*-identifier-naming)
extern "C" void GOMP_single_copy_end(void* data); // NOLINT(*-identifier-naming)

namespace pcc::runtime {
namespace {

struct team_input {
  const char* name;
  const void* address;
  unsigned long size;

  [[nodiscard]] bool agrees_with(const team_input& other) const {
    return address == other.address || (size > 0 && std::memcmp(address, other.address, size) == 0);
  }
};

/// The threads of a team at one loop. Thread 0 leads, and the others run its tasks on the CPU.
class team_meeting {
public:
  team_meeting(int threads, std::span<const team_input> inputs)
      : workers_(threads, false), inputs_(inputs), absent_(threads), present_(threads) {}

  /// Returns once all the threads of the team have called it.
  static team_meeting* join(int threads, std::span<const team_input> inputs, const char* obstacle) {
    auto* shared = static_cast<team_meeting*>(GOMP_single_copy_start());
    if (shared == nullptr) GOMP_single_copy_end(shared = new team_meeting(threads, inputs));
    for (std::size_t k = 0; k < inputs.size(); ++k)
      if (!inputs[k].agrees_with(shared->inputs_[k])) shared->differing_ = inputs[k].name;
    if (*obstacle != '\0') shared->obstacle_ = obstacle;
    --shared->absent_;
    return shared;
  }

  /// Returns why there can be no launch, or nothing.
  std::string lead() {
    while (absent_ > 0) std::this_thread::yield();
    workers_.lead();
    const char* name = differing_;
    return name != nullptr ? concat("its threads have different values in '", name, "'") : obstacle_.load();
  }

  void dismiss(int launched) {
    launched_ = launched;
    workers_.dismiss();
    leave();
  }

  /// Returns whether the loop has been launched.
  int serve(int thread) {
    workers_.serve(thread);
    const int launched = launched_;
    leave();
    return launched;
  }

private:
  void leave() {
    if (--present_ == 0) delete this;
  }

  cpu::team workers_;
  std::span<const team_input> inputs_; ///< of the thread that came first
  std::atomic<int> absent_, present_;
  std::atomic<const char*> differing_ = nullptr, obstacle_ = "";
  int launched_ = 0;
};

struct openmp_state {
  pcc_openmp_answers answers{};
  team_meeting* led = nullptr;
  bool is_launching = false;
  int has_run = 0;
};
thread_local constinit openmp_state this_loop;

pcc_openmp_answers answers_for(int flags, long teams, long threads, long limit) {
  const int binding = flags & PCC_OPENMP_BINDING;
  const bool is_new = binding == PCC_OPENMP_NEW_LEAGUE;
  pcc_openmp_answers answers{0, 1, is_new ? 0 : omp_get_team_num(),
                             is_new ? std::max(static_cast<int>(teams), 1) : omp_get_num_teams()};
  if (binding == PCC_OPENMP_CURRENT_TEAM || binding == PCC_OPENMP_TASKS) {
    answers.thread_num = omp_get_thread_num(), answers.num_threads = omp_get_num_threads();
  } else if ((flags & PCC_OPENMP_OFFLOADS) != 0 || omp_get_active_level() < omp_get_max_active_levels()) {
    answers.num_threads = static_cast<int>(
        std::min<long>(threads > 0 ? threads : omp_get_max_threads(), limit > 0 ? limit : omp_get_thread_limit()));
  }
  return answers;
}

/// All the threads of a team find the same.
const char* general_obstacle(int flags, const pcc_openmp_answers& answers) {
  const int binding = flags & PCC_OPENMP_BINDING;
  if ((flags & PCC_OPENMP_NEEDS_THREADS) != 0 && answers.num_threads == 1)
    return "its one thread may rely on the order of the iterations";
  if (binding == PCC_OPENMP_CURRENT_LEAGUE && answers.num_teams > 1) return "several teams share it";
  // A thread that has cancelled its region would never arrive.
  if (binding == PCC_OPENMP_CURRENT_TEAM && omp_get_cancellation() != 0) return "OMP_CANCELLATION is set";
  if ((flags & PCC_OPENMP_OFFLOADS) != 0 && omp_get_num_devices() > 0)
    return "OpenMP's runtime has a device of its own, where its data may be; set OMP_TARGET_OFFLOAD=disabled";
  return nullptr;
}

/// Whether a team of one is the program's own wish, as under a false `if`.
bool is_region_turned_off() {
  return omp_get_level() > 0 && omp_get_max_threads() > 1 && omp_get_thread_limit() > 1 && omp_get_dynamic() == 0;
}

int decline(const char* where, const std::string& reason) {
  if (is_first_warning(topic::in_order, std::hash<std::string_view>()(where)))
    warn(concat(where, ": this loop stays OpenMP: ", reason));
  return pcc_openmp_end(0);
}

} // namespace

int threads_of_openmp_loop() { return this_loop.is_launching ? this_loop.answers.num_threads : 0; }

} // namespace pcc::runtime

// NOLINTNEXTLINE(cert-dcl50-cpp,modernize-avoid-variadic-functions): C must be able to call it.
int pcc_openmp_begin(const char* where, int flags, long teams, long threads, long limit, const char* obstacle,
                     int inputs, ...) {
  using namespace pcc::runtime;
  if ((flags & PCC_OPENMP_DEPENDS) != 0) {
#pragma omp taskwait
  }
  const pcc_openmp_answers answers = this_loop.answers = answers_for(flags, teams, threads, limit);
  if (const char* reason = general_obstacle(flags, answers)) return decline(where, reason);
  const bool has_team = (flags & PCC_OPENMP_BINDING) == PCC_OPENMP_CURRENT_TEAM;
  if (has_team && answers.num_threads == 1 && is_region_turned_off()) return 0;
  if (has_team && answers.num_threads > 1) {
    std::vector<team_input> own(inputs);
    va_list arguments;
    va_start(arguments, inputs);
    for (team_input& each : own)
      each = {va_arg(arguments, const char*), va_arg(arguments, const void*), va_arg(arguments, unsigned long)};
    va_end(arguments);
    team_meeting* meeting = team_meeting::join(answers.num_threads, own, obstacle);
    // At the barrier, the thread may have run tasks with loops of their own.
    this_loop.answers = answers;
    if (answers.thread_num > 0) return this_loop.has_run = meeting->serve(answers.thread_num), 0;
    this_loop.led = meeting;
    if (const std::string reason = meeting->lead(); !reason.empty()) return decline(where, reason);
  } else if (*obstacle != '\0') {
    return decline(where, obstacle);
  }
  cpu::share_through_openmp_tasks(!has_team);
  this_loop.is_launching = true;
  return 1;
}

int pcc_openmp_end(int launched) {
  using namespace pcc::runtime;
  cpu::share_through_openmp_tasks(false);
  this_loop.is_launching = false;
  if (team_meeting* meeting = std::exchange(this_loop.led, nullptr)) meeting->dismiss(launched);
  return launched;
}

int pcc_openmp_has_run() { return std::exchange(pcc::runtime::this_loop.has_run, 0); }

pcc_openmp_answers* pcc_openmp_ask() { return &pcc::runtime::this_loop.answers; }
