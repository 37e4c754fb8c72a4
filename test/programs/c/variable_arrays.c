// Arrays whose length is known at run time: as parameters, behind pointers, on the stack, and as scratch.
#include <stdio.h>
#include <stdlib.h>

static void product(int n, int m, int l, double c[n][m], double a[n][l], double b[l][m]) {
  int i, j, k;
  [[parallel]] for (i = 0; i < n; i++)
    for (j = 0; j < m; j++) {
      c[i][j] = 0;
      for (k = 0; k < l; k++) c[i][j] += a[i][k] * b[k][j];
    }
}

// The loop does not name the lengths.
static double corners(int n, int m, double (*cube)[n][m], int count) {
  double sum = 0;
  [[parallel]] for (int i = 0; i < count; i++)
    sum += cube[i][1][2] + (double)(sizeof cube[i] / sizeof cube[i][0]) + (double)(&cube[i] - cube);
  return sum;
}

static double trace(int n, int m, double a[n][m++]) {
  double sum = m;
  for (int k = 0; k < n; k++) sum += a[k][k];
  return sum;
}

int main(int argc, char** argv) {
  int n = 30 + argc, m = 20 + argc;
  double a[n][m], b[m][n], c[n][n], line[n];
  double (*cube)[n][m] = malloc(8 * sizeof *cube);
  [[parallel]] for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] = i - j, b[j][i] = i % 3 + j, cube[i % 8][i][j] = i * j;
  for (int i = 0; i < 8; i++) cube[i][1][2] = i;
  product(n, n, m, c, a, b);
  printf("%g %g\n", c[7][9], corners(n, m, cube, 8));

  // A type keeps the length that it was made with.
  typedef double row[m];
  const int width = m;
  m = 5;
  double* flat = &a[0][0];
  [[parallel]] for (int i = 0; i < n; i++) {
    row* rows = (row*)flat;
    double (*pairs)[2][width] = (double (*)[2][width])flat;
    line[i] = a[i][m] + rows[i][3] + pairs[i / 2][0][1] + trace(3, n, c);
  }
  printf("%g %g\n", line[0], line[n - 1]);

  [[parallel]] for (int i = 0; i < n; i++) {
    double window[width], triangle[i + 1][2];
    for (int j = 0; j < width; j++) window[j] = a[i][j] * j;
    for (int j = 0; j <= i; j++) triangle[j][0] = triangle[j][1] = window[j % width];
    line[i] = window[i % width] + triangle[i / 2][i % 2] + (double)sizeof triangle;
  }
  printf("%g %g\n", line[5], line[n - 1]);

  int lengths[n];
  for (int i = 0; i < n; i++) lengths[i] = 1 + i * i % 401;
  [[parallel]] for (int i = 0; i < n; i++) {
    double copies[lengths[i]];
    for (int j = 0; j < lengths[i]; j++) copies[j] = line[i] + j;
    line[i] = copies[lengths[i] / 2] + copies[lengths[i] - 1];
  }
  printf("%g %g\n", line[20], line[n - 1]);

  // Scratch that is declared outside the loop.
  double scratch[width];
  [[parallel]] for (int i = 0; i < n; i++) {
    for (int j = 0; j < width; j++) scratch[j] = a[i][j] + 1;
    line[i] = 0;
    for (int j = 0; j < width; j++) line[i] += scratch[j] * scratch[width - 1 - j];
  }
  printf("%g %g\n", line[5], scratch[2]);
  free(cube);
  return argv[0] == NULL;
}
