// A function of numbers and pointers to them is lowered once. One that needs the loop around it is inlined at once.
// RUN: env PCC_DUMP_BEFORE=inline-calls %pcc --emit=ir %s -- -std=c++20 2>&1 > /dev/null \
// RUN:   | FileCheck %s --implicit-check-not='{{^function}}'
// RUN: not %pcc --emit=ir %s -- -std=c++20 -DREFUSED 2>&1 | FileCheck %s --check-prefix=REFUSED

// CHECK: function square({{.*}}: f32) -> {{.*}}: f32
float square(float x) { return x * x; }

// CHECK: function fourth(
// CHECK-COUNT-2: call square(
float fourth(float x) { return square(square(x)); }

// CHECK: function put({{.*}}: ptr, {{.*}}: i32, {{.*}}: f32) sites
void put(float* to, int k, float x) { to[k] = x; }

float scale;
float reads_a_global(float x) { return scale * square(x); }

float takes_a_reference(const float& x) { return x; }

// CHECK: region run_line
// CHECK-DAG: call fourth(
// CHECK-DAG: call square(
// CHECK-DAG: call put(
void run(float* a, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) put(a, i, fourth(a[i]) + reads_a_global(a[i]) + takes_a_reference(a[i]));
}

#ifdef REFUSED
// Only a pass finds this, in one of the two copies of `get`, and it knows which.
// REFUSED: [[@LINE+5]]:{{.*}}: note: iteration i{{.*}} reads it here as from[k]
// REFUSED-NOT: 'get' is called here
// REFUSED: [[@LINE+4]]:{{.*}}: error: a device cannot turn an integer into a pointer
// REFUSED: [[@LINE+4]]:{{.*}}: note: 'at' is called here
// REFUSED: [[@LINE+12]]:{{.*}}: note: 'through' is called here
float get(const float* from, int k) { return from[k]; }
float at(long address) { return *reinterpret_cast<const float*>(address); }
float through(long address) { return at(address); }

void shift(float* a, const float* b, int n) {
  [[parallel]] for (int i = 1; i < n; ++i) a[i] = get(b, i) - get(a, i - 1);
}

void gather(float* a, const long* addresses, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    through(0);
    a[i] = through(addresses[i]);
  }
}
#endif
