#include "parallelise/privatise/tracked_scratch.hpp"

#include "analysis/effects.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <pcc/abi.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

class tracker {
public:
  tracker(region& r, counted_loop& loop, const tracking& plan)
      : region_(r), names_(*r.symbols), loop_(loop), plan_(plan), where_(r.where),
        ticket_(convert(type::u64, use(loop.index) + integer(1))) {}

  void run() {
    words_ = plan_.bytes / integer(word_);
    written_ = new_private_array(region_, plan_.shared->name + "_written", words_, plan_.own->site);
    const variable* base = std::ranges::find(region_.globals, plan_.shared, &region::global::array)->address;
    const host_value container = *region_.find_host(base);
    record_ = names_.new_array(plan_.shared->name + "_record", space::global);
    const expr bytes = words_ * integer(sizeof(pcc_last_private));
    const expr opened = call_external(type::i64, "open_record", {integer(std::ssize(region_.tracked)), bytes});
    region_.globals.push_back({record_, region_.on_host(opened, record_->name, bytes)});
    region_.tracked.push_back({plan_.shared, use(container.target) + plan_.low, word_});

    redirect(loop_.body, plan_.shared, plan_.own, [&](const expr& offset) { return offset - plan_.low; });
    replace_statements(loop_.body, [&](stmt& s, block& out) {
      where_ = s.where;
      for (const expr* e : exprs_of(s)) prepare_loads(*e, boolean(true), out);
      if (const auto* write = s.as<store>(); write && write->target == plan_.own)
        append(out, prepare(write->offset, write->value->type, true));
      out.push_back(std::move(s));
    });
    loop_.body.insert(loop_.body.begin(), {assign{known_, integer(0)}, where_});
    loop_.body.push_back(hand_in(container.extent != nullptr));
  }

private:
  type word_type() const { return word_ == 4 ? type::u32 : word_ == 2 ? type::u16 : type::u8; }
  expr original(const expr& offset) const { return load(word_type(), plan_.shared, offset + plan_.low, where_); }
  expr is_written(const expr& word) const { return load(type::boolean, written_, word); }
  stmt when(const expr& condition, block then) const { return {branch{condition, std::move(then)}, where_}; }

  stmt raise(const expr& word, std::size_t member, const expr& value) const {
    const expr offset = word * integer(sizeof(pcc_last_private)) + integer(static_cast<std::int64_t>(member));
    return {atomic_update{record_, offset, op::maximum, value}, where_};
  }

  /// `e` is evaluated only if `reached` holds.
  void prepare_loads(const expr& e, const expr& reached, block& out) {
    const auto& x = e->operands;
    for (std::size_t k = 0; k < x.size(); ++k) prepare_loads(x[k], both(reached, guard_of_operand(e, k, x[0])), out);
    if (e->array == plan_.own) out.push_back(when(reached, prepare(x[0], e->type, false)));
  }

  block prepare(const expr& offset, type t, bool writes) {
    // The offset may be loaded from the very element that is about to change.
    variable *first = names_.new_variable("word", type::i64), *k = names_.new_variable("k", type::i64);
    const expr end = use(first) + integer(size_of(t) / word_);
    const store clear{written_, use(known_) + use(k), boolean(false)};
    block out{{assign{first, offset / integer(word_)}, where_},
              {counted_loop{k, end - use(known_), {{clear, where_}}}, where_},
              {assign{known_, maximum(use(known_), end)}, where_}};
    for (int part = 0; part < size_of(t) / word_; ++part) {
      const expr word = use(first) + integer(part), place = offset + integer(std::int64_t{part} * word_);
      block fetch{{store{plan_.own, place, original(place)}, where_}};
      if (plan_.finds_stale) fetch.push_back(raise(word, offsetof(pcc_last_private, stale), ticket_));
      out.push_back(writes ? stmt{store{written_, word, boolean(true)}, where_}
                           : when(negation(is_written(word)), std::move(fetch)));
    }
    return out;
  }

  /// The range of a bare pointer must show in the count of the loop.
  stmt hand_in(bool has_extent) {
    variable *k = names_.new_variable("k", type::i64), *value = names_.new_variable("value", word_type());
    const expr offset = use(k) * integer(word_);
    const expr stamped =
        binary(op::bit_or, binary(op::shift_left, ticket_, integer(32)), convert(type::u64, use(value)));
    const expr differs = not_equal(convert(type::u32, use(value)), convert(type::u32, original(offset)));
    block each{{assign{value, load(word_type(), plan_.own, offset)}, where_},
               when(differs, {raise(use(k), offsetof(pcc_last_private, first), unary(op::bit_not, ticket_))})};
    each.push_back(raise(use(k), offsetof(pcc_last_private, last), stamped));
    const expr wanted = both(less(use(k), use(known_)), is_written(use(k)));
    return {counted_loop{k, has_extent ? use(known_) : words_, {when(wanted, std::move(each))}}, where_};
  }

  region& region_;
  symbols& names_;
  counted_loop& loop_;
  const tracking& plan_;
  location where_;
  expr ticket_, words_;
  int word_ = plan_.word;
  array *written_ = nullptr, *record_ = nullptr;
  variable* known_ = names_.new_variable("known", type::i64); ///< how many entries of `written_` have been set
};

} // namespace

array* new_private_array(region& r, const std::string& name, const expr& bytes, int site) {
  array* own = r.symbols->new_array(name, space::thread);
  own->site = site;
  size_private_array(r, *own, bytes);
  return own;
}

void size_private_array(region& r, array& own, const expr& bytes) {
  constexpr std::int64_t alignment = 64;
  const expr padded = (bytes + integer(alignment)) / integer(alignment) * integer(alignment);
  own.bytes = constant_of(padded).value_or(beyond_any_stack);
  if (!constant_of(padded)) own.run_time_bytes = r.on_host(padded, own.name + "_bytes");
}

void track_scratch(region& r, counted_loop& loop, const tracking& plan) { tracker(r, loop, plan).run(); }

} // namespace pcc::parallelise
