#include "schedule/print.hpp"

#include "ir/print.hpp"

#include <fmt/format.h>

namespace pcc::schedule {
namespace {

class schedule_writer {
public:
  explicit schedule_writer(const context& c) : context_(c) {
    // The kernel's own symbols get the names without a number.
    ir::to_string(c.kernel, code_);
  }

  std::string take() { return std::move(text_); }

  void add(const nest& n) {
    open("nest");
    for (const axis& a : n.axes)
      line(fmt::format("axis {} < {}{}", code_.name(a.index), value(a.extent),
                       a.count ? " count " + value(a.count) : ""));
    if (!n.before.empty()) open("before"), add(n.before), close();
    add(n.body);
    if (!n.after.empty()) open("after"), add(n.after), close();
    close();
  }

  void add(const choice& options) {
    for (const option& o : options) {
      open(fmt::format("option {}{}", ir::text::quoted(o.summary), o.outclasses ? " outclasses" : ""));
      if (constant_of(o.condition) != 1) line("when " + value(o.condition));
      if (o.step) add(*o.step);
      for (const choice& stage : o.stages) open("stage"), add(stage), close();
      close();
    }
  }

  void add(const std::string& where, const strategies& all) {
    open(where);
    line("may_tune " + value(all.may_tune) + (all.allows_overlap ? " allows_overlap" : ""));
    for (const choice& stage : all.tuned) open("tuned"), add(stage), close();
    open("fallback"), add(all.fallback), close();
    close();
  }

  void line(const std::string& words) { text_ += fmt::format("{:{}}{}\n", "", indent_, words); }

  std::string value(const expr& e) { return code_.text(context_.written_out(e)); }

private:
  void open(const std::string& words) {
    line(words + " {");
    indent_ += 2;
  }

  void close() {
    indent_ -= 2;
    line("}");
  }

  void add(const step& s) {
    constexpr std::array levels{" rarely_run", "", " vectors", " wide_vectors"};
    open(fmt::format("step {}{}{}", s.name, levels.at(static_cast<std::size_t>(s.instructions)),
                     s.writes_partials ? " writes_partials" : ""));
    line("groups " + value(s.groups));
    line("group_size " + (s.group_items ? value(s.group_items) : std::to_string(s.group_size)));
    if (s.resident_groups != 0) line(fmt::format("resident_groups {}", s.resident_groups));
    if (s.sized_local)
      line(fmt::format("sized_local {} bytes {}", code_.name(s.sized_local), value(s.sized_local_bytes)));
    if (constant_of(s.scratch_bytes) != 0) line("scratch_bytes " + value(s.scratch_bytes));
    add(s.body);
    close();
  }

  void add(const block& body) {
    for (const array* a : touched_in(body))
      if (a->space == ir::space::local || a->space == ir::space::thread) line(declaration_of(*a, code_));
    text_ += code_.text(context_.with_derived(body), indent_);
  }

  const context& context_;
  ir::text::code_writer code_;
  std::string text_;
  int indent_ = 0;
};

} // namespace

std::string to_string(const context& c, const expr& value) { return schedule_writer(c).value(value); }

std::string to_string(const context& c, const nest& n) {
  schedule_writer writer(c);
  writer.add(n);
  return writer.take();
}

std::string to_string(const context& c, const choice& options) {
  schedule_writer writer(c);
  writer.add(options);
  return writer.take();
}

std::string to_string(const kernel_schedule& all) {
  schedule_writer writer(*all.context);
  writer.add("device", all.device);
  if (all.fits_32_bits) writer.line("fits_32_bits " + writer.value(all.fits_32_bits));
  writer.add("host", all.host);
  return writer.take();
}

} // namespace pcc::schedule
