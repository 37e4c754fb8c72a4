static_assert(__cplusplus >= 202002L);

int sum(const int* values, int n) {
  int total = 0;
  [[parallel]] for (int i = 0; i < n; ++i) total += values[i];
  return total;
}
