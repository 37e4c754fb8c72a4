// Types, and the expressions that name an object.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// The first field of that name in `record`, its bases or its members, and its offset in bytes.
std::pair<const clang::FieldDecl*, std::int64_t> find_member(const clang::CXXRecordDecl* record,
                                                             std::string_view name) {
  const clang::ASTRecordLayout& layout = record->getASTContext().getASTRecordLayout(record);
  for (const clang::FieldDecl* field : record->fields()) {
    const auto start = static_cast<std::int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8);
    if (identifier_of(field) == name) return {field, start};
    if (const auto* part = field->getType()->getAsCXXRecordDecl(); part && is_library(part))
      if (const auto [found, offset] = find_member(part, name); found) return {found, start + offset};
  }
  for (const clang::CXXBaseSpecifier& base : llvm::reverse(record->bases()))
    if (const auto* part = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
      if (const auto [found, offset] = find_member(part, name); found)
        return {found, layout.getBaseClassOffset(part).getQuantity() + offset};
  return {};
}

/// An integer that holds `width` bits of a bit-field, from its own bit `shift` and the field's bit `position` on.
struct bit_unit {
  ir::type type = ir::type::u8;
  std::int64_t offset = 0;
  int shift = 0, width = 0, position = 0;
};

/// The smallest aligned integer that holds the field. In a packed struct, which that might leave, the field's bytes.
std::vector<bit_unit> units_of(const clang::FieldDecl* field) {
  const clang::ASTContext& context = field->getASTContext();
  const auto first = static_cast<std::int64_t>(context.getFieldOffset(field));
  const auto width = static_cast<int>(field->getBitWidthValue());
  for (const ir::type candidate : {ir::type::u8, ir::type::u16, ir::type::u32, ir::type::u64}) {
    const int size = ir::size_of(candidate), shift = static_cast<int>(first % (std::int64_t{8} * size));
    if (shift + width <= 8 * size &&
        size <= context.getASTRecordLayout(field->getParent()).getAlignment().getQuantity())
      return {{candidate, (first - shift) / 8, shift, width}};
  }
  std::vector<bit_unit> bytes;
  for (int position = 0; position < width; position += bytes.back().width) {
    const int shift = static_cast<int>((first + position) % 8);
    bytes.push_back({ir::type::u8, (first + position) / 8, shift, std::min(8 - shift, width - position), position});
  }
  return bytes;
}

/// Whether it is all the memory that its class holds, as the elements of a matrix are. Users know it by the object's
/// name.
bool is_only_array(const clang::FieldDecl* field) {
  const auto is_array = [](const clang::FieldDecl* each) {
    return each->getType()->isPointerType() || is_std(each->getType(), {"vector", "span", "unique_ptr", "shared_ptr"});
  };
  return is_array(field) && llvm::count_if(field->getParent()->fields(), is_array) == 1;
}

} // namespace

std::optional<ir::type> lowering::scalar_type(clang::QualType type) const {
  using ir::type::f16, ir::type::f32, ir::type::f64;
  if (is_c(context())) type = type.getAtomicUnqualifiedType();
  if (type->isFunctionPointerType() || type->isFunctionReferenceType()) return ir::type::i64;
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType()) return ir::type::pointer;
  if (type->isMemberDataPointerType()) return ir::type::i64;
  if (type->isBooleanType()) return ir::type::boolean;
  if (type->isFloat16Type() || type->isHalfType()) return f16;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return f32;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return f64;
  // <random> keeps the range of an engine in a long double, and a double gives the same numbers.
  const auto scales_engine = [](const frame& f) {
    return f.library && identifier_of(f.function) == "generate_canonical";
  };
  if (type->isSpecificBuiltinType(clang::BuiltinType::LongDouble) && std::ranges::any_of(frames_, scales_engine))
    return f64;
  if (!type->isIntegralOrEnumerationType() || type->isBitIntType()) return std::nullopt;
  const bool is_signed = type->isSignedIntegerOrEnumerationType();
  switch (context().getTypeSize(type)) {
  case 8: return is_signed ? ir::type::i8 : ir::type::u8;
  case 16: return is_signed ? ir::type::i16 : ir::type::u16;
  case 32: return is_signed ? ir::type::i32 : ir::type::u32;
  case 64: return is_signed ? ir::type::i64 : ir::type::u64;
  default: return std::nullopt;
  }
}

