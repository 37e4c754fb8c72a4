// Builds structured bytecode. It shares repeated operations, and moves invariant ones out of loops.
#pragma once

#include <pcc/detail/bytecode.hpp>

#include <map>
#include <optional>
#include <set>
#include <span>

namespace pcc::emit {

using bytecode::opcode;
using bytecode::reg;

class code_builder {
public:
  /// The first registers are the inputs.
  explicit code_builder(int input_count);

  reg constant(std::int64_t bits);
  /// The first of `count` new registers.
  reg new_register(int count = 1);
  /// One that starts as zero, and may be assigned more than once.
  reg new_variable();
  /// The number that the next new register will have.
  reg next_register() const { return program_.register_count; }

  /// An operation that has no effect and cannot fail.
  reg pure(opcode code, std::initializer_list<reg> operands);
  /// Any other operation that gives a value. It stays where it is.
  reg ordered(opcode code, reg a = 0, reg b = 0, reg c = 0);
  reg call(opcode code, int callee, std::span<const reg> arguments);
  void emit(const bytecode::instruction& made);
  /// The same, ahead of all open regions.
  void emit_first(const bytecode::instruction& made);

  /// Removes the last instruction and returns it, if it defines `value` and that is `earliest` or a later register.
  std::optional<bytecode::instruction> take_back(reg value, reg earliest);

  /// Says that a variable has a new value.
  void note_change(reg variable) { ++versions_[variable]; }

  /// A region is code that may not run, or may not reach its end. What it computes is not known after it.
  void open_region();
  /// For a region that repeats, and assigns these registers.
  void open_loop(std::set<reg> changed);
  /// `start` goes before the region's code, but after all that has been moved out of it.
  void close_region(const std::vector<bytecode::instruction>& start = {});

  /// Until `finish`, a jump names a label.
  int new_label() { return label_count_++; }
  static bytecode::instruction mark(int label) { return {marker, label}; }

  int add_table(std::vector<std::uint8_t> bytes);

  /// Ends the code so far. Returns the place of what comes next, which may use all that this has computed.
  int end_entry();
  bytecode::program finish();

private:
  static constexpr auto marker = static_cast<opcode>(255);

  /// The opcode, and the number and the version of each operand.
  using operation = std::array<int, 7>;
  struct region {
    std::vector<bytecode::instruction> code;
    std::map<operation, reg> known;
    std::optional<std::set<reg>> changed; ///< in a loop
  };

  std::size_t outermost_place(std::initializer_list<reg> operands) const;

  bytecode::program program_;
  std::vector<region> regions_{1};
  std::map<std::int64_t, reg> constants_;
  std::map<reg, int> versions_;
  std::map<reg, std::size_t> homes_; ///< the region that defines a value
  std::optional<operation> last_;    ///< if the last instruction gives a value: it, or zeros unless it is pure
  int label_count_ = 0;
};

} // namespace pcc::emit
