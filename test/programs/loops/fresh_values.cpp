// No scalar is frozen into a kernel and no array goes stale, however long it kept one value.
#include "case.hpp"
#include <vector>

int gain = 2;

void scale(const std::vector<int>& in, std::vector<int>& out, int n, bool negate) {
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] = gain * (negate ? -in[i] : in[i]);
}

int main() {
  std::vector<int> in(64, 1), out(64);
  for (int repeat = 0; repeat < 3000; ++repeat) scale(in, out, 40, false);
  show("steady", out);
  in[2] = 50;
  scale(in, out, 40, false);
  show("element", out);
  gain = 5;
  scale(in, out, 41, true);
  show("scalars", out);
}
