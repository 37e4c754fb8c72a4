#include "inspect/findings.hpp"

#include "device/thread_state.hpp"
#include "execute/loop.hpp"
#include "memory/registry.hpp"
#include "support/process.hpp"

#include <map>

namespace pcc::runtime {
namespace {

using question = std::vector<pcc_slot>;

struct kept_finding {
  std::vector<range> answer;
  std::vector<std::pair<pattern, std::uint64_t>> stamps;
};

struct kept_findings {
  static constexpr std::size_t most = 4096;
  process_mutex mutex;
  std::map<question, std::shared_ptr<const kept_finding>> known;
};

question question_of(const pcc_call& call, int sources, int subject) {
  question asked{call.kernel->id, pcc_slot(sources), pcc_slot(subject), call.scalars[0], call.scalars[1]};
  asked.insert(asked.end(), call.scalars + call.kernel->scalar_count, call.scalars + call.kernel->slot_count);
  for (const pcc_array& array : std::span(call.arrays, call.array_count))
    if ((array.flags & sources) != 0) asked.push_back(address_of(array.base));
  return asked;
}

/// Zero unless devices hold these bytes, and nothing is about to change them.
std::uint64_t stamp_of(const pattern& bytes) {
  if (const auto buffer = find_buffer(bytes.hull())) {
    if (has_conflict(use_of(bytes.hull(), PCC_READS, buffer.get()))) return 0;
    const std::lock_guard lock(buffer->mutex);
    return buffer->stamp(bytes.rows());
  }
  storage* held = this_thread().held.find(bytes.hull());
  return held != nullptr ? held->stamp(bytes.rows()) : 0;
}

void keep_finding(const loop& work, const finding& found) {
  kept_finding kept{found.answer, {}};
  const std::vector<use>& uses = work.touched.uses;
  for (const use& read : uses) {
    if ((work.call.arrays[read.array].flags & found.sources) == 0) continue;
    const auto changes_it = [&](const use& other) {
      return other.writes && other.where.hull().overlaps(read.where.hull());
    };
    if (std::ranges::any_of(uses, changes_it) || kept.stamps.emplace_back(read.where, stamp_of(read.where)).second == 0)
      return;
  }
  auto& all = immortal<kept_findings>();
  const std::lock_guard lock(all.mutex);
  if (all.known.size() >= kept_findings::most) all.known.clear();
  all.known[question_of(work.call, found.sources, found.subject)] = std::make_shared<kept_finding>(std::move(kept));
}

} // namespace

std::optional<std::vector<range>> recall(const pcc_call& call, int sources, int subject) {
  if (call.kernel->slot_count == 0) return std::nullopt;
  auto& all = immortal<kept_findings>();
  std::unique_lock lock(all.mutex);
  const auto place = all.known.find(question_of(call, sources, subject));
  if (place == all.known.end()) return std::nullopt;
  const std::shared_ptr<const kept_finding> kept = place->second;
  lock.unlock();
  for (const auto& [bytes, stamp] : kept->stamps)
    if (stamp_of(bytes) != stamp) return std::nullopt;
  return kept->answer;
}

void keep_findings(const loop& work) {
  if (work.kernel().slot_count == 0 || !work.touched.unknown.empty()) return;
  for (const finding& each : work.touched.findings) keep_finding(work, each);
}

} // namespace pcc::runtime
