// Looking through the variables that a body assigns just once.
#pragma once

#include "ir/stmt.hpp"

#include <map>

namespace pcc::analysis {

class definitions {
public:
  /// For recognising patterns: it does not ask whether a definition still holds where it is used. Without `loads`, a
  /// variable that holds something from memory stands for itself.
  definitions(const ir::block& body, bool loads);

  /// Only those that hold at each use, provided that no memory changes, and of which `is_wanted` accepts every part.
  static definitions exact(const ir::block& body, const std::function<bool(const ir::expr&)>& is_wanted);

  /// `e` with such variables written out, as far as it stays small.
  ir::expr expanded(ir::expr e) const;

  /// Whether `e` uses a variable that the body assigns in several places.
  bool is_unsteady(const ir::expr& e) const;

private:
  std::map<const ir::variable*, ir::expr> values_; ///< null for one with several
  bool loads_;
};

} // namespace pcc::analysis
