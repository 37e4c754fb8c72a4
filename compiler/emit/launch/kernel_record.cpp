#include "emit/launch/kernel_record.hpp"

#include "emit/printer.hpp"

#include <fmt/ranges.h>

namespace pcc::emit {

std::string kernel_record(const ir::kernel& k, const std::string& id, const std::string& flags,
                          const std::string& rest) {
  bool uses_double = false;
  visit(k.loop.body, [&](const ir::expr& e) { uses_double |= e->type == ir::type::f64; });
  std::vector<int> sizes;
  sizes.reserve(k.scalars.size());
  for (const ir::variable* v : k.scalars) sizes.push_back(size_of(v->type));
  return fmt::format("const unsigned char scalar_sizes[] = {{{}}};\n"
                     "const pcc_kernel kernel = {{PCC_ABI_VERSION, 0{}{}{}, {}, {}, {}, {}, {}, {}, scalar_sizes, "
                     "{}, device_code, plan, combine{}}};\n",
                     fmt::join(sizes, ", "), k.strict_fp ? " | PCC_STRICT_FP" : "",
                     uses_double ? " | PCC_USES_DOUBLE" : "", flags, id, quote(k.name), quote(*k.where.file),
                     k.where.line, k.collapsed_loops, sizes.size(), k.accumulators.size(), rest);
}

} // namespace pcc::emit
