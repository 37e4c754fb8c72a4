#include "frontend/rewrite/translation.hpp"

#include "emit/blob.hpp"
#include "frontend/rewrite/function_addresses.hpp"
#include "frontend/rewrite/openmp.hpp"
#include "frontend/rewrite/prelude.hpp"
#include "frontend/rewrite/site.hpp"
#include "frontend/rewrite/static_arrays.hpp"
#include "frontend/rewrite/suggest.hpp"
#include "frontend/source/misspelt_marks.hpp"
#include "frontend/source/openmp_directives.hpp"
#include "frontend/source/program.hpp"
#include "frontend/source/task_captures.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <pcc/abi.h>

namespace pcc::frontend {
namespace {

/// The user's macros that may be defined before the first line of the file.
std::set<std::string> early_macros(const clang::Preprocessor& preprocessor) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  const clang::SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
  std::set<std::string> names;
  for (const auto& [name, state] : preprocessor.macros()) {
    if (name->getName().starts_with('_') || name->getName().starts_with("PCC_")) continue;
    for (const auto* each = preprocessor.getLocalMacroDirectiveHistory(name); each; each = each->getPrevious())
      if (const clang::SourceLocation place = each->getLocation();
          place.isValid() && !sources.isInSystemHeader(place) && sources.isBeforeInTranslationUnit(place, start))
        names.insert(name->getName().str());
  }
  return names;
}

bool user_code_mentions(const clang::SourceManager& sources, llvm::StringRef word) {
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file) {
    const clang::FileID id = sources.translateFile(file->first);
    if (id.isValid() && !sources.isInSystemHeader(sources.getLocForStartOfFile(id)) &&
        sources.getBufferData(id).contains(word))
      return true;
  }
  return false;
}

class translator : public clang::ASTConsumer {
public:
  translator(clang::Preprocessor& preprocessor, const options& settings, translation& result)
      : settings_(settings), result_(result), preprocessor_(preprocessor), editor_(preprocessor) {
    add_prelude(preprocessor);
    uses_of_attribute() = {.any = settings.suggests || settings.openmp};
  }

