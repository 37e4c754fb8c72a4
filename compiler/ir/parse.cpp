// The declarations of functions, regions and kernels.
#include "ir/parse.hpp"

#include "ir/text/stmt_reader.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::ir {
namespace {

using text::expr_reader;
using text::function_table;
using text::stmt_reader;
using text::token;

/// `(a, b, c)`, where `null` stands for none if `may_lack` is set.
std::array<variable*, 3> three_variables(expr_reader& values, bool may_lack = false) {
  std::array<variable*, 3> all{};
  for (std::size_t d = 0; d < all.size(); ++d) {
    values.in.expect(d == 0 ? "(" : ",");
    if (!may_lack || !values.in.accept("null")) all.at(d) = values.known_variable();
  }
  values.in.expect(")");
  return all;
}

class function_reader : stmt_reader {
public:
  using stmt_reader::stmt_reader;

  void read(function& f) {
    in.list([&] { f.parameters.push_back(typed_name()); });
    if (in.accept("->")) f.result = typed_name();
    const int said = in.accept("sites") ? in.small_number() : -1;
    f.body = unit_body(f.where);
    f.sites = said >= 0 ? said : values.last_site;
  }
};

class region_reader : stmt_reader {
public:
  region_reader(expr_reader& values, const function_table& functions, region& r)
      : stmt_reader(values, functions), region_(r) {}

  void read() {
    region_.attribute = in.accept_one_of(text::attributes).value_or(attribute::plain);
    while (in.accept_flag(text::region_flags, region_)) {
    }
    region_.counter = "i";
    region_.body = unit_body(region_.where);
    if (!region_.position) region_.position = values.names.new_variable("position", type::i64);
    region_.text_at = [accesses = values.accesses](const location& where) {
      return accesses.contains(where.site) ? accesses.at(where.site) : "";
    };
  }

private:
  bool declaration() override {
    if (in.accept("root")) root_declaration();
    else if (in.accept("host")) host_declaration();
    else if (in.accept("uniform")) uniform_declaration();
    else if (in.accept("counter")) counter();
    else if (in.accept("position")) position();
    else if (in.accept("body_sites")) region_.body_sites = {in.small_number(), in.small_number()};
    else if (in.accept("element_size")) region_.element_sizes.insert({in.string(), in.small_number()});
    else if (in.accept("tracked")) tracked();
    else if (in.accept("failure")) in.list([&] { region_.failure.push_back(values.known_variable()); });
    else if (in.accept("output")) region_.output = values.known_variable();
    else if (in.accept("exit_flag")) region_.exits = values.known_variable();
    else if (in.accept("append_marks")) region_.appends = values.known_variable();
    else if (in.accept("error_path")) region_.error_paths.push_back(path());
    else if (in.accept("recorded_path")) region_.recorded_paths.push_back(path());
    else if (in.accept("launch")) launch_declaration(region_.launch.emplace());
    else return false;
    return true;
  }

  void add_global(array* a, const token& name) override {
    variable* address = nullptr;
    if (in.accept("at")) {
      address = values.known_variable();
    } else if (!in.accept("gathered")) {
      address = values.declare_variable(name, type::i64);
      region_.host.push_back({.target = address, .value = text::unknown_input(*address)});
    }
    region_.globals.push_back({a, address});
  }

  void mark(const token& word, counted_loop& loop) override {
    if (region_.index) fail(word, "a region has only one parallel loop");
    region_.index = loop.index;
  }

  void mark(const token& word, const scope& around) override {
    if (region_.loop_label != 0) fail(word, "a region has only one parallel scope");
    region_.loop_label = around.label;
  }

  void root_declaration() {
    variable* address = typed_name();
    const auto number = static_cast<int>(region_.roots.size());
    region_.host.push_back({.kind = host_value::kind::root, .target = address, .root = number, .live_object = true});
    region_.roots.push_back({.name = address->name});
    while (in.accept_flag(text::root_flags, region_.roots.back())) {
    }
  }

  void host_declaration() {
    for (variable* v : typed_names()) region_.host.push_back({.target = v, .value = text::unknown_input(*v)});
    host_value& last = region_.host.back();
    if (in.accept("=")) last.value = values.expression(last.target->type);
    host_facts(last);
  }

