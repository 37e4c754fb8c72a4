// Runs the body once on origins instead of values, into the functions that it calls.
#include "frontend/source/shared_changes.hpp"

#include "frontend/source/library_model.hpp"
#include "frontend/source/origin.hpp"
#include "frontend/source/types.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace pcc::frontend {
namespace {

constexpr int deepest_call = 16, most_visits = 200'000;

class change_finder {
public:
  change_finder(const variable_list& counters, const variable_list& copied, indirect_calls& indirect)
      : indirect_(indirect) {
    for (const clang::VarDecl* v : copied) known_[v] = {};
    for (const clang::VarDecl* v : counters) known_[v] = {.variation = variation::one_to_one};
  }

  origin visit(const clang::Stmt* s) {
    if (!s || ++steps_ > most_visits) return {};
    if (const clang::ValueDecl* named = named_by(s)) return variable(named);
    if (const auto* e = dyn_cast<clang::MemberExpr>(s)) return member(e);
    if (isa<clang::CXXThisExpr>(s)) return self_;
    if (const auto* e = dyn_cast<clang::ArraySubscriptExpr>(s)) return element(e, e->getBase(), e->getIdx());
    if (const auto* e = dyn_cast<clang::BinaryOperator>(s)) return binary(e);
    if (const auto* e = dyn_cast<clang::CallExpr>(s))
      return call(e, e->getDirectCallee(), {e->getArgs(), e->getNumArgs()});
    if (const auto* e = dyn_cast<clang::CXXConstructExpr>(s))
      return call(e, e->getConstructor(), {e->getArgs(), e->getNumArgs()});
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(s)) return declare(declaration), origin();
    if (isa<clang::InitListExpr, clang::CXXParenListInitExpr>(s) && is_own_class(cast<clang::Expr>(s)->getType()))
      return aggregate(cast<clang::Expr>(s));
    origin found;
    for (const clang::Stmt* child : s->children())
      if (const origin part = visit(child); part.root || !found.root) found = part.with(found.variation);
    if (const clang::Expr* target = target_of(s)) {
      change(target, found, true);
      step(target);
    }
    if (isa<clang::ReturnStmt>(s)) returned_ = found;
    if (const auto* e = dyn_cast<clang::CXXBindTemporaryExpr>(s)) destroy(e->getType(), found);
    if (const auto* e = dyn_cast<clang::CXXDeleteExpr>(s)) destroy(e->getDestroyedType(), found);
    const auto* conversion = dyn_cast<clang::CastExpr>(s);
    const bool loses = isa<clang::AbstractConditionalOperator>(s) ||
                       (conversion && conversion->getCastKind() == clang::CK_FloatingToIntegral);
    return loses ? found.blurred() : found;
  }

  /// An array in which iterations read other elements than they write, or update several, is shared too.
  void compare_subscripts() {
    for (const key& each : scattered_)
      if (scattered_reads_[each] > 0) add({each.first, each.second});
    for (const auto& [key, spellings] : subscripts_)
      if (stored_.contains(key) &&
          (!std::ranges::includes(stored_[key], spellings) || (updated_.contains(key) && spellings.size() > 1)))
        add({key.first, key.second});
  }

  /// What changes under one name changes under its others, such as a reference that is declared before the loop.
  void follow_aliases() {
    for (std::size_t k = 0; k < outer_.size(); ++k) {
      const clang::VarDecl* v = outer_[k];
      if (isa<clang::ParmVarDecl>(v) || !shares(v->getType())) continue;
      change_finder before({}, {}, indirect_);
      const origin target = before.visit(v->getAnyInitializer());
      if (target.root) aliases_.emplace_back(v, target);
      llvm::append_range(aliases_, before.aliases_);
      outer_.insert(before.outer_.begin(), before.outer_.end());
    }
    for (std::size_t known = 0; std::exchange(known, changed.size()) != changed.size();)
      for (const auto& [name, target] : aliases_) {
        if (partly_changed.contains(name)) add(target);
        if (partly_changed.contains(target.root) &&
            (!target.field || changed.contains(target.field) || changed.contains(target.root)))
          add({name});
      }
  }

  bool gave_up() const { return steps_ > most_visits; }

  std::set<const clang::ValueDecl*> changed, partly_changed;
  std::set<const clang::FunctionDecl*> destructors; ///< those that an iteration may run

private:
  using key = std::pair<const clang::ValueDecl*, const clang::FieldDecl*>;

