// What pcc can neither prove nor test in a "cpu" body is named, and "independent" vouches for it.
// RUN: %pcc --verify %s -- -std=c++20
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

int elsewhere(int);
[[gnu::const]] int pure(int);
bool has_more();
int digits(int i) { return int(std::to_string(i).size()); }
thread_local int scratch, setting;

void calls(std::vector<int>& out, const std::function<int(int)>& given, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) // expected-note {{write [[parallel("cpu", "independent")]]}}
    out[i] = elsewhere(i); // expected-warning {{this loop runs in order: pcc cannot see what 'elsewhere' does}}
  [[parallel("cpu", "independent")]] for (int i = 0; i < n; ++i) out[i] = elsewhere(i) + given(i);
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) out[i] = pure(i);
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) // expected-note {{"independent"}}
    out[i] = given(i); // expected-warning {{cannot see which function is called here}}
}

void indices(std::vector<int>& out, const std::vector<long>& index, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) // expected-note {{"independent"}}
    out[index[i]] = digits(i); // expected-warning {{in order from here: pcc cannot prove that 'out[index[i]]' changes only}}
  [[parallel("cpu", "independent")]] for (int i = 0; i < n; ++i) out[index[i]] = digits(i);
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) out[index[i]] += digits(i);
}

void threads(std::vector<int>& out, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) // expected-note {{"independent"}}
    out[i] = scratch = digits(i); // expected-warning {{each thread has its own 'scratch'}}
  [[parallel("cpu", "independent")]] for (int i = 0; i < n; ++i) out[i] = scratch = digits(i);
  [[parallel("cpu", "independent")]] for (int i = 0; i < n; ++i)
    out[i] = setting * digits(i); // expected-warning {{each thread has its own 'setting'}}
}

void headers(std::vector<int>& out) {
  [[parallel("cpu", "independent")]] for (int i = 0; i < 9 && has_more(); ++i) // expected-warning {{'has_more' does, in the loop's header}}
    out[i] = digits(i);
  [[parallel("cpu")]] for (int i = 0; std::getchar() != EOF; ++i) // expected-warning {{its header changes more than its counter}}
    out[i] = digits(i);
  [[parallel("cpu", "cpu")]] for (int i = 0; i < 9; ++i) out[i] = 0; // expected-error {{"cpu", "independent" or both}}
}
