// Expressions other than calls.
#include "frontend/sharing/interpreter.hpp"

#include <clang/AST/ExprConcepts.h>

namespace pcc::frontend::sharing {
namespace {

constexpr int most_steps = 400'000;

/// The operand of a node that adds nothing to it.
const clang::Expr* unwrapped(const clang::Expr* e) {
  if (const auto* full = dyn_cast<clang::FullExpr>(e)) return full->getSubExpr();
  if (const auto* substituted = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(e)) return substituted->getReplacement();
  if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(e)) return rewritten->getSemanticForm();
  if (const auto* list = dyn_cast<clang::InitListExpr>(e); list && list->isTransparent()) return list->getInit(0);
  return e->IgnoreParens() != e ? e->IgnoreParens() : nullptr;
}

bool has_no_effect(const clang::Expr* e) {
  const auto* measure = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(e);
  return isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral, clang::CXXBoolLiteralExpr,
             clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr, clang::ImaginaryLiteral, clang::SizeOfPackExpr,
             clang::TypeTraitExpr, clang::CXXNoexceptExpr, clang::ConceptSpecializationExpr, clang::RequiresExpr,
             clang::SourceLocExpr, clang::OffsetOfExpr, clang::CXXScalarValueInitExpr, clang::ArrayInitIndexExpr>(e) ||
         (measure && !measure->getTypeOfArgument()->isVariablyModifiedType());
}

/// Whether the variable's name means a lambda's copy of it in this function.
bool is_copied_into(const clang::DeclContext* function, const clang::VarDecl* variable) {
  for (; function && function != variable->getDeclContext(); function = function->getParent())
    if (const auto* closure = dyn_cast<clang::CXXRecordDecl>(function);
        closure && closure->isLambda() && llvm::any_of(closure->captures(), [&](const clang::LambdaCapture& each) {
          return each.getCaptureKind() == clang::LCK_ByCopy && each.getCapturedVar() == variable;
        }))
      return true;
  return false;
}

bool is_object(const clang::Expr* e) {
  return e->isPRValue() && (e->getType()->isRecordType() || e->getType()->isArrayType());
}

} // namespace

