#include "arguments.hpp"
#include "long_options.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>

namespace pcc::driver {
namespace {

std::vector<const char*> pointers_to(const words& text) {
  std::vector<const char*> pointers;
  for (const std::string& word : text) pointers.push_back(word.c_str());
  return pointers;
}

/// The first argument, as Clang's tables have it.
argument parse(std::span<const char* const> rest, unsigned visibility) {
  const auto first = [&](std::size_t count) {
    if (count > rest.size()) lacks_value(rest[0]);
    return words(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(count));
  };
  // The options of g++ that take the next word, and that the tables lack.
  if (llvm::is_contained({"-aux-info", "-dumpbase", "-dumpbase-ext", "-imultiarch", "-wrapper"},
                         std::string_view(rest[0])))
    return {first(2), opt::OPT_dumpdir};
  const llvm::opt::InputArgList list(rest.data(), rest.data() + rest.size());
  unsigned count = 0;
  const auto parsed = clang::getDriverOptTable().ParseOneArg(list, count, llvm::opt::Visibility(visibility));
  if (!parsed) lacks_value(rest[0]);
  return {first(count),
          static_cast<opt::ID>(parsed->getOption().getID()),
          {parsed->getValues().begin(), parsed->getValues().end()}};
}

/// The result has the short spelling.
argument take(std::span<const char* const>& rest, unsigned visibility) {
  const std::optional<short_option> known = visibility == opt::ClangOption ? shorten(rest) : std::nullopt;
  argument found = known ? parse(pointers_to(known->text), visibility) : parse(rest, visibility);
  rest = rest.subspan(known ? known->replaces : found.text.size());
  // GCC reads any other --name as -fname.
  if (found.id != opt::OPT_UNKNOWN || !found.starts_with({"--"})) return found;
  return parse(pointers_to({"-f" + found.text[0].substr(2)}), visibility);
}

std::vector<argument> take_all(const words& text, unsigned visibility) {
  const std::vector<const char*> pointers = pointers_to(text);
  std::vector<argument> all;
  for (std::span<const char* const> rest = pointers; !rest.empty();) all.push_back(take(rest, visibility));
  return all;
}

} // namespace

bool argument::is(std::initializer_list<opt::ID> ids) const {
  const llvm::opt::Option option = clang::getDriverOptTable().getOption(id);
  return llvm::any_of(ids, [&](opt::ID each) { return option.matches(each); });
}

bool argument::starts_with(std::initializer_list<std::string_view> prefixes) const {
  return llvm::any_of(prefixes, [&](std::string_view prefix) { return text[0].starts_with(prefix); });
}

argument take_argument(std::span<const char* const>& rest) {
  const auto start = rest.begin();
  argument found = take(rest, opt::ClangOption);
  found.text.assign(start, rest.begin());
  return found;
}

std::vector<argument> unwrapped_arguments(const words& text) {
  std::vector<argument> all;
  words for_preprocessor, for_front_end;
  for (argument& each : take_all(text, opt::ClangOption)) {
    if (each.is({opt::OPT_Wp_COMMA, opt::OPT_Xpreprocessor})) append(for_preprocessor, each.values);
    else if (each.is({opt::OPT_Xclang})) append(for_front_end, each.values);
    else all.push_back(std::move(each));
  }
  llvm::append_range(all, take_all(for_preprocessor, opt::ClangOption));
  for (argument& each : take_all(for_front_end, opt::CC1Option))
    all.emplace_back(std::move(each)).is_for_front_end = true;
  return all;
}

std::string feature_of(std::string_view option) {
  std::string name(option.substr(0, option.find('=')));
  return name.size() > 2 && name.compare(2, 3, "no-") == 0 ? name.erase(2, 3) : name;
}

} // namespace pcc::driver
