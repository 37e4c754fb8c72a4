// Runs a marked loop on abstract values, into every function that it calls, to find all its accesses to shared memory.
// Whatever it has no rule for is reported as unseen.
#pragma once

#include "frontend/sharing/indirect_calls.hpp"
#include "frontend/sharing/library.hpp"
#include "frontend/sharing/memory.hpp"
#include "frontend/source/marked_loop.hpp"

#include <llvm/Support/SaveAndRestore.h>

namespace pcc::frontend::sharing {

/// Something that keeps iterations from running at the same time.
struct obstacle {
  const clang::Stmt* where = nullptr; ///< in the loop's own text
  std::string text;
  bool can_be_vouched_for = false;
};

/// The variables of which each thread has a copy.
struct thread_copies {
  variable_list counters, others;
};

class interpreter {
public:
  interpreter(const marked_loop& loop, const thread_copies& copies, symbols& unknowns, memory& store);

  void run();

  std::optional<obstacle> in_order; ///< set if the whole loop must run as it is written
  bool may_throw = false;
  bool puns_types = false; ///< it uses a type that is exempt from strict aliasing
  variable_list escaped_copies;

private:
  /// A function's activations at the end of one chain of calls. Those of a recursion share the outermost frame.
  struct frame {
    int number = 0;
    const clang::FunctionDecl* function = nullptr;
    std::set<const clang::ValueDecl*> locals;
    locations result_object;
    const locations* aggregate = nullptr; ///< whose default member initialiser is running
  };

  struct argument {
    sharing::value value;
    clang::QualType type; ///< of the parameter; a reference for the object
  };

  struct invocation {
    const clang::FunctionDecl* callee = nullptr;
    std::vector<argument> arguments; ///< the object first
    const void* key = nullptr;       ///< tells it from the other calls of the frame
    locations result_object;
    bool is_discarded = false;
    clang::QualType erased_result; ///< the result type of the std::function that makes the call
  };

  struct reach;

  // stmt.cpp
  void execute(const clang::Stmt* s);
  void execute_block(const clang::CompoundStmt* block);
  static bool can_be_jumped_into(const clang::Stmt* s);
  void choose(const clang::IfStmt* choice);
  void declare(const clang::VarDecl* variable);
  void declare_static(const clang::VarDecl* variable);
  void initialise(const locations& object, clang::QualType type, const clang::Expr* init);
  void unseen(const std::string& what);
  void must_run_in_order(const std::string& why, bool can_be_vouched_for = false);
  llvm::SaveAndRestore<site> at(const clang::Expr* e);
  llvm::SaveAndRestore<bool> unwritten() { return {is_written_, false}; }

  // loop.cpp
  void marked_loop_pass();
  void start_counter(const clang::VarDecl* counter, const clang::Stmt* init);
  void start_range(const clang::CXXForRangeStmt* loop);
  void inner_loop(const clang::Stmt* loop);
  void iterate(const clang::Stmt* loop, const std::vector<change>& starts, const std::function<void()>& body);
  void bound(ir::variable* index, std::int64_t step, const clang::Stmt* loop);
  void add_premise(ir::variable* index, number premise);
  value position_of(const clang::Expr* e);

  // expr.cpp
  /// An object of a class is made in `into`, if that is given.
  value evaluate(const clang::Expr* e, const locations* into = nullptr);
  value unknown_result(clang::QualType type, const locations& object);
  locations followed(locations objects);
  void discard(const clang::Expr* e);
  std::optional<bool> decided(const clang::Expr* condition) const;
  locations result_object(const clang::Expr* e, const locations* into);
  locations variable(const clang::ValueDecl* named);
  locations shared_variable(const clang::VarDecl* variable);
  std::optional<locations> captured(const clang::ValueDecl* named);
  locations self();
  locations member(const locations& objects, const clang::FieldDecl* field);
  bool strays(const location& start, const number& by) const;
  locations indexed(const locations& starts, const number& by) const;
  value conversion(const clang::CastExpr* e, const locations* into);
  value unary(const clang::UnaryOperator* e);
  value binary(const clang::BinaryOperator* e, const locations* into);
  value advance(const locations& counter, clang::QualType type, const number& by);
  void take_as_bytes(const locations& objects, clang::QualType type);
  number as_type(const number& exact, clang::QualType type);
  value conditional(const clang::AbstractConditionalOperator* e, const locations* into);
  void aggregate(const clang::Expr* list, llvm::ArrayRef<const clang::Expr*> inits, const locations& object);
  value allocate(const clang::CXXNewExpr* e);

