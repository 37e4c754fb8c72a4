#include "inspect/inspection.hpp"

#include "backends/cpu/cpu.hpp"

#include <limits>

namespace pcc::runtime {

inspection::inspection(const pcc_call& call, std::int64_t most_blocks)
    : call_(call), bases_(call.array_count), first_(std::int64_t(call.scalars[0])) {
  const auto end = static_cast<std::int64_t>(call.scalars[1]);
  step_ = std::max<std::int64_t>((end - first_ + most_blocks - 1) / most_blocks, 1);
  for (int k = 0; k < call.array_count; ++k) bases_[k] = call.arrays[k].base;
  blocks_.resize((end - first_ + step_ - 1) / step_);
  cpu::for_each(std::ssize(blocks_), [&](std::int64_t block) {
    const std::int64_t first = first_ + block * step_;
    blocks_[block] = inspect(first, std::min(first + step_, end));
  });
}

std::vector<pcc_range> inspection::inspect(std::int64_t first, std::int64_t end) const {
  constexpr pcc_range nothing{std::numeric_limits<pcc_i64>::max(), std::numeric_limits<pcc_i64>::min()};
  std::vector<pcc_range> found(call_.access_count, nothing);
  const pcc_frame frame{call_.scalars, bases_.data()};
  call_.kernel->inspect(&frame, first, end, found.data());
  return found;
}

std::vector<range> inspection::offsets(std::int64_t first, std::int64_t end) const {
  std::vector<range> all;
  if (end - first < step_)
    for (const pcc_range& each : inspect(first, end)) all.push_back({each.low, each.high});
  for (int access = int(all.size()); access < call_.access_count; ++access) all.push_back(offsets(access, first, end));
  return all;
}

range inspection::offsets(int access, std::int64_t first, std::int64_t end) const {
  range all;
  for (std::int64_t block = (first - first_) / step_; first_ + block * step_ < end; ++block)
    all = all.joined({blocks_[block][access].low, blocks_[block][access].high});
  return all;
}

} // namespace pcc::runtime
