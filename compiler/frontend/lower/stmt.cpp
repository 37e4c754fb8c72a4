// Statements, declarations and the destructors that run as scopes end.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {

void lowering::statement(const clang::Stmt* s) {
  if (s == nullptr) return;
  const auto located = at(s);
  size_.nesting = std::max(size_.nesting, conditional_depth_);
  if (conditional_depth_ > deepest_nesting)
    throw ir::refusal({here_, fmt::format("statements are nested more than {} deep here", deepest_nesting)});
  const std::size_t frames = frames_.size();
  const llvm::SaveAndRestore outer_temporaries(temporaries_, {});
  const llvm::SaveAndRestore depth(full_expression_depth_, conditional_depth_);
  try {
    loop_.openmp ? openmp_statement(s) : dispatch_statement(s);
  } catch (const ir::refusal& refusal) {
    // Going on to the next statement finds all the errors in one run.
    if (frames_[frames - 1].library || refusal.error.where.site == result_.region.where.site) throw;
    result_.refusals.push_back(refusal);
    frames_.resize(frames);
  }
}

void lowering::dispatch_statement(const clang::Stmt* s) {
  using clang::Stmt;
  if (const auto* e = dyn_cast<clang::Expr>(s))
    return with_cleanups(
        [&] { e == block_value_.first ? initialize(*block_value_.second, e->getType(), e) : discard(e); });
  switch (s->getStmtClass()) {
  case Stmt::NullStmtClass: return;
  case Stmt::CompoundStmtClass: return compound(cast<clang::CompoundStmt>(s));
  case Stmt::AttributedStmtClass: return statement(cast<clang::AttributedStmt>(s)->getSubStmt());
  case Stmt::DeclStmtClass:
    for (const clang::Decl* d : cast<clang::DeclStmt>(s)->decls()) {
      evaluate_lengths(declared_type(d));
      if (const auto* variable = dyn_cast<clang::VarDecl>(d)) declare(variable);
    }
    return;
  case Stmt::IfStmtClass: return with_cleanups([&] { if_statement(cast<clang::IfStmt>(s)); });
  case Stmt::SwitchStmtClass: return with_cleanups([&] { switch_statement(cast<clang::SwitchStmt>(s)); });
  case Stmt::ForStmtClass:
    return with_cleanups([&, f = cast<clang::ForStmt>(s)] {
      statement(f->getInit());
      loop(f->getConditionVariableDeclStmt(), f->getCond(), nullptr, f->getBody(), f->getInc(), true);
    });
  case Stmt::CXXForRangeStmtClass:
    return with_cleanups([&, f = cast<clang::CXXForRangeStmt>(s)] {
      range_for_prefix(f);
      loop(nullptr, f->getCond(), f->getLoopVarStmt(), f->getBody(), f->getInc(), true);
    });
  case Stmt::WhileStmtClass: {
    const auto* w = cast<clang::WhileStmt>(s);
    return loop(w->getConditionVariableDeclStmt(), w->getCond(), nullptr, w->getBody(), nullptr, true);
  }
  case Stmt::DoStmtClass: {
    const auto* d = cast<clang::DoStmt>(s);
    return loop(nullptr, d->getCond(), nullptr, d->getBody(), nullptr, false);
  }
  case Stmt::BreakStmtClass: return jump(break_, "break");
  case Stmt::ContinueStmtClass: return jump(continue_, "continue");
  case Stmt::ReturnStmtClass: return return_statement(cast<clang::ReturnStmt>(s));
  case Stmt::LabelStmtClass: return statement(cast<clang::LabelStmt>(s)->getSubStmt());
  case Stmt::GotoStmtClass: {
    const auto target = frames_.back().labels.find(cast<clang::GotoStmt>(s)->getLabel());
    if (target != frames_.back().labels.end()) return jump(target->second, "goto");
    const clang::SourceLocation label = cast<clang::GotoStmt>(s)->getLabel()->getLocation();
    if (frames_.size() == 1 &&
        !context().getSourceManager().isPointWithin(label, loop_.loop->getBeginLoc(), loop_.loop->getEndLoc()))
      return jump({}, "goto");
    refuse("take a goto that jumps backwards or into a block", "use a loop or a flag");
  }
  case Stmt::CXXTryStmtClass:
    // Nothing in a kernel throws, so the library's handlers are dead.
    if (frames_.back().library) return statement(cast<clang::CXXTryStmt>(s)->getTryBlock());
    refuse("catch exceptions");
  case Stmt::GCCAsmStmtClass: return assembly(cast<clang::GCCAsmStmt>(s));
  default: unsupported(s);
  }
}

