#include "semantic_options.hpp"

#include <map>

namespace pcc::driver {
namespace {

constexpr std::pair<const char*, const char*> refused[] = {
    {"-fpack-struct", "it would pack the structs of pcc and of the C++ library too; use #pragma pack around your own"},
    {"-fsingle-precision-constant", "it would change the constants of generated code too; write the suffix 'f'"},
    {"-funsigned-bitfields", "Clang keeps plain bit-fields signed; declare them 'unsigned'"},
    {"-ftrapv", "a device cannot trap on overflow"},
    {"-ftrapv-handler", "a device cannot trap on overflow"},
    {"-fnon-call-exceptions", "a device cannot turn a fault into an exception"},
    {"-ffp-eval-method", "a device computes in the types that the source names"},
};

} // namespace

semantic_options read_semantic_options(const words& flags) {
  semantic_options found;
  std::map<std::string, std::string> last; // of each feature
  for (const argument& each : unwrapped_arguments(flags)) {
    const std::string& word = each.text[0];
    if (each.id == opt::OPT_UNKNOWN)
      throw bad_option("pcc does not know whether '" + word + "' changes the meaning of a kernel; if it does " +
                       "not, give pcc-c++ '--host-only=" + word + "' instead");
    last[feature_of(word)] = word;
    if (each.is({opt::OPT_fsigned_bitfields})) last.erase("-funsigned-bitfields");
    if (each.is({opt::OPT_ffp_contract})) found.may_fuse = each.values[0] != "off";
    if (each.is({opt::OPT_ffp_model_EQ})) found.may_fuse = each.values[0] != "strict";
    if (each.is({opt::OPT_fstrict_aliasing, opt::OPT_fno_strict_aliasing, opt::OPT_relaxed_aliasing}))
      found.strict_aliasing = each.is({opt::OPT_fstrict_aliasing});
  }
  for (const auto& [feature, reason] : refused)
    if (last[feature].starts_with(feature))
      throw bad_option("a file with kernels cannot be compiled with '" + last[feature] + "': " + reason);
  return found;
}

} // namespace pcc::driver
