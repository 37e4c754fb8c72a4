#include "ir/text/tokens.hpp"

#include <charconv>
#include <fmt/format.h>

namespace pcc::ir::text {
namespace {

class lexer {
public:
  explicit lexer(std::string_view source) : source_(source) {}

  token next() {
    skip_while([](char c) { return c == ' ' || c == '\t' || c == '\r'; });
    if (rest().starts_with("//")) skip_while([](char c) { return c != '\n'; });
    const std::size_t start = at_;
    token made{.line = line_, .column = static_cast<int>(at_ - line_start_) + 1};
    made.kind = scan(made);
    made.spelling = source_.substr(start, at_ - start);
    if (made.kind == token::kind::name && is_constant_word(made.spelling)) made.kind = token::kind::constant;
    return made;
  }

private:
  std::string_view rest() const { return source_.substr(at_); }
  char current(std::size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }

  std::string_view skip_while(bool (*test)(char)) {
    const std::size_t start = at_;
    while (at_ < source_.size() && test(source_[at_])) ++at_;
    return source_.substr(start, at_ - start);
  }

  enum token::kind scan(token& made) {
    if (at_ == source_.size()) return token::kind::text_end;
    if (current() == '\n') {
      line_start_ = ++at_;
      ++line_;
      return token::kind::line_end;
    }
    if (current() == '"') return made.value = unquote(made), token::kind::string;
    if (is_digit(current())) return scan_number(), token::kind::constant;
    if (current() == '$' || current() == '`' || is_word_character(current())) return scan_name(made), token::kind::name;
    for (const std::string_view pair : {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->"})
      if (rest().starts_with(pair)) return at_ += 2, token::kind::symbol;
    if (std::string_view("+-*/%&|^~!<>=?:;,@()[]{}").find(current()) == std::string_view::npos)
      fail(made, current() > ' ' && current() <= '~'
                     ? fmt::format("unexpected character '{}'", current())
                     : fmt::format("unexpected byte {:#04x}", static_cast<unsigned char>(current())));
    return ++at_, token::kind::symbol;
  }

  void scan_number() {
    skip_while([](char c) { return is_digit(c) || c == '.'; });
    if (current() == 'e' && (current(1) == '+' || current(1) == '-')) at_ += 2;
    skip_while(is_word_character);
  }

  void scan_name(token& made) {
    if (current() == '$') ++at_;
    if (current() != '`' && !is_word_character(current())) fail(made, "expected a name after '$'");
    made.value = current() == '`' ? unquote(made) : std::string(skip_while(is_word_character));
    if (current() != '.' || !is_digit(current(1))) return;
    ++at_;
    skip_while(is_digit);
  }

  std::string unquote(const token& made) {
    const char mark = source_[at_++];
    std::string value;
    for (; current() != mark; ++at_) {
      if (at_ == source_.size() || current() == '\n') fail(made, fmt::format("this has no closing {}", mark));
      value += current() == '\\' ? escaped_byte(made) : current();
    }
    ++at_;
    return value;
  }

  char escaped_byte(const token& made) {
    const std::string digits(rest().substr(1, 2));
    unsigned char byte = 0;
    const char* end = digits.c_str() + digits.size();
    if (digits.size() != 2 || std::from_chars(digits.c_str(), end, byte, 16).ptr != end)
      fail(made, "a backslash needs two hexadecimal digits after it");
    at_ += 2;
    return static_cast<char>(byte);
  }

  std::string_view source_;
  std::size_t at_ = 0, line_start_ = 0;
  int line_ = 1;
};

} // namespace

void fail(const token& at, const std::string& message) { throw syntax_error(at.line, at.column, message); }

std::optional<type> type_named(std::string_view word) {
  for (int k = 0; k <= static_cast<int>(type::pointer); ++k)
    if (name_of(static_cast<type>(k)) == word) return static_cast<type>(k);
  return std::nullopt;
}

tokens::tokens(std::string_view source) {
  lexer scanner(source);
  do all_.push_back(scanner.next());
  while (all_.back().kind != token::kind::text_end);
}

const token& tokens::take() {
  const token& taken = peek();
  next_ = std::min(next_ + 1, all_.size());
  return taken;
}

bool tokens::accept(std::string_view spelling) {
  if (!at(spelling)) return false;
  take();
  return true;
}

void tokens::expect(std::string_view spelling) {
  if (!accept(spelling)) expected(fmt::format("'{}'", spelling));
}

const token& tokens::expect(enum token::kind wanted, std::string_view what) {
  if (!at(wanted)) expected(what);
  return take();
}

void tokens::expected(std::string_view what) const {
  const std::string found = at(token::kind::text_end)   ? "the end of the text"
                            : at(token::kind::line_end) ? "the end of the line"
                                                        : fmt::format("'{}'", peek().spelling);
  fail(peek(), fmt::format("expected {}, but found {}", what, found));
}

std::int64_t tokens::number(std::int64_t least, std::int64_t most) {
  const std::string sign = accept("-") ? "-" : "";
  const std::string digits = sign + std::string(expect(token::kind::constant, "a number").spelling);
  std::int64_t value = 0;
  const char* end = digits.c_str() + digits.size();
  const auto [stop, error] = std::from_chars(digits.c_str(), end, value);
  if (error != std::errc() || stop != end || value < least || value > most)
    fail(last(), fmt::format("expected a whole number from {} to {}", least, most));
  return value;
}

type tokens::type() {
  const auto named = type_named(peek().spelling);
  if (!named) expected("a type");
  take();
  return *named;
}

void tokens::list(const std::function<void()>& read_one) {
  expect("(");
  if (accept(")")) return;
  do read_one();
  while (accept(","));
  expect(")");
}

void tokens::skip_empty_lines() {
  while (at(token::kind::line_end)) take();
}

} // namespace pcc::ir::text
