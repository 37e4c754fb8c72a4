// However the host reaches an array between two launches, it sees the current values, and so does the next launch.
// SERIAL-LAUNCHES: 3
// AGAIN: PCC_TRACKING=off
#include "case.hpp"
#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <memory>
#include <numeric>
#include <shared_mutex>
#include <thread>
#include <vector>

constexpr int n = 5000; // large enough to be tracked
double global[n];
double* remembered;

void bump(double* x, int count = n) {
  [[parallel]] for (int i = 0; i < count; ++i)
    x[i] += i % 7 + 1;
}

void shift(const double* from, double* to) {
  [[parallel]] for (int i = 0; i < n - 1; ++i)
    to[i] = from[i] + 1;
}

double peek() { return global[5] + remembered[6]++; }

std::vector<double> made(double start) {
  std::vector<double> result(n, start);
  bump(result.data());
  return result;
}

double temporary(int t) {
  double local[n] = {};
  local[3] = t;
  bump(local);
  bump(local);
  double sum = 0;
  [[parallel]] for (const double value : local)
    sum += value;
  return sum;
}

struct reporter {
  const std::vector<double>& values;
  ~reporter() { show("destructor", values[4]); }
};

struct holder {
  std::array<double, n> values{};
  double first() const { return values[1]; }
};

// Only some of these loops keep to the range that their headers show.
void host_loops(double* x, int rows, unsigned back) {
  bump(x);
  for (int i = 0; i < rows; ++i)
    for (int j = i; j <= 4; j += 2) x[(rows - i) * 10 - j] *= 2;
  bump(x);
  for (int k = 50; k < 52; ++k) k += 3, x[k] = -1;
  bump(x);
  for (unsigned k = 70; k < 72; ++k) x[k + back] = -2;
  bump(x);
  for (unsigned char k = 80; k < 300; ++k) {
    x[k] += 0.5;
    if (k == 3) break;
  }
  bump(x);
  for (int k = 0; k < 2; ++k) {
    int place = k;
    place += 90;
    x[place] = -3;
  }
  bump(x);
}

struct counted {
  int size;
  double values[1]; // and more
};

constexpr int offset = 0;

// The text of an index or of an array may mean something else outside the statement.
void hidden_names(double* x, double (*rows)[10]) {
  bump(x);
  for (int k = 0; k < 2; ++k) {
    static constexpr int offset = 60;
    x[offset + k] += 10;
  }
  bump(x);
  for (int k = 0; k < 2; ++k) {
    using place = long;
    enum { second = 1 };
    static double history[n];
    history[k] += x[place(n) - 1 - second] *= 2;
  }
  bump(x);
  for (int k = 0; k < 2; ++k) {
    double* const later = x + 40;
    if (double* const x = later) x[k] = -4;
  }
  bump(x);
  for (int k = 5; k < n; k += 30) (&rows[0][0])[k] += 1;
  bump(x);
}

void open_ended() {
  auto* const list = static_cast<counted*>(std::calloc(n + 1, sizeof(double)));
  for (int t = 0; t < 2; ++t) bump(list->values), list->values[50] *= 2;
  for (int t = 0; t < 2; ++t) {
    bump(list->values);
    show("open-ended", list->values[50]++);
  }
  std::free(list);
}

std::shared_mutex turns;

void in_turns(double* x) {
  for (int t = 0; t < 10; ++t) {
    turns.lock();
    bump(x);
    turns.unlock();
  }
}

int main() {
  std::vector<double> a(n), b(n, 50);
  remembered = a.data();
  double &element = a[9], one = 0;
  holder h;
  const std::function<void()> hidden = [&] { a[2] *= 2; };
  const auto owned = std::make_unique<double[]>(n);
  std::atexit([] { show("exit", global[7]); });

  for (int t = 0; t < 3; ++t) {
    bump(a.data()), bump(global), bump(&one, 1), bump(h.values.data()), bump(owned.get());
    show("named", element++, one++, h.first(), owned[t]++, a[t], *a.data(), global[t]);
    bump(a.data()), bump(global);
    show("callee", peek());
    constexpr int last = n - 1;
    [&a] {
      bump(a.data()), a[0] += 1;
      a[last] = 0;
      bump(a.data());
    }();
    hidden();
    bump(a.data());
    std::thread([&] { a[3] = -a[3]; }).join();
    bump(a.data());
    show("algorithm", std::accumulate(a.begin(), a.end(), 0.0));
    std::fill(a.begin() + 20, a.begin() + 30, t);
    bump(a.data());
    for (double& value : a) value += 0.5;
    bump(a.data()), bump(b.data());
    std::memcpy(b.data(), a.data(), 10 * sizeof(double));
    double rows[n / 10][10] = {};
    bump(rows[0]);
    std::memcpy(global, rows[0], sizeof rows);
    bump(b.data());
    a.swap(b), a[0] = 7, a.swap(b);
    a[t] = temporary(t) + a[t + 1];
    {
      const reporter r{a};
      bump(a.data());
    }
    for (int k = 0; k < 2; ++k) {
      std::vector<double> fresh(n, k);
      bump(fresh.data());
      if (k == 1) b.swap(fresh);
    }
    const std::vector<double> returned = made(t);
    show("returned", returned[8], made(-t)[8]);
    b.resize(b.size() + 500, 1);
    bump(b.data());
    while (b[1] < 10) bump(b.data());
    switch (t) {
    case 0: bump(a.data()); [[fallthrough]];
    case 1: a[50] = -1; break;
    default: bump(a.data());
    }
#pragma GCC unroll 2
    for (int k = 0; k < 4; ++k) b[k] += a[k];
    host_loops(a.data(), 3, -9U);
    hidden_names(rows[0], rows);
    show("hidden names", std::vector<double>(rows[0], rows[0] + n));
    open_ended();
    std::thread other(in_turns, a.data());
    in_turns(a.data());
    other.join();
    shift(a.data(), a.data() + 1);
    bump(global);
    if (t == 2) show("last", a, b), bump(global), std::exit(0);
  }
}