  /// A copy is the iteration's own, unless it leads to the original.
  void bind(const clang::VarDecl* v, origin value) {
    const clang::QualType type = v->getType();
    if (!shares(type)) value = {.variation = number(value), .is_scaled = value.is_scaled, .steps = value.steps};
    known_[v] = value;
  }

  void declare(const clang::DeclStmt* declaration) {
    for (const clang::Decl* d : declaration->decls())
      if (const auto* v = dyn_cast<clang::VarDecl>(d); v && v->hasLocalStorage()) {
        bind(v, visit(v->getInit()));
        destroy(v->getType(), known_[v]);
      }
  }

  void destroy(clang::QualType type, origin object) {
    if (type.isNull() || !type.isDestructedType() || depth_ >= deepest_call) return;
    for (const clang::QualType part : with_parts(type)) {
      const clang::CXXRecordDecl* record = part->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
      const clang::FunctionDecl* destructor = record && record->hasDefinition() ? record->getDestructor() : nullptr;
      if (const clang::FunctionDecl* definition = nullptr;
          destructor && !is_library(destructor) && destructor->hasBody(definition))
        destructors.insert(definition), enter(definition, {object});
    }
  }

  /// A new object may keep what it is made from. The first such thing stands for all of them.
  origin made_from(clang::QualType made, llvm::ArrayRef<const clang::Expr*> sources, llvm::ArrayRef<origin> values) {
    origin kept, own;
    for (const auto& [source, value] : llvm::zip(sources, values)) {
      own = own.with(number(value));
      const clang::QualType type = source->getType(), target = type->isPointerType() ? type->getPointeeType() : type;
      const bool is_open = (source->isGLValue() || type->isPointerType()) && !target.isConstQualified();
      if ((!value.root && !value.is_outer_self) || !(is_open || shares(target)) || !shares(made)) continue;
      if (!kept.root) kept = value;
      else if (value.root && value.variation == variation::none) aliases_.emplace_back(kept.root, value);
    }
    kept.is_holder = is_own_class(made);
    return kept.root || kept.is_outer_self ? kept : own.blurred();
  }

  origin aggregate(const clang::Expr* list) {
    std::vector<const clang::Expr*> sources;
    std::vector<origin> values;
    for (const clang::Stmt* child : list->children())
      if (child) sources.push_back(cast<clang::Expr>(child)), values.push_back(visit(child));
    const origin made = made_from(list->getType(), sources, values);
    if (made.root || made.is_outer_self) return made;
    origin numbers;
    for (const origin& each : values) numbers = numbers.with(number(each));
    return numbers;
  }

  origin variable(const clang::ValueDecl* v) {
    if (const auto* binding = dyn_cast<clang::BindingDecl>(v)) v = binding->getDecomposedDecl();
    if (const auto found = known_.find(v); found != known_.end()) return found->second;
    const auto* declared = dyn_cast<clang::VarDecl>(v);
    if (!declared || declared->getTLSKind() != clang::VarDecl::TLS_None) return {};
    outer_.insert(declared->getCanonicalDecl());
    return {declared->getCanonicalDecl()};
  }

  origin member(const clang::MemberExpr* e) {
    origin object = visit(e->getBase());
    const auto* field = dyn_cast<clang::FieldDecl>(e->getMemberDecl());
    if (!field) return isa<clang::VarDecl>(e->getMemberDecl()) ? variable(e->getMemberDecl()) : object;
    if (object.is_holder && !shares(field->getType())) return {.variation = variation::somehow};
    object.is_holder &= is_own_class(field->getType());
    if (std::exchange(object.is_outer_self, false)) object.root = field;
    if (object.root && !is_library(field)) object.field = field;
    return object;
  }

  origin element(const clang::Expr* whole, const clang::Expr* base, const clang::Expr* index) {
    const origin array = visit(base), place = visit(index);
    origin found = moved(array, place);
    if (found.root && found.variation == variation::somehow && array.variation == variation::none)
      ++scattered_reads_[{found.root, found.field}];
    found.is_scaled |= !whole->getType()->isArithmeticType();
    if (depth_ == 0 && found.root && array.variation == variation::none && found.variation == variation::one_to_one) {
      llvm::FoldingSetNodeID spelling;
      index->Profile(spelling, found.root->getASTContext(), true);
      subscripts_[{found.root, found.field}].insert(spellings_[whole] = spelling.ComputeHash());
    }
    return found;
  }

