// Two names in a "cpu" body may lead to the same memory. The loop then runs in order, and otherwise on all threads.
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=4
// SERIAL-LAUNCHES: 14
// WARNS: this loop runs in order on the host: its iterations may use the same memory
#include "Inputs/lag.hpp"
#include "case.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

using numbers = std::vector<long>;

#define LOOP(...)                                                                                                      \
  [[parallel("cpu")]] for (int i = 1; i < n; ++i) {                                                                    \
    const long x = lag(i);                                                                                             \
    __VA_ARGS__;                                                                                                       \
  }

void shifted(const numbers& in, numbers& out) { LOOP(out[i] = in[i - 1] + x) }
void pointers(const long* in, long* out) { LOOP(out[i] = in[i] + x) }
void spans(std::span<const long> in, std::span<long> out) { LOOP(out[i] = in[i] + x) }
void scaled(const long& factor, numbers& out) { LOOP(out[i] = factor + x) }
void table(const long* entries, numbers& out) { LOOP(out[i] = entries[x] + x) }
void strided(numbers& out, int stride, int count) { LOOP(for (int j = 0; j < count; ++j) out[i * stride + j] = x) }
void offset(numbers& out, int by) { LOOP(out[i + by] = out[i] + x) }
void rows(std::vector<numbers>& out, const long* first) { LOOP(out[i][0] = *first + x) }
void texts(std::vector<std::string>& out, std::string_view part) { LOOP(out[i][0] = char(part[0] + x)) }
void bytes(const unsigned char* in, long* out) { LOOP(out[i] = in[8 * i] + x) }
template <class Iterator> void iterators(Iterator in, Iterator out) { LOOP(out[i] = in[i] + x) }

class grid {
public:
  explicit grid(long* cells) : cells_(cells) {}
  long& operator()(int row) const { return cells_[row * width_]; }

private:
  long* cells_;
  int width_ = 1;
};
void grids(grid in, grid out) { LOOP(out(i) = in(i) + x) }

struct filter {
  long gain = 1;
  long* out = &gain;
  int stride = 0;
  void run() { LOOP(out[i * stride] = gain + x) }
};

void tested() {
  numbers a(4 * n), b(4 * n);
  std::vector<numbers> nested(n, numbers(1));
  for (numbers* in : {&b, &a}) {
    shifted(*in, a), show("vectors", a);
    pointers(in->data(), a.data() + 1), show("pointers", a);
    spans(*in, std::span(a).subspan(1)), show("spans", a);
    scaled((*in)[1], a), show("scalar", a);
    table(in->data(), a), show("table", a);
    bytes(reinterpret_cast<unsigned char*>(in->data()), a.data() + 1), show("bytes", a);
    iterators(in->begin(), a.begin() + 1), show("iterators", a);
    grids(grid(in->data()), grid(a.data() + 1)), show("private pointers", a);
    strided(a, 2, in == &a ? 3 : 2), show("rows that overlap", a);
    offset(a, in == &a ? 1 : n), show("offset", a);
    rows(nested, in == &a ? nested[1].data() : b.data()), show("rows", nested[2], nested[3]);
    std::vector<std::string> words(n, std::string(40, 'a'));
    texts(words, in == &a ? std::string_view(words[1]) : "b"), show("texts", words[2], words[3]);
  }
  pointers(a.data(), a.data()), pointers(a.data(), a.data() + n), show("in place, and adjacent", a);
  filter f;
  f.run(), show("member", f.gain);
  long* p;
  p = a.data();
  LOOP(p[i] = a[i - 1] + x)
  show("assigned pointer", a);
}

struct node {
  long value = 0;
  node* parent = nullptr;
};
struct flags {
  unsigned low : 4, high : 4;
};

void through_elements() {
  const auto one = std::make_shared<long>(0);
  const std::vector<std::shared_ptr<long>> owners(n, one);
  LOOP(*owners[i] = *owners[i] * 2 + x)
  show("shared owners", *one);

  std::vector<node> nodes(n);
  for (int i = 1; i < n; ++i) nodes[i].parent = &nodes[i - 1];
  LOOP(nodes[i].value = nodes[i].parent->value + x)
  show("parents", nodes.back().value);

  numbers a(n + 1);
  std::vector<std::span<long>> windows;
  for (int i = 0; i < n; ++i) windows.emplace_back(&a[i], 2);
  LOOP(windows[i][1] = windows[i][0] + x)
  show("views", a);

  long* at = a.data();
  LOOP(at[i] += x; at = a.data() + i % 2)
  show("a pointer that changes", a);

  std::vector<std::string> names(2);
  std::vector<int> index(n);
  LOOP(names[index[i]] = std::string(30 + i + x, 'a'))
  show("repeated indices", names[0].size());

  std::vector<flags> packed(n + 1);
  LOOP(packed[i].low = x; packed[i + 1].high = packed[i].high + 1)
  show("bit-fields", long(packed[n].high));
}

int main() {
  tested();
  through_elements();
}
