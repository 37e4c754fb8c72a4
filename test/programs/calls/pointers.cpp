// Calls through pointers and std::function are a switch over the functions whose addresses the program takes.
#include "case.hpp"

#include <cmath>
#include <functional>
#include <vector>

static double twice(double x) { return 2 * x; }
static int twice(int x) { return 2 * x; }
template <int Divisor> double part(double x) noexcept { return x / Divisor; }
struct shape {
  static double squared(double x) { return x * x; }
  double offset;
  double operator()(double x) const { return x + offset; }
};

void map_values(std::vector<double>& values, const std::function<double(double)>& f) {
  [[parallel]] for (double& value : values)
    value = f(value);
}

template <class Number> std::function<double(double)> adder(Number amount) {
  return [amount](double x) { return x + double(amount * 3 / 2); };
}

int main(int argc, char**) {
  const int n = 200;
  std::vector<double> values(n), weights{1, 2, 3};
  double (*rules[])(double) = {twice, part<4>, &shape::squared, std::sqrt, [](double x) { return -x; }};
  [[parallel]] for (int i = 0; i < n; ++i) {
    double (*const last)(double) = i % 2 == 0 ? part<2> : shape::squared;
    values[i] = (*last)(rules[i % 5](i)) + twice(i);
  }
  show("pointers", values);

  const std::vector<std::function<double(double)>> steps{
      [argc](double x) { return x + argc; },
      rules[0],
      shape{0.5},
      adder(1),
      adder(1.0),
      [weights, &argc](auto x) { return x * weights[x > 20 ? 1 : 2] + argc; }};
  for (const auto& step : steps) map_values(values, step);
  show("one function", values);

  [[parallel]] for (int i = 0; i < n; ++i)
    values[i] = steps[i % 6](i);
  show("a function for each iteration", values);
}
