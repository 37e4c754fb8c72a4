// The child of a fork has no device, so its data comes to the host first. A handler of pthread_atfork would also run
// when a driver starts its compiler, while a launch is waiting for that.
#include "memory/interpose/hooks.hpp"
#include "memory/interpose/word_hooks.hpp"
#include "memory/registry.hpp"
#include "support/failure.hpp"

namespace pcc::runtime {
namespace {

struct forking_function {
  const char* name;
  callers scope = callers::program;

  [[nodiscard]] static long run(const word_call<4>& call) {
    for (const auto& data : all_storages()) {
      if (is_in_critical_section() || !data->is_exposed() || data->is_at_home()) continue;
      const access_region all = region_of(data->bytes(), PCC_READS, data.get());
      const std::lock_guard lock(data->mutex);
      record_failure_of([&] { data->acquire_on_host({&all, 1}); });
    }
    return call.proceed();
  }
};

constexpr auto forking_functions = std::to_array<forking_function>({{"fork"}, {"daemon"}, {"forkpty"}});

} // namespace

bool hook_fork(const object_list& objects) { return word_hooks<forking_functions, 4>::install(objects); }

} // namespace pcc::runtime
