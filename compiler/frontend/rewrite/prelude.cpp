#include "frontend/rewrite/prelude.hpp"

#include <clang/Lex/Preprocessor.h>

namespace pcc::frontend {
namespace {

constexpr std::string_view prelude =
#include "frontend/rewrite/prelude.inc"
#include "frontend/rewrite/prelude_gcc.inc"
    ;

/// Mends what the headers of C do for Clang where they are found beside GCC's.
class header_fixes : public clang::PPCallbacks {
public:
  explicit header_fixes(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override {
    // The <complex.h> of glibc has these only for GCC.
    if (name.getIdentifierInfo()->isStr("_Complex_I") && preprocessor_.isMacroDefined("__USE_ISOC11"))
      for (const std::string each : {"CMPLX", "CMPLXF", "CMPLXL"})
        define(each, macro("__pcc_" + each), name.getLocation());
    // If it is hosted, Clang's <stdatomic.h> defers to the next one, and GCC's does not suit Clang.
    if (name.getIdentifierInfo()->isStr("__CLANG_STDATOMIC_H")) {
      hosted_ = macro("__STDC_HOSTED__");
      define("__STDC_HOSTED__", macro("__pcc_zero"), name.getLocation());
    }
  }

  void If(clang::SourceLocation place, clang::SourceRange, ConditionValueKind) override {
    if (hosted_) define("__STDC_HOSTED__", std::exchange(hosted_, nullptr), place);
  }

private:
  clang::MacroInfo* macro(const std::string& name) {
    return preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
  }
  void define(const std::string& name, clang::MacroInfo* meaning, clang::SourceLocation place) {
    preprocessor_.appendDefMacroDirective(preprocessor_.getIdentifierInfo(name), meaning, place);
  }

  clang::MacroInfo* hosted_ = nullptr;
  clang::Preprocessor& preprocessor_;
};

} // namespace

void add_prelude(clang::Preprocessor& preprocessor) {
  // Before the user's -D options, which could change its meaning.
  std::string predefines = preprocessor.getPredefines();
  predefines.insert(std::min(predefines.find("# 1 \"<command line>\""), predefines.size()), prelude);
  preprocessor.setPredefines(std::move(predefines));
  preprocessor.addPPCallbacks(std::make_unique<header_fixes>(preprocessor));
}

} // namespace pcc::frontend
