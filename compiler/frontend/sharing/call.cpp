// Calls: which functions they reach, and how those are entered.
#include "frontend/sharing/interpreter.hpp"
#include "frontend/source/sites.hpp"

namespace pcc::frontend::sharing {
namespace {

constexpr int deepest_call = 64;

bool has_object(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  return method && method->isImplicitObjectMemberFunction();
}

/// Whether no other file can derive a class from this one.
bool is_sealed(const clang::CXXRecordDecl* record) {
  const clang::SourceManager& sources = record->getASTContext().getSourceManager();
  return !record->isExternallyVisible() || sources.isInMainFile(sources.getExpansionLoc(record->getLocation()));
}

bool is_dispatched(const clang::CXXMethodDecl* method) {
  return method && method->isVirtual() && !method->hasAttr<clang::FinalAttr>() &&
         !method->getParent()->isEffectivelyFinal() && !is_stream(type_of(method->getParent()));
}

bool has_own_delete(clang::QualType type) {
  const clang::CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  return llvm::any_of(record->getDefinition()->methods(),
                      [](const clang::CXXMethodDecl* each) {
                        return each->getOverloadedOperator() == clang::OO_Delete ||
                               each->getOverloadedOperator() == clang::OO_Array_Delete;
                      }) ||
         llvm::any_of(record->bases(), [](const auto& base) { return has_own_delete(base.getType()); });
}

/// Whether destroying such an object may do more than give back its memory.
bool has_destructor_code(clang::QualType type) {
  return type.isDestructedType() && llvm::any_of(with_parts(type), [](clang::QualType part) {
           const clang::CXXRecordDecl* record = part->getAsCXXRecordDecl();
           if (!record || !record->hasDefinition() || !record->getDestructor()) return false;
           if (model_of(part) != model::none)
             return is_std(part, {"shared_ptr"}) || own_allocator_of(part) || has_own_delete(pointee_of(part)) ||
                    is_dispatched(record->getDestructor());
           return record->getDestructor()->isUserProvided() || record->getDestructor()->isVirtual();
         });
}

/// Whether a std::function may run the program's code to make its result from that of its target.
bool needs_conversion(clang::QualType given, clang::QualType wanted) {
  const clang::QualType from = given.getNonReferenceType(), to = wanted.getNonReferenceType();
  if (to->isVoidType()) return has_destructor_code(given);
  if (!from->isRecordType() && !to->isRecordType()) return false;
  if (wanted->isReferenceType()) return !are_related(from, to);
  return !are_same_type(from, to) || (given->isReferenceType() && !from->getAsCXXRecordDecl()->isTriviallyCopyable());
}

} // namespace

void interpreter::add_arguments(invocation& made, const clang::FunctionProtoType* type,
                                llvm::ArrayRef<const clang::Expr*> written) {
  for (const auto [place, each] : llvm::enumerate(written))
    made.arguments.push_back(
        {evaluate(each), type && place < type->getNumParams() ? type->getParamType(place) : each->getType()});
}

value interpreter::call(const clang::CallExpr* e, const locations* into) {
  invocation made{e->getDirectCallee(), {}, e, result_object(e, into), e == discarded_};
  const clang::Expr* named = e->getCallee()->IgnoreParens();
  if (isa<clang::CXXPseudoDestructorExpr>(named))
    return evaluate(cast<clang::CXXPseudoDestructorExpr>(named)->getBase()), value();
  llvm::ArrayRef<const clang::Expr*> written(e->getArgs(), e->getNumArgs());
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(made.callee);
  const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(e);
  if (member_call && !isa<clang::MemberExpr>(named)) {
    const clang::Expr* object = member_call->getImplicitObjectArgument();
    const bool is_pointer = object->getType()->isPointerType();
    made.arguments.push_back(
        {evaluate(named),
         context().getLValueReferenceType(is_pointer ? object->getType()->getPointeeType() : object->getType())});
    add_arguments(made, nullptr, written);
    const auto here = at(e);
    return call_unseen(made, "pcc cannot see which member function is called here");
  }
  const clang::Expr* object = member_call ? member_call->getImplicitObjectArgument() : nullptr;
  if (isa<clang::CXXOperatorCallExpr>(e) && method && !method->isExplicitObjectMemberFunction())
    object = written.consume_front();
  const locations pointer = evaluate(object ? object : named).targets;
  if (object && has_object(method))
    made.arguments.push_back({{{}, pointer}, method->getFunctionObjectParameterReferenceType()});
  const clang::QualType type = made.callee ? made.callee->getType() : named->getType()->getPointeeType();
  add_arguments(made, type->getAs<clang::FunctionProtoType>(), written);

  const auto here = at(e);
  if (!made.callee) return call_pointer(pointer, type, made);
  if (isa<clang::CXXDestructorDecl>(made.callee)) {
    memory_.record(pointer, mode::write);
    return destroy(pointer, type_of(method->getParent()), false), value();
  }
  const auto* qualified = dyn_cast<clang::MemberExpr>(named);
  if (!is_dispatched(method) || (qualified && qualified->hasQualifier())) return invoke(made);
  const clang::CXXMethodDecl* known = method->getDevirtualizedMethod(object, false);
  return known ? call_each({known}, made) : call_virtual(made);
}

value interpreter::construct(const clang::CXXConstructExpr* e, const locations* into) {
  const locations whole = result_object(e, into);
  const locations object = e->getType()->isArrayType() ? each_of(whole, &location::vague) : whole;
  const clang::CXXConstructorDecl* constructor = e->getConstructor();
  invocation made{constructor, {{{{}, object}, constructor->getFunctionObjectParameterReferenceType()}}, e};
  add_arguments(made, constructor->getType()->getAs<clang::FunctionProtoType>(), {e->getArgs(), e->getNumArgs()});
  const auto here = at(nullptr);
  if (e->requiresZeroInitialization() && !constructor->getParent()->isEmpty())
    memory_.store(each_of(object, &location::vague), {}, lifetime::initial);
  invoke(made);
  return {{}, whole};
}

/// With `object`, the arguments lack one, and the callees that need one get that.
value interpreter::call_each(const function_list& callees, const invocation& made, const locations* object) {
  ++branches_;
  std::optional<value> result;
  for (const clang::FunctionDecl* callee : callees) {
    invocation one = made;
    one.callee = callee;
    one.erased_result = {};
    if (object && has_object(callee)) {
      const clang::QualType type = cast<clang::CXXMethodDecl>(callee)->getFunctionObjectParameterReferenceType();
      one.arguments.insert(
          one.arguments.begin(),
          {{{}, object->empty() ? locations{location::anywhere(type.getNonReferenceType())} : *object}, type});
    }
    if (one.arguments.size() < callee->getNumParams() + (has_object(callee) ? 1 : 0)) {
      must_run_in_order(fmt::format("pcc cannot analyse this call of {}", display_name(callee)));
      continue;
    }
    if (!made.erased_result.isNull() && needs_conversion(callee->getReturnType(), made.erased_result))
      must_run_in_order(fmt::format("pcc cannot analyse the conversions in this call of {}", display_name(callee)));
    // A std::function converts its arguments to the types of the parameters.
    for (auto [passed, parameter] :
         llvm::zip(llvm::drop_begin(one.arguments, has_object(callee) ? 1 : 0), callee->parameters())) {
      const clang::QualType from = passed.type.getNonReferenceType(), to = parameter->getType().getNonReferenceType();
      const bool was_indirect = passed.type->isReferenceType() || from->isRecordType();
      const bool is_same = are_same_type(from, to);
      if (!are_related(from, to) && (from->isRecordType() || to->isRecordType()))
        must_run_in_order(fmt::format("pcc cannot analyse the conversions in this call of {}", display_name(callee)));
      if (to->isRecordType()) {
        if (parameter->getType()->isReferenceType() || !passed.type->isReferenceType()) continue;
        const location copy = own(parameter, to).vague();
        memory_.record(passed.value.targets, passed.type->isRValueReferenceType() ? mode::write : mode::read);
        memory_.put({copy}, {{}, memory_.pointees(passed.value.targets, from)}, lifetime::initial);
        passed = {{{}, {copy}}, to};
      } else if (!is_same || was_indirect != parameter->getType()->isReferenceType()) {
        value scalar = was_indirect ? memory_.load(passed.value.targets, from) : passed.value;
        if (!is_same) scalar.number = as_type(scalar.number, to);
        const location copy = own(parameter->getType()->isReferenceType() ? parameter : nullptr, to);
        if (parameter->getType()->isReferenceType())
          memory_.put({copy}, std::exchange(scalar, {{}, {copy}}), lifetime::initial);
        passed = {scalar, parameter->getType()};
      }
    }
    const value part = invoke(one);
    if (result) join(*result, part);
    else result = part;
  }
  return result.value_or(value());
}

value interpreter::call_virtual(const invocation& made) {
  const auto* method = cast<clang::CXXMethodDecl>(made.callee);
  value result = call_each(indirect(method).overriders_of(method), made);
  // This file has the class of an exception that the iteration makes.
  const bool is_own =
      is_standard(method) && llvm::none_of(made.arguments[0].value.targets, std::mem_fn(&location::is_shared));
  if (is_own || is_sealed(method->getParent())) return result;
  invocation other = made;
  // Those of this file show what the arguments are for.
  other.arguments.clear();
  join(result, call_unseen(other, fmt::format("another file may override {}", display_name(method))));
  return result;
}

/// `type` is that of the function, or the std::function.
value interpreter::call_pointer(const locations& targets, clang::QualType type, const invocation& made) {
  value result;
  for (const location& each : followed(targets)) {
    if (each.storage == storage::own && each.object == memory_.own(0, nullptr, {}).object) continue;
    const locations none, object{each};
    if (each.storage == storage::function) {
      join(result, call_each({cast<clang::FunctionDecl>(each.decl)}, made, &none));
    } else if (!each.is_vague && each.storage != storage::unknown && each.type()->isRecordType()) {
      join(result, call_each(indirect(top().function).callables_of(each.type()), made, &object));
    } else {
      const clang::CXXRecordDecl* erased = type->getAsCXXRecordDecl();
      join(result, call_unseen(made, "pcc cannot see which function is called here"));
      join(result,
           call_each(erased ? indirect(top().function).erased_in(erased) : indirect(top().function).callables_of(type),
                     made, &none));
    }
  }
  return result;
}

value interpreter::invoke(const invocation& made) {
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > deepest_call) must_run_in_order("its calls are nested too deeply to analyse");
  const clang::FunctionDecl* callee = made.callee;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  if (in_order) return {};
  for (const argument& each : made.arguments)
    if (each.type->isReferenceType() && summary_of(callee) != summary::none) followed(each.value.targets);
  if (method && method->getParent()->isLambda() && isa<clang::CXXConversionDecl>(method)) {
    value pointer;
    for (const clang::FunctionDecl* each : indirect(top().function).callables_of(type_of(method->getParent())))
      pointer.targets.push_back({storage::function, each});
    return pointer;
  }
  if (const summary known = summary_of(callee); known != summary::none) return call_library(made, known);
  if (method && method->isTrivial()) {
    if (made.arguments.size() == 2)
      memory_.copy(made.arguments[0].value.targets, made.arguments[1].value.targets, type_of(method->getParent()),
                   isa<clang::CXXConstructorDecl>(method) ? lifetime::initial : lifetime::assigned);
    return made.arguments[0].value;
  }
  const clang::FunctionDecl* definition = nullptr;
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(callee);
  const bool is_closed =
      method && is_standard(method) &&
      (model_of(type_of(method->getParent())) != model::none || is_stream(type_of(method->getParent())));
  if (constructor && constructor->isInheritingConstructor()) {
    invocation inherited = made;
    inherited.callee = constructor->getInheritedConstructor().getConstructor();
    invoke(inherited);
    return callee->hasBody(definition) ? enter(definition, made) : value();
  }
  definition = is_closed ? nullptr : definition_of(callee);
  if (definition) return enter(definition, made);
  return call_unseen(made, fmt::format("pcc cannot see what {} does", display_name(callee)));
}

