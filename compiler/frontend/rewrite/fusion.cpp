#include "frontend/rewrite/fusion.hpp"

#include "frontend/source/effects.hpp"

#include <bit>
#include <pcc/abi.h>

namespace pcc::frontend {
namespace {

constexpr std::size_t most_followers = 3;

/// The header without the name of its counter, and with one spelling for a step of 1.
std::string header_of(const clang::ForStmt* loop, const source_editor& editor) {
  const auto* init = dyn_cast_or_null<clang::DeclStmt>(loop->getInit());
  if (!init || !init->isSingleDecl()) return "";
  const auto* counter = cast<clang::VarDecl>(init->getSingleDecl());
  std::set<clang::SourceLocation> mentions{counter->getLocation()};
  for_each_stmt(loop, [&](const clang::Stmt* part) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(part); name && name->getDecl() == counter)
      mentions.insert(name->getLocation());
  });
  const auto first = editor.tokens.number_at(loop->getLParenLoc()),
             last = editor.tokens.number_at(loop->getRParenLoc());
  std::string text;
  for (std::size_t k = first.value_or(0); first && last && k < *last; ++k)
    text += (mentions.contains(editor.tokens[k].start()) ? "@" : editor.tokens.spelling(k)) + " ";
  for (const std::string_view step : {"; @ ++ ", "; @ += 1 "})
    if (text.ends_with(step) && counter->getType()->isIntegerType())
      return text.substr(0, text.size() - step.size()) + "; ++ @ ";
  return text;
}

/// The same for any loop with no loop inside. Empty for other statements.
std::string header_of(const clang::Stmt* s, const source_editor& editor) {
  if (!isa<clang::ForStmt, clang::CXXForRangeStmt>(s)) return "";
  bool is_flat = true;
  for_each_stmt(body_of(s), [&](const clang::Stmt* part) {
    is_flat &= !isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt>(part);
  });
  const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(s);
  if (!is_flat || !ranged) return is_flat ? header_of(cast<clang::ForStmt>(s), editor) : "";
  const clang::Expr* range = ranged->getRangeInit();
  const bool is_named = !ranged->getInit() && range->getBeginLoc().isFileID() &&
                        isa<clang::DeclRefExpr, clang::MemberExpr>(range->IgnoreParenImpCasts());
  return is_named ? editor.copy(range) : "";
}

