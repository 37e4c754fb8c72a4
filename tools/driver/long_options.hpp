// GCC's long spellings of its options. Clang's tables lack some of them, and all their abbreviations.
#pragma once
#include "arguments.hpp"

#include <optional>

namespace pcc::driver {

struct short_option {
  words text;
  std::size_t replaces = 1; // words
};

/// If `rest` starts with `--compile`, `--lang c`, `--machine=sse` or the like. Throws bad_option if it lacks its value.
std::optional<short_option> shorten(std::span<const char* const> rest);

} // namespace pcc::driver