const clang::FunctionDecl* interpreter::definition_of(const clang::FunctionDecl* callee) {
  const clang::FunctionDecl* definition = whole_program().definition_of(callee);
  if (!definition || definition->isVariadic()) return nullptr;
  const clang::ASTContext& file = definition->getASTContext();
  if (&file == &callee->getASTContext()) return definition;
  const auto type_of_parameter = &clang::ValueDecl::getType;
  if (!file.getLangOpts().CPlusPlus || !are_same_type(callee->getReturnType(), definition->getReturnType()) ||
      !std::ranges::equal(callee->parameters(), definition->parameters(), are_same_type, type_of_parameter,
                          type_of_parameter))
    return nullptr;
  if (whole_program().is_own(definition)) return definition;
  has_threadprivate_ |= may_have_threadprivate(file.getSourceManager());
  puns_types |= !whole_program().stage().files->semantics_of(file).strict_aliasing;
  return definition;
}

value interpreter::enter(const clang::FunctionDecl* definition, const invocation& made) {

  const auto active =
      std::find_if(frames_.begin() + 1, frames_.end(), [&](const frame& each) { return each.function == definition; });
  const bool is_recursive = active != frames_.end();
  const int number =
      is_recursive
          ? active->number
          : frame_numbers_.try_emplace({top().number, made.key, definition}, frame_numbers_.size() + 1).first->second;
  frame callee{number, definition, {definition->param_begin(), definition->param_end()}, made.result_object};
  llvm::ArrayRef<argument> arguments = made.arguments;
  const locations object = has_object(definition) ? arguments.consume_front().value.targets : locations();
  // An activation must not take another's inner counters for its own.
  const lifetime kept = is_recursive ? lifetime::assigned : lifetime::initial;
  memory_.put({memory_.own(number, definition, {})}, {{}, object}, kept);
  for (const auto [parameter, passed] : llvm::zip(definition->parameters(), arguments))
    memory_.put({memory_.own(number, parameter, parameter->getType())}, passed.value, kept);

  if (is_recursive) {
    ++branches_;
    const clang::QualType type = definition->getReturnType();
    if (!made.result_object.empty())
      memory_.put(each_of(made.result_object, &location::vague), {{}, memory_.pointees(active->result_object, type)},
                  kept);
  } else {
    const auto hidden = unwritten();
    frames_.push_back(std::move(callee));
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition))
      for (const clang::CXXCtorInitializer* each : constructor->inits()) {
        if (isa<clang::CXXInheritedCtorInitExpr>(each->getInit())) continue;
        const clang::FieldDecl* field = each->getAnyMember();
        const locations part = each_of(self(), [&](const location& whole) {
          return !field ? whole : each->isIndirectMemberInitializer() ? whole.vague() : whole.member(field);
        });
        initialise(part, field ? field->getType() : each->getInit()->getType(), each->getInit());
      }
    execute(definition->getBody());
    frames_.pop_back();
  }
  if (definition->getReturnType()->isRecordType()) return {{}, made.result_object};
  return memory_.peek({memory_.own(number, definition->getBody(), {})}, context().VoidPtrTy);
}

