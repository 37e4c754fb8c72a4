// Translating one file: what the translator and the plugin share. It shows none of Clang's headers.
#pragma once

#include "frontend/rewrite/options.hpp"

#include <memory>

namespace clang {
class ASTConsumer;
class Preprocessor;
} // namespace clang

namespace pcc::frontend {

/// Errors go to Clang's diagnostics. It must be made before preprocessing starts.
std::unique_ptr<clang::ASTConsumer> make_translator(clang::Preprocessor& preprocessor, const options& settings,
                                                    translation& result);

} // namespace pcc::frontend
