#include "frontend/sharing/memory.hpp"

#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend::sharing {
namespace {

cell cell_of(const location& at) {
  cell found{at.object};
  for (const step& each : at.path) {
    if (!each.field) break;
    found.fields.push_back(each.field);
  }
  return found;
}

bool is_whole_cell(const location& at) { return !at.is_vague && cell_of(at).fields.size() == at.path.size(); }

bool is_address(clang::QualType type) { return type->isPointerType() || type->isReferenceType() || is_view(type); }

/// What a pointer to a function or a std::function holds, if it is a variable that keeps its first value.
std::optional<location> fixed_callee(const location& at) {
  const auto* variable = at.path.empty() ? dyn_cast_or_null<clang::VarDecl>(at.decl) : nullptr;
  if (!variable || isa<clang::ParmVarDecl>(variable) || !variable->getAnyInitializer()) return std::nullopt;
  const auto* owner = dyn_cast<clang::FunctionDecl>(variable->getDeclContext());
  if (!variable->getType().isConstQualified() && !(owner && is_only_read(variable, owner->getBody())))
    return std::nullopt;
  const clang::Expr* init = variable->getAnyInitializer()->IgnoreUnlessSpelledInSource();
  if (const auto* made = dyn_cast<clang::CXXConstructExpr>(init); made && made->getNumArgs() == 1)
    init = made->getArg(0)->IgnoreUnlessSpelledInSource();
  if (const auto* address = dyn_cast<clang::UnaryOperator>(init); address && address->getOpcode() == clang::UO_AddrOf)
    init = address->getSubExpr();
  if (const auto* function = dyn_cast_or_null<clang::FunctionDecl>(named_by(init)))
    return location{storage::function, function};
  const clang::CXXRecordDecl* closure = init->getType()->getAsCXXRecordDecl();
  if (!closure || !closure->isLambda()) return std::nullopt;
  return at.then({step::kind::contents, init->getType()});
}

} // namespace

bool cell::overlaps(const cell& other) const {
  const auto [ours, theirs] = std::ranges::mismatch(fields, other.fields);
  return object == other.object && (ours == fields.end() || theirs == other.fields.end());
}

location memory::own(int frame, const void* key, clang::QualType type) {
  const int object = objects_.try_emplace({frame, key}, objects_.size() + 1).first->second;
  return {.storage = storage::own, .object = object, .root_type = type};
}

void memory::record(const locations& all, mode how) {
  for (location at : all) {
    if (!at.is_shared()) continue;
    if (!current.statement) {
      // Each thread evaluates the header for every iteration.
      for (step& each : at.path)
        if (!symbols_.is_uniform(each.index)) each.index.reset();
      if (how == mode::atomic_read) how = mode::read;
    }
    if (is_muted && how < mode::write) continue;
    auto known = llvm::find_if(accesses, [&](const access& each) { return each.mode == how && each.at == at; });
    if (known == accesses.end()) known = accesses.insert(known, {at, how});
    if (!llvm::is_contained(known->sites, current)) known->sites.push_back(current);
  }
}

bool memory::is_stable(const location& at) {
  if (!symbols_.is_uniform(at) || llvm::is_contained(changing_, at)) return false;
  if (!is_muted && !llvm::is_contained(uniform_loads, at)) uniform_loads.push_back(at);
  return true;
}

value memory::peek_own(const location& at, clang::QualType type) {
  const cell wanted = cell_of(at);
  if (const auto counter = pinned.find(wanted); counter != pinned.end() && is_whole_cell(at) && !has_escaped(at.object))
    return counter->second;
  std::optional<value> found;
  for (const auto& [each, held] : cells_[at.object]) {
    if (!each.overlaps(wanted)) continue;
    const clang::QualType pointee = is_address(type) ? pointee_of(type) : type;
    value part = held;
    if (each != wanted || !is_whole_cell(at))
      part = {{},
              !is_address(type)           ? locations()
              : aliases_anything(pointee) ? held.targets
                                          : narrowed(held.targets, pointee)};
    if (found) join(*found, part);
    else found = part;
  }
  if (!has_escaped(at.object)) return found.value_or(value());
  value unknown{{}, found ? found->targets : locations()};
  if (is_address(type)) add(unknown.targets, location::anywhere(pointee_of(type)));
  return unknown;
}

value memory::peek_shared(const location& at, clang::QualType type) {
  if (!is_address(type)) {
    const bool is_integer =
        type->isIntegerType() && !type.isVolatileQualified() && !at.type().isNull() && !at.type().isVolatileQualified();
    return {is_integer && is_stable(at) ? value_of(symbols_.uniform(at)) : std::nullopt};
  }
  const clang::QualType pointee = pointee_of(type);
  if (is_std(type, {"unique_ptr"})) return {{}, {at.first_behind(step::kind::contents, pointee)}};
  if (type->isFunctionPointerType() || is_std(type, {"function"}))
    return {{}, {fixed_callee(at).value_or(location::anywhere(pointee))}};
  const location first = at.first_behind(step::kind::pointee, pointee);
  if (first.is_vague || model_of(type) == model::bit || !is_stable(at)) return {{}, {location::anywhere(pointee)}};
  return {model_of(type) == model::range ? size_of({at}) : std::nullopt, {first}};
}