value interpreter::evaluate(const clang::Expr* e, const locations* into) {
  if (++steps_ > most_steps) must_run_in_order("it calls too much code to analyse");
  if (in_order) return {};
  if (e == dereference_ && memory_.current.statement) {
    const llvm::SaveAndRestore header(memory_.current, site());
    return evaluate(e, into);
  }
  const clang::QualType type = e->getType();
  puns_types |= may_alias(type->isPointerType() ? type->getPointeeType() : type);
  if (clang::Expr::EvalResult known; e->isPRValue() && type->isIntegralOrEnumerationType() &&
                                     !isa<clang::BinaryOperator>(e) && e->EvaluateAsInt(known, context()))
    // A product gives up on a constant that is large enough to wrap.
    return {known.Val.getInt().isRepresentableByInt64()
                ? product(constant(1), constant(known.Val.getInt().getExtValue()))
                : std::nullopt};
  if (const clang::Expr* inner = unwrapped(e)) {
    if (e == discarded_) discarded_ = inner;
    return evaluate(inner, into);
  }
  if (has_no_effect(e)) return {};
  if (const clang::ValueDecl* named = named_by(e)) return {{}, variable(named)};
  if (isa<clang::CXXThisExpr>(e)) return {{}, self()};
  if (const auto* cast = dyn_cast<clang::CastExpr>(e)) return conversion(cast, into);
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(e)) return unary(operation);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(e)) return binary(operation, into);
  if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(e)) return conditional(choice, into);
  if (const auto* called = dyn_cast<clang::CallExpr>(e)) return call(called, into);
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(e)) return construct(made, into);
  if (const auto* made = dyn_cast<clang::CXXNewExpr>(e)) return allocate(made);
  if (const auto* part = dyn_cast<clang::MemberExpr>(e)) {
    locations objects = evaluate(part->getBase()).targets;
    if (part->isArrow()) objects = indexed(objects, constant(0));
    const auto* field = dyn_cast<clang::FieldDecl>(part->getMemberDecl());
    return {{}, field ? member(objects, field) : variable(part->getMemberDecl())};
  }
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(e)) {
    const value base = evaluate(subscript->getBase());
    const number index = evaluate(subscript->getIdx()).number;
    if (!subscript->getBase()->getType()->isPointerType()) return {{}, each_of(base.targets, &location::vague)};
    const bool is_of_array = subscript->getBase()->IgnoreParenImpCasts()->getType()->isArrayType();
    return {{}, is_of_array ? moved(base, index).targets : indexed(base.targets, index)};
  }
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(e)) {
    const locations object{own(e, type)};
    initialise(object, type, temporary->getSubExpr());
    return {{}, object};
  }
  if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(e)) {
    const value object = evaluate(temporary->getSubExpr(), into);
    const auto hidden = unwritten();
    return destroy(object.targets, type), object;
  }
  if (isa<clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr>(e)) {
    const auto hidden = unwritten();
    const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(e);
    return evaluate(argument ? argument->getExpr() : clang::cast<clang::CXXDefaultInitExpr>(e)->getExpr(), into);
  }
  if (isa<clang::StringLiteral, clang::PredefinedExpr>(e)) return {{}, into ? *into : locations{own(e, type)}};
  if (isa<clang::ImplicitValueInitExpr, clang::InitListExpr>(e) && !is_object(e))
    return std::ranges::for_each(e->children(), [&](const clang::Stmt* part) { execute(part); }), value();
  if (isa<clang::ImplicitValueInitExpr, clang::InitListExpr, clang::CXXParenListInitExpr, clang::LambdaExpr>(e)) {
    const locations object = result_object(e, into);
    std::vector<const clang::Expr*> inits;
    if (const auto* list = dyn_cast<clang::InitListExpr>(e)) {
      llvm::append_range(inits, list->inits());
      if (list->hasArrayFiller()) inits.push_back(list->getArrayFiller());
    }
    if (const auto* list = dyn_cast<clang::CXXParenListInitExpr>(e)) {
      llvm::append_range(inits, list->getInitExprs());
      if (list->getArrayFiller()) inits.push_back(list->getArrayFiller());
    }
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(e)) llvm::append_range(inits, lambda->capture_inits());
    const llvm::SaveAndRestore hidden(is_written_, is_written_ && !isa<clang::LambdaExpr>(e));
    return aggregate(e, inits, object), value{{}, object};
  }
  if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(e)) {
    const locations object = result_object(e, into);
    const clang::Expr* array = list->getSubExpr();
    memory_.store(object, first_of({evaluate(array), context().getLValueReferenceType(array->getType())}),
                  lifetime::initial);
    return {{}, object};
  }
  if (const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(e)) {
    const locations object = result_object(e, into);
    opaque_[copy->getCommonExpr()] = evaluate(copy->getCommonExpr()->getSourceExpr());
    return aggregate(e, {copy->getSubExpr()}, object), value{{}, object};
  }
  if (const auto* bound = dyn_cast<clang::OpaqueValueExpr>(e); bound && opaque_.contains(bound)) return opaque_[bound];
  if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(e);
      deletion && summary_of(deletion->getOperatorDelete()) != summary::none) {
    locations objects = evaluate(deletion->getArgument()).targets;
    if (deletion->isArrayForm()) objects = each_of(objects, &location::blurred);
    const auto here = at(deletion->getArgument());
    memory_.record(objects, mode::write);
    return destroy(objects, deletion->getDestroyedType(), false), value();
  }
  if (const auto* exit = dyn_cast<clang::CXXThrowExpr>(e)) {
    if (exit->getSubExpr()) memory_.escape(evaluate(exit->getSubExpr()).targets);
    may_throw = true;
    return {};
  }
  if (const auto* block = dyn_cast<clang::StmtExpr>(e); block && type->isVoidType())
    return execute(block->getSubStmt()), value();
  if (const auto* identity = dyn_cast<clang::CXXTypeidExpr>(e)) {
    if (identity->isPotentiallyEvaluated()) evaluate(identity->getExprOperand());
    return {{}, {own(e, type)}};
  }

  const auto here = at(e);
  unseen(fmt::format("pcc cannot analyse a {}", e->getStmtClassName()));
  for (const clang::Stmt* child : e->children())
    if (const auto* operand = dyn_cast_or_null<clang::Expr>(child)) memory_.escape(evaluate(operand).targets);
    else execute(child);
  return unknown_result(e->isGLValue() ? context().getPointerType(type) : type, result_object(e, into));
}

