// printf and its like. The kernel records their arguments, and the host makes the calls in the serial order.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/library_model.hpp"

#include <pcc/abi.h>

namespace pcc::frontend {
namespace {

constexpr std::int64_t slot_bytes = sizeof(pcc_slot);
/// A kernel that can only end the program records next to nothing.
constexpr std::int64_t bytes_to_print = 64 << 20, bytes_to_end = 1 << 20;

} // namespace

std::optional<lowering::returned> lowering::output_call(const clang::CallExpr* e, const clang::FunctionDecl* callee) {
  if (role_of(callee) != c_role::prints) return std::nullopt;
  if (error_path_ && error_path_->conditional_depth == conditional_depth_) return host_call(e, callee);
  if (iteration_label_ == 0) refuse("print before the loop starts");
  const llvm::SaveAndRestore<std::optional<error_path>> own(
      error_path_, error_path{.conditional_depth = conditional_depth_, .is_recorded = true});
  host_call(e, callee);
  record_path(false);
  // The passes refuse a kernel that needs this.
  return {{ir::call(required_type(e->getType()), ir::intrinsic::printed, {ir::use(result_.region.position)})}};
}

void lowering::record_path(bool ends_program) {
  using ir::integer, ir::op;
  ir::region& region = result_.region;
  if (!region.output) {
    const expr room = ir::use(region.on_host(integer(bytes_to_end), "output_bytes"));
    region.output = region.on_host(
        ir::convert(ir::type::pointer, ir::call_external(ir::type::i64, "open_output", {room})), "output", room);
  }
  const expr output = ir::use(region.output), room = region.find_host(region.output)->extent;
  if (!ends_program)
    std::ranges::find(region.host, room->variable, &ir::host_value::target)->value = integer(bytes_to_print);

  error_path& path = error_path_.value();
  parallelise::failure_variable(region, 1);
  region.recorded_paths.push_back(std::exchange(path.calls, {}));
  std::vector<expr> record = std::exchange(path.values, {});
  const std::int64_t fixed = (std::ssize(record) + 3) * slot_bytes;
  if (fixed > PCC_LARGEST_RECORD) refuse("print so many values at once");

  // The iteration's own characters follow the slots. The slot of such a text holds its place in the record, negated.
  struct own_text {
    expr source, start, length;
  };
  std::vector<own_text> texts;
  expr bytes = integer(fixed);
  for (const auto& [slot, source] : path.texts) {
    const expr most = integer(((PCC_LARGEST_RECORD - fixed) / std::ssize(path.texts)) - slot_bytes);
    const expr length = ir::call(ir::type::i64, ir::intrinsic::own_bytes, {source, most, ir::use(region.position)});
    texts.push_back({source, bytes, length});
    record[slot] = ir::select(ir::less(integer(0), length), integer(0) - bytes, record[slot]);
    bytes = bytes + (length + integer(slot_bytes - 1)) / integer(slot_bytes) * integer(slot_bytes);
  }
  path.texts.clear();
  record.insert(record.begin(), {ir::use(region.position), bytes, integer(std::ssize(region.recorded_paths))});

  const expr relaxed = integer(__ATOMIC_RELAXED, ir::type::i32);
  expr wanted = ir::boolean(true);
  if (ends_program) {
    const expr earliness = ir::unary(op::bit_not, ir::convert(ir::type::u64, ir::use(region.position)));
    wanted = ir::less(
        update_atomically({nullptr, ir::advance(output, integer(slot_bytes)), op::maximum, earliness}, relaxed),
        earliness);
  }
  const auto append = [&] {
    const expr at = update_atomically({nullptr, output, op::add, bytes}, relaxed) + integer(PCC_OUTPUT_HEAD);
    const auto store = [&] {
      for (std::int64_t k = 0; k < std::ssize(record); ++k)
        write({ir::advance(output, at + integer(k * slot_bytes)), "output"}, record[k]);
      for (const own_text& text : texts) {
        const auto copy_one = [&](const expr& k) {
          write({ir::advance(output, at + text.start + k), "output"},
                read({ir::advance(text.source, k)}, ir::type::u8));
        };
        choose(ir::less(integer(0), text.length), [&] { repeat(text.length, copy_one); }, [] {});
      }
    };
    choose(ir::less_equal(at + bytes, room), store, [] {});
  };
  choose(wanted, append, [] {});
  if (ends_program) emit(ir::leave{iteration_label_});
}

} // namespace pcc::frontend
