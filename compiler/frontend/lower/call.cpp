// Calls. Those that function.cpp does not take are inlined here.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/library_model.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// The object that a member function is called on, and the other arguments.
struct call_parts {
  const clang::Expr* object = nullptr;
  llvm::ArrayRef<const clang::Expr*> arguments;

  call_parts(const clang::CallExpr* e, const clang::FunctionDecl* callee) : arguments(e->getArgs(), e->getNumArgs()) {
    const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
    if (const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(e))
      object = member_call->getImplicitObjectArgument();
    else if (method && !method->isExplicitObjectMemberFunction() && isa<clang::CXXOperatorCallExpr>(e))
      object = arguments.consume_front();
  }
};

template <class Kind> const Kind* first_in(const clang::Stmt* code) {
  const Kind* found = nullptr;
  for_each_stmt(code, [&](const clang::Stmt* s) { found = found ? found : dyn_cast<Kind>(s); });
  return found;
}

/// std::sort ends with an insertion sort, in two forms for speed. One is enough.
const clang::FunctionDecl* simplest_form(const clang::FunctionDecl* callee) {
  if (callee->isInStdNamespace() && identifier_of(callee) == "__final_insertion_sort")
    for_each_stmt(callee->getBody(), [&](const clang::Stmt* s) {
      const auto* inner = dyn_cast<clang::CallExpr>(s);
      const clang::FunctionDecl* part = inner ? inner->getDirectCallee() : nullptr;
      if (part && identifier_of(part) == "__insertion_sort") callee = part;
    });
  return callee;
}

} // namespace

lowering::returned lowering::call(const clang::CallExpr* e, const place* to) {
  const auto located = at(e);
  if (isa<clang::CXXPseudoDestructorExpr>(e->getCallee()->IgnoreParens())) return {};
  const clang::FunctionDecl* callee = callee_of(e);
  if (!callee) {
    const call_parts parts(e, e->getDirectCallee());
    return indirect_call(e, parts.object, parts.arguments, to);
  }
  // An empty std::function is one more target that the kernel lacks, and the loop throws when it runs in order.
  if (identifier_of(callee) == "__throw_bad_function_call" && can_abort())
    return abort_if(ir::boolean(true), abort_reason::unknown_function), returned{};
  // What a buffer does to bring the host's copy up to date has no place in a kernel.
  if (identifier_of(callee).starts_with("on_host") && is_in_namespace(callee, "pcc")) return {};
  for (const auto special : {&lowering::openmp_call, &lowering::context_call, &lowering::atomic_call,
                             &lowering::output_call, &lowering::allocation_call})
    if (auto result = (this->*special)(e, callee)) return *result;
  if (auto result = builtin(e, callee, to)) return *result;
  if (runs_on_host(callee)) return host_call(e, callee);
  callee = simplest_form(callee);
  // Clang's evaluator takes another path through the library's functions than a running program does.
  if (callee->isConstexpr() && !isa<clang::CXXMemberCallExpr>(e) && e->isPRValue() &&
      (e->getNumArgs() == 0 || !is_library(callee) || isa<clang::UserDefinedLiteral>(e))) {
    if (to && initialize_constant(*to, e)) return {};
    if (expr value = evaluate(e)) return {value};
  }

  const call_parts parts(e, callee);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const auto* operator_call = dyn_cast<clang::CXXOperatorCallExpr>(e);
  const bool right_first = operator_call && operator_call->isAssignmentOp();
  std::vector<place> arguments;
  if (right_first) arguments = arguments_for(callee, parts.arguments);
  std::optional<place> self;
  if (parts.object) self = parts.object->getType()->isPointerType() ? pointee(parts.object) : lvalue(parts.object);
  if (const auto* named = dyn_cast_or_null<clang::CXXMethodDecl>(e->getDirectCallee());
      self && named && named != method)
    self = self->at(-offset_of_base(method->getParent(), named->getParent()).value_or(0));
  if (!right_first) arguments = arguments_for(callee, parts.arguments);

  if (self && callee->getOverloadedOperator() == clang::OO_Subscript && operator_call && is_library(callee) &&
      arguments.size() == 1 && callee->getParamDecl(0)->getType()->isIntegerType())
    check_subscript(e, parts.object, *self, arguments[0]);
  if (self && callee->isTrivial()) {
    if (!arguments.empty()) {
      const auto assigned = at(parts.object);
      copy(*self, arguments[0], context().getCanonicalTagType(method->getParent()));
    }
    return {self->pointer, self->name};
  }
  if (!self && !to)
    if (auto result = call_function(callee, arguments)) return *result;
  returned result = inline_call(callee, self, arguments, to);
  if (self && llvm::is_contained({"front", "back"}, identifier_of(callee)) && e->isGLValue())
    if (const expr nothing = container_index(e, parts.object, *self, std::nullopt))
      result.value = ir::advance(result.value, nothing);
  if (self && result.name.empty() && is_std(e->getType(), {"vector", "span", "array"})) result.name = self->name + "[]";
  if (self && result.name.empty() && e->getType()->isArrayType()) result.name = self->name;
  return result;
}

