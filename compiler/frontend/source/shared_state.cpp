#include "frontend/source/shared_state.hpp"

#include "frontend/source/indirect_calls.hpp"
#include "frontend/source/library_model.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace pcc::frontend {
namespace {

constexpr int deepest_call = 16, most_visits = 200'000;

/// How a number, or the choice of an element, depends on the iteration.
enum class variation : std::uint8_t { none, somehow, one_to_one };

/// What is known of an expression: the outer variable that it is part of or points into, and how it varies.
struct origin {
  const clang::ValueDecl* root = nullptr;
  const clang::FieldDecl* field = nullptr;
  frontend::variation variation = variation::none;
  bool is_outer_self = false; ///< it is the `this` of the function around the loop, whose members are roots

  bool is_scaled = false; ///< the counter has been multiplied, which leaves room for what is added to it
  bool steps = false;     ///< it takes many values within one iteration
  bool is_holder = false; ///< it is an object of the iteration's own, of which only some members lead to the root

  origin with(frontend::variation more) const {
    return {root, field, std::max(variation, more), is_outer_self, is_scaled, steps, is_holder};
  }
  origin blurred() const { return {root, field, std::min(variation, variation::somehow), false, false, steps}; }
};

/// These have state that the C library keeps.
bool has_hidden_state(const clang::FunctionDecl* function) {
  return function->isExternC() &&
         llvm::is_contained({"printf", "fprintf", "vprintf", "vfprintf", "puts",    "fputs",  "putchar",
                             "putc",   "fputc",   "fwrite",  "fread",    "fgets",   "fscanf", "scanf",
                             "perror", "rand",    "random",  "drand48",  "lrand48", "strtok", "exit"},
                            identifier_of(function));
}

/// The types of the members and bases of the program's class, or those that a class of the library is made for.
std::vector<clang::QualType> parts_of(clang::QualType type) {
  std::vector<clang::QualType> parts;
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return parts;
  if (!is_library(record)) {
    for (const clang::FieldDecl* field : record->fields()) parts.push_back(field->getType());
    for (const clang::CXXBaseSpecifier& base : record->bases()) parts.push_back(base.getType());
  } else if (const auto* made = dyn_cast<clang::ClassTemplateSpecializationDecl>(record)) {
    for (const clang::TemplateArgument& each : made->getTemplateArgs().asArray())
      for (const auto& one :
           each.getKind() == clang::TemplateArgument::Pack ? each.getPackAsArray() : llvm::ArrayRef(each))
        if (one.getKind() == clang::TemplateArgument::Type) parts.push_back(one.getAsType());
  }
  return parts;
}

/// `type`, its parts, their parts, and so on.
std::vector<clang::QualType> with_parts(clang::QualType type) {
  std::vector<clang::QualType> all{type.getCanonicalType()};
  for (std::size_t k = 0; k < all.size(); ++k)
    for (const clang::QualType part : parts_of(all[k]))
      if (!llvm::is_contained(all, part.getCanonicalType())) all.push_back(part.getCanonicalType());
  return all;
}

/// Whether a copy of such a value leads to the same things as the original.
bool shares(clang::QualType type) {
  return llvm::any_of(with_parts(type), [](clang::QualType part) {
    return part->isPointerType() || part->isReferenceType() || is_std(part, {"shared_ptr", "weak_ptr", "function"}) ||
           (!part.isDestructedType() && holds_pointers(part));
  });
}

bool is_own_class(clang::QualType type) { return type->isRecordType() && !is_library(type->getAsRecordDecl()); }

class change_finder {
public:
  change_finder(const variable_list& counters, const variable_list& copied, indirect_calls& indirect)
      : indirect_(indirect) {
    for (const clang::VarDecl* v : copied) known_[v] = {};
    for (const clang::VarDecl* v : counters) known_[v] = {.variation = variation::one_to_one};
  }

  origin visit(const clang::Stmt* s) {
    if (!s || ++steps_ > most_visits) return {};
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(s)) return variable(name->getDecl());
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
    if (const auto* e = dyn_cast<clang::UnaryOperator>(s); e && e->isIncrementDecrementOp()) {
      change(e->getSubExpr(), found, true);
      step(e->getSubExpr());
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
    const auto* name = dyn_cast<clang::DeclRefExpr>(e->getLHS()->IgnoreParens());
    if (e->getOpcode() == clang::BO_Assign && name && known_.contains(name->getDecl()) &&
        !name->getDecl()->getType()->isReferenceType())
      bind(cast<clang::VarDecl>(name->getDecl()), right.with(left.variation));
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

  /// `start + by`. Iterations meet in `i + j`, and not in `i * n + j`.
  static origin moved(const origin& start, const origin& by) {
    const auto spreads = [](const origin& o, variation v) { return o.steps || v == variation::somehow; };
    const bool first_leads = start.variation == variation::one_to_one;
    origin sum = start.with(number(by));
    sum.is_scaled = first_leads ? start.is_scaled : by.is_scaled;
    sum.steps |= by.steps;
    const bool meets = !sum.is_scaled && (first_leads ? spreads(by, number(by)) : spreads(start, start.variation));
    return meets ? sum.blurred() : sum;
  }

  void step(const clang::Expr* target) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(target->IgnoreParens());
    const auto found =
        name && !name->getDecl()->getType()->isReferenceType() ? known_.find(name->getDecl()) : known_.end();
    if (found != known_.end()) found->second = moved(found->second, {.steps = true});
  }

