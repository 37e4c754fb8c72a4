#include "device/batch.hpp"

#include <algorithm>

namespace pcc::runtime {

void batch::add(const command& work) {
  if (size_ == commands_.size()) commands_.emplace_back();
  kept_command& kept = commands_[size_];
  kept.entry = work.entry;
  kept.groups = work.groups;
  kept.local = work.local;
  kept.local_bytes = work.local_bytes;
  kept.memory.assign(work.memory.begin(), work.memory.end());
  kept.scalars.assign(work.scalars.begin(), work.scalars.end());
  kept.scalar_sizes.assign(work.scalar_sizes, work.scalar_sizes + work.scalars.size());
  ++size_;
}

void batch::submit(driver& backend, int queue) {
  constexpr std::size_t shortest_replay = 3;
  const std::span<const kept_command> commands(commands_.data(), std::exchange(size_, 0));
  if (commands.size() >= shortest_replay && replay_if_seen(backend, queue, commands)) return;
  for (const kept_command& each : commands) backend.launch(queue, each.view());
}

bool batch::replay_if_seen(driver& backend, int queue, std::span<const kept_command> commands) {
  constexpr std::size_t most_sequences = 32;
  const auto found = std::ranges::find_if(seen_, [&](const sequence& each) {
    return std::ranges::equal(each.commands, commands, {}, &kept_command::entry, &kept_command::entry);
  });
  if (found == seen_.end()) {
    if (seen_.size() == most_sequences) seen_.pop_back();
    seen_.insert(seen_.begin(), sequence{{commands.begin(), commands.end()}});
    return false;
  }
  std::rotate(seen_.begin(), found, found + 1);
  sequence& known = seen_.front();
  try {
    for (std::size_t k = 0; k < commands.size(); ++k) {
      if (known.commands[k] == commands[k]) continue;
      known.commands[k] = commands[k];
      if (known.prepared) known.prepared->update(k, known.commands[k].view());
    }
    if (!known.prepared) {
      std::vector<command> views(commands.size());
      std::ranges::transform(known.commands, views.begin(), &kept_command::view);
      known.prepared = backend.make_replay(views);
    }
    known.prepared->launch(queue);
    return true;
  } catch (const error&) {
    // Nothing has run. Single launches do the same work, or say which of them is at fault.
    seen_.erase(seen_.begin());
    return false;
  }
}

} // namespace pcc::runtime
