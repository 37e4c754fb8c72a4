// Reads statements, and the declarations that functions, regions and kernels have in common.
#pragma once

#include "ir/function.hpp"
#include "ir/text/expr_reader.hpp"

namespace pcc::ir::text {

using function_table = std::map<std::string_view, std::shared_ptr<const function>>;

class stmt_reader {
public:
  stmt_reader(expr_reader& values, const function_table& functions)
      : in(values.in), values(values), functions_(functions) {}
  virtual ~stmt_reader() = default;
  stmt_reader(const stmt_reader&) = delete;
  stmt_reader& operator=(const stmt_reader&) = delete;

protected:
  tokens& in;
  expr_reader& values;

  /// Reads a line that only this kind of unit has, if one comes next.
  virtual bool declaration() { return false; }
  /// Reads what follows the declaration of a global array.
  virtual void add_global(array* a, const token& name);
  /// The word `parallel` came before a loop or a scope.
  virtual void mark(const token& word, counted_loop& loop);
  virtual void mark(const token& word, const scope& around);

  /// `{ ... }`. An annotation after the brace goes to `where`.
  block braces(location* where = nullptr);
  /// The same for a whole unit, whose annotation names the file of all the others.
  block unit_body(location& where);
  void annotation(location& where, std::string* source_name = nullptr);
  void end_line();

  /// `a, b: i64, c: f32`
  std::vector<variable*> typed_names();
  variable* typed_name();

private:
  block until_closing_brace();
  bool common_declaration();
  void array_declaration();
  stmt statement();
  void assignment(stmt& s);
  void write(stmt& s);
  void control(stmt& s);
  variable* target(const token& name, type t);
  atomic_update atomic();
  function_call invocation(stmt& s);
  counted_loop counted(location& where, const token* parallel);
  branch conditional(location& where);
  scope labelled(location& where, const token* parallel);

  const function_table& functions_;
  std::map<std::string_view, int> labels_; ///< of the scopes around the present statement
};

} // namespace pcc::ir::text
