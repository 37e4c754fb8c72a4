// Loops. A cell to which a loop's last clause adds the same amount each time is its counter.
#include "frontend/sharing/interpreter.hpp"

namespace pcc::frontend::sharing {
namespace {

struct clauses {
  std::vector<const clang::Stmt*> first;
  const clang::Stmt* variable = nullptr; ///< that each iteration declares
  const clang::Expr *condition = nullptr, *step = nullptr;
};

clauses clauses_of(const clang::Stmt* loop) {
  if (const auto* counted = dyn_cast<clang::ForStmt>(loop))
    return {{counted->getInit()}, counted->getConditionVariableDeclStmt(), counted->getCond(), counted->getInc()};
  const auto* ranged = cast<clang::CXXForRangeStmt>(loop);
  return {{ranged->getInit(), ranged->getRangeStmt(), ranged->getBeginStmt(), ranged->getEndStmt()},
          ranged->getLoopVarStmt(),
          ranged->getCond(),
          ranged->getInc()};
}

/// The value that the first clause gives the counter, if it does nothing else with it.
const clang::Expr* first_value(const clang::VarDecl* counter, const clang::Stmt* init) {
  if (const auto* declaration = dyn_cast_or_null<clang::DeclStmt>(init))
    return llvm::is_contained(declaration->decls(), counter) && mentions_of(counter, init) == 0 ? counter->getInit()
                                                                                                : nullptr;
  const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(init);
  return assignment && assignment->getOpcode() == clang::BO_Assign && named_by(assignment->getLHS()) == counter &&
                 mentions_of(counter, init) == 1
             ? assignment->getRHS()
             : nullptr;
}

/// Whether `e` is made of names, literals and the library's accessors, and so can be evaluated once more.
bool is_repeatable(const clang::Expr* e) {
  return !contains(e, [](const clang::Stmt* s) {
    const clang::FunctionDecl* callee = callee_of(s);
    if (!callee) return target_of(s) || isa<clang::CallExpr, clang::CXXNewExpr, clang::LambdaExpr>(s);
    const auto* made = dyn_cast<clang::CXXConstructorDecl>(callee);
    return !is_standard(callee) ||
           !(made ? is_view(type_of(made->getParent())) && model_of(type_of(made->getParent())) != model::smart_pointer
                  : llvm::is_contained({clang::OO_Plus, clang::OO_Minus}, callee->getOverloadedOperator()) ||
                        llvm::is_contained({"begin", "end", "cbegin", "cend", "rbegin", "rend", "data", "size"},
                                           identifier_of(callee)));
  });
}

} // namespace

void interpreter::marked_loop_pass() {
  const clang::Stmt* body = body_of(loop_.loop);
  const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop_.loop);
  const llvm::SaveAndRestore header(memory_.current, site());
  if (ranged) start_range(ranged);
  else
    for (const clang::VarDecl* each : copies_.counters)
      start_counter(each, cast<clang::ForStmt>(loop_.loop)->getInit());
  top().locals.insert(copies_.others.begin(), copies_.others.end());
  iterate(loop_.loop, std::vector(memory_.changes), [&] {
    std::set<int> of_header;
    for (const change& each : memory_.changes) of_header.insert(each.cell.object);
    const llvm::SaveAndRestore inside(memory_.current, site{nullptr, body});
    const std::size_t before = memory_.changes.size();
    if (ranged) {
      const auto hidden = unwritten();
      execute(ranged->getLoopVarStmt());
    }
    execute(body);
    if (llvm::any_of(llvm::drop_begin(memory_.changes, before),
                     [&](const change& each) { return of_header.contains(each.cell.object); }))
      must_run_in_order("its body changes its counter");
  });
}

void interpreter::start_counter(const clang::VarDecl* counter, const clang::Stmt* init) {
  const llvm::SaveAndRestore before_loop(memory_.is_muted, true);
  const clang::QualType type = counter->getType();
  if (!type.isTriviallyCopyableType(context()) && model_of(type) != model::iterator && model_of(type) != model::bit &&
      !is_std(type, {"reverse_iterator"}))
    return must_run_in_order(fmt::format("each thread would need a copy of '{}'", identifier_of(counter)));
  const locations copy{own(counter, type)};
  const clang::Expr* start = first_value(counter, init);
  const bool is_alone = !isa_and_nonnull<clang::DeclStmt>(init) ||
                        llvm::all_of(cast<clang::DeclStmt>(init)->decls(), [](const clang::Decl* each) {
                          const auto* variable = dyn_cast<clang::VarDecl>(each);
                          return !variable || is_repeatable(variable->getInit());
                        });
  if (start && (type->isIntegerType() ? start->isEvaluatable(context()) : is_alone && is_repeatable(start)))
    initialise(copy, type, start);
  else memory_.copy(copy, {{storage::variable, counter, 0, type}}, type, lifetime::initial);
  top().locals.insert(counter);
}

