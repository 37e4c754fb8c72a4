// Making, copying and destroying objects of any type.
#include "frontend/lower/lowering.hpp"
#include "simplify/hidden_pointers.hpp"

namespace pcc::frontend {
namespace {

bool has_pointer(clang::QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::RecordDecl* record = element->getAsRecordDecl();
  if (!record) return element->isObjectPointerType() || element->isReferenceType();
  const auto is_in_part = [](const auto& part) { return has_pointer(part.getType()); };
  return llvm::any_of(bases_of(record), is_in_part) ||
         llvm::any_of(llvm::make_pointee_range(record->fields()), is_in_part);
}

} // namespace

void lowering::initialize(const place& to, clang::QualType type, const clang::Expr* e) {
  using clang::Stmt;
  e = unwrap(e);
  if (const auto* member_default = dyn_cast<clang::CXXDefaultInitExpr>(e)) {
    const llvm::SaveAndRestore object(initialized_object_, aggregate_ ? aggregate_ : initialized_object_);
    return initialize(to, type, member_default->getExpr());
  }
  if (type->isReferenceType()) return write(to, lvalue(e).pointer);
  if (const auto* braces = dyn_cast<clang::StmtExpr>(e)) return statement_expression(braces, &to);
  // A jump would have to destroy the parts that are made already.
  const auto exits = forbid_exits(type.isDestructedType() &&
                                  isa<clang::InitListExpr, clang::CXXParenListInitExpr, clang::LambdaExpr>(e));
  const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(e);
  if (choice && e->isPRValue() && !choice->getCond()->getType()->isVectorType()) {
    bind_common(choice);
    const auto side = [&](const clang::Expr* value) {
      return [&, value] { value->getType()->isVoidType() ? discard(value) : initialize(to, type, value); };
    };
    return choose(truth(choice->getCond()), side(choice->getTrueExpr()), side(choice->getFalseExpr()));
  }
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(e)) return zero_fill(to, type);
  const bool is_complex = type->isAnyComplexType();
  if (!is_complex && !is_wide(type) && !type->isRecordType() && !type->isArrayType() && !type->isVectorType()) {
    // A function of C that has no prototype gets its arguments promoted.
    const expr value = scalar(e);
    return write(to, is_c(context()) ? ir::convert(required_type(type), value) : value);
  }
  if (const auto* invocation = dyn_cast<clang::CallExpr>(e); invocation && e->isPRValue()) {
    call(invocation, &to);
    return;
  }
  if (is_wide(type)) return write_wide(to, wide(e));
  if (type->isVectorType()) return write_lanes(to, lanes(e), type);
  if (is_complex) return write_complex(to, complex(e));
  if (const auto* text = dyn_cast<clang::StringLiteral>(e)) return copy(to, string_place(text), type);
  if (has_place(e)) return copy(to, lvalue(e), type);
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(e)) return construct(to, type, construction);
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) {
    if (conversion->getCastKind() == clang::CK_LValueToRValueBitCast)
      return copy(to, lvalue(conversion->getSubExpr()), type);
    const clang::Expr* inner = conversion->getSubExpr();
    return initialize(to, conversion->getCastKind() == clang::CK_ToUnion ? inner->getType() : type, inner);
  }
  switch (e->getStmtClass()) {
  case Stmt::InitListExprClass: {
    const auto* list = cast<clang::InitListExpr>(e);
    if (type->isVariableArrayType()) return zero_fill(to, type); // only `= {}` is allowed
    if (list->isStringLiteralInit()) return initialize(to, type, list->getInit(0));
    return initialize_from_list(to, type, list->inits(), list->getArrayFiller(), list->getInitializedFieldInUnion());
  }
  case Stmt::DesignatedInitUpdateExprClass:
    refuse("initialise a member and then a part of it, which GCC and Clang take differently",
           "assign to the part afterwards");
  case Stmt::CXXParenListInitExprClass: {
    const auto* list = cast<clang::CXXParenListInitExpr>(e);
    return initialize_from_list(to, type, list->getInitExprs(), list->getArrayFiller(),
                                list->getInitializedFieldInUnion());
  }
  case Stmt::ArrayInitLoopExprClass: {
    const auto* each = cast<clang::ArrayInitLoopExpr>(e);
    const clang::QualType element = each->getSubExpr()->getType();
    opaque_[each->getCommonExpr()] = lvalue(each->getCommonExpr()->getSourceExpr());
    return repeat(each->getArraySize().getSExtValue(), [&](const expr& k) {
      const llvm::SaveAndRestore index(array_init_index_, k);
      initialize(to.at(k * ir::integer(size_of(element))), element, each->getSubExpr());
    });
  }
  case Stmt::CXXInheritedCtorInitExprClass: {
    const auto* inherited = cast<clang::CXXInheritedCtorInitExpr>(e);
    std::vector<place> arguments;
    for (const clang::ParmVarDecl* parameter : frames_.back().function->parameters())
      arguments.push_back(variable_place(parameter));
    inline_call(inherited->getConstructor(), to, arguments, nullptr);
    return;
  }
  case Stmt::BinaryOperatorClass: {
    const auto* binary = cast<clang::BinaryOperator>(e);
    if (binary->getOpcode() == clang::BO_Cmp) return three_way(to, binary);
    discard(binary->getLHS());
    return initialize(to, type, binary->getRHS());
  }
  case Stmt::LambdaExprClass: return initialize_closure(to, cast<clang::LambdaExpr>(e));
  case Stmt::CXXStdInitializerListExprClass: return initialize_std_list(to, cast<clang::CXXStdInitializerListExpr>(e));
  case Stmt::CompoundLiteralExprClass:
    return initialize(to, type, cast<clang::CompoundLiteralExpr>(e)->getInitializer());
  default: unsupported(e);
  }
}

