/// \file
/// Running the same sequence of loops many times, cheaply.
#pragma once

#include <pcc/abi.h>

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace pcc {
namespace detail {

// The loops and tasks of a graph's latest call.
struct graph_record {
  struct node {
    const char* name;
    const char* file;
    int line;
  };
  struct access_region {
    std::size_t node;
    std::size_t low, high;
    bool writes;
  };
  std::vector<node> nodes;
  std::vector<access_region> regions;
  bool busy = false;
};

// Collects the calling thread's launches while it lives. Inside another scope, that one collects them.
class PCC_API graph_scope {
public:
  explicit graph_scope(graph_record& record);
  graph_scope(const graph_scope&) = delete;
  graph_scope& operator=(const graph_scope&) = delete;
  ~graph_scope();

private:
  graph_record* record_ = nullptr;
};

PCC_API std::string graphviz(const graph_record& record);

} // namespace detail

/// A callable whose launches are collected and, when they repeat, submitted to the device as one.
template <class Callable> class graph {
public:
  /// Keeps `callable`, and runs nothing yet.
  explicit graph(Callable callable) : callable_(std::move(callable)) {}

  /// Does exactly what calling the callable does. It runs every time, so scalars and buffers may change between calls.
  template <class... Arguments> decltype(auto) operator()(Arguments&&... arguments) {
    const detail::graph_scope scope(record_);
    return callable_(std::forward<Arguments>(arguments)...);
  }
  /// The same, for a callable that can be called as const.
  template <class... Arguments> decltype(auto) operator()(Arguments&&... arguments) const {
    const detail::graph_scope scope(record_);
    return callable_(std::forward<Arguments>(arguments)...);
  }

  /// The loops and tasks of the latest call, and the dependences between them, in Graphviz's `dot` language.
  [[nodiscard]] std::string graphviz() const { return detail::graphviz(record_); }

private:
  Callable callable_;
  mutable detail::graph_record record_;
};

} // namespace pcc
