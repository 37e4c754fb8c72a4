#include "frontend/rewrite/explain.hpp"

#include "emit/launch/explain_transfers.hpp"

namespace pcc::frontend {
namespace {

std::string parallel_loops_of(const ir::kernel& k, const ir::region& r) {
  if (r.launch) return "its work-items run in parallel";
  std::vector<std::string> counters;
  const ir::counted_loop* loop = &k.loop;
  for (int level = 0; level < k.collapsed_loops && loop != nullptr; ++level) {
    counters.push_back(fmt::format("'{}'", loop->index->name));
    loop = loop->body.empty() ? nullptr : loop->body.back().as<ir::counted_loop>();
  }
  return fmt::format("it runs in parallel over {}{}", fmt::join(counters, " and "), k.host_only ? ", on the CPU" : "");
}

} // namespace

void explain_kernel(const marked_loop& loop, const lowered_loop& lowered, const emit::compilation& compiled,
                    site_context& context) {
  const ir::region& r = lowered.region;
  const bool is_verbose = context.settings.explains_schedules;
  std::vector<std::string> sentences =
      is_verbose ? compiled.code.explanation : std::vector{parallel_loops_of(compiled.loop.kernel, r)};
  llvm::append_range(sentences, lowered.explanation);
  llvm::append_range(sentences, compiled.loop.explanation);
  llvm::append_range(sentences, (is_verbose ? emit::explain_transfers : emit::summarise_transfers)(r, compiled.loop));
  std::string text = fmt::format("{}:{}: {} in {}\n", *r.where.file, r.where.line,
                                 r.launch ? "launch" : "parallel loop", display_name(loop.function));
  for (const std::string& sentence : sentences) text += "  " + sentence + "\n";
  if (is_verbose || !llvm::StringRef(context.result.explanation).contains(text)) context.result.explanation += text;
}

} // namespace pcc::frontend
