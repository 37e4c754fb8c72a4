#include "analysis/single_bits.hpp"

#include "ir/updates.hpp"

#include <algorithm>

namespace pcc::analysis {
namespace {

using namespace ir;

expr as_mask(const expr& e) { return convert(type::u64, convert(unsigned_of(e->type), e)); }

/// The load that `e` is, or that it pads with zeros. Otherwise null.
expr loaded_word(const expr& e) {
  const bool pads = e->op == op::convert && is_integer(e->operands[0]->type) && !is_signed(e->operands[0]->type);
  const expr& word = pads ? e->operands[0] : e;
  return word->op == op::load && word->array->space == space::global ? word : nullptr;
}

} // namespace

expr shift_of(expr mask) {
  int width = size_of(mask->type); // the bytes that count
  bool is_inverted = false;
  while (is_integer(mask->type)) {
    const std::vector<expr> x = mask->operands;
    width = std::min(width, size_of(mask->type));
    const auto changes_nothing = [&](const expr& e) {
      const auto bits = constant_of(e);
      return bits && (mask->op == op::bit_and ? ~std::uint64_t(*bits) : std::uint64_t(*bits)) << (64 - 8 * width) == 0;
    };
    if (mask->op == op::shift_left) return !is_inverted && constant_of(x[0]) == 1 ? x[1] : nullptr;
    if (mask->op == op::bit_not) {
      is_inverted = !is_inverted;
      mask = x[0];
    } else if (mask->op == op::convert && (size_of(x[0]->type) >= width || (!is_signed(x[0]->type) && !is_inverted))) {
      mask = x[0];
    } else if (mask->op >= op::bit_and && mask->op <= op::bit_xor && std::ranges::any_of(x, changes_nothing)) {
      mask = x[changes_nothing(x[0]) ? 1 : 0];
    } else {
      break;
    }
  }
  return nullptr;
}

expr single_bits::if_single(const expr& mask) const { return shift_of(known_.expanded(mask)) ? mask : nullptr; }

expr single_bits::mask_of(const atomic_update& update) const {
  const type t = update.value->type;
  if (update.result || update.operation < op::bit_and || update.operation > op::bit_xor || !is_integer(t))
    return nullptr;
  const expr cleared = convert(t, unary(op::bit_not, convert(widened(t), update.value)));
  return if_single(as_mask(update.operation == op::bit_and ? cleared : update.value));
}

single_bits::read single_bits::read_by(const expr& e) const {
  for (int side = 0; side < 2 && e->op == op::bit_and && is_integer(e->type); ++side) {
    const expr &word = e->operands[side], &other = e->operands[1 - side];
    const bool is_shifted = word->op == op::shift_right && constant_of(other) == 1;
    const expr load = loaded_word(is_shifted ? word->operands[0] : word);
    if (!load) continue;
    const expr mask = is_shifted ? binary(op::shift_left, integer(1, type::u64), word->operands[1]) : as_mask(other);
    if (if_single(mask)) return {load, mask};
  }
  return {};
}

} // namespace pcc::analysis
