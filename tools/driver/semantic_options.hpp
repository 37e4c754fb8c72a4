// Linked into the translator: the compiler's options that change what code means without changing Clang's AST.
#pragma once
#include "arguments.hpp"

namespace pcc::driver {

struct semantic_options {
  bool may_fuse = true;
  bool strict_aliasing = true;
};

/// Throws bad_option, with the option's name, if a kernel could not mean what the host compiler makes of it.
semantic_options read_semantic_options(const words& flags);

} // namespace pcc::driver
