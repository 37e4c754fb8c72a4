// Reads expressions, and knows the symbols of one function, region or kernel.
#pragma once

#include "ir/text/tokens.hpp"

namespace pcc::ir::text {

class expr_reader {
public:
  /// `files` owns the names that locations point to, and `file` is the text's own.
  expr_reader(tokens& in, symbols& names, std::set<std::string>& files, const std::string& file)
      : in(in), names(names), file(&*files.insert(file).first), own_file_(this->file), files_(files) {}

  tokens& in;
  symbols& names;
  const std::string* file; ///< of the annotations that name none
  int last_site = 0;
  std::map<int, std::string> accesses; ///< the text at each site of a load or a store

  variable* declare_variable(const token& name, type t);
  array* declare_array(const token& name, space where);
  variable* find_variable(const token& name) const; ///< null if it is not declared
  variable* known_variable();
  array* known_array();

  /// A constant without a suffix takes the `implied` type.
  expr expression(std::optional<type> implied = std::nullopt, int least_precedence = selection_precedence);
  std::vector<expr> arguments();

  /// `a[offset]`, or `*pointer` with no array.
  std::pair<array*, expr> place();

  /// The place of `at` in the text, with a new site.
  location here(const token& at) { return {own_file_, at.line, ++last_site}; }
  /// Reads `line 3 file "a.cpp" site 7 name "x"`, in which all but the line is optional.
  void origin(location& where, std::string* source_name = nullptr);
  /// Notes that the tokens from `first` to the last one taken are the access at `where`.
  void note_access(const location& where, const token& first, const token& last);

  /// Counts levels of nesting while it exists, so that no text can overflow the stack.
  class nesting {
  public:
    explicit nesting(expr_reader& reader);
    ~nesting() { --depth_; }
    nesting(const nesting&) = delete;
    nesting& operator=(const nesting&) = delete;

  private:
    int& depth_;
  };

private:
  /// An expression, or a number whose type is still open.
  struct term {
    expr value;
    const token* number = nullptr;
    bool negative = false;
  };

  static expr settled(const term& t, std::optional<type> implied = std::nullopt);
  static std::vector<expr> alike(const term& a, const term& b);
  term infix_term(int least_precedence);
  term prefix_term();
  term constant(bool negative);
  expr access();
  expr named_operation();
  expr intrinsic_call(const token& name, intrinsic callee);
  void details(node& n);

  const std::string* own_file_;
  std::set<std::string>& files_;
  std::map<std::string_view, variable*> variables_;
  std::map<std::string_view, array*> arrays_;
  int depth_ = 0;
};

} // namespace pcc::ir::text
