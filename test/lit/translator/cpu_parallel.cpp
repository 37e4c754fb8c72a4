// Ordinary "cpu" bodies run on all threads, with no wait and no warning.
// RUN: %pcc --explain=verbose %s -- -std=c++20 -isystem %include 2>&1 | FileCheck --implicit-check-not=warning --implicit-check-not=waits %s
// CHECK-COUNT-45: its body stays C++, and runs on the CPU's threads
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <functional>
#include <iomanip>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <ranges>
#include <regex>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include <pcc/pcc.hpp>

using std::string;
using std::vector;

long digits(long i) { return std::to_string(i).size(); }

long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

void strings(const vector<string>& in, vector<string>& out) {
  [[parallel("cpu")]] for (size_t i = 0; i < in.size(); ++i)
    out[i] = in[i] + "x" + std::to_string(i);
}

void pointers(const double* in, double* out, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    out[i] = in[i] * digits(i);
}

void rows(const double* in, double* out, int n, int m) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) out[i * m + j] = in[j] * digits(i);
}

void spans(std::span<const int> in, std::span<int> out) {
  [[parallel("cpu")]] for (size_t i = 1; i < in.size(); ++i)
    out[i] = in[i - 1] + digits(i);
}

void in_place(vector<string>& v) {
  [[parallel("cpu")]] for (auto& s : v)
    std::transform(s.begin(), s.end(), s.begin(), ::toupper);
}

void sorted_rows(vector<vector<int>>& v) {
  [[parallel("cpu")]] for (auto& r : v) {
    std::sort(r.begin(), r.end(), [](int a, int b) { return a > b; });
    r.erase(std::unique(r.begin(), r.end()), r.end());
    r.push_back(digits(1));
  }
}

long local_map(const vector<string>& v) {
  long n = 0;
  [[parallel("cpu")]] for (const auto& s : v) {
    std::map<char, int> c;
    for (char x : s) ++c[x];
    for (auto& [k, m] : c) n += m * k;
  }
  return n;
}

void local_stream(vector<string>& o, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    std::ostringstream s;
    s << std::setw(4) << i << ' ' << std::fixed << 1.5 << std::endl;
    o[i] = s.str();
  }
}

void local_engine(vector<double>& o, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    std::mt19937 g(i);
    std::normal_distribution<double> d;
    vector<double> x(10);
    for (auto& y : x) y = d(g);
    o[i] = std::accumulate(x.begin(), x.end(), 0.0);
  }
}

class matrix {
  vector<double> d;
  int c;

public:
  double& operator()(int i, int j) { return d[i * c + j]; }
  double operator()(int i, int j) const { return d[i * c + j]; }
  int cols() const { return c; }
};

void private_members(matrix& a, const matrix& b, int n) {
  [[parallel("cpu")]] for (int i = 1; i < n; ++i)
    for (int j = 0; j < a.cols(); ++j) a(i, j) = b(i - 1, j) + digits(j);
}

struct model {
  vector<long> a, b;
  long k;
  long f(int i) const { return b[i] * k + fib(i); }
  void run() {
    [[parallel("cpu")]] for (size_t i = 0; i < a.size(); ++i)
      a[i] = f(i);
  }
};

void members(model& s) { s.run(); }

struct shape {
  virtual ~shape() = default;
  virtual double area() const = 0;
};
struct disc : shape {
  double r;
  disc(double r) : r(r) {}
  double area() const override { return r * r; }
};

void owned_shapes(const vector<std::unique_ptr<shape>>& s, vector<double>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < s.size(); ++i)
    o[i] = s[i]->area();
}

void shape_pointers(const vector<shape*>& s, vector<double>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < s.size(); ++i)
    o[i] = s[i]->area();
}

void new_shapes(vector<std::unique_ptr<shape>>& s) {
  [[parallel("cpu")]] for (size_t i = 0; i < s.size(); ++i)
    s[i] = std::make_unique<disc>(i);
}

void searches(const vector<vector<int>>& adj, vector<int>& far) {
  [[parallel("cpu")]] for (size_t s = 0; s < adj.size(); ++s) {
    vector<int> d(adj.size(), -1);
    std::queue<int> q;
    q.push(s);
    d[s] = 0;
    while (!q.empty()) {
      int u = q.front();
      q.pop();
      for (int v : adj[u])
        if (d[v] < 0) d[v] = d[u] + 1, q.push(v);
    }
    far[s] = *std::max_element(d.begin(), d.end());
  }
}

void look_ups(const std::unordered_map<string, int>& m, const vector<string>& k, vector<int>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < k.size(); ++i) {
    auto it = m.find(k[i]);
    o[i] = it == m.end() ? 0 : it->second;
  }
}

void list_iterators(std::list<string>& l) {
  [[parallel("cpu")]] for (auto it = l.begin(); it != l.end(); ++it)
    *it += "a";
}

void map_values(std::map<int, string>& l) {
  [[parallel("cpu")]] for (auto& [k, v] : l)
    v = std::to_string(k);
}

template <class F> void each(int n, F f) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    f(i);
}

void lambda(const vector<long>& in, vector<long>& out) {
  each(10, [&](int i) { out[i] = digits(in[i]); });
}

void patterns(const vector<string>& in, vector<int>& o) {
  const std::regex re("a+");
  [[parallel("cpu")]] for (size_t i = 0; i < in.size(); ++i)
    o[i] = std::regex_search(in[i], re);
}

void formatted(vector<string>& o, std::string_view p) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i) {
    char b[32];
    std::snprintf(b, sizeof b, "%zu", i);
    o[i] = string(p) + b;
  }
}