const clang::FunctionDecl* lowering::callee_of(const clang::CallExpr* e) {
  const clang::FunctionDecl* callee = e->getDirectCallee();
  if (!callee) callee = known_function(e->getCallee());
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  if (method && method->isLambdaStaticInvoker()) return nullptr;
  const auto* member = dyn_cast<clang::MemberExpr>(e->getCallee()->IgnoreParens());
  if (!method || !method->isVirtual() || (member && member->hasQualifier())) return callee;
  const clang::CXXMethodDecl* known = method->getDevirtualizedMethod(call_parts(e, callee).object, false);
  const bool is_plain = known && offset_of_base(known->getParent(), method->getParent()) &&
                        clang::ASTContext::hasSameType(known->getReturnType(), method->getReturnType());
  return is_plain ? known : nullptr;
}

/// The function that a pointer or a reference is sure to name.
const clang::FunctionDecl* lowering::known_function(const clang::Expr* e) {
  e = unwrap(e->IgnoreParenImpCasts());
  if (!e->getType()->isFunctionType() && !e->getType()->isFunctionPointerType()) return nullptr;
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(e)) return known_function(unary->getSubExpr());
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(e)) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(name->getDecl())) return function;
    const auto& variables = frames_.back().variables;
    if (const auto bound = variables.find(name->getDecl()); bound != variables.end()) return bound->second.function;
  }
  clang::Expr::EvalResult result;
  if (!e->EvaluateAsRValue(result, context()) || result.HasSideEffects || !result.Val.isLValue()) return nullptr;
  return dyn_cast_or_null<clang::FunctionDecl>(result.Val.getLValueBase().dyn_cast<const clang::ValueDecl*>());
}

std::vector<place> lowering::arguments_for(const clang::FunctionDecl* callee,
                                           llvm::ArrayRef<const clang::Expr*> arguments) {
  const clang::FunctionDecl* definition = callee->isTrivial() ? callee : definition_of(callee);
  if (arguments.size() < definition->getNumParams())
    refuse(fmt::format("call {} with fewer arguments than it has parameters", display_name(callee)), "pass them all");
  std::vector<place> bound;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (k >= definition->getNumParams()) {
      discard(arguments[k]);
      continue;
    }
    const clang::ParmVarDecl* parameter = definition->getParamDecl(k);
    clang::QualType type = parameter->getType();
    if (type->isRecordType() && &parameter->getASTContext() != &context())
      type = arguments[k]->getType().getUnqualifiedType();
    const auto located = at(arguments[k]);
    if (const auto* function = known_function(arguments[k]);
        function && (type.getNonReferenceType()->isFunctionType() || type.getNonReferenceType().isConstQualified() ||
                     is_only_read(parameter, definition->getBody()))) {
      bound.push_back({.function = function});
    } else if (type->isReferenceType()) {
      bound.push_back(lvalue(arguments[k]));
    } else {
      bound.push_back(new_object(is_library(definition) ? "" : parameter->getNameAsString(), type));
      initialize(bound.back(), type, arguments[k]);
      destroy_later(bound.back(), type);
    }
  }
  return bound;
}

const clang::FunctionDecl* lowering::definition_of(const clang::FunctionDecl* callee) {
  const std::string name = display_name(callee);
  const clang::FunctionDecl* definition = whole_program().definition_of(callee);
  if (!definition) {
    if (is_library(callee) || callee->getBuiltinID() != 0) refuse("call " + name);
    const missing_body missing = whole_program().why_undefined(callee);
    refuse_until_linked(fmt::format("call {}, {}", name, missing.cause), missing.fix);
  }
  if (&definition->getASTContext() != &callee->getASTContext()) check_declaration(callee, definition);
  if (!whole_program().is_own(definition)) result_.other_files.insert(&definition->getASTContext());
  if (definition->isVariadic() && !is_library(definition))
    refuse(fmt::format("call {}, which takes a variable number of arguments", name));
  return definition;
}

