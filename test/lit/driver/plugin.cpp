// With the plugin, Clang knows the attribute, gives pcc's diagnostics, and compiles the serial program.
// RUN: clang++ -std=c++20 -fplugin=%lib/libpcc-plugin.so -Wall -Werror %s -o %t && %t
// RUN: clang++ -std=c++20 -fplugin=%lib/libpcc-plugin.so -fsyntax-only -DWRONG %s \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note
// RUN: echo 'int x;' | clang -fplugin=%lib/libpcc-plugin.so -fsyntax-only -x c -
// RUN: echo '#include <cstdio>' > %t.hpp && clang++ -std=c++20 -fplugin=%lib/libpcc-plugin.so %t.hpp -o %t.pch
// RUN: clang++ -std=c++20 -fplugin=%lib/libpcc-plugin.so -include-pch %t.pch -fsyntax-only %s

int main() {
  int values[10], total = 0;
  [[parallel]] for (int i = 0; i < 10; ++i) values[i] = i;
  [[pcc::parallel]] for (int value : values) total += value;
#ifdef WRONG
  // expected-error@+1 {{depend on each other through 'values'}}
  [[parallel]] for (int i = 1; i < 10; ++i) values[i] = values[i - 1];
#endif
  return total == 45 ? 0 : 1;
}
