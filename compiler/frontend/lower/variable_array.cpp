// Arrays whose length is known only at run time. A length is fixed where its type is written out, whatever becomes of
// the variables that it came from.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/effects.hpp"
#include "frontend/source/variable_uses.hpp"
#include "parallelise/speculate/variable_arrays.hpp"

namespace pcc::frontend {
namespace {

/// An operand for `sizeof` that has the type `array`, from `text`, which has the type `type`. Empty if there is none.
std::string path_to(const clang::VariableArrayType* array, std::string text, clang::QualType type) {
  for (type = type.getNonReferenceType(); type->isPointerType() || type->isArrayType(); text += "[0]") {
    const auto* here = dyn_cast_or_null<clang::VariableArrayType>(type->getAsArrayTypeUnsafe());
    if (here && here->getSizeExpr() == array->getSizeExpr()) return text;
    type = type->isPointerType() ? type->getPointeeType() : type->getAsArrayTypeUnsafe()->getElementType();
  }
  return "";
}

/// The same from a typedef before `loop`, which nothing in the function hides.
std::string path_from_typedef(const clang::VariableArrayType* array, const marked_loop& loop) {
  std::multimap<std::string_view, const clang::NamedDecl*> declared;
  for_each_stmt(loop.function->getBody(), [&](const clang::Stmt* s) {
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(s))
      for (const clang::Decl* d : declaration->decls())
        if (const auto* named = dyn_cast<clang::NamedDecl>(d)) declared.emplace(identifier_of(named), named);
  });
  for (const auto& [name, d] : declared) {
    if (!isa<clang::TypedefNameDecl>(d) || declared.count(name) > 1) continue;
    const clang::QualType type = declared_type(d);
    if (llvm::none_of(written_arrays(type),
                      [&](const auto* each) { return each->getSizeExpr() == array->getSizeExpr(); }))
      continue;
    return path_to(array, type->isPointerType() ? fmt::format("(({})0)", name) : fmt::format("(*({}*)0)", name), type);
  }
  return "";
}

} // namespace

ir::expr lowering::bytes_of(clang::QualType type) {
  const auto* array = context().getAsVariableArrayType(type);
  if (!array) return ir::integer(size_of(type));
  const clang::Expr* length = array->getSizeExpr();
  for (const frame& each : llvm::reverse(frames_))
    if (each.lengths.contains(length)) return each.lengths.at(length) * bytes_of(array->getElementType());
  if (frames_.size() > 1 || !keeps_value(length)) return measured_bytes(array);
  return ir::convert(ir::type::i64, scalar(length)) * bytes_of(array->getElementType());
}

void lowering::evaluate_lengths(clang::QualType type) {
  for (const clang::VariableArrayType* each : written_arrays(type)) {
    const expr length = keep(ir::convert(ir::type::i64, scalar(each->getSizeExpr())));
    frames_.back().lengths[each->getSizeExpr()] = length;
  }
}

// Then the analyses see that a row is as long as the loop over it.
bool lowering::keeps_value(const clang::Expr* length) const {
  std::vector<const clang::Stmt*> code{loop_.function->getBody()};
  for (const clang::ParmVarDecl* parameter : loop_.function->parameters())
    for (const clang::VariableArrayType* each : written_arrays(parameter->getType()))
      code.push_back(each->getSizeExpr());
  return !contains(length, [&](const clang::Stmt* s) {
    const auto* variable = dyn_cast_or_null<clang::VarDecl>(named_by(s));
    if (!variable)
      return target_of(s) ||
             !isa<clang::IntegerLiteral, clang::BinaryOperator, clang::ImplicitCastExpr, clang::ParenExpr>(s);
    return !variable->hasLocalStorage() || variable->getDeclContext() != loop_.function ||
           !variable->getType()->isIntegerType() || variable->getType().isVolatileQualified() ||
           mentions_of(variable, loop_.loop) == 0 ||
           !llvm::all_of(code, [&](const clang::Stmt* part) { return is_only_read(variable, part); });
  });
}

// The site asks `sizeof`, and counts in elements so that the analyses know the alignment.
ir::expr lowering::measured_bytes(const clang::VariableArrayType* array) {
  const std::int64_t element = std::max<std::int64_t>(size_of(context().getBaseElementType(array)), 1);
  if (!outer_places_.contains(array->getSizeExpr())) {
    std::string operand;
    for (const clang::VarDecl* each : outer_variables(fused_ == 0 ? loop_.loop : loop_.fused[fused_ - 1].loop))
      if (operand.empty()) operand = path_to(array, each->getNameAsString(), each->getType());
    if (operand.empty()) operand = path_from_typedef(array, loop_);
    if (operand.empty()) refuse("tell the length of this array's rows", "use the array by its name in the loop");
    ir::region& region = result_.region;
    ir::variable* address = symbols_.new_variable("length", ir::type::pointer);
    region.host.push_back({.kind = ir::host_value::kind::root,
                           .target = address,
                           .root = static_cast<int>(region.roots.size()),
                           .live_object = true});
    region.roots.push_back({.name = address->name, .read_later = false, .may_alias = false});
    result_.roots.push_back({.named_in_loop = true,
                             .type = context().LongLongTy,
                             .value = fmt::format("sizeof {} / {}", operand, element)});
    outer_places_[array->getSizeExpr()] = {ir::use(address), address->name};
  }
  return read(outer_places_.at(array->getSizeExpr()), ir::type::i64) * ir::integer(element);
}

ir::expr lowering::size_expression(const clang::UnaryExprOrTypeTraitExpr* e) {
  if (e->isArgumentType()) evaluate_lengths(e->getArgumentType());
  else discard(e->getArgumentExpr());
  return ir::convert(required_type(e->getType()), bytes_of(e->getTypeOfArgument()));
}

place lowering::new_variable_array(std::string name, clang::QualType type) {
  if (!recursions_.empty()) refuse("make an array of variable length in a recursion", "allocate it with malloc");
  ir::array* made = symbols_.new_array(name, ir::space::thread);
  made->site = here_.site;
  emit(parallelise::declare_variable_array(made, bytes_of(type)));
  return {ir::address(made), std::move(name)};
}

} // namespace pcc::frontend
