#include "memory/interpose/openmp.hpp"

#include "backends/cpu/cpu.hpp"
#include "memory/interpose/hooks.hpp"
#include "memory/interpose/word_hooks.hpp"

#include <algorithm>
#include <atomic>

namespace pcc::runtime {
namespace {

/// The CPU back end's own threads stand aside while the process uses OpenMP's.
struct region_start {
  const char* name;
  callers scope = callers::all;

  [[nodiscard]] static long run(const word_call<8>& call) { return cpu::note_openmp_region(), call.proceed(); }
};

constexpr auto region_starts = std::to_array<region_start>({{"GOMP_parallel"},
                                                            {"GOMP_parallel_reductions"},
                                                            {"GOMP_parallel_sections"},
                                                            {"GOMP_parallel_loop_static"},
                                                            {"GOMP_parallel_loop_dynamic"},
                                                            {"GOMP_parallel_loop_guided"},
                                                            {"GOMP_parallel_loop_runtime"},
                                                            {"GOMP_parallel_loop_nonmonotonic_dynamic"},
                                                            {"GOMP_parallel_loop_nonmonotonic_guided"},
                                                            {"GOMP_parallel_loop_nonmonotonic_runtime"},
                                                            {"GOMP_parallel_loop_maybe_nonmonotonic_runtime"}});

void (*announce_thread_number)() = nullptr;
constinit std::array<int (*)(), 2> system_thread_number{};

template <int Language> int on_thread_number() {
  announce_thread_number();
  return system_thread_number[Language]();
}

bool uses_teams(const loaded_object& code) {
  if (code.is_runtime()) return false;
  // It is OpenMP's runtime, or is linked with a copy.
  if (!code.definitions("omp_get_num_threads").empty()) return code.is_executable();
  return std::ranges::any_of(code.references(), [](const loaded_object::reference& each) {
    return each.name.starts_with("GOMP_") || each.name.starts_with("__kmpc_") ||
           each.name.starts_with("omp_get_num_threads");
  });
}

} // namespace

team_use watch_team_use(void (*announce)()) {
  static constinit std::atomic<team_use> use = team_use::none;
  static constinit std::atomic<std::uint64_t> loads_seen = 0;
  if (use != team_use::none) return use;
  const std::uint64_t loads = count_of_loads();
  if (loads == loads_seen) return use;
  // One thread at a time has the list.
  with_loaded_objects([&](const object_list& objects) {
    if (use != team_use::none || std::ranges::none_of(objects, uses_teams)) return;
    announce_thread_number = announce;
    const std::array hooks{hook("omp_get_thread_num", on_thread_number<0>, system_thread_number[0]),
                           hook("omp_get_thread_num_", on_thread_number<1>, system_thread_number[1])};
    use = redirect(objects, hooks) ? team_use::watched : team_use::unwatched;
  });
  loads_seen = loads;
  return use;
}

// The regions of LLVM's runtime start with a call that has any number of arguments.
void hook_openmp(const object_list& objects) {
  if (definer_of(objects, "__kmpc_fork_call") == nullptr && word_hooks<region_starts, 8>::install(objects))
    cpu::watch_openmp_regions();
}

} // namespace pcc::runtime
