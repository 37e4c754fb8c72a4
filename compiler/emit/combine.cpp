#include "emit/combine.hpp"

#include "emit/entries.hpp"

namespace pcc::emit {

std::string combine_function(const schedule::context& c, const std::string& name) {
  const ir::kernel& k = c.kernel;
  if (k.accumulators.empty()) return "";
  const std::string head = "static void " + own_name(name) +
                           "(const pcc_slot* scalars, const pcc_slot* partials, pcc_i64 count, pcc_slot* results) {";
  printer p(host_dialect());
  std::string before = unpack_scalars(p, k, k.combine, "scalars"), others, after;
  for (std::size_t n = 0; n < k.accumulators.size(); ++n) {
    const ir::accumulator& a = k.accumulators[n];
    const std::vector<std::string> parts{p.type(a.value->type), p.declare(a.value), p.declare(a.other),
                                         std::to_string(n), std::string(ir::name_of(a.value->type))};
    before += fill("  $0 $1 = pcc_from_slot_$4(results[$3]);\n", parts);
    others += fill("    $0 $2 = pcc_from_slot_$4(partials[$3]);\n", parts);
    after += fill("  results[$3] = pcc_to_slot_$4($1);\n", parts);
  }
  return fill("PCC_BASELINE(\"off\") $0\n$1  for (; count > 0; --count, partials += $2) {\n$3$4  }\n$5}\n",
              {head, before, std::to_string(k.accumulators.size()), others, p.print(k.combine, 2), after});
}

} // namespace pcc::emit
