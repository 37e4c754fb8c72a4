// Variables that one branch of the marked loop sets together, as a search for a best or a first candidate does.
#pragma once

#include "parallelise/reduce/reductions.hpp"

namespace pcc::parallelise {

/// `e` with the values that the assignments just before `end` give, where `wanted` accepts them.
ir::expr written_out(ir::expr e, const ir::block& body, ir::block::const_iterator end,
                     const std::function<bool(const ir::assign&)>& wanted);

/// One spelling for the offset of each load. Also settles which array a pointer leads into, where its tag shows.
ir::expr with_plain_offsets(const ir::expr& e);

/// A branch that holds nothing but assignments, and tests that may fail.
struct single_update {
  const carried_state* state = nullptr;
  ir::block* holder = nullptr;
  ir::block::iterator place;

  ir::branch& choice() const { return *place->as<ir::branch>(); }

  /// `e` with the values that the assignments just before the branch give.
  ir::expr in_full(const ir::expr& e) const;

  /// What it assigns to `v`, in terms of the values that its condition sees. Null if it leaves `v` alone.
  ir::expr assigned_to(const ir::variable* v) const;
  /// The same in full.
  ir::expr value_of(const ir::variable* v) const;
};

/// A copy of the state whose updates of `v` have all their reads of the carried variables in their conditions.
struct trial {
  ir::block body;
  carried_state state;
  std::vector<single_update> sites; ///< none if anything else assigns `v`

  trial(const carried_state& from, const ir::variable* v);

  std::vector<ir::branch*> choices() const;
};

/// If the update makes the contest's best, such as `x[v]` or `v->x`, look up its candidate: what that is before the
/// loop, as the host computes it. Otherwise null.
ir::expr first_looked_up(trial& t, const single_update& update, const contest& rule, const ir::variable* v);

} // namespace pcc::parallelise
