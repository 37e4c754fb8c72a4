#include "frontend/rewrite/suggest.hpp"

#include "frontend/rewrite/site.hpp"

#include <llvm/Support/Regex.h>

namespace pcc::frontend {
namespace {

/// An array in which every iteration stores to the same places, as in a loop over time steps, or null.
const ir::array* find_repeated_stores(const parallelise::parallel_loop& loop) {
  const auto varies = [&](const ir::expr& e) { return ir::mentions(e, loop.kernel.loop.index); };
  for (const analysis::access& a : loop.accesses.list)
    if (a.writes && !a.atomic && !a.inner_loops.empty() && !ir::reads_memory(a.offset) && a.domain.exact &&
        !varies(a.offset) && std::ranges::none_of(a.domain.guards, varies))
      return a.array;
  return nullptr;
}

/// Why a loop that pcc takes is better left alone. Empty if it is not.
std::string objection_to(const emit::compilation& compiled) {
  const parallelise::parallel_loop& loop = compiled.loop;
  const analysis::dependences& found = loop.dependences;
  if (loop.kernel.output != nullptr) return "it prints, which the host must do in order";
  for (const auto& limit : found.limits)
    if (limit.independent_loops == 0 && ir::constant_of(limit.condition) == 1) return limit.reason;
  const bool is_in_doubt = !found.pairs.empty() || !found.limits.empty();
  if (const ir::array* target = !is_in_doubt ? nullptr : find_repeated_stores(loop))
    return fmt::format("its iterations store to the same elements of '{}'", target->name);
  const ir::array* suspect = !found.suspects.empty()            ? found.suspects.begin()->first
                             : !compiled.region.tracked.empty() ? compiled.region.tracked[0].array
                                                                : nullptr;
  if (suspect != nullptr)
    return fmt::format("only the data can show whether iterations meet in '{}'; mark it if they seldom do",
                       suspect->name);
  return {};
}

/// Launching so few iterations would take longer than running them.
bool is_too_short(const parallelise::parallel_loop& loop) {
  constexpr std::int64_t fewest_iterations = 32;
  return ir::constant_of(loop.count).value_or(fewest_iterations) < fewest_iterations &&
         std::ranges::all_of(loop.accesses.list, [](const analysis::access& a) { return a.inner_loops.empty(); });
}

class loop_advisor {
public:
  loop_advisor(const found_loops& found, site_context& context) : context_(context) {
    for (const marked_loop& each : found.loops) marked_.insert(each.loop->getBeginLoc()), settle(each.loop);
    for (const clang::FunctionDecl* function : found.functions)
      if (!is_library(function)) add_loops(function->getBody(), function);
  }

  std::vector<suggestion> run() {
    std::vector<std::pair<const clang::FunctionDecl*, suggestion>> made;
    for (const auto& [start, instances] : loops_) {
      const marked_loop& first = instances[0];
      if (settled_.contains(start) || holds_mark(first.loop)) continue;
      if (has_directive(first)) {
        settle(first.loop);
        continue;
      }
      const std::optional<std::string> obstacle = judge(instances);
      if (!obstacle) continue;
      if (obstacle->empty())
        for (const marked_loop& each : instances) settle(each.loop);
      made.emplace_back(first.function, describe(first, *obstacle));
    }
    std::vector<suggestion> wanted;
    for (auto& [function, each] : made)
      if (!in_kernels_.contains(function)) wanted.push_back(std::move(each));
    return wanted;
  }

private:
  void add_loops(const clang::Stmt* s, const clang::FunctionDecl* function) {
    if (s == nullptr || isa<clang::LambdaExpr>(s)) return;
    if (isa<clang::ForStmt, clang::CXXForRangeStmt>(s) && s->getBeginLoc().isFileID())
      loops_[s->getBeginLoc()].push_back({.marked = s, .loop = s, .function = function});
    for (const clang::Stmt* child : s->children()) add_loops(child, function);
  }

  /// The loops inside it, and those of the functions that it calls, need no mark.
  void settle(const clang::Stmt* parallel) {
    for_each_stmt(parallel, [&](const clang::Stmt* s) {
      if (is_loop(s)) settled_.insert(s->getBeginLoc());
    });
    note_calls(parallel);
  }

  void note_calls(const clang::Stmt* code) {
    for_each_stmt(code, [&](const clang::Stmt* s) {
      const auto* invocation = dyn_cast<clang::CallExpr>(s);
      const clang::FunctionDecl* callee = invocation ? invocation->getDirectCallee() : nullptr;
      if (callee && callee->hasBody(callee) && !is_library(callee) && in_kernels_.insert(callee).second)
        note_calls(callee->getBody());
    });
  }

  bool holds_mark(const clang::Stmt* loop) const {
    bool holds = false;
    for_each_stmt(loop, [&](const clang::Stmt* s) { holds |= is_loop(s) && marked_.contains(s->getBeginLoc()); });
    return holds;
  }

  /// Nothing may come between such a directive and its loop.
  static bool has_directive(const marked_loop& loop) {
    const clang::SourceManager& sources = loop.function->getASTContext().getSourceManager();
    const auto [file, offset] = sources.getDecomposedLoc(loop.loop->getBeginLoc());
    const llvm::StringRef before = sources.getBufferData(file).take_front(offset);
    static const llvm::Regex directive("#[ \t]*pragma[ \t]+(omp|acc|GCC|clang|unroll|ivdep)");
    return directive.match(before.substr(before.find_last_of(";{}") + 1));
  }

  /// What stops it, or an empty text. Nothing for a loop that is not worth a word.
  std::optional<std::string> judge(const std::vector<marked_loop>& instances) {
    std::string obstacle;
    bool is_short = true;
    const auto refusal = examine_site(instances, context_, [&](const emit::compilation& compiled) {
      is_short = is_short && is_too_short(compiled.loop);
      if (obstacle.empty()) obstacle = objection_to(compiled);
    });
    if (refusal) return refusal->text;
    return is_short ? std::nullopt : std::optional(obstacle);
  }

  static suggestion describe(const marked_loop& loop, const std::string& obstacle) {
    const clang::FullSourceLoc start = loop.function->getASTContext().getFullLoc(loop.loop->getBeginLoc());
    return {start.getManager().getFilename(start).str(),
            start.getFileOffset(),
            start.getLineNumber(),
            start.getColumnNumber(),
            display_name(loop.function),
            obstacle};
  }

  site_context& context_;
  std::map<clang::SourceLocation, std::vector<marked_loop>> loops_; ///< with an entry for each instantiation
  std::set<clang::SourceLocation> marked_, settled_;
  std::set<const clang::FunctionDecl*> in_kernels_;
};

} // namespace

std::vector<suggestion> suggest_loops(const found_loops& found, site_context& context) {
  return loop_advisor(found, context).run();
}

} // namespace pcc::frontend
