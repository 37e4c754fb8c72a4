#include "driver/report.hpp"

#include "ir/print.hpp"
#include "ir/text/syntax.hpp"
#include "schedule/print.hpp"

#include <fmt/format.h>
#include <sstream>

namespace pcc::driver {
namespace {

using ir::text::code_writer;

std::string as_comments(const std::string& text) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += "// " + line + "\n";
  return result;
}

std::string section(const std::string& heading, const ir::block& body, code_writer& writer) {
  return body.empty() ? "" : fmt::format("{} {{\n{}}}\n", heading, writer.text(body, 2));
}

/// The parts of the kernel that exist before it is outlined.
std::string reductions_text(const ir::kernel& k, code_writer& writer) {
  std::string text;
  for (const ir::accumulator& a : k.accumulators) {
    const std::string name = writer.name(a.value);
    text += fmt::format("accumulator {}: {} = {} other {}\n", name, name_of(a.value->type),
                        writer.text(a.identity, a.value->type), writer.name(a.other));
  }
  return text + section(fmt::format("combine {}", word_for(ir::text::orders, k.order)), k.combine, writer);
}

std::string analyses_text(const parallelise::parallel_loop& loop, code_writer& writer) {
  std::string text = section("afterwards", loop.afterwards, writer);
  if (!loop.nest.loops.empty()) text += fmt::format("collapsed loops: {}\n", loop.kernel.collapsed_loops);
  for (const auto& [condition, loops, reason, voids_kernel] : loop.dependences.limits)
    text += fmt::format("only {} loops are independent if {}: {}\n", loops, writer.text(condition), reason);
  for (const auto& [access, slice] : loop.inspectors)
    text += section("inspector for " + writer.name(loop.accesses.list[access].array), slice, writer);
  for (const std::string& sentence : loop.explanation) text += sentence + "\n";
  return text;
}

} // namespace

std::string report(const emit::compilation& c, ir::stage reached, bool with_locations) {
  if (!c.code.host.empty() || !c.launcher.empty()) return c.code.host + c.launcher;
  if (c.schedules.context) {
    std::string all;
    for (const auto* each : {&c.schedules, &c.inspector_schedules, &c.test_schedules})
      if (each->context) all += to_string(*each);
    return all;
  }
  const ir::detail wanted = with_locations ? ir::detail::locations : ir::detail::code;
  code_writer writer(wanted, c.region.where.file);
  const bool is_outlined = reached >= ir::stage::outlined;
  std::string text = is_outlined ? to_string(c.loop.kernel, writer) : to_string(c.region, writer);
  if (!is_outlined) text += as_comments(reductions_text(c.loop.kernel, writer));
  text += as_comments(analyses_text(c.loop, writer));
  for (const ir::region& each : is_outlined ? std::span<const ir::region>() : c.loop.prepasses)
    text += to_string(each, wanted);
  if (c.loop.dependence_test) text += to_string(c.loop.dependence_test->kernel, wanted);
  return c.loop.device_inspector ? text + to_string(c.loop.device_inspector->kernel, wanted) : text;
}

} // namespace pcc::driver
