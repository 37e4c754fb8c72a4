#include "frontend/lower/x86_builtins.hpp"

#include <llvm/Support/Regex.h>

namespace pcc::frontend {
namespace {

/// One lane of one call. Most instructions work within blocks of 16 bytes.
class x86_call {
public:
  x86_call(const std::vector<vector_value>& operands, std::size_t k, ir::type type)
      : x_(operands), k_(k), type_(type), block_(16 / ir::size_of(type)), start_(k / block_ * block_) {
    if (!x_.empty() && x_.back().size() == 1) immediate_ = ir::constant_of(x_.back()[0]).value_or(0);
  }

  ir::expr lane(llvm::StringRef name) const {
    if (const expr value = of_avx512(name)) return value;
    for (const char* width : {"_byteshift", "128", "256", "512"}) name.consume_back(width);
    if (name == "undef") return ir::zero(type_);
    if (x_.empty()) return nullptr;
    const bool only_first =
        ir::is_float(type_) && (name.ends_with("ss") || name.ends_with("sd")) && !name.starts_with("cvt");
    if (only_first || name.ends_with("ps") || name.ends_with("pd"))
      if (const expr value = of_reals(name.drop_back(2), only_first)) return only_first && k_ > 0 ? x_[0][k_] : value;
    if (const expr value = moved(name)) return value;
    return name.starts_with("cvt") ? converted(name) : of_integers(name);
  }

private:
  using expr = ir::expr;
  using op = ir::op;

  static expr math(ir::intrinsic callee, const expr& x) { return ir::call(x->type, callee, {x}); }
  static expr as_word(const expr& x) { return ir::convert(ir::type::u64, ir::bit_cast(ir::unsigned_of(x->type), x)); }
  static expr top_bit(const expr& x) {
    return ir::binary(op::shift_right, as_word(x), ir::integer((8L * ir::size_of(x->type)) - 1));
  }
  static expr is_top_set(const expr& x) { return ir::not_equal(top_bit(x), ir::zero(ir::type::u64)); }

  expr from_word(const expr& word) const { return ir::bit_cast(type_, ir::convert(ir::unsigned_of(type_), word)); }
  expr first() const { return x_[0][k_]; }
  expr second() const { return x_[1][k_]; }

  /// Field number `place` of the immediate operand.
  std::size_t field(std::size_t place, int bits) const { return (immediate_ >> (place * bits)) & ((1U << bits) - 1); }
  /// The lane of `from` that a shuffle picks.
  expr picked(const vector_value& from) const { return from[start_ + (block_ == 2 ? field(k_, 1) : field(k_ % 4, 2))]; }
  /// The two neighbours that a horizontal operation combines.
  expr neighbour(std::size_t which) const {
    return x_[k_ % block_ < block_ / 2 ? 0 : 1][start_ + (2 * k_ % block_) + which];
  }

  expr sign_bits() const {
    expr mask = ir::zero(ir::type::u64);
    for (std::int64_t k = 0; k < std::ssize(x_[0]); ++k)
      mask = ir::binary(op::bit_or, mask, ir::binary(op::shift_left, top_bit(x_[0][k]), ir::integer(k)));
    return ir::convert(type_, mask);
  }

  /// By the number that AVX gives the predicate. Bit 2 negates it, and bit 3 changes its value for a NaN.
  expr compared(std::size_t predicate) const {
    const expr a = first(), b = second(), unordered = ir::either(ir::not_equal(a, a), ir::not_equal(b, b));
    const std::array plain{ir::equal(a, b), ir::less(a, b), ir::less_equal(a, b), unordered};
    expr holds = plain.at(predicate % 4);
    if ((predicate & 8) != 0) holds = predicate % 4 == 3 ? ir::boolean(false) : ir::either(holds, unordered);
    const expr all = from_word(ir::integer(-1)), none = ir::zero(type_);
    return (predicate & 4) != 0 ? ir::select(holds, none, all) : ir::select(holds, all, none);
  }

  expr of_reals(llvm::StringRef name, bool only_first) const {
    using enum ir::intrinsic;
    constexpr std::array<llvm::StringRef, 8> predicates{"cmpeq",  "cmplt",  "cmple",  "cmpunord",
                                                        "cmpneq", "cmpnlt", "cmpnle", "cmpord"};
    // AVX-512 has a rounding mode after the operands, of which 4 is the usual one.
    const bool is_plain = x_.size() == 2 || (x_.size() == 3 && immediate_ == 4);
    if (name == "min" && is_plain) return ir::select(ir::less(first(), second()), first(), second());
    if (name == "max" && is_plain) return ir::select(ir::less(second(), first()), first(), second());
    if (name == "cmp") return compared(immediate_);
    if (llvm::is_contained(predicates, name)) return compared(llvm::find(predicates, name) - predicates.begin());
    if (name == "addsub") return k_ % 2 == 0 ? first() - second() : first() + second();
    if (name == "hadd") return neighbour(0) + neighbour(1);
    if (name == "hsub") return neighbour(0) - neighbour(1);
    // The instructions give estimates, which differ among processors.
    if (name == "rcp") return ir::real(1, type_) / first();
    if (name == "rsqrt") return ir::real(1, type_) / math(sqrt, first());
    if (name == "round")
      return math(std::array{rint, floor, ceil, trunc}.at(field(2, 1) != 0 ? 0 : field(0, 2)),
                  only_first ? second() : first());
    if (name == "movmsk") return sign_bits();
    if (name == "shuf") return picked(x_[k_ % block_ < block_ / 2 ? 0 : 1]);
    if (name == "vpermil") return picked(x_[0]);
    if (name == "blend") return x_[field(k_, 1)][k_];
    if (name == "blendv") return ir::select(is_top_set(x_[2][k_]), second(), first());
    if (name != "dp") return nullptr;
    const auto term = [&](std::size_t k) {
      return field(4 + k, 1) != 0 ? x_[0][start_ + k] * x_[1][start_ + k] : ir::zero(type_);
    };
    if (field(k_ % block_, 1) == 0) return ir::zero(type_);
    return block_ == 2 ? term(0) + term(1) : (term(0) + term(1)) + (term(2) + term(3));
  }

