#include "frontend/source/array_casts.hpp"

#include "frontend/source/clang.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace pcc::frontend {
namespace {

constexpr llvm::StringRef cast_start = "reinterpret_cast<__decltype(";

/// Whether only lengths that are not constant keep `from` from converting to `to`.
bool differ_only_in_lengths(clang::QualType to, clang::QualType from, const clang::ASTContext& context) {
  if (!to->isVariablyModifiedType()) return false;
  if (to->isPointerType() && from->isArrayType()) from = context.getArrayDecayedType(from);
  if (to->isPointerType() != from->isPointerType()) return false;
  if (to->isPointerType()) to = to->getPointeeType(), from = from->getPointeeType();
  while (to->isArrayType() && from->isArrayType()) {
    const auto *a = context.getAsConstantArrayType(to), *b = context.getAsConstantArrayType(from);
    if ((a || b) && !(a && b && a->getZExtSize() == b->getZExtSize())) return false;
    to = context.getAsArrayType(to)->getElementType(), from = context.getAsArrayType(from)->getElementType();
  }
  return context.hasSameUnqualifiedType(to, from) && to.isAtLeastAsQualifiedAs(from, context);
}

/// The last word of `text` before its last `=`.
llvm::StringRef assigned_name(llvm::StringRef text) {
  text = text.rtrim();
  if (!text.consume_back("=")) return "";
  text = text.rtrim();
  return text.substr(text.find_last_of(" \t\n;,({})") + 1);
}

} // namespace

class array_casts::finder : public clang::DiagnosticConsumer {
public:
  finder(array_casts& casts, clang::CompilerInstance& compiler)
      : casts_(casts), compiler_(compiler), next_(compiler.getDiagnostics().getClient()),
        owned_(compiler.getDiagnostics().takeClient()) {}

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* preprocessor) override {
    next_->BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { next_->EndSourceFile(); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& info) override {
    if (level != clang::DiagnosticsEngine::Note) is_taken_ = level == clang::DiagnosticsEngine::Error && add_cast(info);
    if (is_taken_) return;
    DiagnosticConsumer::HandleDiagnostic(level, info);
    next_->HandleDiagnostic(level, info);
  }

private:
  bool add_cast(const clang::Diagnostic& info) {
    using namespace clang::diag;
    const bool initializes =
        info.getID() == err_init_conversion_failed || info.getID() == err_lvalue_reference_bind_to_unrelated;
    if (!initializes && info.getID() != err_typecheck_convert_incompatible &&
        info.getID() != err_typecheck_convert_incompatible_pointer)
      return false;
    std::vector<clang::QualType> types;
    for (unsigned k = 0; k < info.getNumArgs(); ++k)
      if (info.getArgKind(k) == clang::DiagnosticsEngine::ak_qualtype)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how Clang passes a type.
        types.push_back(clang::QualType::getFromOpaquePtr(reinterpret_cast<void*>(info.getRawArg(k))));
    if (types.size() < 2 || info.getNumRanges() == 0 || !compiler_.getLangOpts().CPlusPlus ||
        !differ_only_in_lengths(types[0], types[1], compiler_.getASTContext()))
      return false;

    const clang::SourceManager& sources = compiler_.getSourceManager();
    const auto in_file = [&](clang::CharSourceRange range) {
      return clang::Lexer::makeFileCharRange(range, sources, compiler_.getLangOpts());
    };
    const clang::CharSourceRange value = in_file(info.getRange(0));
    if (value.isInvalid()) return false;
    const auto [id, start] = sources.getDecomposedLoc(value.getBegin());
    const llvm::StringRef text = sources.getBufferData(id);
    const llvm::StringRef name =
        initializes ? clang::Lexer::getSourceText(in_file(clang::CharSourceRange::getTokenRange(info.getLocation())),
                                                  sources, compiler_.getLangOpts())
                    : assigned_name(text.take_front(start));
    const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(id);
    if (!entry || name.empty() || text.drop_front(start).starts_with(cast_start)) return false;
    file& edited = casts_.files_[entry->getName().str()];
    edited.text = text;
    edited.insertions[start] = (cast_start + name + ")>(").str();
    edited.insertions[sources.getFileOffset(value.getEnd())] = ")";
    return true;
  }

  array_casts& casts_;
  clang::CompilerInstance& compiler_;
  clang::DiagnosticConsumer* next_;
  std::unique_ptr<clang::DiagnosticConsumer> owned_;
  bool is_taken_ = false; ///< the last error, and so its notes
};

void array_casts::attach(clang::CompilerInstance& compiler) {
  for (const auto& [name, each] : files_)
    compiler.getPreprocessorOpts().addRemappedFile(name,
                                                   llvm::MemoryBuffer::getMemBufferCopy(each.text, name).release());
  // -verify needs its own consumer in place.
  if (!compiler.getDiagnosticOpts().VerifyDiagnostics)
    compiler.getDiagnostics().setClient(std::make_unique<finder>(*this, compiler).release());
}

bool array_casts::need_another_parse() {
  bool has_changed = false;
  for (auto& [name, each] : files_)
    for (const auto& [offset, text] : std::exchange(each.insertions, {}))
      each.text.insert(offset, text), has_changed = true;
  return has_changed;
}

} // namespace pcc::frontend
