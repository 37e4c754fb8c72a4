// Functions, regions and kernels as text: their declarations, and then their code.
#include "ir/print.hpp"

#include "ir/memory.hpp"
#include "ir/text/syntax.hpp"

#include <algorithm>
#include <fmt/ranges.h>

namespace pcc::ir {
namespace {

using text::code_writer;
using text::quoted;

template <class Table, class Owner> std::string flags_of(const Table& table, const Owner& owner) {
  std::string words;
  for (const auto& each : table)
    if (owner.*each.member == each.value) words += fmt::format(" {}", each.word);
  return words;
}

/// Declares symbols in the order of their ids, so that they are read back in that order.
class declarations {
public:
  explicit declarations(code_writer& writer, const region* r = nullptr) : writer_(writer), region_(r) {}

  void note(const variable* v) {
    if (v) symbols_[v->id] = v;
  }
  void note(const array* a) {
    if (a) symbols_[a->id] = a;
  }
  void note(const expr& e) {
    if (e) visit(e, [&](const expr& part) { note(part->variable), note(part->array); });
  }
  void note(const block& body) {
    walk(body, [&](const stmt& s) {
      for (const variable* target : defined_by(s)) note(target);
      note(array_of(s));
      for (const expr* e : exprs_of(s)) note(*e);
    });
  }

  /// Something else declares it.
  void leave_out(const void* symbol) { declared_.insert(symbol); }

  void declare(const variable* v, std::string_view keyword = "var") {
    if (declared_.contains(v)) return;
    if (const host_value* value = region_ ? region_->find_host(v) : nullptr) {
      while (!declared_.contains(value->target)) declare(region_->host[next_host_++]);
      return;
    }
    declared_.insert(v);
    constexpr std::size_t longest_list = 90;
    if (keyword != list_keyword_ || list_.size() > longest_list) end_list();
    if (list_.empty()) list_ = fmt::format("{} ", keyword);
    else list_ += v->type == list_type_ ? ", " : fmt::format(": {}, ", name_of(list_type_));
    list_ += writer_.name(v);
    list_keyword_ = keyword;
    list_type_ = v->type;
  }

  void declare(const array* a) {
    if (!declared_.insert(a).second) return;
    if (a->run_time_bytes) declare(a->run_time_bytes);
    std::string address;
    if (region_ && a->space == space::global) {
      const auto listed = std::ranges::find(region_->globals, a, &region::global::array);
      const variable* host = listed == region_->globals.end() ? nullptr : listed->address;
      if (host) declare(host);
      address = host ? " at " + writer_.name(host) : " gathered";
    }
    line(declaration_of(*a, writer_) + address + (writer_.has_locations() ? fmt::format(" site {}", a->site) : ""));
  }

  void line(const std::string& words) {
    end_list();
    text_ += "  " + words + "\n";
  }

  /// Declares the rest of what was noted.
  std::string finish() {
    for (const auto& entry : symbols_) std::visit([&](const auto* symbol) { declare(symbol); }, entry.second);
    end_list();
    return text_;
  }

private:
  void end_list() {
    if (!list_.empty()) text_ += fmt::format("  {}: {}\n", list_, name_of(list_type_));
    list_.clear();
  }

  void declare(const host_value& value) {
    declared_.insert(value.target);
    for (const expr& e : {value.value, value.extent})
      if (e) visit(e, [&](const expr& part) { part->array ? declare(part->array) : void(); });
    std::string words = fmt::format("{}: {}", writer_.name(value.target), name_of(value.target->type));
    if (value.kind == host_value::kind::root) {
      line("root " + words + flags_of(text::root_flags, region_->roots.at(value.root)));
      return;
    }
    if (value.kind == host_value::kind::loaded) words = "uniform " + words + " at " + writer_.text(value.value);
    else if (same(value.value, text::unknown_input(*value.target))) words = "host " + words;
    else words = "host " + words + " = " + writer_.text(value.value, value.target->type);
    if (value.extent) words += " extent " + writer_.text(value.extent);
    const auto is_its_root = [&](const host_value& other) {
      return other.kind == host_value::kind::root && other.root == value.root;
    };
    if (value.root >= 0) words += " root " + writer_.name(std::ranges::find_if(region_->host, is_its_root)->target);
    if (value.container) words += " container " + writer_.name(value.container);
    words += flags_of(text::host_flags, value);
    if (value.current) words += " current " + writer_.name(value.current);
    declared_.insert(value.current);
    line(value.kind == host_value::kind::loaded ? words + writer_.annotation(value.where) : words);
  }

  code_writer& writer_;
  const region* region_;
  std::map<int, std::variant<const variable*, const array*>> symbols_;
  std::set<const void*> declared_;
  std::size_t next_host_ = 0;
  std::string text_, list_;
  std::string_view list_keyword_;
  type list_type_ = type::i64;
};

template <class Symbols> std::string names_in(const Symbols& all, code_writer& writer) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto* symbol : all) names.push_back(symbol ? writer.name(symbol) : "null");
  return fmt::format("({})", fmt::join(names, ", "));
}