value interpreter::unknown_result(clang::QualType type, const locations& object) {
  memory_.escape(object);
  if (type->isPointerType() || type->isReferenceType()) return {{}, {location::anywhere(pointee_of(type))}};
  return {{}, object};
}

/// An address that leads nowhere in the last pass has come a way that the analysis does not know.
locations interpreter::followed(locations objects) {
  if (objects.empty() && !lost_) lost_ = memory_.current;
  return objects;
}

void interpreter::discard(const clang::Expr* e) {
  discarded_ = e;
  evaluate(e);
}

std::optional<bool> interpreter::decided(const clang::Expr* condition) const {
  clang::Expr::EvalResult known;
  if (!condition->EvaluateAsInt(known, context())) return std::nullopt;
  return known.Val.getInt() != 0;
}

locations interpreter::result_object(const clang::Expr* e, const locations* into) {
  return !is_object(e) ? locations() : into ? *into : locations{own(e, e->getType())};
}

locations interpreter::variable(const clang::ValueDecl* named) {
  if (isa<clang::FunctionDecl>(named)) return {{storage::function, named}};
  if (const auto found = captured(named)) return *found;
  if (const auto* binding = dyn_cast<clang::BindingDecl>(named)) {
    const auto hidden = unwritten();
    return evaluate(binding->getBinding()).targets;
  }
  const auto* declared = dyn_cast<clang::VarDecl>(named);
  if (!declared) return {own(named, named->getType())};
  if (!top().locals.contains(declared)) return shared_variable(declared);
  const clang::QualType type = declared->getType();
  const bool is_indirect =
      type->isReferenceType() || (isa<clang::ParmVarDecl>(declared) && type->isRecordType() && frames_.size() > 1);
  const locations object{own(declared, type)};
  return is_indirect ? memory_.peek(object, context().getPointerType(type.getNonReferenceType())).targets : object;
}

locations interpreter::shared_variable(const clang::VarDecl* variable) {
  const clang::QualType type = variable->getType();
  locations object{{storage::variable, whole_program().representative(variable), 0, type}};
  const bool is_per_thread = variable->getTLSKind() != clang::VarDecl::TLS_None;
  const auto why = [&] {
    return fmt::format("each thread {} its own '{}'", is_per_thread ? "has" : "may have", identifier_of(variable));
  };
  if (is_per_thread || (has_threadprivate_ && variable->hasGlobalStorage() && !type.isConstQualified())) unseen(why());
  if (is_per_thread) {
    object = {memory_.own(0, object[0].decl, type).vague()};
    for (const clang::QualType pointer : pointers_in(type))
      if (!type->isReferenceType() && is_std(pointer, {"unique_ptr"})) continue;
      else if (memory_.peek(object, pointer).targets.empty()) memory_.escape(object);
    thread_locals_.try_emplace(object[0].object, obstacle{memory_.current.shown(), why()});
  }
  return type->isReferenceType() ? memory_.peek(object, type).targets : object;
}

/// What a name means in the body of a lambda that captures it. A null name is `this`.
std::optional<locations> interpreter::captured(const clang::ValueDecl* named) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(top().function);
  if (frames_.size() == 1 || !method || !method->getParent()->isLambda()) return std::nullopt;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> fields;
  clang::FieldDecl* of_this = nullptr;
  method->getParent()->getCaptureFields(fields, of_this);
  const clang::FieldDecl* field = named ? fields.lookup(named) : of_this;
  if (!field) return std::nullopt;
  const auto* original = dyn_cast_or_null<clang::VarDecl>(named);
  const bool is_of_object = original && field->getType()->isReferenceType() &&
                            !original->getType()->isReferenceType() && !original->isInitCapture();
  locations found;
  for (const location& closure : memory_.peek({own(method, {})}, context().VoidPtrTy).targets) {
    // A closure from outside the loop refers to the variable that it names, of which there may be two.
    if (is_of_object && closure.is_shared()) {
      add(found, shared_variable(original));
      if (!is_copied_into(loop_.function, original)) continue;
    }
    if (!named && field->getType()->isPointerType())
      add(found, memory_.peek({closure.member(field)}, field->getType()).targets);
    else add(found, member({closure}, field));
  }
  return found;
}

