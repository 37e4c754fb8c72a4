// The words of a command line for g++ or clang++, as Clang's driver tables part them into options and inputs.
#pragma once
#include <clang/Options/Options.h>

#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace pcc::driver {

namespace opt = clang::options;
using words = std::vector<std::string>;

inline void append(words& to, const words& more) { to.insert(to.end(), more.begin(), more.end()); }

struct bad_option : std::runtime_error {
  using runtime_error::runtime_error;
};

[[noreturn]] inline void lacks_value(const std::string& option) {
  throw bad_option("'" + option + "' needs a value after it");
}

/// An input, or an option with its values.
struct argument {
  words text;                    // as it was written
  opt::ID id = opt::OPT_UNKNOWN; // the same for each spelling of an option
  words values;
  bool is_for_front_end = false; // it came inside -Xclang

  /// Whether it is one of these options, or in one of these groups.
  bool is(std::initializer_list<opt::ID> ids) const;
  bool starts_with(std::initializer_list<std::string_view> prefixes) const;
};

/// Takes one argument from the front of `rest`. Throws bad_option if an option lacks its value.
argument take_argument(std::span<const char* const>& rest);

/// The arguments in `text`, with no long spellings. What -Wp, -Xpreprocessor and -Xclang hand on comes last, as it does
/// in a compiler.
std::vector<argument> unwrapped_arguments(const words& text);

/// Of `-fname`, `-fno-name` and `-fname=value`: `-fname`. Likewise for -m.
std::string feature_of(std::string_view option);

} // namespace pcc::driver
