// The unknowns of the analysis's polynomials.
#pragma once

#include "frontend/sharing/location.hpp"
#include "ir/kernel.hpp"

namespace pcc::frontend::sharing {

struct symbol {
  enum class kind : std::uint8_t {
    iteration, ///< the number of the marked loop's iteration, from 0
    inner,     ///< it takes many values in one iteration, from 0
    uniform,   ///< the integer at `source`, which the loop does not change
    no_wrap,   ///< a factor that is 1 provided that `count` always fits in 32 bits
  };

  symbol::kind kind = kind::inner;
  number count; ///< an index times `stride` stays below this
  std::int64_t stride = 1;
  location source;
  std::vector<ir::polynomial> premises; ///< `count` holds only if none of these is negative
};

class symbols {
public:
  explicit symbols(const clang::ASTContext& context) : context_(context) {
    iteration_ = make({symbol::kind::iteration});
  }

  ir::variable* iteration() const { return iteration_; }
  /// The same one for the same frame, key and part.
  ir::variable* inner(int frame, const void* key, int part = 0);
  ir::variable* uniform(const location& source);

  /// What is known of `exact` once it has been reduced to 32 bits.
  number wrapped(const number& exact);

  symbol& operator[](const ir::variable* v) { return all_.at(v); }
  const symbol& operator[](const ir::variable* v) const { return all_.at(v); }

  bool mentions(const ir::polynomial& p, enum symbol::kind kind) const;
  bool is_uniform(const number& n) const;
  /// Whether it is the same shared object in every iteration.
  bool is_uniform(const location& at) const;
  /// Whether it only adds up counters, sizes and, if `with_unsigned`, unsigned variables.
  bool is_natural(const number& n, bool with_unsigned = false) const;
  /// Over all values of the inner counters. Nothing unless it is uniform.
  number extreme(const number& index, bool is_greatest) const;

private:
  ir::variable* make(symbol meaning);
  /// Null for a counter or a size.
  clang::QualType declared_type(const ir::expr& factor) const;

  const clang::ASTContext& context_;
  ir::symbols names_;
  std::map<const ir::variable*, symbol> all_;
  std::map<std::tuple<int, const void*, int>, ir::variable*> inner_;
  std::vector<ir::variable*> in_order_;
  ir::variable* iteration_ = nullptr;
};

inline number value_of(ir::variable* symbol) { return ir::polynomial::unknown(ir::use(symbol)); }

} // namespace pcc::frontend::sharing
