// What an iteration allocates comes from an arena in its thread. Blocks are stacked there, and the space of a freed one
// is used again once all those above it are free too.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/library_model.hpp"
#include "parallelise/privatise/tracked_scratch.hpp"

namespace pcc::frontend {
namespace {

/// The i32 that precede a block, by their offsets from its start. The last is negative once it is free.
enum block_header : std::int8_t { earlier_top = -16, earlier_block = -12, block_size = -8 };
/// The i64 of an arena's state: the offsets of its free space, and of its last block or 0.
enum arena_state : std::uint8_t { arena_top = 0, last_block = 8 };

constexpr std::int64_t least_alignment = 16;

const clang::CXXRecordDecl* library_class_of(const clang::FunctionDecl* function, std::string_view name) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  return method && identifier_of(method->getParent()) == name && is_in_namespace(method, "std") ? method->getParent()
                                                                                                : nullptr;
}

} // namespace

const clang::Stmt* innermost_body(const clang::Stmt* body) {
  const clang::Stmt* only = body;
  while (isa<clang::CompoundStmt>(only) && cast<clang::CompoundStmt>(only)->size() == 1)
    only = cast<clang::CompoundStmt>(only)->body_front();
  if (const auto* marked = dyn_cast<clang::AttributedStmt>(only)) only = marked->getSubStmt();
  return isa<clang::ForStmt, clang::CXXForRangeStmt>(only) ? innermost_body(body_of(only)) : body;
}

void lowering::with_arena(const std::function<void()>& lower) {
  const llvm::SaveAndRestore<std::optional<arena>> outer(arena_, std::nullopt);
  ir::block body = collect(lower);
  if (!arena_) return ir::append(*out_, std::move(body));
  const arena own = *arena_;
  ir::array* state = symbols_.new_array("arena", ir::space::thread, 2 * sizeof(std::int64_t));
  state->site = own.memory->site;
  emit(ir::assign{own.state.pointer->variable, ir::address(state)});
  for (const arena_state part : {arena_top, last_block}) write(own.state.at(part), ir::integer(0));
  ir::append(*out_, std::move(body));
  const llvm::SaveAndRestore label(iteration_label_, symbols_.new_label());
  emit(ir::scope{iteration_label_, collect([&] {
                   abort_if(ir::not_equal(read(own.state.at(last_block), ir::type::i64), ir::integer(0)),
                            abort_reason::lasting_memory);
                 })});
}

const lowering::arena& lowering::own_arena() {
  if (!can_abort()) refuse("allocate or free memory here", "use an array of constant length");
  if (arena_) return *arena_;
  note_type_punning();
  result_.explanation.insert("what an iteration allocates comes from an arena in its thread");
  const expr bytes = ir::use(result_.region.on_host(ir::call_external(ir::type::i64, "arena_bytes"), "arena_bytes"));
  // As with the channels of a recursion, the state's address is in a variable.
  return arena_.emplace(parallelise::new_private_array(result_.region, "arena", bytes, here_.site), bytes,
                        place{ir::use(symbols_.new_variable("arena", ir::type::pointer, true))});
}

ir::expr lowering::block_offset(const expr& pointer) {
  return keep(ir::convert(ir::type::i64, pointer) - ir::convert(ir::type::i64, ir::address(own_arena().memory)));
}

ir::expr lowering::bytes_of_block(const expr& pointer) {
  const arena own = own_arena();
  const expr start = block_offset(pointer), top = read(own.state.at(arena_top), ir::type::i64);
  abort_if(ir::either(ir::less_equal(start, ir::integer(0)), ir::less(top, start)), abort_reason::lasting_memory);
  return ir::convert(ir::type::i64, read(place{ir::address(own.memory)}.at(start).at(block_size), ir::type::i32));
}

