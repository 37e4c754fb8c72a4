#include "core/inspection.hpp"

#include "backends/cpu/cpu.hpp"

#include <limits>

namespace pcc::runtime {

inspection::inspection(const pcc_call& call, std::int64_t most_blocks) : first_(std::int64_t(call.scalars[0])) {
  const auto end = static_cast<std::int64_t>(call.scalars[1]);
  step_ = std::max<std::int64_t>((end - first_ + most_blocks - 1) / most_blocks, 1);
  std::vector<void*> bases(call.array_count);
  for (int k = 0; k < call.array_count; ++k) bases[k] = call.arrays[k].base;
  const pcc_frame frame{call.scalars, bases.data()};

  constexpr pcc_range nothing{std::numeric_limits<pcc_i64>::max(), std::numeric_limits<pcc_i64>::min()};
  blocks_.resize((end - first_ + step_ - 1) / step_);
  cpu::for_each(std::ssize(blocks_), [&](std::int64_t block) {
    const std::int64_t first = first_ + block * step_;
    blocks_[block].assign(call.access_count, nothing);
    call.kernel->inspect(&frame, first, std::min(first + step_, end), blocks_[block].data());
  });
}

range inspection::offsets(int access, std::int64_t first, std::int64_t end) const {
  range all;
  for (std::int64_t block = (first - first_) / step_; first_ + block * step_ < end; ++block)
    all = all.joined({blocks_[block][access].low, blocks_[block][access].high});
  return all;
}

} // namespace pcc::runtime
