// Where iterations abort. <pcc/detail/aborts.hpp> says what that means.
#pragma once

#include "ir/region.hpp"

#include <pcc/detail/aborts.hpp>

namespace pcc::analysis {

/// The reason, if all that `body` does is to abort the iteration.
std::optional<table::abort_reason> abort_in(const ir::region& r, const ir::block& body);

std::set<table::abort_reason> abort_reasons(const ir::region& r, const ir::block& body);

/// Whether the program goes on from there with code or data that the kernel knows nothing of.
bool meets_unknown(table::abort_reason reason);

/// Whether `e` is the host's value for the vtable of a class. Those of different classes differ.
bool is_vtable(const ir::region& r, const ir::expr& e);

} // namespace pcc::analysis
