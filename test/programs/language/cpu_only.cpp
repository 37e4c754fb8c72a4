// [[parallel("cpu")]] takes any C++, and still gives the serial answer.
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=4
// SERIAL-LAUNCHES: 1
#include "case.hpp"
#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

struct shape {
  virtual ~shape() = default;
  virtual double area() const = 0;
  virtual void announce(int) const {}
};
struct disc : shape {
  explicit disc(double r) : radius(r) {}
  double area() const override { return 3 * radius * radius; }
  void announce(int n) const override;
  double radius;
};

long calls = 0;
long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
long counted(int n) { return calls = calls * 3 % 1000 + n; }
void disc::announce(int n) const { counted(n); }

struct survey {
  std::vector<long> found;
  long total = 0;
  void note(long value) { found.push_back(value); }
  void run(int n) {
    [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
      const long value = fibonacci(i % 18);
      total = total / 2 + value;
      if (value % 2 == 0) note(value);
    }
  }
};

template <class Body> void for_each_index(int n, Body body) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    body(i);
}

struct journal {
  long& history;
  int page = 0;
  journal(long& to, int number) : history(to), page(number) {}
  void note() const { history = (history * 3 + page) % 1001; }
};
struct lap {
  journal kept;
  ~lap() { kept.note(); }
};
struct tally {
  int value;
  ~tally() { counted(value); }
};

/// Shared state that the body reaches without naming it.
void by_other_names(int n) {
  int current = 0, done = 0;
  const int& finished = done;
  const auto label = [&] { return std::to_string(current + finished); };
  std::vector<std::size_t> lengths(n);
  [[parallel("cpu")]] for (int k = 0; k < n; ++k) {
    current = k;
    ++done;
    lengths[k] = label().size();
  }
  show("read from outside", lengths);
  int reused = 0;
  std::vector<int> numbers;
  for (reused = 0; reused < n; ++reused) numbers.push_back(reused);
  [[parallel("cpu")]] for (reused = 0; reused < n; ++reused)
    numbers[reused] += int(std::to_string(reused).size());
  show("a counter that was lent", numbers, reused);

  long history = 0;
  const auto record = [&](long value) { history = (history * 3 + value) % 1001; };
  const std::function<void(long)> erased = record;
  [[parallel("cpu")]] for (int k = 0; k < n; ++k) {
    const long values[] = {fibonacci(k % 13), k};
    std::for_each(values, values + 2, record);
  }
  [[parallel("cpu")]] for (int k = 0; k < n; ++k) {
    const long values[] = {fibonacci(k % 13), k};
    std::for_each(values, values + 2, erased);
  }
  show("callbacks", history);

  const auto owner = std::make_shared<long>(0);
  [[parallel("cpu")]] for (int k = 0; k < n; ++k) {
    const long value = fibonacci(k % 13);
    const auto mine = owner;
    *mine = (*mine * 3 + value) % 1001;
  }
  show("shared pointer", *owner);

  [[parallel("cpu")]] for (int k = 0; k < n; ++k)
    journal(history, int(fibonacci(k % 13))).note();
  [[parallel("cpu")]] for (int k = 0; k < n; ++k)
    const lap timed{{history, int(fibonacci(k % 13))}};
  [[parallel("cpu")]] for (int k = 0; k < n; ++k)
    const tally last{int(fibonacci(k % 13))};
  show("objects", history, calls);

  std::vector<long> log, sizes(n);
  std::vector<long>& alias = log;
  [[parallel("cpu")]] for (int k = 0; k < n; ++k) {
    sizes[k] = fibonacci(k % 13) + long(log.size());
    alias.push_back(k);
  }
  show("alias", sizes);
}

