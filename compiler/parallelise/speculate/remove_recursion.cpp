// Each turn of the loop runs a function from its start, or from after one of its calls, to its next call or its end.
// Every such stretch is a copy of its own, so the loops in it stay loops, and nothing that it sets is live in another.
#include "parallelise/speculate/remove_recursion.hpp"

#include "analysis/liveness.hpp"
#include "parallelise/privatise/tracked_scratch.hpp"
#include "parallelise/speculate/aborts.hpp"
#include "simplify/passes.hpp"

#include <algorithm>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace ir;

bool makes_call(const block& body, const function* callee = nullptr) {
  bool found = false;
  walk(body, [&](const stmt& s) {
    const auto* made = s.as<function_call>();
    found |= made && (!callee || made->callee.get() == callee);
  });
  return found;
}

/// What runs in `body` after its one call of `callee`.
block continuation(const block& body, const function* callee) {
  for (auto s = body.begin(); s != body.end(); ++s) {
    block rest;
    const auto* made = s->as<function_call>();
    bool is_here = made && made->callee.get() == callee;
    for (const block* inner : blocks_of(*s))
      if (makes_call(*inner, callee)) rest = continuation(*inner, callee), is_here = true;
    if (!is_here) continue;
    if (const auto* outer = s->as<scope>()) rest = {{scope{outer->label, std::move(rest)}, s->where}};
    rest.insert(rest.end(), s->as<endless_loop>() ? s : std::next(s), body.end());
    return rest;
  }
  return {};
}

class recursion_remover {
public:
  recursion_remover(region& r, std::vector<recursive_function> functions, int iteration, const location& where)
      : region_(r), functions_(std::move(functions)), iteration_(iteration), where_(where) {}

  block run(const std::vector<expr>& arguments) {
    for (recursive_function& f : functions_) tidy(f.body);
    // An object that a call is given must still exist when its caller goes on.
    for (recursive_function& f : functions_) move_frame_to_stack(f);
    find_fixed_parameters();
    for (recursive_function& f : functions_) find_calls(f);
    lay_out_stack();

    std::vector<block> stretches;
    stretches.reserve(functions_.size() + calls_.size());
    for (const recursive_function& f : functions_) stretches.push_back(f.body);
    for (const call_site& site : calls_) {
      block& rest = stretches.emplace_back();
      for (const auto& [v, place] : site.saved) rest.push_back({assign{v, restored(place, v->type)}, where_});
      append(rest, continuation(site.caller->body, site.name.get()));
    }
    const int done = names_.new_label();
    block turn = choose_among(stretches, 0, std::ssize(stretches));
    replace_statements(turn, [&](stmt& s, block& out) {
      if (s.as<function_call>()) add_call(*s.as<function_call>(), s.where, out);
      else out.push_back(std::move(s));
    });
    append(turn, {{branch{equal(use(depth_), integer(0)), {{leave{done}, where_}}}, where_},
                  {assign{depth_, use(depth_) - integer(1)}, where_},
                  {assign{state_, restored({&words_}, type::i32)}, where_}});

    block code{{assign{depth_, integer(0)}, where_}, {assign{state_, integer(0, type::i32)}, where_}};
    for (std::size_t k = 0; k < arguments.size(); ++k)
      code.push_back({assign{functions_[0].parameters[k], arguments[k]}, where_});
    code.push_back({scope{done, {{endless_loop{{{scope{next_, std::move(turn)}, where_}}}, where_}}}, where_});
    return with_starting_values(std::move(code));
  }

private:
  /// Some slots of one size in each frame.
  struct column {
    int size = 0, slots = 0;
    array* memory = nullptr;
  };
  struct slot {
    const column* in = nullptr;
    int number = 0;
  };
  struct call_site {
    std::shared_ptr<const function> name;
    const recursive_function *caller = nullptr, *callee = nullptr;
    std::map<variable*, slot, by_id> saved;
  };

