// FAILS: output_past_end.cpp:8: the output of this loop does not fit in 'out'
#include <vector>

int main() {
  const int n = 10000;
  std::vector<int> out(n / 2 - 1);
  int count = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (i % 2 == 0) out[count++] = i;
  return count == n / 2 ? 0 : 1;
}