  // call.cpp
  value call(const clang::CallExpr* e, const locations* into);
  value construct(const clang::CXXConstructExpr* e, const locations* into);
  void add_arguments(invocation& made, const clang::FunctionProtoType* type,
                     llvm::ArrayRef<const clang::Expr*> written);
  value call_each(const function_list& callees, const invocation& made, const locations* object = nullptr);
  value call_virtual(const invocation& made);
  value call_pointer(const locations& targets, clang::QualType type, const invocation& made);
  value invoke(const invocation& made);
  /// Null if the analysis cannot follow the call.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl* callee);
  value enter(const clang::FunctionDecl* definition, const invocation& made);
  value call_unseen(const invocation& made, const std::string& what);
  void deallocate(const locations& containers, const clang::CXXRecordDecl* allocator);
  void destroy(const locations& objects, clang::QualType type, bool is_complete = true);

  // library_call.cpp
  bool may_be_rejected(const invocation& made);
  void note_misuse();
  value call_library(const invocation& made, summary known);
  value minimum(const invocation& made);
  value apply_summary(const invocation& made, summary known);
  void use_argument(const invocation& made, summary known, std::size_t place, reach& reached);
  void overwrite(const locations& objects, clang::QualType type, mode how = mode::write);
  void add_returned(const invocation& made, reach& reached);
  void keep_returned(const invocation& made, const clang::FunctionDecl* callback, locations objects);
  void call_back(const invocation& made, const reach& reached);

  // views.cpp
  std::optional<value> container_operation(const invocation& made, clang::QualType type);
  std::optional<value> view_operation(const invocation& made, clang::QualType type);
  value first_of(const argument& source);
  value give(const invocation& made, const value& result);

  /// That of the function at hand, which may be in another file than the loop.
  clang::ASTContext& context() const { return frames_.back().function->getASTContext(); }
  indirect_calls& indirect(const clang::Decl* in_file_of) {
    return indirect_.try_emplace(&in_file_of->getASTContext(), in_file_of->getASTContext()).first->second;
  }
  frame& top() { return frames_.back(); }
  location own(const void* key, clang::QualType type) { return memory_.own(top().number, key, type); }

  const marked_loop& loop_;
  const thread_copies& copies_;
  symbols& symbols_;
  memory& memory_;
  std::map<const clang::ASTContext*, indirect_calls> indirect_;
  std::deque<frame> frames_;
  std::map<std::tuple<int, const void*, const clang::FunctionDecl*>, int> frame_numbers_;
  std::map<const clang::OpaqueValueExpr*, value> opaque_;
  std::set<std::pair<const clang::Stmt*, cell>> irregular_; ///< counters that their loops' bodies change
  std::map<int, obstacle> thread_locals_;                   ///< by their objects
  std::optional<site> lost_;
  type_list being_destroyed_;
  const clang::Expr* dereference_ = nullptr; ///< of the marked loop's iterator, which is part of the header
  const clang::Expr* discarded_ = nullptr;
  bool is_written_ = true; ///< the expression at hand stands in the loop's own text
  bool has_threadprivate_ = false;
  int depth_ = 0, branches_ = 0, steps_ = 0;
};

} // namespace pcc::frontend::sharing
