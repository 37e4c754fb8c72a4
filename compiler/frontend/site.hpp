// One marked loop in the source: its kernels, one for each instantiation, and the call that launches them.
#pragma once

#include "frontend/closures.hpp"
#include "frontend/spirv.hpp"
#include "frontend/translation.hpp"
#include "frontend/variable_uses.hpp"

namespace pcc::frontend {

/// What all the sites of a file add to it.
struct generated_code {
  std::string top;    ///< inside namespace pcc::detail, before the user's text
  std::string bottom; ///< likewise, after it
  std::set<std::string> names;
  closure_needs closures;
  std::set<std::string> headers;            ///< of pcc, without their folder or suffix
  std::map<std::string, std::string> spirv; ///< by OpenCL source, which instantiations often share
  std::vector<codegen::opencl_form> forms;  ///< each once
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

/// `instances` are the same statement in each function that it is part of. Reports what is refused, and
/// returns whether nothing was.
bool translate_site(const std::vector<marked_loop>& instances, site_context& context);

} // namespace pcc::frontend
