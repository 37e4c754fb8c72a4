// Pageable memory is staged through pinned memory: the driver copies it at an eighth of the speed.
#include "memory/transfer.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/devices.hpp"
#include "memory/faults.hpp"
#include "memory/forced_access.hpp"
#include "support/critical_section.hpp"
#include "support/statistics.hpp"

#include <bit>
#include <cstring>
#include <future>
#include <optional>

namespace pcc::runtime {
namespace {

constexpr std::int64_t short_copy = 256 << 10, longest_piece = 4 << 20, longest_pitch = 1 << 30;

/// One thread copies 3 to 7 GB a second, and a link takes 50.
std::int64_t threads_for(std::int64_t bytes) {
  constexpr std::int64_t most_threads = 16;
  return bytes < 2 * short_copy ? 1
                                : std::min({bytes / (is_serving_faults() ? 4 * short_copy : short_copy) + 1,
                                            most_threads, std::int64_t{cpu::threads()}});
}

/// With a second pool of OpenMP threads, libgomp would stop spinning in the program's own regions.
template <class Task> void on_threads(std::int64_t count, const Task& task) {
  if (!is_serving_faults()) return cpu::for_each(count, task);
  std::vector<std::future<void>> others;
  for (std::int64_t number = 1; number < count; ++number)
    others.push_back(std::async(std::launch::async | std::launch::deferred, task, number));
  task(0);
  for (std::future<void>& each : others) each.get();
}

/// What one command copies.
struct piece {
  std::int64_t first = 0, width = 0, count = 1, pitch = 0;

  [[nodiscard]] std::int64_t bytes() const { return width * count; }
  [[nodiscard]] rows shape() const { return {std::size_t(width), std::size_t(count), std::size_t(pitch)}; }
  [[nodiscard]] range hull() const { return {first, first + (count - 1) * pitch + width}; }
  /// Calls `visit(address, offset in the packed piece)`.
  template <class Visit> void for_each_row(const Visit& visit) const {
    for (std::int64_t row = 0; row < count; ++row) visit(first + row * pitch, row * width);
  }
};

/// Cuts long ranges, and gathers evenly spaced ones of equal length.
template <class Visit> void cut_into_pieces(const range_set& bytes, std::int64_t piece_bytes, const Visit& visit) {
  for (const range* next = bytes.begin(); next != bytes.end();) {
    const range first = *next++;
    if (first.size() > piece_bytes) {
      for (std::int64_t low = first.low; low < first.high; low += piece_bytes)
        visit(piece{low, std::min(piece_bytes, first.high - low), 1, piece_bytes});
      continue;
    }
    piece run{first.low, first.size(), 1, next == bytes.end() ? first.size() : next->low - first.low};
    for (; next != bytes.end() && next->size() == run.width && next->low == run.first + run.count * run.pitch &&
           run.pitch <= longest_pitch && run.bytes() + run.width <= piece_bytes;
         ++next)
      ++run.count;
    visit(run);
  }
}

/// Each thread takes the next piece when it is free, so one that the system holds up delays no other.
template <class Visit> void for_each_piece(const range_set& bytes, const Visit& visit) {
  const std::int64_t threads = threads_for(bytes.bytes());
  if (threads == 1) return cut_into_pieces(bytes, longest_piece, visit);
  // Powers of two, so that the pool of pinned memory has few sizes.
  const auto share = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bytes.bytes() / threads / 4)));
  std::vector<piece> pieces;
  cut_into_pieces(bytes, std::clamp(share, short_copy, longest_piece),
                  [&](const piece& next) { pieces.push_back(next); });
  std::atomic<std::size_t> taken = 0;
  on_threads(threads, [&, caller = profiled_loop()](std::int64_t /*thread*/) {
    const working_for charged(caller);
    const critical_scope for_the_caller;
    for (std::size_t k = taken++; k < pieces.size(); k = taken++) visit(pieces[k]);
  });
}

