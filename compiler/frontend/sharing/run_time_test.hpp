// Conditions for the host to test just before the loop, as C++ in the terms of <pcc/host_loop.hpp>. There is none where
// it would need a name that the loop cannot see, or a load that the loop itself may never make.
#pragma once

#include "frontend/sharing/symbols.hpp"
#include "frontend/source/marked_loop.hpp"

namespace pcc::frontend::sharing {

using condition = std::optional<std::string>;

class test_writer {
public:
  test_writer(const marked_loop& loop, const symbols& unknowns, bool is_enabled);

  /// That the objects at the first so many steps of each path have no byte in common. With `may_coincide`, their arrays
  /// may also start at the same address.
  condition are_apart(const location& a, std::size_t a_steps, const location& b, std::size_t b_steps,
                      bool may_coincide = false) const;

  /// That the first index in one iteration is never the second in another.
  condition never_meet(const ir::polynomial& a, const ir::polynomial& b) const;

private:
  struct extent;

  condition interval(const number& n) const;
  condition interval(const ir::variable* unknown) const;
  condition name_of(const location& at) const;
  condition member(const std::string& object, clang::QualType type, const clang::FieldDecl* field) const;
  condition object(const location& at, std::size_t steps) const;
  std::optional<extent> extent_of(const location& at, std::size_t steps) const;

  const marked_loop& loop_;
  const symbols& symbols_;
  bool is_enabled_;
  std::set<const clang::Decl*> named_; ///< by the loop's own text
};

} // namespace pcc::frontend::sharing
