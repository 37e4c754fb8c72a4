// In C++, Clang takes no two arrays of variable length for the same type, so it rejects this where g++ does not:
//
//   double (*rows)[n] = (double (*)[n])cells;
//
// A parse that finds such conversions is followed by another, of a text in which each has a cast to its target's type.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

#include <map>

namespace pcc::frontend {

class array_casts {
public:
  /// Gives the compiler the texts that have casts so far, and takes over its errors about the conversions that lack
  /// one.
  void attach(clang::CompilerInstance& compiler);

  /// Whether the last parse has found more. Its AST is then incomplete.
  bool need_another_parse();

private:
  class finder;
  struct file {
    std::string text;
    std::map<unsigned, std::string, std::greater<>> insertions;
  };
  std::map<std::string, file> files_;
};

} // namespace pcc::frontend