locations interpreter::self() {
  if (top().aggregate) return *top().aggregate;
  if (const auto found = captured(nullptr)) return *found;
  if (frames_.size() > 1) return memory_.peek({own(top().function, {})}, context().VoidPtrTy).targets;
  const clang::DeclContext* owner = loop_.function;
  while (!isa<clang::CXXRecordDecl>(owner) || cast<clang::CXXRecordDecl>(owner)->isLambda()) owner = owner->getParent();
  return {location{storage::self}.first_behind(step::kind::pointee, type_of(cast<clang::CXXRecordDecl>(owner)))};
}

locations interpreter::member(const locations& objects, const clang::FieldDecl* field) {
  if (model_of(type_of(field->getParent())) != model::none)
    unseen(fmt::format("pcc cannot analyse this use of a std::{}", identifier_of(field->getParent())));
  if (field->getParent()->isUnion() && field->getType()->getBaseElementTypeUnsafe()->isArithmeticType())
    take_as_bytes(objects, type_of(field->getParent()));
  const locations members = each_of(objects, [&](const location& each) { return each.member(field); });
  return field->getType()->isReferenceType() ? memory_.peek(members, field->getType()).targets : members;
}

/// Whether the offset shows that a pointer leaves its row, or the object of whose members it points at one.
bool interpreter::strays(const location& start, const number& by) const {
  if (start.is_vague || !start.is_shared() || start.path.size() < 2) return false;
  location holder = start;
  number index = by;
  std::int64_t offset = 0;
  if (start.path.back().kind == step::kind::element) {
    index = sum(start.path.back().index, by);
    holder.path.pop_back();
    if (holder.path.back().kind == step::kind::pointee) return false;
    if (holder.path.back().kind == step::kind::contents) {
      holder.path.pop_back();
      if (holder.type().isNull() || !is_std(holder.type(), {"array"})) return false;
    }
  } else {
    for (; !holder.path.empty() && holder.path.back().field; holder.path.pop_back())
      offset += std::int64_t(context().getFieldOffset(holder.path.back().field));
    if (by == constant(0)) return false;
  }
  const auto bits_of = [&](clang::QualType type) {
    return type.isNull() || type->isIncompleteType() ? 0 : std::int64_t(context().getTypeSize(type));
  };
  const std::int64_t room = bits_of(holder.type()), size = bits_of(start.type());
  return room > 0 && size > 0 && llvm::any_of(std::array{false, true}, [&](bool is_greatest) {
           const number extreme = symbols_.extreme(index, is_greatest);
           const auto place = extreme ? extreme->constant() : std::nullopt;
           return place && (*place < -offset / size || *place >= (room - offset) / size);
         });
}

/// What `pointer[by]` means.
locations interpreter::indexed(const locations& starts, const number& by) const {
  return each_of(starts, [&](const location& each) { return strays(each, by) ? each.widened() : each.moved(by); });
}

/// Arithmetic on the bytes of a pointer can make it point anywhere.
void interpreter::take_as_bytes(const locations& objects, clang::QualType type) {
  for (const location& each : objects)
    if (each.storage == storage::own && !type.isNull() && !pointers_in(type).empty()) memory_.escape({each});
}

number interpreter::as_type(const number& exact, clang::QualType type) {
  if (!type->isIntegralOrEnumerationType() || context().getIntWidth(type) < 32) return std::nullopt;
  return context().getIntWidth(type) < 64 ? symbols_.wrapped(exact) : exact;
}

