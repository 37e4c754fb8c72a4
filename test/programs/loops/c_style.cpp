// Numerical C as people have it: counters and temporaries declared at the top, 2-D arrays, macros.
#include "case.hpp"
#include <math.h>

#define N 61
#define M 47
#define SQUARE(x) ((x) * (x))

static void row_norms(int n, int m, double a[N][M], double b[M][N], double c[N][N], double* norm) {
  int i, j, k;
  double t = -1;
  [[parallel]] for (i = 0; i < n; i++)
    for (j = 0; j <= i; j++) {
      c[i][j] *= 0.5;
      for (k = 0; k < m; k++) c[i][j] += a[i][k] * b[k][j];
    }
  [[parallel]] for (i = 0; i < n; i++) {
    t = 0;
    for (j = 0; j < n; j++) t += SQUARE(c[i][j]);
    norm[i] = sqrt(t);
  }
  show("last", i, j, t);
}

int main() {
  auto a = (double (*)[M])malloc(sizeof(double[N][M]));
  static double b[M][N], c[N][N], norm[N];
  [[parallel]] for (int i = 0; i < N; i++) {
    [[parallel]] for (int j = 0; j < M; j++) {
      a[i][j] = (i * j % 7) / 7.0;
      b[j][i] = (i + 2 * j) % 5;
    }
  }
  row_norms(N, M, a, b, c, norm);
  show("c", c);
  show("norm", norm);
  free(a);
}
