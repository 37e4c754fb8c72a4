#pragma once

#include "memory/access_region.hpp"

#include <pcc/graph.hpp>

namespace pcc::runtime {

/// Notes a loop or a task for `graphviz`.
void add_to_graph(detail::graph_record& record, detail::graph_record::node added,
                  std::span<const access_region> regions);

} // namespace pcc::runtime
