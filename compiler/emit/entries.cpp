#include "emit/entries.hpp"

#include "schedule/gpu/sines.hpp"

namespace pcc::emit {
namespace {

using std::to_string;

std::vector<ir::array*> arguments_of(const schedule::context& c) {
  std::vector<ir::array*> all = c.kernel.arrays;
  all.insert(all.end(), {c.scratch, c.partials});
  return all;
}

/// Where arrays may overlap, so may their types: every access then goes through a type that aliases all others.
std::string pointer_declaration(printer& p, const dialect& language, ir::array* a, const block_facts& facts,
                                arrays trust) {
  const std::string name = p.declare(a);
  if (trust == arrays::apart) {
    // A compiler may move an access through a restricted pointer across a barrier.
    const bool shared = facts.has_barrier && facts.of(a).is_written;
    return p.pointer_type(a, facts) + ' ' + (shared ? "" : std::string(language.restrict_keyword) + ' ') + name;
  }
  return std::string(language.pointer_spaces.at(static_cast<std::size_t>(a->space))) + "char* " + name;
}

/// The kernel's constant arrays, one after the other.
struct joined_tables {
  std::map<const ir::array*, std::size_t, ir::by_id> offsets;
  std::vector<std::uint8_t> bytes;

  explicit joined_tables(const ir::kernel& k) {
    for (const ir::touch& t : touches_of(k.loop.body)) {
      if (t.array->space != ir::space::constant || !offsets.try_emplace(t.array, bytes.size()).second) continue;
      bytes.insert(bytes.end(), t.array->data.begin(), t.array->data.end());
      bytes.resize((bytes.size() + 15) / 16 * 16);
    }
  }
};

std::string joined(const std::vector<std::string>& parts, const std::string& separator) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
  return text;
}

} // namespace

std::uint64_t specialisable_scalars(const ir::kernel& k) {
  std::uint64_t mask = 0;
  const auto add = [&](const ir::expr& e) {
    for (std::size_t n = 0; n < std::min<std::size_t>(k.scalars.size(), 64); ++n)
      if (is_integer(k.scalars[n]->type) && mentions(e, k.scalars[n])) mask |= std::uint64_t{1} << n;
  };
  walk(k.loop.body, [&](const ir::stmt& s) {
    if (const auto* loop = s.as<ir::counted_loop>()) add(loop->count);
  });
  // A scalar that only shifts an address gains nothing.
  for (const ir::touch& t : touches_of(k.loop.body))
    visit(t.offset, [&](const ir::expr& e) {
      const bool scales = e->op == ir::op::multiply || e->op == ir::op::divide || e->op == ir::op::remainder;
      if (scales && !constant_of(e->operands[0]) && !constant_of(e->operands[1])) add(e);
    });
  return mask;
}

std::string shared_tables(const dialect& language, const ir::kernel& k) {
  const joined_tables tables(k);
  if (!language.joins_tables || tables.offsets.empty()) return "";
  return fill("$0$1 pcc_tables[] = $2;\n",
              {std::string(language.array_spaces.at(static_cast<std::size_t>(ir::space::constant))),
               printer(language).type(ir::type::u8), byte_list(tables.bytes)});
}

device_entry::device_entry(const schedule::context& c, const schedule::step& s)
    : context_(&c), step_(&s), body_(with_paired_sines(c, c.with_derived(s.body))), facts_(body_) {}

