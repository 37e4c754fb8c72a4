#include "frontend/sharing/run_time_test.hpp"

#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend::sharing {
namespace {

bool is_contiguous(clang::QualType type) {
  return model_of(type) == model::range ||
         (is_std(type, {"vector", "array", "basic_string"}) && !element_of(type)->isBooleanType());
}

clang::QualType type_after(const location& at, std::size_t steps) {
  return steps == 0 ? at.root_type : at.path[steps - 1].type;
}

/// Whether the type has the same name everywhere.
bool has_global_name(clang::QualType type) {
  return llvm::all_of(with_parts(type), [](clang::QualType part) {
    return (part->isPointerType() ? part->getPointeeType() : part)->isBuiltinType() ||
           is_std(part, {"vector", "unique_ptr"}) || part->isConstantArrayType();
  });
}

} // namespace

struct test_writer::extent {
  std::string text;
  bool is_allocation = false; ///< no pointer from outside it can be moved into it
  bool is_open = false;       ///< it has only the start of an array of unknown size
  bool has_rows = false;
};

test_writer::test_writer(const marked_loop& loop, const symbols& unknowns, bool is_enabled)
    : loop_(loop), symbols_(unknowns), is_enabled_(is_enabled) {
  for_each_stmt(loop.loop, [&](const clang::Stmt* s) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(s);
    if (name && !name->hasQualifier() && !name->hasExplicitTemplateArgs())
      named_.insert(name->getDecl()->getCanonicalDecl());
    if (isa<clang::CXXThisExpr>(s)) named_.insert(nullptr);
  });
}

condition test_writer::name_of(const location& at) const {
  if (at.storage == storage::self && named_.contains(nullptr)) return "this";
  const auto* variable = at.storage == storage::variable ? dyn_cast<clang::VarDecl>(at.decl) : nullptr;
  if (!variable || is_from_pack(variable) || !whole_program().is_own(variable)) return std::nullopt;
  const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop_.loop);
  if (ranged && variable == ranged->getRangeStmt()->getSingleDecl()) return "pcc_range";
  const clang::SourceManager& sources = variable->getASTContext().getSourceManager();
  if (variable->isImplicit() || identifier_of(variable).empty() ||
      isa<clang::VarTemplateSpecializationDecl>(variable) ||
      !sources.isBeforeInTranslationUnit(variable->getLocation(), body_of(loop_.loop)->getBeginLoc()))
    return std::nullopt;
  if (named_.contains(variable)) return variable->getNameAsString();
  if (!variable->getDeclContext()->getRedeclContext()->isFileContext() || variable->isLocalExternDecl())
    return std::nullopt;
  clang::PrintingPolicy policy = variable->getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string qualified = "::";
  llvm::raw_string_ostream stream(qualified);
  variable->printQualifiedName(stream, policy);
  return qualified;
}

condition test_writer::member(const std::string& object, clang::QualType type, const clang::FieldDecl* field) const {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto* owner = cast<clang::CXXRecordDecl>(field->getParent());
  if (!record || !record->hasDefinition() || record->isLambda() || identifier_of(field).empty() ||
      owner->isAnonymousStructOrUnion())
    return std::nullopt;
  record = record->getDefinition();
  const bool is_inside = record->Encloses(loop_.function);
  const bool is_inherited =
      record->getNumBases() == 1 && record->bases_begin()->getType()->getAsCXXRecordDecl() == owner &&
      record->lookup(field->getDeclName()).empty() && record->bases_begin()->getAccessSpecifier() == clang::AS_public;
  const bool is_open = field->getAccess() == clang::AS_public ||
                       (is_inside && (record == owner || field->getAccess() == clang::AS_protected));
  if ((record == owner || is_inherited) && is_open) return fmt::format("{}.{}", object, identifier_of(field));
  // Where nothing is virtual, an only base class starts where the object does.
  while (record != owner && record->getNumBases() == 1 && record->getNumVBases() == 0 && !record->isPolymorphic())
    record = record->bases_begin()->getType()->getAsCXXRecordDecl();
  if (record != owner || !has_global_name(field->getType())) return std::nullopt;
  const clang::ASTContext& context = field->getASTContext();
  return fmt::format("::pcc::detail::member_at<{}>({}, {})",
                     field->getType().getCanonicalType().getAsString(context.getPrintingPolicy()), object,
                     context.getFieldOffset(field) / context.getCharWidth());
}

condition test_writer::object(const location& at, std::size_t steps) const {
  condition text = name_of(at);
  for (std::size_t k = 0; text && k < steps; ++k) {
    const step& next = at.path[k];
    const clang::QualType type = type_after(at, k);
    const bool is_self = k == 0 && at.storage == storage::self;
    if (next.kind == step::kind::field) text = member(*text, type, next.field);
    else if (next.kind == step::kind::pointee && (is_self || type->isReferenceType()) && k + 1 < steps &&
             at.path[k + 1].index == constant(0))
      text = is_self ? "(*this)" : *text, ++k;
    else text.reset();
  }
  return text;
}

condition test_writer::interval(const ir::variable* unknown) const {
  const symbol& meaning = symbols_[unknown];
  if (meaning.kind != symbol::kind::uniform) {
    condition count = interval(meaning.count);
    if (!count) return std::nullopt;
    for (const ir::polynomial& each : meaning.premises) {
      const condition premise = interval(each);
      if (!premise) return std::nullopt;
      count = fmt::format("::pcc::detail::unless_negative({}, {})", *count, *premise);
    }
    return meaning.kind == symbol::kind::no_wrap ? fmt::format("::pcc::detail::one_if_in_32_bits({})", *count)
                                                 : fmt::format("::pcc::detail::below({}, {})", *count, meaning.stride);
  }
  const std::vector<step>& path = meaning.source.path;
  const bool is_size = !path.empty() && path.back().kind == step::kind::size;
  if (is_size && is_std(type_after(meaning.source, path.size() - 1), {"forward_list"})) return std::nullopt;
  const condition source = object(meaning.source, path.size() - (is_size ? 1 : 0));
  return source ? condition(fmt::format("::pcc::detail::exactly({}{})", *source, is_size ? ".size()" : ""))
                : std::nullopt;
}

