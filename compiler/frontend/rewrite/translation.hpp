// Translating one file: what the translator and the plugin share. It shows none of Clang's headers.
#pragma once

#include "emit/compilation.hpp"

#include <cstdint>
#include <memory>
#include <set>
#include <string>

namespace clang {
class ASTConsumer;
class Preprocessor;
} // namespace clang

namespace pcc::frontend {

enum class listing : std::uint8_t { none, ir, source, spirv };

struct options {
  emit::loop_compiler compile = nullptr;
  bool strict_fp = false;
  bool explain = false;
  bool openmp = false;
  bool embed_spirv = false;
  bool only_diagnose = false;
  frontend::listing listing = listing::none;
  pcc_language language = PCC_LANGUAGE_OPENCL; ///< of a listing of the devices' source
};

struct translation {
  bool changed = false; ///< false if the host compiler may as well have the original
  std::string source, listing, explanation;
  std::set<std::string> dependencies;
};

/// Errors go to Clang's diagnostics. It must be made before preprocessing starts.
std::unique_ptr<clang::ASTConsumer> make_translator(clang::Preprocessor& preprocessor, const options& settings,
                                                    translation& result);

} // namespace pcc::frontend
