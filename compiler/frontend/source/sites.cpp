#include "frontend/source/sites.hpp"

#include <clang/Frontend/TextDiagnostic.h>

namespace pcc::frontend {

ir::location sites::add(clang::SourceLocation point, clang::SourceRange range, int call_chain,
                        const clang::ASTContext* file) {
  if (!file) file = &context_;
  const clang::SourceManager& sources = file->getSourceManager();
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getFileLoc(point));
  sites_.push_back({point, range, call_chain, file});
  return {.file = &*files_->insert(presumed.isValid() ? presumed.getFilename() : "").first,
          .line = presumed.isValid() ? static_cast<int>(presumed.getLine()) : 0,
          .site = static_cast<int>(sites_.size())};
}

ir::location sites::add(const clang::Stmt* s, int call_chain, const clang::ASTContext* file) {
  const auto* e = dyn_cast<clang::Expr>(s);
  const bool points_inside = e && isa<clang::BinaryOperator, clang::CXXMemberCallExpr>(e);
  return add(points_inside ? e->getExprLoc() : s->getBeginLoc(), s->getSourceRange(), call_chain, file);
}

int sites::add_call(const ir::location& at, const clang::FunctionDecl* callee) {
  calls_.push_back({site_of(at), callee});
  return static_cast<int>(calls_.size()) - 1;
}

sites sites::for_function(const clang::FunctionDecl* function) const {
  sites own(function->getASTContext());
  own.files_ = files_;
  return own;
}

ir::location sites::add_copy(const ir::location& at, const sites& function, int call_chain) {
  sites_.push_back(site_of(at));
  const ir::location made{at.file, at.line, static_cast<int>(sites_.size())};
  // The function's first call is the one that it was lowered from.
  const auto moved = [&, first = static_cast<int>(calls_.size())](int link) {
    return link <= 0 ? call_chain : first + link - 1;
  };
  const auto copied = [&](site each) { return each.call = moved(each.call), each; };
  for (const call& each : llvm::drop_begin(function.calls_)) calls_.push_back({copied(each.at), each.callee});
  for (const site& each : function.sites_) sites_.push_back(copied(each));
  return made;
}

sites::site sites::site_of(const ir::location& where) const {
  return where.site > 0 ? sites_[where.site - 1] : site{{}, {}, -1, &context_};
}

std::string sites::text_at(const ir::location& where) const {
  const clang::ASTContext& file = *site_of(where).file;
  const clang::SourceManager& sources = file.getSourceManager();
  const clang::SourceRange range = site_of(where).range;
  const auto text_of = [&](clang::CharSourceRange tokens) {
    return clang::Lexer::getSourceText(tokens, sources, file.getLangOpts()).str();
  };
  const std::string text = text_of(clang::CharSourceRange::getTokenRange(range));
  return text.empty() ? text_of(sources.getExpansionRange(range)) : text;
}

std::string sites::excerpt(const clang::Stmt* s) {
  constexpr std::size_t longest = 60;
  const std::string text = text_at(add(s));
  const std::size_t end = std::min(text.find('\n'), longest);
  return end < text.size() ? text.substr(0, end) + " ..." : text;
}

void sites::say(clang::DiagnosticsEngine::Level level, clang::SourceLocation at, const std::string& text) {
  clang::DiagnosticsEngine& engine = context_.getDiagnostics();
  engine.Report(at, engine.getCustomDiagID(level, "%0")) << text;
}

// A diagnostics engine knows the locations of only one file.
void sites::note(const site& at, const std::string& text) {
  if (at.file == &context_) return say(clang::DiagnosticsEngine::Note, at.point, text);
  clang::TextDiagnostic(llvm::errs(), at.file->getLangOpts(), context_.getDiagnostics().getDiagnosticOptions())
      .emitDiagnostic(at.file->getFullLoc(at.point), clang::DiagnosticsEngine::Note, text, {}, {});
}

sites::site sites::in_own_file(site place) const {
  while (place.file != &context_) place = place.call < 0 ? site_of({}) : calls_[place.call].at;
  return place;
}

void sites::report(const ir::refusal& refusal, const clang::FunctionDecl* function, clang::SourceLocation directive) {
  const bool stays_openmp = directive.isValid();
  const site place = site_of(refusal.error.where);
  const clang::SourceLocation point = stays_openmp ? directive : in_own_file(place).point;
  if (!reported_.insert(point).second || (stays_openmp && context_.getDiagnostics().getIgnoreAllWarnings())) return;
  if (stays_openmp) say(clang::DiagnosticsEngine::Warning, point, "this loop stays OpenMP: " + refusal.error.text);
  else say(clang::DiagnosticsEngine::Error, point, refusal.error.text);
  if (point != place.point || place.file != &context_) note(place, "the cause is here");
  for (int link = place.call; link >= 0; link = calls_[link].at.call)
    note(calls_[link].at, display_name(calls_[link].callee) + " is called here");
  for (const ir::remark& each : refusal.notes)
    if (!stays_openmp || each.text.find("[[parallel") == std::string::npos) note(site_of(each.where), each.text);
  if (function && function->isTemplateInstantiation() && function->getPointOfInstantiation().isValid())
    say(clang::DiagnosticsEngine::Note, function->getPointOfInstantiation(),
        display_name(function) + " is instantiated here");
}

void sites::warn(const ir::remark& remark, const std::vector<ir::remark>& notes) {
  const site place = in_own_file(site_of(remark.where));
  if (!reported_.insert(place.point).second || context_.getDiagnostics().getIgnoreAllWarnings()) return;
  say(clang::DiagnosticsEngine::Warning, place.point, remark.text);
  for (const ir::remark& each : notes) note(site_of(each.where), each.text);
}

std::string display_name(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  if (method && method->getParent()->isLambda()) return "the lambda";
  const bool needs_class = method && method->isOverloadedOperator();
  return "'" + (needs_class ? method->getParent()->getNameAsString() + "::" : "") + function->getNameAsString() + "'";
}

} // namespace pcc::frontend
