#include "emit/plan.hpp"

#include "emit/bytecode/assembler.hpp"

#include <pcc/detail/call.h>

namespace pcc::emit {
namespace {

using bytecode::service;
using schedule::choice;
using schedule::option;
using table::plan_input;

std::optional<plan_input> input_for(const ir::expr& e) {
  switch (e->callee) {
  case ir::intrinsic::target_is_gpu: return plan_input::is_gpu;
  case ir::intrinsic::target_compute_units: return plan_input::compute_units;
  case ir::intrinsic::target_max_group_size: return plan_input::max_group_size;
  case ir::intrinsic::target_local_memory: return plan_input::local_memory;
  case ir::intrinsic::target_scratch_bytes: return plan_input::scratch_bytes;
  case ir::intrinsic::target_aliased: return plan_input::aliased;
  case ir::intrinsic::target_independent_loops: return plan_input::independent_loops;
  case ir::intrinsic::target_narrow: return plan_input::narrow;
  case ir::intrinsic::target_reproducible: return plan_input::reproducible;
  case ir::intrinsic::target_packed: return plan_input::packed;
  case ir::intrinsic::target_has_matrix_units: return plan_input::has_matrix_units;
  case ir::intrinsic::target_has_vectors: return plan_input::has_vectors;
  case ir::intrinsic::target_has_wide_vectors: return plan_input::has_wide_vectors;
  default: return std::nullopt;
  }
}

bool is_size_free(const ir::expr& condition) {
  return !any_of(condition, [](const ir::expr& e) { return e->variable || e->array; });
}

bool is_size_free(const choice& options) {
  return std::ranges::all_of(options, [](const option& o) {
    return is_size_free(o.condition) && o.step && o.step->groups->name == "task_count" &&
           constant_of(o.step->scratch_bytes) == 0;
  });
}

/// Writes the program for the host or for devices.
class plan_writer {
public:
  plan_writer(const schedule::context& c, planned_kernel& out, bool on_device)
      : context_(c), out_(out), on_device_(on_device),
        code_(first_scalar + static_cast<int>(c.kernel.scalars.size() + c.kernel.arrays.size())) {
    reg input = first_scalar;
    for (const ir::variable* v : c.kernel.scalars) scalars_[v] = input++;
    for (const ir::array* a : c.kernel.arrays) code_.bind(a, input++);
  }

  bytecode::program write(const schedule::strategies& all, const ir::expr& fits_32_bits) {
    if (!all.tuned.empty())
      code_.when(value_of(all.may_tune), [&] {
        if (on_device_)
          set_variant(select(fits_32_bits, ir::integer(PCC_VARIANT_NARROW), ir::integer(PCC_VARIANT_WIDE)));
        for (const choice& stage : all.tuned) choose(stage, true);
        code_.emit({opcode::stop});
      });
    if (on_device_) set_variant(ir::integer(PCC_VARIANT_FALLBACK));
    if (!all.fallback.empty()) choose(all.fallback, false);
    return code_.finish();
  }

private:
  static constexpr reg first_scalar = static_cast<reg>(plan_input::count);

  ir::expr input(reg number, ir::type t) {
    auto [known, is_new] = inputs_.try_emplace(number, nullptr);
    if (is_new) code_.bind(known->second = context_.new_variable("input", t), number);
    return use(known->second);
  }

  /// Each path computes only the derived values that it needs.
  reg value_of(const ir::expr& e) {
    return code_.value_of(rewrite(context_.written_out(e), [&](const ir::expr& part) {
      if (const auto field = input_for(part)) return input(static_cast<reg>(*field), part->type);
      const auto scalar = scalars_.find(part->variable);
      if (scalar == scalars_.end()) return part;
      // A slot has zeros after its value.
      const ir::type t = part->type;
      return is_signed(t) && size_of(t) < 8 ? convert(t, input(scalar->second, unsigned_of(t)))
                                            : input(scalar->second, t);
    }));
  }

  void set_variant(const ir::expr& number) { code_.call_service(service::set_variant, {value_of(number)}); }