std::string header(const std::string& words, const location& where, const code_writer& writer) {
  // The header names the file that the other locations leave out.
  return words + " {" + (writer.has_locations() ? code_writer(detail::locations).annotation(where) : "") + "\n";
}

std::string unit_name(const std::string& name) {
  const variable named{.name = name};
  return code_writer().name(&named);
}

std::string definition_of(const function& f, code_writer& caller) {
  std::string words = "function " + caller.name(&f) + "(";
  code_writer writer(caller.has_locations() ? detail::locations : detail::code, f.where.file);
  writer.share_functions(caller);
  declarations declared(writer);
  const auto typed = [&](const variable* v) {
    declared.leave_out(v);
    return fmt::format("{}: {}", writer.name(v), name_of(v->type));
  };
  for (const variable* parameter : f.parameters) words += (parameter == f.parameters[0] ? "" : ", ") + typed(parameter);
  words += f.result ? ") -> " + typed(f.result) : ")";
  if (writer.has_locations()) words += fmt::format(" sites {}", f.sites);
  declared.note(f.body);
  const std::string start = header(words, f.where, writer) + declared.finish();
  return start + writer.text(f.body, 2) + "}\n";
}

std::string declare_symbols(const region& r, code_writer& writer) {
  declarations declared(writer, &r);
  declared.note(r.body);
  for (const host_value& value : r.host) declared.note(value.target);
  for (const region::global& each : r.globals) declared.note(each.array);
  for (const region::tracked_array& each : r.tracked) declared.note(each.array);
  for (const variable* v : r.failure) declared.note(v);
  for (const variable* v : {r.counter_start, r.exits, r.appends}) declared.note(v);
  if (writer.has_locations()) declared.note(r.position);
  if (r.launch)
    for (const array* a : r.launch->local_arrays) declared.note(a);
  for (const auto* paths : {&r.error_paths, &r.recorded_paths})
    for (const std::vector<host_call>& path : *paths)
      for (const host_call& made : path)
        for (const expr& argument : made.arguments) declared.note(argument);
  return declared.finish();
}

std::string path_text(std::string_view keyword, const std::vector<host_call>& path, code_writer& writer) {
  std::string result = fmt::format("  {} {{\n", keyword);
  for (const host_call& made : path) {
    result += fmt::format("    {}({})", quoted(made.symbol), writer.text(made.arguments));
    if (made.result) result += fmt::format(":{}", name_of(*made.result));
    result += made.fixed_arguments ? fmt::format(" fixed {}\n", *made.fixed_arguments) : "\n";
  }
  return result + "  }\n";
}

std::string launch_text(const launch& made, code_writer& writer) {
  const std::set<const array*, by_id> arrays(made.local_arrays.begin(), made.local_arrays.end());
  return fmt::format("  launch global_size {} local_size {} flags {}{}{}\n", names_in(made.global_size, writer),
                     names_in(made.local_size, writer), writer.name(made.flags),
                     arrays.empty() ? "" : " local_arrays " + names_in(arrays, writer),
                     made.cooperates ? " cooperates" : "");
}

/// The lines that give symbols a role.
std::string facts_text(const region& r, code_writer& writer) {
  std::string result;
  if (r.counter_start || r.counter != "i") {
    result += "  counter " + quoted(r.counter);
    result += r.counter_start ? fmt::format(" first {} step {}\n", writer.name(r.counter_start), r.counter_step) : "\n";
  }
  if (r.position && (writer.has_locations() || mentions(r.body, r.position)))
    result += "  position " + writer.name(r.position) + "\n";
  if (writer.has_locations()) {
    result += fmt::format("  body_sites {} {}\n", r.body_sites.first, r.body_sites.second);
    for (const auto& [name, size] : r.element_sizes)
      result += fmt::format("  element_size {} {}\n", quoted(name), size);
  }
  for (const region::tracked_array& each : r.tracked)
    result += fmt::format("  tracked {} at {} word {}\n", writer.name(each.array), writer.text(each.start), each.word);
  if (!r.failure.empty()) result += "  failure " + names_in(r.failure, writer) + "\n";
  if (r.output) result += "  output " + writer.name(r.output) + "\n";
  if (r.exits) result += "  exit_flag " + writer.name(r.exits) + "\n";
  if (r.appends) result += "  append_marks " + writer.name(r.appends) + "\n";
  for (const std::vector<host_call>& path : r.error_paths) result += path_text("error_path", path, writer);
  for (const std::vector<host_call>& path : r.recorded_paths) result += path_text("recorded_path", path, writer);
  return r.launch ? result + launch_text(*r.launch, writer) : result;
}

