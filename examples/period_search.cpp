/// Period search: find how often a star's brightness repeats, from measurements at irregular times.
///
/// Fits a sine at each of some hundred thousand frequencies and keeps the best (a Lomb-Scargle periodogram). One
/// [[parallel]] is all that it takes: pcc moves the three vectors, and sees that `best_power` and `best` are a maximum
/// with its index. pcc::last_device says where the loop ran.
///
/// The argument is a file with rows of time in days, magnitude and error. Without one, the program makes its own data.
///
/// Run:  tools/run examples/period_search.cpp
/// See:  docs/tutorial.md
#include "periodogram.hpp"
#include "stopwatch.hpp"

#include <pcc/pcc.hpp>

#include <cstdio>

int search(const light_curve& curve, frequency_grid grid) {
  double best_power = 0;
  int best = 1;
  [[parallel]] for (int f = 1; f <= grid.count; ++f) {
    const double power = power_at(curve, grid.step * f);
    if (power > best_power) {
      best_power = power;
      best = f;
    }
  }
  return best;
}

int search_serially(const light_curve& curve, frequency_grid grid) {
  std::vector<double> powers;
  for (int f = 1; f <= grid.count; ++f) powers.push_back(power_at(curve, grid.step * f));
  return 1 + int(std::ranges::max_element(powers) - powers.begin());
}

int main(int argc, char** argv) try {
  if (argc > 2) throw std::runtime_error("usage: period_search [FILE]");
  const double made_up_hours = 7.25;
  const light_curve curve = argc > 1 ? read_light_curve(argv[1]) : make_light_curve(made_up_hours);
  const frequency_grid grid = frequencies_for(curve);

  int best = 0, serial_best = 0;
  const double first_time = milliseconds([&] { best = search(curve, grid); });
  const double time = milliseconds([&] { best = search(curve, grid); });
  const double serial_time = milliseconds([&] { serial_best = search_serially(curve, grid); });

  const double hours = grid.hours(best);
  const pcc::device device = pcc::last_device();
  std::printf("period  %.5f hours (%zu measurements, %d frequencies)\n", hours, curve.time.size(), grid.count);
  std::printf("device  %s (%s)\n", device.id.c_str(), device.name.c_str());
  std::printf("time    %.2f ms (the first call, which starts the device: %.0f ms)\n", time, first_time);
  std::printf("serial  %.2f ms (%.1f times as long)\n", serial_time, serial_time / time);

  // Aliases can tie, so the two searches must agree on the height of the peak and not on its place.
  if (power_at(curve, grid.step * best) < (1 - 1e-6) * power_at(curve, grid.step * serial_best))
    throw std::runtime_error("the serial loop finds a better period");
  if (argc == 1 && std::abs(hours - made_up_hours) > 1e-3) throw std::runtime_error("that is not the data's period");
} catch (const std::exception& error) {
  std::fprintf(stderr, "period_search: %s\n", error.what());
  return 1;
}