/// Hands each row to `store(address, staged bytes, length)` as it arrives.
template <class Store> void fetch(const mirror& from, const range_set& bytes, const Store& store) {
  if (bytes.empty()) return;
  device& home = *from.home;
  const ticket written = from.memory->history.write;
  const bool is_short = bytes.bytes() <= short_copy;
  const int queue = is_short && home.queues.is_latest(written) ? written.queue : download_queue;
  for_each_piece(bytes, [&](const piece& next) {
    const pooled staging = home.pinned.take(next.bytes());
    char* staged = staging->allocation->host;
    const std::array touches{touch{&from.memory->history, false}, touch{&staging->history, true}};
    const ticket copied = home.queues.transfer(deed::download, next.bytes(), queue, touches, [&] {
      home.backend->download(queue, staged, from.at(next.first), next.shape());
    });
    if (!is_short) home.queues.mark(copied);
    home.queues.wait(copied);
    next.for_each_row([&](std::int64_t at, std::int64_t offset) { store(at, staged + offset, next.width); });
    count_transfer(direction::to_host, next.bytes());
  });
}

/// Copies a few long ranges between locked pages and the device, and waits. False if they must be staged.
bool copy_directly(deed way, const mirror& data, const range_set& bytes) {
  // A driver may make a short copy with the processor, which would fault.
  if (!data.pages || bytes.empty() || std::ranges::any_of(bytes, [](range each) { return each.size() <= short_copy; }))
    return false;
  device& home = *data.home;
  const bool is_upload = way == deed::upload;
  const int queue = is_upload ? upload_queue : download_queue;
  const touch used{&data.memory->history, is_upload};
  return data.pages->try_copy(bytes.bytes(), [&] {
    for (const range& each : bytes) {
      const rows shape{std::size_t(each.size()), 1, std::size_t(each.size())};
      home.queues.wait(home.queues.transfer(way, each.size(), queue, {&used, 1}, [&] {
        if (is_upload) home.backend->upload(queue, data.at(each.low), pointer_to(each.low), shape);
        else home.backend->download(queue, pointer_to(each.low), data.at(each.low), shape);
      }));
      count_transfer(is_upload ? direction::to_device : direction::to_host, each.size());
    }
  });
}

bool download_aside(const mirror& from, range pages) {
  const pages_aside aside(pages);
  if (aside.find(pages.low) == nullptr) return false;
  fetch(from, pages,
        [&](std::int64_t at, const char* staged, std::int64_t length) { std::memcpy(aside.find(at), staged, length); });
  return true;
}

/// Pages that were never written read as zeros, and take no memory for it.
bool is_long_run_of_zeros(range bytes) {
  constexpr std::int64_t shortest_fill = 16 << 10;
  const char* first = pointer_to(bytes.low);
  return bytes.size() >= shortest_fill && *first == 0 && std::memcmp(first, first + 1, bytes.size() - 1) == 0;
}

} // namespace

std::int64_t upload(const mirror& to, const range_set& bytes, int queue, std::int64_t shift) {
  if (shift == 0 && copy_directly(deed::upload, to, bytes)) return bytes.bytes();
  device& home = *to.home;
  std::atomic<std::int64_t> moved = 0;
  if (bytes.bytes() > short_copy) queue = upload_queue;
  for_each_piece(bytes, [&](const piece& next) {
    std::optional<forced_access> closed;
    if (shift == 0 && !to.guard->is_readable(next.hull())) closed.emplace();
    if (!closed && next.count == 1 && is_long_run_of_zeros(next.hull().shifted(shift)))
      return fill_with_zeros(to, next.hull(), queue);
    const pooled staging = home.pinned.take(next.bytes());
    char* staged = staging->allocation->host;
    next.for_each_row([&](std::int64_t at, std::int64_t offset) {
      if (closed) closed->read(staged + offset, {at, at + next.width});
      else std::memcpy(staged + offset, pointer_to(at + shift), next.width);
    });
    const std::array touches{touch{&to.memory->history, true}, touch{&staging->history, false}};
    const ticket copied = home.queues.transfer(deed::upload, next.bytes(), queue, touches, [&] {
      home.backend->upload(queue, to.at(next.first), staged, next.shape());
    });
    if (queue == upload_queue) home.queues.mark(copied);
    count_transfer(direction::to_device, next.bytes());
    moved += next.bytes();
  });
  return moved;
}

