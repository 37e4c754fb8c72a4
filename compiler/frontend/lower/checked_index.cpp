// Indices whose bounds are lost on the way to arrays and offsets: those of rows, inner arrays, and spans that the
// kernel makes. Checking mode tests them in a second variant of the kernel.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {
namespace {

bool is_whole_variable(const clang::Expr* e) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(e->IgnoreParenImpCasts());
  return name && isa<clang::VarDecl>(name->getDecl()) && !name->getDecl()->getType()->isReferenceType();
}

const clang::TemplateArgumentList& arguments_of(clang::QualType type) {
  return cast<clang::ClassTemplateSpecializationDecl>(type->getAsRecordDecl())->getTemplateArgs();
}

bool holds_bits(clang::QualType type) {
  return is_std(type, {"vector"}) && arguments_of(type)[0].getAsType()->isBooleanType();
}

} // namespace

bool lowering::checks_index(bool is_lost) {
  const ir::region& region = result_.region;
  if (region.body_sites.first == 0 || region.body_sites.second != 0) return false;
  result_.has_inner_rows |= is_lost && !frames_.back().library;
  return region.only_checks_rows;
}

ir::expr lowering::checked_index(const std::string& name, const expr& index, const expr& count, bool may_be_end) {
  // The position keeps it from being left to the host.
  ir::node checked = *ir::call(ir::type::i64, ir::intrinsic::checked_index,
                               {ir::convert(ir::type::i64, index), count, ir::use(result_.region.position)}, name);
  checked.where = here_;
  const expr is_end = may_be_end ? ir::equal(checked.operands[0], count) : ir::boolean(false);
  return ir::select(is_end, count, std::make_shared<const ir::node>(std::move(checked)));
}

bool lowering::is_only_addressed(const clang::Expr* subscript) const {
  return subscript == only_addressed_ || (subscript->getType()->isArrayType() && subscript != indexed_row_);
}

ir::expr lowering::array_index(const clang::ArraySubscriptExpr* e, const place& first) {
  const clang::Expr* array = e->getBase()->IgnoreParenImpCasts();
  const auto* type = context().getAsConstantArrayType(array->getType());
  expr index = scalar(e->getIdx());
  // A member of one element may be the start of more.
  if (!type || (type->getZExtSize() < 2 && isa<clang::MemberExpr>(array)) || frames_.back().library) return index;
  const auto count = static_cast<std::int64_t>(type->getZExtSize());
  if (const auto known = ir::constant_of(index); known && *known >= 0 && *known < count) return index;
  if (!checks_index(!is_whole_variable(array))) return index;
  return checked_index(first.name + (isa<clang::ArraySubscriptExpr, clang::CXXOperatorCallExpr>(array) ? "[]" : ""),
                       index, ir::integer(count), is_only_addressed(e));
}

void lowering::check_subscript(const clang::CallExpr* e, const clang::Expr* object, const place& container,
                               const place& index) {
  if (const expr checked = container_index(e, object, container, index))
    write(index, ir::convert(ir::type::u64, checked));
}

ir::expr lowering::container_index(const clang::CallExpr* e, const clang::Expr* object, const place& container,
                                   const std::optional<place>& index) {
  const clang::QualType type = object->getType();
  const bool is_fixed = is_std(type, {"array"});
  if (!is_fixed && !is_std(type, {"vector", "span", "basic_string"})) return nullptr;
  const auto known = index ? e->getArg(1)->getIntegerConstantExpr(context()) : llvm::APSInt::get(0);
  const std::int64_t length = is_fixed ? arguments_of(type)[1].getAsIntegral().getExtValue() : 0;
  const bool is_lost = holds_bits(type) || (is_fixed && !is_whole_variable(object) && !(known && known->ult(length)));
  if (!checks_index(is_lost) || (!e->isGLValue() && !holds_bits(type))) return nullptr;
  const auto member = [&](std::initializer_list<std::string_view> path, ir::type t) {
    return ir::convert(ir::type::i64, read(container.at(member_offset(type->getAsCXXRecordDecl(), path)), t));
  };
  const expr element = ir::integer(size_of(e->getType()));
  expr count;
  if (is_fixed) {
    count = ir::integer(length);
  } else if (holds_bits(type)) {
    count = (member({"_M_finish", "_M_p"}, ir::type::pointer) - member({"_M_start", "_M_p"}, ir::type::pointer)) *
                ir::integer(8) +
            member({"_M_finish", "_M_offset"}, ir::type::u32);
  } else if (is_std(type, {"basic_string"})) {
    if (!field_named(type->getAsRecordDecl(), "_M_string_length")) return nullptr;
    // A subscript may name the null at the end.
    count = member({"_M_string_length"}, ir::type::u64) + ir::integer(isa<clang::CXXOperatorCallExpr>(e) ? 1 : 0);
  } else if (is_std(type, {"span"})) {
    count = container_extent(container, field_named(type->getAsRecordDecl(), "_M_ptr")) / element;
  } else {
    count = (member({"_M_finish"}, ir::type::pointer) - member({"_M_start"}, ir::type::pointer)) / element;
  }
  return checked_index(container.name, index ? read(*index, ir::type::u64) : ir::integer(0), count,
                       is_only_addressed(e));
}

} // namespace pcc::frontend
