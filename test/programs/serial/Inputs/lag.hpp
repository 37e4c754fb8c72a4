#pragma once

#include <unistd.h>

constexpr int n = 16;

/// Lets later iterations overtake this one, and keeps the loop's body as C++. It returns a small number.
inline long lag(long i) {
  if (i % 3 == 1) usleep(1000);
  return i % 5 + 1;
}