value interpreter::conversion(const clang::CastExpr* e, const locations* into) {
  const clang::Expr* operand = e->getSubExpr();
  const clang::QualType from = operand->getType(), to = e->getType();
  if (e->getCastKind() == clang::CK_ToVoid) return discard(operand), value();
  value source = evaluate(operand, into);
  const auto here = at(operand);
  const auto reinterpreted = [&](clang::QualType type) {
    for (const location& each : source.targets)
      if (!type.isNull() && type->isArithmeticType() && !each.is_vague) take_as_bytes({each}, each.type());
    return value{{}, each_of(source.targets, [&](const location& each) {
                   return type.isNull() ? each : each.reinterpreted(type);
                 })};
  };
  switch (e->getCastKind()) {
  case clang::CK_LValueToRValue:
    if (!is_object(e)) return memory_.load(followed(source.targets), to);
    memory_.copy(result_object(e, into), source.targets, to, lifetime::initial);
    return {{}, result_object(e, into)};
  case clang::CK_LValueToRValueBitCast:
    memory_.record(source.targets, mode::read);
    memory_.escape(memory_.pointees(source.targets, from));
    if (!is_object(e)) return {{}, to->isPointerType() ? locations{location::anywhere({})} : locations()};
    return memory_.escape(result_object(e, into)), value{{}, result_object(e, into)};
  case clang::CK_ArrayToPointerDecay:
    return {{}, each_of(source.targets, [&](const location& each) { return each.first_element(from); })};
  case clang::CK_IntegralCast:
    return {context().getIntWidth(to) >= std::max(32U, context().getIntWidth(from)) ? source.number
                                                                                    : as_type(source.number, to)};
  case clang::CK_BitCast: return to->isPointerType() ? reinterpreted(pointee_of(to)) : value();
  case clang::CK_LValueBitCast: return reinterpreted(to);
  case clang::CK_PointerToIntegral: return memory_.escape(source.targets), value();
  case clang::CK_IntegralToPointer: return {{}, {location::anywhere({})}};
  case clang::CK_Dynamic: may_throw |= e->isGLValue(); return {{}, each_of(source.targets, &location::vague)};
  case clang::CK_NullToPointer: return {{}, {memory_.own(0, nullptr, pointee_of(to))}};
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
    if (!has_repeated_base(from->isPointerType() ? from->getPointeeType() : from)) return {{}, source.targets};
    return {{}, each_of(source.targets, &location::vague)};
  case clang::CK_NoOp: return source;
  default: return {{}, e->isPRValue() && to->isArithmeticType() ? locations() : source.targets};
  }
}

/// Returns the value from before.
value interpreter::advance(const locations& counter, clang::QualType type, const number& by) {
  const value old = memory_.load(followed(counter), type);
  const bool is_exact = !type->isArithmeticType() || (type->isIntegerType() && context().getIntWidth(type) >= 32);
  memory_.store(counter, moved(old, is_exact ? by : std::nullopt), lifetime::assigned, is_exact ? by : std::nullopt);
  return old;
}

value interpreter::unary(const clang::UnaryOperator* e) {
  value operand = evaluate(e->getSubExpr());
  if (e->isIncrementDecrementOp()) {
    const auto here = at(e->getSubExpr());
    const value old = advance(operand.targets, e->getSubExpr()->getType(), constant(e->isIncrementOp() ? 1 : -1));
    return e->isPostfix() ? old : operand;
  }
  switch (e->getOpcode()) {
  case clang::UO_Minus: return {negated(operand.number)};
  case clang::UO_Deref: return {{}, indexed(operand.targets, constant(0))};
  case clang::UO_Not:
  case clang::UO_LNot: return {};
  case clang::UO_Real:
  case clang::UO_Imag: return {{}, each_of(operand.targets, &location::vague)};
  case clang::UO_Coawait: return must_run_in_order("pcc cannot analyse a coroutine"), value();
  default: return operand;
  }
}

