// Finding the buffer that an address belongs to.
#pragma once

#include "support/ranges.hpp"

#include <memory>

namespace pcc::runtime {

struct buffer_storage;

/// Throws pcc::error if some of its memory belongs to another buffer.
void register_buffer(const std::shared_ptr<buffer_storage>& added);
void unregister_buffer(const buffer_storage& removed) noexcept;

/// False if `find_buffer` is sure to find none. It takes no lock.
bool may_be_in_buffer(range bytes);
/// The lowest buffer that overlaps `bytes`, if any. To a host task, the buffers that it was given are plain memory.
std::shared_ptr<buffer_storage> find_buffer(range bytes);
std::vector<std::shared_ptr<buffer_storage>> all_buffers();

} // namespace pcc::runtime
