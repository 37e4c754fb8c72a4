// A parallel loop after analysis: what the schedules start from.
#pragma once

#include "ir/stmt.hpp"

#include <array>
#include <deque>

namespace pcc::ir {

/// Owns the variables and arrays of one function, or of one loop and every variant made from it.
class symbols {
public:
  variable* new_variable(std::string name, type t, bool temporary = false);
  array* new_array(std::string name, space where, std::int64_t bytes = 0);
  int new_label() { return ++count_; }
  int last_id() const { return count_; }
  std::deque<variable>& variables() { return variables_; }
  std::deque<array>& arrays() { return arrays_; }

private:
  std::deque<variable> variables_;
  std::deque<array> arrays_;
  int count_ = 0;
};

/// One variable of the state that iterations reduce into.
struct accumulator {
  variable* value = nullptr; ///< the body updates it
  expr identity;             ///< what each copy starts from, in terms of the kernel's scalars
  variable* other = nullptr; ///< the second operand of `combine`
};

/// How much of the serial order a reduction needs.
enum class order : std::uint8_t {
  any,        ///< iterations may go to copies, and copies be combined, in any order
  increasing, ///< each copy must see its iterations in serial order; copies combine in any order
  contiguous, ///< each copy takes one run of consecutive iterations, and `other` must be the run that follows
};

/// Accumulators whose running values the body reads. Their updates may read those of earlier levels, and no others.
struct scan_level {
  /// Each is one of the kernel's accumulators, whose identity there is its value before the launch's first iteration.
  std::vector<accumulator> state;
  block combine;                    ///< merges the run of iterations that follows
  ir::order order = ir::order::any; ///< or `contiguous`
};

/// How the collapsed loops of a pcc::launch stand for its work-items. The first `rank` of them run over the global ids
/// or, if the kernel has any `local_id`, over the group ids; the highest dimension is outermost. One loop follows for
/// each `local_id`.
struct grid {
  struct local_array {
    ir::array* array = nullptr;
    expr bytes; ///< a constant or a scalar
  };

  int rank = 1;
  bool has_groups = false;
  bool cooperates = false;                     ///< it has barriers, shuffles or local arrays
  std::array<variable*, 3> local_id{};         ///< null where the kernel never asks
  std::array<expr, 3> local_size, group_count; ///< scalars or constants
  expr placed;                                 ///< whether the program chose `local_size`
  std::vector<local_array> local_arrays;
  array* sub_group_slots = nullptr; ///< if it shuffles: a local array of 8 bytes for each work-item
};

struct kernel {
  std::shared_ptr<ir::symbols> symbols = std::make_shared<ir::symbols>();
  std::string name; ///< an identifier made of the enclosing function's name and the line
  location where;
  bool strict_fp = false; ///< no fusing, and no reordering except across the iterations of the collapsed loops
  bool host_only = false;
  bool only_inspects = false; ///< it gets one fallback schedule for devices
  bool only_tests = false;    ///< it gets that, and one for the host

  /// The arguments, which the body never assigns. Scalars 0 and 1 are i64: the launch runs the iterations of the
  /// marked loop from the first up to the second.
  std::vector<variable*> scalars;
  std::vector<array*> arrays;

  /// The marked loop. Its count is scalars[1], and a schedule must start it at scalars[0]. It and the next
  /// `collapsed_loops - 1` loops are perfectly nested and independent, unless the launch finds otherwise
  /// (pcc_target::independent_loops). Apart from accumulators, no variable or thread array carries a value from one
  /// iteration of them to another. Offsets that are polynomials in loop indices and scalars are written out as such.
  counted_loop loop;
  int collapsed_loops = 1;

  /// If the loop follows pointers that it loads: the array that stands for what they reach, and `loop` without its
  /// look-ups in the table of segments. That is right wherever the array's base is null.
  array* rows = nullptr;
  counted_loop direct_loop;

  /// Accumulator k is slot k of a partial result.
  std::vector<accumulator> accumulators;
  block combine; ///< merges every `other` into its `value`
  ir::order order = ir::order::any;
  variable* failure = nullptr; ///< if there are error paths: the accumulator that is 0 until an iteration takes one

  /// A schedule must give each iteration the state that those before it leave, and set the accumulator `ran_last` in
  /// the copy that runs the last. The state's updates need none of the body's stores to global arrays.
  std::vector<scan_level> scan;
  variable* ran_last = nullptr;

  /// The loop's variable in the source, which is `first + step * index`. The step is 0 if it is no such integer.
  struct counter_facts {
    std::string name;
    expr first;
    std::int64_t step = 0;
  } counter;

  std::optional<ir::grid> grid; ///< for a pcc::launch
  array* output = nullptr;      ///< the one of `arrays` in which it records calls for the host to make
  /// In a grid that does not cooperate: the number of the work-item, with dimension 0 varying fastest.
  expr identity;
};

/// The expressions of the kernel's `grid` and `identity`.
std::vector<expr> grid_values(const kernel& k);

/// The marked loop and the loops collapsed with it, outermost first.
std::vector<const counted_loop*> collapsed_nest(const kernel& k);

} // namespace pcc::ir
