// The program of a launcher, which computes a region's host values.
#pragma once

#include "emit/bytecode/assembler.hpp"
#include "ir/region.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::emit {

/// Each host value is computed or read where it is first needed.
class host_values {
public:
  explicit host_values(const ir::region& r);

  /// The register of `e`.
  reg operator()(const ir::expr& e);
  reg slot_of(const ir::expr& e);

  /// `body` with calls in place of its loads, once the host values that it uses are defined.
  ir::block prepare(ir::block body);

  bool has_used(const ir::variable* v) const { return defined_.contains(v); }

  /// The host value that holds the base of a global array. Null for memory that is reached through loaded pointers.
  const ir::host_value* base_of(const ir::array* a) const;

  assembler code;
  std::vector<table::uniform_element> elements; ///< those that it tests against their containers

private:
  void require(const ir::expr& e);
  reg read(const ir::host_value& uniform);
  void check_bounds(const ir::host_value& uniform, reg address);

  const ir::region& region_;
  std::map<const ir::variable*, const ir::host_value*> values_;
  std::set<const ir::variable*> defined_;
  std::map<const ir::variable*, reg> slots_; ///< of the uniform loads
};

} // namespace pcc::emit
