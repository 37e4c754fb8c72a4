/// \file
/// Sharing independent items among the ranks of an MPI job. It is not a part of `<pcc/pcc.hpp>`, and a program that
/// includes it links with its own MPI library.
#pragma once

#include <pcc/error.hpp>

#include <mpi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstddef>
#include <cstring>
#include <deque>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace pcc {
namespace mpi {

/// How items are shared out.
struct options {
  std::size_t batch = 1;                  ///< Items handed out at a time. Raise it if one takes under a millisecond.
  MPI_Comm communicator = MPI_COMM_WORLD; ///< The ranks that take part.
};

} // namespace mpi

namespace detail {

// One call of mpi::distribute. Rank 0 hands out batches, and works on items itself between messages.
template <class Result, class Work> class mpi_job {
public:
  mpi_job(Work& work, MPI_Comm ranks) : work_(work) {
    MPI_Comm_dup(ranks, &ranks_); // keeps these messages apart from the program's own
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
  }
  mpi_job(const mpi_job&) = delete;
  mpi_job& operator=(const mpi_job&) = delete;
  ~mpi_job() { MPI_Comm_free(&ranks_); }

  template <class Receive> void run(std::size_t first, std::size_t last, std::size_t batch, Receive& receive) {
    int rank = 0;
    MPI_Comm_rank(ranks_, &rank);
    if (rank != 0) serve();
    else if (batch == 0 || batch > INT_MAX / 2 / sizeof(Result))
      failure_ = "pcc::mpi: a batch needs at least one item, and its results must fit in 1 GiB";
    else lead({first, std::max(first, last)}, batch, receive);
    const range none;
    if (rank == 0)
      for (int other = 1; other < size(); ++other) MPI_Send(&none, sizeof none, MPI_BYTE, other, 0, ranks_);

    int length = static_cast<int>(failure_.size());
    MPI_Bcast(&length, 1, MPI_INT, 0, ranks_);
    failure_.resize(length);
    MPI_Bcast(failure_.data(), length, MPI_CHAR, 0, ranks_);
    if (length > 0) throw error(failure_);
  }

private:
  static constexpr std::size_t most_held = 6;

  struct range {
    std::size_t first = 0, last = 0;

    [[nodiscard]] bool empty() const { return first == last; }
    [[nodiscard]] std::size_t size() const { return last - first; }
    range take(std::size_t count) {
      const std::size_t from = first;
      first += std::min(count, size());
      return {from, first};
    }
  };

  // A batch on its way to a rank. Rank 0 may not wait for that, since the rank may be waiting for its last report to
  // go.
  struct order {
    range items;
    MPI_Request sending = MPI_REQUEST_NULL;
  };

  // A report is the range of items that succeeded, then their results, then the message of one that failed.
  using report = std::string;

  [[nodiscard]] int size() const {
    int count = 0;
    MPI_Comm_size(ranks_, &count);
    return count;
  }

  // What went wrong, or nothing.
  template <class Step> static std::string attempt(std::size_t item, const Step& step) try {
    step();
    return {};
  } catch (const std::exception& problem) {
    return "item " + std::to_string(item) + ": " + problem.what();
  } catch (...) {
    return "item " + std::to_string(item) + ": an exception that is not a std::exception";
  }

  report work_on(range items) {
    report bytes(sizeof items, '\0');
    std::string failure;
    range done{items.first, items.first};
    while (done.last < items.last && failure.empty())
      failure = attempt(done.last, [&] {
        const Result result = work_(std::size_t{done.last});
        bytes.append(reinterpret_cast<const char*>(&result), sizeof result);
        ++done.last;
      });
    std::memcpy(bytes.data(), &done, sizeof done);
    return bytes + failure;
  }

  void serve() {
    MPI_Request sending = MPI_REQUEST_NULL;
    for (report sent;;) {
      range items;
      MPI_Recv(&items, sizeof items, MPI_BYTE, 0, 0, ranks_, MPI_STATUS_IGNORE);
      report next = work_on(items);
      MPI_Wait(&sending, MPI_STATUS_IGNORE);
      if (items.empty()) return;
      sent = std::move(next);
      MPI_Isend(sent.data(), static_cast<int>(sent.size()), MPI_BYTE, 0, 0, ranks_, &sending);
    }
  }

  template <class Receive> void lead(range left, std::size_t batch, Receive& receive) {
    std::size_t next = left.first;
    int awaited = 0;
    std::map<std::size_t, report> arrived;
    // Each rank has batches waiting, so that it is not idle while rank 0 is busy with an item. Towards the end it has
    // fewer, and the last ones go only to ranks that have none, so that all finish together.
    std::vector<std::deque<order>> held(size());
    const auto is_ending = [&] { return left.size() / batch <= held.size() / 2; };
    const auto hand_out = [&](int rank) {
      const std::size_t share = left.size() / batch / held.size();
      if (left.empty() || held[rank].size() >= (is_ending() ? 1 : std::clamp<std::size_t>(share + 1, 2, most_held)))
        return;
      held[rank].push_back({left.take(batch)});
      MPI_Isend(&held[rank].back().items, sizeof(range), MPI_BYTE, rank, 0, ranks_, &held[rank].back().sending);
      ++awaited;
    };
    const auto accept = [&](report bytes) {
      const range items = range_of(bytes);
      if (bytes.size() > results_end(items)) left = {};
      arrived.emplace(items.first, std::move(bytes));
    };

    const range own = left.take(1);
    for (std::size_t round = 0; round < most_held; ++round)
      for (int rank = 1; rank < size(); ++rank) hand_out(rank);
    if (!own.empty()) accept(work_on(own));
    while (true) {
      while (failure_.empty() && arrived.contains(next)) next = deliver(arrived.extract(next).mapped(), receive);
      if (!failure_.empty()) left = {};
      if (left.empty() && awaited == 0) return;

      MPI_Status status;
      bool has_message = true;
      // Ranks with nothing in hand would wait for rank 0 to end its item.
      if (left.empty() || (is_ending() && left.size() > batch && awaited > 0))
        MPI_Probe(MPI_ANY_SOURCE, 0, ranks_, &status);
      else has_message = has_waiting_message(status);
      if (!has_message) {
        accept(work_on(left.take(1)));
        continue;
      }
      accept(collect(status));
      --awaited;
      MPI_Wait(&held[status.MPI_SOURCE].front().sending, MPI_STATUS_IGNORE);
      held[status.MPI_SOURCE].pop_front();
      hand_out(status.MPI_SOURCE);
    }
  }

  // A probe may fail and yet take in a message that the next one finds.
  bool has_waiting_message(MPI_Status& status) {
    int found = 0;
    for (int tries = 0; tries < 3 && found == 0; ++tries) MPI_Iprobe(MPI_ANY_SOURCE, 0, ranks_, &found, &status);
    return found != 0;
  }

  report collect(const MPI_Status& status) {
    int length = 0;
    MPI_Get_count(&status, MPI_BYTE, &length);
    report bytes(length, '\0');
    MPI_Recv(bytes.data(), length, MPI_BYTE, status.MPI_SOURCE, 0, ranks_, MPI_STATUS_IGNORE);
    return bytes;
  }

  static range range_of(const report& bytes) {
    range items;
    std::memcpy(&items, bytes.data(), sizeof items);
    return items;
  }
  static std::size_t results_end(range items) { return sizeof items + items.size() * sizeof(Result); }

  // Gives the item that comes next.
  template <class Receive> std::size_t deliver(const report& bytes, Receive& receive) {
    const range items = range_of(bytes);
    for (std::size_t item = items.first; item < items.last && failure_.empty(); ++item) {
      std::array<char, sizeof(Result)> raw;
      std::memcpy(raw.data(), bytes.data() + results_end({items.first, item}), raw.size());
      auto result = std::bit_cast<Result>(raw);
      failure_ = attempt(item, [&] { receive(std::size_t{item}, result); });
    }
    if (failure_.empty()) failure_ = bytes.substr(results_end(items));
    return items.last;
  }

  Work& work_;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  std::string failure_; // that of the first item, in order, that failed
};

} // namespace detail

