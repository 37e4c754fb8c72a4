/// Tiled period search: one hand-placed kernel for every length of series and every size of work-group.
///
/// The kernel, in tiled_periodogram.hpp, uses pcc::launch, local arrays whose size the launch gives, and barriers.
/// Lengths and group sizes are its arguments, so a new one waits for no compiler, and all give the same period. A group
/// that the device cannot give is an error before anything runs.
///
/// Run:  tools/run examples/launch/tiled_period_search.cpp
/// See:  docs/launch.md
#include "../stopwatch.hpp"
#include "tiled_periodogram.hpp"

#include <cstdio>

constexpr double true_hours = 7.25;

void search(int points, int group_size) {
  const light_curve curve = make_light_curve(true_hours, points);
  const frequency_grid grid = frequencies_for(curve);
  pcc::buffer<double> power(grid.count);
  const double time = milliseconds([&] { tiled_periodogram(curve, grid.step, power, group_size), pcc::wait(); });

  const auto powers = power.view();
  const int best = 1 + int(std::ranges::max_element(powers) - powers.begin());
  std::printf("%4d points, groups of %3d: %.5f hours in %.2f ms\n", points, group_size, grid.hours(best), time);
  if (std::abs(grid.hours(best) - true_hours) > 1e-3) throw std::runtime_error("that is not the data's period");
  if (std::abs(powers[best - 1] / power_at(curve, grid.step * best) - 1) > 1e-6)
    throw std::runtime_error("the serial fit gives another power");
}

int main() try {
  for (const int points : {40, 101})
    for (const int group_size : {32, 100, 256}) search(points, group_size);
  try {
    search(40, 100'000);
  } catch (const pcc::error& error) {
    std::printf("as it should be: %s\n", error.what());
    return 0;
  }
  throw std::runtime_error("no device has groups that large");
} catch (const std::exception& error) {
  std::fprintf(stderr, "tiled_period_search: %s\n", error.what());
  return 1;
}
