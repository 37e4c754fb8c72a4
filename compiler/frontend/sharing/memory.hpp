// What the iteration's own objects may hold, and a log of its accesses to all others.
//
// A cell of an own object holds the join of everything that is ever stored to it, so the interpreter repeats its
// pass over the loop until no cell changes.
#pragma once

#include "frontend/sharing/symbols.hpp"

namespace pcc::frontend::sharing {

/// Where the loop's own text leads to an access.
struct site {
  const clang::Expr* expression = nullptr; ///< null for what is not written as one, such as a destructor's call
  const clang::Stmt* statement = nullptr;  ///< the innermost that is directly in a block; null in the loop's header

  const clang::Stmt* shown() const { return expression ? expression : statement; }
  auto operator<=>(const site&) const = default;
};

/// Atomic updates of one kind commute, if their results are not used.
enum class mode : std::uint8_t { read, atomic_read, write, atomic_add, atomic_and, atomic_or, atomic_xor };

struct access {
  location at;
  sharing::mode mode = mode::read;
  std::vector<site> sites;

  bool writes() const { return mode >= mode::write; }
};

/// A member of an own object, with all elements of its arrays and containers.
struct cell {
  int object = 0;
  std::vector<const clang::FieldDecl*> fields;

  bool overlaps(const cell& other) const;
  auto operator<=>(const cell&) const = default;
};

struct change {
  sharing::cell cell;
  value stored;
  number step; ///< if it only adds this to the whole cell
};

/// An assigned value may outlive the iteration of the inner loop that made it.
enum class lifetime : std::uint8_t { initial, assigned };

class memory {
public:
  /// `changing` are the shared scalars that must not be taken for uniform.
  memory(sharing::symbols& symbols, const locations& changing) : symbols_(symbols), changing_(changing) {}

  /// The same object for the same frame and key.
  location own(int frame, const void* key, clang::QualType type);

  void record(const locations& all, mode how);

  /// Of a scalar, a reference or a view. It records no access.
  value peek(const locations& all, clang::QualType type);
  value load(const locations& all, clang::QualType type);
  /// All that the pointers in objects of this type may point at.
  locations pointees(const locations& all, clang::QualType type);
  number size_of(const locations& containers);

  /// It records no access.
  void put(const locations& all, const value& stored, lifetime kept, const number& step = {});
  void store(const locations& all, const value& stored, lifetime kept, const number& step = {});
  /// Byte for byte.
  void copy(const locations& to, const locations& from, clang::QualType type, lifetime kept);

  /// From now on, pointers that the analysis does not follow may lead to these.
  void escape(const locations& all);
  bool has_escaped(int object) const { return escaped_.contains(object); }

  /// Forgets the logs. Returns whether the last pass has changed anything.
  bool start_pass();
  void note_change() { has_changed_ = true; }

  site current;
  bool is_muted = false;        ///< what runs before the loop is no access of an iteration
  std::map<cell, value> pinned; ///< the counters of the loops whose bodies are running

  std::vector<access> accesses;
  std::vector<change> changes;
  locations uniform_loads;
  std::set<const clang::ValueDecl*> escaped_variables;

private:
  value peek_own(const location& at, clang::QualType type);
  value peek_shared(const location& at, clang::QualType type);
  bool is_stable(const location& at);
  void copy_cells(const locations& to, const locations& from, clang::QualType type, lifetime kept);

  sharing::symbols& symbols_;
  const locations& changing_;
  std::map<std::pair<int, const void*>, int> objects_;
  std::map<int, std::map<cell, value>> cells_;
  std::set<int> escaped_;
  bool has_changed_ = true;
};

} // namespace pcc::frontend::sharing
