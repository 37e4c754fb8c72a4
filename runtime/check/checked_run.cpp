#include "check/checked_run.hpp"

#include "check/access_checker.hpp"
#include "support/interpreter.hpp"

/// The services of checked variants.
struct pcc_checked_run {
  const pcc::table::checked_variant& variant;
  pcc_checker& checker;
  std::vector<pcc_slot> scratch;
};

pcc_i64 pcc_serve_check(pcc_checked_run* run, int service, const pcc_i64* arguments) {
  using enum pcc::bytecode::service;
  pcc_checker& checker = run->checker;
  switch (static_cast<pcc::bytecode::service>(service)) {
  case start_check: // (the counter's first value, scratch bytes)
    checker.name_iterations(run->variant.counter, arguments[0], run->variant.counter_step);
    run->scratch.resize((arguments[1] / sizeof(pcc_slot)) + 1);
    return pcc::runtime::address_of(run->scratch.data());
  case check_offset: // (site, offset, size, bytes, who), for an array that nobody else can reach
    if (arguments[1] < 0 || arguments[1] > arguments[3] - arguments[2])
      checker.report_outside(static_cast<int>(arguments[0]), arguments[1], {0, arguments[3]}, arguments[4]);
    return arguments[1];
  case size_local_array: return checker.size_local_array(static_cast<int>(arguments[0]), arguments[1]), 0;
  case start_group: return checker.start_group(), 0;
  case arrive: return checker.arrive(arguments[0]), 0;
  case pass_barrier: return checker.pass_barrier(static_cast<int>(arguments[0])), 0;
  default: __builtin_unreachable();
  }
}

namespace pcc::runtime {
namespace {

class check_interpreter final : interpreter {
public:
  explicit check_interpreter(pcc_checked_run& services) : interpreter(services.variant.program), services_(services) {}

  void run_with(std::span<const pcc_slot> scalars, const pcc_window* windows) {
    std::ranges::copy(scalars, &slot(0));
    set_windows(windows);
    run();
  }

private:
  pcc_i64 serve(bytecode::service wanted, std::span<const bytecode::reg> arguments) override {
    constexpr std::size_t most_arguments = 5;
    std::array<pcc_i64, most_arguments> values{};
    std::ranges::transform(arguments, values.begin(), [this](bytecode::reg each) { return integer(each); });
    return pcc_serve_check(&services_, static_cast<int>(wanted), values.data());
  }

  pcc_checked_run& services_;
};

} // namespace

void run_checked_variant(const void* source, const pcc_call* call, pcc_checker* checker) {
  const auto& [variant, compiled] = *static_cast<const check_source*>(source);
  pcc_checked_run services{*variant, *checker};
  const pcc_window* windows = checker->start(variant->sites);
  if (compiled != nullptr) return compiled(call->scalars, &services, windows);
  check_interpreter(services).run_with({call->scalars, static_cast<std::size_t>(call->kernel->scalar_count)}, windows);
}

} // namespace pcc::runtime
