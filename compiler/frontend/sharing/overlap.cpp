// Two paths from one variable or pointer are compared step by step. Where they start from different ones, the object
// behind one pointer may be any object of its type on the other path, and the rest of the paths is compared from there.
#include "frontend/sharing/overlap.hpp"

namespace pcc::frontend::sharing {
namespace {

/// The number of steps up to the object behind the last pointer. 0 if there is none.
std::size_t anchor_of(const location& at) {
  for (std::size_t k = at.path.size(); k-- > 0;)
    if (at.path[k].kind == step::kind::pointee) return k + 2;
  return 0;
}

bool have_same_anchor(const location& a, const location& b) {
  const auto start = [](location at) {
    at.path.resize(anchor_of(at) == 0 ? 0 : anchor_of(at) - 1);
    return at.vague();
  };
  return a.storage != storage::unknown && start(a) == start(b);
}

/// A conversion to a derived class shows only in the member that follows.
type_list types_after(const location& at, std::size_t steps) {
  type_list all{steps == 0 ? at.root_type : at.path[steps - 1].type};
  if (steps < at.path.size() && at.path[steps].field) all.push_back(type_of(at.path[steps].field->getParent()));
  return all;
}

overlap tested_by(const condition& test) {
  return test ? overlap{verdict::tested, {*test}} : overlap{verdict::unproved};
}

/// For two ways in which the accesses may meet.
void require(overlap& all, const overlap& more) {
  all.verdict = std::max(all.verdict, more.verdict);
  all.tests.insert(more.tests.begin(), more.tests.end());
}

/// For two reasons why they may not. Each has at most one test.
overlap either(const overlap& a, const overlap& b) {
  if (a.verdict != verdict::tested || b.verdict != verdict::tested) return a.verdict <= b.verdict ? a : b;
  return tested_by(fmt::format("({} || {})", *a.tests.begin(), *b.tests.begin()));
}

bool is_constant(const location& at) {
  const auto* variable = at.storage == storage::variable ? dyn_cast<clang::VarDecl>(at.decl) : nullptr;
  return variable && anchor_of(at) == 0 && at.root_type.isConstant(variable->getASTContext()) &&
         llvm::all_of(with_parts(at.root_type), [](clang::QualType part) {
           const clang::CXXRecordDecl* record = part->getAsCXXRecordDecl();
           return !is_view(part) && !(record && record->hasDefinition() && record->hasMutableFields());
         });
}

} // namespace

/// Whether the two offsets always differ by less than the stride, as in `i * n + j`.
bool overlap_finder::fits_in_stride(const ir::polynomial& a, const ir::polynomial& b,
                                    const ir::polynomial& stride) const {
  const auto is_below = [&](const ir::polynomial& high, const ir::polynomial& low, const number& limit) {
    const number excess = sum(symbols_.extreme(high, true), negated(sum(symbols_.extreme(low, false), limit)));
    return excess && excess->constant().value_or(0) < 0;
  };
  return llvm::any_of(std::array<number, 2>{stride, negated(stride)},
                      [&](const number& limit) { return is_below(a, b, limit) && is_below(b, a, limit); });
}

/// Whether the two offsets always differ by a multiple of the number of iterations, as in `j * n + i`.
bool overlap_finder::are_columns(const ir::polynomial& a, const ir::polynomial& b) const {
  const number& count = symbols_[symbols_.iteration()].count;
  if (!count || count->terms().size() != 1) return false;
  const auto& [sizes, factor] = *count->terms().begin();
  const auto is_multiple = [&](const auto& term) {
    return term.second % factor == 0 && std::ranges::includes(term.first, sizes, ir::expr_order());
  };
  const ir::polynomial difference = a - b;
  return llvm::all_of(difference.terms(), is_multiple) && llvm::all_of(a.terms(), [&](const auto& term) {
           return is_multiple(term) || llvm::none_of(term.first, [&](const ir::expr& each) {
                    return symbols_[each->variable].kind == symbol::kind::inner;
                  });
         });
}

overlap overlap_finder::of_indices(const ir::polynomial& a, const ir::polynomial& b) const {
  ir::variable* iteration = symbols_.iteration();
  const number stride = a.stride_of(iteration);
  if (symbols_.is_uniform(stride) && stride == b.stride_of(iteration)) {
    const ir::polynomial along = *stride * *value_of(iteration), first = a - along, second = b - along;
    const std::optional<std::int64_t> step = stride->constant();
    const number least = sum(symbols_.extreme(first, false), negated(symbols_.extreme(second, true)));
    const number most = sum(symbols_.extreme(first, true), negated(symbols_.extreme(second, false)));
    const bool is_decided = step && least && most && least->constant() && most->constant();
    if (step == 0 && is_decided && (least->constant_term() > 0 || most->constant_term() < 0)) return {};
    if (step == 0 && (is_decided || a == b || symbols_.extreme(a, false) == symbols_.extreme(b, false)))
      return {verdict::shared};
    if (step != 0 && fits_in_stride(first, second, *stride)) return {};
    if (step && std::abs(*step) == 1 && are_columns(first, second)) return {};
    if (is_decided) return {least == most && least->constant_term() % *step != 0 ? verdict::none : verdict::shared};
  }
  return tested_by(tests_.never_meet(a, b));
}

overlap overlap_finder::of_paths(llvm::ArrayRef<step> a, llvm::ArrayRef<step> b, bool is_update) const {
  overlap found{verdict::shared};
  for (const auto [first, second] : llvm::zip(a, b)) {
    if (first.kind != step::kind::element && second.kind != step::kind::element) {
      if (first.kind != second.kind || first.field != second.field) return {};
    } else if (first.kind != second.kind || !are_related(first.type, second.type) ||
               differ_in_shape(first.type, second.type)) {
      break;
    } else if (first.index && second.index) {
      found = either(found, of_indices(*first.index, *second.index));
    } else if (!is_update || first.index || second.index) {
      found = either(found, {verdict::unproved});
    }
  }
  return found;
}

bool overlap_finder::may_be_anything(clang::QualType type) const {
  return aliases_anything(type) || (!strict_aliasing_ && !type.isDestructedType());
}

/// The pointer may lead into `whole`, or into what that owns.
overlap overlap_finder::inside(const location& pointed, const location& whole) const {
  const std::size_t anchor = anchor_of(pointed);
  overlap found = tested_by(tests_.are_apart(pointed, anchor, whole, whole.path.size()));
  const clang::QualType type = whole.type();
  const auto may_be_in = [&](clang::QualType part) {
    return llvm::any_of(types_after(pointed, anchor),
                        [&](clang::QualType each) { return may_be_anything(each) || may_hold(part, each); });
  };
  if (found.verdict != verdict::tested || type.isNull() || !owns_memory(type) || !may_be_in(type)) return found;
  location exact = whole;
  exact.is_vague = false;
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  std::vector<location> parts;
  if (type->isArrayType() || is_std(type, {"vector", "array", "basic_string"}))
    parts.push_back(exact.first_element(type).blurred());
  else if (model_of(type) == model::none && record->getNumBases() == 0)
    for (const clang::FieldDecl* field : record->fields())
      if (owns_memory(field->getType()) && may_be_in(field->getType())) parts.push_back(exact.member(field));
  if (parts.empty() || llvm::any_of(parts, std::mem_fn(&location::is_vague))) return {verdict::unproved};
  for (const location& part : parts) require(found, inside(pointed, part));
  return found;
}

overlap overlap_finder::through_pointer(const location& pointed, const location& other) const {
  const std::size_t anchor = anchor_of(pointed);
  const auto* variable = anchor_of(other) == 0 ? dyn_cast_or_null<clang::VarDecl>(other.decl) : nullptr;
  if (anchor == 0 || (variable && !may_be_pointed_at_(variable))) return {};
  const type_list types = types_after(pointed, anchor);
  if (may_be_anything(types[0])) return inside(pointed, other);

  overlap found;
  const llvm::ArrayRef<step> ours = pointed.path, theirs = other.path;
  for (std::size_t k = anchor_of(other); k <= theirs.size(); ++k) {
    const bool is_element = k > 0 && theirs[k - 1].kind == step::kind::element;
    if (k > 0 && !is_element && !theirs[k - 1].field) continue;
    const bool may_be_same = llvm::any_of(types_after(other, k), [&](clang::QualType their_type) {
      return llvm::any_of(types, [&](clang::QualType type) { return are_related(type, their_type); });
    });
    if (!may_be_same) continue;
    const overlap if_same = differ_in_shape(types[0], types_after(other, k)[0])
                                ? overlap{verdict::unproved}
                                : of_paths(ours.drop_front(anchor), theirs.drop_front(k), false);
    const bool may_coincide =
        is_element && are_same_type(types[0], theirs[k - 1].type.isNull() ? types[0] : theirs[k - 1].type) &&
        of_paths(ours.drop_front(anchor - 1), theirs.drop_front(k - 1), false).verdict == verdict::none;
    require(found, either(if_same, tested_by(tests_.are_apart(pointed, anchor, other, k, may_coincide))));
  }
  const bool is_size = !theirs.empty() && theirs.back().kind == step::kind::size;
  if (!is_size && llvm::any_of(types, [&](clang::QualType type) { return may_hold(other.type(), type); }))
    require(found, inside(pointed, other));
  return found;
}

overlap overlap_finder::between(const access& a, const access& b) const {
  const location &first = a.at, &second = b.at;
  if (first.storage == storage::library || second.storage == storage::library)
    return {first.storage == second.storage ? verdict::shared : verdict::none};
  if (have_same_anchor(first, second)) {
    const std::size_t start = anchor_of(first) == 0 ? 0 : anchor_of(first) - 1;
    return of_paths(llvm::ArrayRef(first.path).drop_front(start), llvm::ArrayRef(second.path).drop_front(start),
                    a.writes() != b.writes());
  }
  if ((!a.writes() && is_constant(first)) || (!b.writes() && is_constant(second))) return {};
  overlap found = through_pointer(first, second);
  require(found, through_pointer(second, first));
  return found;
}

} // namespace pcc::frontend::sharing