/// What follows matters only where the program vouches for the function.
value interpreter::call_unseen(const invocation& made, const std::string& what) {
  unseen(what);
  const auto* type = made.callee ? made.callee->getType()->getAs<clang::FunctionProtoType>() : nullptr;
  may_throw |= !type || !type->isNothrow();
  for (const argument& each : made.arguments) {
    const bool is_pointer = each.type->isPointerType();
    if (each.type->isReferenceType() || is_pointer) {
      // A function may well use its own part of an array that it is given.
      locations objects = each.value.targets;
      std::erase_if(objects, [&](const location& at) {
        return is_pointer && !at.path.empty() && at.path.back().kind == step::kind::element &&
               symbols_.is_uniform(at.path.back().index);
      });
      memory_.record(objects, each.type->getPointeeType().isConstQualified() ? mode::read : mode::write);
    }
    if (each.type->isRecordType()) memory_.escape(memory_.pointees(each.value.targets, each.type));
    else if (const auto pointee = each.type->getPointeeType(); !pointee.isNull() && !pointee.isConstQualified())
      memory_.escape(each.value.targets);
  }
  return unknown_result(type ? type->getReturnType() : context().VoidPtrTy, made.result_object);
}

void interpreter::deallocate(const locations& containers, const clang::CXXRecordDecl* allocator) {
  const auto named = [&](llvm::StringRef name) { return allocator->lookup(&context().Idents.get(name)); };
  const auto found = named("deallocate");
  const auto* method = found.isSingleResult() ? found.find_first<clang::CXXMethodDecl>() : nullptr;
  if (!method || !named("destroy").empty() || allocator->getNumBases() > 0)
    return unseen(fmt::format("pcc cannot analyse how '{}' gives back memory", identifier_of(allocator)));
  const value inside{{}, each_of(containers, &location::vague)};
  invocation made{method, {}, method};
  if (has_object(method)) made.arguments.push_back({inside, method->getFunctionObjectParameterReferenceType()});
  for (const clang::ParmVarDecl* each : method->parameters())
    made.arguments.push_back({each->getType()->isIntegerType() ? value() : inside, each->getType()});
  invoke(made);
}

