// Statements and the declarations that they need.
#include "emit/printer.hpp"
#include "ir/internal_error.hpp"

#include <utility>

namespace pcc::emit {
namespace {

using ir::expr;
using ir::op;

constexpr std::string_view lane_names = "xyzw";

/// Whether evaluating `e` at each iteration of a loop over `body` is as good as evaluating it once.
bool is_steady(const expr& e, const ir::block& body) {
  return !ir::any_of(e, [&](const expr& part) {
    return part->op == op::load || (part->op == op::call && !part->operands.empty()) ||
           (part->variable && ir::assigns(body, part->variable));
  });
}

} // namespace

std::string printer::print(const ir::block& body, const block_facts& facts, int depth) {
  depth_ = depth;
  where_ = {};
  declare_arrays(facts);
  for (const ir::variable* v : facts.far_reads)
    if (!declared_.contains(v)) line(defined(v) + " = 0;");
  statements(body);
  forget_declarations(0);
  return std::exchange(out_, {});
}

/// Notes a declaration in the current block, unless one is in scope already.
bool printer::newly_declared(const void* subject) {
  const bool is_new = declared_.insert(subject).second;
  if (is_new) declarations_.push_back(subject);
  return is_new;
}

void printer::forget_declarations(std::size_t kept) {
  for (; declarations_.size() > kept; declarations_.pop_back()) declared_.erase(declarations_.back());
}

void printer::line(const std::string& content) {
  if (dialect_->line_directives && where_.file && where_.line > 0)
    out_ += "#line " + std::to_string(where_.line) + ' ' + quote(*where_.file) + '\n';
  out_.append(2 * static_cast<std::size_t>(depth_), ' ').append(content) += '\n';
}

void printer::declare_arrays(const block_facts& facts) {
  for (const auto& [a, used] : facts.arrays) {
    if (a->space < ir::space::local || !newly_declared(a)) continue;
    // A table is given as bytes, since not every float has a literal.
    const ir::type element = element_types_[a] = a->space == ir::space::constant ? ir::type::u8 : used.element;
    // In whole words, since an atomic update of a smaller element swaps the word around it.
    const std::int64_t bytes = (std::max({a->bytes, std::ssize(a->data), std::int64_t{1}}) + 3) / 4 * 4;
    std::string declaration =
        fill("$0$1 $2[$3]", {std::string(dialect_->array_spaces.at(static_cast<int>(a->space))), type(element), name(a),
                             std::to_string((bytes - 1) / ir::size_of(element) + 1)});
    if (a->space == ir::space::constant) declaration += " = " + byte_list(a->data);
    line(std::string(dialect_->unused) + declaration + ';');
  }
}

std::string printer::type_of(const ir::variable* v) const {
  return is_index(v) ? std::string(index_type) : type(v->type);
}

/// The name of `v`, after its type if this is where it is declared.
std::string printer::defined(const ir::variable* v) {
  if (!newly_declared(v)) return name(v);
  return std::string(dialect_->unused) + type_of(v) + ' ' + name(v);
}

void printer::statements(const ir::block& body) {
  for (const ir::stmt& s : body) {
    if (s.where.file) where_ = s.where;
    std::visit(
        [this]<class Kind>(const Kind& kind) {
          if constexpr (std::is_same_v<Kind, ir::function_call>) ir::internal_error("a call was not inlined");
          else statement(kind);
        },
        s.kind);
  }
}

void printer::nested(const ir::block& body) {
  const std::size_t outside = declarations_.size();
  ++depth_;
  statements(body);
  --depth_;
  forget_declarations(outside);
}

void printer::statement(const ir::assign& s) {
  const std::string value = assigned_value(s.target, s.value).spelling;
  line(defined(s.target) + " = " + value + ';');
}

void printer::statement(const ir::store& s) {
  const expr value = s.value->type == ir::type::boolean ? ir::convert(ir::type::u8, s.value) : s.value;
  const int size = ir::size_of(value->type);
  if (!s.unaligned || size == 1) {
    const std::string target = place(s.target, s.offset, value->type);
    line(target + " = " + print(value) + ';');
    return;
  }
  // The offset and the value may read the bytes that are about to change.
  const std::string bits = unique_name("bits"), bytes = unique_name("bytes");
  const std::string cast = pointer_cast(s.target, type(ir::type::u8));
  const ir::type word = ir::unsigned_of(value->type);
  line(type(word) + ' ' + bits + " = " + print(ir::bit_cast(word, value)) + ';');
  line(fill("$0 $1 = $2$3;", {cast.substr(1, cast.size() - 2), bytes, cast, pointer_to(s.target, s.offset, word)}));
  for (int k = 0; k < size; ++k)
    line(fill("$0[$1] = ($2)($3 >> $4);", {bytes, std::to_string(k), type(ir::type::u8), bits, std::to_string(8 * k)}));
}

void printer::statement(const ir::branch& s) {
  line("if (" + print(s.condition) + ") {");
  nested(s.then);
  if (!s.otherwise.empty()) {
    line("} else {");
    nested(s.otherwise);
  }
  line("}");
}

void printer::statement(const ir::counted_loop& s) {
  const auto value = [&](const expr& e) { return assigned_value(s.index, e); };
  std::string count = value(s.count).at_least(prefix);
  // GCC ignores a hint for a loop whose condition has a branch.
  const auto branches = [](const expr& e) { return e->op == op::select; };
  if (!is_steady(s.count, s.body) || (s.hint != ir::loop_hint::none && ir::any_of(s.count, branches))) {
    const std::string once = unique_name("count");
    line(fill("const $0 $1 = $2;", {is_index(s.index) ? type_of(s.index) : type(s.count->type), once, count}));
    count = once;
  }
  const std::string index = name(s.index), first = s.first ? value(s.first).spelling : "0";
  const std::string step = s.step ? index + " += " + value(s.step).spelling : "++" + index;
  if (!dialect_->declares_in_for && newly_declared(s.index)) line(type_of(s.index) + ' ' + index + ';');
  const std::size_t outside = declarations_.size();
  const std::string declared_type = newly_declared(s.index) ? type_of(s.index) + ' ' : "";
  if (const std::string_view hint = dialect_->loop_hints.at(static_cast<std::size_t>(s.hint)); !hint.empty())
    line(std::string(hint));
  line(fill("for ($0$1 = $2; $1 < $3; $4) {", {declared_type, index, first, count, step}));
  nested(s.body);
  line("}");
  forget_declarations(outside);
}

void printer::statement(const ir::endless_loop& s) {
  line("for (;;) {");
  nested(s.body);
  line("}");
}

void printer::statement(const ir::scope& s) {
  // Copies of a block share labels, so each scope gets a name of its own when something first leaves it.
  std::string outer = std::exchange(labels_[s.label], {});
  line("{");
  nested(s.body);
  line("}");
  const std::string label = std::exchange(labels_[s.label], std::move(outer));
  if (!label.empty()) line(label + ":;");
}

void printer::statement(const ir::leave& s) {
  std::string& label = labels_[s.label];
  if (label.empty()) label = unique_name("done");
  line("goto " + label + ';');
}

void printer::statement(const ir::barrier& s) {
  line(std::string(
           dialect_->calls.at({s.role == ir::barrier::role::fence ? ir::intrinsic::fence : ir::intrinsic::barrier})) +
       ';');
}

void printer::statement(const ir::shuffle& s) {
  statement(ir::assign{s.result, ir::call(s.result->type, ir::intrinsic::shuffle, {s.value, s.lane})});
}

std::string printer::vector_place(const ir::array* a, const expr& offset, ir::type t, std::size_t lanes) {
  const std::string vector = std::string(dialect_->vector_elements.at(static_cast<int>(t))) + std::to_string(lanes);
  return '*' + pointer_cast(a, vector) + pointer_to(a, offset, t);
}

void printer::statement(const ir::wide_load& s) {
  const ir::type t = s.targets.front()->type;
  const std::string whole = unique_name(s.source->name + "_wide");
  line(fill("$0$1 $2 = $3;",
            {std::string(dialect_->vector_elements.at(static_cast<int>(t))), std::to_string(s.targets.size()), whole,
             vector_place(s.source, s.offset, t, s.targets.size())}));
  std::string parts;
  for (std::size_t k = 0; k < s.targets.size(); ++k)
    parts += fill("$0$1 = $2.$3;", {k == 0 ? "" : " ", defined(s.targets[k]), whole, {lane_names[k]}});
  line(parts);
}

void printer::statement(const ir::wide_store& s) {
  const ir::type t = s.values.front()->type;
  std::string values;
  for (const expr& value : s.values) values += (values.empty() ? "" : ", ") + print(value);
  const std::string vector =
      std::string(dialect_->vector_elements.at(static_cast<int>(t))) + std::to_string(s.values.size());
  line(vector_place(s.target, s.offset, t, s.values.size()) + " = " + fill(dialect_->vector_literal, {vector, values}) +
       ';');
}

} // namespace pcc::emit
