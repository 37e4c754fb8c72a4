// Calls of library functions that have a summary.
#include "frontend/sharing/interpreter.hpp"

namespace pcc::frontend::sharing {
namespace {

mode mode_of_update(const clang::FunctionDecl* function) {
  return is_named(function, {"operator++", "operator--", "operator+=", "operator-=", "fetch_add", "fetch_sub"})
             ? mode::atomic_add
         : is_named(function, {"operator&=", "fetch_and"}) ? mode::atomic_and
         : is_named(function, {"operator|=", "fetch_or"})  ? mode::atomic_or
         : is_named(function, {"operator^=", "fetch_xor"}) ? mode::atomic_xor
                                                           : mode::write;
}

/// The own objects of one call of the library. The last three collect the references that its callbacks return.
enum class slot : std::uint8_t { inside = 1, readable, unlocked, changed };

const void* key_of(const void* call, slot which) { return static_cast<const char*>(call) + static_cast<int>(which); }

const location library_state{storage::library};

} // namespace

/// What a library function can get at.
struct interpreter::reach {
  location inside;    ///< stands for its own variables and allocations
  locations all;      ///< the objects that it is given, by reference or through pointers and views
  locations unlocked; ///< those that are not const
  locations changed;  ///< those that it may assign to or move from
  std::vector<std::pair<locations, clang::QualType>> holders; ///< the same, with their types
  locations carried;                                          ///< what the pointers in all of them point at
};

/// Whether the call may throw because it is misused.
bool interpreter::may_be_rejected(const invocation& made) {
  const clang::FunctionDecl* callee = made.callee;
  if (!is_standard(callee) || callee->getType()->castAs<clang::FunctionProtoType>()->isNothrow()) return false;
  if (!only_allocates(callee)) return true;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const llvm::StringRef name = identifier_of(callee);
  const bool forwards = name.contains("emplace") || name.starts_with("make_");
  const bool builds = forwards || (method && !method->isConst() && !method->isOverloadedOperator() &&
                                   model_of(type_of(method->getParent())) == model::container);
  const int null = memory_.own(0, nullptr, {}).object;
  return llvm::any_of(made.arguments, [&](const argument& each) {
    const clang::QualType type = each.type.getNonReferenceType();
    // A stream from outside may have been told to throw.
    if (is_stream(type)) return llvm::any_of(each.value.targets, std::mem_fn(&location::is_shared));
    if (!builds || !type->isScalarType() || (each.type->isReferenceType() && !forwards)) return false;
    const value given = each.type->isReferenceType() ? memory_.peek(each.value.targets, type) : each.value;
    if (type->isIntegerType())
      return !type->isAnyCharacterType() && !type->isBooleanType() && !symbols_.is_natural(given.number);
    return type->isPointerType() && type->getPointeeType()->isAnyCharacterType() &&
           llvm::any_of(given.targets, [&](const location& at) { return at.is_shared() || at.object == null; });
  });
}

/// Nearly every body could misuse the library, so that counts only in a file that catches exceptions.
void interpreter::note_misuse() {
  may_throw = may_throw || indirect(loop_.function).has_handlers() || indirect(top().function).has_handlers();
}

value interpreter::call_library(const invocation& made, summary known) {
  may_throw |= sharing::may_throw(made.callee);
  if (may_be_rejected(made)) note_misuse();
  switch (known) {
  case summary::no_effect: return {};
  case summary::identity: return made.arguments[0].value;
  case summary::minimum: return minimum(made);
  case summary::allocates: return {{}, {own(made.key, {}).vague()}};
  case summary::aborts: return memory_.record({library_state}, mode::read), value();
  case summary::throws:
    if (is_named(made.callee, {"__throw_bad_array_new_length", "__throw_length_error"})) note_misuse();
    else may_throw |= !is_named(made.callee, {"__throw_bad_alloc", "__throw_system_error"});
    return {};
  case summary::state: memory_.record({library_state}, mode::write); break;
  default: break;
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(made.callee);
  // A shared_ptr destroys what it is given as the type that it had then.
  if (method && !method->isConst() && llvm::any_of(with_parts(type_of(method->getParent())), [](clang::QualType part) {
        return is_std(part, {"shared_ptr", "__shared_ptr"});
      }))
    for (const argument& each : made.arguments)
      if (const clang::QualType type = each.type.getNonReferenceType(); type->isPointerType())
        destroy(first_of(each).targets, pointee_of(type), false);
  std::optional<value> result;
  if (!made.arguments.empty() && (method ? !method->isStatic() : made.callee->isOverloadedOperator())) {
    const clang::QualType type = made.arguments[0].type.getNonReferenceType();
    if (method && model_of(type) == model::container) result = container_operation(made, type);
    if (is_view(type)) result = view_operation(made, type);
  }
  return result ? *result : apply_summary(made, known);
}

/// The end of a block, as in `std::min(start + size, n)`, is some way below the operand that depends on the iteration.
value interpreter::minimum(const invocation& made) {
  const clang::QualType type = made.callee->getReturnType().getNonReferenceType();
  const number first = memory_.load(made.arguments[0].value.targets, type).number;
  const number second = memory_.load(made.arguments[1].value.targets, type).number;
  const number below = negated(value_of(symbols_.inner(top().number, made.key)));
  const locations result{own(made.key, type)};
  memory_.put(result, {sum(first && !symbols_.is_uniform(first) ? first : second, below)}, lifetime::initial);
  return {{}, result};
}

void interpreter::overwrite(const locations& objects, clang::QualType type, mode how) {
  memory_.record(objects, how);
  if (how != mode::write || type.isNull()) return;
  // Two streams may lead to one file, and a deleter or a destructor may be hidden in an owner.
  const auto leads_further = [](clang::QualType part) {
    return is_stream(part) || is_std(part, {"shared_ptr", "function"});
  };
  if (llvm::any_of(objects, std::mem_fn(&location::is_shared)) && llvm::any_of(with_parts(type), leads_further))
    memory_.record({library_state}, mode::write);
  if (model_of(type) != model::none && !is_stream(type)) destroy(objects, type);
}

void interpreter::use_argument(const invocation& made, summary known, std::size_t place, reach& reached) {
  const clang::FunctionDecl* callee = made.callee;
  const auto& [passed, declared] = made.arguments[place];
  const clang::QualType type = declared.getNonReferenceType();
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const bool has_object = method && !method->isStatic(), is_object = has_object && place == 0;
  const bool is_forwarded =
      !is_object && declared->isLValueReferenceType() && is_forwarding(callee, place - (has_object ? 1 : 0));
  const auto use = [&](const locations& objects, clang::QualType used, bool is_const, bool changes,
                       mode how = mode::write) {
    add(reached.all, objects);
    if (!is_const) add(reached.unlocked, objects);
    if (changes) add(reached.changed, objects), reached.holders.emplace_back(objects, used);
    if (changes) overwrite(objects, used, how);
    else
      memory_.record(objects,
                     is_std(used.isNull() ? type : used, {"atomic", "__atomic_base"}) ? mode::atomic_read : mode::read);
    add(reached.carried, memory_.pointees(objects, used));
  };

  if (declared->isReferenceType() || type->isRecordType()) {
    const bool only_finds = is_object && model_of(type) == model::container &&
                            is_named(callee, {"find", "at", "lower_bound", "upper_bound", "equal_range"});
    const bool changes = !type.isConstQualified() && !type->isFunctionType() && !only_finds &&
                         (declared->isReferenceType() || !is_view(type)) && !(is_forwarded && copies_arguments(callee));
    const mode how =
        is_object && made.is_discarded && is_std(type, {"__atomic_base"}) ? mode_of_update(callee) : mode::write;
    use(passed.targets, type, type.isConstQualified(), changes, how);
    const bool updates = how == mode::write && !isa<clang::CXXConstructorDecl>(callee) &&
                         callee->getOverloadedOperator() != clang::OO_Equal;
    if (changes && updates) memory_.record(passed.targets, mode::read);
  }
  // The library unwraps these, and so need not call their operators.
  if (is_std(type, {"reverse_iterator", "move_iterator"})) {
    const bool moves = llvm::any_of(with_parts(type), [](auto part) { return is_std(part, {"move_iterator"}); });
    for (const location& each : memory_.pointees(passed.targets, type)) {
      const clang::QualType element = each.type();
      use({each.blurred()}, element, true, moves && (element.isNull() || !element.isTriviallyCopyableType(context())));
    }
  }
  const bool looks_through = (type->isPointerType() && (!declared->isReferenceType() || is_forwarded)) ||
                             (is_view(type) && model_of(type) != model::smart_pointer);
  if (!looks_through) return;
  const clang::QualType pointee = pointee_of(type);
  if (const clang::RecordDecl* record = pointee.isNull() ? nullptr : pointee->getAsRecordDecl();
      record && identifier_of(record) == "_IO_FILE")
    return;

  const value first = first_of(made.arguments[place]);
  number length = model_of(type) == model::range ? first.number : std::nullopt;
  const bool is_source = (known == summary::scans || known == summary::maps) && place == 0;
  if (((known == summary::range || known == summary::scans) && place < 2) || (known == summary::maps && place < 3)) {
    if (place == 1) return;
    length = distance(first_of(made.arguments[0]), first_of(made.arguments[1]));
  }
  if (const number& bytes = made.arguments.back().value.number;
      known == summary::bytes && bytes && first.targets.size() == 1)
    if (const clang::QualType element = first.targets[0].type(); !element.isNull() && !element->isIncompleteType()) {
      const auto size = std::max<std::int64_t>(context().getTypeSizeInChars(element).getQuantity(), 1);
      length = bytes->constant() ? constant((bytes->constant_term() + size - 1) / size) : bytes->divided_by(size);
    }
  ir::variable* index = symbols_.inner(top().number, made.key, int(place));
  symbols_[index].count = length;
  const locations elements = each_of(first.targets, [&](const location& each) {
    if (known == summary::scalars || length == constant(1) || each.storage == storage::function) return each;
    if (length) return indexed({each}, value_of(index))[0];
    return known == summary::bytes ? each.moved(std::nullopt) : each.blurred();
  });
  // What follows the format of printf is only read.
  const bool is_printed =
      place >= callee->getNumParams() && identifier_of(callee).find("printf") != std::string_view::npos;
  const bool is_const = (type->isPointerType() ? type->getPointeeType()
                         : pointee.isNull()    ? type
                                               : pointee)
                            .isConstQualified();
  use(elements, pointee.isNull() && !elements.empty() ? elements[0].type() : pointee, is_const,
      !is_const && !is_printed && !is_source && !copies_arguments(callee));
}

/// What one callback has returned, in an earlier pass, may be handed to any other.
void interpreter::add_returned(const invocation& made, reach& reached) {
  for (const slot which : {slot::readable, slot::unlocked, slot::changed})
    for (const location& each : memory_.pointees({own(key_of(made.key, which), {})}, {})) {
      add(reached.all, each);
      add(reached.carried, memory_.pointees({each}, each.type()));
      if (which >= slot::unlocked) add(reached.unlocked, each);
      if (which == slot::changed)
        add(reached.changed, each), reached.holders.emplace_back(locations{each}, each.type());
    }
  add(reached.carried, memory_.pointees({reached.inside}, {}));
}

void interpreter::keep_returned(const invocation& made, const clang::FunctionDecl* callback, locations objects) {
  const clang::QualType declared = callback->getReturnType(), type = declared.getNonReferenceType();
  memory_.record(objects, mode::read);
  // The library assigns to what an iterator or a proxy gives it, and moves from any rvalue.
  const bool only_reads = callback->getOverloadedOperator() == clang::OO_Call ||
                          (copies_arguments(made.callee) && !is_named(made.callee, {"regex_replace"}));
  const bool changes =
      !type.isConstQualified() && !type->isFunctionType() && (declared->isRValueReferenceType() || !only_reads);
  if (changes && !(only_reads && type.isTriviallyCopyableType(context()))) overwrite(objects, type);
  const int inside = own(key_of(made.key, slot::inside), {}).object;
  std::erase_if(objects, [&](const location& each) { return each.storage == storage::own && each.object == inside; });
  const slot which = changes ? slot::changed : type.isConstQualified() ? slot::readable : slot::unlocked;
  memory_.put({own(key_of(made.key, which), {})}, {{}, objects}, lifetime::assigned);
}

value interpreter::apply_summary(const invocation& made, summary known) {
  reach reached{memory_.own(top().number, key_of(made.key, slot::inside), {}).vague()};
  for (std::size_t place = 0; place < made.arguments.size(); ++place) use_argument(made, known, place, reached);
  add_returned(made, reached);
  // An atomic does arithmetic on the pointer that it holds.
  if (!made.arguments.empty() && model_of(made.arguments[0].type.getNonReferenceType()) == model::closed)
    reached.carried = each_of(reached.carried, &location::blurred);
  const clang::QualType result = made.callee->getReturnType();
  const bool makes_object = is_named(made.callee, {"make_unique", "make_shared"});

  // It may keep a pointer to anything of the right type that it can reach.
  const auto keep_pointers = [&](const locations& holders, clang::QualType type) {
    locations kept;
    for (const clang::QualType pointer : type.isNull() ? type_list() : pointers_in(type)) {
      const clang::QualType pointee = pointee_of(pointer);
      add(kept, aliases_anything(pointee) ? reached.carried : narrowed(reached.carried, pointee));
      const bool is_made_here =
          !pointer->isPointerType() || model_of(type) == model::none || is_std(type, {"atomic"}) || makes_object ||
          llvm::any_of(made.arguments,
                       [](const argument& each) { return each.type.getNonReferenceType()->isArrayType(); });
      if (is_made_here) add(kept, narrowed(reached.all, pointee));
    }
    memory_.put(each_of(holders, &location::vague), {{}, kept}, lifetime::assigned);
  };
  if (makes_object) keep_pointers({reached.inside}, pointee_of(result));
  if (!indirect(made.callee).callbacks_of(made.callee).empty())
    memory_.put({reached.inside}, {{}, reached.carried}, lifetime::assigned);
  call_back(made, reached);
  add(reached.carried, memory_.pointees({reached.inside}, {}));
  // Strings are compared and printed through the views and pointers in a container.
  locations texts = reached.carried;
  std::erase_if(texts, [](const location& each) { return each.type().isNull() || !each.type()->isAnyCharacterType(); });
  if (model_of(result) != model::smart_pointer) memory_.record(each_of(texts, &location::blurred), mode::read);
  for (const auto& [objects, type] : reached.holders) keep_pointers(objects, type);
  // Bytes may be a pointer that has no such type.
  const auto is_alike = [&](const location& each) {
    return !each.is_vague && are_related(each.type(), reached.all[0].type());
  };
  if (known == summary::bytes && !llvm::all_of(reached.all, is_alike)) {
    memory_.escape(reached.carried);
    for (const auto& [objects, type] : reached.holders)
      if (type.isNull() || !pointers_in(type).empty())
        memory_.put(each_of(objects, &location::vague), {{}, {location::anywhere({})}}, lifetime::assigned);
  }

  if (makes_object) return give(made, {{}, {reached.inside}});
  if (!made.result_object.empty()) {
    memory_.record(made.result_object, mode::write);
    return keep_pointers(made.result_object, result), value{{}, made.result_object};
  }
  if (!result->isReferenceType() && !result->isPointerType()) return {};
  const clang::QualType pointee = pointee_of(result);
  locations found = result->isReferenceType() && !made.arguments.empty()
                        ? narrowed(made.arguments[0].value.targets, pointee)
                        : locations();
  if (found.empty() || is_view(made.arguments[0].type.getNonReferenceType()) || !is_standard(made.callee)) {
    add(found, narrowed(reached.all, pointee));
    add(found, narrowed(reached.carried, pointee));
  }
  return {{}, found.empty() ? locations{location::anywhere(pointee)} : found};
}

void interpreter::call_back(const invocation& made, const reach& reached) {
  const auto objects_for = [&](clang::QualType type, const locations& given) {
    locations found = narrowed(given, type);
    add(found, reached.inside);
    return found;
  };
  const auto argument_for = [&](clang::QualType declared) -> argument {
    const clang::QualType type = declared.getNonReferenceType();
    if (declared->isRValueReferenceType()) return {{{}, objects_for(type, reached.changed)}, declared};
    if (declared->isReferenceType())
      return {{{}, objects_for(type, type.isConstQualified() ? reached.all : reached.unlocked)}, declared};
    if (!type->isPointerType()) return {{{}, type->isRecordType() ? locations{reached.inside} : locations()}, declared};
    locations found = objects_for(pointee_of(type), reached.all);
    add(found, narrowed(reached.carried, pointee_of(type)));
    return {{{}, found}, declared};
  };

  function_list callees = indirect(made.callee).callbacks_of(made.callee);
  locations pointers = reached.all;
  add(pointers, reached.carried);
  const bool calls_pointer = std::erase(callees, nullptr) > 0;
  bool has_known = false, has_unknown = false;
  for (const location& each : pointers)
    if (each.storage == storage::function) callees.push_back(cast<clang::FunctionDecl>(each.decl)), has_known = true;
    else has_unknown |= each.is_shared() && !each.type().isNull() && each.type()->isFunctionType();
  if (has_unknown ? calls_pointer || model_of(made.arguments[0].type.getNonReferenceType()) == model::closed
                  : calls_pointer && !has_known)
    unseen("pcc cannot see all that the library calls here");

  for (const clang::FunctionDecl* callee : callees) {
    ++branches_;
    invocation inner{
        callee, {}, made.key, callee->getReturnType()->isRecordType() ? locations{reached.inside} : locations()};
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    if (method && method->isImplicitObjectMemberFunction()) {
      const clang::QualType type = method->getFunctionObjectParameterReferenceType();
      argument object = argument_for(type);
      if (isa<clang::CXXConstructorDecl>(method)) object.value.targets = {reached.inside};
      if (method->getOverloadedOperator() == clang::OO_Equal)
        object.value.targets = objects_for(type.getNonReferenceType(), reached.changed);
      // A copy of a function object does what the original would.
      if (method->getOverloadedOperator() == clang::OO_Call && object.value.targets.size() > 1)
        std::erase(object.value.targets, reached.inside);
      inner.arguments.push_back(object);
    }
    for (const clang::ParmVarDecl* each : callee->parameters())
      inner.arguments.push_back(argument_for(each->getType()));

    const value result = method && method->isVirtual() ? call_virtual(inner) : invoke(inner);
    if (callee->getReturnType()->isReferenceType()) keep_returned(made, callee, result.targets);
    if (callee->getReturnType()->isPointerType())
      memory_.put({reached.inside}, {{}, result.targets}, lifetime::assigned);
  }
}

} // namespace pcc::frontend::sharing
