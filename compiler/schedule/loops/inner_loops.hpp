// Which loops inside an iteration could run in any order. All of this assumes that arrays do not overlap.
#pragma once

#include "parallelise/reduce/reducer.hpp"
#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// A launch constant that holds if no two values of `index` touch the same memory in `body`, unless both only read it
/// or both update it atomically. Null if that is unknown or unlikely.
expr touches_apart(const context& c, variable* index, const block& body);

/// Set if the iterations of `loop` can be dealt out to lanes in any way: what each hands to the next. An identity may
/// be the variable itself, for its value before the loop. `live_after` are read later.
std::optional<parallelise::reducer> as_spreadable(const context& c, const ir::counted_loop& loop,
                                                  const variable_set& live_after);

/// If all that `body` does with `v` is like `if (x < v) v = x` on floating point, makes that fmin or fmax, which is one
/// instruction on a GPU. The caller must see to it that a NaN in `v` at the start is still there at the end.
bool compare_as_numbers(block& body, variable* v);

/// The variables that matter after each statement, where `at_end` matter after the whole block.
std::vector<variable_set> live_after_each(const block& body, const variable_set& at_end);

} // namespace pcc::schedule
