#include "frontend/source/library_model.hpp"

namespace pcc::frontend {
namespace {

using names = std::initializer_list<std::string_view>;

/// Whether it is a stream, an exception, a pcc::grid or a pcc::buffer, which looks after its own memory.
bool is_self_contained(clang::QualType type) {
  const clang::CXXRecordDecl* record = (type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl();
  if (!record || !is_library(record)) return false;
  if (type->isPointerType()) return identifier_of(record) == "_IO_FILE";
  if (is_in_namespace(record, "pcc")) return llvm::is_contained(names{"buffer", "grid"}, identifier_of(record));
  return llvm::is_contained(names{"ios_base", "exception"}, identifier_of(record)) ||
         (record->hasDefinition() &&
          llvm::any_of(record->bases(), [](const auto& base) { return is_self_contained(base.getType()); }));
}

bool synchronises(std::string_view name) {
  return llvm::any_of(names{"__sync", "atomic", "thread_", "futex", "mutex", "condition_variable", "semaphore"},
                      [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

/// Whether it may call the user's code, or hand data to another thread.
bool reaches_outside(const clang::FunctionDecl* function, std::set<const clang::FunctionDecl*>& seen) {
  if (!seen.insert(function).second) return false;
  if (!is_library(function) && !function->isDefaulted()) return true;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  bool found = synchronises(identifier_of(function)) || (method && synchronises(identifier_of(method->getParent())));
  for_each_callee(function, [&](const clang::FunctionDecl* callee) { found = found || reaches_outside(callee, seen); });
  return found;
}

library_effect effect_of_c_function(const clang::FunctionDecl* function) {
  const bool is_known = function->getBuiltinID() != 0 || llvm::is_contained(names{"puts",
                                                                                  "fputs",
                                                                                  "putchar",
                                                                                  "putc",
                                                                                  "fputc",
                                                                                  "fflush",
                                                                                  "fwrite",
                                                                                  "clock",
                                                                                  "time",
                                                                                  "clock_gettime",
                                                                                  "gettimeofday",
                                                                                  "omp_get_wtime",
                                                                                  "MPI_Wtime",
                                                                                  "rand",
                                                                                  "srand",
                                                                                  "drand48",
                                                                                  "lrand48",
                                                                                  "random",
                                                                                  "omp_get_max_threads",
                                                                                  "__errno_location",
                                                                                  "__assert_fail"},
                                                                            identifier_of(function));
  const std::string_view name = identifier_of(function);
  const bool jumps = name.find("jmp") != std::string_view::npos || name.find("fork") != std::string_view::npos;
  return is_known && !jumps && !synchronises(name) ? library_effect::writes : library_effect::unknown;
}

} // namespace

bool holds_pointers(clang::QualType type) {
  if (is_self_contained(type) || type->isFunctionPointerType()) return false;
  if (type->isPointerType() || type->isReferenceType()) return true;
  if (type->isArrayType()) return holds_pointers(clang::QualType(type->getBaseElementTypeUnsafe(), 0));
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && (!record->hasDefinition() || llvm::any_of(record->bases(), [](const auto& base) {
           return holds_pointers(base.getType());
         }) || llvm::any_of(record->fields(), [](const auto* field) { return holds_pointers(field->getType()); }));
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
  if (std::set<const clang::FunctionDecl*> seen; reaches_outside(function, seen)) return unknown;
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

void for_each_callee(const clang::FunctionDecl* function, const std::function<void(const clang::FunctionDecl*)>& see) {
  const std::function<void(const clang::Stmt*)> search = [&](const clang::Stmt* s) {
    if (!s || isa<clang::LambdaExpr>(s)) return;
    if (const auto* call = dyn_cast<clang::CallExpr>(s); call && call->getDirectCallee()) see(call->getDirectCallee());
    if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(s)) see(construction->getConstructor());
    std::ranges::for_each(s->children(), search);
  };
  search(function->getBody(function));
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function))
    for (const clang::CXXCtorInitializer* member : constructor->inits()) search(member->getInit());
}

} // namespace pcc::frontend
