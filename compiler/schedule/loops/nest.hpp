// Independent iterations, which a schedule may share out as it likes.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// One loop of a nest. Its index starts at 0.
struct axis {
  variable* index = nullptr;
  expr extent; ///< a launch constant, never negative
  expr count;  ///< null, unless it may stop the loop short of `extent`; in terms of the other indices
};

/// The iterations outside a box.
struct border {
  struct span {
    axis along;
    expr first, end;

    expr holds() const { return both(less_equal(first, use(along.index)), less(use(along.index), end)); }
  };
  std::vector<span> inside; ///< the box, along the axes that it does not cover
  block body;               ///< what they do instead of the nest's
  expr is_thin;             ///< a launch constant, which must hold
};

struct nest {
  std::vector<axis> axes; ///< in serial order
  block body;
  block before, after; ///< what each work-group or task does once. Only the simple schedules know of these
  std::optional<schedule::border> border; ///< only for several_iterations_each and vector_tasks
};

/// The marked loop and the `depth - 1` collapsed loops in it.
nest nest_of(context& c, const ir::counted_loop& marked, int depth);

/// For a loop whose count is in terms of launch constants and of axes, where `bound` is the greatest.
axis axis_of(context& c, variable* index, const expr& count, const expr& bound);

/// Whether the indices are those of an iteration, given that each is below its extent.
expr in_nest(const std::vector<axis>& axes);
bool is_rectangular(const nest& n);

/// The product of the extents.
expr volume(const std::vector<axis>& axes);

/// The same as an f64, which cannot overflow.
expr rough_volume(const std::vector<axis>& axes);

/// Whether the points are few enough for the indices of the narrow variant.
expr has_narrow_volume(const std::vector<axis>& axes);

/// Assigns the indices of the point at `position`. The last axis varies fastest.
block locate(context& c, const std::vector<axis>& axes, expr position);

/// `axes` without the one at `position`.
std::vector<axis> without(std::vector<axis> axes, std::size_t position);

/// What the kernel's accumulators ask of this nest: `any` if it updates none.
ir::order order_of(const context& c, const nest& n);
bool reduces(const context& c, const nest& n);

/// Whether all iterations go through the same inner loops, with the same counts.
bool has_only_steady_loops(const context& c, const block& body);

/// A rough count of the operations in `body`, as an f64 launch constant.
expr work_of(const context& c, const block& body);

/// Such as "'i' and 'j'".
std::string names_of(const std::vector<axis>& axes);

} // namespace pcc::schedule
