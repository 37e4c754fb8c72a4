// A launch on plain memory returns at once, so the program's own timers first wait for it.
#include "device/thread_state.hpp"
#include "memory/interpose/borrowing.hpp"
#include "memory/interpose/hooks.hpp"

#include <sys/resource.h>

namespace pcc::runtime {
namespace {

constexpr std::array integer_clocks{"clock_gettime",
                                    "gettimeofday",
                                    "timespec_get",
                                    "time",
                                    "clock",
                                    "times",
                                    "getrusage",
                                    "_ZNSt6chrono3_V212steady_clock3nowEv",
                                    "_ZNSt6chrono3_V212system_clock3nowEv",
                                    "_ZNSt3__16chrono12steady_clock3nowEv",
                                    "_ZNSt3__16chrono12system_clock3nowEv"};
constexpr std::array real_clocks{"omp_get_wtime", "MPI_Wtime"};

/// No clock takes more than two integers or pointers.
template <class Result, const auto& Names> struct clock_hooks {
  static inline constinit std::array<Result (*)(long, long), Names.size()> originals{};

  template <std::size_t Row> static Result read(long first, long second) {
    thread_state* const thread = per_thread<thread_state>::find();
    if (thread != nullptr && !is_in_critical_section()) thread->unseen.finish();
    // The kernel fills these in.
    constexpr std::string_view name = Names[Row];
    loan lent;
    if (name == "clock_gettime" || name == "getrusage" || name == "times")
      lent.add(bytes_at(name == "times" ? first : second, sizeof(rusage)), true);
    return originals[Row](first, second);
  }

  static bool install(const object_list& objects) {
    const auto hooks = [&]<std::size_t... Row>(std::index_sequence<Row...>) {
      return std::array{hook(Names[Row], read<Row>, originals[Row], callers::program)...};
    };
    return redirect(objects, hooks(std::make_index_sequence<Names.size()>()));
  }
};

} // namespace

bool hook_clocks(const object_list& objects) {
  return clock_hooks<long, integer_clocks>::install(objects) && clock_hooks<double, real_clocks>::install(objects);
}

} // namespace pcc::runtime