std::string device_entry::print(const entry_style& style) const {
  const dialect& language = *style.language;
  const ir::kernel& k = context_->kernel;
  const schedule::step& s = *step_;
  if (s.uses_matrix_units && !language.has_matrix_units) return "";
  printer p(language, style.indices);
  std::vector<std::string> parameters;
  std::string prologue;
  for (ir::array* a : arguments_of(*context_)) {
    parameters.push_back(pointer_declaration(p, language, a, facts_, style.trust));
    if (!language.offset_arguments || a->space != ir::space::global) continue;
    const std::string offset = p.unique_name(a->name + "_offset");
    const std::string& declaration = parameters.back();
    const std::string type = declaration.substr(0, declaration.find('*') + 1);
    prologue +=
        fill("  $0 = ($1)(($3char*)$0 + $2);\n",
             {p.name(a), type, offset, std::string(language.pointer_spaces.at(static_cast<std::size_t>(a->space)))});
    parameters.back() += ", " + p.type(ir::type::i64) + ' ' + offset;
  }
  if (language.joins_tables)
    for (const auto& [table, offset] : joined_tables(k).offsets)
      prologue += fill("  $0 $1 = ($0)(pcc_tables + $2);\n",
                       {p.pointer_type(table, facts_), p.declare(table), to_string(offset)});
  for (std::size_t n = 0; n < k.scalars.size(); ++n) {
    const std::string type = p.stored_type(k.scalars[n]->type), name = p.declare(k.scalars[n]);
    parameters.push_back(type + ' ' + name);
    if (n < 64 && (style.specialisable >> n & 1) != 0)
      prologue += fill("#ifdef PCC_SCALAR_$0\n  if (PCC_SPECIALISED) $1 = ($2)(PCC_SCALAR_$0);\n#endif\n",
                       {to_string(n), name, type});
  }
  const std::string resident = s.resident_groups == 0 ? "" : ", " + to_string(s.resident_groups);
  if (s.sized_local) {
    parameters.back() += fill(language.sized_local[0], {p.declare(s.sized_local)});
    prologue += fill(language.sized_local[1], {p.name(s.sized_local)});
  }
  return fill(s.group_items ? language.free_entry : language.entry, {s.name, to_string(s.group_size), resident}) +
         "(\n    " + joined(parameters, ",\n    ") + ") {\n" + prologue + p.print(body_, facts_) + "}\n";
}

std::string unpack_scalars(printer& p, const ir::kernel& k, const ir::block& body, const std::string& slots) {
  std::string text;
  for (std::size_t n = 0; n < k.scalars.size(); ++n)
    if (mentions(body, k.scalars[n]))
      text += fill("  const $0 $1 = $2;\n", {p.type(k.scalars[n]->type), p.declare(k.scalars[n]),
                                             printer::from_slot(k.scalars[n]->type, slots + '[' + to_string(n) + ']')});
  return text;
}

std::string host_task(const schedule::context& c, const schedule::step& s, arrays trust) {
  const ir::block body = c.with_derived(s.body);
  const block_facts facts(body);
  printer p(host_dialect());
  if (trust == arrays::apart && !c.kernel.grid) p.omit_base(c.kernel.rows);
  std::vector<std::string> pointers, values;
  const std::vector<ir::array*> all = arguments_of(c);
  for (std::size_t n = 0; n < all.size(); ++n) {
    pointers.push_back(pointer_declaration(p, host_dialect(), all[n], facts, trust));
    const std::string source = all[n] == c.scratch    ? "scratch"
                               : all[n] == c.partials ? "partials"
                                                      : "arrays[" + to_string(n) + ']';
    values.push_back('(' + pointers.back().substr(0, pointers.back().find('*') + 1) + ")frame->" + source);
  }
  std::string text = c.kernel.strict_fp ? "  PCC_NO_FUSING\n" : "";
  if (trust == arrays::may_overlap)
    for (std::size_t n = 0; n < all.size(); ++n) text += fill("  $0 = $1;\n", {pointers[n], values[n]});
  text += unpack_scalars(p, c.kernel, body, "frame->scalars");
  text += p.print(body, facts);

  constexpr std::array attributes{"PCC_RARELY_RUN", "PCC_BASELINE", "PCC_VECTORS", "PCC_WIDE_VECTORS"};
  const std::string attribute = fill(
      "$0($1)", {attributes.at(static_cast<std::size_t>(s.instructions)), c.kernel.strict_fp ? "\"off\"" : "\"fast\""});
  const std::string parameters = "const pcc_frame* frame, pcc_i64 number, pcc_i64 tasks";
  if (trust == arrays::may_overlap)
    return fill("$0 static void $1($2) {\n$3}\n", {attribute, own_name(s.name), parameters, text});
  // Compilers trust `restrict` only on parameters.
  return fill("$0 static void $6($2, $3) {\n$4}\n"
              "static void $1($2) {\n  $6(frame, number, tasks, $5);\n}\n",
              {attribute, own_name(s.name), parameters, joined(pointers, ", "), text, joined(values, ", "),
               own_name(s.name + "_body")});
}

} // namespace pcc::emit
