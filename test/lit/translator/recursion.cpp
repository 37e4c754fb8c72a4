// A call waits for earlier iterations if it leads to shared state through functions that call each other.
// RUN: %pcc --no-spirv %s -- -std=c++20 | grep -v CHECK | FileCheck %s

long score;

struct rally {
  static void ping(int k) {
    if (k > 0) pong(k - 1);
    score = (score * 3 + k) % 1001;
  }
  static void pong(int k) { ping(k); }
  static int odd(int k) { return k == 0 ? 0 : even(k - 1); }
  static int even(int k) { return k == 0 ? 1 : odd(k - 1); }
};

void play(int* parity, int n) {
  [[parallel("cpu")]] for (int k = 0; k < n; ++k) {
    // CHECK: parity[k] = rally::odd(k);
    parity[k] = rally::odd(k);
    // CHECK: (pcc_wait_ordered(), rally::ping(1))
    if (k == 0) rally::ping(1);
    // CHECK: (pcc_wait_ordered(), rally::pong(k % 3))
    else rally::pong(k % 3);
  }
}
