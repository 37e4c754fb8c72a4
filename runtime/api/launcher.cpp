// The one call that a translated loop makes: it computes the host's values, launches, and stores the results.
#include "api/call_builder.hpp"
#include "api/loaded_loop.hpp"
#include "api/owned_record.hpp"
#include "api/prepasses.hpp"
#include "api/serial.hpp"
#include "check/checking.hpp"
#include "execute/checkpoint.hpp"
#include "execute/gather.hpp"
#include "execute/last_private.hpp"
#include "execute/speculation.hpp"
#include "inspect/footprint.hpp"
#include "inspect/overlap.hpp"
#include "inspect/vtables.hpp"
#include "memory/host_access.hpp"
#include "memory/registry.hpp"
#include "support/handlers.hpp"
#include "support/interpreter.hpp"
#include "support/messages.hpp"
#include "support/ranges.hpp"
#include "support/settings.hpp"

#include <cstdarg>

namespace pcc::runtime {
namespace {

/// The record of a scratch array, for one launch.
struct last_private_record {
  owned_record start;
  pcc_i64 bytes = 0;
};

/// Runs the loop's program, and keeps its registers.
class launcher final : interpreter {
public:
  launcher(const pcc_loop& source, const loaded_loop& loaded, speculation& attempts, prepasses* shared = nullptr)
      : interpreter(loaded.table.program), source_(source), table_(loaded.table), kernel_(loaded.kernel),
        attempts_(attempts), shared_(shared) {}

  /// Whether the loop has not run, and another launcher should try.
  [[nodiscard]] bool must_repeat() const { return must_repeat_; }

  std::span<pcc_slot> roots() { return {&slot(0), static_cast<std::size_t>(table_.root_count)}; }

  [[gnu::cold]] void check_rows(const loaded_loop& variant) {
    launcher rows(source_, variant, attempts_);
    std::ranges::copy(roots(), rows.roots().begin());
    if (!rows.has_iterations()) return;
    const call_builder built(variant.table, variant.kernel, &rows.slot(0));
    if (built.call.independent_loops > 0) runtime::check_rows(built.call);
  }

  bool launch() { return table_.passes.bins.empty() ? launch_once() : launch_in_passes(); }

  pcc_i64 describe(const std::function<void(const pcc_call&)>& see) {
    if (!has_iterations()) return 0;
    see(call_builder(table_, kernel_, &slot(0)).call);
    return integer(table_.count);
  }

private:
  bool launch_once() {
    if (!has_iterations()) return false;
    call_builder built(table_, kernel_, &slot(0));
    if (table_.prepass.is_idle) return finish(built.call);
    if (fetches_ && !refresh_fetched(built.call)) return false;
    if (needs_checkpoint(built.call)) save_arrays(built.call);
    return launch(built.call) && finish(built.call);
  }

  /// For a loop with an arg-reduction in each of its bins.
  [[gnu::noinline]] bool launch_in_passes() {
    std::vector<pcc_bins> bins;
    bins.reserve(table_.passes.bins.size());
    for (const auto& [array, period] : table_.passes.bins) bins.push_back({array, period});
    pcc_passes passes{bins.data(), static_cast<int>(bins.size()), table_.passes.needs_first ? 1 : 0,
                      table_.passes.may_be_spoilt ? 1 : 0};
    passes_ = &passes;
    try {
      while (has_iterations()) {
        call_builder built(table_, kernel_, &slot(0));
        if (pcc_begin_pass(&passes, &built.call) == 0) continue;
        if (fetches_ && !refresh_fetched(built.call)) break;
        if (passes.number == PCC_LAST_PASS && needs_checkpoint(built.call)) save_arrays(built.call);
        const bool launched = launch(built.call);
        if (launched) take_results(built.call);
        if (launched && has_aborted()) {
          recover(built.call);
          break;
        }
        if (pcc_end_pass(&passes, launched ? 1 : 0) != 0) return launched && finish(built.call);
      }
    } catch (...) {
      pcc_end_passes(&passes);
      throw;
    }
    pcc_end_passes(&passes);
    return false;
  }

  bool has_iterations() {
    run();
    return integer(table_.count) > 0;
  }

  bool launch(pcc_call& call) {
    if (!table_.gathers) return pcc_launch(&call) != 0;
    return launch_gathered({call, source_.gather, static_cast<int>(table_.scalars.size()), table_.tests_rows},
                           saved_ || table_.epilogue.may_abort ? &saved_rows_.emplace() : nullptr);
  }

  /// Returns false if the host's values are out of date.
  [[gnu::noinline]] bool refresh_fetched(pcc_call& call) {
    if (call.independent_loops > 0) must_repeat_ = !attempts_.refresh_fetched(call);
    if (call.independent_loops == 0) await_jobs_on_exposed_memory();
    return !must_repeat_;
  }

