// Stores, throws and errors that the text of a "cpu" body does not show.
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=4
// SERIAL-LAUNCHES: 6
#include "Inputs/lag.hpp"
#include "case.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

using numbers = std::vector<long>;

#define LOOP(...)                                                                                                      \
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {                                                                    \
    lag(i);                                                                                                            \
    __VA_ARGS__;                                                                                                       \
  }

#define PROBE(...)                                                                                                     \
  {                                                                                                                    \
    numbers a(5 * n);                                                                                                  \
    try {                                                                                                              \
      LOOP(__VA_ARGS__)                                                                                                \
    } catch (const std::exception&) {                                                                                  \
    }                                                                                                                  \
    show(#__VA_ARGS__, a);                                                                                             \
  }

void errors() {
  for (int bad = 0; bad < n; ++bad) {
    std::vector<std::string> texts(n, "12");
    texts[bad] = "99999999999999999999999";
    numbers a(n);
    errno = 0;
    LOOP(a[i] = std::strtol(texts[i].c_str(), nullptr, 10))
    const int only = errno;
    LOOP(a[i] = std::strtol(texts[i].c_str(), nullptr, i == 7 ? 99 : 10))
    const int last = errno;
    LOOP(a[i] = i)
    const int kept = errno;
    show("errno", only, last, kept);
  }
}

void limits(std::size_t no_limit, long largest, long offset) {
  numbers a(5 * n), b(a), c(a), d(a), e(a), f(a);
  const std::size_t none = no_limit + 1;
  LOOP(for (std::size_t j = 0; j < no_limit; ++j) if (j == 8) break; else a[i * 4 + j] = i)
  LOOP(for (std::size_t j = 0; j < none - 1; ++j) if (j == 8) break; else b[i * none + j] = b[i * none + j] * 2 + i)
  LOOP(for (long j = 0; j <= largest; ++j) if (j == 8) break; else c[i * 4 + j] = i)
  LOOP(for (int j = 0; j != 3; j += 2) if (j == 8) break; else d[i * 4 + j] = i)
  const std::span<long> all(e);
  LOOP(for (long& x : all.subspan(i * 4, no_limit)) x = i)
  LOOP(f[i + 1] = f[int(i + 1 + offset)] + 1)
  show("limits", a, b, c, d, e, f);
}

struct ticket {
  long number;
  ticket(long& next) : number(next++) {}
};

void proxies() {
  long next = 0;
  const auto take = [](long& k) { return k++; };
  PROBE(a[i] = std::make_unique<ticket>(std::ref(next))->number)
  PROBE(std::vector<ticket> own; own.emplace_back(std::ref(next)); a[i] = own[0].number)
  std::vector<std::reference_wrapper<long>> references{next};
  PROBE(long taken[1]; std::transform(references.begin(), references.end(), taken, take); a[i] = taken[0])
  const std::variant<std::reference_wrapper<long>> choice = std::ref(next);
  PROBE(a[i] = std::visit(take, choice))
  PROBE(std::pair<long, int> from[1] = {{i, 0}}; std::pair<long&, int> to[1] = {{a[i / 3], 0}};
        std::copy(from, from + 1, to))
  std::vector<std::string> texts(3, std::string(40, 'x'));
  PROBE(if (i == 0) continue;
        std::vector<std::string> own(std::make_move_iterator(texts.begin()), std::make_move_iterator(texts.end()));
        a[i] = long(own[0].size()))
}

struct stamp {
  long *next, *place;
  ~stamp() { *place = (*next)++; }
};

using word __attribute__((may_alias)) = unsigned;

void flip(const float* in, word* out) { LOOP(out[i + 1] = in[i] > 1 ? 0x3f000000 : 0x40000000) }

void hidden_stores() {
  long next = 0;
  PROBE(std::shared_ptr<void> owner(new stamp{&next, &a[i]}))
  PROBE(std::shared_ptr<void> owner; owner.reset(new stamp{&next, &a[i]}))
  PROBE(switch (i % 2) {
    case 0:
      if (false) {
      case 1: a[i] = next++;
      }
  })
  PROBE(std::atomic<long*> place(&a[i]); ++place; *place.load() = a[i] + 1)
  std::vector<float> values(n + 1);
  flip(values.data(), reinterpret_cast<word*>(values.data()));
  show("may_alias", values);
}

struct point {
  long x, y;
};

void rows() {
  char bytes[n + 1][4] = {};
  LOOP(std::memset(bytes[i], i, 2 * sizeof bytes[i]))
  long pairs[n + 1][2] = {};
  LOOP((&pairs[i][0])[2] = pairs[i][0] + 1)
  std::vector<std::array<long, 2>> arrays(n + 1);
  LOOP(*(arrays[i].data() + 2) = arrays[i][0] + 1)
  std::vector<point> points(n + 1);
  LOOP((&points[i].x)[2] = points[i].x + 1)
  show("rows", bytes, pairs, arrays, points[n].x);
}

struct shift {
  int by = 0;
};
struct left_shift : shift {};
struct right_shift : shift {};
struct two_shifts : left_shift, right_shift {};

void namesakes() {
  numbers a(n + 1), b(a);
  int by = 1;
  const auto original = [&] { return by; };
  const auto run = [by, &a, original] { LOOP(a[i + by] = a[i + original()] + 1) };
  by = 0;
  run();
  two_shifts both;
  both.left_shift::by = 1;
  LOOP(b[i + both.left_shift::by] = b[i + both.right_shift::by] + 1)
  int grid[2 * n][4] = {};
  LOOP(reinterpret_cast<int (*)[8]>(grid)[i][0] = grid[i][0] + 1)
  show("namesakes", a, b, grid);
}

long history = 0;
long note(long x) { return history = (history * 3 + x) % 1001; }

template <class T> struct noting_allocator {
  using value_type = T;
  T* allocate(std::size_t count) { return static_cast<T*>(std::calloc(count, sizeof(T))); }
  void deallocate(T* first, std::size_t count) { note(long(count)), std::free(first); }
  bool operator==(const noting_allocator&) const = default;
};
struct noting_error : std::exception {
  const char* what() const noexcept override { return note(1) > 500 ? "large" : "small"; }
};
struct noting_number {
  operator long() const { return note(1); }
};
struct task {
  virtual ~task() = default;
  virtual long run() const { return 0; }
};
struct factory {
  friend std::unique_ptr<task> make(factory) {
    struct noting_task : task {
      long run() const override { return note(1); }
    };
    return std::make_unique<noting_task>();
  }
};

void hidden_calls() {
  LOOP(const std::vector<int, noting_allocator<int>> own(i + 1); lag(i))
  show("deallocate", history);
  PROBE(const noting_error error; const std::exception& base = error; a[i] = base.what()[0])
  const std::unique_ptr<task> made = make(factory());
  PROBE(a[i] = made->run())
  PROBE(const std::function<long()> own = [] { return noting_number(); }; a[i] = own())
}

void throws() {
  std::vector<int> sizes(n, 3);
  sizes[1] = -1;
  PROBE(const numbers own(sizes[i]); a[i] = long(own.size()))
  PROBE(std::string own; own.resize(sizes[i]); a[i] = long(own.size()))
  PROBE(const std::unique_ptr<long[]> own(new long[sizes[i]]); a[i] = own != nullptr)
  PROBE(std::function<long()> own; if (i != 1) own = [] { return 3L; }; a[i] = own())
  PROBE(const std::string own(i == 1 ? nullptr : "text"); a[i] = long(own.size()))
}

int main() {
  errors();
  limits(std::dynamic_extent, LONG_MAX, UINT_MAX);
  proxies();
  hidden_stores();
  rows();
  namesakes();
  hidden_calls();
  throws();
}
