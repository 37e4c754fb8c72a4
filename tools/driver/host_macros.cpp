// Linked into the translator: `#pragma pcc host_macros`, with which pcc-c++ ends a header that holds the host
// compiler's predefined macros.
//
// The user's code must take the same #if branches in both compilers, so it sees __GNUC__ as the host has it, and no
// __clang__. System headers would then use extensions that Clang lacks, so they go on seeing Clang's own macros.
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

namespace pcc::driver {
namespace {

using clang::MacroInfo;

bool starts_with_any(llvm::StringRef name, std::initializer_list<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

/// Says which compiler this is, or which language features it has.
bool is_identity(llvm::StringRef name) {
  return starts_with_any(
      name, {"__GNU", "__GXX_ABI", "__clang", "__VERSION__", "__cpp_", "__cplusplus", "__STDC_VERSION__", "__STDCPP_"});
}

/// Describes a type. Standard macros such as DBL_MAX expand to these, so Clang needs them in its own spelling.
bool describes_type(llvm::StringRef name) {
  return starts_with_any(name, {"__FLT", "__BFLT", "__DEC", "__INT", "__UINT", "__CLANG_ATOMIC", "__FPCLASS"}) ||
         name.ends_with("WIDTH__");
}

/// Comes from a flag such as -march, which Clang is not given, and may decide the layout of a library's types.
bool describes_target(llvm::StringRef name) {
  return starts_with_any(name, {"__AVX", "__SSE", "__SSSE", "__FMA", "__F16C", "__BMI", "__ARM_FEATURE", "_OPENMP",
                                "__BIGGEST_ALIGNMENT__", "__GCC_DESTRUCTIVE", "__GCC_CONSTRUCTIVE"});
}

/// A macro's definitions inside and outside system headers. Null means undefined.
struct two_faced_macro {
  clang::IdentifierInfo* name;
  MacroInfo* for_system;
  MacroInfo* for_user;
};

two_faced_macro choose_faces(clang::IdentifierInfo* name, MacroInfo* clangs, MacroInfo* hosts) {
  if (is_identity(name->getName())) return {name, clangs, hosts};
  // The prelude stands in for GCC's builtins with these.
  if (starts_with_any(name->getName(), {"__builtin_", "__pcc_"})) return {name, clangs, clangs};
  if (describes_target(name->getName()) && hosts) return {name, hosts, hosts};
  if (clangs && hosts) return {name, clangs, clangs};
  if (describes_type(name->getName())) return {name, clangs, clangs ? clangs : hosts};
  return {name, describes_target(name->getName()) ? hosts : clangs, hosts};
}

class macro_switcher : public clang::PPCallbacks {
public:
  macro_switcher(clang::Preprocessor& preprocessor, clang::SourceLocation pragma) : preprocessor_(preprocessor) {
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    for (const auto& entry : preprocessor.macros()) {
      clang::IdentifierInfo* name = preprocessor.getIdentifierInfo(entry.first->getName());
      MacroInfo* latest = preprocessor.getMacroInfo(name);
      if (!latest || latest->isBuiltinMacro()) continue;
      if (!sources.isWrittenInSameFile(latest->getDefinitionLoc(), pragma)) {
        macros_.push_back(choose_faces(name, latest, nullptr));
        continue;
      }
      clang::MacroDirective* earlier = preprocessor.getLocalMacroDirective(name)->getPrevious();
      macros_.push_back(
          choose_faces(name, earlier && earlier->isDefined() ? earlier->getMacroInfo() : nullptr, latest));
    }
    for (const two_faced_macro& macro : macros_) define(macro.name, macro.for_user, pragma);
    std::erase_if(macros_, [](const two_faced_macro& macro) { return macro.for_system == macro.for_user; });
  }

  void FileChanged(clang::SourceLocation place, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    if (clang::SrcMgr::isSystem(kind) == in_system_header_) return;
    in_system_header_ = !in_system_header_;
    for (two_faced_macro& macro : macros_) {
      MacroInfo*& leaving = in_system_header_ ? macro.for_user : macro.for_system;
      // Once the program itself has changed a macro, that is its one meaning.
      if (MacroInfo* current = preprocessor_.getMacroInfo(macro.name); current != leaving)
        macro.for_user = macro.for_system = current;
      define(macro.name, in_system_header_ ? macro.for_system : macro.for_user, place);
    }
  }

private:
  void define(clang::IdentifierInfo* name, MacroInfo* definition, clang::SourceLocation place) {
    if (preprocessor_.getMacroInfo(name) == definition) return;
    if (definition) preprocessor_.appendDefMacroDirective(name, definition, place);
    else
      preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                   clang::UndefMacroDirective(place));
  }

  clang::Preprocessor& preprocessor_;
  std::vector<two_faced_macro> macros_;
  bool in_system_header_ = false;
};

class host_macros_pragma : public clang::PragmaHandler {
public:
  host_macros_pragma() : PragmaHandler("pcc") {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer pragma, clang::Token& token) override {
    preprocessor.LexUnexpandedToken(token);
    if (token.is(clang::tok::identifier) && token.getIdentifierInfo()->isStr("host_macros"))
      preprocessor.addPPCallbacks(std::make_unique<macro_switcher>(preprocessor, pragma.Loc));
  }
};

const clang::PragmaHandlerRegistry::Add<host_macros_pragma> registration("pcc", "the host compiler's macros");

} // namespace
} // namespace pcc::driver
