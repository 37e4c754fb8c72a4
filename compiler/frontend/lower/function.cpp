// Functions that are lowered once, however often the loop calls them.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {
namespace {

bool is_number(clang::QualType type) {
  return (type->isIntegralOrEnumerationType() || type->isRealFloatingType()) && !is_wide(type);
}

/// Inlining keeps more of other arguments than their values: the names and extents of containers, and which function a
/// pointer leads to. A function of the library has no locations of its own.
bool takes_only_values(const clang::FunctionDecl* function) {
  const auto is_value = [](const clang::ParmVarDecl* parameter) {
    const clang::QualType type = parameter->getType();
    return is_number(type->isPointerType() ? type->getPointeeType() : type);
  };
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const clang::QualType result = function->getReturnType();
  return !is_library(function) && (!method || method->isStatic()) && (result->isVoidType() || is_number(result)) &&
         std::ranges::all_of(function->parameters(), is_value);
}

} // namespace

std::optional<lowering::returned> lowering::call_function(const clang::FunctionDecl* callee,
                                                          const std::vector<place>& arguments) {
  // In these, the calls and the subscripts of a function are lowered in another way.
  if (error_path_ || result_.region.only_checks_rows) return std::nullopt;
  const clang::FunctionDecl* definition = definition_of(callee);
  const lowered_function* function = function_for(definition);
  if (!function) return std::nullopt;
  const code_size total{size_.statements + function->size.statements,
                        std::max(size_.calls_deep, frames_.size() - 1 + function->size.calls_deep),
                        std::max(size_.nesting, conditional_depth_ + function->size.nesting)};
  // Inlining then finds the place to complain about.
  if (total.statements > most_statements || total.calls_deep > deepest_call || total.nesting > deepest_nesting)
    return std::nullopt;
  size_ = total;
  for (const auto& [name, size] : function->element_sizes) note_element(name, size);

  ir::function_call made{.callee = function->code};
  for (std::size_t k = 0; k < arguments.size(); ++k)
    made.arguments.push_back(read(arguments[k], definition->getParamDecl(k)->getType()));
  if (const ir::variable* result = function->code->result) made.result = symbols_.new_variable("t", result->type, true);
  returned value{made.result ? ir::use(made.result) : nullptr};
  add({std::move(made), sites_.add_copy(here_, function->places, chain_into(definition))});
  return value;
}

const lowered_function* lowering::function_for(const clang::FunctionDecl* definition) {
  if (!takes_only_values(definition) || outer_frames_ + frames_.size() > deepest_call) return nullptr;
  // The entry is empty while the function is being lowered, so a recursive call is inlined, and refused there.
  const auto [entry, is_new] = functions_.try_emplace(definition);
  std::optional<lowered_function>& known = entry->second;
  if (is_new) {
    sites places = sites_.for_function(definition);
    lowering alone(loop_, places, functions_);
    alone.outer_frames_ = outer_frames_ + frames_.size();
    if (auto code = alone.as_function(definition))
      known.emplace(std::move(code), std::move(places), alone.size_, alone.result_.region.element_sizes);
    result_.other_files.merge(alone.result_.other_files);
  }
  return known ? &*known : nullptr;
}

std::shared_ptr<ir::function> lowering::as_function(const clang::FunctionDecl* definition) try {
  ir::region& region = result_.region;
  region.where = here_;
  region.body_sites.first = sites_.next_site();
  auto made = std::make_shared<ir::function>(region.symbols, definition->getNameAsString(),
                                             sites_.add(definition->getLocation(), definition->getLocation()));
  here_ = {};
  std::vector<place> parameters;
  for (const clang::ParmVarDecl* each : definition->parameters()) {
    made->parameters.push_back(symbols_.new_variable(each->getNameAsString(), required_type(each->getType()), true));
    parameters.push_back(new_object(each->getNameAsString(), each->getType()));
    write(parameters.back(), ir::use(made->parameters.back()));
  }
  if (const expr value = inline_call(definition, std::nullopt, parameters, nullptr).value)
    made->result = value->variable;
  made->body = std::move(region.body);
  made->sites = sites_.next_site() - 1;
  return is_self_contained() ? made : nullptr;
} catch (const ir::refusal&) {
  // Inlining meets it again, and knows the calls that lead there.
  return nullptr;
}

/// Printing and ending the program are refused outside a loop. A loop has one copy of each table and each string.
bool lowering::is_self_contained() const {
  return result_.refusals.empty() && result_.region.host.empty() && result_.region.failure.empty() &&
         outer_places_.empty() && result_.exclusive_sites.empty() && !result_.has_inner_rows &&
         result_.host_closures.empty() && kernel_closures_.empty() && flags_.empty() && result_.region.strict_aliasing;
}

} // namespace pcc::frontend
