// MPI sends current data, and what it receives reaches the next loop, also while loops run beside a request.
//
// REQUIRES: mpirun.mpich
// RUN: %pcc-c++ --no-spirv -std=c++20 -O1 %s $(pkg-config --cflags --libs mpich) -o %t
// RUN: env PCC_DEVICE=opencl PCC_STATS=%t.json mpirun.mpich -n 2 %t
// RUN: grep -E '"opencl":[1-9]' %t.json
#include "Inputs/stirred.hpp"

#include <mpi.h>

#include <array>

constexpr int count = stirred::count;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int other = 1 - rank;
  // Both ranks know what the other sends.
  stirred sent, received;
  const auto expect_exchange = [&] {
    received.model = sent.model;
    received.stir();
    REQUIRE(received.is_right());
  };

  sent.stir(), sent.stir(), received.stir();
  for (int turn = 0; turn < 2; ++turn)
    if (turn == rank) MPI_Send(sent.values.data(), count, MPI_UNSIGNED, other, 0, MPI_COMM_WORLD);
    else MPI_Recv(received.values.data(), count, MPI_UNSIGNED, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  expect_exchange();

  constexpr int half = count / 2 + 7;
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(received.stir(), half, MPI_UNSIGNED, other, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(sent.stir(), half, MPI_UNSIGNED, other, 0, MPI_COMM_WORLD, &requests[1]);
  stir(received.values.data() + half, count - half);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  for (int i = 0; i < count; ++i)
    received.model[i] = i < half ? sent.model[i] : received.model[i] * 3 + unsigned(i - half);
  received.stir();
  REQUIRE(received.is_right());

  MPI_Recv_init(received.values.data(), count, MPI_UNSIGNED, other, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(sent.values.data(), count, MPI_UNSIGNED, other, 0, MPI_COMM_WORLD, &requests[1]);
  for (int round = 0; round < 2; ++round) {
    sent.stir(), received.stir();
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    expect_exchange();
  }
  for (MPI_Request& each : requests) MPI_Request_free(&each);

  MPI_Datatype column{};
  MPI_Type_vector(16, 1, count / 16, MPI_UNSIGNED, &column);
  MPI_Type_commit(&column);
  MPI_Sendrecv(sent.stir(), 1, column, other, 0, received.stir(), 1, column, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < count; i += count / 16) received.model[i] = sent.model[i];
  received.stir();
  REQUIRE(received.is_right());

  MPI_Allreduce(sent.stir(), received.stir(), count, MPI_UNSIGNED, MPI_MAX, MPI_COMM_WORLD);
  expect_exchange();
  MPI_Finalize();
}
