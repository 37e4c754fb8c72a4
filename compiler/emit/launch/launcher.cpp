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

std::string task_table(const std::string& scope, const planned_kernel& k) {
  std::string list;
  for (const std::string& task : k.tasks) list += own_name(task) + ", ";
  return list.empty() ? "" : fmt::format("static const pcc_task {}[] = {{{}}};\n", own_name(scope + "tasks"), list);
}

/// The braces that initialise a pcc_code.
std::string code_members(const std::string& scope, const planned_kernel& k, const kernel_code& code) {
  return fmt::format("{{{}, {}, {}}}", code.references.contains(scope) ? code.references.at(scope) : "{0}",
                     k.tasks.empty() ? "0" : own_name(scope + "tasks"),
                     k.table.result_count == 0 ? "0" : own_name(scope + "combine"));
}

} // namespace

std::string generate_launcher(const ir::region& r, const parallelise::parallel_loop& loop,
                              const schedule::kernel_schedule& schedules,
                              const schedule::kernel_schedule& inspector_schedules,
                              const schedule::kernel_schedule& test_schedules, const kernel_code& code) {
  const access_table listed(loop);
  const inspectors on_host = write_inspectors(r, loop, listed);
  table::loop all = describe_call(r, loop, listed, on_host);
  checked_code checked = checked_variant_of(*schedules.context, "check", (all.kernel.flags & PCC_PROVEN) == 0);
  all.checked = std::move(checked.table);
  std::string text = on_host.text + checked.text;

  const planned_kernel planned = plan_kernel(schedules);
  const int launch_flags = std::exchange(all.kernel, planned.table).flags;
  all.kernel.flags |= launch_flags;
  text += task_table("", planned);
  std::vector<std::string> members{code_members("", planned, code), "{{0}}"};
  if (loop.device_inspector) {
    const planned_kernel inspector = plan_kernel(inspector_schedules);
    all.inspector = {describe_device_inspector(loop, listed, on_host)};
    all.inspector[0].kernel = inspector.table;
    members.back() = code_members(inspector_scope, inspector, code);
  }

  members.emplace_back("{{0}}");
  if (loop.dependence_test) {
    const planned_kernel test = plan_kernel(test_schedules);
    all.dependence_test = {describe_dependence_test(loop, on_host)};
    all.dependence_test[0].kernel = test.table;
    text += task_table(test_scope, test);
    members.back() = code_members(test_scope, test, code);
  }

  for (const char* name : {"inspect", "gather"})
    members.emplace_back(on_host.functions.contains(name) ? own_name(name) : "0");
  const auto add_replay = [&](bool is_needed, const char* name, const auto& paths) {
    if (is_needed) text += replay_function(name, r, paths);
    members.emplace_back(is_needed ? own_name(name) : "0");
  };
  add_replay(loop.kernel.output != nullptr, "replay", r.recorded_paths);
  add_replay(may_fail(r, loop.kernel), "fail", r.error_paths);
  members.emplace_back("PCC_PREPASS");
  return text + fmt::format("static pcc_loop {} = {{PCC_ABI_VERSION, PCC_WORK_SCALE, PCC_KERNEL_ID,\n{},\n"
                            "PCC_ROW_TABLE, {}, PCC_CHECK_ROWS, {}}};\n",
                            own_name("loop"), literal_of(all), checked.function, fmt::join(members, ", "));
}

std::string generate_row_table(const ir::region& r, const parallelise::parallel_loop& loop) {
  const ir::kernel& k = loop.kernel;
  table::loop all = describe_call(r, loop, access_table(loop), {});
  all.kernel = describe_kernel(k);
  schedule::context c(k);
  checked_code checked = checked_variant_of(c, "check_rows", true);
  all.checked = std::move(checked.table);
  return checked.text +
         fmt::format("#define PCC_CHECK_ROWS {}\n#define PCC_ROW_TABLE {}\n", checked.function, literal_of(all));
}

std::string kernel_definition(const std::string& name, std::uint64_t id, const std::string& host,
                              const std::string& launch) {
  return fmt::format("#define PCC_KERNEL {}\n#define PCC_KERNEL_ID {:#x}ULL\n{}#line 1 \"<pcc launcher>\"\n{}"
                     "#undef PCC_KERNEL\n#undef PCC_KERNEL_ID\n#undef PCC_ROW_TABLE\n#undef PCC_CHECK_ROWS\n"
                     "#undef PCC_PREPASS\n",
                     name, id, host, launch);
}

} // namespace pcc::emit
