// A kernel's programs for devices, in every language.
#pragma once

#include <pcc/abi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace pcc::schedule {
struct kernel_schedule;
struct step;
} // namespace pcc::schedule

namespace pcc::emit {

struct device_program {
  pcc_language language = PCC_LANGUAGE_OPENCL;
  std::vector<pcc_variant> variants; ///< those that it serves
  std::string text;
  bool is_spirv = false;
};

struct device_code {
  std::string kernel;                      ///< its name
  std::uint64_t id = 0, specialisable = 0; ///< as in pcc_device_code
  std::vector<device_program> programs;
};

/// The steps of a kernel's schedules for one kind of processor.
struct named_steps {
  std::vector<schedule::step*> tuned, fallback;
};

device_code generate_device_code(const schedule::kernel_schedule& schedules, const named_steps& steps);

/// The sources in one language, for --emit.
std::string listing_of(const device_code& code, pcc_language language);

} // namespace pcc::emit