ir::type lowering::required_type(clang::QualType type) const {
  if (const auto known = scalar_type(type)) return *known;
  refuse(
      fmt::format("compute with the type '{}'", type.getUnqualifiedType().getAsString(context().getPrintingPolicy())),
      "use double, or a standard integer type");
}

std::int64_t lowering::size_of(clang::QualType type) const {
  if (type->isVoidType()) return 1;
  if (type->isReferenceType()) return ir::size_of(ir::type::pointer);
  if (type->isIncompleteType() || !type->isConstantSizeType())
    refuse("copy or initialise an array whose length is known only at run time", "use a loop over its elements");
  // The result of a function is a type of the function's file.
  const clang::TagDecl* tag = type->getAsTagDecl();
  return (tag ? tag->getASTContext() : context()).getTypeSizeInChars(type).getQuantity();
}

place lowering::new_object(std::string name, clang::QualType type) {
  if (type->isVariableArrayType()) return new_variable_array(std::move(name), type);
  ir::array* object = symbols_.new_array(name, ir::space::thread, size_of(type));
  object->site = here_.site;
  live_objects_.push_back(object);
  return {ir::address(object), std::move(name)};
}

place lowering::lvalue(const clang::Expr* e) {
  using clang::Stmt;
  e = unwrap(e);
  if (!has_place(e)) return materialize(e);
  if (may_alias(e->getType())) note_type_punning();
  switch (e->getStmtClass()) {
  case Stmt::DeclRefExprClass:
    return with_address(variable_place(cast<clang::DeclRefExpr>(e)->getDecl()), e->getType());
  case Stmt::MemberExprClass: {
    const auto* member = cast<clang::MemberExpr>(e);
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    // A member that OpenMP has made private is bound like a variable.
    if (!field || frames_.back().variables.contains(entity_of(member)))
      return with_address(variable_place(member->getMemberDecl()), e->getType());
    return member_place(member->isArrow() ? pointee(member->getBase()) : lvalue(member->getBase()), field);
  }
  case Stmt::ArraySubscriptExprClass: {
    const auto* subscript = cast<clang::ArraySubscriptExpr>(e);
    if (const clang::QualType type = subscript->getBase()->getType(); type->isVectorType()) {
      const place whole = vector_place(lvalue(subscript->getBase()), type);
      return whole.at(ir::convert(ir::type::i64, scalar(subscript->getIdx())) * bytes_of(e->getType()));
    }
    if (!subscript->getBase()->getType()->isPointerType()) unsupported(e);
    const clang::Expr* const outer =
        std::exchange(indexed_row_, is_only_addressed(e) ? nullptr : subscript->getBase()->IgnoreParenImpCasts());
    const place first = pointee(subscript->getBase());
    indexed_row_ = outer;
    return first.at(scaled(array_index(subscript, first), subscript->getBase()->getType()));
  }
  case Stmt::UnaryOperatorClass: {
    const auto* unary = cast<clang::UnaryOperator>(e);
    if (unary->isIncrementDecrementOp()) return increment(unary);
    if (unary->getOpcode() == clang::UO_Deref) return pointee(unary->getSubExpr());
    return lvalue(unary->getSubExpr()).at(unary->getOpcode() == clang::UO_Imag ? size_of(e->getType()) : 0);
  }
  case Stmt::BinaryOperatorClass:
  case Stmt::CompoundAssignOperatorClass: {
    const auto* binary = cast<clang::BinaryOperator>(e);
    if (binary->isAssignmentOp()) return assignment(binary);
    if (binary->isPtrMemOp()) {
      const place object =
          binary->getOpcode() == clang::BO_PtrMemI ? pointee(binary->getLHS()) : lvalue(binary->getLHS());
      return object.at(scalar(binary->getRHS()));
    }
    discard(binary->getLHS());
    return lvalue(binary->getRHS());
  }
  case Stmt::MaterializeTemporaryExprClass: return temporary_place(cast<clang::MaterializeTemporaryExpr>(e));
  case Stmt::ConditionalOperatorClass:
  case Stmt::BinaryConditionalOperatorClass: return conditional_place(cast<clang::AbstractConditionalOperator>(e));
  case Stmt::CompoundLiteralExprClass: return materialize(cast<clang::CompoundLiteralExpr>(e)->getInitializer());
  case Stmt::OpaqueValueExprClass: return opaque_.at(cast<clang::OpaqueValueExpr>(e));
  case Stmt::StringLiteralClass: return string_place(cast<clang::StringLiteral>(e));
  case Stmt::PredefinedExprClass: return string_place(cast<clang::PredefinedExpr>(e)->getFunctionName());
  case Stmt::CXXTypeidExprClass:
    // Only target_type() asks a std::function for it.
    if (identifier_of(frames_.back().function) != "_M_manager" || !frames_.back().library) break;
    abort_if(ir::boolean(true), abort_reason::unknown_function);
    return {ir::zero(ir::type::pointer)};
  case Stmt::CXXDefaultInitExprClass: return lvalue(cast<clang::CXXDefaultInitExpr>(e)->getExpr());
  default: break;
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) return cast_place(conversion);
  if (const auto* invocation = dyn_cast<clang::CallExpr>(e)) {
    returned result = call(invocation);
    return {std::move(result.value), std::move(result.name)};
  }
  unsupported(e);
}

