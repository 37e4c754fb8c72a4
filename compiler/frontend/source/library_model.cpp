#include "frontend/source/library_model.hpp"

namespace pcc::frontend {
namespace {

struct c_function {
  std::string_view name;
  c_role role;
};

constexpr auto c_functions = [] {
  using enum c_role;
  return std::to_array<c_function>({
      // clang-format off
      {"printf", prints}, {"fprintf", prints}, {"__printf_chk", prints}, {"__fprintf_chk", prints}, {"puts", prints},
      {"fputs", prints}, {"putchar", prints}, {"putc", prints}, {"fputc", prints}, {"fflush", prints},
      {"vprintf", prints_memory}, {"vfprintf", prints_memory}, {"fwrite", prints_memory}, {"perror", prints_memory},
      {"malloc", allocates}, {"calloc", allocates}, {"realloc", allocates}, {"aligned_alloc", allocates},
      {"free", allocates}, {"__builtin_operator_new", allocates}, {"__builtin_operator_delete", allocates},
      // clang-format on
  });
}();

} // namespace

c_role role_of(const clang::FunctionDecl* function) {
  if (!function) return c_role::unknown;
  const auto* found = std::ranges::find(c_functions, identifier_of(function), &c_function::name);
  if (found == c_functions.end()) return c_role::unknown;
  const bool is_c = (function->isExternC() || function->getBuiltinID() != 0 || is_library(function)) &&
                    !isa<clang::CXXMethodDecl>(function) && !function->isTemplateInstantiation();
  return is_c ? found->role : c_role::unknown;
}

} // namespace pcc::frontend