  [[nodiscard]] bool needs_checkpoint(const pcc_call& call) const {
    const table::epilogue& after = table_.epilogue;
    return after.needs_checkpoint || (may_be_caught_ && !after.can_start_again) ||
           (after.may_abort && !is_idempotent(call));
  }

  void take_results(const pcc_call& call) {
    for (const pcc_slot* result = call.results; const table::reg each : table_.epilogue.results) slot(each) = *result++;
  }

  /// Follows `take_results`.
  bool has_aborted() { return table_.epilogue.may_abort && integer(table_.epilogue.failure[0]) < 0; }

  [[gnu::cold]] bool recover(pcc_call& call) {
    undo();
    const auto reason = static_cast<table::abort_reason>(-integer(table_.epilogue.failure[0]));
    must_repeat_ = attempts_.recover(reason, integer(table_.epilogue.failure[2]));
    if (must_repeat_) return false;
    await_jobs_on_exposed_memory();
    return run_in_order(call, table::text_of(reason));
  }

  bool run_in_order(pcc_call& call, const char* reason) {
    limit_independence(call, 0, reason);
    return launch(call);
  }

  [[gnu::noinline]] void save_arrays(pcc_call& call) {
    // Rows are saved once they are known.
    pcc_call without_rows = call;
    without_rows.access_count -= table_.gathers ? 2 : 0;
    if (call.independent_loops > 0 && !saved_.emplace().save(without_rows))
      limit_independence(call, 0, "it may have to be undone, and nothing shows all the memory that it writes");
  }

  void undo() const {
    if (saved_) saved_->restore();
    if (saved_rows_) saved_rows_->restore();
  }

  /// Returns false if the loop must start again, in order.
  bool finish(pcc_call& call) {
    take_results(call);
    if (has_aborted()) return recover(call);
    attempts_.succeed();
    const table::epilogue& after = table_.epilogue;
    if (!after.faults.empty()) run(after.faults_entry);
    for (const auto& [happened, message] : after.faults) {
      if (slot(happened) == 0) continue;
      if (!after.can_start_again && !saved_) throw error(location(kernel_) + message);
      undo();
      return run_in_order(call, message.c_str());
    }
    for (std::size_t k = 0; k < after.last_privates.size(); ++k) {
      if (!scratch(k).has_dependence()) continue;
      undo();
      return run_in_order(
          call, concat("its iterations depend on each other through '", after.last_privates[k].name, "'").c_str());
    }
    const bool has_failed = !after.failure.empty() && integer(after.failure[0]) != 0;
    if (source_.replay != nullptr)
      pcc_replay_output(&kernel_, source_.replay, has_failed ? integer(after.failure[1]) : INT64_MAX);
    if (has_failed) take_error_path(after.failure);
    for (std::size_t k = 0; k < after.last_privates.size(); ++k)
      scratch(k).copy_out(integer(after.last_privates[k].start));
    if (!after.stores.empty()) run(after.entry);
    // The loop may never have assigned the variable, and then another thread may own it.
    for (const auto& [address, value, before, size] : after.stores)
      if (slot(value) != slot(before)) pcc_write(pointer_to(integer(address)), &slot(value), size);
    return true;
  }

  [[nodiscard]] last_private scratch(std::size_t number) const {
    return {records_[number].start.get(), records_[number].bytes, table_.epilogue.last_privates[number].word};
  }

  [[gnu::cold]] void take_error_path(const std::vector<table::reg>& failure) {
    std::vector<pcc_slot> record{slot(failure[1]), 0, slot(failure[0])};
    for (const table::reg argument : std::span(failure).subspan(2)) record.push_back(slot(argument));
    source_.fail(record.data());
  }