  /// A number that was loaded from an element varies as the data does.
  static variation number(const origin& o) { return (o.root ? o.blurred() : o).variation; }

  void change(const clang::Expr* target, const origin& place, bool updates) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(target->IgnoreParenImpCasts());
    if (!place.root || (name && known_.contains(name->getDecl()) && !name->getDecl()->getType()->isReferenceType() &&
                        name->getType()->isScalarType()))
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

  static bool is_iterator(clang::QualType type) {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    return record && identifier_of(record).ends_with("iterator");
  }

  static bool is_atomic(clang::QualType type) {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    return record && is_library(record) && identifier_of(record).find("atomic") != std::string_view::npos;
  }

  origin enter(const clang::FunctionDecl* callee, llvm::ArrayRef<origin> values) {
    // One call inside another shows what the recursion does to its arguments.
    if (entered_[callee] > 1) return {.variation = variation::somehow};
    const llvm::SaveAndRestore again(entered_[callee], entered_[callee] + 1);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(callee);
    const bool has_object = method && method->isImplicitObjectMemberFunction();
    const bool is_lambda = has_object && method->getParent()->isLambda();
    const origin object = has_object ? values.consume_front() : origin();
    const llvm::SaveAndRestore self(self_, is_lambda ? origin{.is_outer_self = true} : object), result(returned_, {});
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    for (const auto& [parameter, value] : llvm::zip(callee->parameters(), values)) bind(parameter, value);
    if (constructor)
      for (const clang::CXXCtorInitializer* member : constructor->inits()) visit(member->getInit());
    visit(callee->getBody());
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

class use_finder {
public:
  use_finder(const change_finder& changes, indirect_calls& indirect) : changes_(changes), indirect_(indirect) {}

  /// Adds the outermost expressions of `s` that name shared state, or call something that does.
  void search(const clang::Stmt* s, std::vector<const clang::Expr*>& uses) {
    if (!s) return;
    const auto* name = dyn_cast<clang::DeclRefExpr>(s);
    const auto* member = dyn_cast<clang::MemberExpr>(s);
    const auto* call = dyn_cast<clang::CallExpr>(s);
    const auto* construction = dyn_cast<clang::CXXConstructExpr>(s);
    const clang::FunctionDecl* callee = call           ? call->getDirectCallee()
                                        : construction ? construction->getConstructor()
                                                       : nullptr;
    const clang::Expr* base = member ? member->getBase()->IgnoreParenImpCasts() : nullptr;
    const auto* base_name = dyn_cast_or_null<clang::DeclRefExpr>(base);
    std::vector<const clang::Expr*> inside;
    if (!base_name || !isa<clang::FieldDecl>(member->getMemberDecl()) || is_in(changes_.changed, base_name->getDecl()))
      for (const clang::Stmt* child : s->children()) search(child, inside);
    if ((name && is_in(changes_.partly_changed, name->getDecl())) ||
        (member && is_in(changes_.changed, member->getMemberDecl())) || (callee && reaches(callee)) ||
        (call && reaches_any(indirect_.targets_of(call))) || reaches_any(indirect_.callbacks_of(callee)) ||
        (isa<clang::LambdaExpr>(s) && !inside.empty()))
      inside = {cast<clang::Expr>(s)};
    uses.insert(uses.end(), inside.begin(), inside.end());
  }

  bool reaches_any(const auto& functions) {
    return llvm::any_of(functions, [&](const clang::FunctionDecl* each) { return !each || reaches(each); });
  }

private:
  static bool is_in(const std::set<const clang::ValueDecl*>& all, const clang::ValueDecl* d) {
    return all.contains(cast<clang::ValueDecl>(d->getCanonicalDecl()));
  }

  bool reaches(const clang::FunctionDecl* callee) {
    if (is_library(callee)) return has_hidden_state(callee);
    if (const auto [known, added] = reaching_.try_emplace(callee, false); !added) return known->second;
    std::vector<const clang::Expr*> uses;
    const clang::FunctionDecl* definition = callee;
    search(callee->getBody(definition), uses);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition))
      for (const clang::CXXCtorInitializer* member : constructor->inits()) search(member->getInit(), uses);
    return reaching_[callee] = !uses.empty();
  }

  const change_finder& changes_;
  indirect_calls& indirect_;
  std::map<const clang::FunctionDecl*, bool> reaching_;
};

} // namespace

std::optional<std::vector<const clang::Expr*>>
uses_of_shared_state(const clang::Stmt* body, const variable_list& counters, const variable_list& copied) {
  indirect_calls indirect(counters.front()->getASTContext());
  change_finder changes(counters, copied, indirect);
  changes.visit(body);
  if (changes.gave_up()) return std::nullopt;
  changes.compare_subscripts();
  changes.follow_aliases();
  use_finder finder(changes, indirect);
  // No expression stands for a destructor's call.
  if (finder.reaches_any(changes.destructors)) return std::nullopt;
  std::vector<const clang::Expr*> uses;
  finder.search(body, uses);
  return uses;
}

} // namespace pcc::frontend
