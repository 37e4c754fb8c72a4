#include "ir/stmt.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace pcc::ir {
namespace {

template <class Block, class Stmt> std::vector<Block*> inner_blocks(Stmt& s) {
  if (auto* b = s.template as<branch>()) return {&b->then, &b->otherwise};
  if (auto* loop = s.template as<counted_loop>()) return {&loop->body};
  if (auto* loop = s.template as<endless_loop>()) return {&loop->body};
  if (auto* inner = s.template as<scope>()) return {&inner->body};
  return {};
}

template <class Expr, class Stmt> std::vector<Expr*> own_exprs(Stmt& s) {
  if (auto* a = s.template as<assign>()) return {&a->value};
  if (auto* write = s.template as<store>()) return {&write->offset, &write->value};
  if (auto* update = s.template as<atomic_update>()) {
    if (update->expected) return {&update->offset, &update->value, &update->expected};
    return {&update->offset, &update->value};
  }
  if (auto* exchange = s.template as<shuffle>()) return {&exchange->value, &exchange->lane};
  if (auto* b = s.template as<branch>()) return {&b->condition};
  if (auto* loop = s.template as<counted_loop>()) {
    std::vector<Expr*> all{&loop->count, &loop->bound, &loop->first, &loop->step};
    std::erase_if(all, [](Expr* e) { return !*e; });
    return all;
  }
  if (auto* read = s.template as<wide_load>()) return {&read->offset};
  if (auto* write = s.template as<wide_store>()) {
    std::vector<Expr*> all{&write->offset};
    for (auto& value : write->values) all.push_back(&value);
    return all;
  }
  std::vector<Expr*> arguments;
  if (auto* invocation = s.template as<function_call>())
    for (auto& argument : invocation->arguments) arguments.push_back(&argument);
  return arguments;
}

template <class Block, class See> void walk_block(Block& body, const See& see) {
  for (auto& s : body) {
    see(s);
    for (auto* inner : blocks_of(s)) walk_block(*inner, see);
  }
}

} // namespace

std::vector<block*> blocks_of(stmt& s) { return inner_blocks<block>(s); }
std::vector<const block*> blocks_of(const stmt& s) { return inner_blocks<const block>(s); }
std::vector<expr*> exprs_of(stmt& s) { return own_exprs<expr>(s); }
std::vector<const expr*> exprs_of(const stmt& s) { return own_exprs<const expr>(s); }

variable* result_of(const stmt& s) {
  if (const auto* update = s.as<atomic_update>()) return update->result;
  if (const auto* invocation = s.as<function_call>()) return invocation->result;
  return s.as<shuffle>() ? s.as<shuffle>()->result : nullptr;
}

std::span<variable* const> defined_by(const stmt& s) {
  if (const auto* a = s.as<assign>()) return {&a->target, 1};
  if (const auto* loop = s.as<counted_loop>()) return {&loop->index, 1};
  if (const auto* update = s.as<atomic_update>(); update && update->result) return {&update->result, 1};
  if (const auto* exchange = s.as<shuffle>()) return {&exchange->result, 1};
  if (const auto* read = s.as<wide_load>()) return read->targets;
  if (const auto* invocation = s.as<function_call>(); invocation && invocation->result) return {&invocation->result, 1};
  return {};
}

array* array_of(const stmt& s) {
  if (const auto* write = s.as<store>()) return write->target;
  if (const auto* update = s.as<atomic_update>()) return update->target;
  if (const auto* read = s.as<wide_load>()) return read->source;
  return s.as<wide_store>() ? s.as<wide_store>()->target : nullptr;
}

bool changes_memory(const stmt& s) {
  return s.as<store>() || s.as<atomic_update>() || s.as<barrier>() || s.as<wide_store>() || s.as<function_call>();
}

void walk(block& body, const std::function<void(stmt&)>& see) { walk_block(body, see); }
void walk(const block& body, const std::function<void(const stmt&)>& see) { walk_block(body, see); }

void rewrite(block& body, const std::function<expr(const expr&)>& change) {
  walk(body, [&](stmt& s) {
    for (expr* e : exprs_of(s)) *e = rewrite(*e, change);
  });
}

void visit(const block& body, const std::function<void(const expr&)>& see) {
  walk(body, [&](const stmt& s) {
    for (const expr* e : exprs_of(s)) visit(*e, see);
  });
}

void replace_statements(block& body, const std::function<void(stmt&, block&)>& expand) {
  block result;
  result.reserve(body.size());
  for (stmt& s : body) {
    for (block* inner : blocks_of(s)) replace_statements(*inner, expand);
    expand(s, result);
  }
  body = std::move(result);
}

void append(block& to, block more) { std::ranges::move(more, std::back_inserter(to)); }

bool only_assigns(const block& body) {
  return std::ranges::all_of(body, [](const stmt& s) { return s.as<assign>() != nullptr; });
}

bool assigns(const block& body, const variable* v) {
  bool found = false;
  walk(body, [&](const stmt& s) { found = found || std::ranges::count(defined_by(s), v) != 0; });
  return found;
}

bool mentions(const block& body, const variable* v) {
  bool found = false;
  visit(body, [&](const expr& e) { found = found || e->variable == v; });
  return found;
}

bool escapes(const stmt& outer) {
  std::set<int> inside;
  bool found = false;
  const auto see = [&](const stmt& s) {
    if (const auto* inner = s.as<scope>()) inside.insert(inner->label);
    if (const auto* jump = s.as<leave>()) found = found || !inside.contains(jump->label);
  };
  see(outer);
  for (const block* inner : blocks_of(outer)) walk(*inner, see);
  return found;
}

bool escapes(const block& body) {
  return std::ranges::any_of(body, [](const stmt& s) { return escapes(s); });
}

} // namespace pcc::ir
