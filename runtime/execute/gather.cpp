// For a device, what the loop reaches is packed into one plain array, and the bytes that the kernel changes there are
// put back.
#include "execute/gather.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"
#include "execute/dispatch.hpp"
#include "execute/gpu_start.hpp"
#include "execute/packed_rows.hpp"
#include "execute/placement.hpp"
#include "inspect/overlap.hpp"
#include "inspect/rows.hpp"
#include "memory/host_access.hpp"

namespace pcc::runtime {
namespace {

constexpr double operations_to_pack_a_byte = 50;

using kept_copies = memo<packed_rows, 64>;

int launch_with_rows(const pcc_call& call, const pcc_kernel& kernel, void* base, pcc_i64 size, int flags,
                     std::span<const pcc_i64> table) {
  std::vector<pcc_array> arrays(call.arrays, call.arrays + call.array_count);
  const auto describe = [&](int from_end, void* start, pcc_i64 bytes, int how) {
    const int number = call.array_count - from_end;
    arrays[number].base = start;
    arrays[number].extent = bytes;
    call.accesses[call.access_count - from_end] = {number, how | PCC_UNBOUNDED, kernel.line, 0, 0, 0, 0, 1};
  };
  describe(2, base, size, flags);
  describe(1, const_cast<pcc_i64*>(table.data()), std::int64_t(table.size_bytes()), PCC_READS);
  pcc_call whole = call;
  whole.kernel = &kernel;
  whole.arrays = arrays.data();
  return pcc_launch(&whole);
}

/// Rows that are not known come to the host by faults.
int launch_in_place(const pcc_call& call, const reached_rows* rows) {
  if (rows == nullptr || call.independent_loops == 0) await_jobs_on_exposed_memory();
  if (rows != nullptr) acquire_rows_on_host(rows->all, PCC_READS), acquire_rows_on_host(rows->written, PCC_UPDATES);
  // One segment, in which an address is its own offset.
  constexpr std::array<pcc_i64, 3> identity{1, 0, 0};
  pcc_kernel on_host = *call.kernel;
  on_host.flags |= stays_on_host | (rows == nullptr ? has_unknown_rows : 0);
  return launch_with_rows(call, on_host, nullptr, PCC_ANYWHERE, PCC_READS, identity);
}

int launch_packed(const pcc_call& call, const packed_rows& copy, const range_set& written) {
  const std::vector<char> before(copy.bytes.get(), copy.bytes.get() + (written.empty() ? 0 : copy.size));
  const int flags = written.empty() ? int{PCC_READS} : int{PCC_UPDATES};
  if (launch_with_rows(call, *call.kernel, copy.bytes.get(), copy.size, flags, copy.table) == 0) return 0;
  if (!written.empty()) copy.put_back(written, before.data());
  return 1;
}

/// Throws what check_rows has found for the loop that is being launched, if anything.
void throw_row_report() {
  if (const std::string report = std::exchange(this_thread().row_report, {}); !report.empty()) throw error(report);
}

bool may_skip_gathering(const rows_call& loop) {
  if (!is_vouched_for(*loop.call.kernel)) return false;
  const int placement = current_placement();
  return placement == detail::on_cpu ||
         (placement == detail::automatic &&
          (!may_have_gpu() || loop.call.operations <= operations_to_pack_a_byte * sample_rows(loop).bytes));
}

/// A copy of rows that are only read stays, on the device too, until they are written. Null if the host should run it.
std::shared_ptr<const packed_rows> pack_for_device(const rows_call& loop, const reached_rows& rows) {
  const pcc_call& call = loop.call;
  const int placement = placement_of(*call.kernel);
  const auto bytes = static_cast<double>(rows.all.bytes());
  const bool pays_at_once = placement != detail::automatic || call.operations > operations_to_pack_a_byte * bytes;
  if (placement == detail::on_cpu || (!pays_at_once && !rows.written.empty()) ||
      (placement == detail::automatic && !has_gpu_for(call, bytes)))
    return nullptr;

  auto& known = immortal<kept_copies>();
  const question asked = loop.asked();
  if (auto kept = rows.written.empty() ? known.recall(asked) : nullptr) return kept;
  // A copy that is kept saves packing and moving the rows, however little the loop seems to do.
  witness sources = witness_for(call.operations + bytes);
  const bool keeps = rows.written.empty() && known.is_time_to_keep(asked) && watch_sources(call, rows, sources) &&
                     sources.add(rows.all);
  if (!keeps && !pays_at_once) return nullptr;
  if (keeps) known.prune();
  device* keeper = nullptr;
  if (keeps && placement == detail::automatic) keeper = open_automatic_gpu();
  else if (keeps && team_at(placement) == nullptr) keeper = main_device(placement);
  auto made = std::make_shared<const packed_rows>(rows.all, keeper);
  if (keeps) known.keep(asked, made, std::move(sources));
  return made;
}

} // namespace

void drop_packed_rows() { immortal<kept_copies>().clear(); }

bool launch_gathered(const rows_call& loop, checkpoint* undo) {
  pcc_call& call = loop.call;
  const account_scope counted(&time_account::own);
  throw_row_report();
  // Where a loop must run in order, its addresses may rest on assumptions that have failed.
  if (call.independent_loops == 0 || !admit_inspection(call, PCC_ARRAY_GATHERING))
    return launch_in_place(call, nullptr) != 0;
  const std::shared_ptr<const reached_rows> rows = find_rows(loop, undo == nullptr && may_skip_gathering(loop));
  if (!rows) return launch_in_place(call, nullptr) != 0;
  if (rows->obstacle != nullptr) limit_independence(call, 0, rows->obstacle);
  else if (meets_other_data(call, *rows))
    limit_independence(call, 0, "a pointer that it loads leads into other data that it uses");
  if (undo != nullptr && call.independent_loops > 0) undo->save(rows->written);
  const auto copy = call.independent_loops == 0 ? nullptr : pack_for_device(loop, *rows);
  return (copy ? launch_packed(call, *copy, rows->written) : launch_in_place(call, rows.get())) != 0;
}

} // namespace pcc::runtime
