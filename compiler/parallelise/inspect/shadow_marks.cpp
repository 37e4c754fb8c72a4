#include "parallelise/inspect/shadow_marks.hpp"

#include "analysis/effects.hpp"
#include "ir/updates.hpp"
#include "parallelise/inspect/inspector.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace ir;
using tested_array = dependence_test::tested_array;
using pass = table::dependence_test::pass;

expr u32(std::int64_t value) { return integer(value, type::u32); }
expr shifted_left(const expr& e, int bits) { return bits == 0 ? e : binary(op::shift_left, e, integer(bits)); }
expr shifted_right(const expr& e, int bits) { return bits == 0 ? e : binary(op::shift_right, e, integer(bits)); }
expr has_any(const expr& bits, const expr& wanted) { return not_equal(binary(op::bit_and, bits, wanted), u32(0)); }

/// Whether `size` bytes at `offset` lie within the first `bytes`.
expr fits(const expr& offset, int size, const expr& bytes) {
  return less(convert(type::u64, offset), convert(type::u64, maximum(bytes - integer(size - 1), integer(0))));
}

int granule_of(const tested_array& a) { return a.mark_bits / 8; }
expr granule_at(const tested_array& a, const expr& distance) {
  return shifted_right(distance, std::countr_zero(static_cast<unsigned>(granule_of(a))));
}

type unsigned_with(int bytes) { return bytes == 1 ? type::u8 : bytes == 2 ? type::u16 : type::u32; }

class test_writer {
public:
  test_writer(region& r, dependence_test& test, const std::vector<mark_site>& sites)
      : region_(r), names_(*r.symbols), test_(test), kernel_(test.kernel), sites_(sites), where_(r.where) {
    kernel_ = {r.symbols, r.name + "_test", r.where, r.strict_fp || test.depends_on_rounding,
               r.attribute == attribute::cpu};
    kernel_.only_inspects = kernel_.only_tests = true;
    scalar("first", type::i64);
    end_ = scalar("end", type::i64);
    wanted_ = scalar("wanted", type::u32);
    pass_ = scalar("pass", type::u32);
    epoch_ = scalar("epoch", type::u32);
    for (const tested_array& each : test.arrays) add_array(each);
    kernel_.arrays.insert(kernel_.arrays.end(), {marks_, values_});
    variable* other = names_.new_variable("other_met", type::u32);
    kernel_.accumulators = {{met_, u32(0), other}};
    kernel_.combine = {set(met_, binary(op::bit_or, use(met_), use(other)))};
  }

  void write(block quick, block exact) {
    variable* index = region_.loop().index;
    block body{set(rank_, epoch_ + convert(type::u32, use(index))),
               set(exclusive_, shifted_left(use(rank_) + convert(type::u32, end_) + u32(1), test_.class_bits)),
               set(fuel_, integer(most_trips))};
    exact = instrumented(std::move(exact), true);
    if (!test_.has_quick_form) append(body, std::move(exact));
    else body.push_back({branch{is_in(pass::exact), std::move(exact), instrumented(std::move(quick), false)}, where_});
    if (burns_fuel_)
      body.insert(body.begin(), when(equal(load(type::u32, marks_, integer(0)), epoch_), report(has_given_up)));
    body = {when(negation(has_any(use(met_), u32(~repeats_))), {{scope{done_, std::move(body)}, where_}})};

    analysis::variable_set inputs;
    visit(body, [&](const expr& e) {
      if (e->variable && region_.find_host(e->variable)) inputs.insert(e->variable);
    });
    for (const array* a : analysis::touched_in(body))
      if (a->run_time_bytes) inputs.insert(a->run_time_bytes);
    test_.inputs.assign(inputs.begin(), inputs.end());
    kernel_.scalars.insert(kernel_.scalars.end(), inputs.begin(), inputs.end());
    kernel_.loop = {.index = index, .count = end_, .body = std::move(body), .bound = end_};
  }

private:
  /// An iteration that lacks what an earlier one would have left it may never end.
  static constexpr std::int64_t most_trips = 1 << 26;
  static constexpr std::int64_t has_given_up = std::int64_t{1} << (last_result_bit + 1);

