// Which of a loop's accesses its call lists, and where.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::emit {

/// It leaves out those to gathered memory. A read that a write to the same elements follows shares that write's entry,
/// which spares each launch some work.
class access_table {
public:
  explicit access_table(const parallelise::parallel_loop& loop);

  struct entry {
    std::size_t access = 0;
    bool also_reads = false;
  };
  std::vector<entry> entries;

  std::size_t place_of(std::size_t access) const { return places_.at(access); }

private:
  std::map<std::size_t, std::size_t> places_;
};

} // namespace pcc::emit
