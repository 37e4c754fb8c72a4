#include "emit/launch/error_paths.hpp"

#include "emit/printer.hpp"

#include <fmt/ranges.h>

namespace pcc::emit {
namespace {

using namespace ir;

class replay_writer {
public:
  explicit replay_writer(const region& r) {
    // A record has the path's number after its position and its size.
    for (std::size_t k = 0; k < r.failure.size(); ++k)
      printer_.declare(r.failure[k], fmt::format("(pcc_i64)record[{}]", k == 0 ? 2 : k + 1));
  }

  void add_path(std::size_t number, const std::vector<host_call>& path) {
    std::vector<std::string> calls;
    for (const host_call& made : path) {
      std::vector<std::string> types, values;
      for (const expr& e : made.arguments) {
        types.push_back(type_name(e->type));
        values.push_back(fmt::format("({})({})", types.back(), argument(e)));
      }
      if (made.fixed_arguments) types.resize(*made.fixed_arguments), types.emplace_back("...");
      const std::string name =
          declare(made.symbol, made.result ? type_name(*made.result) : "void", fmt::to_string(fmt::join(types, ", ")));
      calls.push_back(fmt::format(
          "{}{}({});", made.result ? fmt::format("const {} result{} = ", type_name(*made.result), calls.size()) : "",
          name, fmt::join(values, ", ")));
    }
    body_ += fmt::format("  if (record[2] == {}) {{\n    {}\n  }}\n", number, fmt::join(calls, "\n    "));
  }

  std::string finish(const std::string& name) const {
    return fmt::format("{}static void {}(const pcc_slot* record) {{\n{}{}}}\n", declarations_, own_name(name), tables_,
                       body_);
  }

private:
  std::string type_name(type t) const { return printer_.type(t == type::pointer ? type::i64 : t); }

  /// The library's functions are declared under their symbols, since their own declarations come later in the file.
  std::string declare(const std::string& symbol, const std::string& result, const std::string& parameters) {
    std::string name = fmt::format("pcc_function_{:x}", std::hash<std::string>()(result + symbol + parameters));
    declarations_ += fmt::format("PCC_EXTERN {} {}({}) __asm__({});\n", result, name,
                                 parameters.empty() ? "void" : parameters, quote(symbol));
    return name;
  }

  std::string argument(const expr& e) {
    if (e->op == op::address) {
      if (known_.insert(e->array).second)
        tables_ += fmt::format("  __attribute__((aligned(16))) static const unsigned char {}[] = {};\n",
                               printer_.declare(e->array), byte_list(e->array->data));
      return fmt::format("(pcc_i64){}", printer_.name(e->array));
    }
    if (e->callee == intrinsic::call_result) return fmt::format("result{}", e->operands[0]->integer);
    if (e->callee == intrinsic::function_address) return fmt::format("(pcc_i64)&{}", declare(e->name, "void", ""));
    if (e->type != type::pointer) return printer_.print(e);
    return printer_.print(e->op == op::constant ? integer(e->integer) : e->operands[0]);
  }

  printer printer_{host_dialect()};
  std::string declarations_, tables_, body_;
  std::set<const array*> known_;
};

} // namespace

std::string replay_function(const std::string& name, const region& r,
                            const std::vector<std::vector<host_call>>& paths) {
  replay_writer out(r);
  for (std::size_t k = 0; k < paths.size(); ++k) out.add_path(k + 1, paths[k]);
  return out.finish(name);
}

} // namespace pcc::emit
