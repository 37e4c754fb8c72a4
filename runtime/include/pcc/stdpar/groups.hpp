// What the hand-placed kernels of --stdpar have in common.
#pragma once

#include "loops.hpp"

#include <pcc/detail/sorts.hpp>
#include <pcc/launch.hpp>

namespace pcc::stdpar {

inline constexpr int group_size = 256;

inline index divide_up(index count, index part) { return (count + part - 1) / part; }

/// A std::span for C++17 too. The translator knows it by the names of its members, and so knows how far an index that
/// depends on data can reach.
template <class Type> class array_view {
public:
  array_view(Type* first, index count) : data_(first), size_(count) {}

  Type& operator[](index i) const { return data_[i]; }
  [[nodiscard]] index size() const { return size_; }

private:
  Type* data_;
  index size_;
};

/// Room for elements that only kernels use.
template <class Type> class device_temporary {
public:
  explicit device_temporary(index count)
      : count_(count), start_(detail::open_device_memory(static_cast<std::size_t>(count) * sizeof(Type))) {}
  device_temporary(const device_temporary&) = delete;
  device_temporary& operator=(const device_temporary&) = delete;
  ~device_temporary() { detail::close_device_memory(start_); }

  [[nodiscard]] array_view<Type> view() const { return {static_cast<Type*>(start_), count_}; }

private:
  index count_;
  void* start_;
};

/// Calls `kernel(context, group, member)` for each member of so many work-groups.
template <class Kernel> void for_groups(index groups, Kernel kernel) {
  pcc::launch(grid(groups * group_size).with_local(group_size), [kernel](kernel_context context) {
    // With a barrier a kernel never runs in order on the host. If the translator has refused it, this throws.
    context.barrier();
    kernel(context, static_cast<index>(context.group_id(0)), static_cast<int>(context.local_id(0)));
  });
}

template <class Number> struct group_sums {
  Number before; ///< over the members before this one
  Number all;
};

/// Adds up a value of each member. A barrier must come between two calls from one place.
template <class Number> group_sums<Number> scan_group(kernel_context context, int member, Number value) {
  constexpr int width = kernel_context::sub_group_size, levels = 5;
  Number* const totals = detail::local_elements<Number>(context, group_size / width);
  const int lane = member & (width - 1), sub_group = member >> levels;
  Number sum = value;
  for (int level = 0; level < levels; ++level) {
    const Number theirs = context.sub_group_shuffle(sum, static_cast<std::size_t>(lane - (1 << level)));
    sum += lane >= 1 << level ? theirs : 0;
  }
  if (lane == width - 1) totals[sub_group] = sum;
  context.barrier();
  group_sums<Number> sums{sum - value, 0};
  for (int k = 0; k < group_size / width; ++k) {
    sums.before += k < sub_group ? totals[k] : 0;
    sums.all += totals[k];
  }
  return sums;
}

/// Calls `action(place)` for this member's share of the `count` places, of which each member has at most `Most`.
/// Neighbours get neighbouring places. A whole tile has no tests, so that all its loads are in flight together.
template <int Most, class Action> void for_own_places(int member, int count, Action action) {
  if (count == Most * group_size) {
    for (int k = 0; k < Most; ++k) action((k * group_size) + member);
  } else {
    for (int place = member; place < count; place += group_size) action(place);
  }
}

} // namespace pcc::stdpar
