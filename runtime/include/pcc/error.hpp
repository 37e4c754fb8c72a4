/// \file
/// The exception that pcc throws.
#pragma once

#include <pcc/abi.h>

#include <stdexcept>

namespace pcc {

/// Says why a loop, a task or an access to data could not be carried out.
class PCC_API error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

} // namespace pcc
