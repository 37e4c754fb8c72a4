// The functions that a virtual call, or a call through a pointer, may reach, as far as the program shows them.
#pragma once

#include "frontend/source/effects.hpp"

namespace pcc::frontend {

/// What a virtual call does for the objects of one class.
struct virtual_target {
  const clang::CXXRecordDecl* dynamic_class = nullptr;
  const clang::CXXMethodDecl* overrider = nullptr;
  std::int64_t part = 0;       ///< the offset in the object of the base that declares the called function
  std::int64_t adjustment = 0; ///< from there to the overrider's `this`
};

/// A file is searched when it is first asked about.
class call_targets {
public:
  /// For a call of `method` on what is known to be a `static_class`.
  std::vector<virtual_target> of_virtual_call(const clang::CXXMethodDecl* method,
                                              const clang::CXXRecordDecl* static_class);

  /// The functions of this type whose addresses the program takes, or std::function takes for it.
  function_list of_pointer(clang::QualType function_type, clang::ASTContext& context);

  /// The closures that the same lambda makes in all instantiations of the templates around it.
  const std::vector<const clang::CXXRecordDecl*>& instances_of(const clang::CXXRecordDecl* closure);

  struct file_facts {
    std::vector<const clang::CXXRecordDecl*> classes; ///< those with virtual functions, of which there can be objects
    function_list addressed;
    std::map<clang::SourceLocation, std::vector<const clang::CXXRecordDecl*>> closures;
  };

private:
  file_facts& facts_of(clang::ASTContext& file);

  std::map<const clang::ASTContext*, file_facts> files_;
};

/// As std::type_info has it. It is the same in all files.
std::string type_name_of(clang::QualType type, clang::ASTContext& context);
std::string type_name_of(const clang::CXXRecordDecl* record);

/// Nothing unless `base` is `derived`, or is a base of it just once and not virtually.
std::optional<std::int64_t> offset_of_base(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base);

} // namespace pcc::frontend
