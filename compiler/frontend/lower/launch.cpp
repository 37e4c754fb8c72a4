// The kernel of a pcc::launch, and the members of its kernel_context.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/launches.hpp"

#include <pcc/abi.h>

namespace pcc::frontend {

void lowering::launch_kernel(const clang::CallExpr* e) {
  ir::region& region = result_.region;
  const clang::FunctionDecl* function = work_item_function(e);
  const auto root_for = [&](unsigned parameter, bool may_alias) {
    place root = root_place(function->getParamDecl(parameter), function->getParamDecl(parameter)->getType());
    result_.roots.back().named_in_loop = true;
    region.roots.back().may_alias = may_alias;
    return root;
  };
  const place grid = root_for(0, false);
  const auto field = [&](std::string name, std::size_t offset) {
    return region.host
        .emplace_back(ir::host_value{.kind = ir::host_value::kind::loaded,
                                     .target = symbols_.new_variable(std::move(name), ir::type::i64),
                                     .value = grid.at(static_cast<std::int64_t>(offset)).pointer,
                                     .root = 0})
        .target;
  };
  ir::launch& launch = region.launch.emplace();
  for (std::size_t d = 0; d < 3; ++d) {
    launch.global_size[d] = field(fmt::format("global_size{}", d), offsetof(pcc_grid, global) + (d * sizeof(pcc_i64)));
    launch.local_size[d] = field(fmt::format("local_size{}", d), offsetof(pcc_grid, local) + (d * sizeof(pcc_i64)));
  }
  launch.flags = field("grid_flags", offsetof(pcc_grid, flags));

  place kernel{.function = known_function(e->getArg(1))};
  if (const auto* record = e->getArg(1)->getType()->getAsCXXRecordDecl(); !kernel.function)
    kernel = root_for(1, !record || !record->isLambda());
  region.index = symbols_.new_variable("work_item", ir::type::i64);
  iteration_label_ = symbols_.new_label();
  region.body_sites.first = sites_.next_site();
  ir::block body = collect([&] {
    const place serial_item = new_object("", context().VoidPtrTy);
    write(serial_item, ir::zero(ir::type::pointer));
    inline_call(function, std::nullopt, {grid, kernel, serial_item}, nullptr);
  });
  region.body_sites.second = sites_.next_site();
  emit(ir::counted_loop{
      region.index, ir::use(launch.global_size[0]), {{ir::scope{iteration_label_, std::move(body)}, here_}}});
}

std::optional<lowering::returned> lowering::context_call(const clang::CallExpr* e, const clang::FunctionDecl* callee) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const ir::region& region = result_.region;
  if (!loop_.launch() || !method || identifier_of(method->getParent()) != "kernel_context" ||
      !is_in_namespace(method, "pcc"))
    return std::nullopt;
  // A function that is lowered by itself has no grid, so this has it inlined instead.
  if (!region.launch) refuse("use a kernel_context here");
  const std::string_view name = identifier_of(method);
  if (name == "global_id" || name == "local_id" || name == "group_id") {
    const expr id = ir::call(ir::type::i64, ir::find_intrinsic("grid_" + std::string(name)).value(),
                             {ir::use(region.index), scalar(e->getArg(0))});
    return {{ir::convert(ir::type::u64, id)}};
  }
  if (name == "global_size" || name == "local_size") {
    const auto& sizes = name == "global_size" ? region.launch->global_size : region.launch->local_size;
    const expr dimension = scalar(e->getArg(0));
    expr size = ir::integer(1);
    for (int d = 3; d-- > 0;)
      size = ir::select(ir::equal(dimension, ir::integer(d, dimension->type)), ir::use(sizes[d]), size);
    return {{ir::convert(ir::type::u64, size)}};
  }
  if (name == "barrier") {
    emit(ir::barrier{ir::barrier::role::user});
    return returned{};
  }
  if (name != "local_memory" && name != "shuffle_bits") return std::nullopt;
  const expr first = scalar(e->getArg(0)), second = scalar(e->getArg(1));
  if (name == "local_memory") return {{local_array(first, second)}};
  ir::variable* theirs = symbols_.new_variable("theirs", first->type, true);
  emit(ir::shuffle{theirs, first, ir::convert(ir::type::i32, second)});
  return {{ir::use(theirs)}};
}

ir::expr lowering::local_array(const expr& bytes, const expr& element) {
  // It takes the name of the variable that the call initialises.
  const auto named = std::find_if(frames_.rbegin(), frames_.rend(),
                                  [](const frame& f) { return !f.library || (f.result && !f.result->name.empty()); });
  const bool has_name = named->result && !named->result->name.empty();
  ir::array* made = symbols_.new_array(has_name ? named->result->name : "local_array", ir::space::local);
  made->element = static_cast<int>(ir::constant_of(element).value_or(0));
  result_.region.launch->local_arrays.insert(made);
  write({ir::advance(ir::address(made), ir::integer(-1))}, ir::convert(ir::type::i64, bytes));
  return ir::address(made);
}

} // namespace pcc::frontend
