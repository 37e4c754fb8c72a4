#include "frontend/host/hoisting.hpp"

#include "frontend/host/effects.hpp"
#include "frontend/host/library_model.hpp"

namespace pcc::frontend {
namespace {

using clang::SourceLocation;
using statements = std::vector<const clang::Stmt*>;
using function_instances = std::vector<const clang::FunctionDecl*>;

constexpr std::string_view advice_to_wrap = "  to keep an array on the device across it, give the array to pcc::wrap";

/// A statement that controls others, taken apart.
struct control {
  statements header;                          ///< what runs on its own account, unless it is a condition
  std::vector<const clang::Expr*> conditions; ///< and increments: a comma can put something before these
  statements bodies;
};

std::optional<control> control_of(const clang::Stmt* s) {
  const auto guarded = [](const auto* c, const clang::Stmt* init, statements bodies) -> control {
    if (c->getConditionVariable())
      return {{init, c->getConditionVariableDeclStmt(), c->getCond()}, {}, std::move(bodies)};
    return {{init}, {c->getCond()}, std::move(bodies)};
  };
  if (const auto* c = dyn_cast<clang::IfStmt>(s)) {
    control parts = guarded(c, c->getInit(), {c->getThen(), c->getElse()});
    if (c->isConstexpr()) parts.conditions.clear();
    return parts;
  }
  if (const auto* c = dyn_cast<clang::ForStmt>(s)) {
    control parts = guarded(c, c->getInit(), {c->getBody()});
    parts.conditions.push_back(c->getInc());
    return parts;
  }
  if (const auto* c = dyn_cast<clang::WhileStmt>(s)) return guarded(c, nullptr, {c->getBody()});
  if (const auto* c = dyn_cast<clang::DoStmt>(s)) return control{{}, {c->getCond()}, {c->getBody()}};
  if (const auto* c = dyn_cast<clang::CXXForRangeStmt>(s))
    return control{{c->getInit(), c->getRangeStmt(), c->getBeginStmt(), c->getEndStmt(), c->getCond(), c->getInc(),
                    c->getLoopVarStmt()},
                   {},
                   {c->getBody()}};
  if (const auto* c = dyn_cast<clang::SwitchStmt>(s)) {
    // A case label cannot jump past a guard.
    const auto declares = [](const clang::Stmt* inner) {
      while (const auto* label = dyn_cast<clang::SwitchCase>(inner)) inner = label->getSubStmt();
      return isa<clang::DeclStmt>(inner);
    };
    if (isa<clang::CompoundStmt>(c->getBody()) && llvm::none_of(c->getBody()->children(), declares))
      return guarded(c, c->getInit(), {c->getBody()});
  }
  if (const auto* c = dyn_cast<clang::SwitchCase>(s)) return control{{}, {}, {c->getSubStmt()}};
  if (const auto* c = dyn_cast<clang::CXXTryStmt>(s)) {
    control parts{{}, {}, {c->getTryBlock()}};
    for (unsigned k = 0; k < c->getNumHandlers(); ++k) parts.bodies.push_back(c->getHandler(k)->getHandlerBlock());
    return parts;
  }
  return std::nullopt;
}

/// What goes around one piece of source, for all its instantiations.
struct guard {
  enum class form : std::uint8_t { statement, declaration, expression, region };

  guard::form form = form::statement;
  SourceLocation start, end;
  host_effects effects;
  std::set<std::string> endings; ///< guards for the variables that a declaration makes
};

class hoister {
public:
  hoister(const found_loops& found, site_context& context) : context_(context), editor_(context.editor) {
    for (const clang::FunctionDecl* function : found.functions)
      if (!is_library(function)) written_[function->getBody()->getBeginLoc()].push_back(function);
    for (std::size_t before = SIZE_MAX; std::exchange(before, launching_.size()) != launching_.size();)
      for (const auto& [start, all] : written_)
        for (const clang::FunctionDecl* function : all)
          if (function_ = function; !launching_.contains(start) && launches_in(function->getBody()) > 0)
            launching_.insert(start);
  }

