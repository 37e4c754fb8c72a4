// The data of a case, and the printing of its results. The work is in harness.cpp, which is compiled only once.
#pragma once

#include <cstddef>
#include <cstdio>
#include <initializer_list>
#include <type_traits>
#include <vector>

using U = unsigned;
using UC = unsigned char;
using UL = unsigned long;

template <class T> struct padded {
  char before;
  T value;
  short after;
};
template <class T> struct [[gnu::packed]] packed {
  char before;
  T value;
};

/// Where the number is in what an array stores.
struct layout {
  std::size_t stride, offset, size;
  bool is_real, is_signed;
};
template <class T> constexpr layout layout_for(std::size_t stride, std::size_t offset) {
  return {stride, offset, sizeof(T), std::is_floating_point_v<T>, std::is_signed_v<T>};
}
template <class T> inline constexpr layout layout_of = layout_for<T>(sizeof(T), 0);
template <class T> inline constexpr layout layout_of<padded<T>> = layout_for<T>(sizeof(padded<T>), alignof(T));
template <class T> inline constexpr layout layout_of<packed<T>> = layout_for<T>(sizeof(packed<T>), 1);

/// With integers in [-20, 30), or in [0, 50) if they have no sign.
void fill(void* first, int count, const layout& element, U seed);
void show_bytes(char name, const void* first, std::size_t bytes);
void show(const char* name, long double value);

/// Memory with an unmapped page just before it, or just after.
struct fence {
  fence(int count, const layout& element, char name);
  fence(const fence&) = delete;
  fence& operator=(const fence&) = delete;
  ~fence();
  void show() const { show_bytes(name, first, bytes); }

  char *pages, *first;
  std::size_t bytes;
  char name;
};

template <class T> struct fenced : fence {
  fenced(int count, char name) : fence(count, layout_of<T>, name) {}
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(first); }
  [[nodiscard]] std::size_t size() const { return bytes / sizeof(T); }
};

/// A part of another array, which shows it.
template <class T> struct slice {
  T* first;
  int count;
  [[nodiscard]] T* data() const { return first; }
  [[nodiscard]] std::size_t size() const { return count; }
  void show() const {}
};

template <class T> struct in_vector {
  std::vector<T> values;
  char name;
  in_vector(int count, char name);
  ~in_vector();
  void show() const;
};

/// Of 16 elements each.
template <class T> struct in_rows {
  std::vector<std::vector<T>> rows;
  char name;
  in_rows(int count, char name);
  ~in_rows();
  void show() const;
};

/// The value for the current run of the case.
int pick(int small, int medium, int large);
std::vector<int> shuffled(int n);
/// Of n rows with up to m elements each.
std::vector<int> row_starts(int n, int m);
/// pcc cannot see into these.
U unseen(U x);
U unseen_bytes(const void* first, std::size_t bytes);

struct test_case {
  void (*body)();
};

/// The arguments are the number of the first case, and how many runs each gets.
int run_cases(char** arguments, std::initializer_list<test_case> cases);
