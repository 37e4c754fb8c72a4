// A loop may store to one array at 512 separate places. Those that are a constant distance apart count as one.
// RUN: %pcc --verify %s -- -std=c++20

#define TIMES_8(what, k) what(8 * (k)) what(8 * (k) + 1) what(8 * (k) + 2) what(8 * (k) + 3) \
  what(8 * (k) + 4) what(8 * (k) + 5) what(8 * (k) + 6) what(8 * (k) + 7)
#define EACH_8(what, k) TIMES_8(what, 8 * (k)) TIMES_8(what, 8 * (k) + 1) TIMES_8(what, 8 * (k) + 2) \
  TIMES_8(what, 8 * (k) + 3) TIMES_8(what, 8 * (k) + 4) TIMES_8(what, 8 * (k) + 5) \
  TIMES_8(what, 8 * (k) + 6) TIMES_8(what, 8 * (k) + 7)
#define TIMES_512(what) EACH_8(what, 0) EACH_8(what, 1) EACH_8(what, 2) EACH_8(what, 3) \
  EACH_8(what, 4) EACH_8(what, 5) EACH_8(what, 6) EACH_8(what, 7)
#define ROW(k) a[(k) * n + i] = (k);
#define MEMBER(k) a[513 * i + (k)] = (k);

void rows(int* a, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) { // expected-note {{make the similar statements an inner loop}}
    TIMES_512(ROW)
    a[512 * n + i] = 0; // expected-error {{this loop stores to 'a' at more than 512 separate places}}
  }
}

void members(int* a, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    TIMES_512(MEMBER)
    a[513 * i + 512] = 0;
  }
}
