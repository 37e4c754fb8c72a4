// A project keeps its own C++ standard, and its warning flags.
// RUN: %pcc-c++ --no-spirv -std=c++11 -Wall -Wextra -pedantic-errors -Werror %s -o %t && env PCC_DEVICE=opencl %t
// RUN: %pcc-c++ --no-spirv -std=c++14 -Wall -Wextra -pedantic-errors -Werror -fsyntax-only %s
// RUN: %pcc-c++ --no-spirv --host clang++ -std=c++11 -Wall -Wextra -pedantic-errors -Werror -fsyntax-only %s
#include <array>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

template <class Body> void for_each_index(int count, Body body) {
  [[parallel]] for (int i = 0; i < count; ++i) body(i);
}

template <int Factor, class Range> double scaled_sum(const Range& values) {
  double sum = 0;
  [[parallel]] for (auto value : values) sum += Factor * value;
  return sum;
}

class offset {
  static double amount;

public:
  static double get() { return amount; }
};
double offset::amount = 0.5;

int main() {
  const int n = 16;
  std::vector<double> a(n * n), b(n * n), c(n * n);
  std::array<float, 3> three = {{1, 2, 3}};
  std::array<int, 2> two = {{4, 5}};
  for_each_index(n * n, [&](int i) { a[i] = offset::get(); });
  for_each_index(n * n, [&](int i) { b[i] = std::sin(a[i] - 0.5) + 2; });
  for (int round = 0; round < 2; ++round) {
    [[parallel]] for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
  [[parallel]] for (int i = std::atoi("1"); i < n; ++i) c[i] = 0;
  std::size_t digits = 0;
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) digits += std::to_string(i).size();
  return scaled_sum<2>(three) + scaled_sum<3>(two) == 39 && scaled_sum<1>(c) == 32 * 241 && digits == 22 ? 0 : 1;
}