  void uniform_declaration() {
    host_value made{.kind = host_value::kind::loaded, .where = values.here(in.peek())};
    made.target = typed_name();
    in.expect("at");
    made.value = values.expression();
    host_facts(made);
    if (in.accept("current")) made.current = values.declare_variable(in.name(), made.target->type);
    annotation(made.where);
    region_.host.push_back(made);
  }

  void host_facts(host_value& value) {
    if (in.accept("extent")) value.extent = values.expression();
    if (in.accept("root")) {
      const host_value* holder = region_.find_host(values.known_variable());
      if (!holder || holder->kind != host_value::kind::root) fail(in.last(), "this is not a root");
      value.root = holder->root;
    }
    if (in.accept("container")) value.container = values.known_variable();
    while (in.accept_flag(text::host_flags, value)) {
    }
  }

  void counter() {
    region_.counter = in.string();
    if (!in.accept("first")) return;
    region_.counter_start = values.known_variable();
    in.expect("step");
    region_.counter_step = in.number(INT64_MIN, INT64_MAX);
  }

  void position() {
    const token& name = in.name();
    region_.position = values.find_variable(name);
    if (!region_.position) region_.position = values.declare_variable(name, type::i64);
  }

  void tracked() {
    region::tracked_array& made = region_.tracked.emplace_back(values.known_array());
    in.expect("at");
    made.start = values.expression();
    in.expect("word");
    made.word = in.small_number();
  }

  std::vector<host_call> path() {
    std::vector<host_call> calls;
    in.expect("{");
    for (in.skip_empty_lines(); !in.accept("}"); in.skip_empty_lines()) {
      host_call& made = calls.emplace_back(in.string());
      made.arguments = values.arguments();
      if (in.accept(":")) made.result = in.type();
      if (in.accept("fixed")) made.fixed_arguments = in.number();
      end_line();
    }
    return calls;
  }

  void launch_declaration(launch& made) {
    in.expect("global_size");
    made.global_size = three_variables(values);
    in.expect("local_size");
    made.local_size = three_variables(values);
    in.expect("flags");
    made.flags = values.known_variable();
    if (in.accept("local_arrays")) in.list([&] { made.local_arrays.insert(values.known_array()); });
    made.cooperates = in.accept("cooperates");
  }

  region& region_;
};

class kernel_reader : stmt_reader {
public:
  kernel_reader(expr_reader& values, const function_table& functions, kernel& k)
      : stmt_reader(values, functions), kernel_(k) {}

  void read() {
    const token& name = in.last();
    while (in.accept_flag(text::kernel_flags, kernel_)) {
    }
    kernel_.loop = only_loop(unit_body(kernel_.where), name);
    for (const counted_loop* loop = &kernel_.loop; (loop = parallel_loop_in(loop->body));) ++kernel_.collapsed_loops;
  }

private:
  static const counted_loop* parallel_loop_in(const block& body) {
    const counted_loop* loop = body.size() == 1 ? body[0].as<counted_loop>() : nullptr;
    return loop && loop->bound ? loop : nullptr;
  }

  static counted_loop only_loop(const block& body, const token& at) {
    if (!parallel_loop_in(body)) fail(at, "this needs one parallel loop, and no statement beside it");
    return *parallel_loop_in(body);
  }

  bool declaration() override {
    if (in.accept("scalar")) std::ranges::copy(typed_names(), std::back_inserter(kernel_.scalars));
    else if (in.accept("accumulator")) accumulator_declaration();
    else if (in.accept("combine")) combine();
    else if (in.accept("counter")) counter();
    else if (in.accept("failure")) kernel_.failure = values.known_variable();
    else if (in.accept("output")) kernel_.output = values.known_array();
    else if (in.accept("last_run")) kernel_.ran_last = values.known_variable();
    else if (in.accept("scan")) scan(kernel_.scan.emplace_back());
    else if (in.accept("rows")) rows();
    else if (in.accept("grid")) grid_declaration(kernel_.grid.emplace());
    else if (kernel_.grid && in.accept("local_array")) local_array(*kernel_.grid);
    else return false;
    return true;
  }