  /// The fewer objects and variables are left, the smaller is a frame.
  void tidy(block& body) {
    constexpr int most_repeats = 100;
    std::swap(region_.body, body);
    bool changed = true;
    for (int repeats = 0; changed && repeats < most_repeats; ++repeats) {
      changed = simplify::split_objects(region_);
      changed |= simplify::simplify_control(region_);
      changed |= simplify::propagate(region_);
      changed |= simplify::remove_dead_code(region_.body, region_.live_out());
      changed = changed || simplify::inline_values(region_, false);
    }
    std::swap(region_.body, body);
    replace_statements(body, [&](stmt& s, block& out) {
      auto* loop = s.as<counted_loop>();
      if (!loop || !makes_call(loop->body)) return out.push_back(std::move(s));
      variable* count = names_.new_variable("count", type::i64);
      const int done = names_.new_label();
      block turn{{branch{less_equal(use(count), use(loop->index)), {{leave{done}, s.where}}}, s.where}};
      append(turn, std::move(loop->body));
      turn.push_back({assign{loop->index, use(loop->index) + integer(1)}, s.where});
      append(out, {{assign{count, loop->count}, s.where},
                   {assign{loop->index, integer(0)}, s.where},
                   {scope{done, {{endless_loop{std::move(turn)}, s.where}}}, s.where}});
    });
  }

  array* new_stack(const std::string& name, std::int64_t bytes) {
    frame_bytes_ += bytes;
    return new_private_array(region_, name.empty() ? "stack" : name, most_frames_ * integer(bytes), where_.site);
  }

  void move_frame_to_stack(recursive_function& f) {
    std::map<const array*, array*> stacks;
    rewrite(f.body, [&](const expr& e) {
      if (e->op != op::address || !f.frame.contains(e->array)) return e;
      const std::int64_t bytes = (e->array->bytes + 7) / 8 * 8;
      array*& stack = stacks[e->array];
      if (!stack) stack = new_stack(e->array->name, bytes);
      return advance(address(stack), use(depth_) * integer(bytes));
    });
  }

  const recursive_function& function_of(const function_call& made) const {
    return *std::ranges::find(functions_, made.callee, &recursive_function::name);
  }

  /// Those that all calls only hand on keep the value of one of the first call's, and need no place on the stack.
  void find_fixed_parameters() {
    std::map<const variable*, variable*> origins; // null if it varies
    for (variable* v : functions_[0].parameters) origins[v] = v;
    std::set<const variable*> parameters;
    for (const recursive_function& f : functions_) parameters.insert(f.parameters.begin(), f.parameters.end());
    for (bool changed = true; std::exchange(changed, false);)
      for (const recursive_function& f : functions_)
        walk(f.body, [&](const stmt& s) {
          const auto* made = s.as<function_call>();
          for (std::size_t k = 0; made && k < made->arguments.size(); ++k) {
            const variable* given = made->arguments[k]->variable;
            if (parameters.contains(given) && !origins.contains(given)) continue;
            variable* origin = parameters.contains(given) ? origins[given] : nullptr;
            if (origin && origins[origin] != origin) origin = nullptr;
            const auto [known, is_new] = origins.try_emplace(function_of(*made).parameters[k], origin);
            changed |= is_new || (known->second && known->second != origin);
            if (known->second != origin) known->second = nullptr;
          }
        });
    for (const auto& [v, origin] : origins)
      if (origin) fixed_[v] = origin;
    for (recursive_function& f : functions_)
      rewrite(f.body, [&](const expr& e) { return fixed_.contains(e->variable) ? use(fixed_[e->variable]) : e; });
  }

  /// Gives each call a callee of its own, by which its copies are known, and finds the variables that are live after
  /// it.
  void find_calls(recursive_function& f) {
    analysis::variable_set changing = analysis::assigned_in(f.body);
    for (variable* v : f.parameters)
      if (!fixed_.contains(v)) changing.insert(v);
    for (variable* v : region_.failure) changing.erase(v);
    walk(f.body, [&](stmt& s) {
      if (auto* made = s.as<function_call>()) {
        calls_.push_back({std::make_shared<function>(), &f, &function_of(*made)});
        made->callee = calls_.back().name;
      }
    });
    // `v = v` is useless unless `v` is live.
    block probed = f.body;
    replace_statements(probed, [&](stmt& s, block& out) {
      if (!out.emplace_back(std::move(s)).as<function_call>()) return;
      for (variable* v : changing) out.push_back({assign{v, use(v)}});
    });
    const std::set<const stmt*> useless = analysis::find_liveness(probed, region_.live_out()).useless;
    walk(probed, [&](const stmt& s) {
      if (!s.as<function_call>()) return;
      for (const stmt& probe : std::span(&s + 1, changing.size()))
        if (!useless.contains(&probe)) site_of(*s.as<function_call>()).saved[probe.as<assign>()->target];
    });
  }

  call_site& site_of(const function_call& made) { return *std::ranges::find(calls_, made.callee, &call_site::name); }

