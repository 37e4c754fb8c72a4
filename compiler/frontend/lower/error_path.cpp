// Statements that are sure to end the program. The kernel records their arguments, and the host makes the calls.
#include "frontend/lower/lowering.hpp"

#include <clang/AST/Mangle.h>

namespace pcc::frontend {
namespace {

std::string symbol_of(const clang::FunctionDecl* function) {
  std::string name = clang::ASTNameGenerator(function->getASTContext()).getName(function);
  if (name == "__builtin_trap") return "abort";
  const std::string_view prefix = "__builtin_";
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

/// The library leaves the attribute off some of the functions that throw for it.
bool never_returns(const clang::FunctionDecl* function) {
  return function->isNoReturn() || (function->isInStdNamespace() && identifier_of(function).starts_with("__throw_"));
}

/// The C library says that `exit`, `abort` and a failed `assert` do not.
bool may_throw(const clang::FunctionDecl* function) {
  const auto* type = function->getType()->getAs<clang::FunctionProtoType>();
  return function->getASTContext().getLangOpts().CXXExceptions && !function->hasAttr<clang::NoThrowAttr>() &&
         !(type && type->isNothrow());
}

} // namespace

bool lowering::ends_program(const clang::Stmt* s) const {
  if (const auto* braces = dyn_cast<clang::CompoundStmt>(s))
    return !braces->body_empty() && ends_program(braces->body_back());
  const auto* e = dyn_cast<clang::Expr>(s);
  if (!e) return false;
  e = unwrap(e);
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(e))
    return binary->isCommaOp() && ends_program(binary->getRHS());
  const auto* invocation = dyn_cast<clang::CallExpr>(e);
  const clang::FunctionDecl* callee = invocation ? invocation->getDirectCallee() : nullptr;
  return callee && never_returns(callee) && identifier_of(callee) != "__builtin_unreachable";
}

bool lowering::runs_on_host(const clang::FunctionDecl* callee) const {
  const bool in_a_library = callee->getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration;
  // Such as std::__throw_bad_optional_access.
  const bool only_throws = never_returns(callee) && callee->isInStdNamespace() && !callee->isTemplateInstantiation();
  if (callee->hasBody() && !in_a_library && !only_throws) return false;
  return never_returns(callee) || (error_path_ && error_path_->conditional_depth == conditional_depth_);
}

lowering::returned lowering::host_call(const clang::CallExpr* e, const clang::FunctionDecl* callee) {
  const bool continues_path = error_path_ && error_path_->conditional_depth == conditional_depth_;
  const std::optional<error_path> outer =
      continues_path ? std::nullopt : std::exchange(error_path_, error_path{.conditional_depth = conditional_depth_});
  ir::host_call made{.symbol = symbol_of(callee)};
  if (never_returns(callee) && callee->isInlined()) result_.inline_callees.push_back(callee);
  if (const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(e))
    made.arguments.push_back(host_argument(member_call->getImplicitObjectArgument()));
  for (const clang::Expr* argument : e->arguments()) made.arguments.push_back(host_argument(argument));
  if (callee->isVariadic()) made.fixed_arguments = callee->getNumParams();
  if (!callee->getReturnType()->isVoidType()) made.result = required_type(callee->getReturnType());

  std::vector<ir::host_call>& calls = error_path_.value().calls;
  const expr result =
      made.result ? ir::call(*made.result, ir::intrinsic::call_result, {ir::integer(std::ssize(calls))}) : nullptr;
  calls.push_back(std::move(made));
  if (never_returns(callee)) {
    result_.region.may_throw |= may_throw(callee);
    end_error_path();
  }
  if (!continues_path) error_path_ = outer;
  return {result};
}

ir::expr lowering::host_argument(const clang::Expr* e) {
  if (const clang::FunctionDecl* function = known_function(e))
    return ir::call(ir::type::pointer, ir::intrinsic::function_address, {}, symbol_of(function));
  expr value = e->isGLValue() ? lvalue(e).pointer : scalar(e);
  const ir::array* table = value->op == ir::op::address ? value->array : nullptr;
  if (value->op == ir::op::constant || (table && table->space == ir::space::constant) ||
      value->callee == ir::intrinsic::call_result)
    return value;
  // The slots hold any type's bits, so that all the paths of a loop can share them.
  error_path& path = error_path_.value();
  std::vector<expr>& values = path.values;
  const ir::type bits = ir::is_float(value->type) ? ir::unsigned_of(value->type) : value->type;
  const bool is_text =
      path.is_recorded && e->getType()->isPointerType() && e->getType()->getPointeeType()->isCharType();
  if (is_text) path.texts[values.size()] = value;
  values.push_back(
      value->type == ir::type::pointer
          ? ir::call(ir::type::i64, is_text ? ir::intrinsic::text_address : ir::intrinsic::host_address, {value})
          : ir::convert(ir::type::i64, ir::bit_cast(bits, value)));
  const expr slot = ir::use(parallelise::failure_variable(result_.region, values.size() + 1));
  return ir::bit_cast(value->type,
                      ir::convert(bits, is_text ? ir::call(ir::type::i64, ir::intrinsic::text_at, {slot}) : slot));
}

void lowering::end_error_path() {
  ir::region& region = result_.region;
  error_path& path = error_path_.value();
  if (iteration_label_ == 0) refuse("end the program before the loop starts");
  if (region.launch) return record_path(true);
  region.error_paths.push_back(std::exchange(path.calls, {}));
  ir::append(*out_, parallelise::take_error_path(region, std::ssize(region.error_paths), std::exchange(path.values, {}),
                                                 iteration_label_, here_));
}

} // namespace pcc::frontend
