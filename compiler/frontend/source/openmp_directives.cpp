#include "frontend/source/openmp_directives.hpp"

#include "frontend/source/marked_loop.hpp"

#include <clang/Lex/Preprocessor.h>

namespace pcc::frontend {
namespace {

bool continues_directive_name(std::string_view word) {
  return llvm::is_contained({"parallel", "for", "simd", "loop", "sections", "teams", "distribute", "taskloop", "master",
                             "masked", "data", "enter", "exit"},
                            word);
}

/// Anything that is malformed is left for the host compiler to report.
void parse_directive(const std::vector<std::string>& tokens, openmp_directive& directive) {
  int depth = 0;
  for (const std::string& token : tokens) {
    if (token == ")" && --depth == 0) continue;
    if (token == "(" && depth++ == 0) {
      if (directive.clauses.empty()) directive.clauses.emplace_back(); // the directive's own argument
    } else if (depth > 0 && !directive.clauses.empty()) directive.clauses.back().tokens.push_back(token);
    else if (directive.name.empty()) directive.name = token;
    else if (directive.clauses.empty() && continues_directive_name(token)) directive.name += " " + token;
    else if (token != ",") directive.clauses.push_back({token});
  }
}

} // namespace

class openmp_directives::reader : public clang::PPCallbacks, public clang::PragmaHandler {
public:
  reader(clang::Preprocessor& preprocessor, token_log& tokens, openmp_directives& all)
      : PragmaHandler("omp"), preprocessor_(preprocessor), all_(all) {
    tokens.watcher = [this](const clang::Token& token) {
      pass(token.getLocation());
      if (!waiting_.empty()) all_.by_next_token_[token.getLocation()] = std::exchange(waiting_, {});
    };
  }

  // By now the parser has registered a handler that discards OpenMP. Handlers are removed by name, and not destroyed,
  // so this takes its place, and the parser removes this one when it ends.
  void PragmaDirective(clang::SourceLocation, clang::PragmaIntroducerKind) override {
    if (std::exchange(registered_, true)) return;
    preprocessor_.RemovePragmaHandler(this);
    preprocessor_.AddPragmaHandler(this);
  }

  void HandlePragma(clang::Preprocessor&, clang::PragmaIntroducer introducer, clang::Token& token) override {
    std::vector<std::string> tokens;
    for (preprocessor_.Lex(token); token.isNot(clang::tok::eod); preprocessor_.Lex(token))
      tokens.push_back(preprocessor_.getSpelling(token));
    openmp_directive directive{.start = introducer.Loc, .previous = last_};
    if (introducer.Kind == clang::PIK_HashPragma) directive.end = token.getLocation();
    parse_directive(tokens, directive);
    pass(directive.start);
    if (directive.name == "threadprivate") all_.threadprivate_.insert(tokens.begin() + 1, tokens.end());
    else waiting_.push_back(std::move(directive));
    uses_of_attribute().any = true;
  }

private:
  void pass(clang::SourceLocation place) {
    if (!waiting_.empty() && waiting_.back().next.isInvalid()) waiting_.back().next = place;
    last_ = place;
  }

  clang::Preprocessor& preprocessor_;
  openmp_directives& all_;
  std::vector<openmp_directive> waiting_;
  clang::SourceLocation last_;
  bool registered_ = false;
};

bool openmp_directive::has_word(std::string_view word) const {
  return llvm::is_contained(llvm::split(name, ' '), llvm::StringRef(word));
}

const openmp_directive::clause* openmp_directive::find(std::string_view clause_name) const {
  const auto found = std::ranges::find(clauses, clause_name, &clause::name);
  return found == clauses.end() ? nullptr : &*found;
}

bool openmp_directive::lists(std::string_view clause_name, const clang::NamedDecl* variable) const {
  return std::ranges::any_of(clauses, [&](const clause& each) {
    return each.name == clause_name && llvm::is_contained(each.tokens, identifier_of(variable));
  });
}

openmp_directives::openmp_directives(clang::Preprocessor& preprocessor, token_log& tokens) {
  preprocessor.addPPCallbacks(std::make_unique<reader>(preprocessor, tokens, *this));
}

llvm::ArrayRef<openmp_directive> openmp_directives::before(const clang::Stmt* s) const {
  const auto found = by_next_token_.find(s->getBeginLoc());
  if (found == by_next_token_.end()) return {};
  return found->second;
}

bool openmp_directives::is_threadprivate(const clang::ValueDecl* variable) const {
  const auto* declared = dyn_cast_or_null<clang::VarDecl>(variable);
  return declared && declared->hasGlobalStorage() &&
         (declared->getTLSKind() != clang::VarDecl::TLS_None || threadprivate_.contains(identifier_of(declared)));
}

} // namespace pcc::frontend
