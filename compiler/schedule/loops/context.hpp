// What all the schedules of one kernel share.
#pragma once

#include "analysis/bounds.hpp"
#include "ir/kernel.hpp"
#include "schedule/loops/target.hpp"
#include "schedule/loops/usage.hpp"

#include <map>
#include <unordered_set>

namespace pcc::schedule {

class context {
public:
  explicit context(const ir::kernel& k, const schedule::target& facts = {});
  context(const context&) = delete;
  context& operator=(const context&) = delete;

  const ir::kernel& kernel;
  const schedule::target gpu;
  array* const scratch;
  array* const partials;
  const std::uint64_t packable; ///< as in pcc_kernel

  /// A field of pcc_target, as an i64. Only a plan may use it.
  static expr target(intrinsic field) { return ir::call(type::i64, field); }
  /// How many work-items keep the device busy.
  expr capacity() const { return target(intrinsic::target_compute_units) * gpu.resident_work_items; }

  variable* new_variable(std::string name, type t) const;
  array* new_array(std::string name, ir::space where, type t, std::int64_t elements) const;

  /// Local memory for at least so many words, which holds nothing between one exchange and the next.
  array* slots(type word, std::int64_t count);

  /// An i64 for a count or a position in the nest. It has 32 bits in the narrow variant of the kernel, as does all the
  /// arithmetic that is assigned to it.
  variable* new_index(std::string name);
  const variable_set& indices() const { return indices_; }

  /// Says that `index` stays below `count`.
  void set_count(variable* index, const expr& count) { bounds_.add_loop(index, count); }

  /// No less than any value of `count`, as a launch constant. Null if it depends on data, or has no close bound.
  expr estimate(const expr& count) const;

  /// A variable for the launch constant `value`, which is a count.
  expr derive(const std::string& name, const expr& value);

  /// `body`, after assignments to the derived variables that it needs.
  block with_derived(block body) const;
  /// `e` with their values in place of those.
  expr written_out(expr e) const;

  /// Whether `e` is known at the launch, and safe to evaluate even where the loop would not.
  bool is_launch_constant(const expr& e) const;

  const variable_set& constants() const { return constants_; }
  bool is_derived(const variable* v) const { return derived_variables_.contains(v); }
  variable_set accumulators() const;

private:
  variable_set constants_, indices_;
  block derived_;
  std::unordered_set<const variable*> derived_variables_;
  std::map<type, array*> slots_;
  analysis::bounds bounds_{[this](const expr& e) { return is_launch_constant(e); }};
};

} // namespace pcc::schedule
