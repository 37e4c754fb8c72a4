#include "inspect/findings.hpp"

#include "execute/loop.hpp"
#include "memory/witness.hpp"
#include "support/process.hpp"

#include <bit>
#include <map>

namespace pcc::runtime {
namespace {

using question = std::vector<pcc_slot>;

struct kept_finding {
  std::vector<range> answer;
  witness sources;
};

struct kept_findings {
  struct entry {
    std::shared_ptr<const kept_finding> found;
    unsigned misses = 0; ///< In a row.
  };

  static constexpr std::size_t most = 4096;
  static constexpr std::int64_t most_copied = 16 << 20;
  process_mutex mutex;
  std::map<question, entry> known;
  std::int64_t copied = 0;
};

question question_of(const pcc_call& call, int sources, int subject) {
  question asked{call.kernel->id, pcc_slot(sources), pcc_slot(subject), call.scalars[0], call.scalars[1]};
  asked.insert(asked.end(), call.scalars + call.kernel->scalar_count, call.scalars + call.kernel->slot_count);
  for (const pcc_array& array : std::span(call.arrays, call.array_count))
    if ((array.flags & sources) != 0) asked.push_back(address_of(array.base));
  return asked;
}

/// Watching costs the next writer a fault, so indices that keep changing are watched less and less often.
bool is_time_to_watch(const question& asked) {
  auto& all = immortal<kept_findings>();
  const std::lock_guard lock(all.mutex);
  if (all.known.size() >= kept_findings::most || all.copied > kept_findings::most_copied) all.known.clear(), all.copied = 0;
  kept_findings::entry& entry = all.known[asked];
  entry.found = nullptr;
  return std::has_single_bit(++entry.misses);
}

void keep_finding(const loop& work, const finding& found) {
  // Comparing a copy takes a system call, and must be quicker than finding out again.
  constexpr double operations_of_a_call = 8192, most_copied = 1 << 20;
  const question asked = question_of(work.call, found.sources, found.subject);
  if (!is_time_to_watch(asked)) return;
  const double affordable = std::clamp(work.call.operations - operations_of_a_call, 0.0, most_copied);
  kept_finding kept{found.answer, witness(std::int64_t(affordable))};
  for (int k = 0; k < work.call.array_count; ++k) {
    const range bytes = work.touched.arrays[k].hull;
    if ((work.call.arrays[k].flags & found.sources) == 0 || bytes.empty()) continue;
    const auto changes_it = [&](const use& other) { return other.writes && other.where.hull().overlaps(bytes); };
    if (std::ranges::any_of(work.touched.uses, changes_it) || !kept.sources.add(bytes)) return;
  }
  auto& all = immortal<kept_findings>();
  const std::lock_guard lock(all.mutex);
  all.copied += kept.sources.copied_bytes();
  all.known[asked].found = std::make_shared<kept_finding>(std::move(kept));
}

} // namespace

std::optional<std::vector<range>> recall(const pcc_call& call, int sources, int subject) {
  if (call.kernel->slot_count == 0) return std::nullopt;
  const question asked = question_of(call, sources, subject);
  auto& all = immortal<kept_findings>();
  std::unique_lock<std::mutex> lock(all.mutex);
  auto place = all.known.find(asked);
  const std::shared_ptr<const kept_finding> kept = place != all.known.end() ? place->second.found : nullptr;
  const bool has_missed = kept && place->second.misses > 0;
  lock.unlock();
  if (!kept || !kept->sources.is_unchanged()) return std::nullopt;
  if (has_missed) lock.lock(), all.known[asked].misses = 0;
  return kept->answer;
}

void keep_findings(const loop& work) {
  if (work.kernel().slot_count == 0 || !work.touched.unknown.empty()) return;
  for (const finding& each : work.touched.findings) keep_finding(work, each);
}

} // namespace pcc::runtime
