#include "frontend/source/library_model.hpp"

namespace pcc::frontend {
namespace {

using names = std::initializer_list<std::string_view>;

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
      {"fread", has_state}, {"fgets", has_state}, {"fscanf", has_state}, {"scanf", has_state}, {"strtok", has_state},
      {"rand", has_state}, {"srand", has_state}, {"random", has_state}, {"drand48", has_state}, {"lrand48", has_state},
      {"exit", has_state},
      {"malloc", allocates}, {"calloc", allocates}, {"realloc", allocates}, {"aligned_alloc", allocates},
      {"free", allocates}, {"__builtin_operator_new", allocates}, {"__builtin_operator_delete", allocates},
      {"omp_get_thread_num", asks_about_team}, {"omp_get_num_threads", asks_about_team},
      {"omp_in_parallel", asks_about_team}, {"omp_get_level", asks_about_team},
      {"omp_get_active_level", asks_about_team}, {"omp_get_team_size", asks_about_team},
      {"omp_get_ancestor_thread_num", asks_about_team},
      {"clock", plain}, {"time", plain}, {"clock_gettime", plain}, {"gettimeofday", plain}, {"omp_get_wtime", plain},
      {"MPI_Wtime", plain}, {"omp_get_max_threads", plain}, {"__errno_location", plain}, {"__assert_fail", plain},
      // clang-format on
  });
}();

bool synchronises(std::string_view name) {
  return llvm::any_of(names{"__sync", "atomic", "thread_", "futex", "mutex", "condition_variable", "semaphore"},
                      [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

/// Whether it may call the user's code, or hand data to another thread.
bool reaches_outside(const clang::FunctionDecl* function) {
  const auto is_outside = [](const clang::FunctionDecl* callee) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    return (!is_library(callee) && !callee->isDefaulted()) || synchronises(identifier_of(callee)) ||
           (method && synchronises(identifier_of(method->getParent())));
  };
  return is_outside(function) ||
         reaches(
             code_of(function), [&](const clang::Stmt* s) { return callee_of(s) && is_outside(callee_of(s)); },
             [](const clang::Stmt* s) { return function_list{callee_of(s)}; });
}

library_effect effect_of_c_function(const clang::FunctionDecl* function) {
  const bool is_known = function->getBuiltinID() != 0 || role_of(function) != c_role::unknown;
  const std::string_view name = identifier_of(function);
  const bool jumps = name.find("jmp") != std::string_view::npos || name.find("fork") != std::string_view::npos;
  return is_known && !jumps && !synchronises(name) ? library_effect::writes : library_effect::unknown;
}

} // namespace

c_role role_of(const clang::FunctionDecl* function) {
  if (!function) return c_role::unknown;
  const auto* found = std::ranges::find(c_functions, identifier_of(function), &c_function::name);
  if (found == c_functions.end()) return c_role::unknown;
  const bool is_c = (function->isExternC() || function->getBuiltinID() != 0 || is_library(function)) &&
                    !isa<clang::CXXMethodDecl>(function) && !function->isTemplateInstantiation();
  // Programs wrap OpenMP's functions under the same names.
  return is_c || found->role == c_role::asks_about_team ? found->role : c_role::unknown;
}

library_effect effect_of(const clang::FunctionDecl* function) {
  using enum library_effect;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const auto is = [name = function->getNameAsString()](names list) { return llvm::is_contained(list, name); };
  if (is_in_namespace(function, "pcc") && method && identifier_of(method->getParent()) == "grid") return reads;
  if (is_in_namespace(function, "pcc"))
    return method && identifier_of(method->getParent()) == "buffer" && is({"size", "empty", "operator[]"}) ? points
                                                                                                           : unknown;
  if (function->isExternC()) return effect_of_c_function(function);
  if (!is_in_namespace(function, "std") && !is_in_namespace(function, "__gnu_cxx")) return unknown;
  if (function->getNumParams() == 1 && is({"move", "forward", "as_const"})) return points;
  if (reaches_outside(function)) return unknown;
  const auto is_member_of = [&](names classes) {
    return method && llvm::is_contained(classes, identifier_of(method->getParent()));
  };
  const bool of_container =
      is_member_of({"vector", "array", "basic_string", "valarray", "unique_ptr", "initializer_list"});
  if (is_member_of({"span", "__normal_iterator"}) ||
      (!method && function->isOverloadedOperator() && is_in_namespace(function, "__gnu_cxx")))
    return points;
  if ((of_container || !method) && is({"size", "ssize", "empty", "capacity", "data", "c_str", "begin", "end", "cbegin",
                                       "cend", "front", "back", "at", "operator[]"}))
    return points;
  if (is_member_of({"unique_ptr"}) && is({"get", "operator*", "operator->"})) return points;
  if (is({"accumulate", "reduce", "inner_product", "min_element", "max_element", "minmax_element", "count", "find",
          "equal"}))
    return reads;
  return writes;
}

} // namespace pcc::frontend
