/// The periodogram as a hand-placed kernel.
#pragma once

#include "../periodogram.hpp"

#include <pcc/pcc.hpp>

/// Sets `power[f]` for the frequency `step * (f + 1)`. A work-item fits one frequency, and its group takes the
/// measurements through local memory, one tile at a time.
inline void tiled_periodogram(const light_curve& curve, double step, pcc::buffer<double>& power, int group_size) {
  const int points = int(curve.time.size()), frequencies = int(power.size());
  const int groups = (frequencies + group_size - 1) / group_size;
  pcc::launch(pcc::grid{groups * group_size}.with_local(group_size), [&](pcc::kernel_context context) {
    const auto time = context.local_array<double>(group_size);
    const auto value = context.local_array<double>(group_size);
    const auto weight = context.local_array<double>(group_size);
    const int me = int(context.local_id(0)), f = int(context.global_id(0));
    sine_fit fit(step * (f + 1));
    for (int first = 0; first < points; first += group_size) {
      if (first + me < points) {
        time[me] = curve.time[first + me];
        value[me] = curve.value[first + me];
        weight[me] = curve.weight[first + me];
      }
      context.barrier();
      for (int p = 0; p < std::min(group_size, points - first); ++p) fit.add(time[p], value[p], weight[p]);
      context.barrier();
    }
    if (f < frequencies) power[f] = fit.power();
  });
}