  expr moved(llvm::StringRef name) const {
    const std::size_t within = k_ % block_, count = x_[0].size();
    if (name.starts_with("vec_ext_")) return x_[0][immediate_ % count];
    if (name.starts_with("vec_set_")) return k_ == immediate_ % count ? x_[1][0] : first();
    if (name.starts_with("vextractf128_") || name == "extract128i") return x_[0][(field(0, 1) * block_) + k_];
    if (name.starts_with("vinsertf128_") || name == "insert128i")
      return k_ / block_ == field(0, 1) ? x_[1][within] : first();
    if (name.starts_with("vperm2f128_") || name == "permti") {
      const std::size_t source = field(k_ / block_, 4);
      return source >= 8 ? ir::zero(type_) : x_[source / 2 % 2][(source % 2 * block_) + within];
    }
    if (name == "pshufd") return picked(x_[0]);
    if (name == "pshuflw" || name == "pshufhw")
      return (within < 4) == (name == "pshuflw") ? x_[0][(k_ / 4 * 4) + field(k_ % 4, 2)] : first();
    if (name == "pblendvb") return ir::select(is_top_set(x_[2][k_]), second(), first());
    if (name == "pslldqi" && block_ == 16) return within >= immediate_ ? x_[0][k_ - immediate_] : ir::zero(type_);
    if (name == "psrldqi" && block_ == 16)
      return within + immediate_ < block_ ? x_[0][k_ + immediate_] : ir::zero(type_);
    return nullptr;
  }

  /// Most of these have a mask, with a bit for each lane, that chooses between the result and an older value.
  expr of_avx512(llvm::StringRef name) const {
    const auto masked = [&](std::size_t mask, const expr& set, const expr& clear) {
      const expr bit = ir::binary(op::bit_and, as_word(x_[mask][0]),
                                  ir::integer(static_cast<std::int64_t>(1ULL << k_), ir::type::u64));
      return ir::select(ir::not_equal(bit, ir::zero(bit->type)), set, clear);
    };
    if (llvm::Regex("^select(p[sd]|[bwdq])_[0-9]+$").match(name)) return masked(0, x_[1][k_], x_[2][k_]);
    if (llvm::Regex("^extract[fi](32|64)x[248](_256|_512)?_mask$").match(name))
      return masked(3, x_[0][((x_[1][0]->integer * x_[2].size()) + k_) % x_[0].size()], x_[2][k_]);
    if (llvm::Regex("^insert[fi](32|64)x[248](_256|_512)?$").match(name))
      return k_ / x_[1].size() == immediate_ % (x_[0].size() / x_[1].size()) ? x_[1][k_ % x_[1].size()] : first();
    if (llvm::Regex("^shuf_[fi](32x4|64x2)$").match(name))
      return x_[k_ / block_ / 2][(field(k_ / block_, 2) * block_) + (k_ % block_)];
    if (llvm::Regex("^permd[fi](256|512)$").match(name)) return x_[0][(k_ / 4 * 4) + field(k_ % 4, 2)];
    return nullptr;
  }

  expr converted(llvm::StringRef name) const {
    if (x_.size() != 1) return nullptr;
    if (k_ >= x_[0].size()) return ir::zero(type_);
    if (name == "cvtpd2ps") return ir::convert(type_, first());
    if (!name.ends_with("2dq") && !name.ends_with("2si")) return nullptr;
    const expr whole = math(name.starts_with("cvtt") ? ir::intrinsic::trunc : ir::intrinsic::rint, first());
    const expr fits = ir::less(math(ir::intrinsic::fabs, whole), ir::real(0x1p31, whole->type));
    return ir::select(fits, ir::convert(type_, whole), ir::integer(INT32_MIN, type_));
  }

  expr of_integers(llvm::StringRef name) const {
    if (name == "pmovmskb") return sign_bits();
    if (name == "phaddd") return from_word(as_word(neighbour(0)) + as_word(neighbour(1)));
    if (name == "pmuludq") return from_word(as_word(x_[0][2 * k_]) * as_word(x_[1][2 * k_]));
    const bool left = name.consume_front("psll"), with_sign = name.consume_front("psra");
    if (!left && !with_sign && !name.consume_front("psrl")) return nullptr;
    if (!llvm::is_contained({"w", "d", "q", "wi", "di", "qi"}, name)) return nullptr;
    const expr count = name.ends_with("i") ? as_word(x_[1][0]) : regrouped(x_[1], ir::type::u64)[0];
    const expr last = ir::integer((8L * ir::size_of(type_)) - 1, ir::type::u64), by = ir::minimum(count, last);
    if (with_sign) return ir::convert(type_, ir::binary(op::shift_right, ir::convert(ir::type::i64, first()), by));
    return ir::select(ir::less(last, count), ir::zero(type_),
                      from_word(ir::binary(left ? op::shift_left : op::shift_right, as_word(first()), by)));
  }

  const std::vector<vector_value>& x_;
  std::size_t k_;
  ir::type type_;
  std::size_t block_, start_; ///< the lanes in a block, and the first of this lane's
  std::size_t immediate_ = 0;
};

} // namespace

ir::expr x86_lane(llvm::StringRef name, const std::vector<vector_value>& operands, std::size_t k, ir::type type) {
  return x86_call(operands, k, type).lane(name);
}

} // namespace pcc::frontend
