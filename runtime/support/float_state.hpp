// A thread's floating-point environment: rounding, the treatment of subnormals, traps, and the raised flags.
#pragma once

#include <cfenv>
#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace pcc::runtime {

#if defined(__x86_64__)

/// It takes a few cycles, where <cfenv> takes hundreds. The x87 unit's flags are kept among those of MXCSR, since
/// `fetestexcept` looks at both.
class float_state {
public:
  /// That in which a program starts.
  float_state() = default;
  static float_state current() { return {_mm_getcsr() | x87_flags(), x87_control()}; }

  void install() const {
    if (x87_flags() != 0) asm volatile("fnclex");
    if (x87_control() != x87_control_) asm volatile("fldcw %0" : : "m"(x87_control_));
    if (_mm_getcsr() != mxcsr_) _mm_setcsr(mxcsr_);
  }

  /// Those that the calling thread has raised since it installed this.
  [[nodiscard]] unsigned new_flags() const { return (_mm_getcsr() | x87_flags()) & ~mxcsr_ & _MM_EXCEPT_MASK; }
  /// It does not trap.
  static void add_flags(unsigned flags) { _mm_setcsr(_mm_getcsr() | flags); }

  static bool rounds_to_nearest() { return _MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST; }

private:
  float_state(unsigned mxcsr, std::uint16_t x87_control) : mxcsr_(std::uint16_t(mxcsr)), x87_control_(x87_control) {}

  static unsigned x87_flags() {
    std::uint16_t status = 0;
    asm volatile("fnstsw %0" : "=a"(status));
    return status & _MM_EXCEPT_MASK;
  }
  static std::uint16_t x87_control() {
    std::uint16_t control = 0;
    asm volatile("fnstcw %0" : "=m"(control));
    return control;
  }

  std::uint16_t mxcsr_ = _MM_MASK_MASK, x87_control_ = 0x37f;
};

#else

class float_state {
public:
  /// That in which a program starts.
  float_state() = default;
  static float_state current() {
    float_state state;
    state.is_default_ = std::fegetenv(&state.environment_) != 0;
    state.flags_ = std::fetestexcept(FE_ALL_EXCEPT);
    return state;
  }

  void install() const { std::fesetenv(is_default_ ? FE_DFL_ENV : &environment_); }

  /// Those that the calling thread has raised since it installed this.
  [[nodiscard]] unsigned new_flags() const { return unsigned(std::fetestexcept(FE_ALL_EXCEPT) & ~flags_); }
  /// It does not trap.
  static void add_flags(unsigned flags) { fesetexcept(int(flags)); }

  static bool rounds_to_nearest() { return std::fegetround() == FE_TONEAREST; }

private:
  std::fenv_t environment_{};
  int flags_ = 0;
  bool is_default_ = true;
};

#endif

/// Gives the calling thread back the state that it has now.
class saved_float_state {
public:
  saved_float_state() = default;
  saved_float_state(const saved_float_state&) = delete;
  saved_float_state& operator=(const saved_float_state&) = delete;
  ~saved_float_state() { state_.install(); }

private:
  float_state state_ = float_state::current();
};

} // namespace pcc::runtime
