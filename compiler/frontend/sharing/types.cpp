#include "frontend/sharing/types.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace pcc::frontend::sharing {
namespace {

const clang::CXXRecordDecl* defined_class(clang::QualType type) {
  const clang::CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record ? record->getDefinition() : nullptr;
}

type_list type_arguments(clang::QualType type) {
  type_list all;
  if (const auto* made = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl()))
    for (const clang::TemplateArgument& each : made->getTemplateArgs().asArray())
      for (const auto& one :
           each.getKind() == clang::TemplateArgument::Pack ? each.getPackAsArray() : llvm::ArrayRef(each))
        if (one.getKind() == clang::TemplateArgument::Type) all.push_back(one.getAsType());
  return all;
}

bool is_or_derives_from(clang::QualType type, std::string_view name) {
  const clang::CXXRecordDecl* record = defined_class(type);
  return record && (is_std(type, {name}) || llvm::any_of(record->bases(), [&](const auto& base) {
                      return is_or_derives_from(base.getType(), name);
                    }));
}

} // namespace

bool is_standard(const clang::Decl* d) {
  return is_library(d) && (is_in_namespace(d, "std") || is_in_namespace(d, "__gnu_cxx"));
}

model model_of(clang::QualType type) {
  const clang::CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  if (!record || !is_standard(record)) return model::none;
  if (identifier_of(record) == "unique_ptr")
    return is_std(type_arguments(type)[1], {"default_delete"}) ? model::smart_pointer : model::none;
  // Such an allocator leads to memory that others use.
  if (llvm::any_of(type_arguments(type), [](clang::QualType each) { return is_std(each, {"polymorphic_allocator"}); }))
    return model::none;
  return llvm::StringSwitch<model>(identifier_of(record))
      .Cases({"vector", "array", "basic_string", "deque", "list", "forward_list", "map", "multimap", "set", "multiset",
              "unordered_map", "unordered_multimap", "unordered_set", "unordered_multiset"},
             model::container)
      .Cases({"__normal_iterator", "_Deque_iterator", "_List_iterator", "_List_const_iterator", "_Fwd_list_iterator",
              "_Fwd_list_const_iterator", "_Rb_tree_iterator", "_Rb_tree_const_iterator", "_Node_iterator",
              "_Node_const_iterator", "_Node_iterator_base"},
             model::iterator)
      .Cases({"span", "basic_string_view", "initializer_list"}, model::range)
      .Cases({"shared_ptr", "__shared_ptr", "__shared_ptr_access", "function"}, model::smart_pointer)
      .Cases({"_Bit_reference", "_Bit_iterator", "_Bit_const_iterator", "_Bit_iterator_base"}, model::bit)
      .Cases({"ios_base", "basic_ios", "basic_istream", "basic_ostream", "basic_iostream", "basic_istringstream",
              "basic_ostringstream", "basic_stringstream", "atomic", "__atomic_base", "__atomic_float", "mutex",
              "shared_mutex", "variant", "basic_regex", "match_results", "regex_iterator", "hash"},
             model::closed)
      .Cases({"exception", "logic_error", "invalid_argument", "domain_error", "length_error", "out_of_range",
              "runtime_error", "range_error", "overflow_error", "underflow_error"},
             model::closed)
      .Default(model::none);
}

bool is_view(clang::QualType type) {
  return llvm::is_contained({model::iterator, model::range, model::smart_pointer, model::bit}, model_of(type));
}

bool is_stream(clang::QualType type) { return is_or_derives_from(type, "ios_base"); }

clang::QualType pointee_of(clang::QualType type) {
  if (type->isPointerType() || type->isReferenceType())
    return type->getPointeeType()->isVoidType() ? clang::QualType() : type->getPointeeType();
  if (!is_view(type) || model_of(type) == model::bit || is_std(type, {"function"})) return {};
  const clang::QualType first = type_arguments(type)[0];
  const std::string_view name = identifier_of(type->getAsCXXRecordDecl());
  if (name == "__normal_iterator") return first->getPointeeType();
  if (name.ends_with("const_iterator") || name == "basic_string_view" || name == "initializer_list")
    return first.withConst();
  return first->isVoidType() ? clang::QualType() : first->isIncompleteArrayType() ? element_of(first) : first;
}

clang::QualType element_of(clang::QualType type) {
  if (const clang::ArrayType* array = type->getAsArrayTypeUnsafe()) return array->getElementType();
  return identifier_of(type->getAsCXXRecordDecl()).ends_with("map") ? clang::QualType() : type_arguments(type)[0];
}

type_list parts_of(clang::QualType type) {
  if (type->isArrayType()) return {element_of(type)};
  if (const auto* complex = type->getAs<clang::ComplexType>()) return {complex->getElementType()};
  if (const auto* vector = type->getAs<clang::VectorType>()) return {vector->getElementType()};
  if (is_view(type)) return is_std(type, {"unique_ptr"}) ? type_list{pointee_of(type)} : type_list();
  if (model_of(type) != model::none) {
    type_list parts = type_arguments(type);
    std::erase_if(parts, [](clang::QualType each) { return is_std(each, {"char_traits", "regex_traits"}); });
    // An allocator is made for the elements, which in a map are pairs.
    for (clang::QualType& each : parts)
      if (is_std(each, {"allocator"})) each = type_arguments(each)[0];
    return parts;
  }
  type_list parts;
  if (const clang::CXXRecordDecl* record = defined_class(type)) {
    for (const clang::FieldDecl* field : record->fields()) parts.push_back(field->getType());
    for (const clang::CXXBaseSpecifier& base : record->bases()) parts.push_back(base.getType());
  }
  return parts;
}

