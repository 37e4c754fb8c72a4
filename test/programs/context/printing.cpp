// What a loop prints comes out in the serial order, up to the iteration that ends the program.
// WARNS: odd 7\n
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

int main() {
  std::vector<float> values(3000);
  const std::string name = "100% \"text\"";
  std::printf("before\n");
  [[parallel]] for (int i = 0; i < 3000; ++i) {
    values[i] = float(i) / 4;
    if (i % 500 == 0)
      std::printf("%5d %.3f %s %c %zu %lld%%\n", i, values[i], i % 1000 ? "odd" : "even", 'a' + i / 500, values.size(),
                  -1LL << 40);
    if (i == 7) std::fprintf(stderr, "odd %d\n", i);
    for (int k = 0; k < i - 2997; ++k) std::fprintf(stdout, "%*d %s\n", 4, k, name.c_str());
  }
  [[parallel]] for (int i = 0; i < 5; ++i) {
    char word[11] = "word";
    for (int k = 0; k < i; ++k) word[4 + k] = char('a' + k);
    std::printf("%s %d %s %s\n", word, i, name.c_str(), i % 2 ? word + 2 : "none");
    std::puts(word);
  }
  [[parallel]] for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 3; ++j) std::putchar('0' + 3 * i + j);
  [[parallel]] for (int i = 0; i < 3000; ++i) {
    std::puts(values[i] < 2 ? "low" : "high");
    if (values[i] > 2.4F) {
      std::printf("stopping at %d\n", i);
      std::exit(0);
    }
  }
  std::printf("not reached\n");
}
