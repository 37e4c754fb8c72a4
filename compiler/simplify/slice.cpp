#include "simplify/slice.hpp"
#include "simplify/passes.hpp"

#include <utility>

namespace pcc::simplify {
namespace {

using namespace ir;
using note_map = std::map<const stmt*, block>;

/// `body` without its stores to the user's memory, and with `notes` before the statements that own them.
block with_notes(const block& body, const note_map& notes, const std::function<bool(const block&)>& is_left_out) {
  block copy;
  for (const stmt& s : body) {
    if (const auto found = notes.find(&s); found != notes.end()) append(copy, found->second);
    const auto* write = s.as<store>();
    if (s.as<atomic_update>() || s.as<barrier>() || s.as<shuffle>() || (write && write->target->space == space::global))
      continue;
    if (const auto* choice = is_left_out ? s.as<branch>() : nullptr;
        choice && (is_left_out(choice->then) || is_left_out(choice->otherwise))) {
      append(copy, with_notes(is_left_out(choice->then) ? choice->otherwise : choice->then, notes, is_left_out));
      continue;
    }
    const std::vector<const block*> inner = blocks_of(s);
    const std::vector<block*> copies = blocks_of(copy.emplace_back(s));
    for (std::size_t k = 0; k < inner.size(); ++k) *copies[k] = with_notes(*inner[k], notes, is_left_out);
  }
  return copy;
}

/// Also removes the private arrays that only feed themselves.
void keep_only(block& body, const std::set<const variable*>& wanted) {
  const block whole = body;
  std::set<const array*> read;
  for (bool is_missing = true; std::exchange(is_missing, false);) {
    body = whole;
    replace_statements(body, [&](stmt& s, block& out) {
      if (const auto* write = s.as<store>(); !write || read.contains(write->target)) out.push_back(std::move(s));
    });
    while (remove_dead_code(body, wanted)) {
    }
    visit(body, [&](const expr& e) {
      is_missing |= e->array && e->array->space != space::global && read.insert(e->array).second;
    });
  }
}

} // namespace

block slice_for(const block& body, const std::map<const stmt*, block>& notes, const variable* sink,
                const std::function<bool(const block&)>& is_left_out) {
  block slice = with_notes(body, notes, is_left_out);
  keep_only(slice, {sink});
  return slice;
}

block slice_for_values(const block& body, const std::set<const variable*>& wanted) {
  block slice = with_notes(body, {}, nullptr);
  keep_only(slice, wanted);
  return slice;
}

} // namespace pcc::simplify