int main() {
  const int n = 500;
  std::vector<std::unique_ptr<shape>> shapes;
  for (int i = 0; i < n; ++i) shapes.push_back(std::make_unique<disc>(i * 37 % 101));
  std::vector<std::string> names(n);
  std::vector<double> areas(n);
  double sum = 1, last = 0, most = 0;
  int i = 0, j = 0, at = -1, large = 0;
  [[parallel("cpu")]] for (i = 0; i < n; ++i) {
    last = shapes[i]->area();
    for (j = 0; j < i % 4; ++j) names[i] += std::to_string(i + j);
    areas[i] = last;
    sum += last;
    if (last > 1000) ++large;
    if (last > most) most = last, at = i;
  }
  show("scalars", names, areas, sum, last, most, i, j, at, large);

  std::map<int, int> lengths;
  std::vector<int> bins(7);
  std::vector<bool> odd(n);
  std::string joined;
  std::mt19937 engine;
  std::mutex mutex;
  std::atomic<int> seen = 0;
  [[parallel("cpu")]] for (const std::string& name : names) {
    ++seen;
    const std::lock_guard lock(mutex);
    ++lengths[int(name.size())];
    bins[std::hash<std::string>()(name) % 7] += int(engine() % 5);
    joined += name.substr(0, 1);
  }
  [[parallel("cpu")]] for (int k = 1; k < n; ++k) {
    odd[k] = fibonacci(k % 12) % 2 != 0;
    areas[k] = areas[k - 1] / 2 + double(counted(k));
    if (k % 100 == 0) std::cout << "at " << k << std::endl, std::printf("again %d\n", k);
  }
  show("shared", lengths[0], lengths[9], bins, joined, seen.load(), odd, areas, calls);

  for (int round = 0; round < 2; ++round) {
    [[parallel]] for (double& area : areas)
      area += 1;
    [[parallel("cpu")]] for (int k = 0; k < n; ++k)
      areas[k] += shapes[k]->area();
  }

  [[parallel("cpu")]] for (int k = 0; k < n - 20; ++k)
    for (int tap = 0; tap < 20; ++tap) areas[k + tap] += shapes[k]->area();

  [[parallel("cpu")]] for (int k = 0; k < n; ++k)
    bins[k * k % 7] = bins[k * k % 7] + int(shapes[k]->area());
  show("histogram", bins);

  [[parallel("cpu")]] for (int k = 0; k < n - 1; ++k) {
    const double flux = shapes[k]->area();
    areas[k] -= flux, areas[k + 1] += flux;
  }

  survey s;
  s.run(n);
  std::list<int> numbers(50, 9);
  [[parallel("cpu")]] for (auto it = numbers.begin(); it != numbers.end(); ++it)
    *it = int(fibonacci(*it));
  const std::function<double(int)> hidden = [](int k) { return k * 0.5; };
  for_each_index(n, [&](int k) { areas[k] += hidden(k); });
  for_each_index(n, [&](int k) { sum = sum / 2 + hidden(k); });
  [[parallel("cpu")]] for (int k = 0; k < n; ++k)
    [&] { areas[k] += hidden(k); }();
  show("a lambda that reads the counter", areas);

  show("members", s.found, s.total, numbers, areas, sum);

  long history = 0;
  const std::function<void(long)> record = [&](long value) { history = (history * 3 + value) % 1001; };
  long (*const through_pointer)(int) = counted;
  [[parallel("cpu")]] for (int k = 0; k < 20 * n; ++k)
    record(fibonacci(k % 13));
  [[parallel("cpu")]] for (int k = 0; k < 20 * n; ++k)
    through_pointer(int(fibonacci(k % 13)));
  [[parallel("cpu")]] for (int k = 0; k < 20 * n; ++k)
    shapes[k % n]->announce(int(fibonacci(k % 13)));
  show("indirect", history, calls);
  by_other_names(20 * n);

  try {
    [[parallel("cpu")]] for (int k = 0; k < n; ++k)
      if (fibonacci(k % 20) > 2000) throw std::runtime_error(std::to_string(k));
  } catch (const std::runtime_error& error) {
    std::printf("first failure %s\n", error.what());
  }
}
