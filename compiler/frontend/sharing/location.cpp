#include "frontend/sharing/location.hpp"

namespace pcc::frontend::sharing {
namespace {

constexpr std::size_t longest_path = 16, highest_degree = 5, most_terms = 16;
constexpr std::int64_t largest_factor = std::int64_t{1} << 31;

bool ends_in_element(const location& at) { return !at.path.empty() && at.path.back().kind == step::kind::element; }

location without_last_fields(location at) {
  while (!at.path.empty() && at.path.back().kind == step::kind::field) at.path.pop_back();
  return at;
}

} // namespace

number product(const number& a, const number& b) {
  const auto is_small = [](const number& factor) {
    return factor && factor->terms().size() <= most_terms && llvm::all_of(factor->terms(), [](const auto& term) {
             return term.first.size() <= highest_degree && largest_factor > term.second &&
                    term.second > -largest_factor;
           });
  };
  return is_small(a) && is_small(b) ? number(*a * *b) : std::nullopt;
}

location location::anywhere(clang::QualType type) {
  location at = location().first_behind(step::kind::pointee, type).blurred();
  return type.isNull() ? at.vague() : at;
}

location location::then(step next) const {
  if (is_vague) return *this;
  // A path through a recursive type would have no end.
  const bool repeats = next.field && llvm::any_of(path, [&](const step& each) { return each.field == next.field; });
  if (next.kind != step::kind::element && (repeats || path.size() >= longest_path)) return vague();
  location longer = *this;
  longer.path.push_back(std::move(next));
  return longer;
}

location location::member(const clang::FieldDecl* field) const {
  if (field->isBitField() || field->getParent()->isUnion() || has_repeated_base(type())) return vague();
  field = whole_program().representative(field);
  return then({step::kind::field, field->getType(), field});
}

location location::first_behind(enum step::kind kind, clang::QualType element) const {
  return then({kind, element}).then({step::kind::element, element, nullptr, constant(0)});
}

location location::first_element(clang::QualType whole) const {
  const clang::QualType element = element_of(whole);
  if (whole->isArrayType()) return then({step::kind::element, element, nullptr, constant(0)});
  if (is_std(whole, {"vector"}) && element->isBooleanType()) return vague();
  return first_behind(step::kind::contents, element.isNull() ? parts_of(whole).back() : element);
}

location location::vague() const {
  location whole = *this;
  whole.is_vague = true;
  return whole;
}

location location::moved(const number& by) const {
  if (is_vague || by == constant(0)) return *this;
  if (!ends_in_element(*this)) return without_last_fields(*this).vague();
  location other = *this;
  other.path.back().index = sum(path.back().index, by);
  return other;
}

location location::blurred() const { return ends_in_element(*this) ? moved(std::nullopt) : *this; }

location location::widened() const {
  location whole = *this;
  while (!whole.path.empty()) {
    location outer = whole;
    outer.path.pop_back();
    const enum step::kind last = whole.path.back().kind;
    if (last == step::kind::pointee || (last == step::kind::contents && !is_std(outer.type(), {"array"})))
      return whole.then(path[whole.path.size()]).blurred().vague();
    whole = std::move(outer);
  }
  return whole.vague();
}

location location::reinterpreted(clang::QualType to) const {
  if (is_vague || storage == storage::function ||
      (!type().isNull() && are_related(type(), to) && !differ_in_shape(type(), to)))
    return *this;
  location whole = without_last_fields(*this);
  if (type().isNull() && path.size() >= 2 && path.back().index == constant(0)) {
    whole.path.back().type = whole.path[path.size() - 2].type = to;
    return whole;
  }
  for (auto each = whole.path.rbegin(); each != whole.path.rend() && each->kind == step::kind::element; ++each)
    each->index.reset();
  return whole.vague();
}

bool location::has_shape_of(const location& other) const {
  const auto are_alike = [](const step& a, const step& b) {
    return a.kind == b.kind && a.field == b.field && a.type.isNull() == b.type.isNull() &&
           (a.type.isNull() || are_same_type(a.type, b.type));
  };
  return storage == other.storage && decl == other.decl && object == other.object && is_vague == other.is_vague &&
         std::ranges::equal(path, other.path, are_alike);
}

bool location::operator==(const location& other) const {
  return has_shape_of(other) && std::ranges::equal(path, other.path, {}, &step::index, &step::index);
}

bool add(locations& all, const location& more) {
  const auto known = llvm::find_if(all, [&](const location& each) { return each.has_shape_of(more); });
  if (known == all.end()) return all.push_back(more), true;
  bool has_changed = false;
  for (auto [ours, theirs] : llvm::zip(known->path, more.path))
    if (ours.index && ours.index != theirs.index) ours.index.reset(), has_changed = true;
  return has_changed;
}

bool add(locations& all, const locations& more) {
  bool has_changed = false;
  for (const location& each : more) has_changed |= add(all, each);
  return has_changed;
}

locations each_of(const locations& all, const std::function<location(const location&)>& change) {
  locations changed;
  for (const location& each : all) add(changed, change(each));
  return changed;
}

locations narrowed(const locations& all, clang::QualType type) {
  if (type.isNull()) return all;
  locations found;
  for (const location& each : all) {
    const clang::QualType whole = each.type();
    if ((each.storage == storage::function) != type->isFunctionType()) {
      if (each.storage == storage::unknown && are_related(whole, type)) add(found, each);
    } else if (each.is_vague || each.storage == storage::function || whole.isNull()) {
      add(found, each);
    } else if (may_hold(whole, type)) {
      const bool is_element = model_of(whole) == model::container && !are_related(whole, type) &&
                              llvm::count_if(parts_of(whole), [&](auto part) { return may_hold(part, type); }) == 0 &&
                              are_related(each.first_element(whole).type(), type);
      add(found, is_element ? each.first_element(whole).blurred() : each.vague());
    } else if (are_related(whole, type)) {
      add(found, each);
    }
  }
  return found;
}

bool join(value& into, const value& other) {
  const bool differs = into.number && into.number != other.number;
  if (differs) into.number.reset();
  return add(into.targets, other.targets) || differs;
}

value moved(const value& start, const number& by) {
  return {sum(start.number, by), each_of(start.targets, [&](const location& each) { return each.moved(by); })};
}

number distance(const value& from, const value& to) {
  if (from.targets.empty() && to.targets.empty()) return sum(to.number, negated(from.number));
  if (from.targets.size() != 1 || to.targets.size() != 1) return std::nullopt;
  const location &first = from.targets[0], &last = to.targets[0];
  if (first.is_vague || !ends_in_element(first) || first.blurred() != last.blurred()) return std::nullopt;
  return sum(last.path.back().index, negated(first.path.back().index));
}

} // namespace pcc::frontend::sharing
