// An iteration that has waited runs beside later ones that have not. So both accesses of a conflict come after a wait.
#include "frontend/sharing/ordering.hpp"

#include "frontend/sharing/overlap.hpp"

namespace pcc::frontend::sharing {
namespace {

/// Whether all the memory of such a variable is its own from the start.
bool starts_fresh(const clang::VarDecl* variable) {
  const clang::QualType type = variable->getType();
  if (!owns_memory(type) && type.isTriviallyCopyableType(variable->getASTContext()) &&
      (!type->getBaseElementTypeUnsafe()->isRecordType() || type.isTrivialType(variable->getASTContext()) ||
       is_standard(type->getBaseElementTypeUnsafe()->getAsRecordDecl())))
    return true;
  const auto* made = variable->getInit() && !isa<clang::ParmVarDecl>(variable)
                         ? dyn_cast<clang::CXXConstructExpr>(variable->getInit()->IgnoreImplicit())
                         : nullptr;
  return made && !made->getConstructor()->isMoveConstructor() &&
         llvm::all_of(with_parts(type), [&](clang::QualType part) {
           const clang::CXXRecordDecl* record = part->getAsCXXRecordDecl();
           return !record || model_of(part) == model::container ||
                  (record->isAggregate() && !record->hasInClassInitializer());
         });
}

/// What the program can see of the loop's work once an iteration has thrown.
class handlers {
public:
  explicit handlers(const marked_loop& loop)
      : function_(loop.function),
        has_caller_(!function_->isMain() && !function_->getType()->castAs<clang::FunctionProtoType>()->isNothrow()) {
    const auto observes = [&](const clang::Stmt* s) {
      const auto* declaration = dyn_cast<clang::DeclStmt>(s);
      if (!declaration) return isa<clang::CXXTryStmt>(s);
      return has_caller_ && llvm::any_of(declaration->decls(), [](const clang::Decl* each) {
               const auto* variable = dyn_cast<clang::VarDecl>(each);
               const clang::CXXRecordDecl* record = variable ? variable->getType()->getAsCXXRecordDecl() : nullptr;
               return record && !is_standard(record) && record->hasUserDeclaredDestructor();
             });
    };
    int count = 0;
    for_each_stmt(function_->getBody(), [&](const clang::Stmt* s) { count += observes(s) ? 1 : 0; });
    for_each_stmt(loop.loop, [&](const clang::Stmt* s) { count -= observes(s) ? 1 : 0; });
    has_own_ = count > 0;
  }

  bool can_see(const location& at) const {
    const auto* variable = dyn_cast_or_null<clang::VarDecl>(at.decl);
    const bool is_local = variable && variable->hasLocalStorage() && variable->getDeclContext() == function_ &&
                          llvm::none_of(at.path, [](const step& each) { return each.kind == step::kind::pointee; });
    return has_own_ || (has_caller_ && !is_local);
  }

private:
  const clang::FunctionDecl* function_;
  bool has_caller_, has_own_ = false;
};

bool is_in_header(const access& each) {
  return llvm::any_of(each.sites, [](const site& place) { return !place.statement; });
}

class conflict_finder {
public:
  conflict_finder(const marked_loop& loop, const memory& store, const overlap_finder& overlaps, sites& places,
                  ordering& result)
      : loop_(loop), accesses_(store.accesses), overlaps_(overlaps), places_(places), result_(result) {}

  void find() {
    std::vector<std::tuple<const access*, const access*, overlap>> conflicts;
    for (const access& write : accesses_)
      for (const access& other : accesses_)
        if (write.writes() && (!other.writes() || &other >= &write) && !commute(write, other))
          if (overlap found = overlaps_.between(write, other); found.verdict != verdict::none)
            conflicts.emplace_back(&write, &other, std::move(found));
    // Accesses that wait in any case need no warning. Their tests stay, for the values that are taken for uniform.
    std::ranges::stable_sort(conflicts, std::greater(),
                             [](const auto& each) { return std::get<overlap>(each).verdict; });
    for (const auto& [write, other, found] : conflicts) {
      if (found.verdict == verdict::tested) result_.tests.insert(found.tests.begin(), found.tests.end());
      else if (found.verdict == verdict::shared || !(loop_.is_vouched_for || (waits(*write) && waits(*other))))
        order(*write, *other, found);
    }
  }

