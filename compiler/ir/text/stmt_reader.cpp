#include "ir/text/stmt_reader.hpp"

#include "ir/typing.hpp"

#include <fmt/format.h>
#include <utility>

namespace pcc::ir::text {

void stmt_reader::add_global(array*, const token& name) { fail(name, "a function cannot have a global array"); }
void stmt_reader::mark(const token& word, counted_loop&) { fail(word, "a function cannot have a parallel loop"); }
void stmt_reader::mark(const token& word, const scope&) { fail(word, "only a region can have a parallel scope"); }

block stmt_reader::braces(location* where) {
  in.expect("{");
  if (where) annotation(*where);
  return until_closing_brace();
}

block stmt_reader::unit_body(location& where) {
  in.expect("{");
  annotation(where);
  if (!where.file) where.file = values.file;
  values.file = where.file;
  return until_closing_brace();
}

block stmt_reader::until_closing_brace() {
  const expr_reader::nesting level(values);
  block body;
  for (in.skip_empty_lines(); !in.accept("}"); in.skip_empty_lines()) {
    if (in.at(token::kind::text_end)) in.expected("'}'");
    // A symbol may have the name of a keyword.
    const bool names_symbol = in.at("=", 1) || in.at(",", 1) || in.at("[", 1);
    if (names_symbol || !(common_declaration() || declaration())) body.push_back(statement());
    end_line();
  }
  return body;
}

void stmt_reader::annotation(location& where, std::string* source_name) {
  if (in.accept(";")) values.origin(where, source_name);
}

void stmt_reader::end_line() {
  if (!in.at("}") && !in.at(token::kind::text_end)) in.expect(token::kind::line_end, "the end of the line");
}

variable* stmt_reader::typed_name() {
  const token& name = in.name();
  in.expect(":");
  return values.declare_variable(name, in.type());
}

std::vector<variable*> stmt_reader::typed_names() {
  std::vector<variable*> all;
  do {
    std::vector<const token*> group{&in.name()};
    while (in.accept(",")) group.push_back(&in.name());
    in.expect(":");
    const type t = in.type();
    for (const token* name : group) all.push_back(values.declare_variable(*name, t));
  } while (in.accept(","));
  return all;
}

bool stmt_reader::common_declaration() {
  if (in.accept("var")) typed_names();
  else if (in.accept("array")) array_declaration();
  else return false;
  return true;
}

void stmt_reader::array_declaration() {
  std::vector<const token*> group{&in.name()};
  while (in.accept(",")) group.push_back(&in.name());
  in.expect(":");
  const auto where = in.accept_one_of(spaces);
  if (!where) in.expected("'global', 'local', 'thread' or 'constant'");
  array facts{.space = *where};
  if (in.accept("[")) {
    facts.bytes = in.number(0, INT64_MAX);
    in.expect("]");
  }
  if (in.accept("element")) facts.element = in.small_number();
  if (in.accept("bytes")) facts.run_time_bytes = values.known_variable();
  const std::string data = in.accept("data") ? in.string() : "";
  facts.data.assign(data.begin(), data.end());
  if (std::ssize(data) != (*where == space::constant ? facts.bytes : 0))
    fail(*group[0], "a constant array needs 'data' for each of its bytes, and no other array has any");
  array* made = nullptr;
  for (const token* name : group) {
    made = values.declare_array(*name, *where);
    facts.name = made->name;
    facts.id = made->id;
    facts.site = ++values.last_site;
    *made = facts;
    if (*where == space::global) add_global(made, *name);
  }
  if (in.accept("site")) made->site = in.small_number();
}

stmt stmt_reader::statement() {
  const token& first = in.peek();
  stmt s{.where = values.here(first)};
  if (in.at(token::kind::name) && (in.at("=", 1) || in.at(",", 1))) assignment(s);
  else if (in.at("*") || in.at("[", 1) || in.at("wide")) write(s);
  else control(s);
  if (const std::string error = type_error(s); !error.empty()) fail(first, error);
  if (blocks_of(s).empty()) annotation(s.where);
  return s;
}

/// The first assignment to a variable can declare it.
variable* stmt_reader::target(const token& name, type t) {
  variable* known = values.find_variable(name);
  return known ? known : values.declare_variable(name, t);
}

void stmt_reader::assignment(stmt& s) {
  std::vector<const token*> targets{&in.name()};
  while (in.accept(",")) targets.push_back(&in.name());
  in.expect("=");
  const token& name = *targets[0];
  const auto accept_keyword = [&](std::string_view word) { return in.at(token::kind::name, 1) && in.accept(word); };
  if (accept_keyword("wide")) {
    const auto [source, offset] = values.place();
    in.expect(":");
    const type t = in.type();
    wide_load read{.source = source, .offset = offset};
    for (const token* each : targets) read.targets.push_back(target(*each, t));
    s.kind = std::move(read);
  } else if (targets.size() > 1) {
    in.expected("'wide', since several variables are assigned");
  } else if (accept_keyword("atomic")) {
    atomic_update update = atomic();
    update.result = target(name, update.value->type);
    s.kind = std::move(update);
  } else if (accept_keyword("call")) {
    function_call made = invocation(s);
    made.result = target(name, made.callee->result ? made.callee->result->type : type::i64);
    s.kind = std::move(made);
  } else if (in.at("(", 1) && in.accept("shuffle")) {
    const std::vector<expr> x = values.arguments();
    if (x.size() != 2) fail(name, "a shuffle takes a value and a lane");
    s.kind = shuffle{target(name, x[0]->type), x[0], x[1]};
  } else {
    const variable* known = values.find_variable(name);
    const expr value = values.expression(known ? std::optional(known->type) : std::nullopt);
    s.kind = assign{target(name, value->type), value};
  }
}

void stmt_reader::write(stmt& s) {
  const bool is_wide = !in.at("[", 1) && in.accept("wide");
  const token& first = in.peek();
  const auto [to, offset] = values.place();
  const token& last = in.last();
  in.expect("=");
  std::vector<expr> parts{values.expression()};
  while (is_wide && in.accept(",")) parts.push_back(values.expression());
  if (is_wide) {
    s.kind = wide_store{to, offset, std::move(parts)};
    return;
  }
  store made{to, offset, parts[0], in.accept("unaligned")};
  annotation(s.where, &made.name);
  values.note_access(s.where, first, last);
  s.kind = std::move(made);
}

void stmt_reader::control(stmt& s) {
  const token* parallel = in.accept("parallel") ? &in.last() : nullptr;
  if (!in.at("<", 1) && in.accept("scope")) {
    s.kind = labelled(s.where, parallel);
  } else if (parallel || in.accept("for")) {
    s.kind = counted(s.where, parallel);
  } else if (in.accept("if")) {
    s.kind = conditional(s.where);
  } else if (in.accept("loop")) {
    s.kind = endless_loop{braces(&s.where)};
  } else if (in.accept("leave")) {
    const token& name = in.name();
    if (!labels_.contains(name.spelling)) fail(name, fmt::format("no scope '{}' is around this", name.spelling));
    s.kind = leave{labels_.at(name.spelling)};
  } else if (in.accept("atomic")) {
    s.kind = atomic();
  } else if (in.accept("call")) {
    s.kind = invocation(s);
  } else if (const auto role = in.accept_one_of(barriers)) {
    s.kind = barrier{*role};
  } else {
    in.expected("a statement or a declaration");
  }
}

atomic_update stmt_reader::atomic() {
  const auto operation = in.accept_one_of(atomic_operations);
  if (!operation) in.expected("an operation such as 'add'");
  const auto [to, offset] = values.place();
  in.expect(",");
  atomic_update update{to, offset, *operation, values.expression()};
  update.keeps_nan = in.accept("keeps_nan");
  if (in.accept("expected")) update.expected = values.expression();
  update.by_user = in.accept("by_user");
  return update;
}

function_call stmt_reader::invocation(stmt& s) {
  const token& name = in.name();
  const auto found = functions_.find(name.spelling);
  if (found == functions_.end()) fail(name, fmt::format("no function '{}' is defined before this", name.spelling));
  function_call made{.callee = found->second, .arguments = values.arguments()};
  s.where = values.here(name);
  if (made.callee->sites > INT32_MAX / 2 - values.last_site) fail(name, "there is too much code once this is inlined");
  values.last_site += made.callee->sites;
  return made;
}

counted_loop stmt_reader::counted(location& where, const token* parallel) {
  const token& name = in.name();
  in.expect("<");
  counted_loop loop{.count = values.expression()};
  loop.index = target(name, type::i64);
  if (in.accept("from")) loop.first = values.expression();
  if (in.accept("step")) loop.step = values.expression();
  if (in.accept("bound")) loop.bound = values.expression();
  loop.hint = in.accept_one_of(hints).value_or(loop_hint::none);
  if (const std::string error = type_error(stmt{loop}); !error.empty()) fail(name, error);
  if (parallel) mark(*parallel, loop);
  loop.body = braces(&where);
  return loop;
}

branch stmt_reader::conditional(location& where) {
  branch choice{values.expression()};
  choice.then = braces(&where);
  if (in.accept("else")) choice.otherwise = braces();
  return choice;
}

scope stmt_reader::labelled(location& where, const token* parallel) {
  const token& name = in.name();
  scope made{values.names.new_label()};
  if (!labels_.emplace(name.spelling, made.label).second)
    fail(name, fmt::format("a scope '{}' is around this one already", name.spelling));
  if (parallel) mark(*parallel, made);
  made.body = braces(&where);
  labels_.erase(name.spelling);
  return made;
}

} // namespace pcc::ir::text
