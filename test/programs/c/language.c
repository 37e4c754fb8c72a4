// What C has and C++ lacks, or gives another meaning.
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { count = 200 };
enum colour { red, green = 5, blue };

struct point {
  double x, y;
};
struct body {
  struct point at;
  int tags[3];
  unsigned flag : 1;
  union {
    int whole;
    char low;
  };
};

static const double weights[] = {[0] = 0.5, [2 ... 3] = 0.25};
static int offset = 3;
double tentative[count][count];

static struct point swapped(struct point p) { return (struct point){.y = p.x, .x = p.y}; }
static double length(const struct point* p) { return hypot(p->x, p->y); }
static int shifted(int x) { return x + offset; }
static int twice(int x) {
  static int factors[] = {2, 2};
  static const char* zero = "0";
  return factors[x % 2] * x + zero[0] - '0';
}
static double halve(double x) { return x / 2; }
#define scaled(x) _Generic((x), int: twice, default: halve)(x)

// clang-format off
static float old_style(x, n) float x; register n; { return x * n; }
// clang-format on

static void saxpy(int n, float a, const float* restrict x, float* restrict y) {
  register int i;
  [[parallel]] for (i = 0; i < n; i++)
    y[i] += a * x[i];
}

int main(void) {
  static float x[count], y[count];
  int new[count], class = 0, this = -1;
  struct body* bodies = calloc(count, sizeof *bodies);

  // Conditions and comparisons are integers, and assignments are values.
  [[parallel]] for (int i = 0; i < count; i++) {
    int a, b;
    bool odd = i & 1;
    a = b = i % 7;
    new[i] = (a < 3) + !b + (i && 0.5) + (bodies ? 1 : 0) + odd + ++a + (b -= 2) + sizeof 'a' + blue + (i % 5 ?: 9);
    while (b-- > 0 && a) new[i] += a--;
    switch (a) {
    case 1: new[i] += 100; break;
    case 2 ... 4: new[i] += 200;
    }
    x[i] = weights[i % 4] + scaled(i) + scaled(1.0) + old_style(0.5, i) + shifted(i) + implicit(i);
  }
  saxpy(count, 2, x, y);

  // Structs are copied by plain assignment.
  [[parallel]] for (int i = 0; i < count; i++) {
    struct point p = {i, 1}, q;
    struct body made = {.at = p, .tags[1] = i, .flag = i & 1, .low = 1};
    q = p = swapped(p);
    made.at.x += swapped(q).x + (i % 2 ? p : made.at).y + length(&(struct point){3, 4}) + (int[]){1, 2, 3}[i % 3];
    assert(made.tags[1] == i);
    bodies[i] = made;
  }

  double complex total = 0;
  [[parallel]] for (int i = 0; i < count; i++) {
    double complex z = CMPLX(i, 1), w;
    if (w = conj(z) * I) total += w / (1 + cabs(z)) + creal(z) * cimag(z);
  }

  atomic_int tickets = 0;
  _Atomic unsigned marks[2] = {0, 0};
  [[parallel]] for (int i = 0; i < count; i++) {
    if (i % 3 == 0) tickets++;
    atomic_fetch_add(&tickets, 2);
    __sync_fetch_and_sub(&class, i % 5);
    marks[i % 2] |= 1U << i % 32;
  }
  printf("%d %u\n", tickets, marks[1]);

  // These two are fused, across a declaration.
  [[parallel]] for (int i = 0; i < count; i++)
    tentative[i][new[i] % count] = y[i];
  [[parallel]] for (int i = 0; i < count; i++)
    y[i] += new[i];
  double sum = 0;
  [[parallel]] for (int i = 0; i < count; i++)
    sum += y[i];

  [[parallel]] for (int i = rand() % 1; i < count; i++) {
    class += bodies[new[i] % count].tags[1] + bodies[i].flag + bodies[i].whole;
    if (this < 0 || new[i] > new[this]) this = i;
    if (i % 90 == 0) printf("%d %.1f %.1f\n", i, bodies[i].at.x, bodies[i].at.y);
  }
  printf("%d %d %.3f %.3f\n", class, this, sum, tentative[9][new[9] % count]);
  printf("%.9f %.9f\n", creal(total), cimag(total));
  free(bodies);
}

int implicit(int x) { return x % 3; }
