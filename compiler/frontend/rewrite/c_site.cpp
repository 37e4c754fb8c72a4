#include "frontend/rewrite/c_site.hpp"

#include "emit/printer.hpp"

namespace pcc::frontend {
namespace {

/// C gives no address for a variable that is declared `register`.
void erase_register(const clang::VarDecl* variable, site_context& context) {
  source_editor& editor = context.editor;
  const auto first = editor.tokens.number_at(variable->getBeginLoc()),
             name = editor.tokens.number_at(variable->getLocation());
  for (std::size_t k = first.value_or(0); first && name && k < *name; ++k) {
    if (editor.tokens.spelling(k) != "register" || !context.code.names.insert(fmt::format("register {}", k)).second)
      continue;
    const clang::SourceLocation keyword = editor.tokens[k].start();
    editor.cut(editor.before(keyword), editor.after(keyword));
    if (variable->getTypeSpecStartLoc().isInvalid()) editor.insert(editor.before(keyword), "int");
  }
}

/// For a variable that only a callee names. The end of the file can name it too, unless it is declared in a block.
std::string far_address_in_c(const clang::VarDecl* variable, generated_code& code) {
  const std::string name = variable->getNameAsString();
  if (code.names.insert("address of " + name).second) {
    const bool is_in_block =
        llvm::all_of(variable->redecls(), [](const auto* each) { return each->isLocalExternDecl(); });
    code.top += fmt::format("static pcc_i64 pcc_address_of_{}(void);\n", name);
    if (is_in_block)
      code.bottom += fmt::format("extern {}char {}[] __asm__({});\n", variable->getTLSKind() ? "__thread " : "",
                                 "pcc_extern_" + name, emit::quote(name));
    code.bottom += fmt::format("static pcc_i64 pcc_address_of_{}(void) {{ return (pcc_i64)&{}; }}\n", name,
                               is_in_block ? "pcc_extern_" + name : name);
  }
  return fmt::format("pcc_address_of_{}()", name);
}

} // namespace

std::string address_in_c(const root_source& root, site_context& context) {
  if (!root.value.empty()) return fmt::format("(pcc_i64)&(pcc_u64){{{}}}", root.value);
  const auto* variable = cast<clang::VarDecl>(root.variable);
  if (!root.named_in_loop) return far_address_in_c(variable, context.code);
  if (variable->getStorageClass() == clang::SC_Register) erase_register(variable, context);
  return fmt::format("(pcc_i64)&{}", identifier_of(variable));
}

} // namespace pcc::frontend