void iota(vector<long>& o) {
  [[parallel("cpu")]] for (int i : std::views::iota(0, 100))
    o[i] = digits(i);
}

void progress(vector<long>& o) {
  std::atomic<int> done = 0;
  [[parallel("cpu")]] for (int i = 99; i >= 0; --i) {
    o[i] = digits(i);
    ++done;
  }
}

void optionals(vector<std::optional<string>>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i) {
    std::optional<string> s;
    if (i % 2) s = "a";
    auto [a, b] = std::make_tuple(1, string("x"));
    o[i] = s.value_or(b);
  }
}

struct record {
  string name;
  vector<int> v;
  double x = 1;
};
record make(int i) {
  record r;
  r.name = std::to_string(i);
  r.v.assign(3, i);
  return r;
}

void records(vector<record>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i)
    o[i] = make(i);
}

void local_function(vector<long>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i) {
    std::function<long(int)> f = [&](int k) { return k < 2 ? 1 : f(k - 1) + long(i); };
    o[i] = f(5);
  }
}

void nested_rows(vector<vector<double>>& o, const double* x, int m) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i) {
    o[i].resize(m);
    for (int j = 0; j < m; ++j) o[i][j] = x[j] * digits(j);
  }
}

void flat_rows(vector<double>& a, int n, int m) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    std::sort(a.begin() + i * m, a.begin() + (i + 1) * m);
    a[i * m] += digits(i);
  }
}

void columns(vector<double>& a, int n, int m) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) a[j * n + i] += digits(i);
}

void unsigned_rows(vector<long>& a, unsigned n, unsigned m) {
  [[parallel("cpu")]] for (unsigned i = 0; i < n; ++i)
    for (unsigned j = 0; j < m; ++j) a[i * m + j] = digits(i);
}

void texts(const vector<const char*>& s) {
  vector<long> o(s.size());
  [[parallel("cpu")]] for (size_t i = 0; i < s.size(); ++i)
    o[i] = std::strlen(s[i]) + digits(i);
}

struct node {
  int v;
  std::unique_ptr<node> l, r;
};
void insert(std::unique_ptr<node>& t, int v) {
  if (!t) t = std::make_unique<node>(node{v});
  else insert(v < t->v ? t->l : t->r, v);
}
int depth(const node* t) { return t ? 1 + std::max(depth(t->l.get()), depth(t->r.get())) : 0; }

void local_tree(vector<int>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i) {
    std::unique_ptr<node> t;
    for (int k = 0; k < 9; ++k) insert(t, k * i % 7);
    o[i] = depth(t.get());
  }
}

void adaptors(vector<int>& o, const vector<int>& key) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i) {
    std::priority_queue<std::pair<int, int>, vector<std::pair<int, int>>, std::greater<>> q;
    q.emplace(key[i], 1);
    std::set<int> s{1, 2};
    vector<int> t(key.begin(), key.end());
    std::ranges::sort(t);
    assert(!t.empty());
    o[i] = q.top().first + s.count(1) + t[0];
  }
}

void complex_numbers(vector<std::complex<double>>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < o.size(); ++i)
    o[i] = std::exp(std::complex<double>(0, digits(i))) * std::pow(2.0, i) + (double)std::sqrt((long double)i);
}

void words(const vector<string>& in, vector<vector<string>>& o) {
  [[parallel("cpu")]] for (size_t i = 0; i < in.size(); ++i) {
    std::istringstream s(in[i]);
    string t;
    while (s >> t) o[i].push_back(t);
  }
}

void fixed_blocks(vector<long>& a, int n, int b) {
  [[parallel("cpu")]] for (int i = 0; i < n; i += 8)
    for (int j = i; j < i + 8; ++j) a[j] = digits(j);
}

void blocks(vector<long>& a, int n, int b) {
  [[parallel("cpu")]] for (int i = 0; i < n; i += b)
    for (int j = i; j < std::min(i + b, n); ++j) a[j] = digits(j);
}

void row_view(vector<long>& a, int n, int m) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    std::span<long> row(&a[i * m], m);
    for (long& x : row) x += digits(i);
  }
}

void sorted_copies(vector<long>& a, const vector<record>& r) {
  [[parallel("cpu")]] for (size_t i = 0; i < a.size(); ++i) {
    vector<record> c;
    c.push_back(r[i]);
    c.push_back(r[0]);
    std::sort(c.begin(), c.end(), [](const record& x, const record& y) { return x.name < y.name; });
    a[i] = c[0].v.size();
  }
}

void static_table(vector<long>& a, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    static const vector<int> t{1, 2, 3};
    std::variant<int, string> v = i;
    a[i] = t[i % 3] + std::holds_alternative<int>(v);
  }
}

void copied_rows(vector<long>& a, int n, int m) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) {
    vector<long> t(m, digits(i));
    std::memcpy(&a[i * m], t.data(), m * sizeof(long));
  }
}

void shared_owners(vector<int>& a, const vector<std::shared_ptr<record>>& r) {
  [[parallel("cpu")]] for (size_t i = 0; i < a.size(); ++i) {
    auto p = r[i];
    a[i] = p->name.size() + digits(i);
  }
}

void buffers(const pcc::buffer<long>& in, pcc::buffer<long>& out, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    out[i] = digits(in[i]);
}

void backwards(vector<long>& a) {
  [[parallel("cpu")]] for (auto it = a.rbegin(); it != a.rend(); ++it)
    *it = digits(*it);
}

void row_sums(vector<long>& a, int n, int m) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    a[i * m] = digits(std::accumulate(&a[i * m], &a[i * m] + m, 0L));
}
