#include "execute/chunks.hpp"

#include "device/thread_state.hpp"
#include "execute/host_run.hpp"
#include "execute/loop_part.hpp"
#include "inspect/inspection.hpp"
#include "support/messages.hpp"

#include <deque>
#include <limits>
#include <tuple>

namespace pcc::runtime {
namespace {

struct chunk {
  std::int64_t first = 0, end = 0;
  bool packed = false;
};

class chunk_planner {
public:
  chunk_planner(const loop& whole, device& target)
      : whole_(whole), target_(target), end_(static_cast<std::int64_t>(whole.call.scalars[1])) {}

  /// Room for two chunks at a time, so that one is copied while the other runs.
  [[nodiscard]] std::int64_t first_budget() const {
    constexpr std::int64_t enough_to_fill_a_device = 512 << 20;
    const std::int64_t capacity = target_.memory.capacity(),
                       smallest = bytes_of_one(std::int64_t(whole_.call.scalars[0]));
    return std::min(smallest * 4 > capacity ? capacity : capacity / 2, std::max(enough_to_fill_a_device, smallest * 4));
  }

  /// All chunks from `first` on. Throws if an iteration is too large for the device, so before any has run.
  [[nodiscard]] std::deque<chunk> plan(std::int64_t first, std::int64_t budget) const {
    std::deque<chunk> all;
    for (; first < end_; first = all.back().end) {
      chunk next = longest(first, false, budget);
      // Packing takes the host's time and a slower variant of the kernel.
      if (next.end < end_ && whole_.kernel().packable != 0)
        if (const chunk packed = longest(first, true, budget); packed.end - first > 2 * (next.end - first))
          next = packed;
      if (next.end == first) {
        if (bytes_of_one(first) > target_.memory.capacity()) refuse(first);
        next = {first, first + 1, bytes_of_one(first) < bytes_of({first, first + 1})};
      }
      all.push_back(next);
    }
    return all;
  }

  [[nodiscard]] std::deque<chunk> plan_all() const {
    return plan(std::int64_t(whole_.call.scalars[0]), first_budget());
  }

  [[noreturn]] void refuse(std::int64_t iteration) const {
    throw error(concat("it needs ", bytes_of({std::int64_t(whole_.call.scalars[0]), end_}),
                       " bytes of device memory, or ", bytes_of_one(iteration), " for one iteration, and at most ",
                       std::max<std::int64_t>(target_.memory.free_capacity(), 0), " of ", target_.memory.capacity(),
                       " are free"));
  }

private:
  [[nodiscard]] std::int64_t bytes_of(chunk part) const {
    loop_part described(whole_, part.first, part.end);
    return !part.packed || described.plan_packing() ? described.bytes() : std::numeric_limits<std::int64_t>::max();
  }
  [[nodiscard]] std::int64_t bytes_of_one(std::int64_t iteration) const {
    return std::min(bytes_of({iteration, iteration + 1}), bytes_of({iteration, iteration + 1, true}));
  }

  /// It may be empty.
  [[nodiscard]] chunk longest(std::int64_t first, bool packed, std::int64_t budget) const {
    std::int64_t least = first, most = end_;
    while (least < most) {
      const std::int64_t middle = most - (most - least) / 2;
      if (bytes_of({first, middle, packed}) <= budget) least = middle;
      else most = middle - 1;
    }
    return {first, least, packed};
  }

  const loop& whole_;
  device& target_;
  std::int64_t end_;
};

/// A chunk, and what it needs to be under way beside another.
struct running_chunk {
  running_chunk(const loop& whole, chunk part, device& target)
      : work(whole, part.first, part.end), run(work, target, *space) {
    if (part.packed) work.plan_packing();
  }

  loop_part work;
  borrowed_workspace space;
  device_run run;
};

void run_chunks(const loop& whole, device& target, bool& has_effects) {
  std::unique_ptr<running_chunk> previous;
  const auto finish_previous = [&] {
    if (const auto ending = std::exchange(previous, nullptr)) ending->run.finish(), ending->work.unpack();
  };
  const chunk_planner planner(whole, target);
  std::deque<chunk> waiting = planner.plan_all();
  while (!waiting.empty()) {
    const chunk part = waiting.front();
    auto next = std::make_unique<running_chunk>(whole, part, target);
    const int* scan_starts = whole.kernel().scan_starts;
    if (previous && (scan_starts != nullptr || previous->work.disturbs(next->work))) finish_previous();
    for (int k = 0; scan_starts != nullptr && k < whole.kernel().result_count; ++k)
      if (scan_starts[k] != 0) next->work.call.scalars[scan_starts[k]] = whole.call.results[k];
    next->work.pack();
    if (previous && !next->run.start(false)) finish_previous();
    if (!previous && !next->run.start(true)) {
      // Others hold some of the device's memory.
      if (part.end - part.first == 1) planner.refuse(part.first);
      waiting = planner.plan(part.first, next->work.bytes() / 2);
      continue;
    }
    has_effects = true;
    finish_previous();
    previous = std::move(next);
    waiting.pop_front();
  }
  finish_previous();
}

/// Calls `action` with the loop as it is split.
template <class Action> void with_data_on_host(const loop& whole, const Action& action) {
  // If the loop fails, what it did not get to write must still hold its old values.
  loop all_read = whole;
  for (access_region& each : all_read.touched.regions) each.reads = true;
  bring_to_host(all_read);

  // Indices that come from data may split too, as those of a sparse matrix's rows do.
  constexpr std::int64_t blocks = 4096;
  std::optional<inspection> found;
  if (whole.kernel().inspect != nullptr && whole.has_inspector_values && !whole.aliased)
    all_read.inspected_blocks = &found.emplace(whole.call, blocks);
  action(all_read);
}

} // namespace

void run_in_chunks(const loop& whole, device& target, bool& has_effects) {
  with_data_on_host(whole, [&](const loop& ready) { run_chunks(ready, target, has_effects); });
}

void check_chunks(const loop& whole, device& target) {
  with_data_on_host(whole, [&](const loop& ready) { std::ignore = chunk_planner(ready, target).plan_all(); });
}

} // namespace pcc::runtime
