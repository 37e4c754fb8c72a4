// The classes of the standard library that the analysis models, and what an object of a type holds or points at.
#pragma once

#include "frontend/sharing/identity.hpp"
#include "frontend/source/program.hpp"

namespace pcc::frontend::sharing {

using type_list = std::vector<clang::QualType>;

/// The members of any other class are analysed from their source.
enum class model : std::uint8_t {
  none,
  container, ///< it owns its elements
  iterator,
  range,         ///< a pointer and a size
  smart_pointer, ///< a std::function too
  bit,           ///< an iterator or a reference into a vector<bool>
  closed,        ///< a stream, an atomic, a mutex and the like
};

model model_of(clang::QualType type);

/// Whether it is a modelled class whose value is, in effect, a pointer.
bool is_view(clang::QualType type);

/// Whether `d` belongs to the C++ library itself, unlike a program's specialisation of std::hash.
bool is_standard(const clang::Decl* d);

/// What a pointer, a reference or a view points at. Null if that can be anything.
clang::QualType pointee_of(clang::QualType type);

/// Of an array or a container. Null for a map.
clang::QualType element_of(clang::QualType type);

/// The types of its members, bases and elements, and of what it owns alone.
type_list parts_of(clang::QualType type);

/// `type`, its parts, theirs, and so on.
type_list with_parts(clang::QualType type);

/// The pointers, references and views among those.
type_list pointers_in(clang::QualType type);

/// Whether one object may be used as both. A null type stands for any.
bool are_related(clang::QualType a, clang::QualType b);

/// Whether both are arrays, and differ in a bound.
bool differ_in_shape(clang::QualType a, clang::QualType b);

/// Whether an object of this class has some member twice, through different bases.
bool has_repeated_base(clang::QualType type);

/// The allocator of a container. Null if that is std::allocator, and for any other type.
const clang::CXXRecordDecl* own_allocator_of(clang::QualType type);

/// Whether one of its parts is a class that only another file defines, into which the analysis may follow calls.
bool has_hidden_part(clang::QualType type);

/// Whether an `inner` may be among the parts of an `outer`, at any depth.
bool may_hold(clang::QualType outer, clang::QualType inner);

/// Whether a pointer to this may point into an object of any type.
bool aliases_anything(clang::QualType type);

/// Whether some of its parts lie outside its own bytes.
bool owns_memory(clang::QualType type);

bool is_stream(clang::QualType type);

inline clang::QualType type_of(const clang::RecordDecl* record) {
  return record->getASTContext().getCanonicalTagType(record);
}

} // namespace pcc::frontend::sharing
