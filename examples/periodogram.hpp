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

/// The least-squares fit of a sine of one frequency.
class sine_fit {
public:
  /// `frequency` is in cycles a day.
  explicit sine_fit(double frequency) : omega_(2 * std::numbers::pi * frequency) {}

  void add(double time, double value, double weight) {
    const double s = std::sin(omega_ * time), c = std::cos(omega_ * time);
    ss_ += weight * s * s;
    cc_ += weight * c * c;
    sc_ += weight * s * c;
    ys_ += weight * value * s;
    yc_ += weight * value * c;
  }

  /// How much of the variance the sine explains.
  double power() const {
    // Evenly spaced times leave the fit undetermined at some frequencies.
    const double determinant = ss_ * cc_ - sc_ * sc_;
    if (!(determinant > 1e-9 * (ss_ + cc_) * (ss_ + cc_))) return 0;
    return (ys_ * ys_ * cc_ - 2 * ys_ * yc_ * sc_ + yc_ * yc_ * ss_) / determinant;
  }

private:
  double omega_, ss_ = 0, cc_ = 0, sc_ = 0, ys_ = 0, yc_ = 0;
};

/// How much of the curve's variance a sine of this many cycles a day explains.
inline double power_at(const light_curve& curve, double frequency) {
  sine_fit fit(frequency);
  for (std::size_t p = 0; p < curve.time.size(); ++p) fit.add(curve.time[p], curve.value[p], curve.weight[p]);
  return fit.power();
}
