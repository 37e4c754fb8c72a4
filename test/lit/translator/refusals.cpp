// What is refused, each beside a similar loop that is not. docs/reference/language.md lists these.
// RUN: %pcc --verify %s -- -std=c++20 -Xclang -verify-ignore-unexpected=note
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

void dependences(std::vector<double>& x, double (*p)[3], int n, int m, double carried) {
  // expected-error@+3 {{iterations of this parallel loop depend on each other through 'x'}}
  // expected-note@+2 {{iteration i writes x[i]}}
  // expected-note@+1 {{iteration i + 1 reads it here as x[i - 1]}}
  [[parallel]] for (int i = 1; i < n; ++i) x[i] += x[i - 1] / 2;
  [[parallel]] for (int i = 1; i < n; ++i) x[i] += x[i - 1];
  [[parallel]] for (int i = 1; i < n; i += 2) x[i] += x[i - 1];
  [[parallel("independent")]] for (int i = 1; i < n; ++i) x[i] += x[i - 1] / 2;
  [[parallel("cpu")]] for (int i = 1; i < n; ++i) x[i] += x[i - 1] / 2; // expected-error {{through 'x'}}
  [[parallel]] for (int i = 0; i < n; ++i) x[i / 2] = i;            // expected-error {{through 'x'}}
  [[parallel]] for (int i = 0; i < n; ++i) x[i / 2] += i;
  [[parallel]] for (int i = 1; i < n; ++i)
    for (int j = 0; j < m; ++j) x[i * m + j] = x[(i - 1) * m + j]; // expected-error {{through 'x'}}
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 1; j < m; ++j) x[i * m + j] = x[i * m + j - 1];
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) p[i][j] = i;
  [[parallel]] for (int i = 0; i < n; ++i) x[i] = carried += x[i];
  [[parallel]] for (int i = 0; i < n; ++i) carried += carried < 9 ? x[i] : 0; // expected-error {{through 'carried'}}
  [[parallel]] for (int i = 0; i < n; ++i) carried = carried * 2 + x[i];   // expected-error {{through 'carried'}}
  [[parallel]] for (int i = 0; i < n; ++i) carried = carried + 2 * x[i];
  x[0] = carried;
}

void scratch(double* x, double* row, int* list, int n, int m) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) {
      x[i * m + j] = row[j]; // expected-error {{through 'row'}}
      row[j] = i;
    }
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) {
      row[j] = i;
      x[i * m + j] = row[j / 2];
    }
  [[parallel]] for (int i = 0; i < n; ++i) {
    int count = 0;
    for (int j = 0; j < m; ++j)
      if (x[i * m + j] > 0) list[count++] = j; // expected-error {{share the scratch array 'list'}}
    for (int k = 0; k < count; ++k) row[i] += list[k];
  }
}

void appends(std::vector<int>& all, std::vector<std::vector<int>>& rows, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) all.push_back(i);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (all.size() < 9) all.push_back(i); // expected-error {{depends on what it already holds}}
  [[parallel]] for (int i = 0; i < n; ++i) rows[i % 2].push_back(i); // expected-error {{depends on the iteration}}
  [[parallel]] for (int i = 0; i < n; ++i) all.push_back(int(all.capacity())); // expected-error {{capacity}}
}

// With the columns in parallel, the bins would count in another order.
void columns(int (*sums)[8], int (*rank)[8], const int (*key)[8], int* count, int n) {
  [[parallel]] for (int i = 1; i < n; ++i)
    for (int j = 0; j < 8; ++j) {
      sums[i][j] += sums[i - 1][j]; // expected-error {{depend on each other}}
      rank[i][j] = count[key[i][j]]++;
    }
}

int shapes(int* a, int n) {
  [[parallel]] for (int i = 1; i < n; i *= 2) a[i] = 0;      // expected-error {{number of iterations}}
  [[parallel]] for (float x = 0; x < 1; x += 0.5f) a[0] = 0; // expected-error {{number of iterations}}
  [[parallel]] for (int i = 0; a[i] != 0; ++i) a[i] = 1;     // expected-error {{number of iterations}}
  [[parallel]] for (int i = 0; i < n; ++i)
    if (a[i] == 0) --n; // expected-error {{the body changes 'n'}}
  [[parallel]] for (int i = 0; i < n; ++i)
    if (a[i] == 0) return i;
  [[parallel]] for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) a[i * n + k] = k;
    if (a[i * n + i] == 0) break; // expected-error {{depends on what an inner loop}}
  }
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    if (std::rand() == 0) break; // expected-error {{'break' would end the parallel loop early}}
  [[parallel]] for (int i = 0; i < n; ++i)
    if (a[i] == 0) goto out;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (a[i] == 0) goto next;
    a[i] = 2;
  next:;
  }
  [[parallel("gpu")]] for (int i = 0; i < n; ++i) a[i] = 0; // expected-error {{takes no argument}}
