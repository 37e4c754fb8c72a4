// The analysis of a "cpu" body follows calls into a static library, and finds what they share.
// WITH: Inputs/texts.cpp
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=4
#include "Inputs/texts.hpp"
#include "case.hpp"

int main() {
  const int n = 20000;
  std::vector<record> all(n);
  std::vector<int> ids(n);
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    all[i].name = label(i);
    measure(all[i]);
    ids[i] = all[i].length;
  }
  show("pure", ids, all[n - 1].name);

  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    ids[i] = static_cast<int>(label(i).size()) * next_id();
  show("static variable", ids);

  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    ids[i] = all[0].length;
    measure_first(all, static_cast<int>(label(i).size()));
  }
  show("member", ids);

  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    ids[i] = ticket();
    ids[i] += static_cast<int>(label(i).size()) + take_ticket();
  }
  show("variable of an inline function", ids);
}
