// The words and operators that the printer and the parser share. docs/ir.md describes the language.
#pragma once

#include "ir/region.hpp"

namespace pcc::ir::text {

struct infix {
  ir::op op;
  std::string_view symbol;
  int precedence; ///< as in C
};

inline constexpr int selection_precedence = 0, prefix_precedence = 11, primary_precedence = 12;

/// `+` on a pointer is `op::advance`.
inline constexpr std::array infix_operators{
    infix{op::logical_or, "||", 1}, infix{op::logical_and, "&&", 2}, infix{op::bit_or, "|", 3},
    infix{op::bit_xor, "^", 4},     infix{op::bit_and, "&", 5},      infix{op::equal, "==", 6},
    infix{op::not_equal, "!=", 6},  infix{op::less, "<", 7},         infix{op::less_equal, "<=", 7},
    infix{op::shift_left, "<<", 8}, infix{op::shift_right, ">>", 8}, infix{op::add, "+", 9},
    infix{op::advance, "+", 9},     infix{op::subtract, "-", 9},     infix{op::multiply, "*", 10},
    infix{op::divide, "/", 10},     infix{op::remainder, "%", 10}};

template <class Value> struct spelling {
  Value value;
  std::string_view word;
};
template <class Value> spelling(Value, const char*) -> spelling<Value>;

inline constexpr std::array prefix_operators{spelling{op::negate, "-"}, spelling{op::bit_not, "~"},
                                             spelling{op::logical_not, "!"}};
inline constexpr std::array named_operations{spelling{op::minimum, "min"}, spelling{op::maximum, "max"}};
inline constexpr std::array atomic_operations{spelling{op::add, "add"},     spelling{op::multiply, "multiply"},
                                              spelling{op::minimum, "min"}, spelling{op::maximum, "max"},
                                              spelling{op::bit_and, "and"}, spelling{op::bit_or, "or"},
                                              spelling{op::bit_xor, "xor"}, spelling{op::exchange, "exchange"}};
inline constexpr std::array spaces{spelling{space::global, "global"},     spelling{space::scratch, "scratch"},
                                   spelling{space::partials, "partials"}, spelling{space::local, "local"},
                                   spelling{space::thread, "thread"},     spelling{space::constant, "constant"}};
inline constexpr std::array hints{spelling{loop_hint::unroll, "unroll"},
                                  spelling{loop_hint::keep_rolled, "keep_rolled"},
                                  spelling{loop_hint::vectorise, "vectorise"}};
inline constexpr std::array barriers{spelling{barrier::role::internal, "barrier"},
                                     spelling{barrier::role::user, "user_barrier"},
                                     spelling{barrier::role::fence, "fence"}};
inline constexpr std::array orders{spelling{order::any, "any"}, spelling{order::increasing, "increasing"},
                                   spelling{order::contiguous, "contiguous"}};
inline constexpr std::array attributes{spelling{attribute::cpu, "cpu"},
                                       spelling{attribute::independent, "independent"}};

/// A word that stands where a member has `value`, which is not its default.
template <class Owner> struct flag {
  bool Owner::* member;
  std::string_view word;
  bool value = true;
};
template <class Owner> flag(bool Owner::*, const char*, bool = true) -> flag<Owner>;

inline constexpr std::array region_flags{flag{&loop_request::strict_fp, "strict_fp"},
                                         flag{&loop_request::is_race_free, "race_free"},
                                         flag{&loop_request::has_directive, "directive"},
                                         flag{&loop_request::may_throw, "may_throw"},
                                         flag{&loop_request::is_caught, "caught"},
                                         flag{&loop_request::is_fused, "fused"},
                                         flag{&loop_request::strict_aliasing, "types_alias", false},
                                         flag{&loop_request::only_checks_rows, "only_checks_rows"}};
inline constexpr std::array kernel_flags{flag{&kernel::strict_fp, "strict_fp"}, flag{&kernel::host_only, "host_only"},
                                         flag{&kernel::only_inspects, "only_inspects"},
                                         flag{&kernel::only_tests, "only_tests"}};
inline constexpr std::array root_flags{flag{&root::read_later, "dead_after", false},
                                       flag{&root::may_alias, "unaliased", false}, flag{&root::only_here, "only_here"}};
inline constexpr std::array host_flags{flag{&host_value::live_object, "live"}, flag{&host_value::guarded, "guarded"},
                                       flag{&host_value::before_loop, "before_loop"},
                                       flag{&host_value::assumed, "assumed"}};
inline constexpr std::array grid_flags{flag{&grid::has_groups, "has_groups"}, flag{&grid::cooperates, "cooperates"}};

/// Empty if the table has no word for it.
template <class Table, class Value> std::string_view word_for(const Table& table, Value value) {
  for (const auto& entry : table)
    if (entry.value == value) return entry.word;
  return {};
}

/// Whether the word is a constant, such as `true` or `inf_f32`. A name like that is written in backquotes.
inline bool is_constant_word(std::string_view word) {
  for (const std::string_view number : {"inf", "nan"})
    if (word == number || (word.starts_with(number) && word.substr(number.size()).starts_with("_f"))) return true;
  return word == "true" || word == "false" || word == "null";
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_word_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// `host n: i64`, with no value, is short for this: an input that comes from somewhere.
inline expr unknown_input(const variable& v) {
  return convert(v.type, call_external(v.type == type::pointer ? type::i64 : v.type, v.name));
}

} // namespace pcc::ir::text