  void wait_at(const access& each) {
    for (const site& place : each.sites)
      if (place.statement) result_.waits.insert(place);
  }

private:
  /// A program that vouches for its loop may watch the progress of other iterations.
  bool commute(const access& write, const access& other) const {
    return write.mode != mode::write &&
           (other.mode == write.mode || (other.mode == mode::atomic_read && loop_.is_vouched_for));
  }

  bool waits(const access& each) const {
    return llvm::all_of(each.sites, [&](const site& place) { return result_.waits.contains(place); });
  }

  std::string text_of(const access& each) const { return places_.excerpt(each.sites[0].shown()); }

  void order(const access& write, const access& other, const overlap& found) {

    const bool is_unproved = found.verdict == verdict::unproved;
    if (is_in_header(other) && !result_.in_order)
      result_.in_order = {write.sites[0].shown(), fmt::format("'{}' may change what its header reads", text_of(write)),
                          is_unproved};
    if (result_.in_order) return;
    if (is_unproved)
      result_.unproved.push_back(
          {write.sites[0].shown(),
           text_of(write) == text_of(other)
               ? fmt::format("pcc cannot prove that '{}' changes only what no other iteration uses", text_of(write))
               : fmt::format("pcc cannot prove that '{}' leaves alone what '{}' uses in another iteration",
                             text_of(write), text_of(other)),
           true});
    wait_at(write);
    wait_at(other);
  }

  const marked_loop& loop_;
  const std::vector<access>& accesses_;
  const overlap_finder& overlaps_;
  sites& places_;
  ordering& result_;
};

} // namespace

ordering order_iterations(const marked_loop& loop, const thread_copies& copies, analysis_options options,
                          variable_uses& uses, sites& places) {
  for (locations changing;;) {
    symbols unknowns(loop.function->getASTContext());
    memory store(unknowns, changing);
    interpreter body(loop, copies, unknowns, store);
    body.run();
    if (body.in_order) return {body.in_order};
    for (const access& each : store.accesses)
      if (each.writes() && is_in_header(each)) return {obstacle{loop.loop, "its header changes more than its counter"}};

    const test_writer tests(loop, unknowns, options.may_test);
    std::map<const clang::VarDecl*, bool> is_pointed_at;
    const bool strict_aliasing = options.strict_aliasing && !body.puns_types;
    const overlap_finder overlaps(unknowns, tests, strict_aliasing, [&](const clang::VarDecl* variable) {
      const auto [known, is_new] = is_pointed_at.try_emplace(variable);
      if (is_new)
        known->second = !variable->hasLocalStorage() || !starts_fresh(variable) ||
                        store.escaped_variables.contains(variable) || uses.may_be_pointed_at(loop, variable);
      return known->second;
    });
    const verdict harmless = loop.is_vouched_for ? verdict::unproved : verdict::tested;

    // A value that the loop may change is not uniform, which the analysis has assumed.
    const std::size_t known = changing.size();
    for (const location& each : store.uniform_loads)
      if (llvm::any_of(store.accesses, [&](const access& other) {
            return other.writes() && overlaps.between(other, {each}).verdict > harmless;
          }))
        changing.push_back(each);
    if (changing.size() > known) continue;

    ordering result{.exposed = body.escaped_copies};
    const handlers after_throw(loop);
    for (const variable_list* list : {&copies.counters, &copies.others})
      for (const clang::VarDecl* each : *list) {
        const access original{{storage::variable, each, 0, each->getType()}, mode::write};
        const auto reaches_original = [&](const access& other) {
          const verdict found = overlaps.between(original, other).verdict;
          return found == verdict::shared || (found != verdict::none && !loop.is_vouched_for);
        };
        const bool outlives_loop = mentions_of(each, loop.function->getBody()) > mentions_of(each, loop.loop) ||
                                   each->getDeclContext() != loop.function;
        if (llvm::any_of(store.accesses, reaches_original) ||
            (body.may_throw && outlives_loop && after_throw.can_see(original.at)))
          result.exposed.push_back(each);
      }
    conflict_finder conflicts(loop, store, overlaps, places, result);
    // The serial loop stores nothing after a throw.
    for (const access& each : store.accesses)
      if (body.may_throw && !loop.is_vouched_for && each.writes() && after_throw.can_see(each.at))
        conflicts.wait_at(each);
    conflicts.find();
    return result;
  }
}

} // namespace pcc::frontend::sharing