  bool run() {
    std::set<SourceLocation> called;
    for (const SourceLocation start : launching_)
      for (const clang::FunctionDecl* function : written_[start])
        for_each_callee(function, [&](const clang::FunctionDecl* callee) { called.insert(start_of(callee)); });
    for (const SourceLocation start : launching_) {
      const function_instances& all = written_[start];
      const auto [first, end] = region_of(all);
      if (const std::optional<hindrance> found = hindrance_in(all[0])) {
        if (first < end)
          say(found->where, fmt::format("this function moves its plain memory at every launch, since {}\n{}",
                                        found->reason, advice_to_wrap));
        continue;
      }
      const bool throughout = called.contains(start) || is_in_header(all[0]);
      for (const clang::FunctionDecl* function : all) instrument(function, first, end, throughout);
    }
    write_guards();
    return !order_.empty();
  }

private:
  static SourceLocation start_of(const clang::FunctionDecl* function) {
    return function->getBody() ? function->getBody()->getBeginLoc() : SourceLocation();
  }

  static bool is_in_header(const clang::FunctionDecl* function) {
    const clang::SourceManager& sources = function->getASTContext().getSourceManager();
    return !sources.isInMainFile(start_of(function));
  }

  /// A function in a header must come out the same in every file, whichever others that file defines.
  bool is_launching(const clang::FunctionDecl* callee) const {
    return launching_.contains(start_of(callee)) &&
           (!is_in_header(function_) || is_in_header(callee) || function_->isTemplateInstantiation());
  }

  /// How often `s` may launch: 0, 1, or more.
  int launches_in(const clang::Stmt* s) const {
    if (!s || isa<clang::LambdaExpr>(s)) return 0;
    if (context_.launches.contains(s)) return 1;
    const auto* call = dyn_cast<clang::CallExpr>(s);
    int count = call && call->getDirectCallee() && is_launching(call->getDirectCallee()) ? 1 : 0;
    for (const clang::Stmt* child : s->children()) count += launches_in(child);
    return std::min(is_loop(s) ? 2 * count : count, 2);
  }

  struct hindrance {
    SourceLocation where;
    const char* reason;
  };

  /// What keeps guards out of a function. Jumps and pragmas make too much of a statement's neighbours.
  std::optional<hindrance> hindrance_in(const clang::FunctionDecl* function) const {
    const clang::Stmt* body = function->getBody();
    const auto first = editor_.tokens.number_at(body->getBeginLoc()),
               last = editor_.tokens.number_at(body->getEndLoc());
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if (!first || !last || !isa<clang::CompoundStmt>(body))
      return {{body->getBeginLoc(), "its body is no plain block"}};
    if (function->isConstexpr() && !(method && method->getParent()->isLambda()))
      return {{body->getBeginLoc(), "it is constexpr"}};
    std::optional<hindrance> found;
    for_each_stmt(body, [&](const clang::Stmt* s) {
      if (isa<clang::LabelStmt>(s)) found = {s->getBeginLoc(), "it has this label"};
    });
    for (std::size_t k = *first + 1; !found && k <= *last; ++k)
      if (const auto& token = editor_.tokens[k];
          token.follows_pragma && !(token.lexed.is(clang::tok::kw_for) && token.start().isFileID()))
        found = {token.start(), "a pragma comes before this"};
    return found;
  }

  /// The half-open range of the statements of the body from the first launch to the last. Empty for one launch.
  std::pair<std::size_t, std::size_t> region_of(const function_instances& all) {
    std::size_t first = SIZE_MAX, end = 0;
    bool repeats = false;
    for (const clang::FunctionDecl* function : all) {
      function_ = function;
      repeats |= launches_in(function->getBody()) > 1;
      for (const auto& [k, s] : llvm::enumerate(function->getBody()->children()))
        if (launches_in(s) > 0) first = std::min(first, k), end = std::max(end, k + 1);
    }
    return {repeats ? first : end, end};
  }

  void instrument(const clang::FunctionDecl* function, std::size_t first, std::size_t end, bool throughout) {
    function_ = function;
    const auto* body = cast<clang::CompoundStmt>(function->getBody());
    SourceLocation start = editor_.after(body->getLBracLoc());
    for (const auto& [k, s] : llvm::enumerate(body->body())) {
      const bool in_region = k >= first && k < end;
      if (in_region && k == first) {
        add({guard::form::region, start, editor_.after(body->body_begin()[end - 1])});
        say(s->getBeginLoc(), fmt::format("plain memory stays on the device from here to line {}",
                                          context_.places.add(body->body_begin()[end - 1]->getEndLoc(), {}).line));
      }
      if (in_region || throughout) statement(s, start, true);
      start = editor_.after(s);
    }
  }

