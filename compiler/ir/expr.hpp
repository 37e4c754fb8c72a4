// Expressions of the kernel IR: typed, immutable and free of side effects.
#pragma once

#include "ir/intrinsics.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pcc::ir {

/// `f16` is for storage: it is only loaded, stored and converted. `pointer` is gone once pointers are resolved.
enum class type : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, pointer };

int size_of(type t);
bool is_float(type t);
bool is_integer(type t);  ///< not `boolean`
bool is_signed(type t);   ///< a signed integer
type unsigned_of(type t); ///< the unsigned integer of the same size
std::string_view name_of(type t);

/// Whether `to` is a wider integer that has every value of the integer or boolean type `from`.
bool holds_all_of(type to, type from);

/// A place in the user's source.
struct location {
  const std::string* file = nullptr;
  int line = 0;
  int site = 0; ///< the front end's key to the exact position and the chain of calls; 0 for generated code
};

/// A mutable scalar. Names need not be unique or legal in any dialect: printers make them so.
struct variable {
  std::string name;
  ir::type type = ir::type::i64;
  int id = 0;             ///< order of creation; sort by this, never by address
  bool temporary = false; ///< the compiler's own, so nothing is lost when it is substituted away
};

enum class space : std::uint8_t {
  global,   ///< the user's memory, an argument of the kernel
  scratch,  ///< the launch's scratch memory
  partials, ///< the launch's partial results
  local,    ///< shared by a work-group
  thread,   ///< private to an iteration or a work-item
  constant, ///< a table known at translation time
};

/// Memory that is addressed by byte offsets. Only two `global` arrays can overlap.
struct array {
  std::string name;
  ir::space space = ir::space::thread;
  int id = 0;
  std::int64_t bytes = 0;         ///< for local, thread and constant arrays
  std::vector<std::uint8_t> data; ///< for constant arrays
  int site = 0;                   ///< of a thread array's declaration
  int element = 0;                ///< bytes in what the program calls an element, if that is known
  /// For a thread array whose size only a launch knows: the kernel's i64 scalar that holds it, a multiple of 64.
  /// `bytes` is then larger than any stack, so the array always lives in scratch memory.
  variable* run_time_bytes = nullptr;
};

/// Operands of an arithmetic or comparing operation have one type. Arithmetic is never narrower than 32 bits, and
/// signed overflow does not happen.
enum class op : std::uint8_t {
  constant,
  variable,
  load, ///< `array` at the byte offset operands[0], an i64
  negate,
  bit_not,
  logical_not,
  convert, ///< as static_cast does
  bit_cast,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left, ///< the count may have any integer type
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  minimum, ///< of integers
  maximum,
  equal,
  not_equal,
  less,
  less_equal,
  logical_and, ///< the second operand is evaluated only if it is needed
  logical_or,
  select,   ///< only the chosen operand is evaluated
  call,     ///< of `callee`
  exchange, ///< gives the second operand; only as the operation of an atomic update

  // The rest exist only until pointers are resolved.
  address,     ///< of `array`
  advance,     ///< the pointer operands[0], plus operands[1] bytes
  dereference, ///< a load through the pointer operands[0]
  bounded,     ///< the pointer operands[0], which starts a container of operands[1] bytes called `name`
};

struct node;
using expr = std::shared_ptr<const node>;

struct node {
  ir::op op = ir::op::constant;
  ir::type type = ir::type::i64;
  std::vector<expr> operands;
  std::int64_t integer = 0; ///< an integer or boolean constant, extended as its type demands
  double real = 0;          ///< a floating-point constant
  ir::variable* variable = nullptr;
  ir::array* array = nullptr;
  intrinsic callee = intrinsic::none;
  std::string name; ///< what the source calls a loaded value; for some intrinsics, their subject
  /// A `convert` that is known not to change the value, or a `dereference` that gives the address of a live object.
  bool sure = false;
  bool unaligned = false; ///< a load from a packed struct
  location where;         ///< of a load
};

// The builders fold constants and drop identities, exactly: they never change a floating-point result.
expr integer(std::int64_t value, type t = type::i64);
expr real(double value, type t);
expr boolean(bool value);
expr zero(type t);
expr use(variable* v);
expr load(type t, array* from, expr offset, location where = {});
expr unary(op o, expr a);
expr binary(op o, expr a, expr b);
expr convert(type t, expr a);
expr narrow(type t, expr a); ///< an i64 whose value is known to fit in `t`
expr bit_cast(type t, expr a);
expr select(expr condition, expr if_true, expr if_false);
expr call(type t, intrinsic callee, std::vector<expr> arguments = {}, std::string name = {});
inline expr call_external(type t, std::string name, std::vector<expr> arguments = {}) {
  return call(t, intrinsic::external, std::move(arguments), std::move(name));
}
expr address(array* of);
expr advance(expr pointer, expr bytes);
expr bounded(expr pointer, expr bytes, std::string name);

/// A dereference of `pointer`, with the type and the other properties of `load`.
expr dereference(node load, expr pointer);

/// A pointer without its `advance`, and the bytes of that advance.
expr base_of(const expr& pointer);
expr offset_of(const expr& pointer);

inline expr operator+(expr a, expr b) { return binary(op::add, std::move(a), std::move(b)); }
inline expr operator-(expr a, expr b) { return binary(op::subtract, std::move(a), std::move(b)); }
inline expr operator*(expr a, expr b) { return binary(op::multiply, std::move(a), std::move(b)); }
inline expr operator/(expr a, expr b) { return binary(op::divide, std::move(a), std::move(b)); }
inline expr operator%(expr a, expr b) { return binary(op::remainder, std::move(a), std::move(b)); }
inline expr less(expr a, expr b) { return binary(op::less, std::move(a), std::move(b)); }
inline expr less_equal(expr a, expr b) { return binary(op::less_equal, std::move(a), std::move(b)); }
inline expr equal(expr a, expr b) { return binary(op::equal, std::move(a), std::move(b)); }
inline expr not_equal(expr a, expr b) { return binary(op::not_equal, std::move(a), std::move(b)); }
inline expr both(expr a, expr b) { return binary(op::logical_and, std::move(a), std::move(b)); }
inline expr either(expr a, expr b) { return binary(op::logical_or, std::move(a), std::move(b)); }
inline expr negation(expr a) { return unary(op::logical_not, std::move(a)); }
inline expr minimum(expr a, expr b) { return binary(op::minimum, std::move(a), std::move(b)); }
inline expr maximum(expr a, expr b) { return binary(op::maximum, std::move(a), std::move(b)); }

/// The value of an integer or boolean constant.
std::optional<std::int64_t> constant_of(const expr& e);

/// A total order on structure that does not depend on addresses.
int compare(const expr& a, const expr& b);
inline bool same(const expr& a, const expr& b) { return compare(a, b) == 0; }
struct expr_order {
  bool operator()(const expr& a, const expr& b) const { return compare(a, b) < 0; }
};

/// `e` with other operands, folded again.
expr with_operands(const expr& e, std::vector<expr> operands);

/// Rebuilds `e` from the leaves up. `change` sees each node after its operands, and returns it or its replacement.
expr rewrite(const expr& e, const std::function<expr(const expr&)>& change);

/// Calls `see` on each node, operands first.
void visit(const expr& e, const std::function<void(const expr&)>& see);

bool any_of(const expr& e, const std::function<bool(const expr&)>& test);
int node_count(const expr& e);
bool mentions(const expr& e, const variable* v);
bool reads_memory(const expr& e);
expr substitute(const expr& e, const variable* v, const expr& value);

} // namespace pcc::ir
