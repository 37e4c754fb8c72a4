#include "frontend/rewrite/openmp.hpp"

#include "frontend/openmp/assignment.hpp"
#include "frontend/openmp/team.hpp"

namespace pcc::frontend {
namespace {

using instances = std::vector<marked_loop>;

/// The expression of a directive's `if` clause, or nothing if it has none for `parallel`.
std::string condition_of_directive(const openmp_directive& directive) {
  for (const openmp_directive::clause& each : directive.clauses) {
    const bool is_named = each.tokens.size() > 2 && each.tokens[1] == ":";
    if (each.name == "if" && (!is_named || each.tokens[0] == "parallel"))
      return fmt::format("{}", fmt::join(each.tokens.begin() + (is_named ? 2 : 0), each.tokens.end(), " "));
  }
  return "";
}

/// What replaces a `parallel` directive: a team that waits for launches, and in its thread 0 a region of one thread, to
/// which the clauses, barriers and loops of the original bind.
std::string one_thread_directive(const openmp_directive& directive) {
  const std::string condition = condition_of_directive(directive);
  std::string text;
  if (!condition.empty()) text = fmt::format("switch (const int pcc_in_parallel = ({}) ? 1 : 0) default: ", condition);
  text += fmt::format(
      "switch (const ::pcc::detail::parallel_region pcc_region{{{}}}; 0) default:\n"
      "#pragma omp parallel num_threads(pcc_region.team_size)\n"
      "switch (const ::pcc::detail::team_member pcc_member{{pcc_region}}; pcc_member.thread_number) case 0:\n"
      "#pragma omp parallel num_threads(1)",
      condition.empty() ? "true" : "pcc_in_parallel != 0");
  for (const openmp_directive::clause& each : directive.clauses)
    if (each.name != "num_threads" && each.name != "if" && each.tokens != std::vector<std::string>{"none"})
      text += fmt::format(" {}({})", each.name, fmt::join(each.tokens, " "));
  return text;
}

class openmp_translator {
public:
  openmp_translator(const openmp_directives& directives, site_context& context)
      : directives_(directives), context_(context) {}

  void collect(const clang::Stmt* s, const clang::FunctionDecl* function, const openmp_directive* region = nullptr,
               const openmp_directive* offload = nullptr) {
    if (!s || isa<clang::LambdaExpr>(s)) return;
    for (const openmp_directive& each : directives_.before(s)) {
      if (each.name == "parallel") {
        region = &each;
        add_region({region, s}, function);
      } else if (each.has_word("for") || each.has_word("loop") || each.has_word("taskloop")) {
        return add_loop(each, s, function, region, offload);
      } else if (each.has_word("teams") ||
                 (each.has_word("target") && !each.has_word("data") && !each.find("update"))) {
        offload = &each;
      }
    }
    for (const clang::Stmt* child : s->children()) collect(child, function, region, offload);
  }

  void translate() {
    for (auto& [start, each] : units_)
      if (each.directive->name == "parallel") prepare_region(each);
    for (auto& [start, each] : units_) {
      const std::string& obstacle = each.obstacle.empty() ? each.team_obstacle : each.obstacle;
      for (auto& [loop_start, loop] : each.loops) {
        if (!obstacle.empty()) keep(loop[0], obstacle);
        else if (loop[0].keeps_team) give_to_thread_zero(loop_start, loop);
        else if (translate_site(loop, context_)) resume_line(loop_start, loop[0]);
      }
    }
  }

private:
  /// A combined directive with its loop; a parallel region, whose loops go to a device all together or not at all; or
  /// an orphan, which is an `omp for` outside any region of its own function.
  struct unit {
    const openmp_directive* directive = nullptr;
    std::map<clang::SourceLocation, instances> loops;
    std::string obstacle;
    std::string reason_for_threads;               ///< of a region that every thread must run
    std::set<clang::SourceLocation> shared_loops; ///< of a region, the orphans that it calls included
    std::string team_obstacle;                    ///< of an orphan, until a region of one thread is seen to call it
  };

  unit& unit_of(const openmp_directive& directive) {
    return units_.try_emplace(directive.start, unit{&directive}).first->second;
  }

  void add_region(const openmp_region& region, const clang::FunctionDecl* function) {
    team_needs needs = find_team_needs(region, directives_);
    unit& own = unit_of(*region.directive);
    own.shared_loops.merge(needs.shared_loops);
    if (!needs.reason_for_threads.empty()) own.reason_for_threads = needs.reason_for_threads;
    if (!needs.obstacle.empty()) own.obstacle = needs.obstacle;
    if (own.obstacle.empty() && !own.reason_for_threads.empty())
      own.obstacle = find_reliance_on_assignment(region, function, directives_);
  }