// Goes through the expression, where it can, to keep the user's name for the object.
place lowering::pointee(const clang::Expr* pointer) {
  pointer = unwrap(pointer);
  if (isa<clang::CXXThisExpr>(pointer)) return this_place();
  if (pointer->getType()->isFunctionPointerType()) return {scalar(pointer)};
  if (const auto* conversion = dyn_cast<clang::CastExpr>(pointer)) {
    if (isa<clang::ExplicitCastExpr>(conversion) && pointer->getType()->isVariablyModifiedType())
      return {scalar(pointer)};
    const clang::Expr* inner = conversion->getSubExpr();
    switch (conversion->getCastKind()) {
    case clang::CK_NoOp: return pointee(inner);
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
    case clang::CK_BaseToDerived: return pointee(inner).at(base_offset(conversion));
    case clang::CK_ArrayToPointerDecay: return decay(inner);
    case clang::CK_LValueToRValue: {
      const auto located = at(pointer);
      const place holder = lvalue(inner);
      if (isa<clang::DeclRefExpr>(inner->IgnoreParens())) note_element(holder.name, inner->getType()->getPointeeType());
      return {read(holder, ir::type::pointer), holder.name};
    }
    default: break;
    }
  }
  return {scalar(pointer)};
}

place lowering::variable_place(const clang::ValueDecl* variable) {
  const frame& current = frames_.back();
  if (const auto* function = dyn_cast<clang::FunctionDecl>(variable)) return {.function = function};
  if (const auto bound = current.variables.find(variable); bound != current.variables.end()) return bound->second;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(current.function);
  if (method && method->getParent()->isLambda() && current.self) {
    auto field = method->getParent()->field_begin();
    for (const clang::LambdaCapture& capture : method->getParent()->captures()) {
      if (capture.capturesVariable() && capture.getCapturedVar() == variable) {
        // The loop may use the variable under its own name too.
        if (capture.getCaptureKind() == clang::LCK_ByRef && is_captured_from_here(variable)) break;
        place closure = *current.self;
        closure.name = variable->getNameAsString();
        return member_place(closure, *field);
      }
      ++field;
    }
  }
  if (const auto* binding = dyn_cast<clang::BindingDecl>(variable))
    if (current.variables.contains(binding->getDecomposedDecl())) return lvalue(binding->getBinding());
  const auto* declared = dyn_cast<clang::VarDecl>(variable);
  if (declared) {
    if (auto table = constant_place(declared)) return *table;
    if (declared->getType()->isPointerType() && declared->getInit() && is_effectively_constant(declared))
      if (const expr text = evaluate_text(declared->getInit())) {
        place copy = new_object("", declared->getType());
        return write(copy, text), copy;
      }
    const bool is_in_scope =
        declared->isStaticLocal() && declared->getDeclContext()->Encloses(loop_.function) &&
        context().getSourceManager().isBeforeInTranslationUnit(declared->getLocation(), loop_.loop->getBeginLoc());
    if (declared->isStaticLocal() && !is_in_scope && !is_captured_scope(declared))
      refuse(fmt::format("use the static variable '{}'", declared->getNameAsString()),
             "make it constexpr, or move it out of the function");
    return root_place(whole_program().representative(declared), variable->getType());
  }
  if (!isa<clang::BindingDecl>(variable)) refuse(fmt::format("use '{}'", variable->getNameAsString()));
  return root_place(cast<clang::ValueDecl>(variable->getCanonicalDecl()), variable->getType());
}

