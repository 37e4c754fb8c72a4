// Checking mode's tests of a kernel's accesses and barriers.
//
// The checked variant runs on one thread before the real launch. Its stores go to the checker, so the program's memory
// does not change. `who` is the number of an iteration or, where work-items cooperate, that of a work-item in its
// group. The functions throw pcc::error for the first fault.
#pragma once

#include "check/shadow.hpp"
#include "support/ranges.hpp"

#include <pcc/detail/call.h>
#include <pcc/detail/loop_table.hpp>

#include <deque>
#include <string>

struct pcc_checker {
public:
  using site_facts = pcc::table::site;

  /// `bounds` has the offsets that each array of the call may have. With `may_overlap`, two of them may be one memory.
  pcc_checker(const pcc_call& call, std::span<const pcc::runtime::range> bounds, bool may_overlap, bool finds_races);

  /// Returns a window for each site.
  const pcc_window* start(std::span<const site_facts> sites);
  /// Messages call iteration k `counter` = first + k * step, if `step` is not 0.
  void name_iterations(const std::string& counter, pcc_i64 first, pcc_i64 step);
  void size_local_array(int number, pcc_i64 bytes);

  [[noreturn]] void report_outside(int site, pcc_i64 offset, pcc::runtime::range bounds, pcc_i64 who) const;

  /// The addresses among `bytes` whose values the run has changed through this array.
  [[nodiscard]] pcc::runtime::range_set changes(int number, pcc::runtime::range bytes);

  // The next work-group starts; a work-item gets to a barrier; all that will get there have.
  void start_group();
  void arrive(pcc_i64 who) { arrived_[who] = 1; }
  void pass_barrier(int site);

private:
  using shadow = pcc::runtime::shadow;
  struct array {
    std::int64_t base = 0;
    pcc::runtime::range bounds;
    shadow* record = nullptr; ///< Null if nothing writes it.
    bool is_local = false;
  };

  /// What an access needs at once.
  struct route {
    pcc_checker* checker = nullptr;
    int site = 0, size = 0;
    array target;
    shadow::mark first; ///< Its mark for ticket 0.
  };
  using toucher = decltype(pcc_window::load);

  void give_records();
  template <bool Stores> static toucher toucher_for(const route& way);
  /// Stores `value`, or returns what it loads. It covers one granule, a `Word`, unless it `Spans` several.
  template <class Word, bool Stores, bool Spans>
  static pcc_slot touch(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot value);
  static pcc_slot load_unwritten(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot unused);
  template <class Word, bool Stores>
  Word touch_granule(const array& target, pcc_i64 offset, shadow::mark now, Word wanted);
  void check_bounds(const route& way, pcc_i64 offset, pcc_i64 who) const;
  [[nodiscard]] bool is_concurrent(shadow::mark earlier, shadow::mark now) const;
  void judge(shadow::mark earlier, shadow::mark now, pcc_i64 offset);
  void observe(shadow::cell cell, shadow::mark now) const;
  void change(shadow::cell cell, shadow::mark now, pcc_i64 offset);

  // access_reports.cpp
  [[nodiscard]] std::string where(int site) const;
  [[nodiscard]] std::string name_of(std::uint64_t ticket) const;
  [[nodiscard]] std::int64_t index_of(int site, pcc_i64 offset) const;
  [[noreturn]] void report_race(shadow::mark earlier, shadow::mark now, pcc_i64 offset) const;
  [[noreturn]] void report_unwritten(shadow::mark now, pcc_i64 offset) const;
  [[noreturn]] void report_absent(int site, std::int64_t count, std::int64_t team, pcc_i64 who) const;

  const pcc_call& call_;
  bool may_overlap_, finds_races_;
  std::span<const site_facts> sites_;
  std::vector<array> arrays_;
  std::vector<route> routes_;
  std::vector<pcc_window> windows_;
  std::deque<shadow> shadows_;
  std::string counter_;
  pcc_i64 counter_first_ = 0, counter_step_ = 0;

  // Each iteration has a ticket. Work-items that cooperate get new ones at each barrier, in the order of their numbers.
  std::uint64_t first_ticket_ = 1;
  std::uint64_t group_start_ = 0, phase_start_ = 0; ///< Those in between are ordered before the present ones.
  std::uint64_t ordered_ = 0; ///< The ticket, or the group's start, that has taken over data through an atomic.
  std::vector<std::uint64_t> group_starts_;
  std::vector<char> arrived_; ///< For each work-item of a group.
};
