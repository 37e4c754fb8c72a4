#include "execute/graph.hpp"

#include "device/thread_state.hpp"
#include "support/failure.hpp"
#include "support/messages.hpp"

#include <set>

namespace pcc::runtime {

void add_to_graph(detail::graph_record& record, detail::graph_record::node added,
                  std::span<const access_region> regions) {
  constexpr std::size_t most_nodes = 10'000;
  if (record.nodes.size() == most_nodes) return;
  for (const access_region& each : regions) {
    const range bytes = each.where.hull();
    record.regions.push_back({record.nodes.size(), std::size_t(bytes.low), std::size_t(bytes.high), each.writes});
  }
  record.nodes.push_back(added);
}

namespace {

std::string quoted(const std::string& text) {
  std::string result = "\"";
  for (const char each : text) {
    if (each == '"' || each == '\\' || each == '\n') result += '\\';
    result += each == '\n' ? 'n' : each;
  }
  return result + '"';
}

/// Each use follows the latest writers of its bytes. A write also follows the readers since then.
std::set<std::pair<std::size_t, std::size_t>> dependences(const detail::graph_record& record) {
  const auto bytes_of = [](const auto& one) { return range{std::int64_t(one.low), std::int64_t(one.high)}; };
  std::set<std::pair<std::size_t, std::size_t>> edges;
  for (auto later = record.regions.begin(); later != record.regions.end(); ++later) {
    range_set open = bytes_of(*later);
    for (auto earlier = std::make_reverse_iterator(later); earlier != record.regions.rend() && !open.empty();
         ++earlier) {
      if (earlier->node == later->node || !open.overlaps(bytes_of(*earlier))) continue;
      if (earlier->writes || later->writes) edges.emplace(earlier->node, later->node);
      if (earlier->writes) open -= bytes_of(*earlier);
    }
  }
  return edges;
}

} // namespace
} // namespace pcc::runtime

namespace pcc::detail {

using namespace runtime;

graph_scope::graph_scope(graph_record& record) {
  thread_state& thread = this_thread();
  // While one thread is in a graph, others simply call the callable.
  if (thread.graph != nullptr || std::atomic_ref(record.busy).exchange(true)) return;
  record.nodes.clear();
  record.regions.clear();
  thread.graph = record_ = &record;
}

graph_scope::~graph_scope() {
  if (record_ == nullptr) return;
  thread_state& thread = this_thread();
  thread.graph = nullptr;
  std::atomic_ref(record_->busy).store(false);
  if (runtime::device* target = std::exchange(thread.batching_on, nullptr))
    record_failure_of([&] { target->queues.flush(); });
}

std::string graphviz(const graph_record& record) {
  std::string text = "digraph {\n  node [shape=box];\n";
  for (std::size_t k = 0; k < record.nodes.size(); ++k) {
    const graph_record::node& each = record.nodes[k];
    const std::string place = each.file == nullptr ? "" : concat("\n", each.file, ":", each.line);
    text += concat("  ", k, " [label=", runtime::quoted(each.name + place), "];\n");
  }
  for (const auto& [earlier, later] : dependences(record)) text += concat("  ", earlier, " -> ", later, ";\n");
  return text + "}\n";
}

} // namespace pcc::detail
