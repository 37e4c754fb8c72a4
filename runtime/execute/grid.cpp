#include "execute/grid.hpp"

#include "backends/cpu/cpu.hpp"
#include "support/messages.hpp"

#include <pcc/launch.hpp>

#include <bit>

namespace pcc::runtime {
namespace {

std::int64_t items_in_group(const pcc_grid& grid) { return grid.local[0] * grid.local[1] * grid.local[2]; }

void check_product(const pcc_i64 (&sizes)[3], const char* what) {
  constexpr double most = 0x1p62;
  if (double(sizes[0]) * double(sizes[1]) * double(sizes[2]) > most)
    throw error(concat("pcc::launch got ", what, " of ", sizes[0], " by ", sizes[1], " by ", sizes[2],
                       " work-items, and the limit is 2^62 in all"));
}

/// It starts with sizes of 1.
void pick_local_size(pcc_grid& grid) {
  constexpr std::uint64_t row = 32;
  std::uint64_t left = 256;
  for (int d = 0; d < 3; ++d) {
    if (grid.global[d] == 1) continue;
    const bool has_rows = d == 0 && grid.global[1] > 1;
    const std::uint64_t size = std::min(std::bit_ceil<std::uint64_t>(grid.global[d]), has_rows ? row : left);
    grid.local[d] = static_cast<pcc_i64>(size);
    left >>= std::countr_zero(size);
  }
}

/// An array that the inspector read, and that the kernel may write through another pointer.
const char* find_overwritten_indices(const pcc_call& call) {
  const auto bytes_of = [&](const pcc_access& access) {
    const std::int64_t base = address_of(call.arrays[access.array].base);
    return range{base + access.low, base + access.high};
  };
  const std::span accesses(call.accesses, call.access_count);
  for (const pcc_access& read : accesses)
    for (const pcc_access& write : accesses)
      if ((call.arrays[read.array].flags & PCC_ARRAY_INSPECTED) != 0 && (write.flags & PCC_WRITES) != 0 &&
          read.array != write.array && bytes_of(read).overlaps(bytes_of(write)))
        return call.arrays[read.array].name;
  return nullptr;
}

} // namespace

void check_grid_limits(const pcc_grid& grid, const pcc::device& limits) {
  if ((grid.flags & PCC_GRID_PLACED) != 0 && items_in_group(grid) > limits.max_group_size)
    throw error(concat("its work-groups have ", items_in_group(grid),
                       " work-items, and the limit on the size of a "
                       "work-group is ",
                       limits.max_group_size));
  if (std::cmp_greater(grid.local_bytes, limits.local_memory))
    throw error(
        concat("it needs ", grid.local_bytes, " bytes of local memory, and the limit is ", limits.local_memory));
}

void check_grid_on(const device* target, const pcc_call& call) {
  static const auto& host =
      *new pcc::device{.id = "cpu", .local_memory = cpu::local_memory, .max_group_size = cpu::max_group_size};
  const pcc::device& limits = target != nullptr ? target->backend->properties : host;
  try {
    check_grid_limits(call.grid, limits);
  } catch (const error& cause) {
    throw error(concat(location(*call.kernel), "this launch cannot run on ", limits.id, ": ", cause.what()));
  }
}

void admit_grid(const pcc_call& call, int placement) {
  const pcc_grid& grid = call.grid;
  const auto refuse = [&](const auto&... reason) { throw error(concat(location(*call.kernel), reason...)); };
  if (grid.local_bytes < 0) refuse("a local array of this launch has a negative size");
  if ((grid.flags & PCC_GRID_COOPERATES) != 0 && (grid.flags & PCC_GRID_PLACED) == 0)
    refuse("this kernel uses barriers, local memory or sub-groups, so its grid needs with_local");
  check_grid_on(placement == detail::automatic ? nullptr : main_device(placement), call);
  if ((grid.flags & PCC_GRID_COOPERATES) == 0) return;
  for (int d = 0; d < 3; ++d)
    if (grid.global[d] % grid.local[d] != 0)
      refuse("this kernel uses barriers, local memory or sub-groups, so the local size must divide the global size, "
             "but in dimension ",
             d, " they are ", grid.local[d], " and ", grid.global[d]);
  if ((grid.flags & PCC_GRID_SHUFFLES) != 0 && items_in_group(grid) % PCC_SUB_GROUP_SIZE != 0)
    refuse("this kernel uses sub-groups, so its work-groups must have a multiple of ", int{PCC_SUB_GROUP_SIZE},
           " work-items, but they have ", items_in_group(grid));
}

void judge_grid(const pcc_call& call, bool inspected, verdict& found) {
  if (found.independent_loops == call.kernel->collapsed_loops) return;
  if ((call.grid.flags & PCC_GRID_COOPERATES) == 0) {
    if (found.independent_loops > 0)
      found = {.reason = "its arrays overlap in memory, so its work-items may depend on each other"};
    return;
  }
  // Barriers may well order the accesses to arrays that overlap, but the ranges must be right.
  const std::string start = concat(location(*call.kernel), "this launch cannot run: ");
  if (call.independent_loops == 0) throw error(start + found.reason);
  if (const char* name = inspected ? find_overwritten_indices(call) : nullptr)
    throw error(concat(start, "it may overwrite '", name, "', on which its addresses depend"));
  found = {.independent_loops = call.kernel->collapsed_loops, .aliased = true};
}

} // namespace pcc::runtime

bool pcc::detail::prepare_grid(pcc_grid& grid) {
  using runtime::concat;
  const bool placed = (grid.flags & PCC_GRID_PLACED) != 0;
  for (int d = 0; d < 3; ++d) {
    if (grid.global[d] < 0)
      throw error(concat("pcc::launch got the negative size ", grid.global[d], " in dimension ", d));
    if (placed && grid.local[d] <= 0)
      throw error(
          concat("pcc::launch got the local size ", grid.local[d], " in dimension ", d, ", and it must be positive"));
  }
  runtime::check_product(grid.global, "a grid");
  if (placed) runtime::check_product(grid.local, "a work-group");
  else runtime::pick_local_size(grid);
  return grid.global[0] != 0 && grid.global[1] != 0 && grid.global[2] != 0;
}

void pcc::detail::throw_untranslated(const char* function) {
  throw untranslated_kernel(runtime::concat("pcc::kernel_context::", function,
                                            " needs work-items that run together, and this "
                                            "kernel runs serially: build its file with pcc-c++"));
}
