// The object of a target that the kernel lacks is not taken for that of the target which it has.
// SERIAL-LAUNCHES: 3
// WARNS: it calls a function that its kernel does not have
// WARNS: it uses an object of a class that its kernel does not
#include "case.hpp"

#include <functional>
#include <vector>

struct law {
  virtual ~law() = default;
  virtual double at(std::size_t i) const = 0;
};
struct tabulated : law {
  const std::vector<double>* table = nullptr;
  const double* scale = nullptr;
  double at(std::size_t i) const override { return (*table)[i] * *scale; }
};
struct noisy : law {
  long low = 8, high = 16;
  double at(std::size_t) const override { return double(low + std::rand() % high); }
};

void sample(std::vector<double>& y, const law& one) {
  [[parallel]] for (std::size_t i = 0; i < y.size(); ++i)
    y[i] = one.at(i);
}

void fill(std::vector<double>& y, const std::function<double(std::size_t)>& f) {
  [[parallel]] for (std::size_t i = 0; i < y.size(); ++i)
    y[i] = f(i);
}

int main() {
  const std::vector<double> table{1, 2, 3, 4};
  const double scale = 3;
  std::vector<double> y(table.size());
  tabulated known;
  known.table = &table, known.scale = &scale;
  sample(y, known);
  show("known class", y);
  sample(y, noisy());
  show("other class", y);

  fill(y, [&table](std::size_t i) { return table[i] + table[0]; });
  show("known function", y);
  fill(y, [most = 99L](std::size_t) { return double(std::rand() % most); });
  show("other function", y);
  try {
    fill(y, nullptr);
  } catch (const std::bad_function_call&) {
    show("no function", y);
  }
}
