// The builtins beneath std::atomic_ref and std::atomic.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/effects.hpp"
#include "ir/updates.hpp"

#include <llvm/Support/Regex.h>

namespace pcc::frontend {
namespace {

ir::expr memory_order(int order) { return ir::integer(order, ir::type::i32); }

/// The operation and its operand, for the builtin that has `word` in its name.
std::optional<std::pair<ir::op, ir::expr>> update_for(llvm::StringRef word, const ir::expr& value) {
  using ir::op;
  static const std::map<llvm::StringRef, op> ops{{"add", op::add},     {"and", op::bit_and}, {"or", op::bit_or},
                                                 {"xor", op::bit_xor}, {"min", op::minimum}, {"max", op::maximum}};
  if (word != "sub") return ops.contains(word) ? std::optional(std::pair(ops.at(word), value)) : std::nullopt;
  if (ir::is_float(value->type)) return std::pair(op::add, ir::unary(op::negate, value));
  return std::pair(op::add, ir::operate(op::multiply, value, ir::integer(-1, value->type)));
}

} // namespace

void lowering::fence_for(const expr& order, bool acquires) {
  const auto is_not = [&](int other) { return ir::not_equal(ir::convert(ir::type::i32, order), memory_order(other)); };
  choose(
      ir::both(is_not(__ATOMIC_RELAXED), is_not(acquires ? __ATOMIC_RELEASE : __ATOMIC_ACQUIRE)),
      [&] { emit(ir::barrier{ir::barrier::role::fence}); }, [] {});
}

ir::expr lowering::update_atomically(ir::atomic_update update, const expr& order) {
  if (update.value->type == ir::type::f16) refuse("update a 16-bit floating-point number atomically");
  ir::variable* old = update.result = symbols_.new_variable("old", update.value->type, true);
  update.by_user = true;
  fence_for(order, false);
  emit(std::move(update));
  fence_for(order, true);
  return ir::use(old);
}

ir::expr lowering::atomic(const clang::AtomicExpr* e) {
  using ir::op;
  llvm::StringRef name = e->getOpAsString();
  const clang::QualType object = e->getPtr()->getType()->getPointeeType();
  const bool is_of_c = name.consume_front("__c11_atomic_");
  if (name.starts_with("compare_exchange_") && is_of_c) name = "compare_exchange";
  if (name == "init") refuse("call atomic_init", "use atomic_store");
  if ((!is_of_c && !name.consume_front("__atomic_")) || name == "test_and_set" || name == "clear")
    refuse("use this atomic operation", "use std::atomic_ref");
  if (scalar_type(object).value_or(ir::type::pointer) == ir::type::pointer)
    refuse("update anything but a number atomically", "use an index instead of a pointer, or pack it into an integer");
  const ir::type type = required_type(object), bits = ir::unsigned_of(type);
  // Without this suffix, values come and go through pointers.
  const bool direct = is_of_c || name.consume_back("_n") || name.contains("fetch");
  const auto value_of = [&](const clang::Expr* argument) {
    return direct ? ir::convert(type, scalar(argument)) : read(pointee(argument), type);
  };
  const expr at = pointee(e->getPtr()).pointer, order = scalar(e->getOrder());

  if (name == "load") {
    const expr old = ir::bit_cast(type, update_atomically({nullptr, at, op::bit_or, ir::zero(bits)}, order));
    if (!direct) write(pointee(e->getVal1()), old);
    return old;
  }
  if (name == "compare_exchange") {
    const place holder = pointee(e->getVal1());
    const expr expected = read(holder, type), desired = value_of(e->getVal2());
    const expr old =
        update_atomically({.offset = at, .operation = op::exchange, .value = desired, .expected = expected}, order);
    const auto word = [&](const expr& x) {
      return ir::convert(ir::unsigned_of(ir::widened(type)), ir::bit_cast(bits, x));
    };
    const expr swapped = keep(ir::equal(word(old), word(expected)));
    choose(swapped, [] {}, [&] { write(holder, old); });
    return swapped;
  }
  if (name == "store" || name == "exchange") {
    const expr old = update_atomically({nullptr, at, op::exchange, value_of(e->getVal1())}, order);
    if (!direct && name == "exchange") write(pointee(e->getVal2()), old);
    return old;
  }
  const bool gives_new = name.consume_back("_fetch");
  name.consume_front("fetch_");
  const auto update = update_for(name, value_of(e->getVal1()));
  if (!update) refuse("use this atomic operation", "use a loop around compare_exchange_weak");
  const expr old = update_atomically({nullptr, at, update->first, update->second}, order);
  return gives_new ? ir::operate(update->first, old, update->second) : old;
}

ir::expr lowering::atomic_operator(const clang::Expr* e) {
  const auto* conversion = dyn_cast<clang::CastExpr>(e);
  const bool loads = conversion && conversion->getCastKind() == clang::CK_LValueToRValue;
  const clang::Expr* object = loads ? conversion->getSubExpr() : target_of(e);
  if (!object || !object->getType()->isAtomicType()) return nullptr;
  const ir::type type = required_type(object->getType());
  if (type == ir::type::pointer) refuse("update anything but a number atomically", "use an index instead of a pointer");
  const expr order = memory_order(__ATOMIC_SEQ_CST), at = lvalue(object).pointer;
  if (loads)
    return ir::bit_cast(type, update_atomically({nullptr, at, ir::op::bit_or, ir::zero(ir::unsigned_of(type))}, order));
  const auto* step = dyn_cast<clang::UnaryOperator>(e);
  const auto* assignment = dyn_cast<clang::BinaryOperator>(e);
  const expr operand = step ? ir::integer(1) : scalar(assignment->getRHS());
  expr value = keep(ir::convert(type, operand));
  if (assignment && !assignment->isCompoundAssignmentOp())
    return update_atomically({nullptr, at, ir::op::exchange, value}, order), value;
  const std::map<llvm::StringRef, llvm::StringRef> words{{"++", "add"}, {"+=", "add"}, {"--", "sub"}, {"-=", "sub"},
                                                         {"&=", "and"}, {"|=", "or"},  {"^=", "xor"}};
  const auto word =
      words.find(step ? clang::UnaryOperator::getOpcodeStr(step->getOpcode()) : assignment->getOpcodeStr());
  if (word == words.end() || type == ir::type::boolean || (ir::is_float(operand->type) && !ir::is_float(type)))
    refuse("use this atomic operation", "use a loop around atomic_compare_exchange_weak");
  const auto [operation, amount] = update_for(word->second, value).value();
  expr old = update_atomically({nullptr, at, operation, amount}, order);
  return step && step->isPostfix() ? old : ir::operate(operation, old, amount);
}

std::optional<lowering::returned> lowering::atomic_call(const clang::CallExpr* e, const clang::FunctionDecl* callee) {
  const std::string_view name = identifier_of(callee);
  if (name == "__atomic_thread_fence" || name == "__c11_atomic_thread_fence") {
    const expr order = ir::convert(ir::type::i32, scalar(e->getArg(0)));
    fence_for(ir::select(ir::equal(order, memory_order(__ATOMIC_RELAXED)), order, memory_order(__ATOMIC_SEQ_CST)),
              true);
    return returned{};
  }
  // Clang appends the size to these names.
  llvm::SmallVector<llvm::StringRef> parts;
  if (name.starts_with("__sync_") &&
      llvm::Regex("^__sync_(fetch_and_)?(add|sub|and|or|xor)(_and_fetch)?_[1248]$").match(name, &parts) &&
      e->getType()->isIntegerType()) {
    const expr at = pointee(e->getArg(0)).pointer;
    const auto [operation, amount] = update_for(parts[2], keep(scalar(e->getArg(1)))).value();
    const expr old = update_atomically({nullptr, at, operation, amount}, memory_order(__ATOMIC_SEQ_CST));
    return {{parts[1].empty() ? ir::operate(operation, old, amount) : old}};
  }
  // libstdc++ adds floating-point numbers with a loop around compare-and-swap, and GPUs have an instruction for it.
  const bool gives_new = name == "__add_fetch_flt" || name == "__sub_fetch_flt";
  if (!gives_new && name != "__fetch_add_flt" && name != "__fetch_sub_flt") return std::nullopt;
  const expr at = pointee(e->getArg(0)).pointer;
  const expr value =
      update_for(name.find("sub") != std::string_view::npos ? "sub" : "add", scalar(e->getArg(1)))->second;
  const expr old = update_atomically({nullptr, at, ir::op::add, value},
                                     gives_new ? memory_order(__ATOMIC_SEQ_CST) : scalar(e->getArg(2)));
  return {{gives_new ? old + value : old}};
}

} // namespace pcc::frontend
