// push_back and emplace_back on a vector from outside the loop. The launch makes room first, so only the library's code
// for a vector that has room is lowered.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {

bool lowering::append_in_place(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  if (!method || !llvm::is_contained({"push_back", "emplace_back"}, identifier_of(method)) || !can_throw())
    return false;
  const auto* vector = dyn_cast<clang::ClassTemplateSpecializationDecl>(method->getParent());
  if (!vector || !is_std(context().getCanonicalTagType(vector), {"vector"}) || vector->getTemplateArgs().size() != 2 ||
      !is_std(vector->getTemplateArgs()[1].getAsType(), {"allocator"}))
    return false;
  const clang::QualType element = vector->getTemplateArgs()[0].getAsType();
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  const bool moves_as_bytes = !record || (record->hasTrivialCopyConstructor() && record->hasTrivialDestructor() &&
                                          !record->hasNonTrivialMoveConstructor());
  const auto* body = dyn_cast<clang::CompoundStmt>(function->getBody());
  const auto* if_room = body && !body->body_empty() ? dyn_cast<clang::IfStmt>(body->body_front()) : nullptr;
  const expr self = this_place().pointer;
  if (!if_room || element->isBooleanType() || !moves_as_bytes || ir::base_of(self)->op == ir::op::address) return false;
  // The iteration's own vectors grow in its arena.
  if (!recursions_.empty() || (arena_ && !result_.region.find_host(ir::base_of(self)->variable))) return false;

  ir::variable*& marks = result_.region.appends;
  if (!marks) marks = symbols_.new_variable("appends", ir::type::i64);
  const expr mark = ir::call_external(ir::type::i64, "append",
                                      {ir::convert(ir::type::i64, self), ir::integer(size_of(element)),
                                       ir::integer(context().getTypeAlignInChars(element).getQuantity())});
  emit(ir::assign{marks, ir::binary(ir::op::bit_or, ir::use(marks), mark)});
  statement(if_room->getThen());
  for (const clang::Stmt* rest : llvm::drop_begin(body->body())) statement(rest);
  return true;
}

} // namespace pcc::frontend