std::string declare_symbols(const kernel& k, code_writer& writer) {
  declarations declared(writer);
  for (const array* a : k.arrays) declared.declare(a);
  for (const variable* v : k.scalars) declared.declare(v, "scalar");
  for (const accumulator& a : k.accumulators) {
    declared.leave_out(a.value);
    declared.leave_out(a.other);
    const std::string name = writer.name(a.value);
    declared.line(fmt::format("accumulator {}: {} = {} other {}", name, name_of(a.value->type),
                              writer.text(a.identity, a.value->type), writer.name(a.other)));
  }
  declared.note({{k.loop}});
  if (k.rows) declared.note({{k.direct_loop}});
  declared.note(k.combine);
  for (const scan_level& level : k.scan) declared.note(level.combine);
  if (k.grid)
    for (const grid::local_array& each : k.grid->local_arrays) declared.note(each.array);
  return declared.finish();
}

std::string grid_text(const kernel& k, const grid& g, code_writer& writer) {
  std::string result =
      fmt::format("  grid {}{} local_id {} local_size ({}) group_count ({})", g.rank, flags_of(text::grid_flags, g),
                  names_in(g.local_id, writer), writer.text({g.local_size.begin(), g.local_size.end()}),
                  // The outermost count is the launch's own, and no scalar.
                  writer.text({g.group_count.begin(), g.group_count.begin() + g.rank - 1}));
  if (!g.cooperates) result += fmt::format(" placed {} identity {}", writer.text(g.placed), writer.text(k.identity));
  result += "\n";
  for (const grid::local_array& each : g.local_arrays)
    result += fmt::format("  local_array {} bytes {}{}\n", writer.name(each.array), writer.text(each.bytes),
                          each.array == g.sub_group_slots ? " sub_group_slots" : "");
  return result;
}

std::string facts_text(const kernel& k, code_writer& writer) {
  std::string result;
  if (k.counter.first)
    result += fmt::format("  counter {} first {} step {}\n", quoted(k.counter.name), writer.text(k.counter.first),
                          k.counter.step);
  if (k.failure) result += "  failure " + writer.name(k.failure) + "\n";
  if (k.output) result += "  output " + writer.name(k.output) + "\n";
  if (k.ran_last) result += "  last_run " + writer.name(k.ran_last) + "\n";
  return k.grid ? result + grid_text(k, *k.grid, writer) : result;
}

} // namespace

std::string to_string(const expr& e) { return code_writer().text(e); }
std::string to_string(const block& body, int indent) { return code_writer().text(body, indent); }

std::string declaration_of(const array& a, code_writer& writer) {
  std::string words = fmt::format("array {}: {}", writer.name(&a), word_for(text::spaces, a.space));
  if (a.bytes != 0) words += fmt::format("[{}]", a.bytes);
  if (a.element != 0) words += fmt::format(" element {}", a.element);
  if (a.run_time_bytes) words += " bytes " + writer.name(a.run_time_bytes);
  return a.data.empty() ? words : words + " data " + quoted(std::string(a.data.begin(), a.data.end()));
}

std::string to_string(const region& r, code_writer& writer) {
  std::string result;
  for (const function* f : functions_called(r.body)) result += definition_of(*f, writer);
  writer.mark(r.index, r.loop_label);
  std::string words = "region " + unit_name(r.name);
  if (r.attribute != attribute::plain) words += fmt::format(" {}", word_for(text::attributes, r.attribute));
  result += header(words + flags_of(text::region_flags, r), r.where, writer);
  result += declare_symbols(r, writer);
  result += facts_text(r, writer);
  return result + writer.text(r.body, 2) + "}\n";
}

std::string to_string(const kernel& k, code_writer& writer) {
  std::string result = header("kernel " + unit_name(k.name) + flags_of(text::kernel_flags, k), k.where, writer);
  result += declare_symbols(k, writer);
  result += facts_text(k, writer);
  result += writer.text({{k.loop, k.where}}, 2);
  if (k.rows)
    result += fmt::format("  rows {} {{\n{}  }}\n", writer.name(k.rows), writer.text({{k.direct_loop, k.where}}, 4));
  for (const scan_level& level : k.scan) {
    std::vector<std::string> state;
    for (const accumulator& a : level.state) {
      const std::string name = writer.name(a.value);
      state.push_back(name + " = " + writer.text(a.identity, a.value->type));
    }
    result += fmt::format("  scan {} ({}) {{\n{}  }}\n", word_for(text::orders, level.order), fmt::join(state, ", "),
                          writer.text(level.combine, 4));
  }
  if (!k.combine.empty() || k.order != order::any)
    result += fmt::format("  combine {} {{\n{}  }}\n", word_for(text::orders, k.order), writer.text(k.combine, 4));
  return result + "}\n";
}

std::string to_string(const region& r, detail wanted) {
  code_writer writer(wanted, r.where.file);
  return to_string(r, writer);
}

std::string to_string(const kernel& k, detail wanted) {
  code_writer writer(wanted, k.where.file);
  return to_string(k, writer);
}

} // namespace pcc::ir
