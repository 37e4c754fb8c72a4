// The reference for launches: a thread for each work-item in a grid of one dimension, and two loops for one of two.
#pragma once

#include <barrier>
#include <deque>
#include <functional>
#include <span>
#include <thread>
#include <vector>

namespace pcc {

struct grid {
  int items, rows = 0, group_size = 1;
  [[nodiscard]] grid with_local(int size, int /*height*/ = 1) const { return {items, rows, size}; }
};

struct work_group {
  explicit work_group(int size) : everyone(size), local(64), lanes(size) {
    for (int k = 0; k < size / 32; ++k) sub_groups.emplace_back(32);
  }
  std::barrier<> everyone;
  std::deque<std::barrier<>> sub_groups;
  std::vector<unsigned> local, lanes;
};

struct kernel_context {
  work_group* group;
  std::size_t number, item;

  [[nodiscard]] std::size_t global_id(int d) const {
    return group != nullptr ? number * group->lanes.size() + item : d == 0 ? item : number;
  }
  [[nodiscard]] std::size_t local_id(int /*d*/) const { return item; }
  [[nodiscard]] std::size_t group_id(int /*d*/) const { return number; }
  [[nodiscard]] std::size_t sub_group_id() const { return item / 32; }
  void barrier() const { group->everyone.arrive_and_wait(); }
  template <class T, int Size = 0> [[nodiscard]] std::span<T> local_array(int /*size*/ = 0) const {
    return group->local;
  }

  [[nodiscard]] unsigned sub_group_shuffle(unsigned value, std::size_t lane) const {
    group->lanes[item] = value;
    group->sub_groups[sub_group_id()].arrive_and_wait();
    const unsigned theirs = group->lanes[sub_group_id() * 32 + lane % 32];
    group->sub_groups[sub_group_id()].arrive_and_wait();
    return theirs;
  }
  [[nodiscard]] unsigned sub_group_sum(unsigned value) const {
    for (std::size_t distance = 1; distance < 32; distance *= 2) value += sub_group_shuffle(value, item ^ distance);
    return value;
  }
};

inline void launch(grid shape, const std::function<void(kernel_context)>& kernel) {
  for (int row = 0; row < shape.rows; ++row)
    for (int item = 0; item < shape.items; ++item) kernel(kernel_context{nullptr, std::size_t(row), std::size_t(item)});
  for (int number = 0; shape.rows == 0 && number < shape.items / shape.group_size; ++number) {
    work_group group(shape.group_size);
    std::vector<std::jthread> items;
    for (int item = 0; item < shape.group_size; ++item)
      items.emplace_back(kernel, kernel_context{&group, std::size_t(number), std::size_t(item)});
  }
}

} // namespace pcc
