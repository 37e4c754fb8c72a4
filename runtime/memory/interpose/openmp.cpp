// The CPU back end's own threads stand aside while the process uses OpenMP's.
#include "backends/cpu/cpu.hpp"
#include "memory/interpose/hooks.hpp"
#include "memory/interpose/word_hooks.hpp"

namespace pcc::runtime {
namespace {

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

} // namespace

// The regions of LLVM's runtime start with a call that has any number of arguments.
void hook_openmp(const object_list& objects) {
  if (definer_of(objects, "__kmpc_fork_call") == nullptr && word_hooks<region_starts, 8>::install(objects))
    cpu::watch_openmp_regions();
}

} // namespace pcc::runtime
