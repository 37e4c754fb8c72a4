// Loops that end early, where a later iteration would fault or would change the result.
// DEVICES: cpu cuda
// SERIAL-LAUNCHES: 1
// AGAIN: PCC_CHECK=1
// WARNS: 'out' and 'in' overlap|'in' and 'out' overlap
#include "Inputs/digest.hpp"
#include <climits>
#include <ranges>
#include <stdexcept>
#include <string>
#include <vector>

int length_of(const char* text) {
  int i = 0;
  [[parallel]] for (; i < INT_MAX && text[i] != 0; ++i) {}
  return i;
}

int checked(int value) { return value == 9999 ? throw std::range_error("at " + std::to_string(value)) : value; }

void copy_to_zero(int* out, const int* in, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (in[i] == 0) return;
    out[i] = in[i] - 1;
  }
}

int main() {
  const int n = 300007;
  std::vector<int> x(n), y(n), link(n, 1);
  for (int i = 0; i < n; ++i) x[i] = (i + 1) * 7919L % 10007;
  show("length", length_of(std::string(n, 'a').c_str()), length_of(""));

  link[n / 2] = -1, link[n / 2 + 1] = INT_MAX, link[n / 2 + 2] = 0;
  int stop = -1;
  [[parallel]] for (int i = 0; i < 2 * n; ++i) {
    if (link[i] < 0 || x[link[i]] / link[i] == 4) {
      std::printf("stopped at %d\n", stop = i);
      break;
    }
  }

  long sum = 0;
  [[parallel]] for (int place = 0; int value : x) {
    sum += y[place++] = value % 100;
    if (sum > 9'000'000) break;
  }
  show("budget", stop, sum, digest(y));

  int count = 0;
  [[parallel]] for (auto at = x.begin(); at != x.end(); ++at) {
    if (*at > 10000) y[count++] = *at;
    if (count == 100) break;
  }
  show("first hundred", count, digest(y));

  try {
    [[parallel]] for (int i : std::views::iota(5, n)) {
      y[i] = x[i] + 1;
      for (int k = 0; k < 3; ++k) sum += checked(y[i] + k * 20000);
    }
  } catch (const std::range_error& error) {
    show(error.what(), sum, digest(y));
  }

  unsigned down = n;
  [[parallel]] for (; down-- > 0;)
    if (x[down] == 1) goto found;
  return 1;
found:
  y[0] = 1000;
  copy_to_zero(y.data() + 1, y.data(), 5000);
  show("overlap", down, digest(y));
}