void fill_with_zeros(const mirror& to, const range_set& bytes, int queue) {
  const touch written{&to.memory->history, true};
  for (const range& each : bytes)
    to.home->queues.submit(queue, {&written, 1}, [&] { to.home->backend->zero(queue, to.at(each.low), each.size()); });
}

void copy_on_device(const mirror& to, const mirror& from, range bytes) {
  if (bytes.empty()) return;
  device& home = *to.home;
  const std::array touches{touch{&to.memory->history, true}, touch{&from.memory->history, false}};
  const int queue = home.queues.choose_queue(touches, false);
  home.queues.submit(queue, touches,
                     [&] { home.backend->copy(queue, to.at(bytes.low), from.at(bytes.low), bytes.size()); });
}

void copy_between_devices(const mirror& to, const mirror& from, const range_set& bytes) {
  from.home->queues.wait(from.memory->history.write);
  const touch written{&to.memory->history, true};
  for (const range& each : bytes)
    to.home->queues.transfer(deed::upload, each.size(), upload_queue, {&written, 1}, [&] {
      to.home->backend->copy_from(upload_queue, to.at(each.low), *from.home->backend, from.at(each.low), each.size());
    });
  to.home->queues.wait(to.memory->history.write);
}

void download(const mirror& from, const range_set& bytes) {
  if (copy_directly(deed::download, from, bytes)) return;
  range_set rest = bytes;
  for (const range& each : bytes) {
    const range middle = inner_huge_pages(each);
    if (middle.size() >= 2 * huge_page_size && from.guard->is_all_closed(middle) && download_aside(from, middle))
      rest -= middle;
  }
  std::optional<forced_access> closed;
  if (!from.guard->is_writable(rest.hull())) closed.emplace();
  fetch(from, rest, [&](std::int64_t at, const char* staged, std::int64_t length) {
    if (closed && !from.guard->is_writable({at, at + length})) closed->write({at, at + length}, staged);
    else std::memcpy(pointer_to(at), staged, length);
  });
}

void download_changes(const mirror& from, const range_set& bytes, std::int64_t shift) {
  fetch(from, bytes, [&](std::int64_t at, const char* staged, std::int64_t length) {
    store_changes(pointer_to(at), staged, pointer_to(at + shift), length);
  });
}

void store_changes(char* to, const char* now, const char* before, std::int64_t length) {
  constexpr std::uint64_t ones = 0x0101010101010101, high_bits = ones << 7;
  const auto bytewise = [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t k = first; k < end; ++k)
      if (now[k] != before[k]) to[k] = now[k];
  };
  std::int64_t at = 0;
  for (; at + 8 <= length; at += 8) {
    std::uint64_t new_word = 0, old_word = 0;
    std::memcpy(&new_word, now + at, 8);
    std::memcpy(&old_word, before + at, 8);
    const std::uint64_t difference = new_word ^ old_word;
    const bool all_differ = ((difference - ones) & ~difference & high_bits) == 0;
    if (all_differ) std::memcpy(to + at, &new_word, 8);
    else if (difference != 0) bytewise(at, at + 8);
  }
  bytewise(at, length);
}

void copy_on_host(char* to, const char* from, std::int64_t bytes) {
  const std::int64_t parts = threads_for(bytes);
  cpu::for_each(parts, [&](std::int64_t part) {
    const critical_scope for_the_caller;
    const std::int64_t first = bytes * part / parts;
    std::memcpy(to + first, from + first, bytes * (part + 1) / parts - first);
  });
}

} // namespace pcc::runtime
