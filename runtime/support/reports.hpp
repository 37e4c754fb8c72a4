// The statistics, the profile and the trace that are written at exit.
#pragma once

namespace pcc::runtime {

/// Writes the files that the settings ask for.
void write_reports() noexcept;

} // namespace pcc::runtime