// The lambda that is being inlined is a variable of the loop's function, and was made in that variable's declaration.
bool lowering::is_captured_from_here(const clang::ValueDecl* variable) const {
  const ir::host_value* holder = result_.region.find_host(frames_.back().self.value().pointer->variable);
  const auto* closure = holder && holder->kind == ir::host_value::kind::root
                            ? dyn_cast_or_null<clang::VarDecl>(result_.roots[holder->root].variable)
                            : nullptr;
  const auto* made =
      closure && closure->hasLocalStorage() && closure->getDeclContext() == loop_.function && closure->getInit()
          ? dyn_cast<clang::LambdaExpr>(closure->getInit()->IgnoreUnlessSpelledInSource())
          : nullptr;
  const auto* own = dyn_cast<clang::VarDecl>(variable);
  return made && made->getLambdaClass() == cast<clang::CXXMethodDecl>(frames_.back().function)->getParent() && own &&
         own->getDeclContext() == loop_.function && !loop_.launch() && !is_from_pack(own) &&
         mentions_of(own, loop_.loop) > 0;
}

// A lambda that the host made has run past the declarations of the function around it.
bool lowering::is_captured_scope(const clang::VarDecl* variable) const {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(frames_.back().function);
  return method && method->getParent()->isLambda() && !kernel_closures_.contains(method->getParent()) &&
         variable->getDeclContext()->Encloses(method->getParent());
}

place lowering::this_place() {
  if (initialized_object_) return *initialized_object_;
  const frame& current = frames_.back();
  if (frames_.size() == 1) return root_place(nullptr, {});
  const clang::CXXRecordDecl* record = cast<clang::CXXMethodDecl>(current.function)->getParent();
  if (record->isLambda()) {
    auto field = record->field_begin();
    for (const clang::LambdaCapture& capture : record->captures()) {
      if (capture.capturesThis()) {
        place captured = field_place(current.self.value_or(place{}), *field);
        if (capture.getCaptureKind() == clang::LCK_StarThis) return captured;
        return {read(captured, ir::type::pointer, true), "this"};
      }
      ++field;
    }
  }
  return current.self.value_or(place{});
}

place lowering::field_place(const place& object, const clang::FieldDecl* field) {
  const clang::RecordDecl* record = field->getParent();
  place result = object.at(field->isBitField() ? 0 : static_cast<std::int64_t>(context().getFieldOffset(field) / 8));
  const bool stands_for_object =
      frames_.size() > 1 && object.name != "this" && !object.name.empty() && is_only_array(field);
  if (field->getIdentifier() && !is_library(record) && !stands_for_object) result.name = field->getNameAsString();
  if (field->isBitField()) result.bit_field = field;
  if (record->isUnion() && !is_library(record)) note_type_punning();
  result.unaligned |= record->hasAttr<clang::PackedAttr>() || record->hasAttr<clang::MaxFieldAlignmentAttr>() ||
                      field->hasAttr<clang::PackedAttr>();
  // What _mm_loadu_pd and its like load is aligned as a double is.
  if (is_library(record) && field->getType()->isVectorType() && field->getType()->hasFloatingRepresentation())
    result.unaligned = object.unaligned;
  if (const auto* closure = dyn_cast<clang::CXXRecordDecl>(record); closure && closure->isLambda())
    result_.host_closures.insert(closure);
  // GCC lays such a closure out in its own way.
  if (record->isLambda() && llvm::any_of(record->fields(), [](const auto* each) { return each->hasCapturedVLAType(); }))
    refuse("capture an array whose length is known only at run time", "capture a pointer to its first element");
  return result;
}

