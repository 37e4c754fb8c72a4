#include "frontend/source/misspelt_marks.hpp"

#include "frontend/source/mark_spelling.hpp"

namespace pcc::frontend {

void warn_of_misspelt_marks(const token_log& tokens, clang::DiagnosticsEngine& engine) {
  const auto is = [&](std::size_t k, clang::tok::TokenKind kind) {
    return k < tokens.size() && tokens[k].lexed.is(kind);
  };
  for (std::size_t k = 0; k < tokens.size() && !engine.getIgnoreAllWarnings(); ++k) {
    if (!is(k, clang::tok::l_square) || !is(k + 1, clang::tok::l_square)) continue;
    const std::size_t name = is(k + 3, clang::tok::coloncolon) && tokens.spelling(k + 2) == "pcc" ? k + 4 : k + 2;
    if (!is(name, clang::tok::identifier)) continue;
    if (const std::string word = tokens.spelling(name); word != "parallel" && resembles_mark(word))
      engine.Report(
          tokens[name].start(),
          engine.getCustomDiagID(clang::DiagnosticsEngine::Warning,
                                 "'%0' is no attribute, so this loop runs in order; did you mean 'parallel'?"))
          << word << clang::FixItHint::CreateReplacement(tokens[name].start(), "parallel");
  }
}

} // namespace pcc::frontend
