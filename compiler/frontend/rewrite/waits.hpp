// The calls by which an iteration of a loop whose body stays C++ waits for all earlier ones.
#pragma once

#include "frontend/sharing/memory.hpp"
#include "frontend/source/marked_loop.hpp"
#include "frontend/source/source_editor.hpp"

namespace pcc::frontend {

/// Puts a call before each of `places`, as late as the text allows. `prologue` goes in front of the body, after the
/// call that is for all of it, if there is one.
void insert_waits(const std::set<sharing::site>& places, const std::vector<marked_loop>& instances,
                  source_editor& editor, const std::string& prologue);

} // namespace pcc::frontend
