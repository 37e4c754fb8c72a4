// One loop's kernel and call, written by hand. Its parameters give it every shape of access:
//
//   for (i = 0; i < rows; ++i)
//     for (j = 0; j < columns; ++j) {
//       value = in[i * in_pitch + j];
//       if (mask != 0 && (value & mask) == 0) continue;
//       unsigned& to = out[scatters ? value : i * out_pitch + j * out_step];
//       to = (keep != 0 ? keep * to : 0) + value + add;
//       total += to;
//     }
#pragma once

#include <pcc/detail/call.h>

#include <cstdint>
#include <functional>

namespace pcc::test {

struct sample_loop {
  const unsigned* in = nullptr;
  unsigned* out = nullptr;
  std::int64_t rows = 0, columns = 1, in_pitch = 1, out_pitch = 1, out_step = 1;
  unsigned keep = 0, add = 0, mask = 0;
  bool scatters = false;
  unsigned* total = nullptr; ///< Makes it a reduction too.

  std::int64_t out_elements = -1; ///< The size of the container, if `out` is in one.
  bool inspectable = false;
  double operations = 0;
  pcc_u64 id = 1; ///< Warnings and tuning go by it.
  std::function<void(pcc_call&, pcc_kernel&)> adjust;

  /// Returns false if it had to run in order.
  bool launch() const;
  void run_serially() const;
};

/// Gives the loop the variant that Level Zero needs.
void compile_sample_to_spirv();

/// The kernel, for the simulated GPU.
void run_sample_kernel(void* const* memory, const pcc_slot* scalars);

} // namespace pcc::test