void lowering::three_way(const place& to, const clang::BinaryOperator* e) {
  const clang::ComparisonCategoryInfo& category = context().CompCategories.getInfoForType(e->getType());
  const clang::FieldDecl* field = *category.Record->field_begin();
  const auto value_of = [&](const auto* info) {
    return ir::integer(info->getIntValue().getExtValue(), required_type(field->getType()));
  };
  const clang::QualType type = e->getLHS()->getType();
  const expr a = scalar(e->getLHS()), b = scalar(e->getRHS());
  const auto holds = [&](clang::BinaryOperatorKind kind) { return arithmetic(kind, a, type, b, type); };
  expr rest = value_of(category.getEqualOrEquiv());
  if (category.isPartial()) rest = ir::select(holds(clang::BO_EQ), rest, value_of(category.getUnordered()));
  write(field_place(to, field), ir::select(holds(clang::BO_LT), value_of(category.getLess()),
                                           ir::select(holds(clang::BO_GT), value_of(category.getGreater()), rest)));
}

void lowering::initialize_from_list(const place& to, clang::QualType type, llvm::ArrayRef<clang::Expr*> values,
                                    const clang::Expr* filler, const clang::FieldDecl* union_member) {
  if (const auto* array = context().getAsConstantArrayType(type)) {
    const clang::QualType element = array->getElementType();
    const std::int64_t size = size_of(element), given = std::ssize(values);
    for (std::int64_t k = 0; k < given; ++k) initialize(to.at(k * size), element, values[k]);
    return repeat(array->getSExtSize() - given,
                  [&](const expr& k) { initialize(to.at(given * size).at(k * ir::integer(size)), element, filler); });
  }
  const clang::RecordDecl* record = type->getAsRecordDecl();
  const auto next = [&](const place& part, clang::QualType part_type) {
    const llvm::SaveAndRestore<std::optional<place>> object(aggregate_, to);
    if (values.empty()) zero_fill(part, part_type);
    else initialize(part, part_type, values.consume_front());
  };
  if (record->isUnion()) {
    if (is_c(context()) && (!union_member || size_of(union_member->getType()) < size_of(type))) zero_fill(to, type);
    if (union_member) next(field_place(to, union_member), union_member->getType());
    return;
  }
  for (const clang::CXXBaseSpecifier& base : bases_of(record))
    next(to.at(base_offset(type->getAsCXXRecordDecl(), base.getType()->getAsCXXRecordDecl())), base.getType());
  for (const clang::FieldDecl* field : record->fields())
    if (!field->isUnnamedBitField() && !field->getType()->isIncompleteArrayType())
      next(field_place(to, field), field->getType());
}

