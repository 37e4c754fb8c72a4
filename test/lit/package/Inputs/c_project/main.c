#include <stdio.h>

int main(void) {
  int even[100], sum = 0;
  [[parallel]] for (int i = 0; i < 100; ++i)
    even[i] = 2 * i;
  [[parallel]] for (int i = 99; i > 0; --i)
    sum += even[i];
  printf("%d\n", sum);
}