  void add_loop(const openmp_directive& directive, const clang::Stmt* s, const clang::FunctionDecl* function,
                const openmp_directive* region, const openmp_directive* offload) {
    if (!isa<clang::ForStmt, clang::CXXForRangeStmt>(s) || is_library(function)) return;
    const bool in_region = directive.is({"for", "for simd"});
    unit& owner = unit_of(in_region && region ? *region : directive);
    clang::ASTContext& ast = function->getASTContext();
    const bool is_orphan = in_region && !region;
    if (is_orphan) owner.team_obstacle = "no parallel region in this file calls it";
    if (!ast.getLangOpts().CPlusPlus11) owner.obstacle = "pcc needs -std=c++11 or later";
    else if (offload) owner.obstacle = fmt::format("pcc does not translate 'omp {}'", offload->name);
    else if (!in_region && !directive.is({"parallel for", "parallel for simd", "parallel loop"}))
      owner.obstacle = fmt::format("pcc does not translate 'omp {}'", directive.name);
    else if (directive.find("ordered")) owner.obstacle = "an 'ordered' clause makes iterations wait for each other";

    const clang::Attr* mark = clang::AnnotateAttr::CreateImplicit(ast, parallel_annotation, nullptr, 0);
    marked_loop loop{clang::AttributedStmt::Create(ast, directive.start, mark, const_cast<clang::Stmt*>(s)), s,
                     function};
    loop.openmp = &directives_;
    loop.condition = condition_of_directive(*owner.directive);
    if (in_region && !loop.condition.empty()) loop.condition = "pcc_in_parallel";
    // A region that keeps its threads may call it too.
    if (is_orphan) loop.condition = "pcc_team_size() == 1";
    owner.loops[directive.start].push_back(loop);
  }

  void prepare_region(unit& region) {
    const bool keeps_team = !region.reason_for_threads.empty();
    for (auto& [start, loop] : region.loops)
      for (marked_loop& each : loop) {
        each.keeps_team = keeps_team;
        if (keeps_team && !each.condition.empty()) each.condition = "pcc_team_size() > 1";
      }
    std::vector<unit*> orphans;
    std::map<clang::SourceLocation, instances> loops = region.loops;
    for (const clang::SourceLocation start : region.shared_loops) {
      const auto found = units_.find(start);
      if (found == units_.end()) continue;
      unit& orphan = *orphans.emplace_back(&found->second);
      loops.insert(orphan.loops.begin(), orphan.loops.end());
      if (region.obstacle.empty()) region.obstacle = keeps_team ? region.reason_for_threads : orphan.obstacle;
    }
    if (region.obstacle.empty()) region.obstacle = try_loops(loops);
    if (region.obstacle.empty() && !loops.empty() && !keeps_team)
      leave_one_thread(region, loops.begin()->second[0].function->getASTContext().getSourceManager());
    for (unit* orphan : orphans)
      if (!orphan->team_obstacle.empty()) orphan->team_obstacle = region.obstacle;
  }

  /// Returns the first obstacle among the loops of a region.
  std::string try_loops(const std::map<clang::SourceLocation, instances>& loops) {
    options checking = context_.settings;
    checking.only_diagnose = true;
    site_context trial{checking, context_.places, context_.editor, context_.uses, {}, context_.result};
    for (const auto& [start, loop] : loops) {
      const clang::SourceManager& sources = loop[0].function->getASTContext().getSourceManager();
      if (const clang::SourceLocation place = context_.editor.before(start); place.isInvalid() || place.isMacroID())
        return "its parallel region has a loop inside a macro";
      if (!translate_site(loop, trial))
        return fmt::format("so does the loop on line {}, in the same parallel region",
                           sources.getPresumedLineNumber(start));
    }
    return "";
  }

  /// That thread launches the region's loops, whose iterations then share its variables: see check_thread_storage.
  void leave_one_thread(unit& region, const clang::SourceManager& sources) {
    const openmp_directive& directive = *region.directive;
    const clang::SourceLocation start = sources.getExpansionLoc(directive.start);
    const clang::SourceLocation end = directive.end.isValid()
                                          ? directive.end
                                          : context_.editor.after(sources.getExpansionRange(directive.start).getEnd());
    if (!directive.start.isMacroID() && directive.end.isInvalid())
      region.obstacle = "its parallel region starts with _Pragma";
    if (sources.getExpansionLoc(directive.previous) == start || sources.getExpansionLoc(directive.next) == start)
      region.obstacle = "its parallel region starts in the middle of a macro";
    if (!region.obstacle.empty()) return;

    context_.editor.remove(start, end);
    context_.editor.insert(start, one_thread_directive(directive));
    context_.editor.insert_line_break(end);
    context_.code.headers.insert("region");
  }

  /// In a region that keeps its threads. The original `omp for` binds to a team of one, for a launch that is declined.
  void give_to_thread_zero(clang::SourceLocation start, const instances& loop) {
    if (context_.settings.only_diagnose) return;
    const clang::SourceLocation place = context_.editor.before(start);
    context_.editor.insert(place, "switch (const ::pcc::detail::shared_loop pcc_loop{}; pcc_thread_number()) case 0: ");
    translate_site(loop, context_);
    context_.editor.insert(place, "\n#pragma omp parallel num_threads(1)");
    context_.editor.insert_line_break(place);
    context_.code.headers.insert("region");
  }

  /// The launch has been put before the directive, which must start a line.
  void resume_line(clang::SourceLocation start, const marked_loop& loop) {
    if (!context_.settings.only_diagnose && loop.openmp->before(loop.loop).back().end.isValid())
      context_.editor.insert_line_break(start);
  }

  void keep(const marked_loop& loop, const std::string& reason) {
    context_.places.report(ir::refusal({context_.places.add(loop.marked), reason}), nullptr, loop.marked);
  }

  const openmp_directives& directives_;
  site_context& context_;
  std::map<clang::SourceLocation, unit> units_;
};

} // namespace

void translate_openmp(const openmp_directives& directives, const found_loops& found, site_context& context) {
  openmp_translator translator(directives, context);
  for (const clang::FunctionDecl* function : found.functions) translator.collect(function->getBody(), function);
  translator.translate();
}

} // namespace pcc::frontend
