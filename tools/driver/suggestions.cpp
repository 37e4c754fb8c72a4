#include "suggestions.hpp"
#include "system.hpp"

#include <fmt/format.h>

#include <ranges>

namespace pcc::driver {

namespace fs = std::filesystem;

void suggestions::add(const std::vector<frontend::suggestion>& found, const fs::path& folder) {
  for (const frontend::suggestion& each : found) {
    // A loop in a header must suit every file that includes it.
    frontend::suggestion& known =
        files_[fs::canonical(folder / each.file)].try_emplace(each.offset, each).first->second;
    if (known.obstacle.empty()) known.obstacle = each.obstacle;
  }
}

std::string suggestions::listing(bool are_marked) const {
  std::string text;
  int parallel = 0, others = 0;
  for (const auto& [file, loops] : files_)
    for (const frontend::suggestion& each : std::views::values(loops)) {
      ++(each.obstacle.empty() ? parallel : others);
      text += fmt::format("{}:{}:{}: this loop in {} {}\n", fs::proximate(file).string(), each.line, each.column,
                          each.function,
                          !each.obstacle.empty() ? "is left alone: " + each.obstacle
                          : are_marked           ? "is now marked [[parallel]]"
                                                 : "would run in parallel");
    }
  return text + fmt::format("loops {}: {}; left alone: {}\n", are_marked ? "marked" : "to mark", parallel, others);
}

std::map<fs::path, std::string> suggestions::marked_files() const {
  std::map<fs::path, std::string> texts;
  for (const auto& [file, loops] : files_)
    for (const auto& [offset, each] : std::views::reverse(loops)) {
      if (!each.obstacle.empty()) continue;
      if (!texts.contains(file)) texts[file] = read_file(file);
      texts[file].insert(offset, "[[parallel]] ");
    }
  return texts;
}

} // namespace pcc::driver
