// The abstract values of the analysis: integers as polynomials, and addresses as access paths.
#pragma once

#include "frontend/sharing/types.hpp"
#include "ir/polynomial.hpp"

namespace pcc::frontend::sharing {

/// A polynomial in the analysis's symbols, or nothing for an integer that may have any value.
using number = std::optional<ir::polynomial>;

inline number constant(std::int64_t value) { return ir::polynomial(value); }
inline number sum(const number& a, const number& b) { return a && b ? number(*a + *b) : std::nullopt; }
number product(const number& a, const number& b);
inline number negated(const number& a) { return product(a, constant(-1)); }

struct step {
  enum class kind : std::uint8_t {
    field,
    element,  ///< of an array, or of what the step before it leads to
    contents, ///< the storage that a container or a unique_ptr owns
    pointee,  ///< the array that a pointer, a reference or a view points into, which may be anywhere
    size,     ///< what a container knows of its storage
  };

  step::kind kind = kind::field;
  clang::QualType type;
  const clang::FieldDecl* field = nullptr;
  number index;
};

enum class storage : std::uint8_t {
  own,      ///< an object that the iteration makes
  variable, ///< one that iterations share
  self,     ///< the pointer `this` of the function around the loop
  unknown,  ///< a pointer that may have any value
  function,
  library, ///< the state behind rand, printf and the like
};

struct location {
  sharing::storage storage = storage::unknown;
  const clang::ValueDecl* decl = nullptr; ///< of a variable or a function
  int object = 0;                         ///< the number of an own one
  clang::QualType root_type;
  std::vector<step> path;
  bool is_vague = false; ///< it is somewhere in the object at the end of the path, or in what that owns

  /// Any object of this type.
  static location anywhere(clang::QualType type);

  clang::QualType type() const { return path.empty() ? root_type : path.back().type; }
  bool is_shared() const { return storage != storage::own && storage != storage::function; }

  location then(step next) const;
  location member(const clang::FieldDecl* field) const;
  /// Element 0 of what a `contents` or `pointee` step leads to.
  location first_behind(enum step::kind kind, clang::QualType element) const;
  /// Element 0 of this array or container.
  location first_element(clang::QualType whole) const;
  location vague() const;
  /// Pointer arithmetic.
  location moved(const number& by) const;
  /// Any element of the same array.
  location blurred() const;
  /// Anywhere in the variable or the allocated array that it is part of.
  location widened() const;
  /// After a cast of its address to a pointer to `to`.
  location reinterpreted(clang::QualType to) const;

  /// Whether the two differ in nothing but their indices.
  bool has_shape_of(const location& other) const;
  bool operator==(const location& other) const;
};

using locations = std::vector<location>;

/// Returns whether `all` has changed.
bool add(locations& all, const location& more);
bool add(locations& all, const locations& more);

locations each_of(const locations& all, const std::function<location(const location&)>& change);

/// The objects of this type that are among `all`, or parts of them.
locations narrowed(const locations& all, clang::QualType type);

/// An integer, a pointer or a view, which has its size too. For a glvalue or an object of a class, its address.
struct value {
  sharing::number number;
  locations targets;
};

/// Returns whether `into` has changed.
bool join(value& into, const value& other);

value moved(const value& start, const number& by);

/// `to - from`, for integers and for pointers into one array.
number distance(const value& from, const value& to);

} // namespace pcc::frontend::sharing
