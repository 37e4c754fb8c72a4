// What a range-for needs to go on from the iteration that ends it. Programs do not use it directly.
#pragma once

#include <pcc/site.hpp>

#if __cplusplus >= 201402L
#define PCC_CONSTEXPR constexpr
#else
#define PCC_CONSTEXPR inline
#endif

PCC_GENERATED_BEGIN
namespace pcc::detail {

// The ends of a range, found as the language finds them. The last parameter ranks the ways.
template <class Range> PCC_CONSTEXPR auto begin_of(Range& all, int) -> decltype(all.begin()) { return all.begin(); }
template <class Range> PCC_CONSTEXPR auto end_of(Range& all, int) -> decltype(all.end()) { return all.end(); }
template <class Range> PCC_CONSTEXPR auto begin_of(Range& all, long) -> decltype(begin(all)) { return begin(all); }
template <class Range> PCC_CONSTEXPR auto end_of(Range& all, long) -> decltype(end(all)) { return end(all); }
template <class Type, __SIZE_TYPE__ Size> PCC_CONSTEXPR Type* begin_of(Type (&all)[Size], int) { return all; }
template <class Type, __SIZE_TYPE__ Size> PCC_CONSTEXPR Type* end_of(Type (&all)[Size], int) { return all + Size; }

template <class Iterator>
PCC_CONSTEXPR auto skipped(Iterator at, pcc_i64 count, int) -> decltype(Iterator(at += count)) {
  return at += count;
}
template <class Iterator> PCC_CONSTEXPR Iterator skipped(Iterator at, pcc_i64 count, long) {
  for (; count > 0; --count) ++at;
  return at;
}

/// `Range` is a reference unless the range is a temporary.
template <class Range> struct rest_of_range {
  Range whole;
  pcc_i64 done;

  PCC_CONSTEXPR auto begin() -> decltype(detail::skipped(detail::begin_of(whole, 0), done, 0)) {
    return detail::skipped(detail::begin_of(whole, 0), done, 0);
  }
  PCC_CONSTEXPR auto end() -> decltype(detail::end_of(whole, 0)) { return detail::end_of(whole, 0); }
};

struct resume_at {
  pcc_i64 done;

  template <class Range> PCC_CONSTEXPR rest_of_range<Range> in(Range&& whole) const {
    return {static_cast<Range&&>(whole), done};
  }
};

} // namespace pcc::detail
PCC_GENERATED_END

#undef PCC_CONSTEXPR
