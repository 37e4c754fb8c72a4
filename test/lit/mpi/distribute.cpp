// Items reach every rank, results come back in order, and a failure stops all ranks at the same item.
//
// REQUIRES: mpirun.mpich
// RUN: %cxx -std=c++20 -Wall -Wextra -Werror -I%include %s $(pkg-config --cflags --libs mpich) -o %t
// RUN: %t
// RUN: mpirun.mpich -n 3 %t
//
// MPI need not buffer a send.
// RUN: env UCX_RNDV_THRESH=0 timeout 120 mpirun.mpich -n 2 %t
#include "../../programs/case.hpp"

#include <pcc/mpi.hpp>

#include <array>
#include <set>

std::string failure_of(const auto& call) try {
  call();
  return "";
} catch (const pcc::error& error) {
  return error.what();
}

int main() {
  const auto same = [](std::size_t item) { return item; };
  REQUIRE(failure_of([&] { (void)pcc::mpi::gather(1, same); }).ends_with("call MPI_Init first"));
  MPI_Init(nullptr, nullptr);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Results this large are not sent until rank 0 asks for them.
  const auto large = [&](std::size_t item) { return std::array<std::size_t, 20'000>{item, std::size_t(rank)}; };
  for (const std::size_t batch : {1, 4})
    for (const std::size_t count : {0, 1, 2, 23}) {
      const auto results = pcc::mpi::gather(rank == 0 ? count : 99, large, {.batch = batch});
      REQUIRE(results.size() == (rank == 0 ? count : 0));
      std::set<std::size_t> workers;
      for (std::size_t item = 0; item < results.size(); ++item) {
        REQUIRE(results[item][0] == item);
        workers.insert(results[item][1]);
      }
      if (results.size() == 23) REQUIRE(std::ssize(workers) == ranks);
    }

  struct without_default {
    explicit without_default(std::size_t item) : item(item) {}
    std::size_t item;
  };
  const auto made = pcc::mpi::gather(3, [](std::size_t item) { return without_default(item); });
  REQUIRE(rank != 0 || made[2].item == 2);

  // The last item goes to a rank that is free, not into the hand of one that is held up. Here that one waits for it.
  const auto overtaking = [&](std::size_t item) {
    if (item == 1) MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (item == 3) MPI_Send(nullptr, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return rank;
  };
  if (ranks == 3) {
    const std::vector<int> workers = pcc::mpi::gather(4, overtaking);
    REQUIRE(rank != 0 || (workers[1] == 1 && workers[3] != 1));
  }

  for (const bool in_work : {true, false})
    for (const std::size_t bad : {5, 7, 30}) {
      std::size_t next = 5;
      const auto check = [&](std::size_t item) { return item < bad ? item : throw std::runtime_error("bad"); };
      const auto work = [&](std::size_t item) { return in_work ? check(item) : item; };
      const auto receive = [&](std::size_t item, std::size_t result) {
        REQUIRE(item == next && result == item);
        next = check(item) + 1;
      };
      const std::string failure = failure_of([&] { pcc::mpi::distribute(5, 1'000'000, work, receive, {.batch = 3}); });
      REQUIRE(failure == "item " + std::to_string(bad) + ": bad");
      REQUIRE(next == (rank == 0 ? bad : 5));
    }

  REQUIRE(failure_of([&] { (void)pcc::mpi::gather(1, same, {.batch = 0}); }).find("at least one") != std::string::npos);
  MPI_Finalize();
  REQUIRE(failure_of([&] { (void)pcc::mpi::gather(1, same); }).ends_with("called already"));
}
