// Updates whose order shows only for odd values, and data that changes by odd routes.
// SERIAL-LAUNCHES: 3
#include "case.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <vector>

constexpr int n = 200'000;

void bins_that_start_as_nan(const std::vector<int>& key) {
  const std::vector<float> ones(n, 1), none(n, NAN);
  std::vector<float> compared{NAN, 5}, skipped{NAN, 5}, both{NAN, 5};
  [[parallel]] for (int i = 0; i < n; ++i)
    compared[key[i]] = std::min(compared[key[i]], ones[i]);
  show("a comparison keeps it", std::isnan(compared[0]), compared[1]);
  [[parallel]] for (int i = 0; i < n; ++i)
    skipped[key[i]] = std::fmax(skipped[key[i]], none[i]);
  show("so does fmax of two", std::isnan(skipped[0]), skipped[1]);
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (i == n / 2) both[key[i]] = std::fmin(both[key[i]], 4.0F);
    both[key[i]] = std::min(both[key[i]], float(i));
  }
  show("until fmin replaces it", both[0], both[1]);
}

void narrow_maxima(const std::vector<int>& key) {
  std::vector<unsigned char> pixels(n, 7), brightest(2);
  pixels[5] = 200;
  unsigned char most = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    const int value = pixels[i];
    most = std::max<int>(most, value);
  }
  show("candidates that fit", int(most));
  [[parallel]] for (int i = 0; i < n; ++i)
    brightest[key[i]] = std::max<int>(brightest[key[i]], i);
  show("and that do not", int(brightest[0]), int(brightest[1]));
}

struct counted {
  int length, spare;
};
union overlaid {
  long whole;
  counted parts;
};
using any_short [[gnu::may_alias]] = short;

template <class Clear> void change_limit(const char* label, const std::vector<int>& key, Clear clear) {
  std::vector<overlaid> rows(1000, {.parts = {9, 0}});
  long steps = 0;
  [[parallel]] for (int i = 0; i < 1000; ++i)
    for (int j = 0; j < rows[i].parts.length; ++j) {
      if (j == key[i]) clear(rows[i]);
      steps += j + 1;
    }
  show(label, steps);
}

void address_kept_by_the_library() {
  int last = 0;
  const int* kept = nullptr;
  std::invoke([&kept](const int& value) { kept = &value; }, last);
  std::vector<int> out(n);
  [[parallel]] for (int i = 0; i < n; ++i)
    last = i, out[i] = last;
  show("the last value", *kept);
}

void indices_mapped_anew() {
  constexpr int count = 1 << 16;
  std::vector<unsigned> out(count);
  auto* index = static_cast<int*>(std::aligned_alloc(4096, count * sizeof(int)));
  std::iota(index, index + count, 0);
  for (int round = 0; round < 4; ++round) {
    if (round == 3)
      REQUIRE(mmap(index, count * sizeof(int), PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1,
                   0) == index);
    [[parallel]] for (int i = 0; i < count; ++i)
      out[index[i]] = (out[index[i]] * 3) + i;
  }
  show("all at one index", out[0], out[1]);
  std::free(index);
}

int main() {
  std::vector<int> key(n);
  for (int i = 0; i < n; ++i) key[i] = i % 2;
  bins_that_start_as_nan(key);
  narrow_maxima(key);
  address_kept_by_the_library();
  indices_mapped_anew();
  change_limit("through a union", key, [](overlaid& row) { row.whole = 0; });
  change_limit("by a copy", key, [](overlaid& row) { row = overlaid{}; });
  change_limit("through may_alias", key, [](overlaid& row) { *reinterpret_cast<any_short*>(&row) = 0; });
}
