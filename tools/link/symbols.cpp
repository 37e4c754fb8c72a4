#include "symbols.hpp"

#include <llvm/IR/LLVMContext.h>
#include <llvm/Object/ObjectFile.h>

namespace pcc::link {
namespace {

using symbol_visitor = llvm::function_ref<void(llvm::StringRef name, bool is_weak)>;

/// With GCC's -flto, the symbols are in a section of its own. An entry is two names, a kind and 13 more bytes.
void visit_gcc_symbols(const llvm::object::ObjectFile& object, symbol_visitor see) {
  constexpr char strong = 0, weak = 1;
  constexpr std::size_t fixed_bytes = 14;
  for (const llvm::object::SectionRef& section : object.sections()) {
    if (!llvm::expectedToOptional(section.getName()).value_or("").starts_with(".gnu.lto_.symtab")) continue;
    for (llvm::StringRef rest = llvm::expectedToOptional(section.getContents()).value_or(""); !rest.empty();) {
      const auto [name, after_name] = rest.split('\0');
      rest = after_name.split('\0').second;
      if (rest.starts_with(strong) || rest.starts_with(weak)) see(name, rest[0] == weak);
      rest = rest.substr(fixed_bytes);
    }
  }
}

void visit_symbols(llvm::MemoryBufferRef bytes, symbol_visitor see) {
  using llvm::object::BasicSymbolRef;
  llvm::LLVMContext for_bitcode;
  const auto file = llvm::expectedToOptional(
      llvm::object::SymbolicFile::createSymbolicFile(bytes, llvm::file_magic::unknown, &for_bitcode));
  if (!file) return;
  for (const BasicSymbolRef& symbol : (*file)->symbols()) {
    const std::uint32_t flags = llvm::expectedToOptional(symbol.getFlags()).value_or(0);
    if ((flags & BasicSymbolRef::SF_Global) == 0 || (flags & BasicSymbolRef::SF_Undefined) != 0) continue;
    std::string name;
    llvm::raw_string_ostream stream(name);
    if (!llvm::errorToBool(symbol.printName(stream))) see(name, (flags & BasicSymbolRef::SF_Weak) != 0);
  }
  if (const auto* object = llvm::dyn_cast<llvm::object::ObjectFile>(file->get())) visit_gcc_symbols(*object, see);
}

} // namespace

symbol_table defined_symbols(const std::vector<linked_object>& objects) {
  prepare_to_read_bitcode();
  symbol_table table;
  for (std::size_t k = 0; k < objects.size(); ++k)
    visit_symbols(objects[k].bytes, [&](llvm::StringRef name, bool is_weak) {
      std::vector<definition>& known = table[name];
      if (known.empty() || known.back().object != k) known.push_back({k, is_weak});
    });
  return table;
}

} // namespace pcc::link
