/// \file
/// Kernels whose work-items the program places itself.
// --stdpar uses this header in C++17 too, where it lacks only `local_array`.
#pragma once

#include <pcc/error.hpp>

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <type_traits>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

namespace pcc {

class grid;
class kernel_context;

namespace detail {

/// Throws if a size is wrong, and picks the local size if there is none. Returns whether there are any work-items.
PCC_API bool prepare_grid(pcc_grid& grid);

/// What a kernel that runs serially throws when it needs its group.
class PCC_API untranslated_kernel : public error {
public:
  using error::error;
};
[[noreturn]] PCC_API void throw_untranslated(const char* function);

struct alignas(16) local_block {
  unsigned char bytes[16];
};

// A work-item that runs serially.
struct work_item {
  pcc_i64 id[3];
  std::forward_list<std::vector<local_block>> local_arrays;
};

template <class... T>
using if_grid_sizes =
    std::enable_if_t<((std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, pcc_i64>)) && ...), int>;

template <class T> T* local_elements(const kernel_context& context, std::size_t size);

struct launcher;

} // namespace detail

/// The work-items of a launch, in one to three dimensions. Dimension 0 varies fastest.
class grid {
public:
  /// So many work-items in each dimension. A size of zero runs nothing, and a negative one makes the launch throw.
  template <class X, class Y = int, class Z = int, detail::if_grid_sizes<X, Y, Z> = 0>
  explicit grid(X x, Y y = 1, Z z = 1)
      : sizes_{{static_cast<pcc_i64>(x), static_cast<pcc_i64>(y), static_cast<pcc_i64>(z)}, {1, 1, 1}, PCC_GRID, 0, 1} {
  }

  /// The same work-items, in work-groups of this size. A kernel that uses barriers, local arrays or sub-groups needs
  /// one that divides the grid's.
  template <class X, class Y = int, class Z = int, detail::if_grid_sizes<X, Y, Z> = 0>
  [[nodiscard]] grid with_local(X x, Y y = 1, Z z = 1) const {
    grid placed = *this;
    placed.sizes_.local[0] = static_cast<pcc_i64>(x);
    placed.sizes_.local[1] = static_cast<pcc_i64>(y);
    placed.sizes_.local[2] = static_cast<pcc_i64>(z);
    placed.sizes_.flags |= PCC_GRID_PLACED;
    return placed;
  }

private:
  friend struct detail::launcher;

  pcc_grid sizes_;
};

/// What a work-item knows of its place in the grid, and how it works with the others of its group. It is cheap to copy.
/// In a dimension that the grid lacks, ids are 0 and sizes are 1.
class kernel_context {
public:
  /// The work-items of a sub-group: so many that follow each other in a work-group, on every device.
  static constexpr std::size_t sub_group_size = PCC_SUB_GROUP_SIZE;

  // The translator replaces the bodies that use `sizes_` or `item_`, or that throw.

  /// The work-item's place in the grid.
  [[nodiscard]] std::size_t global_id(unsigned d) const { return d < 3 ? static_cast<std::size_t>(item_->id[d]) : 0; }
  /// The work-item's place in its group.
  [[nodiscard]] std::size_t local_id(unsigned d) const { return global_id(d) % local_size(d); }
  /// The group's place among the groups.
  [[nodiscard]] std::size_t group_id(unsigned d) const { return global_id(d) / local_size(d); }
  /// The size of the grid.
  [[nodiscard]] std::size_t global_size(unsigned d) const {
    return d < 3 ? static_cast<std::size_t>(sizes_->global[d]) : 1;
  }
  /// The size of a whole group.
  [[nodiscard]] std::size_t local_size(unsigned d) const {
    return d < 3 ? static_cast<std::size_t>(sizes_->local[d]) : 1;
  }
  /// The number of groups, a last one that is not whole included.
  [[nodiscard]] std::size_t group_count(unsigned d) const {
    return (global_size(d) + local_size(d) - 1) / local_size(d);
  }

  /// Waits until the whole group is here. Its work-items then see what each other wrote before.
  void barrier() const { detail::throw_untranslated("barrier"); }

#if __cplusplus >= 202002L
  /// `Size` elements that the group shares. They start with no value. Each call in the source is an array of its own.
  template <class T, std::size_t Size> [[nodiscard]] std::span<T, Size> local_array() const {
    return std::span<T, Size>(local_elements<T>(Size), Size);
  }
  /// The same for a size that is known when the launch starts.
  template <class T> [[nodiscard]] std::span<T> local_array(std::size_t size) const {
    return std::span<T>(local_elements<T>(size), size);
  }
#endif

