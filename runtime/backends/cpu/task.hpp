// What the parts of the CPU back end share.
#pragma once

#include <cstdint>

namespace pcc::runtime::cpu {

inline constexpr int cache_line = 64;

using task_function = void (*)(const void* state, std::int64_t number);

/// The user's own code runs only on OpenMP's threads, which have its stack size, its signal mask and numbers.
enum class code { generated, users };

} // namespace pcc::runtime::cpu