out:
  return 0;
}

struct shape {
  virtual double area() const;
};
double elsewhere(double);
double inner(double x) { return elsewhere(x); } // expected-error {{'elsewhere', whose body is not in this translation}}
double outer(double x) { return inner(x); }     // expected-note {{'inner' is called here}}
int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
int next_number() {
  static int count = 0;
  return ++count; // expected-error {{static variable 'count'}}
}

void host_only(std::vector<double>& x, const shape& s, double (*f)(double), const std::function<double(int)>& g, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    x[i] = outer(i); // expected-note {{'outer' is called here}}
    x[i] = factorial(i) + next_number();
    x[i] = s.area();                 // expected-error {{'area', whose body is not in this translation}}
    x[i] = f(i);                     // expected-error {{a call through a pointer, for which the program shows no target}}
    x[i] = g(i);                     // expected-error {{cannot run 'function::operator()'}}
    x[i] = std::rand();              // expected-error {{cannot call 'rand'}}
    x[i] = std::vector<double>(i + 1)[i];
    std::cout << i;                  // expected-error {{cannot}}
    x[i] = (long double)i / 3;       // expected-error {{'long double'}}
    if (x[i] < 0) throw i;
    asm("nop");                      // expected-error {{inline assembly}}
  }
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) x[i] = outer(i) + s.area() + f(i) + g(i) + factorial(i); // expected-warning {{runs in order}} expected-note {{"independent"}}
}

union either {
  double* pointer;
  long number;
};

void copied_union(const std::vector<either>& from, double* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    std::vector<either> own(i + 1);
    own[i] = from[i];
    x[i] = *own[i].pointer; // expected-error {{memory into which a union has been copied}}
  }
  [[parallel]] for (int i = 0; i < n; ++i) {
    std::vector<either> own(i + 1);
    own[i] = from[i];
    x[i] = own[i].number;
  }
}

void lasting(std::vector<double*>& x, double* last, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) x[i] = new double; // expected-error {{cannot outlast that iteration}}
  [[parallel]] for (int i = 0; i < n; ++i) last = new double; // expected-error {{cannot outlast that iteration}}
  x[0] = last;
}

void captured_counter(double* x, int n) {
  int i = 0;
  const auto current = [&] { return std::rand() + i; };
  [[parallel("cpu")]] for (i = 0; i < n; ++i) x[i] = current(); // expected-warning {{each thread needs its own 'i'}}
}

void lengths(double* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    double row[n]; // expected-warning {{variable length}}
    x[i] = 0;
  }
}

int searches(const int* d, const int* index, int n) {
  int at = -1;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (at < 0 && 100 / d[i] < 10) at = i; // expected-error {{may not be safe after the first hit}}
  [[parallel]] for (int i = 0; i < n; ++i)
    if (at < 0 && d[index[i]] == 5) at = i; // expected-error {{may not be safe after the first hit}}
  [[parallel]] for (int i = 0; i < n; ++i)
    if (d[index[i]] == 5 && at < 0) at = i;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (at < 0 && d[i] / n == 5) at = i;
  return at;
}

void texts(char* changed, const char* kept, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    changed[4 * i] = 'a';
    std::printf("%s", kept);
    std::printf("%s", changed + 4 * i); // expected-error {{text from outside the loop that the loop changes}}
  }
}

struct guard {
  int value = 0;
  ~guard() {}
};

// clang-format off
void statement_expressions(int* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) x[i] = ({ if (x[i] < 0) continue; 1; });
  [[parallel]] for (int i = 0; i < n; ++i) x[i] = ({ if (x[i] < 0) return; 1; });
  [[parallel]] for (int i = 0; i < n; ++i)
    x[i] = guard().value + ({ if (x[i] < 0) continue; 1; }); // expected-error {{leave this statement expression with 'continue'}}
  [[parallel]] for (int i = 0; i < n; ++i)
    x[i] = guard().value + ({ int k = 0; for (; k < 9; ++k) if (k == x[i]) break; k; });
  [[parallel]] for (int i = 0; i < n; ++i) {
    const guard both[] = {{1}, {({ if (x[i] < 0) continue; 1; })}}; // expected-error {{leave this statement expression}}
    x[i] = both[1].value;
  }
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int k = 0; k < 9; ({ if (k == x[i]) continue; ++k; })) ++x[i]; // expected-error {{leave this statement expression}}
}
// clang-format on
