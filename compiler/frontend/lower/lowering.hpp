// The state that the files of this folder share.
#pragma once

#include "frontend/lower/call_plan.hpp"
#include "frontend/lower/lower.hpp"
#include "frontend/lower/values.hpp"
#include "frontend/source/program.hpp"
#include "ir/function.hpp"
#include "parallelise/speculate/aborts.hpp"

#include <list>
#include <llvm/Support/SaveAndRestore.h>

namespace pcc::frontend {

/// The limits that keep a kernel, and the compiler's own stack, in bounds.
constexpr std::size_t most_statements = 200'000, deepest_call = 128;
constexpr int deepest_nesting = 200;

/// What lowering has used of those limits.
struct code_size {
  std::size_t statements = 0, calls_deep = 0;
  int nesting = 0;
};

struct lowered_function {
  std::shared_ptr<const ir::function> code;
  sites places;
  code_size size; ///< once its calls are inlined
  std::map<std::string, int> element_sizes;
};

/// Empty for a function that must be lowered anew at each call.
using function_cache = std::map<const clang::FunctionDecl*, std::optional<lowered_function>>;

/// The body of the last of the loops that are perfectly nested in this one.
const clang::Stmt* innermost_body(const clang::Stmt* body);

struct openmp_directive;
struct openmp_item;

class lowering {
public:
  lowering(const marked_loop& loop, sites& places, function_cache& functions);
  lowered_loop run(bool host_runs_init, bool checks_rows, call_plan& plan);

private:
  using expr = ir::expr;
  using abort_reason = table::abort_reason;

  struct jump_target {
    int label = 0; ///< 0 where the jump would leave the marked loop
    std::size_t cleanups = 0;
  };
  /// The function that holds the loop, or one that is being inlined.
  struct frame {
    const clang::FunctionDecl* function = nullptr;
    bool library = false;
    int call = -1;
    std::map<const clang::ValueDecl*, place> variables;
    std::map<const clang::LabelDecl*, jump_target> labels; ///< those that a goto can still reach
    std::map<const clang::Expr*, expr> lengths;            ///< of the arrays of variable length that it has declared
    std::optional<place> self;
    std::optional<place> result; ///< where an object or a scalar is returned, or the address that is returned
    std::string result_name;
    int return_label = 0;
    std::size_t cleanups = 0;
  };
  /// What a call gives: a scalar, or the place that a reference names.
  struct returned {
    expr value;
    std::string name;
  };
  struct cleanup {
    place object;
    clang::QualType type;
    ir::variable* exists = nullptr; ///< for a temporary that is made inside ?:, && or ||
  };

  /// That of the function which is being lowered, which may be in another file than the loop.
  clang::ASTContext& context() const { return frames_.back().function->getASTContext(); }

  // loop.cpp
  void marked_for(const clang::ForStmt* loop, bool host_runs_init);
  void marked_iterations(const clang::Expr* condition, const clang::Expr* step, const clang::Stmt* variable,
                         const clang::Stmt* body);
  void fused_bodies();
  place root_place(const clang::ValueDecl* variable, clang::QualType type);
  [[noreturn]] void refuse(const std::string& action, const std::string& fix = "") const;
  /// For what other files may make possible. It is an error only once the program is linked.
  [[noreturn]] void refuse_until_linked(const std::string& action, const std::string& fix);
  llvm::SaveAndRestore<ir::location> at(const clang::Stmt* s);
  template <class Kind> void emit(Kind kind) { add({std::move(kind), here_}); }
  void add(ir::stmt s);
  ir::block collect(const std::function<void()>& lower);
  ir::block conditionally(const std::function<void()>& lower);
  expr keep(expr value);
  void choose(const expr& condition, const std::function<void()>& then, const std::function<void()>& otherwise);
  void repeat(const expr& count, const std::function<void(const expr&)>& body);
  void repeat(std::int64_t count, const std::function<void(const expr&)>& body) { repeat(ir::integer(count), body); }