  /// Each pointer has a column to itself, or it would seem to lead wherever the others do.
  void lay_out_stack() {
    for (call_site& site : calls_) {
      std::map<const column*, int> taken{{&words_, 1}};
      for (auto& [v, place] : site.saved) {
        column& in = v->type == type::pointer ? pointers_.try_emplace(v, column{8}).first->second
                     : size_of(v->type) == 8  ? long_words_
                                              : words_;
        place = {&in, taken[&in]++};
        in.slots = std::max(in.slots, place.number + 1);
      }
    }
    const auto make = [&](column& each) {
      if (each.slots > 0) each.memory = new_stack("stack", std::int64_t{each.size} * each.slots);
    };
    make(words_), make(long_words_);
    for (auto& entry : pointers_) make(entry.second);
  }

  expr address_of(const slot& place) const {
    return advance(address(place.in->memory),
                   (use(depth_) * integer(place.in->slots) + integer(place.number)) * integer(place.in->size));
  }
  static type stored_as(type t) { return size_of(t) >= 4 ? t : t == type::f16 ? type::f32 : type::i32; }
  expr restored(const slot& place, type t) const {
    return convert(t, dereference({.type = stored_as(t), .where = where_}, address_of(place)));
  }
  stmt save(const slot& place, const expr& value) const {
    return {store{nullptr, address_of(place), convert(stored_as(value->type), value)}, where_};
  }

  void add_call(const function_call& made, const location& where, block& out) {
    const call_site& site = site_of(made);
    out.push_back(
        {branch{less_equal(most_frames_, use(depth_) + integer(1)),
                abort_iteration(region_, abort_reason::stack_overflow, integer(frame_bytes_), iteration_, where)},
         where});
    out.push_back(save({&words_}, integer(std::ssize(functions_) + (&site - calls_.data()), type::i32)));
    for (const auto& [v, place] : site.saved) out.push_back(save(place, use(v)));
    block handed_over;
    for (std::size_t k = 0; k < made.arguments.size(); ++k) {
      variable* parameter = site.callee->parameters[k];
      if (fixed_.contains(parameter)) continue;
      variable* value = names_.new_variable("t", parameter->type, true);
      out.push_back({assign{value, made.arguments[k]}, where});
      handed_over.push_back({assign{parameter, use(value)}, where});
    }
    append(out, std::move(handed_over));
    append(out, {{assign{depth_, use(depth_) + integer(1)}, where},
                 {assign{state_, integer(site.callee - functions_.data(), type::i32)}, where},
                 {leave{next_}, where}});
  }

  block choose_among(std::vector<block>& stretches, std::int64_t first, std::int64_t end) const {
    if (end - first == 1) return std::move(stretches[first]);
    const std::int64_t middle = (first + end) / 2;
    return {{branch{less(use(state_), integer(middle, type::i32)), choose_among(stretches, first, middle),
                    choose_among(stretches, middle, end)},
             where_}};
  }

  /// No analysis can tell which stretch comes first, so what they hand over would seem to come from before the loop.
  block with_starting_values(block code) const {
    const std::set<const variable*> exposed = analysis::read_before_written(code);
    block starts;
    for (variable* v : analysis::assigned_in(code))
      if (exposed.contains(v) && std::ranges::count(region_.failure, v) == 0)
        starts.push_back({assign{v, zero(v->type)}, where_});
    append(starts, std::move(code));
    return starts;
  }

  region& region_;
  symbols& names_ = *region_.symbols;
  std::vector<recursive_function> functions_;
  int iteration_;
  location where_;
  expr most_frames_ = use(region_.on_host(call_external(type::i64, "stack_depth"), "stack_depth"));
  variable* depth_ = names_.new_variable("depth", type::i64);
  variable* state_ = names_.new_variable("resume_at", type::i32);
  int next_ = names_.new_label();
  std::map<const variable*, variable*> fixed_;
  std::vector<call_site> calls_;
  column words_{4, 1}, long_words_{8}; ///< the first word says where the caller goes on
  std::map<variable*, column, by_id> pointers_;
  std::int64_t frame_bytes_ = 0;
};

} // namespace

block remove_recursion(region& r, std::vector<recursive_function> functions, const std::vector<expr>& arguments,
                       int iteration, const location& where) {
  return recursion_remover(r, std::move(functions), iteration, where).run(arguments);
}

} // namespace pcc::parallelise
