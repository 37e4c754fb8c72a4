// A copy of all that a loop may write, so that its launch can be undone. It is made where the data is.
#pragma once

#include "memory/storage.hpp"

namespace pcc::runtime {

class checkpoint {
public:
  /// Returns false if nothing shows where the loop may write.
  bool save(pcc_call& call);
  void save(const range_set& rows) { on_host_ = rows, save_on_host(); }
  void restore() const;

private:
  /// Takes what it saves out of `on_host_`.
  void save_on_devices(const std::shared_ptr<storage>& owner);
  void save_on_host();

  std::vector<std::pair<std::shared_ptr<storage>, snapshot>> on_devices_;
  range_set on_host_;
  std::unique_ptr<char[]> bytes_;
};

} // namespace pcc::runtime
