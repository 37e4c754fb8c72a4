#include "codegen/kernel_code.hpp"

#include "codegen/entries.hpp"
#include "codegen/plan.hpp"
#include "schedule/narrow.hpp"

namespace pcc::codegen {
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
  std::vector<step*> tuned, cautious;
};

/// Gives each step a name of its own, which starts with `prefix`.
steps name_steps(schedule::strategies& all, const std::string& prefix) {
  steps found;
  for (choice& stage : all.tuned) collect_steps(stage, found.tuned);
  collect_steps(all.cautious, found.cautious);
  for (step* s : found.cautious) s->name = "cautious";
  std::map<std::string, int> uses;
  for (const auto* list : {&found.tuned, &found.cautious})
    for (step* s : *list) {
      const int use = ++uses[s->name];
      s->name = prefix + '_' + s->name + (use == 1 ? "" : std::to_string(use));
    }
  return found;
}

/// Code that is compiled for the widest vectors also needs a form for processors without them.
void add_narrower_vectors(choice& options) {
  for (std::size_t n = 0; n < options.size(); ++n) {
    for (choice& stage : options[n].stages) add_narrower_vectors(stage);
    if (!options[n].step || options[n].step->instructions != schedule::instructions::wide_vectors) continue;
    option narrower = options[n];
    narrower.step->instructions = schedule::instructions::vectors;
    narrower.summary.clear();
    options[n].condition = both(options[n].condition, ir::call(ir::type::boolean, "::pcc::detail::has_wide_vectors"));
    options.insert(options.begin() + static_cast<std::ptrdiff_t>(++n), std::move(narrower));
  }
}

void explain(const choice& options, const std::string& where, std::vector<std::string>& sentences) {
  for (const option& o : options) {
    if (o.summary.empty()) continue;
    sentences.push_back(where + (&o == &options.front() ? ": " : ", at other sizes: ") + o.summary);
  }
}

std::string program(const dialect& language, const ir::kernel& k, const std::string& entries) {
  return std::string(k.strict_fp ? language.no_fusing : "") + support_for(language, entries) + entries;
}

} // namespace

kernel_code generate_kernel_code(const ir::kernel& k) {
  schedule::context c(k);
  schedule::kernel_schedule schedules = schedule::schedule_kernel(c);
  kernel_code code{.explanation = schedules.notes};
  for (const choice& stage : schedules.device.tuned) explain(stage, "on a device", code.explanation);
  for (const choice& stage : schedules.host.tuned) explain(stage, "on the CPU", code.explanation);
  if (k.host_only) explain({schedules.host.cautious.back()}, "on the CPU", code.explanation);

  const steps on_device = name_steps(schedules.device, k.name);
  if (!k.host_only) {
    std::vector<ir::block> narrow;
    narrow.reserve(on_device.tuned.size());
    for (const step* s : on_device.tuned)
      narrow.push_back(narrowed(c, schedules.narrow_indices, c.with_derived(s->body)));
    code.host = "static const pcc_form forms[] = {\n";
    for (const dialect* language : {&opencl_dialect(), &cuda_dialect()}) {
      std::array<std::string, forms_of_a_language> entries;
      auto& [narrow_entries, wide_entries, cautious_entries] = entries;
      for (std::size_t n = 0; n < narrow.size(); ++n) {
        const step& s = *on_device.tuned[n];
        narrow_entries += device_entry(*language, c, s, narrow[n], arrays::apart);
        wide_entries += device_entry(*language, c, s, c.with_derived(s.body), arrays::apart);
      }
      for (const step* s : on_device.cautious)
        cautious_entries += device_entry(*language, c, *s, c.with_derived(s->body), arrays::may_overlap);

      constexpr std::array names{"32-bit indices", "64-bit indices", "cautious"};
      for (std::size_t n = 0; n < entries.size(); ++n) {
        const std::string source = program(*language, k, entries.at(n));
        (language == &cuda_dialect() ? code.cuda : code.opencl) +=
            fill("// $0: $1\n$2\n", {k.name, names.at(n), source});
        code.host +=
            fill("{$0ULL, $1,\n$2, $3ULL},\n", {std::to_string(std::hash<std::string>()(source)), quote(names.at(n)),
                                                quote(source), std::to_string(specialisable_scalars(k))});
      }
    }
    code.host += "};\n";
  }

  for (choice& stage : schedules.host.tuned) add_narrower_vectors(stage);
  const steps on_host = name_steps(schedules.host, "task");
  std::string tasks;
  for (const step* s : on_host.tuned) tasks += host_task(c, *s, arrays::apart);
  for (const step* s : on_host.cautious) tasks += host_task(c, *s, arrays::may_overlap);
  code.host += tasks + plan_function(c, schedules) + combine_function(c);
  return code;
}

} // namespace pcc::codegen
