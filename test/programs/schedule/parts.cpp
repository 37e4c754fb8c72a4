// Iterations whose inner loops go different ways: a contraction among other work, a scan, rows of temporaries, and a
// search of the whole nest.
// AGAIN: PCC_CANDIDATE=1
#include "Inputs/data.hpp"

#include <algorithm>

constexpr int most_keys = 90;

// Attention, with weights whose sums are exact.
void attend(float* out, const float* q, const float* k, const float* v, int heads, int keys, int size) {
  [[parallel]] for (int h = 0; h < heads; ++h)
    for (int i = 0; i < keys; ++i) {
      float scores[most_keys], most = -1e9F, total = 0;
      for (int j = 0; j < keys; ++j) {
        float dot = 0;
        for (int d = 0; d < size; ++d) dot += q[(h * keys + i) * size + d] * k[(h * keys + j) * size + d];
        scores[j] = dot;
        most = std::max(most, dot);
      }
      for (int j = 0; j < keys; ++j) total += scores[j] = std::max(scores[j] - most + 64, 0.F);
      const float shift = total / 2;
      for (int d = 0; d < size; ++d) {
        float sum = 0;
        for (int j = 0; j < keys; ++j) sum += scores[j] * v[(h * keys + j) * size + d];
        out[(h * keys + i) * size + d] = sum - shift;
      }
    }
}

double nearest(int* labels, const float* points, const float* centres, int count, int choices, int length) {
  double total = 0;
  [[parallel]] for (int i = 0; i < count; ++i) {
    float least = 1e9F;
    int label = -1;
    for (int c = 0; c < choices; ++c) {
      float distance = 0;
      for (int d = 0; d < length; ++d) {
        const float apart = points[i * length + d] - centres[c * length + d];
        distance += apart * apart;
      }
      if (distance < least) least = distance, label = c;
    }
    labels[i] = label;
    total += least;
  }
  return total;
}

void running(float* a, int* peaks, float* totals, const int* b, int rows, int n) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    float sum = float(i);
    int peak = -2;
    for (int j = 0; j < n; ++j) {
      const int before = peak;
      peak = std::max(peak, b[i * n + j] + j / 50);
      if (b[i * n + j] != 0) sum += a[i * n + j];
      a[i * n + j] = sum;
      peaks[i * n + j] = before;
    }
    totals[i] = sum + float(peak);
  }
}

void smooth(double* out, const double* a, int planes, int rows, int n) {
  [[parallel]] for (int p = 0; p < planes; ++p) {
    double pairs[300], triples[300];
    for (int i = 0; i < rows - 1; ++i) {
      const int at = (p * rows + i) * n;
      for (int j = 0; j < n; ++j) {
        pairs[j] = a[at + j] + a[at + n + j];
        triples[j] = pairs[j] + a[i * n + j];
      }
      for (int j = 1; j < n - 1; ++j) out[at + j] = pairs[j - 1] - 2 * triples[j] + 3 * pairs[j + 1];
    }
  }
}

void greatest(const int* a, int rows, int n, int most) {
  int row = -1, column = -1;
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < n; ++j)
      if (a[i * n + j] > most) most = a[i * n + j], row = i, column = j;
  show("greatest", most, row, column);
}

int main() {
  for (const auto& [count, size] : {std::pair{5, 3}, {most_keys, 37}, {67, 70}}) {
    constexpr int heads = 9;
    const int elements = heads * count * size;
    auto out = numbers<float>(elements);
    attend(out.data(), numbers<float>(elements).data(), numbers<float>(elements, -2, 2).data(),
           numbers<float>(elements, 0, 3).data(), heads, count, size);
    show("attend", digest(out));
    auto field = numbers<double>(elements);
    smooth(field.data(), numbers<double>(elements).data(), heads, count, size);
    show("smooth", digest(field));

    std::vector<int> labels(30UL * count);
    const double total = nearest(labels.data(), numbers<float>(labels.size() * size, 0, 1).data(),
                                 numbers<float>(1UL * count * size, 0, 1).data(), int(labels.size()), count, size);
    show("nearest", total, digest(labels));
  }
  for (const auto& [rows, n] : {std::pair{3, 0}, {1, 64}, {13, 129}, {6, 5000}, {700, 300}}) {
    auto a = numbers<float>(1UL * rows * n), totals = numbers<float>(rows);
    auto peaks = numbers<int>(a.size());
    running(a.data(), peaks.data(), totals.data(), numbers<int>(a.size(), -3, 3).data(), rows, n);
    show("running", digest(a), digest(peaks), digest(totals));
    for (const int start : {-1, 200}) greatest(numbers<int>(a.size(), 0, 200).data(), rows, n, start);
  }
}
