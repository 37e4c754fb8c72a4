#include "inspect/touches.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace pcc::runtime {

range_set union_of(std::span<const reach> touches, int wanted) {
  range_set parts;
  for (const reach& each : touches)
    if ((each.kind & wanted) != 0) parts.append({each.low, each.high});
  return parts;
}

bool iterations_meet(std::span<const reach> touches) {
  // For each kind, the one that reaches furthest, and the one that does so among the other iterations.
  constexpr reach none{INT64_MIN, INT64_MIN, INT64_MIN, 0};
  std::array<std::array<reach, 2>, PCC_UPDATES + 1> furthest{};
  furthest.fill({none, none});
  for (const reach& t : touches) {
    for (const int kind : {int{PCC_READS}, int{PCC_WRITES}, int{PCC_UPDATES}})
      for (const reach& earlier : furthest.at(kind))
        if (earlier.high > t.low && earlier.iteration != t.iteration && (kind != t.kind || kind == PCC_WRITES))
          return true;
    auto& [first, second] = furthest.at(t.kind);
    if (t.high > first.high && t.iteration != first.iteration) second = first;
    if (t.high > first.high) first = t;
    else if (t.iteration != first.iteration && t.high > second.high) second = t;
  }
  return false;
}

} // namespace pcc::runtime

void pcc_touches::absorb(const pcc_touches& other) {
  list.insert(list.end(), other.list.begin(), other.list.end());
  if (other.steering && !steering) steering = std::make_unique<pcc_touches>();
  if (other.steering) steering->absorb(*other.steering);
}

void pcc_touches::sort() {
  if (!std::ranges::is_sorted(list, {}, &pcc::runtime::reach::low))
    std::ranges::sort(list, {}, &pcc::runtime::reach::low);
}

void pcc_touches::squeeze() {
  using pcc::runtime::reach;
  const auto key = [](const reach& t) { return std::tuple(t.low, t.high, t.kind); };
  std::ranges::sort(list, {}, key);
  std::size_t kept = 0;
  for (const reach& t : list) {
    if (kept == 0 || key(list[kept - 1]) != key(t) || (t.kind == PCC_WRITES && list[kept - 1].iteration != t.iteration))
      list[kept++] = t;
    else if (list[kept - 1].iteration != t.iteration) list[kept - 1].iteration = pcc::runtime::several_iterations;
  }
  list.resize(kept);
  next_squeeze = std::max(next_squeeze, 2 * kept);
}

int pcc_moves_addresses(pcc_touches* touches) {
  using namespace pcc::runtime;
  if (!touches->steering) return 0;
  touches->sort();
  const range_set written = union_of(touches->list, PCC_WRITES);
  const auto is_written = [&](const reach& each) { return written.overlaps({each.low, each.high}); };
  return std::ranges::any_of(touches->steering->list, is_written) ? 1 : 0;
}

void pcc_touch(pcc_touches* touches, pcc_i64 iteration, pcc_i64 low, pcc_i64 high, int kind) {
  if (kind == PCC_STEERS) {
    if (!touches->steering) touches->steering = std::make_unique<pcc_touches>();
    kind = PCC_READS;
    pcc_touch(touches->steering.get(), pcc::runtime::several_iterations, low, high, kind);
  }
  auto& list = touches->list;
  if (!list.empty() && list.back().iteration == iteration && list.back().kind == kind && list.back().high == low)
    list.back().high = high;
  else list.push_back({low, high, iteration, kind});
  if (list.size() >= touches->next_squeeze) touches->squeeze();
}
