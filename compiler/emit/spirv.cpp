// The modules are not optimised: drivers do that, and LLVM's SPIR-V target is quickest and safest on plain code.
#include "emit/spirv.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <pcc/abi.h>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>

namespace pcc::emit {
namespace {

/// The latest version that every Level Zero driver takes.
constexpr const char* spirv_triple = "spirv64v1.2";

/// LLVM gives OpenCL 1.2's atomic functions the scope of a work-group, or leaves them for the driver to link. These
/// take their place. Scope 1 is the device and 2 the work-group; 0x310 orders both kinds of memory sequentially.
constexpr const char* atomic_instructions = R"(#define PCC_ANY __attribute__((overloadable))
#define PCC_UPDATE_IN(space, scope, name, instruction, T) \
  PCC_ANY T __spirv_Atomic##instruction(space T*, int, int, T); \
  static PCC_ANY T pcc_##name(space T* at, T x) { return __spirv_Atomic##instruction(at, scope, 0, x); }
#define PCC_UPDATE(...) PCC_UPDATE_IN(__global, 1, __VA_ARGS__) PCC_UPDATE_IN(__local, 2, __VA_ARGS__)
#define PCC_SWAP(space, scope, T) \
  PCC_ANY T __spirv_AtomicCompareExchange(space T*, int, int, int, T, T); \
  static PCC_ANY T pcc_swap(space T* at, T old, T x) { return __spirv_AtomicCompareExchange(at, scope, 0, 0, x, old); }
PCC_UPDATE(add, IAdd, uint) PCC_UPDATE(add, IAdd, ulong)
PCC_UPDATE(min, SMin, int) PCC_UPDATE(min, UMin, uint) PCC_UPDATE(max, SMax, int) PCC_UPDATE(max, UMax, uint)
PCC_UPDATE(and, And, uint) PCC_UPDATE(or, Or, uint) PCC_UPDATE(xor, Xor, uint)
PCC_SWAP(__global, 1, uint) PCC_SWAP(__global, 1, ulong) PCC_SWAP(__local, 2, uint) PCC_SWAP(__local, 2, ulong)
PCC_ANY void __spirv_MemoryBarrier(int, int);
#define atomic_add pcc_add
#define atom_add pcc_add
#define atomic_min pcc_min
#define atomic_max pcc_max
#define atomic_and pcc_and
#define atomic_or pcc_or
#define atomic_xor pcc_xor
#define atomic_cmpxchg pcc_swap
#define atom_cmpxchg pcc_swap
#define mem_fence(flags) __spirv_MemoryBarrier(1, 0x310)
)";

/// Each size that a variant may have as a constant becomes a specialisation constant.
std::string with_constants(const opencl_variant& variant) {
  if (variant.specialisable == 0) return variant.source;
  std::string text = "__attribute__((overloadable)) long __spirv_SpecConstant(int, long);\n";
  const auto define = [&](const std::string& macro, int id) {
    text += fmt::format("long pcc_constant_{1}(void) {{ return __spirv_SpecConstant({1}, 0L); }}\n"
                        "#define {0} pcc_constant_{1}()\n",
                        macro, id);
  };
  for (int k = 0; k < PCC_SPECIALISED_ID; ++k)
    if ((variant.specialisable >> k & 1) != 0) define(fmt::format("PCC_SCALAR_{}", k), k);
  define("PCC_SPECIALISED", PCC_SPECIALISED_ID);
  return text + variant.source;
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

/// In a child process: the target keeps labels from one module to the next, and a crash in it should lose only this
/// one.
std::string write_spirv(llvm::Module& module) {
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (target == nullptr) throw spirv_failure(problem);
  const std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      module.getTargetTriple(), "", "", {}, std::nullopt, std::nullopt, llvm::CodeGenOptLevel::None));

  const int file = memfd_create("spirv", MFD_CLOEXEC);
  const pid_t child = file < 0 ? -1 : fork();
  llvm::raw_fd_ostream stream(file, true);
  if (child < 0) throw spirv_failure(std::strerror(errno));
  if (child == 0) {
    llvm::sys::unregisterHandlers();
    llvm::legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
    passes.run(module);
    stream.flush();
    _exit(module.getContext().getDiagHandlerPtr()->HasErrors || stream.has_error() ? 1 : 0);
  }
  int status = 0;
  const bool ended = llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) == child;
  const auto bytes = llvm::MemoryBuffer::getOpenFile(file, "spirv", -1, false);
  if (!ended || status != 0 || !bytes) throw spirv_failure("LLVM's SPIR-V target failed on it");
  return (*bytes)->getBuffer().str();
}

/// Kernels only load and store 16-bit numbers. LLVM asks for arithmetic on them too, which a device may lack.
std::string without_half_arithmetic(std::string module) {
  constexpr std::uint32_t capability = 0x20011, float16 = 9;
  constexpr char float16_buffer = 8;
  const auto word = [&](std::size_t at) { return llvm::support::endian::read32le(&module.at(at)); };
  for (std::size_t at = 20; word(at) == capability; at += 8)
    if (word(at + 4) == float16) module[at + 4] = float16_buffer;
  return module;
}

std::map<pcc_variant, opencl_variant> opencl_variants(const device_code& code) {
  std::map<pcc_variant, opencl_variant> all;
  for (const device_program& each : code.programs) {
    if (each.language != PCC_LANGUAGE_OPENCL || each.is_spirv) continue;
    for (const pcc_variant variant : each.variants)
      all[variant] = {(variant == PCC_VARIANT_WIDE ? "#define PCC_WIDE_INDICES 1\n" : "") + each.text,
                      code.specialisable};
  }
  return all;
}

} // namespace

std::string compile_to_spirv(const std::vector<opencl_variant>& variants) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> all;
  for (const opencl_variant& variant : variants) {
    const bool is_atomic =
        llvm::StringRef(variant.source).contains("atom") || llvm::StringRef(variant.source).contains("fence");
    std::unique_ptr<llvm::Module> module =
        parse_opencl((is_atomic ? atomic_instructions : "") + with_constants(variant), context);
    prepare(*module, all.get());
    if (!all) all = std::move(module);
    else if (llvm::Linker::linkModules(*all, std::move(module))) throw spirv_failure("its variants cannot be linked");
  }
  if (!all) throw spirv_failure("there is no kernel for a device");
  return without_half_arithmetic(write_spirv(*all));
}

std::string spirv_listing(const std::vector<device_code>& kernels) {
  std::vector<opencl_variant> all;
  for (const device_code& code : kernels)
    for (auto& [variant, text] : opencl_variants(code)) all.push_back(std::move(text));
  return compile_to_spirv(all);
}

void embed_spirv(device_code& code) {
  for (const auto& [variant, text] : opencl_variants(code))
    code.programs.push_back({PCC_LANGUAGE_OPENCL, {variant}, compile_to_spirv({text}), true});
}

} // namespace pcc::emit
