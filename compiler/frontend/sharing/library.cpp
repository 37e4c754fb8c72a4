#include "frontend/sharing/library.hpp"

#include "frontend/source/library_model.hpp"

#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringSwitch.h>

namespace pcc::frontend::sharing {
namespace {

summary summary_of_c_function(const clang::FunctionDecl* function) {
  llvm::StringRef name = identifier_of(function);
  name.consume_front("__builtin_");
  if (name.consume_back("_chk")) name = name.ltrim('_');
  if (name.ends_with("_overflow") && function->getBuiltinID() != 0) return summary::scalars;
  const summary listed =
      llvm::StringSwitch<summary>(name)
          .Cases({"addressof", "launder", "expect", "assume_aligned"}, summary::identity)
          .Cases({"strlen",  "strnlen", "strcmp",         "strncmp",  "strcasecmp", "strncasecmp", "strchr",
                  "strrchr", "strstr",  "strspn",         "strcspn",  "strpbrk",    "strcpy",      "strncpy",
                  "strcat",  "strncat", "memchr",         "snprintf", "sprintf",    "sscanf",      "strtol",
                  "strtoul", "strtoll", "strtoull",       "strtod",   "strtof",     "strtold",     "atoi",
                  "atol",    "atoll",   "atof",           "strftime", "gmtime_r",   "localtime_r", "rand_r",
                  "getenv",  "free",    "operator_delete"},
                 summary::arguments)
          .Cases({"isalnum", "isalpha", "isblank", "iscntrl",    "isdigit",  "isgraph", "islower",
                  "isprint", "ispunct", "isspace", "isupper",    "isxdigit", "tolower", "toupper",
                  "div",     "ldiv",    "lldiv",   "fegetround", "abs",      "labs",    "llabs"},
                 summary::arguments)
          .Cases({"is_constant_evaluated", "constant_p", "unreachable", "prefetch", "assume"}, summary::no_effect)
          .Cases({"clock", "time", "clock_gettime", "gettimeofday", "omp_get_wtime", "MPI_Wtime", "usleep", "sleep",
                  "nanosleep", "sched_yield"},
                 summary::scalars)
          .Cases({"lgamma", "lgammaf", "lgammal", "frexp", "frexpf", "frexpl", "modf", "modff", "modfl", "sincos",
                  "sincosf", "remquo", "remquof"},
                 summary::scalars)
          .Cases({"memcpy", "memmove", "memset", "memcmp"}, summary::bytes)
          .Cases({"malloc", "calloc", "aligned_alloc", "operator_new", "alloca"}, summary::allocates)
          .Cases({"rand", "srand", "random", "drand48", "lrand48", "mrand48", "fread", "fgets", "fgetc", "getc",
                  "getchar", "fscanf", "scanf", "exit"},
                 summary::state)
          .Cases({"abort", "trap", "__assert_fail"}, summary::aborts)
          .Default(role_of(function) >= c_role::prints_memory ? summary::state : summary::none);
  const unsigned id = function->getBuiltinID();
  const clang::Builtin::Context& builtins = function->getASTContext().BuiltinInfo;
  const bool is_arithmetic = id != 0 && (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
                                         builtins.isConstWithoutExceptions(id) || name.starts_with("nan"));
  return listed == summary::none && is_arithmetic ? summary::arguments : listed;
}

summary summary_of_member(const clang::CXXMethodDecl* method) {
  const clang::QualType owner = type_of(method->getParent());
  if (is_std(owner, {"steady_clock", "system_clock"}) && is_named(method, {"now"})) return summary::arguments;
  if (model_of(owner) == model::none) return summary::none;
  // These show the timing of other threads, or join a stream to something else.
  if (is_named(method, {"use_count", "unique", "try_lock", "wait", "rdbuf", "tie", "copyfmt", "register_callback"}))
    return summary::none;
  const bool takes_more = is_std(owner, {"basic_istream", "basic_ostream", "basic_iostream", "basic_ios"}) ||
                          (is_std(owner, {"shared_ptr", "__shared_ptr"}) && method->getNumParams() > 1);
  return takes_more && (isa<clang::CXXConstructorDecl>(method) || is_named(method, {"reset"})) ? summary::none
                                                                                               : summary::arguments;
}

} // namespace

bool is_named(const clang::FunctionDecl* function, std::initializer_list<std::string_view> names) {
  return llvm::is_contained(names, function->getNameAsString());
}

summary summary_of(const clang::FunctionDecl* function) {
  const bool is_declared_by_library = is_library(function->getFirstDecl()) || function->getFirstDecl()->isImplicit();
  if (function->isReplaceableGlobalAllocationFunction() && !function->hasBody())
    return function->getReturnType()->isVoidType() ? summary::arguments : summary::allocates;
  if (is_in_namespace(function, "pcc") && is_named(function, {"on_host_element"})) return summary::no_effect;
  if (!is_standard(function)) {
    if (function->hasBody() && !is_library(function->getDefinition())) return summary::none;
    const bool is_c = is_declared_by_library && function->getDeclContext()->getRedeclContext()->isTranslationUnit();
    const summary known = is_c ? summary_of_c_function(function) : summary::none;
    // That attribute is the program's word that the result depends on the arguments alone. errno is per thread.
    const bool is_const = function->hasAttr<clang::ConstAttr>() && !function->getReturnType()->isPointerType();
    return known == summary::none && is_const && !is_declared_by_library ? summary::arguments : known;
  }
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(function)) return summary_of_member(method);
  if (identifier_of(function).starts_with("__throw_")) return summary::throws;
  const bool takes_modelled = llvm::any_of(function->parameters(), [](const clang::ParmVarDecl* each) {
    return model_of(each->getType().getNonReferenceType()) != model::none;
  });
  if (takes_modelled && (function->isOverloadedOperator() ||
                         is_named(function, {"get", "get_if", "holds_alternative", "visit", "erase", "erase_if"})))
    return summary::arguments;
  if (function->getNumParams() == 1 &&
      is_named(function, {"move", "forward", "move_if_noexcept", "as_const", "addressof", "__addressof"}))
    return summary::identity;
  const unsigned count = function->getNumParams();
  const auto is_iterator = [&](unsigned place) {
    const clang::QualType type = function->getParamDecl(place)->getType();
    return type->isObjectPointerType() || model_of(type) == model::iterator;
  };
  const bool takes_range = count >= 2 && is_iterator(0), maps = takes_range && count >= 3 && is_iterator(2);
  if (maps && count <= 4 && is_named(function, {count == 3 ? "copy" : "transform"})) return summary::maps;
  if (count == 2 && is_named(function, {"min"}) && function->getReturnType()->isReferenceType() &&
      function->getReturnType().getNonReferenceType()->isIntegerType())
    return summary::minimum;
  return llvm::StringSwitch<summary>(identifier_of(function))
      .Cases({"to_string", "stoi",  "stol",        "stoll",       "stoul",       "stoull",       "stof",
              "stod",      "stold", "to_chars",    "from_chars",  "getline",     "endl",         "flush",
              "ws",        "swap",  "make_unique", "make_shared", "regex_match", "regex_search", "regex_replace",
              "sleep_for", "yield", "_Hash_bytes"},
             summary::arguments)
      .Cases({"sort", "stable_sort", "reverse", "fill", "iota"}, takes_range ? summary::range : summary::none)
      .Cases({"accumulate", "count"}, takes_range ? summary::scans : summary::none)
      .Cases({"terminate", "__glibcxx_assert_fail"}, summary::aborts)
      .Default(summary::none);
}

