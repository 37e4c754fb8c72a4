#include "schedule/loops/packable_arrays.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/offsets.hpp"

#include <pcc/abi.h>

namespace pcc::schedule {
namespace {

/// Orders distances by how long they probably are: by the sizes that they multiply, and then by their factor.
std::pair<std::size_t, std::int64_t> length_of(const ir::polynomial& distance) {
  std::pair<std::size_t, std::int64_t> most;
  for (const auto& [sizes, factor] : distance.terms()) most = std::max(most, {sizes.size(), std::abs(factor)});
  return most;
}

bool sweeps_columns(const ir::polynomial& offset, variable* marked, const std::vector<variable*>& inner) {
  const auto across = offset.stride_of(marked);
  return across && across->constant() != 0 && std::ranges::any_of(inner, [&](variable* index) {
           const auto down = offset.stride_of(index);
           return down && *down != *across && length_of(*down) >= length_of(*across) &&
                  std::abs(down->constant().value_or(PCC_SHORTEST_PITCH)) >= PCC_SHORTEST_PITCH;
         });
}

/// Whether the second may be further from the first than a few iterations take it, as a stencil's points are not.
bool lies_far_from(const ir::polynomial& first, const ir::polynomial& second, variable* marked) {
  constexpr std::int64_t few_iterations = 1024;
  const auto across = first.stride_of(marked);
  if (!across) return !(first - second).constant();
  if (across->constant() == 0) return false;
  const auto [sizes, factor] = length_of(*across);
  return (first - second).mentions(marked) || length_of(first - second) > std::pair(sizes, factor * few_iterations);
}

} // namespace

std::uint64_t packable_arrays(const ir::kernel& k) {
  if (k.host_only || k.only_inspects || !k.scan.empty()) return 0;
  block body = k.loop.body;
  spell_out_offsets(body);
  std::vector<variable*> inner;
  walk(body, [&](const stmt& s) {
    if (const auto* loop = s.as<ir::counted_loop>()) inner.push_back(loop->index);
  });
  const std::vector<ir::touch> touches = touches_of(body);
  std::uint64_t mask = 0;
  for (std::size_t place = 0; place < std::min<std::size_t>(k.arrays.size(), 64); ++place) {
    std::optional<ir::polynomial> first;
    for (const ir::touch& t : touches) {
      if (t.array != k.arrays[place] || t.array == k.output) continue;
      const ir::polynomial offset = ir::polynomial::of(t.offset);
      if (!first) first = offset;
      if (sweeps_columns(offset, k.loop.index, inner) || lies_far_from(*first, offset, k.loop.index) ||
          lies_far_from(offset, *first, k.loop.index))
        mask |= std::uint64_t{1} << place;
    }
  }
  return mask;
}

} // namespace pcc::schedule
