// Loops call functions of a static library, in C++ and in C, which use their own files' variables.
// WITH: Inputs/model.cpp Inputs/cells.c
#include "Inputs/model.hpp"
#include "case.hpp"

static double here = 3;
double back_here(double x) { return x * here; }
// The library's definition wins.
__attribute__((weak)) double replaced(double x) { return -x; }

int main() {
  const int n = 3000;
  std::vector<double> x(n), y(n);
  [[parallel]] for (int i = 0; i < n; ++i)
    x[i] = polynomial(i * 0.01) + twice(i) + replaced(i) + through_main(i);
  show("values", x);

  const filter smooth(5);
  for (int round = 1; round < 3; ++round) {
    set_scale(round), set_mix(0.25 * round), fill_table(100 * round), filter::set_gain(1.5 * round), offset = round;
    [[parallel]] for (int i = 0; i < n; ++i) {
      const cell first = make_cell(i);
      y[i] = scaled(x[i]) * offset + look_up(i) + blend(&first, make_cell(i + 2));
    }
    show("variables", y);
    [[parallel]] for (int i = 0; i < n; ++i) {
      meter each(&y[i]);
      each += smooth.apply(x, i);
      each += rotated({x[i], 1}, i).x;
    }
    show("classes", y);
  }

  [[parallel]] for (int i = 0; i < n; ++i)
    count_in(i * i);
  show("histogram", histogram[0], histogram[1], histogram[9]);
}
