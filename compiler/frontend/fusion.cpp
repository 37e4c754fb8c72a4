#include "frontend/fusion.hpp"

#include "frontend/openmp_directives.hpp"

#include <bit>

namespace pcc::frontend {
namespace {

constexpr std::size_t most_followers = 3;

/// The header of a loop with no loop inside, without the name of its counter. Empty for any other statement.
std::string header_of(const clang::Stmt* s, const source_editor& editor) {
  const auto* loop = dyn_cast<clang::ForStmt>(s);
  const auto* init = loop ? dyn_cast_or_null<clang::DeclStmt>(loop->getInit()) : nullptr;
  if (!init || !init->isSingleDecl()) return "";
  bool is_flat = true;
  for_each_stmt(loop->getBody(), [&](const clang::Stmt* part) {
    is_flat &= !isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt>(part);
  });
  const auto* counter = cast<clang::VarDecl>(init->getSingleDecl());
  std::set<clang::SourceLocation> mentions{counter->getLocation()};
  for_each_stmt(loop, [&](const clang::Stmt* part) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(part); name && name->getDecl() == counter)
      mentions.insert(name->getLocation());
  });
  const auto first = editor.tokens.number_at(loop->getLParenLoc()),
             last = editor.tokens.number_at(loop->getRParenLoc());
  std::string text;
  for (std::size_t k = first.value_or(0); is_flat && first && last && k < *last; ++k)
    text += (mentions.contains(editor.tokens[k].start()) ? "@" : editor.tokens.spelling(k)) + " ";
  return text;
}

const clang::Stmt* plain_marked_loop(const clang::Stmt* s) {
  const auto* marked = dyn_cast<clang::AttributedStmt>(s);
  const auto* mark = marked ? dyn_cast<clang::AnnotateAttr>(marked->getAttrs()[0]) : nullptr;
  return mark && std::string_view(mark->getAnnotation()) == parallel_annotation ? marked->getSubStmt() : nullptr;
}

/// A bit for each of the loops that use a variable from which `value` comes.
unsigned users_of(const ir::host_value& value, const lowered_loop& lowered) {
  if (value.kind == ir::host_value::kind::root) return lowered.roots[value.root].users;
  unsigned users = 0;
  visit(value.value, [&](const ir::expr& e) {
    if (e->variable) users |= users_of(*lowered.region.find_host(e->variable), lowered);
  });
  return users;
}

} // namespace

std::vector<const clang::ForStmt*> loops_to_fuse(const marked_loop& loop, const source_editor& editor) {
  std::vector<const clang::ForStmt*> followers;
  const std::string header = plain_marked_loop(loop.marked) ? header_of(loop.loop, editor) : "";
  if (header.empty()) return followers;
  std::vector<const clang::VarDecl*> used = outer_variables(cast<clang::ForStmt>(loop.loop)->getBody());
  for_each_stmt(loop.function->getBody(), [&](const clang::Stmt* s) {
    const auto* block = dyn_cast<clang::CompoundStmt>(s);
    const auto* place = block ? llvm::find(block->body(), loop.marked) : nullptr;
    if (!block || place == block->body_end()) return;
    for (++place; place != block->body_end() && followers.size() < most_followers; ++place) {
      const clang::Stmt* next = plain_marked_loop(*place);
      if (!next || header_of(next, editor) != header) break;
      const std::vector<const clang::VarDecl*> more = outer_variables(cast<clang::ForStmt>(next)->getBody());
      const auto is_shared_array = [&](const clang::VarDecl* v) {
        return !v->getType()->isArithmeticType() && llvm::is_contained(used, v);
      };
      if (!isa<clang::CXXMethodDecl>(loop.function) && llvm::none_of(more, is_shared_array)) break;
      used.insert(used.end(), more.begin(), more.end());
      followers.push_back(cast<clang::ForStmt>(next));
    }
  });
  return followers;
}

bool keeps_meaning(const lowered_loop& lowered, const transform::compiled_loop& compiled) {
  const ir::region& r = lowered.region;
  if (!lowered.refusals.empty() || !r.error_paths.empty() || r.output || compiled.rows) return false;
  // A later loop must see the last value of a scalar, and not that of the same iteration.
  const auto is_handed_on = [&](const ir::host_value& cell) {
    return cell.current && std::popcount(users_of(cell, lowered)) > 1;
  };
  // What a single loop takes on trust is nobody's word here.
  const std::vector<analysis::access>& all = compiled.accesses.list;
  const auto is_analysed = [&](const analysis::access& a) {
    const bool is_written =
        llvm::any_of(all, [&](const auto& other) { return other.writes && other.array == a.array; });
    return a.inner_loops.empty() && (!is_written || (!a.atomic && a.domain.exact && analysis::is_affine(a, r)));
  };
  return llvm::none_of(r.host, is_handed_on) && llvm::all_of(all, is_analysed);
}

} // namespace pcc::frontend
