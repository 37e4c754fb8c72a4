// What libpcc runs when a device needs SPIR-V that the program does not embed: pcc-spirv MASK < kernel.cl > kernel.spv
// MASK is pcc_device_code::specialisable, in decimal.
#include "emit/spirv.hpp"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

int main(int argc, const char** argv) {
  std::uint64_t specialisable = 0;
  if (argc != 2 || llvm::StringRef(argv[1]).getAsInteger(10, specialisable)) {
    llvm::errs() << "pcc-spirv is for libpcc to run. To see a file's kernels as SPIR-V, use pcc --emit=spirv\n";
    return 2;
  }
  try {
    const auto source = llvm::MemoryBuffer::getSTDIN();
    if (!source) throw pcc::emit::spirv_failure("cannot read the source: " + source.getError().message());
    llvm::outs() << pcc::emit::compile_to_spirv({{(*source)->getBuffer().str(), specialisable}});
    return 0;
  } catch (const std::exception& cause) {
    llvm::errs() << cause.what() << '\n';
    return 1;
  }
}
