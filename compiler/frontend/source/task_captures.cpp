// Follows a function's statements in order, from each host task to whatever may wait for it.
#include "frontend/source/task_captures.hpp"

#include "frontend/source/effects.hpp"

namespace pcc::frontend {
namespace {

bool calls(const clang::Stmt* s, std::initializer_list<std::string_view> names, bool only_pcc = true) {
  const clang::FunctionDecl* callee = callee_of(s);
  return callee && llvm::is_contained(names, identifier_of(callee)) && (!only_pcc || is_in_namespace(callee, "pcc"));
}

bool is_buffer_element(const clang::Stmt* s) {
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(s);
  return call && call->getOperator() == clang::OO_Subscript && call->getDirectCallee() &&
         is_in_namespace(call->getDirectCallee(), "pcc");
}

/// What an assignment or an increment changes, less any members.
const clang::Expr* object_changed_by(const clang::Stmt* s) {
  const clang::Expr* target = target_of(s);
  if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(s); call && call->getOperator() == clang::OO_Equal)
    target = call->getArg(0);
  while (const auto* member = target ? dyn_cast<clang::MemberExpr>(target->IgnoreParenImpCasts()) : nullptr)
    target = member->isArrow() ? nullptr : member->getBase();
  return target ? target->IgnoreParenImpCasts() : nullptr;
}

/// The lambda that an argument is, or that its variable starts as.
const clang::LambdaExpr* lambda_of(const clang::Expr* argument) {
  argument = argument->IgnoreUnlessSpelledInSource();
  if (const auto* named = dyn_cast_or_null<clang::VarDecl>(named_by(argument)); named && named->getInit())
    argument = named->getInit()->IgnoreUnlessSpelledInSource();
  return dyn_cast<clang::LambdaExpr>(argument);
}

class capture_checker {
public:
  capture_checker(const found_loops& found, sites& places) : found_(found), places_(places) {}

  void check(const clang::FunctionDecl* function) {
    if (!contains(function->getBody(), [](const clang::Stmt* s) { return calls(s, {"host_task"}); })) return;
    has_wraps_ = contains(function->getBody(), [](const clang::Stmt* s) { return calls(s, {"wrap"}); });
    exposed_.clear();
    follow(function->getBody());
    for (const clang::ParmVarDecl* parameter : function->parameters()) end(parameter, function->getEndLoc());
  }

private:
  /// A loop over buffers alone returns at once. One with any other result waits for what it reads.
  static bool loop_waits(const clang::Stmt* loop) {
    std::set<const clang::Decl*> own;
    bool waits = false;
    for_each_stmt(loop, [&](const clang::Stmt* s) {
      if (const auto* declarations = dyn_cast<clang::DeclStmt>(s))
        own.insert(declarations->decl_begin(), declarations->decl_end());
      if (const clang::Expr* target = object_changed_by(s))
        waits |= !is_buffer_element(target) && !own.contains(named_by(target));
    });
    return waits;
  }

  [[nodiscard]] bool is_marked(const clang::Stmt* s) const {
    return isa<clang::AttributedStmt>(s) && std::ranges::count(found_.loops, s, &marked_loop::marked) > 0;
  }

  /// Whether `s` may wait for a task, leaving its parts aside.
  bool waits(const clang::Stmt* s) {
    if (is_marked(s)) return loop_waits(s);
    if (is_buffer_element(s) || calls(s, {"view", "edit", "overwrite", "begin", "put", "stream_task"}) ||
        calls(s, {"wait", "wait_for", "wait_until", "get", "join", "acquire", "arrive_and_wait", "load"}, false))
      return true;
    const clang::FunctionDecl* callee = isa<clang::CallExpr>(s) ? callee_of(s) : nullptr;
    if (callee == nullptr || calls(s, {"host_task"}) || (is_library(callee) && !is_in_namespace(callee, "pcc")))
      return false;
    if (!callee->hasBody()) return !is_library(callee);
    if (!waiting_functions_.try_emplace(callee, false).second) return waiting_functions_[callee];
    return waiting_functions_[callee] = any_part_waits(callee->getBody());
  }

