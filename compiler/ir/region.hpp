// A marked loop as the front end hands it over, and the host's share of the work as the passes find it.
#pragma once

#include "ir/kernel.hpp"

#include <exception>
#include <map>
#include <set>

namespace pcc::ir {

/// Where a kernel's pointers may lead into several arrays, their bits from this one up tell which.
inline constexpr int tag_shift = 56;

/// A value that the host computes before the launch.
struct host_value {
  enum class kind : std::uint8_t {
    root,     ///< the address of one of the user's variables, handed over at the loop
    computed, ///< `value`
    loaded,   ///< a uniform load: the scalar at the address `value`
  };

  host_value::kind kind = kind::computed;
  variable* target = nullptr;
  expr value;
  expr extent;                 ///< for a pointer to the start of a container: its size in bytes
  int root = -1;               ///< which root this is, or which one a uniform load is part of
  bool live_object = false;    ///< a pointer that is sure to be readable
  bool guarded = false;        ///< a uniform load that the serial loop might never touch
  bool before_loop = false;    ///< a uniform load that is read once, so that the loop is free to change it
  bool assumed = false;        ///< a condition without which the count of the loop at `where` may be wrong
  variable* current = nullptr; ///< for a uniform load that the loop assigns: the variable that starts as `target`
  location where;
  variable* container = nullptr; ///< for a uniform load that is an element: the host value that has the extent
};

/// One of the user's variables that the loop uses and does not declare.
struct root {
  std::string name;
  bool read_later = true; ///< false if nothing can see the value that the loop leaves in it
  bool may_alias = true;  ///< false if no pointer can reach it
  bool only_here = false; ///< a container whose elements nothing but this loop can see
};

/// A call that the host makes on behalf of an iteration that is about to end the program.
struct host_call {
  std::string symbol;
  std::optional<type> result;
  /// Constants, addresses of constant arrays, variables of `deferred_calls::failure`, and the intrinsics
  /// `call_result` and `function_address`.
  std::vector<expr> arguments;
  std::optional<std::size_t> fixed_arguments; ///< set if the function is variadic
};

enum class attribute : std::uint8_t { plain, cpu, independent };

/// What a pcc::launch has besides a loop. At first that loop stands for all the work-items, which find their ids with
/// the intrinsics `grid_global_id`, `grid_local_id` and `grid_group_id`.
struct launch {
  std::array<variable*, 3> global_size{}, local_size{}; ///< host values
  variable* flags = nullptr;                            ///< a host value: those of pcc_grid
  std::set<const array*> local_arrays;                  ///< each gets its size in bytes from a store at offset -1
  bool cooperates = false;                              ///< known once the grid is laid out
};

/// What the program and the command line say about a loop. No pass changes it.
struct loop_request {
  std::string name;
  location where;
  ir::attribute attribute = attribute::plain;
  bool strict_fp = false;
  bool strict_aliasing = true; ///< a store of one type leaves the values of other types alone
  bool is_race_free = false;   ///< an OpenMP directive says that threads may run its iterations, with no help
  bool has_directive = false;  ///< an OpenMP directive vouches that its iterations do not meet in memory
  bool may_throw = false;      ///< one of its error paths may
  bool is_caught = false;      ///< a `try` in its function is around it, and not around all the variables that it uses
  bool is_fused = false;       ///< it stands for several loops, which run one by one if it cannot
  bool only_checks_rows = false; ///< it is checking mode's copy of a loop, with `checked_index` around inner indices

  /// Whether the program has given its word for what the analysis cannot decide.
  bool is_vouched_for() const { return attribute == attribute::independent || has_directive; }
};

/// What messages need to know of the source.
struct source_facts {
  std::string counter;            ///< what the source calls the loop's variable
  std::pair<int, int> body_sites; ///< a half-open range
  /// The bytes in an element of the arrays of each name, or 0 if they differ.
  std::map<std::string, int> element_sizes;
  /// The user's text at a location.
  std::function<std::string(const location&)> text_at;

  bool is_in_body(const location& at) const { return at.site >= body_sites.first && at.site < body_sites.second; }
};

/// The values and the memory that the host hands to the kernel, and takes back.
struct host_interface {
  /// A global array, and the host's variable for its address. Memory that is reached through pointers which the
  /// kernel loads has none: its offsets are addresses.
  struct global {
    ir::array* array = nullptr;
    variable* address = nullptr;
  };

  /// A scratch array whose last contents the host stores, from the pcc_last_private that the kernel leaves.
  struct tracked_array {
    ir::array* array = nullptr;
    expr start; ///< the host's address of the first word
    int word = 0;
  };

  std::vector<root> roots;
  std::vector<host_value> host; ///< each uses only those before it
  std::vector<global> globals;
  std::vector<tracked_array> tracked; ///< the host value of number k's record calls `open_record(k, bytes)`

  const host_value* find_host(const variable* v) const;

  /// Whether `e` has the same value all through the loop, so that the host can compute it.
  bool is_invariant(const expr& e) const;

  /// Whether the loop's last value for this uniform load must be stored.
  bool is_result(const host_value& uniform) const;
};

/// The calls that iterations leave for the host to make after the kernel.
struct deferred_calls {
  /// What the first iteration to take an error path leaves for the host: the path's number from 1, its position, and
  /// the arguments of its calls.
  std::vector<variable*> failure;
  std::vector<std::vector<host_call>> error_paths;

  /// Calls that the kernel records in the memory at `output`, a host value.
  std::vector<std::vector<host_call>> recorded_paths;
  variable* output = nullptr;
};

/// The code of a marked loop, with all that surrounds it.
struct region : loop_request, source_facts, host_interface, deferred_calls {
  std::shared_ptr<ir::symbols> symbols = std::make_shared<ir::symbols>();

  /// Statements that run once, the marked loop, and more that run once.
  block body;
  int loop_label = 0;                ///< of the scope around the marked loop, until that is counted
  variable* index = nullptr;         ///< of the marked loop, once it is counted
  std::int64_t counter_step = 0;     ///< 0 unless the loop's variable is an integer with a constant step
  variable* counter_start = nullptr; ///< if there is such a step: takes the first value, before the loop

  /// Stands for the place of the current iteration in the serial order, until the collapsed loops are known.
  variable* position = nullptr;
  std::optional<ir::launch> launch;

  /// An iteration that leaves the marked loop sets this boolean, and does no more. The host runs it, and what follows.
  variable* exits = nullptr;
  /// Each push_back adds the bits of `external "append"(vector, element size, alignment)` to this i64.
  variable* appends = nullptr;

  /// The host's variable for the invariant `value`, made if it is new.
  variable* on_host(const expr& value, const std::string& name, const expr& extent = nullptr);

  /// The variables whose values matter after the loop.
  std::set<const variable*> live_out() const;

  /// The marked loop, once it is counted.
  counted_loop& loop();
};

struct remark {
  location where;
  std::string text;
};

/// The user's mistake, or something that no device can do. A compiler bug is a PCC_ASSERT instead.
struct refusal : std::exception {
  remark error;
  std::vector<remark> notes;
  bool only_devices = false; ///< the host's threads can run the loop as it is written

  refusal(remark error, std::vector<remark> notes = {}) : error(std::move(error)), notes(std::move(notes)) {}
  refusal of_devices() && { return only_devices = true, std::move(*this); }
  const char* what() const noexcept override { return error.text.c_str(); }
};

} // namespace pcc::ir
