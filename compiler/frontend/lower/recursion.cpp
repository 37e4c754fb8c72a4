// Functions that call each other. Each is lowered once for each call from outside, and parallelise/speculate makes one
// loop of them. What a call cannot pass as a scalar goes through an object that all calls share.
#include "frontend/lower/lowering.hpp"

#include <llvm/ADT/ScopeExit.h>

namespace pcc::frontend {

void lowering::note_recursion(const clang::FunctionDecl* function) {
  if (!can_abort())
    refuse(fmt::format("run the recursive call of {} here", display_name(function)), "turn the recursion into a loop");
  plan_->cycles.emplace(function, static_cast<int>(plan_->cycles.size()));
  throw call_plan::changed();
}

/// Its address is in a variable, so that tidying one function takes it for memory that a call may change.
std::optional<place> lowering::new_channel(clang::QualType type, recursion& cycle) {
  constexpr std::int64_t largest_copied = 256;
  if (!scalar_type(type) && (type->isVoidType() || !type.isTriviallyCopyableType(context()) ||
                             type.isDestructedType() || size_of(type) > largest_copied))
    return std::nullopt;
  place channel{ir::use(symbols_.new_variable("channel", ir::type::pointer, true))};
  const llvm::SaveAndRestore redirected(out_, &cycle.prologue);
  emit(ir::assign{channel.pointer->variable, new_object("", type).pointer});
  zero_fill(channel, type);
  return channel;
}

std::size_t lowering::join_recursion(const clang::FunctionDecl* function, bool has_self, recursion& cycle) {
  const auto known = std::ranges::find(cycle.members, function, &recursion::member::definition);
  if (known != cycle.members.end()) return known - cycle.members.begin();
  recursion::member added{function, has_self, here_, new_channel(function->getReturnType(), cycle)};
  parallelise::recursive_function code{std::make_shared<ir::function>()};
  const auto add_parameter = [&](std::string name, ir::type type) {
    code.parameters.push_back(symbols_.new_variable(std::move(name), type));
  };
  if (has_self) add_parameter("this", ir::type::pointer);
  for (const clang::ParmVarDecl* each : function->parameters()) {
    const std::optional<ir::type> scalar = scalar_type(each->getType());
    added.channels.push_back(scalar ? std::nullopt : new_channel(each->getType(), cycle));
    if (!added.channels.back()) add_parameter(each->getNameAsString(), scalar.value_or(ir::type::pointer));
  }
  if (!added.result && !function->getReturnType()->isVoidType()) add_parameter("result", ir::type::pointer);
  cycle.members.push_back(std::move(added));
  cycle.functions.push_back(std::move(code));
  return cycle.members.size() - 1;
}

void lowering::lower_member(recursion& cycle, std::size_t number) {
  const recursion::member own = cycle.members[number];
  const std::vector<ir::variable*> parameters = cycle.functions[number].parameters;
  const llvm::SaveAndRestore located(here_, own.called_at);
  const llvm::SaveAndRestore flags(flags_, {});
  const llvm::SaveAndRestore objects(live_objects_, {});
  cycle.current = number;
  ir::block body = conditionally([&] {
    auto next = parameters.begin();
    const std::optional<place> self = own.has_self ? std::optional(place{ir::use(*next++), "this"}) : std::nullopt;
    std::vector<place> arguments;
    for (const auto [each, channel] : llvm::zip(own.definition->parameters(), own.channels)) {
      const clang::QualType type = each->getType();
      const std::string name = is_library(own.definition) ? "" : each->getNameAsString();
      const bool is_copied = channel || (scalar_type(type) && !type->isReferenceType());
      arguments.push_back(is_copied ? new_object(name, type) : place{ir::use(*next++), name});
      if (channel) copy(arguments.back(), *channel, type);
      else if (is_copied) write(arguments.back(), ir::use(*next++));
    }
    const clang::QualType type = own.definition->getReturnType();
    const bool is_object = !type->isVoidType() && !scalar_type(type);
    const place object = !is_object ? place{} : own.result ? new_object("", type) : place{ir::use(*next)};
    const expr value = inline_body(own.definition, self, arguments, is_object ? &object : nullptr).value;
    if (own.result) is_object ? copy(*own.result, object, type) : write(*own.result, value);
  });
  body.insert(body.begin(), flags_.begin(), flags_.end());
  cycle.functions[number].body = std::move(body);
}

lowering::returned lowering::recursive_call(const clang::FunctionDecl* function, const std::optional<place>& self,
                                            const std::vector<place>& arguments, const place* to) {
  if (!can_abort()) note_recursion(function);
  const int name = plan_->cycles.at(function);
  const auto open = std::ranges::find(recursions_, name, &recursion::name);
  const bool is_first = open == recursions_.end();
  if (!is_first && std::next(open) != recursions_.end()) {
    // The recursions inside that one turn out to be part of it.
    for (auto& [each, cycle] : plan_->cycles)
      if (std::ranges::count(open, recursions_.end(), cycle, &recursion::name) != 0) cycle = name;
    throw call_plan::changed();
  }
  if (is_first) recursions_.push_back({name});
  const llvm::scope_exit close([&] {
    if (is_first) recursions_.pop_back();
  });
  recursion& cycle = recursions_.back();
  const std::size_t number = join_recursion(function, self.has_value(), cycle);
  const recursion::member callee = cycle.members[number];
  for (std::size_t k = 0; is_first && k < cycle.members.size(); ++k) {
    const clang::FunctionDecl* member = cycle.members[k].definition;
    const auto target =
        std::ranges::find_if(plan_->dispatched, [&](auto* each) { return are_same_entity(each, member); });
    if (target == plan_->dispatched.end()) lower_member(cycle, k);
    else lower_target(*target, [&] { lower_member(cycle, k); });
  }

  if (is_first) ir::append(*out_, std::move(cycle.prologue));
  std::vector<expr> values;
  if (callee.has_self) values.push_back(self ? self->pointer : ir::zero(ir::type::pointer));
  for (const auto [each, channel, given] : llvm::zip(function->parameters(), callee.channels, arguments)) {
    const clang::QualType type = each->getType();
    const place argument = with_address(given, type);
    if (channel) copy(*channel, argument, type);
    else values.push_back(scalar_type(type) && !type->isReferenceType() ? read(argument, type) : argument.pointer);
  }
  const clang::QualType type = function->getReturnType();
  if (!callee.result && to) values.push_back(to->pointer);
  if (!is_first) {
    cycle.functions[cycle.current].frame.insert(live_objects_.begin(), live_objects_.end());
    emit(ir::function_call{nullptr, cycle.functions[number].name, values});
  } else if (result_.refusals.empty()) {
    result_.explanation.insert(fmt::format("the recursion of {} has a stack in each thread", display_name(function)));
    ir::append(*out_, parallelise::remove_recursion(result_.region, std::move(cycle.functions), values,
                                                    iteration_label_, here_));
  }
  if (callee.result && to) copy(*to, *callee.result, type);
  return {callee.result && !to ? read(*callee.result, type) : nullptr};
}

} // namespace pcc::frontend
