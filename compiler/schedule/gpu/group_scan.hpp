// Scans among the work-items of a group, and from one group to the next. Every work-item must get to each of these.
#pragma once

#include "schedule/loops/scan_parts.hpp"

namespace pcc::schedule {

/// Each work-item has a total in the state. It gets its sub-group's there, and in `before` that of the items before it.
block scan_sub_group(context& c, const scan_state& state, const state_values& before, int size);

/// Each sub-group has a total in the state. It gets in `ahead` the `carry` and the totals of the sub-groups before it.
/// `carry` takes in them all.
block scan_sub_groups(context& c, const scan_state& state, const state_values& carry, const state_values& ahead,
                      int size);

/// Each work-item has a total in the state, and `carry` takes in them all, in their order.
block add_group(context& c, const scan_state& state, const state_values& carry, int size);

/// Whether a work-group that has started goes on while others wait for it. It is a constant of the dialect.
inline expr groups_make_progress() {
  return not_equal(ir::call_external(type::i32, "pcc_groups_progress"), integer(0, type::i32));
}

/// Decoupled look-back (Merrill and Garland, 2016). Groups take tiles in order, and publish first a tile's total and
/// then its inclusive prefix in the scratch memory. It needs `groups_make_progress`.
class tile_chain {
public:
  tile_chain(context& c, const scan_state& state, expr tiles, int size);

  expr scratch_bytes() const { return record_at(tiles_); }
  /// For a step before the one that uses the chain.
  block clear() const;
  /// Runs `body` with `number` set to each tile that the group gets.
  block for_each_tile(variable* number, block body) const;
  /// Publishes the tile's `total`, and sets `earlier` to the total of the tiles before it.
  block look_back(const expr& number, const state_values& total, const state_values& earlier) const;

private:
  enum status : std::uint8_t { pending, has_total, has_prefix };

  expr record_at(const expr& tile) const { return tile * (8 + 2 * state_.record_bytes()) + 8; }
  expr value_at(const expr& tile, const expr& known) const {
    return record_at(tile) + (known - 1) * state_.record_bytes() + 8;
  }
  block publish(const expr& tile, status known) const;
  block fetch(const expr& tile, variable* known) const;

  context& context_;
  const scan_state state_;
  const expr tiles_;
  const int size_;
  array* const words_; ///< local: the number of the tile, and the nearest prefix
};

} // namespace pcc::schedule