void lowering::initialize_closure(const place& to, const clang::LambdaExpr* e) {
  kernel_closures_.insert(e->getLambdaClass());
  const auto* init = e->capture_init_begin();
  for (const clang::FieldDecl* field : e->getLambdaClass()->fields()) {
    if (*init == nullptr) refuse("capture an array whose length is known only at run time");
    initialize(field_place(to, field), field->getType(), *init++);
  }
}

void lowering::initialize_std_list(const place& to, const clang::CXXStdInitializerListExpr* e) {
  const place elements = lvalue(e->getSubExpr());
  const std::int64_t count = context().getAsConstantArrayType(e->getSubExpr()->getType())->getSExtSize();
  for (const clang::FieldDecl* field : e->getType()->getAsRecordDecl()->fields())
    write(field_place(to, field), field->getFieldIndex() == 0 ? elements.pointer : ir::integer(count, ir::type::u64));
}

void lowering::construct(const place& to, clang::QualType type, const clang::CXXConstructExpr* e) {
  if (const auto* array = context().getAsArrayType(type)) {
    const clang::QualType element = context().getBaseElementType(array);
    if (e->getConstructor()->isTrivial() && !e->requiresZeroInitialization()) return;
    return repeat(bytes_of(type) / bytes_of(element),
                  [&](const expr& k) { construct(to.at(k * ir::integer(size_of(element))), element, e); });
  }
  const auto located = at(e);
  const clang::CXXConstructorDecl* constructor = e->getConstructor();
  if (e->requiresZeroInitialization()) zero_fill(to, type);
  if (!constructor->isTrivial()) {
    inline_call(constructor, to, arguments_for(constructor, {e->getArgs(), e->getNumArgs()}), nullptr);
  } else if (constructor->isCopyOrMoveConstructor()) {
    // An empty object need not be anywhere: std::nullopt and the like have no address to capture.
    if (type->getAsCXXRecordDecl()->isEmpty()) discard(e->getArg(0)->IgnoreImplicit());
    else copy(to, lvalue(e->getArg(0)), type);
  }
}

void lowering::initialize_members(const clang::CXXConstructorDecl* constructor) {
  bool has_vtables = constructor->isDelegatingConstructor();
  const auto end_bases = [&] {
    if (!std::exchange(has_vtables, true)) set_vtables(this_place(), constructor->getParent());
  };
  for (const clang::CXXCtorInitializer* member : constructor->inits()) {
    if (!member->isBaseInitializer()) end_bases();
    place target = this_place();
    clang::QualType type = member->getInit()->getType();
    if (member->isBaseInitializer()) {
      target = target.at(base_offset(constructor->getParent(), member->getBaseClass()->getAsCXXRecordDecl()));
    } else if (member->isIndirectMemberInitializer()) {
      for (const clang::NamedDecl* link : member->getIndirectMember()->chain())
        target = field_place(target, cast<clang::FieldDecl>(link));
    } else if (member->isMemberInitializer()) {
      target = field_place(target, member->getMember());
    }
    if (member->isAnyMemberInitializer()) type = member->getAnyMember()->getType();
    with_cleanups([&] { initialize(target, type, member->getInit()); });
  }
  end_bases();
}

void lowering::destroy(const place& object, clang::QualType type) {
  if (!type.isDestructedType()) return;
  if (const auto* array = context().getAsArrayType(type)) {
    const clang::QualType element = context().getBaseElementType(array);
    const expr count = bytes_of(type) / bytes_of(element), last = count - ir::integer(1);
    return repeat(count,
                  [&](const expr& k) { destroy(object.at((last - k) * ir::integer(size_of(element))), element); });
  }
  inline_call(type->getAsCXXRecordDecl()->getDestructor(), object, {}, nullptr);
}

void lowering::destroy_members(const place& object, const clang::CXXRecordDecl* record) {
  if (record->isUnion()) return;
  const std::vector<const clang::FieldDecl*> fields(record->field_begin(), record->field_end());
  for (const clang::FieldDecl* field : llvm::reverse(fields))
    if (!field->isAnonymousStructOrUnion()) destroy(field_place(object, field), field->getType());
  for (const clang::CXXBaseSpecifier& base : llvm::reverse(record->bases()))
    destroy(object.at(base_offset(record, base.getType()->getAsCXXRecordDecl())), base.getType());
}

