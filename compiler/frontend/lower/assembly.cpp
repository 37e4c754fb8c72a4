// The inline assembly of numerical libraries. They use an empty statement to keep the compiler from reordering sums,
// and spell out one instruction to fix the order of its operands.
#include "frontend/lower/lowering.hpp"
#include "frontend/lower/x86_builtins.hpp"

#include <llvm/Support/Regex.h>

namespace pcc::frontend {
namespace {

/// The vectors that `list` names as in "%[a], %[b]", from the last to the first. Empty if it has anything else.
std::vector<const clang::Expr*> assembly_operands(const clang::GCCAsmStmt* s, llvm::StringRef list) {
  std::vector<const clang::Expr*> operands;
  for (llvm::StringRef word : llvm::split(list, ',')) {
    word = word.trim();
    const int number = word.consume_front("%[") && word.consume_back("]") ? s->getNamedOperand(word) : -1;
    if (number < 0 || std::cmp_greater(number, s->getNumInputs())) return {};
    operands.insert(operands.begin(), number == 0 ? s->getOutputExpr(0) : s->getInputExpr(number - 1));
    if (!operands[0]->getType()->isVectorType()) return {};
  }
  return operands;
}

} // namespace

void lowering::assembly(const clang::GCCAsmStmt* s) {
  const std::string whole = s->getAsmString();
  const llvm::StringRef text = llvm::StringRef(whole).trim();
  const auto updates = [&](unsigned k) { return s->isOutputPlusConstraint(k); };
  const bool has_effects = llvm::any_of(
      s->children(), [&](const clang::Stmt* operand) { return cast<clang::Expr>(operand)->HasSideEffects(context()); });
  const bool is_empty = text.empty() || (text.starts_with('#') && !text.contains('\n'));
  if (is_empty && !has_effects && llvm::all_of(llvm::seq(s->getNumOutputs()), updates)) return;

  llvm::SmallVector<llvm::StringRef> parts;
  const bool is_known = !has_effects && s->getNumOutputs() == 1 &&
                        llvm::Regex("^(v?)((min|max|fmadd231)p([sd])) (.*)$").match(text, &parts);
  const std::vector<const clang::Expr*> operands =
      is_known ? assembly_operands(s, parts[5]) : std::vector<const clang::Expr*>();
  if (!is_known || operands.size() != (parts[1].empty() ? 2 : 3) || operands[0] != s->getOutputExpr(0) ||
      (!updates(0) && (parts[1].empty() || parts[3] == "fmadd231")))
    refuse("run inline assembly");

  const ir::type lane = parts[4] == "s" ? ir::type::f32 : ir::type::f64;
  const std::vector<vector_value> sources{regrouped(lanes(operands.end()[-2]), lane),
                                          regrouped(lanes(operands.back()), lane)};
  vector_value result = regrouped(lanes(operands[0]), lane);
  for (std::size_t k = 0; k < result.size(); ++k)
    result[k] = parts[3] == "fmadd231"
                    ? ir::call(lane, ir::intrinsic::fma, {sources[0].at(k), sources[1].at(k), result[k]})
                    : x86_lane(parts[2], sources, k, lane);
  const clang::QualType type = operands[0]->getType();
  write_lanes(lvalue(operands[0]), regrouped(result, lane_type(type)), type);
}

} // namespace pcc::frontend
