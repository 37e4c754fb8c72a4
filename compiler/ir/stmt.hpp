// Statements of the kernel IR. Control flow is structured.
#pragma once

#include "ir/expr.hpp"

#include <span>
#include <variant>

namespace pcc::ir {

struct function;
struct stmt;
using block = std::vector<stmt>;

struct assign {
  variable* target = nullptr;
  expr value;
};

/// Until pointers are resolved, `target` is null and `offset` is a pointer.
struct store {
  array* target = nullptr;
  expr offset;
  expr value;
  bool unaligned = false;
  std::string name; ///< what the source calls the place, until pointers are resolved
};

/// `target[offset] = target[offset] <operation> value` as one indivisible step, on any type but f16. The operation is
/// add, multiply, minimum, maximum, bit_and, bit_or or bit_xor. On floating point, minimum and maximum skip a NaN.
/// Until pointers are resolved, `target` is null and `offset` is a pointer.
struct atomic_update {
  array* target = nullptr;
  expr offset;
  op operation = op::add;
  expr value;
  bool keeps_nan = false; ///< an element that is NaN stays so, as under a minimum or maximum by comparison

  // The rest is for the atomic operations that the program spells out, whose operation may also be `exchange`.
  bool by_user = false;
  variable* result = nullptr; ///< takes the old value, and is assigned nowhere else
  expr expected;              ///< if set, the update happens only where the old value has these bits
};

struct branch {
  expr condition;
  block then, otherwise;
};

/// What the compiler that reads the printed loop should do with it.
enum class loop_hint : std::uint8_t {
  none,
  unroll,      ///< completely
  keep_rolled, ///< it is rarely run, or large already
  vectorise,   ///< no iteration touches memory that another writes
};

/// Runs `body` with `index` = 0, 1, ... while it is below `count`, an i64 that is evaluated once and may be negative.
/// The body never assigns `index`.
struct counted_loop {
  variable* index = nullptr;
  expr count;
  block body;
  expr bound; ///< on a collapsed loop: the greatest `count`, in terms of the kernel's scalars

  // Only schedules set the rest.
  expr first, step; ///< instead of 0 and 1
  loop_hint hint = loop_hint::none;
};

/// Runs `body` until something leaves an enclosing scope.
struct endless_loop {
  block body;
};

/// A block that can be left early: this stands for break, continue, return and switch.
struct scope {
  int label = 0;
  block body;
};

/// Jumps to the end of the enclosing scope with this label.
struct leave {
  int label = 0;
};

/// Waits for the work-group, and orders its accesses to memory.
struct barrier {
  enum class role : std::uint8_t {
    internal, ///< the compiler's own
    user,     ///< kernel_context::barrier
    fence,    ///< waits for nobody, and orders this work-item's accesses as the whole device sees them
  };
  barrier::role role = role::internal;
};

/// `result`, which is assigned nowhere else, takes the `value` of work-item number `lane` of the sub-group. They are
/// u32 or u64, and `lane` is an i32.
struct shuffle {
  variable* result = nullptr;
  expr value, lane;
};

/// Loads 2 or 4 neighbouring values of 32 or 64 bits, from an address that is a multiple of their total size. Only
/// schedules for devices make these two.
struct wide_load {
  std::vector<variable*> targets;
  array* source = nullptr;
  expr offset;
};

struct wide_store {
  array* target = nullptr;
  expr offset;
  std::vector<expr> values;
};

/// Runs a function of the program. Only `inline-calls` sees these, since it is the first pass.
struct function_call {
  variable* result = nullptr; ///< null if the function has none
  std::shared_ptr<const function> callee;
  std::vector<expr> arguments;
};

struct stmt {
  std::variant<assign, store, atomic_update, branch, counted_loop, endless_loop, scope, leave, barrier, shuffle,
               wide_load, wide_store, function_call>
      kind;
  location where;

  template <class T> T* as() { return std::get_if<T>(&kind); }
  template <class T> const T* as() const { return std::get_if<T>(&kind); }
};

/// The blocks directly inside a statement.
std::vector<block*> blocks_of(stmt& s);
std::vector<const block*> blocks_of(const stmt& s);

/// The expressions that a statement evaluates itself.
std::vector<expr*> exprs_of(stmt& s);
std::vector<const expr*> exprs_of(const stmt& s);

/// The variable in which an atomic update, a shuffle or a call leaves a value, or null.
variable* result_of(const stmt& s);

/// The variables to which `s` itself gives a value, the index of a loop included.
std::span<variable* const> defined_by(const stmt& s);

/// The array that `s` itself names, or null. Its expressions may load from others.
array* array_of(const stmt& s);

/// Whether `s` itself changes memory, or lets the changes of other work-items be seen.
bool changes_memory(const stmt& s);

/// Calls `see` on each statement in program order, before those inside it.
void walk(block& body, const std::function<void(stmt&)>& see);
void walk(const block& body, const std::function<void(const stmt&)>& see);

/// `rewrite` and `visit` over every expression of a block.
void rewrite(block& body, const std::function<expr(const expr&)>& change);
void visit(const block& body, const std::function<void(const expr&)>& see);

/// Replaces each statement, after those inside it, by whatever `expand` appends to its second argument.
void replace_statements(block& body, const std::function<void(stmt&, block&)>& expand);

void append(block& to, block more);
bool assigns(const block& body, const variable* v);
bool only_assigns(const block& body);
bool mentions(const block& body, const variable* v);

/// Whether some `leave` in `body` goes to a scope outside it.
bool escapes(const block& body);
bool escapes(const stmt& outer);

} // namespace pcc::ir
