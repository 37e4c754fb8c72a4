// What the sites of one file share.
#pragma once

#include "emit/spirv.hpp"
#include "frontend/rewrite/closures.hpp"
#include "frontend/rewrite/options.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {

/// What all the sites of a file add to it.
struct generated_code {
  std::string top;    ///< before the user's text, and in C++ inside namespace pcc::detail
  std::string bottom; ///< likewise, after it
  std::set<std::string> names;
  closure_needs closures;
  std::set<std::string> headers;         ///< of pcc, without their folder or suffix: C gets .h, and C++ .hpp
  std::string openmp_includes;           ///< lines for the preprocessor, which follow those headers
  std::vector<emit::device_code> device; ///< for the blob, each once
};

struct site_context {
  const options& settings;
  frontend::sites& places;
  source_editor& editor;
  variable_uses uses;
  generated_code code;
  translation& result;
  std::set<clang::SourceLocation> fused; ///< the loops that may run as part of one before them
};

} // namespace pcc::frontend
