#include "frontend/rewrite/closures.hpp"

#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// Compilers lay out what is captured by name in the order of the list, and the rest in orders of their own.
std::vector<std::string> implicit_captures(const clang::LambdaExpr* lambda) {
  std::vector<std::string> names;
  for (const clang::LambdaCapture& capture : lambda->implicit_captures()) {
    std::string name = "this";
    if (capture.capturesVariable()) {
      const clang::ValueDecl* variable = capture.getCapturedVar();
      name = fmt::format("{}{}{}", capture.getCaptureKind() == clang::LCK_ByRef ? "&" : "", identifier_of(variable),
                         is_from_pack(variable) ? "..." : "");
    }
    if (!llvm::is_contained(names, name)) names.push_back(name);
  }
  return names;
}

/// One lambda in the source, with a closure for each instantiation.
struct written_lambda {
  std::vector<const clang::LambdaExpr*> instances;
  bool laid_out = false, numbered = false;
  std::set<std::string> preludes;
  std::string note_number;
};

/// Returns what is wrong, if anything.
std::string list_captures(const written_lambda& written, source_editor& editor) {
  const clang::LambdaExpr* lambda = written.instances[0];
  if (lambda->getCaptureDefault() == clang::LCD_None) return "";
  const std::vector<std::string> names = implicit_captures(lambda);
  if (llvm::any_of(written.instances,
                   [&](const clang::LambdaExpr* other) { return implicit_captures(other) != names; }))
    return "this lambda captures different variables in different instantiations; list its captures by name";
  const clang::SourceLocation start = editor.before(lambda->getCaptureDefaultLoc());
  const clang::SourceLocation end = editor.before(lambda->getIntroducerRange().getEnd());
  const auto number = editor.tokens.number_at(start);
  if (!number || end.isInvalid()) return "pcc cannot rewrite this lambda; list its captures by name";
  const bool has_more = !lambda->explicit_captures().empty();
  editor.cut(start, editor.after(editor.tokens[*number + (has_more ? 1 : 0)].start()));
  editor.insert(end, fmt::format("{}{}", has_more && !names.empty() ? ", " : "", fmt::join(names, ", ")));
  return "";
}

/// Whether the lambda uses the value of a constant that is local to a function around it.
bool uses_outer_constant(const clang::LambdaExpr* lambda) {
  bool found = false;
  for_each_stmt(lambda->getBody(), [&](const clang::Stmt* s) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(s);
    const auto* variable = name && name->isNonOdrUse() ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    found |= variable && variable->hasLocalStorage() && !lambda->getLambdaClass()->Encloses(variable->getDeclContext());
  });
  return found;
}

std::string wrap(const written_lambda& written, source_editor& editor) {
  if (!written.numbered && written.preludes.empty() && written.note_number.empty()) return "";
  const clang::LambdaExpr* lambda = written.instances[0];
  const clang::SourceLocation from = editor.before(lambda->getBeginLoc()), to = editor.after(lambda->getEndLoc());
  if (from.isInvalid() || to.isInvalid())
    return "pcc cannot rewrite a lambda that is inside a macro with _Pragma; write it outside the macro";
  std::string head = "(";
  for (const std::string& prelude : written.preludes) head += prelude + ", ";
  const clang::CXXRecordDecl* closure = lambda->getLambdaClass();
  const bool is_noted = !written.note_number.empty();
  if (is_noted) head += fmt::format("::pcc::detail::noted<::pcc::detail::this_file, {}>(", written.note_number);
  if (written.numbered)
    head += fmt::format("::pcc::detail::numbered<{}>", fingerprint_text(closure_seed(closure), values_around(closure)));
  editor.insert(from, head + "(", true);
  editor.insert(to, is_noted ? ")))" : "))", true);
  return "";
}

} // namespace

void rewrite_closures(const closure_needs& needs, const found_loops& found, source_editor& editor, sites& places) {
  std::map<clang::SourceLocation, written_lambda> lambdas;
  std::set<clang::SourceLocation> list_captures_of;
  for (const auto& [closure, lambda] : found.lambdas) {
    if (closure->isDependentContext()) continue;
    written_lambda& written = lambdas[lambda->getBeginLoc()];
    written.instances.push_back(lambda);
    written.laid_out |= needs.laid_out.contains(closure);
    written.numbered |= needs.numbered.contains(closure);
    if (const auto note = needs.noted.find(closure); note != needs.noted.end())
      written.note_number = note->second.number_text;
    if (const auto preludes = needs.preludes.find(closure); preludes != needs.preludes.end())
      written.preludes.insert(preludes->second.begin(), preludes->second.end());
  }
  // g++ provisionally captures a constant that a lambda with a capture default uses, and then hides it from the lambdas
  // inside that have none.
  for (const auto& [closure, lambda] : found.lambdas) {
    if (!needs.laid_out.contains(closure) || lambda->getCaptureDefault() == clang::LCD_None) continue;
    for (const clang::DeclContext* outer = closure->getParent(); outer; outer = outer->getParent())
      if (const auto around = found.lambdas.find(dyn_cast<clang::CXXRecordDecl>(outer));
          around != found.lambdas.end() && !outer->isDependentContext() && uses_outer_constant(around->second))
        list_captures_of.insert(around->second->getBeginLoc());
  }
  for (const auto& [where, written] : lambdas) {
    if (!written.laid_out && list_captures_of.contains(where)) list_captures(written, editor);
    std::string problem = written.laid_out ? list_captures(written, editor) : "";
    if (problem.empty()) problem = wrap(written, editor);
    if (!problem.empty()) places.report({{places.add(written.instances[0]), problem}});
  }
}

} // namespace pcc::frontend