  pcc_i64 serve(bytecode::service wanted, std::span<const bytecode::reg> x) override {
    using enum bytecode::service;
    switch (wanted) {
    case read_uniform: {
      pcc_i64 value = 0;
      pcc_read(&value, pointer_to(integer(x[0])), static_cast<int>(integer(x[1])), static_cast<int>(integer(x[2])));
      return value;
    }
    case check_uniform:
      return check_element(table_.uniform_elements[integer(x[0])], integer(x[1]), integer(x[2]), integer(x[3])), 0;
    case open_output: return pcc_open_output(integer(x[0]));
    case open_record: return open_record_number(integer(x[0]), integer(x[1]));
    case block_bytes: return bytes_of_block(integer(x[0]));
    case prepass_slots:
    case prepass_array:
    case iteration_limit:
    case grow_vector: {
      std::array<pcc_i64, 4> arguments{};
      std::ranges::transform(x, arguments.begin(), [&](bytecode::reg each) { return integer(each); });
      return shared_->serve(wanted, arguments);
    }
    case vtable_address: return runtime::vtable_address(integer(x[0]), integer(x[1]), integer(x[2]) != 0);
    case may_be_caught:
      may_be_caught_ = may_be_caught_outside(reinterpret_cast<const void*>(&pcc_run_loop));
      return may_be_caught_ ? 1 : 0;
    case stack_depth: return attempts_.needs().stack_depth;
    case arena_bytes: return attempts_.needs().arena_bytes;
    case fetched_address: return fetches_ = true, address_of(attempts_.needs().fetched.words().data());
    case fetched_bytes: return std::int64_t(attempts_.needs().fetched.words().size_bytes());
    case pass_number: return passes_->number == 0 ? PCC_LAST_PASS : passes_->number;
    case pass_selects_nothing: return passes_->number == 0 || passes_->selects_nothing != 0 ? 1 : 0;
    default: return describe_bins(wanted, passes_->bins[integer(x[0])]);
    }
  }

  static pcc_i64 describe_bins(bytecode::service wanted, const pcc_bins& bins) {
    using enum bytecode::service;
    switch (wanted) {
    case bins_low: return bins.low;
    case bins_raised: return address_of(bins.raised);
    case bins_earlier: return address_of(bins.earlier);
    case bins_raised_bytes: return bins.raised != nullptr ? bins.bytes : 0;
    case bins_earlier_bytes: return bins.earlier != nullptr ? bins.bytes : 0;
    default: __builtin_unreachable();
    }
  }

  /// -1 unless the pointer is known to start an allocation.
  static pcc_i64 bytes_of_block(pcc_i64 pointer) {
    const auto data = allocation_around(pointer);
    return data && data->bytes().low == pointer ? data->bytes().size() : -1;
  }

  static void check_element(const table::uniform_element& facts, pcc_i64 address, pcc_i64 base, pcc_i64 extent) {
    if (const pcc_i64 offset = address - base; offset < 0 || offset > extent - facts.size)
      throw_outside(concat(facts.file, ":", facts.line, ": "),
                    {facts.container.c_str(), pointer_to(base), extent, facts.element}, offset, " in every iteration");
  }

  pcc_i64 open_record_number(pcc_i64 number, pcc_i64 bytes) {
    if (number >= std::ssize(records_)) records_.resize(number + 1);
    records_[number] = {{pcc_open_record(bytes), {}}, bytes};
    return address_of(records_[number].start.get());
  }

  const pcc_loop& source_;
  const table::loop& table_;
  const pcc_kernel& kernel_;
  speculation& attempts_;
  std::vector<last_private_record> records_;
  std::optional<checkpoint> saved_, saved_rows_;
  pcc_passes* passes_ = nullptr;
  bool fetches_ = false, must_repeat_ = false, may_be_caught_ = false;
  prepasses* shared_;
};

/// Launches a loop and its prepasses, which have the same roots.
class chain_launcher final : public prepasses {
public:
  chain_launcher(pcc_loop& last, std::span<const pcc_slot> roots) : prepasses(last), roots_(roots) {}

private:
  template <class Action> auto with_launcher(pcc_loop& loop, const Action& action) {
    speculation attempts(load(loop).kernel);
    launcher one(loop, load(loop), attempts, this);
    std::ranges::copy(roots_, one.roots().begin());
    return action(one);
  }
  pcc_i64 describe(pcc_loop& loop, const std::function<void(const pcc_call&)>& see) override {
    return with_launcher(loop, [&](launcher& one) { return one.describe(see); });
  }
  bool launch(pcc_loop& loop) override {
    return with_launcher(loop, [](launcher& one) { return one.launch(); });
  }

  std::span<const pcc_slot> roots_;
};

} // namespace
} // namespace pcc::runtime

// NOLINTNEXTLINE(cert-dcl50-cpp,modernize-avoid-variadic-functions): C must be able to call it.
int pcc_run_loop(pcc_loop* loop, ...) {
  using namespace pcc::runtime;
  const loaded_loop& loaded = load(*loop);
  if (current_settings().is_serial && leave_to_program(loaded)) return 0;
  for (speculation attempts(loaded.kernel);;) {
    launcher one(*loop, loaded, attempts);
    va_list arguments;
    va_start(arguments, loop);
    for (pcc_slot& root : one.roots()) root = va_arg(arguments, pcc_i64);
    va_end(arguments);

    if (loaded.rows) one.check_rows(*loaded.rows);
    const bool has_run = loaded.table.prepass.slot_count > 0 ? chain_launcher(*loop, one.roots()).run() : one.launch();
    if (!one.must_repeat()) return has_run ? 1 : 0;
  }
}