  // stmt.cpp
  void statement(const clang::Stmt* s);
  void dispatch_statement(const clang::Stmt* s);
  void compound(const clang::CompoundStmt* s);
  /// Without a place `to`, its value is discarded.
  void statement_expression(const clang::StmtExpr* e, const place* to);
  void declare(const clang::VarDecl* variable);
  void if_statement(const clang::IfStmt* s);
  void loop(const clang::Stmt* variable, const clang::Expr* condition, const clang::Stmt* element,
            const clang::Stmt* body, const clang::Expr* step, bool tests_first);
  expr loop_condition(const clang::Expr* e);
  void loop_clause(const clang::Stmt* s);
  void range_for_prefix(const clang::CXXForRangeStmt* s, bool with_init = true);
  void switch_statement(const clang::SwitchStmt* s);
  void return_statement(const clang::ReturnStmt* s);
  void jump(const jump_target& target, const std::string& keyword);
  /// While the result lasts, no statement expression may jump to a label that exists now.
  llvm::SaveAndRestore<int> forbid_exits(bool wanted = true);
  expr condition_of(const clang::Expr* e);
  void with_cleanups(const std::function<void()>& lower);
  void run_cleanups(std::size_t down_to);

  // early_exit.cpp
  bool can_exit() const;
  /// Whether the host may take over the present iteration, from anywhere in its body.
  bool can_throw() const;
  void exit_loop();
  bool is_sure_to_exit(const clang::CompoundStmt* s) const;
  /// Takes the tests of data off the end of `i < n && x[i] != 0`.
  std::vector<const clang::Expr*> split_off_exits(const clang::Expr*& condition, const clang::Expr* step) const;

  // append.cpp
  /// Lowers the body of the function that is being inlined, if that appends to a vector which a launch can grow.
  bool append_in_place(const clang::FunctionDecl* function);

  // openmp.cpp
  void openmp_statement(const clang::Stmt* s);
  void inner_directive(const openmp_directive& directive);
  bool atomic_capture(const openmp_directive& directive);
  std::optional<returned> openmp_call(const clang::CallExpr* e, const clang::FunctionDecl* callee);

  // data_sharing.cpp
  /// Runs `lower` with the copies that the directives of the marked loop make, if it has any.
  void with_loop_copies(const std::function<void()>& lower);
  /// `is_marked` says that `lower` makes the marked loop, and not a part of an iteration.
  void with_copies(llvm::ArrayRef<openmp_item> items, const clang::Stmt* code, bool is_marked,
                   const std::function<void()>& lower);
  void with_iteration_copies(const clang::Stmt* body, const std::function<void()>& lower);
  void with_binding(const clang::ValueDecl* entity, const place& copy, const clang::Stmt* code,
                    const std::function<void()>& lower);
  void with_reduction(const openmp_item& item, const clang::Stmt* code, const std::function<void()>& lower);
  void with_declared_reduction(const openmp_item& item, const clang::Stmt* code, const std::function<void()>& lower);
  void with_linear(const openmp_item& item, const clang::Stmt* code, bool is_marked,
                   const std::function<void()>& lower);
  place private_copy(const openmp_item& item);

