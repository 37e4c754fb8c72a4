#include <cstdio>

int main() {
  int squares[100];
  [[parallel]] for (int i = 0; i < 100; ++i) squares[i] = i * i;
  std::printf("%d\n", squares[99]);
}
