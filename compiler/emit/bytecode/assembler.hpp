// Translates the IR into the bytecode that the runtime interprets.
#pragma once

#include "emit/bytecode/code_builder.hpp"
#include "ir/stmt.hpp"

namespace pcc::emit {

/// It takes plain statements: no atomic updates, barriers or shuffles. A call of an external function asks for the
/// service of that name, or is `checked_load(site, offset, who)` or `checked_store(site, offset, who, value)`.
class assembler : public code_builder {
public:
  using code_builder::code_builder;

  /// Says where a variable that nothing assigns is, or the base of an array.
  void bind(const ir::variable* v, reg value) { variables_[v] = value; }
  void bind(const ir::array* a, reg base) { arrays_[a] = base; }

  reg value_of(const ir::expr& e);
  void add(const ir::block& body);
  void assign(const ir::variable* v, reg value);

  reg call_service(bytecode::service callee, std::initializer_list<reg> arguments);
  /// Gives a slot.
  reg load(int bytes, reg base, reg offset);

  /// Between a value and its form in a pcc_slot or in memory.
  reg to_slot(ir::type t, reg value);
  reg from_slot(ir::type t, reg slot);

  /// Runs what `then` emits only if `condition` holds.
  void when(reg condition, const std::function<void()>& then, const std::function<void()>& otherwise = nullptr);

private:
  // assemble_expr.cpp
  reg constant_value(const ir::node& n);
  reg base_of(const ir::array* a);
  reg wrapped(ir::type t, reg value);
  reg to_f64(ir::type t, reg value);
  reg conversion(ir::type to, ir::type from, reg value);
  reg choice(const ir::expr& condition, const ir::expr& if_true, const ir::expr& if_false);
  reg sum(const ir::expr& a, const ir::expr& b);
  reg integer_operation(ir::op o, ir::type t, reg a, reg b);
  reg float_operation(ir::op o, ir::type t, reg a, reg b);
  reg function_call(const ir::node& n);

  // assemble_stmt.cpp
  reg register_of(const ir::variable* v);
  void set(reg variable, const ir::expr& value);
  std::set<reg> changed_in(const ir::block& body);
  void statement(const ir::assign& s);
  void statement(const ir::store& s);
  void statement(const ir::branch& s);
  void statement(const ir::counted_loop& s);
  void statement(const ir::endless_loop& s);
  void statement(const ir::scope& s);
  void statement(const ir::leave& s);

  std::map<const ir::variable*, reg> variables_;
  std::map<const ir::array*, reg> arrays_;
  std::map<int, int> labels_; ///< by the IR's
};

} // namespace pcc::emit
