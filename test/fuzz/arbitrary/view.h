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
  U *a, *b, *c, *shuffled, *repeating, *once_repeated, *previous;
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