value memory::peek(const locations& all, clang::QualType type) {
  std::optional<value> found;
  for (const location& at : all) {
    const value part = at.storage == storage::own        ? peek_own(at, type)
                       : at.storage == storage::function ? value{{}, {at}}
                                                         : peek_shared(at, type);
    if (found) join(*found, part);
    else found = part;
  }
  return found.value_or(value());
}

value memory::load(const locations& all, clang::QualType type) {
  const bool owns = is_std(type, {"unique_ptr"});
  record(each_of(all, [&](const location& at) { return owns ? at.then({step::kind::size}) : at; }), mode::read);
  return peek(all, type);
}

locations memory::pointees(const locations& all, clang::QualType type) {
  locations found;
  for (const location& at : all) {
    if (at.storage == storage::own)
      for (const auto& [each, held] : cells_[at.object])
        if (each.overlaps(cell_of(at))) add(found, held.targets);
    if (type.isNull() || (at.storage == storage::own && !has_escaped(at.object))) continue;
    for (const clang::QualType pointer : pointers_in(type))
      add(found, peek({are_related(pointer, type) ? at : at.vague()}, pointer).targets);
  }
  return found;
}

number memory::size_of(const locations& containers) {
  const locations sizes = each_of(containers, [](const location& at) { return at.then({step::kind::size}); });
  record(sizes, mode::read);
  return sizes.size() == 1 && is_stable(sizes[0]) ? value_of(symbols_.uniform(sizes[0])) : std::nullopt;
}

void memory::put(const locations& all, const value& stored, lifetime kept, const number& step) {
  value lasting = stored;
  const auto forget_if_stale = [&](number& n) {
    const bool outlives_iteration = !current.statement;
    if (n && (symbols_.mentions(*n, symbol::kind::inner) || (outlives_iteration && !symbols_.is_uniform(n)))) n.reset();
  };
  if (kept == lifetime::assigned) {
    forget_if_stale(lasting.number);
    for (location& target : lasting.targets)
      for (sharing::step& each : target.path) forget_if_stale(each.index);
  }
  for (const location& at : all) {
    if (at.is_shared() || has_escaped(at.object)) escape(stored.targets);
    if (at.storage != storage::own) continue;
    const bool is_certain = is_whole_cell(at) && all.size() == 1;
    const value part{is_whole_cell(at) ? lasting.number : std::nullopt, lasting.targets};
    const auto [known, is_new] = cells_[at.object].try_emplace(cell_of(at), part);
    has_changed_ |= join(known->second, part) || is_new;
    changes.push_back(
        {cell_of(at), {is_certain ? stored.number : std::nullopt, stored.targets}, is_certain ? step : std::nullopt});
  }
}

void memory::store(const locations& all, const value& stored, lifetime kept, const number& step) {
  record(all, mode::write);
  put(all, stored, kept, step);
}

void memory::copy(const locations& to, const locations& from, clang::QualType type, lifetime kept) {
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && record->isEmpty()) return;
  this->record(from, mode::read);
  this->record(to, mode::write);
  copy_cells(to, from, type, kept);
}

void memory::copy_cells(const locations& to, const locations& from, clang::QualType type, lifetime kept) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (is_address(type) || type->isScalarType()) return put(to, peek(from, type), kept);
  if (!record || record->isUnion() || model_of(type) != model::none)
    return put(each_of(to, &location::vague), {{}, pointees(from, type)}, kept);
  for (const clang::CXXBaseSpecifier& base : record->bases()) copy_cells(to, from, base.getType(), kept);
  for (const clang::FieldDecl* field : record->fields()) {
    const auto member = [&](const location& at) { return at.member(field); };
    copy_cells(each_of(to, member), each_of(from, member), field->getType(), kept);
  }
}

void memory::escape(const locations& all) {
  for (const location& at : all) {
    if (at.storage == storage::variable) escaped_variables.insert(at.decl);
    if (at.storage != storage::own || !escaped_.insert(at.object).second) continue;
    has_changed_ = true;
    for (const auto& entry : cells_[at.object]) escape(entry.second.targets);
  }
}

bool memory::start_pass() {
  if (!std::exchange(has_changed_, false)) return false;
  accesses.clear();
  changes.clear();
  uniform_loads.clear();
  return true;
}

} // namespace pcc::frontend::sharing