  // place.cpp
  std::optional<ir::type> scalar_type(clang::QualType type) const;
  ir::type required_type(clang::QualType type) const;
  std::int64_t size_of(clang::QualType type) const;
  place new_object(std::string name, clang::QualType type);
  place lvalue(const clang::Expr* e);
  place pointee(const clang::Expr* pointer);
  place variable_place(const clang::ValueDecl* variable);
  bool is_captured_from_here(const clang::ValueDecl* variable) const;
  bool is_captured_scope(const clang::VarDecl* variable) const;
  place this_place();
  place field_place(const place& object, const clang::FieldDecl* field);
  place member_place(const place& object, const clang::FieldDecl* field);
  place temporary_place(const clang::MaterializeTemporaryExpr* e);
  place conditional_place(const clang::AbstractConditionalOperator* e);
  place cast_place(const clang::CastExpr* e);
  std::int64_t base_offset(const clang::CastExpr* e) const;
  std::int64_t base_offset(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) const;
  /// Of a member of one of the library's classes. Each name in `path` is looked for in all the parts of the one before.
  std::int64_t member_offset(const clang::CXXRecordDecl* record, std::initializer_list<std::string_view> path) const;
  void note_element(const std::string& name, clang::QualType element);
  void note_element(const std::string& name, int size);
  expr container_extent(const place& object, const clang::FieldDecl* field);
  expr read(const place& from, ir::type type, bool live_object = false);
  expr read(const place& from, clang::QualType type) {
    return read(from, required_type(type), type->isReferenceType());
  }
  void write(const place& to, expr value);

  // variable_array.cpp
  /// As size_of, for a type that may be an array of variable length.
  expr bytes_of(clang::QualType type);
  /// Where `type` is written out.
  void evaluate_lengths(clang::QualType type);
  bool keeps_value(const clang::Expr* length) const;
  expr measured_bytes(const clang::VariableArrayType* array);
  expr size_expression(const clang::UnaryExprOrTypeTraitExpr* e);
  place new_variable_array(std::string name, clang::QualType type);

  // vector.cpp
  /// A scalar has one lane.
  vector_value lanes(const clang::Expr* e);
  vector_value lane_arithmetic(clang::BinaryOperatorKind kind, const vector_value& a, const vector_value& b,
                               clang::QualType type);
  ir::type lane_type(clang::QualType type) const;
  vector_value read_lanes(place from, clang::QualType type);
  void write_lanes(place to, const vector_value& value, clang::QualType type);
  place vector_place(place whole, clang::QualType type);
  place vector_assignment(const clang::BinaryOperator* e);
  std::optional<returned> vector_builtin(std::string_view name, const clang::CallExpr* e, const place* to);
  vector_value shuffled(const clang::CallExpr* e);

  // assembly.cpp
  void assembly(const clang::GCCAsmStmt* s);

  // checked_index.cpp
  /// Whether this is the variant that tests the present subscript. If its bound `is_lost` otherwise, that variant will
  /// be made.
  bool checks_index(bool is_lost);
  /// Such a subscript may name the place after the last.
  bool is_only_addressed(const clang::Expr* subscript) const;
  expr checked_index(const std::string& name, const expr& index, const expr& count, bool may_be_end);
  expr array_index(const clang::ArraySubscriptExpr* e, const place& first);
  void check_subscript(const clang::CallExpr* e, const clang::Expr* object, const place& container, const place& index);
  /// Null if there is nothing to test. Without an `index`, it tests 0.
  expr container_index(const clang::CallExpr* e, const clang::Expr* object, const place& container,
                       const std::optional<place>& index);

  // constant.cpp
  expr evaluate(const clang::Expr* e) const;
  expr constant(const clang::APValue& value, clang::QualType type) const;
  bool initialize_constant(const place& to, const clang::Expr* e);
  std::optional<place> constant_place(const clang::VarDecl* variable);
  bool put_bytes(const clang::APValue& value, clang::QualType type, std::uint8_t* to) const;
  /// Memory may be reached with a type other than its own.
  void note_type_punning() { result_.region.strict_aliasing = false; }
  expr evaluate_text(const clang::Expr* e);
  place string_place(const clang::StringLiteral* text);

