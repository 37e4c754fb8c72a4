// One execution of a loop that has prepasses.
#pragma once

#include "api/owned_record.hpp"

#include <pcc/detail/loop_table.hpp>

#include <functional>
#include <map>
#include <span>

namespace pcc::runtime {

/// Runs the loops in their order, and keeps what they hand to each other.
class prepasses {
public:
  prepasses(const prepasses&) = delete;
  prepasses& operator=(const prepasses&) = delete;

  /// Returns what pcc_run_loop does.
  bool run();

  /// For those that the bytecode lists under this file's name.
  pcc_i64 serve(bytecode::service wanted, std::span<const pcc_i64> arguments);

protected:
  explicit prepasses(pcc_loop& last);
  ~prepasses() = default;

  /// Calls `see` with what a launch would be given, if it has iterations. Returns their number.
  virtual pcc_i64 describe(pcc_loop& loop, const std::function<void(const pcc_call&)>& see) = 0;
  virtual bool launch(pcc_loop& loop) = 0;

private:
  bool run_from(pcc_loop& loop);
  bool find_exit(pcc_loop& search);
  pcc_i64 readable_iterations(pcc_loop& search, pcc_i64 wanted);

  pcc_loop& last_;
  std::vector<pcc_i64> slots_;
  std::map<pcc_i64, owned_record> arrays_;
};

} // namespace pcc::runtime