bool copies_arguments(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const clang::QualType owner = method ? type_of(method->getParent()) : clang::QualType();
  if (method && is_std(owner, {"_Bit_reference"})) return method->isConst() || isa<clang::CXXConstructorDecl>(method);
  const llvm::StringRef name = identifier_of(function);
  return isa<clang::CXXConstructorDecl>(function) ||
         (function->isOverloadedOperator() && function->getOverloadedOperator() != clang::OO_GreaterGreater &&
          !function->isReplaceableGlobalAllocationFunction()) ||
         (method && (model_of(owner) == model::container || is_view(owner)) && name != "copy" && name != "reset") ||
         name.starts_with("make_") || name.starts_with("regex_") || name == "swap";
}

bool may_throw(const clang::FunctionDecl* function) {
  if (!is_standard(function) || function->getType()->castAs<clang::FunctionProtoType>()->isNothrow()) return false;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const clang::QualType owner = method ? type_of(method->getParent()) : clang::QualType();
  if (!method) return identifier_of(function).starts_with("sto") || is_named(function, {"get", "visit"});
  if (is_std(owner, {"basic_regex"}) || is_named(function, {"at", "exceptions"})) return true;
  // A position in a string is checked.
  const auto is_position = [](const clang::ParmVarDecl* each) { return identifier_of(each).starts_with("__pos"); };
  return is_std(owner, {"basic_string", "basic_string_view"}) && !function->isOverloadedOperator() &&
         identifier_of(function).find("find") == std::string_view::npos &&
         llvm::any_of(function->parameters(),
                      [&](const auto* each) { return is_position(each) && each->getType()->isIntegerType(); });
}

bool only_allocates(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  if (!method)
    return function->isOverloadedOperator() || summary_of(function) != summary::arguments ||
           is_named(function, {"to_string", "to_chars", "from_chars", "getline", "endl", "flush", "ws", "swap", "erase",
                               "erase_if", "make_unique", "make_shared", "sleep_for", "_Hash_bytes"});
  const clang::QualType owner = type_of(method->getParent());
  if (model_of(owner) == model::closed) return is_stream(owner) || is_std(owner, {"hash", "mutex", "shared_mutex"});
  return !(is_std(owner, {"function"}) && is_named(function, {"operator()"})) &&
         llvm::none_of(function->parameters(), [](const clang::ParmVarDecl* each) {
           return is_std(each->getType().getNonReferenceType(), {"weak_ptr"});
         });
}

bool is_forwarding(const clang::FunctionDecl* function, unsigned parameter) {
  const clang::FunctionTemplateDecl* pattern = function->getPrimaryTemplate();
  if (!pattern || pattern->getTemplatedDecl()->param_empty()) return false;
  const auto declared = pattern->getTemplatedDecl()->parameters();
  const clang::QualType type = declared[std::min<std::size_t>(parameter, declared.size() - 1)]->getType();
  const clang::QualType single = type.getNonPackExpansionType();
  return single->isRValueReferenceType() && single->getPointeeType()->getAs<clang::TemplateTypeParmType>();
}

} // namespace pcc::frontend::sharing