  struct layout {
    expr low, bytes, marks, values;
  };

  static std::int64_t bit_of(std::size_t number) { return std::int64_t{1} << std::min(number, last_result_bit); }

  expr scalar(const std::string& name, type t) {
    return use(kernel_.scalars.emplace_back(names_.new_variable(name, t)));
  }
  expr is_in(pass which) const { return equal(pass_, u32(static_cast<std::int64_t>(which))); }
  stmt set(variable* v, const expr& value) const { return {assign{v, value}, where_}; }
  stmt when(const expr& condition, block then) const { return {branch{condition, std::move(then)}, where_}; }

  void add_array(const tested_array& a) {
    if (a.keeps_last) repeats_ |= bit_of(layouts_.size());
    kernel_.arrays.push_back(a.array);
    kernel_.host_only |= is_gathered(region_, a.array);
    layout& made = layouts_.emplace_back();
    made.low = scalar(a.array->name + "_low", type::i64);
    made.bytes = scalar(a.array->name + "_bytes", type::i64);
    if (a.mark_bits != 0) made.marks = scalar(a.array->name + "_marks", type::i64);
    if (a.is_buffered) made.values = scalar(a.array->name + "_values", type::i64);
  }

  block report(std::int64_t bit) const {
    block out{set(met_, binary(op::bit_or, use(met_), u32(bit)))};
    if ((bit & repeats_) == 0) out.push_back({leave{done_}, where_});
    return out;
  }

  block burn(const expr& trips) {
    burns_fuel_ = true;
    block give_up{{store{marks_, integer(0), epoch_}, where_}};
    append(give_up, report(has_given_up));
    return {set(fuel_, use(fuel_) - trips), when(less(use(fuel_), integer(0)), std::move(give_up))};
  }

  /// Nothing in it can trap or go astray, whatever it reads.
  block instrumented(block body, bool is_exact) {
    const analysis::array_set written = analysis::written_in(region_.loop().body);
    const bool may_be_stale = std::ranges::any_of(
        analysis::touched_in(body), [&](array* a) { return a->space == space::global && written.contains(a); });
    rewrite(body, [&](const expr& e) { return e->op == op::load ? guarded(e) : without_trap(e); });
    replace_statements(body, [&](stmt& s, block& out) {
      if (const auto* a = s.as<assign>(); a && a->value->callee == intrinsic::note)
        return append(out, mark_access(a->value->operands, is_exact));
      if (auto* loop = s.as<endless_loop>()) append(loop->body, std::exchange(loop->body, burn(integer(1))));
      if (const auto* loop = s.as<counted_loop>(); loop && may_be_stale)
        append(out, burn(maximum(loop->count, integer(0))));
      const auto* write = s.as<store>();
      out.push_back(write ? when(is_inside(write->target, write->offset, write->value->type), {s}) : std::move(s));
    });
    return body;
  }

  static expr is_inside(const array* own, const expr& offset, type t) {
    return fits(offset, size_of(t), own->run_time_bytes ? use(own->run_time_bytes) : integer(own->bytes));
  }

  expr guarded(const expr& read) const {
    const expr& offset = read->operands[0];
    const type t = read->type;
    if (read->array->space != space::global) return select(is_inside(read->array, offset, t), read, zero(t));
    // Gathering has been there already.
    if (is_gathered(region_, read->array)) return read;
    const auto number = std::ranges::find(test_.arrays, read->array, &tested_array::array) - test_.arrays.begin();
    const layout& at = layouts_[number];
    return select(fits(offset - at.low, size_of(t), at.bytes),
                  at.values ? buffered(read, test_.arrays[number], at) : read, zero(t));
  }

