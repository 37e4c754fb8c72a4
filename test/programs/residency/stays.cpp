// Host code that leaves the large arrays alone, or touches a few of their elements, lets them stay on the device.
// Five arrays of 256 KiB go up once and come back once; 40 steps that moved them would move 40 times as much.
// STATS: bytes_to_device <= 1.4 * MiB
// STATS: bytes_to_host <= 1.4 * MiB
#include "case.hpp"
#include <cassert>
#include <chrono>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <utility>
#include <vector>

constexpr int n = 32768, steps = 40;

struct grid {
  int size = n;
  std::vector<double> values = std::vector<double>(n, 1);
};

double dot(const double* x, const double* y) {
  double sum = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    sum += x[i] * y[i];
  return sum;
}

template <class Body> void for_each_index(int count, Body body) {
  [[parallel]] for (int i = 0; i < count; ++i)
    body(i);
}

class solver {
public:
  void step() {
    [[parallel]] for (int i = 1; i < now_.size - 1; ++i)
      next_.values[i] = 0.5 * (now_.values[i - 1] + now_.values[i + 1]) + time_;
    for (int k = 0; k < 8; ++k) next_.values[k] = next_.values[k + 8];
    std::ranges::swap(now_, next_);
    time_ += 0.25;
    energy_ = dot(now_.values.data(), now_.values.data());
  }
  double energy() const { return energy_; }

private:
  grid now_, next_;
  double time_ = 0, energy_ = 0;
};

void check(double value) {
  if (!std::isfinite(value)) std::exit(3);
}

void pointers(double* a, double* b, double* trace) {
  std::vector<double> history;
  for (int t = 0;; ++t) {
    a[n / 2] += std::sin(t);
    for_each_index(n - 1, [=](int i) { b[i] = 0.5 * (a[i] + a[i + 1]); });
    double* older = a;
    a = b;
    b = older;
    trace[t] = a[n / 2 - 3];
    for (int k = 1; k <= t; ++k) trace[k - 1] += trace[k] / 8;
    for (int k = 15; k >= 0; --k) {
      const int end = n - 1 - k;
      a[end] = a[2 * k];
    }
    history.push_back(dot(a, a));
    check(history.back());
    assert(t < steps);
    if (t % 16 == 0) std::cout << "step " << t << std::endl;
    if (t == steps - 1) throw std::runtime_error("done");
  }
}

int main() {
  solver s;
  const auto start = std::chrono::steady_clock::now();
  for (int t = 0; t < steps && std::chrono::steady_clock::now() >= start; ++t) {
    s.step();
    if (t % 8 == 0) show("energy", s.energy());
  }

  std::vector<double> a(n, 2), b(n, 2), trace(steps);
  try {
    pointers(a.data(), b.data(), trace.data());
  } catch (const std::runtime_error&) {
    show("pointers", trace, a[n / 2], b[n / 2 - 9]);
  }
}