/// Whether `s` declares numbers with constant values, and would mean the same before `first`, the first of the loops.
bool can_come_first(const clang::Stmt* s, const marked_loop& first, const source_editor& editor) {
  const auto* declaration = dyn_cast<clang::DeclStmt>(s);
  const auto from = editor.tokens.number_at(first.loop->getBeginLoc()), to = editor.tokens.number_at(s->getBeginLoc());
  if (!declaration || !from || !to || !s->getEndLoc().isFileID() || !s->getBeginLoc().isFileID() ||
      first.function->isConstexpr())
    return false;
  return llvm::all_of(declaration->decls(), [&](const clang::Decl* d) {
    const auto* v = dyn_cast<clang::VarDecl>(d);
    bool can = v && v->hasLocalStorage() && v->getType()->isArithmeticType() && !v->getType().isVolatileQualified() &&
               v->getASTContext().getTypeSize(v->getType()) <= 64 && v->getInit() &&
               v->getStorageClass() != clang::SC_Register &&
               (is_c(v) ? v->getInit()->isEvaluatable(v->getASTContext())
                        : v->getInit()->isCXX11ConstantExpr(v->getASTContext()));
    for (std::size_t k = *from; can && k < *to; ++k) can = editor.tokens.spelling(k) != identifier_of(v);
    return can;
  });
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

std::vector<follower> loops_to_fuse(const marked_loop& loop, const source_editor& editor) {
  std::vector<follower> followers;
  const std::string header = plain_marked_loop(loop.marked) ? header_of(loop.loop, editor) : "";
  if (header.empty()) return followers;
  std::vector<const clang::VarDecl*> used = outer_variables(body_of(loop.loop));
  const bool may_share_unnamed = isa<clang::CXXMethodDecl>(loop.function) || isa<clang::CXXForRangeStmt>(loop.loop);
  for_each_stmt(loop.function->getBody(), [&](const clang::Stmt* s) {
    const auto* block = dyn_cast<clang::CompoundStmt>(s);
    const auto* place = block ? llvm::find(block->body(), loop.marked) : nullptr;
    if (!block || place == block->body_end()) return;
    follower next;
    std::ptrdiff_t variables = 0;
    for (++place; place != block->body_end() && followers.size() < most_followers; ++place) {
      if (can_come_first(*place, loop, editor)) {
        next.declarations.push_back(cast<clang::DeclStmt>(*place));
        variables += std::ranges::distance(next.declarations.back()->decls());
        continue;
      }
      next.loop = plain_marked_loop(*place);
      if (!next.loop || header_of(next.loop, editor) != header || variables > PCC_MAX_EARLY_VALUES) break;
      const std::vector<const clang::VarDecl*> more = outer_variables(body_of(next.loop));
      const auto is_shared_array = [&](const clang::VarDecl* v) {
        return !v->getType()->isArithmeticType() && llvm::is_contained(used, v);
      };
      if (!may_share_unnamed && llvm::none_of(more, is_shared_array)) break;
      used.insert(used.end(), more.begin(), more.end());
      followers.push_back(std::exchange(next, {}));
    }
  });
  return followers;
}

std::vector<const clang::VarDecl*> declared_between(const marked_loop& loop) {
  std::vector<const clang::VarDecl*> all;
  for (const follower& next : loop.fused)
    for (const clang::DeclStmt* declaration : next.declarations)
      for (const clang::Decl* d : declaration->decls()) all.push_back(cast<clang::VarDecl>(d));
  return all;
}

std::string with_early_variables(const marked_loop& loop, const std::string& launch, source_editor& editor) {
  std::string copies, keep;
  int number = 0;
  for (const follower& next : loop.fused)
    for (const clang::DeclStmt* declaration : next.declarations) {
      copies += editor.copy(editor.before(declaration->getBeginLoc()), editor.after(declaration));
      for (const clang::Decl* d : declaration->decls()) {
        const auto* v = cast<clang::VarDecl>(d);
        const std::string arguments = fmt::format("(&{0}, sizeof {0}, {1});", identifier_of(v), number++);
        keep += " pcc_keep_early" + arguments;
        // In another instantiation it may not be const.
        if (!v->getType().isConstQualified() || loop.function->isTemplateInstantiation())
          editor.insert(editor.after(declaration), " pcc_take_early" + arguments);
      }
    }
  if (copies.empty()) return launch;
  return fmt::format("__extension__({{ {} const int pcc_launched = {};{} pcc_launched; }})", copies, launch, keep);
}

bool keeps_meaning(const lowered_loop& lowered, const parallelise::parallel_loop& compiled) {
  const ir::region& r = lowered.region;
  if (!lowered.refusals.empty() || !r.error_paths.empty() || r.output || compiled.rows) return false;
  // A later loop must see the last value of a scalar, and not that of the same iteration. Its header counts as a user,
  // so the same text gives the same range.
  const auto is_handed_on = [&](const ir::host_value& uniform) {
    return uniform.current && std::popcount(users_of(uniform, lowered)) > 1;
  };
  // A fused loop that needed a dependence test would often fail it.
  const std::vector<analysis::access>& all = compiled.accesses.list;
  const auto is_analysed = [&](const analysis::access& a) {
    const bool is_written =
        llvm::any_of(all, [&](const auto& other) { return other.writes && other.array == a.array; });
    const bool is_header_effect = a.writes && !r.is_in_body(a.where);
    return a.inner_loops.empty() && !is_header_effect &&
           (!is_written || (!a.atomic && a.domain.exact && analysis::is_affine(a, r)));
  };
  return llvm::none_of(r.host, is_handed_on) && llvm::all_of(all, is_analysed);
}

} // namespace pcc::frontend
