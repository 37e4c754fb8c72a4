#include "inspect/inspector_cache.hpp"

#include "inspect/memo.hpp"

namespace pcc::runtime {
namespace {

auto& known_results() { return immortal<memo<std::vector<range>, 4096>>(); }

question question_about(const pcc_call& call, int sources, int subject) {
  question asked = question_of(call, call.kernel->slot_count, sources);
  asked.push_back(subject);
  return asked;
}

} // namespace

std::optional<std::vector<range>> recall(const pcc_call& call, int sources, int subject) {
  const auto kept =
      call.kernel->slot_count == 0 ? nullptr : known_results().recall(question_about(call, sources, subject));
  return kept ? std::optional(*kept) : std::nullopt;
}

void remember(const pcc_call& call, std::span<const access_region> regions, const inspector_result& found) {
  if (call.kernel->slot_count == 0) return;
  const question asked = question_about(call, found.sources, found.subject);
  if (!known_results().is_time_to_keep(asked)) return;
  std::vector<range> hulls(call.array_count);
  for (const access_region& each : regions)
    if ((call.arrays[each.array].flags & found.sources) != 0)
      hulls[each.array] = hulls[each.array].joined(each.where.hull());
  witness sources = witness_for(call.operations);
  for (const range bytes : hulls) {
    const auto changes_it = [&](const access_region& other) {
      return other.writes && other.where.hull().overlaps(bytes);
    };
    if (!bytes.empty() && (std::ranges::any_of(regions, changes_it) || !sources.add(bytes))) return;
  }
  known_results().keep(asked, std::make_shared<std::vector<range>>(found.answer), std::move(sources));
}

} // namespace pcc::runtime
