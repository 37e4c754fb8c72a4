// Tables of hooks for functions whose arguments and results are all integers or pointers. One signature serves them
// all, since a function ignores the registers and the stack beyond its arguments.
#pragma once

#include "memory/interpose/redirect.hpp"

#include <utility>

namespace pcc::runtime {

template <std::size_t Count> struct word_call {
  std::array<long, Count> words;
  void* function;

  long operator[](int index) const { return words[index]; }
  template <class T> [[nodiscard]] T* pointer(int index) const {
    return reinterpret_cast<T*>(pointer_to(words[index]));
  }
  /// Calls the original.
  [[nodiscard]] long proceed() const {
    return std::apply([&](auto... each) { return reinterpret_cast<long (*)(long, ...)>(function)(each...); }, words);
  }
};

/// Each row of `Table` has a `name`, a `scope`, and a member function `run` that takes a `word_call<Count>`.
template <const auto& Table, std::size_t Count> class word_hooks {
public:
  static bool install(const object_list& objects) {
    const auto hooks = [&]<std::size_t... Row>(std::index_sequence<Row...>) {
      return std::array{
          hook(Table[Row].name, entry<Row>(std::make_index_sequence<Count>()), originals[Row], Table[Row].scope)...};
    };
    return redirect(objects, hooks(std::make_index_sequence<Table.size()>()));
  }

private:
  template <std::size_t> using word = long;

  template <std::size_t Row, std::size_t... Index> static auto entry(std::index_sequence<Index...> /*words*/) {
    return +[](word<Index>... words) { return run(Row, {{words...}, originals[Row]}); };
  }
  [[gnu::noinline]] static long run(std::size_t row, const word_call<Count>& call) { return Table[row].run(call); }

  static inline constinit std::array<void*, Table.size()> originals{};
};

} // namespace pcc::runtime
