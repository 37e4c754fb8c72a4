#include "api/serial.hpp"

#include "memory/host_access.hpp"
#include "support/statistics.hpp"

namespace pcc::runtime {

bool leave_to_program(const loaded_loop& loop) {
  if (!loop.table.grid.empty() && (loop.table.grid[0].flags & PCC_GRID_COOPERATES) != 0) return false;
  await_jobs_on_exposed_memory();
  if ((loop.kernel.flags & PCC_FUSED) == 0) count_serial_launch();
  return true;
}

} // namespace pcc::runtime
