// What the translator tells the runtime about a loop, other than its code. Programs do not use it directly.
//
// A member of the type `reg` names the register of the launcher's program that holds the value.
#pragma once

#include <pcc/detail/bytecode.hpp>

#include <string>

namespace pcc::table {

using bytecode::reg;

// ---- Plans ---------------------------------------------------------------------------------------------------------

/// A plan's inputs are these, then the kernel's scalars, and then the bases of its arrays. Most are from pcc_target.
enum class plan_input : std::uint8_t {
  is_gpu,
  compute_units,
  max_group_size,
  local_memory,
  scratch_bytes,
  aliased,
  independent_loops,
  narrow,
  reproducible,
  packed,
  has_matrix_units,
  has_vectors,
  has_wide_vectors,
  count
};

/// What is fixed about a pcc_step.
struct step {
  std::string entry; ///< on a device
  int task = -1;     ///< on the host: its place in pcc_code::tasks
  int group_size = 1;
  bool sizes_groups = false; ///< the plan gives the size instead
  bool writes_partials = false;
  auto members() { return std::tie(entry, task, group_size, sizes_groups, writes_partials); }
};

/// The members of pcc_kernel that are data.
struct kernel {
  int flags = 0;
  std::string name, file;
  int line = 0, collapsed_loops = 0, result_count = 0;
  std::vector<std::uint8_t> scalar_sizes;
  std::uint64_t packable = 0;
  std::vector<step> steps;
  bytecode::program host_plan, device_plan;
  std::vector<int> scan_starts;
  auto members() {
    return std::tie(flags, name, file, line, collapsed_loops, result_count, scalar_sizes, packable, steps, host_plan,
                    device_plan, scan_starts);
  }
};

/// What pcc_inspector describes.
struct inspector {
  struct target {
    int array = 0;
    std::uint64_t sources = 0;
    auto members() { return std::tie(array, sources); }
  };
  table::kernel kernel;
  std::vector<int> slots;
  std::vector<target> targets;
  auto members() { return std::tie(kernel, slots, targets); }
};

/// A kernel that marks what each iteration would touch in a shadow array of u32, as shadow_marks.hpp describes.
///
/// Its arrays are `arrays`, then the marks, and then the values of the buffered arrays. Its scalars are the first
/// iteration and the end; a bit for each array whose marks are wanted; the pass; the epoch; for
/// each array its lowest offset, its bytes and, if it has them, where its marks and its values start; and then `slots`.
/// Its result has a bit for each array in which iterations meet, and the top bit if an iteration could not be followed.
///
/// If an array keeps its last store, the marks are the last array and the last access of the loop's own kernel. That
/// has these last scalars: the rank of iteration 0's exclusive marks; and for each such array, its lowest offset and
/// where its marks start, or 0 if all its stores are to be made.
struct dependence_test {
  static constexpr std::size_t last_bit = 30; ///< the arrays from this one on share it

  enum class pass : std::uint8_t { claim, verify, exact }; ///< the first two make up the quick form

  struct array {
    int number = 0;    ///< among the call's
    int mark_bits = 0; ///< so many of its bits share a mark; 0 if it has none
    bool is_buffered = false, keeps_last = false, is_rows = false;
    auto members() { return std::tie(number, mark_bits, is_buffered, keeps_last, is_rows); }
  };
  table::kernel kernel;
  std::vector<array> arrays;
  std::vector<int> slots; ///< of the call's scalars
  int class_bits = 0;     ///< of a mark, below its rank
  bool has_quick_form = false;
  auto members() { return std::tie(kernel, arrays, slots, class_bits, has_quick_form); }
};

// ---- Checking mode -------------------------------------------------------------------------------------------------

/// An access, a barrier or a shuffle.
struct site {
  static constexpr int writes = 1, atomic = 2;
  static constexpr int orders = 4; ///< an atomic operation through which one iteration may hand data to another
  static constexpr int shuffles = 8;