  /// The sub-group's place in its work-group.
  [[nodiscard]] std::size_t sub_group_id() const { return place_in_group() / sub_group_size; }
  /// The work-item's place in its sub-group.
  [[nodiscard]] std::size_t lane() const { return place_in_group() % sub_group_size; }

  /// The `value` of the sub-group's work-item in `source_lane`, modulo `sub_group_size`. The whole sub-group must call
  /// it.
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  [[nodiscard]] T sub_group_shuffle(T value, std::size_t source_lane) const {
    if constexpr (sizeof(T) < 4) {
      return static_cast<T>(sub_group_shuffle<int>(value, source_lane));
    } else {
      using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
      return __builtin_bit_cast(T, shuffle_bits(__builtin_bit_cast(bits, value), source_lane % sub_group_size));
    }
  }

  /// The sum of `value` over the sub-group, with the same bits in each work-item. The whole sub-group must call it.
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0> [[nodiscard]] T sub_group_sum(T value) const {
    const std::size_t own = lane();
    for (int level = 0; level < 5; ++level) value += sub_group_shuffle(value, own ^ (1U << level));
    return value;
  }

private:
  friend struct detail::launcher;
  template <class T> friend T* detail::local_elements(const kernel_context& context, std::size_t size);

  kernel_context(const pcc_grid* sizes, detail::work_item* item) : sizes_(sizes), item_(item) {}

  [[nodiscard]] std::size_t place_in_group() const {
    return (local_id(2) * local_size(1) + local_id(1)) * local_size(0) + local_id(0);
  }
  template <class T> [[nodiscard]] T* local_elements(std::size_t size) const {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(detail::local_block),
                  "the elements of a local array are plain bytes, aligned to at most 16");
    // Far above any limit, and far below where the product would wrap.
    constexpr std::ptrdiff_t most = std::ptrdiff_t{1} << 40;
    const std::ptrdiff_t count = static_cast<std::ptrdiff_t>(size);
    return static_cast<T*>(local_memory(static_cast<std::size_t>(count > most ? most
                                                                 : count < 0  ? -1
                                                                              : count) *
                                            sizeof(T),
                                        sizeof(std::remove_all_extents_t<T>)));
  }
  [[nodiscard]] void* local_memory(std::size_t bytes, std::size_t /*element*/) const {
    return item_->local_arrays.emplace_front(bytes / sizeof(detail::local_block) + 1).data();
  }
  template <class Bits> [[nodiscard]] Bits shuffle_bits(Bits /*value*/, std::size_t /*lane*/) const {
    detail::throw_untranslated("sub_group_shuffle");
  }

  const pcc_grid* sizes_;
  detail::work_item* item_;
};

namespace detail {

template <class T> T* local_elements(const kernel_context& context, std::size_t size) {
  return context.local_elements<T>(size);
}

struct launcher {
  // The translator starts here. It uses the names of the parameters beside the user's.
  template <class Kernel>
  static void run_work_item(const pcc_grid& pcc_sizes, const Kernel& pcc_callable, work_item* item) {
    kernel_context context(&pcc_sizes, item);
    static_cast<void>(pcc_callable(context));
  }

  template <class Kernel> static void run_serially(const pcc_grid& sizes, const Kernel& kernel) {
    for (pcc_i64 z = 0; z < sizes.global[2]; ++z)
      for (pcc_i64 y = 0; y < sizes.global[1]; ++y)
        for (pcc_i64 x = 0; x < sizes.global[0]; ++x) {
          work_item item{{x, y, z}, {}};
          run_work_item(sizes, kernel, &item);
        }
  }

  template <class Kernel, class Site> static void run(const grid& items, const Kernel& kernel, Site site) {
    pcc_grid sizes = items.sizes_;
    if (!prepare_grid(sizes)) return;
    for (pcc_i64 done = 0; done < sizes.repeats; ++done)
      if (!site(sizes, kernel)) return run_serially(sizes, kernel);
  }
};

} // namespace detail

/// Runs `kernel(context)` for each work-item of the grid. It returns as a `[[parallel]]` loop does, and throws
/// `pcc::error` before anything runs if the device cannot give the grid or the local memory. In a file that is not
/// translated, the work-items run one after another.
template <class Kernel> void launch(const grid& items, const Kernel& kernel) {
  detail::launcher::run(items, kernel, [](pcc_grid& /*sizes*/, const Kernel& /*kernel*/) { return false; });
}

/// \cond
// The translator adds a third argument to each call.
template <class Kernel, class Site> void launch(const grid& items, const Kernel& kernel, Site site) {
  detail::launcher::run(items, kernel, site);
}
/// \endcond

} // namespace pcc
