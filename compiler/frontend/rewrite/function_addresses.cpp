#include "frontend/rewrite/function_addresses.hpp"

#include "frontend/rewrite/other_files.hpp"

#include <llvm/Support/xxhash.h>

namespace pcc::frontend {

std::string function_address(const root_source& root, const marked_loop& loop, generated_code& code) {
  const function_spelling& function = root.function.value();
  if (is_in_other_file(root)) return address_in_other_file(root, loop, code);
  if (code.names.insert(function.declarations).second) code.bottom += function.declarations;
  const std::uint64_t seed = function.closure ? function.closure->getLocation().getRawEncoding() : 0;
  const std::uint64_t number = fingerprint_of(seed, function.closure_values);
  std::string name = fmt::format("pcc_address_{:016x}", llvm::xxh3_64bits(function.address) ^ number);
  const std::string value = fmt::format("(pcc_i64)({})", function.address);
  if (!code.names.insert(name).second) return function.closure ? name : name + "()";
  if (!function.closure) {
    code.top += fmt::format("static pcc_i64 {}(void);\n", name);
    code.bottom += fmt::format("static pcc_i64 {}(void) {{ return {}; }}\n", name, value);
    return name + "()";
  }
  code.headers.insert("addresses");
  if (code.closures.noted.empty()) code.top += "struct this_file {};\n";
  // Until it is noted, it must differ from a null pointer too.
  code.top += fmt::format("pcc_i64 {} = {};\n", name, -1 - static_cast<std::int64_t>(code.names.size()));
  closure_needs::note& note = code.closures.noted[function.closure];
  note.number = number;
  note.number_text = fingerprint_text(seed, function.closure_values);
  note.statements += fmt::format("  {} = {};\n", name, value);
  for (const template_value& each : function.closure_values) {
    code.headers.insert("fingerprint");
    code.closures.numbered.insert(each.closures.begin(), each.closures.end());
  }
  return name;
}

void note_lambda_addresses(generated_code& code) {
  std::map<std::uint64_t, std::string> in_order;
  for (const auto& [closure, note] : code.closures.noted) in_order[note.number] = note.statements;
  for (const auto& [number, statements] : in_order)
    code.bottom +=
        fmt::format("template <class pcc_closure>\n"
                    "void note_addresses(lambda_tag<this_file, {:#x}ULL>, pcc_closure* closure, int) {{\n{}}}\n",
                    number, statements);
}

} // namespace pcc::frontend