condition test_writer::interval(const number& n) const {
  if (!n) return std::nullopt;
  std::vector<std::string> terms;
  for (const auto& [factors, coefficient] : n->terms()) {
    std::vector<std::string> parts;
    if (coefficient != 1 || factors.empty()) parts.push_back(fmt::format("::pcc::detail::exactly({})", coefficient));
    for (const ir::expr& factor : factors) {
      const condition part = interval(factor->variable);
      if (!part) return std::nullopt;
      parts.push_back(*part);
    }
    terms.push_back(fmt::format("{}", fmt::join(parts, " * ")));
  }
  return terms.empty() ? "::pcc::detail::exactly(0)" : fmt::format("{}", fmt::join(terms, " + "));
}

std::optional<test_writer::extent> test_writer::extent_of(const location& at, std::size_t steps) const {
  std::size_t named = steps;
  while (named > 0 && !object(at, named)) --named;
  const condition holder = object(at, named);
  if (!holder) return std::nullopt;
  const clang::QualType type = type_after(at, named);
  std::vector<std::size_t> hops;
  for (std::size_t k = named; k < steps; ++k)
    if (at.path[k].kind == step::kind::pointee ||
        (at.path[k].kind == step::kind::contents && !is_std(type_after(at, k), {"array"})))
      hops.push_back(k);
  if (hops.empty() && (type.isNull() || type->isIncompleteType() || type->isFunctionType())) return std::nullopt;
  if (hops.empty()) return extent{fmt::format("::pcc::detail::bytes_of({})", *holder), named == 0};
  if (hops[0] != named || hops.size() > 2 || type.isNull() || named + 1 >= at.path.size()) return std::nullopt;
  if (hops.size() == 2) {
    const clang::QualType row = type_after(at, hops[1]);
    if (hops[1] != named + 2 || !is_contiguous(type) || !is_contiguous(row) || model_of(row) != model::container)
      return std::nullopt;
    return extent{fmt::format("::pcc::detail::rows_of({})", *holder), model_of(type) == model::container, false, true};
  }
  if (is_contiguous(type) && !is_std(type, {"initializer_list"}))
    return extent{fmt::format("::pcc::detail::elements_of({})", *holder), model_of(type) == model::container};
  const bool is_iterator =
      model_of(type) == model::iterator && identifier_of(type->getAsCXXRecordDecl()) == "__normal_iterator";
  const clang::QualType element = pointee_of(type);
  if (element.isNull() || element->isIncompleteType() ||
      (is_view(type) && !is_iterator && model_of(type) != model::smart_pointer))
    return std::nullopt;
  const std::string pointer = type->isReferenceType() ? fmt::format("__builtin_addressof({})", *holder)
                                                      : *holder + (is_iterator     ? ".base()"
                                                                   : is_view(type) ? ".get()"
                                                                                   : "");
  const condition indices = interval(at.path[named + 1].index);
  return extent{fmt::format("::pcc::detail::elements_at({}{})", pointer, indices ? ", " + *indices : ""), false,
                !indices};
}

condition test_writer::are_apart(const location& a, std::size_t a_steps, const location& b, std::size_t b_steps,
                                 bool may_coincide) const {
  auto first = extent_of(a, a_steps), second = extent_of(b, b_steps);
  if (!is_enabled_ || !first || !second) return std::nullopt;
  if (std::tie(first->has_rows, first->text) > std::tie(second->has_rows, second->text)) first.swap(second);
  if (first->has_rows || (first->is_open && !second->is_allocation) || (second->is_open && !first->is_allocation))
    return std::nullopt;
  // Only the extent of a whole array starts at its element 0.
  const auto starts_array = [&](const location& at, std::size_t steps) {
    return object(at, steps - (steps > 1 && at.path[steps - 2].kind != step::kind::field &&
                                       at.path[steps - 2].kind != step::kind::element
                                   ? 2
                                   : 1))
        .has_value();
  };
  may_coincide = may_coincide && !second->has_rows && starts_array(a, a_steps) && starts_array(b, b_steps);
  return fmt::format("::pcc::detail::{}({}, {})", may_coincide ? "are_apart_or_same" : "are_apart", first->text,
                     second->text);
}

condition test_writer::never_meet(const ir::polynomial& a, const ir::polynomial& b) const {
  ir::variable* iteration = symbols_.iteration();
  const number stride = a.stride_of(iteration);
  const bool is_parallel = symbols_.is_uniform(stride) && stride == b.stride_of(iteration);
  const number along = is_parallel ? negated(product(stride, value_of(iteration))) : constant(0);
  const condition first = interval(sum(a, along)), second = interval(sum(b, along));
  const condition step = interval(is_parallel ? stride : constant(0));
  if (!is_enabled_ || !first || !second || !step) return std::nullopt;
  const condition iterations = interval(iteration);
  return fmt::format("::pcc::detail::never_meet({}, {}, {}{})", std::min(*first, *second), std::max(*first, *second),
                     *step, iterations ? ", " + *iterations : "");
}

} // namespace pcc::frontend::sharing