place lowering::allocate(const expr& count, const expr& element, const expr& alignment) {
  using ir::integer;
  const arena own = own_arena();
  // No product of two of these overflows, and each is far more than an arena holds.
  const auto limited = [&](const expr& e) {
    return ir::convert(ir::type::i64, ir::minimum(ir::convert(ir::type::u64, e), integer(1 << 30, ir::type::u64)));
  };
  const auto round_up = [](const expr& e, const expr& unit) {
    return ir::binary(ir::op::bit_and, e + unit - integer(1), integer(0) - unit);
  };
  const expr bytes = keep(limited(count) * limited(element)), top = read(own.state.at(arena_top), ir::type::i64);
  const expr start =
      keep(round_up(top - integer(earlier_top), ir::maximum(limited(alignment), integer(least_alignment))));
  const expr end = keep(start + bytes);
  abort_if(ir::less(own.bytes, end), abort_reason::arena_overflow, end);
  place block = place{ir::address(own.memory)}.at(start);
  write(block.at(earlier_top), ir::convert(ir::type::i32, top));
  write(block.at(earlier_block), ir::convert(ir::type::i32, read(own.state.at(last_block), ir::type::i64)));
  write(block.at(block_size), ir::convert(ir::type::i32, bytes));
  write(own.state.at(arena_top), end);
  write(own.state.at(last_block), start);
  return block;
}

void lowering::if_not_null(const expr& pointer, const std::function<void()>& lower) {
  choose(ir::not_equal(ir::convert(ir::type::i64, pointer), ir::integer(0)), lower, [] {});
}

void lowering::release(const expr& pointer) {
  const arena own = own_arena();
  const place memory{ir::address(own.memory)};
  bytes_of_block(pointer);
  write(memory.at(block_offset(pointer)).at(block_size), ir::integer(-1, ir::type::i32));
  const int done = symbols_.new_label();
  const ir::block pop = conditionally([&] {
    const expr last = read(own.state.at(last_block), ir::type::i64);
    const auto header = [&](block_header part) {
      return ir::convert(ir::type::i64, read(memory.at(last).at(part), ir::type::i32));
    };
    emit(ir::branch{ir::equal(last, ir::integer(0)), {{ir::leave{done}, here_}}});
    emit(ir::branch{ir::less_equal(ir::integer(0), header(block_size)), {{ir::leave{done}, here_}}});
    write(own.state.at(arena_top), header(earlier_top));
    write(own.state.at(last_block), header(earlier_block));
  });
  emit(ir::scope{done, {{ir::endless_loop{pop}, here_}}});
}

void lowering::require_standard_allocator(const clang::FunctionDecl* function) const {
  if (function->isReplaceableGlobalAllocationFunction() && !function->hasBody()) return;
  refuse(fmt::format("allocate or free memory with the program's own {}", display_name(function)));
}

std::optional<lowering::returned> lowering::allocation_call(const clang::CallExpr* e,
                                                            const clang::FunctionDecl* callee) {
  const bool is_operator = callee->isReplaceableGlobalAllocationFunction();
  if (!is_operator && role_of(callee) != c_role::allocates) return std::nullopt;
  if (is_operator) require_standard_allocator(callee);
  const std::string_view name = identifier_of(callee);
  std::vector<expr> x;
  expr alignment = ir::integer(least_alignment);
  for (const clang::Expr* argument : e->arguments()) {
    if (argument->getType()->isAlignValT()) alignment = keep(scalar(argument));
    else if (!is_std(argument->getType(), {"nothrow_t"})) x.push_back(keep(scalar(argument)));
  }
  if (callee->getReturnType()->isVoidType()) return if_not_null(x[0], [&] { release(x[0]); }), returned{};
  if (name == "aligned_alloc") alignment = x[0];
  const place block = allocate(x.back(), name == "calloc" ? x[0] : ir::integer(1), alignment);
  if (name == "calloc")
    repeat(bytes_of_block(block.pointer), [&](const expr& k) { write(block.at(k), ir::zero(ir::type::u8)); });
  if (name == "realloc")
    if_not_null(x[0], [&] {
      const place old = place{ir::address(own_arena().memory)}.at(block_offset(x[0]));
      const expr before = bytes_of_block(x[0]);
      repeat(ir::minimum(before, bytes_of_block(block.pointer)),
             [&](const expr& k) { write(block.at(k), read(old.at(k), ir::type::u8)); });
      release(x[0]);
    });
  return returned{block.pointer};
}