value interpreter::binary(const clang::BinaryOperator* e, const locations* into) {
  const clang::BinaryOperatorKind kind = e->getOpcode();
  if (kind == clang::BO_Comma) return discard(e->getLHS()), evaluate(e->getRHS(), into);
  if (e->isLogicalOp()) ++branches_;
  value left = evaluate(e->getLHS());
  const value right = evaluate(e->getRHS());
  const clang::QualType type = e->getType();
  if (e->isAssignmentOp()) {
    const auto here = at(e->getLHS());
    const bool is_integral = e->getRHS()->getType()->isIntegerType();
    if (kind == clang::BO_Assign) memory_.store(followed(left.targets), right, lifetime::assigned);
    else
      advance(left.targets, type,
              !is_integral                  ? number()
              : kind == clang::BO_AddAssign ? right.number
              : kind == clang::BO_SubAssign ? negated(right.number)
                                            : number());
    return left;
  }
  if (e->isPtrMemOp()) {
    // The member may be one of a derived class, or an array.
    return {{}, each_of(left.targets, &location::vague)};
  }
  if (type->isPointerType()) {
    const bool is_left = e->getLHS()->getType()->isPointerType();
    const number by = !is_left ? left.number : kind == clang::BO_Sub ? negated(right.number) : right.number;
    // An element keeps its index, which is checked where it is used.
    return {{}, each_of((is_left ? left : right).targets, [&](const location& each) {
              return strays(each, by) && each.path.back().field ? each.widened() : each.moved(by);
            })};
  }
  if (!type->isIntegerType()) return {{}, result_object(e, into)};
  const auto shift = right.number ? right.number->constant() : std::nullopt;
  const number exact = kind == clang::BO_Add   ? sum(left.number, right.number)
                       : kind == clang::BO_Sub ? distance(right, left)
                       : kind == clang::BO_Mul ? product(left.number, right.number)
                       : kind == clang::BO_Shl && shift && *shift >= 0 && *shift < 31
                           ? product(left.number, constant(std::int64_t{1} << *shift))
                           : std::nullopt;
  const bool may_wrap = kind == clang::BO_Shl || (kind == clang::BO_Mul && type->isUnsignedIntegerType());
  return {may_wrap ? as_type(exact, type) : exact};
}

value interpreter::conditional(const clang::AbstractConditionalOperator* e, const locations* into) {
  if (const auto* short_form = dyn_cast<clang::BinaryConditionalOperator>(e))
    opaque_[short_form->getOpaqueValue()] = evaluate(short_form->getCommon());
  if (const auto known = decided(e->getCond())) return evaluate(*known ? e->getTrueExpr() : e->getFalseExpr(), into);
  evaluate(e->getCond());
  ++branches_;
  const locations object = result_object(e, into);
  value either = evaluate(e->getTrueExpr(), is_object(e) ? &object : nullptr);
  join(either, evaluate(e->getFalseExpr(), is_object(e) ? &object : nullptr));
  return either;
}

void interpreter::aggregate(const clang::Expr* list, llvm::ArrayRef<const clang::Expr*> inits,
                            const locations& object) {
  const clang::QualType type = list->getType();
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool is_whole = !record || record->isUnion() || model_of(type) != model::none;
  if (is_whole || (inits.empty() && !record->isEmpty()))
    memory_.store(each_of(object, &location::vague), {}, lifetime::initial);
  std::vector<std::pair<locations, clang::QualType>> parts;
  if (!is_whole) {
    for (const clang::CXXBaseSpecifier& base : record->bases()) parts.emplace_back(object, base.getType());
    for (const clang::FieldDecl* field : record->fields())
      if (!field->isUnnamedBitField())
        parts.emplace_back(each_of(object, [&](const location& each) { return each.member(field); }), field->getType());
  }
  for (const auto [place, init] : llvm::enumerate(inits)) {
    if (!init) return must_run_in_order("pcc cannot analyse the capture of an array of variable length");
    const llvm::SaveAndRestore self(top().aggregate, isa<clang::CXXDefaultInitExpr>(init) ? &object : top().aggregate);
    if (is_whole) initialise(each_of(object, &location::vague), init->getType(), init);
    else initialise(parts[place].first, parts[place].second, init);
  }
}

value interpreter::allocate(const clang::CXXNewExpr* e) {
  locations object{own(e, e->getAllocatedType()).vague()};
  if (const auto size = e->getArraySize(); size && *size && !symbols_.is_natural(evaluate(*size).number)) note_misuse();
  const auto here = at(nullptr);
  if (e->getOperatorNew()->isReservedGlobalPlacementOperator()) {
    object = each_of(evaluate(e->getPlacementArg(0)).targets, [&](const location& each) {
      const location made = each.reinterpreted(e->getAllocatedType());
      return each.is_shared() && !e->isArray() ? made : made.blurred().vague();
    });
    memory_.record(object, mode::write);
  } else if (summary_of(e->getOperatorNew()) != summary::allocates) {
    for (const clang::Expr* each : e->placement_arguments()) memory_.record(evaluate(each).targets, mode::write);
    unseen("pcc cannot analyse the program's own operator new");
  }
  if (e->getInitializer()) initialise(object, e->getInitializer()->getType(), e->getInitializer());
  return {{}, object};
}

} // namespace pcc::frontend::sharing
