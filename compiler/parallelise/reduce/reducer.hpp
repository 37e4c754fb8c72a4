// The one form that every reduction takes.
#pragma once

#include "ir/kernel.hpp"
#include "parallelise/reduce/fold.hpp"
#include "parallelise/reduce/selection.hpp"

namespace pcc::parallelise {

/// State, identity, combine, and how far order matters. Copies of the state start from the identity, each runs some
/// iterations of the loop as it is written, and `combine` merges them. It serves the marked loop and inner loops alike.
struct reducer {
  explicit reducer(ir::symbols& names) : names(&names) {}

  ir::symbols* names;
  std::vector<ir::accumulator> state;
  std::vector<ir::expr> starts; ///< of each accumulator, before the loop
  ir::block combine;            ///< only assignments
  ir::order order = ir::order::any;

  bool has(const ir::variable* v) const;
  void add(ir::variable* v, const ir::expr& start, const ir::expr& identity);
  /// `e` as the copy that is being merged in has it.
  ir::expr other(const ir::expr& e) const;

  void add_fold(ir::variable* v, const fold& how, const ir::expr& start);

  /// The `members`, with their starts, come from one copy together. The keys of `rule` are among them, and so is
  /// `position`, which rises with the iteration that set them. In the first hit of a search it starts below all. If
  /// a NaN wins, `rule.test` tells whether a copy has seen one.
  void add_selection(const value_map& members, selection rule, ir::variable* position);
};

/// The variables that some branches of a loop set together, and that nothing else sets or reads.
struct selected_variables {
  struct site {
    ir::stmt* place = nullptr;
    selection rule;
    update effect;
    ir::branch& choice() const { return *place->as<ir::branch>(); }
  };
  std::vector<site> sites; ///< they rank their candidates alike
  variable_set members;
};

/// Those of which `key` decides the updates. Members are among the variables that `outlive` an iteration. A path that
/// sets one of `abandon` does not count, since the loop's result is then not used.
std::optional<selected_variables> find_selection(ir::block& body, ir::variable* key, const variable_set& outlive,
                                                 const variable_set& abandon = {});

} // namespace pcc::parallelise