  std::string file;
  int line = 0;
  std::string name;
  int array = -1;    ///< one of the call's, or after those a local one
  int size = 0;      ///< of the access, in bytes
  int alignment = 1; ///< of its offset
  int element = 0;   ///< bytes in an element
  int flags = 0;
  int kind = 0; ///< atomic operations of different kinds, other than 0, do not commute
  auto members() { return std::tie(file, line, name, array, size, alignment, element, flags, kind); }
};

/// The whole loop for one thread, with every access through the checker. Its inputs are the kernel's scalars.
struct checked_variant {
  std::vector<site> sites;
  std::string counter;           ///< what messages call the iteration
  std::int64_t counter_step = 0; ///< 0 if they give its number instead
  bytecode::program program;     ///< empty if the variant is compiled
  auto members() { return std::tie(sites, counter, counter_step, program); }
};

// ---- Launches ------------------------------------------------------------------------------------------------------

struct array {
  std::string name;
  reg base = 0, extent = 0, flags = 0;
  int element = 0;
  auto members() { return std::tie(name, base, extent, flags, element); }
};

/// An affine function of the iterations that meet some constraints, as in pcc_access and pcc_constraint.
struct shape {
  struct dimension {
    reg stride = 0, count = 0;
    auto members() { return std::tie(stride, count); }
  };
  struct constraint {
    bool excludes_zero = false;
    reg constant = 0;
    std::vector<reg> factors;
    auto members() { return std::tie(excludes_zero, constant, factors); }
  };
  int flags = 0, width = 0;
  reg offset = 0;
  std::vector<dimension> dimensions;
  std::vector<constraint> constraints;
  auto members() { return std::tie(flags, width, offset, dimensions, constraints); }
};

/// Offsets are right only while `value` stays within [least, most].
struct assumption {
  shape value;
  std::int64_t least = 0, most = 0;
  std::string obstacle; ///< for one about the whole loop: why it runs in order if not
  auto members() { return std::tie(value, least, most, obstacle); }
};

struct access {
  int array = 0, line = 0;
  table::shape shape;
  /// Where conditions pick the offset: what each case touches. `shape` starts empty, and grows to hold them all.
  std::vector<table::shape> cases;
  std::vector<assumption> assumptions;
  auto members() { return std::tie(array, line, shape, cases, assumptions); }
};

/// While `condition` holds, only so many of the collapsed loops are independent.
struct limit {
  reg condition = 0;
  int independent_loops = 0;
  std::string obstacle;
  auto members() { return std::tie(condition, independent_loops, obstacle); }
};

/// While `condition` holds, the launch must compare these two accesses.
struct pair {
  reg condition = 0;
  int first = 0, second = 0;
  auto members() { return std::tie(condition, first, second); }
};

struct uniform {
  std::string name;
  reg address = 0;
  int size = 0;
  bool written = false;
  auto members() { return std::tie(name, address, size, written); }
};

/// A uniform load that is an element of a container, for the service `check_uniform`.
struct uniform_element {
  std::string container, file;
  int line = 0, size = 0, element = 0;
  auto members() { return std::tie(container, file, line, size, element); }
};

/// What a pcc::launch has besides. Its first root is its pcc_grid.
struct grid {
  /// An access that is a race wherever work-items share its element.
  struct plain_update {
    int access = 0;
    bool has_one_element = false;
    std::string obstacle;
    auto members() { return std::tie(access, has_one_element, obstacle); }
  };
  reg repeats = 0;
  int flags = 0;
  std::vector<reg> local_array_bytes;
  std::vector<plain_update> plain_updates;
  auto members() { return std::tie(repeats, flags, local_array_bytes, plain_updates); }
};

/// The members of pcc_passes that are fixed. A loop without `bins` has one pass.
struct passes {
  struct binned_array {
    int array = 0;
    std::int64_t period = 0;
    auto members() { return std::tie(array, period); }
  };
  std::vector<binned_array> bins;
  bool needs_first = false, may_be_spoilt = false;
  auto members() { return std::tie(bins, needs_first, may_be_spoilt); }
};

/// A loop's part among prepasses. They and the loop that they prepare share slots, which start with these.
struct prepass {
  /// The search for an exit runs the iterations from `first` up to `limit`, and the loops after it those up to `limit`.
  /// It lowers `exit` to twice the number of one that leaves the loop, plus 1 if that only took too long to follow.
  enum slot : std::uint8_t { limit, first, exit, fixed_slots };

  int slot_count = 0;
  bool finds_exit = false;
  bool resumes = false; ///< the program's own loop goes on from where this one ends
  bool is_idle = false; ///< its iterations do nothing but count
  auto members() { return std::tie(slot_count, finds_exit, resumes, is_idle); }
};

/// What follows a launch, in this order.
struct epilogue {
  /// The result is of no use: a reduction met something that it cannot combine, say.
  struct fault {
    reg happened = 0;
    std::string message;
    auto members() { return std::tie(happened, message); }
  };
  /// A scratch array whose last contents the host stores, from the record of the same number.
  struct last_private {
    std::string name;
    reg start = 0;
    int word = 0;
    auto members() { return std::tie(name, start, word); }
  };
  /// One of the user's scalars that the loop assigns.
  struct store {
    reg address = 0, value = 0, before = 0;
    int size = 0;
    auto members() { return std::tie(address, value, before, size); }
  };

  std::vector<reg> results; ///< take the slots of the reductions
  int faults_entry = 0;     ///< of the instructions that find them
  std::vector<fault> faults;
  bool can_start_again = false; ///< after a fault, since it has stored nothing, or from a checkpoint
  bool needs_checkpoint = false;
  bool may_abort = false;   ///< for a reason of <pcc/detail/aborts.hpp>
  std::vector<reg> failure; ///< the number of the error path or 0, its position, and the arguments of its calls
  std::vector<last_private> last_privates;
  int entry = 0; ///< of the instructions that give the stores their values
  std::vector<store> stores;
  auto members() {
    return std::tie(results, faults_entry, faults, can_start_again, needs_checkpoint, may_abort, failure, last_privates,
                    entry, stores);
  }
};

/// How to fill in a pcc_call.
struct loop {
  table::kernel kernel;
  std::vector<table::inspector> inspector;             ///< at most one
  std::vector<table::dependence_test> dependence_test; ///< likewise
  checked_variant checked;

  /// Its inputs are the roots: the addresses of the user's variables. It stops early unless `count` is positive.
  bytecode::program program;
  int root_count = 0;
  reg count = 0, operations = 0;
  std::vector<reg> scalars, starts; ///< slots
  std::vector<array> arrays;
  std::vector<access> accesses;
  std::vector<assumption> assumptions;
  std::vector<limit> limits;
  std::vector<pair> pairs;
  std::vector<uniform> uniforms;
  std::vector<uniform_element> uniform_elements;
  std::vector<table::grid> grid; ///< at most one
  table::passes passes;
  bool gathers = false;    ///< it follows pointers that it loads, so its last two arrays are those of gathering
  bool tests_rows = false; ///< whether gathering must show that the iterations are independent
  table::epilogue epilogue;
  table::prepass prepass;

  auto members() {
    return std::tie(kernel, inspector, dependence_test, checked, program, root_count, count, operations, scalars,
                    starts, arrays, accesses, assumptions, limits, pairs, uniforms, uniform_elements, grid, passes,
                    gathers, tests_rows, epilogue, prepass);
  }
};

} // namespace pcc::table