  // expr.cpp
  const clang::Expr* unwrap(const clang::Expr* e) const;
  expr scalar(const clang::Expr* e);
  /// A value of any scalar type as a condition.
  expr truth(const clang::Expr* e);
  expr cast_value(const clang::CastExpr* e);
  place decay(const clang::Expr* array);
  void check_bit_field_arithmetic(const clang::Expr* operand, const clang::Expr* other) const;
  expr unary_value(const clang::UnaryOperator* e);
  expr binary_value(const clang::BinaryOperator* e);
  expr arithmetic(clang::BinaryOperatorKind kind, expr a, clang::QualType a_type, expr b, clang::QualType b_type);
  expr scaled(expr index, clang::QualType pointer_type);
  place increment(const clang::UnaryOperator* e, expr* old_value = nullptr);
  place assignment(const clang::BinaryOperator* e);
  void bind_common(const clang::AbstractConditionalOperator* e);
  void discard(const clang::Expr* e);
  [[noreturn]] void unsupported(const clang::Stmt* s) const;

  // complex.cpp
  complex_value complex(const clang::Expr* e);
  complex_value complex_arithmetic(clang::BinaryOperatorKind kind, const complex_value& a, const complex_value& b);
  complex_value read_complex(const place& from, clang::QualType type);
  void write_complex(const place& to, const complex_value& value);
  complex_value convert_complex(const complex_value& value, clang::QualType type) const;

  // wide.cpp
  wide_value wide(const clang::Expr* e);
  wide_value widen(const expr& value);
  expr from_wide(const wide_value& value, bool is_signed, ir::type to);
  wide_value wide_arithmetic(clang::BinaryOperatorKind kind, const wide_value& a, const wide_value& b, bool is_signed);
  wide_value wide_quotient(const wide_value& a, const wide_value& b, bool is_signed, bool wants_remainder);
  expr wide_comparison(const clang::BinaryOperator* e);
  void update_wide(const place& target, clang::QualType type, clang::BinaryOperatorKind kind, const wide_value& value,
                   bool is_signed);
  wide_value keep(const wide_value& value) { return {keep(value.low), keep(value.high)}; }
  wide_value read_wide(const place& from);
  void write_wide(const place& to, const wide_value& value);

  // object.cpp
  void initialize(const place& to, clang::QualType type, const clang::Expr* e);
  void initialize_from_list(const place& to, clang::QualType type, llvm::ArrayRef<clang::Expr*> values,
                            const clang::Expr* filler, const clang::FieldDecl* union_member);
  void three_way(const place& to, const clang::BinaryOperator* e);
  void initialize_closure(const place& to, const clang::LambdaExpr* e);
  void initialize_std_list(const place& to, const clang::CXXStdInitializerListExpr* e);
  void construct(const place& to, clang::QualType type, const clang::CXXConstructExpr* e);
  void initialize_members(const clang::CXXConstructorDecl* constructor);
  void destroy(const place& object, clang::QualType type);
  void destroy(const cleanup& pending);
  void destroy_members(const place& object, const clang::CXXRecordDecl* record);
  void destroy_later(const place& object, clang::QualType type);
  place materialize(const clang::Expr* e);
  void for_each_scalar(const std::vector<place>& objects, clang::QualType type,
                       const std::function<void(const std::vector<place>&, clang::QualType)>& see);
  void copy(const place& to, const place& from, clang::QualType type);
  void zero_fill(const place& to, clang::QualType type);

  // call.cpp
  /// An object goes to `to`.
  returned call(const clang::CallExpr* e, const place* to = nullptr);
  /// Null if only the running program knows.
  const clang::FunctionDecl* callee_of(const clang::CallExpr* e);
  const clang::FunctionDecl* known_function(const clang::Expr* e);
  std::vector<place> arguments_for(const clang::FunctionDecl* callee, llvm::ArrayRef<const clang::Expr*> arguments);
  void function_body(const clang::FunctionDecl* function);
  returned inline_call(const clang::FunctionDecl* callee, std::optional<place> self,
                       const std::vector<place>& arguments, const place* to);
  returned inline_body(const clang::FunctionDecl* function, std::optional<place> self,
                       const std::vector<place>& arguments, const place* to);
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl* callee);
  /// The chain of calls inside `callee`, if it is called here.
  int chain_into(const clang::FunctionDecl* callee);

