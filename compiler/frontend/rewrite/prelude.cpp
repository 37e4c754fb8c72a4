#include "frontend/rewrite/prelude.hpp"

#include <clang/Lex/Preprocessor.h>

namespace pcc::frontend {
namespace {

constexpr std::string_view prelude =
#include "frontend/rewrite/prelude.inc"
#include "frontend/rewrite/prelude_gcc.inc"
    ;

/// The <complex.h> of glibc defines CMPLX only for GCC.
class complex_macros : public clang::PPCallbacks {
public:
  explicit complex_macros(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override {
    if (!name.getIdentifierInfo()->isStr("_Complex_I") || !preprocessor_.isMacroDefined("__USE_ISOC11")) return;
    for (const std::string each : {"CMPLX", "CMPLXF", "CMPLXL"})
      preprocessor_.appendDefMacroDirective(
          preprocessor_.getIdentifierInfo(each),
          preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo("__pcc_" + each)), name.getLocation());
  }

private:
  clang::Preprocessor& preprocessor_;
};

} // namespace

void add_prelude(clang::Preprocessor& preprocessor) {
  // Before the user's -D options, which could change its meaning.
  std::string predefines = preprocessor.getPredefines();
  predefines.insert(std::min(predefines.find("# 1 \"<command line>\""), predefines.size()), prelude);
  preprocessor.setPredefines(std::move(predefines));
  preprocessor.addPPCallbacks(std::make_unique<complex_macros>(preprocessor));
}

} // namespace pcc::frontend
