#include "schedule/verify.hpp"

#include "ir/verify.hpp"

#include <fmt/format.h>

namespace pcc::schedule {
namespace {

void require_of(const context& c, bool holds, const char* rule) {
  if (!holds) throw ir::broken_ir(c.kernel.where, rule);
}

void verify_value(const context& c, const expr& value, type wanted) {
  ir::verify_plan_value(c.kernel, value, wanted, [&](variable* v) { return c.constants().contains(v); });
}

void verify_one_step(const context& c, const step& s) {
  try {
    for (const expr& size : {s.groups, s.sized_local_bytes, s.scratch_bytes}) verify_value(c, size, type::i64);
    if (s.group_items) verify_value(c, s.group_items, type::i64);
    require_of(c, s.group_size > 0, "a group needs a work-item");
    require_of(c, !s.sized_local || s.sized_local->space == ir::space::local, "the sized array must be local");
    require_of(c, s.writes_partials == written_in(s.body).contains(c.partials),
               "a step must say whether it writes partial results");
    ir::verify_step(c.kernel, c.with_derived(s.body));
  } catch (const ir::broken_ir& broken) {
    throw ir::broken_ir(broken.where, fmt::format("in the step '{}': {}", s.name, broken.what()));
  }
}

void verify_choice(const context& c, const choice& options) {
  for (const option& o : options) verify(c, o);
  require_of(c, !options.empty() && constant_of(options.back().condition) == 1,
             "a choice must end with an option that has no condition");
}

void verify_strategies(const context& c, const strategies& all) {
  verify_value(c, all.may_tune, type::boolean);
  for (const choice& stage : all.tuned) verify_choice(c, stage);
  if (!all.fallback.empty() || !all.tuned.empty()) verify_choice(c, all.fallback);
}

} // namespace

void verify(const context& c, const nest& n) {
  block body = n.body;
  for (std::size_t k = n.axes.size(); k-- > 0;) {
    verify_value(c, n.axes[k].extent, type::i64);
    body = {repeat(n.axes[k].index, n.axes[k].extent, std::move(body))};
  }
  // A step starts the accumulators.
  for (const ir::accumulator& a : c.kernel.accumulators) body.insert(body.begin(), set(a.value, a.identity));
  ir::verify_step(c.kernel, c.with_derived(sequence(n.before, std::move(body), n.after)));
}

void verify(const context& c, const option& o) {
  verify_value(c, o.condition, type::boolean);
  require_of(c, o.step.has_value() == o.stages.empty(), "an option has either a step or stages");
  if (o.step) verify_one_step(c, *o.step);
  for (const choice& stage : o.stages) verify_choice(c, stage);
}

void verify(const kernel_schedule& all) {
  const context& c = *all.context;
  require_of(c, c.kernel.host_only || !all.device.fallback.empty(), "a device needs a fallback schedule");
  require_of(c, c.kernel.only_inspects || !all.host.fallback.empty(), "the host needs a fallback schedule");
  verify_strategies(c, all.host);
  verify_strategies(c, all.device);
  if (all.fits_32_bits) verify_value(c, all.fits_32_bits, type::boolean);
}

} // namespace pcc::schedule
