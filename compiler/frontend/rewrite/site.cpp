#include "frontend/rewrite/site.hpp"

#include "emit/compilation.hpp"
#include "emit/launch/launcher.hpp"
#include "frontend/lower/lower.hpp"
#include "frontend/rewrite/c_site.hpp"
#include "frontend/rewrite/cpu_loop.hpp"
#include "frontend/rewrite/explain.hpp"
#include "frontend/rewrite/function_addresses.hpp"
#include "frontend/rewrite/fusion.hpp"
#include "frontend/rewrite/other_files.hpp"
#include "frontend/rewrite/resume.hpp"
#include "frontend/source/launches.hpp"
#include "frontend/source/openmp_loop.hpp"
#include "frontend/source/program.hpp"
#include "ir/print.hpp"

#include <fmt/ranges.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/xxhash.h>

namespace pcc::frontend {
namespace {

using strings = std::vector<std::string>;

struct instance {
  const marked_loop* loop = nullptr;
  lowered_loop lowered;
  std::unique_ptr<emit::compilation> compiled;
  std::string launch; ///< the call of its kernel, from the site's parameters
  std::vector<template_value> values;
  bool host_runs_init = false;
  bool resumes = false; ///< it, or another instantiation, may end early
  unfit_targets unfit;
};

/// Adds a kernel's programs to the file's, unless another instantiation has the same.
void add_device_code(const emit::device_code& code, const ir::location& where, site_context& context) {
  if (!context.code.names.insert(fmt::format("device_code_{:016x}", code.id)).second) return;
  emit::device_code& added = context.code.device.emplace_back(code);
  try {
    if (context.settings.embed_spirv) emit::embed_spirv(added);
  } catch (const emit::spirv_failure& cause) {
    context.places.warn({where, fmt::format("this kernel has no SPIR-V, which Level Zero needs: {}", cause.what())});
  }
}

bool compile(instance& each, bool checks_rows, site_context& context) {
  lowered_loop& lowered = each.lowered =
      lower(*each.loop, each.host_runs_init, checks_rows, context.places, each.unfit);
  lowered.region.strict_fp = context.settings.strict_fp;
  lowered.region.strict_aliasing &= context.settings.strict_aliasing;
  adopt_other_files(lowered);
  each.resumes |= lowered.has_exits;
  if (each.resumes && !lowered.has_exits)
    lowered.region.exits = lowered.region.symbols->new_variable("exits", ir::type::boolean);
  if (each.resumes && init_of(each.loop->loop) && !each.host_runs_init)
    lowered.refusals.push_back(
        {{lowered.region.where, "pcc cannot end this parallel loop early, since it cannot move its first clause"},
         {{lowered.region.where, "write that clause as a statement before the loop"}}});
  for (std::size_t k = 0; k < lowered.roots.size(); ++k) {
    context.uses.describe(*each.loop, lowered.roots[k].variable, lowered.region.roots[k]);
    lowered.region.roots[k].read_later |= each.resumes;
    lowered.region.roots[k].read_later |= llvm::is_contained(declared_between(*each.loop), lowered.roots[k].variable);
  }
  each.compiled = std::make_unique<emit::compilation>(lowered.region);
  each.compiled->wants_code = [&](const parallelise::parallel_loop& loop) {
    if (each.loop->openmp && !checks_rows) each.loop->openmp->check(lowered, loop);
    return !context.settings.only_diagnose && (!lowered.region.is_fused || keeps_meaning(lowered, loop));
  };
  try {
    if (each.loop->openmp) each.loop->openmp->prepare(lowered);
    if (lowered.refusals.empty()) context.settings.compile(*each.compiled);
  } catch (const ir::refusal& refusal) {
    // The call may never reach the target that the passes refuse.
    for (const auto& [target, first_site, end_site] : lowered.targets)
      if (const int site = refusal.error.where.site; first_site <= site && site < end_site)
        return each.unfit.emplace(target, refusal), compile(each, checks_rows, context);
    lowered.refusals.push_back(refusal);
  }
  return lowered.refusals.empty();
}

/// Returns whether there were refusals.
bool compile(std::vector<instance>& all, bool host_runs_init, site_context& context) {
  bool refused = false;
  for (instance& each : all) {
    each.host_runs_init = host_runs_init;
    refused |= !compile(each, false, context);
  }
  for (instance& each : all)
    if (llvm::any_of(all, std::mem_fn(&instance::resumes)) && !std::exchange(each.resumes, true))
      refused |= !compile(each, false, context);
  return refused;
}

/// Whether the loop asks for the CPU, and has refusals that are all about devices. Those are dropped in any case.
/// So is any of a loop that has code of other files, which would run as it is written if pcc could not see that.
bool needs_host_loop(std::vector<instance>& all) {
  if (all[0].loop->attribute != ir::attribute::cpu) return false;
  std::size_t dropped = 0;
  for (instance& each : all)
    dropped += std::erase_if(each.lowered.refusals,
                             [&](const ir::refusal& r) { return r.only_devices || !each.lowered.other_files.empty(); });
  return dropped > 0 && llvm::all_of(all, [](const instance& each) { return each.lowered.refusals.empty(); });
}

/// The first clause of a for loop, if it can be moved out of the loop, and it calls something or must not run again.
std::optional<std::pair<clang::SourceLocation, clang::SourceLocation>> movable_init(const instance& each,
                                                                                    const source_editor& editor) {
  const clang::Stmt* init = init_of(each.loop->loop);
  if (!init) return std::nullopt;
  bool must_move = each.resumes;
  for_each_stmt(init, [&](const clang::Stmt* s) { must_move |= isa<clang::CallExpr, clang::CXXConstructExpr>(s); });
  const clang::SourceLocation last = init->getEndLoc();
  const clang::SourceLocation end = isa<clang::DeclStmt>(init) ? editor.before(last) : editor.after(last);
  const auto keyword = editor.tokens.number_at(each.loop->loop->getBeginLoc());
  if (!must_move || !keyword || !editor.tokens.number_at(end)) return std::nullopt;
  return std::pair(editor.after(editor.tokens[*keyword + 1].start()), end);
}

/// For the variant in which checking mode tests the indices of rows and spans.
std::string row_table_of(const instance& each, site_context& context) {
  const ir::region& region = each.lowered.region;
  if ((!each.lowered.has_inner_rows && !each.compiled->loop.rows) || region.is_fused ||
      !each.compiled->prepasses.empty())
    return emit::no_row_table;
  instance second{.loop = each.loop, .host_runs_init = each.host_runs_init, .unfit = each.unfit};
  const bool has_table = compile(second, true, context) && second.lowered.roots.size() == each.lowered.roots.size();
  return has_table ? second.compiled->launcher : emit::no_row_table;
}

/// Returns the name of its pcc_loop, and whether the file lacked it. `head` goes before its launcher.
std::pair<std::string, bool> define_kernel(const emit::compilation& c, const std::string& head, site_context& context) {
  const std::string launch = head + c.launcher;
  const std::uint64_t id = llvm::xxh3_64bits(c.code.host + launch);
  const std::string name = fmt::format("{}_{:016x}", c.loop.kernel.name, id);
  if (!context.code.names.insert(name).second) return {emit::loop_symbol(name), false};
  context.code.top += emit::kernel_definition(name, id, c.code.host, launch);
  for (const emit::device_code& programs : c.code.device) add_device_code(programs, c.region.where, context);
  if (context.settings.listing == listing::ir) context.result.listing += ir::to_string(c.loop.kernel);
  return {emit::loop_symbol(name), true};
}

/// Returns the name of the kernel's pcc_loop.
std::string emit_kernel(const instance& each, site_context& context) {
  std::string earlier;
  for (const auto& prepass : each.compiled->prepasses)
    earlier = define_kernel(*prepass, emit::no_row_table + emit::prepass_link(earlier), context).first;
  auto [symbol, is_new] =
      define_kernel(*each.compiled, row_table_of(each, context) + emit::prepass_link(earlier), context);
  if (is_new && context.settings.explain) explain_kernel(*each.loop, each.lowered, *each.compiled, context);
  return std::move(symbol);
}

/// An expression, valid at the top of the file, for the address of a variable that has no name at the loop.
std::string far_address(const root_source& root, generated_code& code) {
  const clang::ValueDecl* variable = root.variable;
  const std::string qualified = qualified_name(variable);
  std::string name = fmt::format("address_{:016x}", llvm::xxh3_64bits(qualified) ^
                                                        (root.closure ? variable->getLocation().getRawEncoding() : 0));
  if (root.closure) {
    code.closures.preludes[root.closure].insert(fmt::format(
        "__atomic_store_n(&::pcc::detail::{}, reinterpret_cast<pcc_i64>(__builtin_addressof({})), __ATOMIC_RELAXED)",
        name, identifier_of(variable)));
    if (code.names.insert(name).second) code.top += fmt::format("pcc_i64 {};\n", name);
    return name;
  }
  // Access is not checked in an explicit instantiation.
  const bool is_hidden = variable->getAccess() == clang::AS_private || variable->getAccess() == clang::AS_protected;
  if (code.names.insert(name).second) {
    code.top += fmt::format("struct {0} {{}};\npcc_i64 address_of({0});\n", name);
    code.bottom +=
        is_hidden
            ? fmt::format("template <class pcc_type, pcc_type pcc_pointer> struct expose_{0} {{\n"
                          "  friend pcc_i64 address_of({0}) {{ return to_integer(pcc_pointer); }}\n}};\n"
                          "template struct expose_{0}<decltype(&::{1}), &::{1}>;\n",
                          name, qualified)
            : fmt::format("pcc_i64 address_of({}) {{ return reinterpret_cast<pcc_i64>(__builtin_addressof(::{})); }}\n",
                          name, qualified);
  }
  return fmt::format("address_of({}())", name);
}

void keep_function(const clang::FunctionDecl* function, generated_code& code) {
  strings parameters;
  for (const clang::ParmVarDecl* each : function->parameters())
    parameters.push_back(each->getType().getAsString(function->getASTContext().getPrintingPolicy()));
  const std::string declarator = fmt::format("({}) = &::std::{}", fmt::join(parameters, ", "), identifier_of(function));
  if (!whole_program().is_own(function)) return keep_in_other_file(function, declarator);
  if (code.names.insert(declarator).second)
    code.bottom += fmt::format("__attribute__((used)) void (*const kept{}){};\n", code.names.size(), declarator);
}

/// Leaves the template values that it takes to tell the kernels apart. False if they are not enough.
bool choose_values(std::vector<instance>& all) {
  const auto tell_apart = [&](std::size_t without) {
    std::map<std::uint64_t, std::string> launches;
    return std::ranges::all_of(all, [&](const instance& each) {
      std::vector<template_value> values = each.values;
      if (without < values.size()) values.erase(values.begin() + static_cast<std::ptrdiff_t>(without));
      return launches.try_emplace(fingerprint_of(0, values), each.launch).first->second == each.launch;
    });
  };
  if (!tell_apart(SIZE_MAX)) return false;
  for (std::size_t k = all[0].values.size(); k-- > 0;)
    if (tell_apart(k))
      for (instance& each : all) each.values.erase(each.values.begin() + static_cast<std::ptrdiff_t>(k));
  return true;
}

std::optional<std::int64_t> size_of_class(const instance& each, const std::string& name) {
  for (const root_source& root : each.lowered.roots)
    if (root.variable && root.named_in_loop && identifier_of(root.variable) == name && root.type->isRecordType() &&
        !root.type->isIncompleteType())
      return root.variable->getASTContext().getTypeSizeInChars(root.type).getQuantity();
  return std::nullopt;
}

std::string name_at_loop(const clang::ValueDecl* variable) {
  if (!is_from_pack(variable)) return variable->getNameAsString();
  const auto earlier = cast<clang::FunctionDecl>(variable->getDeclContext())
                           ->parameters()
                           .take_front(cast<clang::ParmVarDecl>(variable)->getFunctionScopeIndex());
  const auto place = llvm::count_if(
      earlier, [&](const clang::ParmVarDecl* other) { return other->getDeclName() == variable->getDeclName(); });
  return fmt::format("::pcc::detail::pack_element({}, {}...)", place, identifier_of(variable));
}

/// Defines the site's template, and returns the call of it. Its arguments are the instantiation's fingerprint and the
/// sizes of the classes that the kernel reads, so the host compiler must agree on those.
std::string emit_site(std::vector<instance>& all, site_context& context) {
  for (const instance& each : all)
    for (const clang::FunctionDecl* callee : each.lowered.inline_callees) keep_function(callee, context.code);
  if (is_c(all[0].loop->function)) {
    std::string call = "pcc_run_loop(&" + emit_kernel(all[0], context);
    for (const root_source& root : all[0].lowered.roots)
      call += ", " + (root.function            ? function_address(root, *all[0].loop, context.code)
                      : is_in_other_file(root) ? address_in_other_file(root, *all[0].loop, context.code)
                                               : address_in_c(root, context));
    return call + ")";
  }
  generated_code& code = context.code;
  strings named;
  for (instance& each : all) {
    each.values = template_values(each.loop->function);
    each.launch = "pcc_count_loop_in_order(), 0";
    if (!each.lowered.refusals.empty()) continue;
    strings arguments;
    for (const root_source& root : each.lowered.roots) {
      const std::string name = !root.value.empty() ? fmt::format("::pcc::detail::temporary({})", root.value)
                               : root.variable     ? name_at_loop(root.variable)
                                                   : "this";
      if (root.named_in_loop && !llvm::is_contained(named, name)) named.push_back(name);
      arguments.push_back(root.named_in_loop ? fmt::format("root{}", std::ranges::find(named, name) - named.begin())
                          : root.function    ? function_address(root, *each.loop, code)
                          : is_in_other_file(root) ? address_in_other_file(root, *each.loop, code)
                                                   : far_address(root, code));
    }
    arguments.insert(arguments.begin(), fmt::format("&{}", emit_kernel(each, context)));
    each.launch = fmt::format("pcc_run_loop({})", fmt::join(arguments, ", "));
    code.closures.laid_out.insert(each.lowered.host_closures.begin(), each.lowered.host_closures.end());
  }
  if (!choose_values(all))
    throw ir::refusal(
        {all[0].lowered.region.where, "pcc cannot tell the instantiations of this parallel loop apart"},
        {{all[0].lowered.region.where, "their template arguments differ only in a namespace, a function or a pointer; "
                                       "pass classes with different names, or lambdas"}});
  strings parameters, arguments, keys{fingerprint_text(0, all[0].values)}, sized;
  for (const std::string& name : named) {
    parameters.push_back(fmt::format("pcc_i64 root{}", parameters.size()));
    arguments.push_back(fmt::format(fmt::runtime(name == "this" ? "reinterpret_cast<pcc_i64>({})"
                                                                : "reinterpret_cast<pcc_i64>(__builtin_addressof({}))"),
                                    name));
    if (std::ranges::all_of(all, [&](const instance& each) { return size_of_class(each, name).has_value(); }))
      sized.push_back(name);
  }
  for (const std::string& name : sized) keys.push_back(fmt::format("sizeof {}", name));
  std::map<std::string, std::string> launches;
  for (const instance& each : all) {
    std::string key = fmt::format("{:#x}ULL", fingerprint_of(0, each.values));
    for (const std::string& name : sized) key += fmt::format(", {}", size_of_class(each, name).value_or(0));
    launches[key] = each.launch;
    for (const template_value& value : each.values)
      code.closures.numbered.insert(value.closures.begin(), value.closures.end());
  }
  if (!all[0].values.empty()) code.headers.insert("fingerprint");
  const std::string name = fmt::format("site_{:016x}", llvm::xxh3_64bits(fmt::format("{}{}", launches, parameters)));
  if (code.names.insert(name).second) {
    code.top += fmt::format("template <pcc_u64... Numbers> struct {} : unknown_site<Numbers...> {{}};\n", name);
    for (const auto& [key, launch] : launches)
      code.top += fmt::format("template <> struct {}<{}> {{\n  static int launch({}) {{ return {}; }}\n}};\n", name,
                              key, fmt::join(parameters, ", "), launch);
  }
  return fmt::format("::pcc::detail::{}<{}>::launch({})", name, fmt::join(keys, ", "), fmt::join(arguments, ", "));
}

/// The start of an expression that runs the loop together with those after it, or nothing.
std::string emit_fused_site(std::vector<marked_loop> loops, site_context& context) {
  for (marked_loop& each : loops) each.fused = loops_to_fuse(each, context.editor);
  const auto followers = [](const marked_loop& each) { return each.fused.size(); };
  for (std::size_t count = followers(std::ranges::min(loops, {}, followers)); count > 0; --count) {
    std::vector<instance> all;
    for (marked_loop& each : loops) each.fused.resize(count), all.push_back({&each});
    compile(all, false, context);
    if (!llvm::all_of(all, [](const instance& each) { return !each.compiled->launcher.empty(); })) continue;
    for (instance& each : all)
      each.compiled->loop.explanation.push_back(fmt::format("this kernel also does the next {}, unless arrays overlap",
                                                            count == 1 ? "loop" : fmt::format("{} loops", count)));
    for (const follower& next : loops[0].fused) context.fused.insert(next.loop->getBeginLoc());
    return fmt::format(
        "pcc_ran_fused({}, {}) ? 1 : ", with_early_variables(loops[0], emit_site(all, context), context.editor), count);
  }
  return "";
}

/// Whether it is one of those with which --stdpar runs the standard's parallel algorithms.
bool is_standard_algorithm(const clang::FunctionDecl* function) {
  const auto* space = dyn_cast<clang::NamespaceDecl>(function->getDeclContext());
  return space && identifier_of(space) == "stdpar" && is_in_namespace(function, "pcc");
}

void leave_to_host(instance& each, site_context& context) {
  const ir::remark& cause = each.lowered.refusals.front().error;
  context.places.warn({cause.where, "this parallel algorithm runs in order on the host: " + cause.text},
                      {{each.lowered.region.where, "in " + display_name(each.loop->function)}});
  each.lowered.roots.clear();
}

} // namespace

std::optional<ir::remark> examine_site(const std::vector<marked_loop>& instances, site_context& context,
                                       const std::function<void(const emit::compilation&)>& see) {
  std::vector<instance> all;
  all.reserve(instances.size());
  for (const marked_loop& loop : instances) all.push_back({&loop});
  if (compile(all, false, context) && movable_init(all[0], context.editor)) compile(all, true, context);
  for (const instance& each : all)
    if (!each.lowered.refusals.empty()) return each.lowered.refusals[0].error;
  for (const instance& each : all) see(*each.compiled);
  return std::nullopt;
}

std::string launch_of(const std::vector<marked_loop>& instances, site_context& context) {
  std::vector<instance> all(instances.size());
  const int questions = whole_program().questions;
  bool is_unfinished = false;
  for (const auto [each, loop] : llvm::zip(all, instances)) {
    each.loop = &loop;
    compile(each, false, context);
    is_unfinished |= defer_to_link(each.lowered);
    if (each.lowered.refusals.empty()) continue;
    whole_program().questions = questions;
    throw ir::refusal(each.lowered.refusals[0]);
  }
  if (context.settings.only_diagnose) return "";
  return is_unfinished ? unfinished_launch(instances[0], context) : emit_site(all, context);
}

bool translate_site(const std::vector<marked_loop>& instances, site_context& context) {
  std::vector<instance> all;
  all.reserve(instances.size());
  for (const marked_loop& loop : instances) all.push_back({&loop});
  const marked_loop& first = instances[0];
  program& whole = whole_program();
  // The program's word covers other files.
  const llvm::SaveAndRestore may_ask(whole.may_ask, first.attribute != ir::attribute::cpu || !first.is_vouched_for);
  const int questions = whole.questions;
  auto init = compile(all, false, context) ? movable_init(all[0], context.editor) : std::nullopt;
  if (init) whole.questions = questions, compile(all, true, context);
  if (needs_host_loop(all)) {
    try {
      return translate_host_loop(instances, whole.questions > questions, context), true;
    } catch (const ir::refusal& refusal) {
      return context.places.report(refusal, first.function), false;
    }
  }
  bool refused = false, is_unfinished = false;
  for (instance& each : all) is_unfinished |= defer_to_link(each.lowered);
  for (instance& each : all) {
    if (!each.lowered.refusals.empty() && is_standard_algorithm(each.loop->function)) {
      leave_to_host(each, context);
      continue;
    }
    for (const ir::refusal& refusal : each.lowered.refusals)
      context.places.report(refusal, each.loop->function), refused = true;
  }
  if (refused) whole.questions = questions;
  if (refused || context.settings.only_diagnose) return !refused;
  const auto site = [&] { return is_unfinished ? unfinished_launch(first, context) : emit_site(all, context); };

  try {
    if (first.launch()) {
      if (rewrite_launch(first.launch(), site(), context.editor)) return true;
      throw ir::refusal(
          {all[0].lowered.region.where,
           "pcc cannot rewrite a call of pcc::launch in a macro that has a _Pragma, or in a system header"},
          {{all[0].lowered.region.where, "make the macro a function template"}});
    }
    const clang::SourceLocation start = context.editor.before(first.marked->getBeginLoc());
    if (start.isInvalid())
      throw ir::refusal(
          {all[0].lowered.region.where,
           "pcc cannot rewrite a parallel loop in the middle of a macro that has a _Pragma, or in a system header"},
          {{all[0].lowered.region.where, "start the macro with the loop, or make it a function template"}});
    std::string launch = site();
    if (context.fused.contains(first.loop->getBeginLoc())) launch = "pcc_ran_already() ? 1 : " + launch;
    else if (!init && !is_unfinished) launch = emit_fused_site(instances, context) + launch;
    if (all[0].resumes && !is_unfinished) skip_iterations_done(first, context);
    std::string before = init ? context.editor.cut(init->first, init->second) + "; " : "";
    // g++ takes no empty first clause in a range-for.
    if (init && isa<clang::CXXForRangeStmt>(first.loop))
      context.editor.cut(init->second, context.editor.after(init->second));
    if (init && is_c(first.function)) {
      context.editor.insert(start, "{ " + std::exchange(before, ""));
      context.editor.insert(context.editor.after(first.loop), " }", true);
    }
    // The loop stays, for the launches that must run in order. A switch, unlike an if, cannot take the user's else.
    context.editor.insert(
        start, fmt::format("switch ({}{}{}) case 0: ", before,
                           first.function->isConstexpr() ? "__builtin_is_constant_evaluated() ? 0 : " : "", launch));
    return true;
  } catch (const ir::refusal& refusal) {
    context.places.report(refusal, first.function);
    return false;
  }
}

} // namespace pcc::frontend
