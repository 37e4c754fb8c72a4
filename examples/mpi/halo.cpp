/// Halo exchange: spread a stencil over several machines, and move only the rows at the borders.
///
/// Each rank keeps a band of the plate in a pcc::buffer, with one more row above and below. A slice's view() fetches
/// just that row from the device for MPI to send, and overwrite() takes a row in without fetching anything.
///
/// Run:  examples/mpi/run 2 halo
/// See:  docs/mpi.md
#include <pcc/pcc.hpp>

#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <numbers>

constexpr int width = 512, rows = 256; // for each rank

void relax(const pcc::buffer<double>& now, pcc::buffer<double>& next) {
  [[parallel]] for (int y = 1; y <= rows; ++y)
    for (int x = 0; x < width; ++x) {
      const int at = y * width + x, left = y * width + (x + width - 1) % width, right = y * width + (x + 1) % width;
      next[at] = (now[at - width] + now[at + width] + now[left] + now[right]) / 4;
    }
}

void pass_row(pcc::buffer<double>& band, int sent_row, int to, int received_row, int from) {
  const pcc::view sent = band.slice(sent_row * width, width).view();
  const pcc::view received = band.slice(received_row * width, width).overwrite();
  MPI_Sendrecv(sent.data(), width, MPI_DOUBLE, to, 0, received.data(), width, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  int thread_support = 0; // pcc has threads of its own, which never call MPI
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks; // the plate wraps around

  // A sine keeps its shape under this stencil, and shrinks by a known factor in each step.
  const double angle = 2 * std::numbers::pi * 5 / (rows * ranks);
  const auto wave = [&](int index) {
    const int row = rank * rows + index / width;
    return std::sin(angle * row);
  };
  pcc::buffer<double> now((rows + 2) * width), next(now.size());
  [[parallel]] for (int i = width; i < (rows + 1) * width; ++i)
    now[i] = wave(i);

  const int steps = 50;
  for (int step = 0; step < steps; ++step) {
    pass_row(now, 1, above, rows + 1, below);
    pass_row(now, rows, below, 0, above);
    relax(now, next);
    now.swap(next);
  }

  const double shrunk = std::pow((1 + std::cos(angle)) / 2, steps);
  double error = 0;
  [[parallel]] for (int i = width; i < (rows + 1) * width; ++i)
    error += std::abs(now[i] - shrunk * wave(i));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d steps on %d ranks; the errors add up to %.1e\n", steps, ranks, error);
  MPI_Finalize();
  return error < 1e-6 ? 0 : 1;
}
