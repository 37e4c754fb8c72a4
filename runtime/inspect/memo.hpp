// Answers that hold until the memory from which they were worked out is written.
#pragma once

#include "memory/mappings.hpp"
#include "memory/witness.hpp"
#include "support/process.hpp"

#include <pcc/detail/call.h>

#include <bit>
#include <map>
#include <memory>
#include <utility>

namespace pcc::runtime {

using question = std::vector<pcc_slot>;

/// What a call's address computations take, apart from the contents of the arrays that have one of the flags.
inline question question_of(const pcc_call& call, int slot_count, int flags) {
  question asked{call.kernel->id, pcc_slot(flags), call.scalars[0], call.scalars[1]};
  asked.insert(asked.end(), call.scalars + call.kernel->scalar_count, call.scalars + slot_count);
  for (const pcc_array& array : std::span(call.arrays, call.array_count))
    if ((array.flags & flags) != 0) asked.push_back(address_of(array.base));
  return asked;
}

/// Comparing a copy takes a system call, and must be quicker than the `operations` of working the answer out again.
inline witness witness_for(double operations) {
  constexpr double most_copied = 1 << 20;
  return witness(std::int64_t(std::clamp(operations - operations_of_a_call, 0.0, most_copied)));
}

template <class Answer, std::size_t Most> class memo {
public:
  /// Null unless there is one that still holds.
  std::shared_ptr<const Answer> recall(const question& asked) {
    std::unique_lock<std::mutex> lock(mutex_);
    const auto place = known_.find(asked);
    const entry found = place != known_.end() ? place->second : entry();
    lock.unlock();
    if (!found.answer || !found.sources->is_unchanged()) return nullptr;
    if (found.misses > 0) lock.lock(), known_[asked].misses = 0;
    return found.answer;
  }

  /// Follows a miss. Watching costs the next writer a fault, so what keeps changing is kept less and less often.
  bool is_time_to_keep(const question& asked) {
    constexpr std::int64_t most_copied = 16 << 20;
    table dropped;
    entry old;
    const std::lock_guard lock(mutex_);
    if (known_.size() >= Most || copied_ > most_copied) dropped.swap(known_), copied_ = 0;
    entry& fresh = known_[asked];
    old = std::exchange(fresh, {.misses = fresh.misses + 1});
    return std::has_single_bit(fresh.misses);
  }

  void keep(const question& asked, std::shared_ptr<const Answer> answer, witness sources) {
    const std::lock_guard lock(mutex_);
    copied_ += sources.copied_bytes();
    entry& kept = known_[asked];
    kept.answer.swap(answer);
    kept.sources = std::make_shared<witness>(std::move(sources));
  }

  /// Frees the answers that no longer hold.
  void prune() {
    std::unique_lock<std::mutex> lock(mutex_);
    const table all = known_;
    lock.unlock();
    for (const auto& [asked, each] : all)
      if (each.answer && !each.sources->is_unchanged()) lock.lock(), known_[asked].answer = nullptr, lock.unlock();
  }

  void clear() {
    table dropped;
    const std::lock_guard lock(mutex_);
    dropped.swap(known_), copied_ = 0;
  }

private:
  struct entry {
    std::shared_ptr<const Answer> answer;
    std::shared_ptr<const witness> sources;
    unsigned misses = 0; ///< In a row.
  };
  using table = std::map<question, entry>;

  process_mutex mutex_;
  table known_;
  std::int64_t copied_ = 0;
};

} // namespace pcc::runtime