  bool any_part_waits(const clang::Stmt* s) {
    if (s == nullptr || isa<clang::LambdaExpr>(s)) return false;
    return waits(s) || (!is_marked(s) && llvm::any_of(s->children(), [&](auto* part) { return any_part_waits(part); }));
  }

  void follow(const clang::Stmt* s) {
    if (s == nullptr || isa<clang::LambdaExpr>(s)) return;
    if (!is_marked(s)) follow_parts(s);
    if (calls(s, {"host_task"})) start_task(cast<clang::CallExpr>(s));
    else if (!exposed_.empty() && waits(s)) exposed_.clear();
    else report(named_by(object_changed_by(s)), "changes", s->getBeginLoc());

    if (!isa<clang::CompoundStmt, clang::ForStmt>(s)) return;
    for (const clang::Stmt* part : s->children())
      if (const auto* declarations = dyn_cast_or_null<clang::DeclStmt>(part))
        for (const clang::Decl* each : declarations->decls()) end(each, s->getEndLoc());
  }

  void follow_parts(const clang::Stmt* s) {
    if (const auto* counted = dyn_cast<clang::ForStmt>(s)) {
      follow(counted->getInit());
      for (int round = 0; round < 2; ++round)
        follow(counted->getCond()), follow(counted->getBody()), follow(counted->getInc());
    } else if (const auto* branch = dyn_cast<clang::IfStmt>(s)) {
      follow(branch->getInit()), follow(branch->getCond());
      const auto before = exposed_;
      follow(branch->getThen());
      auto after_then = std::exchange(exposed_, before);
      follow(branch->getElse());
      // A wait on either side counts, since the condition may say whether there was a task.
      for (const auto& [variable, capture] : before)
        if (after_then.erase(variable) == 0) exposed_.erase(variable);
      exposed_.merge(after_then);
    } else {
      for (int round = isa<clang::WhileStmt, clang::DoStmt>(s) ? 0 : 1; round < 2; ++round)
        for (const clang::Stmt* part : s->children()) follow(part);
      if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(s)) end(ranged->getLoopVariable(), s->getEndLoc());
    }
  }

  void start_task(const clang::CallExpr* call) {
    const clang::LambdaExpr* lambda =
        call->getNumArgs() == 0 ? nullptr : lambda_of(call->getArg(call->getNumArgs() - 1));
    if (lambda == nullptr) return;
    for (const clang::LambdaCapture& capture : lambda->captures())
      if (capture.capturesVariable() && capture.getCaptureKind() == clang::LCK_ByRef &&
          !capture.getCapturedVar()->getType()->isReferenceType())
        exposed_.emplace(capture.getCapturedVar(), capture.getLocation());
  }

  /// The end of a wrap waits for its tasks too.
  void end(const clang::Decl* variable, clang::SourceLocation where) {
    if (!has_wraps_) report(variable, "ends", where);
  }

  void report(const clang::Decl* variable, std::string_view event, clang::SourceLocation where) {
    const auto found = exposed_.find(variable);
    if (found == exposed_.end()) return;
    const unsigned line = variable->getASTContext().getSourceManager().getPresumedLineNumber(where);
    places_.warn({places_.add(found->second, {}),
                  fmt::format("this host task refers to '{}', which {} on line {} while the task may not have run; "
                              "capture it by value, or call pcc::wait() first",
                              identifier_of(cast<clang::NamedDecl>(variable)), event, line)});
    exposed_.erase(found);
  }

  const found_loops& found_;
  sites& places_;
  bool has_wraps_ = false;
  std::map<const clang::Decl*, clang::SourceLocation> exposed_; ///< What unfinished tasks refer to, and where.
  std::map<const clang::FunctionDecl*, bool> waiting_functions_;
};

} // namespace

void check_task_captures(const found_loops& found, sites& places) {
  std::vector<const clang::FunctionDecl*> functions(found.functions.begin(), found.functions.end());
  std::ranges::sort(functions, {}, &clang::FunctionDecl::getLocation);
  capture_checker checker(found, places);
  for (const clang::FunctionDecl* function : functions)
    if (function->getBody() != nullptr && !function->isDependentContext()) checker.check(function);
}

} // namespace pcc::frontend
