#include "frontend/rewrite/resume.hpp"

namespace pcc::frontend {

const clang::Stmt* init_of(const clang::Stmt* loop) {
  if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop)) return ranged->getInit();
  return isa<clang::ForStmt>(loop) ? cast<clang::ForStmt>(loop)->getInit() : nullptr;
}

void skip_iterations_done(const marked_loop& loop, site_context& context) {
  const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop.loop);
  if (!ranged) return;
  source_editor& editor = context.editor;
  const clang::SourceLocation from = editor.after(ranged->getColonLoc()), to = editor.before(ranged->getRParenLoc());
  if (from.isInvalid() || to.isInvalid() ||
      isa<clang::CXXStdInitializerListExpr>(ranged->getRangeInit()->IgnoreImplicit()))
    throw ir::refusal(
        {context.places.add(ranged->getRangeInit()), "pcc cannot end a parallel loop over this range early"},
        {{context.places.add(loop.marked), "give the range a name before the loop"}});
  context.code.headers.insert("resume");
  editor.insert(from, fmt::format(" ::pcc::detail::resume_at{{{}pcc_iterations_done()}}.in((",
                                  loop.function->isConstexpr() ? "__builtin_is_constant_evaluated() ? 0 : " : ""));
  editor.insert(to, "))");
}

} // namespace pcc::frontend