  // other_file.cpp
  void check_declaration(const clang::FunctionDecl* callee, const clang::FunctionDecl* definition) const;

  // dispatch.cpp
  bool can_abort() const;
  void abort_if(const expr& condition, abort_reason reason, const expr& argument = ir::integer(0));
  expr is_own_memory(const place& object) const;
  expr vtable_of(const clang::CXXRecordDecl* record, std::int64_t part);
  void set_vtables(const place& object, const clang::CXXRecordDecl* record);
  expr function_address(const clang::FunctionDecl* function);
  /// Gives a pointer to a place that has only a `function`.
  place with_address(place named, clang::QualType type);
  /// If that meets a refusal, lowering starts again without the target.
  void lower_target(const clang::FunctionDecl* target, const std::function<void()>& lower);
  void dispatch(const std::string& what, const expr& value, const std::vector<dispatch_case>& all,
                abort_reason otherwise);
  void virtual_call(const clang::CXXMethodDecl* method, const clang::CXXRecordDecl* static_class, const place& object,
                    const std::function<void(const clang::CXXMethodDecl*, const place&)>& call_one);
  /// Null unless it is one of the IR's intrinsics.
  expr library_math(const clang::FunctionDecl* function, const std::vector<place>& arguments);
  returned indirect_call(const clang::CallExpr* e, const clang::Expr* object, llvm::ArrayRef<const clang::Expr*> given,
                         const place* to);

  // recursion.cpp
  [[noreturn]] void note_recursion(const clang::FunctionDecl* function);
  std::optional<place> new_channel(clang::QualType type, recursion& cycle);
  std::size_t join_recursion(const clang::FunctionDecl* function, bool has_self, recursion& cycle);
  void lower_member(recursion& cycle, std::size_t number);
  returned recursive_call(const clang::FunctionDecl* function, const std::optional<place>& self,
                          const std::vector<place>& arguments, const place* to);

  // arena.cpp
  struct arena {
    ir::array* memory = nullptr;
    expr bytes;
    place state;
  };
  /// What is allocated in there must be freed there.
  void with_arena(const std::function<void()>& lower);
  const arena& own_arena();
  expr block_offset(const expr& pointer);
  /// Aborts unless the block is in the arena.
  expr bytes_of_block(const expr& pointer);
  place allocate(const expr& count, const expr& element, const expr& alignment);
  void release(const expr& pointer);
  void if_not_null(const expr& pointer, const std::function<void()>& lower);
  void require_standard_allocator(const clang::FunctionDecl* function) const;
  std::optional<returned> allocation_call(const clang::CallExpr* e, const clang::FunctionDecl* callee);
  expr new_expression(const clang::CXXNewExpr* e);
  void delete_expression(const clang::CXXDeleteExpr* e);
  bool skips_owner_count(const clang::FunctionDecl* function, const std::optional<place>& self,
                         const std::vector<place>& arguments);

  // function.cpp
  /// Nothing if the call must be inlined now.
  std::optional<returned> call_function(const clang::FunctionDecl* callee, const std::vector<place>& arguments);
  const lowered_function* function_for(const clang::FunctionDecl* definition);
  /// On a new `lowering`. Null if the function needs anything of the loop's, or a device cannot run it.
  std::shared_ptr<ir::function> as_function(const clang::FunctionDecl* definition);
  bool is_self_contained() const;

  // builtin.cpp
  std::optional<returned> builtin(const clang::CallExpr* e, const clang::FunctionDecl* callee, const place* to);
  std::optional<returned> container_call(const clang::CallExpr* e, const clang::FunctionDecl* callee, const place* to);
  expr math_call(std::string_view name, const clang::CallExpr* e);
  expr bit_call(std::string_view name, const clang::CallExpr* e);
  expr memory_call(std::string_view name, const clang::CallExpr* e);
  const clang::FunctionDecl* prelude_function(std::string_view name, clang::QualType first_parameter) const;