type_list with_parts(clang::QualType type) {
  type_list all{type.getCanonicalType().getUnqualifiedType()};
  for (std::size_t k = 0; k < all.size(); ++k)
    for (const clang::QualType part : parts_of(all[k]))
      if (const auto plain = part.getCanonicalType().getUnqualifiedType(); !llvm::is_contained(all, plain))
        all.push_back(plain);
  return all;
}

type_list pointers_in(clang::QualType type) {
  type_list all = with_parts(type);
  std::erase_if(
      all, [](clang::QualType each) { return !each->isPointerType() && !each->isReferenceType() && !is_view(each); });
  return all;
}

bool are_related(clang::QualType a, clang::QualType b) {
  if (a.isNull() || b.isNull()) return true;
  if (a->isArrayType() && b->isArrayType()) return are_related(element_of(a), element_of(b));
  if (are_same_type(a, b) || (a->isPointerType() && b->isPointerType())) return true;
  const auto signed_kind = [](clang::QualType type) {
    using enum clang::BuiltinType::Kind;
    if (const clang::EnumDecl* named = type->getAsEnumDecl()) type = named->getIntegerType();
    const auto* builtin = type->getAs<clang::BuiltinType>();
    const auto kind = builtin ? builtin->getKind() : Void;
    return kind == UShort ? Short : kind == UInt ? Int : kind == ULong ? Long : kind == ULongLong ? LongLong : kind;
  };
  if (a->isIntegerType() && b->isIntegerType()) return signed_kind(a) == signed_kind(b);
  const clang::CXXRecordDecl *first = defined_class(a), *second = defined_class(b);
  return first && second && (derives_from(first, second) || derives_from(second, first));
}

bool differ_in_shape(clang::QualType a, clang::QualType b) {
  if (a.isNull() || b.isNull() || !a->isArrayType() || !b->isArrayType()) return false;
  const auto *first = dyn_cast<clang::ConstantArrayType>(a->getAsArrayTypeUnsafe()),
             *second = dyn_cast<clang::ConstantArrayType>(b->getAsArrayTypeUnsafe());
  if (!first || !second) return !are_same_type(a, b);
  return first->getZExtSize() != second->getZExtSize() || differ_in_shape(element_of(a), element_of(b));
}

bool has_repeated_base(clang::QualType type) {
  std::vector<const clang::CXXRecordDecl*> all{defined_class(type)};
  std::set<const clang::CXXRecordDecl*> virtual_bases;
  for (std::size_t k = 0; k < all.size() && all[k]; ++k)
    for (const clang::CXXBaseSpecifier& each : all[k]->bases()) {
      const clang::CXXRecordDecl* base = defined_class(each.getType());
      if (!base || base->isEmpty() || (each.isVirtual() && !virtual_bases.insert(base).second)) continue;
      if (!base->field_empty() && llvm::is_contained(all, base)) return true;
      all.push_back(base);
    }
  return false;
}

const clang::CXXRecordDecl* own_allocator_of(clang::QualType type) {
  if (model_of(type) != model::container || is_std(type, {"array"})) return nullptr;
  const clang::QualType allocator = type_arguments(type).back();
  return is_std(allocator, {"allocator"}) ? nullptr : defined_class(allocator);
}

bool has_hidden_part(clang::QualType type) {
  return whole_program().stage().files && llvm::any_of(with_parts(type), [](clang::QualType part) {
           return part->isRecordType() && part->isIncompleteType() && !is_standard(part->getAsRecordDecl());
         });
}

bool may_hold(clang::QualType outer, clang::QualType inner) {
  if (outer.isNull() || inner.isNull() || has_hidden_part(outer)) return true;
  return llvm::any_of(with_parts(outer), [&](clang::QualType whole) {
    return llvm::any_of(parts_of(whole), [&](clang::QualType part) {
      const clang::CXXRecordDecl *record = defined_class(part), *derived = defined_class(whole);
      if (is_view(whole) && record && record->isPolymorphic()) return true;
      const bool is_base = record && derived && model_of(whole) == model::none && derives_from(derived, record);
      return !is_base && are_related(part, inner);
    });
  });
}

bool aliases_anything(clang::QualType type) {
  return type.isNull() || type->isVoidType() || type->isCharType() || type->isStdByteType();
}

bool owns_memory(clang::QualType type) {
  return llvm::any_of(with_parts(type), [](clang::QualType part) {
    return model_of(part) != model::none && part.isDestructedType() && !is_std(part, {"array", "shared_ptr"});
  });
}

} // namespace pcc::frontend::sharing
