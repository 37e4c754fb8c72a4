#include "frontend/rewrite/translation.hpp"

#include "emit/blob.hpp"
#include "frontend/rewrite/openmp.hpp"
#include "frontend/rewrite/site.hpp"
#include "frontend/rewrite/static_arrays.hpp"
#include "frontend/source/task_captures.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <pcc/abi.h>

namespace pcc::frontend {
namespace {

constexpr std::string_view prelude =
#include "frontend/rewrite/prelude.inc"
    ;

class translator : public clang::ASTConsumer {
public:
  translator(clang::Preprocessor& preprocessor, const options& settings, translation& result)
      : settings_(settings), result_(result), editor_(preprocessor) {
    // Before the user's -D options, which could change its meaning.
    std::string predefines = preprocessor.getPredefines();
    predefines.insert(std::min(predefines.find("# 1 \"<command line>\""), predefines.size()), prelude);
    preprocessor.setPredefines(std::move(predefines));
    uses_of_attribute() = {};
    for (const auto& [definition, is_undefined] : preprocessor.getPreprocessorOpts().Macros)
      if (!definition.starts_with('_') && !definition.starts_with("PCC_"))
        macros_.insert(definition.substr(0, definition.find_first_of("=(")));
    if (settings.openmp) openmp_.emplace(preprocessor, editor_.tokens);
  }

  void HandleTranslationUnit(clang::ASTContext& ast) override {
    // After an error in the C++ itself, parts of the AST are missing. A misplaced attribute does no such harm.
    if (ast.getDiagnostics().getNumErrors() > uses_of_attribute().errors) return;
    const found_loops found = find_marked_loops(ast);
    sites places(ast);
    site_context context{settings_, places, editor_, {}, {}, result_};
    std::vector<std::vector<marked_loop>> groups;
    std::map<clang::SourceLocation, std::size_t> numbers;
    for (const marked_loop& loop : found.loops) {
      const std::size_t number = numbers.try_emplace(loop.loop->getBeginLoc(), groups.size()).first->second;
      groups.resize(std::max(groups.size(), number + 1));
      groups[number].push_back(loop);
    }
    for (const std::vector<marked_loop>& instances : groups) translate_site(instances, context);
    if (openmp_) translate_openmp(*openmp_, found, context);
    check_task_captures(found, places);
    if (settings_.only_diagnose || ast.getDiagnostics().hasErrorOccurred()) return;
    rewrite_closures(context.code.closures, found, editor_, places);
    for (const clang::SourceRange& attribute : found.attributes) editor_.erase_everywhere(attribute);
    if (!context.code.top.empty() && align_static_arrays(ast, editor_)) context.code.headers.insert("static_arrays");

    list_device_code(context.code, ast.getDiagnostics());
    result_.changed = editor_.has_edits();
    result_.source = editor_.result();
    result_.dependencies = editor_.dependencies();
    const generated_code& code = context.code;
    if (code.top.empty() && code.headers.empty()) return;
    std::string includes = "#include <pcc/site.hpp>\n";
    for (const std::string& header : code.headers) includes += fmt::format("#include <pcc/{}.hpp>\n", header);
    includes += fmt::format("static_assert(PCC_ABI_VERSION == {}, \"another version of pcc translated this file: \"\n"
                            "              \"translate it again with the pcc that these headers belong to\");\n",
                            int{PCC_ABI_VERSION});
    const std::string top = emit::blob_definition(code.device) + code.top;
    result_.source = without_macros(includes + enclosed(top)) + result_.source + enclosed(code.bottom);
  }

private:
  /// Generated code has names of its own, such as N and T, which the user's -D options may define.
  std::string without_macros(std::string code) const {
    for (const std::string& name : macros_)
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

  static std::string enclosed(const std::string& code) {
    if (code.empty()) return "";
    return fmt::format(
        "PCC_GENERATED_BEGIN\nnamespace pcc {{ namespace detail {{ namespace {{\n{}}} }} }}\nPCC_GENERATED_END\n",
        code);
  }

  const options& settings_;
  translation& result_;
  source_editor editor_;
  std::set<std::string> macros_;
  std::optional<openmp_directives> openmp_;
};

} // namespace

std::unique_ptr<clang::ASTConsumer> make_translator(clang::Preprocessor& preprocessor, const options& settings,
                                                    translation& result) {
  return std::make_unique<translator>(preprocessor, settings, result);
}

} // namespace pcc::frontend
