// Wide and bundled accesses give the serial answer at any length and alignment, for any size of element.
// AGAIN: PCC_CANDIDATE=1 PCC_CANDIDATE=2
#include "Inputs/data.hpp"

void mix(float* out, const unsigned char* bytes, const double* weights, short* halves, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    out[i] *= 2;
    out[i] += float(bytes[i] * weights[i]);
    halves[i] = short(out[i] - 300);
  }
}

void summarise(const float* x, int n) {
  float sum = 1, best = -100;
  int place = -1, last = -1;
  [[parallel]] for (int i = 0; i < n; ++i) {
    sum += x[i];
    if (x[i] > best) best = x[i], place = i;
    if (x[i] == 2) last = i;
  }
  show("summary", sum, best, place, last);
}

// The inner loop goes down the columns, and only part of each row is written.
void by_columns(int* out, const int* in, int rows, int columns, int pitch) {
  [[parallel]] for (int j = 0; j < columns; ++j)
    for (int i = 0; i < rows; ++i) out[i * pitch + j] = in[i * pitch + j] + i - j;
}

// The array is too large for a device's thread.
void large_array(int* out, const int* in, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    int table[1500];
    for (int k = 0; k < 1500; ++k) table[k] = k * i;
    out[i] = table[in[i]] + table[(in[i] * 7) % 1500];
  }
}

int main() {
  for (const int n : {1, 7, 8, 1025, 70'003})
    for (const int shift : {0, 1}) {
      auto out = numbers<float>(n + 2);
      auto halves = numbers<short>(n + 2);
      mix(out.data() + shift, numbers<unsigned char>(n, 0, 255).data(), numbers<double>(n).data(), halves.data(), n);
      show("mix", n, digest(out), digest(halves));
      summarise(numbers<float>(n + 1, -40, 40).data() + shift, n);
    }
  for (const int pitch : {604, 605}) {
    auto out = numbers<int>(31 * pitch);
    by_columns(out.data(), numbers<int>(31 * pitch).data(), 31, 602, pitch);
    show("by columns", digest(out));
  }
  std::vector<int> out(1301);
  large_array(out.data(), numbers<int>(1301, 0, 1499).data(), 1301);
  show("large array", digest(out));
}
