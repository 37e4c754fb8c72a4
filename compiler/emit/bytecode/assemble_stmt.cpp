// Statements and variables.
#include "emit/bytecode/assembler.hpp"

#include <bit>
#include <stdexcept>
#include <utility>

namespace pcc::emit {

void assembler::add(const ir::block& body) {
  for (const ir::stmt& s : body)
    std::visit(
        [this](const auto& kind) {
          if constexpr (requires { this->statement(kind); }) this->statement(kind);
          else throw std::logic_error("bytecode has no statements for several threads");
        },
        s.kind);
}

reg assembler::register_of(const ir::variable* v) {
  const auto [known, is_new] = variables_.try_emplace(v, next_register());
  if (is_new) new_variable();
  return known->second;
}

void assembler::set(reg variable, const ir::expr& value) {
  const reg earliest = next_register(), source = value_of(value);
  bytecode::instruction last = take_back(source, earliest).value_or(bytecode::instruction{opcode::move, 0, source});
  last.to = variable;
  emit(last);
  note_change(variable);
}

void assembler::assign(const ir::variable* v, reg value) {
  emit({opcode::move, register_of(v), value});
  note_change(register_of(v));
}

void assembler::when(reg condition, const std::function<void()>& then, const std::function<void()>& otherwise) {
  const int after_then = new_label(), end = new_label();
  // So that nothing is moved to between the two sides.
  open_region();
  open_region();
  then();
  if (otherwise) emit({opcode::jump, end});
  close_region({{opcode::jump_if_zero, after_then, condition}});
  emit(mark(after_then));
  if (otherwise) otherwise();
  close_region();
  emit(mark(end));
}

std::set<reg> assembler::changed_in(const ir::block& body) {
  std::set<reg> changed;
  walk(body, [&](const ir::stmt& s) {
    if (const auto* a = s.as<ir::assign>()) changed.insert(register_of(a->target));
    if (const auto* loop = s.as<ir::counted_loop>()) changed.insert(register_of(loop->index));
  });
  return changed;
}

void assembler::statement(const ir::assign& s) {
  if (s.value->op == ir::op::call && s.value->name == "checked_store") value_of(s.value);
  else set(register_of(s.target), s.value);
}

void assembler::statement(const ir::store& s) {
  constexpr std::array by_size{opcode::store_8, opcode::store_16, opcode::store_32, opcode::store_64};
  const auto bytes = static_cast<unsigned>(size_of(s.value->type));
  emit({by_size.at(std::countr_zero(bytes)), 0, base_of(s.target), value_of(s.offset), value_of(s.value)});
}

void assembler::statement(const ir::branch& s) {
  const std::function<void()> otherwise = [&] { add(s.otherwise); };
  when(value_of(s.condition), [&] { add(s.then); }, s.otherwise.empty() ? nullptr : otherwise);
}

void assembler::statement(const ir::counted_loop& s) {
  std::set<reg> changed = changed_in(s.body);
  const reg index = *changed.insert(register_of(s.index)).first;
  reg count = value_of(s.count);
  if (changed.contains(count)) count = ordered(opcode::move, count);
  set(index, s.first ? s.first : ir::integer(0));
  const reg runs = ordered(opcode::less, index, count);

  const int start = new_label(), end = new_label();
  open_loop(std::move(changed));
  add(s.body);
  emit({opcode::next_iteration, start, index, count, s.step ? value_of(s.step) : constant(1)});
  close_region({{opcode::jump_if_zero, end, runs}, mark(start)});
  note_change(index);
  emit(mark(end));
}

void assembler::statement(const ir::endless_loop& s) {
  const int start = new_label();
  open_loop(changed_in(s.body));
  add(s.body);
  emit({opcode::jump, start});
  close_region({mark(start)});
}

void assembler::statement(const ir::scope& s) {
  // Copies of a block share labels.
  const int end = new_label(), outer = std::exchange(labels_[s.label], end);
  open_region();
  add(s.body);
  close_region();
  emit(mark(end));
  labels_[s.label] = outer;
}

void assembler::statement(const ir::leave& s) { emit({opcode::jump, labels_.at(s.label)}); }

} // namespace pcc::emit
