// A misspelt mark would leave its loop serial.
#pragma once

#include "frontend/source/token_log.hpp"

namespace pcc::frontend {

void warn_of_misspelt_marks(const token_log& tokens, clang::DiagnosticsEngine& engine);

} // namespace pcc::frontend
