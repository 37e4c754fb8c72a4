// A dump holds all that the passes need: pcc-opt makes the same kernel of it as the translator does.
// RUN: env PCC_DUMP_BEFORE=inline-calls %pcc --emit=ir %s -- -std=c++20 > %t.kernel 2> %t.ir
// RUN: FileCheck %s --check-prefix=KERNEL < %t.kernel
// RUN: %pcc-opt --pipeline %t.ir | grep -v ^// | diff %t.kernel -
// KERNEL: kernel total_line
// KERNEL: accumulator

// What --emit=ir prints can be scheduled.
// RUN: %pcc-opt --schedule=cpu/serial-tasks %t.kernel | FileCheck %s --check-prefix=STEP
// STEP: writes_partials

// The dump for a late pass starts before the loop is isolated, and names the passes from there on.
// RUN: env PCC_DUMP_BEFORE=outline-kernel %pcc --emit=ir %s -- -std=c++20 > /dev/null 2> %t.late.ir
// RUN: head -1 %t.late.ir | grep -o -e '--passes=isolate-loop,.*,outline-kernel$' > %t.option
// RUN: %pcc-opt $(cat %t.option) %t.late.ir | grep -v ^// | diff %t.kernel -

// RUN: env PCC_DUMP_BEFORE=nothing PCC_DEBUG_PASSES=1 %pcc --emit=ir %s -- -std=c++20 2>&1 | FileCheck %s --check-prefix=DEBUG
// DEBUG: warning: PCC_DUMP_BEFORE names 'nothing', which is no pass
// DEBUG: // after count-loops
// DEBUG-NEXT: region total_line

static double square(double x) { return x * x; }

double total(const double* a, double* b, int n, int m) {
  double sum = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    double parts[2] = {};
    for (int j = 0; j < m; ++j) parts[j & 1] += square(a[i * m + j]);
    sum += b[i] = square(parts[0] - parts[1]);
  }
  return sum;
}
