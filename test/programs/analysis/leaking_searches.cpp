// Each thread takes a search's branch for a best of its own, so the branch may leave no other trace.
#include <vector>

using numbers = std::vector<int>;

int array_of_the_branch(const numbers& a, int n) {
  int best = 99, label = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (a[i] < best) {
      int mark[4] = {};
      mark[a[i] % 4] = i;
      best = a[i], label = mark[i % 4];
    }
  return label;
}

int stale_candidate(const numbers& a, int n) {
  int best = 99;
  [[parallel]] for (int i = 0; i < n; ++i) {
    int value = a[i];
    const int tested = value * 2;
    for (int k = 0; k < i % 3; ++k) value += a[k];
    if (tested < best) best = value * 2; // <- refused: depend on each other
  }
  return best;
}

int truncated_candidate(const numbers& a, int n) {
  unsigned char best = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    best = a[i] > best ? a[i] : best; // <- refused: depend on each other
  return best;
}

int moving_measure(const numbers& a, int n) {
  int best = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (a[i] + i < a[best] + i) best = i; // <- refused: depend on each other
  return best;
}
