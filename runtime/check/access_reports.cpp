// What checking mode says of the faults that it finds in a kernel.
#include "check/access_checker.hpp"
#include "support/messages.hpp"

using pcc::runtime::concat;

namespace {

/// `number` as a point of a box, in which dimension 0 varies fastest.
std::array<std::int64_t, 3> point_in(const pcc_i64 (&sizes)[3], std::int64_t number) {
  return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
}

std::string text_of(const std::array<std::int64_t, 3>& point, const pcc_grid& grid) {
  if (grid.global[2] > 1) return concat("(", point[0], ", ", point[1], ", ", point[2], ")");
  return grid.global[1] > 1 ? concat("(", point[0], ", ", point[1], ")") : concat(point[0]);
}

} // namespace

std::string pcc_checker::where(int site) const { return concat(sites_[site].file, ":", sites_[site].line); }

std::string pcc_checker::name_of(std::uint64_t ticket) const {
  const pcc_grid& grid = call_.grid;
  const auto number = static_cast<std::int64_t>(ticket - 1);
  if (grid.flags == 0 && counter_step_ == 0) return concat("iteration ", number);
  if (grid.flags == 0) return concat("iteration ", counter_, " = ", counter_first_ + (number * counter_step_));
  if (arrived_.empty()) return "work-item " + text_of(point_in(grid.global, number), grid);

  const pcc_i64 counts[3] = {grid.global[0] / grid.local[0], grid.global[1] / grid.local[1], 0};
  const auto group = point_in(counts, std::ranges::upper_bound(group_starts_, ticket) - group_starts_.begin() - 1);
  auto point = point_in(grid.local, number % std::ssize(arrived_));
  for (int d = 0; d < 3; ++d) point[d] += group[d] * grid.local[d];
  return concat("work-item ", text_of(point, grid), " in group ", text_of(group, grid));
}

std::int64_t pcc_checker::index_of(int site, pcc_i64 offset) const {
  return offset < 0 ? ((offset + 1) / sites_[site].element) - 1 : offset / sites_[site].element;
}

void pcc_checker::report_outside(int site, pcc_i64 offset, pcc::runtime::range bounds, pcc_i64 who) const {
  const std::int64_t first = index_of(site, bounds.low), end = index_of(site, bounds.high);
  throw pcc::error(concat(where(site), ": index ", index_of(site, offset), " is out of bounds in ",
                          name_of(first_ticket_ + who), ": '", sites_[site].name, "' has ",
                          first == 0 ? concat(end, " elements") : concat("the indices ", first, " to ", end - 1)));
}

void pcc_checker::report_race(shadow::mark earlier, shadow::mark now, pcc_i64 offset) const {
  const auto verb = [&](shadow::mark access) {
    return access.is_atomic()                                        ? " updates it atomically"
           : (sites_[access.site()].flags & site_facts::writes) != 0 ? " writes it"
                                                                     : " reads it";
  };
  const std::string other =
      earlier.ticket() == now.ticket() ? "another work-item of its group" : name_of(earlier.ticket());
  const bool in_one_group = phase_start_ != 0 && earlier.ticket() >= phase_start_;
  throw pcc::error(concat(where(now.site()), ": race on index ", index_of(now.site(), offset), " of '",
                          sites_[now.site()].name, "': ", name_of(now.ticket()), verb(now), " here, and ", other,
                          verb(earlier), " at ", where(earlier.site()),
                          in_one_group ? ", with no barrier in between" : ""));
}

void pcc_checker::report_unwritten(shadow::mark now, pcc_i64 offset) const {
  throw pcc::error(concat(where(now.site()), ": ", name_of(now.ticket()), " reads index ", index_of(now.site(), offset),
                          " of '", sites_[now.site()].name,
                          "', which is local memory that was never written: it is uninitialised, "
                          "or a barrier is missing and this is a race"));
}

void pcc_checker::report_absent(int site, std::int64_t count, std::int64_t team, pcc_i64 who) const {
  const bool shuffles = (sites_[site].flags & site_facts::shuffles) != 0;
  throw pcc::error(concat(where(site), ": only ", count, " of the ", team, " work-items of a ",
                          shuffles ? "sub-group reach this shuffle or sum: " : "group reach this barrier: ",
                          name_of(first_ticket_ + who), " does not"));
}
