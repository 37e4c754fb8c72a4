// Prints the IR in a language of the C family.
#pragma once

#include "emit/block_facts.hpp"
#include "emit/dialect.hpp"

#include <list>
#include <unordered_map>
#include <unordered_set>

namespace pcc::schedule {
class index_arithmetic;
}

namespace pcc::emit {

/// `text` as a C string literal. With `by_lines`, as one literal for each of its lines.
std::string quote(std::string_view text, bool by_lines = false);

/// The braces that initialise an array of bytes.
std::string byte_list(const std::vector<std::uint8_t>& bytes);

/// The type of index arithmetic, which a program that has any defines as a signed integer of 32 or 64 bits.
constexpr std::string_view index_type = "pcc_index";

/// One printer serves one function. Every name that it gives out ends in one underscore, which no keyword, built-in
/// or predefined macro does, so text around it may use any name that does not.
class printer {
public:
  /// What `indices` covers is computed in `index_type`.
  explicit printer(const dialect& language, const schedule::index_arithmetic* indices = nullptr)
      : dialect_(&language), indices_(indices) {}

  /// A new identifier that resembles `wanted`.
  std::string unique_name(std::string_view wanted);
  const std::string& name(const ir::variable* v);
  const std::string& name(const ir::array* a);

  /// Says that the caller declares this under the returned name, which is `spelling` if that is given. An array may be
  /// declared as any pointer to its base, unless it is declared with `pointer_type`.
  const std::string& declare(const ir::variable* v, std::string spelling = {});
  const std::string& declare(const ir::array* a, std::string spelling = {});

  /// The type for a pointer to the base of `a` that reads best in the block that holds every use of `a`.
  std::string pointer_type(const ir::array* a, const block_facts& facts);

  /// An argument for a call_external, which is printed as `spelling`.
  ir::expr verbatim(std::string spelling);

  /// Says that the base of `a` is null, so that its offsets are addresses.
  void omit_base(const ir::array* a) { baseless_ = a; }

  std::string type(ir::type t) const;
  /// In host code: the value of that type in a pcc_slot.
  static std::string from_slot(ir::type t, const std::string& slot);
  /// The type of a value in memory or among a kernel's arguments.
  std::string stored_type(ir::type t) const;

  /// A call that the dialect does not spell is printed as name(arguments). An `address` among its
  /// arguments is the array's pointer.
  std::string print(const ir::expr& e);

  /// Whole lines, indented by `depth` levels. They declare each variable and each local, thread or constant array that
  /// the caller has not, so two blocks that share one need braces around them. In host code they hold #line directives.
  std::string print(const ir::block& body, int depth = 1) { return print(body, block_facts(body), depth); }
  std::string print(const ir::block& body, const block_facts& facts, int depth = 1);

private:
  /// Coarser than C's, so that whatever a reader or a compiler's warning might doubt gets parentheses.
  enum precedence : std::uint8_t { conditional, logical, relation, bitwise, sum, product, prefix, atom };

  struct text {
    std::string spelling;
    int precedence = conditional; ///< higher binds tighter

    /// In parentheses, if it binds less tightly than that.
    std::string at_least(int least) && { return precedence >= least ? std::move(spelling) : '(' + spelling + ')'; }
  };

  // print_expr.cpp
  text expression(const ir::expr& e);
  std::string operand(const ir::expr& e, int least_precedence);
  text constant(const ir::node& n);
  text conversion(const ir::expr& e);
  static text infix(const ir::node& n, text left, text right);
  text function_call(const ir::expr& e);
  const std::string_view* pattern_for(ir::intrinsic callee, ir::type t) const;
  std::string pointer_to(const ir::array* a, const ir::expr& offset, ir::type t);
  std::string place(const ir::array* a, const ir::expr& offset, ir::type t);
  std::string pointer_cast(const ir::array* a, const std::string& pointee) const;

  // print_index.cpp
  bool is_index(const ir::variable* v) const;
  static text as_index(text value);
  text index_expression(const ir::expr& e);
  text assigned_value(const ir::variable* target, const ir::expr& value);
  text subscript(const ir::expr& offset, const ir::expr& index);
  text byte_offset(const ir::expr& offset, ir::type t);

  // print_stmt.cpp
  void line(const std::string& content);
  bool newly_declared(const void* subject);
  void forget_declarations(std::size_t kept);
  void declare_arrays(const block_facts& facts);
  std::string type_of(const ir::variable* v) const;
  void statements(const ir::block& body);
  void nested(const ir::block& body);
  std::string defined(const ir::variable* v);
  std::string vector_place(const ir::array* a, const ir::expr& offset, ir::type t, std::size_t lanes);
  void statement(const ir::assign& s);
  void statement(const ir::store& s);
  void statement(const ir::branch& s);
  void statement(const ir::counted_loop& s);
  void statement(const ir::endless_loop& s);
  void statement(const ir::scope& s);
  void statement(const ir::leave& s);
  void statement(const ir::barrier& s);
  void statement(const ir::shuffle& s);
  void statement(const ir::wide_load& s);
  void statement(const ir::wide_store& s);

  // print_atomic.cpp
  void statement(const ir::atomic_update& s);
  void compare_and_swap(const ir::atomic_update& s);

  const dialect* dialect_;
  const schedule::index_arithmetic* indices_;
  std::unordered_map<std::string, int> uses_of_stem_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<const void*, std::string> names_;
  std::unordered_set<const void*> declared_;
  std::vector<const void*> declarations_;              ///< those that the printed blocks have made, innermost last
  std::map<const ir::array*, ir::type> element_types_; ///< of the arrays whose pointers have one
  const ir::array* baseless_ = nullptr;
  std::map<int, std::string> labels_;
  std::list<ir::variable> stand_ins_;

  std::string out_;
  int depth_ = 0;
  ir::location where_;
};

/// What must come before `functions`, which printers of this dialect made, for them to be a whole program.
std::string support_for(const dialect& language, std::string_view functions);

} // namespace pcc::emit