  origin binary(const clang::BinaryOperator* e) {
    const origin right = visit(e->getRHS()), left = visit(e->getLHS());
    if (e->isAssignmentOp())
      change(e->getLHS(), left, e->isCompoundAssignmentOp() || (right.root == left.root && right.field == left.field));
    if (const clang::VarDecl* own = own_variable(e->getLHS()); own && e->getOpcode() == clang::BO_Assign)
      bind(own, right.with(left.variation));
    if (e->isCompoundAssignmentOp()) step(e->getLHS());
    if (e->isAssignmentOp()) return left;
    if (e->getType()->isPointerType())
      return e->getLHS()->getType()->isPointerType() ? moved(left, right) : moved(right, left);
    const origin a{.variation = number(left), .is_scaled = left.is_scaled, .steps = left.steps};
    if (e->isAdditiveOp()) return moved(a, right);
    origin both = a.with(number(right));
    both.steps |= right.steps;
    both.is_scaled = !left.steps && !right.steps;
    return e->getOpcode() == clang::BO_Mul ? both : both.blurred();
  }

  /// The iteration's own variable that `e` names, unless it is a reference.
  const clang::VarDecl* own_variable(const clang::Expr* e) const {
    const clang::ValueDecl* v = named_by(e->IgnoreParenImpCasts());
    return known_.contains(v) && !v->getType()->isReferenceType() ? cast<clang::VarDecl>(v) : nullptr;
  }

  void step(const clang::Expr* target) {
    if (const clang::VarDecl* own = own_variable(target)) known_[own] = moved(known_[own], {.steps = true});
  }

  void change(const clang::Expr* target, const origin& place, bool updates) {
    if (const clang::VarDecl* own = own_variable(target); !place.root || (own && own->getType()->isScalarType()))
      return;
    if (place.variation == variation::none || (updates && place.variation == variation::somehow)) add(place);
    if (place.variation == variation::somehow)
      --scattered_reads_[{place.root, place.field}], scattered_.insert({place.root, place.field});
    if (updates) updated_.insert({place.root, place.field});
    for_each_stmt(target, [&](const clang::Stmt* s) {
      if (const auto found = spellings_.find(s); found != spellings_.end())
        stored_[{place.root, place.field}].insert(found->second);
    });
  }

  void add(const origin& place) {
    changed.insert(place.field ? place.field : place.root);
    partly_changed.insert(place.root);
  }

  origin call(const clang::Expr* e, const clang::FunctionDecl* callee, llvm::ArrayRef<const clang::Expr*> written) {
    std::vector<const clang::Expr*> arguments(written.begin(), written.end());
    if (const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(e))
      arguments.insert(arguments.begin(), member_call->getImplicitObjectArgument());
    const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
    const bool is_map = !arguments.empty() && is_std(arguments[0]->getType(), {"map", "unordered_map"});
    const bool packs_bits = !arguments.empty() && is_std(e->getType(), {"_Bit_reference"});
    if (method && is_library(method) && method->getOverloadedOperator() == clang::OO_Subscript && !is_map &&
        !packs_bits)
      return element(e, arguments[0], arguments[1]);
    std::vector<origin> values;
    values.reserve(arguments.size());
    for (const clang::Expr* each : arguments) values.push_back(visit(each));
    if (packs_bits && values[0].root) add(values[0]);
    const bool makes = e->isPRValue() && e->getType()->isRecordType();
    const clang::FunctionDecl* definition = nullptr;
    if (callee && !is_library(callee) && !callee->isTrivial() && !(method && method->isVirtual()) &&
        callee->hasBody(definition) && depth_ < deepest_call) {
      if (!isa<clang::CXXConstructExpr>(e)) return enter(definition, values);
      const origin made = made_from(e->getType(), arguments, values);
      values.insert(values.begin(), made);
      return enter(definition, values), made;
    }
    call_back(callee, arguments, values);

    for (const clang::FunctionDecl* target : indirect_.targets_of(e)) {
      if (!target || depth_ >= deepest_call) continue;
      std::vector<origin> passed = values;
      const auto* own = dyn_cast<clang::CXXMethodDecl>(target);
      const bool has_object = own && own->isImplicitObjectMemberFunction();
      if (method && !has_object) passed.erase(passed.begin());
      if (!method && has_object) passed.emplace(passed.begin());
      enter(target, passed);
    }

    const library_effect effect = callee && is_library(callee) && !is_map ? effect_of(callee) : library_effect::unknown;
    const bool only_points = effect == library_effect::points;
    origin result;
    for (const auto& [source, value] : llvm::zip(arguments, values)) {
      const clang::QualType type = source->getType(), target = type->isPointerType() ? type->getPointeeType() : type;
      // A function that pcc cannot see may well use its own part of an array.
      const bool is_reachable =
          source->isGLValue() || (type->isPointerType() ? effect != library_effect::unknown ||
                                                              isa<clang::UnaryOperator>(source->IgnoreParenImpCasts())
                                                        : is_std(type, {"span"}) || is_iterator(type));
      if (is_reachable && !target.isConstQualified() && !only_points && effect != library_effect::reads &&
          !is_atomic(target))
        change(source, value, !callee || callee->getOverloadedOperator() != clang::OO_Equal);
      result = result.root ? result.with(number(value)) : value.with(result.variation);
    }
    if (makes && !only_points) return made_from(e->getType(), arguments, values);
    const bool is_result = e->getType()->isArithmeticType() && e->getType().isConstQualified();
    const bool refers = (e->isGLValue() && !is_result) || e->getType()->isPointerType() || only_points;
    return refers ? result : origin{.variation = result.blurred().variation};
  }

