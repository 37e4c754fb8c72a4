// MPI hands memory to other processes and to network cards, so each call borrows its buffers until it completes.
//
// No header is needed: every implementation's handles are integers or pointers.
#include "memory/host_access.hpp"
#include "memory/interpose/hooks.hpp"
#include "memory/interpose/word_hooks.hpp"
#include "memory/registry.hpp"
#include "support/process.hpp"

#include <map>

namespace pcc::runtime {
namespace {

constexpr std::size_t most_mpi_arguments = 13;
using mpi_call = word_call<most_mpi_arguments>;

using extent_function = int(long type, long* lower_bound, long* extent);
constinit extent_function *type_extent = nullptr, *true_extent = nullptr;
constinit bool has_integer_handles = false;

/// Loans last until their request's handle changes, which for a persistent one is never.
class open_requests {
public:
  void add(long handle, loan lent) {
    const std::lock_guard lock(mutex_);
    loans_.emplace(handle, std::move(lent));
    count_ = loans_.size();
  }
  void complete(long handle) {
    std::vector<table::node_type> ended;
    const std::lock_guard lock(mutex_);
    while (auto next = loans_.extract(handle)) ended.push_back(std::move(next));
    count_ = loans_.size();
  }
  [[nodiscard]] bool empty() const { return count_ == 0; }

private:
  using table = std::multimap<long, loan>;
  process_mutex mutex_;
  table loans_;
  std::atomic<std::size_t> count_ = 0;
};

long request_at(const mpi_call& call, int argument, int index = 0) {
  return has_integer_handles ? call.pointer<int>(argument)[index] : call.pointer<long>(argument)[index];
}

/// Arguments that give a buffer, by their places. Without a count it may be all of its allocation.
struct mpi_buffer {
  int first = -1;
  bool is_written = false;
  int count = -1, type = -1;

  void lend(loan& lent, const mpi_call& call) const {
    if (first < 0) return;
    const std::int64_t start = call[first];
    if (start != 0 && !may_be_tracked({start, start + 1})) return;
    if (count < 0) return lent.add_allocation_at(start, is_written);
    long ignored = 0, stride = 0, offset = 0, width = 0;
    if (int(call[count]) <= 0 || type_extent(call[type], &ignored, &stride) != 0 ||
        true_extent(call[type], &offset, &width) != 0)
      return;
    const range one = range{0, width}.shifted(start + offset);
    lent.add(one.joined(one.shifted(stride * (int(call[count]) - 1))), is_written);
  }
};

enum class completion {
  on_return,
  by_request, ///< `request` is the place of the handle that the call gives.
  unknown,
  of_one, ///< The call may complete the request in its first argument.
  of_many ///< The same for a count and an array.
};

struct mpi_function {
  const char* name;
  mpi_buffer sent, received;
  completion ends = completion::on_return;
  int request = -1;
  callers scope = callers::all;

  [[nodiscard]] long run(const mpi_call& call) const {
    if (ends == completion::of_one) return complete(call, 0, 1);
    if (ends == completion::of_many) return complete(call, 1, int(call[0]));
    if (ends == completion::unknown) {
      for (const int place : {sent.first, received.first})
        if (place >= 0) stop_tracking({call[place], call[place] + 1});
      return call.proceed();
    }
    loan lent;
    sent.lend(lent, call);
    received.lend(lent, call);
    const long result = call.proceed();
    if (ends == completion::by_request && int(result) == 0 && !lent.empty())
      immortal<open_requests>().add(request_at(call, request), std::move(lent));
    return result;
  }