void interpreter::start_range(const clang::CXXForRangeStmt* loop) {
  const clang::Expr* range = loop->getRangeInit();
  const auto* holder = cast<clang::VarDecl>(loop->getRangeStmt()->getSingleDecl());
  locations whole;
  {
    const llvm::SaveAndRestore before_loop(memory_.is_muted, true);
    const auto is_made = [](const clang::Stmt* s) { return isa<clang::MaterializeTemporaryExpr>(s); };
    const auto* full = dyn_cast<clang::FullExpr>(range);
    if (is_made(full ? full->getSubExpr() : range)) whole = {{storage::variable, holder, 0, range->getType()}};
    else if (is_repeatable(range) && !contains(range, is_made)) whole = evaluate(range).targets;
    if (whole.size() != 1 || !symbols_.is_uniform(whole[0])) whole = shared_variable(holder);
  }
  top().locals.insert(holder);
  memory_.put({own(holder, holder->getType())}, {{}, whole}, lifetime::initial);
  const auto hidden = unwritten();
  execute(loop->getBeginStmt());
  execute(loop->getEndStmt());
  const auto* position = cast<clang::VarDecl>(loop->getBeginStmt()->getSingleDecl());
  for_each_stmt(loop->getLoopVariable()->getInit(), [&](const clang::Stmt* s) {
    const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(s);
    if (call && call->getOperator() == clang::OO_Star && mentions_of(position, call) == 1) dereference_ = call;
  });
}

void interpreter::inner_loop(const clang::Stmt* loop) {
  const clauses parts = clauses_of(loop);
  const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop);
  const std::size_t before = memory_.changes.size();
  const int branches = branches_;
  {
    const llvm::SaveAndRestore hidden(is_written_, is_written_ && !ranged);
    for (const clang::Stmt* each : parts.first) execute(each);
  }
  // An assignment that may be skipped does not give a counter's first value.
  const bool is_certain = (branches == branches_ && !can_be_jumped_into(loop)) || ranged ||
                          isa_and_nonnull<clang::DeclStmt>(parts.first[0]);
  ++branches_;
  iterate(
      loop,
      {is_certain ? memory_.changes.begin() + std::ptrdiff_t(before) : memory_.changes.end(), memory_.changes.end()},
      [&] {
        if (const auto hidden = unwritten(); ranged) execute(parts.variable);
        execute(body_of(loop));
      });
}

void interpreter::iterate(const clang::Stmt* loop, const std::vector<change>& starts,
                          const std::function<void()>& body) {
  const clauses parts = clauses_of(loop);
  const bool is_marked = loop == loop_.loop && frames_.size() == 1, is_ranged = isa<clang::CXXForRangeStmt>(loop);
  const llvm::SaveAndRestore outer_counters(memory_.pinned);
  std::optional<llvm::SaveAndRestore<bool>> hidden(std::in_place, is_written_, is_written_ && !is_ranged);
  const bool threw = std::exchange(may_throw, false);
  if (!is_ranged && parts.variable) execute(parts.variable);
  const std::size_t before_step = memory_.changes.size();
  const int branches = branches_;
  execute(parts.step);
  const std::vector<change> steps(memory_.changes.begin() + std::ptrdiff_t(before_step), memory_.changes.end());

  std::vector<std::tuple<cell, ir::variable*, std::int64_t>> counters;
  for (const change& each : steps) {
    const auto is_same = [&](const change& other) { return other.cell.overlaps(each.cell); };
    const std::int64_t amount = each.step ? each.step->constant().value_or(0) : 0;
    if (branches != branches_ || llvm::count_if(steps, is_same) > 1 || irregular_.contains({loop, each.cell}) ||
        (is_marked ? !symbols_.is_uniform(each.step) : amount == 0) || (!is_ranged && parts.variable))
      continue;
    std::optional<value> start;
    for (const change& first : llvm::make_filter_range(starts, is_same)) {
      if (!start) start = first.stored;
      join(*start, first.step || first.cell != each.cell ? moved(first.stored, std::nullopt) : first.stored);
    }
    if (!start) continue;
    // An inner counter is taken to pass through every value on its way.
    ir::variable* index = is_marked ? symbols_.iteration() : symbols_.inner(top().number, loop, int(counters.size()));
    memory_.pinned[each.cell] =
        moved(*start, product(value_of(index), is_marked ? each.step : constant(amount > 0 ? 1 : -1)));
    counters.emplace_back(each.cell, index, is_marked ? 1 : std::abs(amount));
  }

  const std::size_t before_body = memory_.changes.size();
  if (parts.condition) evaluate(parts.condition);
  for (const auto& [counter, index, step] : counters) bound(index, step, loop);
  if (is_marked && may_throw) must_run_in_order("its header may throw");
  may_throw |= threw;
  hidden.reset();
  body();
  for (const change& each : llvm::drop_begin(memory_.changes, before_body))
    for (const auto& [counter, index, step] : counters)
      if (each.cell.overlaps(counter) && irregular_.emplace(loop, counter).second) memory_.note_change();
}

