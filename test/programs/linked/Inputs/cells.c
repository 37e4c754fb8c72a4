#include <math.h>

struct cell {
  int id;
  double value;
};

/* model.cpp has a variable of this name too. */
static double scale = 0.5;

void set_mix(double value) { scale = value; }
struct cell make_cell(int id) { return (struct cell){.id = id, .value = 1.0 / (id + 1)}; }
double blend(const struct cell* a, struct cell b) { return scale * a->value + fabs(1 - scale) * b.value * b.id; }
