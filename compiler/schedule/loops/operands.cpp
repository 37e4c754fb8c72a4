#include "schedule/loops/operands.hpp"

namespace pcc::schedule {

std::vector<operand> extract_operands(const context& c, block& body, const std::string& name, const expr_test& steady,
                                      const expr_test& wanted) {
  std::vector<expr> found;
  const std::function<void(const expr&)> search = [&](const expr& e) {
    if (steady(e)) {
      const bool known = std::ranges::any_of(found, [&](const expr& other) { return same(e, other); });
      if (!known && reads_memory(e) && wanted(e)) found.push_back(e);
      return;
    }
    for (std::size_t k = 0; k < certain_operands(e); ++k) search(e->operands[k]);
  };
  for (const stmt& s : body) {
    for (const expr* e : exprs_of(s)) search(*e);
    if (escapes(s)) break;
  }

  // One may be part of another, which must then go first.
  std::ranges::stable_sort(found, std::greater(), [](const expr& e) { return operations_in({set(nullptr, e)}); });
  std::vector<operand> operands;
  for (const expr& e : found) {
    const bool small = size_of(e->type) < 4;
    variable* stand_in = c.new_variable(name + "_operand", small ? type::u32 : e->type);
    operands.push_back({small ? bits_of(e, type::u32) : e, stand_in});
    replace(body, e, small ? from_bits(use(stand_in), e->type) : use(stand_in));
  }
  return operands;
}

} // namespace pcc::schedule
