// Runs the bytecode of launchers, plans and checked variants.
#pragma once

#include "support/inline_buffer.hpp"

#include <pcc/abi.h>
#include <pcc/detail/bytecode.hpp>

#include <algorithm>
#include <span>

namespace pcc::runtime {

/// One execution of a program. Each user of bytecode adds the services that its programs call.
class interpreter {
public:
  interpreter(const interpreter&) = delete;
  interpreter& operator=(const interpreter&) = delete;

protected:
  /// The caller then sets the inputs.
  explicit interpreter(const bytecode::program& code)
      : program_(code), memory_(code.constants.size() + code.register_count),
        registers_(std::ranges::copy(code.constants, memory_.data()).out) {
    if (code.has_variables) std::fill_n(registers_, code.register_count, 0);
  }
  ~interpreter() = default;

  /// Up to the next `stop`.
  void run(int entry = 0);

  pcc_slot& slot(bytecode::reg number) { return registers_[number]; }
  [[nodiscard]] pcc_i64 integer(bytecode::reg number) const { return static_cast<pcc_i64>(registers_[number]); }

  virtual pcc_i64 serve(bytecode::service wanted, std::span<const bytecode::reg> arguments) = 0;

  void set_windows(const pcc_window* windows) { windows_ = windows; }

private:
  const bytecode::program& program_;
  inline_buffer<pcc_slot, 256> memory_;
  pcc_slot* registers_;
  const pcc_window* windows_ = nullptr;
};

} // namespace pcc::runtime
