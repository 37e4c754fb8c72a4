// g++ converts between pointers to arrays whose lengths are known only at run time, and Clang does not.
// RUN: env PCC_CXX=g++ %pcc-c++ %s -o %t
// RUN: env PCC_DEVICE=cpu PCC_STATS=%t.json %t | grep -x '23 7'
// RUN: grep -E '"cpu": *1\b' %t.json
// RUN: not %pcc-c++ -DWRONG -fsyntax-only %s 2>&1 | grep 'cannot initialize'

extern "C" int printf(const char*, ...);

void fill(void* first, void* second, int rows, int n) {
  int (*a)[n] = (int (*)[n])first;
  int (*b)[n];
  b = (int (*)[n])second;
#ifdef WRONG
  int (*c)[n] = (float (*)[n])first;
#endif
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < n; ++j) a[i][j] = 10 * i + j, b[i][j] = i + j + 2;
}

int main() {
  int a[12], b[12];
  fill(a, b, 3, 4);
  printf("%d %d\n", a[11], b[11]);
}