  /// The place after the token that comes before a controlled statement and its attributes.
  SourceLocation place_before(const clang::Stmt* s) const {
    std::size_t k = editor_.tokens.number_at(s->getBeginLoc()).value() - 1;
    while (editor_.tokens[k].lexed.isOneOf(clang::tok::l_square, clang::tok::kw___extension__)) --k;
    return editor_.after(editor_.tokens[k].start());
  }

  void statement(const clang::Stmt* whole, SourceLocation start, bool in_block) {
    const clang::Stmt* s = whole;
    while (const auto* attributed = dyn_cast<clang::AttributedStmt>(s)) s = attributed->getSubStmt();
    guard around{in_block && isa<clang::DeclStmt>(s) ? guard::form::declaration : guard::form::statement, start,
                 editor_.after(s)};
    const bool launches = launches_in(s) > 0;
    const bool follows_pragma = editor_.tokens[editor_.tokens.number_at(s->getBeginLoc()).value()].follows_pragma;
    // Going into a branch spares the paths that do not take it.
    const bool goes_inside = launches || isa<clang::SwitchCase>(s) || (!is_loop(s) && s->getBeginLoc().isFileID());
    const std::optional<control> parts = goes_inside ? control_of(s) : std::nullopt;
    const auto* e = dyn_cast<clang::Expr>(s);
    if (const auto site = context_.launches.find(e ? e->IgnoreImplicit() : s); site != context_.launches.end()) {
      if (!site->second.obstacle.empty()) around.effects.obstacle = site->second.obstacle;
      else if (!site->second.on_host.empty()) around.effects = effects(site->second.on_host, true);
    } else if (goes_inside && isa<clang::CompoundStmt>(s)) {
      start = editor_.after(s->getBeginLoc());
      for (const clang::Stmt* inner : s->children()) statement(inner, std::exchange(start, editor_.after(inner)), true);
    } else if (parts && !follows_pragma) {
      return controlled(s, *parts, around);
    } else if (launches && !isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(s)) {
      around.effects.obstacle = "pcc cannot put anything between its parts";
    } else {
      around.effects = effects({s}, false);
      around.endings = endings_of(s);
    }
    add(around, s);
  }

  void controlled(const clang::Stmt* s, control parts, guard around) {
    std::erase(parts.header, nullptr);
    if (!parts.header.empty()) around.effects = effects(parts.header, true);
    if (llvm::any_of(parts.header, [&](const clang::Stmt* part) { return !endings_of(part, false).empty(); }))
      around.effects.obstacle = "a loop may use a variable that ends with the statement";
    add(around, s);
    if (!around.effects.obstacle.empty()) return;
    for (const clang::Expr* e : parts.conditions)
      if (e) add({guard::form::expression, editor_.before(e->getBeginLoc()), {}, effects({e}, false)}, e);
    for (const clang::Stmt* body : parts.bodies)
      if (body) statement(body, place_before(body), false);
  }

  host_effects effects(const statements& parts, bool spans_launches) const {
    const auto launches = [&](const clang::FunctionDecl* callee) { return launching_.contains(start_of(callee)); };
    const auto speaks_for_itself = [&](const clang::FunctionDecl* callee) {
      return is_launching(callee) && !hindrance_in(written_.at(start_of(callee))[0]);
    };
    return effects_of(parts, spans_launches, {function_, editor_, launches, speaks_for_itself});
  }

  /// Memory must not be held once it is freed.
  std::set<std::string> endings_of(const clang::Stmt* s, bool explains = true) {
    std::set<std::string> endings;
    const auto* declaration = dyn_cast<clang::DeclStmt>(s);
    for (const clang::Decl* d : declaration ? declaration->decls() : clang::DeclStmt::decl_const_range({}, {})) {
      const auto* v = dyn_cast<clang::VarDecl>(d);
      if (!v || !v->hasLocalStorage()) continue;
      clang::QualType type = v->getType();
      if (type->isReferenceType()) {
        type = {};
        for_each_stmt(v->getInit(), [&](const clang::Stmt* part) {
          const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(part);
          if (temporary && temporary->getExtendingDecl() == v) type = temporary->getType();
        });
      }
      if (type.isNull() ||
          (is_never_held(type, v->getASTContext()) && (!type.isDestructedType() || is_self_contained(type))))
        continue;
      const bool is_simple = v->getIdentifier() && !v->isImplicit() && !type->isVariablyModifiedType() &&
                             (!type.isDestructedType() || is_flat_container(type));
      endings.insert(is_simple ? fmt::format("{}, {}", identifier_of(v), !v->isNRVOVariable()) : "");
      if (!is_simple && explains)
        report(s, fmt::format("pcc cannot tell what the end of '{}' frees", identifier_of(v)));
    }
    return endings;
  }

