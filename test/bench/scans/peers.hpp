// Scans, filters, searches and sorts from libraries. Each works on the peer's memory.
#pragma once

#ifdef __CUDACC__
#define BENCH_ANYWHERE __host__ __device__
#else
#define BENCH_ANYWHERE
#endif

struct record {
  int key, payload;
};

struct by_key {
  BENCH_ANYWHERE bool operator()(const record& a, const record& b) const { return a.key < b.key; }
};
struct is_even {
  BENCH_ANYWHERE bool operator()(int x) const { return x % 2 == 0; }
};
struct is_negative {
  BENCH_ANYWHERE bool operator()(int x) const { return x < 0; }
};
struct scramble {
  BENCH_ANYWHERE int operator()(int x) const { return (x * 3) + (x >> 2); }
};

void peer_prefix_sum(int* sums, const int* x, int n);
int peer_filter(int* kept, const int* x, int n);
/// `mapped` and `kept` have room for `n` values.
long peer_pipeline(int* mapped, int* kept, const int* x, int n);
int peer_find(const int* x, int n);
/// These sort a copy.
void peer_sort(int* sorted, const int* x, int n);
void peer_sort(record* sorted, const record* x, int n);