  /// What the iteration has stored there, or else what was there before the loop.
  expr buffered(const expr& read, const tested_array& a, const layout& at) const {
    const int granule = granule_of(a);
    const auto piece = [&](type t, int start) {
      node original = *read;
      original.type = t;
      original.operands[0] = read->operands[0] + integer(start);
      const expr place = granule_at(a, original.operands[0] - at.low);
      return select(equal(load(type::u32, marks_, at.marks + place * integer(4)), use(exclusive_)),
                    load(t, values_, at.values + place * integer(granule)), std::make_shared<const node>(original));
    };
    if (size_of(read->type) == granule) return piece(read->type, 0);
    expr bits = zero(type::u64);
    for (int start = 0; start < size_of(read->type); start += granule)
      bits =
          binary(op::bit_or, bits, shifted_left(convert(type::u64, piece(unsigned_with(granule), start)), 8 * start));
    return bit_cast(read->type, convert(unsigned_of(read->type), bits));
  }

  block mark_access(const std::vector<expr>& arguments, bool is_exact) {
    const mark_site& site = sites_[arguments[1]->integer];
    const tested_array& a = test_.arrays[site.array];
    const layout& at = layouts_[site.array];
    const int granule = granule_of(a), pieces = a.mark_bits == 1 ? 1 : site.size / granule;
    variable *distance = names_.new_variable("distance", type::i64), *place = names_.new_variable("place", type::i64);
    variable* piece = pieces > 1 ? names_.new_variable("piece", type::i64) : nullptr;

    block before, each;
    if (a.mark_bits == 1) {
      const expr bit = convert(type::i64, call(type::i32, intrinsic::countr_zero, {arguments[3]}));
      each = {set(place, use(distance) * integer(8) + binary(op::bit_and, bit, integer((8 * site.size) - 1)))};
    } else {
      each = {set(place, granule_at(a, use(distance)) + (piece ? use(piece) : integer(0)))};
    }
    const expr offset = at.marks + use(place) * integer(4);
    append(each, is_exact ? mark(offset, site) : claim_or_verify(offset, site));
    if (a.is_buffered && arguments.size() > 3) {
      // The value may come from the very element that it replaces.
      variable* whole = names_.new_variable("value", arguments[3]->type);
      before = {set(whole, arguments[3])};
      expr value = use(whole);
      if (piece) {
        const expr bits = convert(type::u64, bit_cast(unsigned_of(whole->type), value));
        value = convert(unsigned_with(granule), binary(op::shift_right, bits, use(piece) * integer(a.mark_bits)));
      }
      each.push_back({store{values_, at.values + use(place) * integer(granule), value}, where_});
    }
    if (piece) each = {{counted_loop{piece, integer(pieces), std::move(each)}, where_}};
    before.push_back(set(distance, arguments[2] - at.low));
    before.push_back({branch{fits(use(distance), site.size, at.bytes), std::move(each), report(has_given_up)}, where_});
    const expr has_work = is_exact || site.claims ? boolean(true) : is_in(pass::verify);
    return {when(both(has_any(wanted_, u32(bit_of(site.array))), has_work), std::move(before))};
  }

  block claim_or_verify(const expr& offset, const mark_site& site) {
    const expr own = shifted_left(use(rank_), test_.class_bits);
    variable* claim = names_.new_variable("claim", type::u32);
    const expr is_taken =
        both(less_equal(shifted_left(epoch_, test_.class_bits), use(claim)), not_equal(use(claim), own));
    block verify{set(claim, load(type::u32, marks_, offset)), when(is_taken, report(has_given_up))};
    if (!site.claims) return verify;
    return {{branch{is_in(pass::claim), {{store{marks_, offset, own}, where_}}, std::move(verify)}, where_}};
  }

