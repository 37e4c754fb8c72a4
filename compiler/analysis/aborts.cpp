#include "analysis/aborts.hpp"

namespace pcc::analysis {

using namespace ir;

std::optional<table::abort_reason> abort_in(const region& r, const block& body) {
  const auto* record = r.failure.empty() || body.empty() ? nullptr : body[0].as<branch>();
  const auto* first = record && !record->then.empty() ? record->then[0].as<assign>() : nullptr;
  if (!first || first->target != r.failure[0] || !same(record->condition, equal(use(r.failure[0]), integer(0))))
    return std::nullopt;
  const std::int64_t number = constant_of(first->value).value_or(0);
  return number < 0 ? std::optional(static_cast<table::abort_reason>(-number)) : std::nullopt;
}

std::set<table::abort_reason> abort_reasons(const region& r, const block& body) {
  std::set<table::abort_reason> all;
  walk(body, [&](const stmt& s) {
    if (const auto* a = s.as<assign>(); a && !r.failure.empty() && a->target == r.failure[0])
      visit(a->value, [&](const expr& e) {
        if (constant_of(e).value_or(0) < 0) all.insert(static_cast<table::abort_reason>(-e->integer));
      });
  });
  return all;
}

bool meets_unknown(table::abort_reason reason) {
  using enum table::abort_reason;
  return reason != stack_overflow && reason != arena_overflow && reason != lasting_memory;
}

bool is_vtable(const region& r, const expr& e) {
  const host_value* known = e->variable ? r.find_host(e->variable) : nullptr;
  return known && known->kind == host_value::kind::computed && known->value->name == "vtable_address";
}

} // namespace pcc::analysis
