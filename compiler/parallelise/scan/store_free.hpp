// Slices that run ahead of the loop's stores, and must still see what those would have left.
#pragma once

#include "analysis/effects.hpp"
#include "ir/region.hpp"

namespace pcc::parallelise {

struct store_free_slice {
  ir::block code;
  ir::block whole;           ///< the body that it is a slice of: where it must, a load takes the value of a store
  analysis::array_set apart; ///< it is right only if no store to another array reaches these
};

/// What an iteration does to the `wanted` variables, and to those that earlier iterations hand to them. Nothing if that
/// needs the iteration's own changes to memory in a way that variables cannot stand in for.
std::optional<store_free_slice> slice_without_stores(ir::symbols& names, const ir::block& body,
                                                     std::set<const ir::variable*> wanted);

} // namespace pcc::parallelise
