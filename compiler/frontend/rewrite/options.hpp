// What a translation is asked for, and what it gives.
#pragma once

#include "emit/compilation.hpp"
#include "frontend/source/linked_files.hpp"

#include <cstdint>
#include <set>
#include <string>

namespace pcc::frontend {

enum class listing : std::uint8_t { none, ir, source, spirv };

struct options {
  emit::loop_compiler compile = nullptr;
  bool strict_fp = false;
  bool strict_aliasing = true;
  bool explain = false, explains_schedules = false;
  bool openmp = false;
  bool embed_spirv = false;
  bool only_diagnose = false;
  bool only_parse = false;
  bool suggests = false; ///< it looks at the loops that have no mark, and translates nothing
  link_stage link;
  frontend::listing listing = listing::none;
  pcc_language language = PCC_LANGUAGE_OPENCL; ///< of a listing of the devices' source
};

/// A loop that has no mark.
struct suggestion {
  std::string file;
  unsigned offset = 0, line = 0, column = 0;
  std::string function;
  std::string obstacle; ///< empty if it would run in parallel
};

struct translation {
  bool changed = false;       ///< false if the host compiler may as well have the original
  bool is_unfinished = false; ///< the link step must translate it again
  std::string source, listing, explanation;
  std::set<std::string> dependencies;
  std::vector<suggestion> suggestions;
};

} // namespace pcc::frontend
