// Whether the elements that an access touches are all written by certain other accesses: array data flow.
#pragma once

#include "analysis/accesses.hpp"

namespace pcc::analysis {

/// Members of one `accesses::list`, to one array.
using access_list = std::vector<const access*>;

// The next two give a condition on host values. It is null if it holds as a rule, or cannot be told. An iteration is
// one of the outermost `levels` loops.

/// When `read` gets an element that its iteration has not written yet. With `only_written`, elements that no iteration
/// writes do not count.
ir::expr find_exposed_read(const access& read, const access_list& writes, std::size_t levels, const ir::region& r,
                           bool only_written = false);

/// When `write` touches an element that the last iteration does not write.
ir::expr find_surviving_write(const access& write, const access_list& writes, std::size_t levels, const ir::region& r);

/// Whether the two above know just when and where it happens.
bool is_regular(const access& a, const ir::region& r);

} // namespace pcc::analysis
