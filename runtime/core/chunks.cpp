#include "core/chunks.hpp"

#include "core/host_run.hpp"
#include "core/inspection.hpp"
#include "core/loop_part.hpp"
#include "core/messages.hpp"
#include "core/thread_state.hpp"

namespace pcc::runtime {
namespace {

/// The most iterations from `first` on whose data fits in `budget`, or 1.
std::int64_t iterations_within(const loop& whole, std::int64_t first, std::int64_t most, std::int64_t budget) {
  std::int64_t least = 1;
  while (least < most) {
    const std::int64_t middle = most - (most - least) / 2;
    if (loop_part(whole, first, first + middle).bytes() <= budget) least = middle;
    else most = middle - 1;
  }
  return least;
}

std::int64_t bytes_of_one_iteration(const loop& whole) {
  const auto first = static_cast<std::int64_t>(whole.call.scalars[0]), end = std::int64_t(whole.call.scalars[1]);
  return std::max(loop_part(whole, first, first + 1).bytes(), loop_part(whole, end - 1, end).bytes());
}

/// Packing takes the host's time and a slower form of the kernel, so it must at least halve an iteration's needs.
bool is_worth_packing(loop whole) {
  if (whole.kernel().packable == 0 || whole.aliased) return false;
  const std::int64_t in_place = bytes_of_one_iteration(whole);
  whole.packed = true;
  return 2 * bytes_of_one_iteration(whole) <= in_place;
}

[[noreturn]] void refuse(const loop& whole, std::int64_t first, std::int64_t end, std::int64_t smallest,
                         device& target) {
  throw error(concat("it needs ", loop_part(whole, first, end).bytes(), " bytes of device memory, or ", smallest,
                     " for one iteration, and at most ", std::max<std::int64_t>(target.memory.free_capacity(), 0),
                     " of ", target.memory.capacity(), " are free"));
}

void run_chunks(const loop& whole, device& target, bool& has_effects) {
  constexpr std::int64_t enough_to_fill_a_device = 512 << 20;
  auto first = static_cast<std::int64_t>(whole.call.scalars[0]);
  const auto end = static_cast<std::int64_t>(whole.call.scalars[1]);
  const std::int64_t capacity = target.memory.capacity();
  const std::int64_t smallest = bytes_of_one_iteration(whole);
  if (smallest > capacity) refuse(whole, first, end, smallest, target);
  // Two chunks at a time, so that one is copied while the other runs.
  std::int64_t budget =
      std::min(smallest * 4 > capacity ? capacity : capacity / 2, std::max(enough_to_fill_a_device, smallest * 4));

  std::unique_ptr<running_part> previous;
  const auto finish_previous = [&] {
    if (previous) std::exchange(previous, nullptr)->finish();
  };
  while (first < end) {
    const std::int64_t count = iterations_within(whole, first, end - first, budget);
    auto next = std::make_unique<running_part>(whole, first, first + count, target);
    if (previous && (previous->work.disturbs(next->work) || !next->run.start(nullptr, false))) finish_previous();
    if (!previous && !next->run.start(nullptr, true)) {
      if (count == 1) refuse(whole, first, end, smallest, target);
      budget = next->work.bytes() / 2;
      continue;
    }
    has_effects = true;
    finish_previous();
    previous = std::move(next);
    first += count;
  }
  finish_previous();
}

} // namespace

void run_in_chunks(const loop& whole, device& target, bool& has_effects) {
  // If the loop fails, what it did not get to write must still hold its old values.
  loop all_read = whole;
  for (use& each : all_read.touched.uses) each.reads = true;
  bring_to_host(all_read);

  // Indices that come from data may split too, as those of a sparse matrix's rows do.
  constexpr std::int64_t blocks = 4096;
  std::optional<inspection> found;
  if (whole.kernel().inspect != nullptr && whole.has_inspector_values && !whole.aliased)
    all_read.inspected_blocks = &found.emplace(whole.call, blocks);
  all_read.packed = is_worth_packing(all_read);
  run_chunks(all_read, target, has_effects);
}

} // namespace pcc::runtime
