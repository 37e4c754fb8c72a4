// Fills in the pcc_call for one execution of a loop, from its table and the registers of its program.
#pragma once

#include "support/inline_buffer.hpp"

#include <pcc/detail/call.h>
#include <pcc/detail/loop_table.hpp>

namespace pcc::runtime {

class call_builder {
public:
  call_builder(const table::loop& from, const pcc_kernel& kernel, const pcc_slot* registers);

  pcc_call call;

private:
  [[nodiscard]] pcc_i64 integer(table::reg number) const { return static_cast<pcc_i64>(registers_[number]); }

  void add_arguments();
  void add_accesses();
  void measure(const table::shape& shape, pcc_access& out) const;
  [[nodiscard]] bool fails(const table::assumption& assumed, bool counts_on_guards) const;
  void add_dependences();
  void add_grid(const table::grid& facts);

  const table::loop& table_;
  const pcc_slot* registers_;
  inline_buffer<pcc_slot, 64> slots_;
  inline_buffer<pcc_array, 16> arrays_;
  inline_buffer<pcc_access, 12> accesses_;
  inline_buffer<pcc_uniform, 16> uniforms_;
  inline_buffer<pcc_pair, 32> pairs_;
};

} // namespace pcc::runtime
