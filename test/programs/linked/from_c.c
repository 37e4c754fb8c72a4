// A loop in C calls C++, a function with an array of variable length, and one that has no prototype.
// WITH: Inputs/rows.c Inputs/for_c.cpp
#include <stdio.h>
#include <stdlib.h>

struct pair {
  int low, high;
};
struct pair ordered(struct pair given);
void set_limit(int value);
double row_sum(int width, double (*rows)[width], int row);
double halved();

int main(int count, char** words) {
  const int n = 500, width = 6 + count;
  double (*rows)[width] = malloc(n * sizeof *rows), total = 0;
  for (int k = 0; k < n * width; k++) rows[k / width][k % width] = k % 13;
  set_limit(400);
  [[parallel]] for (int i = 0; i < n; i++) {
    const struct pair both = ordered((struct pair){i, n - i});
    total += row_sum(width, rows, i) * both.low + halved(1.0 * both.high);
  }
  printf("%.1f\n", total);
  free(rows);
  return words == NULL;
}