  void add_global(array* a, const token&) override { kernel_.arrays.push_back(a); }

  void mark(const token&, counted_loop& loop) override {
    if (!loop.bound) loop.bound = loop.count;
  }

  void accumulator_declaration() {
    accumulator made{typed_name()};
    in.expect("=");
    made.identity = values.expression(made.value->type);
    in.expect("other");
    made.other = values.declare_variable(in.name(), made.value->type);
    kernel_.accumulators.push_back(made);
  }

  order needed_order() {
    const auto wanted = in.accept_one_of(text::orders);
    if (!wanted) in.expected("'any', 'increasing' or 'contiguous'");
    return *wanted;
  }

  void combine() {
    kernel_.order = needed_order();
    kernel_.combine = braces();
  }

  void scan(scan_level& level) {
    level.order = needed_order();
    in.list([&] {
      const auto found = std::ranges::find(kernel_.accumulators, values.known_variable(), &accumulator::value);
      if (found == kernel_.accumulators.end()) fail(in.last(), "this is not an accumulator");
      in.expect("=");
      level.state.push_back({found->value, values.expression(found->value->type), found->other});
    });
    level.combine = braces();
  }

  void counter() {
    kernel_.counter.name = in.string();
    in.expect("first");
    kernel_.counter.first = values.expression();
    in.expect("step");
    kernel_.counter.step = in.number(INT64_MIN, INT64_MAX);
  }

  void rows() {
    const token& name = in.peek();
    kernel_.rows = values.known_array();
    kernel_.direct_loop = only_loop(braces(), name);
  }

  /// The dimensions that the list leaves out have 1.
  std::array<expr, 3> sizes(std::string_view keyword) {
    in.expect(keyword);
    const token& first = in.peek();
    std::vector<expr> all = values.arguments();
    if (all.size() > 3) fail(first, "a grid has at most 3 dimensions");
    all.resize(3, integer(1));
    return {all[0], all[1], all[2]};
  }

  void grid_declaration(grid& g) {
    g.rank = static_cast<int>(in.number(1, 3));
    while (in.accept_flag(text::grid_flags, g)) {
    }
    in.expect("local_id");
    g.local_id = three_variables(values, true);
    g.local_size = sizes("local_size");
    g.group_count = sizes("group_count");
    if (g.cooperates) return;
    in.expect("placed");
    g.placed = values.expression();
    in.expect("identity");
    kernel_.identity = values.expression();
  }

  void local_array(grid& g) {
    array* a = values.known_array();
    in.expect("bytes");
    g.local_arrays.push_back({a, values.expression()});
    if (in.accept("sub_group_slots")) g.sub_group_slots = a;
  }

  kernel& kernel_;
};

} // namespace

parsed_text parse(std::string_view source, const std::string& file) {
  parsed_text result;
  text::tokens in(source);
  function_table functions;
  const auto start = [&](auto& unit) {
    const token& name = in.name();
    expr_reader values(in, *unit.symbols, *result.files, file);
    unit.name = name.value;
    unit.where = values.here(name);
    return values;
  };
  for (in.skip_empty_lines(); !in.at(token::kind::text_end); in.skip_empty_lines()) {
    if (in.accept("function")) {
      const std::string_view name = in.peek().spelling;
      const auto made = std::make_shared<function>();
      expr_reader values = start(*made);
      function_reader(values, functions).read(*made);
      // Each loop in a dump brings its own functions, so a later one takes over the name.
      functions[name] = result.functions.emplace_back(made);
    } else if (in.accept("region")) {
      auto& made = std::get<region>(result.loops.emplace_back(region()));
      expr_reader values = start(made);
      region_reader(values, functions, made).read();
    } else if (in.accept("kernel")) {
      auto& made = std::get<kernel>(result.loops.emplace_back(kernel()));
      expr_reader values = start(made);
      kernel_reader(values, functions, made).read();
    } else {
      in.expected("'function', 'region' or 'kernel'");
    }
  }
  return result;
}

} // namespace pcc::ir
