// A file that only g++ takes still builds with --openmp. One that is wrong for g++ too gets g++'s errors.
// RUN: env PCC_CXX=g++ %pcc-c++ --openmp %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: %t
// RUN: env PCC_CXX=g++ not %pcc-c++ --openmp -DWRONG %s -o %t 2>&1 | grep 'error: .*undeclared'

int main(int columns, char**) {
  double cells[4] = {};
  // CHECK: foreign.cpp: warning: the loops of this file stay OpenMP, since Clang cannot compile it
  // CHECK-NEXT: foreign.cpp:[[@LINE+1]]:{{[0-9]+}}: note: variable-sized object may not be initialized
  double steps[columns] = {1};
#pragma omp parallel for
  for (int i = 0; i < 4; ++i) cells[i] = i * steps[0];
#ifdef WRONG
  undeclared();
#endif
  return cells[3] == 3 ? 0 : 1;
}
