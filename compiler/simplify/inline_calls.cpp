#include "ir/function.hpp"
#include "simplify/passes.hpp"

#include <algorithm>

namespace pcc::simplify {
namespace {

using namespace ir;

/// A function's body with symbols, labels and sites for one call.
class body_copier {
public:
  body_copier(const function& callee, symbols& names, const location& call) : names_(names), call_(call) {
    std::map<int, std::variant<const variable*, const array*>> in_order;
    for (const variable& v : callee.symbols->variables()) in_order[v.id] = &v;
    for (const array& a : callee.symbols->arrays()) in_order[a.id] = &a;
    for (const auto& entry : in_order) std::visit([&](const auto* symbol) { add(symbol); }, entry.second);
  }

  variable* copy_of(const variable* v) const { return v ? variables_.at(v) : nullptr; }

  block copy_of(block body) {
    walk(body, [&](stmt& s) {
      s.where = copy_of(s.where);
      for (expr* e : exprs_of(s)) *e = copy_of(*e);
      if (auto* a = s.as<assign>()) a->target = copy_of(a->target);
      if (auto* loop = s.as<counted_loop>()) loop->index = copy_of(loop->index);
      if (auto* update = s.as<atomic_update>()) update->result = copy_of(update->result);
      if (auto* exchange = s.as<shuffle>()) exchange->result = copy_of(exchange->result);
      if (auto* invocation = s.as<function_call>()) invocation->result = copy_of(invocation->result);
      if (auto* inner = s.as<scope>()) inner->label = labels_[inner->label] = names_.new_label();
      if (auto* jump = s.as<leave>()) jump->label = labels_.at(jump->label);
    });
    return body;
  }

private:
  void add(const variable* v) { variables_[v] = names_.new_variable(v->name, v->type, v->temporary); }

  void add(const array* a) {
    array* made = arrays_[a] = names_.new_array(a->name, a->space, a->bytes);
    made->data = a->data;
    made->element = a->element;
    made->site = call_.site + a->site;
  }

  /// What has no place in the source, such as the handing over of a parameter, gets that of the call.
  location copy_of(const location& where) const {
    return where.file ? location{where.file, where.line, call_.site + where.site} : call_;
  }

  expr copy_of(const expr& e) const {
    if (e->op == op::constant) return e;
    node made = *e;
    for (expr& operand : made.operands) operand = copy_of(operand);
    made.variable = copy_of(made.variable);
    if (made.array) made.array = arrays_.at(made.array);
    if (made.op == op::dereference) made.where = copy_of(made.where);
    return std::make_shared<const node>(std::move(made));
  }

  symbols& names_;
  location call_;
  std::map<const variable*, variable*> variables_;
  std::map<const array*, array*> arrays_;
  std::map<int, int> labels_;
};

class call_inliner {
public:
  explicit call_inliner(symbols& names) : names_(names) {}

  bool run(block& body) {
    const int last_own = names_.last_id();
    inline_in(body);
    if (!changed_) return false;
    std::vector<int> places(names_.last_id() + 1);
    int next = 0;
    place({0, last_own}, places, next);
    for (variable& v : names_.variables()) v.id = places[v.id];
    for (array& a : names_.arrays()) a.id = places[a.id];
    return true;
  }

private:
  struct id_range {
    int first, last;
  };

  void inline_in(block& body) {
    replace_statements(body, [&](stmt& s, block& out) {
      if (const auto* invocation = s.as<function_call>()) append(out, expanded(*invocation, s.where));
      else out.push_back(std::move(s));
    });
  }

  block expanded(const function_call& invocation, const location& where) {
    const function& callee = *invocation.callee;
    const int first = names_.last_id() + 1;
    body_copier copier(callee, names_, where);
    made_after_[newest_variable(invocation)].push_back({first, names_.last_id()});
    block code;
    for (std::size_t k = 0; k < callee.parameters.size(); ++k)
      code.push_back({assign{copier.copy_of(callee.parameters[k]), invocation.arguments[k]}, where});
    append(code, copier.copy_of(callee.body));
    if (invocation.result) code.push_back({assign{invocation.result, use(copier.copy_of(callee.result))}, where});
    inline_in(code);
    changed_ = true;
    return code;
  }

  static int newest_variable(const function_call& invocation) {
    int id = invocation.result ? invocation.result->id : 0;
    for (const expr& argument : invocation.arguments)
      visit(argument, [&](const expr& e) { id = std::max(id, e->variable ? e->variable->id : 0); });
    return id;
  }

  /// Passes order terms and arguments by id. With a callee's symbols numbered where it is called, a kernel is the same
  /// whether the front end or this pass has inlined it.
  void place(id_range ids, std::vector<int>& places, int& next) const {
    for (int id = ids.first; id <= ids.last; ++id) {
      places[id] = next++;
      if (const auto found = made_after_.find(id); found != made_after_.end())
        for (const id_range& copies : found->second) place(copies, places, next);
    }
  }

  symbols& names_;
  std::map<int, std::vector<id_range>> made_after_;
  bool changed_ = false;
};

} // namespace

bool inline_calls(region& r) { return call_inliner(*r.symbols).run(r.body); }

} // namespace pcc::simplify
