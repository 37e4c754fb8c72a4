#include "inspect/dependence_test.hpp"

#include "backends/cpu/cpu.hpp"
#include "inspect/host_frame.hpp"
#include "inspect/touches.hpp"
#include "memory/host_access.hpp"
#include "support/messages.hpp"

#include <bit>

namespace pcc::runtime {
namespace {

/// Where some consecutive iterations go.
struct outline {
  range hull;
  std::uint64_t ends = 0; ///< Every bit that is set in the start or the end of a touch.
  std::int64_t touches = 0;
  bool ascends = true; ///< Each iteration stays above all that come before it.

  void append(const outline& next) {
    ascends = ascends && next.ascends && (hull.empty() || next.hull.empty() || hull.high <= next.hull.low);
    hull = hull.joined(next.hull);
    ends |= next.ends;
    touches += next.touches;
  }
};

outline outline_of(std::span<const reach> touches) {
  outline all;
  for (auto t = touches.begin(); t != touches.end();) {
    outline one;
    for (const pcc_i64 iteration = t->iteration; t != touches.end() && t->iteration == iteration; ++t)
      one = {one.hull.joined({t->low, t->high}), one.ends | t->low | t->high, one.touches + 1};
    all.append(one);
  }
  return all;
}

/// Adds a touch to the record of one piece of memory: an iteration, and below it a bit for each kind of touch. Returns
/// whether iterations meet there.
bool add_to_record(std::uint64_t& place, const reach& t) {
  constexpr int kind_bits = 4;
  constexpr std::uint64_t kinds = (1 << kind_bits) - 1, shared = ~kinds;
  const std::uint64_t owner = static_cast<std::uint64_t>(t.iteration) << kind_bits;
  const std::atomic_ref record(place);
  std::uint64_t old = record.load(std::memory_order_relaxed), next = 0;
  do {
    next = (old == 0 || (old & ~kinds) == owner ? owner : shared) | (old & kinds) | 1U << t.kind;
  } while (next != old && !record.compare_exchange_weak(old, next, std::memory_order_relaxed));
  return next >= shared && (next & kinds) != 1U << PCC_READS && (next & kinds) != 1U << PCC_UPDATES;
}

class dependence_tester {
public:
  dependence_tester(const pcc_call& call, const pcc_frame& frame, int array, bool exact)
      : kernel_(*call.kernel), frame_(frame), array_(array), exact_(exact), count_(std::int64_t(call.scalars[1])),
        parts_(std::clamp<std::int64_t>(count_ / (4 * batch), 1, cpu::threads())) {}

  [[nodiscard]] bool finds_meeting() const {
    // Bins show at once.
    if (const bool early = meet_among_first(std::min(count_, batch)); early || count_ <= batch) return early;
    std::vector<outline> parts(parts_);
    for_each_batch([&](std::int64_t part, std::span<const reach> touches) { parts[part].append(outline_of(touches)); });
    outline all;
    for (const outline& part : parts) all.append(part);
    if (all.ascends) return false;

    constexpr std::int64_t sparsest = 32;
    const int shift = std::countr_zero(all.ends);
    const std::int64_t pieces = all.hull.size() >> shift;
    if (pieces / sparsest > all.touches) return meet_among_first(count_);
    std::vector<std::uint64_t> records(pieces);
    std::atomic<bool> met = false;
    for_each_batch([&](std::int64_t /*part*/, std::span<const reach> touches) {
      for (const reach& t : touches) {
        // Another thread may be changing the indices, if the program has a race of its own.
        const range inside = all.hull.clipped({t.low, t.high});
        for (std::int64_t k = (inside.low - all.hull.low) >> shift; k < (inside.high - all.hull.low) >> shift; ++k)
          if (add_to_record(records[k], t)) met.store(true, std::memory_order_relaxed);
      }
    });
    return met;
  }

private:
  static constexpr std::int64_t batch = 512;

  [[nodiscard]] bool meet_among_first(std::int64_t count) const {
    pcc_touches touches;
    kernel_.test_dependences(&frame_, 0, count, &touches, array_, exact_ ? 1 : 0);
    touches.sort();
    return iterations_meet(touches.list);
  }

  template <class See> void for_each_batch(const See& see) const {
    cpu::for_each(parts_, [&](std::int64_t part) {
      const std::int64_t share = (count_ + parts_ - 1) / parts_, end = std::min(count_, (part + 1) * share);
      pcc_touches touches;
      for (std::int64_t first = part * share; first < end; first += batch) {
        touches.list.clear();
        kernel_.test_dependences(&frame_, first, std::min(first + batch, end), &touches, array_, exact_ ? 1 : 0);
        see(part, touches.list);
      }
    });
  }

  const pcc_kernel& kernel_;
  const pcc_frame& frame_;
  int array_;
  bool exact_;
  std::int64_t count_, parts_;
};

bool meet_in(int array, bool exact, const pcc_call& call, const footprint& touched) {
  for (int k = 0; k < call.array_count; ++k)
    if (exact || (call.arrays[k].flags & PCC_ARRAY_TESTED) != 0)
      acquire_bytes_on_host(touched.arrays[k].hull, PCC_READS);
  host_frame arguments;
  return dependence_tester(call, arguments.of(call), array, exact).finds_meeting();
}

} // namespace

void test_suspects(const pcc_call& call, footprint& touched, verdict& found) {
  for (int k = 0; k < call.array_count && found.independent_loops > 0; ++k) {
    if ((call.arrays[k].flags & PCC_ARRAY_SUSPECT) == 0 || recall(call, PCC_ARRAY_TESTED, k)) continue;
    if (!meet_in(k, false, call, touched)) touched.inspections.push_back({PCC_ARRAY_TESTED, k, {}});
    else if (meet_in(k, true, call, touched))
      found = {.reason = concat("several iterations use the same element of '", call.arrays[k].name,
                                "', and it changes in a way that cannot be made atomic")};
  }
}

} // namespace pcc::runtime
