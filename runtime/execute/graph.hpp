#pragma once

#include "memory/use.hpp"

#include <pcc/graph.hpp>

namespace pcc::runtime {

/// Notes a loop or a task for `graphviz`.
void add_to_graph(detail::graph_record& record, detail::graph_record::node added, std::span<const use> uses);

} // namespace pcc::runtime
