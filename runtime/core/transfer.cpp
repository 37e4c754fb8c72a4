// Pageable memory is staged through pinned memory: the driver copies it at an eighth of the speed.
#include "core/transfer.hpp"

#include "backends/cpu/cpu.hpp"
#include "core/devices.hpp"
#include "core/reports.hpp"

#include <cstring>
#include <optional>

namespace pcc::runtime {
namespace {

constexpr std::int64_t piece_bytes = 8 << 20, short_copy = 256 << 10, longest_pitch = 1 << 30;

/// What one command copies.
struct piece {
  std::int64_t first = 0, width = 0, count = 1, pitch = 0;

  [[nodiscard]] std::int64_t bytes() const { return width * count; }
  [[nodiscard]] rows shape() const { return {std::size_t(width), std::size_t(count), std::size_t(pitch)}; }
};

/// Cuts long ranges, and gathers evenly spaced ones of equal length.
template <class Visit> void for_each_piece(const range_set& bytes, const Visit& visit) {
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

/// Calls `visit(address, offset in the packed piece, length)` for all of a piece, from several threads if it is long.
template <class Visit> void for_each_stretch(const piece& whole, const Visit& visit) {
  constexpr std::int64_t most_threads = 8;
  const std::int64_t total = whole.bytes();
  const std::int64_t parts =
      total < 2 * short_copy ? 1 : std::min({total / short_copy, most_threads, cpu::threads() + 0L});
  cpu::for_each(parts, [&](std::int64_t part) {
    const std::int64_t end = total * (part + 1) / parts;
    for (std::int64_t offset = total * part / parts; offset < end;) {
      const std::int64_t column = offset % whole.width, length = std::min(whole.width - column, end - offset);
      visit(whole.first + offset / whole.width * whole.pitch + column, offset, length);
      offset += length;
    }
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

/// Keeps a few pieces in flight, and hands each stretch to `store(address, staged bytes, length)` as it arrives.
template <class Store> void fetch(const mirror& from, const range_set& bytes, const Store& store) {
  if (bytes.empty()) return;
  device& home = *from.home;
  const ticket written = from.memory->history.write;
  const bool follows = bytes.bytes() <= short_copy && home.queues.is_latest(written);
  const int queue = follows ? written.queue : download_queue;

  struct flight {
    piece what;
    pooled staging;
  };
  std::array<flight, 3> flights;
  std::size_t count = 0;
  const auto land = [&](flight& arriving) {
    if (!arriving.staging) return;
    home.queues.wait(arriving.staging->history);
    const char* staged = arriving.staging->allocation->host;
    for_each_stretch(arriving.what, [&](std::int64_t at, std::int64_t offset, std::int64_t length) {
      store(at, staged + offset, length);
    });
    count_transfer(direction::to_host, arriving.what.bytes());
    arriving.staging.reset();
  };
  for_each_piece(bytes, [&](const piece& next) {
    flight& slot = flights[count++ % flights.size()];
    land(slot);
    slot = {next, home.pinned.take(next.bytes())};
    const std::array touches{touch{&from.memory->history, false}, touch{&slot.staging->history, true}};
    const ticket copied = home.queues.transfer(deed::download, next.bytes(), queue, touches, [&] {
      home.backend->download(queue, slot.staging->allocation->host, from.at(next.first), next.shape());
    });
    if (next.bytes() > short_copy) home.queues.mark(copied);
  });
  for (std::size_t k = 0; k < flights.size(); ++k) land(flights[(count + k) % flights.size()]);
}

/// Copies a few long ranges between locked pages and the device, and waits. False if they must be staged.
bool copy_directly(deed way, const mirror& data, const range_set& bytes) {
  if (!data.pages || bytes.empty() || bytes.bytes() <= short_copy * (bytes.end() - bytes.begin())) return false;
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

} // namespace

void upload(const mirror& to, const range_set& bytes, int queue, std::int64_t shift) {
  if (shift == 0 && copy_directly(deed::upload, to, bytes)) return;
  device& home = *to.home;
  if (bytes.bytes() > short_copy) queue = upload_queue;
  for_each_piece(bytes, [&](const piece& next) {
    const pooled staging = home.pinned.take(next.bytes());
    char* staged = staging->allocation->host;
    for_each_stretch(next, [&](std::int64_t at, std::int64_t offset, std::int64_t length) {
      std::memcpy(staged + offset, pointer_to(at + shift), length);
    });
    const std::array touches{touch{&to.memory->history, true}, touch{&staging->history, false}};
    const ticket copied = home.queues.transfer(deed::upload, next.bytes(), queue, touches, [&] {
      home.backend->upload(queue, to.at(next.first), staged, next.shape());
    });
    if (next.bytes() > short_copy) home.queues.mark(copied);
    count_transfer(direction::to_device, next.bytes());
  });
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
  fetch(from, bytes,
        [](std::int64_t at, const char* staged, std::int64_t length) { std::memcpy(pointer_to(at), staged, length); });
}

void download_changes(const mirror& from, const range_set& bytes, std::int64_t shift) {
  fetch(from, bytes, [&](std::int64_t at, const char* staged, std::int64_t length) {
    store_changes(pointer_to(at), staged, pointer_to(at + shift), length);
  });
}

void copy_on_host(char* to, const char* from, std::int64_t bytes) {
  for_each_stretch({0, bytes, 1, bytes}, [&](std::int64_t /*at*/, std::int64_t offset, std::int64_t length) {
    std::memcpy(to + offset, from + offset, length);
  });
}

} // namespace pcc::runtime