place lowering::member_place(const place& object, const clang::FieldDecl* field) {
  place result = field_place(object, field);
  if (field->getType()->isReferenceType()) return {read(result, field->getType()), result.name};
  if (field->getType()->isPointerType()) result.extent = container_extent(object, field);
  if (result.extent) note_element(result.name, field->getType()->getPointeeType());
  return result;
}

std::int64_t lowering::member_offset(const clang::CXXRecordDecl* record,
                                     std::initializer_list<std::string_view> path) const {
  std::int64_t total = 0;
  for (const std::string_view name : path) {
    const auto [field, offset] = find_member(record, name);
    if (!field) refuse(fmt::format("use this library's '{}'", record->getNameAsString()));
    total += offset;
    record = field->getType()->getAsCXXRecordDecl();
  }
  return total;
}

void lowering::note_element(const std::string& name, clang::QualType element) {
  if (element->isIncompleteType() || element->isFunctionType()) return;
  note_element(name, static_cast<int>(size_of(context().getBaseElementType(element))));
}

void lowering::note_element(const std::string& name, int size) {
  int& known = result_.region.element_sizes.try_emplace(name, size).first->second;
  if (known != size) known = 0;
}

/// If `field` is where a container keeps its elements, how many bytes they fill.
ir::expr lowering::container_extent(const place& object, const clang::FieldDecl* field) {
  const clang::RecordDecl* record = field->getParent();
  const std::string_view name = identifier_of(field), owner = identifier_of(record);
  const auto integer_in = [&](const place& holder, const clang::FieldDecl* other) {
    return ir::convert(ir::type::i64, read(field_place(holder, other), other->getType()));
  };
  if (name == "_M_start" && owner == "_Vector_impl_data")
    return integer_in(object, field_named(record, "_M_finish")) - integer_in(object, field);
  if (const auto* size = field_named(record, "size_"); size && name == "data_" && is_in_namespace(record, "pcc"))
    return scaled(integer_in(object, size), field->getType());
  if (name == "_M_ptr" && owner == "span" && is_in_namespace(record, "std")) {
    const clang::FieldDecl* storage = field_named(record, "_M_extent");
    if (const auto* size = field_named(storage->getType()->getAsRecordDecl(), "_M_extent_value"))
      return scaled(integer_in(field_place(object, storage), size), field->getType());
    const auto& extent = cast<clang::ClassTemplateSpecializationDecl>(record)->getTemplateArgs()[1];
    return scaled(ir::integer(extent.getAsIntegral().getExtValue()), field->getType());
  }
  return nullptr;
}

place lowering::temporary_place(const clang::MaterializeTemporaryExpr* e) {
  if (e->getStorageDuration() == clang::SD_FullExpression) return materialize(e->getSubExpr());
  const clang::QualType type = e->getSubExpr()->getType();
  place object = new_object("", type);
  initialize(object, type, e->getSubExpr());
  if (type.isDestructedType()) cleanups_.push_back({object, type});
  return object;
}

place lowering::conditional_place(const clang::AbstractConditionalOperator* e) {
  bind_common(e);
  ir::variable* chosen =
      symbols_.new_variable("chosen", e->getType()->isFunctionType() ? ir::type::i64 : ir::type::pointer, true);
  place result{ir::use(chosen)};
  const auto side = [&](const clang::Expr* value) {
    return [&, value] {
      if (isa<clang::CXXThrowExpr>(unwrap(value))) return discard(value);
      const place found = lvalue(value);
      if (found.bit_field) refuse("choose between bit-fields with ?:");
      result.name = found.name;
      result.unaligned |= found.unaligned;
      emit(ir::assign{chosen, found.pointer});
    };
  };
  choose(truth(e->getCond()), side(e->getTrueExpr()), side(e->getFalseExpr()));
  return result;
}

