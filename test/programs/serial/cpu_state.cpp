// State that a "cpu" body reaches in passing, and headers that do more than count.
// FLAGS: -fopenmp %S/Inputs/counter.cpp
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=4
// SERIAL-LAUNCHES: 13
#include "Inputs/lag.hpp"
#include "case.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <ranges>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

using numbers = std::vector<long>;

int next_id();
int twice(int value);
void watch(const int& value);
extern const int* watched;

long history = 0;
long note(long x) { return history = (history * 3 + x) % 1001; }
long counted(long x) {
  static long calls = 0;
  return calls = calls * 2 + x;
}
long first_argument(long x) {
  static const long first = x;
  return first;
}
struct cache {
  mutable long last = 0;
  long get(long x) const { return std::exchange(last, x); }
};
struct noted {
  long x = 0;
  ~noted() { note(x); }
};
struct key {
  long x;
  bool operator<(const key& other) const { return note(x + other.x) % 2 == 0 && false; }
  bool operator==(const key&) const = default;
};
template <> struct std::hash<key> {
  std::size_t operator()(const key& k) const { return note(k.x); }
};
struct stamped {
  long x, at = note(x);
};
struct gate {
  unsigned opened : 3 = 0;
  explicit operator bool() const { return note(1) % 2 == 0; }
};
long by_default(long x, long at = note(1)) { return x + at; }
thread_local int scale = 1;

