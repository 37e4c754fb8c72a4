// Inner loops along rows that lie in many places, at any alignment.
// AGAIN: PCC_CANDIDATE=1 PCC_CANDIDATE=2 PCC_CANDIDATE=3
// SERIAL-LAUNCHES: 1
#include "case.hpp"

#include <vector>

constexpr int count = 40, width = 150, far = 3000;

void product(int** values, const int* lengths, const int* x, int* y) {
  [[parallel]] for (int i = 0; i < count; ++i) {
    int sum = 0;
    for (int k = 0; k < lengths[i]; ++k) sum += values[i][k] * x[k];
    y[i] = sum;
  }
}

void add(int** to, int** from) {
  [[parallel]] for (int i = 0; i < count; ++i) // <- reported
    for (int k = 0; k < width; ++k) to[i][k] += from[i][width - 1 - k];
}

// The rows of an iteration may be one and the same.
void shift(int** to, int** from) {
  [[parallel]] for (int i = 0; i < count; ++i)
    for (int k = 1; k < width; ++k) to[i][k] = from[i][k - 1] + 1;
}

// None of these accesses stays near the place where its loop starts.
void wander(int** rows, int length, int* y) {
  [[parallel]] for (int i = 0; i < count; ++i) {
    const int* row = rows[i];
    int sum = 0;
    for (int k = 0; k < length; ++k) {
      if (k % far == 1) sum += rows[i][k];
      sum += row[k % 2];
      row = rows[(i + k) % count];
    }
    for (int k = 0; k * far < length; ++k) sum += rows[i][k * far];
    y[i] = sum;
  }
}

int main() {
  std::vector<int> pool((count + 1) * 4 * far), x(width), y(count), lengths(count);
  for (std::size_t k = 0; k < pool.size(); ++k) pool[k] = k * 7919 % 101;
  std::vector<int*> first, second;
  for (int i = 0; i < count; ++i) {
    first.push_back(&pool[i * 7 % count * 4 * far + i % 5]);
    second.push_back(first.back() + 2 * far + i % 3);
    lengths[i] = i * 37 % width;
  }
  for (int k = 0; k < width; ++k) x[k] = k % 7;

  std::vector<int*> some = first;
  some[0] = nullptr;
  product(some.data(), lengths.data(), x.data(), y.data());
  show("product", y);
  wander(first.data(), 3 * far, y.data());
  show("wander", y);
  add(second.data(), first.data());
  shift(first.data(), first.data());
  show("apart", pool);
  second[9] = second[2];
  add(second.data(), first.data());
  show("shared", pool);
}
