// Expressions and statements as text.
#pragma once

#include "ir/function.hpp"

#include <map>

namespace pcc::ir {

enum class detail : std::uint8_t {
  code,      ///< for people
  locations, ///< also where each part comes from and what the source calls it, which some passes read
};

namespace text {

/// In double quotes, or in `mark`s.
std::string quoted(std::string_view raw, char mark = '"');

/// Gives symbols that share a name a number each, in order of appearance.
class code_writer {
public:
  explicit code_writer(detail wanted = detail::code, const std::string* file = nullptr)
      : detail_(wanted), file_(file) {}

  /// The marked loop of a region, which is written as `parallel`. In a kernel, that word says that a loop has a bound.
  void mark(const variable* index, int label);
  /// Writes the names of functions as `other` does.
  void share_functions(const code_writer& other) { functions_ = other.functions_; }

  std::string name(const variable* v);
  std::string name(const array* a) { return arrays_.name(a, a->name); }
  std::string name(const function* f) { return functions_.name(f, f->name); }

  /// A constant of the `implied` type needs no suffix.
  std::string text(const expr& e, std::optional<type> implied = std::nullopt) { return operand(e, 0, implied); }
  std::string text(const std::vector<expr>& list);
  std::string text(const block& body, int indent);

  bool has_locations() const { return detail_ == detail::locations; }
  /// What follows the first line of a statement or a declaration.
  std::string annotation(const location& where, const std::string& source_name = "") const;

private:
  class name_table {
  public:
    std::string name(const void* symbol, const std::string& wanted, std::string_view prefix = "");

  private:
    std::map<const void*, std::string> names_;
    std::map<std::string, int> uses_;
  };

  std::string operand(const expr& e, int least_precedence, std::optional<type> implied = std::nullopt);
  std::string compound(const expr& e);
  std::string intrinsic_call(const expr& e);
  std::string access_details(const node& n) const;
  std::string origin(const location& where, const std::string& source_name) const;
  std::string place(const array* a, const expr& offset);
  std::string heading(const stmt& s);
  std::string heading(const atomic_update& update);
  std::string heading(const counted_loop& loop);
  std::string label(int id) const;

  detail detail_;
  const std::string* file_;
  bool in_region_ = false;
  const variable* marked_index_ = nullptr;
  int marked_label_ = 0;
  name_table variables_, arrays_, functions_;
  std::map<int, int> labels_;
  int scopes_ = 0;
};

} // namespace text
} // namespace pcc::ir
