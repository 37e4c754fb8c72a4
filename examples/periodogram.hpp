/// The Lomb-Scargle periodogram: how well a sine of each frequency fits a light curve.
#pragma once

#include "light_curve.hpp"

/// The frequencies `step`, `2 * step`, ... `count * step`, in cycles a day.
struct frequency_grid {
  double step;
  int count;

  double hours(int f) const { return 24 / (step * f); }
};

/// Covers periods down to an hour, finely enough to miss no peak.
inline frequency_grid frequencies_for(const light_curve& curve) {
  constexpr double shortest_period_days = 1.0 / 24, samples_across_a_peak = 5;
  const double days = std::ranges::max(curve.time);
  if (!(days >= shortest_period_days && days <= 1e5))
    throw std::runtime_error("the times span " + std::to_string(days) + "; they must be in days, and span an hour");
  const double step = 1 / (samples_across_a_peak * days);
  return {step, int(1 / (shortest_period_days * step))};
}

/// How much of the curve's variance a sine of this many cycles a day explains.
inline double power_at(const light_curve& curve, double frequency) {
  double ss = 0, cc = 0, sc = 0, ys = 0, yc = 0;
  for (std::size_t p = 0; p < curve.time.size(); ++p) {
    const double phase = 2 * std::numbers::pi * frequency * curve.time[p];
    const double s = std::sin(phase), c = std::cos(phase), w = curve.weight[p];
    ss += w * s * s;
    cc += w * c * c;
    sc += w * s * c;
    ys += w * curve.value[p] * s;
    yc += w * curve.value[p] * c;
  }
  // Evenly spaced times leave the fit undetermined at some frequencies.
  const double determinant = ss * cc - sc * sc;
  return determinant > 1e-9 * (ss + cc) * (ss + cc) ? (ys * ys * cc - 2 * ys * yc * sc + yc * yc * ss) / determinant
                                                    : 0;
}
