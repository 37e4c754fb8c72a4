#include "emit/bytecode/code_builder.hpp"

#include <algorithm>
#include <utility>

namespace pcc::emit {

using bytecode::instruction;

code_builder::code_builder(int input_count) { program_.register_count = input_count; }

reg code_builder::constant(std::int64_t bits) {
  const auto [known, is_new] = constants_.try_emplace(bits, -1 - static_cast<reg>(constants_.size()));
  if (is_new) program_.constants.push_back(bits);
  return known->second;
}

reg code_builder::new_register(int count) {
  return std::exchange(program_.register_count, program_.register_count + count);
}

reg code_builder::new_variable() {
  program_.has_variables = true;
  return new_register();
}

/// The region just outside the outermost loop in which none of the operands changes, or else the present one.
std::size_t code_builder::outermost_place(std::initializer_list<reg> operands) const {
  std::size_t earliest = 0;
  for (const reg operand : operands)
    if (const auto home = homes_.find(operand); home != homes_.end()) earliest = std::max(earliest, home->second);
  std::size_t place = regions_.size() - 1;
  for (std::size_t k = place; k > earliest; --k) {
    const auto& changed = regions_[k].changed;
    if (!changed) continue;
    if (std::ranges::any_of(operands, [&](reg operand) { return changed->contains(operand); })) break;
    place = k - 1;
  }
  return place;
}

reg code_builder::pure(opcode code, std::initializer_list<reg> operands) {
  operation key{static_cast<int>(code)};
  for (std::size_t k = 1; const reg operand : operands) {
    key.at(k++) = operand;
    key.at(k++) = versions_.contains(operand) ? versions_.at(operand) : 0;
  }
  for (const region& each : regions_)
    if (const auto found = each.known.find(key); found != each.known.end()) return found->second;

  const std::size_t place = outermost_place(operands);
  const reg made = new_register();
  homes_[made] = place;
  regions_[place].code.push_back({code, made, key[1], key[3], key[5]});
  regions_[place].known[key] = made;
  if (place + 1 == regions_.size()) last_ = key;
  return made;
}

reg code_builder::ordered(opcode code, reg a, reg b, reg c) {
  const reg made = new_register();
  homes_[made] = regions_.size() - 1;
  emit({code, made, a, b, c});
  last_ = operation{};
  return made;
}

reg code_builder::call(opcode code, int callee, std::span<const reg> arguments) {
  const auto first = static_cast<reg>(program_.arguments.size());
  program_.arguments.insert(program_.arguments.end(), arguments.begin(), arguments.end());
  return ordered(code, callee, first, static_cast<reg>(arguments.size()));
}

void code_builder::emit(const instruction& made) {
  regions_.back().code.push_back(made);
  last_.reset();
}

void code_builder::emit_first(const instruction& made) {
  regions_.front().code.push_back(made);
  last_.reset();
}

std::optional<instruction> code_builder::take_back(reg value, reg earliest) {
  region& present = regions_.back();
  if (!last_ || value < earliest || present.code.back().to != value) return std::nullopt;
  const instruction taken = present.code.back();
  present.code.pop_back();
  present.known.erase(*last_);
  last_.reset();
  return taken;
}

void code_builder::open_region() {
  regions_.emplace_back();
  last_.reset();
}

void code_builder::open_loop(std::set<reg> changed) {
  for (const reg variable : changed) note_change(variable);
  open_region();
  regions_.back().changed = std::move(changed);
}

void code_builder::close_region(const std::vector<instruction>& start) {
  const region closed = std::move(regions_.back());
  regions_.pop_back();
  std::vector<instruction>& code = regions_.back().code;
  code.insert(code.end(), start.begin(), start.end());
  code.insert(code.end(), closed.code.begin(), closed.code.end());
  last_.reset();
}

int code_builder::add_table(std::vector<std::uint8_t> bytes) {
  program_.tables.push_back(std::move(bytes));
  return static_cast<int>(program_.tables.size()) - 1;
}

int code_builder::end_entry() {
  emit({opcode::stop});
  std::vector<instruction>& code = program_.code;
  const std::size_t first = code.size();
  std::map<int, reg> places;
  for (const instruction& each : std::exchange(regions_.front().code, {}))
    if (each.code == marker) places[each.to] = static_cast<reg>(code.size());
    else code.push_back(each);
  for (std::size_t k = first; k < code.size(); ++k)
    if (const opcode kind = code[k].code;
        kind == opcode::jump || kind == opcode::jump_if_zero || kind == opcode::next_iteration)
      code[k].to = places.at(code[k].to) - static_cast<reg>(k);
  return static_cast<int>(code.size());
}

bytecode::program code_builder::finish() {
  end_entry();
  std::ranges::reverse(program_.constants);
  return std::move(program_);
}

} // namespace pcc::emit
