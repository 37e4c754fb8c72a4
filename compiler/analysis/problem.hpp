// Questions about the iterations in which accesses happen, put to isl.
#pragma once

#include "analysis/accesses.hpp"

#include <isl/set.h>

namespace pcc::analysis {

template <class T, auto Free> using owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;
using integer_set = owned<isl_set, isl_set_free>;

/// Thrown for an expression that isl cannot take.
struct not_affine {};

/// Writes constraints on two iterations, the sides 'a' and 'b', in isl's notation. Copies share their host values, so
/// their sets can be combined. Making one starts a new allowance of isl's time; past it, sets are null.
class problem {
public:
  explicit problem(const ir::region& r);

  std::string sum(const ir::polynomial& p, char side);
  std::string unknown(const ir::expr& e, char side);

  /// What it cannot express is left out.
  void add_domain(const domain& in, char side);

  /// A constraint that the loops are not trivially short. What holds under it counts as proven.
  std::string is_long(const domain& in, char side, int iterations = 16);

  /// The values of `kept`, sums of unknowns, in the pairs of iterations that satisfy `extra`. With none, it is the
  /// host values for which there is such a pair.
  integer_set solve(const std::string& extra, const std::vector<std::string>& kept = {}) const;

  /// A test of the host values. Null if isl gave up.
  ir::expr condition(const integer_set& values) const;

  /// Whether `values` holds all the host values that allow `extra`.
  bool holds_whenever(const integer_set& values, const std::string& extra) const;

  bool approximate = false; ///< it takes in iterations that do not happen
  bool incomplete = false;  ///< it leaves out iterations, so it can prove a conflict but not rule one out

private:
  void attempt(const std::function<std::string()>& constraint);
  void add_limit(const domain::loop& loop, const ir::expr& count, char side);
  std::string test(const ir::expr& e, char side);
  std::string definition(const std::string& name, const ir::expr& e, char side);

  const ir::region& region_;
  std::shared_ptr<std::vector<ir::expr>> parameters_ = std::make_shared<std::vector<ir::expr>>();
  std::map<char, std::map<ir::expr, std::string, ir::expr_order>> names_;
  std::vector<std::string> variables_, constraints_;
};

} // namespace pcc::analysis
