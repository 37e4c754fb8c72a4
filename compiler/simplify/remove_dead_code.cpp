#include "analysis/liveness.hpp"
#include "simplify/passes.hpp"

namespace pcc::simplify {

bool remove_dead_code(ir::block& body, const std::set<const ir::variable*>& live_out,
                      const analysis::marked_loop& kept) {
  const std::set<const ir::stmt*> useless = analysis::find_liveness(body, live_out, kept).useless;
  if (useless.empty()) return false;
  ir::replace_statements(body, [&](ir::stmt& s, ir::block& out) {
    if (!useless.contains(&s)) out.push_back(std::move(s));
  });
  return true;
}

} // namespace pcc::simplify
