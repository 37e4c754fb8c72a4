// A least-squares period search: an inner loop with five sums, and a maximum with its index.
// TOLERANCE: 1e-7
#include "case.hpp"
#include <cmath>
#include <vector>

int main() {
  std::vector<double> time, value, weight;
  for (int p = 0; p < 120; ++p) {
    time.push_back(52650 + 7.3 * p + 0.37 * (p * p % 17));
    value.push_back(std::sin(2 * M_PI * 24 / 2.58 * time.back()) + 0.02 * (p * 7 % 11 - 5));
    weight.push_back(1 + p % 3);
  }
  const int points = time.size(), frequencies = 100000;
  const double lowest = 2, step = 1e-4; // cycles a day

  double best_power = 0;
  int best = -1;
  [[parallel]] for (int f = 0; f < frequencies; ++f) {
    const double omega = 2 * M_PI * (lowest + step * f);
    double ss = 0, cc = 0, sc = 0, ys = 0, yc = 0;
    for (int p = 0; p < points; ++p) {
      const double phase = omega * (time[p] - time[0]);
      const double s = std::sin(phase), c = std::cos(phase), w = weight[p];
      ss += w * s * s;
      cc += w * c * c;
      sc += w * s * c;
      ys += w * value[p] * s;
      yc += w * value[p] * c;
    }
    const double power = (ys * ys * cc - 2 * ys * yc * sc + yc * yc * ss) / (ss * cc - sc * sc);
    if (power > best_power) {
      best_power = power;
      best = f;
    }
  }
  const double hours = 24 / (lowest + step * best);
  show("period", best, hours, best_power);
  REQUIRE(std::abs(hours - 2.58) < 0.005);
}
