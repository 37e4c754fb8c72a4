/* The world as a program in C sees it, and the helpers through which it may reach that data. */
#pragma once

#ifdef __cplusplus
extern "C" {
#else
#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned U;

struct fields {
  U low : 5, high : 11;
};
struct table {
  U* cells;
};

static inline U* element(U all[], long k) { return &all[k]; }
static inline U* cell(int width, U rows[][width], long k) { return &rows[k / width][k % width]; }

static U tripled(U x) { return 3 * x; }
static U flipped(U x) { return ~x; }
static U branch_out(U x, U depth) {
  return depth ? branch_out(x + 1, depth - 1) * 3 + branch_out(x / 7, depth / 4) : x;
}
static void add_in_steps(U* to, U amount) {
  if (amount >= 16) add_in_steps(to, amount / 16);
  *to += amount % 16;
}
static U through_heap(U x, U count) {
  U* copies = calloc(count + 1, sizeof *copies);
  copies[x % (count + 1)] = x;
  x += copies[count / 2];
  free(copies);
  return x;
}

#define generic_min(a, b) ((a) < (b) ? (a) : (b))
#define generic_max(a, b) ((a) < (b) ? (b) : (a))
#define generic_swap(a, b)                                                                                             \
  ({                                                                                                                   \
    U *one = &(a), *other = &(b), held = *one;                                                                         \
    *one = *other, *other = held;                                                                                      \
  })
#define w (*seen)
#endif

struct view {
  int n;
  long far;
  U *a, *b, *c, *shuffled, *repeating, *once_repeated, *previous, *output, *bins;
  bool* flags;
  struct fields* packed;
  unsigned long* words;
  U s, t;
};

/* Prints a verdict for the program, if its seed is at least `first`. */
void compare_in_c(int first, int seed, void (*serial)(struct view*), void (*marked)(struct view*));

#ifdef __cplusplus
}
#endif
