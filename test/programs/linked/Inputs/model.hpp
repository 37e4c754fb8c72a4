#pragma once
#include <memory>
#include <vector>

struct point {
  double x, y;
};

double polynomial(double x);
double scaled(double x);
void set_scale(double value);
double look_up(int k);
void fill_table(int count);
point rotated(point p, int quarters);
void count_in(int bin);
extern long histogram[16];
extern double offset;
template <class T> T twice(T x);
double replaced(double x);
double back_here(double x);
double through_main(double x);

class filter {
public:
  explicit filter(int width);
  ~filter();
  double apply(const std::vector<double>& signal, int at) const;
  static void set_gain(double value);

private:
  struct weights;
  std::unique_ptr<weights> weights_;
  static double gain_;
};

struct meter {
  explicit meter(double* total);
  ~meter();
  meter& operator+=(double x);
  double *total, sum = 0;
};

extern "C" {
struct cell {
  int id;
  double value;
};
cell make_cell(int id);
double blend(const cell* a, cell b);
void set_mix(double value);
}