value interpreter::position_of(const clang::Expr* e) {
  const value found = evaluate(e);
  if (model_of(e->getType()) == model::iterator) return memory_.peek(found.targets, e->getType());
  return e->isPRValue() && e->getType()->isScalarType() ? found : value();
}

/// The premise is taken at the start of the loop.
void interpreter::add_premise(ir::variable* index, number premise) {
  symbol& bounded = symbols_[index];
  if (!premise) return bounded.count.reset();
  for (const auto& [factors, coefficient] : ir::polynomial::term_map(premise->terms()))
    for (const ir::expr& factor : factors) {
      const symbol& meaning = symbols_[factor->variable];
      const bool is_inner = meaning.kind == symbol::kind::inner;
      // A counter starts from 0, and what std::min takes off cannot make a limit wrap.
      const bool is_spare = coefficient > 0 ? is_inner || meaning.kind == symbol::kind::iteration
                                            : factor->variable == index || (is_inner && !meaning.count);
      if (factors.size() == 1 && is_spare) premise->add(factors, -coefficient);
      else if (meaning.kind == symbol::kind::no_wrap || factor->variable == index ||
               (is_inner && factor->variable->id > index->id))
        return bounded.count.reset();
    }
  if (!symbols_.is_natural(premise)) bounded.premises.push_back(*premise);
}

/// Each round of the loop adds `step` to `index`.
void interpreter::bound(ir::variable* index, std::int64_t step, const clang::Stmt* loop) {
  symbol& bounded = symbols_[index];
  bounded.count.reset();
  bounded.premises.clear();
  const clang::Expr* condition = clauses_of(loop).condition;
  if (!condition) return;
  condition = condition->IgnoreImplicit()->IgnoreParens();
  clang::CXXRewrittenBinaryOperator::DecomposedForm test{clang::BO_Comma};
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(condition);
  if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(condition))
    test = rewritten->getDecomposedForm();
  else if (const auto* built_in = dyn_cast<clang::BinaryOperator>(condition))
    test = {built_in->getOpcode(), built_in->getLHS(), built_in->getRHS()};
  else if (call && call->isComparisonOp())
    test = {clang::BinaryOperator::getOverloadedOpcode(call->getOperator()), call->getArg(0), call->getArg(1)};
  if (!clang::BinaryOperator::isRelationalOp(test.Opcode) && test.Opcode != clang::BO_NE) return;

  // The loop goes on while `gap` is positive.
  const value left = position_of(test.LHS), right = position_of(test.RHS);
  number gap = distance(left, right);
  const number slope = gap ? gap->stride_of(index) : std::nullopt;
  const std::int64_t rate = slope ? slope->constant().value_or(0) : 0;
  const bool is_turned =
      test.Opcode == clang::BO_GT || test.Opcode == clang::BO_GE || (test.Opcode == clang::BO_NE && rate > 0);
  if (rate == 0 || (rate > 0) != is_turned) return;
  gap = sum(gap, negated(product(value_of(index), slope)));
  const std::int64_t inclusive = test.Opcode == clang::BO_LE || test.Opcode == clang::BO_GE ? 1 : 0;
  gap = sum(is_turned ? negated(gap) : gap, constant(inclusive));
  if (!gap) return;
  // Leaving out what is only subtracted makes it larger.
  for (const auto& [factors, coefficient] : ir::polynomial::term_map(gap->terms()))
    if (coefficient < 0 && factors.size() == 1 && symbols_[factors[0]->variable].kind == symbol::kind::inner)
      gap->add(factors, -coefficient);
  // Another counter of the same loop has a later symbol.
  const auto is_later = [&](const auto& term) {
    return llvm::any_of(term.first, [&](const ir::expr& factor) {
      return symbols_[factor->variable].kind == symbol::kind::no_wrap ||
             (symbols_[factor->variable].kind == symbol::kind::inner && factor->variable->id >= index->id);
    });
  };
  if (llvm::any_of(gap->terms(), is_later)) return;
  bounded.count = gap, bounded.stride = std::abs(rate);
  if (isa<clang::CXXForRangeStmt>(loop)) return;

  // A counter may miss its limit, and the loop end some other way.
  const std::int64_t move = step * bounded.stride;
  if (test.Opcode == clang::BO_NE) {
    const bool is_hit = index == symbols_.iteration() || gap->divided_by(move);
    add_premise(index, is_hit ? gap : std::nullopt);
  } else if (test.LHS->getType()->isUnsignedIntegerType()) {
    const number &upper = (is_turned ? left : right).number, &lower = (is_turned ? right : left).number;
    add_premise(index, upper);
    if (upper && upper->stride_of(index) != constant(0) && move + inclusive > 1)
      add_premise(index, sum(lower, constant(1 - move - inclusive)));
  }
}

} // namespace pcc::frontend::sharing
