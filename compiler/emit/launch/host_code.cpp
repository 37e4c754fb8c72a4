#include "emit/launch/host_code.hpp"

#include "ir/updates.hpp"

#include <fmt/ranges.h>

namespace pcc::emit {

using namespace ir;

void host_code::require(const expr& e) {
  if (e->op == op::address && defined_.insert(e->array).second)
    line("alignas(16) static const unsigned char {}[] = {{{}}};", printer.declare(e->array),
         fmt::join(e->array->data, ","));
  const host_value* value = e->variable ? region_.find_host(e->variable) : nullptr;
  if (!value || !defined_.insert(e->variable).second) return;
  if (value->kind == host_value::kind::root) return define(e->variable, fmt::format("root{}", value->root));
  const std::string source = (*this)(value->value);
  if (value->kind == host_value::kind::computed) return define(e->variable, source);
  if (value->container && !value->guarded) check_bounds(*value, source);
  const bool is_private = value->root >= 0 && !region_.roots[value->root].may_alias;
  const std::string type = printer.type(e->variable->type);
  define(e->variable, is_private ? fmt::format("read_local<{}>({})", type, source)
                                 : fmt::format("read_uniform<{}>({}, {})", type, source, value->guarded));
}

void host_code::check_bounds(const host_value& uniform, const std::string& address) {
  const std::string base = (*this)(use(uniform.container)),
                    extent = (*this)(region_.find_host(uniform.container)->extent);
  const int size = size_of(uniform.target->type);
  const auto element = region_.element_sizes.find(uniform.container->name);
  line("check_uniform({{{}, to_pointer({}), {}, {}}}, {}, {}, {}, {});", quote(uniform.container->name), base, extent,
       element == region_.element_sizes.end() ? size : element->second, address, size, quote(*region_.where.file),
       uniform.where.file == region_.where.file ? uniform.where.line : region_.where.line);
}

void host_code::define(const variable* v, const std::string& value) {
  line("{} {} = {};", printer.type(v->type), printer.declare(v), value);
}

std::string host_code::operator()(const expr& e) {
  visit(e, [&](const expr& part) { require(part); });
  return printer.print(rewrite(e, without_trap));
}

std::string host_code::operator()(const block& body) {
  block unlocated = body;
  rewrite(unlocated, [&](const expr& e) {
    if (e->op != op::load) return e;
    const variable* base = std::ranges::find(region_.globals, e->array, &region::global::array)->address;
    return call_external(e->type, fmt::format("read_uniform<{}>", printer.type(e->type)),
                         {(base ? use(region_.find_host(base)->target) : integer(0)) + e->operands[0], boolean(false)});
  });
  visit(unlocated, [&](const expr& part) { require(part); });
  walk(unlocated, [](stmt& s) { s.where = {}; });
  return printer.print(unlocated);
}

// The library's functions are declared under their symbols, since their own declarations come later in the file.
void take_error_path(const region& r, const std::vector<std::vector<host_call>>& paths, host_code& code,
                     std::string& declarations) {
  const auto declare = [&](const std::string& symbol, const std::string& result, const std::string& parameters) {
    std::string name = fmt::format("pcc_function_{:x}", std::hash<std::string>()(result + symbol + parameters));
    declarations += fmt::format("extern \"C\" {} {}({}) __asm__({});\n", result, name, parameters, quote(symbol));
    return name;
  };
  const auto as_integer = [](type t) { return t == type::pointer ? type::i64 : t; };
  const auto argument = [&](const expr& e) -> std::string {
    if (e->op == op::address) return code(call(type::i64, intrinsic::to_integer, {e}));
    if (e->callee == intrinsic::call_result) return fmt::format("result{}", e->operands[0]->integer);
    if (e->callee == intrinsic::function_address)
      return fmt::format("reinterpret_cast<pcc_i64>(&{})", declare(e->name, "void", ""));
    if (e->type != type::pointer) return code(e);
    return code(e->op == op::constant ? integer(e->integer) : e->operands[0]);
  };
  for (std::size_t path = 0; path < paths.size(); ++path) {
    std::vector<std::string> calls;
    for (const host_call& made : paths[path]) {
      std::vector<std::string> types, values;
      for (const expr& e : made.arguments) {
        types.push_back(code.printer.type(as_integer(e->type)));
        values.push_back(fmt::format("static_cast<{}>({})", types.back(), argument(e)));
      }
      if (made.fixed_arguments) types.resize(*made.fixed_arguments), types.emplace_back("...");
      const std::string name = declare(made.symbol, made.result ? code.printer.type(as_integer(*made.result)) : "void",
                                       fmt::format("{}", fmt::join(types, ", ")));
      calls.push_back(fmt::format("{}{}({});", made.result ? fmt::format("const auto result{} = ", calls.size()) : "",
                                  name, fmt::join(values, ", ")));
    }
    code.line("if ({} == {}) {{\n    {}\n  }}", code(use(r.failure[0])), path + 1, fmt::join(calls, "\n    "));
  }
}

std::string replay_function(const region& r) {
  host_code code(r);
  // A record has the path's number after its position and its size.
  for (std::size_t k = 0; k < r.failure.size(); ++k)
    if (k != 1) code.define(r.failure[k], fmt::format("from_slot<pcc_i64>(record[{}])", k == 0 ? 2 : k + 1));
  code.line("const auto text_at = [&](pcc_i64 slot) {{ return slot < 0 ? to_integer(record) - slot : slot; }};");
  std::string declarations;
  take_error_path(r, r.recorded_paths, code, declarations);
  return fmt::format("namespace output {{\n{}void replay(const pcc_slot* record) {{\n{}}}\n}}\n", declarations,
                     code.text);
}

} // namespace pcc::emit
