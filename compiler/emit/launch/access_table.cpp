#include "emit/launch/access_table.hpp"

namespace pcc::emit {

access_table::access_table(const parallelise::parallel_loop& loop) {
  constexpr std::size_t furthest = 8;
  const std::vector<analysis::access>& all = loop.accesses.list;
  const auto are_twins = [&](std::size_t read, std::size_t write) {
    const analysis::access &a = all[read], &b = all[write];
    const auto has_own_range = [&](std::size_t k) {
      return loop.inspectors.contains(k) || loop.alternatives.contains(k);
    };
    return !a.writes && b.writes && a.array == b.array && a.type == b.type && a.where.line == b.where.line &&
           same(a.offset, b.offset) && have_same_domain(a, b) && !has_own_range(read) && !has_own_range(write);
  };
  std::multimap<std::size_t, std::size_t> reads; // by their writes
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (all[k].array == loop.rows) continue;
    const std::size_t end = std::min(all.size(), k + furthest);
    std::size_t write = k;
    while (write < end && !are_twins(k, write)) ++write;
    if (write < end) {
      reads.emplace(write, k);
      continue;
    }
    places_[k] = entries.size();
    for (auto [read, last] = reads.equal_range(k); read != last; ++read) places_[read->second] = entries.size();
    entries.push_back({k, reads.contains(k)});
  }
}

} // namespace pcc::emit
