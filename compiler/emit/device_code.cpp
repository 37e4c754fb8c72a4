#include "emit/device_code.hpp"

#include "emit/entries.hpp"

namespace pcc::emit {
namespace {

std::vector<device_entry> entries_of(const schedule::context& c, const std::vector<schedule::step*>& steps) {
  std::vector<device_entry> all;
  all.reserve(steps.size());
  for (const schedule::step* s : steps) all.emplace_back(c, *s);
  return all;
}

std::string index_type_definition(const dialect& language) {
  const printer p(language);
  return fill("#ifdef PCC_WIDE_INDICES\ntypedef $1 $0;\n#else\ntypedef $2 $0;\n#endif\n",
              {std::string(index_type), p.type(ir::type::i64), p.type(ir::type::i32)});
}

std::string program_text(const entry_style& style, const ir::kernel& k, const std::vector<device_entry>& entries) {
  const dialect& language = *style.language;
  std::string functions;
  for (const device_entry& entry : entries) functions += entry.print(style);
  return std::string(k.strict_fp ? language.no_fusing : "") + (style.indices ? index_type_definition(language) : "") +
         support_for(language, functions) + shared_tables(language, k) + functions;
}

} // namespace

device_code generate_device_code(const schedule::kernel_schedule& schedules, const named_steps& steps) {
  const schedule::context& c = *schedules.context;
  const ir::kernel& k = c.kernel;
  device_code code{.kernel = k.name, .specialisable = specialisable_scalars(k)};
  const auto add = [&](const std::vector<schedule::step*>& some, const std::vector<pcc_variant>& variants, arrays trust,
                       const schedule::index_arithmetic* indices) {
    if (some.empty()) return;
    const std::vector<device_entry> entries = entries_of(c, some);
    for (const dialect& language : device_dialects()) {
      std::string text = program_text({&language, trust, indices, code.specialisable}, k, entries);
      code.id = code.id * 31 + std::hash<std::string>()(text);
      code.programs.push_back({language.language, variants, std::move(text)});
    }
  };
  const schedule::index_arithmetic indices(c, schedules.narrow_indices);
  add(steps.tuned, {PCC_VARIANT_NARROW, PCC_VARIANT_WIDE}, arrays::apart, &indices);
  add(steps.fallback, {PCC_VARIANT_FALLBACK}, arrays::may_overlap, nullptr);
  return code;
}

std::string listing_of(const device_code& code, pcc_language language) {
  std::string text;
  for (const device_program& each : code.programs)
    if (each.language == language && !each.is_spirv)
      text += fill("// $0: $1\n$2\n",
                   {code.kernel, each.variants.front() == PCC_VARIANT_FALLBACK ? "fallback" : "tuned", each.text});
  return text;
}

} // namespace pcc::emit
