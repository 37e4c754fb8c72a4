// IR text as tokens, with the means to look ahead and to complain.
#pragma once

#include "ir/text/syntax.hpp"

#include <stdexcept>

namespace pcc::ir {

struct syntax_error : std::runtime_error {
  int line, column;
  syntax_error(int line, int column, const std::string& text) : std::runtime_error(text), line(line), column(column) {}
};

namespace text {

struct token {
  enum class kind : std::uint8_t { name, constant, string, symbol, line_end, text_end };

  token::kind kind = kind::text_end;
  std::string_view spelling;
  std::string value; ///< of a string; of a name, without its `$`, its backquotes and its number
  int line = 0, column = 0;
};

[[noreturn]] void fail(const token& at, const std::string& message);

/// The text must outlive it. Keywords are names that the parser asks for where no symbol can stand.
class tokens {
public:
  explicit tokens(std::string_view source);

  const token& peek(std::size_t ahead = 0) const { return all_[std::min(next_ + ahead, all_.size() - 1)]; }
  const token& last() const { return all_[next_ - 1]; }
  bool at(std::string_view spelling, std::size_t ahead = 0) const { return peek(ahead).spelling == spelling; }
  bool at(enum token::kind wanted, std::size_t ahead = 0) const { return peek(ahead).kind == wanted; }

  const token& take();
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  const token& expect(enum token::kind wanted, std::string_view what);
  [[noreturn]] void expected(std::string_view what) const;

  /// Takes the next token if the table has it.
  template <class Table> auto accept_one_of(const Table& table) -> std::optional<decltype(table[0].value)> {
    for (const auto& entry : table)
      if (accept(entry.word)) return entry.value;
    return std::nullopt;
  }

  template <class Table, class Owner> bool accept_flag(const Table& table, Owner& owner) {
    for (const auto& entry : table)
      if (accept(entry.word)) return owner.*entry.member = entry.value, true;
    return false;
  }

  const token& name() { return expect(token::kind::name, "a name"); }
  std::string string() { return expect(token::kind::string, "a string in double quotes").value; }
  std::int64_t number(std::int64_t least = 0, std::int64_t most = INT32_MAX);
  int small_number() { return static_cast<int>(number()); }
  ir::type type();

  /// `(a, b, ...)`, which may be empty.
  void list(const std::function<void()>& read_one);
  void skip_empty_lines();

private:
  std::vector<token> all_;
  std::size_t next_ = 0;
};

std::optional<type> type_named(std::string_view word);

} // namespace text
} // namespace pcc::ir
