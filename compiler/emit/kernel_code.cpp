#include "emit/kernel_code.hpp"

#include "emit/blob.hpp"
#include "emit/combine.hpp"
#include "emit/entries.hpp"

namespace pcc::emit {
namespace {

using schedule::choice;
using schedule::option;
using schedule::step;

void collect_steps(choice& options, std::vector<step*>& all) {
  for (option& o : options) {
    if (o.step) all.push_back(&*o.step);
    for (choice& stage : o.stages) collect_steps(stage, all);
  }
}

/// Gives each step a name of its own, which starts with `prefix`.
named_steps name_steps(schedule::strategies& all, const std::string& prefix) {
  named_steps found;
  for (choice& stage : all.tuned) collect_steps(stage, found.tuned);
  collect_steps(all.fallback, found.fallback);
  for (step* s : found.fallback) s->name = "fallback";
  std::map<std::string, int> uses;
  for (const auto* list : {&found.tuned, &found.fallback})
    for (step* s : *list) {
      const int use = ++uses[s->name];
      s->name = prefix + '_' + s->name + (use == 1 ? "" : std::to_string(use));
    }
  return found;
}

void explain(const std::vector<choice>& stages, const std::string& where, std::vector<std::string>& sentences) {
  for (std::size_t n = 0; n < stages.size(); ++n) {
    const std::string head = where + (stages.size() == 1 ? "" : ", part " + std::to_string(n + 1));
    std::string link = ": ";
    for (const option& o : stages[n])
      if (!o.summary.empty()) sentences.push_back(head + std::exchange(link, ", or else: ") + o.summary);
  }
}

} // namespace

kernel_code generate_kernel_code(schedule::kernel_schedule& schedules, const std::string& scope) {
  const schedule::context& c = *schedules.context;
  const ir::kernel& k = c.kernel;
  kernel_code code;
  explain(schedules.device.tuned, "on a device", code.explanation);
  explain(schedules.host.tuned.empty() && !k.only_inspects ? std::vector<choice>{choice{schedules.host.fallback.back()}}
                                                           : schedules.host.tuned,
          "on the CPU", code.explanation);

  if (!k.host_only) code.device = {generate_device_code(schedules, name_steps(schedules.device, k.name))};
  if (!k.host_only) code.references[scope] = blob_reference(code.device[0]);

  const named_steps on_host = name_steps(schedules.host, scope + "task");
  for (const step* s : on_host.tuned)
    code.host += host_task(c, *s, schedules.host.allows_overlap ? arrays::may_overlap : arrays::apart);
  for (const step* s : on_host.fallback) code.host += host_task(c, *s, arrays::may_overlap);
  code.host += combine_function(c, scope + "combine");
  return code;
}

} // namespace pcc::emit
