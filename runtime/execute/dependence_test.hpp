// The run-time dependence test: whether a loop's iterations meet, where only their data can tell.
#pragma once

#include "execute/loop.hpp"
#include "inspect/overlap.hpp"
#include "inspect/shadow_array.hpp"

#include <pcc/detail/loop_table.hpp>

struct pcc_dependence_test {
  const pcc::table::dependence_test* facts = nullptr;
  pcc_kernel kernel{};
  mutable std::atomic<bool> has_met = false; ///< When it last ran, so the quick form would be in vain.
};

namespace pcc::runtime {

/// The test of one launch.
class dependence_test {
public:
  /// Makes the verdict one to run in order, unless the suspect arrays pass the test or have passed it with these data.
  dependence_test(const pcc_call& call, footprint& touched, verdict& found);

  /// Whether stores repeat, in arrays of which the loop can keep the last.
  [[nodiscard]] bool has_repeats() const { return has_repeats_; }
  /// Gives the loop the marks that say which those are. They last as long as this object.
  void keep_last_stores(loop& work);

private:
  /// Where one array's part of the marks and of the buffered values starts, in bytes.
  struct layout {
    range offsets;
    std::int64_t marks = 0, values = 0;
  };

  [[nodiscard]] unsigned find_wanted() const;
  [[nodiscard]] std::string find_obstacle(bool is_aliased) const;
  void lay_out();
  /// Returns why the loop must run in order, if it must.
  std::string judge();
  /// Returns the kernel's result, or nothing if the loop has too many iterations.
  std::optional<unsigned> run(int sources);
  std::optional<unsigned> run_on(device* target, int sources);
  [[nodiscard]] std::vector<pcc_slot> scalars() const;
  [[nodiscard]] device* choose_device(int sources) const;

  const pcc_call& call_;
  footprint& touched_;
  const table::dependence_test& facts_;
  unsigned wanted_;
  std::vector<layout> layouts_;
  layout total_;
  std::optional<shadow_array> marks_;
  std::uint32_t epoch_ = 0;
  bool has_repeats_ = false;
  std::vector<pcc_array> loops_arrays_;
};

} // namespace pcc::runtime
