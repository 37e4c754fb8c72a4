// What the translator reads before the user's file.
#pragma once

namespace clang {
class Preprocessor;
}

namespace pcc::frontend {

/// Must be called before preprocessing starts.
void add_prelude(clang::Preprocessor& preprocessor);

} // namespace pcc::frontend
