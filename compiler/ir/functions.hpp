// The functions that `op::call` can name.
#pragma once

#include <string_view>

namespace pcc::ir {

/// Parameters and result, one letter each, result first: `f` is the call's floating-point type (f32 or f64), `i` is
/// i32, `b` is boolean and `u` is u32 or u64.
struct function {
  std::string_view name;
  std::string_view signature;
  int cost; ///< in simple operations, roughly
};

/// They mean what <cmath> and <bit> say. `frexp_fraction` and `frexp_exponent` are the two results of frexp.
inline constexpr function functions[] = {
    {"acos", "ff", 30},       {"acosh", "ff", 40},      {"asin", "ff", 30},          {"asinh", "ff", 40},
    {"atan", "ff", 30},       {"atan2", "fff", 40},     {"atanh", "ff", 40},         {"cbrt", "ff", 30},
    {"ceil", "ff", 1},        {"copysign", "fff", 1},   {"cos", "ff", 30},           {"cosh", "ff", 30},
    {"erf", "ff", 40},        {"erfc", "ff", 40},       {"exp", "ff", 20},           {"exp2", "ff", 20},
    {"exp10", "ff", 20},      {"expm1", "ff", 20},      {"fabs", "ff", 1},           {"fdim", "fff", 2},
    {"floor", "ff", 1},       {"fma", "ffff", 1},       {"fmax", "fff", 1},          {"fmin", "fff", 1},
    {"fmod", "fff", 20},      {"hypot", "fff", 20},     {"ilogb", "if", 5},          {"ldexp", "ffi", 5},
    {"lgamma", "ff", 60},     {"log", "ff", 20},        {"log10", "ff", 20},         {"log1p", "ff", 20},
    {"log2", "ff", 20},       {"logb", "ff", 5},        {"nextafter", "fff", 5},     {"pow", "fff", 60},
    {"remainder", "fff", 20}, {"rint", "ff", 1},        {"round", "ff", 3},          {"sin", "ff", 30},
    {"sinh", "ff", 30},       {"sqrt", "ff", 8},        {"tan", "ff", 40},           {"tanh", "ff", 30},
    {"tgamma", "ff", 60},     {"trunc", "ff", 1},       {"frexp_fraction", "ff", 5}, {"frexp_exponent", "if", 5},
    {"isnan", "bf", 1},       {"isinf", "bf", 1},       {"isfinite", "bf", 1},       {"signbit", "bf", 1},
    {"popcount", "iu", 1},    {"countl_zero", "iu", 1}, {"countr_zero", "iu", 1},
};

constexpr const function* find_function(std::string_view name) {
  for (const function& f : functions)
    if (f.name == name) return &f;
  return nullptr;
}

} // namespace pcc::ir