ir::expr lowering::new_expression(const clang::CXXNewExpr* e) {
  const clang::QualType type = e->getAllocatedType();
  const clang::Expr* init = e->getInitializer();
  const bool is_placed = e->getOperatorNew()->isReservedGlobalPlacementOperator();
  if (!is_placed) require_standard_allocator(e->getOperatorNew());
  const expr count =
      e->isArray() ? keep(ir::convert(ir::type::i64, scalar(e->getArraySize().value()))) : ir::integer(1);
  const expr size = ir::integer(size_of(type));
  const place first = is_placed ? pointee(e->getPlacementArg(0))
                                : allocate(count, size, ir::integer(context().getTypeAlignInChars(type).getQuantity()));
  if (init && !e->isArray()) initialize(first, type, init);
  if (!init || !e->isArray()) return first.pointer;

  const auto* list = dyn_cast<clang::InitListExpr>(init);
  if (list && list->isStringLiteralInit()) unsupported(init);
  const std::int64_t given = list ? list->getNumInits() : 0;
  for (std::int64_t k = 0; k < given; ++k) initialize(first.at(k * size_of(type)), type, list->getInit(k));
  const clang::Expr* rest = list ? list->getArrayFiller() : init;
  if (rest && !list && !isa<clang::CXXConstructExpr, clang::ImplicitValueInitExpr>(rest)) unsupported(init);
  if (rest)
    repeat(count - ir::integer(given),
           [&](const expr& k) { initialize(first.at((k + ir::integer(given)) * size), type, rest); });
  return first.pointer;
}

void lowering::delete_expression(const clang::CXXDeleteExpr* e) {
  require_standard_allocator(e->getOperatorDelete());
  own_arena();
  const clang::QualType type = e->getDestroyedType();
  const place first{keep(scalar(e->getArgument()))};
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const clang::CXXDestructorDecl* destructor = record && record->hasDefinition() ? record->getDestructor() : nullptr;
  if_not_null(first.pointer, [&] {
    if (!e->isArrayForm() && destructor && destructor->isVirtual() && !record->isEffectivelyFinal())
      return virtual_call(destructor, record, first, [&](const clang::CXXMethodDecl* own, const place& whole) {
        // Nothing of the program's may be touched before it is known to be the iteration's.
        bytes_of_block(whole.pointer);
        inline_call(own, whole, {}, nullptr);
        release(whole.pointer);
      });
    if (type.isDestructedType()) {
      const expr size = ir::integer(size_of(type)), bytes = bytes_of_block(first.pointer);
      const expr count = e->isArrayForm() ? keep(bytes / size) : ir::integer(1);
      repeat(count, [&](const expr& k) { destroy(first.at((count - ir::integer(1) - k) * size), type); });
    }
    release(first.pointer);
  });
}

// A copy of a shared_ptr that ends with the iteration leaves the count as it was, so neither counts.
bool lowering::skips_owner_count(const clang::FunctionDecl* function, const std::optional<place>& self,
                                 const std::vector<place>& arguments) {
  const std::string_view name = identifier_of(function);
  if (!can_abort() || !self) return false;
  if (library_class_of(function, "__shared_count") && !cast<clang::CXXMethodDecl>(function)->isConst()) {
    abort_if(ir::negation(is_own_memory(*self)), abort_reason::lasting_owner);
    if (name == "_M_swap") abort_if(ir::negation(is_own_memory(arguments[0])), abort_reason::lasting_owner);
  }
  if (!library_class_of(function, "_Sp_counted_base")) return false;
  const bool skips = name == "_M_add_ref_copy" || name == "_M_release";
  if ((!skips && name != "_M_get_use_count") || std::exchange(skips_owner_counts_, skips) == !skips)
    refuse("count the owners of an object", "copy a shared_ptr that exists before the loop, or use a unique_ptr");
  return skips;
}

} // namespace pcc::frontend
