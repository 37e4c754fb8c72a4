// Virtual calls, and calls through pointers: a switch over the targets that the program shows. An iteration that meets
// another one aborts. A pointer to a function is an i64, the host's address of that function.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {
namespace {

/// What a pointer to the function of a lambda calls.
const clang::FunctionDecl* behind_invoker(const clang::FunctionDecl* function) {
  const auto* invoker = dyn_cast<clang::CXXMethodDecl>(function);
  if (!invoker || !invoker->isLambdaStaticInvoker()) return function;
  const clang::TemplateArgumentList* given = invoker->getTemplateSpecializationArgs();
  void* unused = nullptr;
  return given ? invoker->getParent()->getDependentLambdaCallOperator()->findSpecialization(given->asArray(), unused)
               : invoker->getParent()->getLambdaCallOperator();
}

/// What --explain calls a target. For a std::function, that is what it holds.
std::string target_name(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const clang::CXXRecordDecl* owner = method ? method->getParent() : nullptr;
  if (const auto* handler = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(owner);
      handler && identifier_of(handler) == "_Function_handler") {
    owner = handler->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl();
    if (!owner) return "a pointer to a function";
  }
  if (!owner) return display_name(function);
  if (!owner->isLambda()) return fmt::format("'{}'", owner->getNameAsString());
  return fmt::format("the lambda on line {}",
                     owner->getASTContext().getSourceManager().getPresumedLineNumber(owner->getLocation()));
}

/// The offsets of the parts that start with the address of a vtable.
void add_dynamic_parts(const clang::CXXRecordDecl* record, std::int64_t offset, std::set<std::int64_t>& found) {
  if (!record->isDynamicClass()) return;
  found.insert(offset);
  for (const clang::CXXBaseSpecifier& base : record->bases())
    if (const clang::CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
      add_dynamic_parts(
          part, offset + record->getASTContext().getASTRecordLayout(record).getBaseClassOffset(part).getQuantity(),
          found);
}

} // namespace

bool lowering::can_abort() const {
  const auto [body_start, body_end] = result_.region.body_sites;
  // The threads of a "cpu" loop run all this as it is written, and nothing can run a pcc::launch in order.
  return plan_ && body_start != 0 && body_end == 0 && !loop_.launch() && loop_.attribute != ir::attribute::cpu;
}

void lowering::abort_if(const expr& condition, abort_reason reason, const expr& argument) {
  emit(ir::branch{condition, parallelise::abort_iteration(result_.region, reason, argument, iteration_label_, here_)});
}

ir::expr lowering::is_own_memory(const place& object) const {
  // The position keeps it from being left to the host.
  return ir::call_external(ir::type::boolean, "is_own", {object.pointer, ir::use(result_.region.position)});
}

ir::expr lowering::vtable_of(const clang::CXXRecordDecl* record, std::int64_t part) {
  const expr address = ir::call_external(ir::type::i64, "vtable_address",
                                         {ir::integer(table::class_key(type_name_of(record))), ir::integer(part),
                                          ir::integer(record->isExternallyVisible() ? 0 : 1)});
  return ir::use(result_.region.on_host(address, record->getNameAsString() + "_vtable"));
}

void lowering::set_vtables(const place& object, const clang::CXXRecordDecl* record) {
  std::set<std::int64_t> parts;
  add_dynamic_parts(record, 0, parts);
  for (const std::int64_t part : parts) {
    const expr vtable = vtable_of(record, part);
    // The host could make no use of a stand-in.
    if (can_abort() && !record->isAbstract())
      abort_if(ir::both(ir::negation(is_own_memory(object)), ir::less(vtable, ir::integer(0))),
               abort_reason::unknown_class);
    write(object.at(part), vtable);
  }
}

ir::expr lowering::function_address(const clang::FunctionDecl* function) {
  function = function->getCanonicalDecl();
  if (const auto known = outer_places_.find(function); known != outer_places_.end()) return known->second.pointer;
  const std::optional<function_spelling> spelling = plan_ ? spell_function(function, plan_->targets) : std::nullopt;
  if (!spelling)
    refuse(fmt::format("keep a pointer to {}, for which the loop's file has no name", target_name(function)),
           "make it a public function outside any function, or a lambda in the loop's file");
  ir::region& region = result_.region;
  ir::variable* address = symbols_.new_variable(function->getNameAsString(), ir::type::pointer);
  region.host.push_back(
      {.kind = ir::host_value::kind::root, .target = address, .root = static_cast<int>(region.roots.size())});
  region.roots.push_back({.name = address->name});
  result_.roots.push_back({.variable = function, .type = function->getType(), .users = ~0U, .function = spelling});
  return (outer_places_[function] = {ir::convert(ir::type::i64, ir::use(address))}).pointer;
}

place lowering::with_address(place named, clang::QualType type) {
  if (!named.function) return named;
  const expr address = function_address(named.function);
  if (type.getNonReferenceType()->isFunctionType()) return {address};
  place holder = new_object(named.name, type.getNonReferenceType());
  write(holder, address);
  return holder;
}

void lowering::lower_target(const clang::FunctionDecl* target, const std::function<void()>& lower) {
  const std::size_t known = result_.refusals.size();
  const int first_site = sites_.next_site();
  const llvm::SaveAndRestore inside(is_in_target_, true);
  try {
    lower();
  } catch (const ir::refusal& refusal) {
    if (refusal.error.where.site == result_.region.where.site) throw;
    result_.refusals.push_back(refusal);
  }
  result_.targets.push_back({target, first_site, sites_.next_site()});
  if (result_.refusals.size() == known) return;
  plan_->unfit.emplace(target, result_.refusals[known]);
  throw call_plan::changed();
}

void lowering::dispatch(const std::string& what, const expr& value, const std::vector<dispatch_case>& all,
                        abort_reason otherwise) {
  std::vector<std::pair<const dispatch_case*, expr>> cases;
  std::vector<std::string> names;
  expr is_unknown = ir::boolean(true);
  for (const dispatch_case& each : all) {
    if (const auto unfit = plan_->unfit.find(each.target); unfit != plan_->unfit.end()) {
      result_.explanation.insert(fmt::format("{} leaves out {}, since {}", what, each.name, unfit->second.what()));
      continue;
    }
    expr key;
    lower_target(each.target, [&] { key = each.key(); });
    is_unknown = ir::both(is_unknown, ir::not_equal(value, key));
    names.push_back(each.name);
    // Classes that inherit a function share its code.
    const auto twin = std::ranges::find_if(cases, [&](const auto& known) {
      return known.first->target == each.target && known.first->adjustment == each.adjustment;
    });
    if (twin == cases.end()) cases.emplace_back(&each, ir::equal(value, key));
    else twin->second = ir::either(twin->second, ir::equal(value, key));
  }
  if (all.empty())
    refuse_until_linked(fmt::format("make {}, for which the program shows no target", what),
                        R"(define its targets in files that pcc-c++ compiles, or mark the loop [[parallel("cpu")]])");
  if (cases.empty()) {
    const ir::refusal& cause = plan_->unfit.at(all[0].target);
    result_.awaiting_link.insert(cause.error.where.site);
    throw ir::refusal(cause);
  }
  result_.explanation.insert(fmt::format("{} chooses among {}", what, fmt::join(names, ", ")));
  abort_if(is_unknown, otherwise);
  const std::function<void(std::size_t)> choose_from = [&](std::size_t k) {
    const auto run = [&] {
      plan_->dispatched.insert(cases[k].first->target);
      // The host must not take the members of one target's object for those of another's, if it is left to load them.
      const auto only_here = [&](place object) {
        const expr nowhere = ir::integer((std::int64_t{1} << 54) + (std::int64_t(k) << 32), ir::type::pointer);
        if (cases.size() > 1)
          object.pointer = ir::call_external(ir::type::pointer, "only_if", {cases[k].second, object.pointer, nowhere});
        return object;
      };
      lower_target(cases[k].first->target, [&] { cases[k].first->call(only_here); });
    };
    k + 1 == cases.size() ? run() : choose(cases[k].second, run, [&] { choose_from(k + 1); });
  };
  choose_from(0);
}

void lowering::virtual_call(const clang::CXXMethodDecl* method, const clang::CXXRecordDecl* static_class,
                            const place& object,
                            const std::function<void(const clang::CXXMethodDecl*, const place&)>& call_one) {
  if (!can_abort())
    refuse(fmt::format("call the virtual function {} here", display_name(method)),
           "call it through a pointer or a reference to a final class");
  std::vector<dispatch_case> cases;
  for (const virtual_target& each : plan_->targets.of_virtual_call(method, static_class))
    cases.push_back({fmt::format("'{}'", each.dynamic_class->getNameAsString()), each.overrider, each.adjustment,
                     [=, this] { return vtable_of(each.dynamic_class, each.part); },
                     [&, each](const place_change& only_here) {
                       call_one(each.overrider, only_here(object).at(each.adjustment));
                     }});
  dispatch("the virtual call of " + display_name(method), read(object, ir::type::i64), cases,
           abort_reason::unknown_class);
}

ir::expr lowering::library_math(const clang::FunctionDecl* function, const std::vector<place>& arguments) {
  std::string_view name = identifier_of(function);
  if (function->getReturnType()->isSpecificBuiltinType(clang::BuiltinType::Float)) name.remove_suffix(1);
  const ir::intrinsic callee = ir::find_intrinsic(name).value_or(ir::intrinsic::none);
  if (!is_math(callee) || facts_of(callee).signature != std::string(arguments.size() + 1, 'f')) return nullptr;
  const ir::type type = required_type(function->getReturnType());
  std::vector<expr> values;
  values.reserve(arguments.size());
  for (const place& each : arguments) values.push_back(read(each, type));
  return ir::call(type, callee, values);
}

lowering::returned lowering::indirect_call(const clang::CallExpr* e, const clang::Expr* object,
                                           llvm::ArrayRef<const clang::Expr*> given, const place* to) {
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(e->getDirectCallee());
  const clang::QualType pointer = e->getCallee()->getType();
  const clang::QualType type = method                     ? method->getType()
                               : pointer->isPointerType() ? pointer->getPointeeType()
                                                          : pointer;
  const auto* signature = type->getAs<clang::FunctionProtoType>();
  if (!signature) refuse("call through a pointer to a member function, or to a function with no prototype");
  if (signature->isVariadic()) refuse("call a function that takes a variable number of arguments");
  if (!method && !can_abort()) refuse("call through a pointer to a function here", "call the function by name");

  const place self = !method ? place{} : object->getType()->isPointerType() ? pointee(object) : lvalue(object);
  const expr address = method ? nullptr : scalar(e->getCallee());
  std::vector<place> arguments;
  for (const auto [argument, parameter] : llvm::zip(given, signature->param_types())) {
    const auto located = at(argument);
    arguments.push_back(parameter->isReferenceType() ? lvalue(argument) : new_object("", parameter));
    if (parameter->isReferenceType()) continue;
    initialize(arguments.back(), parameter, argument);
    destroy_later(arguments.back(), parameter);
  }
  const clang::QualType result_type = signature->getReturnType();
  ir::variable* result =
      to || result_type->isVoidType() ? nullptr : symbols_.new_variable("t", required_type(result_type), true);
  const auto call_one = [&](const clang::FunctionDecl* target, const std::optional<place>& target_self) {
    expr value = target->isExternC() && is_library(target) ? library_math(target, arguments) : nullptr;
    if (!value) value = inline_call(target, target_self, arguments, to).value;
    if (result) emit(ir::assign{result, value});
  };
  if (method) {
    const clang::CXXRecordDecl* known = object->getBestDynamicClassType();
    virtual_call(method, known ? known : method->getParent(), self, call_one);
  } else {
    std::vector<dispatch_case> cases;
    for (const clang::FunctionDecl* each : plan_->targets.of_pointer(type, context()))
      if (const clang::FunctionDecl* target = behind_invoker(each))
        cases.push_back({target_name(each), target, 0, [=, this] { return function_address(each); },
                         [&, target](const place_change& only_here) {
                           const llvm::SaveAndRestore shared(arguments);
                           if (is_library(target) && identifier_of(target) == "_M_invoke")
                             arguments[0] = only_here(arguments[0]);
                           call_one(target, std::nullopt);
                         }});
    dispatch(frames_.back().library ? "a call in " + display_name(frames_.back().function) : "a call through a pointer",
             keep(address), cases, abort_reason::unknown_function);
  }
  return {result ? ir::use(result) : nullptr};
}

} // namespace pcc::frontend
