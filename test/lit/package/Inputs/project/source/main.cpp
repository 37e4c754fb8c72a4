#include <cstdio>

void fill(int* out, int n);
int sum(const int* values, int n);

int main() {
  int values[100];
  fill(values, 100);
  std::printf("%d\n", sum(values, 100));
}
