// Whether two accesses in different iterations may touch the same memory.
#pragma once

#include "frontend/sharing/memory.hpp"
#include "frontend/sharing/run_time_test.hpp"

namespace pcc::frontend::sharing {

enum class verdict : std::uint8_t {
  none,
  tested,   ///< none, if all the tests hold
  unproved, ///< it depends on indices or pointers that are data
  shared,   ///< the source shows that iterations share it
};

struct overlap {
  sharing::verdict verdict = verdict::none;
  std::set<std::string> tests;
};

class overlap_finder {
public:
  /// `may_be_pointed_at` says whether a pointer that the analysis has not followed may lead into a variable.
  overlap_finder(const symbols& unknowns, const test_writer& tests, bool strict_aliasing,
                 std::function<bool(const clang::VarDecl*)> may_be_pointed_at)
      : symbols_(unknowns), tests_(tests), strict_aliasing_(strict_aliasing),
        may_be_pointed_at_(std::move(may_be_pointed_at)) {}

  overlap between(const access& a, const access& b) const;

private:
  overlap of_paths(llvm::ArrayRef<step> a, llvm::ArrayRef<step> b, bool is_update) const;
  overlap of_indices(const ir::polynomial& a, const ir::polynomial& b) const;
  bool fits_in_stride(const ir::polynomial& a, const ir::polynomial& b, const ir::polynomial& stride) const;
  bool are_columns(const ir::polynomial& a, const ir::polynomial& b) const;
  bool may_be_anything(clang::QualType type) const;
  overlap through_pointer(const location& pointed, const location& other) const;
  overlap inside(const location& pointed, const location& whole) const;

  const symbols& symbols_;
  const test_writer& tests_;
  bool strict_aliasing_;
  std::function<bool(const clang::VarDecl*)> may_be_pointed_at_;
};

} // namespace pcc::frontend::sharing
