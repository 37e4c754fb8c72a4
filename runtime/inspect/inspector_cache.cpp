#include "inspect/inspector_cache.hpp"

#include "execute/loop.hpp"
#include "inspect/memo.hpp"

namespace pcc::runtime {
namespace {

auto& inspector_cache() { return immortal<memo<std::vector<range>, 4096>>(); }

question question_about(const pcc_call& call, int sources, int subject) {
  question asked = question_of(call, call.kernel->slot_count, sources);
  asked.push_back(subject);
  return asked;
}

void cache_inspection(const loop& work, const cached_inspection& found) {
  const question asked = question_about(work.call, found.sources, found.subject);
  if (!inspector_cache().is_time_to_keep(asked)) return;
  witness sources = witness_for(work.call);
  for (int k = 0; k < work.call.array_count; ++k) {
    const range bytes = work.touched.arrays[k].hull;
    if ((work.call.arrays[k].flags & found.sources) == 0 || bytes.empty()) continue;
    const auto changes_it = [&](const access_region& other) {
      return other.writes && other.where.hull().overlaps(bytes);
    };
    if (std::ranges::any_of(work.touched.regions, changes_it) || !sources.add(bytes)) return;
  }
  inspector_cache().keep(asked, std::make_shared<std::vector<range>>(found.answer), std::move(sources));
}

} // namespace

std::optional<std::vector<range>> recall(const pcc_call& call, int sources, int subject) {
  const auto kept =
      call.kernel->slot_count == 0 ? nullptr : inspector_cache().recall(question_about(call, sources, subject));
  return kept ? std::optional(*kept) : std::nullopt;
}

void cache_inspections(const loop& work) {
  if (work.kernel().slot_count == 0 || !work.touched.unknown.empty()) return;
  for (const cached_inspection& each : work.touched.inspections) cache_inspection(work, each);
}

} // namespace pcc::runtime
