#include "inspect/findings.hpp"

#include "execute/loop.hpp"
#include "inspect/memo.hpp"

namespace pcc::runtime {
namespace {

auto& kept_findings() { return immortal<memo<std::vector<range>, 4096>>(); }

question question_about(const pcc_call& call, int sources, int subject) {
  question asked = question_of(call, call.kernel->slot_count, sources);
  asked.push_back(subject);
  return asked;
}

void keep_finding(const loop& work, const finding& found) {
  const question asked = question_about(work.call, found.sources, found.subject);
  if (!kept_findings().is_time_to_keep(asked)) return;
  witness sources = witness_for(work.call);
  for (int k = 0; k < work.call.array_count; ++k) {
    const range bytes = work.touched.arrays[k].hull;
    if ((work.call.arrays[k].flags & found.sources) == 0 || bytes.empty()) continue;
    const auto changes_it = [&](const use& other) { return other.writes && other.where.hull().overlaps(bytes); };
    if (std::ranges::any_of(work.touched.uses, changes_it) || !sources.add(bytes)) return;
  }
  kept_findings().keep(asked, std::make_shared<std::vector<range>>(found.answer), std::move(sources));
}

} // namespace

std::optional<std::vector<range>> recall(const pcc_call& call, int sources, int subject) {
  const auto kept =
      call.kernel->slot_count == 0 ? nullptr : kept_findings().recall(question_about(call, sources, subject));
  return kept ? std::optional(*kept) : std::nullopt;
}

void keep_findings(const loop& work) {
  if (work.kernel().slot_count == 0 || !work.touched.unknown.empty()) return;
  for (const finding& each : work.touched.findings) keep_finding(work, each);
}

} // namespace pcc::runtime