  void say(SourceLocation place, const std::string& sentence) {
    const ir::location where = context_.places.add(place, {});
    const std::string line = fmt::format("{}:{}: {}\n", *where.file, where.line, sentence);
    if (context_.settings.explain && said_.insert(line).second) context_.result.explanation += line;
  }

  void report(const clang::Stmt* s, const std::string& reason) {
    say(s->getBeginLoc(), fmt::format("this statement brings all plain memory back from the device, since {}\n{}",
                                      reason, advice_to_wrap));
  }

  void add(const guard& more, const clang::Stmt* s = nullptr) {
    if (!more.effects.obstacle.empty()) report(s, more.effects.obstacle);
    else if (more.form != guard::form::region && more.effects.touched.empty() && more.endings.empty()) return;
    const auto [known, added] = guards_.try_emplace({more.form, more.start, more.end}, more);
    guard& all = known->second;
    if (added) order_.push_back(&all);
    all.effects.obstacle += more.effects.obstacle;
    for (const auto& [memory, writes] : more.effects.touched) all.effects.touched[memory] |= writes;
    all.endings.insert(more.endings.begin(), more.endings.end());
  }

  static std::string announcements(const host_effects& effects) {
    if (!effects.obstacle.empty()) return ".anything()";
    constexpr std::array functions{"object", "elements", "element"};
    std::string calls;
    for (const auto& [memory, writes] : effects.touched)
      calls += fmt::format(".{}({}{}{}, {})", functions.at(static_cast<std::size_t>(memory.part)), memory.path,
                           memory.index.empty() ? "" : ", ", memory.index, writes);
    return calls;
  }

  /// Several guards may start or end at one place, beside a launch or a lambda that is rewritten already.
  void write_guards() {
    const auto extent = [&](const guard* g) {
      const auto number = [&](SourceLocation place) {
        return static_cast<std::ptrdiff_t>(editor_.tokens.number_at(place).value_or(0));
      };
      return std::tuple(number(g->start), g->form != guard::form::region, -number(g->end));
    };
    std::ranges::stable_sort(order_, {}, extent);
    std::vector<std::string> closings(order_.size());
    for (std::size_t k = order_.size(); k-- > 0;) {
      const guard& g = *order_[k];
      const std::string name = fmt::format("pcc_host{}", k),
                        calls = g.form == guard::form::region ? ".nothing()" : announcements(g.effects);
      const bool is_braced = g.form == guard::form::statement;
      std::string opening = calls.empty() ? "" : fmt::format(" ::pcc::detail::host_use {0}; {0}{1};", name, calls);
      if (!calls.empty() && !is_braced) closings[k] = fmt::format(" {}.end();", name);
      if (g.form == guard::form::expression)
        opening = fmt::format("static_cast<void>(::pcc::detail::host_use(){}), ", calls), closings[k] = "";
      for (const auto& [n, ending] : llvm::enumerate(g.endings))
        closings[k] += fmt::format(" const ::pcc::detail::end_of_life {}_{}{{{}}};", name, n, ending);
      editor_.insert(g.start, is_braced ? " {" + opening : opening, true);
      if (is_braced) closings[k] += " }";
    }
    for (std::size_t k = 0; k < order_.size(); ++k)
      if (!closings[k].empty()) editor_.insert(order_[k]->end, closings[k], true);
  }

  site_context& context_;
  source_editor& editor_;
  std::map<SourceLocation, function_instances> written_; ///< by where their bodies start
  std::set<SourceLocation> launching_;
  const clang::FunctionDecl* function_ = nullptr;
  std::map<std::tuple<enum guard::form, SourceLocation, SourceLocation>, guard> guards_;
  std::vector<const guard*> order_;
  std::set<std::string> said_;
};

} // namespace

bool hoist_transfers(const found_loops& found, site_context& context) {
  return !context.launches.empty() && hoister(found, context).run();
}

} // namespace pcc::frontend