  static long complete(const mpi_call& call, int argument, int count) {
    auto& open = immortal<open_requests>();
    std::vector<long> before(open.empty() || call[argument] == 0 ? 0 : std::max(count, 0));
    for (int k = 0; k < std::ssize(before); ++k) before[k] = request_at(call, argument, k);
    const long result = call.proceed();
    for (int k = 0; k < std::ssize(before); ++k)
      if (request_at(call, argument, k) != before[k]) open.complete(before[k]);
    return result;
  }
};

constexpr mpi_buffer in(int first, int count = -1, int type = -1) { return {first, false, count, type}; }
constexpr mpi_buffer out(int first, int count = -1, int type = -1) { return {first, true, count, type}; }
constexpr mpi_buffer none;
constexpr completion later = completion::by_request, never = completion::unknown;

// clang-format off
constexpr auto mpi_functions = std::to_array<mpi_function>({
    {"MPI_Send", in(0, 1, 2)}, {"MPI_Isend", in(0, 1, 2), none, later, 6}, {"MPI_Send_init", in(0, 1, 2), none, later, 6},
    {"MPI_Ssend", in(0, 1, 2)}, {"MPI_Issend", in(0, 1, 2), none, later, 6}, {"MPI_Ssend_init", in(0, 1, 2), none, later, 6},
    {"MPI_Bsend", in(0, 1, 2)}, {"MPI_Ibsend", in(0, 1, 2), none, later, 6}, {"MPI_Bsend_init", in(0, 1, 2), none, later, 6},
    {"MPI_Rsend", in(0, 1, 2)}, {"MPI_Irsend", in(0, 1, 2), none, later, 6}, {"MPI_Rsend_init", in(0, 1, 2), none, later, 6},
    {"MPI_Recv", out(0, 1, 2)}, {"MPI_Irecv", out(0, 1, 2), none, later, 6}, {"MPI_Recv_init", out(0, 1, 2), none, later, 6},
    {"MPI_Mrecv", out(0, 1, 2)}, {"MPI_Imrecv", out(0, 1, 2), none, later, 4},
    {"MPI_Sendrecv", in(0, 1, 2), out(5, 6, 7)}, {"MPI_Isendrecv", in(0, 1, 2), out(5, 6, 7), later, 11},
    {"MPI_Sendrecv_replace", out(0, 1, 2)}, {"MPI_Isendrecv_replace", out(0, 1, 2), none, later, 8},
    {"MPI_Bcast", out(0, 1, 2)}, {"MPI_Ibcast", out(0, 1, 2), none, later, 5},
    {"MPI_Reduce", in(0, 2, 3), out(1, 2, 3)}, {"MPI_Ireduce", in(0, 2, 3), out(1, 2, 3), later, 7},
    {"MPI_Allreduce", in(0, 2, 3), out(1, 2, 3)}, {"MPI_Iallreduce", in(0, 2, 3), out(1, 2, 3), later, 6},
    {"MPI_Scan", in(0, 2, 3), out(1, 2, 3)}, {"MPI_Iscan", in(0, 2, 3), out(1, 2, 3), later, 6},
    {"MPI_Exscan", in(0, 2, 3), out(1, 2, 3)}, {"MPI_Iexscan", in(0, 2, 3), out(1, 2, 3), later, 6},
    {"MPI_Reduce_scatter", in(0), out(1)}, {"MPI_Ireduce_scatter", in(0), out(1), later, 6},
    {"MPI_Reduce_scatter_block", in(0), out(1)}, {"MPI_Ireduce_scatter_block", in(0), out(1), later, 6},
    {"MPI_Gather", in(0, 1, 2), out(3)}, {"MPI_Igather", in(0, 1, 2), out(3), later, 8},
    {"MPI_Gatherv", in(0, 1, 2), out(3)}, {"MPI_Igatherv", in(0, 1, 2), out(3), later, 9},
    {"MPI_Scatter", in(0), out(3, 4, 5)}, {"MPI_Iscatter", in(0), out(3, 4, 5), later, 8},
    {"MPI_Scatterv", in(0), out(4, 5, 6)}, {"MPI_Iscatterv", in(0), out(4, 5, 6), later, 9},
    {"MPI_Allgather", in(0, 1, 2), out(3)}, {"MPI_Iallgather", in(0, 1, 2), out(3), later, 7},
    {"MPI_Allgatherv", in(0, 1, 2), out(3)}, {"MPI_Iallgatherv", in(0, 1, 2), out(3), later, 8},
    {"MPI_Alltoall", in(0), out(3)}, {"MPI_Ialltoall", in(0), out(3), later, 7},
    {"MPI_Alltoallv", in(0), out(4)}, {"MPI_Ialltoallv", in(0), out(4), later, 9},
    {"MPI_Alltoallw", in(0), out(4)}, {"MPI_Ialltoallw", in(0), out(4), later, 9},
    {"MPI_Neighbor_allgather", in(0, 1, 2), out(3)}, {"MPI_Ineighbor_allgather", in(0, 1, 2), out(3), later, 7},
    {"MPI_Neighbor_allgatherv", in(0, 1, 2), out(3)}, {"MPI_Ineighbor_allgatherv", in(0, 1, 2), out(3), later, 8},
    {"MPI_Neighbor_alltoall", in(0), out(3)}, {"MPI_Ineighbor_alltoall", in(0), out(3), later, 7},
    {"MPI_Neighbor_alltoallv", in(0), out(4)}, {"MPI_Ineighbor_alltoallv", in(0), out(4), later, 9},
    {"MPI_Neighbor_alltoallw", in(0), out(4)}, {"MPI_Ineighbor_alltoallw", in(0), out(4), later, 9},
    {"MPI_File_read", out(1, 2, 3)}, {"MPI_File_iread", out(1, 2, 3), none, later, 4},
    {"MPI_File_read_all", out(1, 2, 3)}, {"MPI_File_iread_all", out(1, 2, 3), none, later, 4},
    {"MPI_File_read_shared", out(1, 2, 3)}, {"MPI_File_iread_shared", out(1, 2, 3), none, later, 4},
    {"MPI_File_read_at", out(2, 3, 4)}, {"MPI_File_iread_at", out(2, 3, 4), none, later, 5},
    {"MPI_File_read_at_all", out(2, 3, 4)}, {"MPI_File_iread_at_all", out(2, 3, 4), none, later, 5},
    {"MPI_File_write", in(1, 2, 3)}, {"MPI_File_iwrite", in(1, 2, 3), none, later, 4},
    {"MPI_File_write_all", in(1, 2, 3)}, {"MPI_File_iwrite_all", in(1, 2, 3), none, later, 4},
    {"MPI_File_write_shared", in(1, 2, 3)}, {"MPI_File_iwrite_shared", in(1, 2, 3), none, later, 4},
    {"MPI_File_write_at", in(2, 3, 4)}, {"MPI_File_iwrite_at", in(2, 3, 4), none, later, 5},
    {"MPI_File_write_at_all", in(2, 3, 4)}, {"MPI_File_iwrite_at_all", in(2, 3, 4), none, later, 5},
    {"MPI_File_read_ordered", out(1, 2, 3)}, {"MPI_File_write_ordered", in(1, 2, 3)},
    {"MPI_File_read_all_begin", out(1), none, never}, {"MPI_File_write_all_begin", in(1), none, never},
    {"MPI_File_read_at_all_begin", out(2), none, never}, {"MPI_File_write_at_all_begin", in(2), none, never},
    {"MPI_File_read_ordered_begin", out(1), none, never}, {"MPI_File_write_ordered_begin", in(1), none, never},
    {"MPI_Win_create", out(0), none, never}, {"MPI_Win_attach", out(1), none, never}, {"MPI_Buffer_attach", out(0), none, never},
    {"MPI_Put", in(0), none, never}, {"MPI_Rput", in(0), none, never}, {"MPI_Get", out(0), none, never}, {"MPI_Rget", out(0), none, never},
    {"MPI_Accumulate", in(0), none, never}, {"MPI_Raccumulate", in(0), none, never},
    {"MPI_Get_accumulate", in(0), out(3), never}, {"MPI_Rget_accumulate", in(0), out(3), never},
    {"MPI_Psend_init", in(0), none, never}, {"MPI_Precv_init", out(0), none, never},
    {"MPI_Bcast_init", out(0), none, never}, {"MPI_Reduce_init", in(0), out(1), never}, {"MPI_Allreduce_init", in(0), out(1), never},
    {"MPI_Allgather_init", in(0), out(3), never}, {"MPI_Alltoall_init", in(0), out(3), never},
    {"MPI_Send_c", in(0)}, {"MPI_Isend_c", in(0), none, later, 6}, {"MPI_Recv_c", out(0)}, {"MPI_Irecv_c", out(0), none, later, 6},
    {"MPI_Sendrecv_c", in(0), out(5)}, {"MPI_Bcast_c", out(0)}, {"MPI_Reduce_c", in(0), out(1)}, {"MPI_Allreduce_c", in(0), out(1)},
    {"MPI_Wait", none, none, completion::of_one}, {"MPI_Test", none, none, completion::of_one},
    {"MPI_Waitall", none, none, completion::of_many}, {"MPI_Testall", none, none, completion::of_many},
    {"MPI_Waitany", none, none, completion::of_many}, {"MPI_Testany", none, none, completion::of_many},
    {"MPI_Waitsome", none, none, completion::of_many}, {"MPI_Testsome", none, none, completion::of_many},
});
// clang-format on

extent_function* extent_function_in(const loaded_object& library, std::string_view name) {
  const std::vector<elf_symbol*> found = library.definitions(name);
  return found.empty()
             ? nullptr
             : reinterpret_cast<extent_function*>(pointer_to(library.base() + std::int64_t(found[0]->st_value)));
}

} // namespace

bool hook_mpi(const object_list& objects) {
  const loaded_object* library = definer_of(objects, "PMPI_Type_get_true_extent");
  if (library == nullptr || true_extent != nullptr) return true;
  type_extent = extent_function_in(*library, "PMPI_Type_get_extent");
  true_extent = extent_function_in(*library, "PMPI_Type_get_true_extent");
  // Only MPICH's family needs no function to give Fortran a handle.
  has_integer_handles =
      library->definitions("MPI_Request_c2f").empty() && library->definitions("MPI_Request_toint").empty();
  return word_hooks<mpi_functions, most_mpi_arguments>::install(objects);
}

} // namespace pcc::runtime