namespace mpi {

/// Calls `work(item)` for each item from `first` up to `last`, on whichever rank is free. On rank 0 it calls
/// `receive(item, result)` for each, in order, as the results arrive. A result is copied as bytes.
///
/// Every rank must call this, after `MPI_Init`; the range and the batch size are those that rank 0 gives. If `work` or
/// `receive` throws, all earlier results are still received, no later one is, and every rank throws `pcc::error`.
template <class Work, class Receive>
void distribute(std::size_t first, std::size_t last, Work work, Receive receive, const options& how = {}) {
  using result = std::remove_cvref_t<std::invoke_result_t<Work&, std::size_t>>;
  static_assert(std::is_trivially_copyable_v<result>, "results travel between ranks as bytes");
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0) throw error("pcc::mpi: call MPI_Init first");
  if (ended != 0) throw error("pcc::mpi: MPI_Finalize has been called already");
  detail::mpi_job<result, Work>(work, how.communicator).run(first, last, how.batch, receive);
}

/// As `distribute`, for the items below `count`. Gives all results in order on rank 0, and none on the other ranks.
template <class Work> [[nodiscard]] auto gather(std::size_t count, Work work, const options& how = {}) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Work&, std::size_t>>> results;
  distribute(0, count, std::move(work), [&](std::size_t, const auto& result) { results.push_back(result); }, how);
  return results;
}

} // namespace mpi
} // namespace pcc