/// Unless `is_complete`, the objects may be of a derived class.
void interpreter::destroy(const locations& objects, clang::QualType type, bool is_complete) {
  if (objects.empty() || type.isNull() || in_order) return;
  if (type.isDestructedType() && has_hidden_part(type)) unseen("pcc cannot see which destructor is called here");
  if (!has_destructor_code(type)) return;
  const clang::QualType plain = type.getCanonicalType().getUnqualifiedType();
  if (llvm::count(being_destroyed_, plain) > 1) return;
  being_destroyed_.push_back(plain);
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const clang::CXXDestructorDecl* destructor = record ? record->getDestructor() : nullptr;
  const auto destructor_call = [&](const clang::CXXDestructorDecl* callee) {
    return invocation{callee, {{{{}, objects}, callee->getFunctionObjectParameterReferenceType()}}, callee};
  };
  if (is_view(type)) {
    locations owned = memory_.peek(objects, type).targets;
    // A copy of a shared owner is not the last one.
    if (!is_std(type, {"unique_ptr"}) && llvm::none_of(objects, std::mem_fn(&location::is_shared)))
      std::erase_if(owned, std::mem_fn(&location::is_shared));
    if (pointee_of(type).isNull() && llvm::any_of(owned, std::mem_fn(&location::is_shared)))
      unseen("pcc cannot see which destructor is called here");
    if (!owned.empty() && has_own_delete(pointee_of(type)))
      unseen("pcc cannot analyse the program's own operator delete");
    destroy(owned, pointee_of(type), false);
  } else if (!is_complete && is_dispatched(destructor)) {
    if (!is_sealed(record)) unseen(fmt::format("another file may derive a class from '{}'", identifier_of(record)));
    for (const clang::FunctionDecl* each : indirect(destructor).overriders_of(destructor))
      destroy(objects, type_of(cast<clang::CXXMethodDecl>(each)->getParent()));
  } else if (!record || model_of(type) != model::none) {
    if (const clang::CXXRecordDecl* allocator = own_allocator_of(type)) deallocate(objects, allocator);
    for (const clang::QualType part : parts_of(type)) destroy(each_of(objects, &location::vague), part);
  } else {
    if (destructor && destructor->isUserProvided()) invoke(destructor_call(destructor));
    for (const clang::CXXBaseSpecifier& base : record->bases()) destroy(objects, base.getType());
    for (const clang::FieldDecl* field : record->fields())
      if (!record->isUnion())
        destroy(each_of(objects, [&](const location& each) { return each.member(field); }), field->getType());
  }
  being_destroyed_.pop_back();
}

} // namespace pcc::frontend::sharing
