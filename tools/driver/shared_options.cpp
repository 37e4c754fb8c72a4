#include "shared_options.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>

namespace pcc::driver {
namespace {

/// Families of -f and -m options that only instrument, tune or report, whichever compiler they are from.
bool is_only_for_host(const argument& option) {
  if (option.is({opt::OPT_fcolor_diagnostics, opt::OPT_fno_color_diagnostics, opt::OPT_fdiagnostics_color_EQ}))
    return false;
  // clang-format off
  return argument{{feature_of(option.text[0])}}.starts_with({
      // Instruments and hardening.
      "-fsanitize", "-fprofile", "-fauto-profile", "-fcs-profile", "-fcoverage", "-fmemory-profile", "-fxray",
      "-finstrument", "-fstack-", "-fcf-protection", "-fpatchable", "-fzero-call", "-ftrivial-auto-var-init",
      "-fplugin", "-fpass-plugin", "-mindirect-branch", "-mharden", "-mcet", "-mrecord-", "-minstrument", "-mtrack-",
      // Reports, and what the compiler keeps.
      "-fdiagnostics", "-fmax-errors", "-ferror-limit", "-fdump", "-fopt-info", "-fsave-optimization", "-ftime-",
      "-foptimization-record", "-fdebug", "-fpch", "-fmodule", "-fdeps", "-ftrack-macro", "-fpretty-templates",
      "-fcanonical-", "-fconcepts", "-fconstexpr-ops", "-fconstexpr-loop", "-fconstexpr-cache", "-fconstexpr-fp",
      // Code generation.
      "-flto", "-fthinlto", "-fwhole-program", "-fopenmp", "-fopenacc", "-foffload", "-falign-", "-fsplit-", "-fveclib",
      "-ftls-model", "-fexcess-precision", "-fextern-tls", "-fimplicit-", "-fweak", "-fenforce-eh", "-fdeclone",
      "-fvisibility", "-fext-numeric", "-fnonansi", "-mavx", "-msse", "-mabm", "-mhle", "-mmwait", "-mtune", "-mprefer",
      "-mstringop", "-mmemcpy", "-mmemset", "-minline-", "-mmove-max", "-mstore-max", "-mbranch-cost", "-mrecip",
      "-maccumulate", "-mpush-args", "-mveclibabi", "-mdirect-extern", "-mincoming-stack", "-malign-data",
      "-malign-stringops", "-mlow-precision", "-mfix-", "-mtls", "-m8bit-idiv", "-mcld", "-mforce-", "-mfused-madd",
      "-mfancy-math", "-mmanual-endbr", "-mneeded", "-mprefetch", "-mrelax", "-mstv", "-freg-struct", "-fpcc-struct"});
  // clang-format on
}

/// Whether a line of `g++ --help` is about this option.
bool is_listed(const argument& option, llvm::StringRef help) {
  const std::string feature = feature_of(option.text[0]);
  return llvm::any_of(llvm::split(help, '\n'), [&](llvm::StringRef line) {
    const llvm::StringRef name = line.ltrim().take_until([](char c) { return llvm::StringRef(" \t=[<").contains(c); });
    return line.starts_with("  -f") && (name.ends_with("-") ? feature.starts_with(name) : feature == name);
  });
}

bool is_shared(const argument& option) {
  using namespace opt;
  if (is_only_for_host(option)) return false;
  if (option.id == OPT_UNKNOWN)
    return !option.starts_with({"-g", "-pass-exit-codes", "-fabi-version=0", "-fabi-compat-version"});
  if (option.is({OPT_m_Group}))
    return option.is({OPT_m16, OPT_m32, OPT_m64, OPT_mx32, OPT_LongDouble_Group, OPT_mms_bitfields,
                      OPT_mno_ms_bitfields, OPT_malign_double, OPT_mbig_endian, OPT_mlittle_endian, OPT_mabi_EQ});
  if (option.is({OPT_Preprocessor_Group, OPT_Action_Group, OPT_load, OPT_add_plugin, OPT_plugin_arg})) return false;
  return option.starts_with({"-f"}) || option.is({OPT_f_Group, OPT_O_Group, OPT_w, OPT_target, OPT_config}) ||
         (option.is_for_front_end && !option.is({OPT_Diag_Group, OPT_mllvm, OPT_INPUT, OPT_internal_isystem}));
}

} // namespace

words shared_options(const std::vector<argument>& all, const std::function<std::string()>& describe_gcc) {
  words result;
  std::optional<std::string> help;
  for (const argument& each : all) {
    if (!is_shared(each)) continue;
    // Clang's tables have each of g++'s options for all languages that changes meaning, but for this one.
    if (each.id == opt::OPT_UNKNOWN && each.starts_with({"-f"}) && !each.starts_with({"-fabi-version"})) {
      if (!help) help = describe_gcc();
      if (is_listed(each, *help)) continue;
    }
    for (const std::string& word : each.text)
      append(result, each.is_for_front_end ? words{"-Xclang", word} : words{word});
  }
  return result;
}

} // namespace pcc::driver
