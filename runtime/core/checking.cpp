#include "core/checking.hpp"

#include "core/messages.hpp"

namespace pcc::runtime {

void check_wrapped_memory(const loop& work) {
  for (const use& each : work.touched.uses) {
    if (each.owner == nullptr || !each.reads) continue;
    const std::lock_guard lock(each.owner->mutex);
    const std::optional<std::int64_t> changed = each.owner->find_unannounced_change(each.where.rows());
    if (!changed) continue;
    const pcc_array& array = work.call.arrays[each.array];
    throw error(concat(location(work.kernel()), "element ",
                       (*changed - address_of(array.base)) / std::max(array.element, 1), " of '", array.name,
                       "' is in wrapped memory, and the host changed it without put()"));
  }
}

void watch_wrapped_memory(const loop& work) {
  for (const use& each : work.touched.uses) {
    if (each.owner == nullptr) continue;
    const std::lock_guard lock(each.owner->mutex);
    each.owner->expect_no_change(each.where.rows());
  }
}

} // namespace pcc::runtime