void lowering::compound(const clang::CompoundStmt* s) {
  if (is_sure_to_exit(s)) return exit_loop();
  const bool starts_error_path = !error_path_ && ends_program(s);
  if (starts_error_path) error_path_ = {.conditional_depth = conditional_depth_};
  with_cleanups([&] {
    // A forward goto leaves a scope that ends at its label.
    for (const clang::Stmt* inner : s->body())
      if (const auto* label = dyn_cast<clang::LabelStmt>(inner))
        frames_.back().labels[label->getDecl()] = {symbols_.new_label(), cleanups_.size()};
    const std::size_t first = out_->size();
    for (const clang::Stmt* inner : s->body()) {
      if (const auto* label = dyn_cast<clang::LabelStmt>(inner)) {
        const jump_target target = frames_.back().labels.extract(label->getDecl()).mapped();
        if (target.cleanups != cleanups_.size()) refuse("jump past an object that has a destructor");
        const auto start = out_->begin() + static_cast<std::ptrdiff_t>(first);
        ir::block before(std::make_move_iterator(start), std::make_move_iterator(out_->end()));
        out_->resize(first);
        emit(ir::scope{target.label, std::move(before)});
      }
      statement(inner);
    }
  });
  if (starts_error_path) error_path_.reset();
}

void lowering::statement_expression(const clang::StmtExpr* e, const place* to) {
  // A jump would have to destroy the temporaries of the expression around it.
  const auto exits = forbid_exits(!temporaries_.empty());
  const clang::Expr* last = to ? cast<clang::ValueStmt>(e->getSubStmt()->body_back())->getExprStmt() : nullptr;
  const llvm::SaveAndRestore value(block_value_, {last, to});
  statement(e->getSubStmt());
}

void lowering::declare(const clang::VarDecl* variable) {
  if (!variable->hasLocalStorage()) return;
  const clang::QualType type = variable->getType();
  const clang::Expr* init = variable->getInit();
  const std::string name = frames_.back().library || variable->isImplicit() ? "" : variable->getNameAsString();
  // Bound first, so that a refused declaration does not make every use of it an error too.
  place& bound = frames_.back().variables[variable] = {ir::zero(ir::type::pointer), name};
  if (variable->hasAttr<clang::CleanupAttr>())
    refuse("run the function of a 'cleanup' attribute", "call the function at the end of the block");
  const std::size_t first_temporary = temporaries_.size();
  if (type->isReferenceType()) {
    bound = lvalue(init);
  } else if (const auto table = variable->isConstexpr() ? constant_place(variable) : std::nullopt) {
    bound = *table;
  } else {
    bound = new_object(name, type);
    if (init && type.isConstQualified()) bound.function = known_function(init);
    if (init && !bound.function) initialize(bound, type, init);
  }
  while (temporaries_.size() > first_temporary) {
    const cleanup last = temporaries_.back();
    temporaries_.pop_back();
    destroy(last);
  }
  if (type.isDestructedType()) cleanups_.push_back({bound, type});
  if (const auto* decomposition = dyn_cast<clang::DecompositionDecl>(variable))
    for (const clang::BindingDecl* binding : decomposition->bindings())
      if (const clang::VarDecl* holder = binding->getHoldingVar()) declare(holder);
}

ir::expr lowering::condition_of(const clang::Expr* e) {
  const auto located = at(e);
  expr value;
  with_cleanups([&] { value = truth(e); });
  return value;
}

void lowering::if_statement(const clang::IfStmt* s) {
  statement(s->getInit());
  statement(s->getConditionVariableDeclStmt());
  const auto side = [&](const clang::Stmt* body) { return [this, body] { with_cleanups([&] { statement(body); }); }; };
  if (s->isConsteval()) return side(s->isNegatedConsteval() ? s->getThen() : s->getElse())();
  if (const auto taken = s->getNondiscardedCase(context())) return side(*taken)();
  choose(condition_of(s->getCond()), side(s->getThen()), side(s->getElse()));
}

// GCC and Clang disagree on which loop a break or a continue in these belongs to.
ir::expr lowering::loop_condition(const clang::Expr* e) {
  const auto exits = forbid_exits();
  return condition_of(e);
}

void lowering::loop_clause(const clang::Stmt* s) {
  const auto exits = forbid_exits();
  statement(s);
}

void lowering::range_for_prefix(const clang::CXXForRangeStmt* s, bool with_init) {
  if (with_init) statement(s->getInit());
  for (const clang::Stmt* part :
       std::initializer_list<const clang::Stmt*>{s->getRangeStmt(), s->getBeginStmt(), s->getEndStmt()})
    statement(part);
}

void lowering::loop(const clang::Stmt* variable, const clang::Expr* condition, const clang::Stmt* element,
                    const clang::Stmt* body, const clang::Expr* step, bool tests_first) {
  const jump_target after{symbols_.new_label(), cleanups_.size()};
  const auto run_body = [&] {
    const llvm::SaveAndRestore breaks(break_, after);
    const llvm::SaveAndRestore continues(continue_, {symbols_.new_label(), cleanups_.size()});
    emit(ir::scope{continue_.label, collect([&] {
                     with_cleanups([&] {
                       statement(element);
                       statement(body);
                     });
                   })});
  };
  const auto test = [&] {
    if (condition) choose(ir::negation(loop_condition(condition)), [&] { jump(after, "break"); }, [] {});
  };
  // `do { ... } while (0)` is how macros make one statement, and it is no loop.
  if (const expr fixed = tests_first ? nullptr : evaluate(condition); fixed && ir::constant_of(fixed) == 0)
    return emit(ir::scope{after.label, collect(run_body)});
  ir::block iteration = conditionally([&] {
    with_cleanups([&] {
      loop_clause(variable);
      if (tests_first) test();
      body == innermost_body_ ? with_arena(run_body) : run_body();
      loop_clause(step);
      if (!tests_first) test();
    });
  });
  emit(ir::scope{after.label, {{ir::endless_loop{std::move(iteration)}, here_}}});
}

