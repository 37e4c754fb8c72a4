// The Clang plugin: clang++ -fplugin=libpcc-plugin.so knows [[parallel]] and gives pcc's diagnostics. It translates
// nothing, so the program that Clang compiles is the serial one.
#include "driver/pipeline.hpp"
#include "frontend/rewrite/translation.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

class check_action : public clang::PluginASTAction {
protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    if (compiler.getLangOpts().CPlusPlus && !compiler.getLangOpts().CPlusPlus11)
      return std::make_unique<clang::ASTConsumer>();
    // Clang destroys the action before it uses the consumer, which writes nothing when it only diagnoses.
    static const pcc::frontend::options settings{
        .compile = pcc::driver::compile, .only_diagnose = true, .link = {.is_to_come = true}};
    static pcc::frontend::translation unused;
    return pcc::frontend::make_translator(compiler.getPreprocessor(), settings, unused);
  }

  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override { return true; }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<check_action> plugin("pcc", "checks [[parallel]] loops");

} // namespace
