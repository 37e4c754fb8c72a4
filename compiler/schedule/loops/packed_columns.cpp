#include "schedule/loops/packed_columns.hpp"

#include "schedule/loops/offsets.hpp"

namespace pcc::schedule {

nest with_packed_arrays(const context& c, nest n) {
  for (std::uint64_t rest = c.packable; rest != 0; rest &= rest - 1) {
    array* packed = c.kernel.arrays[std::countr_zero(rest)];
    redirect(n.body, packed, packed,
             [&](const expr& offset) { return ir::call_external(type::i64, "pcc_packed", {address(packed), offset}); });
  }
  return n;
}

} // namespace pcc::schedule
