// Copies of a scratch array that note which of their words an iteration has written. They serve where the translator
// cannot show that an iteration fills all that it reads, or that the last one fills all that any does.
#pragma once

#include "ir/region.hpp"

namespace pcc::parallelise {

struct tracking {
  ir::array *shared = nullptr, *own = nullptr;
  ir::expr low, bytes;     ///< the part of `shared` that `own` stands for
  int word = 1;            ///< at most 4 bytes, of which no access takes a part
  bool finds_stale = true; ///< the launch throws if an iteration needed what an earlier one left
};

/// The `bytes` of a thread array whose size only a launch knows.
constexpr std::int64_t beyond_any_stack = std::int64_t{1} << 40;

/// A thread array of at least so many `bytes`, an invariant.
ir::array* new_private_array(ir::region& r, const std::string& name, const ir::expr& bytes, int site);
void size_private_array(ir::region& r, ir::array& own, const ir::expr& bytes);

/// Moves the accesses of the marked loop to the copy, and adds an entry to region::tracked.
void track_scratch(ir::region& r, ir::counted_loop& loop, const tracking& plan);

} // namespace pcc::parallelise