#define PROBE(...)                                                                                                     \
  {                                                                                                                    \
    numbers a(n);                                                                                                      \
    [[parallel("cpu")]] for (int i = 1; i < n; ++i) {                                                                  \
      const long x = lag(i);                                                                                           \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
    show(#__VA_ARGS__, a, history);                                                                                    \
  }

void own_state() {
  PROBE(a[i] = counted(x))
  PROBE(a[i] = first_argument(x))
  const cache remembered;
  PROBE(a[i] = remembered.get(x))
  auto generator = [state = 0L](long x) mutable { return state = state * 2 + x; };
  PROBE(a[i] = generator(x))
  const std::function<long(long)> erased = generator;
  PROBE(a[i] = erased(x))
  const auto bound = std::bind(note, std::placeholders::_1);
  PROBE(a[i] = bound(x))
  PROBE(std::make_shared<noted>()->x = x)
  PROBE(std::vector<noted> all(1); all[0].x = x)
  PROBE(delete new noted{x})
  PROBE(std::map<key, int> sorted; sorted[{x}]; a[i] = long(sorted.count({i})))
  PROBE(a[i] = std::hash<key>()({x}))
  PROBE(a[i] = stamped{x}.at)
  PROBE(a[i] = by_default(x))
  PROBE(if (const gate each{}) a[i] = x)
  gate shared;
  PROBE(a[i] = shared.opened += x)
  PROBE(long both[] = {x, i}; std::transform(both, both + 2, both, note))
  std::atomic<long> next = 0;
  PROBE(a[i] = next += x)
  std::mt19937 engine;
  PROBE(a[i] = std::uniform_int_distribution<long>(0, 99 + x)(engine))
  std::map<long, long> memo;
  PROBE(a[i] = memo[x % 2] += i)
  std::vector<std::shared_ptr<long>> owners(n);
  for (int i = 0; i < n; ++i) owners[i] = std::shared_ptr<long>(new long(i), [](long* p) { note(*p), delete p; });
  PROBE(owners[i] = std::make_shared<long>(x))
  std::string last = "text";
  PROBE(const std::string taken = std::move(last); a[i] = taken.size(); last.assign(x, 'a'))
  PROBE(switch (x) {
    case 1: break;
    default: const noted here{x};
  })
  PROBE(if (x == 2) goto late; note(1); late : { const noted here{x}; })
}

void unseen_state() {
  PROBE(a[i] = next_id() + x)
  PROBE(a[i] = mrand48() + x)
  PROBE(const std::time_t t = i * 86400L + x; const std::tm* day = std::gmtime(&t); lag(i); a[i] = day->tm_yday)
  char text[32];
  PROBE(std::tm t{}; t.tm_year = i + x; std::strftime(text, 32, "%Y", &t); lag(i); a[i] = std::atol(text))
  std::FILE* file = std::tmpfile();
  for (int i = 0; i < n; ++i) std::fputc(i, file);
  REQUIRE(std::fseek(file, 0, SEEK_SET) == 0);
  PROBE(a[i] = std::fgetc(file) + x)
  std::istringstream in("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16");
  PROBE(a[i] = *std::istream_iterator<long>(in) + x)
  scale = 5;
  PROBE(a[i] = scale * x)

  int done = 0;
  watch(done);
  PROBE(done += int(x); a[i] = *watched)
}

void locks() {
  numbers lines;
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    const long x = lag(i);
#pragma omp critical
    lines.push_back(x);
  }
  std::mutex mutex;
  PROBE(const std::scoped_lock lock(mutex); lines.push_back(x))
  std::recursive_mutex again;
  const std::lock_guard held(again);
  PROBE(const std::lock_guard lock(again); lines.push_back(x))
  show("locks", lines);
}

void headers() {
  std::istringstream in("a\nbb\nccc\ndddd\ne\n");
  std::string line;
  long sum = 0;
  [[parallel("cpu", "independent")]] for (int number = 0; std::getline(in, line); ++number)
    sum += lag(number) * long(line.size());
  const std::filesystem::path folder = std::filesystem::temp_directory_path() / ("pcc" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  for (int i = 0; i < n; ++i) std::ofstream(folder / std::to_string(i)) << i;
  [[parallel("cpu")]] for (const auto& entry : std::filesystem::directory_iterator(folder))
    sum += lag(1) * entry.is_regular_file();
  std::filesystem::remove_all(folder);
  show("input", sum);

  numbers a(n, 1);
  [[parallel("cpu")]] for (std::size_t i = 0; i < a.size(); ++i)
    if (lag(i) == 2 && a.size() < n + 4) a.push_back(i);
  [[parallel("cpu")]] for (int i = 0; a[i] != 0; ++i)
    a[i + 1] = lag(i) % 5;
  [[parallel("cpu")]] for (const long x : a | std::views::transform(note))
    sum += lag(x);
  [[parallel("cpu")]] for (long& x : a | std::views::filter([](long each) { return each % 2 == 0; }))
    x += lag(x) * 2 + 1;
  show("ranges", a, sum, history);
}

void fill_checked(numbers& out, const numbers& keys) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    out[i] = keys.at(lag(i) == 5 ? n : i);
}

void throws() {
  numbers out(n), keys(n, 7);
  long sum = 0;
  int i = 0;
  try {
    fill_checked(out, keys);
  } catch (const std::out_of_range&) {
    show("later stores", out);
  }
  try {
    [[parallel("cpu")]] for (int k = 0; k < n; ++k)
      sum += keys.at(lag(k) == 2 && k > 5 ? n : k);
  } catch (const std::out_of_range&) {
    show("sum", sum);
  }
  try {
    [[parallel("cpu")]] for (i = 0; i < n; ++i)
      if (lag(i) == 5) throw i;
  } catch (int) {
    show("counter", i);
  }
}

/// The program's word covers the other file and the indices, but not the updates that pcc can see.
void vouched_for() {
  numbers a(n), bins(3), lines, order(n);
  for (int i = 0; i < n; ++i) order[i] = i * 5 % n;
  [[parallel("cpu", "independent")]] for (int i = 1; i < n; ++i)
    lines.push_back(twice(int(lag(i))));
  [[parallel("cpu", "independent")]] for (int i = 1; i < n; ++i) {
    const long x = twice(int(lag(i)));
    a[i] = a[i - 1] + x;
    bins[x % 3] = bins[x % 3] * 2 + i;
  }
  show("visible updates", a, bins, lines);
  [[parallel("independent", "cpu")]] for (int i = 0; i < n; ++i)
    a[order[i]] = twice(int(lag(i)));
  [[parallel("cpu", "independent")]] for (int i = 0; i < n; ++i)
    order[i] += scale * lag(i);
  show("vouched for", a, order);
}

int main() {
  own_state();
  unseen_state();
  locks();
  headers();
  throws();
  vouched_for();
}