void lowering::destroy_later(const place& object, clang::QualType type) {
  if (!type.isDestructedType()) return;
  temporaries_.push_back({object, type});
  if (conditional_depth_ == full_expression_depth_) return;
  temporaries_.back().exists = symbols_.new_variable("exists", ir::type::boolean, true);
  emit(ir::assign{temporaries_.back().exists, ir::boolean(true)});
  flags_.push_back({ir::assign{temporaries_.back().exists, ir::boolean(false)}, here_});
}

void lowering::destroy(const cleanup& pending) {
  if (!pending.exists) return destroy(pending.object, pending.type);
  choose(ir::use(pending.exists), [&] { destroy(pending.object, pending.type); }, [] {});
  emit(ir::assign{pending.exists, ir::boolean(false)});
}

place lowering::materialize(const clang::Expr* e) {
  place object = new_object("", e->getType());
  initialize(object, e->getType(), e);
  destroy_later(object, e->getType());
  return object;
}

/// Calls `see` on the same scalar of each of `objects`, for every scalar in `type`.
void lowering::for_each_scalar(const std::vector<place>& objects, clang::QualType type,
                               const std::function<void(const std::vector<place>&, clang::QualType)>& see) {
  const auto descend = [&](clang::QualType part_type, const std::function<place(const place&)>& part_of) {
    std::vector<place> parts;
    std::ranges::transform(objects, std::back_inserter(parts), part_of);
    for_each_scalar(parts, part_type, see);
  };
  const auto elements = [&](clang::QualType element) {
    repeat(bytes_of(type) / bytes_of(element), [&](const expr& k) {
      descend(element, [&](const place& object) { return object.at(k * ir::integer(size_of(element))); });
    });
  };
  if (const auto* array = context().getAsConstantArrayType(type)) return elements(array->getElementType());
  if (type->isVariableArrayType()) return elements(context().getBaseElementType(type));
  if (const auto* complex_type = type->getAs<clang::ComplexType>()) return elements(complex_type->getElementType());
  if (const auto* vector = type->getAs<clang::VectorType>()) return elements(vector->getElementType());
  if (is_wide(type)) return elements(context().UnsignedLongTy);
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (!record) return see(objects, type);
  if (record->isUnion()) {
    // One member stands for the whole if it is the only one with content, as in std::optional.
    std::vector<const clang::FieldDecl*> filled;
    for (const clang::FieldDecl* field : record->fields())
      if (const auto* inner = field->getType()->getAsCXXRecordDecl(); !inner || !inner->isEmpty())
        filled.push_back(field);
    if (filled.size() == 1) return for_each_scalar(objects, filled[0]->getType(), see);
    // Its bytes would no longer show where the pointers among them lead.
    if (identifier_of(record) == "_Any_data" && objects.size() > 1) refuse("move or assign a std::function");
    note_type_punning();
    if (objects.size() > 1 && objects[0].name != simplify::hidden_pointers && has_pointer(type)) {
      std::vector<place> marked = objects;
      marked[0].name = simplify::hidden_pointers;
      return for_each_scalar(marked, type, see);
    }
    return elements(context().getIntTypeForBitwidth(std::min(64U, context().getTypeAlign(type)), 0));
  }
  for (const clang::CXXBaseSpecifier& base : bases_of(record))
    descend(base.getType(), [&](const place& object) {
      return object.at(base_offset(type->getAsCXXRecordDecl(), base.getType()->getAsCXXRecordDecl()));
    });
  for (const clang::FieldDecl* field : record->fields())
    if (!field->isUnnamedBitField() && !field->getType()->isIncompleteArrayType())
      descend(field->getType(), [&](const place& object) { return field_place(object, field); });
}

void lowering::copy(const place& to, const place& from, clang::QualType type) {
  for_each_scalar({to, from}, type, [&](const std::vector<place>& parts, clang::QualType part) {
    write(parts[0], read(parts[1], part));
  });
}

void lowering::zero_fill(const place& to, clang::QualType type) {
  for_each_scalar({to}, type, [&](const std::vector<place>& parts, clang::QualType part) {
    write(parts[0], ir::zero(required_type(part)));
  });
}

} // namespace pcc::frontend
