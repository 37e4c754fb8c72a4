#include "model.hpp"

#include <algorithm>
#include <cmath>

namespace {
double scale = 2;
constexpr double coefficients[] = {1, -0.5, 0.25};
} // namespace
static std::vector<double> table;
long histogram[16];
double offset = 1;

double polynomial(double x) {
  double sum = 0;
  for (double c : coefficients) sum = sum * x + c;
  return sum + std::sqrt(x);
}
double scaled(double x) { return scale * x + offset; }
void set_scale(double value) { scale = value; }
double look_up(int k) { return table[k % table.size()]; }
void fill_table(int count) {
  table.clear();
  for (int k = 0; k < count; ++k) table.push_back(k * 0.5 + count);
}
point rotated(point p, int quarters) {
  for (int k = 0; k < quarters % 4; ++k) p = {-p.y, p.x};
  return p;
}
void count_in(int bin) { ++histogram[bin % 16]; }
template <class T> T twice(T x) { return x + x; }
template int twice(int);
double replaced(double x) { return 7 * x; }
double through_main(double x) { return back_here(x) + 1; }

struct filter::weights {
  std::vector<double> values;
};
double filter::gain_ = 1;
filter::filter(int width) : weights_(new weights{std::vector<double>(width, 1.0 / width)}) {}
filter::~filter() = default;
void filter::set_gain(double value) { gain_ = value; }
double filter::apply(const std::vector<double>& signal, int at) const {
  double sum = 0;
  for (std::size_t k = 0; k < weights_->values.size(); ++k)
    sum += weights_->values[k] * signal[std::min(at + k, signal.size() - 1)];
  return gain_ * sum;
}

meter::meter(double* total) : total(total) {}
meter::~meter() { *total = sum; }
meter& meter::operator+=(double x) {
  sum += x;
  return *this;
}
