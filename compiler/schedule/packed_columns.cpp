#include "schedule/packed_columns.hpp"

#include "ir/polynomial.hpp"
#include "schedule/private_arrays.hpp"

#include <pcc/abi.h>

namespace pcc::schedule {
namespace {

/// Orders strides by how long they probably are: by the sizes that they multiply, and then by their factor.
std::pair<std::size_t, std::int64_t> length_of(const ir::polynomial& stride) {
  std::pair<std::size_t, std::int64_t> most;
  for (const auto& [sizes, factor] : stride.terms()) most = std::max(most, {sizes.size(), std::abs(factor)});
  return most;
}

bool sweeps_columns(const ir::touch& t, variable* marked, const std::vector<variable*>& inner) {
  const ir::polynomial offset = ir::polynomial::of(t.offset);
  const auto across = offset.stride_of(marked);
  return across && across->constant() != 0 && std::ranges::any_of(inner, [&](variable* index) {
           const auto down = offset.stride_of(index);
           return down && *down != *across && length_of(*down) >= length_of(*across) &&
                  std::abs(down->constant().value_or(PCC_SHORTEST_PITCH)) >= PCC_SHORTEST_PITCH;
         });
}

} // namespace

std::uint64_t packable_arrays(const ir::kernel& k) {
  if (k.host_only || (k.grid && k.grid->cooperates)) return 0;
  std::vector<variable*> inner;
  walk(k.loop.body, [&](const stmt& s) {
    if (const auto* loop = s.as<ir::counted_loop>()) inner.push_back(loop->index);
  });
  std::uint64_t mask = 0;
  for (const ir::touch& t : touches_of(k.loop.body))
    if (const auto place = std::ranges::find(k.arrays, t.array) - k.arrays.begin();
        place < std::min<std::ptrdiff_t>(std::ssize(k.arrays), 64) && sweeps_columns(t, k.loop.index, inner))
      mask |= std::uint64_t{1} << place;
  return mask;
}

nest with_packed_arrays(const context& c, nest n) {
  for (std::uint64_t rest = packable_arrays(c.kernel); rest != 0; rest &= rest - 1) {
    array* packed = c.kernel.arrays[std::countr_zero(rest)];
    block head;
    const auto field = [&](const char* name, std::int64_t offset) {
      head.push_back(set(c.new_variable(packed->name + name, type::i64), load(type::i64, packed, integer(offset))));
      return use(head.back().as<ir::assign>()->target);
    };
    const expr origin = field("_origin", offsetof(pcc_packing, origin));
    const expr pitch = field("_pitch", offsetof(pcc_packing, pitch)), gap = field("_gap", offsetof(pcc_packing, gap));
    const expr shift = field("_shift", offsetof(pcc_packing, shift));
    redirect(n.body, packed, packed,
             [&](const expr& offset) { return offset + shift - (offset - origin) / pitch * gap; });
    append(n.before, std::move(head));
  }
  return n;
}

} // namespace pcc::schedule
