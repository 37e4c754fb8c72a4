#include "execute/host_task.hpp"

namespace pcc::runtime {
namespace {

template <class T> void store_if_changed(T& kept, T value) {
  if (kept != value) kept = value;
}

/// Gives the values themselves if they do not fit.
template <class T, std::size_t Room> const T* keep_in(std::array<T, Room>& kept, const T* values, int count) {
  if (std::size_t(count) > Room) return values;
  for (int k = 0; k < count; ++k) store_if_changed(kept[k], values[k]);
  return kept.data();
}

} // namespace

const host_task& host_task_table::share(const host_task& task, const pcc_call& call) {
  if (!entries_) entries_ = std::make_unique<decltype(entries_)::element_type>();
  entry& kept = (*entries_)[call.kernel->id % entries_->size()];
  store_if_changed(kept.task.body, task.body);
  store_if_changed(kept.task.count, task.count);
  store_if_changed(kept.task.frame.scalars, keep_in(kept.scalars, task.frame.scalars, call.kernel->scalar_count));
  store_if_changed(kept.task.frame.arrays, keep_in(kept.arrays, task.frame.arrays, call.array_count));
  store_if_changed(kept.task.frame.scratch, task.frame.scratch);
  store_if_changed(kept.task.frame.partials, task.frame.partials);
  return kept.task;
}

} // namespace pcc::runtime
