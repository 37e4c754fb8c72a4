#include <algorithm>

namespace {
int limit;
}

struct pair {
  int low, high;
};

extern "C" void set_limit(int value) { limit = value; }
extern "C" pair ordered(pair given) {
  const auto [low, high] = std::minmax(given.low, given.high);
  return {low, std::min(high, limit)};
}