  void HandleTranslationUnit(clang::ASTContext& ast) override {
    // After an error in the C++ itself, parts of the AST are missing. A misplaced attribute does no such harm.
    if (ast.getDiagnostics().getNumErrors() > uses_of_attribute().errors) return;
    if ((settings_.openmp || settings_.only_parse) && ast.getLangOpts().OpenMP != 0)
      read_openmp_directives(ast, editor_.tokens.has_openmp_in_system_header);
    if (settings_.only_parse) return;
    const found_loops found = find_marked_loops(ast);
    program whole(ast, settings_.link);
    sites places(ast);
    site_context context{settings_, places, editor_, {}, {}, result_};
    if (settings_.suggests) {
      result_.suggestions = suggest_loops(found, context);
      return;
    }
    warn_of_misspelt_marks(editor_.tokens, ast.getDiagnostics());
    std::vector<std::vector<marked_loop>> groups;
    std::map<clang::SourceLocation, std::size_t> numbers;
    for (const marked_loop& loop : found.loops) {
      const std::size_t number = numbers.try_emplace(loop.loop->getBeginLoc(), groups.size()).first->second;
      groups.resize(std::max(groups.size(), number + 1));
      groups[number].push_back(loop);
    }
    for (const std::vector<marked_loop>& instances : groups) translate_site(instances, context);
    if (settings_.openmp) translate_openmp(ast, found, context);
    check_task_captures(found, places);
    if (is_c(ast) && !context.code.top.empty() && user_code_mentions(ast.getSourceManager(), "scalar_storage_order"))
      ast.getDiagnostics().Report(ast.getDiagnostics().getCustomDiagID(
          clang::DiagnosticsEngine::Error, "a file with kernels cannot use 'scalar_storage_order', which Clang lacks"));
    if (settings_.only_diagnose || ast.getDiagnostics().hasErrorOccurred()) return;
    note_lambda_addresses(context.code);
    rewrite_closures(context.code.closures, found, editor_, places);
    for (const clang::SourceRange& attribute : found.attributes) editor_.erase_everywhere(with_brackets(attribute));
    // The link step translates a file with no loops because kernels use its variables.
    const bool serves_kernels = settings_.link.files && (is_c(ast) || ast.getLangOpts().CPlusPlus11);
    const bool aligns_arrays = (serves_kernels || !context.code.top.empty()) && align_static_arrays(ast, editor_);

    list_device_code(context.code, ast.getDiagnostics());
    if (settings_.link.files) editor_.take_in_headers();
    result_.is_unfinished = settings_.link.is_to_come && whole.questions > 0;
    result_.changed = editor_.has_edits() || !context.code.openmp_includes.empty();
    result_.source = editor_.result();
    result_.dependencies = editor_.dependencies();
    const generated_code& code = context.code;
    if (code.top.empty() && code.headers.empty() && !aligns_arrays)
      return void(result_.source.insert(0, code.openmp_includes));
    const char* suffix = is_c(ast) ? "h" : "hpp";
    std::string includes = fmt::format("#include <pcc/site.{}>\n", suffix);
    for (const std::string& header : code.headers) includes += fmt::format("#include <pcc/{}.{}>\n", header, suffix);
    if (aligns_arrays) includes += "#include <pcc/static_arrays.h>\n";
    includes += fmt::format("{}(PCC_ABI_VERSION == {}, \"another version of pcc translated this file: \"\n"
                            "              \"translate it again with the pcc that these headers belong to\");\n",
                            is_c(ast) ? "__extension__ _Static_assert" : "static_assert", int{PCC_ABI_VERSION});
    includes += code.openmp_includes;
    if (settings_.openmp && user_code_mentions(ast.getSourceManager(), "_OPENMP"))
      includes += "#ifndef _OPENMP\n#error \"pcc --openmp translated this file: add -fopenmp\"\n#endif\n";
    const std::string top = emit::blob_definition(code.device) + code.top;
    result_.source = without_macros(includes + enclosed(top)) + result_.source + enclosed(code.bottom);
  }

private:
  /// Before C23, even an empty list of attributes is an extension.
  clang::SourceRange with_brackets(clang::SourceRange attribute) const {
    const token_log& tokens = editor_.tokens;
    const auto first = tokens.number_at(attribute.getBegin()), last = tokens.number_at(attribute.getEnd());
    if (preprocessor_.getLangOpts().CPlusPlus || !first || !last || tokens.spelling(*first - 1) != "[" ||
        tokens.spelling(*last + 1) != "]")
      return attribute;
    const clang::SourceRange whole(tokens[*first - 2].start(), tokens[*last + 2].start());
    return whole.getBegin().isFileID() && whole.getEnd().isFileID() ? whole : attribute;
  }

  /// Generated code has names of its own, such as N and T, which the user's -D and -include may define.
  std::string without_macros(std::string code) const {
    for (const std::string& name : early_macros(preprocessor_))
      code = fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n{1}#pragma pop_macro(\"{0}\")\n", name, code);
    return code;
  }

  void list_device_code(const generated_code& code, clang::DiagnosticsEngine& diagnostics) {
    if (settings_.listing == listing::source)
      for (const emit::device_code& each : code.device) result_.listing += emit::listing_of(each, settings_.language);
    try {
      if (settings_.listing == listing::spirv) result_.listing = emit::spirv_listing(code.device);
    } catch (const emit::spirv_failure& cause) {
      diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "cannot make SPIR-V: %0"))
          << cause.what();
    }
  }

  std::string enclosed(const std::string& code) const {
    if (code.empty()) return "";
    if (!preprocessor_.getLangOpts().CPlusPlus) return fmt::format("PCC_GENERATED_BEGIN\n{}PCC_GENERATED_END\n", code);
    return fmt::format(
        "PCC_GENERATED_BEGIN\nnamespace pcc {{ namespace detail {{ namespace {{\n{}}} }} }}\nPCC_GENERATED_END\n",
        code);
  }

  const options& settings_;
  translation& result_;
  const clang::Preprocessor& preprocessor_;
  source_editor editor_;
};

} // namespace

std::unique_ptr<clang::ASTConsumer> make_translator(clang::Preprocessor& preprocessor, const options& settings,
                                                    translation& result) {
  return std::make_unique<translator>(preprocessor, settings, result);
}

} // namespace pcc::frontend
