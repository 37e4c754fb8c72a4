#include "support/interpreter.hpp"

#include <pcc/generated.hpp>

#include <bit>
#include <cmath>
#include <cstring>

namespace pcc::runtime {
namespace {

using detail::from_slot;
using detail::to_slot;

template <class Word> pcc_slot load_word(pcc_slot address) {
  Word value = 0;
  std::memcpy(&value, from_slot<const void*>(address), sizeof value);
  return value;
}

template <class Word> void store_word(pcc_slot address, pcc_slot value) {
  const auto word = static_cast<Word>(value);
  std::memcpy(from_slot<void*>(address), &word, sizeof word);
}

[[gnu::always_inline]] inline pcc_slot load_through(const pcc_window& window, pcc_slot offset, pcc_i64 who) {
  if (offset - window.low >= window.count) return window.load(window.state, from_slot<pcc_i64>(offset), who, 0);
  const pcc_slot address = to_slot(window.base) + offset;
  return window.size == 4   ? load_word<std::uint32_t>(address)
         : window.size == 8 ? load_word<std::uint64_t>(address)
         : window.size == 1 ? load_word<std::uint8_t>(address)
                            : load_word<std::uint16_t>(address);
}

/// The host computes values that the loop might never have needed, so these do not trap.
pcc_slot quotient_of(pcc_i64 a, pcc_i64 b) { return b == 0 ? 0 : b == -1 ? 0 - to_slot(a) : to_slot(a / b); }
pcc_slot remainder_of(pcc_i64 a, pcc_i64 b) { return b == 0 || b == -1 ? 0 : to_slot(a % b); }

template <class Value> pcc_slot in_register(Value value) {
  if constexpr (std::is_integral_v<Value>) return to_slot<pcc_i64>(value);
  else return to_slot(value);
}

/// `Real` and `Word` have the size of the first argument.
template <class Real, class Word>
[[gnu::noinline]] pcc_slot apply_math(int function, const pcc_slot* registers, std::span<const bytecode::reg> from) {
  using bytecode::math;
  const auto real = [&](int k) { return from_slot<Real>(registers[from[k]]); };
  const auto word = static_cast<Word>(registers[from[0]]);
  int exponent = 0;
  switch (static_cast<math>(function)) {
#define PCC_UNARY(name)                                                                                                \
  case math::name: return in_register(std::name(real(0)));
#define PCC_BINARY(name)                                                                                               \
  case math::name: return in_register(std::name(real(0), real(1)));
#define PCC_OTHER(name)
    PCC_BYTECODE_MATH(PCC_UNARY, PCC_BINARY, PCC_OTHER)
#undef PCC_UNARY
#undef PCC_BINARY
#undef PCC_OTHER
  case math::exp10: return in_register(std::pow(Real{10}, real(0)));
  case math::fma: return in_register(std::fma(real(0), real(1), real(2)));
  case math::ldexp: return in_register(std::ldexp(real(0), static_cast<int>(registers[from[1]])));
  case math::frexp_fraction: return in_register(std::frexp(real(0), &exponent));
  case math::frexp_exponent: return std::isfinite(std::frexp(real(0), &exponent)) ? in_register(exponent) : 0;
  case math::popcount: return in_register(std::popcount(word));
  case math::countl_zero: return in_register(std::countl_zero(word));
  case math::countr_zero: return in_register(std::countr_zero(word));
  }
  __builtin_unreachable();
}

} // namespace

// Each case jumps straight to the next one. Through one shared jump, the processor predicts far fewer of them.
void interpreter::run(int entry) {
// NOLINTBEGIN(bugprone-macro-parentheses): these make labels and jumps.
#define PCC_CASE_ADDRESS(name) &&name,
  static const void* const cases[] = {PCC_BYTECODE_OPERATIONS(PCC_CASE_ADDRESS)};
#undef PCC_CASE_ADDRESS
  pcc_slot* const r = registers_;
  const bytecode::instruction* at = &program_.code[entry];
  const auto i64 = [r](bytecode::reg k) { return from_slot<pcc_i64>(r[k]); };
  const auto f32 = [r](bytecode::reg k) { return from_slot<float>(r[k]); };
  const auto f64 = [r](bytecode::reg k) { return from_slot<double>(r[k]); };
  const auto arguments = [this](const bytecode::instruction* call) {
    return std::span(program_.arguments.data() + call->b, call->c);
  };
#define PCC_GO_ON(distance) goto* cases[static_cast<int>((at += (distance))->code)]
#define PCC_SET(name, ...)                                                                                             \
  name:                                                                                                                \
  r[at->to] = in_register(__VA_ARGS__);                                                                                \
  PCC_GO_ON(1)
#define PCC_DO(name, ...)                                                                                              \
  name:                                                                                                                \
  __VA_ARGS__;                                                                                                         \
  PCC_GO_ON(1)
  // NOLINTEND(bugprone-macro-parentheses)

  PCC_GO_ON(0);
  PCC_SET(move, r[at->a]);
  PCC_SET(select, r[r[at->a] != 0 ? at->b : at->c]);

  PCC_SET(add, r[at->a] + r[at->b]);
  PCC_SET(subtract, r[at->a] - r[at->b]);
  PCC_SET(multiply, r[at->a] * r[at->b]);
  PCC_SET(multiply_add, (r[at->a] * r[at->b]) + r[at->c]);
  PCC_SET(divide, quotient_of(i64(at->a), i64(at->b)));
  PCC_SET(divide_unsigned, r[at->b] == 0 ? 0 : r[at->a] / r[at->b]);
  PCC_SET(remainder, remainder_of(i64(at->a), i64(at->b)));
  PCC_SET(remainder_unsigned, r[at->b] == 0 ? 0 : r[at->a] % r[at->b]);
  PCC_SET(shift_left, r[at->a] << (r[at->b] % 64));
  PCC_SET(shift_right, i64(at->a) >> (r[at->b] % 64));
  PCC_SET(shift_right_unsigned, r[at->a] >> (r[at->b] % 64));
  PCC_SET(bit_and, r[at->a] & r[at->b]);
  PCC_SET(bit_or, r[at->a] | r[at->b]);
  PCC_SET(bit_xor, r[at->a] ^ r[at->b]);
  PCC_SET(sign_extend, from_slot<pcc_i64>(r[at->a] << r[at->b]) >> r[at->b]);
  PCC_SET(minimum, std::min(i64(at->a), i64(at->b)));
  PCC_SET(maximum, std::max(i64(at->a), i64(at->b)));
  PCC_SET(equal, r[at->a] == r[at->b]);
  PCC_SET(not_equal, r[at->a] != r[at->b]);
  PCC_SET(less, i64(at->a) < i64(at->b));
  PCC_SET(less_equal, i64(at->a) <= i64(at->b));
  PCC_SET(less_unsigned, r[at->a] < r[at->b]);
  PCC_SET(less_equal_unsigned, r[at->a] <= r[at->b]);

  PCC_SET(add_f32, f32(at->a) + f32(at->b));
  PCC_SET(subtract_f32, f32(at->a) - f32(at->b));
  PCC_SET(multiply_f32, f32(at->a) * f32(at->b));
  PCC_SET(divide_f32, f32(at->a) / f32(at->b));
  PCC_SET(add_f64, f64(at->a) + f64(at->b));
  PCC_SET(subtract_f64, f64(at->a) - f64(at->b));
  PCC_SET(multiply_f64, f64(at->a) * f64(at->b));
  PCC_SET(divide_f64, f64(at->a) / f64(at->b));
  PCC_SET(equal_f64, f64(at->a) == f64(at->b));
  PCC_SET(not_equal_f64, f64(at->a) != f64(at->b));
  PCC_SET(less_f64, f64(at->a) < f64(at->b));
  PCC_SET(less_equal_f64, f64(at->a) <= f64(at->b));

  PCC_SET(signed_to_f32, static_cast<float>(i64(at->a)));
  PCC_SET(signed_to_f64, static_cast<double>(i64(at->a)));
  PCC_SET(unsigned_to_f32, static_cast<float>(r[at->a]));
  PCC_SET(unsigned_to_f64, static_cast<double>(r[at->a]));
  PCC_SET(f16_to_f64, static_cast<double>(pcc_from_half(static_cast<std::uint16_t>(r[at->a]))));
  PCC_SET(f32_to_f64, static_cast<double>(f32(at->a)));
  PCC_SET(f64_to_f16, pcc_to_half_f64(f64(at->a)));
  PCC_SET(f64_to_f32, static_cast<float>(f64(at->a)));
  PCC_SET(f64_to_signed, static_cast<pcc_i64>(f64(at->a)));
  PCC_SET(f64_to_unsigned, static_cast<pcc_u64>(f64(at->a)));

  PCC_SET(load_8, load_word<std::uint8_t>(r[at->a] + r[at->b]));
  PCC_SET(load_16, load_word<std::uint16_t>(r[at->a] + r[at->b]));
  PCC_SET(load_32, load_word<std::uint32_t>(r[at->a] + r[at->b]));
  PCC_SET(load_64, load_word<std::uint64_t>(r[at->a] + r[at->b]));
  PCC_DO(store_8, store_word<std::uint8_t>(r[at->a] + r[at->b], r[at->c]));
  PCC_DO(store_16, store_word<std::uint16_t>(r[at->a] + r[at->b], r[at->c]));
  PCC_DO(store_32, store_word<std::uint32_t>(r[at->a] + r[at->b], r[at->c]));
  PCC_DO(store_64, store_word<std::uint64_t>(r[at->a] + r[at->b], r[at->c]));
  PCC_SET(register_address, r + at->a);
  PCC_SET(table_address, program_.tables[at->a].data());

  PCC_SET(checked_load, load_through(windows_[at->c], r[at->a], i64(at->b)));
  PCC_DO(checked_store, windows_[at->c].store(windows_[at->c].state, i64(at->a), i64(at->b), r[at->to]));

  PCC_SET(math_32, apply_math<float, std::uint32_t>(at->a, r, arguments(at)));
  PCC_SET(math_64, apply_math<double, std::uint64_t>(at->a, r, arguments(at)));
  PCC_SET(call, serve(static_cast<bytecode::service>(at->a), arguments(at)));

jump:
  PCC_GO_ON(at->to);
jump_if_zero:
  if (r[at->a] == 0) goto jump;
  PCC_GO_ON(1);
next_iteration:
  r[at->a] += r[at->c];
  if (i64(at->a) < i64(at->b)) PCC_GO_ON(at->to);
  PCC_GO_ON(1);
stop:;
#undef PCC_GO_ON
#undef PCC_SET
#undef PCC_DO
}

} // namespace pcc::runtime
