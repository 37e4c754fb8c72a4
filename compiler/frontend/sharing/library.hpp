// The functions of the C and C++ libraries that are known to be safe on several threads, and what they do. Any other
// function is analysed from its source, or counts as one that pcc cannot see.
#pragma once

#include "frontend/sharing/types.hpp"

namespace pcc::frontend::sharing {

enum class summary : std::uint8_t {
  none,
  no_effect,
  identity,  ///< it returns its first argument
  arguments, ///< it uses its arguments and what they point at, and changes only those that are not const
  scalars,   ///< the same, but each pointer is to a single object
  bytes,     ///< the same, for as many bytes as its last argument says
  range,     ///< the same, for the elements between its first two arguments
  scans,     ///< it only reads those
  maps,      ///< it reads those, and writes as many from its third argument on
  minimum,   ///< of two integers
  allocates,
  state,  ///< as `arguments`, and it changes the C library's own state
  aborts, ///< it must not come before the output of earlier iterations
  throws,
};

/// An operator has a name such as "operator++".
bool is_named(const clang::FunctionDecl* function, std::initializer_list<std::string_view> names);

summary summary_of(const clang::FunctionDecl* function);

/// Whether the function only reads through the iterators, pointers and forwarding references that it is given.
bool copies_arguments(const clang::FunctionDecl* function);

/// For a function with a summary. Running out of memory does not count.
bool may_throw(const clang::FunctionDecl* function);

/// For a function with a summary: whether it is known to throw only for a bad size, a null string or a lack of memory.
bool only_allocates(const clang::FunctionDecl* function);

/// Whether the parameter is declared as `T&&`, and so takes anything.
bool is_forwarding(const clang::FunctionDecl* function, unsigned parameter);

} // namespace pcc::frontend::sharing
