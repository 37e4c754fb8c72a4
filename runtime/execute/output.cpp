// Where kernels record their calls of printf and the like, and the replay of those on the host.
#include "execute/output.hpp"

#include "support/messages.hpp"
#include "support/process.hpp"

#include <pcc/buffer.hpp>

#include <algorithm>
#include <list>
#include <mutex>
#include <vector>

namespace pcc::runtime {
namespace {

constexpr std::size_t head_slots = PCC_OUTPUT_HEAD / sizeof(pcc_slot);

/// A buffer stays on the device, so only the part that was used moves.
class output_pool {
public:
  buffer<pcc_slot>* take(std::size_t slots) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(idle_, slots, &buffer<pcc_slot>::size);
    if (found == idle_.end()) return &all_.emplace_back(slots);
    buffer<pcc_slot>* taken = *found;
    idle_.erase(found);
    return taken;
  }

  void give_back(buffer<pcc_slot>* output) {
    if (std::as_const(*output).slice(0, 1).view()[0] != 0)
      std::ranges::fill(output->slice(0, head_slots).overwrite(), 0);
    const std::lock_guard lock(mutex_);
    idle_.push_back(output);
  }

  void drop_idle() {
    const std::lock_guard lock(mutex_);
    all_.remove_if([&](const buffer<pcc_slot>& each) { return std::erase(idle_, &each) != 0; });
  }

private:
  std::mutex mutex_;
  std::list<buffer<pcc_slot>> all_;
  std::vector<buffer<pcc_slot>*> idle_;
};

thread_local buffer<pcc_slot>* open_output = nullptr;

void close_output() {
  if (open_output != nullptr) immortal<output_pool>().give_back(std::exchange(open_output, nullptr));
}

} // namespace

void drop_idle_output() { immortal<output_pool>().drop_idle(); }

} // namespace pcc::runtime

pcc_i64 pcc_open_output(pcc_i64 bytes) {
  using namespace pcc::runtime;
  close_output();
  open_output = immortal<output_pool>().take(bytes / sizeof(pcc_slot));
  // Its own data() would have the buffer watched.
  return reinterpret_cast<pcc_i64>(open_output->slice(0, 0).view().data());
}

void pcc_replay_output(const pcc_kernel* kernel, void (*replay)(const pcc_slot*), pcc_i64 last) {
  using namespace pcc::runtime;
  const std::size_t room = open_output->size() - head_slots;
  const std::size_t wanted = open_output->slice(0, 1).view()[0] / sizeof(pcc_slot);
  std::vector<pcc_slot> slots;
  if (wanted != 0) {
    const auto used = open_output->slice(head_slots, std::min(wanted, room)).view();
    // `replay` reads as many slots as the kernel's longest record has.
    slots.resize(used.size() + (PCC_LARGEST_RECORD / sizeof(pcc_slot)));
    std::ranges::copy(used, slots.begin());
  }
  close_output();

  // The first record that did not fit was never written, so after an overflow the last ones are in doubt.
  const std::size_t end = wanted > room ? room - PCC_LARGEST_RECORD / sizeof(pcc_slot) : wanted;
  std::vector<const pcc_slot*> records;
  for (std::size_t at = 0; at < end; at += slots[at + 1] / sizeof(pcc_slot))
    if (static_cast<pcc_i64>(slots[at]) <= last) records.push_back(&slots[at]);
  std::ranges::stable_sort(records, {}, [](const pcc_slot* record) { return record[0]; });
  for (const pcc_slot* record : records) replay(record);
  if (wanted > room)
    throw pcc::error(concat(location(*kernel), "some of this kernel's output is lost: its calls took ",
                            wanted * sizeof(pcc_slot), " bytes to record, and the limit is ", room * sizeof(pcc_slot),
                            "; print less in one launch"));
}
