#include "check/checked_run.hpp"

#include "check/access_checker.hpp"
#include "support/interpreter.hpp"

namespace pcc::runtime {
namespace {

class checked_run final : interpreter {
public:
  checked_run(const table::checked_variant& variant, pcc_checker& checker)
      : interpreter(variant.program), variant_(variant), checker_(checker) {}

  void run_with(std::span<const pcc_slot> scalars) {
    std::ranges::copy(scalars, &slot(0));
    run();
  }

private:
  pcc_i64 serve(bytecode::service wanted, std::span<const bytecode::reg> x) override {
    const auto number = [&](int k) { return static_cast<int>(integer(x[k])); };
    switch (wanted) {
    case bytecode::service::start_check:
      set_windows(checker_.start(variant_.sites, variant_.counter, integer(x[0]), variant_.counter_step));
      scratch_.resize((integer(x[1]) / sizeof(pcc_slot)) + 1);
      return address_of(scratch_.data());
    case bytecode::service::check_offset:
      return check_offset(number(0), integer(x[1]), integer(x[2]), integer(x[3]), integer(x[4]));
    case bytecode::service::size_local_array: checker_.size_local_array(number(0), integer(x[1])); break;
    case bytecode::service::start_group: checker_.start_group(); break;
    case bytecode::service::arrive: checker_.arrive(integer(x[0])); break;
    case bytecode::service::pass_barrier: checker_.pass_barrier(number(0)); break;
    default: __builtin_unreachable();
    }
    return 0;
  }

  /// For an array of so many `bytes` that nobody else can reach.
  [[nodiscard]] pcc_i64 check_offset(int site, pcc_i64 offset, pcc_i64 size, pcc_i64 bytes, pcc_i64 who) const {
    if (offset < 0 || offset > bytes - size) checker_.report_outside(site, offset, {0, bytes}, who);
    return offset;
  }

  const table::checked_variant& variant_;
  pcc_checker& checker_;
  std::vector<pcc_slot> scratch_;
};

} // namespace

void interpret_checked(const void* variant, const pcc_call* call, pcc_checker* checker) {
  checked_run(*static_cast<const table::checked_variant*>(variant), *checker)
      .run_with({call->scalars, static_cast<std::size_t>(call->kernel->scalar_count)});
}

} // namespace pcc::runtime