  // Whichever of two conflicting accesses raises the mark later sees that of the other. It takes a second step to make
  // a mark shared or exclusive, and that looks again.
  block mark(const expr& offset, const mark_site& site) {
    const int bits = test_.class_bits;
    const auto raise = [&](const expr& value, block& out) {
      variable* old = names_.new_variable("old", type::u32);
      out.push_back(
          {atomic_update{.target = marks_, .offset = offset, .operation = op::maximum, .value = value, .result = old},
           where_});
      return use(old);
    };
    const auto is_own = [&](const expr& old) { return equal(shifted_right(old, bits), use(rank_)); };
    const auto is_news = [&](const expr& old) {
      return both(less_equal(shifted_left(epoch_, bits), old), not_equal(old, use(exclusive_)));
    };
    block out, again;
    if (!site.sharing_class) {
      const expr old = raise(use(exclusive_), out);
      out.push_back(when(both(is_news(old), negation(is_own(old))), report(bit_of(site.array))));
      return out;
    }
    const expr number = u32(*site.sharing_class), own = shifted_left(use(rank_), bits) + number;
    const expr shared = shifted_left(epoch_ + convert(type::u32, end_), bits) + number;
    const auto cannot_share = [&](const expr& old) {
      return bits == 0 ? less(shared, old)
                       : either(less(shared, old), has_any(binary(op::bit_xor, old, number), u32((1 << bits) - 1)));
    };
    const expr old = raise(own, out), has_two_classes = bits == 0 ? boolean(false) : is_own(old);
    const expr later = raise(select(has_two_classes, use(exclusive_), shared), again);
    again.push_back(
        when(select(has_two_classes, negation(is_own(later)), either(cannot_share(old), cannot_share(later))),
             report(bit_of(site.array))));
    out.push_back(when(both(is_news(old), both(not_equal(old, own), not_equal(old, shared))), std::move(again)));
    return out;
  }

  region& region_;
  symbols& names_;
  dependence_test& test_;
  kernel& kernel_;
  const std::vector<mark_site>& sites_;
  location where_;
  expr end_, wanted_, pass_, epoch_;
  std::vector<layout> layouts_;
  std::int64_t repeats_ = 0; ///< the bits of the result that do not end the test
  bool burns_fuel_ = false;
  int done_ = names_.new_label();
  array *marks_ = names_.new_array("marks", space::global), *values_ = names_.new_array("values", space::global);
  variable *met_ = names_.new_variable("met", type::u32), *rank_ = names_.new_variable("rank", type::u32),
           *exclusive_ = names_.new_variable("exclusive", type::u32), *fuel_ = names_.new_variable("fuel", type::i64);
};

} // namespace

void write_test_kernel(region& r, dependence_test& test, const std::vector<mark_site>& sites, block quick,
                       block exact) {
  test_writer(r, test, sites).write(std::move(quick), std::move(exact));
}

void keep_last_stores(region& r, const dependence_test& test, kernel& k) {
  if (std::ranges::none_of(test.arrays, &tested_array::keeps_last)) return;
  // The runtime sets these, once the test has found repeats.
  const auto scalar = [&](const std::string& name, type t) {
    r.host.push_back({.target = k.scalars.emplace_back(r.symbols->new_variable(name, t)), .value = zero(t)});
    return use(k.scalars.back());
  };
  array* marks = k.arrays.emplace_back(r.symbols->new_array("marks", space::global));
  const expr first_rank = scalar("first_rank", type::u32);
  const expr exclusive = shifted_left(first_rank + convert(type::u32, use(k.loop.index)), test.class_bits);
  for (const tested_array& a : test.arrays) {
    if (!a.keeps_last) continue;
    const expr low = scalar(a.array->name + "_low", type::i64), start = scalar(a.array->name + "_marks", type::i64);
    replace_statements(k.loop.body, [&](stmt& s, block& out) {
      auto* write = s.as<store>();
      if (!write || write->target != a.array || !test.is_marked({a.array, write->offset, write->value->type}))
        return out.push_back(std::move(s));
      // Its loads stay where they are sure to happen.
      for (expr* part : {&write->value, &write->offset}) {
        if (!reads_memory(*part)) continue;
        variable* kept = r.symbols->new_variable(part == &write->value ? "value" : "offset", (*part)->type);
        out.push_back({assign{kept, std::exchange(*part, use(kept))}, s.where});
      }
      const expr mark = load(type::u32, marks, start + granule_at(a, write->offset - low) * integer(4), s.where);
      out.push_back({branch{either(equal(start, integer(0)), equal(mark, exclusive)), {s}}, s.where});
    });
  }
}

} // namespace pcc::parallelise
