// The modules are not optimised: drivers do that, and LLVM's SPIR-V target is quickest and safest on plain code.
#include "frontend/spirv.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <pcc/abi.h>

namespace pcc::frontend {
namespace {

/// The latest version that every Level Zero driver takes.
constexpr const char* spirv_triple = "spirv64v1.2";

/// Each size that a form may have as a constant becomes a specialisation constant.
std::string with_constants(const codegen::opencl_form& form) {
  if (form.specialisable == 0) return form.source;
  std::string text = "__attribute__((overloadable)) long __spirv_SpecConstant(int, long);\n";
  const auto define = [&](const std::string& macro, int id) {
    text += fmt::format("long pcc_constant_{1}(void) {{ return __spirv_SpecConstant({1}, 0L); }}\n"
                        "#define {0} pcc_constant_{1}()\n",
                        macro, id);
  };
  for (int k = 0; k < PCC_SPECIALISED_ID; ++k)
    if ((form.specialisable >> k & 1) != 0) define(fmt::format("PCC_SCALAR_{}", k), k);
  define("PCC_SPECIALISED", PCC_SPECIALISED_ID);
  return text + form.source;
}

std::unique_ptr<llvm::Module> parse_opencl(const std::string& source, llvm::LLVMContext& context) {
  std::string log;
  llvm::raw_string_ostream stream(log);
  clang::DiagnosticOptions style;
  clang::TextDiagnosticPrinter printer(stream, style);
  clang::CompilerInstance compiler;
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(stream);
  // At -O0, every function would be marked as not to be optimised or inlined.
  clang::CompilerInvocation::CreateFromArgs(
      compiler.getInvocation(),
      {"-triple", spirv_triple, "-cl-std=CL1.2", "-O1", "-disable-llvm-passes", "-disable-lifetime-markers", "-w",
       "-ffp-contract=on", "-discard-value-names", "-finclude-default-header", "-fdeclare-opencl-builtins",
       "-resource-dir", PCC_CLANG_RESOURCE_DIR, "kernel.cl"},
      compiler.getDiagnostics());
  compiler.getPreprocessorOpts().addRemappedFile("kernel.cl", llvm::MemoryBuffer::getMemBufferCopy(source).release());
  clang::EmitLLVMOnlyAction action(&context);
  if (!compiler.ExecuteAction(action)) throw spirv_failure(log);
  return action.takeModule();
}

/// LLVM 22 gives operands of different widths to the mask that it makes of an extended truncation.
void replace_extended_truncations(llvm::Function& function) {
  for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::ZExtInst, llvm::SExtInst>(each)) continue;
    const auto* cut = llvm::dyn_cast<llvm::TruncInst>(each.getOperand(0));
    if (cut == nullptr) continue;
    llvm::Value* whole = cut->getOperand(0);
    while (const auto* earlier = llvm::dyn_cast<llvm::TruncInst>(whole)) whole = earlier->getOperand(0);
    llvm::IRBuilder<> build(&each);
    const unsigned spare = each.getType()->getScalarSizeInBits() - cut->getType()->getScalarSizeInBits();
    llvm::Value* raised = build.CreateShl(build.CreateZExtOrTrunc(whole, each.getType()), spare);
    each.replaceAllUsesWith(llvm::isa<llvm::SExtInst>(each) ? build.CreateAShr(raised, spare)
                                                            : build.CreateLShr(raised, spare));
    each.eraseFromParent();
  }
}

/// Leaves only the entries visible, under names that `earlier` does not have.
void prepare(llvm::Module& module, const llvm::Module* earlier) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    replace_extended_truncations(function);
    if (function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
      continue;
    }
    const std::string name = function.getName().str();
    for (int number = 2; earlier != nullptr && earlier->getNamedValue(function.getName()) != nullptr; ++number)
      function.setName(fmt::format("{}_{}", name, number));
  }
}

std::string write_spirv(llvm::Module& module) {
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr) throw spirv_failure(problem);
  module.getContext().setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* said, void* text) {
        if (said->getSeverity() == llvm::DS_Error) *static_cast<std::string*>(text) = "LLVM's SPIR-V target refused it";
      },
      &problem);

  llvm::SmallString<0> bytes;
  llvm::CrashRecoveryContext::Enable();
  const bool finished = llvm::CrashRecoveryContext().RunSafely([&] {
    const std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
        module.getTargetTriple(), "", "", {}, std::nullopt, std::nullopt, llvm::CodeGenOptLevel::None));
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
    passes.run(module);
  });
  llvm::CrashRecoveryContext::Disable();
  if (!finished || !problem.empty()) throw spirv_failure(finished ? problem : "LLVM's SPIR-V target crashed");
  return bytes.str().str();
}

} // namespace

std::string compile_to_spirv(std::span<const codegen::opencl_form> forms) {
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> all;
  for (const codegen::opencl_form& form : forms) {
    std::unique_ptr<llvm::Module> module = parse_opencl(with_constants(form), *context);
    prepare(*module, all.get());
    if (!all) all = std::move(module);
    else if (llvm::Linker::linkModules(*all, std::move(module))) throw spirv_failure("its forms cannot be linked");
  }
  if (!all) throw spirv_failure("there is no kernel for a device");
  try {
    return write_spirv(*all);
  } catch (const spirv_failure&) {
    // After a crash, neither is in a state to be destroyed.
    llvm::BuryPointer(std::move(all));
    llvm::BuryPointer(std::move(context));
    throw;
  }
}

} // namespace pcc::frontend
