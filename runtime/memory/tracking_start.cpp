#include "memory/tracking_start.hpp"

#include "device/devices.hpp"
#include "memory/forced_access.hpp"
#include "memory/interpose/hooks.hpp"
#include "memory/registry.hpp"
#include "memory/static_arrays.hpp"
#include "memory/tracking.hpp"
#include "support/process.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>

namespace pcc::runtime {
namespace {

constinit bool has_driver = false;

bool is_being_debugged() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("TracerPid:")) return !line.ends_with("\t0");
  return false;
}

/// These keep their own account of signals and of what memory holds.
bool is_instrumented(const object_list& objects) {
  return dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr || dlsym(RTLD_DEFAULT, "__msan_init") != nullptr ||
         std::ranges::any_of(objects, [](const loaded_object& each) { return each.name().starts_with("vgpreload"); });
}

/// Such a library reads memory with its locks held, or has a device do it. A static or a lazily loaded one is named
/// only by a string. MPI's own use of them is covered by its hooks.
bool uses_a_driver(const object_list& objects) {
  constexpr std::array<std::string_view, 7> drivers{"libcuda.so",    "libcudart.so", "libOpenCL.so", "libze_loader.so",
                                                    "libibverbs.so", "liburing.so",  "libaio.so"};
  std::vector<const loaded_object*> reached;
  for (const loaded_object& each : objects)
    if (each.is_program()) reached.push_back(&each);
  for (std::size_t k = 0; k < reached.size(); ++k) {
    if (reached[k]->mentions(drivers)) return true;
    for (const loaded_object& each : objects)
      if (reached[k]->needs(each) && !each.is_runtime() && !each.name().starts_with("libmpi") &&
          std::ranges::find(reached, &each) == reached.end())
        reached.push_back(&each);
  }
  return false;
}

void hook_libraries(const object_list& objects) {
  for (const auto hook : {hook_mpi, hook_clocks, hook_fork, hook_opencl}) hook(objects);
}

/// Why no page can be guarded, or null.
const char* start_guarding(const object_list& objects, bool insists) {
  if (!insists && is_being_debugged()) return "the program runs under a debugger";
  if (is_instrumented(objects)) return "the program runs under a checker that forbids tracking";
  if (!can_force_access()) return "this system does not let a process write to /proc/self/mem";
  if (!hook_signals(objects) || !hook_system_calls(objects))
    return "the executable defines some of the C library's functions itself";
  hook_openmp(objects);
  hook_libraries(objects);
  return nullptr;
}

/// A library that `dlopen` loads is not in the global scope while its constructors run.
bool is_loaded_with_program(const object_list& objects) {
  return objects.front().is_runtime() || dlsym(dlopen(nullptr, RTLD_LAZY), "pcc_run_loop") != nullptr;
}

bool resolve_in_storage(std::int64_t address, access_kind kind, bool is_repeat) {
  const std::shared_ptr<storage> data = find_storage(outer_pages(range{address, address + 1}));
  if (!data) return false;
  const std::lock_guard lock(data->mutex);
  return data->resolve_fault(address, kind, is_repeat);
}

void start_tracking_in(const object_list& objects) {
  const char* variable = std::getenv("PCC_TRACKING");
  const std::string_view setting = variable == nullptr ? "" : variable;
  tracking.has_guard_zones = is_instrumented(objects) || dlsym(RTLD_DEFAULT, "__asan_init") != nullptr;
  if (setting != "off") tracking.obstacle = start_guarding(objects, setting == "on");
  tracking.is_on = setting != "off" && tracking.obstacle == nullptr;
  has_driver = is_tracking() && uses_a_driver(objects);
  const auto explain = [](const char* reason) {
    if (is_tracking()) tracking.obstacle = reason;
  };
  // Libraries that came earlier may have saved their `free`.
  if (!is_loaded_with_program(objects)) return explain("libpcc was loaded by dlopen");
  if (has_driver && setting != "on") return explain("the program itself uses CUDA, OpenCL, RDMA or asynchronous I/O");
  if (!hook_allocator(objects)) explain("the program has an allocator of its own");
  if (has_guard_zones()) return;
  for (const loaded_object& each : objects)
    if (each.is_program()) add_static_arrays(each);
}

} // namespace

void start_tracking() {
  set_fault_resolver({may_be_tracked, resolve_in_storage});
  with_loaded_objects(start_tracking_in);
  if (has_driver) hook_cuda();
  // For the libraries that the program loads later.
  if (is_tracking()) call_before_loading_cuda(hook_cuda);
  call_before_loading_opencl(hook_random_numbers);
}

void notice_new_libraries() {
  struct sighting {
    process_mutex mutex;
    std::uint64_t loads = 0;
  };
  auto& last = immortal<sighting>();
  const std::lock_guard lock(last.mutex);
  if (const std::uint64_t loads = count_of_loads(); !is_tracking() || std::exchange(last.loads, loads) == loads) return;
  with_loaded_objects(hook_libraries);
}

} // namespace pcc::runtime
