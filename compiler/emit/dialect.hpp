// How each language of the C family spells things. In a pattern, $0, $1 and so on stand for the operands.
#pragma once

#include "ir/expr.hpp"

#include <pcc/abi.h>

#include <array>
#include <map>
#include <span>

namespace pcc::emit {

struct dialect {
  pcc_language language = PCC_LANGUAGE_HOST; ///< by which a back end asks for it
  std::string_view name;                     ///< for --emit

  /// Indexed by ir::type. An f16 is held as its bits.
  std::array<std::string_view, 12> types;
  std::array<std::string_view, 2> truth_values{"false", "true"};
  std::string_view long_suffix;
  std::string_view restrict_keyword;
  std::string_view unused; ///< goes before a declaration that may have no use
  bool line_directives = false;
  bool declares_in_for = true; ///< C89 does not

  /// What comes before the parameters of the entry $0, for groups of $1 work-items. $2 is empty, or a comma and the
  /// number of groups that should fit in a multiprocessor.
  std::string_view entry;
  std::string_view free_entry; ///< the same for groups whose size only a launch knows
  /// Local memory $0, whose size only a launch knows: what follows the last parameter, and what starts the body.
  std::array<std::string_view, 2> sized_local;
  bool offset_arguments = false; ///< an array is passed as a buffer and an offset
  bool joins_tables = false;     ///< a program may have few constant arrays, so its entries share one
  bool has_matrix_units = false; ///< without them, the steps that use them are left out
  std::string_view no_fusing;    ///< starts a program for --strict-fp

  /// Indexed by ir::space: what qualifies a pointer into the space, and what declares an array in it.
  std::array<std::string_view, 6> pointer_spaces, array_spaces;
  /// Indexed by ir::loop_hint.
  std::array<std::string_view, 4> loop_hints;

  std::string_view any_alias; ///< type $0, which the IR calls $1, made fit to overlay any other
  std::string_view bit_cast;  ///< $1 as type $0
  std::string_view math;      ///< the name of the function $0 of <cmath>, for f64
  std::string_view math_f32;
  std::string_view vector_literal; ///< the values $1 as the vector type $0
  std::array<std::string_view, 12> vector_elements;

  struct overload {
    ir::intrinsic callee = ir::intrinsic::none;
    std::optional<ir::type> operand; ///< the first; without it, any
    auto operator<=>(const overload&) const = default;
  };
  /// Whole calls. An atomic operation takes a pointer and its
  /// values, and goes by the type of those. After the operands of any other call comes the IR's name for their type.
  std::map<overload, std::string_view> calls;

  /// Definitions that a program needs if its text mentions their key, in order.
  std::vector<std::pair<std::string_view, std::string>> support;
};

/// What follows <pcc/site.h>, and is both C and C++.
const dialect& host_dialect();
/// Every kernel is printed in each of these.
std::span<const dialect> device_dialects();

/// How host code spells a function or a table that belongs to its kernel.
inline std::string own_name(const std::string& name) { return "PCC_OWN(" + name + ')'; }

/// `pattern` with each $n replaced by operands[n].
std::string fill(std::string_view pattern, const std::vector<std::string>& operands);

} // namespace pcc::emit
