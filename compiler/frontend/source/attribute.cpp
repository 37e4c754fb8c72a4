// Teaches Clang [[parallel]], through the registry that plugins use.
#include "frontend/source/marked_loop.hpp"

#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

namespace pcc::frontend {
namespace {

class parallel_attribute : public clang::ParsedAttrInfo {
public:
  parallel_attribute() {
    static constexpr std::array<Spelling, 4> spellings{{{clang::ParsedAttr::AS_CXX11, "parallel"},
                                                        {clang::ParsedAttr::AS_CXX11, "pcc::parallel"},
                                                        {clang::ParsedAttr::AS_C23, "parallel"},
                                                        {clang::ParsedAttr::AS_C23, "pcc::parallel"}}};
    Spellings = spellings;
    OptArgs = 2;
    IsStmt = 1;
  }

  bool diagAppertainsToDecl(clang::Sema& sema, const clang::ParsedAttr& attribute, const clang::Decl*) const override {
    return misplaced(sema, attribute);
  }

  bool diagAppertainsToStmt(clang::Sema& sema, const clang::ParsedAttr& attribute,
                            const clang::Stmt* marked) const override {
    return isa<clang::ForStmt, clang::CXXForRangeStmt>(marked) || misplaced(sema, attribute);
  }

  AttrHandling handleStmtAttribute(clang::Sema& sema, clang::Stmt*, const clang::ParsedAttr& attribute,
                                   clang::Attr*& result) const override {
    std::set<std::string> words;
    for (unsigned k = 0; k < attribute.getNumArgs(); ++k) {
      const auto* text = attribute.isArgExpr(k) ? dyn_cast<clang::StringLiteral>(attribute.getArgAsExpr(k)) : nullptr;
      const std::string word = text ? text->getBytes().str() : "";
      if ((word != "cpu" && word != "independent") || !words.insert(word).second) {
        auto& engine = sema.getDiagnostics();
        engine.Report(attribute.getLoc(),
                      engine.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                             R"([[parallel]] takes no argument, "cpu", "independent" or both)"));
        ++uses_of_attribute().errors;
        return AttributeNotApplied;
      }
    }
    uses_of_attribute().any = true;
    uses_of_attribute().in_system_header |= sema.getSourceManager().isInSystemHeader(attribute.getLoc());
    result = clang::AnnotateAttr::Create(sema.Context, fmt::format("{}{}", parallel_annotation, fmt::join(words, " ")),
                                         nullptr, 0, attribute.getRange());
    return AttributeApplied;
  }

private:
  static bool misplaced(clang::Sema& sema, const clang::ParsedAttr& attribute) {
    auto& engine = sema.getDiagnostics();
    engine.Report(attribute.getLoc(),
                  engine.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                         "[[parallel]] must stand before a for loop, whose number of iterations is "
                                         "known when it starts"));
    ++uses_of_attribute().errors;
    return false;
  }
};

const clang::ParsedAttrInfoRegistry::Add<parallel_attribute> registration("parallel", "marks a parallel loop");

} // namespace

attribute_uses& uses_of_attribute() {
  static attribute_uses uses;
  return uses;
}

} // namespace pcc::frontend
