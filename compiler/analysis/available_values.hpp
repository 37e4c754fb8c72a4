// Available expressions: what variables and places in memory are known to hold at one point of a block.
#pragma once

#include "ir/memory.hpp"
#include <map>
#include <utility>

namespace pcc::analysis {

/// Whether two touches may be of the same member of one array's elements.
bool may_meet(const ir::touch& a, const ir::touch& b);

class available_values {
public:
  /// It keeps the values that are `wanted` for their places. A store to one global array may change what was loaded
  /// from another, unless that one `is_unaliased`.
  using filter = std::function<bool(const ir::expr& place, const ir::expr& value)>;
  using array_test = std::function<bool(const ir::array*)>;
  explicit available_values(filter wanted = nullptr, array_test is_unaliased = nullptr)
      : wanted_(std::move(wanted)), is_unaliased_(std::move(is_unaliased)) {}

  /// `e` with the known values written out, and with one spelling for each offset.
  ir::expr expanded(const ir::expr& e) const;
  const std::map<ir::expr, ir::expr, ir::expr_order>& values() const { return values_; }

  /// Moves past a statement.
  void step(const ir::stmt& s);
  /// What holds at the start of the blocks of `s`, whenever they run.
  available_values inside(const ir::stmt& s) const;

  /// Calls `see` on each statement, with what holds before it. It may change the statement.
  void walk(ir::block& body, const std::function<void(ir::stmt&, const available_values&)>& see) const;

private:
  /// Whether `s` may change the value of an expression.
  std::function<bool(const ir::expr&)> changes_of(const ir::stmt& s) const;
  void forget(const ir::stmt& s);

  filter wanted_;
  array_test is_unaliased_;
  std::map<ir::expr, ir::expr, ir::expr_order> values_;
};

} // namespace pcc::analysis