  void choose(const choice& options, bool tuning) {
    if (options.size() == 1) return take(options.front());
    std::vector<reg> arguments{code_.constant(tuning ? 1 : 0)};
    for (const option& o : options)
      arguments.push_back(value_of(convert(ir::type::i64, o.condition) * ir::integer(o.outclasses ? 2 : 1)));
    take_number(code_.call(opcode::call, static_cast<int>(service::choose), arguments), options, 0);
  }

  void take_number(reg chosen, const choice& options, std::size_t first) {
    if (first + 1 == options.size()) return take(options.back());
    code_.when(
        code_.pure(opcode::equal, {chosen, code_.constant(static_cast<std::int64_t>(first))}),
        [&] { take(options[first]); }, [&] { take_number(chosen, options, first + 1); });
  }

  void take(const option& o) {
    for (const choice& stage : o.stages) choose(stage, false);
    if (!o.step) return;
    const schedule::step& s = *o.step;
    std::vector<table::step>& steps = out_.table.steps;
    const reg number = code_.constant(std::ssize(steps));
    steps.push_back({.entry = on_device_ ? s.name : "",
                     .task = on_device_ ? -1 : task_number(s.name),
                     .group_size = s.group_size,
                     .sizes_groups = s.group_items != nullptr,
                     .writes_partials = s.writes_partials});
    const reg groups = value_of(s.groups), scratch = value_of(s.scratch_bytes);
    if (!s.group_items) code_.call_service(service::add_step, {number, groups, scratch});
    else
      code_.call_service(service::add_step,
                         {number, groups, scratch, value_of(s.group_items), value_of(s.sized_local_bytes)});
  }

  int task_number(const std::string& name) {
    const auto place = std::ranges::find(out_.tasks, name) - out_.tasks.begin();
    if (place == std::ssize(out_.tasks)) out_.tasks.push_back(name);
    return static_cast<int>(place);
  }

  const schedule::context& context_;
  planned_kernel& out_;
  bool on_device_;
  assembler code_;
  std::map<const ir::variable*, reg> scalars_;
  std::map<reg, ir::variable*> inputs_;
};

} // namespace

table::kernel describe_kernel(const ir::kernel& k) {
  bool uses_double = false;
  visit(k.loop.body, [&](const ir::expr& e) { uses_double |= e->type == ir::type::f64; });
  table::kernel made{.flags = (k.strict_fp ? PCC_STRICT_FP : 0) | (uses_double ? PCC_USES_DOUBLE : 0) |
                              (k.host_only ? PCC_HOST_ONLY : 0),
                     .name = k.name,
                     .file = *k.where.file,
                     .line = k.where.line,
                     .collapsed_loops = k.collapsed_loops,
                     .result_count = static_cast<int>(k.accumulators.size())};
  for (const ir::variable* v : k.scalars) made.scalar_sizes.push_back(size_of(v->type));
  for (const ir::accumulator& a : k.scan.empty() ? std::span<const ir::accumulator>() : k.accumulators) {
    const bool is_scanned = std::ranges::any_of(k.scan, [&](const ir::scan_level& level) {
      return std::ranges::count(level.state, a.value, &ir::accumulator::value) != 0;
    });
    const auto start = std::ranges::find(k.scalars, a.identity->variable);
    made.scan_starts.push_back(is_scanned && start != k.scalars.end() ? static_cast<int>(start - k.scalars.begin())
                                                                      : 0);
  }
  return made;
}

planned_kernel plan_kernel(const schedule::kernel_schedule& schedules) {
  const schedule::context& c = *schedules.context;
  planned_kernel out{describe_kernel(c.kernel)};
  if (!c.kernel.only_inspects) out.table.packable = c.packable;
  const schedule::strategies& host = schedules.host;
  if (is_size_free(host.may_tune) && is_size_free(host.fallback) &&
      std::ranges::all_of(host.tuned, [](const choice& stage) { return is_size_free(stage); }))
    out.table.flags |= PCC_SIZE_FREE_PLAN;
  out.table.host_plan = plan_writer(c, out, false).write(schedules.host, nullptr);
  out.table.device_plan = plan_writer(c, out, true).write(schedules.device, schedules.fits_32_bits);
  return out;
}

} // namespace pcc::emit