int lowering::chain_into(const clang::FunctionDecl* callee) {
  return frames_.back().library ? frames_.back().call : sites_.add_call(here_, callee);
}

// std::sort partitions a long range recursively, and turns to heap sort where that goes too deep. A device turns to it
// at once.
void lowering::function_body(const clang::FunctionDecl* function) {
  if (append_in_place(function)) return;
  const bool partitions = function->isInStdNamespace() && identifier_of(function) == "__introsort_loop";
  const auto* while_long = partitions ? first_in<clang::WhileStmt>(function->getBody()) : nullptr;
  const auto* if_too_deep = while_long ? first_in<clang::IfStmt>(while_long->getBody()) : nullptr;
  if (!if_too_deep || mentions_of(function->getParamDecl(2), if_too_deep->getCond()) == 0)
    return statement(function->getBody());
  choose(condition_of(while_long->getCond()), [&] { statement(if_too_deep->getThen()); }, [] {});
}

lowering::returned lowering::inline_call(const clang::FunctionDecl* callee, std::optional<place> self,
                                         const std::vector<place>& arguments, const place* to) {
  if (skips_owner_count(callee, self, arguments)) return {};
  const clang::FunctionDecl* function = definition_of(callee);
  if (plan_ && plan_->cycles.contains(function)) return recursive_call(function, self, arguments, to);
  const auto depth = std::ranges::count(std::next(frames_.begin()), frames_.end(), function, &frame::function);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  // It calls itself once for each further draw that the range needs, and three draws of any standard engine fill 64
  // bits.
  const bool draws_again =
      method && identifier_of(method->getParent()) == "uniform_int_distribution" && is_library(method);
  if (depth > 0 && !draws_again) note_recursion(function);
  if (depth > 2) {
    const llvm::SaveAndRestore<std::optional<error_path>> path(error_path_, error_path{.calls = {{.symbol = "abort"}}});
    end_error_path();
    return {ir::zero(required_type(function->getReturnType()))};
  }
  return inline_body(function, std::move(self), arguments, to);
}

lowering::returned lowering::inline_body(const clang::FunctionDecl* function, std::optional<place> self,
                                         const std::vector<place>& arguments, const place* to) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  size_.calls_deep = std::max(size_.calls_deep, frames_.size());
  if (frames_.size() > deepest_call) refuse(fmt::format("follow calls more than {} deep", deepest_call));

  result_.has_inner_rows |= isa<clang::CXXConstructorDecl>(function) && !function->isTrivial() &&
                            identifier_of(frames_.back().function) != "local_array" &&
                            is_std(context().getCanonicalTagType(method->getParent()), {"span"});

  const clang::QualType type = function->getReturnType();
  frame entered{.function = function,
                .library = is_library(function),
                .call = chain_into(function),
                .self = std::move(self),
                .return_label = symbols_.new_label(),
                .cleanups = cleanups_.size()};
  if (!type->isVoidType()) entered.result = to ? *to : new_object("", type);
  for (std::size_t k = 0; k < arguments.size(); ++k) entered.variables[function->getParamDecl(k)] = arguments[k];
  frames_.push_back(std::move(entered));
  const std::size_t outer_objects = live_objects_.size();
  {
    const llvm::SaveAndRestore<std::optional<place>> object(initialized_object_, std::nullopt),
        list(aggregate_, std::nullopt);
    for (const clang::ParmVarDecl* parameter : function->parameters()) evaluate_lengths(parameter->getType());
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) initialize_members(constructor);
    if (isa<clang::CXXDestructorDecl>(function)) set_vtables(this_place(), method->getParent());
    emit(ir::scope{frames_.back().return_label, collect([&] { function_body(function); })});
    if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(function))
      destroy_members(this_place(), destructor->getParent());
  }
  const frame left = std::move(frames_.back());
  frames_.pop_back();
  live_objects_.resize(outer_objects);
  if (!left.result || to) return {};
  return {read(*left.result, type), left.result_name};
}

} // namespace pcc::frontend
