// Reads C++'s integer arithmetic, which wraps, as arithmetic on plain integers.
#pragma once

#include "analysis/domain.hpp"

namespace pcc::analysis {

class index_arithmetic {
public:
  /// What it has to assume for a point of `in` is added to `assumptions`.
  index_arithmetic(const ir::region& r, const domain& in, ir::location where, std::vector<assumption>& assumptions)
      : region_(r), domain_(in), where_(where), assumptions_(assumptions) {}

  /// The value of an integer expression, as i64.
  ir::polynomial value(const ir::expr& e);
  ir::expr count(const ir::expr& e);

  /// The same test on i64 values of indices and host values, or null.
  ir::expr condition(const ir::expr& e);

private:
  ir::polynomial unknown(const ir::expr& e);
  ir::polynomial modulo_32_bits(const ir::expr& e);
  std::optional<ir::polynomial> comparable(const ir::expr& e);
  bool assume_not_negative(const ir::polynomial& p);
  void assume(const ir::polynomial& p, std::int64_t least, std::int64_t most);

  const ir::region& region_;
  const domain& domain_;
  ir::location where_;
  std::vector<assumption>& assumptions_;
};

} // namespace pcc::analysis
