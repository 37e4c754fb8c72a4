#include "frontend/rewrite/other_files.hpp"

#include "emit/printer.hpp"
#include "frontend/source/program.hpp"

#include <llvm/Support/xxhash.h>

namespace pcc::frontend {
namespace {

std::string accessor_head(const std::string& name, const clang::Decl* in_file_of) {
  return fmt::format("{}const volatile void* {}(void)", in_file_of->getLangOpts().CPlusPlus ? "extern \"C\" " : "",
                     name);
}

/// For the end of the variable's file, which may be in any dialect.
std::string accessor_definition(const std::string& name, const root_source& root, const std::string& qualified) {
  const auto* variable = dyn_cast<clang::VarDecl>(root.variable);
  std::string before, address = fmt::format("__builtin_addressof(::{})", qualified);
  if (root.function) {
    before = root.function->declarations;
    address = fmt::format("(const volatile void*)(__UINTPTR_TYPE__)({})", qualified);
  } else if (llvm::all_of(variable->redecls(), std::mem_fn(&clang::Decl::isLocalExternDecl))) {
    address = name + "_variable";
    before = fmt::format("extern {}char {}[] __asm__({});\n", variable->getTLSKind() ? "__thread " : "", address,
                         emit::quote(linker_name(variable)));
  } else if (!variable->getLangOpts().CPlusPlus) {
    address = "&" + qualified;
  } else if (variable->getAccess() == clang::AS_private || variable->getAccess() == clang::AS_protected) {
    // Access is not checked in an explicit instantiation.
    address = name + "_exposed()";
    before = fmt::format("const volatile void* {1};\n"
                         "template <class pcc_type, pcc_type pcc_pointer> struct {0}_exposer {{\n"
                         "  friend const volatile void* {1} {{ return pcc_pointer; }}\n}};\n"
                         "template struct {0}_exposer<__typeof__(&::{2}), &::{2}>;\n",
                         name, address, qualified);
  }
  return fmt::format("{0}{1} __attribute__((visibility(\"hidden\")));\n{1} {{ return {2}; }}\n", before,
                     accessor_head(name, root.variable), address);
}

} // namespace

bool defer_to_link(lowered_loop& lowered) {
  const auto may_be_lifted = [&](const ir::refusal& each) {
    return lowered.awaiting_link.contains(each.error.where.site);
  };
  return whole_program().stage().is_to_come && std::erase_if(lowered.refusals, may_be_lifted) > 0;
}

std::string unfinished_launch(const marked_loop& loop, site_context& context) {
  const ir::location where = context.places.add(loop.marked);
  context.code.headers.insert("site");
  if (context.settings.explain)
    context.result.explanation +=
        fmt::format("{}:{}: parallel loop in {}\n  it is finished when the program is linked\n", *where.file,
                    where.line, display_name(loop.function));
  return fmt::format("pcc_decline_unfinished({}, {})", emit::quote(*where.file), where.line);
}

void adopt_other_files(lowered_loop& lowered) {
  const program& whole = whole_program();
  for (const clang::ASTContext* file : lowered.other_files) {
    const file_semantics semantics = whole.stage().files->semantics_of(*file);
    lowered.region.strict_fp |= semantics.strict_fp;
    lowered.region.strict_aliasing &= semantics.strict_aliasing;
  }
  const auto refuse = [&](const clang::CXXRecordDecl* closure, const char* reason, const char* fix) {
    const std::string place = closure->getLocation().printToString(closure->getASTContext().getSourceManager());
    lowered.refusals.push_back(
        ir::refusal(
            {lowered.region.where, fmt::format("a device cannot call the lambda at {}, which {}", place, reason)},
            {{lowered.region.where, fix}})
            .of_devices());
  };
  // Compilers lay out what a lambda captures by default in orders of their own.
  for (const clang::CXXRecordDecl* closure : lowered.host_closures)
    if (!whole.is_own(closure) && closure->capture_size() > 1 &&
        llvm::any_of(closure->captures(), std::mem_fn(&clang::LambdaCapture::isImplicit)))
      refuse(closure, "is in another file and has a capture default", "list its captures by name");
  for (const root_source& root : lowered.roots)
    if (root.closure && !whole.is_own(root.closure))
      refuse(root.closure, "is in another file and uses a static variable of the function around it",
             "move the variable out of the function");
}

bool is_in_other_file(const root_source& root) { return root.variable && !whole_program().is_own(root.variable); }

std::string address_in_other_file(const root_source& root, const marked_loop& loop, generated_code& code) {
  const clang::ASTContext& file = root.variable->getASTContext();
  linked_files& link = *whole_program().stage().files;
  const std::string qualified = root.function ? root.function->address : qualified_name(root.variable);
  const std::string name = fmt::format("pcc_address_{}_{:016x}", link.number_of(file), llvm::xxh3_64bits(qualified));
  if (code.names.insert(name).second) {
    link.append_to(file, accessor_definition(name, root, qualified));
    code.top += accessor_head(name, loop.function) + ";\n";
  }
  return fmt::format("(pcc_i64){}()", name);
}

void keep_in_other_file(const clang::FunctionDecl* function, const std::string& declarator) {
  whole_program().stage().files->append_to(
      function->getASTContext(), fmt::format("__attribute__((used)) static void (*const pcc_kept_{:016x}){};\n",
                                             llvm::xxh3_64bits(declarator), declarator));
}

} // namespace pcc::frontend
