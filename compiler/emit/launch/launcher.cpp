#include "emit/launch/launcher.hpp"

#include "emit/checked_variant.hpp"
#include "emit/launch/call_table.hpp"
#include "emit/launch/error_paths.hpp"
#include "emit/plan.hpp"
#include "emit/printer.hpp"

#include <pcc/detail/call.h>
#include <pcc/detail/encoding.hpp>

#include <fmt/ranges.h>
#include <utility>

namespace pcc::emit {
namespace {

std::string literal_of(table::loop& all) {
  table::encoder out;
  out(all);
  return quote(out.bytes);
}

std::string task_table(const planned_kernel& k) {
  return k.tasks.empty() ? "" : fmt::format("const pcc_task tasks[] = {{{}}};\n", fmt::join(k.tasks, ", "));
}

/// The braces that initialise a pcc_code.
std::string code_members(const std::string& scope, const planned_kernel& k) {
  return fmt::format("{{{}device_code, {}, {}}}", scope, k.tasks.empty() ? "nullptr" : scope + "tasks",
                     k.table.result_count == 0 ? "nullptr" : scope + "combine");
}

} // namespace

std::string generate_launcher(const ir::region& r, const parallelise::parallel_loop& loop,
                              const schedule::kernel_schedule& schedules,
                              const schedule::kernel_schedule& inspector_schedules,
                              const schedule::kernel_schedule& test_schedules) {
  const access_table listed(loop);
  const inspectors on_host = write_inspectors(r, loop, listed);
  table::loop all = describe_call(r, loop, listed, on_host);
  checked_code checked = checked_variant_of(*schedules.context, "check", (all.kernel.flags & PCC_PROVEN) == 0);
  all.checked = std::move(checked.table);
  std::string text = on_host.text + checked.text;

  const planned_kernel planned = plan_kernel(schedules);
  const int launch_flags = std::exchange(all.kernel, planned.table).flags;
  all.kernel.flags |= launch_flags;
  text += task_table(planned);
  std::vector<std::string> members{code_members("", planned), "{}"};
  if (loop.device_inspector) {
    const planned_kernel inspector = plan_kernel(inspector_schedules);
    all.inspector = {describe_device_inspector(loop, listed, on_host)};
    all.inspector[0].kernel = inspector.table;
    members.back() = code_members("on_device::", inspector);
  }

  members.emplace_back("{}");
  if (loop.dependence_test) {
    const planned_kernel test = plan_kernel(test_schedules);
    all.dependence_test = {describe_dependence_test(loop, on_host)};
    all.dependence_test[0].kernel = test.table;
    text += fmt::format("namespace dependence_test {{\n{}}}\n", task_table(test));
    members.back() = code_members("dependence_test::", test);
  }

  for (const char* name : {"inspect", "gather"})
    members.emplace_back(on_host.functions.contains(name) ? name : "nullptr");
  const auto add_replay = [&](bool is_needed, const char* name, const auto& paths) {
    if (is_needed) text += replay_function(name, r, paths);
    members.emplace_back(is_needed ? name : "nullptr");
  };
  add_replay(loop.kernel.output != nullptr, "replay", r.recorded_paths);
  add_replay(may_fail(r, loop.kernel), "fail", r.error_paths);
  return text + fmt::format("pcc_loop loop = {{PCC_ABI_VERSION, PCC_WORK_SCALE, kernel_id,\n{},\nrow_table, check, "
                            "check_rows, {}}};\n",
                            literal_of(all), fmt::join(members, ", "));
}

std::string generate_row_table(const ir::region& r, const parallelise::parallel_loop& loop) {
  const ir::kernel& k = loop.kernel;
  table::loop all = describe_call(r, loop, access_table(loop), {});
  all.kernel = describe_kernel(k);
  schedule::context c(k);
  checked_code checked = checked_variant_of(c, "check_rows", true);
  all.checked = std::move(checked.table);
  return checked.text + fmt::format("constexpr const char* row_table = {};\n", literal_of(all));
}

} // namespace pcc::emit