place lowering::cast_place(const clang::CastExpr* e) {
  switch (e->getCastKind()) {
  case clang::CK_NoOp:
  case clang::CK_UserDefinedConversion:
  case clang::CK_ConstructorConversion: return lvalue(e->getSubExpr());
  case clang::CK_LValueBitCast: return lvalue(e->getSubExpr()).at(0);
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived: return lvalue(e->getSubExpr()).at(base_offset(e));
  case clang::CK_Dynamic: refuse("use dynamic_cast");
  default: unsupported(e);
  }
}

std::int64_t lowering::base_offset(const clang::CastExpr* e) const {
  const bool down = e->getCastKind() == clang::CK_BaseToDerived;
  clang::QualType derived = down ? e->getType() : e->getSubExpr()->getType();
  if (derived->isPointerType()) derived = derived->getPointeeType();
  std::int64_t offset = 0;
  for (const clang::CXXBaseSpecifier* base : e->path()) {
    offset += base_offset(derived->getAsCXXRecordDecl(), base->getType()->getAsCXXRecordDecl());
    derived = base->getType();
  }
  return down ? -offset : offset;
}

std::int64_t lowering::base_offset(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) const {
  if (derived->getNumVBases() > 0 && derived->isVirtuallyDerivedFrom(base))
    refuse(fmt::format("use the virtual base class '{}'", base->getNameAsString()));
  return context().getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
}

ir::expr lowering::read(const place& from, ir::type type, bool live_object) {
  if (from.function) return function_address(from.function);
  if (from.bit_field) {
    const auto width = static_cast<int>(from.bit_field->getBitWidthValue());
    expr top; // the field, in the highest bits
    for (const bit_unit& unit : units_of(from.bit_field)) {
      expr part = ir::binary(ir::op::shift_left, ir::convert(ir::type::u64, read(from.at(unit.offset), unit.type)),
                             ir::integer(64 - unit.shift - unit.width));
      top =
          top ? ir::binary(ir::op::bit_or, part, ir::binary(ir::op::shift_right, top, ir::integer(unit.width))) : part;
    }
    const ir::type wide = ir::is_signed(type) ? ir::type::i64 : ir::type::u64;
    return ir::convert(type, ir::binary(ir::op::shift_right, ir::convert(wide, top), ir::integer(64 - width)));
  }
  const expr value = keep(ir::dereference(
      {.type = type, .name = from.name, .sure = live_object, .unaligned = from.unaligned, .where = here_},
      from.pointer));
  return from.extent ? ir::bounded(value, from.extent, from.name) : value;
}

void lowering::write(const place& to, expr value) {
  if (!to.bit_field) return emit(ir::store{nullptr, to.pointer, std::move(value), to.unaligned, to.name});
  const auto wide = [](expr e) { return ir::convert(ir::type::u64, std::move(e)); };
  const std::vector<bit_unit> units = units_of(to.bit_field);
  if (units.size() > 1) value = keep(std::move(value));
  for (const bit_unit& unit : units) {
    const place holder = to.at(unit.offset);
    const expr mask = wide(ir::integer(static_cast<std::int64_t>(~0ULL >> (64 - unit.width) << unit.shift)));
    const expr others = ir::binary(ir::op::bit_and, wide(read(holder, unit.type)), ir::unary(ir::op::bit_not, mask));
    const expr rest = ir::binary(ir::op::shift_right, wide(value), ir::integer(unit.position));
    const expr moved = ir::binary(ir::op::shift_left, rest, ir::integer(unit.shift));
    write(holder, ir::convert(unit.type, ir::binary(ir::op::bit_or, others, ir::binary(ir::op::bit_and, moved, mask))));
  }
}

} // namespace pcc::frontend
