#include "emit/kernel_code.hpp"

#include "emit/checked_variant.hpp"
#include "emit/entries.hpp"
#include "emit/plan.hpp"
#include "schedule/loops/narrow.hpp"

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

struct steps {
  std::vector<step*> tuned, fallback;
};

/// Gives each step a name of its own, which starts with `prefix`.
steps name_steps(schedule::strategies& all, const std::string& prefix) {
  steps found;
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

std::string program(const dialect& language, const ir::kernel& k, const std::string& entries) {
  return std::string(k.strict_fp ? language.no_fusing : "") + support_for(language, entries) +
         shared_tables(language, k) + entries;
}

} // namespace

kernel_code generate_kernel_code(schedule::kernel_schedule& schedules,
                                 const std::function<std::string(const opencl_variant&)>& to_spirv) {
  const schedule::context& c = *schedules.context;
  const ir::kernel& k = c.kernel;
  kernel_code code;
  explain(schedules.device.tuned, "on a device", code.explanation);
  explain(k.host_only ? std::vector<choice>{choice{schedules.host.fallback.back()}} : schedules.host.tuned,
          "on the CPU", code.explanation);

  const steps on_device = name_steps(schedules.device, k.name);
  if (!k.host_only) {
    std::vector<ir::block> narrow;
    narrow.reserve(on_device.tuned.size());
    for (const step* s : on_device.tuned)
      narrow.push_back(narrowed(c, schedules.narrow_indices, c.with_derived(s->body)));
    code.host = "static const pcc_variant variants[] = {\n";
    for (const dialect* language : {&opencl_dialect(), &cuda_dialect()}) {
      std::array<std::string, variants_of_a_language> entries;
      auto& [narrow_entries, wide_entries, fallback_entries] = entries;
      for (std::size_t n = 0; n < narrow.size(); ++n) {
        const step& s = *on_device.tuned[n];
        narrow_entries += device_entry(*language, c, s, narrow[n], arrays::apart);
        wide_entries += device_entry(*language, c, s, c.with_derived(s.body), arrays::apart);
      }
      for (const step* s : on_device.fallback)
        fallback_entries += device_entry(*language, c, *s, c.with_derived(s->body), arrays::may_overlap);

      constexpr std::array names{"32-bit indices", "64-bit indices", "fallback"};
      for (std::size_t n = 0; n < entries.size(); ++n) {
        const std::string source = program(*language, k, entries.at(n));
        (language == &cuda_dialect() ? code.cuda : code.opencl) +=
            fill("// $0: $1\n$2\n", {k.name, names.at(n), source});
        const std::uint64_t sizes = specialisable_scalars(k);
        const bool needs_spirv = language == &opencl_dialect() && !entries.at(n).empty();
        const std::string spirv = needs_spirv ? to_spirv({source, sizes}) : "";
        code.host += fill("{$0ULL, $1,\n$2, $3ULL,\n$4, $5},\n",
                          {std::to_string(std::hash<std::string>()(source)), quote(names.at(n)), quote(source),
                           std::to_string(sizes), quote(spirv), std::to_string(spirv.size())});
      }
    }
    code.host += "};\n";
  }

  const steps on_host = name_steps(schedules.host, "task");
  std::string tasks;
  for (const step* s : on_host.tuned) tasks += host_task(c, *s, arrays::apart);
  for (const step* s : on_host.fallback) tasks += host_task(c, *s, arrays::may_overlap);
  code.host += tasks + plan_function(c, schedules) + combine_function(c);
  if (!k.only_inspects)
    code.host += fill("static const pcc_u64 packable = $0ULL;\n", {std::to_string(c.packable)}) +
                 check_function(*schedules.context);
  return code;
}

std::string generate_check(const ir::kernel& k) {
  schedule::context c(k);
  return check_function(c);
}

} // namespace pcc::emit
