// The bytecode in which the translator hands IR to the runtime. Programs do not use it directly.
//
// A register has 64 bits. It holds an integer extended as its type demands, or a floating-point number as a pcc_slot
// does. Constants are in the registers with negative numbers, and inputs in those from 0 on.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

namespace pcc::bytecode {

using reg = std::int32_t;

// clang-format off
/// Unless it says otherwise, an instruction sets the register `to` from the registers `a`, `b` and `c`.
#define PCC_BYTECODE_OPERATIONS(op)                                                                                 \
  op(stop) op(move) op(select) /* a ? b : c */                                                                      \
  /* Integers wrap around, and division by zero gives zero. `sign_extend` replaces the upper `b` bits of `a`. */    \
  op(add) op(subtract) op(multiply) op(multiply_add) op(divide) op(divide_unsigned) op(remainder)                   \
  op(remainder_unsigned) op(shift_left) op(shift_right) op(shift_right_unsigned) op(bit_and) op(bit_or) op(bit_xor) \
  op(sign_extend) op(minimum) op(maximum) op(equal) op(not_equal) op(less) op(less_equal) op(less_unsigned)         \
  op(less_equal_unsigned)                                                                                           \
  /* Floating point. */                                                                                             \
  op(add_f32) op(subtract_f32) op(multiply_f32) op(divide_f32) op(add_f64) op(subtract_f64) op(multiply_f64)        \
  op(divide_f64) op(equal_f64) op(not_equal_f64) op(less_f64) op(less_equal_f64)                                    \
  op(signed_to_f32) op(signed_to_f64) op(unsigned_to_f32) op(unsigned_to_f64) op(f16_to_f64) op(f32_to_f64)         \
  op(f64_to_f16) op(f64_to_f32) op(f64_to_signed) op(f64_to_unsigned)                                               \
  /* At the address a + b. A load fills the rest of `to` with zeros, and a store takes its value from `c`. */       \
  op(load_8) op(load_16) op(load_32) op(load_64) op(store_8) op(store_16) op(store_32) op(store_64)                 \
  /* Of register `a`, which starts a private array; of the program's table number `a`. */                           \
  op(register_address) op(table_address)                                                                            \
  /* Through the checker's window number `c`, at the offset `a`, for the iteration `b`. A store reads `to`. */      \
  op(checked_load) op(checked_store)                                                                                \
  /* These go `to` instructions forward. The last adds `c` to `a`, and jumps if that is less than `b`. */           \
  op(jump) op(jump_if_zero) op(next_iteration)                                                                      \
  /* These call the function or the service number `a`, with `c` of the program's arguments from number `b` on. */  \
  op(math_32) op(math_64) op(call)

/// The IR's intrinsics of the kind `math`.
#define PCC_BYTECODE_MATH(unary, binary, other)                                                                     \
  unary(acos) unary(acosh) unary(asin) unary(asinh) unary(atan) unary(atanh) unary(cbrt) unary(ceil) unary(cos)     \
  unary(cosh) unary(erf) unary(erfc) unary(exp) unary(exp2) unary(expm1) unary(fabs) unary(floor) unary(lgamma)     \
  unary(log) unary(log10) unary(log1p) unary(log2) unary(logb) unary(rint) unary(round) unary(sin) unary(sinh)      \
  unary(sqrt) unary(tan) unary(tanh) unary(tgamma) unary(trunc) unary(ilogb) unary(isnan) unary(isinf)              \
  unary(isfinite) unary(signbit) binary(atan2) binary(copysign) binary(fdim) binary(fmax) binary(fmin) binary(fmod) \
  binary(hypot) binary(nextafter) binary(pow) binary(remainder) other(exp10) other(fma) other(ldexp)                \
  other(frexp_fraction) other(frexp_exponent) other(popcount) other(countl_zero) other(countr_zero)

/// What a program may ask of the part of the runtime that runs it. The IR calls these by name.
#define PCC_BYTECODE_SERVICES(service)                                                                              \
  /* Launchers: runtime/api/launcher.cpp */                                                                         \
  service(read_uniform) service(check_uniform) service(open_output) service(open_record) service(pass_number)       \
  service(pass_selects_nothing) service(bins_low) service(bins_raised) service(bins_earlier)                         \
  service(bins_raised_bytes) service(bins_earlier_bytes) service(block_bytes) service(vtable_address)               \
  service(may_be_caught) service(stack_depth) service(arena_bytes) service(fetched_address) service(fetched_bytes)                         \
  /* Their prepasses: runtime/api/prepasses.cpp */                                                                  \
  service(prepass_slots) service(prepass_array) service(iteration_limit) service(grow_vector)                       \
  /* Plans: runtime/api/plan.cpp */                                                                                 \
  service(choose) service(task_count) service(set_variant) service(add_step)                                        \
  /* Checked variants: runtime/check/checked_run.cpp */                                                             \
  service(start_check) service(check_offset) service(size_local_array) service(start_group) service(arrive)         \
  service(pass_barrier)
// clang-format on

#define PCC_ENUMERATOR(name) name,
#define PCC_NAME(name) std::string_view(#name),
enum class opcode : std::uint8_t { PCC_BYTECODE_OPERATIONS(PCC_ENUMERATOR) };
enum class math : std::uint8_t { PCC_BYTECODE_MATH(PCC_ENUMERATOR, PCC_ENUMERATOR, PCC_ENUMERATOR) };
inline constexpr std::array math_names{PCC_BYTECODE_MATH(PCC_NAME, PCC_NAME, PCC_NAME)};
enum class service : std::uint8_t { PCC_BYTECODE_SERVICES(PCC_ENUMERATOR) };
inline constexpr std::array service_names{PCC_BYTECODE_SERVICES(PCC_NAME)};
#undef PCC_ENUMERATOR
#undef PCC_NAME

struct instruction {
  opcode code = opcode::stop;
  reg to = 0, a = 0, b = 0, c = 0;
  auto members() { return std::tie(code, to, a, b, c); }
};

struct program {
  std::vector<instruction> code;
  std::vector<reg> arguments;
  std::vector<unsigned long long> constants; ///< the last is register -1
  std::vector<std::vector<std::uint8_t>> tables;
  int register_count = 0;     ///< without the constants
  bool has_variables = false; ///< then its registers must start as zeros
  auto members() { return std::tie(code, arguments, constants, tables, register_count, has_variables); }
};

} // namespace pcc::bytecode
