#include "emit/plan.hpp"

#include "emit/entries.hpp"

namespace pcc::emit {
namespace {

using schedule::choice;
using schedule::option;

class plan_printer {
public:
  explicit plan_printer(const schedule::context& c) {
    for (std::size_t n = 0; n < c.kernel.arrays.size(); ++n)
      printer_.declare(c.kernel.arrays[n], "frame->arrays[" + std::to_string(n) + ']');
  }

  void strategies(const schedule::strategies& all, const ir::expr& fits_32_bits) {
    if (!all.tuned.empty()) {
      open("if (" + text(all.may_tune) + ") {");
      if (on_device) line(fill("plan->variant = $0 ? PCC_VARIANT_NARROW : PCC_VARIANT_WIDE;", {text(fits_32_bits)}));
      for (const choice& stage : all.tuned) choose(stage, true);
      line("return found;");
      close();
    }
    if (on_device) line("plan->variant = PCC_VARIANT_FALLBACK;");
    choose(all.fallback, false);
    line("return found;");
  }

  void line(const std::string& content) { out_ += std::string(2 * depth_, ' ') + content + '\n'; }

  void open(const std::string& content) {
    line(content);
    ++depth_;
  }

  void close() {
    --depth_;
    line("}");
  }

  /// The body, after the declarations that it needs.
  std::string finish(const schedule::context& c) {
    const ir::block all = c.with_derived(used_);
    std::string head = unpack_scalars(printer_, c.kernel, all, "frame->scalars");
    return head + printer_.print(ir::block(all.begin(), all.end() - std::ssize(used_))) + out_;
  }

  bool on_device = false;

private:
  std::string text(const ir::expr& e) {
    used_.push_back({ir::branch{e}});
    return printer_.print(rewrite(e, [&](const ir::expr& part) {
      if (facts_of(part->callee).kind != ir::intrinsic_kind::target) return part;
      ir::variable& field = fields_[part->callee];
      field.id = -static_cast<int>(part->callee);
      printer_.declare(&field,
                       "(pcc_i64)target->" + std::string(facts_of(part->callee).name.substr(std::size("target"))));
      return use(&field);
    }));
  }

  void choose(const choice& options, bool tuning) {
    if (options.size() == 1) {
      take(options.front());
      return;
    }
    std::string conditions;
    for (const option& o : options)
      conditions += ",\n" + std::string(2 * depth_ + 4, ' ') + text(o.condition) + (o.outclasses ? " ? 2 : 0" : "");
    line(fill("switch (::pcc::detail::choose($0, found$1)) {", {tuning ? "candidate" : "0", conditions}));
    for (std::size_t n = 0; n < options.size(); ++n) {
      open(n + 1 == options.size() ? "default:" : "case " + std::to_string(n) + ':');
      take(options[n]);
      line("break;");
      --depth_;
    }
    line("}");
  }

  void take(const option& o) {
    for (const choice& stage : o.stages) choose(stage, false);
    if (!o.step) return;
    const schedule::step& s = *o.step;
    const std::string records = s.writes_partials ? "true" : "false";
    line(fill("::pcc::detail::add_step(plan, $0, $1, $2, $3, $4, $5);",
              {on_device ? quote(s.name) : "nullptr", on_device ? "nullptr" : s.name, text(s.groups),
               std::to_string(s.group_size), text(s.scratch_bytes), records}));
    if (s.group_items)
      line(fill("::pcc::detail::size_groups(plan, target, $0, $1);", {text(s.group_items), text(s.sized_local_bytes)}));
  }

  printer printer_{host_dialect()};
  std::map<ir::intrinsic, ir::variable> fields_;
  ir::block used_;
  std::string out_;
  std::size_t depth_ = 1;
};

} // namespace

std::string plan_function(const schedule::context& c, const schedule::kernel_schedule& schedules) {
  plan_printer p(c);
  if (!schedules.device.fallback.empty()) {
    p.on_device = true;
    p.open("if (target->language != PCC_LANGUAGE_HOST) {");
    p.strategies(schedules.device, schedules.fits_32_bits);
    p.close();
  }
  p.on_device = false;
  if (schedules.host.fallback.empty()) p.line("return 0;");
  else p.strategies(schedules.host, nullptr);
  return "static int plan(const pcc_frame* frame, const pcc_target* target, int candidate, pcc_plan* plan) {\n"
         "  bool found = candidate == 0;\n" +
         p.finish(c) + "}\n";
}

std::string combine_function(const schedule::context& c) {
  const ir::kernel& k = c.kernel;
  const std::string head =
      "static void combine(const pcc_slot* scalars, const pcc_slot* partials, pcc_i64 count, pcc_slot* results) {";
  if (k.accumulators.empty()) return head + "}\n";
  printer p(host_dialect());
  std::string before = unpack_scalars(p, k, k.combine, "scalars"), others, after;
  for (std::size_t n = 0; n < k.accumulators.size(); ++n) {
    const ir::accumulator& a = k.accumulators[n];
    const std::vector<std::string> parts{p.type(a.value->type), p.declare(a.value), p.declare(a.other),
                                         std::to_string(n)};
    before += fill("  $0 $1 = ::pcc::detail::from_slot<$0>(results[$3]);\n", parts);
    others += fill("    $0 $2 = ::pcc::detail::from_slot<$0>(partials[$3]);\n", parts);
    after += fill("  results[$3] = ::pcc::detail::to_slot($1);\n", parts);
  }
  return fill("PCC_BASELINE(\"off\") $0\n$1  for (; count > 0; --count, partials += $2) {\n$3$4  }\n$5}\n",
              {head, before, std::to_string(k.accumulators.size()), others, p.print(k.combine, 2), after});
}

} // namespace pcc::emit