  /// What the library does to its own arguments is counted at its call.
  void call_back(const clang::FunctionDecl* callee, llvm::ArrayRef<const clang::Expr*> arguments,
                 llvm::ArrayRef<origin> values) {
    for (const clang::FunctionDecl* target : indirect_.callbacks_of(callee)) {
      if (!target || depth_ >= deepest_call) continue;
      std::vector<origin> passed(target->getNumParams() + 1, origin{.variation = variation::somehow});
      const auto* method = dyn_cast<clang::CXXMethodDecl>(target);
      for (const auto& [source, value] : llvm::zip(arguments, values))
        if (method && method->getOverloadedOperator() == clang::OO_Call &&
            source->getType()->getAsCXXRecordDecl() == method->getParent())
          passed[0] = value;
      enter(target, passed);
    }
  }

  origin enter(const clang::FunctionDecl* callee, llvm::ArrayRef<origin> values) {
    // One call inside another shows what the recursion does to its arguments.
    if (entered_[callee] > 1) return {.variation = variation::somehow};
    const llvm::SaveAndRestore again(entered_[callee], entered_[callee] + 1);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    const bool has_object = method && method->isImplicitObjectMemberFunction();
    const bool is_lambda = has_object && method->getParent()->isLambda();
    const origin object = has_object ? values.consume_front() : origin();
    const llvm::SaveAndRestore self(self_, is_lambda ? origin{.is_outer_self = true} : object), result(returned_, {});
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    for (const auto& [parameter, value] : llvm::zip(callee->parameters(), values)) bind(parameter, value);
    for (const clang::Stmt* s : code_of(callee)) visit(s);
    return returned_;
  }

  indirect_calls& indirect_;
  std::map<const clang::ValueDecl*, origin> known_;
  llvm::SetVector<const clang::VarDecl*> outer_;
  std::vector<std::pair<const clang::ValueDecl*, origin>> aliases_;
  origin self_{.is_outer_self = true}, returned_;
  std::map<key, std::set<unsigned>> subscripts_, stored_;
  std::map<const clang::Stmt*, unsigned> spellings_;
  std::set<key> updated_;
  std::set<key> scattered_;            ///< stored to at indices that are data
  std::map<key, int> scattered_reads_; ///< uses at such indices, less the stores
  std::map<const clang::FunctionDecl*, int> entered_;
  int depth_ = 0, steps_ = 0;
};

} // namespace

std::optional<shared_changes> find_shared_changes(const clang::Stmt* body, const variable_list& counters,
                                                  const variable_list& copied, indirect_calls& indirect) {
  change_finder finder(counters, copied, indirect);
  finder.visit(body);
  if (finder.gave_up()) return std::nullopt;
  finder.compare_subscripts();
  finder.follow_aliases();
  return shared_changes{finder.changed, finder.partly_changed, {finder.destructors.begin(), finder.destructors.end()}};
}

} // namespace pcc::frontend
