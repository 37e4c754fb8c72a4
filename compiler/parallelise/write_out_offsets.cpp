#include "parallelise/passes.hpp"

namespace pcc::parallelise {

void write_out_offsets(ir::region& r, parallel_loop& out) {
  const analysis::accesses found = analysis::find_accesses(r, r.loop());
  out.accesses.assumptions = found.assumptions;
  walk(r.body, [&](ir::stmt& s) {
    for (ir::expr* e : exprs_of(s))
      if (const auto plain = found.written_out.find(e); plain != found.written_out.end()) *e = plain->second;
  });
}

} // namespace pcc::parallelise
