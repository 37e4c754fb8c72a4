// Calls into other files, where the declaration that the caller has seen may not be that of the callee.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {

void lowering::check_declaration(const clang::FunctionDecl* callee, const clang::FunctionDecl* definition) const {
  const auto are_passed_alike = [&](clang::QualType a, clang::QualType b) {
    const auto kind_of = [](clang::QualType type) {
      return std::tuple(type->isVoidType(), type->isReferenceType(), type->isPointerType(), type->isRecordType(),
                        type->isRealFloatingType(), type->isAnyComplexType(), type->isBooleanType());
    };
    return kind_of(a) == kind_of(b) && size_of(a) == size_of(b);
  };
  // Without a prototype, the arguments are converted as for a function of the same file.
  const bool agrees = are_passed_alike(callee->getReturnType(), definition->getReturnType()) &&
                      (!callee->hasPrototype() || !definition->hasPrototype() ||
                       std::ranges::equal(callee->parameters(), definition->parameters(), are_passed_alike,
                                          &clang::ValueDecl::getType, &clang::ValueDecl::getType));
  if (agrees) return;
  const clang::SourceManager& sources = definition->getASTContext().getSourceManager();
  refuse(fmt::format("call {}, which is declared as '{}', and defined as '{}' at {}", display_name(callee),
                     callee->getType().getAsString(), definition->getType().getAsString(),
                     definition->getLocation().printToString(sources)),
         "declare it in a header that both files include");
}

} // namespace pcc::frontend
