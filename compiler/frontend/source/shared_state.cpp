#include "frontend/source/shared_state.hpp"

#include "frontend/source/library_model.hpp"
#include "frontend/source/shared_changes.hpp"

namespace pcc::frontend {
namespace {

class use_finder {
public:
  use_finder(const shared_changes& changes, indirect_calls& indirect) : changes_(changes), indirect_(indirect) {}

  /// Adds the outermost expressions of `s` that name shared state, or call something that does.
  void search(const clang::Stmt* s, std::vector<const clang::Expr*>& uses) {
    if (!s) return;
    const std::size_t before = uses.size();
    const bool is_whole_use = is_use(s) || any_has_use(entered_by(s));
    if (!is_whole_use)
      for (const clang::Stmt* child : s->children()) search(child, uses);
    if (!is_whole_use && !(isa<clang::LambdaExpr>(s) && uses.size() > before)) return;
    uses.resize(before);
    uses.push_back(cast<clang::Expr>(s));
  }

  bool any_has_use(const function_list& functions) {
    return llvm::any_of(functions, [&](const clang::FunctionDecl* function) {
      const auto [known, is_new] = has_use_.try_emplace(function, true);
      if (function && is_new)
        known->second =
            reaches(code_of(function), [&](auto* s) { return is_use(s); }, [&](auto* s) { return entered_by(s); });
      return known->second;
    });
  }

private:
  function_list entered_by(const clang::Stmt* s) {
    function_list all = own_callee(s);
    llvm::append_range(all, indirect_.targets_of(s));
    llvm::append_range(all, indirect_.callbacks_of(callee_of(s)));
    return all;
  }

  /// It must see a member before its object.
  bool is_use(const clang::Stmt* s) {
    const auto is_in = [](const auto& all, const clang::ValueDecl* d) {
      return d && all.contains(cast<clang::ValueDecl>(d->getCanonicalDecl()));
    };
    if (const auto* member = dyn_cast<clang::MemberExpr>(s)) {
      const clang::Expr* object = member->getBase()->IgnoreParenImpCasts();
      if (isa<clang::FieldDecl>(member->getMemberDecl()) && !is_in(changes_.changed, named_by(object)))
        used_for_field_.insert(object);
      return is_in(changes_.changed, member->getMemberDecl());
    }
    return (is_in(changes_.partly_changed, named_by(s)) && !used_for_field_.contains(s)) ||
           role_of(callee_of(s)) >= c_role::has_state || llvm::is_contained(entered_by(s), nullptr);
  }

  const shared_changes& changes_;
  indirect_calls& indirect_;
  std::set<const clang::Stmt*> used_for_field_;
  std::map<const clang::FunctionDecl*, bool> has_use_;
};

} // namespace

std::optional<std::vector<const clang::Expr*>>
uses_of_shared_state(const clang::Stmt* body, const variable_list& counters, const variable_list& copied) {
  indirect_calls indirect(counters.front()->getASTContext());
  const auto changes = find_shared_changes(body, counters, copied, indirect);
  if (!changes) return std::nullopt;
  use_finder finder(*changes, indirect);
  // No expression stands for a destructor's call.
  if (finder.any_has_use(changes->destructors)) return std::nullopt;
  std::vector<const clang::Expr*> uses;
  finder.search(body, uses);
  return uses;
}

} // namespace pcc::frontend