  // launch.cpp
  void launch_kernel(const clang::CallExpr* e);
  std::optional<returned> context_call(const clang::CallExpr* e, const clang::FunctionDecl* callee);
  expr local_array(const expr& bytes, const expr& element);

  // atomic.cpp
  expr atomic(const clang::AtomicExpr* e);
  std::optional<returned> atomic_call(const clang::CallExpr* e, const clang::FunctionDecl* callee);
  /// Null unless `e` reads or changes an _Atomic object.
  expr atomic_operator(const clang::Expr* e);
  expr update_atomically(ir::atomic_update update, const expr& order);
  void fence_for(const expr& order, bool acquires);

  // output.cpp
  std::optional<returned> output_call(const clang::CallExpr* e, const clang::FunctionDecl* callee);
  void record_path(bool ends_program);

  // error_path.cpp
  bool ends_program(const clang::Stmt* s) const;
  bool runs_on_host(const clang::FunctionDecl* callee) const;
  returned host_call(const clang::CallExpr* e, const clang::FunctionDecl* callee);
  expr host_argument(const clang::Expr* e);
  void end_error_path();

  const marked_loop& loop_;
  sites& sites_;
  function_cache& functions_;
  lowered_loop result_;
  ir::symbols& symbols_;

  ir::block* out_;
  ir::location here_;
  code_size size_;
  std::size_t outer_frames_ = 0; ///< in a function that is lowered by itself: those of the lowerings that wait for it
  int conditional_depth_ = 0;
  int full_expression_depth_ = 0; ///< the conditional depth at which the current full expression began
  std::deque<frame> frames_;
  std::vector<cleanup> cleanups_;
  std::vector<cleanup> temporaries_;
  ir::block flags_; ///< clears each cleanup's `exists`, as an iteration starts
  jump_target break_, continue_;
  int iteration_label_ = 0;
  int last_forbidden_label_ = 0;
  std::pair<const clang::Stmt*, const place*> block_value_; ///< what ends a statement expression, and where it goes
  std::size_t fused_ = 0;                   ///< how many loops come before the one whose body is being lowered
  std::optional<place> aggregate_;          ///< the one whose list is being lowered
  std::optional<place> initialized_object_; ///< what `this` means in a default initialiser of one of its members
  expr array_init_index_;
  const clang::Expr* only_addressed_ = nullptr; ///< the operand of the `&` that is being lowered
  const clang::Expr* indexed_row_ = nullptr; ///< the array in which the subscript that is being lowered uses an element
  std::map<const clang::OpaqueValueExpr*, place> opaque_;
  std::map<const void*, place> outer_places_; ///< roots and constant tables
  std::set<const clang::CXXRecordDecl*> kernel_closures_;

  call_plan* plan_ = nullptr; ///< null in a function that is lowered by itself
  bool is_in_target_ = false; ///< of an indirect call
  std::list<recursion> recursions_;
  std::vector<const ir::array*> live_objects_; ///< at least those that exist now, in the present recursive function
  std::optional<arena> arena_;
  const clang::Stmt* innermost_body_ = nullptr; ///< it gets an arena of its own, so that the loops can be collapsed
  std::optional<bool> skips_owner_counts_;

  // For OpenMP.
  std::vector<const openmp_item*> iteration_copies_;
  std::map<const clang::Stmt*, ir::block> iteration_starts_; ///< what goes before these bodies of loops
  std::map<std::string, const clang::VarDecl*> openmp_answers_;
  int inner_regions_ = 0;

  /// Set while lowering statements that are sure to end the program.
  struct error_path {
    int conditional_depth = 0;
    std::vector<ir::host_call> calls;
    std::vector<expr> values;
    bool is_recorded = false;
    std::map<std::size_t, expr> texts; ///< the values that may point at the iteration's own characters
  };
  std::optional<error_path> error_path_;
};

} // namespace pcc::frontend