// Each label ends a scope that starts at the top, so falling through is just going on.
void lowering::switch_statement(const clang::SwitchStmt* s) {
  statement(s->getInit());
  statement(s->getConditionVariableDeclStmt());
  expr value;
  with_cleanups([&] {
    const auto located = at(s->getCond());
    value = keep(scalar(s->getCond()));
  });
  const llvm::SaveAndRestore breaks(break_, {symbols_.new_label(), cleanups_.size()});
  std::map<const clang::SwitchCase*, int> labels;
  int otherwise = break_.label;
  ir::block body;
  for (const clang::SwitchCase* each = s->getSwitchCaseList(); each; each = each->getNextSwitchCase()) {
    const int label = labels[each] = symbols_.new_label();
    const auto* valued = dyn_cast<clang::CaseStmt>(each);
    if (!valued) {
      otherwise = label;
      continue;
    }
    const auto value_of = [&](const clang::Expr* e) { return ir::convert(value->type, scalar(e)); };
    const expr low = value_of(valued->getLHS());
    const expr matches = valued->getRHS()
                             ? ir::both(ir::less_equal(low, value), ir::less_equal(value, value_of(valued->getRHS())))
                             : ir::equal(value, low);
    body.insert(body.begin(), {ir::branch{matches, {{ir::leave{label}, here_}}}, here_});
  }
  body.push_back({ir::leave{otherwise}, here_});
  const auto* braces = dyn_cast<clang::CompoundStmt>(s->getBody());
  using list = std::vector<const clang::Stmt*>;
  for (const clang::Stmt* inner : braces ? list(braces->body_begin(), braces->body_end()) : list{s->getBody()}) {
    while (const auto* label = dyn_cast<clang::SwitchCase>(inner)) {
      ir::block enclosed;
      enclosed.push_back({ir::scope{labels.at(label), std::move(body)}, here_});
      body = std::move(enclosed);
      inner = label->getSubStmt();
    }
    ir::append(body, conditionally([&] { statement(inner); }));
  }
  emit(ir::scope{break_.label, std::move(body)});
}

void lowering::return_statement(const clang::ReturnStmt* s) {
  if (frames_.size() == 1) return jump({}, "return");
  frame& current = frames_.back();
  if (const clang::Expr* value = s->getRetValue())
    with_cleanups([&] {
      const clang::QualType type = current.function->getReturnType();
      if (!current.result) return discard(value);
      if (!type->isReferenceType()) return initialize(*current.result, type, value);
      const place returned_place = lvalue(value);
      current.result_name = returned_place.name;
      write(*current.result, returned_place.pointer);
    });
  jump({current.return_label, current.cleanups}, "return");
}

ir::refusal early_exit(const std::string& keyword, const ir::location& where, const ir::location& loop) {
  return ir::refusal(
      {where, fmt::format("'{}' would end the parallel loop early, but its iterations run at the same time", keyword)},
      {{loop, "record the result in a variable and use 'continue', or remove [[parallel]]"}});
}

void lowering::jump(const jump_target& target, const std::string& keyword) {
  if (target.label == 0 && can_exit() && iteration_label_ > last_forbidden_label_ && continue_.label != 0)
    return exit_loop();
  if (target.label == 0) throw early_exit(keyword, here_, result_.region.where);
  if (target.label <= last_forbidden_label_)
    refuse(fmt::format("leave this statement expression with '{}'", keyword),
           "make the statement expression a statement of its own, or the whole initialiser of a variable");
  run_cleanups(target.cleanups);
  emit(ir::leave{target.label});
}

llvm::SaveAndRestore<int> lowering::forbid_exits(bool wanted) {
  return {last_forbidden_label_, wanted ? symbols_.last_id() : last_forbidden_label_};
}

void lowering::with_cleanups(const std::function<void()>& lower) {
  const std::size_t first = cleanups_.size();
  const llvm::SaveAndRestore outer(temporaries_, {});
  const llvm::SaveAndRestore depth(full_expression_depth_, conditional_depth_);
  lower();
  cleanups_.insert(cleanups_.end(), temporaries_.begin(), temporaries_.end());
  run_cleanups(first);
  cleanups_.resize(first);
}

void lowering::run_cleanups(std::size_t down_to) {
  for (std::size_t k = cleanups_.size(); k > down_to; --k) {
    const cleanup next = cleanups_[k - 1];
    destroy(next);
  }
}

} // namespace pcc::frontend
