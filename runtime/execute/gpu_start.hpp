// When `auto` starts the GPU's driver. That takes about as long as a small program, so a run first has to show that
// it would pay, unless an earlier run has.
#pragma once

#include <cstdint>

namespace pcc::runtime {

struct device;

/// The GPU, if a loop that would save `gain` seconds there may use it now. `kind` stands for its kernel and its size.
device* gpu_for(std::uint64_t kind, double gain);
/// False once it is known that there is no GPU.
bool may_have_gpu();

/// Seconds that the GPU has saved, or would have if it had been ready. Moving data counts as a loss.
void count_gain(double seconds);
/// At exit.
void remember_whether_gpu_paid() noexcept;

} // namespace pcc::runtime
